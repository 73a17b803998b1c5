//! Keeps other websites away from the photos. A page elsewhere can reach this server by calling
//! it (which Origin shows), by pointing its own name at it (which Host shows), or by embedding a
//! thumbnail or the page (which the response headers forbid).

use std::net::IpAddr;

use axum::Extension;
use axum::extract::{Request, State};
use axum::http::uri::Authority;
use axum::http::{HeaderMap, HeaderValue, Method, StatusCode, Version, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};

use super::connections::Peer;
use super::{ApiError, App, Origin, PublicUrl};

/// Any of these shows that a proxy has passed the request on.
const PROXY_HEADERS: [&str; 4] = ["forwarded", "via", "x-real-ip", "cf-connecting-ip"];

pub struct Policy {
    /// The value of `--host`.
    pub host: String,
    pub on_loopback: bool,
    /// The value of `--public-url`, with which no request counts as local.
    pub public_url: Option<PublicUrl>,
    /// The address that links to the server begin with.
    pub address: String,
    pub allowed_origins: Vec<Origin>,
    pub admin_key: String,
}

/// What a request's connection and headers show of who sent it.
#[derive(Clone)]
pub struct Caller {
    /// Whether it may search without a key.
    pub is_local: bool,
    /// Its origin, if that is neither the server's own nor allowed.
    stranger: Option<String>,
}

