//! Searches footage for what it shows.

use std::cell::OnceCell;

use clipwright_harness::ErrorKind;
use clipwright_media::Media;
use clipwright_media::evidence::{Sighting, see_all, sightings, survey_footage};
use clipwright_media::sight::{Sight, matches};
use clipwright_messages::message;
use clipwright_timeline::selection::Footage;
use clipwright_timeline::{GeneratorKind, Kind, SourceRange, SourceRanges, Span, Timeline};

use crate::context::{CommandError, Context, Result};

pub(crate) const MOST_SUBJECTS: usize = 20;
const LONGEST_SUBJECT_CHARACTERS: usize = 200;

pub(crate) struct Search<'a> {
    context: &'a Context,
    /// A timeline's sources keep their indices.
    pub(crate) media: Vec<Media>,
    sights: Vec<Sight>,
    /// What a highlight saw when it looked closely at events, some of which are over between two of the usual frames.
    /// `None` if there is no highlight.
    closer: Option<OnceCell<Vec<Sight>>>,
}

impl<'a> Search<'a> {
    /// All of the timeline's footage, whether or not it is in the cut.
    pub(crate) fn of(timeline: &Timeline, context: &'a Context) -> Result<Self> {
        Self::of_files(Some(timeline), Vec::new(), context)
    }

    pub(crate) fn of_files(timeline: Option<&Timeline>, files: Vec<Media>, context: &'a Context) -> Result<Self> {
        let mut media = timeline.map(|it| context.sources(&crate::target::uncut(it))).transpose()?.unwrap_or_default();
        media.extend(files);
        let sights = see_all(&*context.analyzer, &media, &context.job)?;
        let generator = timeline.and_then(|timeline| timeline.generator.as_ref());
        let closer = generator.filter(|it| it.kind == GeneratorKind::Highlight).map(|_| OnceCell::new());
        Ok(Self { context, media, sights, closer })
    }

    /// Each sighting with the index of its source, in order. `is_exact` is as [`sightings`] takes it.
    pub(crate) fn find(&self, subject: &str, is_exact: bool) -> Result<Vec<(usize, Sighting)>> {
        let Context { analyzer, job, .. } = self.context;
        if !subject.contains(char::is_alphanumeric) || subject.chars().count() > LONGEST_SUBJECT_CHARACTERS {
            return Err(limit());
        }
        if let Some(why) = self.sights.iter().find_map(|sight| sight.blindness.clone()) {
            let message = message!("sight.cannot_search", subject, why);
            return Err(CommandError { kind: ErrorKind::Unavailable, message });
        }
        let query = analyzer.query(subject, job)?;
        let mut found = matches(&query, &self.sights);
        if let Some(closer) = self.closer.as_ref().filter(|_| found.iter().all(Vec::is_empty)) {
            let sights = closer.get().cloned().map_or_else(|| self.see_closely(), Ok)?;
            found = matches(&query, closer.get_or_init(|| sights));
        }
        let own: Vec<_> =
            self.media.iter().zip(found).enumerate().filter(|(_, (_, found))| !found.is_empty()).collect();
        let each = job.each(message!("stage.looking_closely"), &own, |(source, (media, found)), job| {
            let all = sightings(&**analyzer, media, found, is_exact, job);
            all.map(|all| all.into_iter().map(|sighting| (*source, sighting)).collect::<Vec<_>>())
        });
        Ok(each?.concat())
    }

    /// It is an error if the subject is nowhere.
    pub(crate) fn require(&self, subject: &str) -> Result<Vec<(usize, Sighting)>> {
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
        let rank = |(source, it): &(usize, Sighting)| {
            (shown.within(&self.range(*source, it.span, timeline)).next().is_none(), it.evidence)
        };
        let best = found.iter().max_by(|a, b| rank(a).partial_cmp(&rank(b)).unwrap_or(std::cmp::Ordering::Equal));
        let moment = |(source, sighting): &(usize, Sighting)| {
            let voice = self.context.analyzer.analyze_audio(&self.media[*source], &self.context.job)?.voice;
            Ok(self.range(*source, sighting.moment(&voice), timeline))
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

    fn see_closely(&self) -> Result<Vec<Sight>> {
        let see = |(media, sight): (&Media, &Sight)| match media.kind() {
            Kind::Video if media.video.is_some() => {
                let whole = vec![Span::new(0.0, media.duration)];
                Ok(survey_footage(&*self.context.analyzer, media, whole, &self.context.job)?.1)
            }
            _ => Ok(sight.clone()),
        };
        self.media.iter().zip(&self.sights).map(see).collect()
    }
}

pub(crate) fn limit() -> CommandError {
    message!("sight.limit", most = MOST_SUBJECTS, characters = LONGEST_SUBJECT_CHARACTERS).into()
}
