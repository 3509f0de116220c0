//! The commands. Each is the argument struct of a tool, and its file holds its work and its part of the reply. They
//! change only the timeline; `export_video` alone renders.

mod align;
mod analyze;
mod arrange;
mod describe;
mod effects;
mod export;
mod footage_notes;
mod highlight;
mod import;
mod layers;
mod length;
mod list;
mod look;
mod montage;
mod music;
mod quotes;
mod reframe;
mod removals;
mod sentences;
mod shorts;
mod shots;
mod sound;
mod sources;
mod spoken_language;
mod subtitles;
mod tighten;
mod tool;
mod topics;
mod transcribe;
mod transcript;
mod trim;
mod undo;
mod view;
mod volume;

use clipwright_harness::{Effect, Output, Registry};
use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value;

pub(crate) use self::arrange::ClipChange;
pub(crate) use self::effects::Speed;
pub(crate) use self::highlight::{DEFAULT_HIGHLIGHT_SECONDS, WeightedRange};
pub(crate) use self::list::Commands;
pub(crate) use self::quotes::Subject;
pub(crate) use self::sentences::Listed;
pub(crate) use self::shots::Searched;
pub(crate) use self::sources::sources_called;
pub(crate) use self::spoken_language::DETECTED_LANGUAGE;
pub(crate) use self::subtitles::{ToTranslate, is_translation};
use self::tool::{CommandTool, Edit};
pub(crate) use self::view::TimelineView;
use crate::context::{Context, Result, Services};
use crate::reply::Reply;

/// A request's commands run in this order, whatever the order of its words.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Stage {
    Open,
    Align,
    /// What later commands listen to.
    Listen,
    /// Clip numbers come before the cuts that would change them.
    Arrange,
    Trim,
    /// Cuts by what is said or seen.
    Words,
    Shorts,
    Tighten,
    /// Footage that must be in the result.
    Insert,
    /// What the choice of moments has to know: the speed, and the beat of a library's track.
    Prepare,
    Choose,
    /// Changes to the clips that were just chosen.
    Adjust,
    Picture,
    Subtitles,
    Music,
    Mix,
    Export,
}

/// A tool's arguments, with what it does with them.
pub(crate) trait Command: Default + Serialize + DeserializeOwned + JsonSchema + Send + Sync + 'static {
    const NAME: &'static str;
    const EFFECT: Effect = Effect::Repeatable;
    /// Whether it also takes `video_path`, and then starts a new timeline from that file.
    const TAKES_VIDEO: bool = false;
    /// Whether it leaves the session's timeline alone, even if it is given a video.
    const ONLY_READS: bool = false;
    /// Whether it is a small change that a person makes by hand and waits for. Most such calls decode nothing.
    const IS_QUICK: bool = false;
    /// Whether a model that works by itself is given its schema from the start. It can load the others.
    const IS_COMMON: bool = false;
    const STAGE: Stage;
    type Data: Serialize + Send;

    /// A few commands run earlier with some arguments.
    fn stage(&self) -> Stage {
        Self::STAGE
    }

    /// False if it only takes off what uncut footage does not have.
    fn is_work(&self) -> bool {
        true
    }

    /// The tool adds the timeline's length and clips to the output.
    fn run(self, edit: &mut Edit, context: &Context) -> Result<Output<Self::Data>>;

    /// `data` is what [`Self::run`] gave.
    fn reply(&self, _data: &Value, _reply: &mut Reply<'_>) -> serde_json::Result<()> {
        Ok(())
    }
}

/// Finds a command among others.
pub(crate) trait Variant: Command + Into<AnyCommand> {
    fn of(command: &AnyCommand) -> Option<&Self>;
    fn of_mut(command: &mut AnyCommand) -> Option<&mut Self>;
}

