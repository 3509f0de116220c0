//! All the text of a sequence: subtitles, titles and a text watermark.

use std::fs;
use std::path::Path;

use clipwright_timeline::subtitles::{
    AnyTypeface, Caption, Cue, Delivery, Dialogue, FileFormat, Style, Typeface, three_letter_code, to_ass, to_srt,
    to_vtt,
};
use clipwright_timeline::{LONGEST_TEXT, Mark, Sequence, Title, Watermark};

use super::Fonts;
use super::fonts::Missing;
use crate::ffmpeg::Call;
use crate::{Error, Result};

const MOST_TITLES: usize = 1000;

#[derive(Debug, Clone)]
pub struct Text {
    /// Empty if the sequence has no subtitles, or nothing is said in its clips.
    pub cues: Vec<Cue>,
    /// The subtitles alone.
    ass: String,
    language: Option<&'static str>,
    /// An ASS script, and the fonts that it names.
    burned: Option<(String, Fonts)>,
}

impl Text {
    /// Needs fonts only for what is burned in.
    pub fn of(sequence: &Sequence) -> Result<Self> {
        let (dialogue, style) = (Dialogue::of(sequence), Style::of(sequence));
        let (titles, mark) =
            if sequence.has_picture() { (sequence.titles(), sequence.watermark()) } else { (Vec::new(), None) };
        let delivery = sequence.subtitles().map(|captions| captions.delivery);
        let burns_cues = sequence.has_picture() && delivery == Some(Delivery::Burned);
        let drawn = text_of(&titles, mark)? + &if burns_cues { dialogue.text() } else { String::new() };
        let fonts = (!drawn.trim().is_empty()).then(|| Fonts::installed_for(&drawn)).transpose();
        let fonts =
            fonts.map_err(|missing| cannot_draw(&missing, &titles, mark, &dialogue.lay_out(&style, &AnyTypeface)))?;
        let for_cues = fonts.as_ref().filter(|_| burns_cues).map(Fonts::without_outlines);
        let typeface: &dyn Typeface = match &for_cues {
            Some(fonts) => fonts,
            None => &AnyTypeface,
        };
        let captions = dialogue.lay_out(&style, typeface);
        let ass = to_ass(&captions, &[], None, &style, typeface);
        let burned_captions = if burns_cues { &captions[..] } else { &[] };
        Ok(Self {
            cues: captions.iter().map(Caption::cue).collect(),
            ass,
            language: dialogue.languages().first().and_then(|language| three_letter_code(language)),
            burned: fonts.map(|fonts| (to_ass(burned_captions, &titles, mark, &style, &fonts), fonts)),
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

fn text_of(titles: &[Title], mark: Option<&Watermark>) -> Result<String> {
    let mut texts: Vec<_> = titles.iter().map(|title| title.text.as_str()).collect();
    if let Some(Mark::Text(text)) = mark.map(|watermark| &watermark.mark) {
        texts.push(text);
    }
    if titles.len() > MOST_TITLES || texts.iter().any(|text| text.chars().count() > LONGEST_TEXT) {
        return Err(Error::bad_input(format!(
            "the limit is {MOST_TITLES} titles, and {LONGEST_TEXT} characters for a title or watermark; use less text"
        )));
    }
    Ok(texts.concat())
}

/// Names the first title, watermark or subtitle that has a character for which there is no font.
fn cannot_draw(missing: &Missing, titles: &[Title], mark: Option<&Watermark>, captions: &[Caption]) -> Error {
    let titles = titles.iter().map(|title| ("the title".to_owned(), title.text.clone()));
    let watermark = mark.iter().filter_map(|watermark| match &watermark.mark {
        Mark::Text(text) => Some(("the watermark".to_owned(), text.clone())),
        Mark::Image(_) => None,
    });
    let cues = captions.iter().map(Caption::cue).map(|Cue { span, lines }| {
        let seconds = span.start as u64;
        (format!("the subtitle at {}:{:02}", seconds / 60, seconds % 60), lines.join(" "))
    });
    let named = titles.chain(watermark).chain(cues).find_map(|(what, text)| {
        let text = text.replace('\n', " ");
        Some(format!("cannot draw {what}, \"{text}\": {}", missing.within(&text)?.message()))
    });
    Error::unavailable(named.unwrap_or_else(|| missing.message()))
}

#[cfg(test)]
mod tests;
