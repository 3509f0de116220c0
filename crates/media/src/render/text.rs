//! All the text of a timeline: subtitles, titles and a text watermark.

use std::fs;
use std::path::Path;

use clipwright_timeline::subtitles::{
    AnyTypeface, Caption, Cue, Delivery, Dialogue, FileFormat, Style, Typeface, three_letter_code, to_ass, to_srt,
    to_vtt,
};
use clipwright_timeline::{Effects, LONGEST_TEXT, Mark, Timeline};

use super::Fonts;
use crate::ffmpeg::Call;
use crate::{Error, Result};

const MOST_TITLES: usize = 1000;

#[derive(Debug, Clone)]
pub struct Text {
    /// Empty if the timeline has no subtitles, or nothing is said in its clips.
    pub cues: Vec<Cue>,
    /// The subtitles alone.
    ass: String,
    language: Option<&'static str>,
    /// An ASS script, and the fonts that it names.
    burned: Option<(String, Fonts)>,
}

impl Text {
    /// Needs fonts only for what is burned in.
    pub fn of(timeline: &Timeline) -> Result<Self> {
        let (dialogue, style, no_effects) = (Dialogue::of(timeline), Style::of(timeline), Effects::default());
        let effects = if timeline.has_picture() { &timeline.effects } else { &no_effects };
        let delivery = timeline.subtitles.as_ref().map(|captions| captions.delivery);
        let burns_cues = timeline.has_picture() && delivery == Some(Delivery::Burned);
        let drawn = text_of(effects)? + &if burns_cues { dialogue.text() } else { String::new() };
        let fonts = (!drawn.trim().is_empty()).then(|| Fonts::covering(&drawn)).transpose()?;
        let typeface: &dyn Typeface = match &fonts {
            Some(fonts) if burns_cues => fonts,
            _ => &AnyTypeface,
        };
        let captions = dialogue.lay_out(&style, typeface);
        let ass = to_ass(&captions, &no_effects, &style, typeface);
        let burned_captions = if burns_cues { &captions[..] } else { &[] };
        Ok(Self {
            cues: captions.iter().map(Caption::cue).collect(),
            ass,
            language: dialogue.languages().first().and_then(|language| three_letter_code(language)),
            burned: fonts.map(|fonts| (to_ass(burned_captions, effects, &style, &fonts), fonts)),
        })
    }

    /// The subtitles, without titles or watermark.
    pub fn file(&self, format: FileFormat) -> String {
        match format {
            FileFormat::Srt => to_srt(&self.cues),
            FileFormat::Vtt => to_vtt(&self.cues),
            FileFormat::Ass => self.ass.clone(),
        }
    }

    /// The ISO 639-2 code of the language that the subtitles are mostly in.
    pub fn language(&self) -> Option<&str> {
        self.language
    }

    /// What is burned in.
    pub(super) fn script(&self) -> Option<&str> {
        self.burned.as_ref().map(|(script, _)| script.as_str())
    }

    /// Writes fonts and script into `folder`, where the call works, and gives the filter if anything is burned in.
    pub(super) fn burn(&self, call: Call, folder: &Path) -> Result<(Call, Option<String>)> {
        let Some((script, fonts)) = &self.burned else { return Ok((call, None)) };
        let write = || {
            fs::create_dir_all(folder.join("fonts"))?;
            for (number, file) in fonts.files().into_iter().enumerate() {
                // Not `fs::copy`, which would keep a read-only font from being written again.
                std::io::copy(
                    &mut fs::File::open(file)?,
                    &mut fs::File::create(folder.join(format!("fonts/{number}.ttf")))?,
                )?;
            }
            // With no system fonts to fall back on, what is drawn is what was measured.
            fs::write(folder.join("fonts.conf"), "<fontconfig><cachedir>font-cache</cachedir></fontconfig>")?;
            fs::write(folder.join("burned.ass"), script)
        };
        write().map_err(Error::at(folder))?;
        Ok((call.env("FONTCONFIG_FILE", &folder.join("fonts.conf")), Some("ass=burned.ass:fontsdir=fonts".to_owned())))
    }
}

