//! Holds each render against what the case expects of it.

use std::path::{Path, PathBuf};

use clipwright_harness::Result;

use super::measure::{self, Probe};
use super::{has_extension, name_of};
use crate::expect::{Bounds, Frame, Video};
use crate::program::Program;

const PICTURES: [&str; 6] = ["mp4", "m4v", "mov", "mkv", "webm", "gif"];
const SOUNDS: [&str; 6] = ["m4a", "mp3", "wav", "flac", "ogg", "opus"];
/// In levels of 255: the change that encoding and a change of colour matrix can cause in a flat colour.
const COLOUR_TOLERANCE: u8 = 40;
/// In levels of 255: less contrast than lies between text and any background that it can be read on.
const PLAIN_CONTRAST: u8 = 60;

/// A video or sound file that is a result, not the music that is copied beside one.
pub(crate) fn is_render(path: &Path, made: &[PathBuf]) -> bool {
    let sounds_count =
        || !made.iter().any(|other| has_extension(other, &PICTURES)) && !name_of(path).contains(".music.");
    has_extension(path, &PICTURES) || has_extension(path, &SOUNDS) && sounds_count()
}

impl Video {
    /// Where the renders fall short. An `Err` is this machine's fault, and not the agent's.
    pub(super) fn faults(&self, made: &[PathBuf]) -> Result<Vec<String>> {
        Program::new("ffprobe").and(Program::ffmpeg())?;
        let renders: Vec<_> = made.iter().filter(|path| is_render(path, made)).collect();
        let (count, mut faults) = (self.count.unwrap_or(1), Vec::new());
        if renders.len() != count {
            faults.push(format!("{} video(s) were made, not {count}", renders.len()));
        }
        for path in renders {
            let measured = Probe::of(path).map_or_else(
                |why| vec![Err(why)],
                |probe| {
                    vec![Ok(self.format_faults(&probe)), self.picture_faults(path, &probe), self.sound_faults(path)]
                },
            );
            let found = measured.into_iter().chain([self.timeline_faults(path)]);
            let found = found.flat_map(|faults| faults.unwrap_or_else(|why| vec![why]));
            faults.extend(found.map(|fault| format!("{}: {fault}", name_of(path))));
        }
        Ok(faults)
    }

    fn format_faults(&self, probe: &Probe) -> Vec<String> {
        let none = Default::default();
        let picture = probe.picture().unwrap_or(&none);
        let (size, fps) = ([picture.width, picture.height], picture.fps().unwrap_or(0.0));
        let sorted = |mut kinds: Vec<String>| {
            kinds.sort();
            kinds
        };
        let streams = sorted(probe.streams.iter().map(|stream| stream.codec_type.clone()).collect());
        // Even sizes can put a side two pixels off.
        let has_shape = |[across, down]: &[u32; 2]| {
            size[0] > 0
                && (f64::from(size[0]) - f64::from(size[1]) * f64::from(*across) / f64::from(*down)).abs() <= 2.0
        };
        let faults = [
            self.seconds.and_then(|wanted| outside("its length", probe.seconds(), wanted, "s")),
            self.size.filter(|wanted| *wanted != size).map(|wanted| format!("its size is {size:?}, not {wanted:?}")),
            self.aspect
                .filter(|wanted| !has_shape(wanted))
                .map(|[a, b]| format!("its size is {size:?}, which is not {a}:{b}")),
            self.fps
                .filter(|wanted| (wanted - fps).abs() > 0.01)
                .map(|wanted| format!("it has {fps:.2} fps, not {wanted}")),
            (self.codec.as_ref().filter(|wanted| **wanted != picture.codec_name))
                .map(|wanted| format!("its codec is {:?}, not {wanted}", picture.codec_name)),
            (self.streams.clone().map(sorted).filter(|wanted| *wanted != streams))
                .map(|wanted| format!("its streams are {streams:?}, not {wanted:?}")),
        ];
        faults.into_iter().flatten().collect()
    }

    fn picture_faults(&self, path: &Path, probe: &Probe) -> Result<Vec<String>, String> {
        let mut faults = Vec::new();
        for frame @ Frame { at, colour, plain, .. } in &self.frames {
            let pixels = measure::pixels(path, if *at < 0.0 { probe.seconds() + at } else { *at }, frame)?;
            let channel = |index: usize| pixels.iter().map(move |pixel| pixel[index]);
            let mean = [0, 1, 2].map(|index| (channel(index).map(usize::from).sum::<usize>() / pixels.len()) as u8);
            let is_near = |pixel: &[u8; 3], most| pixel.iter().zip(mean).all(|(a, b)| a.abs_diff(b) <= most);
            if let Some(wanted) = colour.filter(|wanted| !is_near(wanted, COLOUR_TOLERANCE)) {
                faults.push(format!("the colour at {at} s is {mean:?}, not {wanted:?}"));
            }
            let is_plain = pixels.iter().all(|pixel| is_near(pixel, PLAIN_CONTRAST));
            if plain.is_some_and(|wanted| wanted != is_plain) {
                faults.push(format!("{} is drawn at {at} s", if is_plain { "nothing" } else { "something" }));
            }
        }
        Ok(faults)
    }

    fn sound_faults(&self, path: &Path) -> Result<Vec<String>, String> {
        let mut faults = Vec::new();
        if self.loudness.is_some() || self.peak.is_some() {
            let (loudness, peak) = measure::loudness(path)?;
            faults.extend(self.loudness.and_then(|wanted| outside("its loudness", loudness, wanted, "LUFS")));
            faults.extend(
                self.peak.filter(|most| peak > *most).map(|most| format!("its peak is {peak} dBTP, over {most}")),
            );
        }
        for level in &self.levels {
            let pitch = level.hertz.map(|hertz| format!(" at {hertz} Hz")).unwrap_or_default();
            let name = format!("the level{pitch} during {:?}", level.during);
            faults.extend(outside(&name, measure::level(path, level)?, level.db, "dB"));
        }
        Ok(faults)
    }
}

fn outside(name: &str, found: f64, [least, most]: Bounds, unit: &str) -> Option<String> {
    (!(least..=most).contains(&found)).then(|| format!("{name} is {found:.2} {unit}, not {least} to {most}"))
}
