//! The camera's or recorder's clock at the start of a file.

use clipwright_timeline::{Rate, Timecode};

use super::report::{Report, Stream, fraction};

/// `rate` is the frame rate of the file's picture, if it has one.
pub(super) fn of(report: &Report, rate: Option<Rate>) -> Option<Timecode> {
    rate.and_then(|rate| of_camera(report, rate)).or_else(|| of_recorder(report))
}

fn of_camera(report: &Report, rate: Rate) -> Option<Timecode> {
    let track = |kind: &str| {
        report.streams.iter().find(|stream| stream.codec_tag_string == kind && stream.tag("timecode").is_some())
    };
    let (quicktime, sony) = (track("tmcd"), track("rtmd"));
    let in_any_stream = || report.streams.iter().find_map(|stream| stream.tag("timecode"));
    let label = quicktime.or(sony).and_then(|track| track.tag("timecode"));
    let label = label.or_else(|| report.format.tag("timecode")).or_else(in_any_stream)?;
    let timecode = Timecode::parse(label, quicktime.map_or(rate, |track| counting_rate(track, rate)))?;
    Some(Timecode { is_in_rtmd: quicktime.is_none() && sony.is_some(), ..timecode })
}

/// A timecode track may count 30 frames a second under a picture of 60. Its header often rounds 29.97 to 30, so the
/// picture tells whether its seconds are the longer ones of NTSC.
fn counting_rate(track: &Stream, picture: Rate) -> Rate {
    match fraction(&track.avg_frame_rate).map(Rate::timebase).filter(|timebase| (1..=240).contains(timebase)) {
        Some(timebase) if picture.is_ntsc() => Rate::new(timebase * 1000, 1001),
        Some(timebase) => Rate::new(timebase, 1),
        None => picture,
    }
}

/// A Broadcast Wave file counts samples since midnight.
fn of_recorder(report: &Report) -> Option<Timecode> {
    let samples: i64 = report.format.tag("time_reference")?.parse().ok()?;
    let rate: u32 = report.streams.iter().find(|stream| stream.is_sound())?.sample_rate.parse().ok()?;
    let is_time_of_day = (1..i64::from(rate) * 86_400).contains(&samples);
    is_time_of_day.then_some(Timecode {
        frames: samples,
        rate: Rate::new(rate, 1),
        drops_frames: false,
        is_in_rtmd: false,
    })
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    fn read(streams: Value, rate: Rate) -> Option<Timecode> {
        of(&serde_json::from_value(json!({"streams": streams, "format": {"format_name": "mov"}})).unwrap(), Some(rate))
    }

    #[test]
    fn a_timecode_track_counts_at_its_own_rate() {
        let track = json!({"codec_tag_string": "tmcd", "avg_frame_rate": "30/1", "tags": {"timecode": "01:00:00;15"}});
        let timecode = read(json!([track]), Rate::new(60000, 1001)).unwrap();
        assert_eq!((timecode.frames, timecode.rate, timecode.is_in_rtmd), (107_907, Rate::new(30000, 1001), false));
    }

    #[test]
    fn sonys_metadata_track_is_told_apart() {
        let track = json!({"codec_tag_string": "rtmd", "avg_frame_rate": "0/0", "tags": {"timecode": "00:00:02:44"}});
        let timecode = read(json!([track]), Rate::new(50, 1)).unwrap();
        assert_eq!((timecode.frames, timecode.is_in_rtmd), (144, true));
    }
}
