//! What the admin routes take from a request.

use axum::Json;
use axum::extract::rejection::{JsonRejection, QueryRejection};
use axum::extract::{self, FromRequestParts, Path};
use axum::http::StatusCode;
use axum::http::request::Parts;
use sketchless_service::{GalleryRow, Service};
use utoipa::IntoParams;

use crate::http::app::App;
use crate::http::error::ApiError;

pub type Parameters<T> = Result<extract::Query<T>, QueryRejection>;
pub type JsonBody<T> = Result<Json<T>, JsonRejection>;
pub type NoContent = Result<StatusCode, ApiError>;

#[derive(serde::Deserialize, IntoParams)]
#[into_params(parameter_in = Path)]
pub struct GalleryName {
    /// The gallery's name, or `default` for PHOTOS.
    gallery: String,
}

/// The gallery that the path names.
pub struct AdminGallery {
    pub app: App,
    pub row: GalleryRow,
}

impl FromRequestParts<App> for AdminGallery {
    type Rejection = ApiError;

    async fn from_request_parts(parts: &mut Parts, app: &App) -> Result<Self, ApiError> {
        let name = Path::<GalleryName>::from_request_parts(parts, app).await;
        let name = name.map_err(|_| ApiError::not_found())?;
        let (app, row) = (app.clone(), app.call(|it| it.gallery(&name.gallery))?);
        Ok(Self { app, row })
    }
}

impl AdminGallery {
    pub fn call<T>(
        &self,
        work: impl FnOnce(&Service, &GalleryRow) -> anyhow::Result<T>,
    ) -> Result<T, ApiError> {
        self.app.call(|service| work(service, &self.row))
    }

    /// Like [`Self::call`], for a route that answers with no body.
    pub fn change<T>(
        &self,
        work: impl FnOnce(&Service, &GalleryRow) -> anyhow::Result<T>,
    ) -> NoContent {
        self.call(work).map(|_| StatusCode::NO_CONTENT)
    }
}
