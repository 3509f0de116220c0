//! Makes cues of sentences, and times them for reading.

use super::breaks::{self, Fits, LONGEST_SAYING, LONGEST_SECONDS, SHORTEST_SECONDS};
use super::sentences::{Sentence, Version};
use super::words::{reading_seconds, space_out, span_of, text_of};
use super::{Caption, Style, Typeface};
use crate::{Span, Word};

/// No cue stays up through a longer silence.
const LONGEST_PAUSE: f64 = 0.9;
const LEAD_IN: f64 = 0.06;
/// How long a cue stays after its last word, if nothing follows.
const LINGER: f64 = 0.3;
/// Chinese subtitles leave these out at the end of a line, unless an author put them there.
pub(super) const CLOSING_STOPS: [char; 4] = ['，', '。', '、', '；'];

/// The cues are in order and apart. None runs across a change of scene unless it is too short to read otherwise.
pub(super) fn lay_out(sentences: &[Sentence], total: f64, style: &Style, typeface: &dyn Typeface) -> Vec<Caption> {
    let mut captions = Vec::new();
    for passage in sentences.chunk_by(Sentence::runs_into) {
        let sentence = &passage[0];
        let stops = if sentence.written.is_some() { &[][..] } else { &CLOSING_STOPS };
        let fits = |line: &[Word]| style.fits(text_of(line).trim_end_matches(stops), typeface);
        let mut own = match &sentence.versions[..] {
            [upper, lower] => bilingual([upper, lower], &fits),
            _ => monolingual(passage, &fits),
        };
        for last in own.iter_mut().flat_map(|caption| &mut caption.lines).filter_map(|line| line.last_mut()) {
            last.text = last.text.trim_end().trim_end_matches(stops).to_owned();
        }
        if let Some(span) = sentence.written {
            fill(&mut own, span);
        }
        captions.extend(own.into_iter().map(|caption| (caption, sentence)));
    }
    time_for_reading(captions, total)
}

/// A cue that the user corrected stays a cue of its own, with their lines. The breaks around it were the best for all
/// the words, so they are still the best for the rest.
fn monolingual(passage: &[Sentence], fits: Fits<'_>) -> Vec<Caption> {
    let mut parts: Vec<(Vec<Word>, Option<Span>)> = Vec::new();
    for (words, edited) in passage.iter().flat_map(|sentence| &sentence.versions).flat_map(Version::parts) {
        match parts.last_mut().filter(|(_, earlier)| *earlier == edited) {
            Some((earlier, _)) => {
                let join = earlier.len();
                earlier.extend_from_slice(words);
                space_out(&mut earlier[join - 1..=join]);
            }
            None => parts.push((words.to_vec(), edited)),
        }
    }
    let captions = |(words, edited): &(Vec<Word>, Option<Span>)| match (*edited, passage[0].written) {
        (_, Some(span)) if parts.len() == 1 => as_written(words, span, fits),
        (Some(span), _) => as_written(words, span, fits),
        (None, Some(_)) => breaks::into_cues(&breaks::unbreakable(words, fits), fits),
        (None, None) => as_spoken(words, fits),
    };
    parts.iter().flat_map(captions).collect()
}

/// A cue that the user corrected stays a cue of its own, if both of its lines are still there.
fn bilingual(versions: [&Version; 2], fits: Fits<'_>) -> Vec<Caption> {
    let [upper, lower] = versions.map(|version| version.parts().collect::<Vec<_>>());
    let is_lower_said = versions[1].is_original;
    if !upper.iter().map(|(_, edited)| edited.is_some()).eq(lower.iter().map(|(_, edited)| edited.is_some())) {
        return in_two_languages(versions.map(|version| &version.words[..]), is_lower_said, fits);
    }
    let pairs = upper.into_iter().zip(lower);
    pairs.flat_map(|((upper, _), (lower, _))| in_two_languages([upper, lower], is_lower_said, fits)).collect()
}

fn as_spoken(words: &[Word], fits: Fits<'_>) -> Vec<Caption> {
    let stretches = words.chunk_by(|a, b| b.span.start - a.span.end <= LONGEST_PAUSE);
    stretches.flat_map(|words| breaks::into_cues(&breaks::unbreakable(words, fits), fits)).collect()
}

