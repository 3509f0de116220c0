//! The user's standing preferences: what the rules read in one, and how they fill what a request leaves open.

mod room;

use std::collections::BTreeMap;

use clipwright_harness::{MemoryKind, Recollection};
use clipwright_media::render::Preset;
use clipwright_memory::{Meaning, Trade};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

pub(crate) use self::room::Room;
use self::room::TABLE;
use crate::request::{Reading, read};
use crate::wishes::{CaptionWishes, SoundWishes};
use crate::{Brief, Editing, Order, plan};

const GLOSSARY: &str = "/captions/glossary";

/// The value of each field of a brief that is set, by its JSON pointer. Each term of the glossary is a field.
type Settings = BTreeMap<String, Value>;

/// What became of a preference in one turn.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Heeded {
    pub text: String,
    pub how: How,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum How {
    Applied,
    /// The request or a newer preference overrides the rest.
    InPart,
    /// The rules cannot read it.
    Unread,
    /// The rules cannot read it, and the model that filled the brief was told it.
    PassedOn,
}

impl Trade for Editing {
    fn meaning(&self, wish: &str) -> Meaning {
        let Reading { mut brief, doubts } = read(wish, &[]);
        if !TABLE.adding.iter().any(|word| wish.to_lowercase().contains(word)) {
            brief.subtitles.take_if(|is_on| *is_on && brief.captions != CaptionWishes::default());
            brief.music.take_if(|_| brief.mood.is_some());
        }
        // A length is that of highlights, and asks for none. A logo is a file of one request.
        brief.highlight &= brief.length.is_none();
        brief.effects.watermark.take_if(|is_on| {
            *is_on && brief.effects.watermark_corner.is_some() && brief.effects.watermark_text.is_none()
        });
        let needs_a_logo = brief.effects.watermark == Some(true) && brief.effects.watermark_text.is_none();
        brief.export.render.take_if(|renders| *renders);
        let settings = settings_of(&brief);
        match () {
            () if !doubts.is_empty() || settings.is_empty() => Meaning::Unknown,
            () if !needs_a_logo && settings.keys().all(|field| Room::ALL.has(field)) => Meaning::Lasting(settings),
            () => Meaning::Job,
        }
    }

    fn asks_for_work(&self, wish: &str) -> bool {
        let Reading { brief, doubts } = read(wish, &[]);
        doubts.is_empty() && brief.asks_for_work()
    }
}

impl Order {
    /// `recalled` has the oldest first. A preference counts as applied only if the plan differs without it.
    pub(crate) fn preferring(self, recalled: &[Recollection], room: Room) -> Self {
        let asked = Self { preferred: Settings::new(), preferences: Vec::new(), ..self };
        let preferences = recalled.iter().filter(|recalled| recalled.kind == MemoryKind::Preference);
        let wishes: Vec<_> = preferences.map(|preference| (preference, wishes_of(preference))).collect();
        let without = |left_out: &dyn Fn(usize) -> bool| {
            let others = wishes.iter().enumerate().filter(|(index, _)| !left_out(*index));
            asked.filled(others.flat_map(|(_, (_, settings))| settings.clone()).collect(), room)
        };
        let steps = |order: &Self| plan::for_order(order).ok().map(|plan| json!(plan.steps));
        let mut order = if wishes.is_empty() { asked.clone() } else { without(&|_| false) };
        let has_music = order.brief.clone().with_defaults().music == Some(true);
        for (index, (preference, settings)) in wishes.iter().enumerate() {
            let standing = settings_of(&order.brief);
            let how = match settings.iter().all(|(field, value)| standing.get(field) == Some(value)) {
                _ if settings.is_empty() => How::Unread,
                // The mood that it names may be the usual one.
                true if settings.contains_key("/mood") && order.preferred.contains_key("/mood") && has_music => {
                    How::Applied
                }
                _ if steps(&without(&|other| other == index)) == steps(&order) => continue,
                true => How::Applied,
                false => How::InPart,
            };
            order.preferences.push(Heeded { text: preference.text.clone(), how });
        }
        order
    }

    /// The brief as the requests alone made it, so that a preference which is forgotten does not live on in a session.
    pub(crate) fn as_asked(&self) -> Brief {
        let (mut brief, unset) = (json!(self.brief), json!(Brief::default()));
        for (field, value) in &self.preferred {
            match brief.pointer_mut(if field.starts_with(GLOSSARY) { GLOSSARY } else { field }) {
                Some(Value::Array(terms)) if field.starts_with(GLOSSARY) => terms.retain(|term| term != value),
                Some(set) => *set = unset.pointer(field).cloned().unwrap_or_default(),
                None => {}
            }
        }
        serde_json::from_value(brief).unwrap_or_else(|_| self.brief.clone())
    }

    fn filled(&self, mut wished: Settings, room: Room) -> Self {
        let (asked, said) = (&self.brief, settings_of(&self.brief));
        let will_have = |field: &str| said.get(field).or(wished.get(field)).is_some_and(|value| *value != false);
        let is_reshaped =
            asked.reshapes() || will_have("/shape") || wished.get("/export/preset") == Some(&json!(Preset::Douyin));
        let is_marked = will_have("/effects/watermark");
        wished.retain(|field, _| match field.as_str() {
            _ if !room.has(field) => false,
            "/mood" if room.mood => true,
            _ if said.contains_key(field) => false,
            "/length" => asked.highlight,
            "/shape" => asked.export.preset != Some(Preset::Douyin),
            "/fit" => is_reshaped,
            "/effects/watermark_corner" => is_marked,
            "/effects/watermark_text" => is_marked && self.given.logos.is_empty(),
            "/captions/language" | "/captions/bilingual" => {
                asked.captions.language.is_none() && asked.captions.bilingual.is_none()
            }
            "/sound/mute" => asked.sound == SoundWishes::default(),
            _ => true,
        });
        let mut brief = json!(asked);
        for (field, value) in &wished {
            match brief.pointer_mut(if field.starts_with(GLOSSARY) { GLOSSARY } else { field }) {
                Some(Value::Array(terms)) if field.starts_with(GLOSSARY) => terms.push(value.clone()),
                Some(unset) => *unset = value.clone(),
                None => {}
            }
        }
        serde_json::from_value(brief)
            .map_or_else(|_| self.clone(), |brief| Self { brief, preferred: wished, ..self.clone() })
    }
}

/// Empty if the rules cannot apply it.
pub(crate) fn wishes_of(recalled: &Recollection) -> Settings {
    match Editing.meaning(&recalled.gist) {
        Meaning::Lasting(settings) => settings,
        Meaning::Job | Meaning::Unknown => Settings::new(),
    }
}

fn settings_of(brief: &Brief) -> Settings {
    fn differences(field: String, value: &Value, unset: &Value) -> Vec<(String, Value)> {
        match value {
            _ if value == unset => Vec::new(),
            Value::Object(fields) if unset.is_object() => fields
                .iter()
                .flat_map(|(name, value)| differences(format!("{field}/{name}"), value, &unset[name]))
                .collect(),
            Value::Array(terms) if field == GLOSSARY => {
                terms.iter().map(|term| (format!("{field}/{}", term["spelling"]), term.clone())).collect()
            }
            _ => vec![(field, value.clone())],
        }
    }
    let unset = Brief { language: brief.language, ..Brief::default() };
    differences(String::new(), &json!(brief), &json!(unset)).into_iter().collect()
}

#[cfg(test)]
mod tests;
