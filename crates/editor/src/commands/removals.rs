//! `restore_removals`, and what the tools that make removals share.

use std::collections::BTreeSet;
use std::path::PathBuf;

use clipwright_harness::Output;
use clipwright_messages::{Message, message};
use clipwright_timeline::{Removal, RemovalKind, Span, Timeline};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Command, Context, Edit, MakeMontage, Reply, Result, SelectSegments, Stage};
use crate::reply::{quote, tenths};

/// Puts back what `tighten`, `edit_by_words` or `apply_transcript` removed, each part in its place.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct RestoreRemovals {
    /// As those tools listed them. Without any, all whose surroundings are still on the timeline.
    pub(crate) numbers: Vec<usize>,
    /// With no numbers: only those of these kinds.
    pub(crate) kinds: Vec<RemovalKind>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Restored {
    pub(crate) restored: Vec<Removed>,
    pub(crate) still_removed: Vec<Removed>,
}

/// A removal as tools report it. One that runs across sources is listed once for each.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Removed {
    pub(crate) number: usize,
    pub(crate) kind: RemovalKind,
    pub(crate) source: PathBuf,
    /// In the source.
    #[serde(flatten)]
    pub(crate) span: Span,
    /// Of the timeline. Less than the span if parts of that were already gone.
    pub(crate) seconds: f64,
    /// "…" for a hesitation that was heard but not spelt.
    pub(crate) text: String,
}

impl Command for RestoreRemovals {
    const NAME: &'static str = "restore_removals";
    const STAGE: Stage = Stage::Words;
    type Data = Restored;

    fn run(self, edit: &mut Edit, _: &Context) -> Result<Output<Restored>> {
        let timeline = edit.timeline()?;
        let before: Vec<_> = timeline.removals().cloned().collect();
        let known: BTreeSet<_> = before.iter().map(|removal| removal.number).collect();
        if let Some(&number) = self.numbers.iter().find(|number| !known.contains(number)) {
            return Err(match known.last() {
                Some(&last) => message!("restore.unknown", number, count = known.len(), last).into(),
                None => message!("restore.nothing_left", number).into(),
            });
        }
        for sequence in &mut timeline.sequences {
            if self.numbers.is_empty() { sequence.restore_all(&self.kinds) } else { sequence.restore(&self.numbers) }
        }
        let left: BTreeSet<_> = timeline.removals().map(|removal| (removal.number, removal.clip.start)).collect();
        let back: Vec<_> = before.into_iter().filter(|it| !left.contains(&(it.number, it.clip.start))).collect();
        let (restored, still_removed) = (Removed::list(&back, timeline), Removed::since(0, timeline));
        let content = format!("Restored {}; {} stay removed.", restored.len(), still_removed.len());
        Ok(Output::new(content, Restored { restored, still_removed }))
    }

    fn reply(&self, data: &Value, reply: &mut Reply<'_>) -> serde_json::Result<()> {
        let lines: Vec<_> = Restored::deserialize(data)?.restored.iter().map(|it| it.in_words(reply)).collect();
        if lines.is_empty() {
            reply.say(message!("restored.none"))
        } else {
            reply.say_block(message!("restored"), lines)
        }
        Ok(())
    }
}

impl Removed {
    /// Those of the timeline from this number on.
    pub(super) fn since(first: usize, timeline: &Timeline) -> Vec<Self> {
        Self::list(
            &timeline.removals().filter(|removal| removal.number >= first).cloned().collect::<Vec<_>>(),
            timeline,
        )
    }

    pub(super) fn summary(all: &[Self]) -> String {
        format!("Removed {} part(s), {:.2} s in all.", all.len(), all.iter().fold(0.0, |sum, it| sum + it.seconds))
    }

    pub(super) fn tell(all: &[Self], reply: &mut Reply<'_>) {
        let Some(first) = all.first() else { return };
        let (count, seconds) = (all.len(), tenths(all.iter().map(|removed| removed.seconds).sum()));
        // Most of them lie outside the moments that were then chosen.
        if reply.request.commands.has::<SelectSegments>() || reply.request.commands.has::<MakeMontage>() {
            return reply.say(message!("removed.before_choosing", count, seconds));
        }
        let lines = all.iter().map(|it| it.in_words(reply)).chain([message!("removed.hint", number = first.number)]);
        reply.say_block(message!("removed", count, seconds), lines.collect::<Vec<_>>());
    }

    fn in_words(&self, reply: &Reply<'_>) -> Message {
        let words = Vec::from_iter(self.text.contains(char::is_alphanumeric).then(|| quote(&self.text)));
        let (place, kind) = (reply.place(&self.source, self.span), Message::of_variant("removal", &self.kind));
        message!("removed.line", number = self.number, place, kind, words)
    }

    fn list(removals: &[Removal], timeline: &Timeline) -> Vec<Self> {
        let rate = timeline.rate();
        let view = |parts: &[Removal]| {
            let spans = parts.iter().map(|part| part.clip.span(rate));
            Self {
                number: parts[0].number,
                kind: parts[0].kind,
                source: timeline.sources()[parts[0].clip.source].path.clone(),
                span: spans.reduce(|a, b| Span::new(a.start.min(b.start), a.end.max(b.end))).unwrap_or_default(),
                seconds: rate.time_of(parts.iter().map(|part| part.clip.frames()).sum()),
                text: parts[0].text.clone(),
            }
        };
        removals.chunk_by(|a, b| (a.number, a.clip.source) == (b.number, b.clip.source)).map(view).collect()
    }
}
