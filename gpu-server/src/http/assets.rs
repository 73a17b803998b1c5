//! The page and the wasm client, which are built into the binary.

use axum::Router;
use axum::http::header;
use axum::routing::get;

use super::App;

const SCRIPT: &str = "text/javascript; charset=utf-8";

const ASSETS: [(&str, &str, &[u8]); 9] = [
    (
        "/",
        "text/html; charset=utf-8",
        include_bytes!("../../../www/index.html"),
    ),
    (
        "/style.css",
        "text/css; charset=utf-8",
        include_bytes!("../../../www/style.css"),
    ),
    (
        "/icon.svg",
        "image/svg+xml",
        include_bytes!("../../../www/icon.svg"),
    ),
    ("/app.js", SCRIPT, include_bytes!("../../../www/app.js")),
    ("/files.js", SCRIPT, include_bytes!("../../../www/files.js")),
    (
        "/steering.js",
        SCRIPT,
        include_bytes!("../../../www/steering.js"),
    ),
    ("/grid.js", SCRIPT, include_bytes!("../../../www/grid.js")),
    (
        "/client.js",
        SCRIPT,
        include_bytes!(concat!(env!("OUT_DIR"), "/client.js")),
    ),
    (
        "/client_bg.wasm",
        "application/wasm",
        include_bytes!(concat!(env!("OUT_DIR"), "/client_bg.wasm")),
    ),
];

pub fn routes() -> Router<App> {
    ASSETS
        .into_iter()
        .fold(Router::new(), |router, (path, content_type, bytes)| {
            // Never cached, so that an upgraded server is not spoken to by an old client.
            let headers = [
                (header::CONTENT_TYPE, content_type),
                (header::CACHE_CONTROL, "no-cache"),
            ];
            router.route(path, get(async move || (headers, bytes)))
        })
}
