//! ASS, to burn in and for other programs. Every run of text names its font, so that what is drawn is what was
//! measured.

use super::direction::{Brackets, Direction, has_right_to_left};
use super::typeface::is_invisible;
use super::words::{text_of, tidy};
use super::write::{JOINER, clock};
use super::{Caption, Colour, Lettering, Outline, Position, Style, Typeface, needs_glyph, titles};
use crate::{Corner, Mark, Span, Title, Watermark};

const FADE_SECONDS: f64 = 0.3;

/// Writes the text of one event.
struct EventWriter<'a> {
    text: String,
    em: f64,
    family: &'a str,
    brackets: Brackets,
    typeface: &'a dyn Typeface,
}

/// An image watermark is left out.
pub fn to_ass(
    captions: &[Caption],
    titles: &[Title],
    mark: Option<&Watermark>,
    style: &Style,
    typeface: &dyn Typeface,
) -> String {
    let words = captions.iter().flat_map(|caption| &caption.lines).flatten();
    let direction = Direction::of_text(words.map(|word| word.text.as_str()));
    let mut events: String = captions.iter().map(|caption| subtitle(caption, direction, style, typeface)).collect();
    for title in titles::place(titles, !captions.is_empty(), style, typeface) {
        let (across, down) = (f64::from(style.format.width) / 2.0, f64::midpoint(title.band.start, title.band.end));
        let fade = FADE_SECONDS.min(title.span.length() / 4.0) * 1000.0;
        // The first frame is often the video's cover.
        let fade_in = if title.span.start > 0.0 { fade } else { 0.0 };
        let codes = format!("\\pos({across:.0},{down:.0})\\fad({fade_in:.0},{fade:.0})\\bord{:.2}", title.em * 0.05);
        let mut writer = EventWriter::new(title.em, typeface);
        writer.code(&codes);
        let direction = Direction::of_text(title.lines.iter().map(String::as_str));
        for (index, line) in title.lines.iter().enumerate() {
            writer.start_line(index, line, direction);
            writer.write(line);
        }
        events += &writer.event(title.span, "Title");
    }
    if let Some(Watermark { mark: Mark::Text(text), corner }) = mark {
        events += &watermark(&tidy(text), *corner, style, typeface);
    }
    // Only with the encoding -1 does libass order a line as a whole, and not each run of one font and colour by itself.
    // It is no character set that other renderers know, so the rest get the usual 1.
    let encoding = if has_right_to_left(&events) { -1 } else { 1 };
    header(style, typeface, encoding) + &events
}

/// Some programs take no notice of a `Format` line, so the fields are all there, in the usual order.
fn header(style: &Style, typeface: &dyn Typeface, encoding: i8) -> String {
    let Style { format, em, side_margin: side, .. } = *style;
    let (family, line_height) = typeface.family('a');
    let (font, size) = (family.replace(',', " "), em * line_height);
    let line = |name: &str, [fill, edge, back]: [&str; 3], border: String, (place, margin): (u8, f64)| {
        format!(
            "Style: {name},{font},{size:.1},&H{fill},&H{fill},&H{edge},&H{back},-1,0,0,0,100,100,0,0,{border},{place},\
             {side:.0},{side:.0},{margin:.0},{encoding}\n"
        )
    };
    let outlined = |em: f64| format!("1,{:.2},{:.2}", em * 0.07, em * 0.025);
    let colour = if style.lettering == Lettering::WordByWord { Colour::White } else { style.colour };
    let ground = if colour == Colour::Black { "F0F0F0" } else { "101010" };
    let (border, back) = match style.lettering {
        // One box around the whole cue, as wide as the shadow would be.
        Lettering::Boxed => (format!("4,0,{:.2}", em * style.padding()), format!("40{ground}")),
        _ => (outlined(em), "80000000".to_owned()),
    };
    let place = match style.position {
        Position::Bottom => (2, style.bottom_margin + em * style.padding()),
        Position::Middle => (5, 0.0),
        Position::Top => (8, style.top_margin + em * style.padding()),
    };
    let styles = [
        line("Default", [&format!("00{}", blue_green_red(colour)), &format!("00{ground}"), &back], border, place),
        line("Title", ["00FFFFFF", "00101010", "80000000"], outlined(em), (5, 0.0)),
        line("Mark", ["60FFFFFF", "A0101010", "FF000000"], outlined(style.mark_em), (9, 0.0)),
    ];
    format!(
        "[Script Info]\nScriptType: v4.00+\nPlayResX: {}\nPlayResY: {}\nWrapStyle: 2\nScaledBorderAndShadow: yes\n\
         YCbCr Matrix: TV.709\n\n[V4+ Styles]\n\
         Format: Name, Fontname, Fontsize, PrimaryColour, SecondaryColour, OutlineColour, BackColour, Bold, Italic, \
         Underline, StrikeOut, ScaleX, ScaleY, Spacing, Angle, BorderStyle, Outline, Shadow, Alignment, MarginL, \
         MarginR, MarginV, Encoding\n{}\n\
         [Events]\nFormat: Layer, Start, End, Style, Name, MarginL, MarginR, MarginV, Effect, Text\n",
        format.width,
        format.height,
        styles.concat(),
    )
}

