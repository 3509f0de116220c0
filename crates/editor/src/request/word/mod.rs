//! What a phrase can mean. The phrase tables name these variants and show examples of each.

mod file;
mod parts;

use clipwright_timeline::{Mood, TimeRange};
use serde::Deserialize;

pub(super) use self::file::FileKind;
pub(super) use self::parts::{Bound, MoodUse, RangeForm, Role, Span, Time, Verb};
use super::subject::{Choice, Feature};

/// A meaning, and the bytes of the request that carry it.
#[derive(Debug, Clone)]
pub(super) struct Token {
    pub word: Word,
    pub typed: std::ops::Range<usize>,
}

#[derive(Debug, Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Word {
    Unknown,
    Filler,
    /// Withdraws what we asked about: "never mind".
    Dismiss,

    Highlight,
    /// Asks for a highlight when it describes a time: "the best 30 seconds".
    Best,
    Join,
    /// Wants less, without saying how much.
    Short,
    Longer,
    /// A piece of the footage, which only a time can pick out.
    Part,
    /// Whatever the other clauses did not name.
    Rest,
    Video,
    Videos,

    Stop,
    Comma,
    /// A line break, or the space that stands for a comma in Chinese. It may also be stray.
    Pause,
    And,
    Or,

    A,
    This,
    /// Introduces a fact about the source: "the video is".
    Has,
    Too,
    Only,
    /// The "on" of "subtitles on and music off".
    On,
    OutOf,
    Into,
    To,
    Dash,
    From,
    At,
    Between,
    Until,
    First,
    Last,
    BothEnds,
    Start,
    End,
    /// `After` and `Before` precede their time; `Onwards` and `Earlier` follow it.
    After,
    Before,
    Onwards,
    Earlier,
    /// `Ordinal` before a time, or `Mark` after it, makes it a position.
    Ordinal,
    Mark,
    Half,
    AtMost,
    AtLeast,
    Each,
    Times,
    Percent,

    /// The user's own text follows, perhaps unquoted: to the end of the clause, up to a `Sentence`, or as a list.
    Says,
    Said,
    Names,
    Sentence,
    /// "Text", "font".
    Writing,
    /// Stands between the right spelling and the wrong one.
    Misheard,
    /// One clip or photo of several.
    Piece,
    Image,
    /// One of the cuts that tightening made.
    Removal,
    Back,
    Swap,
    Other,
    /// It is attached, so it is to be read and not written.
    Given,
    /// "There are too many".
    Complaint,
    /// "Is blurry": why a part is to go.
    Flaw,
    /// "Colour", "aspect ratio": the name of a setting, which needs its value beside it.
    Aspect,
    /// An "only" that rules out the usual.
    Solely,

    // The senses of these are chosen in `fold`.
    /// The next word is meant near music, and the one after it elsewhere.
    Either,
    /// Before a language it says what is spoken: "they speak". Elsewhere the next word is meant.
    Speaks,
    /// The same after a language: "is spoken".
    IsSpoken,
    Hesitation,
    /// "This is a".
    Introduces,
    Because,
    /// A `This` that points at the footage, as "the" need not.
    These,
    WithThis,
    /// "Track".
    Tune,
    AndNoun,
    NineSixteen,
    ShortVideo,
    Several,
    Th,
    FromLast,
    /// What undo and redo count: "the last 2 changes".
    Steps,

    #[serde(skip)]
    Text(Span),
    /// What a part of the footage is about, with the words that say so.
    #[serde(skip)]
    Topic(Span),
    /// What the picture shows, with the words that say so.
    #[serde(skip)]
    Seen(Span, Role),
    /// A quoted "um".
    #[serde(skip)]
    QuotedFiller(Span),
    #[serde(skip)]
    Term {
        spelling: Span,
        misheard: Span,
    },
    /// By its place among the attached files.
    #[serde(skip)]
    File(usize, FileKind),
    /// The name of a file that is not among them.
    #[serde(skip)]
    Unattached(Span),
    /// The "this one" that is to replace a clip.
    #[serde(skip)]
    Attached,
    /// Counted from 1; -1 is the last.
    #[serde(skip)]
    Nth(i64),
    /// Of shorts, or of steps to undo.
    #[serde(skip)]
    Count(usize),
    /// By its place in `commands.yaml`.
    #[serde(skip)]
    Command(usize),
    #[serde(skip)]
    Choice(Choice),
    #[serde(skip)]
    Verb(Verb),
    #[serde(skip)]
    Feature(Feature),
    #[serde(skip)]
    Mood(Mood, MoodUse),
    #[serde(skip)]
    Number(f64),
    /// In seconds.
    #[serde(skip)]
    Unit(f64),
    #[serde(skip)]
    Time(Time),
    #[serde(skip)]
    Range(TimeRange, RangeForm),
    /// "From 5 minutes to 30 seconds": the new length, or a range typed backwards.
    #[serde(skip)]
    Descent {
        to: f64,
        changes_unit: bool,
    },
    #[serde(skip)]
    BadTime,
}

