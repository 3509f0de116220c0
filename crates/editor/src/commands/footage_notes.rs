//! Tells the user what an export found in the footage.

use clipwright_media::export::{AlternativeTracks, FilePart, FootageNotes};
use clipwright_messages::{Message, message};
use clipwright_timeline::file_name;

use super::Reply;
use crate::reply::place_in;

const MOST_NAMED_DAMAGE: usize = 10;

pub(super) fn part_in_words(part: &FilePart) -> Message {
    place_in(Some(&part.path), part.span)
}

pub(super) fn damage_in_words(notes: &FootageNotes) -> Option<Message> {
    let mut parts: Vec<_> = notes.damaged.iter().take(MOST_NAMED_DAMAGE).map(part_in_words).collect();
    let count = notes.damaged.len() - parts.len();
    parts.extend((count > 0).then(|| message!("damaged.more", count)));
    (!parts.is_empty()).then(|| message!("damaged", parts))
}

pub(super) fn tell_unheard_sound(notes: &FootageNotes, reply: &mut Reply<'_>) {
    reply.say_files("undecodable_sound", &notes.undecodable_sound);
    for AlternativeTracks { path, tracks } in &notes.alternative_tracks {
        let numbers: Vec<_> = tracks.iter().copied().map(Message::verbatim).collect();
        reply.say(message!("alternative_tracks", name = file_name(path), numbers, first = tracks[0]));
    }
}
