//! Writes the XML of Final Cut Pro 7, which is what Premiere Pro imports.

use std::collections::BTreeMap;
use std::path::Path;

use super::tracks::{self, File, Item, Track};
use super::{Details, url_of, xml};
use crate::{Dissolve, Format, Kind, Rate, Sequence, Timecode, file_name};

struct Writer<'a> {
    rate: Rate,
    rate_element: String,
    /// A file is described where it first appears, and only named after that.
    described: BTreeMap<&'a Path, usize>,
    /// By their file and place, the clips that move together: a picture and each channel of its sound.
    links: BTreeMap<(&'a Path, i64), Vec<ClipId>>,
}

/// A track of this format, which holds the picture or one channel of sound.
struct Lane<'t, 'a> {
    track: &'t Track<'a>,
    /// Among the lanes of its medium, from 1.
    number: usize,
    /// Which of each clip's heard channels it holds, and how many lanes its track has.
    channel: usize,
    channels: usize,
    items: Vec<&'t Item<'a>>,
}

/// Both numbers count from 1.
#[derive(Clone, Copy)]
struct ClipId {
    medium: &'static str,
    lane: usize,
    clip: usize,
}

/// `None` if the format cannot hold the rate: it knows whole rates, and those 0.1% below them.
pub fn to_xmeml(sequence: &Sequence, details: &Details, name: &str) -> Option<String> {
    let Format { width, height, rate } = sequence.format;
    let tracks = tracks::of(sequence, details);
    let lanes = [true, false].map(|is_picture| lanes(&tracks, is_picture));
    let mut links = BTreeMap::<_, Vec<_>>::new();
    for lane in lanes.iter().flatten() {
        for (index, item) in lane.items.iter().enumerate() {
            links.entry((item.file.path, item.at)).or_default().push(lane.id_of(index));
        }
    }
    let mut writer = Writer { rate, rate_element: rate_element(rate)?, described: BTreeMap::new(), links };
    let [picture, sound] = lanes.map(|lanes| lanes.iter().map(|lane| writer.track(lane)).collect::<String>());
    let (name, frames, rate) = (xml(name), sequence.frames(), writer.rate_element);
    Some(format!(
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<!DOCTYPE xmeml>\n<xmeml version=\"4\">\n<sequence id=\"sequence-1\">\n\
         <name>{name}</name><duration>{frames}</duration>{rate}\n<media>\n<video>\n<format><samplecharacteristics>{rate}\
         <width>{width}</width><height>{height}</height><pixelaspectratio>square</pixelaspectratio>\
         <fielddominance>none</fielddominance></samplecharacteristics></format>\n{picture}</video>\n<audio>\n\
         <numOutputChannels>2</numOutputChannels><format><samplecharacteristics><depth>16</depth>\
         <samplerate>48000</samplerate></samplecharacteristics></format>\n{sound}</audio>\n</media>\n</sequence>\n</xmeml>\n"
    ))
}

fn lanes<'t, 'a>(tracks: &'t [Track<'a>], is_picture: bool) -> Vec<Lane<'t, 'a>> {
    let channels_of = |item: &Item<'_>| match is_picture {
        true => usize::from(item.file.kind != Kind::Sound),
        false => item.file.heard_channels().len(),
    };
    let mut lanes = Vec::new();
    for track in tracks.iter().filter(|track| track.is_picture == is_picture) {
        let channels = track.items.iter().map(channels_of).max().unwrap_or(0);
        for channel in 0..channels {
            let items = track.items.iter().filter(|item| channel < channels_of(item)).collect();
            lanes.push(Lane { track, number: lanes.len() + 1, channel, channels, items });
        }
    }
    lanes
}

fn rate_element(rate: Rate) -> Option<String> {
    let base = rate.timebase();
    let is_whole = (rate.per_second() / f64::from(base) - 1.0).abs() < 2e-5;
    let ntsc = if is_whole { "FALSE" } else { rate.is_ntsc().then_some("TRUE")? };
    Some(format!("<rate><timebase>{base}</timebase><ntsc>{ntsc}</ntsc></rate>"))
}

/// The frames before and after the join. A transition starts at it, ends at it, or has it in the middle.
fn reach(dissolve: Option<Dissolve>) -> Option<(i64, i64)> {
    let Dissolve { before, after, .. } = dissolve?;
    Some(if before.min(after) == 0 { (before, after) } else { (before.min(after), before.min(after)) })
}

impl Lane<'_, '_> {
    fn id_of(&self, index: usize) -> ClipId {
        ClipId { medium: if self.track.is_picture { "video" } else { "audio" }, lane: self.number, clip: index + 1 }
    }

    /// Premiere shows such a pair of lanes as one track, and the two halves of a stereo clip on it as one clip.
    fn is_half_of_stereo(&self) -> bool {
        let is_plain = |item: &Item<'_>| item.file.heard_channels().len() == 1 || item.file.channels() == 2;
        self.channels == 2 && self.track.items.iter().all(is_plain)
    }
}

impl std::fmt::Display for ClipId {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "clipitem-{}-{}-{}", self.medium, self.lane, self.clip)
    }
}

