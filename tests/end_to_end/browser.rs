use serde_json::{Value, json};
use sketchless_shared::drawing::{Drawing, Stroke};
use sketchless_shared::prepass::{Frame, FrameFormat, rasterise};
use sketchless_shared::protocol::FrameRequest;

use crate::stream::greeted;
use crate::support::browser::{Browser, WebGpu};
use crate::support::server::Server;
use crate::support::{Portraits, sketchless, wait_until};

const GALLERY: &str = "#photos[data-shows=gallery] li";
const MATCHES: &str = "#photos[data-shows=matches] li";

pub fn open(server: &Server, webgpu: WebGpu) -> Browser {
    let browser = Browser::open(&server.url("/"), webgpu);
    browser.wait_for(GALLERY);
    browser.wait_for("#prepass:not(:empty)");
    browser.run(include_str!("page_probe.js"), &[]);
    browser
}

/// Waits for the answer to the canvas as it stands, and returns the photos that it shows.
pub fn settled_matches(browser: &Browser) -> Vec<String> {
    browser.wait_for("#photos[data-shows=matches][aria-busy=false]");
    browser.texts(MATCHES)
}

fn last_frame(browser: &Browser, format: FrameFormat) -> Frame {
    let bytes: Vec<u8> = serde_json::from_value(browser.run("return probe.lastSent", &[])).unwrap();
    FrameRequest::from_bytes(&bytes, format).unwrap().frame
}

fn is_inked(browser: &Browser, point: [f32; 2]) -> bool {
    browser.run("return probe.isInked(arguments[0])", &[json!(point)]) == true
}

pub fn prepass_used(browser: &Browser) -> Value {
    browser.run(
        "return document.querySelector('#photos').dataset.prepass",
        &[],
    )
}

