//! Masks an agent's config, and the same words in its plugins, so that one rebuilt from the log says what it said.

use std::collections::BTreeMap;

use regex::Regex;

use super::hide::{MaskScope, Masker};
use super::table::MaskedValue;
use super::{Maskable, Masking, Masks, Reader, between_placeholders};
use crate::Agent;

impl Agent {
    /// The agent as its log and its policy know it.
    pub(crate) fn masked(&self, masks: &Masks) -> Self {
        let (mut wording, prompts) = (BTreeMap::new(), system_prompts_in(&self.config));
        self.config.visit(|text| {
            let is_prose = *text == self.system_prompt
                || prompts.contains(&text.as_str())
                || self.tools.specs().any(|spec| spec.description == *text);
            let vault = &mut *masks.vault();
            let hidden = match self.masking.custom.iter().find(|rule| rule.pattern.as_str() == text) {
                // It may spell out what it hides, and masking a part of it could break its syntax.
                Some(rule) if rule.pattern.is_match(text) => {
                    vault.is_used = true;
                    vault.table.placeholder(rule.kind, MaskedValue::Text(text.clone()))
                }
                _ => Masker { vault, scope: if is_prose { MaskScope::All } else { MaskScope::Settings } }
                    .all(text.clone()),
            };
            wording.extend((hidden != *text).then(|| (text.clone(), hidden)));
        });
        Self { system_prompt: masks.hide(self.system_prompt.clone()), ..self.reworded(wording) }
    }

    /// Gives an agent that was not built from `logged` the logged agent's placeholders, for a replay.
    pub(crate) fn masked_as(&self, logged: &serde_json::Value, masks: &Masks) -> Self {
        let mut wording = BTreeMap::new();
        logged.visit(|text| {
            wording.extend(text.holds_placeholder().then(|| (masks.reveal(Reader::Model, text.clone()), text.clone())));
        });
        self.reworded(wording)
    }

    /// Like [`Self::masked_as`], when the values are unavailable: a placeholder stands for whatever this config has in
    /// its place.
    pub(crate) fn masked_like(&self, logged: &serde_json::Value) -> Self {
        let (mut wording, mut patterns) = (BTreeMap::new(), Vec::new());
        logged.visit(|text| {
            let stretches: Vec<_> = between_placeholders(text).into_iter().map(regex::escape).collect();
            let pattern = (stretches.len() > 1).then(|| Regex::new(&format!("^{}$", stretches.join(".+"))));
            // A text that is all placeholder would fit any other.
            let is_telling = stretches.iter().any(|stretch| !stretch.trim().is_empty());
            patterns.extend(pattern.and_then(Result::ok).filter(|_| is_telling).map(|pattern| (pattern, text.clone())));
        });
        self.config.visit(|text| {
            let fitting = patterns.iter().find(|(pattern, _)| pattern.is_match(text));
            wording.extend(fitting.map(|(_, hidden)| (text.clone(), hidden.clone())));
        });
        self.reworded(wording)
    }

    fn reworded(&self, wording: BTreeMap<String, String>) -> Self {
        let mut agent = self.clone();
        if wording.is_empty() {
            return agent;
        }
        let mut reword = |text: &mut String| {
            if let Some(hidden) = wording.get(text) {
                text.clone_from(hidden);
            }
        };
        std::sync::Arc::make_mut(&mut agent.config).rewrite(&mut reword);
        agent.system_prompt.rewrite(&mut reword);
        agent.sampling.values_mut().for_each(|sampling| sampling.rewrite(&mut reword));
        agent.tools = self.tools.described(|spec| spec.rewrite(&mut reword));
        agent.masking.wording = wording.into_iter().collect();
        agent
    }
}

/// Every system prompt in the config, including those of sub-agents and team members.
fn system_prompts_in(config: &serde_json::Value) -> Vec<&str> {
    let fields = config.as_object().into_iter().flat_map(|fields| fields.values());
    let inner = fields.chain(config.as_array().into_iter().flatten()).flat_map(system_prompts_in);
    config["system_prompt"].as_str().into_iter().chain(inner).collect()
}

impl Masking {
    pub(crate) fn reword(&self, text: &str) -> String {
        self.wording.iter().fold(text.to_owned(), |text, (real, hidden)| text.replace(real, hidden))
    }
}
