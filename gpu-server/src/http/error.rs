//! The one place where errors become status codes.

use axum::Json;
use axum::extract::rejection::{JsonRejection, QueryRejection};
use axum::extract::ws::rejection::WebSocketUpgradeRejection;
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use sketchless_core::InputError;
use sketchless_core::protocol::ErrorBody;
use sketchless_core::search::SearchError;
use sketchless_lesson::LessonError;
use sketchless_service::{GalleryStatus, RequestError, is_unwritable};

const DISK_FULL: &str = "the server's disk is full or failing, so this was not stored";
const FAILED: &str = "the server failed; its log says why";

pub struct ApiError {
    status: StatusCode,
    pub body: ErrorBody,
}

impl ApiError {
    pub fn new(status: StatusCode, code: &str, message: impl Into<String>) -> Self {
        let (error, code) = (message.into(), code.into());
        let body = ErrorBody { error, code };
        Self { status, body }
    }

    pub fn bad_request(message: String) -> Self {
        Self::new(StatusCode::BAD_REQUEST, "bad_request", message)
    }

    pub fn unprocessable(code: &str, message: impl Into<String>) -> Self {
        Self::new(StatusCode::UNPROCESSABLE_ENTITY, code, message)
    }

    pub fn forbidden(code: &str, message: impl Into<String>) -> Self {
        Self::new(StatusCode::FORBIDDEN, code, message)
    }

    pub fn bad_sketch(reason: String) -> Self {
        Self::unprocessable("bad_sketch", reason)
    }

    pub fn too_busy(cause: &str) -> Self {
        let message = format!("{cause}; try again in a moment");
        Self::new(StatusCode::TOO_MANY_REQUESTS, "too_busy", message)
    }

    pub fn indexing(GalleryStatus { done, total, .. }: &GalleryStatus) -> Self {
        let message = format!(
            "{done} of {total} photos are indexed; try again later, or add ?live=true to search those"
        );
        Self::new(StatusCode::SERVICE_UNAVAILABLE, "indexing", message)
    }

    pub fn not_found() -> Self {
        let message = "nothing is served at this path";
        Self::new(StatusCode::NOT_FOUND, "not_found", message)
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
        let message = format!("this path is a WebSocket: {rejection}");
        Self::new(rejection.status(), "not_a_websocket", message)
    }
}

/// The cause of a failure goes to the log only, since it may hold the server's paths.
impl From<anyhow::Error> for ApiError {
    fn from(error: anyhow::Error) -> Self {
        if let Some(SearchError::Input(error)) = error.downcast_ref() {
            return error.clone().into();
        }
        if let Some(error) = error.downcast_ref::<InputError>() {
            return error.clone().into();
        }
        if let Some(LessonError(why)) = error.downcast_ref() {
            return Self::unprocessable("invalid", why);
        }
        let (status, code, message) = match error.downcast_ref() {
            Some(RequestError::NotFound(why)) => (StatusCode::NOT_FOUND, "not_found", &**why),
            Some(RequestError::Conflict(why)) => (StatusCode::CONFLICT, "conflict", &**why),
            Some(RequestError::Invalid(why)) => return Self::unprocessable("invalid", why),
            None if is_unwritable(&error) => {
                (StatusCode::INSUFFICIENT_STORAGE, "cannot_store", DISK_FULL)
            }
            None => (StatusCode::INTERNAL_SERVER_ERROR, "internal", FAILED),
        };
        if status.is_server_error() {
            tracing::error!("A request failed: {error:#}");
        }
        Self::new(status, code, message)
    }
}

impl IntoResponse for ApiError {
    fn into_response(self) -> Response {
        let header = match self.status {
            StatusCode::UNAUTHORIZED => Some([(header::WWW_AUTHENTICATE, "Bearer")]),
            StatusCode::TOO_MANY_REQUESTS => Some([(header::RETRY_AFTER, "1")]),
            _ => None,
        };
        (self.status, header, Json(self.body)).into_response()
    }
}