fn text_of(effects: &Effects) -> Result<String> {
    let mut texts: Vec<_> = effects.titles.iter().map(|title| title.text.as_str()).collect();
    if let Some(Mark::Text(text)) = effects.watermark.as_ref().map(|watermark| &watermark.mark) {
        texts.push(text);
    }
    if effects.titles.len() > MOST_TITLES || texts.iter().any(|text| text.chars().count() > LONGEST_TEXT) {
        return Err(Error::BadInput(format!(
            "the limit is {MOST_TITLES} titles, and {LONGEST_TEXT} characters for a title or watermark; use less text"
        )));
    }
    Ok(texts.concat())
}

#[cfg(test)]
mod tests {
    use std::process::Command;

    use clipwright_timeline::subtitles::{Captions, Origin, Position, as_speech, read_cues};
    use clipwright_timeline::{Corner, Format, Rate, Source, Span, Title, Watermark};

    use super::*;

    /// The left, top, right and bottom of what is drawn on black at each half second, with the brightest level.
    fn drawn(timeline: &Timeline) -> Vec<([usize; 4], u8)> {
        let (folder, Format { width, height, .. }) = (tempfile::tempdir().unwrap(), timeline.format);
        let (_, filter) = Text::of(timeline).unwrap().burn(Call::ffmpeg().unwrap(), folder.path()).unwrap();
        let graph = format!("color=black:{width}x{height}:2:d=3,{},format=gray", filter.unwrap());
        let mut ffmpeg = Command::new("ffmpeg");
        let frames = ffmpeg.args(["-lavfi", &graph, "-f", "rawvideo", "-"]).current_dir(&folder).output().unwrap();
        let measure = |frame: &[u8]| {
            let lit = || (0..frame.len()).filter(|at| frame[*at] > 30);
            let (across, down) = (|at| at % width as usize, |at| at / width as usize);
            let edges =
                [lit().map(across).min(), lit().map(down).min(), lit().map(across).max(), lit().map(down).max()];
            (edges.map(Option::unwrap_or_default), *frame.iter().max().unwrap())
        };
        frames.stdout.chunks((width * height) as usize).map(measure).collect()
    }

    #[test]
    fn title_subtitles_and_watermark_keep_apart_and_within_the_margins() {
        let cues = read_cues("0:02 --> 0:03\nWe left at dawn, and\nby noon it had lifted.").unwrap();
        for (width, height, position, corner) in [
            (640, 360, Position::Bottom, Corner::BottomLeft),
            (360, 640, Position::Top, Corner::TopRight),
            (480, 480, Position::Middle, Corner::BottomRight),
        ] {
            let source = Source { frames: 6, ..Source::default() };
            let mut timeline = Timeline::of(Format { width, height, rate: Rate::new(2, 1) }, vec![source]);
            let text = "{\\an7} Three days on the road, 在路上的三天, to the mountains".to_owned();
            timeline.effects.titles = vec![Title { text, span: Span::new(0.4, 1.5) }];
            let speech = vec![as_speech(&cues, Span::new(0.0, 3.0), &[])];
            let origins = vec![Origin { file: Some("a.srt".into()), ..Origin::default() }];
            timeline.subtitles = Some(Captions { speech, origins, position, ..Captions::default() });
            let [(_, nothing), (_, fading), (title, full), _, (cue, _), _] = drawn(&timeline)[..] else { panic!() };
            assert!(nothing < 30 && (40..200).contains(&fading) && full >= 235, "{nothing} {fading} {full}");

            timeline.effects.watermark = Some(Watermark { mark: Mark::Text("@road 50%".to_owned()), corner });
            let [(mark, faint), _, _, _, (both, _), _] = drawn(&timeline)[..] else { panic!() };
            let is_apart = |a: [usize; 4], b: [usize; 4]| a[3] < b[1] || b[3] < a[1];
            let tall = |edges: [usize; 4]| edges[3] - edges[1];
            assert!(is_apart(title, cue) && tall(both) > tall(cue) + tall(mark) && (100..200).contains(&faint));
            let [top, side, bottom] = timeline.format.margins().map(|margin| margin as usize);
            for edges @ [left, upper, right, lower] in [title, cue, mark, both] {
                assert!(left >= side && right <= width as usize - side, "{edges:?}");
                assert!(upper >= top && lower <= height as usize - bottom, "{edges:?}");
            }
        }
    }
}
