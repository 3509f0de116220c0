//! What a recording shows, as SigLIP 2 sees it: for the choice of moments, for names, and for search.

mod embedder;
pub(crate) mod saliency;
mod scores;
mod search;
mod stored;
mod vector;
mod vocabulary;

use clipwright_inference::hub::Stored;
use clipwright_inference::vision::{Network, Vision};
use clipwright_messages::{Message, message};
use clipwright_timeline::Span;
use serde::Serialize;

use crate::{Error, Job, Media, MediaEngine, Result};
pub(crate) use embedder::{FrameEmbedder, Pace};
pub use search::{Match, Query, matches};
pub use vocabulary::{name_in, prompt_vectors, subjects_named_in};

/// This changes with the model's weights.
const CACHE_KIND: &str = "sight1";
/// The spans of a file that were seen closely.
const CLOSE_SPANS: &str = "sight-spans1";

/// The embeddings of a recording's frames.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct FrameEmbeddings {
    /// Each frame's time, in order, and the index of its embedding. Frames that look alike share one.
    frames: Vec<(f64, usize)>,
    embeddings: Vec<Vec<f32>>,
    /// Why nothing was seen, if the model could not be used.
    pub blindness: Option<Message>,
}

impl MediaEngine {
    /// Fetches the model of pictures if need be. Work that runs beside other work shows no progress, so call this first.
    /// A machine that cannot have the model is no error.
    pub fn fetch_sight(&self, job: &Job) -> Result<()> {
        self.with_vision(Network::Images, job, |_| Ok(())).map(drop)
    }

    /// Sees up to a frame a second of all of the recording. The same pass makes the [survey](Self::survey).
    pub fn see(&self, media: &Media, job: &Job) -> Result<FrameEmbeddings> {
        self.cached_sight(&media.input.digest, job, |vision| self.survey_and_see(media, vision, job))
    }

    /// Sees a few frames a second of these spans. The same pass [examines](Self::examine) them.
    pub fn see_closely(&self, media: &Media, spans: &[Span], job: &Job) -> Result<FrameEmbeddings> {
        let of_span = |span: &Span, job: &Job| {
            let see = |vision: &Vision| self.examine_and_see(media, *span, vision, Pace::CLOSE, job);
            self.cached_sight(&(&media.input.digest, span), job, see)
        };
        let sight = FrameEmbeddings::joined(job.each(message!("stage.looking_closely"), spans, of_span)?);
        let mut all = self.close_spans(media);
        all.retain(|span| !spans.contains(span));
        self.cache.put(CLOSE_SPANS, &media.input.digest, &[&all, spans].concat()).map(|()| sight)
    }

    /// Adds what [`Self::see_closely`] has seen of this file and the cache still has. It runs no model.
    pub fn with_closer_looks(&self, media: &Media, coarse: FrameEmbeddings) -> FrameEmbeddings {
        let spans = if coarse.blindness.is_none() { self.close_spans(media) } else { Vec::new() };
        spans.into_iter().fold(coarse, |sight, span| {
            let closer = self.cached(&(&media.input.digest, span)).unwrap_or_default();
            sight.refined(closer, &[span])
        })
    }

    fn close_spans(&self, media: &Media) -> Vec<Span> {
        self.cache.get(CLOSE_SPANS, &media.input.digest).unwrap_or_default()
    }

    fn cached(&self, key: &impl Serialize) -> Option<FrameEmbeddings> {
        FrameEmbeddings::from_bytes(&self.cache.get_bytes(CACHE_KIND, key).filter(|_| self.vision.is_some())?)
    }

    /// The models of sight, and what this machine has of each.
    pub fn sight_models(&self) -> Vec<(String, Stored)> {
        let networks = Network::ALL.into_iter().filter(|_| self.vision.is_some());
        networks.map(|network| (network.name().to_owned(), network.stored())).collect()
    }

    /// The inner error says why the model cannot be used, and the job can go on without it.
    pub(crate) fn with_vision<T>(
        &self,
        network: Network,
        job: &Job,
        work: impl FnOnce(&Vision) -> Result<T>,
    ) -> Result<Result<T, Message>> {
        let Some(vision) = &self.vision else { return Ok(Err(message!("sight.off"))) };
        match vision.prepare(network, job).and_then(|()| work(vision)) {
            Err(Error::Unavailable(why)) => Ok(Err(why)),
            other => other.map(Ok),
        }
    }

    fn cached_sight(
        &self,
        key: &impl Serialize,
        job: &Job,
        see: impl FnOnce(&Vision) -> Result<FrameEmbeddings>,
    ) -> Result<FrameEmbeddings> {
        if let Some(sight) = self.cached(key) {
            return Ok(sight);
        }
        let bytes = match self.with_vision(Network::Images, job, see)? {
            Ok(sight) => sight.to_bytes(),
            Err(why) => return Ok(FrameEmbeddings { blindness: Some(why), ..FrameEmbeddings::default() }),
        };
        self.cache.put_bytes(CACHE_KIND, key, &bytes)?;
        // The first run goes by the rounded numbers too, so that it chooses as later ones do.
        Ok(FrameEmbeddings::from_bytes(&bytes).unwrap_or_default())
    }
}

impl FrameEmbeddings {
    /// The frames of all parts of one recording.
    pub fn joined(parts: impl IntoIterator<Item = Self>) -> Self {
        let mut all = Self::default();
        for mut part in parts {
            let earlier = all.embeddings.len();
            all.frames.extend(part.frames.into_iter().map(|(at, index)| (at, earlier + index)));
            all.embeddings.append(&mut part.embeddings);
            all.blindness = all.blindness.or(part.blindness);
        }
        all.frames.sort_by(|a, b| a.0.total_cmp(&b.0));
        all
    }

    /// Puts the frames of a closer look at these spans in place of its own.
    #[must_use]
    pub fn refined(mut self, closer: Self, spans: &[Span]) -> Self {
        self.frames.retain(|(at, _)| closer.frames.is_empty() || !spans.iter().any(|span| span.contains(*at)));
        Self::joined([self, closer])
    }
}
