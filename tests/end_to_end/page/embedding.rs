//! The element as a teaching site uses it.

use super::*;

#[test]
fn two_on_a_page_are_apart_and_one_that_is_removed_frees_its_socket_and_its_gpu() {
    let (server, site) = lesson_at("localhost", 12);
    let second = format!(
        "<sketchless-canvas {}></sketchless-canvas>",
        keyed(&server, "matches=3 mode=search theme=dark")
    );
    site.publish(
        &strict_policy(&server),
        &(embed_code(&server, &keyed(&server, "")) + &second),
    );
    let browser = open_lesson(&site, WebGpu::Enabled);
    draw_exactly(&browser, &[level_line(0.5)]);
    assert_eq!(settled_matches(&browser).len(), 10);

    browser.execute("probe.index = 1");
    wait_until_connected(&browser);
    assert!(strokes(&browser).is_empty() && browser.texts("nav").is_empty());
    let drawing = &Portraits::new(0, 5).drawings()[4];
    browser.run(
        "element.setDrawing(arguments[0])",
        std::slice::from_ref(drawing),
    );
    assert_eq!(
        settled_matches(&browser),
        crate::support::photo_names(&server.search(drawing))[..3]
    );
    let loads = "const image = Object.assign(new Image(), { crossOrigin: '', src: probe.detail().matches[0].thumbnail });
        await image.decode(); return [image.naturalWidth > 0, probe.detail().embedding.length]";
    assert_eq!(browser.execute(loads), json!([true, 256]));
    let refusal = browser.execute("try { element.setDrawing({ size: 0, drawing: [] }) } catch (error) { return error.message }");
    assert!(refusal.text().contains("size is 0"));
    let drawn = strokes(&browser);
    assert_eq!(drawn.len(), portrait(4).len());

    browser.reload();
    browser.execute("probe.index = 1");
    settled_matches(&browser);
    browser.wait_for("#prepass:not(:empty)");
    assert_eq!(strokes(&browser), drawn);
    browser.wait_until("probe.sockets.size === 2");
    browser.execute("window.removed = element; element.remove(); probe.index = 0");
    browser.wait_until("[...probe.sockets].some((socket) => socket.readyState === WebSocket.CLOSED) && probe.destroyedDevices === 1");
    draw_exactly(&browser, &[level_line(0.7)]);
    assert!(settled_matches(&browser).len() == 10 && strokes(&browser).len() == 2);

    browser.execute("document.body.append(removed); probe.index = 1");
    assert!(settled_matches(&browser).len() == 3 && strokes(&browser) == drawn);
}

