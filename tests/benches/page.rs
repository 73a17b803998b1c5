//! The budgets of the page, of a lesson and of the maker, in Chromium. `scripts/bench-page` runs this.

#[path = "../end_to_end/support/mod.rs"]
#[expect(dead_code, reason = "the tests use more of it")]
mod support;

use std::process::Command;
use std::time::{Duration, Instant};

use rand::RngExt;
use serde_json::{Value, json};
use sketchless_core::drawing::Drawing;
use support::browser::{Browser, WebGpu};
use support::server::Server;
use support::{JsonExt, Portraits, numbers, parse_drawing, succeed};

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
    served_page();
    lesson();
    maker();
}

fn served_page() {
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
            rows_of(&browser.run(DRAW, &[strokes, json!(pause_ms)]))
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

fn lesson() {
    let portraits = Portraits::new(0, 4);
    let strokes = Vec::from_iter(
        portraits
            .drawings()
            .iter()
            .flat_map(|it| parse_drawing(it).strokes)
            .take(60),
    );
    for photos in [200, 1000] {
        let made = portraits.json(&format!(
            "export --sample-size {photos} --out lesson.html --force"
        ));
        println!(
            "A lesson of {photos} photos has {:.1} MB",
            made["bytes"].number() / 1e6
        );
        let browser = Browser::chromium(WebGpu::NoAdapter);
        browser.before_each_page(
            "customElements.whenDefined('sketchless-canvas').then(() => probe.drawExactly([[[0.3, 0.3], [0.5, 0.7]]]));
             addEventListener('matches', () => (window.firstAnswerMs ??= performance.now()))",
        );
        browser.go(&portraits.file_url("lesson.html"));
        browser.wait_until("window.firstAnswerMs");
        println!(
            "  from opening to the first answer: {:.0} ms",
            browser.value("firstAnswerMs").number()
        );
        for slowing in [1, 4] {
            browser.devtools("Emulation.setCPUThrottlingRate", json!({"rate": slowing}));
            browser.execute("element.clear(); await new Promise((done) => setTimeout(done, 300))");
            let rows = rows_of(&browser.run(DRAW, &[json!(strokes), json!(250)]));
            let [median, p95] = [50, 95].map(|percent| percentile(&rows, 1, percent));
            println!(
                "  pen up to matches, with the page's thread slowed {slowing} times: p50 {median:.1} ms, p95 {p95:.1} ms"
            );
        }
    }
}

fn maker() {
    const PHOTOS: usize = 30;
    let portraits = Portraits::new(0, 1);
    let made = portraits.json("export --maker --out maker.html");
    println!("The maker has {:.1} MB", made["bytes"].number() / 1e6);
    let photo = image::load_from_memory(&portraits.photo(0)).unwrap();
    let mut large = photo
        .resize_exact(3024, 4032, image::imageops::Nearest)
        .into_rgb8();
    // A camera's grain is much of what makes a file slow to decode.
    let mut random = sketchless_core::random::random(0, 0);
    large
        .iter_mut()
        .for_each(|shade| *shade = shade.saturating_add(random.random_range(0..8)));
    large.save(portraits.path("0.jpg")).unwrap();
    succeed(
        Command::new("heif-enc")
            .current_dir(portraits.path(""))
            .args(["-p", "preset=ultrafast", "-o", "0.heic", "0.jpg"]),
    );
    // The maker reads every file afresh, so copies take as long as different photos.
    for (kind, file) in [("JPEG", "0.jpg"), ("HEIC", "0.heic")] {
        let files = vec![portraits.path(file); PHOTOS];
        let browser = Browser::open(&portraits.file_url("maker.html"), WebGpu::NoAdapter);
        let (began, mut peak) = (Instant::now(), 0.0f64);
        browser.choose_files(&files);
        while browser.value("$('#reading').textContent.startsWith('Drop more')") == false {
            peak = peak.max(largest_renderer_mb());
            std::thread::sleep(Duration::from_millis(100));
        }
        let (seconds, refused) = (
            began.elapsed().as_secs_f32(),
            browser.texts("#refused li").len(),
        );
        println!(
            "  {PHOTOS} {kind}s of 12 megapixels: {seconds:.1} s, at most {peak:.0} MB in its tab, and {refused} refused"
        );
    }
}

/// The peak resident size of the largest of Chromium's tabs, with its workers.
fn largest_renderer_mb() -> f64 {
    let peak = |process: std::fs::DirEntry| {
        let read = |name| std::fs::read_to_string(process.path().join(name)).ok();
        read("cmdline")?.contains("--type=renderer").then_some(())?;
        let kilobytes: f64 = read("status")?
            .split_once("VmHWM:")?
            .1
            .split_whitespace()
            .next()?
            .parse()
            .ok()?;
        Some(kilobytes / 1e3)
    };
    std::fs::read_dir("/proc")
        .unwrap()
        .flatten()
        .filter_map(peak)
        .fold(0.0, f64::max)
}

fn rows_of(rows: &Value) -> Vec<Vec<f64>> {
    rows.as_array().unwrap().iter().map(numbers).collect()
}
