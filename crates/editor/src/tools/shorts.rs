//! `select_shorts`.

use std::path::PathBuf;

use clipwright_harness::Output;
use clipwright_media::Media;
use clipwright_media::sound::AudioAnalysis;
use clipwright_media::speech::AsrQuality;
use clipwright_timeline::selection::{Footage, Reason, Wanted, shorts};
use clipwright_timeline::talk::Talk;
use clipwright_timeline::{Clip, Kind, Operation, Phrase, Picture, Span};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::bench::Fault;
use super::{Bench, Result, TimelineView, VideoTool};
use crate::plan::limits::{LONGEST_SHORT, MOST_SHORTS, SHORTEST_CUT, SHORTEST_SHORT};

pub(crate) const DEFAULT_SHORT_SECONDS: Span = Span::new(30.0, 60.0);

/// Finds several passages that each stand alone, and makes a short of each. The export writes one video for each.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct SelectShorts {
    /// Start a new timeline from this video.
    video_path: Option<PathBuf>,
    /// By default as many as are good, up to 10.
    #[schemars(range(min = 1, max = MOST_SHORTS))]
    count: Option<usize>,
    /// Seconds. By default 30, or half of `longest` if that is less.
    #[schemars(range(min = SHORTEST_CUT, max = LONGEST_SHORT))]
    shortest: Option<f64>,
    /// Seconds. By default 60, or one and a half times `shortest` if that is more.
    #[schemars(range(min = SHORTEST_SHORT, max = LONGEST_SHORT))]
    longest: Option<f64>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Shorts {
    #[serde(flatten)]
    pub(crate) timeline: TimelineView,
    pub(crate) shorts: Vec<ShortView>,
    /// How many fewer there are than were asked for.
    pub(crate) missing: usize,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct ShortView {
    pub(crate) number: usize,
    pub(crate) duration: f64,
    /// The one that it starts in.
    pub(crate) source: PathBuf,
    /// In that source.
    #[serde(flatten)]
    pub(crate) span: Span,
    /// From the quick speech model.
    pub(crate) said: String,
    pub(crate) reasons: Vec<Reason>,
}

impl VideoTool for SelectShorts {
    const NAME: &'static str = "select_shorts";
    type Data = Shorts;

    fn run(self, bench: &Bench) -> Result<Output<Shorts>> {
        let longest = self.longest.unwrap_or(DEFAULT_SHORT_SECONDS.end.max(1.5 * self.shortest.unwrap_or(0.0)));
        let shortest = self.shortest.unwrap_or(DEFAULT_SHORT_SECONDS.start.min(longest / 2.0));
        if shortest > longest {
            return Err(Fault::bad_input(format!("shortest ({shortest} s) is over longest ({longest} s); swap them")));
        }
        let mut edit = bench.edit(self.video_path)?;
        let (timeline, sources) = (&edit.timeline, bench.sources(&edit.timeline)?);
        let speech = bench.speech(&sources, &timeline.heard(), AsrQuality::Rough)?;
        let footage: Vec<_> =
            sources.iter().zip(&speech).map(|(media, said)| footage(bench, media, said)).collect::<Result<_>>()?;
        let found = shorts(&Talk::on(timeline, &speech), &footage, Wanted { count: self.count, shortest, longest });
        if found.is_empty() {
            return Err(Fault::bad_input(format!(
                "no run of whole sentences lasts from {shortest} s to {longest} s; allow a wider range of lengths"
            )));
        }
        let (rate, mut clips, mut shorts) = (timeline.format.rate, Vec::new(), Vec::new());
        for (number, short) in (1..).zip(found) {
            let own = timeline.clips_within([short.frames.clone()]);
            let (source, start) = (own[0].source, own[0].span(rate).start);
            let ends = own.iter().filter(|clip| clip.source == source).map(|clip| clip.span(rate).end);
            shorts.push(ShortView {
                number,
                duration: rate.time_of(short.frames.end - short.frames.start),
                source: timeline.sources[source].path.clone(),
                span: Span::new(start, ends.fold(start, f64::max)),
                said: short.said,
                reasons: short.reasons,
            });
            clips.extend(own.into_iter().map(|clip| Clip { short: Some(number), ..clip }));
        }
        edit.apply(Operation::SetClips { clips });
        let missing = self.count.map_or(0, |count| count - shorts.len());
        let mut content = format!("Chose {} short(s).", shorts.len());
        if missing > 0 {
            content += &format!(" That is {missing} fewer than asked: the footage holds no more that stand alone.");
        }
        if shorts[0].reasons == [Reason::AllThereIs] {
            content += &format!(" It is all of the footage, {:.1} s.", shorts[0].duration);
        }
        edit.output(content, Shorts { timeline: TimelineView::of(&edit.timeline), shorts, missing })
    }
}

fn footage(bench: &Bench, media: &Media, phrases: &[Phrase]) -> Result<Footage> {
    let mut picture =
        if media.kind() == Kind::Video { bench.engine.survey(media, &bench.job)? } else { Picture::default() };
    let AudioAnalysis { excitement, damage, .. } = bench.engine.analyze_audio(media, &bench.job)?;
    picture.add_damage(&damage);
    Ok(Footage {
        picture,
        phrases: phrases.to_vec(),
        excitement,
        excitement_step: AudioAnalysis::STEP,
        ..Footage::default()
    })
}
