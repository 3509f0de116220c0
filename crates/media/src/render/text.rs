//! All the text of a sequence: subtitles, titles and a text watermark.

use std::fs;
use std::path::Path;

use clipwright_messages::message;
use clipwright_timeline::plan::{BurnedText, RenderPlan, compile_with};
use clipwright_timeline::subtitles::{
    AnyTypeface, Caption, Cue, Dialogue, FileFormat, Style, Typeface, three_letter_code, to_ass, to_srt, to_vtt,
};
use clipwright_timeline::{LONGEST_TEXT, Mark, Sequence};

use super::Fonts;
use super::fonts::Missing;
use crate::ffmpeg::Call;
use crate::{Error, Result};

const MOST_TITLES: usize = 1000;

#[derive(Debug, Clone)]
pub struct Text {
    /// Empty if the sequence has no subtitles, or nothing is said in its clips.
    pub cues: Vec<Cue>,
    language: Option<&'static str>,
    /// The fonts that draw what is burned in, if anything is.
    fonts: Option<Fonts>,
    /// ASS needs the time of every word, which is too large to keep. It is made anew from the sequence.
    sequence: Sequence,
}

impl Text {
    /// Needs fonts only for what is burned in.
    pub fn of(sequence: &Sequence) -> Result<Self> {
        let (dialogue, style, burned) = (Dialogue::of(sequence), Style::of(sequence), BurnedText::of(sequence));
        let drawn =
            titles_and_watermark(&burned)? + &if burned.has_subtitles { dialogue.text() } else { String::new() };
        let fonts = (!drawn.trim().is_empty()).then(|| Fonts::installed_for(&drawn)).transpose();
        let fonts = fonts.map_err(|missing| cannot_draw(&missing, &burned, &dialogue.lay_out(&style, &AnyTypeface)))?;
        let captions = dialogue.lay_out(&style, typeface(fonts.as_ref().filter(|_| burned.has_subtitles)));
        let language = dialogue.languages().first().and_then(|language| three_letter_code(language));
        drop(dialogue);
        let cues = captions.into_iter().map(|caption| caption.cue()).collect();
        Ok(Self { cues, language, fonts, sequence: sequence.clone() })
    }

    /// The subtitles, without titles or watermark.
    pub fn file(&self, format: FileFormat) -> String {
        match format {
            FileFormat::Srt => to_srt(&self.cues),
            FileFormat::Vtt => to_vtt(&self.cues),
            FileFormat::Ass => self.ass_file(),
        }
    }

    /// The ISO 639-2 code of the language that the subtitles are mostly in.
    pub fn language(&self) -> Option<&str> {
        self.language
    }

    /// The sequence's plan, with its text laid out in these fonts.
    pub(super) fn plan(&self, sequence: &Sequence) -> RenderPlan {
        compile_with(sequence, typeface(self.fonts.as_ref()))
    }

    /// Writes fonts and script into `folder`, where the call works, and gives the filter if anything is burned in.
    pub(super) fn burn(&self, plan: &RenderPlan, call: Call, folder: &Path) -> Result<(Call, Option<String>)> {
        let (Some(track), Some(fonts)) = (&plan.text, &self.fonts) else { return Ok((call, None)) };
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
            fs::write(folder.join("burned.ass"), track.script())
        };
        write().map_err(Error::at(folder))?;
        Ok((call.env("FONTCONFIG_FILE", &folder.join("fonts.conf")), Some("ass=burned.ass:fontsdir=fonts".to_owned())))
    }

    fn ass_file(&self) -> String {
        let fonts = self.fonts.as_ref().filter(|_| BurnedText::of(&self.sequence).has_subtitles);
        let (fonts, style) = (fonts.map(Fonts::without_outlines), Style::of(&self.sequence));
        let captions = Dialogue::of(&self.sequence).lay_out(&style, typeface(fonts.as_ref()));
        to_ass(&captions, &[], None, &style, typeface(fonts.as_ref()))
    }
}

fn typeface(fonts: Option<&Fonts>) -> &dyn Typeface {
    match fonts {
        Some(fonts) => fonts,
        None => &AnyTypeface,
    }
}

fn watermark_text<'a>(burned: &BurnedText<'a>) -> Option<&'a str> {
    if let Mark::Text(text) = &burned.watermark?.mark { Some(text) } else { None }
}

fn titles_and_watermark(burned: &BurnedText<'_>) -> Result<String> {
    let texts: Vec<_> = burned.titles.iter().map(|title| title.text.as_str()).chain(watermark_text(burned)).collect();
    if burned.titles.len() > MOST_TITLES || texts.iter().any(|text| text.chars().count() > LONGEST_TEXT) {
        return Err(Error::BadInput(message!("render.text.too_much", titles = MOST_TITLES, characters = LONGEST_TEXT)));
    }
    Ok(texts.concat())
}

/// Names the first title, watermark or subtitle that has a character for which there is no font.
fn cannot_draw(missing: &Missing, burned: &BurnedText<'_>, captions: &[Caption]) -> Error {
    let titles = burned.titles.iter().map(|title| (message!("render.text.title"), title.text.clone()));
    let watermark = watermark_text(burned).map(|text| (message!("render.text.watermark"), text.to_owned()));
    let cues = captions.iter().map(Caption::cue).map(|Cue { span, lines }| {
        let seconds = span.start as u64;
        let time = format!("{}:{:02}", seconds / 60, seconds % 60);
        (message!("render.text.subtitle", time), lines.join(" "))
    });
    let named = titles.chain(watermark).chain(cues).find_map(|(what, text)| {
        let (why, text) = (missing.within(&text)?.message(), text.replace('\n', " "));
        Some(message!("render.text.cannot_draw", what, text, why))
    });
    Error::Unavailable(named.unwrap_or_else(|| missing.message()))
}

#[cfg(test)]
mod tests;
