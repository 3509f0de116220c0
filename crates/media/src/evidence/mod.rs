//! Gathers what the timeline's generators choose from: a cheap look at all of the footage, and a close one at the choice.

mod events;
mod highlight;
mod montage;
mod occurrences;

use clipwright_timeline::Span;

use crate::Media;
use events::find_events;
pub use highlight::{select_closely, survey_footage, survey_for_shorts};
pub use montage::{choose_closely, follow_the_beat, survey_for_montage};
pub use occurrences::{Occurrence, occurrences, of_theme, see_all};

/// A timeline's last frame seldom ends exactly with the file; asking alike for all of it shares one transcript.
pub fn is_all_of(media: &Media, ranges: &[Span]) -> bool {
    matches!(ranges, [only] if only.length() > media.duration - 0.1)
}
