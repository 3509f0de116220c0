//! Records of earlier turns. Each is recalled only by the agent that made it.

use clipwright_harness::{Asker, without_personal_data};

use super::statements::pattern;
use super::{MOST_MATCHES, Remembering};
use crate::Result;
use crate::store::{Change, Content, Entry, Kind};

/// The share of a request's keywords that an episode must have.
const LEAST_WORDING: f32 = 0.3;
/// How many episodes are read, in turn, until enough of them are this agent's.
const BATCHES: [usize; 3] = [30, 500, 10_000];
/// Ends the place of an episode that a model took part in.
const WITH_A_MODEL: &str = ", with a model";
/// Comes before the agent's name in an episode's place. The default agent has no name.
const BY: &str = ", by ";

impl Remembering {
    pub(super) fn keep_episode(&self, owner: &str, text: String, had_model: bool, asker: &Asker) -> Result<Vec<i64>> {
        let place = format!("turn {}{}{}", asker.turn, self.byline(), if had_model { WITH_A_MODEL } else { "" });
        let episode = Content { source: asker.session.to_string(), place, ..Content::new(Kind::Episode, text) };
        self.index.store.apply(owner, &Change { add: vec![episode], ..Change::default() })
    }

    /// This agent's episodes of other sessions that bear on the request.
    pub(super) fn recall_episodes(&self, owner: &str, about: &str, asker: &Asker) -> Result<Vec<Entry>> {
        let byline = self.byline();
        let may_recall = |Entry { created, content, .. }: &Entry| {
            let place = content.place.strip_suffix(WITH_A_MODEL).unwrap_or(&content.place);
            // An entry's time is in whole seconds.
            created.as_second() < asker.episodes_before.as_second()
                && content.source != asker.session.as_str()
                && place.find(BY).map_or("", |at| &place[at..]) == byline
        };
        let alike = |most| {
            let hits = self.index.search_keywords(owner, &[Kind::Episode], about, most)?.into_iter();
            Ok(hits.filter(|hit| hit.score >= LEAST_WORDING).map(|hit| hit.entry).collect())
        };
        // What was done without a model stays on this machine, unless the user points at it.
        let had_model = |entry: &Entry| entry.content.place.ends_with(WITH_A_MODEL);
        let mut episodes = first_among(alike, |entry| may_recall(entry) && had_model(entry), MOST_MATCHES)?;
        if pattern("last_time").is_match(about) {
            episodes.extend(first_among(|most| self.index.store.list(owner, &[Kind::Episode], most), may_recall, 1)?);
        }
        // Earlier releases stored them as they were said.
        episodes.iter_mut().for_each(|entry| entry.content.text = without_personal_data(&entry.content.text));
        Ok(episodes)
    }

    fn byline(&self) -> String {
        self.agent.as_ref().map(|agent| format!("{BY}{}", serde_json::json!(agent))).unwrap_or_default()
    }
}

/// `read` gives up to so many entries, the best first.
fn first_among(
    read: impl Fn(usize) -> Result<Vec<Entry>>,
    is_wanted: impl Fn(&Entry) -> bool,
    count: usize,
) -> Result<Vec<Entry>> {
    let mut wanted = Vec::new();
    for most in BATCHES {
        let entries = read(most)?;
        let is_all = entries.len() < most;
        wanted = entries.into_iter().filter(&is_wanted).take(count).collect();
        if is_all || wanted.len() == count {
            break;
        }
    }
    Ok(wanted)
}
