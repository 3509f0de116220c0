//! Finds where a recording is damaged, from what FFmpeg logs while it decodes.
//!
//! A hole in the timestamps is no proof, since a screen recording has no frames while nothing moves. Nor is a complaint,
//! since some cameras draw one for every frame. Damage is a hole soon after a report of lost data, or a corrupt frame.

use clipwright_timeline::Span;

/// What FFmpeg's demuxers and its decoding loop say when they lose data, in versions 5 to 9.
const LOSS_REPORTS: [&str; 8] = [
    "Error while decoding stream",
    "Error submitting packet to decoder",
    "Decoding error",
    "Invalid NAL unit size",
    "Packet mismatch",
    "an EBML number",
    "exceeds containing master element",
    "could not find sync byte",
];
const CORRUPT_FRAME_REPORT: &str = "corrupt decoded frame";
/// The demuxer runs at most this many frames ahead of the filters, and the decoder the smaller number.
const DEMUXER_LEAD: u32 = 64;
const DECODER_LEAD: u32 = 4;
/// A stream that has no key frames has healed after this many seconds.
const LONGEST_SMEAR: f64 = 10.0;
/// A shorter fault is a click or a flicker.
const SHORTEST_SECONDS: f64 = 0.1;
/// Sound often ends a little before its file does, on a packet that is cut short.
const SHORTEST_LOST_END_SECONDS: f64 = 1.0;

/// A line of a decoder's log.
#[derive(Debug, Clone, Copy)]
pub(crate) enum LogEntry {
    Frame { span: Span, is_key: bool },
    Loss,
    CorruptFrame,
}

pub(crate) struct DamageFinder {
    /// The longest hole between two frames that is only jitter.
    jitter: f64,
    /// Where the last frame ended.
    reached: f64,
    frames_since_loss: u32,
    frames_since_corruption: u32,
    /// Damage that lasts until the next key frame, and ends for now at its latest sign.
    spreading: Option<Span>,
    found: Vec<Span>,
}

impl LogEntry {
    pub(crate) fn of_fault(line: &str) -> Option<Self> {
        let is_loss = LOSS_REPORTS.iter().any(|report| line.contains(report));
        line.contains(CORRUPT_FRAME_REPORT).then_some(Self::CorruptFrame).or(is_loss.then_some(Self::Loss))
    }
}

impl DamageFinder {
    /// The decoder's frames are wanted from the second `start` on.
    pub(crate) fn new(start: f64, jitter: f64) -> Self {
        let (frames_since_loss, frames_since_corruption) = (u32::MAX, u32::MAX);
        Self { jitter, reached: start, frames_since_loss, frames_since_corruption, spreading: None, found: Vec::new() }
    }

    pub(crate) fn add(&mut self, entry: LogEntry) {
        match entry {
            LogEntry::Loss => self.frames_since_loss = 0,
            LogEntry::CorruptFrame => (self.frames_since_loss, self.frames_since_corruption) = (0, 0),
            LogEntry::Frame { span, is_key } => self.add_frame(span, is_key),
        }
    }

    /// The stream has no more frames, though it should last until `end`.
    pub(crate) fn end_early(&mut self, end: f64) {
        let lost = Span::new(self.reached, end);
        if self.frames_since_loss < DEMUXER_LEAD && lost.length() >= SHORTEST_LOST_END_SECONDS {
            self.found.push(lost);
        }
    }

    /// The damage so far, in order.
    pub(crate) fn spans(&self) -> Vec<Span> {
        let open = self.spreading.map(|damage| Span::new(damage.start, self.reached));
        let mut spans = Span::merged(self.found.iter().copied().chain(open), SHORTEST_SECONDS);
        spans.retain(|span| span.length() >= SHORTEST_SECONDS);
        spans
    }

    fn add_frame(&mut self, frame: Span, is_key: bool) {
        let follows_hole = self.frames_since_loss < DEMUXER_LEAD && frame.start - self.reached > self.jitter;
        if follows_hole || self.frames_since_corruption == 0 {
            let start = self.spreading.map_or(self.reached.min(frame.start), |damage| damage.start);
            self.spreading = Some(Span::new(start, frame.start));
        }
        let is_intact = is_key && self.frames_since_corruption >= DECODER_LEAD;
        if let Some(damage) = self.spreading.take_if(|damage| is_intact || frame.start > damage.end + LONGEST_SMEAR) {
            self.found.push(Span::new(damage.start, frame.start));
        }
        self.reached = frame.end;
        self.frames_since_loss = self.frames_since_loss.saturating_add(1);
        self.frames_since_corruption = self.frames_since_corruption.saturating_add(1);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// One letter a second: a `K`ey frame, a `p`redicted one, or `.` for none. `!` and `?` take no time, and report a
    /// loss and a corrupt frame.
    fn damage(log: &str) -> Vec<(f64, f64)> {
        let (mut finder, mut time) = (DamageFinder::new(0.0, 0.5), 0.0);
        for letter in log.chars() {
            match letter {
                '!' => finder.add(LogEntry::Loss),
                '?' => finder.add(LogEntry::CorruptFrame),
                '.' => time += 1.0,
                _ => {
                    finder.add(LogEntry::Frame { span: Span::new(time, time + 1.0), is_key: letter == 'K' });
                    time += 1.0;
                }
            }
        }
        finder.end_early(time);
        finder.spans().iter().map(|span| (span.start, span.end)).collect()
    }

    #[test]
    fn a_hole_or_a_complaint_alone_is_no_damage() {
        for log in ["Kpp...pKp", "Kp!ppKp", "..Kpp.."] {
            assert_eq!(damage(log), [], "{log}");
        }
    }

    #[test]
    fn damage_lasts_until_a_key_frame() {
        assert_eq!(damage("K!pp...ppKp"), [(3.0, 8.0)]);
        assert_eq!(damage("!...Kp"), [(0.0, 3.0)]);
        assert_eq!(damage("Kp?KppppKp"), [(2.0, 7.0)]);
        assert_eq!(damage("Kp!p..."), [(3.0, 6.0)]);
        assert_eq!(damage("K?pppppppppppppppp"), [(1.0, 12.0)]);
    }
}
