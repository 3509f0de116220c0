//! Tokens for one purpose, which the service can check without having stored them.

use base64::Engine;
use base64::prelude::BASE64_URL_SAFE_NO_PAD;
use clipwright_harness::SessionId;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Claim {
    /// The bearer may fetch one session's media, for as long as the token that asked for it lasts too.
    Ticket { grant: String, session: SessionId, until: Timestamp },
    /// The bearer may deliver the result of one call.
    Callback { user: String, session: SessionId, key: String },
}

#[derive(Clone, Copy)]
pub(crate) struct TokenSigner([u8; 32]);

impl TokenSigner {
    pub(crate) fn new(secret: &str) -> Self {
        Self(blake3::derive_key("clipwright service seal", secret.as_bytes()))
    }

    pub(crate) fn sign(&self, claim: &Claim) -> String {
        let claim = serde_json::json!(claim).to_string();
        BASE64_URL_SAFE_NO_PAD
            .encode([blake3::keyed_hash(&self.0, claim.as_bytes()).as_bytes(), claim.as_bytes()].concat())
    }

    pub(crate) fn verify(&self, token: &str) -> Option<Claim> {
        let bytes = BASE64_URL_SAFE_NO_PAD.decode(token).ok()?;
        let (hash, claim) = bytes.split_first_chunk::<32>()?;
        // Hashes are compared in constant time.
        (blake3::keyed_hash(&self.0, claim) == *hash).then(|| serde_json::from_slice(claim).ok())?
    }
}

/// Hexadecimal text made from this many random bytes.
pub(crate) fn random_text(bytes: usize) -> String {
    let mut random = vec![0; bytes];
    getrandom::fill(&mut random).expect("the system gives random bytes");
    random.iter().map(|byte| format!("{byte:02x}")).collect()
}
