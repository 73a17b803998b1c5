//! From the pen to the matches, on each pre-pass and on a network that fails.

use serde_json::json;
use sketchless_core::drawing::{Drawing, Stroke, as_saved};
use sketchless_core::prepass::rasterise;
use sketchless_core::protocol::{Query, QueryInk};

use super::*;
use crate::stream::greeted;
use crate::support::site::Relay;

fn draw_a_portrait(webgpu: WebGpu, index: usize, prepass: &str) {
    let server = Server::of_sample(100);
    let browser = open(&server, webgpu);
    assert_eq!(browser.texts("#count"), ["100 photos"]);
    assert!(browser.texts("#sample")[0].contains("sketchless serve FOLDER"));
    browser.execute("probe.watchTiles()");

    let (drawing, mut rankings) = (portrait(index), Vec::new());
    for stroke in &drawing {
        // Each point costs a screen refresh, so long strokes lose some.
        let step = stroke.len().div_ceil(12);
        browser.draw(&stroke.iter().copied().step_by(step).collect());
        rankings.push(settled_matches(&browser));
    }
    assert_eq!(prepass_used(&browser), prepass);
    let dispatches = browser.value("probe.dispatches").as_u64().unwrap();
    assert_eq!(
        dispatches >= drawing.len() as u64,
        webgpu == WebGpu::Enabled
    );
    assert!(
        shown_photos(&browser).contains(&Portraits::name(index)),
        "{rankings:?}"
    );
    assert_ne!(rankings.first(), rankings.last());
    assert_eq!(browser.value("probe.blankTiles"), 0);
}

#[test]
fn a_drawn_portrait_is_found_with_webgpu() {
    draw_a_portrait(WebGpu::Enabled, 6, "webgpu");
}

#[test]
fn a_drawn_portrait_is_found_without_webgpu() {
    draw_a_portrait(WebGpu::NoAdapter, 1, "cpu");
}

#[test]
fn frames_that_are_built_stroke_by_stroke_are_within_two_levels_of_the_cpu() {
    let server = Server::of_sample(3);
    let (_, format) = greeted(&server);
    let awkward: [Vec<Stroke>; 4] = [
        vec![vec![[0.3, 0.7]]],
        vec![vec![[0.0, 0.5], [1.0, 0.5]], vec![[0.25, 0.0], [0.25, 1.0]]],
        vec![
            vec![[0.5, 0.5], [-3.0, 4.0], [2.0, 0.1]],
            vec![[0.999, 0.999]],
        ],
        vec![vec![[0.9, 0.1], [0.902, 0.1], [0.91, 0.11]]],
    ];
    let spaced = |stroke: &Stroke| stroke.iter().copied().step_by(2).collect();
    let face: Vec<Stroke> = portrait(2).iter().map(spaced).collect();
    for (webgpu, prepass) in [(WebGpu::Enabled, "webgpu"), (WebGpu::NoAdapter, "cpu")] {
        let browser = open(&server, webgpu);
        for strokes in awkward.iter().chain([&face]) {
            for stroke in strokes.chunks(1) {
                draw_exactly(&browser, stroke);
                settled_matches(&browser);
            }
            assert_eq!(prepass_used(&browser), prepass);
            let sent: Vec<u8> =
                serde_json::from_value(browser.value("[...probe.lastSent]")).unwrap();
            let Some(QueryInk::Frames(input)) = Query::from_deflated(&sent, format).unwrap().ink
            else {
                panic!("no frame was sent")
            };
            let frame = &input.moments[0].frame;
            let strokes = strokes.clone();
            let mut drawing = Drawing { strokes };
            drawing.map_points(as_saved);
            let cpu = rasterise(&drawing, format);
            let pairs = frame.0.iter().zip(&cpu.0);
            let gap = pairs.map(|(a, b)| a.abs_diff(*b)).max();
            assert!(gap <= Some(2), "{gap:?} levels apart on {drawing:?}");
            assert!(sent.len() < 4000);
            browser.click("#clear");
            browser.wait_for(GALLERY);
        }
    }
}

