//! One exchange as a cassette stores it: normalised, and without secrets.

use std::collections::BTreeMap;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use clipwright_harness::ToolError;
use http::header::CONTENT_TYPE;
use http::{Request, Response};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::redactor::Redactor;
use crate::secrets::Secrets;

/// These headers describe one transfer, and would be wrong for a masked body.
const UNSTORED_HEADERS: [&str; 5] = ["connection", "content-length", "date", "keep-alive", "transfer-encoding"];
const SHOWN_CHARACTERS: usize = 120;

#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Recording {
    pub(super) request: RecordedRequest,
    response: RecordedResponse,
}

#[derive(Debug, Serialize, Deserialize)]
pub(super) struct RecordedRequest {
    method: String,
    path: String,
    #[serde(default)]
    query: Vec<(String, String)>,
    #[serde(default)]
    headers: BTreeMap<String, String>,
    body: Body,
}

#[derive(Debug, Serialize, Deserialize)]
struct RecordedResponse {
    status: u16,
    #[serde(default)]
    headers: Vec<(String, String)>,
    body: Body,
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Body {
    Json(Value),
    Form(Vec<(String, String)>),
    Text(String),
    Base64(String),
}

impl RecordedRequest {
    pub(super) fn of(request: &Request<Vec<u8>>, listed: &[String], redactor: &mut Redactor) -> Self {
        let mut headers = BTreeMap::<String, String>::new();
        for (name, value) in redactor.headers(request.headers()) {
            if listed.iter().any(|wanted| wanted.eq_ignore_ascii_case(&name)) {
                headers.entry(name).and_modify(|first| *first = format!("{first}, {value}")).or_insert(value);
            }
        }
        let mut query = redactor.pairs(request.uri().query().unwrap_or_default().as_bytes());
        let kind = request.headers().get(CONTENT_TYPE);
        let mut body = match kind.is_some_and(|kind| kind.as_bytes().starts_with(b"application/x-www-form-")) {
            true => Body::Form(redactor.pairs(request.body())),
            false => Body::of(request.body(), redactor),
        };
        let (mut path, secrets) = (redactor.text(request.uri().path()), redactor.found());
        body.scrub(&secrets);
        let values = query.iter_mut().map(|(_, value)| value);
        values.chain(headers.values_mut()).chain([&mut path]).for_each(|text| secrets.scrub(text));
        if let Body::Json(json) = &mut body {
            json.sort_all_objects();
        }
        Self { method: request.method().to_string(), path, query, headers, body }
    }

    /// A key that is equal for requests that match, their headers aside.
    pub(super) fn key(&self) -> String {
        let mut parts = serde_json::json!([self.method, self.path, self.query, self.body]);
        parts.sort_all_objects();
        parts.to_string()
    }

    pub(super) fn listed_headers(&self, listed: &[String]) -> Vec<Option<&String>> {
        listed.iter().map(|name| self.headers.get(&name.to_ascii_lowercase())).collect()
    }

    pub(super) fn title(&self) -> String {
        format!("{} {}", self.method, self.path)
    }

    /// How this differs from a recorded request, one phrase for each part.
    pub(super) fn differences(&self, recorded: &Self, listed: &[String]) -> Vec<String> {
        let (now, then) = (self.parts(listed), recorded.parts(listed));
        let shown = |value: Option<&String>| match value {
            None => "missing".to_owned(),
            Some(value) if value.chars().count() > SHOWN_CHARACTERS => format!("{value:.SHOWN_CHARACTERS$}…"),
            Some(value) => value.clone(),
        };
        let names = now.keys().chain(then.keys().filter(|name| !now.contains_key(*name)));
        let differing = names.filter(|name| now.get(*name) != then.get(*name));
        differing.map(|name| format!("{name} is {} and was {}", shown(now.get(name)), shown(then.get(name)))).collect()
    }

