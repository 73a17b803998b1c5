//! The OpenAPI document, which is put together from the routes themselves.

use axum::Json;
use sketchless_shared::drawing::DrawingJson;
use sketchless_shared::protocol::ErrorBody;
use sketchless_shared::steering::FaceName;
use utoipa::openapi::security::{Http, HttpAuthScheme, SecurityScheme};
use utoipa::openapi::{self, Content, Ref, ResponseBuilder, SecurityRequirement};
use utoipa::{OpenApi, ToSchema};
use utoipa_axum::router::OpenApiRouter;

#[derive(OpenApi)]
#[openapi(info(title = "sketchless"), components(schemas(ErrorBody)))]
pub struct Head;

#[derive(ToSchema)]
#[schema(value_type = String, format = Binary)]
#[expect(dead_code, reason = "it only describes a body")]
pub struct File(Vec<u8>);

#[derive(ToSchema)]
#[expect(dead_code, reason = "it only describes a body")]
pub struct SearchBody {
    #[serde(flatten)]
    drawing: DrawingJson,
    #[schema(minimum = 1, maximum = 1000, default = 10)]
    k: Option<u16>,
    gallery: Option<String>,
    /// Faces to find more like.
    more: Option<Vec<FaceName>>,
    /// Faces to leave out, and to find less like.
    less: Option<Vec<FaceName>>,
    /// A face whose rank the answer gives.
    target: Option<FaceName>,
    /// Whether each match says where it lies on the map.
    map: Option<bool>,
}

pub fn described() -> openapi::OpenApi {
    let keys: [&[&str]; 3] = [&[], &["search_key", "admin_key"], &["admin_key"]];
    let mut parts = super::routes().map(OpenApiRouter::into_openapi);
    let error = Content::new(Some(Ref::from_schema_name("ErrorBody")));
    let error = ResponseBuilder::new()
        .description("An error")
        .content("application/json", error)
        .build();
    for (part, keys) in parts.iter_mut().zip(keys) {
        for path in part.paths.paths.values_mut() {
            let methods = [
                &mut path.get,
                &mut path.post,
                &mut path.put,
                &mut path.patch,
                &mut path.delete,
            ];
            for operation in methods.into_iter().flatten() {
                let required = keys
                    .iter()
                    .map(|&key| SecurityRequirement::new(key, [""; 0]));
                operation.security = Some(required.collect());
                operation
                    .responses
                    .responses
                    .insert("default".into(), error.clone().into());
            }
        }
    }
    let [open, searching, admin] = parts;
    let mut whole = open.merge_from(searching).merge_from(admin);
    for key in keys[1] {
        let bearer = SecurityScheme::Http(Http::new(HttpAuthScheme::Bearer));
        whole
            .components
            .get_or_insert_default()
            .add_security_scheme(*key, bearer);
    }
    whole
}

/// This document
#[utoipa::path(get, path = "/api/v1/openapi.json", responses((status = OK, body = Object)))]
pub async fn document() -> Json<openapi::OpenApi> {
    Json(described())
}
