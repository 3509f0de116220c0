//! `remove_layers`.

use clipwright_harness::Output;
use clipwright_timeline::{Clip, Operation};
use schemars::JsonSchema;
use serde::Deserialize;

use super::{Bench, Result, TimelineView, VideoTool};

/// Takes subtitles, music or transitions off the timeline. With none of them set, it only lists the clips.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(super) struct RemoveLayers {
    subtitles: bool,
    music: bool,
    transitions: bool,
}

impl VideoTool for RemoveLayers {
    const NAME: &'static str = "remove_layers";
    type Data = TimelineView;

    fn run(self, bench: &Bench) -> Result<Output<TimelineView>> {
        let mut edit = bench.edit(None)?;
        let clips = edit.timeline.clips.iter().map(|clip| Clip { dissolve: None, ..clip.clone() }).collect();
        let removals = [
            (self.subtitles, Operation::RemoveSubtitles),
            (self.music, Operation::RemoveMusic),
            (self.transitions, Operation::SetClips { clips }),
        ];
        removals.into_iter().filter(|(is_asked, _)| *is_asked).for_each(|(_, removal)| edit.apply(removal));
        bench.check_can_render(&edit.timeline)?;
        let view = TimelineView::of(&edit.timeline);
        edit.output(view.summary(), view)
    }
}
