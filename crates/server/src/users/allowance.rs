//! How much a user may ask of the service.

use std::time::{Duration, Instant};

use jiff::Timestamp;
use jiff::civil::Date;
use jiff::tz::TimeZone;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::problem::{Problem, Result};

const DAY_SECONDS: i64 = 86_400;

/// What is left out has no limit.
#[derive(Debug, Clone, Copy, Default, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Allowance {
    /// Uploads count too.
    pub(crate) runs_per_minute: Option<u32>,
    /// Of the models' input and output, in a UTC day.
    pub(crate) tokens_per_day: Option<u32>,
}

#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Spent {
    pub(crate) day: Date,
    pub(crate) tokens: u64,
}

#[derive(Debug)]
pub(crate) struct Meter {
    pub(crate) allowance: Allowance,
    spent: Spent,
    /// Recent requests, which drain away at the allowed rate, and when they were last counted.
    recent: (f64, Instant),
}

impl Meter {
    pub(super) fn new(allowance: Allowance, spent: Spent) -> Self {
        Self { allowance, spent, recent: (0.0, Instant::now()) }
    }

    pub(crate) fn count_request(&mut self) -> Result<()> {
        let Some(most) = self.allowance.runs_per_minute else { return Ok(()) };
        let (per_second, (recent, counted)) = (f64::from(most) / 60.0, self.recent);
        let with_this = (recent - counted.elapsed().as_secs_f64() * per_second).max(0.0) + 1.0;
        if with_this > f64::from(most) {
            let wait = Duration::from_secs_f64(((with_this - f64::from(most)) / per_second).min(60.0));
            return Err(Problem::too_many(
                format!("you may begin {most} runs or uploads a minute; try again later"),
                wait,
            ));
        }
        self.recent = (with_this, Instant::now());
        Ok(())
    }

    pub(crate) fn check_tokens(&self) -> Result<()> {
        match self.allowance.tokens_per_day {
            Some(most) if self.today().tokens >= u64::from(most) => {
                let to_midnight =
                    Duration::from_secs((DAY_SECONDS - Timestamp::now().as_second() % DAY_SECONDS) as u64);
                Err(Problem::too_many(
                    format!("today's quota of {most} tokens is spent; it renews at 00:00 UTC"),
                    to_midnight,
                ))
            }
            _ => Ok(()),
        }
    }

    pub(crate) fn spend(&mut self, tokens: u64) -> Spent {
        let today = self.today();
        self.spent = Spent { tokens: today.tokens.saturating_add(tokens), ..today };
        self.spent
    }

    pub(crate) fn today(&self) -> Spent {
        let day = Timestamp::now().to_zoned(TimeZone::UTC).date();
        if self.spent.day == day { self.spent } else { Spent { day, tokens: 0 } }
    }
}
