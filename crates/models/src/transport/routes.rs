//! The forms in which a model can be asked, and the move from one to the next when a server's error calls for it.

use std::sync::atomic::{AtomicUsize, Ordering};

use crate::ModelParams;
use crate::codec::Codec;
use crate::endpoint::Endpoint;
use crate::fault::{Fault, RequestChange};
use crate::profile::{Profile, Protocol};

pub struct Route {
    pub codec: Codec,
    pub endpoint: Endpoint,
    place: usize,
}

/// The routes, in order: Chat Completions, Responses, and Responses without reasoning. The config decides where the
/// list begins.
pub struct Routes {
    all: Vec<Route>,
    /// The place of the route that calls begin with.
    current: AtomicUsize,
}

impl Routes {
    pub fn new(profile: &'static Profile, params: &ModelParams) -> Result<Self, String> {
        let first = profile.protocol_for(params)?;
        let mut codecs = vec![Codec::new(profile, first, params)?];
        if first == Protocol::Chat && params.api.is_none() {
            codecs.push(Codec::new(profile, Protocol::Responses, params)?);
        }
        if codecs.iter().any(|codec| codec.protocol == Protocol::Responses) {
            codecs.push(Codec::new(profile, Protocol::Responses, params)?.without_reasoning());
        }
        let route = |(place, codec): (usize, Codec)| {
            Ok(Route { endpoint: Endpoint::new(profile, codec.protocol, params)?, codec, place })
        };
        let all = codecs.into_iter().enumerate().map(route).collect::<Result<_, String>>()?;
        Ok(Self { all, current: AtomicUsize::new(0) })
    }

    /// All routes have the same model, host and key as this one.
    pub fn first(&self) -> &Route {
        &self.all[0]
    }

    pub fn current(&self) -> &Route {
        &self.all[self.current.load(Ordering::Relaxed)]
    }

    /// The later route that the server has asked for in refusing `refused`.
    pub fn asked_for(&self, refused: &Route, fault: &Fault) -> Option<&Route> {
        let next = self.all.get(refused.place + 1)?;
        let is_move_to_responses = refused.codec.protocol == Protocol::Chat;
        ((fault.wanted? == RequestChange::Responses) == is_move_to_responses).then_some(next)
    }

    pub fn keep(&self, route: &Route) {
        self.current.fetch_max(route.place, Ordering::Relaxed);
    }
}
