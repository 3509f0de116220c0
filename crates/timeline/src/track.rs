//! The tracks above and below the main one. Their clips have no time of their own, only an anchor, so they follow
//! every cut.

use serde::{Deserialize, Serialize};

use crate::{Asset, Clip, ClipId, Mark, Music, Placed, Sequence, SourceRange, Span, TimeRange, Watermark};

/// A title that has lost most of its footage still stays up this long, to be read.
const SHORTEST_SECONDS: f64 = 1.0;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Track {
    pub kind: TrackKind,
    pub clips: Vec<ConnectedClip>,
}

/// From the bottom up.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum TrackKind {
    Music,
    Watermark,
    Titles,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct ConnectedClip {
    pub id: ClipId,
    pub anchor: Anchor,
    pub content: Content,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Content {
    Music(Music),
    Watermark(Watermark),
    Title(String),
}

/// Times are seconds of the sequence.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "to", rename_all = "snake_case")]
pub enum Anchor {
    Whole,
    /// It begins `offset` after the sequence does.
    Start {
        offset: f64,
        seconds: f64,
    },
    /// It ends `offset` before the sequence does.
    End {
        offset: f64,
        seconds: f64,
    },
    /// It begins with the first frame of `parts` that is in the cut, and is hidden while none is.
    Footage {
        parts: Vec<AnchorPart>,
        seconds: f64,
    },
}

/// The footage of one of the clips that a connected clip was put over.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct AnchorPart {
    /// Where the footage plays twice, this clip decides.
    pub clip: ClipId,
    pub footage: SourceRange,
    /// The seconds of the connected clip that lay before it.
    pub offset: f64,
}

/// A title where the cut has it now.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Title {
    pub text: String,
    /// In the sequence's time.
    pub span: Span,
}

impl Anchor {
    pub fn footage(&self) -> impl Iterator<Item = &SourceRange> {
        let parts = if let Self::Footage { parts, .. } = self { &parts[..] } else { &[] };
        parts.iter().map(|part| &part.footage)
    }
}

impl ConnectedClip {
    pub fn new(anchor: Anchor, content: Content) -> Self {
        Self { id: ClipId::default(), anchor, content }
    }
}

impl crate::Timeline {
    /// The texts of the titles that no sequence has the footage or the room for.
    pub fn hidden_titles(&self) -> Vec<String> {
        let shown: Vec<_> = self.sequences.iter().flat_map(Sequence::titles).map(|title| title.text).collect();
        let texts = self
            .first()
            .connected()
            .filter_map(|it| if let Content::Title(text) = &it.content { Some(text) } else { None });
        texts.filter(|text| !shown.contains(text)).cloned().collect()
    }
}

impl Sequence {
    pub fn track(&self, kind: TrackKind) -> &[ConnectedClip] {
        self.tracks.iter().find(|track| track.kind == kind).map_or(&[], |track| &track.clips)
    }

    pub fn set_track(&mut self, kind: TrackKind, clips: impl IntoIterator<Item = ConnectedClip>) {
        self.tracks.retain(|track| track.kind != kind);
        self.tracks.push(Track { kind, clips: clips.into_iter().collect() });
        self.tracks.retain(|track| !track.clips.is_empty());
        self.tracks.sort_by_key(|track| track.kind);
    }

    pub fn music(&self) -> Option<&Music> {
        self.connected().find_map(|clip| if let Content::Music(music) = &clip.content { Some(music) } else { None })
    }

    pub fn set_music(&mut self, music: Option<Music>) {
        self.set_whole(TrackKind::Music, music.map(Content::Music));
    }

    pub fn watermark(&self) -> Option<&Watermark> {
        self.connected().find_map(|clip| if let Content::Watermark(mark) = &clip.content { Some(mark) } else { None })
    }

    pub fn set_watermark(&mut self, watermark: Option<Watermark>) {
        self.set_whole(TrackKind::Watermark, watermark.map(Content::Watermark));
    }

    /// Those that show, in the order in which they were added.
    pub fn titles(&self) -> Vec<Title> {
        let title = |clip: &ConnectedClip| match &clip.content {
            Content::Title(text) => Some(Title { text: text.clone(), span: self.span_of(&clip.anchor)? }),
            Content::Music(_) | Content::Watermark(_) => None,
        };
        self.connected().filter_map(title).collect()
    }

    /// The LUT and the watermark's image.
    pub fn assets(&self) -> impl Iterator<Item = &Asset> {
        let image = self.watermark().and_then(|it| if let Mark::Image(image) = &it.mark { Some(image) } else { None });
        self.effects.lut.iter().chain(image)
    }

