//! The video tools. Editing tools only return operations on the session's timeline; `export_video` alone renders.

mod align;
mod analyze;
mod arrange;
mod bench;
mod by_hand;
mod companions;
mod cutting;
mod effects;
mod export;
mod footage_notes;
mod import;
mod layers;
mod montage;
mod music;
mod pictures;
mod queue;
mod quotes;
mod reframe;
mod removals;
mod select;
mod sentences;
mod shorts;
mod sound;
mod spoken_language;
mod subtitles;
mod subtitles_speech;
mod tighten;
mod topics;
mod transcript;
mod view;

use std::marker::PhantomData;
use std::sync::Arc;

use clipwright_harness::{Effect, Output, Registry, ToolContext, ToolError, TypedTool, async_trait};
use clipwright_media::MediaEngine;
use clipwright_memory::Embedder;
use schemars::JsonSchema;
use serde::Serialize;
use serde::de::DeserializeOwned;

pub(crate) use align::Aligned;
pub(crate) use arrange::Arranged;
pub(crate) use bench::timeline_after;
use bench::{Bench, Result};
pub(crate) use cutting::{Joined, Trimmed};
pub(crate) use effects::Affected;
pub(crate) use export::Exported;
pub(crate) use import::Opened;
pub(crate) use montage::Montaged;
pub(crate) use music::Recommended;
pub(crate) use quotes::Quoted;
pub(crate) use reframe::Reframed;
pub(crate) use removals::{Removed, Restored};
pub(crate) use select::{DEFAULT_HIGHLIGHT_SECONDS, Selected};
pub(crate) use sentences::Listed;
pub(crate) use shorts::{DEFAULT_SHORT_SECONDS, Shorts};
pub(crate) use sound::Adjusted;
pub(crate) use spoken_language::SpokenLanguage;
pub(crate) use subtitles::{Subtitled, ToTranslate, is_translation};
pub(crate) use tighten::Tightened;
pub(crate) use transcript::{Revised, Transcribed};
pub(crate) use view::{ClipView, TimelineView};

/// Whether the tool is one of the small changes that a person makes by hand and waits for. Most of their calls decode
/// nothing, and so do not queue.
pub fn is_hand_edit(tool: &str) -> bool {
    [
        arrange::ArrangeClips::NAME,
        by_hand::MendSubtitle::NAME,
        by_hand::NudgeClip::NAME,
        by_hand::RevertTimeline::NAME,
        cutting::TrimVideo::NAME,
        layers::RemoveLayers::NAME,
        sentences::StrikeSentence::NAME,
    ]
    .contains(&tool)
}

/// `embedder` is used only to find a topic.
pub fn tools(engine: MediaEngine, embedder: Arc<dyn Embedder>) -> clipwright_harness::Result<Registry> {
    let (means, mut registry) = ((Arc::new(engine), embedder), Registry::default());
    registry.add(Blocking::<analyze::AnalyzeVideo>::new(&means))?;
    registry.add(Blocking::<cutting::SplitScenes>::new(&means))?;
    registry.add(Blocking::<select::SelectSegments>::new(&means))?;
    registry.add(Blocking::<cutting::TrimVideo>::new(&means))?;
    registry.add(Blocking::<cutting::ConcatVideos>::new(&means))?;
    registry.add(Blocking::<montage::MakeMontage>::new(&means))?;
    registry.add(Blocking::<arrange::ArrangeClips>::new(&means))?;
    registry.add(Blocking::<by_hand::NudgeClip>::new(&means))?;
    registry.add(Blocking::<sentences::ListSentences>::new(&means))?;
    registry.add(Blocking::<sentences::StrikeSentence>::new(&means))?;
    registry.add(Blocking::<by_hand::MendSubtitle>::new(&means))?;
    registry.add(Blocking::<by_hand::RevertTimeline>::new(&means))?;
    registry.add(Blocking::<tighten::Tighten>::new(&means))?;
    registry.add(Blocking::<removals::RestoreRemovals>::new(&means))?;
    registry.add(Blocking::<quotes::EditByWords>::new(&means))?;
    registry.add(Blocking::<topics::EditByTopic>::new(&means))?;
    registry.add(Blocking::<transcript::ExportTranscript>::new(&means))?;
    registry.add(Blocking::<transcript::ApplyTranscript>::new(&means))?;
    registry.add(Blocking::<shorts::SelectShorts>::new(&means))?;
    registry.add(Blocking::<reframe::ReframeVideo>::new(&means))?;
    registry.add(Blocking::<subtitles::GenerateSubtitles>::new(&means))?;
    registry.add(Blocking::<subtitles::TranslateSubtitles>::new(&means))?;
    registry.add(Blocking::<music::RecommendBgm>::new(&means))?;
    registry.add(Blocking::<music::AddAudio>::new(&means))?;
    registry.add(Blocking::<spoken_language::SetSpokenLanguage>::new(&means))?;
    registry.add(Blocking::<sound::AdjustSound>::new(&means))?;
    registry.add(Blocking::<align::AlignRecordings>::new(&means))?;
    registry.add(Blocking::<layers::RemoveLayers>::new(&means))?;
    registry.add(Blocking::<effects::AddEffects>::new(&means))?;
    registry.add(Blocking::<import::OpenTimeline>::new(&means))?;
    registry.add(Blocking::<export::ExportVideo>::new(&means))?;
    Ok(registry)
}

/// A tool's arguments, with what it does with them.
trait VideoTool: DeserializeOwned + JsonSchema + Send + Sync + 'static {
    const NAME: &'static str;
    const EFFECT: Effect = Effect::Repeatable;
    type Data: Serialize + Send;

    fn run(self, bench: &Bench) -> Result<Output<Self::Data>>;
}

/// Runs a [`VideoTool`] on a thread of its own.
struct Blocking<T> {
    engine: Arc<MediaEngine>,
    embedder: Arc<dyn Embedder>,
    tool: PhantomData<T>,
}

impl<T> Blocking<T> {
    fn new((engine, embedder): &(Arc<MediaEngine>, Arc<dyn Embedder>)) -> Self {
        Self { engine: Arc::clone(engine), embedder: Arc::clone(embedder), tool: PhantomData }
    }
}

#[async_trait]
impl<T: VideoTool> TypedTool for Blocking<T> {
    const NAME: &'static str = T::NAME;
    const EFFECT: Effect = T::EFFECT;
    /// A stalled child is stopped by the engine; slow work is not.
    const TIMEOUT: Option<std::time::Duration> = None;
    type Args = T;
    type Data = T::Data;

    async fn run(&self, args: T, context: ToolContext) -> Result<Output<T::Data>, ToolError> {
        let bench = Bench::new(Arc::clone(&self.engine), Arc::clone(&self.embedder), context).queued();
        let work = tokio::task::spawn_blocking(move || args.run(&bench));
        Ok(work.await.map_err(ToolError::failed)??)
    }
}
