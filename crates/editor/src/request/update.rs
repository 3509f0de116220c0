//! A brief after a further request: what the later one says wins, and what it does not mention stands.

use super::jobs::TITLE_SECONDS;
use super::wish::{add_once, both};
use crate::brief::{Brief, Range};
use crate::tools::DEFAULT_SHORT_SECONDS;
use crate::wishes::{CaptionWishes, EffectWishes, ExportWishes, Shorts, SoundWishes, Tighten, TitleWish};

/// The footage's length is not known here, so times from its end are placed in footage longer than any real one.
const FAR_END: f64 = 1e9;

impl Brief {
    /// Ranges to keep replace the earlier ones. Ranges to remove, quoted words, terms and clip changes add up.
    pub(crate) fn updated_by(mut self, mut later: Brief) -> Brief {
        self.update_ranges(&mut later);
        update_words([&mut self.keep_words, &mut self.remove_words], [&later.keep_words, &later.remove_words]);
        update_words([&mut self.keep_topics, &mut self.remove_topics], [&later.keep_topics, &later.remove_topics]);
        self.update_form(&later);
        self.clips.extend(later.clips);
        let music = later.music.or(self.music);
        // Other removals have other numbers.
        let restored = self.restore.filter(|_| later.tighten == Tighten::default());
        Brief {
            language: later.language,
            highlight: self.highlight,
            length: self.length,
            length_is_limit: false,
            keep: self.keep,
            remove: self.remove,
            join: self.join || later.join,
            subtitles: later.subtitles.or(self.subtitles),
            music,
            mood: later.mood.or(self.mood).filter(|_| music != Some(false)),
            other_music: self.other_music || later.other_music,
            transitions: later.transitions.or(self.transitions),
            spoken_language: later.spoken_language.or(self.spoken_language),
            tighten: Tighten {
                silences: later.tighten.silences.or(self.tighten.silences),
                fillers: later.tighten.fillers.or(self.tighten.fillers),
                retakes: later.tighten.retakes.or(self.tighten.retakes),
            },
            restore: later.restore.map(|numbers| both(restored.clone(), numbers)).or(restored),
            keep_words: self.keep_words,
            remove_words: self.remove_words,
            keep_topics: self.keep_topics,
            remove_topics: self.remove_topics,
            transcript: later.transcript.or(self.transcript),
            shorts: self.shorts,
            captions: captions(self.captions, later.captions),
            shape: later.shape.or(self.shape),
            fit: later.fit.or(self.fit),
            montage: self.montage,
            clips: self.clips,
            sound: SoundWishes {
                level: later.sound.level.or(self.sound.level),
                denoise: later.sound.denoise.or(self.sound.denoise),
                mute: later.sound.mute.or(self.sound.mute.filter(|_| later.sound.tracks.is_none())),
                tracks: later.sound.tracks.or(self.sound.tracks),
                align: later.sound.align.or(self.sound.align),
            },
            effects: effects(self.effects, later.effects),
            export: export(self.export, later.export),
        }
    }

    fn update_ranges(&mut self, later: &mut Brief) {
        if !later.keep.is_empty() {
            self.remove.retain(|removed| !later.keep.iter().any(|kept| contains(*removed, *kept)));
            // A highlight of footage no longer than itself is that footage.
            let kept: Option<f64> = later.keep.iter().map(|range| duration(*range)).sum();
            if kept.zip(self.length).is_some_and(|(kept, length)| kept <= length) {
                (self.highlight, self.length) = (false, None);
            }
            self.keep = std::mem::take(&mut later.keep);
        }
        self.keep.retain(|kept| !later.remove.contains(kept));
        self.remove.retain(|removed| !later.remove.contains(removed));
        self.remove.append(&mut later.remove);
    }

    /// The result is a highlight, a montage or shorts, and a new length belongs to whichever it is.
    fn update_form(&mut self, later: &Brief) {
        if let Some(shorts) = later.shorts {
            self.shorts = Some(updated_shorts(self.shorts.unwrap_or_default(), shorts));
            (self.highlight, self.montage, self.length) = (false, false, None);
        } else if later.montage || later.highlight && later.length.is_none() {
            (self.highlight, self.montage, self.shorts) = (later.highlight, later.montage, None);
            self.length = later.length.or(self.length);
        } else if let (Some(shorts), Some(length)) = (self.shorts, later.length) {
            // With a higher limit alone, the same shorts could come again.
            let grows = !later.length_is_limit && length > shorts.longest.unwrap_or(DEFAULT_SHORT_SECONDS.end);
            let shortest = grows.then_some(length * Shorts::SHORTEST_SHARE);
            self.shorts = Some(Shorts { shortest, longest: Some(length), ..shorts });
        } else if later.length.is_some() {
            (self.highlight, self.length) = (!self.montage, later.length);
        }
    }
}

