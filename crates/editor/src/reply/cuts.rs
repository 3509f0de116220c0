//! Which parts of the footage were kept.

use clipwright_timeline::file_name;
use clipwright_timeline::selection::{LENGTH_TOLERANCE, Reason};

use super::{Reply, Result, clock, tenths};
use crate::plan::{ARRANGE, EFFECTS, MONTAGE, SELECT, SHORTS, SUBTITLES, TRIM};
use crate::tools::{Arranged, Montaged, Selected, Shorts, Subtitled, TimelineView, Trimmed};

const MOST_LEFT_OUT: usize = 6;

impl Reply<'_> {
    pub(super) fn cuts(&mut self) -> Result {
        if let Some(trimmed) = self.data::<Trimmed>(TRIM)? {
            let parts: Vec<_> = trimmed.timeline.clips.iter().map(|clip| self.place(&clip.source, clip.span)).collect();
            self.say_list("trimmed", parts);
            if trimmed.is_clamped {
                self.say("trimmed.clamped", &[("end", &clock(self.footage))]);
            }
        }
        let arranged = self.data::<Arranged>(ARRANGE)?;
        // The subtitles come from the better model, and go by the clips as they ended up.
        let subtitled = self.data::<Subtitled>(SUBTITLES)?.map(|subtitled| subtitled.said);
        if let Some(selected) = self.data::<Selected>(SELECT)? {
            self.shortfall(&selected.timeline)?;
            if arranged.is_none() {
                let said = subtitled.as_ref().filter(|said| said.len() == selected.said.len());
                self.clips("moments", &selected.timeline, said.unwrap_or(&selected.said));
            }
            self.flaws(&selected);
        }
        if let Some(Montaged { timeline, bpm, unused }) = self.data(MONTAGE)? {
            self.shortfall(&timeline)?;
            self.say(if bpm.is_some() { "montage" } else { "montage.no_beat" }, &[("count", &timeline.clips.len())]);
            if arranged.is_none() {
                self.clips("moments", &timeline, &[]);
            }
            let parts: Vec<_> = unused
                .iter()
                .map(|file| self.remark(&file_name(&file.path), self.wording.name("unused", &file.reason, &[])))
                .collect();
            self.say_list("left_out", parts);
        }
        if let Some(Arranged { timeline, shortened }) = arranged {
            self.has_several_files |= timeline.clips.windows(2).any(|pair| pair[0].source != pair[1].source);
            self.clips(
                "arranged",
                &timeline,
                &subtitled.filter(|said| said.len() == timeline.clips.len()).unwrap_or_default(),
            );
            self.say_list("arranged.shortened", shortened.iter().map(i64::to_string));
        }
        self.data::<Shorts>(SHORTS)?.inspect(|shorts| self.shorts(shorts));
        Ok(())
    }

    fn shortfall(&mut self, chosen: &TimelineView) -> Result {
        let seconds = self.data::<TimelineView>(EFFECTS)?.map_or(chosen.duration, |retimed| retimed.duration);
        if let Some(wanted) = self.brief.length.filter(|wanted| seconds < wanted - LENGTH_TOLERANCE) {
            let key = if self.order.is_on_timeline { "short.of_the_cut" } else { "short" };
            self.say(key, &[("seconds", &tenths(seconds)), ("wanted", &wanted)]);
        }
        Ok(())
    }

    /// Numbered as a follow-up counts them.
    fn clips(&mut self, heading: &str, timeline: &TimelineView, said: &[String]) {
        let moment = |(index, clip): (usize, &crate::tools::ClipView)| {
            self.moment(
                index + 1,
                self.place(&clip.source, clip.span),
                &clip.reasons,
                said.get(index).map_or("", String::as_str),
            )
        };
        let lines = timeline.clips.iter().enumerate().map(moment).collect();
        self.say_block(self.wording.say(heading, &[]), lines);
    }

    fn shorts(&mut self, Shorts { shorts, missing, .. }: &Shorts) {
        if *missing > 0 {
            self.say("shorts.fewer", &[("count", &shorts.len()), ("wanted", &(shorts.len() + missing))]);
        }
        let lines = shorts
            .iter()
            .map(|short| self.moment(short.number, self.place(&short.source, short.span), &short.reasons, &short.said));
        self.say_block(self.wording.say("shorts", &[]), lines.collect());
    }

    fn moment(&self, number: usize, place: String, reasons: &[Reason], said: &str) -> String {
        let reasons = self.wording.list(reasons.iter().map(|reason| self.wording.name("reason", reason, &[])));
        let line = format!("{number}. {place}  {reasons}").trim_end().to_owned();
        if said.is_empty() { line } else { format!("{line}\n   {}", self.quote(said)) }
    }

    fn flaws(&mut self, selected: &Selected) {
        let mut flaws: Vec<_> = selected.left_out.iter().enumerate().collect();
        flaws.sort_by(|(_, a), (_, b)| {
            (a.flawed.flaw.cmp(&b.flawed.flaw)).then(b.flawed.span.length().total_cmp(&a.flawed.span.length()))
        });
        flaws.truncate(MOST_LEFT_OUT);
        flaws.sort_by_key(|(position, _)| *position);
        let parts = flaws.iter().map(|(_, part)| {
            self.remark(&self.place(&part.source, part.flawed.span), self.wording.name("flaw", &part.flawed.flaw, &[]))
        });
        self.say_list("left_out", parts.collect::<Vec<_>>());
    }
}