macro_rules! commands {
    ($($(#[$attribute:meta])* $module:ident::$name:ident,)*) => {
        $(pub(crate) use self::$module::$name;)*

        #[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
        #[serde(tag = "tool", content = "args", rename_all = "snake_case")]
        pub(crate) enum AnyCommand {
            $($(#[$attribute])* $name($name),)*
        }

        impl AnyCommand {
            pub(crate) fn name(&self) -> &'static str {
                match self { $(Self::$name(_) => $name::NAME,)* }
            }

            pub(crate) fn stage(&self) -> Stage {
                match self { $(Self::$name(command) => command.stage(),)* }
            }

            pub(crate) fn is_work(&self) -> bool {
                match self { $(Self::$name(command) => command.is_work(),)* }
            }

            /// Without those that have their default.
            pub(crate) fn args(&self) -> serde_json::Map<String, Value> {
                match self { $(Self::$name(command) => list::given_args(command),)* }
            }

            pub(crate) fn reply(&self, data: &Value, reply: &mut Reply<'_>) -> serde_json::Result<()> {
                match self { $(Self::$name(command) => command.reply(data, reply),)* }
            }
        }

        $(
            impl From<$name> for AnyCommand {
                fn from(command: $name) -> Self {
                    Self::$name(command)
                }
            }

            impl Variant for $name {
                fn of(command: &AnyCommand) -> Option<&Self> {
                    if let AnyCommand::$name(command) = command { Some(command) } else { None }
                }

                fn of_mut(command: &mut AnyCommand) -> Option<&mut Self> {
                    if let AnyCommand::$name(command) = command { Some(command) } else { None }
                }
            }
        )*

        pub fn tools(services: &Services) -> clipwright_harness::Result<Registry> {
            let mut registry = Registry::default();
            $(registry.add(CommandTool::<$name>::new(services))?;)*
            registry.add(crate::classify_request::ClassifyRequest)?;
            Ok(registry)
        }

        /// See [`Command::IS_QUICK`].
        pub fn is_hand_edit(tool: &str) -> bool {
            $(($name::IS_QUICK && tool == $name::NAME))||*
        }

        /// Within a stage, commands run in the order of this list.
        const NAMES: &[&str] = &[$($name::NAME),*];
    };
}

// A model that reads a request is offered those that are not skipped. The plan adds the others, or they are for calls
// by hand.
commands! {
    undo::UndoEdit,
    undo::RedoEdit,
    #[schemars(skip)] undo::RevertTimeline,
    #[schemars(skip)] sources::ConcatVideos,
    #[schemars(skip)] import::OpenTimeline,
    align::AlignRecordings,
    sound::AdjustSound,
    spoken_language::SetSpokenLanguage,
    arrange::ArrangeClips,
    shots::MoveShot,
    #[schemars(skip)] trim::NudgeClip,
    #[schemars(skip)] trim::SplitScenes,
    trim::TrimVideo,
    sources::RemoveSources,
    removals::RestoreRemovals,
    transcript::ApplyTranscript,
    shots::EditBySight,
    quotes::EditByWords,
    topics::EditByTopic,
    #[schemars(skip)] sentences::ListSentences,
    #[schemars(skip)] sentences::StrikeSentence,
    shorts::SelectShorts,
    tighten::Tighten,
    sources::AddSources,
    length::IncludeFootage,
    reframe::ReframeVideo,
    effects::AddEffects,
    music::RecommendBgm,
    #[schemars(skip)] music::AddAudio,
    #[schemars(skip)] analyze::AnalyzeVideo,
    #[schemars(skip)] shots::FindShots,
    #[schemars(skip)] look::LookAt,
    length::SetLength,
    highlight::SelectSegments,
    montage::MakeMontage,
    layers::AddTransitions,
    layers::RemoveLayers,
    subtitles::GenerateSubtitles,
    #[schemars(skip)] subtitles::TranslateSubtitles,
    #[schemars(skip)] subtitles::MendSubtitle,
    volume::SetVolume,
    describe::DescribeVideo,
    transcript::ExportTranscript,
    export::ExportVideo,
}
