//! From a first request to the tool calls that are planned for it. Nothing here knows how requests are parsed.

use clipwright_editor::{EditRequest, Editing};
use clipwright_harness::Request;
use clipwright_harness::policy::{Plan, Templates};
use serde_json::{Value, json};

use crate::session::preferences;

const ENGLISH_LINKS: [&str; 4] = [" and ", ", ", ", and ", " and then "];
const CHINESE_LINKS: [&str; 6] = ["，", "并且", "，然后", "再", "，还有", " "];
/// A parser that asked about every pair would drop nothing, and be of no use.
const MOST_ASKED_SHARE: f64 = 0.05;

/// A request, and what its plan must hold. `clauses.txt` explains the notation.
struct Clause {
    text: &'static str,
    subject: &'static str,
    expected: Vec<&'static str>,
}

#[test]
fn two_english_requests_joined_are_both_done_or_asked_about() {
    check_pairs(&clauses(true), &ENGLISH_LINKS);
}

#[test]
fn two_chinese_requests_joined_are_both_done_or_asked_about() {
    check_pairs(&clauses(false), &CHINESE_LINKS);
}

#[test]
fn these_are_done_whole() {
    for (request, expected) in [
        ("remove the ums and caption it", r#"tighten {"fillers": true}; generate_subtitles"#),
        ("remove the ums and fade out", r#"tighten {"fillers": true}; add_effects {"fade_out": 1.0}"#),
        ("remove the pauses, just the timeline, no video", r#"tighten; export_video {"render": false}"#),
        ("this has to go on YouTube Shorts", r#"reframe_video {"shape": "9:16"}; not select_shorts"#),
        ("put it on YouTube Shorts", r#"reframe_video {"shape": "9:16"}; not select_shorts"#),
        ("I want to post this to Instagram Reels", r#"reframe_video {"shape": "9:16"}; not select_shorts"#),
    ] {
        let plan = Editing.plan(&read(request).expect(request)).unwrap();
        assert!(expected.split("; ").all(|call| holds(&plan, call)), "{request}: {plan:#?}");
    }
}

#[test]
fn what_cannot_be_done_is_asked_about() {
    for request in [
        "加上字幕，顶部加个标题“你好”",
        "加字幕，下方写上“第一天”",
        "add subtitles. At the top, add the title \"Hi\"",
        "add a voiceover saying \"welcome\"",
        "add a clip that says \"welcome\"",
        "remove the black bars",
        "去掉黑边，改成竖屏",
        "blur the background and add subtitles",
        "add subtitles and German audio",
        "删掉说德语的部分",
    ] {
        assert_eq!(read(request), None, "{request}");
    }
}

#[test]
fn the_spoken_language_is_set_before_anything_listens() {
    let plan = Editing.plan(&read("they speak German, tighten it and make a 20 s highlight").unwrap()).unwrap();
    let tools: Vec<_> = plan.steps.into_iter().filter_map(|step| step.tool).take(3).collect();
    assert_eq!(tools, ["concat_videos", "set_spoken_language", "tighten"]);
}

#[test]
fn preferences_fill_only_what_the_request_leaves_open() {
    // Preferences, a request, one that has the same plan without them, and what the reply claims.
    for line in [
        "use yellow subtitles | add subtitles | add yellow subtitles | applied use yellow subtitles",
        "use yellow subtitles | add red subtitles | add red subtitles | ",
        "use yellow subtitles | keep the first 5 seconds | keep the first 5 seconds | ",
        "add yellow subtitles | make it square | make it square with yellow subtitles | applied add yellow subtitles",
        "add yellow subtitles | make it square, no subtitles | make it square, no subtitles | ",
        "big red subtitles; 用黄色字幕 | add subtitles | add big yellow subtitles | in_part big red subtitles; applied 用黄色字幕",
        "用竖屏 | 保留前5秒 | 保留前5秒，竖屏 | applied 用竖屏",
        "用竖屏 | make it square | make it square | ",
        "用竖屏 | export the audio as a podcast | export the audio as a podcast | ",
        "用竖屏; add music | transcribe it | transcribe it | ",
        "make it square | export for TikTok | export for TikTok | ",
        "use calm music | add subtitles | add subtitles | ",
        "use calm music | add music | add calm music | applied use calm music",
        "don't add music | make a montage | make a montage with no music | applied don't add music",
        "make 20 second highlights | make a highlight | make a 20 second highlight | applied make 20 second highlights",
        "make 20 second highlights | add music | add music | ",
        "cut the first 5 seconds; be witty | add music | add music | unread cut the first 5 seconds; unread be witty",
    ] {
        let [preferences, text, same, claimed] = line.split(" | ").collect::<Vec<_>>()[..] else { panic!("{line}") };
        let [found, expected] =
            [(preferences, text), ("", same)].map(|(all, text)| read_with(all, text, "a.mp4").unwrap());
        let [found_plan, expected_plan] = [&found, &expected].map(|it| Editing.plan(it).unwrap().to_string());
        assert_eq!((found_plan, applied(&found).as_str()), (expected_plan, claimed), "{line}");
    }
    assert_eq!(applied(&read_with("用竖屏", "remove the silences", "a.mp3").unwrap()), "");
}

#[test]
fn a_value_past_a_limit_is_told_the_limit() {
    let long_title = format!("title \"{}\"", "a".repeat(201));
    for (request, expected) in [
        ("101x speed", "101x is past the limit; ask for a speed from 0.1x to 100x"),
        ("0.05x from 0:01 to 0:02", "0.05x is past the limit"),
        ("1000000倍速", "请在 0.1 倍到 100 倍之间选择"),
        ("a 10 hour montage", "a montage can last 6 h at most, not 10 h"),
        ("a 4 hour montage, 2x", "3 h at most, not 4 h"),
        ("做一个10小时的混剪", "混剪最长 6 小时"),
        ("a 0.5 second highlight", "at least 1 s, not 0.5 s"),
        ("51 shorts", "1 to 50 shorts, not 51"),
        ("3 shorts of 20 minutes", "from 2 s to 15 min, not 20 min"),
        ("shorts of at least an hour", "to 15 min, not 1 h"),
        (long_title.as_str(), "at most 200 characters"),
    ] {
        let refusal = Editing.plan(&read(request).expect(request)).unwrap_err();
        assert!(refusal.contains(expected), "{request}: {refusal}");
    }
    for request in ["100x speed", "0.1x", "a 6 hour montage", "50 shorts of 15 minutes", "a 10 hour highlight"] {
        assert!(Editing.plan(&read(request).unwrap()).is_ok(), "{request}");
    }
}

fn check_pairs(clauses: &[Clause], links: &[&str]) {
    let mut faults = Vec::new();
    let mut is_planned = |request: &str, parts: &[&Clause]| {
        let Some(plan) = read(request).and_then(|it| Editing.plan(&it).ok()) else { return false };
        let lost = parts.iter().flat_map(|part| &part.expected).filter(|call| !holds(&plan, call));
        faults.extend(lost.map(|call| format!("{request}: {call}")));
        true
    };
    // These ask for no work by themselves, so each is tried after a request that does.
    let is_a_condition = |clause: &Clause| clause.subject == "language" || clause.expected[0].starts_with("not ");
    for clause in clauses {
        let request = if is_a_condition(clause) { format!("2x. {}", clause.text) } else { clause.text.to_owned() };
        assert!(is_planned(&request, &[clause]), "{request} is not understood");
    }
    let (mut all, mut asked) = (0, Vec::new());
    for (first, second) in clauses.iter().flat_map(|first| clauses.iter().map(move |second| (first, second))) {
        if first.subject == second.subject || is_a_condition(first) && is_a_condition(second) {
            continue;
        }
        for request in links.iter().map(|link| format!("{}{link}{}", first.text, second.text)) {
            all += 1;
            asked.extend((!is_planned(&request, &[first, second])).then_some(request));
        }
    }
    assert!(faults.is_empty(), "{} dropped in silence:\n{}", faults.len(), faults.join("\n"));
    assert!(asked.len() as f64 <= MOST_ASKED_SHARE * f64::from(all), "of {all}, asked about:\n{}", asked.join("\n"));
}

fn clauses(in_english: bool) -> Vec<Clause> {
    let (mut clauses, mut subject) = (Vec::new(), "");
    for line in include_str!("clauses.txt").lines().filter(|line| !line.is_empty() && !line.starts_with('#')) {
        let Some((texts, expected)) = line.split_once(" => ") else {
            subject = line;
            continue;
        };
        let own = texts.split(" | ").filter(|text| text.is_ascii() == in_english);
        clauses.extend(own.map(|text| Clause { text, subject, expected: expected.split("; ").collect() }));
    }
    clauses
}

/// `None` if the request draws a question.
fn read(text: &str) -> Option<EditRequest> {
    read_with("", text, "talk.mp4")
}

fn read_with(gists: &str, text: &str, file: &str) -> Option<EditRequest> {
    let request = Request { options: json!({"footage": [file]}), recalled: preferences(gists), ..Request::new(text) };
    Editing.brief(&request, &[], &[]).ok()
}

/// What the reply says of each preference.
fn applied(request: &EditRequest) -> String {
    let (request, text) = (json!(request), |value: &Value| value.as_str().unwrap().to_owned());
    let all = request["preferences"].as_array().into_iter().flatten();
    all.map(|it| format!("{} {}", text(&it["outcome"]), text(&it["text"]))).collect::<Vec<_>>().join("; ")
}

fn holds(plan: &Plan, call: &str) -> bool {
    if let Some(unwanted) = call.strip_prefix("not ") {
        return !holds(plan, unwanted);
    }
    let (tool, args) = call.split_once(' ').unwrap_or((call, "{}"));
    let args = serde_json::from_str(args).unwrap();
    plan.steps.iter().any(|step| step.tool.as_deref() == Some(tool) && includes(&json!(step.args), &args))
}

fn includes(whole: &Value, part: &Value) -> bool {
    match (whole, part) {
        (_, Value::Object(fields)) => fields.iter().all(|(name, value)| includes(&whole[name], value)),
        (Value::Array(all), Value::Array(some)) => some.iter().all(|item| all.iter().any(|it| includes(it, item))),
        _ => whole == part,
    }
}