    fn parts(&self, listed: &[String]) -> BTreeMap<String, String> {
        let mut parts =
            BTreeMap::from([("the method".into(), self.method.clone()), ("the path".into(), self.path.clone())]);
        let mut add = |place: &str, name: &str, value: &str| {
            let values: &mut String = parts.entry(format!("{place} {name}")).or_default();
            *values += &format!("{}{}", if values.is_empty() { "" } else { ", " }, Value::from(value));
        };
        self.query.iter().for_each(|(name, value)| add("query", name, value));
        for (name, value) in listed.iter().zip(self.listed_headers(listed)) {
            value.inspect(|value| add("header", name, value));
        }
        match &self.body {
            Body::Form(pairs) => pairs.iter().for_each(|(name, value)| add("field", name, value)),
            Body::Text(text) | Body::Base64(text) => add("the", "body", text),
            Body::Json(json) => add_leaves("body ", json, &mut parts),
        }
        parts
    }
}

fn add_leaves(pointer: &str, value: &Value, parts: &mut BTreeMap<String, String>) {
    match value {
        Value::Object(fields) if !fields.is_empty() => {
            fields.iter().for_each(|(name, field)| add_leaves(&format!("{pointer}/{name}"), field, parts));
        }
        Value::Array(items) if !items.is_empty() => {
            items.iter().enumerate().for_each(|(index, item)| add_leaves(&format!("{pointer}/{index}"), item, parts));
        }
        leaf => drop(parts.insert(pointer.trim_end().to_owned(), leaf.to_string())),
    }
}

impl Recording {
    pub(super) fn of(request: RecordedRequest, response: &Response<Vec<u8>>, redactor: &mut Redactor) -> Self {
        let mut headers = redactor.headers(response.headers());
        headers.retain(|(name, _)| !UNSTORED_HEADERS.contains(&name.as_str()));
        let mut body = Body::of(response.body(), redactor);
        let secrets = redactor.found();
        body.scrub(&secrets);
        headers.iter_mut().for_each(|(_, value)| secrets.scrub(value));
        // With nothing masked it plays back byte for byte, spacing and long numbers too.
        if let Body::Json(json) = &body
            && serde_json::to_vec(json).is_ok_and(|bytes| bytes != *response.body())
            && serde_json::from_slice::<Value>(response.body()).is_ok_and(|whole| whole == *json)
        {
            body = Body::Text(String::from_utf8_lossy(response.body()).into_owned());
        }
        Self { request, response: RecordedResponse { status: response.status().as_u16(), headers, body } }
    }

    pub(super) fn response(&self) -> Result<Response<Vec<u8>>, ToolError> {
        let RecordedResponse { status, headers, body } = &self.response;
        let bytes = match body {
            Body::Json(json) => json.to_string().into_bytes(),
            Body::Form(pairs) => {
                url::form_urlencoded::Serializer::new(String::new()).extend_pairs(pairs).finish().into()
            }
            Body::Text(text) => text.clone().into_bytes(),
            Body::Base64(text) => BASE64_STANDARD.decode(text).map_err(ToolError::failed)?,
        };
        let head =
            headers.iter().fold(Response::builder().status(*status), |head, (name, value)| head.header(name, value));
        head.body(bytes).map_err(ToolError::failed)
    }
}

impl Body {
    fn of(bytes: &[u8], redactor: &mut Redactor) -> Self {
        if let Ok(mut json) = serde_json::from_slice(bytes) {
            redactor.json(&mut json);
            return Self::Json(json);
        }
        let text = String::from_utf8_lossy(bytes);
        let mut masked = redactor.text(&text);
        redactor.found().scrub(&mut masked);
        // Base64 would hide a secret from view, and keep it.
        let is_clean_binary = masked == text && text.as_bytes() != bytes;
        if is_clean_binary { Self::Base64(BASE64_STANDARD.encode(bytes)) } else { Self::Text(masked) }
    }

    fn scrub(&mut self, secrets: &Secrets) {
        match self {
            Self::Json(json) => secrets.scrub_json(json),
            Self::Form(pairs) => pairs.iter_mut().for_each(|(_, value)| secrets.scrub(value)),
            Self::Text(_) | Self::Base64(_) => {}
        }
    }
}
