//! Tells the operator's webhook that a run waits for a person.

use std::time::Duration;

use clipwright_harness::Report;
use clipwright_tools::cause_of;
use serde_json::json;
use url::Url;

use crate::Service;
use crate::views::WaitingFor;

const TIMEOUT: Duration = Duration::from_secs(10);
const DELAYS_SECONDS: [u64; 4] = [0, 1, 5, 30];

impl Service {
    pub(super) async fn tell_webhook(&self, user: &str, report: &Report) {
        let Some(url) = &self.settings.webhook else { return };
        let body = json!({
            "user": user,
            "session_id": report.session_id,
            "waiting_for": WaitingFor::in_report(report),
            "question": report.output,
            "url": self.settings.url_of(&["agent", "sessions", report.session_id.as_str()]).as_str(),
        });
        for delay in DELAYS_SECONDS {
            tokio::time::sleep(Duration::from_secs(delay)).await;
            match self.post(url, body.to_string()).await {
                Ok(()) => return,
                Err(why) => tracing::warn!(session_id = %report.session_id, "the webhook was not told: {why}"),
            }
        }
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
