//! The one place where errors become status codes.

use axum::Json;
use axum::extract::rejection::{JsonRejection, QueryRejection};
use axum::extract::ws::rejection::WebSocketUpgradeRejection;
use axum::http::{HeaderValue, StatusCode, header};
use axum::response::{IntoResponse, Response};
use sketchless_core::InputError;
use sketchless_core::protocol::ErrorBody;
use sketchless_core::search::SearchError;
use sketchless_service::{GalleryStatus, Refused, is_unwritable};

pub struct ApiError {
    status: StatusCode,
    pub body: ErrorBody,
}

impl ApiError {
    pub fn new(status: StatusCode, code: &str, message: impl Into<String>) -> Self {
        Self {
            status,
            body: ErrorBody {
                error: message.into(),
                code: code.into(),
            },
        }
    }

    pub fn bad_request(message: String) -> Self {
        Self::new(StatusCode::BAD_REQUEST, "bad_request", message)
    }

    pub fn unprocessable(code: &str, message: impl Into<String>) -> Self {
        Self::new(StatusCode::UNPROCESSABLE_ENTITY, code, message)
    }

    pub fn bad_sketch(reason: String) -> Self {
        Self::unprocessable("bad_sketch", reason)
    }

    pub fn too_busy(cause: &str) -> Self {
        Self::new(
            StatusCode::TOO_MANY_REQUESTS,
            "too_busy",
            format!("{cause}; try again in a moment"),
        )
    }

    pub fn indexing(GalleryStatus { done, total, .. }: &GalleryStatus) -> Self {
        let message = format!(
            "{done} of {total} photos are indexed; try again later, or add ?live=true to search those"
        );
        Self::new(StatusCode::SERVICE_UNAVAILABLE, "indexing", message)
    }

    pub fn not_found() -> Self {
        Self::new(
            StatusCode::NOT_FOUND,
            "not_found",
            "nothing is served at this path",
        )
    }
}

impl From<InputError> for ApiError {
    fn from(error: InputError) -> Self {
        let status = match error {
            InputError::BrokenJson(_) => StatusCode::BAD_REQUEST,
            _ => StatusCode::UNPROCESSABLE_ENTITY,
        };
        Self::new(status, error.code(), error.to_string())
    }
}

impl From<JsonRejection> for ApiError {
    fn from(rejection: JsonRejection) -> Self {
        let code = match rejection {
            JsonRejection::JsonSyntaxError(_) => "broken_json",
            JsonRejection::JsonDataError(_) => "wrong_shape",
            _ if rejection.status() == StatusCode::PAYLOAD_TOO_LARGE => "too_large",
            _ => "bad_request",
        };
        Self::new(rejection.status(), code, rejection.body_text())
    }
}

impl From<QueryRejection> for ApiError {
    fn from(rejection: QueryRejection) -> Self {
        Self::unprocessable("bad_query", rejection.body_text())
    }
}

impl From<WebSocketUpgradeRejection> for ApiError {
    fn from(rejection: WebSocketUpgradeRejection) -> Self {
        Self::new(
            rejection.status(),
            "not_a_websocket",
            format!("this path is a WebSocket: {rejection}"),
        )
    }
}

/// The cause of a failure goes to the log only, since it may hold the server's paths.
impl From<anyhow::Error> for ApiError {
    fn from(error: anyhow::Error) -> Self {
        if let Some(SearchError::Input(error)) = error.downcast_ref() {
            return error.clone().into();
        }
        match error.downcast_ref() {
            Some(Refused::Missing(why)) => {
                return Self::new(StatusCode::NOT_FOUND, "not_found", why);
            }
            Some(Refused::Conflict(why)) => {
                return Self::new(StatusCode::CONFLICT, "conflict", why);
            }
            Some(Refused::Invalid(why)) => return Self::unprocessable("invalid", why),
            None => tracing::error!("A request failed: {error:#}"),
        }
        if is_unwritable(&error) {
            let message = "the server's disk is full or failing, so this was not stored";
            return Self::new(StatusCode::INSUFFICIENT_STORAGE, "cannot_store", message);
        }
        Self::new(
            StatusCode::INTERNAL_SERVER_ERROR,
            "internal",
            "the server failed; its log says why",
        )
    }
}

impl IntoResponse for ApiError {
    fn into_response(self) -> Response {
        let mut response = (self.status, Json(self.body)).into_response();
        let (name, value) = match self.status {
            StatusCode::UNAUTHORIZED => (header::WWW_AUTHENTICATE, "Bearer"),
            StatusCode::TOO_MANY_REQUESTS => (header::RETRY_AFTER, "1"),
            _ => return response,
        };
        response
            .headers_mut()
            .insert(name, HeaderValue::from_static(value));
        response
    }
}
