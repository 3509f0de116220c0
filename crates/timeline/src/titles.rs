//! Places new titles on a sequence.

use clipwright_messages::{Message, message};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Anchor, ConnectedClip, Content, LONGEST_TEXT, Sequence, TimeRange, TrackKind};

pub const TITLE_SECONDS: f64 = 3.0;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct NewTitle {
    pub text: String,
    /// In the finished video; by default its first 3 seconds. It then stays with the footage that it is over.
    pub range: Option<TimeRange>,
}

impl Sequence {
    /// Those with no time follow each other from the start.
    /// With `keep_earlier`, the earlier titles stay, but for any with the same text or time as a new one.
    pub fn place_titles(&mut self, titles: &[NewTitle], keep_earlier: bool) -> Result<(), Message> {
        let untimed = titles.iter().filter(|title| title.range.is_none()).count();
        let seconds = TITLE_SECONDS.min(self.seconds() / untimed as f64);
        let mut slots = (0..).map(|slot| Anchor::Start { offset: f64::from(slot) * seconds, seconds });
        let mut added = Vec::new();
        for NewTitle { text, range } in titles {
            let anchor = range.map(|range| self.anchor_for(range).ok_or_else(|| range.outside(self.seconds())));
            let anchor = anchor.transpose()?.or_else(|| slots.next()).unwrap_or(Anchor::Whole);
            added.push(ConnectedClip::new(anchor, Content::Title(checked_title(text)?)));
        }
        let replaces = |new: &ConnectedClip, old: &ConnectedClip| {
            let spans = self.span_of(&old.anchor).zip(self.span_of(&new.anchor));
            old.content == new.content || spans.is_some_and(|(old, new)| old.overlap(new) > 0.05)
        };
        let stays =
            |old: &&ConnectedClip| keep_earlier && !added.is_empty() && !added.iter().any(|new| replaces(new, old));
        let kept: Vec<_> = self.track(TrackKind::Titles).iter().filter(stays).cloned().collect();
        self.set_track(TrackKind::Titles, kept.into_iter().chain(added));
        Ok(())
    }
}

/// The text of a title or a watermark, trimmed. It is refused if it is empty or too long.
pub fn checked_title(text: &str) -> Result<String, Message> {
    let is_usable = (1..=LONGEST_TEXT).contains(&text.trim().chars().count());
    if is_usable { Ok(text.trim().to_owned()) } else { Err(message!("title.length", most = LONGEST_TEXT)) }
}
