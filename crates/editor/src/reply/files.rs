//! What went in, and what came out.

use std::path::PathBuf;

use clipwright_media::render::Preset;
use clipwright_timeline::file_name;

use super::{Reply, Result, clock, tenths};
use crate::plan::{ALIGN, LOAD, TRANSCRIPT};
use crate::tools::{Aligned, Exported, Joined, Opened, Transcribed};

/// More files than this are counted, and not named.
const MOST_NAMED_FILES: usize = 20;
const MOST_NAMED_DAMAGE: usize = 10;

impl Reply<'_> {
    pub(super) fn opening(&mut self, exported: Option<&Exported>) {
        let Some(Exported { verdict, has_picture, videos, .. }) = exported else { return };
        let key = match (verdict.checks.is_empty(), has_picture) {
            _ if *videos > 1 => "done.shorts",
            (false, _) if self.order.is_on_timeline => "done.changed",
            (true, _) => "done.unrendered",
            (false, true) => "done",
            (false, false) => "done.sound",
        };
        self.say(key, &[("seconds", &tenths(verdict.duration)), ("footage", &clock(self.footage)), ("count", videos)]);
    }

    pub(super) fn damage(&mut self, Exported { footage, .. }: &Exported) {
        let parts = footage.damaged.iter().take(MOST_NAMED_DAMAGE);
        let mut parts: Vec<_> = parts
            .map(|part| format!("{} {}–{}", file_name(&part.path), clock(part.span.start), clock(part.span.end)))
            .collect();
        let more = footage.damaged.len() - parts.len();
        parts.extend((more > 0).then(|| self.wording.say("damaged.more", &[("count", &more)])));
        self.say_list("damaged", parts);
    }

    pub(super) fn sources(&mut self, exported: Option<&Exported>) -> Result {
        let aligned = self.data::<Aligned>(ALIGN)?.filter(|aligned| !aligned.aligned.is_empty());
        if self.order.is_on_timeline {
        } else if !self.order.given.timelines.is_empty() {
            let lost = self.data::<Opened>(LOAD)?.into_iter().flat_map(|opened| opened.lost);
            let parts: Vec<_> =
                lost.map(|lost| self.wording.name("loss", &lost.what, &[("name", &lost.name)])).collect();
            self.say_list("lost", parts);
        } else if let Some(Joined { sources, skipped, subtitled, .. }) = self.data(LOAD)? {
            let shown = exported.map(|exported| &exported.footage.shown).filter(|shown| !shown.is_empty());
            if sources.len() > 1 && aligned.is_none() {
                self.used_files(shown.unwrap_or(&sources), sources.len());
            }
            let parts: Vec<_> = skipped
                .iter()
                .map(|file| self.remark(&file_name(&file.path), self.wording.name("skip", &file.reason, &[])))
                .collect();
            self.say_list("skipped", parts);
            self.say_list("subtitle_track", subtitled.iter().map(file_name));
        }
        if let Some(Exported { footage, .. }) = exported.filter(|_| !self.order.is_on_timeline) {
            self.say_list("undecodable_sound", footage.undecodable_sound.iter().map(file_name));
            for file in &footage.alternative_tracks {
                let numbers = self.wording.list(file.tracks.iter().map(usize::to_string));
                let values: [(_, &dyn std::fmt::Display); _] =
                    [("name", &file_name(&file.path)), ("numbers", &numbers), ("first", &file.tracks[0])];
                self.say("alternative_tracks", &values);
            }
        }
        let Some(Aligned { aligned, unmatched, left_out, .. }) = aligned else { return Ok(()) };
        for pairing in aligned {
            let (name, with, offset) =
                (file_name(&pairing.path), file_name(&pairing.with), format!("{:+.3}", pairing.offset));
            let key = if pairing.is_heard { "aligned.heard" } else { "aligned" };
            self.say(key, &[("name", &name), ("with", &with), ("offset", &offset)]);
        }
        self.say_list("aligned.unmatched", unmatched.iter().map(file_name));
        let unseen = left_out
            .iter()
            .map(|part| format!("{} {}–{}", file_name(&part.path), clock(part.span.start), clock(part.span.end)));
        self.say_list("aligned.left_out", unseen);
        Ok(())
    }

    pub(super) fn files(&mut self, exported: Option<&Exported>) -> Result {
        let mut files = Vec::new();
        if let Some(exported) = exported {
            self.export(exported);
            files.clone_from(&exported.files);
        }
        if let Some(transcribed) = self.data::<Transcribed>(TRANSCRIPT)? {
            self.say(
                if transcribed.lines == 0 { "transcript.no_speech" } else { "transcript" },
                &[("count", &transcribed.lines)],
            );
            files.extend(transcribed.files);
        }
        if !files.is_empty() {
            self.say_block(
                self.wording.say("files", &[]),
                files.iter().map(|path| format!("  {}", path.display())).collect(),
            );
        }
        Ok(())
    }

    fn used_files(&mut self, used: &[PathBuf], given: usize) {
        let key = match (used.len() < given, used.len()) {
            (true, 1) => "joined.one",
            (true, ..=MOST_NAMED_FILES) => "joined.some",
            (true, _) => "joined.some.many",
            (false, ..=MOST_NAMED_FILES) => "joined",
            (false, _) => "joined.many",
        };
        let names = used.iter().map(file_name).collect::<Vec<_>>().join(" → ");
        self.say(key, &[("count", &used.len()), ("given", &given), ("names", &names)]);
    }

    fn export(&mut self, Exported { dissolves, uncarried, footage, verdict, has_picture, files, .. }: &Exported) {
        match dissolves {
            0 if self.brief.transitions == Some(true) => self.say("transitions.no_join", &[]),
            0 => {}
            count => self.say("transitions", &[("count", &count)]),
        }
        let is_rendered = !verdict.checks.is_empty();
        if let Some(preset) = self.brief.export.preset.filter(|preset| *preset != Preset::Standard && is_rendered) {
            self.lines.push(self.wording.name("preset", &preset, &[]));
        }
        let is_for_elsewhere = |file: &PathBuf| crate::given::has_extension(file, &["fcpxml", "xml"]);
        if !self.brief.export.timelines.is_empty() || files.iter().any(is_for_elsewhere) {
            self.say_list("uncarried", uncarried.iter().map(|part| self.wording.name("uncarried", part, &[])));
        }
        if files.iter().any(|file| crate::given::has_extension(file, &["fcpxml"])) {
            self.say_list("rtmd_timecode", footage.rtmd_timecode.iter().map(file_name));
        }
        match verdict.loudness.zip(verdict.true_peak) {
            _ if !is_rendered => {}
            Some((loudness, peak)) => {
                let key = if *has_picture { "checked" } else { "checked.sound" };
                self.say(key, &[("loudness", &tenths(loudness)), ("peak", &tenths(peak))]);
            }
            None => self.say("checked.silent", &[]),
        }
    }
}
