//! A tool that POSTs its arguments to a URL.

mod clients;
mod headers;
mod params;
mod transfer;

use std::path::{Path, PathBuf};
use std::time::Duration;

use clipwright_harness::{Effect, ErrorKind, Tool, ToolContext, ToolError, ToolResult, ToolSpec, async_trait};
use reqwest::header::{CONTENT_TYPE, LOCATION};
use reqwest::{Method, StatusCode};
use serde_json::Value;
use url::Url;

use crate::safety::{AllowedPaths, Domains, check_arguments};
use crate::{AllowList, Cassette, Request, declaration, off_thread, output};
pub use clients::{Clients, cause_of};
use headers::{CallHeaders, Headers};
pub use params::{HttpParams, SecretHeader};
pub(crate) use transfer::unsent;
use transfer::{Reply, TruncatedBody};

pub(crate) const MOST_REDIRECTS: usize = 5;

/// POSTs its arguments as JSON. The reply's body is the result.
#[derive(Debug)]
pub struct HttpTool {
    params: HttpParams,
    base: PathBuf,
    url: Url,
    domains: Domains,
    headers: Headers,
    clients: Clients,
}

impl HttpTool {
    pub fn new(params: HttpParams) -> Result<Self, String> {
        let name = params.name.clone();
        Self::build(params).map_err(|why| format!("the tool {name:?}: {why}"))
    }

    /// Relative paths in `safety` and `cassette` start at `base`, not at the current folder.
    pub fn based_in(self, base: &Path) -> Self {
        Self { base: base.to_owned(), ..self }
    }

    fn build(params: HttpParams) -> Result<Self, String> {
        params.check_safety()?;
        params.cassette.iter().try_for_each(|cassette| cassette.check())?;
        let tool = Self {
            base: PathBuf::new(),
            url: params.checked_url()?,
            domains: params.safety.parsed_domains()?,
            headers: Headers::new(&params)?,
            clients: Clients::new(params.timeout.0).within(params.allow.as_deref().map(AllowList::parse).transpose()?),
            params,
        };
        declaration::check(&tool.spec(), tool.params.timeout)?;
        Ok(tool)
    }

    async fn attempt(&self, args: Value, context: ToolContext) -> Result<ToolResult, ToolError> {
        let body = args.to_string();
        let mut cassette = self.params.cassette.clone().unwrap_or_default();
        cassette.path = cassette.path.map(|path| self.base.join(path));
        let headers = self.headers.for_call(&context, Cassette::for_call(&context, &cassette)?)?;
        if self.params.safety.has_checked_arguments() {
            let (safety, domains) = (self.params.safety.clone(), self.domains.clone());
            let allowed_paths = AllowedPaths::new(&safety, &self.base, &context);
            let folder = context.request().folder.clone();
            off_thread(move || check_arguments(&args, &safety, &allowed_paths, &domains, &folder)).await?;
        }
        let reply = self.send(body, &headers).await;
        let is_taken_on = reply.as_ref().is_ok_and(|reply| reply.status() == StatusCode::ACCEPTED);
        if let Some(patience) = self.params.callback.filter(|_| is_taken_on && context.callback().is_some()) {
            context.defer(patience.0);
        }
        reply.and_then(|reply| self.read(reply, &headers)).map_err(|mut error| {
            // A redirect's target is the server's text too.
            headers.secrets.scrub(&mut error.message);
            error
        })
    }

