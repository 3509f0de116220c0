//! Real Whisper, in its confined child. The first run downloads the models.

mod kit;

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, PoisonError};

use clipwright_media::speech::{AsrQuality, SpeechSettings};
use clipwright_media::{Error, Job, Media, MediaEngine, Result};
use clipwright_timeline::{Phrase, Span, is_wide};
use kit::{Kit, corpus, transcriber};

const ALL: [Span; 1] = [Span::new(0.0, 1e6)];

/// One at a time, because Whisper's threads spin while they wait for a core.
fn transcribe(engine: &MediaEngine, media: &Media, within: &[Span], quality: AsrQuality) -> Result<Vec<Phrase>> {
    static CORES: Mutex<()> = Mutex::new(());
    let _turn = CORES.lock().unwrap_or_else(PoisonError::into_inner);
    engine.transcribe(media, within, quality, &Job::unwatched())
}

fn text(phrases: &[Phrase], during: Span) -> String {
    let phrases = phrases.iter().filter(|phrase| during.contains(phrase.span.middle()));
    phrases.map(Phrase::text).collect::<Vec<_>>().join(" ")
}

/// Sentences at 1 s and at 12 s, with a loud chord between them.
fn two_sentences(kit: &Kit) -> (Media, [Span; 2]) {
    let first = kit.say("first.wav", "Good morning, today we are going to the beach.");
    let second = kit.say("second.wav", "The water was very cold this year.");
    let media = kit.ffmpeg(
        "-i first.wav -i second.wav -f lavfi -i aevalsrc=0.1*(sin(1382*t)+sin(1741*t)+sin(2071*t)):d=4 -filter_complex \
         [0]adelay=1000[a];[1]adelay=12000[b];[2]vibrato=5,adelay=6000[c];[a][b][c]amix=3:normalize=0 talk.wav",
    );
    (media, [Span::new(1.0, 1.0 + first), Span::new(12.0, 12.0 + second)])
}

fn without_worker(kit: &Kit) -> MediaEngine {
    kit.engine_with(SpeechSettings { worker: kit.folder.path().join("absent"), model: None, endpoint: None })
}

#[test]
fn a_named_language_overrules_detection_and_has_its_own_transcript() {
    let kit = Kit::new();
    kit.say("said.wav", "The water was very cold this year.");
    let mut media = kit.ffmpeg("-i said.wav -af adelay=500,apad=pad_dur=0.5 talk.wav");
    for (named, language) in [(None, "en"), (Some("nl"), "nl")] {
        media.set_spoken_language(named.map(str::to_owned));
        let phrases = transcribe(&kit.engine(), &media, &ALL, AsrQuality::Rough).unwrap();
        assert!(!phrases.is_empty() && phrases.iter().all(|phrase| phrase.language == language), "{phrases:?}");
    }
}

#[test]
fn phrases_hold_what_was_said_and_when_and_are_cached() {
    let kit = Kit::new();
    let (media, said) = two_sentences(&kit);
    let phrases = transcribe(&kit.engine(), &media, &ALL, AsrQuality::Rough).unwrap();
    assert!(text(&phrases, said[0]).starts_with("Good morning"), "{phrases:?}");
    // Rounding differs with the number of threads, and can tip a close call between two marks.
    assert!(text(&phrases, said[1]).replace('!', ".").ends_with("this year."), "{phrases:?}");
    for phrase in &phrases {
        assert_eq!(phrase.language, "en");
        assert!(said.iter().any(|span| span.padded(0.06).intersection(phrase.span) == Some(phrase.span)), "{phrase:?}");
        assert!(phrase.words.iter().all(|word| word.span.intersection(phrase.span) == Some(word.span)), "{phrase:?}");
    }
    assert!(said.iter().all(|span| phrases.iter().any(|phrase| (phrase.span.start - span.start).abs() < 0.06)));
    assert_eq!(transcribe(&without_worker(&kit), &media, &ALL, AsrQuality::Rough).unwrap(), phrases);
}

#[test]
fn the_fine_pass_writes_only_the_parts_asked_for() {
    let kit = Kit::new();
    let (media, said) = two_sentences(&kit);
    let phrases = transcribe(&kit.engine(), &media, &[said[1].padded(0.2)], AsrQuality::Fine).unwrap();
    assert_eq!(text(&phrases, ALL[0]), "The water was very cold this year.");
}

#[test]
fn silence_needs_no_model() {
    let kit = Kit::new();
    let media = kit.ffmpeg("-f lavfi -i anullsrc=d=3 silence.wav");
    assert_eq!(transcribe(&without_worker(&kit), &media, &ALL, AsrQuality::Fine).unwrap(), []);
}

#[test]
fn a_scrap_of_speech_does_not_abort_whisper() {
    let kit = Kit::new();
    let (media, _) = two_sentences(&kit);
    assert!(transcribe(&kit.engine(), &media, &[Span::new(1.1, 1.24)], AsrQuality::Rough).unwrap().len() <= 1);
}

