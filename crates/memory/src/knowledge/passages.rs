//! Divides a document into passages short enough for one vector to stand for.

use crate::store::{Content, Kind};
use clipwright_harness::is_han;

use crate::words::abridged;

/// A passage's length limit in Latin letters: about the 128 tokens that sentence models are trained on.
const LONGEST: usize = 520;
/// A paragraph at least this long is not joined to the next.
const SHORTEST: usize = 120;
/// Talk changes its subject without a heading, so its passages are shorter.
const LONGEST_TALK: usize = 240;
/// Cues that start further apart are not joined, since a passage is cited by the time of its first.
const LONGEST_GAP_SECONDS: f64 = 30.0;
const LONGEST_HEADING_CHARACTERS: usize = 100;

#[derive(Default)]
struct Passages {
    done: Vec<Content>,
    /// The level and the words of each heading above.
    headings: Vec<(usize, String)>,
    /// The line of the last heading, while nothing stands under it.
    bare_heading: Option<usize>,
    text: String,
    place: String,
}

pub(super) fn of_markdown(text: &str) -> Vec<Content> {
    let (lines, mut passages, mut fence) = (Vec::from_iter(text.lines().map(str::trim)), Passages::default(), None);
    let front_matter =
        lines.first().filter(|first| **first == "---").and(lines.iter().skip(1).position(|line| *line == "---"));
    let mut lines = (1..).zip(lines).skip(front_matter.map_or(0, |length| length + 2)).peekable();
    while let Some((number, line)) = lines.next() {
        if let Some(mark) = fence_mark(line)
            && fence.is_none_or(|open| line == mark && mark.starts_with(open))
        {
            fence = fence.xor(Some(mark));
            continue;
        }
        let title = line.trim_start_matches('#');
        let is_rule = |line: &str, mark| line.len() >= 3 && line.chars().all(|letter| letter == mark);
        let underline = lines.peek().and_then(|(_, next)| ['=', '-'].iter().position(|mark| is_rule(next, *mark)));
        match (line.len() - title.len(), underline) {
            _ if fence.is_some() => passages.add_line(number, line),
            (level @ 1..=6, _) if title.starts_with(|first: char| first.is_whitespace() || is_han(first)) => {
                // The mark in "C#" closes nothing.
                passages.head(number, level, title.trim_end_matches('#').strip_suffix(' ').unwrap_or(title));
            }
            (_, Some(level)) if !line.is_empty() => {
                passages.head(number, level + 1, line);
                lines.next();
            }
            _ => passages.add_line(number, line),
        }
    }
    passages.finish()
}

pub(super) fn of_text(text: &str) -> Vec<Content> {
    let mut passages = Passages::default();
    (1..).zip(text.lines()).for_each(|(number, line)| passages.add_line(number, line.trim()));
    passages.finish()
}

pub(super) fn of_cues(cues: &[(f64, String)]) -> Vec<Content> {
    let (mut passages, mut previous) = (Passages::default(), 0.0);
    for (start, words) in cues {
        if (start - std::mem::replace(&mut previous, *start)).abs() > LONGEST_GAP_SECONDS {
            passages.close();
        }
        let seconds = *start as u64;
        let time = format!("{}:{:02}:{:02}", seconds / 3600, seconds / 60 % 60, seconds % 60);
        passages.add(time.strip_prefix("0:").unwrap_or(&time), words, LONGEST_TALK);
    }
    passages.finish()
}

impl Passages {
    fn head(&mut self, number: usize, level: usize, title: &str) {
        self.close_section(level);
        self.bare_heading = Some(number);
        self.headings.retain(|(above, _)| *above < level);
        self.headings.push((level, abridged(title, LONGEST_HEADING_CHARACTERS)));
    }

    /// Ends the section before a heading of this level. A heading with nothing under it, as in an outline, is a passage
    /// itself.
    fn close_section(&mut self, level: usize) {
        self.close();
        if let Some(number) = self.bare_heading.take()
            && let Some((_, title)) = self.headings.pop_if(|(own, _)| *own >= level)
        {
            self.add_line(number, &title);
            self.close();
        }
    }

    fn add_line(&mut self, number: usize, line: &str) {
        if line.is_empty() && length(&self.text) >= SHORTEST {
            self.close();
        }
        self.add(&format!("line {number}"), line, LONGEST);
    }

