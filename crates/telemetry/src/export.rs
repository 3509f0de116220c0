//! Sends spans by OTLP over HTTP, in batches, from a thread of their own. When the queue is full, spans are dropped.

use std::borrow::Cow;
use std::fmt;
use std::net::IpAddr;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use clipwright_harness::SessionId;
use opentelemetry::trace::{SpanContext, SpanId, SpanKind, Status, TraceFlags, TraceId, TraceState};
use opentelemetry::{InstrumentationScope, KeyValue, StringValue};
use opentelemetry_otlp::{Protocol, WithExportConfig, WithHttpConfig};
use opentelemetry_sdk::Resource;
use opentelemetry_sdk::error::{OTelSdkError, OTelSdkResult};
use opentelemetry_sdk::trace::{BatchSpanProcessor, Config, SamplingDecision, ShouldSample};
use opentelemetry_sdk::trace::{SpanData, SpanExporter, SpanProcessor};
use reqwest::Url;
use reqwest::blocking::Client;
use serde_json::Value;

use crate::logs::warn;
use crate::metrics::Metrics;
use crate::span::{CHAT, ERROR_MESSAGE, Span};
use crate::{is_set_to, variable};

const NAME: &str = "clipwright";
const VERSION: &str = env!("CARGO_PKG_VERSION");
const DEFAULT_ENDPOINT: &str = "http://localhost:4318";
const DEFAULT_TIMEOUT_MILLISECONDS: u64 = 10_000;
const NOT_TAKEN: &str = "the collector did not take some spans; check OTEL_EXPORTER_OTLP_ENDPOINT";

pub(crate) struct Exporter {
    batches: BatchSpanProcessor,
    sampler: Box<dyn ShouldSample>,
}

/// An exporter that reports an outage once. The error is left out, since it may quote an address with a password in it.
struct ReportingExporter {
    otlp: opentelemetry_otlp::SpanExporter,
    metrics: Arc<Metrics>,
    is_failing: AtomicBool,
}

impl Exporter {
    /// The exporter that the environment configures, if any. The error says what to change.
    pub(crate) fn from_environment(metrics: Arc<Metrics>) -> Result<Option<Self>, String> {
        let (endpoint, exporters) =
            (setting("ENDPOINT"), variable("OTEL_TRACES_EXPORTER").map(|all| all.to_lowercase()));
        let is_named = |wanted| exporters.iter().flat_map(|all| all.split(',')).any(|name| name.trim() == wanted);
        if is_set_to("OTEL_SDK_DISABLED", &["true"]) || is_named("none") || endpoint.is_none() && exporters.is_none() {
            return Ok(None);
        }
        if exporters.is_some() && !is_named("otlp") {
            return Err("set OTEL_TRACES_EXPORTER to otlp or none".to_owned());
        }
        // The crate's own default is JSON, which is not the standard's.
        let protocol = match setting("PROTOCOL").as_deref() {
            None | Some("http/protobuf") => Protocol::HttpBinary,
            Some("http/json") => Protocol::HttpJson,
            Some(other) => {
                return Err(format!(
                    "{other} is not supported; set OTEL_EXPORTER_OTLP_PROTOCOL to http/protobuf or http/json, and use \
                     the collector's HTTP port, usually 4318"
                ));
            }
        };
        let url = Url::parse(endpoint.as_deref().unwrap_or(DEFAULT_ENDPOINT)).ok();
        let url = url.filter(|url| matches!(url.scheme(), "http" | "https"));
        let url = url.ok_or("OTEL_EXPORTER_OTLP_ENDPOINT must start with http:// or https://")?;
        // A blocking client cannot be built within a runtime.
        let client = std::thread::spawn(move || client_for(&url)).join().map_err(|_| "there is no HTTP client")??;
        let otlp =
            opentelemetry_otlp::SpanExporter::builder().with_http().with_protocol(protocol).with_http_client(client);
        let otlp = otlp.build().map_err(|error| format!("{error}; check the OTEL_EXPORTER_OTLP_* variables"))?;
        let mut batches =
            BatchSpanProcessor::builder(ReportingExporter { otlp, metrics, is_failing: false.into() }).build();
        batches.set_resource(&resource());
        Ok(Some(Self { batches, sampler: Config::default().sampler }))
    }

