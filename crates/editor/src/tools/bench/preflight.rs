//! Checks that this machine can render what the brief asks for, as soon as the footage is open and before any slow work.

use clipwright_media::render::{Preset, Target};
use clipwright_timeline::subtitles::Delivery;
use clipwright_timeline::{Mark, Timeline};
use serde::Deserialize;

use super::{Bench, Result};
use crate::{Brief, Order, plan};

impl Bench {
    /// For the tools that a template's plan begins with. Without a brief it is not known what will be rendered.
    pub(in crate::tools) fn check_can_render(&self, timeline: &Timeline) -> Result<()> {
        let order = self.context.brief().and_then(|order| Order::deserialize(order).ok());
        let Some(order) = order.filter(is_exported) else { return Ok(()) };
        let brief = order.brief.with_defaults();
        let Some(target) = self.target_of(&brief, timeline) else { return Ok(()) };
        Ok(self.engine.check_can_render(timeline, target, burns_text(&brief, timeline), &self.job)?)
    }

    /// `None` if only timelines or subtitles are written.
    fn target_of(&self, brief: &Brief, timeline: &Timeline) -> Option<Target> {
        let destination = self.destination().filter(|destination| destination.renders(brief.export.render))?;
        let target = Target::new(timeline, brief.export.preset.unwrap_or_default(), destination.named_container());
        // Uncut footage can be too long for a GIF that its cut will fit.
        target.or_else(|_| Target::new(timeline, Preset::default(), None)).ok()
    }
}

fn is_exported(order: &Order) -> bool {
    plan::for_order(order).is_ok_and(|plan| plan.steps.iter().any(|step| step.id == plan::EXPORT))
}

/// What the brief leaves unsaid stays as the timeline has it.
fn burns_text(brief: &Brief, timeline: &Timeline) -> bool {
    let (wishes, effects) = (&brief.effects, &timeline.effects);
    let has_subtitles = brief.subtitles.unwrap_or(timeline.subtitles.is_some());
    let delivery = brief.captions.delivery.or(timeline.subtitles.as_ref().map(|captions| captions.delivery));
    let has_titles = wishes.titles.as_ref().map_or(!effects.titles.is_empty(), |titles| !titles.is_empty());
    let had_text_mark = effects.watermark.as_ref().is_some_and(|watermark| matches!(watermark.mark, Mark::Text(_)));
    let has_text_mark = wishes.watermark_text.is_some() || had_text_mark && wishes.watermark.is_none();
    has_subtitles && delivery.unwrap_or_default() == Delivery::Burned || has_titles || has_text_mark
}
