//! Which sites may use the server, and the key that administers it.

use axum::http::HeaderMap;

use super::address::{Origin, PublicUrl};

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
        let public = self.public_url.as_ref().map(|url| &url.origin);
        hosts.into_iter().flatten().any(is_host) || public == Some(origin)
    }

    /// Whether a page at `address` is the server's own, or on a site that is allowed.
    pub fn allows(&self, address: &str, headers: &HeaderMap) -> bool {
        (address.parse()).is_ok_and(|origin| {
            self.allowed_origins.contains(&origin) || self.is_own(&origin, headers)
        })
    }

    /// The request's origin, if it has one that is not allowed.
    pub(super) fn foreign_origin<'a>(&self, headers: &'a HeaderMap) -> Option<&'a str> {
        text(headers, "origin").filter(|origin| !self.allows(origin, headers))
    }

    pub(super) fn content_security_policy(&self) -> String {
        let origins = self.allowed_origins.iter();
        let framers: String = origins.map(|origin| format!(" {}", origin.0)).collect();
        format!(
            "default-src 'self'; script-src 'self' 'wasm-unsafe-eval'; img-src 'self' blob:; \
             base-uri 'none'; form-action 'none'; frame-ancestors 'self'{framers}"
        )
    }
}

#[cfg(test)]
mod tests {
    use axum::http::header;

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
