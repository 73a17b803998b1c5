//! Keeps other websites away from the photos. A page elsewhere can reach this server by calling
//! it (which Origin shows), by pointing its own name at it (which Host shows), or by embedding a
//! thumbnail or the page (which the response headers forbid).

use std::net::IpAddr;

use axum::extract::{Request, State};
use axum::http::uri::Authority;
use axum::http::{HeaderMap, HeaderValue, StatusCode, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};

use super::ApiError;

const RESPONSE_HEADERS: [(&str, &str); 4] = [
    (
        "content-security-policy",
        "default-src 'self'; script-src 'self' 'wasm-unsafe-eval'; base-uri 'none'; frame-ancestors 'none'",
    ),
    ("cross-origin-resource-policy", "same-origin"),
    ("referrer-policy", "same-origin"),
    ("x-content-type-options", "nosniff"),
];

/// The names that the server answers to.
#[derive(Clone)]
pub struct OwnHosts {
    /// The value of `--host`.
    pub name: String,
    pub on_loopback: bool,
}

impl OwnHosts {
    /// Any port passes, since a tunnel changes it.
    fn include(&self, host: &str) -> bool {
        let Ok(authority) = host.parse::<Authority>() else {
            return false;
        };
        let name = authority.host();
        match name.trim_matches(['[', ']']).parse::<IpAddr>() {
            // Unlike a name, an address cannot be pointed here by somebody else.
            Ok(address) => address.is_loopback() || !self.on_loopback,
            Err(_) => {
                name.eq_ignore_ascii_case("localhost") || name.eq_ignore_ascii_case(&self.name)
            }
        }
    }

    fn admit(&self, headers: &HeaderMap) -> Result<(), ApiError> {
        let refusal = |code, message| Err(ApiError::new(StatusCode::FORBIDDEN, code, message));
        let host = headers
            .get(header::HOST)
            .and_then(|host| host.to_str().ok())
            .unwrap_or_default();
        if !self.include(host) {
            return refusal(
                "foreign_host",
                "the Host header does not name this server; use the link that it printed",
            );
        }
        let own_origin = format!("http://{host}");
        if headers.get(header::ORIGIN).is_some_and(|origin| {
            !origin
                .as_bytes()
                .eq_ignore_ascii_case(own_origin.as_bytes())
        }) {
            return refusal(
                "foreign_origin",
                "the Origin header names another website; only this server's own page may call it",
            );
        }
        Ok(())
    }
}

pub async fn guard(State(hosts): State<OwnHosts>, request: Request, next: Next) -> Response {
    let mut response = match hosts.admit(request.headers()) {
        Ok(()) => next.run(request).await,
        Err(refusal) => refusal.into_response(),
    };
    for (name, value) in RESPONSE_HEADERS {
        response
            .headers_mut()
            .insert(name, HeaderValue::from_static(value));
    }
    response
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn on_loopback_only_loopback_names_pass() {
        let hosts = OwnHosts {
            name: "127.0.0.1".into(),
            on_loopback: true,
        };
        for own in ["localhost", "LOCALHOST:80", "127.0.0.1:9", "[::1]:9"] {
            assert!(hosts.include(own), "{own}");
        }
        for foreign in [
            "",
            "site.example",
            "localhost.site.example",
            "127.0.0.1.site.example",
            "192.0.2.1",
            "0.0.0.0",
        ] {
            assert!(!hosts.include(foreign), "{foreign}");
        }
    }

    #[test]
    fn beyond_loopback_addresses_and_the_given_name_pass() {
        let hosts = OwnHosts {
            name: "studio.example".into(),
            on_loopback: false,
        };
        assert!(hosts.include("192.0.2.1:9") && hosts.include("studio.example:9"));
        assert!(!hosts.include("site.example:9"));
    }
}