    fn add(&mut self, place: &str, words: &str, longest: usize) {
        let words = words.split_whitespace().collect::<Vec<_>>().join(" ");
        for (index, piece) in pieces(&words, longest).into_iter().enumerate() {
            if length(&self.text) + length(piece) > longest {
                self.close();
            }
            if self.text.is_empty() {
                place.clone_into(&mut self.place);
            } else if index == 0 && (self.text.ends_with(|last: char| last.is_ascii()) || !piece.starts_with(is_han)) {
                // A Chinese word may be wrapped in its middle.
                self.text.push(' ');
            }
            self.text += piece;
        }
    }

    fn close(&mut self) {
        let text = std::mem::take(&mut self.text);
        if text.contains(char::is_alphanumeric) {
            self.bare_heading = None;
            // The title of the whole would make all of its passages alike.
            let below_title = self.headings.iter().skip(usize::from(matches!(self.headings[..], [(1, _), _, ..])));
            let heading = below_title.map(|(_, title)| title.as_str()).collect::<Vec<_>>().join(" › ");
            self.done.push(Content { heading, place: self.place.clone(), ..Content::new(Kind::Passage, text.trim()) });
        }
    }

    fn finish(mut self) -> Vec<Content> {
        self.close_section(0);
        self.done
    }
}

/// The run of marks with which this line may open or close a block of code. Code within one line is no block.
fn fence_mark(line: &str) -> Option<&str> {
    let rest = line.trim_start_matches(line.chars().next().filter(|first| "`~".contains(*first))?);
    Some(&line[..line.len() - rest.len()]).filter(|mark| mark.len() >= 3 && !rest.contains('`'))
}

/// Sentences, or where one is too long its words, or where one of those is too long its letters.
fn pieces(line: &str, longest: usize) -> Vec<&str> {
    let sentences = line.split_inclusive(['。', '！', '？', '；']).flat_map(|part| part.split_inclusive(". "));
    let ends: [fn(char) -> bool; 2] = [|letter| " ，、".contains(letter), |_| true];
    ends.into_iter().fold(sentences.collect(), |pieces: Vec<&str>, is_end| {
        let is_long = |piece: &str| length(piece) > longest;
        let divide = |piece| if is_long(piece) { str::split_inclusive(piece, is_end).collect() } else { vec![piece] };
        pieces.into_iter().flat_map(divide).collect()
    })
}

/// A Chinese character takes three bytes, and says about as much as three letters.
fn length(text: &str) -> usize {
    text.len()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn outline(passages: Vec<Content>) -> Vec<String> {
        passages.into_iter().map(|it| format!("{}|{}|{}", it.heading, it.place, it.text)).collect()
    }

    #[test]
    fn a_passage_knows_its_headings_and_its_line() {
        let text = "---\ntag: x\n---\n# Book\nIntro\n\n## Sound ##\n### Music\nSoft,\nslow.\n```sh\n# no heading\n```\n\
                    Picture\n-------\n\n背景音\n乐\n#1 fan";
        let expected =
            ["Book|line 5|Intro", "Sound › Music|line 9|Soft, slow. # no heading", "Picture|line 17|背景音乐 #1 fan"];
        assert_eq!(outline(of_markdown(text)), expected);
    }

    #[test]
    fn neither_code_nor_a_bare_heading_loses_words() {
        let text = "## C#\n```ls```\n## Nested\n````\n```\n# in\n````\n## To do\n### Pay Ann\n### Call Bo";
        let expected =
            ["C#|line 2|```ls```", "Nested|line 5|``` # in", "To do|line 9|Pay Ann", "To do|line 10|Call Bo"];
        assert_eq!(outline(of_markdown(text)), expected);
    }

    #[test]
    fn a_long_line_is_divided_and_nothing_is_lost() {
        for line in ["One sentence here. ".repeat(90), "word ".repeat(300), "没有标点".repeat(200)] {
            let parts: Vec<_> = of_text(&line).into_iter().map(|passage| passage.text).collect();
            assert!(parts.len() > 2 && parts.iter().all(|part| part.len() <= LONGEST));
            assert_eq!(parts.concat().replace(' ', ""), line.replace(' ', ""));
        }
    }

    #[test]
    fn talk_is_cited_by_its_time() {
        let cues = [(65.4, "la ".repeat(80)), (70.0, "Wait".to_owned()), (3725.0, "The\nend".to_owned())];
        assert_eq!(
            of_cues(&cues).iter().map(|passage| &passage.place).collect::<Vec<_>>(),
            ["01:05", "01:10", "1:02:05"]
        );
    }
}
