//! The OpenAPI document, which is put together from the routes themselves.

use sketchless_core::drawing::DrawingJson;
use sketchless_core::protocol::{ErrorBody, Query};
use utoipa::openapi::security::{Http, HttpAuthScheme, SecurityScheme};
use utoipa::openapi::{self, Content, Ref, ResponseBuilder, SecurityRequirement};
use utoipa::{OpenApi, ToSchema};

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
    /// A query that has `words`, `choices` or `more` needs none.
    #[serde(flatten)]
    drawing: Option<DrawingJson>,
    #[serde(flatten)]
    query: Query,
}

/// `parts` are the routes that need no key, a search key and the admin key.
pub fn merged(mut parts: [openapi::OpenApi; 3]) -> openapi::OpenApi {
    let keys: [&[&str]; 3] = [&[], &["search_key", "admin_key"], &["admin_key"]];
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
                let required = |&key| SecurityRequirement::new(key, [""; 0]);
                operation.security = Some(keys.iter().map(required).collect());
                let responses = &mut operation.responses.responses;
                responses.insert("default".into(), error.clone().into());
            }
        }
    }
    let [open, searching, admin] = parts;
    let mut whole = open.merge_from(searching).merge_from(admin);
    for key in keys[1] {
        let bearer = SecurityScheme::Http(Http::new(HttpAuthScheme::Bearer));
        let components = whole.components.get_or_insert_default();
        components.add_security_scheme(*key, bearer);
    }
    whole
}
