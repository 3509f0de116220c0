//! The steps that put footage on the timeline and cut it.

use clipwright_harness::policy::{Step, Test, output_of};
use serde_json::{Value, json};

use super::{
    ALIGN, APPLY, ARRANGE, Draft, LANGUAGE, LOAD, MONTAGE, MUSIC, RESTORE, SELECT, SOUND, TIGHTEN, TOPICS, TRIM, WORDS,
    mood_of, within,
};
use crate::Order;
use crate::tools::DEFAULT_HIGHLIGHT_SECONDS;
use crate::wishes::{SoundWishes, Tighten, Transcript};

impl Draft<'_> {
    pub(super) fn load(&mut self) {
        let (Order { footage, given, is_on_timeline, is_in_order, .. }, brief) = (self.order, self.brief);
        let [subtitles, music, transitions] =
            [brief.subtitles, brief.music, brief.transitions].map(|wish| wish == Some(false));
        let removals = json!({"subtitles": subtitles, "music": music, "transitions": transitions});
        if *is_on_timeline {
            self.edit_if(true, LOAD, "remove_layers", removals);
        } else if let Some(timeline) = given.timelines.first() {
            self.edit_if(true, LOAD, "open_timeline", json!({"timeline_path": timeline}));
            self.edit_if(subtitles || music || transitions, "strip", "remove_layers", removals);
        } else {
            let order = if *is_in_order { "given" } else { "captured" };
            self.edit_if(true, LOAD, "concat_videos", json!({"video_paths": footage, "order": order}));
        }
        // Simultaneous recordings would otherwise show the same moment twice.
        let may_overlap = self.has_several_files() && !brief.join && !brief.montage && !is_on_timeline;
        self.edit_if(
            brief.sound.align.unwrap_or(may_overlap),
            ALIGN,
            "align_recordings",
            json!({"required": brief.sound.align == Some(true), "refuse_stray_sound": true}),
        );
        let SoundWishes { level, denoise, mute, tracks, .. } = &brief.sound;
        let is_adjusted = level.or(*denoise).or(*mute).is_some() || tracks.is_some();
        self.edit_if(
            is_adjusted,
            SOUND,
            "adjust_sound",
            json!({"level": level, "denoise": denoise, "mute": mute, "tracks": tracks}),
        );
        let language = &brief.spoken_language;
        self.edit_if(language.is_some(), LANGUAGE, "set_spoken_language", json!({"language": language}));
    }

    /// Numbers and times come first, while the timeline is still the one that the user saw.
    pub(super) fn cut_as_told(&mut self) {
        let (Order { given, is_on_timeline, .. }, brief) = (self.order, self.brief);
        self.edit_if(
            *is_on_timeline && !brief.clips.is_empty(),
            ARRANGE,
            "arrange_clips",
            json!({"changes": brief.clips}),
        );
        let is_trimmed = !brief.keep.is_empty() || !brief.remove.is_empty();
        self.edit_if(is_trimmed, TRIM, "trim_video", json!({"keep": brief.keep, "remove": brief.remove}));
        let kinds = if *is_on_timeline && brief.restore.is_none() { brief.tighten.kinds(false) } else { Vec::new() };
        let args = json!({"numbers": brief.restore.clone().unwrap_or_default(), "kinds": kinds});
        self.edit_if(brief.restore.is_some() || !kinds.is_empty(), RESTORE, "restore_removals", args);
        let applies = brief.transcript == Some(Transcript::Apply);
        self.edit_if(applies, APPLY, "apply_transcript", json!({"transcript_path": given.transcripts.first()}));
        let has_quotes = !brief.keep_words.is_empty() || !brief.remove_words.is_empty();
        self.edit_if(
            has_quotes,
            WORDS,
            "edit_by_words",
            json!({"keep": brief.keep_words, "remove": brief.remove_words}),
        );
        let args = json!({"keep": brief.keep_topics, "remove": brief.remove_topics, "subtitle_paths": given.subtitles});
        self.edit_if(brief.has_topics(), TOPICS, "edit_by_topic", args);
    }

    pub(super) fn tighten(&mut self) {
        let Tighten { silences, fillers, retakes } = self.brief.tighten;
        let wishes @ [silences, fillers, retakes] = [silences, fillers, retakes].map(|wish| wish == Some(true));
        self.edit_if(
            wishes.contains(&true),
            TIGHTEN,
            "tighten",
            json!({"silences": silences, "fillers": fillers, "retakes": retakes}),
        );
    }

    /// A highlight or a montage, or else any dissolves that were asked for.
    pub(super) fn choose(&mut self) {
        let (Order { footage, favoured, seen, .. }, brief) = (self.order, self.brief);
        // A model ranks the moments anew for each length.
        let favoured = if favoured.is_empty() { seen } else { favoured };
        if !brief.highlight && !brief.montage {
            return self.edit_if(brief.transitions == Some(true), "dissolve", "trim_video", json!({"dissolve": true}));
        }
        // The change of speed comes later, and the length and the beats are those of the result.
        let speed = brief.overall_speed();
        let args = json!({"speed": [{"factor": 1}]});
        self.edit_if(speed.is_some() && self.order.is_on_timeline, "recorded_speed", "add_effects", args);
        let (speed, choice) = (speed.unwrap_or(1.0), self.order.choice.unwrap_or_default());
        let (is_montage, transitions) = (choice.makes_a_montage_for(brief), brief.transitions.or(choice.transitions));
        let duration = brief.length.map(|seconds| seconds * speed);
        let mut needs = Vec::new();
        let has_music = brief.music == Some(true);
        let mut bpm = json!(has_music.then(|| (mood_of(brief).bpm() / speed).clamp(20.0, 400.0)));
        // Cuts land on beats, so a library track is chosen before them. Composed music must end with them, and comes after.
        if has_music && self.order.library.is_some() {
            needs.push(self.find_music(brief.length.or(Some(DEFAULT_HIGHLIGHT_SECONDS))));
            bpm = if speed == 1.0 { output_of(MUSIC, "/beat") } else { Value::Null };
        }
        let bpm = self.order.cut_to.map_or(bpm, |tempo| json!(tempo.bpm));
        // Otherwise `select_segments` analyses what is on the timeline.
        if let [path] = &footage[..]
            && brief.highlight
            && !self.has_several_files()
            && self.last_edit.as_deref() == Some(LOAD)
            && !self.order.is_on_timeline
        {
            // After the music, which fails sooner if it is going to.
            let step = Step::new("analyze", "analyze_video", json!({"video_path": path, "analysis_type": "highlight"}));
            let step = step.after(needs.iter().map(String::as_str)).succeeds_if(
                "the footage is measured",
                "/duration",
                Test::Above(0.0),
            );
            needs.push(self.add(step));
        }
        let step = match is_montage {
            true => Step::new(MONTAGE, "make_montage", json!({"duration": duration, "bpm": bpm})),
            false => Step::new(
                SELECT,
                "select_segments",
                json!({"duration": duration, "bpm": bpm, "dissolve": transitions != Some(false), "favour": favoured}),
            ),
        };
        let step =
            step.after(needs.iter().map(String::as_str)).succeeds_if("moments are chosen", "/clips", Test::NotEmpty);
        self.edit(within(duration, step));
        self.edit_if(is_montage && transitions == Some(true), "dissolve", "trim_video", json!({"dissolve": true}));
    }
}
