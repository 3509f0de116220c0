//! What was removed or kept for what is said in it.

use clipwright_timeline::file_name;
use clipwright_timeline::subtitles::language_name;

use super::{Reply, Result, tenths};
use crate::plan::{APPLY, LANGUAGE, RESTORE, TIGHTEN, TOPICS, WORDS};
use crate::tools::{Quoted, Removed, Restored, Revised, SpokenLanguage, Tightened};

impl Reply<'_> {
    pub(super) fn words(&mut self) -> Result {
        match self.data::<SpokenLanguage>(LANGUAGE)?.map(|spoken| spoken.language) {
            Some(Some(code)) => self.say("spoken.named", &[("language", &language_name(&code))]),
            Some(None) => self.say("spoken.detected", &[]),
            None => {}
        }
        if let Some(Restored { restored, .. }) = self.data(RESTORE)? {
            let lines: Vec<_> = restored.iter().map(|removal| self.removal(removal)).collect();
            self.say_block(self.wording.say(if lines.is_empty() { "restored.none" } else { "restored" }, &[]), lines);
        }
        let mut all = Vec::new();
        if let Some(Revised { removed, is_reordered, ignored, .. }) = self.data(APPLY)? {
            if is_reordered || removed.is_empty() {
                self.say(if is_reordered { "transcript.reordered" } else { "transcript.unchanged" }, &[]);
            }
            for line in ignored {
                self.lines.push(self.wording.name(
                    "ignored",
                    &line.why,
                    &[("line", &line.line), ("quote", &self.quote(&line.text))],
                ));
            }
            all.extend(removed);
        }
        for Quoted { matches, removed, .. } in [self.data(WORDS)?, self.data(TOPICS)?].into_iter().flatten() {
            let kept = matches.iter().filter(|found| found.is_kept);
            let parts: Vec<_> = kept
                .map(|found| format!("{} {}", self.place(&found.source, found.span), self.quote(&found.said)))
                .collect();
            self.say_list("trimmed", parts);
            all.extend(removed);
        }
        if let Some(Tightened { removed, left_whole, .. }) = self.data(TIGHTEN)? {
            let parts: Vec<_> = left_whole
                .iter()
                .map(|file| self.remark(&file_name(&file.source), self.wording.name("lack", &file.why, &[])))
                .collect();
            self.say_list("left_whole", parts);
            let absent = self
                .brief
                .tighten
                .kinds(true)
                .into_iter()
                .filter(|kind| removed.iter().all(|removal| removal.kind != *kind));
            self.say_list("not_found", absent.map(|kind| self.wording.name("removal", &kind, &[])));
            all.extend(removed);
        }
        let seconds = tenths(all.iter().map(|removal| removal.seconds).sum());
        let values: &[(&str, &dyn std::fmt::Display)] = &[("count", &all.len()), ("seconds", &seconds)];
        match all.first() {
            None => {}
            // Most of them lie outside the moments that were then chosen.
            Some(_) if self.brief.highlight || self.brief.montage => self.say("removed.before_choosing", values),
            Some(first) => {
                let hint = self.wording.say("removed.hint", &[("number", &first.number)]);
                let lines = all.iter().map(|removal| self.removal(removal)).chain([hint]).collect();
                self.say_block(self.wording.say("removed", values), lines);
            }
        }
        Ok(())
    }

    fn removal(&self, Removed { number, kind, source, span, text, .. }: &Removed) -> String {
        let words = if text.chars().any(char::is_alphanumeric) { self.quote(text) } else { String::new() };
        format!("{number}. {}  {} {words}", self.place(source, *span), self.wording.name("removal", kind, &[]))
            .trim_end()
            .to_owned()
    }
}