/// To keep words that were removed is to put them back, and not to keep them alone.
fn update_words([kept, removed]: [&mut Vec<String>; 2], [to_keep, to_remove]: [&[String]; 2]) {
    for words in to_keep {
        match removed.iter().position(|removed| removed == words) {
            Some(index) => _ = removed.remove(index),
            None => add_once(kept, words.clone()),
        }
    }
    for words in to_remove {
        kept.retain(|kept| kept != words);
        add_once(removed, words.clone());
    }
}

/// An earlier bound stands only while it leaves room beside the new one.
fn updated_shorts(earlier: Shorts, later: Shorts) -> Shorts {
    let shortest = earlier.shortest.filter(|shortest| later.longest.is_none_or(|longest| *shortest < longest));
    let longest = earlier.longest.filter(|longest| later.shortest.is_none_or(|shortest| shortest < *longest));
    Shorts {
        count: later.count.or(earlier.count),
        shortest: later.shortest.or(shortest),
        longest: later.longest.or(longest),
    }
}

fn captions(mut earlier: CaptionWishes, later: CaptionWishes) -> CaptionWishes {
    for term in later.glossary {
        earlier.glossary.retain(|known| known.misheard.is_none() || known.misheard != term.misheard);
        add_once(&mut earlier.glossary, term);
    }
    // Bilingual subtitles with no language named are Chinese and English.
    earlier.language.take_if(|code| later.bilingual == Some(true) && ["zh", "en"].contains(&code.as_str()));
    CaptionWishes {
        style: later.style.or(earlier.style),
        colour: later.colour.or(earlier.colour),
        size: later.size.or(earlier.size),
        position: later.position.or(earlier.position),
        delivery: later.delivery.or(earlier.delivery),
        formats: if later.formats.is_empty() { earlier.formats } else { later.formats },
        script: later.script.or(earlier.script),
        glossary: earlier.glossary,
        language: later.language.or(earlier.language),
        bilingual: later.bilingual.or(earlier.bilingual),
    }
}

fn effects(mut earlier: EffectWishes, later: EffectWishes) -> EffectWishes {
    for speed in &later.speed {
        let resets_all = speed.range.is_none() && speed.factor == 1.0;
        earlier.speed.retain(|old| !resets_all && old.range != speed.range);
    }
    earlier.speed.extend(later.speed);
    // A watermark asked for anew, with no text and no corner, is the image.
    let is_image = earlier.watermark == Some(true) && later.watermark == Some(true) && later.watermark_corner.is_none();
    EffectWishes {
        speed: earlier.speed,
        fade_in: later.fade_in.or(earlier.fade_in),
        fade_out: later.fade_out.or(earlier.fade_out),
        look: later.look.or(earlier.look),
        lut: later.lut.or(earlier.lut),
        titles: match (earlier.titles, later.titles) {
            (Some(earlier), Some(later)) => Some(titles(earlier, later)),
            (earlier, later) => later.or(earlier),
        },
        watermark: later.watermark.or(earlier.watermark),
        watermark_text: later.watermark_text.or(earlier.watermark_text.filter(|_| !is_image)),
        watermark_corner: later.watermark_corner.or(earlier.watermark_corner),
    }
}

/// A title takes the place of one with the same text or at the same time.
fn titles(mut earlier: Vec<TitleWish>, later: Vec<TitleWish>) -> Vec<TitleWish> {
    let shown = |title: &TitleWish| title.range.unwrap_or(Range { start: 0.0, end: Some(TITLE_SECONDS) });
    let is_replaced = |old: &TitleWish| later.iter().any(|new| new.text == old.text || overlap(shown(old), shown(new)));
    earlier.retain(|old| !later.is_empty() && !is_replaced(old));
    earlier.extend(later);
    earlier
}

fn export(earlier: ExportWishes, later: ExportWishes) -> ExportWishes {
    ExportWishes {
        preset: later.preset.or(earlier.preset),
        timelines: if later.timelines.is_empty() { earlier.timelines } else { later.timelines },
        // To name a preset is to want the video after all.
        render: later.render.or(earlier.render.filter(|_| later.preset.is_none())),
    }
}

fn duration(range: Range) -> Option<f64> {
    ((range.start < 0.0) == range.end.is_none_or(|end| end < 0.0)).then_some(range.resolved(FAR_END).length())
}

fn contains(outer: Range, inner: Range) -> bool {
    let (outer, inner) = (outer.resolved(FAR_END), inner.resolved(FAR_END));
    outer.start <= inner.start && inner.end <= outer.end
}

pub(super) fn overlap(left: Range, right: Range) -> bool {
    let (left, right) = (left.resolved(FAR_END), right.resolved(FAR_END));
    left.start < right.end && right.start < left.end
}
