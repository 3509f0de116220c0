//! Where requests may go when their URLs come from someone who must not reach the machine's own network.

use std::net::{IpAddr, SocketAddr};
use std::sync::{Arc, LazyLock};

use ipnet::IpNet;
use reqwest::dns::{Addrs, Name, Resolve, Resolving};
use url::{Host, Url};

use super::Domains;

/// Loopback, private, link-local, shared, reserved and multicast addresses, and those that wrap an IPv4 address.
static NOT_PUBLIC: LazyLock<Vec<IpNet>> = LazyLock::new(|| {
    let networks = "0.0.0.0/8 10.0.0.0/8 100.64.0.0/10 127.0.0.0/8 169.254.0.0/16 172.16.0.0/12 192.0.0.0/24 \
        192.168.0.0/16 198.18.0.0/15 224.0.0.0/3 ::/3 2001::/32 2002::/16 4000::/2 8000::/1";
    networks.split_whitespace().map(|network| network.parse().expect("the built-in networks are valid")).collect()
});

/// Host names, addresses and networks. A listed name may lead to a public address, or to one that is listed too.
#[derive(Debug, Clone, Default)]
pub struct AllowList(Arc<Entries>);

#[derive(Debug, Default)]
struct Entries {
    names: Domains,
    networks: Vec<IpNet>,
}

/// A name led to an address that is not allowed.
#[derive(Debug)]
pub(crate) struct BlockedAddress(String);

impl AllowList {
    pub fn parse(entries: &[String]) -> Result<Self, String> {
        let mut parsed = Entries::default();
        let mut names = Vec::new();
        for entry in entries {
            match entry.parse().or_else(|_| entry.trim_matches(['[', ']']).parse::<IpAddr>().map(IpNet::from)) {
                Ok(network) => parsed.networks.push(network),
                Err(_) => names.push(entry.clone()),
            }
        }
        let usage =
            |wrong| format!("an allow-list takes example.com, *.example.com, 10.0.0.7 or 10.0.0.0/8, not {wrong:?}");
        parsed.names = Domains::parse(&names).map_err(usage)?;
        Ok(Self(Arc::new(parsed)))
    }

    /// Checks the URL alone. Where a name leads is checked as each connection is made.
    pub fn check(&self, url: &Url) -> Result<(), String> {
        let is_listed = match url.host() {
            _ if !matches!(url.scheme(), "http" | "https") => false,
            Some(Host::Ipv4(address)) => self.lists(address.into()),
            Some(Host::Ipv6(address)) => self.lists(address.into()),
            Some(Host::Domain(_)) | None => self.0.names.allow(url),
        };
        is_listed
            .then_some(())
            .ok_or_else(|| format!("{} is not on the allow-list", url.host_str().unwrap_or("the URL")))
    }

    /// Like [`Self::check`], and also checks the addresses that the name resolves to now.
    pub async fn check_resolved(&self, url: &Url) -> Result<(), String> {
        self.check(url)?;
        let Some(name) = url.domain() else { return Ok(()) };
        self.addresses_of(name).await.map(drop).map_err(|error| error.to_string())
    }

    async fn addresses_of(&self, name: &str) -> Result<Vec<SocketAddr>, Box<dyn std::error::Error + Send + Sync>> {
        let found = tokio::net::lookup_host((name, 0)).await.map_err(|error| format!("{name}: {error}"))?;
        let allowed: Vec<_> = found.filter(|address| self.may_resolve_to(address.ip())).collect();
        if allowed.is_empty() { Err(BlockedAddress(name.to_owned()).into()) } else { Ok(allowed) }
    }

    fn may_resolve_to(&self, address: IpAddr) -> bool {
        self.lists(address) || !NOT_PUBLIC.iter().any(|network| network.contains(&address.to_canonical()))
    }

    fn lists(&self, address: IpAddr) -> bool {
        self.0.networks.iter().any(|network| network.contains(&address.to_canonical()))
    }
}

/// The client connects to the very addresses that were checked, so a name cannot change its answer in between.
impl Resolve for AllowList {
    fn resolve(&self, name: Name) -> Resolving {
        let list = self.clone();
        Box::pin(async move { Ok(Box::new(list.addresses_of(name.as_str()).await?.into_iter()) as Addrs) })
    }
}

impl BlockedAddress {
    pub(crate) fn behind<'a>(error: &'a (dyn std::error::Error + 'static)) -> Option<&'a Self> {
        error.downcast_ref().or_else(|| Self::behind(error.source()?))
    }
}

impl std::fmt::Display for BlockedAddress {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "{} leads to a private address, which is not on the allow-list", self.0)
    }
}

impl std::error::Error for BlockedAddress {}

#[test]
fn a_name_may_lead_only_to_public_or_listed_addresses() {
    let list = AllowList::parse(&["*.example.com".to_owned(), "10.1.0.0/16".to_owned()]).expect("the list is valid");
    for (address, expected) in [
        ("203.0.114.1", true),
        ("2606:4700::1", true),
        ("10.1.2.3", true),
        ("10.2.0.1", false),
        ("127.0.0.1", false),
        ("169.254.1.1", false),
        ("::1", false),
        ("::ffff:192.168.0.1", false),
        ("64:ff9b::a00:1", false),
        ("fd00::1", false),
    ] {
        assert_eq!(list.may_resolve_to(address.parse().expect("an address")), expected, "{address}");
    }
    for (url, expected) in [
        ("https://a.example.com/", true),
        ("http://10.1.0.9:81/", true),
        ("http://0x0a010009/", true),
        ("https://example.com.evil.test/", false),
        ("http://203.0.114.1/", false),
        ("ftp://10.1.0.9/", false),
    ] {
        assert_eq!(list.check(&url.parse().expect("a URL")).is_ok(), expected, "{url}");
    }
}
