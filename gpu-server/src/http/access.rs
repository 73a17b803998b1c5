//! Keeps other websites away from the photos. A page elsewhere can reach this server by calling
//! it, which Origin shows, or by embedding a thumbnail or the page, which the response headers forbid.

use axum::extract::{Request, State};
use axum::http::{HeaderMap, HeaderValue, Method, StatusCode, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};

use super::{ApiError, App, Origin, PublicUrl};

pub struct Policy {
    /// The value of `--public-url`.
    pub public_url: Option<PublicUrl>,
    /// The address that links to the server begin with.
    pub address: String,
    pub allowed_origins: Vec<Origin>,
    pub admin_key: String,
}

fn text<'a>(headers: &'a HeaderMap, name: &str) -> Option<&'a str> {
    headers.get(name).map(|value| value.to_str().unwrap_or("?"))
}

impl Policy {
    fn is_own(&self, origin: &Origin, headers: &HeaderMap) -> bool {
        let hosts = ["host", "x-forwarded-host"].map(|name| text(headers, name));
        let is_host = |host: &str| host.eq_ignore_ascii_case(origin.authority());
        hosts.into_iter().flatten().any(is_host)
            || self
                .public_url
                .as_ref()
                .is_some_and(|url| url.origin == *origin)
    }

    /// Whether a page at `address` is the server's own, or on a site that is allowed.
    pub fn allows(&self, address: &str, headers: &HeaderMap) -> bool {
        (address.parse()).is_ok_and(|origin| {
            self.allowed_origins.contains(&origin) || self.is_own(&origin, headers)
        })
    }

    /// The request's origin, if it has one that is not allowed.
    fn stranger<'a>(&self, headers: &'a HeaderMap) -> Option<&'a str> {
        text(headers, "origin").filter(|origin| !self.allows(origin, headers))
    }

    fn content_security_policy(&self) -> String {
        let framers: String = self
            .allowed_origins
            .iter()
            .map(|origin| format!(" {}", origin.0))
            .collect();
        format!(
            "default-src 'self'; script-src 'self' 'wasm-unsafe-eval'; img-src 'self' blob:; \
             base-uri 'none'; form-action 'none'; frame-ancestors 'self'{framers}"
        )
    }
}

/// Around every route.
pub async fn guard(State(app): State<App>, request: Request, next: Next) -> Response {
    let is_preflight =
        request.method() == Method::OPTIONS && request.headers().contains_key(header::ORIGIN);
    let is_welcome = app.policy.stranger(request.headers()).is_none();
    let origin = request.headers().get(header::ORIGIN).cloned();
    // Here a stranger reads only its refusal, which is how the element can name --allow-origin.
    let is_diagnosis = request.uri().path() == "/api/v1/gallery";
    let mut response = match is_preflight && is_welcome {
        true => PREFLIGHT.into_response(),
        false => next.run(request).await,
    };
    let policy =
        HeaderValue::try_from(app.policy.content_security_policy()).expect("origins are ASCII");
    let headers = response.headers_mut();
    headers
        .entry(header::CONTENT_SECURITY_POLICY)
        .or_insert(policy);
    if let Some(origin) = origin.filter(|_| is_welcome || is_diagnosis) {
        headers
            .entry(header::ACCESS_CONTROL_ALLOW_ORIGIN)
            .or_insert(origin);
    }
    for (name, value) in [
        ("cross-origin-resource-policy", "same-origin"),
        ("cache-control", "no-store"),
        ("referrer-policy", "no-referrer"),
        ("x-content-type-options", "nosniff"),
    ] {
        headers
            .entry(name)
            .or_insert(HeaderValue::from_static(value));
    }
    // A cache must not hand a stranger what an allowed site was given.
    headers.append(header::VARY, HeaderValue::from_static("origin"));
    response
}

const PREFLIGHT: (StatusCode, [(&str, &str); 4]) = (
    StatusCode::NO_CONTENT,
    [
        ("access-control-allow-methods", "GET, POST"),
        (
            "access-control-allow-headers",
            "authorization, content-type",
        ),
        ("access-control-allow-private-network", "true"),
        ("access-control-max-age", "7200"),
    ],
);

/// Around every route but the open ones.
pub async fn refuse_other_origins(
    State(app): State<App>,
    request: Request,
    next: Next,
) -> Result<Response, ApiError> {
    let advice = match app.policy.stranger(request.headers()) {
        None => return Ok(next.run(request).await),
        Some("null") => "this page has no origin, as when it is opened from a file or is sandboxed. Serve it from a site that --allow-origin names".into(),
        Some(origin) => format!("this site is not allowed to use the server. Start the server with --allow-origin {origin}"),
    };
    Err(ApiError::new(
        StatusCode::FORBIDDEN,
        "foreign_origin",
        advice,
    ))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_origin_is_the_servers_own_allowed_or_a_stranger() {
        let policy = Policy {
            public_url: None,
            address: String::new(),
            allowed_origins: ["https://school.example", "http://localhost:8000"]
                .map(|it| it.parse().unwrap())
                .into(),
            admin_key: String::new(),
        };
        let headers = HeaderMap::from_iter([(header::HOST, "localhost:9".parse().unwrap())]);
        for (origin, is_allowed) in [
            ("http://localhost:9", true),
            ("http://localhost:8000", true),
            ("https://school.example", true),
            ("http://school.example", false),
            ("https://school.example.net", false),
            ("http://localhost:8001", false),
            ("null", false),
        ] {
            assert_eq!(policy.allows(origin, &headers), is_allowed, "{origin}");
        }
    }
}
