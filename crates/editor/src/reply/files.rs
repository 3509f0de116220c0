//! What went in, and what came out.

use clipwright_media::render::Preset;
use clipwright_timeline::file_name;

use super::{Reply, Result, clock, tenths};
use crate::plan::{ALIGN, LOAD, TRANSCRIPT};
use crate::tools::{Aligned, Exported, Joined, Opened, Transcribed};

/// More files than this are counted, and not named.
const MOST_NAMED_FILES: usize = 20;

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

    pub(super) fn sources(&mut self) -> Result {
        let aligned = self.data::<Aligned>(ALIGN)?.filter(|aligned| !aligned.aligned.is_empty());
        if self.order.is_on_timeline {
        } else if !self.order.given.timelines.is_empty() {
            let lost = self.data::<Opened>(LOAD)?.into_iter().flat_map(|opened| opened.lost);
            let parts: Vec<_> =
                lost.map(|lost| self.wording.name("loss", &lost.what, &[("name", &lost.name)])).collect();
            self.say_list("lost", parts);
        } else if let Some(Joined { sources, skipped, subtitled, .. }) = self.data(LOAD)? {
            let (count, names) = (sources.len(), sources.iter().map(file_name).collect::<Vec<_>>().join(" → "));
            if count > 1 && aligned.is_none() {
                self.say(
                    if count > MOST_NAMED_FILES { "joined.many" } else { "joined" },
                    &[("count", &count), ("names", &names)],
                );
            }
            let parts: Vec<_> = skipped
                .iter()
                .map(|file| self.remark(&file_name(&file.path), self.wording.name("skip", &file.reason, &[])))
                .collect();
            self.say_list("skipped", parts);
            self.say_list("subtitle_track", subtitled.iter().map(file_name));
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

    fn export(&mut self, Exported { dissolves, uncarried, verdict, has_picture, files, .. }: &Exported) {
        match dissolves {
            0 if self.brief.transitions == Some(true) => self.say("transitions.no_join", &[]),
            0 => {}
            count => self.say("transitions", &[("count", &count)]),
        }
        let is_rendered = !verdict.checks.is_empty();
        if let Some(preset) = self.brief.export.preset.filter(|preset| *preset != Preset::Standard && is_rendered) {
            self.lines.push(self.wording.name("preset", &preset, &[]));
        }
        let is_for_elsewhere = |file: &std::path::PathBuf| crate::given::has_extension(file, &["fcpxml", "xml"]);
        if !self.brief.export.timelines.is_empty() || files.iter().any(is_for_elsewhere) {
            self.say_list("uncarried", uncarried.iter().map(|part| self.wording.name("uncarried", part, &[])));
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
