//! The routes, with their access rules and limits. A handler parses, calls the service and answers.

mod access;
mod address;
mod admin;
mod app;
mod assets;
mod connection_limit;
mod connections;
mod error;
mod limits;
mod link;
mod metrics;
mod monitoring;
mod openapi;
mod outline_cache;
mod policy;
mod practice;
mod routes;
mod search;
mod searcher;
mod stream;
mod tls;

pub use address::{Origin, PublicUrl};
pub use app::AppState;
pub use connections::serve;
pub use link::{link, qr_code};
pub use policy::Policy;
pub use routes::openapi_document;
pub use tls::acceptor as tls_acceptor;