#[test]
fn a_gpu_that_is_lost_or_gives_nothing_hands_over_to_the_cpu() {
    const GO_BLANK: &str = "GPUComputePassEncoder.prototype.dispatchWorkgroups = () => {}";
    let server = Server::of_sample(12);
    let browser = open(&server, WebGpu::Enabled);
    let lines = [
        vec![[0.25, 0.25], [0.75, 0.25]],
        vec![[0.25, 0.5], [0.75, 0.75]],
    ];
    let expected =
        server.search(&json!({"size": 4, "drawing": [[[1, 3], [1, 1]], [[1, 3], [2, 3]]]}));
    for failure in ["probe.device.destroy()", GO_BLANK] {
        draw_exactly(&browser, &lines[..1]);
        settled_matches(&browser);
        assert_eq!(prepass_used(&browser), "webgpu");
        browser.execute(failure);
        draw_exactly(&browser, &lines[1..]);
        assert_eq!(
            settled_matches(&browser),
            crate::support::photo_names(&expected)
        );
        browser.click("#show-menu");
        assert_eq!(
            browser.texts("#prepass, #connection"),
            ["CPU pre-pass", "Connected"]
        );
        browser.execute("element.startAgain()");
        browser.reload();
        wait_until_connected(&browser);
    }

    browser.before_each_page(GO_BLANK);
    browser.reload();
    wait_until_connected(&browser);
    assert_eq!(browser.value("$('#prepass').textContent"), "CPU pre-pass");
    assert!(browser.texts("#prepass").is_empty());
}

#[test]
fn a_long_stroke_is_searched_before_the_pen_lifts() {
    let server = Server::of_sample(3);
    let browser = open(&server, WebGpu::NoAdapter);
    let slow: Stroke = (10..90u8)
        .map(|step| [f32::from(step) / 100.0, 0.5])
        .collect();
    browser.begin_stroke(&slow, 0.5);
    browser.wait_for(MATCHES);
    assert!(is_inked(&browser, [0.5, 0.5]));
}

#[test]
fn when_wifi_drops_drawing_goes_on_and_the_matches_catch_up() {
    let (server, wifi) = (Server::of_sample(3), Relay::new());
    wifi.lead_to(&server.address);
    let browser = Browser::open(
        &format!("http://127.0.0.1:{}/?key={}", wifi.port, server.key()),
        WebGpu::NoAdapter,
    );
    wait_until_connected(&browser);
    wifi.cut(true);
    browser.draw(&level_line(0.5));
    assert!(is_inked(&browser, [0.5, 0.5]));
    browser.wait_for("#connection[data-state=failed]");
    assert!(browser.texts("#connection")[0].starts_with("Offline"));
    browser.draw(&level_line(0.7));
    browser.screenshot("offline");

    wifi.cut(false);
    assert_eq!(settled_matches(&browser).len(), 3);
    assert_eq!(browser.texts("#connection"), ["Connected"]);
    let expected = server.search(&browser.value("element.getDrawing()"));
    let gap =
        browser.value("probe.detail().embedding[0]").number() - expected["embedding"][0].number();
    assert!(gap.abs() < 1e-3);
}

#[test]
fn matches_keep_their_places_over_a_tiny_difference_and_move_for_a_real_one() {
    let server = Server::of_sample(1);
    let browser = open(&server, WebGpu::NoAdapter);
    let script = "const { stableOrder } = await import('/canvas/order.js');
        const matches = Object.entries(arguments[0]).map(([photo, score]) => ({ photo, score })).sort((a, b) => b.score - a.score);
        return stableOrder(matches, ['a', 'b', 'c']).map(({ photo }) => photo).join('')";
    let order = |scores: Value| browser.run(script, &[scores]);
    assert_eq!(
        order(json!({"a": 0.699, "b": 0.7, "c": 0.6, "d": 0.601})),
        "abcd"
    );
    assert_eq!(
        order(json!({"a": 0.68, "b": 0.7, "c": 0.6, "d": 0.65})),
        "badc"
    );
    assert_eq!(
        order(json!({"a": 0.968, "b": 0.97, "c": 0.96, "d": 0.965})),
        "badc"
    );
}

#[test]
fn matches_glide_unless_motion_is_reduced_and_more_can_be_shown_or_one_enlarged() {
    let server = Server::of_sample(25);
    let browser = open(&server, WebGpu::NoAdapter);
    let count_glides = "window.glides = 0; const { animate } = Element.prototype;
        Element.prototype.animate = function (...given) { glides += 'translate' in given[0]; return animate.apply(this, given) }";
    browser.execute(count_glides);
    for (index, motion) in [(0, "reduce"), (1, "no-preference"), (2, "no-preference")] {
        let features = json!({"features": [{"name": "prefers-reduced-motion", "value": motion}]});
        browser.devtools("Emulation.setEmulatedMedia", features);
        for stroke in portrait(index).chunks(6) {
            draw_exactly(&browser, stroke);
            settled_matches(&browser);
        }
        assert_eq!(browser.value("glides > 0"), index > 0);
    }

    let first_ten = shown_photos(&browser);
    assert_eq!(first_ten.len(), 10);
    browser.click("#photos li:nth-child(2) .enlarge");
    assert_eq!(browser.texts("#viewer figcaption"), first_ten[1..2]);
    assert_eq!(browser.value("$('#viewer img').width > 300"), true);
    browser.screenshot("enlarged");
    browser.click("#back");
    browser.click("#more");
    browser.wait_for("#photos li:nth-child(25)");
    assert!(browser.has("#more[hidden]"));
    browser.wait_until("$('.shelf').scrollTop > 100");
    browser.screenshot("more");

    // Drawing on brings back the best matches.
    browser.click("#photos li:nth-child(20) .enlarge");
    browser.draw(&level_line(0.9));
    browser.wait_until(
        "$$('#photos li').length === 10 && !$('.shelf').scrollTop && $('#viewer').hidden",
    );
}

