//! The text that is burned into the picture. It is held as ASS, which says exactly what is drawn, where and when.

use std::ops::Range;

use serde::Serialize;

use super::Layer;
use crate::subtitles::{Delivery, Dialogue, Style, Typeface, to_ass};
use crate::{Mark, Rate, Sequence, Title, Watermark};

/// Which of a sequence's text is burned in.
#[derive(Debug, Default)]
pub struct BurnedText<'a> {
    pub has_subtitles: bool,
    pub titles: Vec<Title>,
    /// The watermark, if it is text.
    pub watermark: Option<&'a Watermark>,
}

/// An ASS script.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct TextTrack {
    /// All of the script before its first event.
    pub header: String,
    pub events: Vec<TextEvent>,
}

/// A subtitle, a title or a watermark.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct TextEvent {
    /// When it shows, in the sequence's time.
    pub milliseconds: Range<i64>,
    /// Its `Dialogue` line, with the line break.
    pub line: String,
}

impl<'a> BurnedText<'a> {
    pub fn of(sequence: &'a Sequence) -> Self {
        if !sequence.has_picture() {
            return Self::default();
        }
        Self {
            has_subtitles: sequence.subtitles().is_some_and(|settings| settings.delivery == Delivery::Burned),
            titles: sequence.titles(),
            watermark: sequence.watermark().filter(|watermark| matches!(watermark.mark, Mark::Text(_))),
        }
    }
}

impl TextTrack {
    pub fn script(&self) -> String {
        self.events.iter().fold(self.header.clone(), |script, event| script + &event.line)
    }

    /// `None` if no text is burned in.
    pub(super) fn of(sequence: &Sequence, typeface: &dyn Typeface) -> Option<Self> {
        let (burned, style) = (BurnedText::of(sequence), Style::of(sequence));
        let captions = if burned.has_subtitles { Dialogue::of(sequence).lay_out(&style, typeface) } else { Vec::new() };
        let script = to_ass(&captions, &burned.titles, burned.watermark, &style, typeface);
        drop(captions);
        let (header, events) = script.split_at(script.find("\nDialogue:")? + 1);
        Some(Self { header: header.to_owned(), events: events.split_inclusive('\n').map(TextEvent::of).collect() })
    }

    /// The header's `Style` line that the event names.
    pub(super) fn style_of(&self, event: &TextEvent) -> Option<&str> {
        let name = event.drawing().split(',').next()?;
        self.header.lines().find(|line| line.strip_prefix("Style: ").is_some_and(|style| style.starts_with(name)))
    }
}

impl TextEvent {
    fn of(line: &str) -> Self {
        let milliseconds = |field: usize| {
            let parts = line.split(',').nth(field).unwrap_or_default().split(':');
            let seconds = parts.fold(0.0, |sum, part| sum * 60.0 + part.parse::<f64>().unwrap_or_default());
            (seconds * 1000.0).round() as i64
        };
        Self { milliseconds: milliseconds(1)..milliseconds(2), line: line.to_owned() }
    }

    /// The line from its style on, which is all but its times.
    pub(super) fn drawing(&self) -> &str {
        self.line.splitn(4, ',').last().unwrap_or_default()
    }

    /// Whether it fades or changes colour while it shows.
    pub(super) fn is_animated(&self) -> bool {
        ["\\fad(", "\\t("].iter().any(|tag| self.line.contains(tag))
    }

    /// The frames in which it shows.
    pub(super) fn frames(&self, rate: Rate) -> Range<i64> {
        let first_from = |milliseconds: i64| {
            // libass gets a frame's time in whole milliseconds, rounded down.
            let nearest = rate.frame_at(milliseconds as f64 / 1000.0);
            nearest + i64::from(((nearest as f64 * rate.time_of(1) * 1000.0) as i64) < milliseconds)
        };
        first_from(self.milliseconds.start)..first_from(self.milliseconds.end)
    }
}

/// For each stretch, the indices of the events that show in it.
pub(super) fn shown_in(
    text: Option<&TextTrack>,
    stretches: &[(Range<i64>, Vec<Layer>)],
    rate: Rate,
) -> Vec<Vec<usize>> {
    let mut shown = vec![Vec::new(); stretches.len()];
    let events = text.iter().flat_map(|text| &text.events).map(|event| event.frames(rate));
    for (event, frames) in events.enumerate().filter(|(_, frames)| !frames.is_empty()) {
        let first = stretches.partition_point(|(stretch, _)| stretch.end <= frames.start);
        let end = stretches.partition_point(|(stretch, _)| stretch.start < frames.end);
        shown[first..end].iter_mut().for_each(|events| events.push(event));
    }
    shown
}