    pub(crate) fn send(&self, session: &SessionId, mut span: Span) {
        let trace = TraceId::from_hex(&span.trace_id).unwrap_or(TraceId::INVALID);
        let id = |hex: &str| SpanId::from_hex(hex).unwrap_or(SpanId::INVALID);
        let span_kind = if span.name == CHAT { SpanKind::Client } else { SpanKind::Internal };
        // Samplers decide by the trace's id, so a trace is whole or absent.
        if self.sampler.should_sample(None, trace, &span.name, &span_kind, &[], &[]).decision
            != SamplingDecision::RecordAndSample
        {
            return;
        }
        span.set("gen_ai.conversation.id", session.as_str());
        span.set("clipwright.turn", span.turn);
        span.set("clipwright.seq", span.first_seq);
        let description = span.text(ERROR_MESSAGE).unwrap_or_default().to_owned();
        self.batches.on_end(SpanData {
            span_context: SpanContext::new(trace, id(&span.span_id), TraceFlags::SAMPLED, false, TraceState::NONE),
            parent_span_id: span.parent_id.as_deref().map_or(SpanId::INVALID, id),
            parent_span_is_remote: false,
            span_kind,
            name: Cow::Owned(span.name),
            start_time: span.start.into(),
            end_time: span.end.into(),
            attributes: span.attributes.into_iter().map(|(key, value)| attribute(key, value)).collect(),
            dropped_attributes_count: 0,
            events: Default::default(),
            links: Default::default(),
            status: if span.is_error { Status::error(description) } else { Status::Unset },
            instrumentation_scope: InstrumentationScope::builder(NAME).with_version(VERSION).build(),
        });
    }

    pub(crate) fn finish(&self, time_limit: Duration) {
        if let Err(OTelSdkError::Timeout(_)) = self.batches.shutdown_with_timeout(time_limit) {
            warn(NOT_TAKEN);
        }
    }
}

impl SpanExporter for ReportingExporter {
    async fn export(&self, batch: Vec<SpanData>) -> OTelSdkResult {
        let has_failed = self.otlp.export(batch).await.inspect_err(|_| self.metrics.count_export_failure()).is_err();
        if !self.is_failing.swap(has_failed, Ordering::Relaxed) && has_failed {
            warn(NOT_TAKEN);
        }
        Ok(())
    }

    fn set_resource(&mut self, resource: &Resource) {
        self.otlp.set_resource(resource);
    }
}

impl fmt::Debug for ReportingExporter {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("OTLP")
    }
}

/// An OTLP variable: the one for traces, or else the general one.
fn setting(name: &str) -> Option<String> {
    variable(&format!("OTEL_EXPORTER_OTLP_TRACES_{name}")).or_else(|| variable(&format!("OTEL_EXPORTER_OTLP_{name}")))
}

/// An HTTP client that follows no redirect, which would take the headers elsewhere, and uses no proxy for loopback.
fn client_for(url: &Url) -> Result<Client, String> {
    #[allow(deprecated, reason = "the provider that the rest of the program uses")]
    let _ = rustls::crypto::ring::default_provider().install_default();
    let timeout = setting("TIMEOUT").and_then(|text| text.parse().ok()).unwrap_or(DEFAULT_TIMEOUT_MILLISECONDS);
    // By the standard, zero is no limit.
    let timeout = (timeout > 0).then(|| Duration::from_millis(timeout));
    let mut builder = Client::builder().timeout(timeout).redirect(reqwest::redirect::Policy::none());
    let host = url.host_str().unwrap_or_default().trim_matches(['[', ']']);
    if host == "localhost" || host.parse().is_ok_and(|address: IpAddr| address.is_loopback()) {
        builder = builder.no_proxy();
        if url.scheme() == "http" {
            builder = builder.tls_certs_only([]);
        }
    }
    builder.build().map_err(|error| format!("there is no HTTP client: {error}"))
}

fn resource() -> Resource {
    let name = Resource::builder().build().get(&"service.name".into());
    let resource = Resource::builder().with_attribute(KeyValue::new("service.version", VERSION));
    match name.is_none_or(|name| name.as_str().starts_with("unknown_service")) {
        true => resource.with_service_name(NAME).build(),
        false => resource.build(),
    }
}

fn attribute(key: &'static str, value: Value) -> KeyValue {
    match value {
        Value::String(text) => KeyValue::new(key, text),
        Value::Bool(truth) => KeyValue::new(key, truth),
        Value::Number(number) => match number.as_i64() {
            Some(whole) => KeyValue::new(key, whole),
            None => KeyValue::new(key, number.as_f64().unwrap_or_default()),
        },
        Value::Array(texts) => {
            let texts: Vec<StringValue> =
                texts.iter().filter_map(|text| Some(text.as_str()?.to_owned().into())).collect();
            KeyValue::new(key, opentelemetry::Value::Array(texts.into()))
        }
        other => KeyValue::new(key, other.to_string()),
    }
}