#[test]
fn with_the_pen_up_the_order_depends_on_the_drawing_alone() {
    let server = Server::of_sample(150);
    let browser = open(&server, WebGpu::NoAdapter);
    for stroke in portrait(3).chunks(1) {
        draw_exactly(&browser, stroke);
        settled_matches(&browser);
    }
    let expected = server.search(&browser.value("element.getDrawing()"));
    let assert_order = || {
        settled_matches(&browser);
        assert_eq!(
            shown_photos(&browser),
            crate::support::photo_names(&expected)
        );
    };
    assert_order();
    browser.click("#eraser");
    browser.draw(&level_line(0.42));
    settled_matches(&browser);
    browser.click("#undo");
    assert_order();
    browser.reload();
    assert_order();
}

#[test]
fn a_thumbnail_that_fails_to_load_is_tried_again() {
    let server = Server::of_sample(3);
    let browser = Browser::chromium(WebGpu::NoAdapter);
    browser.devtools("Network.enable", json!({}));
    browser.devtools(
        "Network.setBlockedURLs",
        json!({"urls": ["*/thumbnails/*"]}),
    );
    browser.go(&server.page(""));
    wait_until_connected(&browser);
    let loaded = "$$('#photos img').filter((image) => image.naturalWidth).length";
    assert_eq!(browser.value(loaded), 0);
    browser.devtools("Network.setBlockedURLs", json!({"urls": []}));
    browser.wait_until(&format!("{loaded} === 3"));
}

#[test]
fn names_and_captions_stay_text() {
    let portraits = Portraits::new(0, 2);
    let (name, caption) = ("<b>Zoë & \"co\" 100%#?.png", "<img src=x onerror=alert(1)>");
    portraits.rename("portrait-001.png", name);
    let server = Server::of_folder(&portraits.path("photos"));
    let browser = open(&server, WebGpu::NoAdapter);
    server.set_caption("portrait-002.png", caption);
    browser.wait_until("$('#photos').textContent.includes('onerror')");
    assert_eq!(browser.texts(GALLERY), [name, caption]);
    assert_eq!(
        browser.value("$$('#photos img').map((image) => image.naturalWidth > 200)"),
        json!([true, true])
    );
    assert!(browser.texts("#sample").is_empty());
}

#[test]
fn the_page_shows_captions_and_no_name_that_a_camera_gave() {
    let portraits = Portraits::new(0, 4);
    for (index, name) in ["000123.png", "Ada.png", "IMG_0042.PNG", "Zoe.png"]
        .into_iter()
        .enumerate()
    {
        portraits.rename(&Portraits::name(index), name);
    }
    let server = Server::of_folder(&portraits.path("photos"));
    server.set_caption("Zoe.png", "Zoë");
    let browser = open(&server, WebGpu::NoAdapter);
    assert_eq!(browser.texts(GALLERY), ["", "Ada.png", "", "Zoë"]);

    browser.go(&server.link);
    wait_until_connected(&browser);
    assert_eq!(browser.texts(GALLERY), ["", "", "", "Zoë"]);
    browser.draw(&level_line(0.5));
    let ids = settled_matches(&browser);
    browser.click("#choose");
    browser.click("#faces[aria-busy=false] button");
    browser.click("#found-pick");
    browser.wait_for("#ending");
    browser.screenshot("no-names");
    let said = browser
        .value("root.textContent + $$('*').map((it) => `${it.title} ${it.ariaLabel}`)")
        .to_string();
    assert!(
        !said.contains("Ada") && ids.iter().all(|id| !said.contains(id)),
        "{said}"
    );
}

#[test]
fn messages_of_a_later_server_are_passed_over() {
    let server = Server::of_sample(3);
    let (browser, strokes) = (open(&server, WebGpu::NoAdapter), portrait(0));
    draw_exactly(&browser, &strokes[..1]);
    settled_matches(&browser);
    let script = "const [socket] = probe.sockets;
        socket.onmessage = null;
        for (const data of [JSON.stringify({ type: 'news', of: [1] }), new Blob(['x'])])
            socket.dispatchEvent(new MessageEvent('message', { data }));";
    browser.execute(script);
    browser.execute("probe.lastSent = undefined");
    draw_exactly(&browser, &strokes[1..2]);
    browser.wait_until("probe.lastSent !== undefined");
    assert_eq!(
        browser.value("[...probe.sockets].map((it) => it.readyState)"),
        json!([1])
    );
}
