//! Keeps open the decoders that the present frame needs, and the next one.
//!
//! So memory does not grow with the number of cuts, and the encoder never waits for a decoder to start.

use std::collections::VecDeque;
use std::ops::Range;

use clipwright_timeline::Format;
use clipwright_timeline::camera::Camera;
use clipwright_timeline::plan::{Footage, Grade};

use super::preset::Encoding;
use super::schedule::{self, DecodeTask};
use super::{Damage, Render, grade};
use crate::ffmpeg::Call;
use crate::picture::{Fitting, Frame, Frames};
use crate::{Job, Result};

const MOST_THREADS: usize = 16;

pub(super) struct Decoders<'a> {
    render: Render<'a>,
    job: &'a Job,
    /// The camera of each source, if one crops it.
    cameras: Vec<Option<Camera>>,
    /// Each grade of the plan, and its filters.
    grades: Vec<(&'a Grade, String)>,
    waiting: VecDeque<DecodeTask<'a>>,
    open: Vec<Decoder<'a>>,
    damage: Vec<Damage>,
}

struct Decoder<'a> {
    task: DecodeTask<'a>,
    frames: Frames<'a>,
    /// The request's frame that is decoded next.
    next: i64,
    /// The request's frames that are still to be shown.
    shown: std::iter::Flatten<std::vec::IntoIter<Range<i64>>>,
}

impl<'a> Decoders<'a> {
    pub(super) fn new(render: Render<'a>, format: Format, job: &'a Job) -> Result<Self> {
        let Render { engine, plan, sources, folder, .. } = render;
        let cameras = engine.cameras_over(&plan.followed_spans, plan.format, sources, job)?;
        let tasks = schedule::tasks(plan, format, |source| sources[source].is_photo());
        let mut grades: Vec<(&Grade, String)> = Vec::new();
        for Footage { grade, .. } in tasks.iter().map(|task| task.footage) {
            if grades.iter().all(|(known, _)| *known != grade) {
                grades.push((grade, grade::filters(grade, grades.len(), folder, job)?));
            }
        }
        Ok(Self { render, job, cameras, grades, waiting: tasks.into(), open: Vec::new(), damage: Vec::new() })
    }

    /// Decodes all footage of this frame of the plan. Every frame must be asked for, in order.
    pub(super) fn advance_to(&mut self, frame: i64) -> Result<()> {
        self.close_before(frame);
        while self.open.last().is_none_or(|last| last.task.frames.start <= frame) {
            let Some(task) = self.waiting.pop_front() else { break };
            self.open.push(self.start(task)?);
        }
        self.open.iter_mut().filter(|decoder| decoder.task.frames.contains(&frame)).try_for_each(Decoder::advance)
    }

    /// The layer's picture at the frame that was advanced to.
    pub(super) fn picture_of(&self, footage: &Footage) -> &Frame {
        let decoder = self.open.iter().find(|decoder| decoder.task.runs.contains(&footage.run));
        decoder.expect("all footage is scheduled").frames.current()
    }

    /// Stops the decoders, and gives the damage in what they showed.
    pub(super) fn finish(mut self) -> Vec<Damage> {
        self.close_before(i64::MAX);
        self.damage
    }

    fn close_before(&mut self, frame: i64) {
        for Decoder { task, frames, .. } in self.open.extract_if(.., |decoder| decoder.task.frames.end <= frame) {
            self.damage.extend(Damage::within(task.footage.source, frames.damage().into_iter(), &task.spans()));
        }
    }

    fn start(&self, task: DecodeTask<'a>) -> Result<Decoder<'a>> {
        let (Render { sources, target, folder, .. }, footage, request) = (self.render, task.footage, task.request);
        let (media, format) = (&sources[footage.source], request.format);
        let video = media.picture()?;
        let fitting = Fitting::new(video, &task.spans(), request, footage.fit, self.cameras[footage.source].as_ref());
        let grade = self.grades.iter().find(|(grade, _)| **grade == footage.grade).map_or("", |(_, filters)| filters);
        let (shortcuts, scaler) = match Encoding::of(target.preset).is_draft {
            true => (&["-skip_loop_filter", "all"][..], "area"),
            false => (&[][..], "bicubic"),
        };
        let mut call = Call::ffmpeg()?.works_in(folder).args(shortcuts);
        // Unless a decoder has more to do than the encoder, half of the cores keep it ahead; more only add overhead.
        if video.width * video.height <= format.width * format.height && request.speed <= 1.0 {
            let cores = std::thread::available_parallelism().map_or(1, usize::from);
            call = call.args(["-threads", &cores.div_ceil(2).min(MOST_THREADS).to_string()]);
        }
        let frames = Frames::to_render(call, media, request, &fitting, grade, scaler, self.job)?;
        Ok(Decoder { frames, next: 0, shown: task.shown.clone().into_iter().flatten(), task })
    }
}

impl Decoder<'_> {
    /// Decodes up to the next frame that is shown. The last one stays.
    fn advance(&mut self) -> Result<()> {
        let Some(wanted) = self.shown.next() else { return Ok(()) };
        for _ in std::mem::replace(&mut self.next, wanted + 1)..=wanted {
            self.frames.next_frame()?;
        }
        Ok(())
    }
}
