//! A brief together with the files that it applies to, and the questions that come before one.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use clipwright_harness::policy::Earlier;
use clipwright_harness::{Recollection, Request};
use clipwright_media::render::{Container, Preset};
use clipwright_timeline::file_name;
use serde::{Deserialize, Serialize};

use crate::given::{Given, Kinds};
use crate::job::Options;
use crate::plan::mood_of;
use crate::preferences::Room;
use crate::request::{Doubt, Framing, Reading, read_answer, read_for};
use crate::wishes::{ExportWishes, Transcript};
use crate::wording::Wording;
use crate::{Brief, Choice, Heeded, Language, LastCut, Tempo, WeightedRange};

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Order {
    #[serde(flatten)]
    pub brief: Brief,
    pub footage: Vec<PathBuf>,
    pub has_folder: bool,
    /// Whether the request names the footage in this order. If not, events keep theirs.
    pub is_in_order: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub given: Given,
    /// Whether the timeline has subtitles from an earlier turn, which must cover whatever comes onto it.
    pub has_subtitles: bool,
    /// Whether the brief applies to the timeline as it stands, and not to the footage anew.
    pub is_on_timeline: bool,
    /// Only on a timeline, and where a highlight or a montage made it.
    #[serde(skip_serializing_if = "is_default")]
    pub choice: Option<Choice>,
    /// A track or a folder of them. Without one, music is composed.
    pub library: Option<PathBuf>,
    /// How often other music was asked for.
    pub music_variation: usize,
    /// The tempo that a highlight keeps, if other music has been asked for since it was cut.
    #[serde(skip_serializing_if = "is_default")]
    pub cut_to: Option<Tempo>,
    /// The moments of the highlight that was given a new length.
    #[serde(skip_serializing_if = "is_default")]
    pub seen: Vec<WeightedRange>,
    /// Known once the order has been carried out.
    #[serde(skip)]
    pub last_cut: Option<LastCut>,
    /// A model's opinion of the candidate moments.
    pub favoured: Vec<WeightedRange>,
    /// Why the model gave none.
    pub ranking_fault: Option<String>,
    /// The fields of the brief that preferences filled, by their JSON pointers.
    #[serde(skip_serializing_if = "is_default")]
    pub preferred: BTreeMap<String, serde_json::Value>,
    /// Those that the reply names.
    #[serde(skip_serializing_if = "is_default")]
    pub preferences: Vec<Heeded>,
}

/// An order that lacks only what the request says.
pub(crate) struct Draft {
    /// Those that this request names.
    files: Vec<PathBuf>,
    kinds: Kinds,
    is_in_order: bool,
    music: Option<PathBuf>,
    /// What a request with no footage of its own goes on from.
    earlier: Option<Order>,
    /// Or else the files of a turn that did nothing with them.
    waiting: Options,
    /// The kind of file that the user named as the output, if they named one. `None` within it is a text or a timeline.
    output: Option<Option<Container>>,
    recalled: Vec<Recollection>,
}

impl Order {
    /// By the rules. The error is a question for the user.
    pub(crate) fn read(request: &Request, answers: &[String], earlier: Earlier<Self>) -> Result<Self, String> {
        let draft = Draft::new(request, earlier);
        let framing = draft.framing();
        let read_with = |names: &[&str]| {
            let first = read_for(framing, &request.text, names);
            answers.iter().fold(first, |reading, answer| read_answer(framing, &reading, answer, names))
        };
        let names: Vec<_> = draft.files().iter().map(file_name).collect();
        let mut reading = read_with(&names.iter().map(String::as_str).collect::<Vec<_>>());
        // Among several recordings, names can only give their order. Any other use of them is asked about.
        let mut footage = draft.files();
        Given::take(&mut footage, &draft.kinds, &mut reading.brief.clone());
        footage.retain(|path| !draft.kinds.is_sound(path) || reading.brief.music != Some(true));
        let has_times = !reading.brief.keep.is_empty() || !reading.brief.remove.is_empty();
        let is_plain = !has_times && footage.iter().all(|path| mention(request, path).is_some());
        if footage.len() > 1 && !is_plain && reading.brief.sound.align != Some(true) {
            let others = names.iter().filter(|name| footage.iter().all(|path| file_name(path) != **name));
            reading = read_with(&others.map(String::as_str).collect::<Vec<_>>());
        }

        let Reading { mut brief, doubts } = reading;
        // A bare "20s" is in no language, so the earlier one stands.
        let has_words = request.text.chars().filter(char::is_ascii_alphabetic).count() > 3;
        if let Some(earlier) = draft.earlier_brief().filter(|_| brief.language == Language::English && !has_words) {
            brief.language = earlier.language;
        }
        let wording = Wording::of(brief.language);
        if !doubts.is_empty() {
            return Err(question(&doubts, wording));
        }
        draft.order(brief).ok_or_else(|| wording.say("ask.what", &[]))
    }
}

