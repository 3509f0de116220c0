//! Finds installed fonts that have every character of a text, and measures text in them.

mod emoji;

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use clipwright_messages::{Message, message};
use clipwright_timeline::is_wide;
use clipwright_timeline::subtitles::{self, Outline, Typeface, language_of, needs_glyph, script_of};
use fontdb::{Database, FaceInfo, Family, Query, Source, Style, Weight};
use icu_properties::props::{Emoji, ExtendedPictographic, Script};
use icu_properties::{CodePointMapData, CodePointSetData, PropertyNamesLong};
use serde::Deserialize;

use crate::{Error, Result};

/// Characters that an error quotes.
const MOST_QUOTED: usize = 8;

/// The fonts that draw one text.
#[derive(Debug, Clone, Default)]
pub struct Fonts {
    faces: Vec<Face>,
    /// For each character: which face draws it, and its width in ems.
    glyphs: BTreeMap<char, (usize, f64)>,
    /// The outlines of the emoji whose font has only bitmaps.
    outlines: BTreeMap<char, Outline>,
}

/// The characters that no installed font has, in order.
#[derive(Debug)]
pub(super) struct Missing(Vec<char>);

#[derive(Debug, Clone, PartialEq)]
struct Face {
    family: String,
    path: PathBuf,
    /// The line height in ems.
    line_height: f64,
}

#[derive(Deserialize)]
struct Preferences {
    simplified: Vec<String>,
    traditional: Vec<String>,
    japanese: Vec<String>,
    korean: Vec<String>,
    latin: Vec<String>,
    emoji: Vec<String>,
}

impl Fonts {
    /// Fails with the name of the font to install if some character is in none.
    pub fn covering(text: &str) -> Result<Self> {
        Self::installed_for(text).map_err(|missing| Error::Unavailable(missing.message()))
    }

    pub fn families(&self) -> Vec<&str> {
        self.faces.iter().map(|face| face.family.as_str()).collect()
    }

    pub(super) fn installed_for(text: &str) -> Result<Self, Missing> {
        let mut installed = Database::new();
        installed.load_system_fonts();
        Self::from_database(&installed, text)
    }

    /// The font files that the renderer needs.
    pub(super) fn files(&self) -> BTreeSet<&PathBuf> {
        let letters = self.glyphs.iter().filter(|(character, _)| !self.outlines.contains_key(character));
        letters.map(|(_, (face, _))| &self.faces[*face].path).collect()
    }

    /// The fonts for a subtitle file, in which an emoji must stay a character.
    pub(super) fn without_outlines(&self) -> Self {
        Self { outlines: BTreeMap::new(), ..self.clone() }
    }

    fn from_database(installed: &Database, text: &str) -> Result<Self, Missing> {
        let preferences: Preferences =
            serde_saphyr::from_str(include_str!("../../data/fonts.yaml")).expect("the font list is valid");
        let mut groups = by_script(text);
        let own_families: Vec<_> = groups.keys().filter_map(|script| noto_family(*script)).collect();
        let families = preferences.for_ideographs_of(text).iter().chain(&preferences.latin).chain(&own_families);
        let mut others: Vec<_> = installed.faces().filter(|face| face.style == Style::Normal).collect();
        others.sort_by_key(|face| (face.monospaced, face.weight.0.abs_diff(Weight::BOLD.0), &face.post_script_name));
        let candidates: Vec<_> = families.filter_map(|family| find(installed, family)).chain(others).collect();

        let mut fonts = Self::default();
        let common = groups.remove(&Script::Common).unwrap_or_default();
        let (emoji, signs): (Vec<_>, Vec<_>) = common.into_iter().partition(|character| is_emoji(*character));
        // Letters join, and marks find their place, only within one font. So each script gets one that has all of it.
        let groups = groups.into_values().map(Vec::from_iter).chain(each_alone(signs)).collect();
        let scattered = fonts.cover(installed, &candidates, groups);
        let emoji_faces: Vec<_> = preferences.emoji.iter().filter_map(|family| find(installed, family)).collect();
        let other_emoji = fonts.cover(installed, &emoji_faces, each_alone(emoji));
        let missing = fonts.cover(installed, &candidates, each_alone([scattered, other_emoji].concat()));
        if missing.is_empty() { Ok(fonts) } else { Err(Missing(missing)) }
    }

