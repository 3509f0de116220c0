//! Writes the XML of Final Cut Pro 7, which is what Premiere Pro imports.

use std::collections::BTreeMap;
use std::path::Path;

use super::tracks::{self, File, Item, Track};
use super::{url_of, xml};
use crate::{Dissolve, Format, Kind, Rate, Timeline, file_name};

struct Writer<'a> {
    /// The `rate` element.
    rate: String,
    /// A file is described where it first appears, and only named after that.
    described: BTreeMap<&'a Path, usize>,
    items: usize,
}

/// `None` if the format cannot hold the rate: it knows whole rates, and those 0.1% below them.
pub fn to_xmeml(timeline: &Timeline, name: &str) -> Option<String> {
    let Format { width, height, rate } = timeline.format;
    let mut writer = Writer { rate: rate_element(rate)?, described: BTreeMap::new(), items: 0 };
    let tracks = tracks::of(timeline);
    let [picture, sound] = [true, false].map(|is_picture| {
        tracks
            .iter()
            .filter(|track| track.is_picture == is_picture)
            .map(|track| writer.track(track))
            .collect::<String>()
    });
    let (name, frames, rate) = (xml(name), timeline.frames(), writer.rate);
    Some(format!(
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<!DOCTYPE xmeml>\n<xmeml version=\"4\">\n<sequence id=\"sequence-1\">\n\
         <name>{name}</name><duration>{frames}</duration>{rate}\n<media>\n<video>\n<format><samplecharacteristics>{rate}\
         <width>{width}</width><height>{height}</height><pixelaspectratio>square</pixelaspectratio>\
         <fielddominance>none</fielddominance></samplecharacteristics></format>\n{picture}</video>\n<audio>\n\
         <numOutputChannels>2</numOutputChannels><format><samplecharacteristics><depth>16</depth>\
         <samplerate>48000</samplerate></samplecharacteristics></format>\n{sound}</audio>\n</media>\n</sequence>\n</xmeml>\n"
    ))
}

fn rate_element(rate: Rate) -> Option<String> {
    let base = rate.per_second().round();
    let is = |wanted: f64| (rate.per_second() / wanted - 1.0).abs() < 2e-5;
    let ntsc = if is(base) { "FALSE" } else { is(base / 1.001).then_some("TRUE")? };
    Some(format!("<rate><timebase>{base}</timebase><ntsc>{ntsc}</ntsc></rate>"))
}

/// The frames before and after the join. A transition starts at it, ends at it, or has it in the middle.
fn reach(dissolve: Option<Dissolve>) -> Option<(i64, i64)> {
    let Dissolve { before, after, .. } = dissolve?;
    Some(if before.min(after) == 0 { (before, after) } else { (before.min(after), before.min(after)) })
}

impl<'a> Writer<'a> {
    fn track(&mut self, track: &Track<'a>) -> String {
        let items: Vec<_> =
            track.items.iter().filter(|item| !track.is_picture || item.file.kind != Kind::Sound).collect();
        let joint = |index: usize| {
            let (earlier, later) = (items.get(index.checked_sub(1)?)?, items.get(index)?);
            reach(later.clip.dissolve).filter(|_| earlier.end() == later.at)
        };
        let mut text = String::new();
        for (index, item) in items.iter().enumerate() {
            text.extend(joint(index).map(|reach| self.transition(item.at, reach)));
            text += &self.clip(
                item,
                track.is_picture,
                joint(index).map(|(before, _)| before),
                joint(index + 1).map(|(_, after)| after),
            );
        }
        let enabled = if track.is_on { "TRUE" } else { "FALSE" };
        if items.is_empty() { text } else { format!("<track>\n{text}<enabled>{enabled}</enabled>\n</track>\n") }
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
            self.rate,
        )
    }

    /// At a transition an edge is written as -1, and the source range takes in the `lead` or the `tail` that it shows.
    fn clip(&mut self, item: &Item<'a>, is_picture: bool, lead: Option<i64>, tail: Option<i64>) -> String {
        self.items += 1;
        let (start, end) = (lead.map_or(item.at, |_| -1), tail.map_or(item.end(), |_| -1));
        let first = item.retimed(item.clip.start);
        let (from, to) = (first - lead.unwrap_or(0), first + item.clip.frames() + tail.unwrap_or(0));
        let medium = if is_picture { "video" } else { "audio" };
        let remap = (item.clip.speed != 1.0).then(|| {
            format!(
                "<filter><effect><name>Time Remap</name><effectid>timeremap</effectid><effecttype>motion</effecttype>\
                 <mediatype>{medium}</mediatype><parameter><parameterid>speed</parameterid><name>speed</name>\
                 <value>{}</value></parameter></effect></filter>",
                item.clip.speed * 100.0
            )
        });
        let file = self.file(item.file);
        format!(
            "<clipitem id=\"clipitem-{}\"><name>{}</name><enabled>TRUE</enabled><duration>{}</duration>{}\
             <start>{start}</start><end>{end}</end><in>{from}</in><out>{to}</out>{file}\
             <sourcetrack><mediatype>{medium}</mediatype><trackindex>1</trackindex></sourcetrack>{}</clipitem>\n",
            self.items,
            xml(&file_name(item.file.path)),
            item.retimed(item.file.frames),
            self.rate,
            remap.unwrap_or_default(),
        )
    }

    fn file(&mut self, file: File<'a>) -> String {
        if let Some(number) = self.described.get(file.path) {
            return format!("<file id=\"file-{number}\"/>");
        }
        let number = self.described.len() + 1;
        self.described.insert(file.path, number);
        let picture = if file.kind == Kind::Sound { "" } else { "<video/>" };
        let sound = if file.has_sound { "<audio/>" } else { "" };
        format!(
            "<file id=\"file-{number}\"><name>{}</name><pathurl>{}</pathurl>{}<duration>{}</duration>\
             <media>{picture}{sound}</media></file>",
            xml(&file_name(file.path)),
            xml(&url_of(file.path).replacen("file:///", "file://localhost/", 1)),
            self.rate,
            file.frames,
        )
    }
}
