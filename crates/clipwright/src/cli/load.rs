//! `bench`: a load run in a temporary home.

use clap::Args;
use clipwright::{Catalogue, Config, Error, Period, Result};
use clipwright_eval::load::{Load, ScriptedModel};

use super::turns::cancel_on_signal;
use super::{App, Exit, note, observe, say};

#[derive(Debug, Args)]
pub struct Bench {
    /// How many sessions run at once, up to 1000.
    #[arg(long, default_value = "10", value_parser = clap::value_parser!(u16).range(1..=1000), value_name = "N")]
    concurrency: u16,
    /// For how long sessions are begun.
    #[arg(long, default_value = "60s", value_name = "TIME")]
    duration: Period,
    /// How long the scripted model takes over each reply.
    #[arg(long, default_value = "0s", value_name = "TIME")]
    model_delay: Period,
}

impl App {
    pub(super) async fn bench(&self, Bench { concurrency, duration, model_delay }: Bench) -> Result<Exit> {
        if duration.0.is_zero() {
            return Err(Error::BadInput("--duration must be more than zero, such as 60s".to_owned()));
        }
        let home = tempfile::Builder::new().prefix("clipwright-bench-").tempdir();
        let home = home.map_err(|source| Error::Io { path: std::env::temp_dir(), source })?;
        let (model, cancel) = (ScriptedModel::start(model_delay.0)?, cancel_on_signal());
        let config = Config::of(serde_json::from_value(model.agent()?)?);
        let mut agent = Catalogue::new(self.folder.join(home.path())).build(&config)?;
        observe(&mut agent);
        note(format_args!(
            "Running {concurrency} session(s) at once for {duration}, with logs in {}",
            home.path().display()
        ));
        let load = Load { concurrency: concurrency.into(), duration: duration.0, model_delay: model_delay.0 };
        let report = load.run(&agent, &cancel).await;
        if self.json {
            say(serde_json::json!(report));
        } else {
            say(&report);
        }
        Ok(match report.errors {
            _ if cancel.is_cancelled() => Exit::Cancelled,
            0 => Exit::Done,
            _ => Exit::Failed,
        })
    }
}
