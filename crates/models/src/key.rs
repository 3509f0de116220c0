//! API keys: read from the environment for each call, and kept out of messages.

pub const ADVICE: &str = "put the key in an environment variable and name that variable in `api_key_env`";

const MASK: &str = "[key]";
/// A word that shares this many bytes in a row with the key is taken for a part of it.
const SHORTEST_KEY_FRAGMENT: usize = 8;

#[derive(Debug)]
pub struct KeySource {
    pub variable: String,
    /// A server on loopback may well need none.
    pub required: bool,
}

/// An API key. It has no `Debug` or `Display`, so that it cannot be printed by accident.
pub struct Key(String);

impl KeySource {
    pub fn read(&self) -> Result<Option<Key>, String> {
        let variable = &self.variable;
        match std::env::var(variable).unwrap_or_default().trim() {
            "" if self.required => Err(format!("{variable} is not set; set it to your API key")),
            "" => Ok(None),
            key if key.bytes().all(|byte| byte.is_ascii_graphic()) => Ok(Some(Key(key.into()))),
            _ => Err(format!("{variable} holds characters that no key has; set it to the key alone")),
        }
    }
}

impl Key {
    pub fn reveal(&self) -> &str {
        &self.0
    }

    /// Vendors echo a wrong key whole, cut short, or with its middle starred out.
    pub fn hide_in(&self, message: &str) -> String {
        let key = self.0.as_bytes();
        let is_part = |word: &str| {
            word.contains("***")
                || word.trim_matches(|letter: char| !letter.is_alphanumeric()) == self.0
                || word
                    .as_bytes()
                    .windows(SHORTEST_KEY_FRAGMENT)
                    .any(|run| key.windows(SHORTEST_KEY_FRAGMENT).any(|own| own == run))
        };
        message.split(' ').map(|word| if is_part(word) { MASK } else { word }).collect::<Vec<_>>().join(" ")
    }
}

/// Keys have lower-case letters, so this catches one that was pasted in place of the name.
pub fn check_variable_name(name: &str) -> Result<(), String> {
    let is_name = name.starts_with(|first: char| !first.is_ascii_digit())
        && name.bytes().all(|byte| matches!(byte, b'A'..=b'Z' | b'0'..=b'9' | b'_'));
    is_name.then_some(()).ok_or_else(|| format!("`api_key_env` takes a name such as MY_API_KEY, not the key; {ADVICE}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_echo_of_a_key_is_hidden() {
        let key = Key("sk-test-0123456789abcdefghij".into());
        let message = "Bad 'sk-test-0123456789abcdefghij'. Or sk-te****ghij, or 456789abcd... See docs.";
        assert_eq!(key.hide_in(message), "Bad [key] Or [key] or [key] See docs.");
        assert_eq!(Key("ab".into()).hide_in("about key 'ab'."), "about key [key]");
    }
}
