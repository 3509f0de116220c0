//! How much a user may ask of the service. The ledger counts, so that limits hold across servers.

use std::time::Duration;

use jiff::civil::Date;
use jiff::tz::TimeZone;
use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::Account;
use crate::Service;
use crate::problem::{Problem, Result};

const DAY_SECONDS: i64 = 86_400;
const MINUTE: SignedDuration = SignedDuration::from_mins(1);

/// A user's limits. Whatever is left out is unlimited, but for storage.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Allowance {
    /// The most runs a minute. Uploads count too.
    pub runs_per_minute: Option<u32>,
    /// The most tokens of the models' input and output, in a UTC day.
    pub tokens_per_day: Option<u32>,
    /// The most bytes of uploads, outputs, sessions and analyses. Without it every user but the owner has the service's
    /// default.
    pub storage_bytes: Option<u64>,
}

/// What this process knows of a user's tokens, so that a run can pause without waiting for the ledger.
#[derive(Debug, Default)]
pub(crate) struct TokenMeter {
    pub(crate) allowance: Allowance,
    /// The day and its token count, as the ledger last had them.
    recorded: (Date, u64),
    unrecorded: u64,
}

/// A leaky-bucket rate limit. Each request is a debt of its share of a minute, and the debts are gone at `paid_off`. A
/// request that would make them more than a minute is not counted, and the result is how long it must wait.
pub fn check_rate_limit(paid_off: &mut Timestamp, now: Timestamp, per_minute: u32) -> Option<Duration> {
    if per_minute == 0 {
        return Some(MINUTE.unsigned_abs());
    }
    let with_this = now.max(*paid_off) + MINUTE.unsigned_abs() / per_minute;
    let wait = with_this.duration_since(now) - MINUTE;
    if !wait.is_positive() {
        *paid_off = with_this;
    }
    wait.is_positive().then(|| wait.unsigned_abs())
}

impl TokenMeter {
    pub(crate) fn spend(&mut self, tokens: u64) {
        self.unrecorded = self.unrecorded.saturating_add(tokens);
    }

    pub(crate) fn check_tokens(&self) -> Result<()> {
        let Some(most) = self.allowance.tokens_per_day.filter(|most| self.today() >= u64::from(*most)) else {
            return Ok(());
        };
        let to_midnight = Duration::from_secs((DAY_SECONDS - Timestamp::now().as_second() % DAY_SECONDS) as u64);
        Err(Problem::too_many(format!("today's quota of {most} tokens is spent; it renews at 00:00 UTC"), to_midnight))
    }

    fn today(&self) -> u64 {
        self.unrecorded.saturating_add(if self.recorded.0 == today() { self.recorded.1 } else { 0 })
    }
}

impl Service {
    pub(crate) async fn count_request(&self, account: &Account) -> Result<()> {
        let Some(most) = account.meter().allowance.runs_per_minute else { return Ok(()) };
        let refusal =
            |wait| Problem::too_many(format!("you may begin {most} runs or uploads a minute; try again later"), wait);
        self.ledger.count_request(&account.name, most).await?.map(refusal).map_or(Ok(()), Err)
    }

    /// Records the tokens spent here in the ledger, and returns today's total over all servers.
    pub(crate) async fn tokens_today(&self, account: &Account) -> Result<u64> {
        let _turn = account.recording.lock().await;
        let (day, tokens) = (today(), account.meter().unrecorded);
        let sum = match tokens {
            0 => self.ledger.spent(&account.name, day).await?,
            _ => self.ledger.spend(&account.name, day, tokens).await?,
        };
        let mut meter = account.meter();
        (meter.recorded, meter.unrecorded) = ((day, sum), meter.unrecorded - tokens);
        Ok(meter.today())
    }

    pub(crate) async fn check_tokens(&self, account: &Account) -> Result<()> {
        if account.meter().allowance.tokens_per_day.is_some() {
            self.tokens_today(account).await?;
        }
        account.meter().check_tokens()
    }
}

fn today() -> Date {
    Timestamp::now().to_zoned(TimeZone::UTC).date()
}
