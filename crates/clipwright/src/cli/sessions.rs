//! `sessions`.

use std::io::Write;
use std::path::{Path, PathBuf};

use clipwright::store::{Record, Store};
use clipwright::travel::{TextOccurrence, redact};
use clipwright::{Error, Event, History, Payload, Result, SessionId, Turn};
use serde_json::json;

use super::events::{described, one_line};
use super::travel_args::{Sessions, Show};
use super::{App, Exit, note, print_error, say};

impl App {
    pub(super) async fn sessions(&self, command: Sessions) -> Result<Exit> {
        match command {
            Sessions::List => self.list(&self.catalogue.store()).await?,
            Sessions::Show(show) => return self.show_session(show).await,
            Sessions::Compare { first, second } => self.compare(&first, &second).await?,
            Sessions::Export { id, output, overwrite, no_mask } => {
                self.export(&id, output, overwrite, !no_mask).await?
            }
            Sessions::Rm { ids } => {
                self.catalogue.remove_sessions(&ids).await?;
                if self.json {
                    say(json!({"removed": ids}));
                }
            }
        }
        Ok(Exit::Done)
    }

    /// A log file, or else a session's id.
    pub(super) async fn history_of(&self, target: &Path) -> Result<History> {
        let store = self.catalogue.store();
        match target.to_string_lossy().parse() {
            _ if target.is_file() => store.history_in_file(target).await,
            Ok(session) => store.history(&session).await,
            Err(_) => Err(Error::BadInput(format!("{} is neither a session nor a log file", target.display()))),
        }
    }

    async fn show_session(&self, Show { target, request, state, find, unmask }: Show) -> Result<Exit> {
        let (store, mut history) = (self.catalogue.store(), self.history_of(&target).await?);
        // What is looked for may be a masked value, which the answer does not repeat.
        match store.masks_of(&history).await {
            Ok(masks) if unmask || find.is_some() => history = masks.history(&history),
            Err(error) if unmask => return Err(error),
            Err(_) if find.as_ref().is_some_and(|text| history.occurrences(text).is_empty()) => {
                let why = "it may be one of the log's masked values, which are not here";
                return Err(Error::BadInput(format!("the text was not found, but {why}; look for its placeholder")));
            }
            _ => {}
        }
        match (request, state, find) {
            (Some(seq), ..) => say(format_args!("{:#}", json!(history.request_at(seq)?))),
            (_, Some(seq), _) => say(format_args!("{:#}", json!(history.state_at(seq)?))),
            (.., Some(text)) if self.json => say(json!(history.occurrences(&text))),
            (.., Some(text)) => show_occurrences(&history.occurrences(&text)),
            // Events that this release cannot read are still shown as they are stored.
            _ if self.json && !history.damage.is_empty() && !target.is_file() => {
                say(json!(store.logs.read(&history.session).await?.unwrap_or_default().records));
            }
            _ if self.json => {
                let records = history.events.iter().map(|event| Record::whole(&history.session, event));
                say(json!(records.collect::<Result<Vec<_>>>()?));
            }
            _ => {
                history.forked().inspect(|(seq, from)| say(format_args!("Made from {} at event {seq}\n", from.parent)));
                history.turns().iter().for_each(show_turn);
            }
        }
        history.damage.iter().for_each(|damage| print_error(format_args!("the log is damaged at {damage}")));
        Ok(if history.damage.is_empty() { Exit::Done } else { Exit::Failed })
    }

    async fn export(&self, id: &SessionId, output: Option<PathBuf>, overwrite: bool, is_masked: bool) -> Result<()> {
        let mut history = self.catalogue.store().history(id).await?;
        if is_masked {
            let redacted = redact(&history, |config| self.catalogue.rebuild(config)).await?;
            if redacted.has_lost_replay {
                note(
                    "warning: the agent depends on a value that is now masked, so this copy shows but does not replay",
                );
            }
            history = redacted.history;
        }
        let (log, named) = (history.export()?, output.unwrap_or_else(|| ".".into()));
        if named == Path::new("-") {
            let written = std::io::stdout().write_all(log.as_bytes());
            return written.map_err(|source| Error::Io { path: "standard output".into(), source });
        }
        let is_folder = named.is_dir() || named.to_string_lossy().ends_with(std::path::is_separator);
        let path = if is_folder { named.join(format!("{id}.session.jsonl")) } else { named };
        let path: PathBuf = self.folder.join(path).components().collect();
        let write = || {
            let folder = path.parent().unwrap_or(&self.folder);
            std::fs::create_dir_all(folder)?;
            // A temporary file is its owner's alone, and gets its name only when whole.
            let mut file = tempfile::NamedTempFile::new_in(folder)?;
            file.write_all(log.as_bytes())?;
            Ok::<_, std::io::Error>(if overwrite { file.persist(&path) } else { file.persist_noclobber(&path) }?)
        };
        write().map_err(|source| match source.kind() {
            std::io::ErrorKind::AlreadyExists => {
                Error::BadInput(format!("{} already exists; choose another name, or pass --overwrite", path.display()))
            }
            _ => Error::Io { path: path.clone(), source },
        })?;
        let summary = json!({"session_id": id, "path": path.to_string_lossy(), "events": history.events.len()});
        if self.json {
            say(summary)
        } else {
            say(path.display())
        }
        Ok(())
    }

    async fn list(&self, store: &Store) -> Result<()> {
        let mut rows = Vec::new();
        for session in store.logs.list().await? {
            let history = store.history(&session).await?;
            let turns = history.turns();
            let status = if history.damage.is_empty() { turns.last().map_or("empty", status_of) } else { "damaged" };
            let (updated, request) = (history.events.last().map(|event| event.ts), turns.last().and_then(Turn::text));
            if self.json {
                rows.push(json!({"session_id": session, "status": status, "updated": updated, "turns": turns.len(), "request": request}));
            } else {
                let when = history.events.last().map(local_time).unwrap_or_default();
                say(format_args!("{session:<10}  {when}  {status:<10}  {:.70}", one_line(request.unwrap_or(""))));
            }
        }
        if self.json {
            say(json!(rows));
        }
        Ok(())
    }
}

fn show_turn(turn: &Turn) {
    say(format_args!("Turn {}, {}, {}", turn.opening.turn, local_time(&turn.opening), status_of(turn)));
    say(format_args!("{:>5}        >  {}", turn.opening.seq, one_line(&turn.request.text)));
    turn.request.files.iter().for_each(|file| say(format_args!("{:16}{}", "", file.path.display())));
    for event in turn.events.iter().filter(|event| !matches!(event.payload, Payload::SessionEnded(_))) {
        let elapsed = event.ts.duration_since(turn.opening.ts).as_secs_f64();
        say(format_args!("{:>5} {elapsed:>7.1}s  {}", event.seq, described(event)));
    }
    say(format_args!("\n{}\n", turn.outcome().map_or("", |outcome| &outcome.output)));
}

fn show_occurrences(occurrences: &[TextOccurrence]) {
    if occurrences.is_empty() {
        say("No request to a model holds it.");
    }
    for TextOccurrence { seq, thread, is_present } in occurrences {
        say(format_args!("{seq:>5}  {thread}: the model {} it", if *is_present { "sees" } else { "no longer sees" }));
    }
}

fn status_of(turn: &Turn) -> &'static str {
    turn.outcome().map_or("unfinished", |outcome| outcome.status.name())
}

fn local_time(event: &Event) -> String {
    event.ts.to_zoned(jiff::tz::TimeZone::system()).strftime("%Y-%m-%d %H:%M").to_string()
}
