//! Notifies the operator's webhook that a run waits for a person.

use std::time::Duration;

use clipwright_harness::Report;
use clipwright_tools::cause_of;
use serde_json::json;
use url::Url;

use crate::Service;
use crate::views::WaitingFor;

const TIMEOUT: Duration = Duration::from_secs(10);
/// The delays between tries.
pub(crate) const WEBHOOK_DELAYS: [Duration; 3] =
    [Duration::from_secs(1), Duration::from_secs(5), Duration::from_secs(30)];

impl Service {
    pub(super) async fn notify_webhook(&self, user: &str, report: &Report) {
        let mut delays = WEBHOOK_DELAYS.into_iter();
        while !self.try_webhook(user, report).await
            && let Some(delay) = delays.next()
        {
            tokio::time::sleep(delay).await;
        }
    }

    /// Makes one try. Returns false if the webhook is yet to be notified.
    pub(crate) async fn try_webhook(&self, user: &str, report: &Report) -> bool {
        let Some(url) = &self.settings.webhook else { return true };
        let body = json!({
            "user": user,
            "session_id": report.session_id,
            "waiting_for": WaitingFor::in_report(report),
            "question": report.output,
            "approval": report.approval,
            "url": self.settings.url_of(&["agent", "sessions", report.session_id.as_str()]).as_str(),
        });
        let posted = self.post(url, body.to_string()).await;
        posted
            .inspect_err(|why| tracing::warn!(session_id = %report.session_id, "the webhook was not told: {why}"))
            .is_ok()
    }

    async fn post(&self, url: &Url, body: String) -> Result<(), String> {
        let client = self.webhook_clients.for_url(url).await.map_err(|error| error.message)?;
        let request = client.post(url.clone()).header("content-type", "application/json").timeout(TIMEOUT).body(body);
        let request = self.settings.webhook_token.iter().fold(request, reqwest::RequestBuilder::bearer_auth);
        // A webhook's URL is often its secret.
        let status = request.send().await.map_err(|error| cause_of(&error.without_url()))?.status();
        status.is_success().then_some(()).ok_or_else(|| status.to_string())
    }
}