#[test]
fn the_hosts_styles_stay_out_and_its_variables_come_in() {
    let (server, site) = lesson_at("localhost", 1);
    let styles = "<style>body { font-size: 40px; text-transform: uppercase } button, canvas { display: none }
        sketchless-canvas { --sketchless-background: rgb(1, 2, 3); --sketchless-ink: rgb(0, 0, 255); height: 500px }</style>";
    site.publish(
        "",
        &(embed_code(&server, &keyed(&server, "matches=many")) + styles),
    );
    let browser = open_lesson(&site, WebGpu::NoAdapter);
    browser.draw(&level_line(0.5));
    let look = "const { backgroundColor, fontSize, textTransform, height } = getComputedStyle($('.frame'));
        const middle = $('#canvas').width / 2;
        return [backgroundColor, fontSize, textTransform, height, [...$('#canvas').getContext('2d').getImageData(middle, middle, 1, 1).data]]";
    assert_eq!(
        browser.execute(look),
        json!(["rgb(1, 2, 3)", "15px", "none", "500px", [0, 0, 255, 255]])
    );
    assert!(browser.texts("#problem")[0].starts_with(r#"matches="many" is not"#));
}

#[test]
fn a_page_that_is_turned_away_says_why() {
    let (server, allowed) = lesson_at("school.test", 3);
    let stranger = Site::at("localhost");
    let browser = Browser::chromium(WebGpu::NoAdapter);
    let notice_at = |site: &Site, attributes: &str| {
        site.publish(&strict_policy(&server), &embed_code(&server, attributes));
        browser.go(&site.origin);
        browser.wait_for("#notice:not([hidden])");
        assert!(!browser.has("#photos li"));
        browser.texts("#notice").remove(0)
    };
    let key = format!("search-key={}", server.new_key("default"));
    assert!(notice_at(&stranger, &key).contains(&format!("--allow-origin {}", stranger.origin)));
    browser.screenshot("not-allowed");
    assert!(notice_at(&allowed, "").contains("search-key"));
    assert!(notice_at(&allowed, &format!("{key} gallery=other")).contains("another gallery"));

    browser.execute("element.removeAttribute('gallery')");
    wait_until_connected(&browser);
    for key in server.admin("GET /default/keys", "").as_array().unwrap() {
        server.admin(&format!("DELETE /default/keys/{}", key["id"]), "");
    }
    browser.wait_until("$('#notice').textContent.includes('revoked') && !$('#photos li')");
}

#[test]
fn the_iframe_form_works_on_an_allowed_site_and_names_the_flag_elsewhere() {
    let (server, allowed) = lesson_at("localhost", 12);
    let stranger = Site::at("localhost");
    let frame = format!(
        "<iframe src='{}' width=100% height=640></iframe>",
        server.page("matches=4")
    );
    let browser = Browser::chromium(WebGpu::NoAdapter);
    for site in [&stranger, &allowed] {
        site.publish("script-src 'none'", &frame);
    }
    browser.go(&stranger.origin);
    browser.enter_frame(0);
    assert!(browser.texts("p")[0].contains("--allow-origin"));

    browser.go(&allowed.origin);
    browser.enter_frame(0);
    wait_until_connected(&browser);
    draw_exactly(&browser, &portrait(4));
    let found = settled_matches(&browser);
    assert!(found.len() == 4 && found[0] == Portraits::name(4));
    browser.screenshot("iframe");
}

#[test]
fn it_works_behind_a_proxy_under_a_sub_path() {
    let proxy = crate::support::site::Relay::new();
    let public = format!("http://school.test:{}/art/faces/", proxy.port);
    let server = Server::start(serve_sample(12).args(["--public-url", &public]));
    proxy.lead_to(&server.address);
    assert!(server.link.starts_with(&format!("{public}?key=")));
    let browser = Browser::open(&server.link, WebGpu::NoAdapter);
    wait_until_connected(&browser);
    browser.draw(&level_line(0.5));
    assert_eq!(settled_matches(&browser).len(), 10);
    assert_eq!(browser.value("$('#photos img').naturalWidth > 0"), true);
}

#[test]
fn it_works_over_tls() {
    let folder = tempfile::tempdir().unwrap();
    let openssl =
        "req -x509 -newkey rsa:2048 -nodes -subj /CN=school.test -keyout key.pem -out cert.pem";
    crate::support::succeed(
        std::process::Command::new("openssl")
            .current_dir(&folder)
            .args(openssl.split(' ')),
    );
    let serve = |files: [&str; 2]| {
        let mut serve = serve_sample(3);
        serve.current_dir(&folder);
        serve.args(["--port", "0", "--data", "data"]);
        serve.args(["--tls-cert", files[0], "--tls-key", files[1]]);
        serve
    };
    assert!(
        crate::support::fail(&mut serve(["key.pem", "cert.pem"]))
            .contains("certificate in PEM form from key.pem")
    );
    let server = Server::launch(&mut serve(["cert.pem", "key.pem"]));
    assert!(server.link.starts_with("https://"));
    let browser = Browser::open(&server.link, WebGpu::NoAdapter);
    wait_until_connected(&browser);
    browser.draw(&level_line(0.5));
    assert!(!settled_matches(&browser).is_empty());
}
