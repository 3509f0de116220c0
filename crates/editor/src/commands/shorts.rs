//! `select_shorts`.

use std::path::PathBuf;

use clipwright_harness::{ErrorKind, Output};
use clipwright_media::evidence::survey_for_shorts;
use clipwright_media::speech::AsrQuality;
use clipwright_messages::message;
use clipwright_timeline::selection::{Reason, ShortsGoal, shorts};
use clipwright_timeline::talk::SequenceSpeech;
use clipwright_timeline::{GeneratorKind, Span};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::highlight::SEEN_WEIGHT;
use super::{Command, Context, Edit, Reply, Result, Stage, topics};
use crate::limits::{LONGEST_SHORT, MOST_SHORTS, SHORTEST_CUT, SHORTEST_SHORT};
use crate::reply::{moment, why_chosen};

const DEFAULT_SECONDS: Span = Span::new(30.0, 60.0);

/// Finds several passages that each stand alone, and makes a short of each. The export writes one video for each.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct SelectShorts {
    /// By default as many as are good, up to 10.
    #[schemars(range(min = 1, max = MOST_SHORTS))]
    pub(crate) count: Option<usize>,
    /// Seconds. By default 30, or half of `longest` if that is less.
    #[schemars(range(min = SHORTEST_CUT, max = LONGEST_SHORT))]
    pub(crate) shortest: Option<f64>,
    /// Seconds. By default 60, or one and a half times `shortest` if that is more.
    #[schemars(range(min = SHORTEST_SHORT, max = LONGEST_SHORT))]
    pub(crate) longest: Option<f64>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Shorts {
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

impl SelectShorts {
    /// A short ends with a whole thought, so "30-second shorts" may be a little shorter.
    pub(crate) const SHORTEST_SHARE: f64 = 0.8;
}

impl Command for SelectShorts {
    const NAME: &'static str = "select_shorts";
    const TAKES_VIDEO: bool = true;
    const STAGE: Stage = Stage::Shorts;
    type Data = Shorts;

    fn run(self, edit: &mut Edit, context: &Context) -> Result<Output<Shorts>> {
        let longest = self.longest.unwrap_or(DEFAULT_SECONDS.end.max(1.5 * self.shortest.unwrap_or(0.0)));
        let shortest = self.shortest.unwrap_or(DEFAULT_SECONDS.start.min(longest / 2.0));
        if shortest > longest {
            return Err(message!("shorts.crossed_bounds", shortest, longest).into());
        }
        let (timeline, kind) = (edit.timeline()?, GeneratorKind::Shorts { shortest, longest });
        let (all, rate) = (timeline.footage_for_shorts(), timeline.rate());
        let sources = context.sources(&all)?;
        let speech = context.speech_in(&sources, &all.heard(), AsrQuality::Rough)?;
        let mut footage: Vec<_> = sources
            .iter()
            .zip(&speech)
            .map(|(it, said)| survey_for_shorts(&*context.analyzer, it, said, &context.job))
            .collect::<Result<_, _>>()?;
        let seen = timeline.generator.as_ref().filter(|it| it.is(kind)).map(|_| timeline.shown()).unwrap_or_default();
        for (source, footage) in footage.iter_mut().enumerate() {
            footage.favoured = seen.spans_of(source, rate).into_iter().map(|span| (span, SEEN_WEIGHT)).collect();
        }
        let talk = SequenceSpeech::on(&all, &speech);
        // Without the model, pauses and cue words alone tell where a topic ends.
        let vectors = match topics::vectors_of(&talk.spoken(), context) {
            Err(error) if error.kind == ErrorKind::Unavailable => Vec::new(),
            vectors => vectors?,
        };
        let found = shorts(&talk, &vectors, &footage, ShortsGoal { count: self.count, shortest, longest });
        if found.is_empty() {
            return Err(message!("shorts.none_fits", shortest, longest).into());
        }
        timeline.make_shorts(found.iter().map(|short| short.frames.clone()), kind);
        let mut shorts = Vec::new();
        for (number, short) in (1..).zip(found) {
            let own = all.clips_within([short.frames.clone()]);
            let (source, start) = (own[0].source, own[0].span(rate).start);
            let ends = own.iter().filter(|clip| clip.source == source).map(|clip| clip.span(rate).end);
            shorts.push(ShortView {
                number,
                duration: rate.time_of(short.frames.end - short.frames.start),
                source: all.sources[source].path.clone(),
                span: Span::new(start, ends.fold(start, f64::max)),
                said: short.said,
                reasons: short.reasons,
            });
        }
        let missing = self.count.map_or(0, |count| count - shorts.len());
        let mut content = format!("Chose {} short(s).", shorts.len());
        if missing > 0 {
            content += &format!(" That is {missing} fewer than asked: the footage holds no more that stand alone.");
        }
        if shorts[0].reasons == [Reason::AllThereIs] {
            content += &format!(" It is all of the footage, {:.1} s.", shorts[0].duration);
        }
        Ok(Output::new(content, Shorts { shorts, missing }))
    }

    fn reply(&self, data: &Value, reply: &mut Reply<'_>) -> serde_json::Result<()> {
        let Shorts { shorts, missing } = Shorts::deserialize(data)?;
        if missing > 0 {
            reply.say(message!("shorts.fewer", count = shorts.len(), wanted = shorts.len() + missing));
        }
        let lines = shorts.iter().flat_map(|it| {
            moment(
                it.number,
                reply.place(&it.source, it.span),
                why_chosen(None, &it.reasons, reply.request.language),
                &it.said,
            )
        });
        reply.say_block(message!("shorts"), lines.collect::<Vec<_>>());
        Ok(())
    }
}
