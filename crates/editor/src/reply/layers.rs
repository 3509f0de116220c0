//! What was done to the picture and the sound, and laid over them.

use clipwright_timeline::subtitles::Delivery;
use clipwright_timeline::{Fit, Format, Mark, file_name};

use super::{Reply, Result, clock, tenths};
use crate::plan::{EFFECTS, EXPORT, MUSIC, REFRAME, SOUND, SUBTITLES, TRANSLATE, TRANSLATED, mood_of};
use crate::tools::{Adjusted, Affected, Exported, Recommended, Reframed, Subtitled};

const MOST_CORRECTIONS: usize = 12;

impl Reply<'_> {
    pub(super) fn layers(&mut self) -> Result {
        let exported = self.data::<Exported>(EXPORT)?;
        let is_sound_alone =
            exported.as_ref().is_some_and(|exported| !exported.has_picture && !exported.verdict.checks.is_empty());
        let rendered = exported.as_ref().and_then(|exported| exported.verdict.format);
        self.data::<Reframed>(REFRAME)?.inspect(|reframed| self.frame(reframed, rendered));
        self.data::<Affected>(EFFECTS)?.inspect(|affected| self.effects(affected, is_sound_alone));
        self.data::<Adjusted>(SOUND)?.inspect(|adjusted| self.sound(adjusted));
        if let Some(subtitled) = self.data::<Subtitled>(TRANSLATED)?.or(self.data(SUBTITLES)?) {
            self.subtitles(&subtitled, exported.map_or(Delivery::File, |exported| exported.subtitles));
        }
        self.data::<Recommended>(MUSIC)?.inspect(|recommended| self.music(recommended));
        Ok(())
    }

    /// A preset may render at another size than the timeline has.
    fn frame(&mut self, Reframed { width, height, fit, followed, .. }: &Reframed, rendered: Option<Format>) {
        let (width, height) = rendered.as_ref().map_or((width, height), |format| (&format.width, &format.height));
        let ways = [
            ("face", followed.face),
            ("speaker", followed.speaker),
            ("both", followed.both),
            ("motion", followed.motion),
            ("centre", followed.centre),
            ("whole", followed.whole),
        ];
        let used = ways.into_iter().filter(|(_, seconds)| *seconds >= 0.05);
        let how =
            match fit {
                Fit::Follow => self.wording.list(used.map(|(way, seconds)| {
                    self.wording.say(&format!("followed.{way}"), &[("seconds", &tenths(seconds))])
                })),
                Fit::Letterbox if self.brief.fit.is_none() => String::new(),
                Fit::Blur | Fit::Letterbox => self.wording.name("fit", fit, &[]),
            };
        self.say(
            if how.is_empty() { "reframed.plain" } else { "reframed" },
            &[("width", width), ("height", height), ("how", &how)],
        );
    }

    /// Only those that this request asked for.
    fn effects(&mut self, Affected { effects, .. }: &Affected, is_sound_alone: bool) {
        let (wishes, wording) = (&self.brief.effects, self.wording);
        let mut parts = Vec::new();
        for speed in &wishes.speed {
            parts.push(wording.say(
                if speed.range.is_some() { "effect.speed.part" } else { "effect.speed" },
                &[("factor", &speed.factor)],
            ));
        }
        for (key, wish, seconds) in [
            ("effect.fade_in", wishes.fade_in, effects.fade_in),
            ("effect.fade_out", wishes.fade_out, effects.fade_out),
        ] {
            parts.extend(wish.filter(|_| seconds > 0.0).map(|_| wording.say(key, &[("seconds", &tenths(seconds))])));
        }
        let mut seen = Vec::from_iter(wishes.look.map(|look| wording.name("look", &look, &[])));
        seen.extend(
            wishes
                .lut
                .and(effects.lut.as_ref())
                .map(|lut| wording.say("effect.lut", &[("name", &file_name(&lut.path))])),
        );
        for title in effects.titles.iter().filter(|_| wishes.titles.is_some()) {
            let time = format!("{}–{}", clock(title.span.start), clock(title.span.end));
            seen.push(wording.say("effect.title", &[("quote", &self.quote(&title.text)), ("time", &time)]));
        }
        let asks_for_mark =
            wishes.watermark.is_some() || wishes.watermark_text.is_some() || wishes.watermark_corner.is_some();
        seen.extend(effects.watermark.as_ref().filter(|_| asks_for_mark).map(|watermark| {
            let mark = match &watermark.mark {
                Mark::Text(text) => self.quote(text),
                Mark::Image(image) => file_name(&image.path),
            };
            wording.say("effect.watermark", &[("mark", &mark)])
        }));
        if !is_sound_alone {
            parts.append(&mut seen);
        }
        self.say_list("effects", parts);
        self.say_list("effects.no_picture", seen);
        if wishes.watermark == Some(false) {
            self.say("effects.no_watermark", &[]);
        }
    }

    fn sound(&mut self, Adjusted { sound, tracks, has_sound, .. }: &Adjusted) {
        if !has_sound {
            return self.say("sound.none", &[]);
        }
        let settings = [(sound.level, "sound.level"), (sound.denoise, "sound.denoise"), (sound.mute, "sound.mute")];
        let settings = settings.into_iter().filter(|(is_on, _)| *is_on).map(|(_, key)| self.wording.say(key, &[]));
        let numbers = tracks.as_ref().map(|tracks| tracks.iter().map(usize::to_string).collect::<Vec<_>>().join(" + "));
        self.say_list(
            "sound",
            settings.chain(numbers.map(|numbers| self.wording.say("sound.tracks", &[("numbers", &numbers)]))),
        );
    }

    fn subtitles(&mut self, Subtitled { cues, imported, corrections, .. }: &Subtitled, delivery: Delivery) {
        if cues.is_empty() {
            return self.say(if imported.is_empty() { "subtitles.no_speech" } else { "subtitles.none_in_cut" }, &[]);
        }
        self.lines.push(self.wording.name("subtitles", &delivery, &[("count", &cues.len())]));
        self.say_list("subtitles.imported", imported.iter().map(file_name));
        let mut changes: Vec<_> =
            corrections.iter().map(|correction| format!("{} → {}", correction.from, correction.to)).collect();
        changes.sort();
        changes.dedup();
        changes.truncate(MOST_CORRECTIONS);
        if changes.is_empty() && (!self.brief.captions.glossary.is_empty() || !self.order.given.glossaries.is_empty()) {
            self.say("subtitles.no_corrections", &[]);
        }
        self.say_list("subtitles.corrected", changes);
        match self.results.get(TRANSLATE).map(|result| result.data["translations"].as_array().map(Vec::len)) {
            Some(None) => self.say("subtitles.untranslated", &[]),
            Some(Some(count @ 1..)) => self.say("subtitles.translated", &[("count", &count)]),
            Some(Some(0)) | None => {}
        }
    }

    fn music(&mut self, recommended: &Recommended) {
        let Some(track) = recommended.tracks.first() else { return };
        let key = match recommended.compared {
            0 => "music.composed",
            1 => "music.given",
            _ => "music.chosen",
        };
        let (mood, name) = (self.wording.name("mood", &mood_of(self.brief), &[]), file_name(&track.path));
        self.say(
            key,
            &[("mood", &mood), ("name", &name), ("bpm", &track.bpm.round()), ("count", &recommended.compared)],
        );
        if self.brief.other_music && recommended.compared == 1 {
            self.say("music.no_other", &[]);
        }
        if !recommended.skipped.is_empty() {
            self.say(
                "music.skipped",
                &[("names", &self.wording.list(recommended.skipped.iter().map(|(path, _)| file_name(path))))],
            );
        }
    }
}
