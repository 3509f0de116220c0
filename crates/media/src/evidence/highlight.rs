//! The evidence from which highlights and shorts are chosen.

use clipwright_timeline::selection::{Footage, Goal, Selection, select, settled};
use clipwright_timeline::{Kind, Phrase, Picture, Span};

use super::{find_events, is_all_of};
use crate::sight::FrameEmbeddings;
use crate::sound::AudioAnalysis;
use crate::speech::AsrQuality;
use crate::{Analyzer, Job, Media, Result};

const CALM_EXCITEMENT: f64 = 0.35;
/// If the choice is still changing after this many close looks, all of the footage is examined.
const MOST_LOOKS: usize = 12;

/// The cheap look at these ranges of a source (key frames, sound and a rough transcript), and a closer one at its peaks.
pub fn survey_footage(
    analyzer: &dyn Analyzer,
    media: &Media,
    ranges: Vec<Span>,
    job: &Job,
) -> Result<(Footage, FrameEmbeddings)> {
    // Where there is no picture, no closer look is needed.
    let nothing_to_see = Picture { examined: vec![Span::new(0.0, f64::MAX)], ..Picture::default() };
    let look = |job: &Job| match media.video {
        Some(_) => Ok((analyzer.see(media, job)?, analyzer.survey(media, job)?)),
        None => Ok((FrameEmbeddings::default(), nothing_to_see)),
    };
    if media.video.is_some() {
        analyzer.fetch_sight(job)?;
    }
    let heard = if is_all_of(media, &ranges) { &[Span::new(0.0, media.duration)] } else { ranges.as_slice() };
    // Whisper takes the cores that the look leaves free.
    let listen = |job: &Job| {
        Ok((analyzer.analyze_audio(media, job)?, analyzer.transcribe(media, heard, AsrQuality::Rough, job)?))
    };
    let ((hearing, phrases), (sight, mut picture)) = job.join(listen, look)?;
    picture.add_damage(&hearing.damage);
    let phrases = settled(phrases, &hearing.levels, AudioAnalysis::STEP);
    let (excitement, excitement_step) = (hearing.excitement, AudioAnalysis::STEP);
    let mut footage = Footage { ranges, picture, phrases, excitement, excitement_step, ..Footage::default() };
    // Where nobody speaks at all, or it is loud, voice activity is more often music or noise.
    let wordless = Span::new(0.0, media.duration).without(footage.phrases.iter().map(|phrase| phrase.span));
    let is_unheard = |voice: &Span| {
        let gap = wordless.get(wordless.partition_point(|gap| gap.end < voice.middle()));
        gap.is_some_and(|gap| gap.contains(voice.middle())) && footage.excitement_in(*voice).0 < CALM_EXCITEMENT
    };
    let unheard = hearing.voice.into_iter().filter(|_| !footage.phrases.is_empty()).filter(is_unheard).collect();
    footage.unheard = unheard;
    let sight = find_events(analyzer, media, &mut footage, sight, job)?;
    Ok((footage, sight))
}

/// Chooses, looks closely at the choice, and chooses again until it holds. `media` has the file of each `footage`.
pub fn select_closely(
    analyzer: &dyn Analyzer,
    media: &[&Media],
    footage: &mut [Footage],
    goal: &Goal,
    job: &Job,
) -> Result<Selection> {
    let mut selection = if footage.is_empty() { Selection::default() } else { select(footage, goal) };
    for look in 0..=MOST_LOOKS {
        if selection.to_examine.is_empty() {
            break;
        }
        for (index, source) in footage.iter_mut().enumerate() {
            let shortlist = selection.to_examine.iter().filter(|(of, _)| *of == index).map(|(_, span)| *span);
            let everything = source.ranges.iter().flat_map(|range| range.without(source.picture.examined.clone()));
            let spans: Vec<_> = if look < MOST_LOOKS { shortlist.collect() } else { everything.collect() };
            if !spans.is_empty() {
                source.picture.learn(analyzer.examine(media[index], &spans, job)?);
            }
        }
        selection = select(footage, goal);
    }
    Ok(selection)
}

/// The cheap look at a source whose `phrases` are known. A source that was left blank gives nothing.
pub fn survey_for_shorts(analyzer: &dyn Analyzer, media: &Media, phrases: &[Phrase], job: &Job) -> Result<Footage> {
    if media.input.digest.is_empty() {
        return Ok(Footage::default());
    }
    let mut picture = if media.kind() == Kind::Video { analyzer.survey(media, job)? } else { Picture::default() };
    let AudioAnalysis { excitement, damage, .. } = analyzer.analyze_audio(media, job)?;
    picture.add_damage(&damage);
    Ok(Footage {
        picture,
        phrases: phrases.to_vec(),
        excitement,
        excitement_step: AudioAnalysis::STEP,
        ..Footage::default()
    })
}