    /// Gives each group to the first face that has all of it. Returns the characters that are left.
    fn cover(&mut self, installed: &Database, faces: &[&FaceInfo], mut groups: Vec<Vec<char>>) -> Vec<char> {
        for face in faces {
            if groups.is_empty() {
                break;
            }
            installed.with_face_data(face.id, |bytes, index| self.take_from(face, bytes, index, &mut groups));
        }
        groups.concat()
    }

    /// Lets this face draw those of the groups that it has whole.
    fn take_from(&mut self, info: &FaceInfo, bytes: &[u8], index: u32, groups: &mut Vec<Vec<char>>) -> Option<()> {
        let (Source::File(path) | Source::SharedFile(path, _)) = &info.source else { return None };
        let font = ttf_parser::Face::parse(bytes, index).ok()?;
        let (family, _) = info.families.first().filter(|(name, _)| !name.contains(['{', '}', '\\']))?;
        let windows =
            font.tables().os2.map(|os2| f64::from(os2.windows_ascender()) - f64::from(os2.windows_descender()));
        let height = windows.filter(|height| *height > 0.0).unwrap_or(f64::from(font.height()));
        let line_height = height / f64::from(font.units_per_em());
        let face = Face { family: family.clone(), path: path.clone(), line_height };
        groups.retain(|group| {
            let found: Option<Vec<_>> = group.iter().map(|character| glyph(&font, *character)).collect();
            let Some(found) = found else { return true };
            let number = self.number_of(&face);
            for (character, (width, outline)) in group.iter().zip(found) {
                self.glyphs.insert(*character, (number, width));
                self.outlines.extend(outline.map(|outline| (*character, outline)));
            }
            false
        });
        Some(())
    }

    fn number_of(&mut self, face: &Face) -> usize {
        self.faces.iter().position(|known| known == face).unwrap_or_else(|| {
            self.faces.push(face.clone());
            self.faces.len() - 1
        })
    }
}

impl Preferences {
    /// One ideograph can have a different form in each language.
    fn for_ideographs_of(&self, text: &str) -> &[String] {
        let wide: String = text.chars().filter(|character| is_wide(*character)).collect();
        let has = |scripts: &[Script]| text.chars().any(|character| scripts.contains(&script(character)));
        match script_of(&wide) {
            _ if has(&[Script::Hiragana, Script::Katakana]) && language_of(&wide) == "ja" => &self.japanese,
            _ if has(&[Script::Hangul]) && language_of(text) == "ko" => &self.korean,
            _ if wide.is_empty() => &[],
            subtitles::Script::Traditional => &self.traditional,
            subtitles::Script::Simplified => &self.simplified,
        }
    }
}

impl Missing {
    /// The missing characters that are in `text`, if any are.
    pub(super) fn within(&self, text: &str) -> Option<Self> {
        let own: Vec<_> = self.0.iter().copied().filter(|character| text.contains(*character)).collect();
        (!own.is_empty()).then_some(Self(own))
    }

    /// Names the font for the first of them, and quotes those that it would bring.
    pub(super) fn message(&self) -> Message {
        let characters = || self.0.iter().copied().filter(|character| *character != ' ');
        let remedy = remedy_for(characters().next().unwrap_or(' '));
        let sample: String = characters().filter(|it| remedy_for(*it) == remedy).take(MOST_QUOTED).collect();
        message!("render.font.missing", sample, remedy)
    }
}

fn remedy_for(character: char) -> Message {
    let (font, package) = match script(character) {
        _ if is_emoji(character) => return message!("render.font.install_emoji"),
        script if script == Script::Hangul || is_wide(character) => ("Noto Sans CJK".to_owned(), "fonts-noto-cjk"),
        Script::Unknown => {
            let code = format!("U+{:04X}", u32::from(character));
            return message!("render.font.remove", code);
        }
        script => (noto_family(script).unwrap_or("Noto Sans".to_owned()), "fonts-noto-core"),
    };
    message!("render.font.install", font, package)
}

/// The character's width in ems and, if the font has only a bitmap of it, its outline. `None` if it cannot be drawn.
fn glyph(font: &ttf_parser::Face<'_>, character: char) -> Option<(f64, Option<Outline>)> {
    let id = font.glyph_index(character)?;
    if let Some(outline) = is_emoji(character).then(|| emoji::outline(font, id)).flatten() {
        return Some((outline.width, Some(outline)));
    }
    let tables = font.tables();
    let has_outlines = tables.glyf.is_some() || tables.cff.is_some() || tables.cff2.is_some();
    // A font of layered colours leaves the plain glyph empty.
    let is_blank = is_emoji(character) && font.glyph_bounding_box(id).is_none();
    let width = f64::from(font.glyph_hor_advance(id)?) / f64::from(font.units_per_em());
    (has_outlines && !is_blank).then_some((width, None))
}

