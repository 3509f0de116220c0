//! The hosts that a URL may point to.

use url::{Host, Url};

#[derive(Debug, Clone, Default)]
pub(crate) struct Domains(Vec<Pattern>);

#[derive(Debug, Clone)]
enum Pattern {
    Exactly(Host),
    /// A parent domain, held with its leading dot, so that `badexample.com` is not beneath `example.com`.
    Beneath(String),
}

impl Domains {
    /// Parses the list. The error is the entry that is no host.
    pub(crate) fn parse(domains: &[String]) -> Result<Self, String> {
        let parse = |text: &String| {
            let name = text.strip_prefix("*.").unwrap_or(text);
            match Host::parse(name).ok().filter(|_| !name.contains('*')) {
                Some(host) if name == text => Ok(Pattern::Exactly(host)),
                Some(Host::Domain(domain)) => Ok(Pattern::Beneath(format!(".{domain}"))),
                _ => Err(text.clone()),
            }
        };
        domains.iter().map(parse).collect::<Result<_, _>>().map(Self)
    }

    pub(crate) fn allow(&self, url: &Url) -> bool {
        let fits = |pattern: &Pattern| match pattern {
            Pattern::Exactly(host) => url.host().is_some_and(|found| found.to_owned() == *host),
            Pattern::Beneath(ending) => url.domain().is_some_and(|domain| domain.ends_with(ending)),
        };
        matches!(url.scheme(), "http" | "https") && self.0.iter().any(fits)
    }
}