    /// The anchor for this part of the sequence. Only what is said to lie at an end stays at that end.
    pub fn anchor_for(&self, range: TimeRange) -> Option<Anchor> {
        let span = range.resolved(self.seconds()).intersection(Span::new(0.0, self.seconds()))?;
        Some(match range {
            TimeRange { start: 0.0, end: None } => Anchor::Whole,
            TimeRange { start: 0.0, end: Some(seconds @ 0.0..) } => Anchor::Start { offset: 0.0, seconds },
            TimeRange { start: ..0.0, .. } => Anchor::End { offset: self.seconds() - span.end, seconds: span.length() },
            _ => self.anchor_to_footage(span)?,
        })
    }

    pub fn anchor_to_footage(&self, span: Span) -> Option<Anchor> {
        let [from, to] = [span.start, span.end].map(|time| self.format.rate.frame_at(time));
        let part = |at: &mut i64, clip: Clip| {
            let offset = self.format.rate.time_of(std::mem::replace(at, *at + clip.frames()));
            Some(AnchorPart { clip: clip.id, footage: clip.source_range(), offset })
        };
        let parts: Vec<_> =
            self.clips_within(std::iter::once(from..to.max(from + 1))).into_iter().scan(0, part).collect();
        (!parts.is_empty()).then_some(Anchor::Footage { parts, seconds: span.length() })
    }

    /// When a clip with this anchor shows. `None` if the cut has no room or no footage for it.
    pub fn span_of(&self, anchor: &Anchor) -> Option<Span> {
        let whole = Span::new(0.0, self.seconds());
        let span = match anchor {
            Anchor::Whole => whole,
            Anchor::Start { offset, seconds } => Span::new(0.0, *seconds).shifted(*offset),
            Anchor::End { offset, seconds } => Span::new(-seconds, 0.0).shifted(whole.end - offset),
            Anchor::Footage { parts, seconds } => parts.iter().find_map(|part| self.span_from(part, *seconds))?,
        };
        span.intersection(whole)
    }

    /// What is left of `seconds` from the first frame of this part that is in the cut.
    fn span_from(&self, AnchorPart { clip, footage, offset }: &AnchorPart, seconds: f64) -> Option<Span> {
        let (rate, SourceRange { source, frames }) = (self.format.rate, footage);
        let shows_it = |Placed { clip, .. }: &Placed<'_>| {
            clip.source == *source && clip.start < frames.end && frames.start < clip.end
        };
        let first_of = |placed: &Placed<'_>| placed.clip.start.max(frames.start);
        let placed = self.placed().filter(shows_it).min_by_key(|it| (first_of(it), it.clip.id != *clip))?;
        let lost = offset + rate.time_of(first_of(&placed) - frames.start) / placed.clip.speed;
        let left = (seconds - lost).max(seconds.min(SHORTEST_SECONDS));
        let start = placed.frame_of(first_of(&placed)).min(placed.at + placed.clip.frames() - 1);
        Some(Span::new(0.0, left).shifted(rate.time_of(start)))
    }

    /// `follow` changes the footage of an anchor, or says that it has gone. A clip that has none left goes too.
    pub(crate) fn follow_anchors(&mut self, follow: impl Fn(&mut SourceRange) -> bool) {
        for clip in self.connected_mut() {
            if let Anchor::Footage { parts, .. } = &mut clip.anchor {
                parts.retain_mut(|part| follow(&mut part.footage));
            }
        }
        self.retain_connected(|clip| !matches!(&clip.anchor, Anchor::Footage { parts, .. } if parts.is_empty()));
    }

    pub(crate) fn retain_connected(&mut self, is_kept: impl Fn(&ConnectedClip) -> bool) {
        self.tracks.iter_mut().for_each(|track| track.clips.retain(&is_kept));
        self.tracks.retain(|track| !track.clips.is_empty());
    }

    pub(crate) fn connected(&self) -> impl Iterator<Item = &ConnectedClip> {
        self.tracks.iter().flat_map(|track| &track.clips)
    }

    pub(crate) fn connected_mut(&mut self) -> impl Iterator<Item = &mut ConnectedClip> {
        self.tracks.iter_mut().flat_map(|track| &mut track.clips)
    }

    fn set_whole(&mut self, kind: TrackKind, content: Option<Content>) {
        let id = self.track(kind).first().map(|clip| clip.id).unwrap_or_default();
        self.set_track(kind, content.map(|content| ConnectedClip { id, anchor: Anchor::Whole, content }));
    }
}