impl Word {
    pub fn amount(count: f64, unit: f64) -> Self {
        Self::Time(Time { unit: Some(unit), ..Time::clock(count * unit) })
    }

    pub fn separates(self) -> bool {
        matches!(self, Self::Stop | Self::Comma | Self::Pause | Self::And | Self::AndNoun | Self::Or)
    }

    pub fn is_feature(self) -> bool {
        matches!(self, Self::Feature(_)) || self.acts_alone()
    }

    /// It is a request with no verb: "denoise", "vertical".
    pub fn acts_alone(self) -> bool {
        match self {
            Self::Feature(feature) => feature.is_action(),
            Self::Choice(choice) => choice.stands_alone(),
            Self::Command(_) => true,
            _ => false,
        }
    }

    /// It names something that the result has or lacks, and needs a verb: "subtitles", but not "denoise".
    pub fn is_property(self) -> bool {
        self.is_feature() && !self.acts_alone()
    }

    pub fn is_time(self) -> bool {
        matches!(self, Self::Time(_))
    }

    pub fn is_text(self) -> bool {
        matches!(self, Self::Text(_))
    }

    /// It names a part of the footage by what is talked about there, or seen.
    pub fn is_passage(self) -> bool {
        matches!(self, Self::Topic(_) | Self::Seen(_, Role::Part))
    }

    /// It asks for something other than a cut or a kind of output.
    pub fn is_work(self) -> bool {
        self.is_feature() && !self.is_nuisance() || matches!(self, Self::Choice(Choice::Factor(_) | Choice::Look(_)))
    }

    /// It describes subtitles or a watermark.
    pub fn is_detail(self) -> bool {
        matches!(self, Self::Choice(choice) if !choice.stands_alone())
    }

    pub fn is_nuisance(self) -> bool {
        matches!(self, Self::Feature(feature) if feature.is_nuisance())
    }

    /// A list of these can share a verb.
    pub fn is_item(self) -> bool {
        self.is_feature() || self.is_range() || self.is_passage() || matches!(self, Self::Text(_) | Self::Nth(_))
    }

    pub fn is_content(self) -> bool {
        self.is_object()
            || matches!(self, Self::Mood(..) | Self::Choice(_) | Self::Unknown | Self::Short | Self::Longer)
    }

    /// A faulty range counts, so that its clause has the same bounds as a sound one.
    pub fn is_range(self) -> bool {
        matches!(self, Self::Range(..) | Self::Descent { .. } | Self::BadTime)
    }

    /// A verb can act on it.
    pub fn is_object(self) -> bool {
        self.is_item()
            || matches!(
                self,
                Self::Highlight | Self::Join | Self::Rest | Self::Time(_) | Self::Number(_) | Self::Term { .. }
            )
    }
}
