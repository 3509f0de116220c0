//! The catalogues agree with each other, and with the code that uses them.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use clipwright_messages::{Language, Message, entries, message};
use regex::Regex;

fn blanks(template: &str) -> BTreeSet<&str> {
    template.split(['{', '}']).skip(1).step_by(2).collect()
}

/// All source code of the workspace, without its tests' folders.
fn source_code() -> String {
    let crates = Path::new(env!("CARGO_MANIFEST_DIR")).join("..");
    let files = walkdir::WalkDir::new(crates).into_iter().flatten().map(walkdir::DirEntry::into_path);
    let is_source = |path: &Path| {
        path.extension().is_some_and(|extension| extension == "rs") && path.iter().any(|part| part == "src")
    };
    let code = files.filter(|path| is_source(path)).flat_map(std::fs::read_to_string).collect::<String>();
    code.lines().filter(|line| !line.trim_start().starts_with("//")).collect::<Vec<_>>().join("\n")
}

/// The names in `, a = f(b, c), d)`, up to the bracket that closes the macro.
fn argument_names(after_id: &str) -> BTreeSet<&str> {
    let (mut names, mut depth, mut is_in_string) = (BTreeSet::new(), 0, false);
    for (at, character) in after_id.char_indices() {
        match character {
            '"' => is_in_string = !is_in_string,
            _ if is_in_string => {}
            '(' | '[' | '{' => depth += 1,
            ')' if depth == 0 => break,
            ')' | ']' | '}' => depth -= 1,
            ',' if depth == 0 => {
                let rest = after_id[at + 1..].trim_start();
                names.extend(rest.split(|next: char| !next.is_alphanumeric() && next != '_').next());
            }
            _ => {}
        }
    }
    names.remove("");
    names
}

#[test]
fn both_languages_have_the_same_ids_and_blanks() {
    let [english, chinese] = Language::ALL
        .map(|language| entries(language).iter().map(|(id, text)| (id, blanks(text))).collect::<BTreeMap<_, _>>());
    let all = english.keys().chain(chinese.keys());
    let differing: Vec<_> = all.filter(|id| english.get(**id) != chinese.get(**id)).collect();
    assert!(differing.is_empty(), "{differing:?}");
}

#[test]
fn every_message_in_the_code_has_an_entry_and_fills_its_blanks() {
    let (code, mut faults) = (source_code(), Vec::new());
    let uses: Vec<_> = Regex::new(r#"\b(?:message|bad_input)!\(\s*"([^"]+)""#).unwrap().captures_iter(&code).collect();
    for found in &uses {
        let given = argument_names(&code[found.get_match().end()..]);
        let wanted = entries(Language::English).get(&found[1]).map(|template| blanks(template));
        faults.extend((wanted.as_ref() != Some(&given)).then(|| format!("{}: {given:?} for {wanted:?}", &found[1])));
    }
    assert!(!uses.is_empty() && faults.is_empty(), "{faults:#?}");
}

#[test]
fn every_entry_is_used() {
    let code = source_code();
    let is_named = |id: &str| code.contains(&format!("\"{id}\""));
    let is_in_a_group = |id: &str| {
        let is_built = |group| code.contains(&format!("\"{group}.{{"));
        id.rsplit_once('.')
            .is_some_and(|(group, _)| code.contains(&format!("of_variant(\"{group}\"")) || is_built(group))
    };
    let unused: Vec<_> = entries(Language::English).keys().filter(|id| !is_named(id) && !is_in_a_group(id)).collect();
    assert!(unused.is_empty(), "{unused:#?}");
}

#[test]
fn braces_in_an_argument_stay_text_and_a_list_has_its_languages_separator() {
    let list = message!("verbatim", text = vec![Message::verbatim("{text} {0}"), Message::verbatim(2)]);
    assert_eq!(Language::ALL.map(|language| list.in_language(language)), ["{text} {0}; 2", "{text} {0}；2"]);
}
