//! Erasing one person from every gallery.

use axum::Json;
use axum::extract::State;
use serde::Deserialize;
use tokio::task::block_in_place;
use utoipa::{IntoParams, ToSchema};

use super::{ApiError, App, Asked, GalleryName, Managed, Sent};
use crate::library::{LookAlike, USUAL_LOOK_ALIKES, look_alikes};
use crate::store::Receipt;

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct LookAlikeQuery {
    photo: String,
    #[serde(default)]
    face: usize,
    /// How many to give of each gallery. The default is 24.
    limit: Option<usize>,
}

/// The faces of every gallery that look most like this one
#[utoipa::path(get, path = "/galleries/{gallery}/look-alikes", params(GalleryName, LookAlikeQuery), responses((status = OK, body = Vec<LookAlike>)))]
pub async fn list_look_alikes(
    gallery: Managed,
    query: Asked<LookAlikeQuery>,
) -> Result<Json<Vec<LookAlike>>, ApiError> {
    let LookAlikeQuery { photo, face, limit } = query?.0;
    let engine_of = |model: &str| gallery.app.library.engine(model);
    let most = limit.unwrap_or(USUAL_LOOK_ALIKES);
    gallery.read(|store, row| look_alikes(store, engine_of, (row, &photo, face), most).map(Json))
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Erasure {
    /// The ids of look-alikes.
    faces: Vec<String>,
    /// Only say what would go.
    #[serde(default)]
    preview: bool,
}

/// Erases faces from every gallery, and says what went and what remains
#[utoipa::path(post, path = "/erase", request_body = Erasure, responses((status = OK, body = Receipt)))]
pub async fn erase(
    State(app): State<App>,
    erasure: Sent<Erasure>,
) -> Result<Json<Receipt>, ApiError> {
    let Erasure { faces, preview } = erasure?.0;
    let faces: Result<Vec<_>, _> = faces.iter().map(|face| face.parse()).collect();
    let faces = faces
        .map_err(|_| ApiError::unprocessable("invalid", "`faces` takes the ids of look-alikes"))?;
    Ok(Json(block_in_place(|| {
        let receipt = app.library.store.erase(&faces, preview)?;
        app.library.catch_up().map(|_| receipt)
    })?))
}
