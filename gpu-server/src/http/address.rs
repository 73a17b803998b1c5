//! The addresses that an administrator gives.

use std::str::FromStr;

use axum::http::Uri;

/// A website, as a browser's Origin header spells it.
#[derive(Debug, Clone, PartialEq)]
pub struct Origin(pub(super) String);

impl FromStr for Origin {
    type Err = String;

    /// Takes the address of any page on the site.
    fn from_str(text: &str) -> Result<Self, String> {
        let advice = || {
            format!(
                "{text:?} is not a site such as https://school.example or http://localhost:8000"
            )
        };
        let uri: Uri = text.trim().parse().map_err(|_| advice())?;
        let scheme = uri.scheme_str().unwrap_or_default().to_ascii_lowercase();
        let authority = uri.authority().ok_or_else(advice)?;
        let authority = authority.as_str().to_ascii_lowercase();
        let is_plain = |c: char| c.is_ascii_alphanumeric() || "-._:[]".contains(c);
        let usual_port = match scheme.as_str() {
            "http" if authority.chars().all(is_plain) => ":80",
            "https" if authority.chars().all(is_plain) => ":443",
            _ => return Err(advice()),
        };
        let authority = authority.strip_suffix(usual_port).unwrap_or(&authority);
        Ok(Self(format!("{scheme}://{authority}")))
    }
}

impl Origin {
    pub(super) fn authority(&self) -> &str {
        self.0.split_once("://").unwrap_or_default().1
    }
}

/// Where people reach the server. It ends in a slash.
#[derive(Debug, Clone)]
pub struct PublicUrl {
    pub(super) origin: Origin,
    /// Empty, or such as `/sketch`.
    pub prefix: String,
}

impl FromStr for PublicUrl {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let uri: Uri = text.trim().parse().unwrap_or_default();
        let prefix = uri.path().trim_end_matches('/').to_owned();
        // With one of these as the prefix, the server could not tell whether a proxy had taken it off.
        if ["/api", "/admin", "/canvas"].contains(&&*prefix) {
            return Err(format!(
                "the server has a {prefix} of its own; choose another sub-path"
            ));
        }
        Ok(Self {
            origin: text.parse()?,
            prefix,
        })
    }
}

impl std::fmt::Display for PublicUrl {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "{}{}/", self.origin.0, self.prefix)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_site_is_read_from_any_of_its_addresses_and_no_wildcard_is_one() {
        for address in [
            "https://school.example/",
            "HTTPS://School.Example:443/course?id=4",
        ] {
            assert_eq!(address.parse(), Ok(Origin("https://school.example".into())));
        }
        for wrong in [
            "*",
            "https://*.example",
            "school.example",
            "null",
            "file:///a",
            "https://a;b",
            "https://me@a",
        ] {
            assert!(wrong.parse::<Origin>().is_err(), "{wrong}");
        }
    }
}
