//! `set_length` and `include_footage`.

use clipwright_harness::Output;
use clipwright_media::export::FilePart;
use clipwright_media::footage::add_source;
use clipwright_messages::message;
use clipwright_timeline::selection::LENGTH_TOLERANCE;
use clipwright_timeline::{Clip, GeneratorKind, SourceRange, SourceRanges, Timeline};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{AnyCommand, Command, Context, Edit, MakeMontage, Reply, Result, SelectSegments, SelectShorts, Stage};
use crate::context::is_called;
use crate::defaults::chooses;
use crate::reply::tenths;
use crate::sight::Search;
use crate::target::Target;

/// Footage that a request includes pushes other moments out, unless the pinned clips would then fill more of the cut.
const MOST_PINNED_SHARE: f64 = 2.0 / 3.0;

/// Makes the result shorter or longer, in the way in which it was made. A highlight, a montage or shorts are chosen
/// again around what the user has changed. A plain cut gets shorter as a highlight, and longer with the footage around it.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct SetLength {
    /// The new length.
    #[schemars(range(min = 1))]
    pub(crate) seconds: Option<f64>,
    /// Whether `seconds` is only the most that it may last.
    pub(crate) is_limit: bool,
    /// Or else the seconds to add; negative takes off.
    pub(crate) by: Option<f64>,
    /// Or else what to multiply the length by: 0.75 for "shorter", and 1.33 for "longer".
    #[schemars(range(min = 0.01, max = 100))]
    pub(crate) factor: Option<f64>,
}

/// Makes sure that a part of the footage is in the cut, and pins it there.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct IncludeFootage {
    /// A range needs the clock `footage`. Of what is `seen`, one good moment is taken.
    pub(crate) target: Target,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Included {
    /// In their sources.
    included: Vec<FilePart>,
}

impl SetLength {
    pub(crate) const SHORTER: f64 = 0.75;

    /// The generator's command that meets it. `None` if the cut has nothing to choose from, and stays or grows as it is.
    pub(crate) fn by_generator(&self, timeline: &Timeline) -> Option<AnyCommand> {
        let (seconds, now) = (self.seconds_for(timeline), timeline.longest_seconds());
        let duration = Some(if self.is_limit { seconds.min(now).max(1.0) } else { seconds });
        Some(match timeline.generator.as_ref().map(|generator| generator.kind) {
            Some(GeneratorKind::Shorts { .. }) => {
                // An intro or an outro counts towards the length.
                let footage = timeline.footage_for_shorts().shown_sources();
                let added = timeline.first().clips.iter().filter(|clip| !footage.contains(&clip.source));
                let longest = seconds - timeline.rate().time_of(added.map(Clip::frames).sum());
                // With a higher limit alone, the same shorts could come again.
                let shortest = (!self.is_limit && seconds > now).then_some(longest * SelectShorts::SHORTEST_SHARE);
                SelectShorts { count: Some(timeline.sequences.len()), shortest, longest: Some(longest) }.into()
            }
            Some(GeneratorKind::Montage) => MakeMontage { duration, ..MakeMontage::default() }.into(),
            None if timeline.rate().frame_at(seconds) >= timeline.first().frames() => return None,
            Some(GeneratorKind::Highlight) if !self.is_limit && timeline.outgrows_its_trim(seconds) => return None,
            Some(GeneratorKind::Highlight) | None => SelectSegments { duration, ..SelectSegments::default() }.into(),
        })
    }

    fn seconds_for(&self, timeline: &Timeline) -> f64 {
        let now = timeline.longest_seconds();
        let scaled = self.factor.map(|factor| if now > 8.0 { (now * factor).round() } else { now * factor });
        self.seconds.or(self.by.map(|by| now + by)).or(scaled).unwrap_or(now)
    }
}

impl Command for SetLength {
    const NAME: &'static str = "set_length";
    const STAGE: Stage = Stage::Choose;
    type Data = ();

