//! A session's masked values, and the private file that holds them.

use std::collections::BTreeSet;
use std::path::MAIN_SEPARATOR;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use serde_json::Value;

use super::hide::{MaskScope, Masker};
use super::reveal::Unmasker;
use super::table::{MaskedValue, Table};
use super::{KeyFilter, Maskable, Masking, Reader, placeholder};
use crate::store::{LogWriter, Store};
use crate::{Error, History, Payload, Result, SessionId};

/// The values behind one session's placeholders.
#[derive(Clone, Default)]
pub struct Masks(pub(super) Arc<Mutex<Vault>>);

#[derive(Default)]
pub(super) struct Vault {
    pub(super) masking: Masking,
    pub(super) table: Table,
    /// Each variable of the environment that holds a key, with the key.
    pub(super) keys: Vec<(String, String)>,
    /// The folder of each of a fork's parents, with its own, to which their files were copied.
    pub(super) moved: Vec<(String, String)>,
    /// Whether revealing can change anything.
    pub(super) is_used: bool,
    /// What is hidden has been logged, so its keys and fields are masked already, and its placeholders stay.
    pub(super) is_redacting: bool,
}

impl Store {
    /// Fails if the log has placeholders and their values are not in this store, as with an exported log.
    pub async fn masks_of(&self, history: &History) -> Result<Masks> {
        let masks = Masks::open(self, history, &Masking::default()).await?;
        // A log from elsewhere may have the name of a session here, whose values are not its own.
        if !masks.vault().table.values.is_empty() && !self.holds(history).await? {
            return Err(values_missing(&history.session));
        }
        Ok(masks)
    }
}

impl Masks {
    /// The history with the real values, but no key from the environment.
    pub fn history(&self, history: &History) -> History {
        History { events: self.reveal(Reader::User, history.events.clone()), ..history.clone() }
    }

    /// A logged config from which a live agent can be built.
    pub fn config(&self, logged: &Value) -> Value {
        self.reveal(Reader::Model, logged.clone())
    }

    pub(crate) async fn open(store: &Store, history: &History, masking: &Masking) -> Result<Self> {
        let (mut vault, mut wanted) = (Vault::default(), BTreeSet::new());
        for event in &history.events {
            event.visit(|text| wanted.extend(placeholder::spans(text).map(|span| text[span].to_owned())));
        }
        vault.is_used = !wanted.is_empty();
        wanted.retain(|found| placeholder::parts(found).is_some());
        let stored = if wanted.is_empty() { Vec::new() } else { store.logs.read_masks(&history.session).await? };
        // After a crash a placeholder that never reached the log is given out again, so the last line counts.
        for line in stored.rsplit(|byte| *byte == b'\n') {
            if let Ok((placeholder, hidden)) = serde_json::from_slice::<(String, MaskedValue)>(line)
                && wanted.remove(&placeholder)
            {
                vault.table.insert(placeholder, hidden);
            }
        }
        if !wanted.is_empty() {
            return Err(values_missing(&history.session));
        }
        (vault.masking, vault.keys) = (masking.clone(), masking.keys_in_environment());
        let masks = Self::holding(vault);
        masks.follow_forks(store, history);
        Ok(masks)
    }

    /// Makes these the masks of a fork, which needs its own copy of each value.
    pub(crate) fn inherit(&self, store: &Store, fork: &History) {
        let mut vault = self.vault();
        vault.table.unsaved = vault.table.values.clone().into_iter().collect();
        drop(vault);
        self.follow_forks(store, fork);
    }

    /// Stores the new values. Call it before storing the events that hold their placeholders.
    pub(crate) async fn save(&self, writer: &mut dyn LogWriter) -> Result<()> {
        let unsaved = std::mem::take(&mut self.vault().table.unsaved);
        // A line break comes first, in case the last line was torn.
        let lines = unsaved.iter().map(|entry| Ok(format!("\n{}", serde_json::to_string(entry)?)));
        let lines = lines.collect::<Result<String>>()?;
        if lines.is_empty() { Ok(()) } else { writer.append_masks(lines.as_bytes()).await }
    }

    /// Masks an item that comes from outside. Nothing may be masked twice.
    pub(crate) fn hide<T: Maskable>(&self, item: T) -> T {
        Masker { vault: &mut self.vault(), scope: MaskScope::All }.all(item)
    }

    /// Like [`Self::hide`], for text whose JSON is about to be parsed.
    pub(crate) fn hide_form<T: Maskable>(&self, item: T) -> T {
        Masker { vault: &mut self.vault(), scope: MaskScope::Form }.all(item)
    }

    pub(crate) fn reveal<T: Maskable>(&self, reader: Reader, mut item: T) -> T {
        let vault = &*self.vault();
        if vault.is_used {
            item.rewrite(&mut Unmasker { vault, reader, lacks: None });
        }
        item
    }

    /// Reveals every value, as a tool needs. The error names a variable that no longer holds its key.
    pub(crate) fn reveal_whole<T: Maskable>(&self, mut item: T) -> Result<T, String> {
        let vault = &*self.vault();
        let mut reveal = Unmasker { vault, reader: Reader::Tool, lacks: None };
        item.rewrite(&mut reveal);
        reveal.lacks.map_or(Ok(item), Err)
    }

    pub(crate) fn is_used(&self) -> bool {
        self.vault().is_used
    }

    pub(crate) fn key_filter(&self) -> KeyFilter {
        KeyFilter { keys: self.vault().keys.iter().map(|(_, key)| key.clone()).collect(), held: String::new() }
    }

    pub(super) fn holding(vault: Vault) -> Self {
        Self(Arc::new(Mutex::new(vault)))
    }

    pub(super) fn vault(&self) -> MutexGuard<'_, Vault> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn follow_forks(&self, store: &Store, history: &History) {
        let as_prefix = |folder: std::path::PathBuf| format!("{}{MAIN_SEPARATOR}", folder.display());
        let parents = history.events.iter().filter_map(|event| match &event.payload {
            Payload::SessionForked(forked) => Some(as_prefix(self.reveal(Reader::Model, forked.folder.clone()))),
            _ => None,
        });
        let moved: Vec<_> = parents.map(|from| (from, as_prefix(store.folder_path(&history.session)))).collect();
        let mut vault = self.vault();
        vault.is_used |= !moved.is_empty();
        vault.moved = moved;
    }
}

fn values_missing(session: &SessionId) -> Error {
    Error::BadInput(format!(
        "session {session} has masked values, and the private file that holds them is not here, so it can be replayed \
         but cannot go live; go on with it where it was recorded"
    ))
}
