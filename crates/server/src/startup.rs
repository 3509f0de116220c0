//! What a service starts from: its ledger, its secret and its owner's token.

use std::fs::{self, File};
use std::io::Write;
use std::path::Path;
use std::sync::Arc;

use clipwright_harness::store::create_private_folder;
use clipwright_harness::{Error, Result};

use crate::Settings;
use crate::access::random_text;
use crate::cluster::Cluster;
use crate::ledger::{Ledger, Sqlite};

/// A shorter token could be guessed.
const SHORTEST_TOKEN: usize = 16;

/// A home's `service` folder. No other service can have it meanwhile.
pub struct ServiceFolder {
    pub ledger: Sqlite,
    /// Seals tickets and callback tokens.
    pub secret: String,
    lock: File,
}

pub(crate) struct StartupState {
    pub(crate) ledger: Arc<dyn Ledger>,
    pub(crate) secret: String,
    pub(crate) token: String,
    pub(crate) is_first_start: bool,
    pub(crate) lock: Option<File>,
}

impl ServiceFolder {
    /// Opens and locks the folder, and creates it if it is missing.
    pub fn open(home: &Path) -> Result<Self> {
        let folder = home.join("service");
        create_private_folder(&folder)?;
        let lock = File::create(folder.join("lock")).map_err(Error::at(&folder))?;
        let taken = format!("another service runs in {}; stop it, or name another home", home.display());
        lock.try_lock().map_err(|_| Error::BadInput(taken))?;
        Ok(Self { ledger: Sqlite::open(&folder.join("ledger.sqlite"))?, secret: secret_in(&folder, "secret")?, lock })
    }
}

impl StartupState {
    pub(crate) fn in_home(settings: &Settings) -> Result<Self> {
        let ServiceFolder { ledger, secret, lock } = ServiceFolder::open(&settings.home)?;
        let (folder, given) = (settings.home.join("service"), given_token(settings)?);
        Ok(Self {
            ledger: Arc::new(ledger),
            secret,
            is_first_start: given.is_none() && !folder.join("token").exists(),
            token: given.map_or_else(|| secret_in(&folder, "token"), Ok)?,
            lock: Some(lock),
        })
    }

    pub(crate) fn ephemeral() -> Result<Self> {
        let ledger = Arc::new(Sqlite::open(":memory:".as_ref())?);
        Ok(Self { ledger, secret: random_text(32), token: random_text(24), is_first_start: false, lock: None })
    }

    pub(crate) fn of(cluster: &Cluster, settings: &Settings) -> Result<Self> {
        let missing = "set CLIPWRIGHT_TOKEN, to the same token on every server and worker of the cluster";
        let token = given_token(settings)?.ok_or_else(|| Error::BadInput(missing.to_owned()))?;
        let (ledger, secret) = (Arc::clone(&cluster.ledger), cluster.secret.clone());
        Ok(Self { ledger, secret, token, is_first_start: false, lock: None })
    }
}

fn given_token(settings: &Settings) -> Result<Option<String>> {
    let given = settings.token.as_deref().map(str::trim).filter(|token| !token.is_empty());
    if given.is_some_and(|token| !token.bytes().all(|byte| byte.is_ascii_graphic())) {
        return Err(Error::BadInput("the token must be ASCII without spaces, since it goes in a header".to_owned()));
    }
    if given.is_some_and(|token| token.len() < SHORTEST_TOKEN) {
        let remedy = "set CLIPWRIGHT_TOKEN to the output of `openssl rand -hex 24`";
        return Err(Error::BadInput(format!("the token must have at least {SHORTEST_TOKEN} characters; {remedy}")));
    }
    Ok(given.map(str::to_owned))
}

/// Reads a secret from its file, and creates it if it is missing or empty.
fn secret_in(folder: &Path, name: &str) -> Result<String> {
    let path = folder.join(name);
    let kept = if path.exists() { fs::read_to_string(&path).map_err(Error::at(&path))? } else { String::new() };
    if !kept.trim().is_empty() {
        return Ok(kept.trim().to_owned());
    }
    let secret = random_text(24);
    let write = || {
        // A temporary file is its owner's alone.
        let mut file = tempfile::NamedTempFile::new_in(folder)?;
        writeln!(file, "{secret}")?;
        file.persist(&path)?.sync_all()
    };
    write().map_err(Error::at(&path))?;
    Ok(secret)
}