fn is_loopback(authority: &str) -> bool {
    let Ok(authority) = authority.parse::<Authority>() else {
        return false;
    };
    // Any port passes, since a tunnel changes it.
    let name = authority.host().trim_matches(['[', ']']);
    name.eq_ignore_ascii_case("localhost") || name.parse().is_ok_and(|ip: IpAddr| ip.is_loopback())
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

    /// Whether a page at `address` may show this server's page in a frame.
    pub fn lets_frame(&self, address: &str, headers: &HeaderMap) -> bool {
        (address.parse()).is_ok_and(|origin| {
            self.allowed_origins.contains(&origin) || self.is_own(&origin, headers)
        })
    }

    fn identify(
        &self,
        headers: &HeaderMap,
        version: Version,
        peer: IpAddr,
    ) -> Result<Caller, ApiError> {
        let host = text(headers, "host").unwrap_or_default();
        let name = host
            .parse::<Authority>()
            .map(|authority| authority.host().to_owned());
        let names_this_machine = is_loopback(host)
            || self.on_loopback && name.is_ok_and(|name| name.eq_ignore_ascii_case(&self.host));
        let is_forwarded =
            |name: &str| name.starts_with("x-forwarded-") || PROXY_HEADERS.contains(&name);
        // nginx adds no header by default. But it speaks HTTP/1.0, or is usually told to call every
        // request an upgrade.
        let is_mock_upgrade = text(headers, "connection")
            .is_some_and(|it| it.eq_ignore_ascii_case("upgrade"))
            && !headers.contains_key("upgrade");
        let is_proxied = self.public_url.is_some()
            || version == Version::HTTP_10
            || is_mock_upgrade
            || headers.keys().any(|name| is_forwarded(name.as_str()));
        if self.on_loopback && !is_proxied && !names_this_machine {
            return Err(ApiError::new(
                StatusCode::FORBIDDEN,
                "foreign_host",
                "the Host header does not name this server; use the link that it printed, or start it with --public-url",
            ));
        }
        let named = text(headers, "origin");
        let origin = named.and_then(|origin| origin.parse::<Origin>().ok());
        let is_own = origin
            .as_ref()
            .is_some_and(|origin| self.is_own(origin, headers));
        let allowed = origin.filter(|origin| self.allowed_origins.contains(origin));
        let is_near = named.is_none()
            || is_own
            || allowed
                .as_ref()
                .is_some_and(|it| is_loopback(it.authority()));
        Ok(Caller {
            is_local: peer.to_canonical().is_loopback()
                && !is_proxied
                && names_this_machine
                && is_near,
            stranger: named
                .filter(|_| !is_own && allowed.is_none())
                .map(Into::into),
        })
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
pub async fn guard(
    State(app): State<App>,
    Extension(peer): Extension<Peer>,
    mut request: Request,
    next: Next,
) -> Response {
    let is_preflight =
        request.method() == Method::OPTIONS && request.headers().contains_key(header::ORIGIN);
    let caller = app
        .policy
        .identify(request.headers(), request.version(), peer.address);
    let is_welcome = caller
        .as_ref()
        .is_ok_and(|caller| caller.stranger.is_none());
    let origin = request.headers().get(header::ORIGIN).cloned();
    // Here a stranger reads only its refusal, which is how the element can name --allow-origin.
    let is_diagnosis = request.uri().path() == "/api/v1/gallery";
    let mut response = match caller {
        _ if peer.seat.is_none() => {
            let refusal = ApiError::too_busy(
                "the server has as many connections as --max-connections allows",
            );
            ([(header::CONNECTION, "close")], refusal).into_response()
        }
        Err(refusal) => refusal.into_response(),
        Ok(_) if is_preflight && is_welcome => PREFLIGHT.into_response(),
        Ok(caller) => {
            request.extensions_mut().insert(caller);
            next.run(request).await
        }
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
    Extension(caller): Extension<Caller>,
    request: Request,
    next: Next,
) -> Result<Response, ApiError> {
    let advice = match caller.stranger.as_deref() {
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

    fn caller(
        on_loopback: bool,
        peer: &str,
        headers: &[(&'static str, &'static str)],
    ) -> Option<(bool, bool)> {
        let policy = Policy {
            host: "0.0.0.0".into(),
            on_loopback,
            public_url: None,
            address: String::new(),
            allowed_origins: ["https://school.example", "http://localhost:8000"]
                .map(|it| it.parse().unwrap())
                .into(),
            admin_key: String::new(),
        };
        let headers = headers
            .iter()
            .map(|&(name, value)| (name.parse().unwrap(), value.parse().unwrap()));
        let caller = policy.identify(&headers.collect(), Version::HTTP_11, peer.parse().unwrap());
        caller
            .ok()
            .map(|caller| (caller.is_local, caller.stranger.is_some()))
    }

    const LOCAL: Option<(bool, bool)> = Some((true, false));
    const NEEDS_KEY: Option<(bool, bool)> = Some((false, false));
    const STRANGER: Option<(bool, bool)> = Some((false, true));

    #[test]
    fn on_loopback_only_loopback_names_pass() {
        for own in ["localhost", "LOCALHOST:80", "127.0.0.1:9", "[::1]:9"] {
            assert_eq!(caller(true, "::1", &[("host", own)]), LOCAL, "{own}");
        }
        for foreign in [
            "",
            "site.example",
            "localhost.site.example",
            "127.0.0.1.site.example",
            "192.0.2.1",
        ] {
            assert_eq!(caller(true, "::1", &[("host", foreign)]), None, "{foreign}");
        }
    }

    #[test]
    fn beyond_loopback_a_name_or_a_peer_that_is_not_this_machine_needs_a_key() {
        assert_eq!(
            caller(false, "::ffff:127.0.0.1", &[("host", "localhost:9")]),
            LOCAL
        );
        assert_eq!(
            caller(false, "192.0.2.7", &[("host", "localhost:9")]),
            NEEDS_KEY
        );
        for host in ["site.example:9", "0.0.0.0:9"] {
            assert_eq!(caller(false, "127.0.0.1", &[("host", host)]), NEEDS_KEY);
        }
    }

    #[test]
    fn an_origin_is_local_allowed_or_a_stranger() {
        for (origin, expected) in [
            ("http://localhost:9", LOCAL),
            ("http://localhost:8000", LOCAL),
            ("https://school.example", NEEDS_KEY),
            ("http://school.example", STRANGER),
            ("https://school.example.net", STRANGER),
            ("http://localhost:8001", STRANGER),
            ("null", STRANGER),
        ] {
            assert_eq!(
                caller(true, "::1", &[("host", "localhost:9"), ("origin", origin)]),
                expected,
                "{origin}"
            );
        }
    }
}
