//! The clock that a camera or recorder stamps on a file, by which other editors find a clip in it.

use serde::{Deserialize, Serialize};

use crate::Rate;

/// The timecode of a file's first frame.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Timecode {
    /// Since midnight, at `rate`.
    pub frames: i64,
    pub rate: Rate,
    /// Whether its labels skip numbers to keep up with the time of day, as NTSC's drop-frame timecode does.
    pub drops_frames: bool,
    /// Whether it stands only in Sony's `rtmd` track, which DaVinci Resolve reads and Final Cut Pro does not.
    pub is_in_rtmd: bool,
}

impl Timecode {
    pub const fn zero(rate: Rate) -> Self {
        Self { frames: 0, rate, drops_frames: false, is_in_rtmd: false }
    }

    /// Reads `hh:mm:ss:ff`. A `;` or `.` before the frames marks drop-frame timecode.
    pub fn parse(label: &str, rate: Rate) -> Option<Self> {
        let numbers: Option<Vec<u8>> = label.split([':', ';', '.']).map(|number| number.parse().ok()).collect();
        let [hours, minutes, seconds, frames] = <[u8; 4]>::try_from(numbers?).ok()?.map(i64::from);
        let timebase = i64::from(rate.timebase());
        let drops_frames = label.contains([';', '.']) && rate.is_ntsc() && timebase % 30 == 0;
        let mut timecode = Self { drops_frames, ..Self::zero(rate) };
        let all_minutes = hours * 60 + minutes;
        let dropped = timecode.dropped_a_minute() * (all_minutes - all_minutes / 10);
        timecode.frames = (all_minutes * 60 + seconds) * timebase + frames - dropped;
        (minutes < 60 && seconds < 60 && frames < timebase).then_some(timecode)
    }

    pub fn seconds(self) -> f64 {
        self.rate.time_of(self.frames)
    }

    /// The nearest at another rate, which drops no frames.
    pub(crate) fn at_rate(self, rate: Rate) -> Self {
        Self { frames: rate.frame_at(self.seconds()), rate, drops_frames: false, ..self }
    }

    /// Every minute but each tenth skips this many numbers.
    fn dropped_a_minute(self) -> i64 {
        if self.drops_frames { i64::from(self.rate.timebase()) / 15 } else { 0 }
    }
}

impl std::fmt::Display for Timecode {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let (timebase, dropped) = (i64::from(self.rate.timebase().max(1)), self.dropped_a_minute());
        let (ten_minutes, minute) = (600 * timebase - 9 * dropped, 60 * timebase - dropped);
        let short_minutes = 9 * (self.frames / ten_minutes) + (self.frames % ten_minutes - dropped).max(0) / minute;
        let number = self.frames + dropped * short_minutes;
        let (seconds, frames, mark) = (number / timebase, number % timebase, if self.drops_frames { ';' } else { ':' });
        write!(formatter, "{:02}:{:02}:{:02}{mark}{frames:02}", seconds / 3600, seconds / 60 % 60, seconds % 60)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const NTSC: Rate = Rate::new(30000, 1001);

    #[test]
    fn labels_count_frames_since_midnight() {
        for (label, rate, frames) in [
            ("14:00:00:00", Rate::new(25, 1), 1_260_000),
            ("01:00:00:00", NTSC, 108_000),
            ("01:00:00;00", NTSC, 107_892),
            ("00:00:59;29", NTSC, 1799),
            ("00:01:00;02", NTSC, 1800),
            ("00:10:00;00", NTSC, 17_982),
            ("00:01:00;04", Rate::new(60000, 1001), 3600),
            ("01:00:00:00", Rate::new(24000, 1001), 86_400),
        ] {
            let timecode = Timecode::parse(label, rate).unwrap();
            assert_eq!((timecode.frames, timecode.to_string().as_str()), (frames, label));
        }
    }

    #[test]
    fn every_drop_frame_label_reads_back() {
        for frames in 0..40_000 {
            let timecode = Timecode { frames, drops_frames: true, ..Timecode::zero(NTSC) };
            assert_eq!(Timecode::parse(&timecode.to_string(), NTSC), Some(timecode));
        }
    }

    #[test]
    fn what_is_no_timecode_is_refused() {
        for label in ["", "1:2:3", "00:61:00:00", "00:00:00:30", "-1:00:00:00", "now"] {
            assert_eq!(Timecode::parse(label, NTSC), None, "{label}");
        }
    }
}
