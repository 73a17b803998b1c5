//! The element, in a real browser.

mod admin;
mod choosing;
mod editing;
mod embedding;
mod files;
mod input;
mod layouts;
mod lesson;
mod maker;
mod modes;
mod recording;
mod searching;
mod shared_tablet;
mod touch;
mod words;

use serde_json::{Value, json};
use sketchless_core::drawing::{Drawing, Stroke};
use sketchless_core::geometry::Point;

use crate::support::browser::{Browser, WebGpu};
use crate::support::server::{Server, serve_sample};
use crate::support::site::Site;
use crate::support::{JsonExt, Portraits, assert_contains, parse_drawing};

const GALLERY: &str = "#photos[data-shows=gallery] li";
const MATCHES: &str = "#photos[data-shows=matches] li";

pub fn open(server: &Server, webgpu: WebGpu) -> Browser {
    let browser = Browser::open(&server.page(""), webgpu);
    wait_until_connected(&browser);
    browser
}

fn wait_until_connected(browser: &Browser) {
    browser.wait_for("#connection[data-state=live]");
    browser.wait_for(GALLERY);
    browser.wait_for("#prepass:not(:empty)");
}

/// The policy that the docs give, with the server's address in it.
fn strict_policy(server: &Server) -> String {
    let docs = include_str!("../../../docs/embedding.md");
    let policy = docs
        .lines()
        .find_map(|line| line.strip_prefix("Content-Security-Policy: "))
        .unwrap();
    let policy = policy.replace("https://server", &server.url(""));
    policy.replace("wss://server", &format!("ws://{}", server.address))
}

fn embed_code(server: &Server, attributes: &str) -> String {
    let script = server.url("/embed.js");
    format!(
        r#"<script type="module" src="{script}"></script><sketchless-canvas {attributes}></sketchless-canvas>"#
    )
}

fn keyed(server: &Server, attributes: &str) -> String {
    format!("search-key={} {attributes}", server.key())
}

/// A lesson on another origin, under the strict policy.
fn lesson_at(host: &str, photos: usize) -> (Server, Site) {
    let site = Site::at(host);
    let server = Server::start(serve_sample(photos).args(["--allow-origin", &site.origin]));
    site.publish(
        &strict_policy(&server),
        &embed_code(&server, &keyed(&server, "")),
    );
    (server, site)
}

fn open_lesson(site: &Site, webgpu: WebGpu) -> Browser {
    let browser = Browser::open(&site.origin, webgpu);
    wait_until_connected(&browser);
    browser
}

/// Waits for the answer to the canvas as it stands, and gives the photos of its `matches` event.
pub fn settled_matches(browser: &Browser) -> Vec<String> {
    browser.wait_for("#photos[data-shows=matches][aria-busy=false]");
    serde_json::from_value(browser.value("probe.detail().matches.map(({ photo }) => photo)"))
        .unwrap()
}

/// The photos on the page, in the order in which they are shown.
pub fn shown_photos(browser: &Browser) -> Vec<String> {
    serde_json::from_value(browser.value("$$('#photos li').map(({ dataset }) => dataset.photo)"))
        .unwrap()
}

pub fn prepass_used(browser: &Browser) -> Value {
    browser.value("$('#photos').dataset.prepass")
}

fn ink_at(browser: &Browser, point: Point) -> u64 {
    browser
        .run("return probe.inkAt(arguments[0])", &[json!(point)])
        .as_u64()
        .unwrap()
}

fn is_inked(browser: &Browser, point: Point) -> bool {
    ink_at(browser, point) > 0
}

fn strokes(browser: &Browser) -> Vec<Stroke> {
    let drawing = browser.value("element.getDrawing()").to_string();
    Drawing::from_json(&drawing).unwrap_or_default().strokes
}

pub fn draw_exactly(browser: &Browser, strokes: &[Stroke]) {
    browser.run("probe.drawExactly(arguments[0])", &[json!(strokes)]);
}

/// The lines of a portrait of the sample gallery.
fn portrait(index: usize) -> Vec<Stroke> {
    let drawing = &Portraits::new(0, index + 1).drawings()[index];
    parse_drawing(drawing).strokes
}

fn level_line(y: f32) -> Stroke {
    [0.2, 0.35, 0.5, 0.65, 0.8].map(|x| [x, y]).into()
}

/// Checks the page as it stands with axe-core, which `scripts/test` installs.
fn assert_accessible(browser: &Browser) {
    let path = concat!(
        env!("CARGO_MANIFEST_DIR"),
        "/../www/node_modules/axe-core/axe.min.js"
    );
    let axe = std::fs::read_to_string(path).unwrap();
    browser.devtools("Runtime.evaluate", json!({"expression": axe}));
    browser.wait_until("!root.getAnimations().length");
    let script = "const { violations, passes } = await axe.run({ preload: false });
        const serious = violations.filter(({ impact }) => ['serious', 'critical'].includes(impact));
        return [passes.length > 5, serious.map(({ id, nodes }) => [id, nodes.map(({ html }) => html)])]";
    assert_eq!(browser.execute(script), json!([true, []]));
}