    fn run(self, edit: &mut Edit, context: &Context) -> Result<Output<()>> {
        let timeline = edit.timeline()?;
        let (seconds, before) = (self.seconds_for(timeline), timeline.seconds());
        if seconds < 1.0 {
            return Err(message!("length.too_short", now = tenths(before)).into());
        }
        let content = match self.by_generator(timeline) {
            Some(AnyCommand::SelectShorts(command)) => command.run(edit, context)?.content,
            Some(AnyCommand::MakeMontage(command)) => command.run(edit, context)?.content,
            Some(AnyCommand::SelectSegments(command)) => command.run(edit, context)?.content,
            _ if self.is_limit || timeline.rate().frame_at(seconds) == timeline.first().frames() => String::new(),
            _ => {
                timeline.undo_the_choice();
                let frames = timeline.rate().frame_at(seconds);
                timeline.sequences.iter_mut().for_each(|sequence| sequence.extend_to(frames));
                (timeline.seconds() > before)
                    .then(String::new)
                    .ok_or_else(|| message!("length.no_more", now = tenths(before)))?
            }
        };
        Ok(Output::new(content, ()))
    }

    fn reply(&self, _: &Value, reply: &mut Reply<'_>) -> serde_json::Result<()> {
        let parts: Vec<_> = reply.cut.clips.iter().map(|clip| reply.place(&clip.source, clip.span)).collect();
        reply.say_list(if reply.cut.is_whole() { "trimmed" } else { "included" }, parts);
        super::highlight::tell_shortfall(self.seconds, reply);
        Ok(())
    }
}

impl Command for IncludeFootage {
    const NAME: &'static str = "include_footage";
    const STAGE: Stage = Stage::Insert;
    type Data = Included;

    fn run(self, edit: &mut Edit, context: &Context) -> Result<Output<Included>> {
        let timeline = edit.timeline()?;
        if let Target::File { file, .. } = &self.target
            && !timeline.sources().iter().any(|it| is_called(&it.path, file))
        {
            let path = context.find_file(file, &[]).map_err(|_| message!("source.unknown", name = file))?;
            add_source(&context.open(&path)?, timeline)?;
        }
        let footage = match &self.target {
            Target::Seen { subject } => Search::of(timeline, context)?.moment(subject, timeline)?,
            target => target.in_the_footage(timeline, context)?.footage,
        };
        let included = parts_of(&footage, timeline);
        // A request that chooses again anyway has a length of its own.
        include(&footage, context.planned.as_ref().is_some_and(|request| !chooses(&request.commands)), edit, context)?;
        Ok(Output::new("", Included { included }))
    }

    fn reply(&self, data: &Value, reply: &mut Reply<'_>) -> serde_json::Result<()> {
        let parts: Vec<_> =
            Included::deserialize(data)?.included.iter().map(|it| reply.place(&it.path, it.span)).collect();
        reply.say_list("included", parts);
        if !chooses(&reply.request.commands) && reply.cut.is_whole() {
            reply.say_clips(message!("arranged"), &[]);
        }
        Ok(())
    }
}

/// Puts the footage in the cut, pinned. If `keeps_length`, it pushes other moments out of a highlight or a montage.
pub(super) fn include(footage: &SourceRanges, keeps_length: bool, edit: &mut Edit, context: &Context) -> Result<()> {
    let timeline = edit.timeline()?;
    let seconds = timeline.seconds();
    timeline.insert_footage(footage);
    timeline.sequences.iter_mut().for_each(|sequence| sequence.pin(&sequence.frames_showing(footage)));
    let pinned = timeline.rate().time_of(timeline.clips().filter(|it| it.is_pinned).map(Clip::frames).sum());
    let kind = timeline.generator.as_ref().map(|generator| generator.kind);
    if keeps_length
        && matches!(kind, Some(GeneratorKind::Highlight | GeneratorKind::Montage))
        && timeline.seconds() > seconds + LENGTH_TOLERANCE
        && pinned <= seconds * MOST_PINNED_SHARE
    {
        SetLength { seconds: Some(seconds), ..SetLength::default() }.run(edit, context)?;
    }
    Ok(())
}

pub(super) fn parts_of(footage: &SourceRanges, timeline: &Timeline) -> Vec<FilePart> {
    let part = |range: SourceRange| FilePart {
        path: timeline.sources()[range.source].path.clone(),
        span: range.span(timeline.rate()),
    };
    footage.iter().map(part).collect()
}
