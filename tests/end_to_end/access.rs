use std::io::Read;

use serde_json::{Value, json};
use tungstenite::HandshakeError;
use tungstenite::client::IntoClientRequest;
use ureq::http::Request;

use crate::support::server::{A_LINE, ADMIN_KEY, Server, outcome, serve_sample};
use crate::support::{JsonExt, Portraits, fail, sketchless, succeed, wait_until};

fn call(
    server: &Server,
    route: &str,
    headers: &[(&str, &str)],
) -> ureq::http::Response<ureq::Body> {
    let (method, path) = route.split_once(' ').unwrap();
    let request = Request::builder().method(method).uri(server.url(path));
    let request = headers.iter().fold(request, |request, &(name, value)| {
        request.header(name, value)
    });
    server.send(
        request
            .body(if method == "POST" { A_LINE } else { "" })
            .unwrap(),
    )
}

fn code(server: &Server, route: &str, headers: &[(&str, &str)]) -> String {
    let (status, body) = outcome(call(server, route, headers));
    body["code"].as_str().map_or(status.to_string(), Into::into)
}

fn a_thumbnail(server: &Server, gallery: &str) -> String {
    let (_, found) = server.search_with(&format!("gallery={gallery}"), A_LINE);
    format!("/{}", found["matches"][0]["thumbnail"].text())
}

/// Every operation of the OpenAPI document, which the router is built from.
fn routes(server: &Server) -> Vec<String> {
    let document: Value = serde_json::from_str(&succeed(sketchless().arg("openapi"))).unwrap();
    assert_eq!(outcome(server.get("/api/v1/openapi.json")).1, document);
    let mut routes = Vec::new();
    for (path, methods) in document["paths"].as_object().unwrap() {
        let path = path.replace("/api/v1/thumbnails/{id}", &a_thumbnail(server, "default"));
        let path = path.replace("{gallery}", "default").replace("{id}", "1");
        routes.extend(
            methods
                .as_object()
                .unwrap()
                .keys()
                .map(|method| format!("{} {path}", method.to_uppercase())),
        );
    }
    assert!(routes.len() >= 25, "{routes:?}");
    routes
}

#[test]
fn every_route_is_walked_on_loopback_with_no_key_and_with_a_search_key() {
    let server = Server::start(serve_sample(2).args(["--log-level", "debug"]));
    let key = server.new_key("default");
    let bearer = format!("Bearer {key}");
    for route in routes(&server) {
        let success = match route.rsplit('/').next() {
            Some("stream") => "not_a_websocket",
            Some("recordings") => "wrong_shape",
            _ => "200",
        };
        let [outsider, searcher] = match &route {
            _ if ["GET /healthz", "GET /readyz"].contains(&route.as_str()) => ["200"; 2],
            _ if route.contains("/admin/") || route == "GET /metrics" => ["needs_admin_key"; 2],
            _ => ["needs_key", success],
        };
        let own_page = server.url("");
        for headers in [
            &[][..],
            &[("origin", &*own_page)],
            &[("host", "site.example")],
        ] {
            assert_eq!(code(&server, &route, headers), outsider, "{route}");
        }
        assert_eq!(
            code(&server, &route, &[("authorization", &bearer)]),
            searcher,
            "{route}"
        );
        assert_eq!(
            code(&server, &format!("{route}?key={key}"), &[]),
            searcher,
            "{route}"
        );
        if outsider == "200" {
            continue;
        }
        for wrong in [&key[..key.len() - 1], ADMIN_KEY] {
            assert_eq!(
                call(&server, &format!("{route}?key={wrong}"), &[]).status(),
                401,
                "{route}"
            );
        }
        for origin in ["https://site.example", "http://127.0.0.1:1", "null"] {
            let headers = [("origin", origin), ("authorization", &bearer)];
            assert_eq!(code(&server, &route, &headers), "foreign_origin", "{route}");
        }
    }
    for path in ["/", "/admin", "/embed.js", "/embed.d.ts", "/client_bg.wasm"] {
        assert_eq!(code(&server, &format!("GET {path}"), &[]), "200");
    }
    let log = server.log();
    assert!(
        log.contains("/api/v1/search") && !log.contains(&key[..12]) && !log.contains(ADMIN_KEY),
        "{log}"
    );
}