/// The author's lines if they fit, else the same words on other lines, else several cues.
fn as_written(words: &[Word], span: Span, fits: Fits<'_>) -> Vec<Caption> {
    let pieces = breaks::unbreakable(words, fits);
    let own: Vec<_> = pieces.split_inclusive(|word| word.text.ends_with('\n')).map(<[Word]>::to_vec).collect();
    let is_fine = own.len() <= 2 && own.iter().all(|line| fits(line));
    let lines = if is_fine { Some(own) } else { breaks::into_lines(&pieces, fits) };
    match lines.filter(|lines| lines.len() == 1 || span.length() <= LONGEST_SECONDS) {
        Some(lines) => vec![Caption { span, lines }],
        None => breaks::into_cues(&pieces, fits),
    }
}

/// Each cue has one line of each language. The line that is said gives the times.
fn in_two_languages(versions: [&[Word]; 2], is_lower_said: bool, fits: Fits<'_>) -> Vec<Caption> {
    let (pieces, said) = (versions.map(|words| breaks::unbreakable(words, fits)), usize::from(is_lower_said));
    let whole = span_of(&pieces[said]);
    let for_time = (whole.length() / LONGEST_SAYING).ceil() as usize;
    let count = pieces.iter().map(|words| breaks::fewest_lines(words, fits)).fold(for_time, usize::max);
    let lines = pieces.each_ref().map(|words| breaks::into_even_lines(words, count.min(words.len()), fits));
    let caption = |index: usize| {
        // A version with too few words keeps its line up.
        let mut shown = lines.each_ref().map(|lines| lines[index * lines.len() / count].to_vec());
        let step = whole.length() / count as f64;
        let share = Span::new(0.0, step).shifted(whole.start + index as f64 * step);
        let span = if lines[said].len() == count { span_of(&shown[said]) } else { share };
        shown[1 - said].iter_mut().for_each(|word| word.span = Span::default());
        Caption { span, lines: shown.into() }
    };
    (0..count).map(caption).collect()
}

/// Makes the parts of an author's cue take up its time.
fn fill(captions: &mut [Caption], span: Span) {
    let mut end = span.end;
    for (index, caption) in captions.iter_mut().enumerate().rev() {
        caption.span = Span::new(if index == 0 { span.start } else { caption.span.start }, end);
        end = caption.span.start;
    }
}

/// Lengthens each cue as far as reading needs and its neighbours allow. An author's cue starts when it was meant to.
fn time_for_reading(mut captions: Vec<(Caption, &Sentence)>, total: f64) -> Vec<Caption> {
    let start_of = |(caption, sentence): &(Caption, &Sentence)| match sentence.written {
        Some(_) => caption.span.start,
        None => (caption.span.start - LEAD_IN).max(sentence.bounds.start),
    };
    let mut earliest = 0.0_f64;
    for index in 0..captions.len() {
        let (start, latest) =
            (start_of(&captions[index]).max(earliest), captions.get(index + 1).map_or(total, start_of));
        let (caption, sentence) = &mut captions[index];
        let (start, end) = if sentence.written.is_some() {
            (start, caption.span.end.max((start + SHORTEST_SECONDS).min(sentence.bounds.end)).min(latest))
        } else {
            let reading: f64 = caption.lines.iter().map(|line| reading_seconds(&text_of(line))).sum();
            let wanted = (caption.span.end + LINGER).max((start + reading).min(caption.span.end + 1.0));
            // A short blank between two cues flickers.
            let wanted = if latest - wanted < LINGER { latest } else { wanted };
            let end = wanted.min(sentence.bounds.end).max(start + SHORTEST_SECONDS).min(latest);
            let end = end.min(start + LONGEST_SECONDS);
            (start.min(end - SHORTEST_SECONDS).max(earliest), end)
        };
        caption.span = Span::new(start, end.max(start));
        earliest = caption.span.end;
    }
    captions.into_iter().map(|(caption, _)| caption).collect()
}
