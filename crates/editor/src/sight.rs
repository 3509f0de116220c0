//! Searches footage for what it shows.

use clipwright_harness::ErrorKind;
use clipwright_media::Media;
use clipwright_media::evidence::{Occurrence, occurrences, see_all};
use clipwright_media::sight::{FrameEmbeddings, matches};
use clipwright_messages::message;
use clipwright_timeline::selection::Footage;
use clipwright_timeline::{Kind, SourceRange, SourceRanges, Span, Timeline};

use crate::commands::SelectSegments;
use crate::context::{CommandError, Context, Result};

pub(crate) const MOST_SUBJECTS: usize = 20;
/// One moment of a subject takes this share of a highlight, within these bounds.
const MOMENT_SHARE: f64 = 0.25;
const MOMENT_SECONDS: [f64; 2] = [1.0, 4.0];
const LONGEST_SUBJECT_CHARACTERS: usize = 200;

pub(crate) struct Search<'a> {
    context: &'a Context,
    /// A timeline's sources keep their indices.
    pub(crate) media: Vec<Media>,
    sights: Vec<FrameEmbeddings>,
}

impl<'a> Search<'a> {
    /// All of the timeline's footage, whether or not it is in the cut.
    pub(crate) fn of(timeline: &Timeline, context: &'a Context) -> Result<Self> {
        Self::of_files(Some(timeline), Vec::new(), context)
    }

    pub(crate) fn of_files(timeline: Option<&Timeline>, files: Vec<Media>, context: &'a Context) -> Result<Self> {
        let mut media = timeline.map(|it| context.sources(&crate::target::uncut(it))).transpose()?.unwrap_or_default();
        media.extend(files);
        // Some events are over between two of the usual frames, and a highlight has looked at those closely.
        let refined = |(coarse, media): (FrameEmbeddings, &Media)| context.analyzer.with_closer_looks(media, coarse);
        let sights = see_all(&*context.analyzer, &media, &context.job)?.into_iter().zip(&media).map(refined).collect();
        Ok(Self { context, media, sights })
    }

    /// Each occurrence with the index of its source, in order. `is_exact` is as [`occurrences`] takes it.
    pub(crate) fn find(&self, subject: &str, is_exact: bool) -> Result<Vec<(usize, Occurrence)>> {
        let Context { analyzer, job, .. } = self.context;
        if !subject.contains(char::is_alphanumeric) || subject.chars().count() > LONGEST_SUBJECT_CHARACTERS {
            return Err(limit());
        }
        if let Some(why) = self.sights.iter().find_map(|sight| sight.blindness.clone()) {
            let message = message!("sight.cannot_search", subject, why);
            return Err(CommandError { kind: ErrorKind::Unavailable, message });
        }
        let query = analyzer.query(subject, job)?;
        let found = matches(&query, &self.sights);
        let own: Vec<_> =
            self.media.iter().zip(found).enumerate().filter(|(_, (_, found))| !found.is_empty()).collect();
        let each = job.each(message!("stage.looking_closely"), &own, |(source, (media, found)), job| {
            let all = occurrences(&**analyzer, media, found, is_exact, job);
            all.map(|all| all.into_iter().map(|occurrence| (*source, occurrence)).collect::<Vec<_>>())
        });
        Ok(each?.concat())
    }

    /// It is an error if the subject is nowhere.
    pub(crate) fn require(&self, subject: &str) -> Result<Vec<(usize, Occurrence)>> {
        let found = self.find(subject, true)?;
        if found.is_empty() { Err(message!("sight.absent", subject).into()) } else { Ok(found) }
    }

    /// All of the footage that shows the subject.
    pub(crate) fn footage(&self, subject: &str, timeline: &Timeline) -> Result<SourceRanges> {
        Ok(self.require(subject)?.into_iter().map(|(source, it)| self.range(source, it.span, timeline)).collect())
    }

    /// One good moment of it. In a choice of moments, one that was passed over comes first.
    pub(crate) fn moment(&self, subject: &str, timeline: &Timeline) -> Result<SourceRanges> {
        let (found, shown) = (self.require(subject)?, timeline.shown());
        let rank = |(source, it): &(usize, Occurrence)| {
            (shown.within(&self.range(*source, it.span, timeline)).next().is_none(), it.evidence)
        };
        let best = found.iter().max_by(|a, b| rank(a).partial_cmp(&rank(b)).unwrap_or(std::cmp::Ordering::Equal));
        let asked = self.context.planned.as_ref().and_then(|it| it.commands.get::<SelectSegments>()?.duration);
        let room = asked.or(timeline.generator.as_ref().map(|_| timeline.seconds())).unwrap_or(f64::INFINITY);
        let seconds = (room * MOMENT_SHARE).clamp(MOMENT_SECONDS[0], MOMENT_SECONDS[1]);
        let moment = |(source, occurrence): &(usize, Occurrence)| {
            let voice = self.context.analyzer.analyze_audio(&self.media[*source], &self.context.job)?.voice;
            Ok(self.range(*source, occurrence.moment(seconds, &voice), timeline))
        };
        best.into_iter().map(moment).collect()
    }

    /// The names of what these parts of each source show, with their seconds. The longest comes first.
    pub(crate) fn subjects(&self, parts_of: impl Fn(usize) -> Vec<Span>) -> Vec<(&'static str, f64)> {
        let mut all: Vec<(&'static str, f64)> = Vec::new();
        for (source, sight) in self.sights.iter().enumerate() {
            for (name, seconds) in
                (Footage { seen: sight.seen_frames(), ..Footage::default() }).subjects_in(&parts_of(source))
            {
                match all.iter_mut().find(|(known, _)| *known == name) {
                    Some((_, total)) => *total += seconds,
                    None => all.push((name, seconds)),
                }
            }
        }
        all.sort_by(|a, b| b.1.total_cmp(&a.1));
        all
    }

    /// Why nothing was seen, if nothing was.
    pub(crate) fn blindness(&self) -> Option<String> {
        self.sights.iter().find_map(|sight| Some(sight.blindness.as_ref()?.in_language(self.context.language)))
    }

    fn range(&self, source: usize, span: Span, timeline: &Timeline) -> SourceRange {
        let (media, whole) = (&self.media[source], timeline.first().whole(source));
        let mut range = SourceRange::of_span(source, span, timeline.rate());
        if media.kind() == Kind::Photo {
            return whole;
        } else if span.end >= media.duration || range.frames.end > whole.frames.end {
            range.frames.end = whole.frames.end;
        }
        range
    }
}

pub(crate) fn limit() -> CommandError {
    message!("sight.limit", most = MOST_SUBJECTS, characters = LONGEST_SUBJECT_CHARACTERS).into()
}
