//! The fixed texts that frames are compared with. Their vectors are made ahead, so naming and scoring footage, and
//! looking for a common subject, need no text model.

use std::collections::HashMap;
use std::sync::LazyLock;

use clipwright_inference::vision::Vision;
use clipwright_messages::Language;
use clipwright_timeline::is_wide;
use serde::Deserialize;

use super::vector::{self, WIDTH};
use crate::{Job, Result};

const SUBJECTS: &str = include_str!("../../data/sight/subjects.txt");
const PROMPTS: &str = include_str!("../../data/sight/prompts.yaml");
/// The hash of [`Prompts::texts`], and then a byte for each number of each vector.
const VECTORS: &[u8] = include_bytes!("../../data/sight/vectors.bin");

/// In Chinese characters, or in English words and the spaces between them.
const LONGEST_NAME: usize = 7;

pub(super) static VOCABULARY: LazyLock<Vocabulary> = LazyLock::new(Vocabulary::load);

pub(super) struct Vocabulary {
    pub(super) subjects: Vec<Subject>,
    /// The index of the subject that each word stands for.
    by_word: HashMap<String, usize>,
    pub(super) exciting: Vec<Vec<f32>>,
    pub(super) events: Vec<Vec<f32>>,
    pub(super) dull: Vec<Vec<f32>>,
    pub(super) accidental: Vec<Vec<f32>>,
}

pub(super) struct Subject {
    english: &'static str,
    chinese: &'static str,
    pub(super) names_shots: bool,
    pub(super) vector: Vec<f32>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Prompts {
    templates: Vec<String>,
    exciting: Vec<String>,
    events: Vec<String>,
    dull: Vec<String>,
    accidental: Vec<String>,
}

impl Subject {
    /// Such as "dog", without an article.
    pub(super) fn name(&self) -> &'static str {
        without_article(self.english)
    }
}

/// What a subject, given by its English name, is called in this language.
pub fn name_in(subject: &str, language: Language) -> &str {
    match language {
        Language::English => subject,
        Language::Chinese => {
            VOCABULARY.subjects.iter().find(|it| it.name() == subject).map_or(subject, |it| it.chinese)
        }
    }
}

/// The words of this text that name a subject of the vocabulary, in order. Of two that overlap, the longer counts.
pub fn subjects_named_in(text: &str) -> Vec<&str> {
    let is_in_word = |letter: Option<char>| letter.is_some_and(|it| it.is_alphabetic() && !is_wide(it));
    let is_edge = |at: &usize| !is_in_word(text[..*at].chars().next_back()) || !is_in_word(text[*at..].chars().next());
    let edges: Vec<_> = text.char_indices().map(|(at, _)| at).chain([text.len()]).filter(is_edge).collect();
    let (mut found, mut done) = (Vec::new(), 0);
    for (index, &start) in edges.iter().enumerate() {
        let ends = edges[index + 1..].iter().take(LONGEST_NAME).rev();
        let is_name = |words: &&str| words.trim() == *words && VOCABULARY.find(words).is_some();
        if let Some(name) = ends.filter(|_| start >= done).map(|end| &text[start..*end]).find(is_name) {
            done = start + name.len();
            found.push(name);
        }
    }
    found
}

impl Vocabulary {
    fn load() -> Self {
        let rows = VECTORS[blake3::OUT_LEN..].chunks_exact(WIDTH);
        let mut vectors =
            rows.map(|row| vector::normalised(row.iter().map(|byte| f32::from(byte.cast_signed())).collect()));
        let (mut subjects, mut by_word) = (Vec::new(), HashMap::new());
        for ([name, chinese, _, others], vector) in lines().zip(vectors.by_ref()) {
            let english = name.trim_start_matches('~');
            for word in [english, chinese].into_iter().chain(others.split(',')).filter(|word| !word.is_empty()) {
                by_word.entry(plain(word)).or_insert(subjects.len());
            }
            subjects.push(Subject { english, chinese, names_shots: english == name, vector });
        }
        let [exciting, events, dull, accidental] =
            Prompts::load().lists().map(|texts| vectors.by_ref().take(texts.len()).collect());
        Self { subjects, by_word, exciting, events, dull, accidental }
    }