impl<'a> Writer<'a> {
    fn track(&mut self, lane: &Lane<'_, 'a>) -> String {
        let joint = |index: usize| {
            let (earlier, later) = (lane.items.get(index.checked_sub(1)?)?, lane.items.get(index)?);
            reach(later.clip.dissolve).filter(|_| earlier.end() == later.at)
        };
        let (mut text, is_stereo) = (String::new(), lane.is_half_of_stereo());
        for (index, item) in lane.items.iter().enumerate() {
            text.extend(joint(index).map(|reach| self.transition(item.at, reach)));
            let (lead, tail) = (joint(index).map(|(before, _)| before), joint(index + 1).map(|(_, after)| after));
            let channels = match (lane.track.is_picture, is_stereo && item.file.heard_channels().len() == 2) {
                (true, _) => "",
                (false, true) => " premiereChannelType=\"stereo\"",
                (false, false) => " premiereChannelType=\"mono\"",
            };
            text += &format!(
                "<clipitem id=\"{}\"{channels}>{}</clipitem>\n",
                lane.id_of(index),
                self.clip(lane, index, lead, tail)
            );
        }
        let enabled = if lane.track.is_on { "TRUE" } else { "FALSE" };
        let pair = is_stereo.then(|| {
            let half = lane.channel;
            format!(" currentExplodedTrackIndex=\"{half}\" totalExplodedTrackCount=\"2\" premiereTrackType=\"Stereo\"")
        });
        format!("<track{}>\n{text}<enabled>{enabled}</enabled>\n</track>\n", pair.unwrap_or_default())
    }

    fn transition(&self, join: i64, (before, after): (i64, i64)) -> String {
        let alignment = match (before, after) {
            (0, _) => "start",
            (_, 0) => "end",
            _ => "center",
        };
        format!(
            "<transitionitem><start>{}</start><end>{}</end><alignment>{alignment}</alignment>{}<effect>\
             <name>Cross Dissolve</name><effectid>Cross Dissolve</effectid><effecttype>transition</effecttype>\
             <mediatype>video</mediatype></effect></transitionitem>\n",
            join - before,
            join + after,
            self.rate_element,
        )
    }

    /// At a transition an edge is written as -1, and the source range takes in the `lead` or the `tail` that it shows.
    fn clip(&mut self, lane: &Lane<'_, 'a>, index: usize, lead: Option<i64>, tail: Option<i64>) -> String {
        let (item, medium) = (lane.items[index], lane.id_of(index).medium);
        let source_track = if lane.track.is_picture { 1 } else { item.file.heard_channels()[lane.channel] + 1 };
        let (start, end) = (lead.map_or(item.at, |_| -1), tail.map_or(item.end(), |_| -1));
        let first = item.retimed(item.clip.start);
        let (from, to) = (first - lead.unwrap_or(0), first + item.clip.frames() + tail.unwrap_or(0));
        let remap = (item.clip.speed != 1.0).then(|| {
            format!(
                "<filter><effect><name>Time Remap</name><effectid>timeremap</effectid><effecttype>motion</effecttype>\
                 <mediatype>{medium}</mediatype><parameter><parameterid>speed</parameterid><name>speed</name>\
                 <value>{}</value></parameter></effect></filter>",
                item.clip.speed * 100.0
            )
        });
        let (file, links) = (self.file(item.file), self.links(item));
        format!(
            "<name>{}</name><enabled>TRUE</enabled><duration>{}</duration>{}\
             <start>{start}</start><end>{end}</end><in>{from}</in><out>{to}</out>{file}\
             <sourcetrack><mediatype>{medium}</mediatype><trackindex>{source_track}</trackindex></sourcetrack>{}{links}",
            xml(&file_name(item.file.path)),
            item.retimed(item.file.frames),
            self.rate_element,
            remap.unwrap_or_default(),
        )
    }

    /// Each clip of a group lists all of them, itself included.
    fn links(&self, item: &Item<'a>) -> String {
        let link = |id: &ClipId| {
            let ClipId { medium, lane, clip } = id;
            format!(
                "<link><linkclipref>{id}</linkclipref><mediatype>{medium}</mediatype><trackindex>{lane}</trackindex>\
                 <clipindex>{clip}</clipindex></link>"
            )
        };
        let group = self.links.get(&(item.file.path, item.at)).filter(|group| group.len() > 1);
        group.into_iter().flatten().map(link).collect()
    }

    fn file(&mut self, file: File<'a>) -> String {
        if let Some(number) = self.described.get(file.path) {
            return format!("<file id=\"file-{number}\"/>");
        }
        let number = self.described.len() + 1;
        self.described.insert(file.path, number);
        let picture = if file.kind == Kind::Sound { "" } else { "<video/>" };
        let sound = file.has_sound.then(|| format!("<audio><channelcount>{}</channelcount></audio>", file.channels()));
        format!(
            "<file id=\"file-{number}\"><name>{}</name><pathurl>{}</pathurl>{}<duration>{}</duration>{}\
             <media>{picture}{}</media></file>",
            xml(&file_name(file.path)),
            xml(&url_of(file.path).replacen("file:///", "file://localhost/", 1)),
            self.rate_element,
            file.frames,
            self.timecode(file),
            sound.unwrap_or_default(),
        )
    }

    /// A clip's `in` and `out` still count from the start of its file.
    fn timecode(&self, file: File<'a>) -> String {
        let timecode = file.timecode().unwrap_or(Timecode::zero(self.rate));
        // A sound recorder counts samples.
        let own_rate = rate_element(timecode.rate).filter(|_| file.kind == Kind::Video);
        let (timecode, rate) = match own_rate {
            Some(rate) => (timecode, rate),
            None => (timecode.at_rate(self.rate), self.rate_element.clone()),
        };
        format!(
            "<timecode>{rate}<string>{timecode}</string><frame>{}</frame><displayformat>{}</displayformat></timecode>",
            timecode.frames,
            if timecode.drops_frames { "DF" } else { "NDF" },
        )
    }
}
