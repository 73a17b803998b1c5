use serde_json::Value;
use tungstenite::HandshakeError;
use tungstenite::client::IntoClientRequest;
use ureq::http::Request;

use crate::support::server::Server;

#[test]
fn every_route_refuses_foreign_hosts_and_origins() {
    let server = Server::of_sample(1);
    let (_, found) = server.post_search(r#"{"size": 1, "drawing": [[[0], [0]]]}"#);
    let thumbnail = format!("/{}", found["matches"][0]["thumbnail"].as_str().unwrap());
    let rebound = format!("site.example:{}", server.port());
    for (method, path) in [
        ("GET", "/"),
        ("GET", "/healthz"),
        ("GET", &thumbnail),
        ("POST", "/api/v1/search"),
    ] {
        for (header, value, code) in [
            ("host", rebound.as_str(), "foreign_host"),
            ("origin", "https://site.example", "foreign_origin"),
            ("origin", "http://127.0.0.1:1", "foreign_origin"),
            ("origin", "null", "foreign_origin"),
        ] {
            let request = Request::builder()
                .method(method)
                .uri(server.url(path))
                .header(header, value);
            let mut response = server.send(request.body(()).unwrap());
            assert_eq!(response.status(), 403, "{path} with {header}: {value}");
            assert_eq!(
                response.body_mut().read_json::<Value>().unwrap()["code"],
                code
            );
        }
    }
    // An image tag sends no Origin, so this header is what keeps a thumbnail off other sites.
    assert_eq!(
        server.get(&thumbnail).headers()["cross-origin-resource-policy"],
        "same-origin"
    );
}

#[test]
fn the_stream_opens_only_for_the_servers_own_page() {
    let server = Server::of_sample(1);
    let status_from = |origin: &str| {
        let mut request = server.stream_url().into_client_request().unwrap();
        request
            .headers_mut()
            .insert("origin", origin.parse().unwrap());
        match tungstenite::client(request, server.connect()) {
            Ok((_, response)) => response.status(),
            Err(HandshakeError::Failure(tungstenite::Error::Http(response))) => response.status(),
            Err(error) => panic!("{error}"),
        }
    };
    assert_eq!(status_from("https://site.example"), 403);
    assert_eq!(status_from(&server.url("")), 101);
}