impl Draft {
    pub(crate) fn new(request: &Request, earlier: Earlier<Order>) -> Self {
        let Options { footage: mut files, kinds, music, destination } = Options::of(request);
        let output = destination.filter(|destination| destination.is_named).map(|named| Container::of(&named.video));
        let (earlier, mut waiting) = match earlier {
            Earlier::Files(requests) => {
                (None, requests.iter().map(Options::of).find(|options| !options.footage.is_empty()).unwrap_or_default())
            }
            Earlier::Brief(order) => (Some(order), Options::default()),
            Earlier::FreeWork { brief, before, since } => {
                (Some(Order::after_free_work(brief, before, since)), Options::default())
            }
        };
        let kinds = kinds.with(waiting.kinds.clone());
        let footage = if files.is_empty() { &mut waiting.footage } else { &mut files };
        let mut recordings = footage.clone();
        Given::take(&mut recordings, &kinds, &mut Brief::default());
        let is_in_order = recordings.iter().all(|path| mention(request, path).is_some());
        if is_in_order {
            footage.sort_by_key(|path| mention(request, path));
        }
        Self { files, kinds, is_in_order, music, earlier, waiting, output, recalled: request.recalled.clone() }
    }

    /// All that the request could speak of.
    pub(crate) fn files(&self) -> Vec<PathBuf> {
        let earlier = self.earlier.as_ref().map_or(&self.waiting.footage, |order| &order.footage);
        if self.files.is_empty() { earlier.clone() } else { self.files.clone() }
    }

    pub(crate) fn earlier_brief(&self) -> Option<&Brief> {
        let mut footage = self.files.clone();
        Given::take(&mut footage, &self.kinds, &mut Brief::default());
        self.earlier.as_ref().filter(|_| footage.is_empty()).map(|order| &order.brief)
    }

    fn framing(&self) -> Framing {
        let mut footage = self.files();
        let given = Given::take(&mut footage, &self.kinds, &mut Brief::default());
        footage.retain(|path| !self.kinds.is_sound(path));
        let earlier = self.earlier.as_ref().filter(|_| self.earlier_brief().is_some());
        let is_reframed = earlier.is_some_and(|order| order.is_on_timeline || order.brief.reshapes());
        let has_folder = footage.iter().any(|path| self.kinds.folders.contains(path));
        if is_reframed || !given.timelines.is_empty() {
            Framing::Chosen
        } else if footage.len() > 1 || has_folder || earlier.is_some_and(|order| order.has_folder) {
            // A follow-up can take off the bars that mixed shapes brought.
            if earlier.is_some() { Framing::Chosen } else { Framing::Mixed }
        } else {
            Framing::Own
        }
    }

    /// A request that names footage starts afresh, and one that names none goes on from what was earlier. `None` if it
    /// asks for nothing.
    pub(crate) fn order(self, mut asked: Brief) -> Option<Order> {
        let Self { files: mut footage, kinds, is_in_order, mut music, mut earlier, waiting, output, recalled } = self;
        let mut given = Given::take(&mut footage, &kinds, &mut asked);
        if footage.is_empty() && given.timelines.is_empty() {
            (footage, music) = (waiting.footage, music.or(waiting.music));
            given = given.over(Given::take(&mut footage, &kinds, &mut asked));
        }
        // With a timeline, other files only say where its media is.
        footage.retain(|path| given.timelines.is_empty() || kinds.is_sound(path));
        // The last sound file is the music, if that leaves something to edit, or to align.
        let goes_on = footage.len() == 1 && (earlier.is_some() || !given.timelines.is_empty());
        let others = footage.len().saturating_sub(1) + usize::from(goes_on);
        let wants_music = asked.music.unwrap_or(asked.montage) && others > usize::from(asked.sound.align == Some(true));
        let last_sound =
            footage.iter().rposition(|path| kinds.is_sound(path)).filter(|_| wants_music && music.is_none());
        music = music.or_else(|| last_sound.map(|index| footage.remove(index)));
        asked.music = asked.music.or(music.as_ref().map(|_| true));
        let is_in_order = is_in_order || asked.join;
        let has_folder = footage.iter().any(|path| kinds.folders.contains(path));
        let order = Order { brief: asked, footage, has_folder, is_in_order, given, library: music, ..Order::default() };
        if let Some(earlier) = earlier.as_mut().filter(|_| output.flatten().is_some_and(Container::is_movie)) {
            earlier.brief.export.preset.take_if(|preset| matches!(preset, Preset::Gif | Preset::Audio));
        }
        let earlier = earlier.filter(|_| order.footage.is_empty() && order.given.timelines.is_empty());
        let on_timeline = Room::on_timeline(&order.brief, earlier.as_ref());
        let order = match earlier {
            Some(earlier) => order.after(earlier),
            None => (order.brief.asks_for_work() || !order.given.timelines.is_empty()).then_some(order),
        }?;
        let is_fresh = !order.is_on_timeline && order.given.timelines.is_empty();
        let room = if is_fresh { Room::afresh(&order, &kinds, output) } else { on_timeline };
        Some(order.preferring(&recalled, room))
    }
}