#[test]
fn a_child_that_dies_is_an_error_and_a_cancelled_job_stops() {
    let kit = Kit::new();
    let (media, _) = two_sentences(&kit);
    let dying =
        kit.engine_with(SpeechSettings { worker: which::which("ffprobe").unwrap(), model: None, endpoint: None });
    let outcome = transcribe(&dying, &media, &ALL, AsrQuality::Rough);
    assert!(
        matches!(&outcome, Err(Error::Failed(message)) if message.to_string().starts_with("Whisper failed")),
        "{outcome:?}"
    );

    let listening = Arc::new(AtomicBool::new(false));
    let seen = listening.clone();
    let job = Job::new(
        move || seen.load(Ordering::Relaxed),
        move |progress| _ = listening.fetch_or(progress.stage.id() == "stage.listening", Ordering::Relaxed),
    );
    assert!(matches!(kit.engine().transcribe(&media, &ALL, AsrQuality::Rough, &job), Err(Error::Cancelled)));
}

#[test]
fn a_wrong_model_is_bad_input() {
    let kit = Kit::new();
    let (media, _) = two_sentences(&kit);
    for model in ["enormous".to_owned(), kit.folder.path().display().to_string()] {
        let engine =
            kit.engine_with(SpeechSettings { worker: transcriber(), model: Some(model.clone()), endpoint: None });
        assert!(matches!(transcribe(&engine, &media, &ALL, AsrQuality::Fine), Err(Error::BadInput(_))));
        assert!(
            matches!(&engine.speech_models()[..], [(name, clipwright_inference::hub::Stored::Unusable(_))] if *name == model)
        );
    }
}

#[test]
#[ignore = "needs CLIPWRIGHT_CORPUS"]
fn each_language_of_a_recording_is_written_as_spoken() {
    let kit = Kit::new();
    let media = kit.open(&corpus("speech/zh-en-bilingual-autocut.mp4"));
    let phrases = transcribe(&kit.engine(), &media, &ALL, AsrQuality::Rough).unwrap();
    assert!(phrases.iter().all(|phrase| phrase.language == if phrase.span.start < 5.0 { "zh" } else { "en" }));
    let text = text(&phrases, ALL[0]);
    assert!(["大家好，", "测试的视频。", "my name is"].iter().all(|part| text.contains(part)), "{text}");
}

#[test]
#[ignore = "needs CLIPWRIGHT_CORPUS"]
fn a_word_on_its_own_is_not_lost() {
    let kit = Kit::new();
    let media = kit.open(&corpus("speech/en-pauses-auto-editor-example.mp4"));
    let phrases = transcribe(&kit.engine(), &media, &[Span::new(13.5, 42.0)], AsrQuality::Rough).unwrap();
    assert!(text(&phrases, Span::new(39.0, 41.0)).to_lowercase().contains("banana"), "{phrases:?}");
}

#[test]
#[ignore = "needs CLIPWRIGHT_CORPUS"]
fn music_and_noise_have_no_words() {
    let kit = Kit::new();
    for file in ["music", "sounds"].into_iter().flat_map(|folder| corpus(folder).read_dir().unwrap()) {
        let file = file.unwrap().path();
        assert_eq!(transcribe(&kit.engine(), &kit.open(&file), &ALL, AsrQuality::Fine).unwrap(), [], "{file:?}");
    }
}

/// Words, or Chinese characters. Numbers are left out, since the published texts spell them and Whisper does not.
fn units(text: &str) -> Vec<String> {
    const NUMERALS: &str = "one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen \
        sixteen seventeen eighteen nineteen twenty thirty forty fifty sixty seventy eighty ninety fifteenth sixteenth \
        零 一 二 三 四 五 六 七 八 九 十 百 千 万";
    let spaced = text.chars().map(|letter| if is_wide(letter) { format!(" {letter} ") } else { letter.to_string() });
    let spaced = spaced.collect::<String>().to_lowercase().replace('\'', "");
    let words = spaced.split(|letter: char| !letter.is_alphanumeric()).filter(|word| !word.is_empty());
    let is_numeral = |word: &str| word.contains(char::is_numeric) || NUMERALS.split(' ').any(|numeral| numeral == word);
    words.filter(|word| !is_numeral(word)).map(str::to_owned).collect()
}

#[expect(clippy::unwrap_used, reason = "a test helper")]
fn assert_few_errors(stem: &str) {
    let kit = Kit::new();
    let media = kit.open(&corpus(&format!("speech/{stem}.flac")));
    let heard = text(&transcribe(&kit.engine(), &media, &ALL, AsrQuality::Fine).unwrap(), ALL[0]);
    let published = units(&std::fs::read_to_string(corpus(&format!("speech/{stem}.txt"))).unwrap());
    let errors = strsim::generic_levenshtein(&published, &units(&heard));
    println!("{stem}: {errors} of {} wrong in: {heard}", published.len());
    assert!(20 * errors < published.len());
}

#[test]
#[ignore = "needs CLIPWRIGHT_CORPUS"]
fn under_one_in_twenty_characters_of_read_mandarin_is_wrong() {
    assert_few_errors("zh-aishell-speaker-0150");
}

#[test]
#[ignore = "needs CLIPWRIGHT_CORPUS"]
fn under_one_in_twenty_words_of_read_english_is_wrong() {
    assert_few_errors("en-ljspeech-printing");
}
