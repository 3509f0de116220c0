//! When a file was shot. Recordings tell it in UTC, and photos by the camera's clock, often without its zone.

use exif::{Exif, In, Tag, Value};
use jiff::Timestamp;
use jiff::civil::DateTime;
use jiff::fmt::strtime;
use jiff::tz::{Offset, TimeZone};
use serde::{Deserialize, Serialize};

use super::report::Format;

/// A time before 1980 comes from a clock that was never set.
const EARLIEST_SECOND: i64 = 315_532_800;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum CaptureTime {
    /// `offset` is the seconds by which the clock of the place was ahead of UTC.
    At {
        time: Timestamp,
        offset: Option<i32>,
    },
    ByTheClock(DateTime),
}

impl CaptureTime {
    /// Apple's own tag has the zone, and outlasts an export, which sets `creation_time` anew.
    pub(super) fn of_recording(format: &Format) -> Option<Self> {
        let zoned = || {
            let parsed = strtime::parse("%Y-%m-%dT%H:%M:%S%z", format.tag("com.apple.quicktime.creationdate")?).ok()?;
            Some((parsed.to_timestamp().ok()?, parsed.offset()))
        };
        let plain = || {
            let offset = format.tag("com.samsung.android.utc_offset").and_then(|text| strtime::parse("%z", text).ok());
            Some((format.tag("creation_time")?.parse().ok()?, offset.and_then(|parsed| parsed.offset())))
        };
        let (time, offset) = zoned().or_else(plain).filter(|(time, _)| time.as_second() >= EARLIEST_SECOND)?;
        Some(Self::At { time, offset: offset.map(Offset::seconds) })
    }

    pub(super) fn of_photo(exif: &Exif) -> Option<Self> {
        let text = |tag| match &exif.get_field(tag, In::PRIMARY)?.value {
            Value::Ascii(lines) => str::from_utf8(lines.first()?).ok().map(str::trim),
            _ => None,
        };
        let whole = text(Tag::DateTimeOriginal).or_else(|| text(Tag::DateTime))?;
        let read = |text: &str| DateTime::strptime("%Y:%m:%d %H:%M:%S%.f", text).ok();
        let finer = text(Tag::SubSecTimeOriginal).and_then(|fraction| read(&format!("{whole}.{fraction}")));
        let clock = finer.or_else(|| read(whole))?;
        let zoned = text(Tag::OffsetTimeOriginal).or_else(|| text(Tag::OffsetTime)).and_then(|offset| {
            let offset = strtime::parse("%:z", offset).ok()?.offset()?;
            Some(Self::At { time: offset.to_timestamp(clock).ok()?, offset: Some(offset.seconds()) })
        });
        Some(zoned.unwrap_or(Self::ByTheClock(clock)))
    }

    /// The instants of files that belong together. A time without a zone takes that of the file nearest in time that
    /// has one, or else `home`.
    pub(crate) fn instants(all: &[Option<Self>], home: &TimeZone) -> Vec<Option<Timestamp>> {
        let zone_of = |captured: &Self| match *captured {
            Self::At { time, offset } => Offset::from_seconds(offset?).ok().map(|zone| (zone.to_datetime(time), zone)),
            Self::ByTheClock(_) => None,
        };
        let mut zones: Vec<_> = all.iter().flatten().filter_map(zone_of).collect();
        zones.sort();
        let instant = |captured: Self| match captured {
            Self::At { time, .. } => Some(time),
            Self::ByTheClock(clock) => {
                let next = zones.partition_point(|(then, _)| *then < clock);
                let around = zones[next.saturating_sub(1)..].iter().take(2);
                match around.min_by_key(|(then, _)| then.duration_since(clock).abs()) {
                    Some((_, zone)) => zone.to_timestamp(clock).ok(),
                    None => home.to_timestamp(clock).ok(),
                }
            }
        };
        all.iter().map(|captured| captured.and_then(instant)).collect()
    }
}
