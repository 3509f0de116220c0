//! Who may use the service, and with which rights.

mod account;
mod allowance;

use std::collections::BTreeMap;
use std::sync::{Arc, PoisonError, RwLock, RwLockReadGuard, RwLockWriteGuard};

use clipwright_harness::CancellationToken;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::access::random_text;
use crate::ledger::Ledger;
use crate::problem::{Problem, Result};
use crate::{Service, Settings};
pub(crate) use account::Account;
pub(crate) use allowance::{Allowance, Meter, Spent};

/// The user whose token the service starts with, and whose home is the service's own.
pub(crate) const OWNER: &str = "owner";
const LONGEST_NAME: usize = 64;

/// What a token allows besides running the agent.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Right {
    /// Decide on calls and plans that ask first.
    Approve,
    /// Read one's own logs whole: prompts, config, and what guardrails held back.
    Inspect,
    /// Manage users and register tools.
    Admin,
}

/// What one token stands for.
#[derive(Debug, Clone, Serialize, ToSchema)]
pub(crate) struct Grant {
    /// Names the token, and is no secret.
    pub(crate) id: String,
    pub(crate) user: String,
    pub(crate) rights: Vec<Right>,
    /// Ends the streams that were opened with it.
    #[serde(skip)]
    pub(crate) revoked: CancellationToken,
}

#[derive(Clone)]
pub(crate) struct Caller {
    pub(crate) account: Arc<Account>,
    pub(crate) grant: Grant,
}

pub(crate) struct Users {
    known: RwLock<Known>,
    /// Changes take turns, so that the ledger and `known` stay alike.
    changing: tokio::sync::Mutex<()>,
}

struct Known {
    accounts: BTreeMap<String, Arc<Account>>,
    /// By the token's hash, so the time that a lookup takes tells nothing of a token.
    grants: BTreeMap<String, Grant>,
}

impl Grant {
    pub(crate) fn new(id: String, user: String, rights: Vec<Right>) -> Self {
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
    pub(crate) async fn load(ledger: &Ledger, owner_token: &str, settings: &Settings) -> Result<Self> {
        let account = |(name, allowance, spent): (String, _, _)| {
            (name.clone(), Arc::new(Account::new(&name, allowance, spent, settings)))
        };
        let accounts = ledger.users().await?.into_iter().map(account).collect();
        // Named after the token, so that tickets end with it.
        let id = blake3::derive_key("clipwright owner token id", owner_token.as_bytes());
        let id = blake3::Hash::from(id).to_hex()[..8].to_owned();
        let owner = Grant::new(id, OWNER.to_owned(), vec![Right::Approve, Right::Inspect, Right::Admin]);
        let grants = ledger.grants().await?.into_iter().chain([(hash_of(owner_token), owner)]).collect();
        Ok(Self { known: RwLock::new(Known { accounts, grants }), changing: tokio::sync::Mutex::default() })
    }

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

    pub(crate) fn grants_of(&self, name: &str) -> Vec<Grant> {
        self.known().grants.values().filter(|grant| grant.user == name).cloned().collect()
    }

    fn known(&self) -> RwLockReadGuard<'_, Known> {
        self.known.read().unwrap_or_else(PoisonError::into_inner)
    }

    fn known_mut(&self) -> RwLockWriteGuard<'_, Known> {
        self.known.write().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Known {
    fn caller(&self, grant: &Grant) -> Option<Caller> {
        let account = self.accounts.get(&grant.user).filter(|account| !account.closed.is_cancelled())?;
        Some(Caller { account: Arc::clone(account), grant: grant.clone() })
    }
}

impl Service {
    /// Adds the user, or changes their limits.
    pub(crate) async fn put_user(&self, name: &str, allowance: Allowance) -> Result<Arc<Account>> {
        // A name is a folder too, and some disks ignore case.
        let is_allowed = |byte: u8| byte.is_ascii_lowercase() || byte.is_ascii_digit() || b"-_.@".contains(&byte);
        if name.len() > LONGEST_NAME || !name.starts_with(char::is_alphanumeric) || !name.bytes().all(is_allowed) {
            let rule = format!(
                "start with a letter or digit, and use up to {LONGEST_NAME} of a-z, 0-9, '-', '_', '.' and '@'"
            );
            return Err(Problem::bad_input(format!("{name:?} cannot name a user; {rule}")));
        }
        let _changing = self.users.changing.lock().await;
        if name != OWNER && name == self.settings.owner && self.users.named(name).is_err() {
            return Err(Problem::conflict(format!("tools know the owner as {name}; choose another name")));
        }
        self.ledger.put_user(name.to_owned(), allowance).await?;
        let new = || Arc::new(Account::new(name, allowance, Spent::default(), &self.settings));
        let account = Arc::clone(self.users.known_mut().accounts.entry(name.to_owned()).or_insert_with(new));
        account.meter().allowance = allowance;
        Ok(account)
    }

    /// With the token itself, which is not kept.
    pub(crate) async fn add_token(&self, name: &str, rights: Vec<Right>) -> Result<(Grant, String)> {
        let _changing = self.users.changing.lock().await;
        let grant = Grant::new(random_text(6), self.users.named(name)?.name.clone(), rights);
        let token = random_text(24);
        self.ledger.add_grant(hash_of(&token), grant.clone()).await?;
        self.users.known_mut().grants.insert(hash_of(&token), grant.clone());
        Ok((grant, token))
    }

    pub(crate) async fn remove_token(&self, name: &str, id: &str) -> Result<()> {
        let _changing = self.users.changing.lock().await;
        let stored = self.ledger.grants().await?.into_iter().find(|(_, grant)| grant.user == name && grant.id == id);
        let (hash, _) = stored.ok_or_else(|| Problem::not_found(format!("{name:?} was given no token {id:?}")))?;
        self.ledger.remove_grant(id.to_owned()).await?;
        self.users.known_mut().grants.remove(&hash).inspect(|grant| grant.revoked.cancel());
        Ok(())
    }

    /// The user's own row goes last, so that a removal which fails can be tried again.
    pub(crate) async fn remove_user(&self, name: &str) -> Result<()> {
        let _changing = self.users.changing.lock().await;
        let account = self.users.named(name)?;
        if name == OWNER {
            return Err(Problem::conflict("the owner cannot be removed"));
        }
        account.closed.cancel();
        for grant in self.users.grants_of(name) {
            self.ledger.remove_grant(grant.id).await?;
        }
        let _ = account.runs.subscribe().wait_for(BTreeMap::is_empty).await;
        self.erase_sessions(&account, account.store.logs.list().await?).await?;
        account.agent.lock().await.take();
        if account.home.exists() {
            tokio::fs::remove_dir_all(&account.home).await?;
        }
        self.ledger.remove_user(name.to_owned()).await?;
        let mut known = self.users.known_mut();
        known.accounts.remove(name);
        known.grants.retain(|_, grant| grant.user != name);
        Ok(())
    }
}

fn hash_of(token: &str) -> String {
    blake3::hash(token.as_bytes()).to_string()
}
