//! `add_transitions` and `remove_layers`.

use clipwright_harness::Output;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Command, Context, Edit, Result, Stage};

/// Puts a dissolve at every join.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct AddTransitions {}

/// Takes subtitles, music or transitions off the timeline. With none of them set, it only lists all of the clips.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct RemoveLayers {
    /// Their style and corrections are kept for when they come back.
    pub(crate) subtitles: bool,
    pub(crate) music: bool,
    pub(crate) transitions: bool,
}

impl Command for AddTransitions {
    const NAME: &'static str = "add_transitions";
    const IS_QUICK: bool = true;
    const STAGE: Stage = Stage::Adjust;
    type Data = ();

    fn run(self, edit: &mut Edit, _: &Context) -> Result<Output<()>> {
        edit.timeline()?.set_dissolves(true);
        Ok(Output::new("", ()))
    }
}

impl Command for RemoveLayers {
    const NAME: &'static str = "remove_layers";
    const IS_QUICK: bool = true;
    const STAGE: Stage = Stage::Adjust;
    type Data = Option<super::TimelineView>;

    fn is_work(&self) -> bool {
        false
    }

    fn run(self, edit: &mut Edit, _: &Context) -> Result<Output<Self::Data>> {
        let timeline = edit.timeline()?;
        for sequence in &mut timeline.sequences {
            sequence.shows_subtitles = if self.subtitles { Some(false) } else { sequence.shows_subtitles };
            sequence.set_music(sequence.music().filter(|_| !self.music).cloned());
        }
        if self.transitions {
            timeline.set_dissolves(false);
        }
        Ok(Output::new("", (self == Self::default()).then(|| super::TimelineView::of(timeline, &Default::default()))))
    }
}
