//! Writes FCPXML 1.8, which Final Cut Pro and DaVinci Resolve both read.

use std::collections::BTreeMap;
use std::path::Path;

use super::tracks::{self, File, Item, Track};
use super::{Details, url_of, xml};
use crate::{Fit, Format, Kind, Rate, Sequence, Timecode, file_name};

const CROSS_DISSOLVE: &str = "FxPlug:4731E73A-8DAC-4113-9A30-AE85B1761265";

struct Writer<'a> {
    rate: Rate,
    ids: BTreeMap<&'a Path, String>,
}

/// The clips make the spine, and all else is connected to the first of them.
pub fn to_fcpxml(sequence: &Sequence, details: &Details, name: &str) -> String {
    let (Format { width, height, rate }, tracks) = (sequence.format, tracks::of(sequence, details));
    let files = tracks::files(&tracks);
    let writer =
        Writer { rate, ids: (3..).zip(&files).map(|(number, file)| (file.path, format!("r{number}"))).collect() };
    let assets: String = files.iter().map(|file| writer.asset(file)).collect();
    let conform = if sequence.fit == Some(Fit::Follow) { "<adjust-conform type=\"fill\"/>" } else { "" };
    let mut spine = String::new();
    for item in &tracks[0].items {
        spine.extend(item.clip.dissolve.map(|dissolve| {
            let [offset, duration] =
                [item.at - dissolve.before, dissolve.before + dissolve.after].map(|frames| writer.time(frames));
            format!(
                "<transition name=\"Cross Dissolve\" offset=\"{offset}\" duration=\"{duration}\">\
                 <filter-video ref=\"r2\" name=\"Cross Dissolve\"/></transition>\n"
            )
        }));
        let connected = if item.at == 0 { writer.connected(&tracks[2..], item) } else { String::new() };
        let is_silenced = !tracks[1].is_on && item.file.kind == Kind::Video;
        let attributes = if is_silenced { " srcEnable=\"video\"" } else { "" };
        spine += &writer.clip(item, &writer.time(item.at), attributes, [conform, &connected]);
    }
    let (name, frame, duration) = (xml(name), writer.time(1), writer.time(sequence.frames()));
    format!(
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<!DOCTYPE fcpxml>\n<fcpxml version=\"1.8\">\n<resources>\n\
         <format id=\"r1\" frameDuration=\"{frame}\" width=\"{width}\" height=\"{height}\"/>\n\
         <effect id=\"r2\" name=\"Cross Dissolve\" uid=\"{CROSS_DISSOLVE}\"/>\n{assets}</resources>\n\
         <library>\n<event name=\"{name}\">\n<project name=\"{name}\">\n\
         <sequence format=\"r1\" duration=\"{duration}\" tcStart=\"0s\" tcFormat=\"NDF\">\n<spine>\n{spine}</spine>\n\
         </sequence>\n</project>\n</event>\n</library>\n</fcpxml>\n"
    )
}

impl Writer<'_> {
    /// OpenTimelineIO's reader takes an asset with no child for a video.
    fn asset(&self, file: &File<'_>) -> String {
        let duration = self.time(if file.kind == Kind::Photo { 0 } else { file.frames });
        let start = self.time_in(*file, 0);
        let channels = if file.has_sound { format!(" audioChannels=\"{}\"", file.channels()) } else { String::new() };
        format!(
            "<asset id=\"{}\" name=\"{}\" src=\"{}\" start=\"{start}\" duration=\"{duration}\" hasVideo=\"{}\" \
             hasAudio=\"{}\"{channels}><metadata/></asset>\n",
            self.ids[file.path],
            xml(&file_name(file.path)),
            xml(&url_of(file.path)),
            u8::from(file.kind != Kind::Sound),
            u8::from(file.has_sound),
        )
    }

    /// The offsets of connected clips count in the time of the clip that they are connected to.
    fn connected(&self, tracks: &[Track<'_>], to: &Item<'_>) -> String {
        let offset = |item: &Item<'_>| self.time_in(to.file, to.retimed(to.clip.start) + item.at);
        let (mut text, mut above, mut below) = (String::new(), 1.., (1..).map(|lane: i32| -lane));
        for track in tracks {
            let (lane, part) = if track.is_picture { (above.next(), "video") } else { (below.next(), "audio") };
            let attributes =
                format!(" lane=\"{}\" srcEnable=\"{part}\" enabled=\"{}\"", lane.unwrap_or(0), u8::from(track.is_on));
            text.extend(track.items.iter().map(|item| self.clip(item, &offset(item), &attributes, ["", ""])));
        }
        text
    }

    fn clip(&self, item: &Item<'_>, offset: &str, attributes: &str, [adjustments, connected]: [&str; 2]) -> String {
        let Item { file, clip, .. } = item;
        let (id, name) = (&self.ids[file.path], xml(&file_name(file.path)));
        let duration = self.time(clip.frames());
        let [origin, start, whole, retimed] = [0, item.retimed(clip.start), file.frames, item.retimed(file.frames)]
            .map(|frames| self.time_in(*file, frames));
        let place = format!("name=\"{name}\" offset=\"{offset}\" start=\"{start}\" duration=\"{duration}\"");
        if file.kind == Kind::Photo {
            return format!(
                "<clip {place}>{adjustments}<video ref=\"{id}\" offset=\"0s\" duration=\"{retimed}\"/>{connected}</clip>\n"
            );
        }
        let time_map = (clip.speed != 1.0).then(|| {
            format!(
                "<timeMap><timept time=\"{origin}\" value=\"{origin}\" interp=\"linear\"/>\
                 <timept time=\"{retimed}\" value=\"{whole}\" interp=\"linear\"/></timeMap>"
            )
        });
        let counting = if timecode(*file).is_some_and(|timecode| timecode.drops_frames) { "DF" } else { "NDF" };
        format!(
            "<asset-clip ref=\"{id}\" {place} tcFormat=\"{counting}\"{attributes}>{}{adjustments}{connected}</asset-clip>\n",
            time_map.unwrap_or_default()
        )
    }

    /// The file's own clock, this many of the sequence's frames after its start.
    fn time_in(&self, file: File<'_>, frames: i64) -> String {
        let Some(start) = timecode(file) else { return self.time(frames) };
        let ticks_a_second = num_integer::lcm(i64::from(start.rate.numerator), i64::from(self.rate.numerator));
        let ticks = |frames: i64, rate: Rate| {
            frames * i64::from(rate.denominator) * (ticks_a_second / i64::from(rate.numerator))
        };
        format!("{}/{ticks_a_second}s", ticks(start.frames, start.rate) + ticks(frames, self.rate))
    }

    /// An exact fraction of a second.
    fn time(&self, frames: i64) -> String {
        match frames {
            0 => "0s".to_owned(),
            _ => format!("{}/{}s", frames * i64::from(self.rate.denominator), self.rate.numerator),
        }
    }
}

/// Final Cut Pro refuses a clip that lies outside the times that it reads from the file itself.
fn timecode(file: File<'_>) -> Option<Timecode> {
    file.timecode().filter(|timecode| !timecode.is_in_rtmd)
}
