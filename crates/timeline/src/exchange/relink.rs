//! Makes a timeline of what was read from a file, once its media has been found.

use std::collections::BTreeMap;
use std::path::Path;

use clipwright_messages::{Message, message};

use super::import::beyond_file;
use super::{Details, FlatClip, Imported, Metadata};
use crate::stored::check::is_time;
use crate::{Asset, Format, Mark, Music, Sequence, Source, Span, Timeline};

/// The files that a timeline file names, as they are on this machine.
#[derive(Debug, Clone)]
pub struct ResolvedMedia {
    /// The size and rate that suit the footage.
    pub format: Format,
    /// The files by their targets, with lengths at that rate. Of what is not footage, only the path and the digest
    /// count.
    pub files: BTreeMap<String, Source>,
    /// A photo to show in any gaps.
    pub black: Option<Source>,
    pub details: Details,
}

impl Imported {
    /// What it cannot hold is added to [`Self::lost`]. The error goes on from the file's name.
    pub fn relinked(&mut self, found: &ResolvedMedia) -> Result<Timeline, Message> {
        let blank =
            || Sequence::of(Format { rate: self.rate.unwrap_or(found.format.rate), ..found.format }, Vec::new());
        let mut sequence = self.own.as_ref().map_or_else(blank, |own| own.sequence.clone());
        if !is_plausible(sequence.format) {
            return Err(message!("otio.implausible_format"));
        }
        let rate = sequence.format.rate;
        let mut sources = std::mem::take(sequence.sources_mut());
        let (mut index_of, mut is_linked) = (BTreeMap::new(), vec![false; sources.len()]);
        for target in self.pieces.iter().map(|piece| &piece.target) {
            let file = &found.files[target];
            index_of.entry(file.path.clone()).or_insert_with(|| {
                let frames = rate.frame_at(found.format.rate.time_of(file.frames)).max(1);
                link(Source { frames, ..file.clone() }, &mut sources, &mut is_linked)
            });
        }
        for source in sources.iter_mut().zip(&is_linked).filter_map(|(source, is_linked)| is_linked.then_some(source)) {
            source.synced.iter_mut().for_each(|it| Asset { path: it.path, digest: it.digest } = found.asset(&it.path));
        }
        sources.extend(found.black.clone());
        let source_of =
            |piece: Option<&FlatClip>| piece.map_or(sources.len() - 1, |it| index_of[&found.files[&it.target].path]);
        sequence.clips = self.clips(&sources, &found.details, rate, source_of)?;
        if sequence.clips.is_empty() {
            return Err(message!("otio.no_frame"));
        }
        *sequence.sources_mut() = sources;
        self.relink_layers(&mut sequence, found);
        if let Some(music) = sequence.music().filter(|music| !is_time(music.span.start) || !is_time(music.span.end)) {
            return Err(beyond_file(music.span, &music.path));
        }
        Metadata::finish(self.own.as_ref(), &mut sequence);
        let mut timeline = Timeline::of(sequence);
        timeline.retain_sources(|source| is_linked.get(source).is_none_or(|is_linked| *is_linked));
        self.lost.sort();
        self.lost.dedup();
        Ok(timeline)
    }

    fn relink_layers(&self, sequence: &mut Sequence, found: &ResolvedMedia) {
        let music = self.music.as_ref().map(|piece| {
            let (Source { path, digest, .. }, known) = (found.files[&piece.target].clone(), sequence.music());
            // Our own record of the music is finer than whole frames.
            let fits = |it: &Span| (it.start - piece.start).abs() < 0.1 && it.length() > piece.span.length() - 0.1;
            let span = known.map(|music| music.span).filter(fits);
            let span = span.unwrap_or(Span::new(0.0, piece.span.length()).shifted(piece.start));
            // A library that the file names is not one that the user gave.
            let choice = known.filter(|music| music.digest == digest).and_then(|music| music.choice.clone());
            let choice = choice.filter(|choice| choice.library.is_none());
            Music { path, digest, span, gain: known.map_or(0.0, |music| music.gain), choice }
        });
        sequence.set_music(music);
        sequence.audio.mute |= self.own.is_none() && self.is_muted;
        sequence.effects.lut = sequence.effects.lut.take().map(|lut| found.asset(&lut.path));
        let mut watermark = sequence.watermark().cloned();
        if let Some(Mark::Image(image)) = watermark.as_mut().map(|watermark| &mut watermark.mark) {
            *image = found.asset(&image.path);
        }
        sequence.set_watermark(watermark);
    }
}

impl ResolvedMedia {
    fn asset(&self, named: &Path) -> Asset {
        let Source { path, digest, .. } = self.files[named.to_string_lossy().as_ref()].clone();
        Asset { path, digest }
    }
}

/// Puts a file in the place of the known source that it is, or after them all. Gives its index.
fn link(file: Source, sources: &mut Vec<Source>, is_linked: &mut Vec<bool>) -> usize {
    let find = |is_it: &dyn Fn(&Source) -> bool| {
        sources.iter().zip(&*is_linked).position(|(it, is_taken)| !is_taken && is_it(it))
    };
    let Some(index) = find(&|known| known.digest == file.digest).or_else(|| find(&|known| known.path == file.path))
    else {
        sources.push(file);
        is_linked.push(true);
        return sources.len() - 1;
    };
    let Source { tracks, synced, language, mut transcript, digest, .. } = std::mem::take(&mut sources[index]);
    if digest != file.digest {
        transcript.heard.clear();
    }
    (sources[index], is_linked[index]) = (Source { tracks, synced, language, transcript, ..file }, true);
    index
}

fn is_plausible(Format { width, height, rate }: Format) -> bool {
    [width, height].iter().all(|side| (2..=16384).contains(side) && side % 2 == 0)
        && (0.1..=241.0).contains(&rate.per_second())
}
