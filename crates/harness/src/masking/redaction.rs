//! Takes personal data out of what has already been logged, whatever the agent masked at the time.

use super::hide::{MaskScope, Masker};
use super::masks::Vault;
use super::{Maskable, Masking, Masks, placeholder};
use crate::{Event, History, Payload};

/// Logged text with a label such as `[email]` for each masked value, e-mail address, phone, ID or card number.
pub fn without_personal_data(logged: &str) -> String {
    let mut text = logged.to_owned();
    // The patterns take a while to compile, and most texts could match none.
    if text.contains(['@', '＠', '%']) || text.matches(char::is_numeric).count() >= 7 {
        let mut vault = Vault { masking: Masking::personal(Vec::new()), is_redacting: true, ..Vault::default() };
        text = Masker { vault: &mut vault, scope: MaskScope::All }.all(text);
    }
    for span in Vec::from_iter(placeholder::spans(&text)).into_iter().rev() {
        if let Some(label) = placeholder::parts(&text[span.clone()]).map(|(kind, _)| format!("[{kind}]")) {
            text.replace_range(span, &label);
        }
    }
    text
}

impl History {
    /// The history with placeholders for personal data, and the values behind those that are new. `None` if it holds no
    /// such data.
    pub(crate) fn with_personal_data_masked(&self) -> Option<(Self, Masks)> {
        let configs = self.events.chunks(1).filter_map(Self::config_in);
        let fields = configs.filter_map(|(_, config)| config["agent"]["masking"]["fields"].as_array()).flatten();
        let masking = Masking::personal(fields.filter_map(|name| Some(name.as_str()?.to_owned())).collect());
        let mut vault = Vault { masking, is_redacting: true, ..Vault::default() };
        self.events.visit(|text| placeholder::spans(text).for_each(|span| vault.table.reserve(&text[span])));

        // A value that a table gives away may stand in an earlier event too, so all are found before any is replaced.
        self.events.iter().for_each(|event| drop(masked(event, &mut vault)));
        if vault.table.values.is_empty() {
            return None;
        }
        let events = self.events.iter().map(|event| masked(event, &mut vault)).collect();
        vault.is_redacting = false;
        Some((Self { session: self.session.clone(), events, damage: self.damage.clone() }, Masks::holding(vault)))
    }
}

fn masked(event: &Event, vault: &mut Vault) -> Event {
    let scope = match &event.payload {
        Payload::SessionStarted { .. } | Payload::ConfigChanged { .. } => MaskScope::Settings,
        Payload::ModelResponse { .. } => MaskScope::Form,
        _ => MaskScope::All,
    };
    let mut event = Masker { vault, scope }.all(event.clone());
    // A hash that covers a short value would give it away to someone who tries every one.
    let rehash = |hash: &mut String, masked: &dyn std::fmt::Debug| {
        let fresh = blake3::hash(format!("{} {masked:?}", event.seq).as_bytes()).to_hex();
        *hash = fresh[..hash.len().min(fresh.len())].to_owned();
    };
    match &mut event.payload {
        Payload::SessionStarted { config, config_hash } | Payload::ConfigChanged { config, config_hash } => {
            *config_hash = blake3::hash(config.to_string().as_bytes()).to_string();
        }
        Payload::ModelRequest { fingerprint, added, .. } => rehash(fingerprint, added),
        Payload::CallDeferred { deferral, call, .. } => rehash(&mut deferral.key, call),
        Payload::SessionEnded(outcome) => outcome.approval.iter_mut().for_each(|it| rehash(&mut it.hash, &it.call)),
        _ => {}
    }
    event
}

#[test]
fn personal_data_gets_a_label_and_other_numbers_stay() {
    let personal =
        "ann@example.com, +44 20 7946 0958, 110101199003074477, 4111 1111 1111 1111, 378282246310005, ⟦field_2⟧";
    assert_eq!(without_personal_data(personal), "[email], [phone], [id], [card], [card], [field]");
    let other = "order 4111111111111112 at 1767225600000 ms, 0.4111111111111111 s, logo@2x.png, 2026-01-02 10:30, ⟦⟧x";
    assert_eq!(without_personal_data(other), other);
}
