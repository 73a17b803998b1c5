//! Administration. Every route here needs the admin key.

mod erasure;
mod extractors;
mod galleries;
mod keys;
mod lessons;
mod models;
mod photos;
mod recordings;
mod training;
mod zip_files;

use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use super::app::App;

pub fn routes() -> OpenApiRouter<App> {
    let routes = OpenApiRouter::new()
        .routes(routes!(
            galleries::list_galleries,
            galleries::create_gallery
        ))
        .routes(routes!(galleries::delete_gallery))
        .routes(routes!(galleries::left_out))
        .routes(routes!(
            photos::list_photos,
            photos::add_photo,
            photos::set_caption,
            photos::delete_photo
        ))
        .routes(routes!(photos::remove_face))
        .routes(routes!(photos::restore_photo))
        .routes(routes!(erasure::list_look_alikes))
        .routes(routes!(erasure::erase))
        .routes(routes!(keys::list_keys, keys::create_key))
        .routes(routes!(keys::revoke_key))
        .routes(routes!(
            training::watch_job,
            training::start_job,
            training::discard_job
        ))
        .routes(routes!(training::stop_job))
        .routes(routes!(training::resume_job))
        .routes(routes!(training::switch_model))
        .routes(routes!(training::roll_back))
        .routes(routes!(models::download_model, models::upload_model))
        .routes(routes!(lessons::export_lesson))
        .routes(routes!(recordings::set_recording))
        .routes(routes!(
            recordings::list_recordings,
            recordings::delete_recordings
        ))
        .routes(routes!(recordings::export_recordings));
    OpenApiRouter::new().nest("/api/v1/admin", routes)
}
