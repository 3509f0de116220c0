//! `align_recordings`.

use std::path::PathBuf;

use clipwright_harness::Output;
use clipwright_media::export::FilePart;
use clipwright_media::sound::{Pairing, Search, each_alone, pairings, synced_timeline};
use clipwright_messages::message;
use clipwright_timeline::{Kind, Source, file_name};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::footage_notes::part_in_words;
use super::{Command, Context, Edit, Reply, Result, Stage};

/// Finds which of the timeline's files were recorded at the same time, by their sound, and plays them together: the
/// best camera's picture with the best sound. If any were, it starts the timeline afresh, so call it right after
/// `concat_videos`.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct AlignRecordings {
    /// The user says that the files belong together: look harder, and fail if none do.
    pub(crate) required: bool,
    /// Fail if a recording with no picture matches none of the videos, since it would play over a blank frame.
    pub(crate) refuse_stray_sound: bool,
    /// The user has said not to, so the plan leaves it out.
    #[serde(skip)]
    pub(crate) is_declined: bool,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Aligned {
    pub(crate) aligned: Vec<Pairing>,
    /// The files that stay on the timeline by themselves.
    pub(crate) unmatched: Vec<PathBuf>,
    /// What was recorded while no camera ran, or by a second camera while nobody spoke.
    pub(crate) left_out: Vec<FilePart>,
}

impl Command for AlignRecordings {
    const NAME: &'static str = "align_recordings";
    const STAGE: Stage = Stage::Align;
    type Data = Aligned;

    fn is_work(&self) -> bool {
        !self.is_declined
    }

    fn run(self, edit: &mut Edit, context: &Context) -> Result<Output<Aligned>> {
        let sources = each_alone(edit.timeline()?);
        let open = |source: &Source| {
            context.reopen(&source.path, &source.digest)?;
            Ok(context.analyzer.open_source(source, &context.job)?)
        };
        let files: Vec<_> = sources.iter().map(open).collect::<Result<_>>()?;
        let search = if self.required { Search::Thorough } else { Search::Opportunistic };
        let events = context.analyzer.align(&files, search, &context.job)?;
        if !events.is_empty() {
            let synced = synced_timeline(edit.timeline()?, &sources, &files, &events)?;
            edit.open(synced);
        } else if self.required {
            return Err(message!("align.no_match").into());
        }
        // Only after aligning is a recording with no picture known to be no video's sound.
        let (sounds, pictures): (Vec<_>, Vec<_>) =
            edit.timeline()?.sources().iter().partition(|it| it.kind == Kind::Sound);
        if let Some(stray) = sounds.first().filter(|_| self.refuse_stray_sound && !pictures.is_empty()) {
            return Err(message!("align.stray_sound", path = &stray.path).into());
        }
        let path = |file: usize| sources[file].path.clone();
        let is_unmatched = |file: &usize| !events.iter().any(|event| event.files.contains(file));
        let left_out = events.iter().flat_map(|event| &event.left_out);
        let data = Aligned {
            aligned: events.iter().flat_map(|event| pairings(event, &sources)).collect(),
            unmatched: (0..files.len()).filter(is_unmatched).map(path).collect(),
            left_out: left_out.map(|(file, span)| FilePart { path: path(*file), span: *span }).collect(),
        };
        let (aligned, unmatched) = (data.aligned.len(), data.unmatched.len());
        Ok(Output::new(format!("Aligned {aligned} recording(s); {unmatched} file(s) match no other."), data))
    }

    fn reply(&self, data: &Value, reply: &mut Reply<'_>) -> serde_json::Result<()> {
        let Aligned { aligned, unmatched, left_out } = Aligned::deserialize(data)?;
        if aligned.is_empty() {
            return Ok(());
        }
        reply.footage = reply.cut.duration;
        reply.has_several_files = reply.cut.clips.windows(2).any(|pair| pair[0].source != pair[1].source);
        for pairing in aligned {
            let (name, with, offset) =
                (file_name(pairing.path), file_name(pairing.with), format!("{:+.3}", pairing.offset));
            reply.say(match pairing.is_heard {
                true => message!("aligned.heard", name, with, offset),
                false => message!("aligned", name, with, offset),
            });
        }
        reply.say_files("aligned.unmatched", &unmatched);
        reply.say_list("aligned.left_out", left_out.iter().map(part_in_words));
        Ok(())
    }
}