    /// Follows redirects itself, because only it knows which headers are secret.
    async fn send(&self, body: String, headers: &CallHeaders) -> Result<Reply, ToolError> {
        let (mut url, mut body) = (self.url.clone(), Some(body));
        let mut is_at_own_origin = true;
        for _ in 0..=MOST_REDIRECTS {
            // Another origin that sends us back must not choose what is done with the secrets.
            is_at_own_origin &= url.origin() == self.url.origin();
            let mut request = Request::new(body.clone().unwrap_or_default().into_bytes());
            *request.uri_mut() = url[..url::Position::AfterQuery].parse().map_err(ToolError::failed)?;
            *request.headers_mut() =
                if is_at_own_origin { &headers.for_own_origin } else { &headers.for_any_origin }.clone();
            match body {
                Some(_) => *request.method_mut() = Method::POST,
                None => drop(request.headers_mut().remove(CONTENT_TYPE)),
            }
            let outcome = self.transfer(&url, request, &headers.cassette).await;
            let response = outcome.map_err(|error| if body.is_some() { error } else { self.after_post(error) })?;
            let Some(target) = self.redirect_in(&url, &response)? else {
                if body.is_none() && !response.status().is_success() {
                    let message = format!("{} from the page that the reply pointed to", response.status());
                    return Err(self.after_post(ToolError::new(kind_of(response.status()), message)));
                }
                return Ok(response);
            };
            // These two say that the POST was handled and its result is elsewhere.
            if matches!(response.status(), StatusCode::FOUND | StatusCode::SEE_OTHER) {
                body = None;
            }
            url = target;
        }
        Err(ToolError::failed(format!("{} redirected more than {MOST_REDIRECTS} times", origin(&self.url))))
    }

    fn redirect_in(&self, from: &Url, response: &Reply) -> Result<Option<Url>, ToolError> {
        let location = response.headers().get(LOCATION).filter(|_| response.status().is_redirection());
        let Some(target) = location.and_then(|location| from.join(location.to_str().ok()?).ok()) else {
            return Ok(None);
        };
        let fault = if from.scheme() == "https" && target.scheme() != "https" {
            "is not encrypted"
        } else if params::has_user(&target) {
            "was given with credentials"
        } else if target.origin() != self.url.origin() && !self.domains.allow(&target) {
            "is not in `safety.domains`"
        } else {
            return Ok(Some(target));
        };
        let message = format!("the request was sent, and redirected to {}, which {fault}", origin(&target));
        Err(ToolError::new(ErrorKind::Denied, message))
    }

    fn read(&self, mut reply: Reply, headers: &CallHeaders) -> Result<ToolResult, ToolError> {
        let (status, fault) = (reply.status(), reply.extensions_mut().remove().map(|TruncatedBody(fault)| fault));
        let body = reply.into_body();
        if !status.is_success() {
            // A body that was cut short could end in half a secret.
            let excerpt = if fault.is_none() { output::beginning(&body, &headers.secrets) } else { String::new() };
            let error = ToolError::new(kind_of(status), output::with_detail(status.to_string(), &excerpt));
            // A gateway does not know what the server behind it has done.
            return Err(if matches!(status.as_u16(), 502 | 504) { self.after_post(error) } else { error });
        }
        if let Some(fault) = fault {
            return Err(fault);
        }
        Ok(ToolResult {
            content: status.to_string(),
            data: output::data(&body, &headers.secrets),
            ..Default::default()
        })
    }

    /// Once the server may have acted on an `external` call, no error may invite a second one.
    fn after_post(&self, error: ToolError) -> ToolError {
        if self.params.effect != Effect::External || error.kind == ErrorKind::OutcomeUnknown {
            return error;
        }
        ToolError::new(ErrorKind::OutcomeUnknown, format!("{error}; the request was sent and may have taken effect"))
    }
}

#[async_trait]
impl Tool for HttpTool {
    fn spec(&self) -> ToolSpec {
        let HttpParams { name, description, parameters, .. } = &self.params;
        ToolSpec { name: name.clone(), description: description.clone(), parameters: parameters.clone() }
    }

    fn effect(&self, _args: &Value) -> Effect {
        self.params.effect
    }

    fn timeout(&self) -> Option<Duration> {
        Some(self.params.timeout.0)
    }

    async fn call(&self, args: Value, context: ToolContext) -> ToolResult {
        self.attempt(args, context).await.unwrap_or_else(ToolResult::from)
    }
}

pub(crate) fn kind_of(status: StatusCode) -> ErrorKind {
    match status.as_u16() {
        408 | 429 | 502..=504 => ErrorKind::Transient,
        401 | 403 => ErrorKind::Unavailable,
        400..=499 => ErrorKind::BadInput,
        _ => ErrorKind::Failed,
    }
}

pub(crate) fn origin(url: &Url) -> String {
    url.origin().ascii_serialization()
}