#[test]
fn other_sites_can_read_nothing_and_an_allowed_one_needs_a_key() {
    let school = "https://school.example";
    let server = Server::start(serve_sample(1).args([
        "--allow-origin",
        "https://School.example/course/,http://localhost:1",
    ]));
    let (key, thumbnail) = (server.new_key("default"), a_thumbnail(&server, "default"));
    let may_read = |route: &str, origin: &str| {
        let response = call(&server, route, &[("origin", origin)]);
        response.status().is_success()
            && response
                .headers()
                .get("access-control-allow-origin")
                .is_some_and(|it| it == origin)
    };
    assert!(
        !may_read(&format!("GET {thumbnail}"), school)
            && may_read(&format!("GET {thumbnail}?key={key}"), school)
    );
    assert!(!may_read(&format!("GET {thumbnail}"), "http://localhost:1"));
    assert!(
        may_read("OPTIONS /api/v1/search", school)
            && !may_read("OPTIONS /api/v1/search", "https://site.example")
    );
    // An image tag sends no Origin, so this header is what keeps a thumbnail off other sites.
    assert_eq!(
        server.get(&thumbnail).headers()["cross-origin-resource-policy"],
        "same-origin"
    );

    let stream_from = |origin: &str, query: &str| {
        let mut request = format!("{}{query}", server.stream_url())
            .into_client_request()
            .unwrap();
        request
            .headers_mut()
            .insert("origin", origin.parse().unwrap());
        match tungstenite::client(request, server.connect()) {
            Ok((_, response)) => response.status().as_u16(),
            Err(HandshakeError::Failure(tungstenite::Error::Http(response))) => {
                response.status().as_u16()
            }
            Err(error) => panic!("{error}"),
        }
    };
    let keyed = format!("?key={key}");
    let tries = [
        ("https://site.example", &*keyed),
        (school, ""),
        (school, &keyed),
        (&server.url(""), ""),
        (&server.url(""), &keyed),
    ];
    assert_eq!(
        tries.map(|(origin, query)| stream_from(origin, query)),
        [403, 401, 101, 401, 101]
    );
}

#[test]
fn a_key_opens_one_gallery_until_it_is_revoked() {
    let server = Server::of_sample(2);
    server.admin("POST", r#"{"name": "class"}"#);
    server.admin(
        "POST /class/photos?photo=a.png",
        Portraits::new(9, 1).photo(0),
    );
    wait_until("it is indexed", || server.photos_in("class") == ["a.png"]);
    let key = server.new_key("class");
    let with_key = |route: &str| code(&server, &format!("{route}key={key}"), &[]);
    assert_eq!(with_key("POST /api/v1/search?gallery=class&"), "200");
    for route in [
        "POST /api/v1/search?",
        "GET /api/v1/map?gallery=sample&",
        "GET /api/v1/portrait?gallery=none&",
    ] {
        assert_eq!(with_key(route), "wrong_gallery");
    }
    let in_body = json!({"size": 1, "drawing": [[[0], [0]]], "gallery": "default"}).to_string();
    assert_eq!(
        server
            .search_with(&format!("gallery=class&key={key}"), in_body)
            .0,
        403
    );
    for rest in ["?", "/lines?"] {
        let codes = ["class", "default"]
            .map(|name| with_key(&format!("GET {}{rest}", a_thumbnail(&server, name))));
        assert_eq!(codes, ["200", "not_found"]);
    }

    let mut stream = server.open_stream_with(&format!("gallery=class&key={key}"));
    let id = server.admin("GET /class/keys", "")[0]["id"].take();
    server.admin(&format!("DELETE /class/keys/{id}"), "");
    assert_eq!(with_key("POST /api/v1/search?gallery=class&"), "bad_key");
    let heard: Vec<_> = std::iter::from_fn(|| stream.read().ok()).collect();
    assert!(
        heard[heard.len() - 2].to_string().contains("bad_key") && heard[heard.len() - 1].is_close()
    );
}

#[test]
fn beyond_loopback_the_link_has_a_key_and_a_qr_code_and_the_admin_key_is_made() {
    let data = tempfile::tempdir().unwrap();
    let serve = || {
        let mut serve = serve_sample(1);
        serve
            .args(["--public-url", "https://faces.example", "--data"])
            .arg(data.path());
        serve.env_remove("SKETCHLESS_ADMIN_KEY");
        serve
    };
    let mut server = Server::start(&mut serve());
    let link = server.link.clone();
    let admin_key = std::fs::read_to_string(data.path().join("admin.key")).unwrap();
    let key = link.strip_prefix("https://faces.example/?key=").unwrap();
    assert_eq!(
        code(&server, &format!("POST /api/v1/search?key={key}"), &[]),
        "200"
    );
    let bearer = format!("Bearer {}", admin_key.trim());
    let headers = [("authorization", &*bearer)];
    assert_eq!(code(&server, "GET /metrics", &headers), "200");
    assert!(!server.log().contains(key) && !server.log().contains(admin_key.trim()));
    for file in std::fs::read_dir(data.path()).unwrap() {
        let mode = std::os::unix::fs::MetadataExt::mode(&file.unwrap().metadata().unwrap());
        assert_eq!(mode & 0o077, 0);
    }

    server.process.0.kill().unwrap();
    let mut printed = String::new();
    server.stdout.read_to_string(&mut printed).unwrap();
    let rows: Vec<Vec<_>> = printed
        .lines()
        .filter(|row| !row.is_empty())
        .map(|row| row.chars().collect())
        .collect();
    let is_dark = |x: usize, y: usize| ['█', ['▀', '▄'][y / 4 % 2]].contains(&rows[y / 8][x / 4]);
    let mut picture =
        rqrr::PreparedImage::prepare_from_bitmap(4 * rows[0].len(), 8 * rows.len(), is_dark);
    assert_eq!(picture.detect_grids()[0].decode().unwrap().1, link);
    drop(server);

    assert_eq!(Server::launch(&mut serve()).link, link);
    assert!(fail(serve().args(["--port", "0", "--admin-key", "short"])).contains("at least 16"));
}
