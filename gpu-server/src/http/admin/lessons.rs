use axum::http::header;
use axum::response::IntoResponse;
use serde::Deserialize;
use sketchless_core::protocol::FaceName;
use sketchless_lesson::{Form, Settings};
use sketchless_service::LessonRequest;
use utoipa::ToSchema;

use super::extractors::{AdminGallery, GalleryName, JsonBody};
use crate::http::error::ApiError;
use crate::http::openapi::File;
use crate::web_files::lesson_runtime;

#[derive(Default, Deserialize, ToSchema)]
#[serde(default)]
pub struct NewLesson {
    #[serde(flatten)]
    settings: Settings,
    /// Whether the captions go in.
    captions: bool,
    /// The faces to practise on, in order.
    portraits: Vec<FaceName>,
    /// Whether to make a SCORM 1.2 package, and not one page.
    package: bool,
}

/// The gallery as a lesson that needs no server. Whoever has it has the faces
#[utoipa::path(
    post, path = "/galleries/{gallery}/lesson", params(GalleryName), request_body = NewLesson,
    responses((status = OK, body = File, content_type = "application/octet-stream"))
)]
pub async fn export_lesson(
    gallery: AdminGallery,
    body: JsonBody<NewLesson>,
) -> Result<impl IntoResponse, ApiError> {
    let NewLesson {
        settings,
        captions: has_captions,
        portraits,
        package,
    } = body?.0;
    let form = if package {
        Form::Package
    } else {
        Form::OneFile
    };
    let mut files = gallery.call(|service, row| {
        settings.check(!portraits.is_empty())?;
        let request = LessonRequest {
            settings,
            form,
            has_captions,
            portraits,
        };
        service.lesson(row, request)?.write(&lesson_runtime(), form)
    })?;
    Ok((
        [(header::CONTENT_TYPE, "application/octet-stream")],
        files.swap_remove(0).1,
    ))
}