/// The characters to draw, and a space. A mark, or a letter that scripts share, goes with the letter before it.
fn by_script(text: &str) -> BTreeMap<Script, BTreeSet<char>> {
    let (mut groups, mut previous) = (BTreeMap::<_, BTreeSet<_>>::new(), Script::Common);
    for character in text.chars().filter(|character| needs_glyph(*character)).chain([' ']) {
        previous = match script(character) {
            Script::Inherited => previous,
            Script::Common if character.is_alphabetic() && !is_emoji(character) => previous,
            own => own,
        };
        groups.entry(previous).or_default().insert(character);
    }
    groups
}

fn each_alone(characters: Vec<char>) -> Vec<Vec<char>> {
    characters.into_iter().map(|character| vec![character]).collect()
}

fn find<'a>(installed: &'a Database, family: &str) -> Option<&'a FaceInfo> {
    let query = Query { families: &[Family::Name(family)], weight: Weight::BOLD, ..Query::default() };
    installed.face(installed.query(&query)?)
}

/// Such as "Noto Sans Thai". `None` for what Noto Sans itself has.
fn noto_family(script: Script) -> Option<String> {
    let is_basic =
        matches!(script, Script::Common | Script::Inherited | Script::Latin | Script::Greek | Script::Cyrillic);
    let name = PropertyNamesLong::<Script>::new().get(script).filter(|_| !is_basic)?;
    Some(format!("Noto Sans {}", name.replace('_', " ")))
}

fn script(character: char) -> Script {
    CodePointMapData::<Script>::new().get(character)
}

/// Digits, © and arrows count as emoji in Unicode, but belong to the text's font.
fn is_emoji(character: char) -> bool {
    let is_picture = CodePointSetData::new::<Emoji>().contains(character)
        || CodePointSetData::new::<ExtendedPictographic>().contains(character);
    character >= '\u{2300}' && is_picture
}

impl Typeface for Fonts {
    fn width(&self, text: &str) -> f64 {
        text.chars().map(|character| self.glyphs.get(&character).map_or(0.0, |(_, width)| *width)).sum()
    }

    fn family(&self, character: char) -> (&str, f64) {
        let face = &self.faces[self.glyphs.get(&character).map_or(0, |(face, _)| *face)];
        (&face.family, face.line_height)
    }

    fn outline(&self, character: char) -> Option<&Outline> {
        self.outlines.get(&character)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_the_font_to_install() {
        let mut latin_only = Database::new();
        for file in Fonts::covering("Hello").unwrap().files() {
            latin_only.load_font_file(file).unwrap();
        }
        assert!(Fonts::from_database(&latin_only, "Hello").is_ok());
        for (text, lacking, remedy) in [
            ("Hi 你好", "你好", "install Noto Sans CJK (Debian: fonts-noto-cjk)"),
            ("Hi 🥳", "🥳", "install the newest Noto Color Emoji (Debian: fonts-noto-color-emoji)"),
            ("Hi กข", "กข", "install Noto Sans Thai (Debian: fonts-noto-core)"),
        ] {
            let message = Fonts::from_database(&latin_only, text).unwrap_err().message().to_string();
            assert_eq!(message, format!("no installed font has \"{lacking}\"; {remedy}"));
        }
    }

    #[test]
    fn each_script_has_its_own_font() {
        let family = |text| Fonts::covering(text).unwrap().family(' ').0.to_owned();
        assert!(
            family("这里的风景").ends_with("SC")
                && family("這裡的風景").ends_with("TC")
                && family("この景色").ends_with("JP")
                && family("이 풍경").ends_with("KR")
        );
    }

    #[test]
    fn a_word_whose_letters_join_is_in_one_font() {
        // Fonts for Arabic often lack the last of these Urdu letters.
        let (word, fonts) = ("بچے", Fonts::covering("Urdu: بچے").unwrap());
        assert_eq!(word.chars().map(|letter| fonts.family(letter).0).collect::<BTreeSet<_>>().len(), 1);
    }

    #[test]
    fn measures_real_widths() {
        let fonts = Fonts::covering("iW字").unwrap();
        assert!(fonts.width("iiii") < 0.5 * fonts.width("WWWW"));
        assert!((fonts.width("字") - 1.0).abs() < 0.05);
    }
}
