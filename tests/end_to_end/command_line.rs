use serde_json::json;
use sketchless_core::drawing::DrawingJson;

use crate::support::server::Server;
use crate::support::{
    JsonExt, Portraits, fail, json_of, parse_drawing, photo_names, sketchless, succeed,
};

fn assert_one_line(stderr: &str, words: &str) {
    assert!(
        stderr.lines().count() == 1 && stderr.contains(words),
        "{stderr}"
    );
}

#[test]
fn a_missing_folder_an_empty_one_and_a_busy_port_are_one_line_each() {
    let folder = tempfile::tempdir().unwrap();
    assert_one_line(
        &fail(sketchless().arg("serve").arg(folder.path().join("gone"))),
        "cannot open the photo folder",
    );
    assert_one_line(
        &fail(sketchless().arg("serve").arg(folder.path())),
        "holds no photos",
    );
    let server = Server::of_sample(1);
    assert_one_line(
        &fail(sketchless().args(["serve", "--port", server.port()])),
        "already in use",
    );
}

#[test]
fn search_prints_what_the_api_returns() {
    let portraits = Portraits::new(0, 12);
    let drawing = &portraits.drawings()[4];
    portraits.write("drawing.json", format!("\u{feff}{drawing:#}\r\n"));
    let search = || portraits.run("search drawing.json photos");
    assert_eq!(
        json_of(&mut search()),
        Server::of_folder(&portraits.path("photos")).search(drawing)
    );
    let text = succeed(search().args(["-k", "1"]));
    assert!(
        text.starts_with("   1  ") && text.ends_with("  portrait-005.png\n"),
        "{text}"
    );
}

#[test]
fn search_takes_a_picture_or_an_svg_of_a_sketch() {
    let portraits = Portraits::new(0, 12);
    let drawing = parse_drawing(&portraits.drawings()[4]);
    let lines: String = drawing
        .strokes
        .iter()
        .map(|stroke| {
            stroke
                .iter()
                .map(|[x, y]| format!("{x},{y} "))
                .collect::<String>()
        })
        .map(|points| {
            format!(
                r#"<polyline points="{points}" fill="none" stroke="black" stroke-width="0.005"/>"#
            )
        })
        .collect();
    portraits.write(
        "sketch.svg",
        format!(r#"<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 1 1">{lines}</svg>"#),
    );
    portraits.copy("sketches/portrait-005.png", "scan");
    let refusal = portraits.fail("search pairs.csv photos");
    assert_one_line(&refusal, "not a drawing (JSON), an SVG");
    for sketch in ["sketch.svg", "scan"] {
        let response = portraits.json(&format!("search {sketch} photos"));
        assert_eq!(photo_names(&response)[0], "portrait-005.png", "{sketch}");
    }
}

#[test]
fn eval_agrees_with_ranks_taken_from_the_api() {
    let portraits = Portraits::new(0, 30);
    let server = Server::of_folder(&portraits.path("photos"));
    let mut sum = 0.0;
    for (index, json) in portraits.drawings().iter().enumerate() {
        for frame in [8.0, 22.0, 36.0, 50.0, 64.0] {
            let prefix = DrawingJson::from(&parse_drawing(json).prefix(frame / 70.0));
            let response =
                server.search(&json!({"size": prefix.size, "drawing": prefix.drawing, "k": 30}));
            let place = photo_names(&response)
                .iter()
                .position(|name| *name == Portraits::name(index));
            sum += f64::from(-frame / 70.0).exp() / (place.unwrap() + 1) as f64;
        }
    }
    let scores = portraits.json("eval drawings.ndjson --frames 5 --gallery photos");
    assert_eq!(
        scores["photos"], 30,
        "a photo that is named and in --gallery counts once"
    );
    assert!(
        (scores["w@mB"].number() - 100.0 * sum / 150.0).abs() < 0.2,
        "{scores} {sum}"
    );
}

#[test]
fn eval_names_the_line_that_is_wrong() {
    let portraits = Portraits::new(0, 1);
    let good = portraits.drawings()[0].to_string();
    for (bad, words) in [
        (r#"{"size": 0, "drawing": []}"#, "size is 0"),
        (
            r#"{"size": 1, "drawing": [[[0], [0]]]}"#,
            r#"needs a "photo""#,
        ),
        (
            r#"{"size": 1, "drawing": [[[0], [0]]], "photo": "gone.png"}"#,
            "gone.png",
        ),
    ] {
        portraits.write("bad.ndjson", format!("{good}\r\n\r{bad}"));
        let stderr = fail(sketchless().arg("eval").arg(portraits.path("bad.ndjson")));
        assert_one_line(&stderr, words);
        assert!(stderr.contains("line 3"), "{stderr}");
    }
}

/// The benchmark fails at any refusal, and would never end if it had to wait for the backlog.
#[test]
fn every_kind_of_request_is_answered_beside_a_greedy_client() {
    let report =
        json_of(sketchless().args("bench --greedy --sample-size 5 --strokes 3".split(' ')));
    let waits = report["waits"].items();
    assert_eq!(
        Vec::from_iter(waits.map(|wait| &wait["request"])),
        ["search", "thumbnail", "shadow", "healthz"]
    );
}

#[test]
fn bench_reports_on_a_real_server() {
    let bench = "bench --sample-size 30 --strokes 9 --pause-ms 5 --people 3 --gallery-size 500";
    let report = json_of(sketchless().args(bench.split(' ')));
    assert_eq!(report["photos"], 500);
    assert_eq!(report["strokes"], 9);
    let median = |part: &str| report[part]["p50"].number();
    assert!(median("answer_ms") > median("model_ms") && median("model_ms") > 0.0);
    assert!(report["peak_memory_mb"].number() > 1.0);
}
