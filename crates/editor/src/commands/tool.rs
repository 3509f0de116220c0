//! Runs a command as a tool: reads the timeline from the log, lets the command change it, and returns the difference.

use std::borrow::Cow;
use std::marker::PhantomData;
use std::path::PathBuf;

use clipwright_harness::{Effect, Output, ToolContext, ToolError, TypedTool, async_trait};
use clipwright_media::footage::{FileOrder, timeline_of};
use clipwright_messages::{Message, message};
use clipwright_timeline::{EditLog, Timeline};
use schemars::transform::{RecursiveTransform, Transform};
use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::de::Error as _;
use serde::{Deserialize, Deserializer};
use serde_json::{Map, Value, json};

use super::{Command, ExportVideo, TimelineView, export, transcribe};
use crate::context::{Context, Result, Services};

const VIDEO_PATH: &str = "video_path";

/// The timeline, as one call changes it.
pub(crate) struct Edit {
    /// As the operations so far leave it. If they cannot be read, only a command that needs the timeline fails.
    stored: Result<Option<Timeline>, Message>,
    working: Option<Timeline>,
    operations: Vec<Value>,
}

pub(crate) struct CommandTool<C>(Services, PhantomData<C>);

/// A command's arguments, and `video_path` if it takes one.
pub(crate) struct Arguments<C> {
    video_path: Option<PathBuf>,
    command: C,
}

impl Edit {
    pub(super) fn timeline(&mut self) -> Result<&mut Timeline> {
        if self.working.is_none() {
            self.working = self.stored.clone()?;
        }
        Ok(self.working.as_mut().ok_or_else(|| message!("timeline.none"))?)
    }

    /// The timeline as it was before the command, if there is one.
    pub(super) fn before(&self) -> Option<&Timeline> {
        self.stored.as_ref().ok()?.as_ref()
    }

    /// Starts afresh.
    pub(super) fn open(&mut self, timeline: Timeline) {
        self.jump(EditLog::change(None, &timeline), timeline);
    }

    /// `operation` leads to `timeline`, whatever there was before.
    pub(super) fn jump(&mut self, operation: Value, timeline: Timeline) {
        self.operations.push(operation);
        (self.stored, self.working) = (Ok(Some(timeline)), None);
    }

    /// Gives new clips their ids, and new footage its subtitles.
    pub(super) fn settle(&mut self, context: &Context) -> Result<()> {
        let (Ok(Some(before)), Some(timeline)) = (&self.stored, &mut self.working) else { return Ok(()) };
        timeline.tidy()?;
        let has_new_footage = || !timeline.shown().without(before.shown().iter()).is_empty();
        if timeline.first().subtitles().is_some() && has_new_footage() {
            transcribe::cover(timeline, &[], context)?;
        }
        Ok(())
    }

    fn into_operations(mut self) -> Vec<Value> {
        let changed = self.working.as_ref().filter(|timeline| Some(*timeline) != self.before());
        let change = changed.map(|timeline| EditLog::change(self.before(), timeline));
        self.operations.extend(change);
        self.operations
    }
}

impl<C: Command> CommandTool<C> {
    pub(super) fn new(services: &Services) -> Self {
        Self(services.clone(), PhantomData)
    }

    fn work(Arguments { video_path, command }: Arguments<C>, context: &Context) -> Result<Output<Value>> {
        let mut edit = Edit { stored: context.log().timeline(), working: None, operations: Vec::new() };
        let keeps_timeline = C::ONLY_READS && edit.before().is_some();
        let earlier_clips = TimelineView::clips_of(edit.before().filter(|_| video_path.is_none()));
        if let Some(video) = video_path {
            edit.open(timeline_of(&context.gather(&[video], FileOrder::Given)?.media)?);
        }
        // What this machine cannot render is told before any slow work: as soon as there is a timeline.
        let is_first_step = context.log().latest() == context.call.turn_ends().last().copied().unwrap_or(0);
        let is_checked = is_first_step && context.planned.as_ref().is_some_and(|it| it.earlier.is_some());
        if is_checked && let Some(timeline) = edit.before() {
            export::check_can_render(timeline, context)?;
        }
        let Output { mut content, data, artifacts, images, .. } = command.run(&mut edit, context)?;
        edit.settle(context)?;
        let mut data = if let Value::Object(data) = json!(data) { data } else { Map::new() };
        if !C::ONLY_READS && C::NAME != ExportVideo::NAME {
            let timeline = edit.timeline()?;
            if is_first_step && !is_checked {
                export::check_can_render(timeline, context)?;
            }
            let view = TimelineView::of(timeline, &earlier_clips);
            content = format!("{content} {}", view.summary()).trim_start().to_owned();
            data = Map::deserialize(json!(view)).unwrap_or_default().into_iter().chain(data).collect();
        }
        let operations = if keeps_timeline { Vec::new() } else { edit.into_operations() };
        Ok(Output { content, data: Value::Object(data), operations, artifacts, images })
    }
}

#[async_trait]
impl<C: Command> TypedTool for CommandTool<C> {
    const NAME: &'static str = C::NAME;
    const EFFECT: Effect = C::EFFECT;
    const IS_ON_DEMAND: bool = !C::IS_COMMON;
    /// A stalled child is stopped by the engine; slow work is not.
    const TIMEOUT: Option<std::time::Duration> = None;
    type Args = Arguments<C>;
    type Data = Value;

    async fn run(&self, args: Arguments<C>, call: ToolContext) -> Result<Output<Value>, ToolError> {
        let context = Context::new(self.0.clone(), call);
        let work = move || {
            Self::work(args, &context).map_err(|it| ToolError::new(it.kind, it.message.in_language(context.language)))
        };
        tokio::task::spawn_blocking(work).await.map_err(ToolError::failed)?
    }
}

impl<'de, C: Command> Deserialize<'de> for Arguments<C> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let mut args = Map::deserialize(deserializer)?;
        let video_path = if C::TAKES_VIDEO { args.shift_remove(VIDEO_PATH) } else { None }.unwrap_or_default();
        let video_path = serde_json::from_value(video_path).map_err(D::Error::custom)?;
        Ok(Self { video_path, command: serde_json::from_value(Value::Object(args)).map_err(D::Error::custom)? })
    }
}

impl<C: Command> JsonSchema for Arguments<C> {
    fn schema_name() -> Cow<'static, str> {
        C::schema_name()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        let mut schema = C::json_schema(generator);
        let description = match C::ONLY_READS {
            true => "Read this video, and not the timeline.",
            false => "Start a new timeline from this video or recording.",
        };
        let video = json!({"description": description, "type": ["string", "null"]});
        let own = schema.remove("properties").and_then(|own| Map::deserialize(own).ok()).unwrap_or_default();
        let all = C::TAKES_VIDEO.then(|| (VIDEO_PATH.to_owned(), video)).into_iter().chain(own);
        schema.insert("properties".to_owned(), Value::Object(all.collect()));
        RecursiveTransform(without_the_obvious).transform(&mut schema);
        schema
    }
}

/// Rust's kinds of number and empty defaults are a seventh of a schema, and tell a model nothing.
fn without_the_obvious(schema: &mut Schema) {
    let is_empty = |default: &Value| [json!(null), json!(false), json!([])].contains(default);
    if let Some(keywords) = schema.as_object_mut() {
        keywords.retain(|keyword, value| keyword != "format" && !(keyword == "default" && is_empty(value)));
    }
}
