//! The page's budgets, in Chromium against the real server. `scripts/bench-page` runs this.

#[path = "../end_to_end/support/mod.rs"]
#[expect(dead_code, reason = "the tests use more of it")]
mod support;

use serde_json::{Value, json};
use sketchless_core::drawing::Drawing;
use support::browser::{Browser, WebGpu};
use support::server::Server;
use support::{Portraits, numbers};

const STROKES: usize = 1020;

/// Each stroke's time from pen down to pen up, from pen up to its tiles being in place, and its frame's size.
const DRAW: &str = "const list = $('#photos'), rows = [];
    for (const stroke of arguments[0]) {
        const began = performance.now();
        const shown = new Promise((done) => new MutationObserver((_, watch) => {
            if (list.ariaBusy === 'false') done(watch.disconnect());
        }).observe(list, { attributeFilter: ['aria-busy'] }));
        probe.drawExactly([stroke], { pointerType: 'pen', pressure: 0.5 });
        const lifted = performance.now();
        await shown;
        rows.push([lifted - began, performance.now() - lifted, probe.lastSent.length]);
        await new Promise((done) => setTimeout(done, arguments[1]));
    }
    return rows";

fn percentile(rows: &[Vec<f64>], column: usize, percent: usize) -> f64 {
    let mut values: Vec<_> = rows.iter().map(|row| row[column]).collect();
    values.sort_by(f64::total_cmp);
    values[(values.len() * percent).div_ceil(100) - 1]
}

fn main() {
    let server = Server::of_sample(200);
    let faces = Portraits::new(0, 50).drawings();
    let faces: Vec<_> = faces
        .iter()
        .map(|json| Drawing::from_json(&json.to_string()).unwrap().strokes)
        .collect();
    for (name, webgpu) in [("CPU", WebGpu::NoAdapter), ("WebGPU", WebGpu::Enabled)] {
        let browser = Browser::open(&server.page(""), webgpu);
        browser.wait_until(&format!(
            "$('#photos li') && $('#prepass').textContent.startsWith('{name}')"
        ));
        let code = "performance.getEntriesByType('resource').filter(({ name }) => /\\.(js|wasm|css)$/.test(name))";
        let bytes = browser.value(&format!(
            "{code}.reduce((sum, file) => sum + file.encodedBodySize, 0)"
        ));
        println!("{name} pre-pass. Scripts, wasm and styles, gzipped: {bytes} bytes");
        let draw = |strokes: Value, pause_ms: u32| {
            browser.run(
                "element.clear(); await new Promise((done) => setTimeout(done, 300))",
                &[],
            );
            let rows = browser.run(DRAW, &[strokes, json!(pause_ms)]);
            rows.as_array()
                .unwrap()
                .iter()
                .map(numbers)
                .collect::<Vec<_>>()
        };
        let usual: Vec<_> = faces[..4]
            .iter()
            .flat_map(|face| draw(json!(face), 250))
            .collect();
        for (what, column) in [("ms from pen up to matches", 1), ("bytes a frame", 2)] {
            println!(
                "  {what}: p50 {:.1}, p95 {:.1}",
                percentile(&usual, column, 50),
                percentile(&usual, column, 95)
            );
        }
        let long = draw(json!(faces.concat()[..STROKES]), 10);
        for around in [20, 1000] {
            let [ink, matches] =
                [0, 1].map(|column| percentile(&long[around - 20..around + 20], column, 50));
            println!(
                "  strokes {} to {}: p50 {ink:.1} ms to ink, {matches:.1} ms to matches",
                around - 19,
                around + 20
            );
        }
    }
}
