//! The steps that follow the cut: effects, subtitles, music and export.

use clipwright_harness::policy::{Step, Test, output_of};
use serde_json::{Value, json};

use super::{
    ARRANGE, Draft, EFFECTS, EXPORT, LANGUAGE, MONTAGE, MUSIC, RESTORE, SELECT, SUBTITLES, TRANSCRIPT, TRANSLATE,
    TRANSLATED, within,
};
use crate::wishes::{EffectWishes, Transcript};
use crate::{Brief, Order};

impl Draft<'_> {
    pub(super) fn effects(&mut self) {
        let (Order { given, is_on_timeline, .. }, wishes) = (self.order, &self.brief.effects);
        let mut args = json!(wishes);
        args["clock"] = json!(if *is_on_timeline || !given.timelines.is_empty() { "cut" } else { "footage" });
        args["lut_path"] = json!(given.luts.first());
        args["watermark_path"] = json!(given.logos.first().filter(|_| wishes.watermark_text.is_none()));
        self.edit_if(*wishes != EffectWishes::default(), EFFECTS, "add_effects", args);
    }

    pub(super) fn subtitles(&mut self) {
        let (Order { given, has_subtitles, is_on_timeline, .. }, brief) = (self.order, self.brief);
        let may_add =
            |id: &str| [RESTORE, ARRANGE, LANGUAGE].contains(&id) || *is_on_timeline && [SELECT, MONTAGE].contains(&id);
        let has_new_speech = self.steps.iter().any(|step| may_add(&step.id));
        if !brief.subtitles.unwrap_or(*has_subtitles && has_new_speech) {
            return;
        }
        let mut args = json!(brief.captions);
        (args["subtitle_paths"], args["glossary_path"]) = (json!(given.subtitles), json!(given.glossaries.first()));
        let step = Step::new(SUBTITLES, "generate_subtitles", args);
        self.edit(step.succeeds_if("every word heard is in a cue", "/is_complete", Test::Equals(Value::Bool(true))));
        if brief.captions.language.is_some() || brief.captions.bilingual == Some(true) || brief.subtitles.is_none() {
            let step = Step {
                id: TRANSLATE.to_owned(),
                goal: "translate what is said in another language".to_owned(),
                ..Step::default()
            };
            self.edit(step.succeeds_if("each sentence has its translation", "", Test::Succeeds));
            let step = Step::new(
                TRANSLATED,
                "translate_subtitles",
                json!({"translations": output_of(TRANSLATE, "/translations")}),
            );
            self.edit(step.succeeds_if("the translations are in the cues", "", Test::Succeeds));
        }
    }

    pub(super) fn music(&mut self) {
        if self.brief.music != Some(true) {
            return;
        }
        if self.steps.iter().all(|step| step.id != MUSIC) {
            self.find_music(None);
        }
        let [path, start, end] = ["path", "start", "end"].map(|field| output_of(MUSIC, &format!("/tracks/0/{field}")));
        let step =
            Step::new("mix", "add_audio", json!({"audio_path": path, "start": start, "end": end})).after([MUSIC]);
        self.edit(step.succeeds_if("the music is on the timeline", "/music", Test::NotEmpty));
    }

    pub(super) fn export(&mut self) {
        let brief = self.brief;
        if brief.transcript == Some(Transcript::Export) {
            self.edit(Step::new(TRANSCRIPT, "export_transcript", json!({})).succeeds_if(
                "it is read to its end",
                "",
                Test::Succeeds,
            ));
            if !(Brief { transcript: None, ..brief.clone() }).asks_for_work() {
                return;
            }
        }
        let mut args = json!(brief.export);
        args.as_object_mut()
            .into_iter()
            .for_each(|args| args.retain(|_, value| !value.is_null() && *value != json!([])));
        let step = Step::new(EXPORT, "export_video", args).succeeds_if(
            "its files pass their checks and are written",
            "/files",
            Test::NotEmpty,
        );
        let keeps_length = brief.effects.speed.iter().all(|speed| speed.range.is_none() && speed.factor >= 1.0)
            && brief.clips.is_empty();
        self.edit(within(brief.length.filter(|_| keeps_length && brief.shorts.is_none()), step));
    }
}
