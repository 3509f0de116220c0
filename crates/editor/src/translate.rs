//! Has the agent's model translate subtitles.

use std::sync::LazyLock;

use clipwright_harness::{Gate, Message, Outcome, Role};
use clipwright_timeline::subtitles::language_name;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;

use crate::commands::{ToTranslate, is_translation};

/// In one request, so that the reply fits a small model's limits.
const MOST_SENTENCES: usize = 40;
const MOST_BYTES: usize = 4000;
/// Sentences on either side of a batch.
const CONTEXT: usize = 4;

#[derive(Deserialize)]
struct Prompts {
    system: String,
}

#[derive(Deserialize, JsonSchema)]
struct Form {
    translations: Vec<Numbered>,
}

#[derive(Deserialize, JsonSchema)]
struct Numbered {
    n: usize,
    text: String,
}

/// One text for each, in order.
pub(crate) async fn translate(wanted: &[ToTranslate], gate: &Gate) -> Result<Vec<String>, Outcome> {
    static PROMPTS: LazyLock<Prompts> = LazyLock::new(|| {
        serde_saphyr::from_str(include_str!("../data/translation.yaml")).expect("the prompts are valid")
    });
    let mut done: Vec<String> = Vec::new();
    while done.len() < wanted.len() {
        let rest = &wanted[done.len()..];
        let (batch, later) = rest.split_at(batch_length(rest));
        let before = wanted.iter().zip(&done).skip(done.len().saturating_sub(CONTEXT));
        let item =
            |(n, it): (usize, &ToTranslate)| json!({"n": n, "into": language_name(&it.language), "text": it.text});
        let request = json!({
            "before": before.map(|(it, translation)| json!({"text": it.text, "translation": translation})).collect::<Vec<_>>(),
            "translate": (1..).zip(batch).map(item).collect::<Vec<_>>(),
            "after": later.iter().take(CONTEXT).map(|it| &it.text).collect::<Vec<_>>(),
        });
        let (asking, messages) =
            ((Role::Act, "translate", PROMPTS.system.trim_end()), &mut vec![Message::user(request.to_string())]);
        done.extend(gate.fill_in(asking, messages, |form| accept(form, batch.len())).await?);
    }
    Ok(done)
}

fn batch_length(wanted: &[ToTranslate]) -> usize {
    let totals = wanted.iter().take(MOST_SENTENCES).scan(0, |bytes, it| {
        *bytes += it.text.len();
        Some(*bytes)
    });
    totals.take_while(|bytes| *bytes <= MOST_BYTES).count().max(1)
}

fn accept(Form { mut translations }: Form, count: usize) -> Result<Vec<String>, String> {
    translations.sort_by_key(|translation| translation.n);
    if !translations.iter().map(|translation| translation.n).eq(1..=count) {
        return Err(format!("give exactly one translation for each n from 1 to {count}"));
    }
    match translations.iter().find(|translation| !is_translation(&translation.text)) {
        Some(Numbered { n, .. }) => Err(format!("translation {n} is empty or far too long")),
        None => Ok(translations.into_iter().map(|translation| translation.text).collect()),
    }
}

#[cfg(test)]
mod tests {
    use std::sync::{Arc, Mutex};

    use clipwright_harness::store::Store;
    use clipwright_harness::{Agent, Controls, Policy, Registry, Request, Said, SessionId, async_trait};
    use clipwright_harness::{Model, ModelError, ModelInfo, ModelReply, ModelRequest, OnDelta};
    use serde_json::Value;

    use super::*;

    /// Answers in capitals and backwards, and skips an item the first time. It keeps what it is asked.
    #[derive(Default)]
    struct Shouter(Mutex<Vec<Value>>);

    struct Translating(Vec<ToTranslate>);

    #[async_trait]
    impl Model for Shouter {
        fn info(&self) -> ModelInfo {
            ModelInfo { name: "shouter".to_owned(), window: 100_000, takes_images: false, prices: [0.0; 2] }
        }

        async fn complete(&self, request: ModelRequest<'_>, _: OnDelta<'_>) -> Result<ModelReply, ModelError> {
            let Message::User { text, .. } = &request.messages[0] else { panic!("the user speaks first") };
            let (asked, mut all) = (serde_json::from_str::<Value>(text).unwrap(), self.0.lock().unwrap());
            let items = asked["translate"].as_array().unwrap().iter().rev().skip(usize::from(all.is_empty()));
            let answer = |item: &Value| json!({"n": item["n"], "text": item["text"].as_str().unwrap().to_uppercase()});
            let text = json!({"translations": items.map(answer).collect::<Vec<_>>()}).to_string();
            all.push(asked);
            Ok(ModelReply { said: Said { text, ..Said::default() }, ..ModelReply::default() })
        }
    }

    #[async_trait]
    impl Policy for Translating {
        async fn run(&self, gate: &Gate) -> Outcome {
            translate(&self.0, gate).await.map_or_else(|fault| fault, |texts| Outcome::completed(texts.join("|")))
        }
    }

    #[tokio::test]
    async fn batches_have_context_and_a_wrong_count_is_sent_back() {
        let texts: Vec<_> = (0..45).map(|number| format!("\"line\" {number}")).collect();
        let wanted = texts.iter().map(|text| ToTranslate { text: text.clone(), language: "de".to_owned() }).collect();
        let (home, model) = (tempfile::tempdir().unwrap(), Arc::new(Shouter::default()));
        let mut agent = Agent::new(Arc::new(Translating(wanted)), Registry::default(), Store::on_disk(home.path()));
        agent.models.insert(Role::Act, model.clone());
        let report = agent.run(&SessionId::random(), Request::new("translate"), Controls::default()).await.unwrap();
        assert_eq!(report.output, texts.join("|").to_uppercase());
        let asked = model.0.lock().unwrap();
        assert_eq!((asked.len(), &asked[0]["after"][0]), (3, &json!(texts[40])));
        assert_eq!(asked[2]["before"][3]["translation"], texts[39].to_uppercase());
        assert_eq!(asked[2]["translate"][0], json!({"n": 1, "into": "German", "text": texts[40]}));
    }
}