fn draw_a_portrait(webgpu: WebGpu, index: usize, prepass: &str) {
    let server = Server::start(sketchless().arg("serve"));
    let browser = open(&server, webgpu);
    assert_eq!(browser.texts("#count"), ["200 photos"]);
    assert!(browser.texts("#sample")[0].contains("sketchless serve FOLDER"));
    browser.screenshot("empty");

    let drawing =
        Drawing::from_json(&Portraits::new(0, index + 1).drawings()[index].to_string()).unwrap();
    let mut rankings = Vec::new();
    for stroke in &drawing.strokes {
        // Each point costs a screen refresh, so long strokes lose every other one.
        browser.draw(
            &stroke
                .iter()
                .copied()
                .step_by(if stroke.len() > 20 { 2 } else { 1 })
                .collect(),
        );
        rankings.push(settled_matches(&browser));
    }
    browser.screenshot(prepass);

    assert_eq!(prepass_used(&browser), prepass);
    let dispatches = browser
        .run("return probe.dispatches", &[])
        .as_u64()
        .unwrap();
    assert_eq!(
        dispatches >= drawing.strokes.len() as u64,
        webgpu == WebGpu::Enabled
    );
    assert!(
        rankings.last().unwrap()[..10].contains(&Portraits::name(index)),
        "{rankings:?}"
    );
    assert_ne!(rankings.first(), rankings.last());
    assert_eq!(browser.run("return probe.blankTiles", &[]), 0);

    for (name, width, height) in [
        ("laptop", 1536, 870),
        ("tablet-upright", 834, 1330),
        ("phone-sideways", 844, 500),
        ("phone", 390, 980),
    ] {
        browser.resize(width, height);
        wait_until("the ink is repainted", || {
            is_inked(&browser, drawing.strokes[0][0])
        });
        browser.screenshot(name);
        let overflow = "const page = document.documentElement; return [page.scrollWidth - innerWidth, page.scrollHeight - innerHeight]";
        assert_eq!(browser.run(overflow, &[]), json!([0, 0]), "{name} scrolls");
    }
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
fn the_webgpu_prepass_is_within_two_levels_of_its_cpu_twin() {
    let server = Server::of_sample(3);
    let (_, format) = greeted(&server);
    let browser = open(&server, WebGpu::Enabled);
    let awkward: [Vec<Stroke>; 4] = [
        vec![vec![[0.3, 0.7]]],
        vec![vec![[0.0, 0.5], [1.0, 0.5]], vec![[0.25, 0.0], [0.25, 1.0]]],
        vec![
            vec![[0.5, 0.5], [-3.0, 4.0], [2.0, 0.1]],
            vec![[0.999, 0.999]],
        ],
        vec![vec![[0.9, 0.1], [0.9001, 0.1], [0.91, 0.11]]],
    ];
    let portraits = Portraits::new(5, 3)
        .drawings()
        .into_iter()
        .map(|json| Drawing::from_json(&json.to_string()).unwrap());
    for drawing in awkward
        .map(|strokes| Drawing { strokes })
        .into_iter()
        .chain(portraits)
    {
        browser.run("probe.drawExactly(arguments[0])", &[json!(drawing.strokes)]);
        settled_matches(&browser);
        assert_eq!(prepass_used(&browser), "webgpu");
        let (gpu, twin) = (last_frame(&browser, format), rasterise(&drawing, format));
        let gap = gpu
            .0
            .iter()
            .zip(&twin.0)
            .map(|(a, b)| a.abs_diff(*b))
            .max()
            .unwrap();
        assert!(gap <= 2, "{gap} levels apart on {drawing:?}");
        browser.click("#clear");
        browser.wait_for(GALLERY);
    }
}

#[test]
fn a_lost_gpu_hands_over_to_the_cpu_twin() {
    let server = Server::of_sample(3);
    let browser = open(&server, WebGpu::Enabled);
    browser.draw(&vec![[0.2, 0.2], [0.8, 0.3]]);
    settled_matches(&browser);
    assert_eq!(prepass_used(&browser), "webgpu");
    browser.run("probe.device.destroy()", &[]);
    browser.draw(&vec![[0.2, 0.6], [0.8, 0.7]]);
    settled_matches(&browser);
    assert_eq!(prepass_used(&browser), "cpu");
    assert_eq!(browser.texts("#prepass"), ["CPU pre-pass"]);
}

/// As on a tablet that reaches the server over plain HTTP.
#[test]
fn a_browser_with_no_webgpu_interface_gets_the_cpu_twin() {
    let server = Server::of_sample(1);
    let browser = open(&server, WebGpu::Enabled);
    let script = "delete Navigator.prototype.gpu;
        const { Sketchpad } = await import('/client.js');
        return new Promise((resolve) => {
            const onEvent = (event) => event.type === 'prepass' && resolve(event.prepass);
            window.pad = new Sketchpad(document.createElement('canvas'), arguments[0], onEvent);
        });";
    assert_eq!(browser.run(script, &[json!(server.stream_url())]), "cpu");
}

#[test]
fn undo_and_clear_take_back_ink_and_matches() {
    let server = Server::of_sample(40);
    let browser = open(&server, WebGpu::NoAdapter);
    let gallery = browser.texts(GALLERY);
    browser.draw(&vec![[0.5, 0.5]]);
    let after_dot = settled_matches(&browser);
    browser.draw(&vec![[0.2, 0.2], [0.3, 0.9], [0.9, 0.8]]);
    assert_ne!(settled_matches(&browser), after_dot);
    assert!(is_inked(&browser, [0.25, 0.55]));

    browser.click("#undo");
    assert_eq!(settled_matches(&browser), after_dot);
    assert!(is_inked(&browser, [0.5, 0.5]) && !is_inked(&browser, [0.25, 0.55]));

    browser.click("#clear");
    browser.wait_for(GALLERY);
    assert_eq!(browser.texts(GALLERY), gallery);
    assert!(!is_inked(&browser, [0.5, 0.5]));

    browser.click("#undo");
    assert_eq!(settled_matches(&browser), after_dot);
    browser.click("#undo");
    browser.wait_for(GALLERY);
    assert!(browser.has("#undo:disabled") && browser.has("#clear:disabled"));
}

#[test]
fn a_long_stroke_is_searched_before_the_pen_lifts() {
    let server = Server::of_sample(3);
    let browser = open(&server, WebGpu::NoAdapter);
    browser.begin_stroke(
        &(10..90u8)
            .map(|step| [f32::from(step) / 100.0, 0.5])
            .collect(),
    );
    browser.wait_for(MATCHES);
    assert!(is_inked(&browser, [0.5, 0.5]));
    browser.lift_pen();
}

#[test]
fn drawing_goes_on_offline_and_matches_catch_up() {
    let server = Server::of_sample(3);
    let port = server.port().to_owned();
    let browser = open(&server, WebGpu::NoAdapter);
    assert_eq!(browser.texts("#connection"), ["Connected"]);
    drop(server);
    browser.wait_for("#connection[data-state=failed]");
    browser.draw(&vec![[0.2, 0.5], [0.8, 0.5]]);
    assert!(is_inked(&browser, [0.5, 0.5]));
    browser.screenshot("offline");

    let _server =
        Server::start(sketchless().args(["serve", "--sample-size", "3", "--port", &port]));
    assert_eq!(settled_matches(&browser).len(), 3);
    assert_eq!(browser.texts("#connection"), ["Connected"]);
}

#[test]
fn a_file_name_stays_text() {
    let portraits = Portraits::new(0, 1);
    let name = "<b>Zoë & \"co\" 100%#?.png";
    std::fs::rename(
        portraits.path("photos/portrait-001.png"),
        portraits.path("photos").join(name),
    )
    .unwrap();
    let server = Server::of_folder(&portraits.path("photos"));
    let browser = open(&server, WebGpu::NoAdapter);
    assert_eq!(browser.texts(GALLERY), [name]);
    let width = browser.run(
        "return document.querySelector('#photos img').naturalWidth",
        &[],
    );
    assert!(width.as_u64() > Some(200), "{width}");
    assert!(browser.texts("#sample").is_empty());
}
