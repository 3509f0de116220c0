//! Who may use the service, and with which rights.

mod account;
mod allowance;
mod changes;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, PoisonError, RwLock, RwLockReadGuard, RwLockWriteGuard};

use clipwright_harness::CancellationToken;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::problem::{Problem, Result};
pub(crate) use account::{Account, revealed};
pub(crate) use allowance::TokenMeter;
pub use allowance::{Allowance, check_rate_limit};

/// The user whose token the service starts with, and whose home is the service's own.
pub const OWNER: &str = "owner";

/// What a token allows besides running the agent.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Right {
    /// Decide on calls and plans that ask first.
    Approve,
    /// Read one's own logs whole: prompts, config, and what guardrails held back.
    Inspect,
    /// Read `/metrics`, which cover all users.
    Metrics,
    /// Manage users, register tools and read `/metrics`.
    Admin,
}

/// What one token stands for.
#[derive(Debug, Clone, Serialize, ToSchema)]
pub struct Grant {
    /// The token's id, which is no secret.
    pub id: String,
    pub user: String,
    pub rights: Vec<Right>,
    /// Ends the streams that were opened with it.
    #[serde(skip)]
    pub(crate) revoked: CancellationToken,
}

#[derive(Clone)]
pub(crate) struct Caller {
    pub(crate) account: Arc<Account>,
    pub(crate) grant: Grant,
    /// The token's user asks in person, as in the studio, and not an application for its customers.
    pub(crate) is_personal: bool,
}

#[derive(Default)]
pub(crate) struct Users {
    known: RwLock<UserIndex>,
    changing: tokio::sync::Mutex<()>,
    /// Held while loading, so that an earlier reading of the ledger never replaces a later one.
    loading: tokio::sync::Mutex<()>,
}

#[derive(Default)]
struct UserIndex {
    accounts: BTreeMap<String, Arc<Account>>,
    /// The grants by the token's hash, so the time that a lookup takes tells nothing of a token.
    grants: BTreeMap<String, Grant>,
}

/// Where a user's data lies in a service's home.
pub fn home_of(user: &str, home: &Path) -> PathBuf {
    if user == OWNER { home.to_owned() } else { home.join("users").join(user) }
}

impl Grant {
    pub fn new(id: String, user: String, rights: Vec<Right>) -> Self {
        Self { id, user, rights, revoked: CancellationToken::new() }
    }
}

impl Caller {
    pub(crate) fn needs(&self, right: Right) -> Result<()> {
        let lack = || Problem::forbidden(format!("this token lacks the right {}", serde_json::json!(right)));
        self.grant.rights.contains(&right).then_some(()).ok_or_else(lack)
    }
}

impl Users {
    pub(crate) fn holder_of(&self, token: &str) -> Option<Caller> {
        let known = self.known();
        known.caller(known.grants.get(&hash_of(token))?)
    }

    pub(crate) fn with_grant(&self, id: &str) -> Option<Caller> {
        let known = self.known();
        known.caller(known.grants.values().find(|grant| grant.id == id)?)
    }

    pub(crate) fn named(&self, name: &str) -> Result<Arc<Account>> {
        self.known().accounts.get(name).cloned().ok_or_else(|| Problem::not_found(format!("there is no user {name:?}")))
    }

    pub(crate) fn all(&self) -> Vec<Arc<Account>> {
        self.known().accounts.values().cloned().collect()
    }

    pub(crate) fn are_several(&self) -> bool {
        self.known().accounts.len() > 1
    }

    pub(crate) fn grants_of(&self, name: &str) -> Vec<Grant> {
        self.known().grants.values().filter(|grant| grant.user == name).cloned().collect()
    }

    fn known(&self) -> RwLockReadGuard<'_, UserIndex> {
        self.known.read().unwrap_or_else(PoisonError::into_inner)
    }

    fn known_mut(&self) -> RwLockWriteGuard<'_, UserIndex> {
        self.known.write().unwrap_or_else(PoisonError::into_inner)
    }
}

impl UserIndex {
    fn caller(&self, grant: &Grant) -> Option<Caller> {
        let account = self.accounts.get(&grant.user).filter(|account| !account.closed.is_cancelled())?;
        Some(Caller { account: Arc::clone(account), grant: grant.clone(), is_personal: false })
    }
}

fn hash_of(token: &str) -> String {
    blake3::hash(token.as_bytes()).to_string()
}
