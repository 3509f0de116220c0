//! Adds and removes users and their tokens.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::{Account, Allowance, Grant, OWNER, Right, hash_of};
use crate::Service;
use crate::access::random_text;
use crate::problem::{Problem, Result};

const LONGEST_NAME: usize = 64;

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
        self.ledger.put_user(name, allowance).await?;
        self.load_users().await?;
        self.users.named(name)
    }

    /// Adds a grant, and returns it with the token itself, which is not stored.
    pub(crate) async fn add_token(&self, name: &str, rights: Vec<Right>) -> Result<(Grant, String)> {
        let _changing = self.users.changing.lock().await;
        let grant = Grant::new(random_text(6), self.users.named(name)?.name.clone(), rights);
        let token = random_text(24);
        self.ledger.add_grant(&hash_of(&token), &grant).await?;
        self.load_users().await?;
        Ok((grant, token))
    }

    pub(crate) async fn remove_token(&self, name: &str, id: &str) -> Result<()> {
        let _changing = self.users.changing.lock().await;
        if !self.ledger.grants().await?.iter().any(|(_, grant)| grant.user == name && grant.id == id) {
            return Err(Problem::not_found(format!("{name:?} was given no token {id:?}")));
        }
        self.ledger.remove_grant(id).await?;
        self.load_users().await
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
            self.ledger.remove_grant(&grant.id).await?;
        }
        let _ = account.runs.subscribe().wait_for(BTreeMap::is_empty).await;
        let sessions = account.store.logs.list().await?;
        if let Some(cluster) = &self.cluster {
            for session in &sessions {
                cluster.coordinator.withdraw(name, session).await?;
            }
        }
        self.erase_sessions(&account, sessions).await?;
        account.agent.lock().await.take();
        account.remove_folder(&account.home).await?;
        self.ledger.remove_user(name).await?;
        self.load_users().await
    }

    /// Makes what is known the same as the ledger. Whatever has gone from it is ended.
    pub(crate) async fn load_users(&self) -> Result<()> {
        let _loading = self.users.loading.lock().await;
        let (users, grants) = (self.ledger.users().await?, self.ledger.grants().await?);
        // Named after the token, so that tickets end with it.
        let id = blake3::derive_key("clipwright owner token id", self.token().as_bytes());
        let id = blake3::Hash::from(id).to_hex()[..8].to_owned();
        let owner =
            Grant::new(id, OWNER.to_owned(), vec![Right::Approve, Right::Inspect, Right::Metrics, Right::Admin]);

        let mut known = self.users.known_mut();
        let mut before = std::mem::take(&mut *known);
        for (name, allowance) in users {
            let new = || Arc::new(Account::new(&name, &self.settings, self.cluster.as_ref()));
            let account = before.accounts.remove(&name).unwrap_or_else(new);
            let by_default = (name != OWNER).then_some(self.settings.storage_quota_bytes);
            account.meter().allowance =
                Allowance { storage_bytes: allowance.storage_bytes.or(by_default), ..allowance };
            known.accounts.insert(name, account);
        }
        for (hash, grant) in grants.into_iter().chain([(hash_of(self.token()), owner)]) {
            let grant = before.grants.remove(&hash).unwrap_or(grant);
            known.grants.insert(hash, grant);
        }
        before.accounts.values().for_each(|account| account.closed.cancel());
        before.grants.values().for_each(|grant| grant.revoked.cancel());
        Ok(())
    }
}
