//! What is known of a recording's picture.

use serde::{Deserialize, Serialize};

use crate::Span;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Picture {
    /// The sampled frames, in order and about a second apart.
    #[serde(rename = "glimpses")]
    pub features: Vec<FrameFeatures>,
    pub flaws: Vec<Flawed>,
    /// The shot changes, in order. They are known only within `examined`.
    pub changes: Vec<ShotChange>,
    /// Where every frame was looked at.
    pub examined: Vec<Span>,
    /// The motion within `examined`, several times a second and in order. There is none across a shot change.
    pub motion: Vec<Motion>,
    /// The motion from each sampled frame of a large video to the next.
    pub rough_motion: Vec<Motion>,
}

/// What moved from one frame to a later one.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Motion {
    #[serde(flatten)]
    pub span: Span,
    /// The camera's speed, in the picture's longer side a second.
    pub camera: f32,
    /// How much each cell of a grid changed besides: 32 times the root of its mean change in levels.
    pub cells: Vec<u8>,
}

/// One frame, measured. Each measure runs from 0 to 1, and more is better to watch.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct FrameFeatures {
    pub at: f64,
    pub sharpness: f64,
    pub exposure: f64,
    pub motion: f64,
    pub colour: f64,
    /// A few cells of brightness and colour, to tell one scene from another.
    pub look: Vec<u8>,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Flawed {
    pub flaw: Flaw,
    #[serde(flatten)]
    pub span: Span,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Flaw {
    /// The picture or the sound cannot be decoded.
    Damaged,
    Black,
    OutOfFocus,
    Shaken,
    Frozen,
}

/// Where one shot gives way to the next.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct ShotChange {
    /// The start of the new shot's first frame, or the middle of a gradual change.
    pub at: f64,
    pub transition: Transition,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Transition {
    Cut,
    /// The picture fades to, from or through black or white.
    Fade,
    Dissolve,
}

#[derive(Serialize)]
pub struct Scene {
    #[serde(flatten)]
    pub span: Span,
    /// How it begins; the first has none.
    pub transition: Option<Transition>,
}

impl Picture {
    /// The shots of `whole`, which must have been examined.
    pub fn scenes(&self, whole: Span) -> Vec<Scene> {
        let starts = [(whole.start, None)]
            .into_iter()
            .chain(self.changes.iter().map(|change| (change.at, Some(change.transition))));
        let ends = self.changes.iter().map(|change| change.at).chain([whole.end]);
        starts.zip(ends).map(|((start, transition), end)| Scene { span: Span::new(start, end), transition }).collect()
    }

    /// Adds what a closer look at one part found. The sampled frames stay as they are, so that all parts are scored
    /// alike.
    pub fn learn(&mut self, closer: Self) {
        self.changes.extend(closer.changes);
        self.changes.sort_by(|a, b| a.at.total_cmp(&b.at));
        self.examined = Span::merged(self.examined.iter().copied().chain(closer.examined), 1e-6);
        self.flaws = Flawed::merged(self.flaws.iter().copied().chain(closer.flaws));
        self.motion.extend(closer.motion);
        self.motion.sort_by(|a, b| a.span.start.total_cmp(&b.span.start));
        self.motion.dedup_by(|later, earlier| later.span.end <= earlier.span.end);
    }

    /// Like [`Self::learn`], but the closer look also clears what only seemed flawed. A flaw of a sampled frame reaches
    /// as far as its neighbours, and would hide an event between them.
    pub fn revise(&mut self, closer: Self) {
        let cleared = |Flawed { flaw, span }: Flawed| {
            // It takes a second to tell a frozen picture.
            let known = closer.examined.iter().filter(|_| flaw != Flaw::Damaged).map(|examined| examined.padded(-1.0));
            span.without(known).into_iter().map(move |span| Flawed { flaw, span })
        };
        self.flaws = self.flaws.iter().copied().flat_map(cleared).collect();
        self.learn(closer);
    }

    /// Where the sound was lost the picture is seldom whole, and a look at key frames does not show that.
    pub fn add_damage(&mut self, damage: &[Span]) {
        let damaged = damage.iter().map(|span| Flawed { flaw: Flaw::Damaged, span: *span });
        self.flaws = Flawed::merged(self.flaws.iter().copied().chain(damaged));
    }

    pub fn spans_with(&self, flaw: Flaw) -> impl Iterator<Item = Span> {
        self.flaws.iter().filter(move |flawed| flawed.flaw == flaw).map(|flawed| flawed.span)
    }

    /// The sampled frames within `span`, or the nearest one if it holds none.
    pub fn features_in(&self, span: Span) -> &[FrameFeatures] {
        let [from, to] = [span.start, span.end].map(|time| self.features.partition_point(|frame| frame.at < time));
        let from = if from == to { from.saturating_sub(1) } else { from };
        &self.features[from..to.max(from + 1).min(self.features.len())]
    }

    /// The times of the shot changes strictly inside `span`.
    pub fn changes_in(&self, span: Span) -> impl DoubleEndedIterator<Item = f64> {
        let inner = span.padded(-1e-4);
        let [from, to] = [inner.start, inner.end].map(|time| self.changes.partition_point(|change| change.at < time));
        self.changes[from..to.max(from)].iter().map(|change| change.at)
    }
}

impl Flawed {
    /// Joins touching stretches of the same flaw, and puts all in order.
    pub fn merged(flaws: impl IntoIterator<Item = Self>) -> Vec<Self> {
        let mut by_flaw = std::collections::BTreeMap::<Flaw, Vec<Span>>::new();
        flaws.into_iter().for_each(|flawed| by_flaw.entry(flawed.flaw).or_default().push(flawed.span));
        let mut merged: Vec<_> = (by_flaw.into_iter())
            .flat_map(|(flaw, spans)| Span::merged(spans, 1e-6).into_iter().map(move |span| Self { flaw, span }))
            .collect();
        merged.sort_by(|a, b| a.span.start.total_cmp(&b.span.start));
        merged
    }
}