impl Order {
    /// This order as a follow-up. `None` if it changes nothing.
    fn after(self, mut earlier: Self) -> Option<Self> {
        let Self { brief: asked, given, library, .. } = self;
        (asked != Brief { language: asked.language, ..Brief::default() }).then_some(())?;
        let is_on_timeline = earlier.is_on_timeline || asked.points_at_the_cut();
        // These were for one turn, and a plain "export it" asks for the real thing.
        earlier.brief.transcript.take_if(|transcript| *transcript == Transcript::Export);
        earlier.brief.export.render = None;
        earlier.brief.export.preset.take_if(|preset| *preset == Preset::Preview && asked.export.render == Some(true));
        let standing = earlier.brief.clone().with_defaults();
        let choice = Choice::after(earlier.choice, &standing).filter(|_| is_on_timeline);
        let needs_new_music = asked.length.is_some() && choice.is_some_and(|choice| choice.has_music);
        // Cut to another tempo, a highlight would be another video. A montage must follow its beat.
        let cuts_anew = is_on_timeline || asked.highlight || asked.montage || !asked.effects.speed.is_empty();
        let changes_music = asked.music.is_some() || asked.mood.is_some() || asked.other_music;
        let keeps_cuts = standing.highlight && !cuts_anew && (changes_music || earlier.cut_to.is_some());
        let (tempo, moments) = earlier.last_cut.take().map(|cut| (cut.tempo, cut.moments)).unzip();
        let seen = match (is_on_timeline, asked.highlight) {
            (false, false) => std::mem::take(&mut earlier.seen),
            (false, true) if asked.length.is_some() => moments.unwrap_or_default(),
            _ => Vec::new(),
        };
        Some(Self {
            is_on_timeline,
            choice,
            cut_to: tempo.filter(|_| keeps_cuts),
            seen,
            has_subtitles: asked.subtitles.or(standing.subtitles).unwrap_or(earlier.has_subtitles),
            given: if is_on_timeline { given } else { given.over(earlier.given.clone()) },
            library: library.or(earlier.library.clone().filter(|_| asked.music != Some(false))),
            music_variation: earlier.music_variation + usize::from(asked.other_music),
            // Only a request about the cut itself has the moments ranked again.
            favoured: if asked.highlight { Vec::new() } else { earlier.favoured.clone() },
            ranking_fault: None,
            brief: match is_on_timeline {
                true => Brief {
                    music: asked.music.or(needs_new_music.then_some(true)),
                    mood: asked.mood.or(Some(mood_of(&standing))),
                    export: ExportWishes {
                        preset: asked.export.preset.or(standing.export.preset),
                        timelines: if asked.export.timelines.is_empty() {
                            standing.export.timelines
                        } else {
                            asked.export.timelines.clone()
                        },
                        ..asked.export.clone()
                    },
                    // The timeline already has whatever shape an earlier preset gave it.
                    shape: asked
                        .clone()
                        .with_defaults()
                        .shape
                        .or(standing.shape)
                        .filter(|_| asked.reshapes() || standing.export.preset == Some(Preset::Douyin)),
                    ..asked
                },
                false => earlier.as_asked().updated_by(asked),
            },
            ..earlier
        })
    }
}

/// Where the request names this file.
fn mention(request: &Request, path: &Path) -> Option<usize> {
    let (text, name) = (request.text.to_lowercase(), file_name(path).to_lowercase());
    let is_in_a_name = |character: char| character.is_ascii_alphanumeric() || "_-".contains(character);
    text.match_indices(&name).map(|(at, _)| at).find(|at| !text[..*at].ends_with(is_in_a_name))
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

fn question(doubts: &[Doubt], wording: &Wording) -> String {
    let lines = doubts.iter().map(|doubt| wording.name("doubt", &doubt.kind, &[("clause", &doubt.clause)]));
    lines.chain([wording.say("ask.reword", &[])]).collect::<Vec<_>>().join("\n")
}