    /// The subject that these words are a name of, in the singular or the plural.
    pub(super) fn find(&self, words: &str) -> Option<&Subject> {
        let word = plain(words);
        let singulars = ["s", "es", "们"].map(|ending| word.strip_suffix(ending).map(str::to_owned));
        let mut forms = [word.clone(), format!("{word}s")].into_iter().chain(singulars.into_iter().flatten());
        forms.find_map(|form| Some(&self.subjects[*self.by_word.get(&form)?]))
    }
}

impl Prompts {
    pub(super) fn load() -> Self {
        serde_saphyr::from_str(PROMPTS).expect("the prompts are valid")
    }

    /// The texts whose vectors are averaged for a subject.
    pub(super) fn about(&self, subject: &str) -> Vec<String> {
        self.templates.iter().map(|template| template.replace("{}", subject)).collect()
    }

    /// For each vector in its order, the texts that it is the mean of.
    fn texts(&self) -> Vec<Vec<String>> {
        let of_subject = |[name, _, prompt, _]: [&str; 4]| {
            self.about(if prompt.is_empty() { name.trim_start_matches('~') } else { prompt })
        };
        lines().map(of_subject).chain(self.lists().into_iter().flatten().map(|text| vec![text.clone()])).collect()
    }

    fn lists(&self) -> [&Vec<String>; 4] {
        [&self.exciting, &self.events, &self.dull, &self.accidental]
    }
}

/// What `data/sight/vectors.bin` must hold for the texts beside it.
pub fn prompt_vectors(vision: &Vision, job: &Job) -> Result<Vec<u8>> {
    let texts = Prompts::load().texts();
    let (mut bytes, mut vectors) = (hash_of(&texts).to_vec(), vision.embed_texts(texts.concat(), job)?.into_iter());
    for own in &texts {
        let mean = vector::mean(&Vec::from_iter(vectors.by_ref().take(own.len())));
        let largest = mean.iter().fold(0.0, |most, value| value.abs().max(most));
        bytes.extend(mean.iter().map(|value| ((value / largest * 127.0).round() as i8).cast_unsigned()));
    }
    Ok(bytes)
}

fn lines() -> impl Iterator<Item = [&'static str; 4]> {
    let fields = |line: &'static str| {
        Vec::from_iter(line.split('|').map(str::trim)).try_into().expect("a subject has four fields")
    };
    SUBJECTS.lines().filter(|line| !line.is_empty() && !line.starts_with('#')).map(fields)
}

fn hash_of(texts: &[Vec<String>]) -> [u8; blake3::OUT_LEN] {
    blake3::hash(texts.concat().join("\n").as_bytes()).into()
}

/// In lower case, with single spaces and no article.
pub(super) fn plain(words: &str) -> String {
    without_article(&words.to_lowercase().split_whitespace().collect::<Vec<_>>().join(" ")).to_owned()
}

fn without_article(words: &str) -> &str {
    let articles = [
        "a ", "an ", "the ", "my ", "our ", "that ", "this ", "those ", "some ", "any ", "那只", "那个", "这个",
        "那些", "我的",
    ];
    articles.iter().find_map(|article| words.strip_prefix(article)).filter(|rest| !rest.is_empty()).unwrap_or(words)
}

#[test]
fn the_vectors_are_those_of_the_texts() {
    let texts = Prompts::load().texts();
    let (hash, vectors) = VECTORS.split_at(blake3::OUT_LEN);
    assert!(hash == hash_of(&texts) && vectors.len() == texts.len() * WIDTH, "run `make prompt-vectors`");
}

#[test]
fn a_subject_is_found_by_any_of_its_words() {
    let found = |words| VOCABULARY.find(words).map(Subject::name);
    assert_eq!(["The  Dogs", "my puppy", "狗狗", "那只狗"].map(found), [Some("dog"); 4]);
    assert_eq!(
        ["buses", "wave", "hot dog", "red kettle"].map(found),
        [Some("bus"), Some("waves"), Some("hot dog"), None]
    );
}

#[test]
fn subjects_are_found_among_other_words() {
    assert_eq!(subjects_named_in("Catherine's hot dog by the Beach"), ["hot dog", "the Beach"]);
    assert_eq!(subjects_named_in("秋天露营和热气球"), ["露营", "热气球"]);
    assert_eq!([name_in("bike ride", Language::Chinese), name_in("zorp", Language::Chinese)], ["骑行", "zorp"]);
}
