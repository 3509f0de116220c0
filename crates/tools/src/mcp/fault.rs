//! What the protocol's errors mean for a caller.

use rmcp::ServiceError;
use rmcp::model::ErrorCode;
use rmcp::service::ClientInitializeError;
use rmcp::transport::DynamicTransportError;
use rmcp::transport::streamable_http_client::StreamableHttpError;

use crate::cause_of;

const CLOSED: &str = "the connection closed";

/// A failed request. Each text may be the server's own, and hold a secret.
pub(super) enum Fault {
    /// The server has not acted on the request.
    Unsent(String),
    /// The server may have acted on the request.
    Lost(String),
    /// The server answered that the request was wrong.
    Refused(String),
    Failed(String),
    TooLarge,
}

impl Fault {
    pub(super) fn text(&self) -> &str {
        match self {
            Self::Unsent(why) | Self::Lost(why) | Self::Refused(why) | Self::Failed(why) => why,
            Self::TooLarge => "its answer is over `max_result_size`",
        }
    }
}

impl From<ServiceError> for Fault {
    fn from(error: ServiceError) -> Self {
        match error {
            ServiceError::McpError(error) if error.code == ErrorCode::INVALID_PARAMS => {
                Self::Refused(error.message.into())
            }
            ServiceError::McpError(error) => Self::Failed(error.message.into()),
            ServiceError::ResponseTooLarge { .. } => Self::TooLarge,
            ServiceError::TransportSend(error) => error.into(),
            ServiceError::TransportClosed => Self::Lost(CLOSED.to_owned()),
            other => Self::Lost(other.to_string()),
        }
    }
}

impl From<ClientInitializeError> for Fault {
    fn from(error: ClientInitializeError) -> Self {
        match error {
            ClientInitializeError::LegacyFallbackFailed { fallback, .. } => (*fallback).into(),
            ClientInitializeError::TransportError { error, .. } => error.into(),
            ClientInitializeError::ConnectionClosed(_) => Self::Lost(CLOSED.to_owned()),
            other => Self::Failed(other.to_string()),
        }
    }
}

impl From<DynamicTransportError> for Fault {
    fn from(DynamicTransportError { error, .. }: DynamicTransportError) -> Self {
        match error.downcast_ref::<StreamableHttpError<reqwest::Error>>() {
            Some(StreamableHttpError::Client(error)) if error.is_connect() => Self::Unsent(cause_of(error)),
            Some(StreamableHttpError::Client(error)) => Self::Lost(cause_of(error)),
            Some(StreamableHttpError::AuthRequired(_) | StreamableHttpError::InsufficientScope(_)) => {
                Self::Unsent("it refused the credentials; check `secret_headers`".to_owned())
            }
            Some(StreamableHttpError::ResponseBodyTooLarge { .. }) => Self::TooLarge,
            Some(other) => Self::Lost(other.to_string()),
            None => Self::Lost(CLOSED.to_owned()),
        }
    }
}