fn subtitle(caption: &Caption, direction: Direction, style: &Style, typeface: &dyn Typeface) -> String {
    let light = if matches!(style.colour, Colour::White | Colour::Black) { Colour::Yellow } else { style.colour };
    let [plain, lit] = [Colour::White, light].map(|colour| format!("\\1c&H{}&", blue_green_red(colour)));
    let mut writer = EventWriter::new(style.em, typeface);
    for (index, line) in caption.lines.iter().enumerate() {
        writer.start_line(index, &text_of(line), direction);
        for word in line {
            let [on, off] = [word.span.start, word.span.end].map(|time| ((time - caption.span.start) * 1000.0) as u32);
            match style.lettering {
                Lettering::WordByWord if off == 0 => writer.code(&plain),
                Lettering::WordByWord if on == 0 => writer.code(&format!("{lit}\\t({off},{off},{plain})")),
                Lettering::WordByWord => writer.code(&format!("{plain}\\t({on},{on},{lit})\\t({off},{off},{plain})")),
                _ => {}
            }
            writer.write(&word.text.replace('\n', " "));
        }
    }
    writer.event(caption.span, "Default")
}

fn watermark(text: &str, corner: Corner, style: &Style, typeface: &dyn Typeface) -> String {
    const ALWAYS: Span = Span::new(0.0, 99.0 * 3600.0);
    let [top, left, bottom] = style.format.margins();
    let (right, bottom) = (f64::from(style.format.width) - left, f64::from(style.format.height) - bottom);
    let (place, across, down) = match corner {
        Corner::TopLeft => (7, left, top),
        Corner::TopRight => (9, right, top),
        Corner::BottomLeft => (1, left, bottom),
        Corner::BottomRight => (3, right, bottom),
    };
    let mut writer = EventWriter::new(style.mark_em.min(style.text_width() / typeface.width(text)), typeface);
    writer.code(&format!("\\an{place}\\pos({across:.0},{down:.0})"));
    writer.start_line(0, text, Direction::of_text([text]));
    writer.write(text);
    writer.event(ALWAYS, "Mark")
}

fn blue_green_red(colour: Colour) -> &'static str {
    match colour {
        Colour::White => "FFFFFF",
        Colour::Yellow => "1AE0FF",
        Colour::Orange => "1A9AFF",
        Colour::Red => "3A3AF5",
        Colour::Pink => "C08AFF",
        Colour::Purple => "FF7AB8",
        Colour::Blue => "FFA83D",
        Colour::Green => "5FE04A",
        Colour::Black => "101010",
    }
}

impl<'a> EventWriter<'a> {
    fn new(em: f64, typeface: &'a dyn Typeface) -> Self {
        Self { text: String::new(), em, family: "", brackets: Brackets::default(), typeface }
    }

    fn code(&mut self, codes: &str) {
        self.text += &format!("{{{codes}}}");
    }

    /// `direction` is that of the whole text that the line is a part of.
    fn start_line(&mut self, index: usize, line: &str, direction: Direction) {
        if index > 0 {
            self.text += "\\N";
        }
        let own = direction.of_line(line);
        self.brackets = Brackets::in_line(own);
        self.text.extend((own == Direction::RightToLeft || has_right_to_left(line)).then(|| own.mark()));
    }

    fn write(&mut self, text: &str) {
        for character in text.chars() {
            if let Some(outline) = self.typeface.outline(character) {
                self.draw(outline);
            } else if needs_glyph(character) {
                self.letter(character);
            } else if is_invisible(character) {
                // It stays in the font of the letter before it, since a change of font would undo a joiner.
                self.text.push(character);
            }
            self.text.extend(self.brackets.mark_after(character));
        }
    }

    fn letter(&mut self, character: char) {
        let (family, line_height) = self.typeface.family(character);
        if family != self.family {
            // An ASS font size is the line height, which differs from font to font.
            self.code(&format!("\\fn{family}\\fs{:.1}", self.em * line_height));
            self.family = family;
        }
        match character {
            '{' | '}' => self.text.extend(['\\', character]),
            '\\' => self.text.extend(['\\', JOINER]),
            _ => self.text.push(character),
        }
    }

    /// A drawing stands in the line like a letter, and takes its colour and border.
    fn draw(&mut self, outline: &Outline) {
        // With `\p4`, coordinates are eighths of a pixel.
        let scale = 8.0 * self.em;
        let point = |[across, down]: &[f64; 2]| format!("{:.0} {:.0}", across * scale, down * scale);
        self.code(&format!("\\pbo{:.0}\\p4", outline.descent * scale));
        // A drawing is as large as the box around its points, so two moves mark the corners.
        self.text += &format!("m 0 0 m {}", point(&[outline.width, outline.height]));
        for (first, rest) in outline.contours.iter().filter_map(|contour| contour.split_first()) {
            let rest: Vec<_> = rest.iter().map(point).collect();
            self.text += &format!(" m {} l {}", point(first), rest.join(" "));
        }
        self.code("\\p0");
    }

    fn event(self, span: Span, style: &str) -> String {
        // Rounded down, so that what starts on a frame is drawn in it and what ends on one is not.
        let [start, end] = [span.start, span.end].map(|time| {
            let (hours, minutes, seconds, hundredths) = clock(time - 0.00499, 100);
            format!("{hours}:{minutes:02}:{seconds:02}.{hundredths:02}")
        });
        format!("Dialogue: 0,{start},{end},{style},,0,0,0,,{}\n", self.text)
    }
}
