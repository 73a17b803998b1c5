use std::fs;

use serde_json::json;

use crate::support::server::Server;
use crate::support::{
    JsonExt, Portraits, assert_contains, largest_gap, numbers, photo_names, sketchless,
};

const DOT: &str = r#"{"size": 100, "drawing": [[[50], [50]]]}"#;

fn zigzag(points: usize) -> String {
    let xs: Vec<_> = (0..points).map(|index| index % 2 * 100).collect();
    let ys: Vec<_> = (0..points).map(|index| index % 101).collect();
    json!({"size": 100, "drawing": [[xs, ys]]}).to_string()
}

#[test]
fn the_default_model_finds_sample_portraits_it_never_saw() {
    let server = Server::start(sketchless().arg("serve"));
    for (index, drawing) in Portraits::new(0, 20).drawings().iter().enumerate() {
        let response = server.search(drawing);
        assert!(
            photo_names(&response).contains(&Portraits::name(index).as_str()),
            "portrait {index}"
        );
    }
}

#[test]
fn an_answer_has_a_unit_embedding_and_k_matches_best_first() {
    let server = Server::of_sample(15);
    for (k, expected) in [(json!(null), 10), (json!(3), 3), (json!(1000), 15)] {
        let response = server.search(&json!({"size": 100, "drawing": [[[50], [50]]], "k": k}));
        let scores: Vec<_> = response["matches"]
            .items()
            .map(|found| found["score"].number())
            .collect();
        assert_eq!(scores.len(), expected);
        assert!(scores.is_sorted_by(|a, b| a >= b));
        let squares: f64 = numbers(&response["embedding"])
            .iter()
            .map(|value| value * value)
            .sum();
        assert!((squares - 1.0).abs() < 1e-4);
    }
}

#[test]
fn mirroring_a_drawing_swaps_the_two_shapes_of_its_embedding_and_keeps_its_meaning() {
    let server = Server::of_sample(1);
    let embed = |xs: [u8; 3]| {
        numbers(&server.search(&json!({"size": 64, "drawing": [[xs, [8, 40, 56]]]}))["embedding"])
    };
    let (plain, mut mirrored) = (embed([8, 16, 40]), embed([56, 48, 24]));
    let gap = |other: &[f64]| largest_gap(&plain, other);
    assert!(gap(&mirrored) > 0.05);
    mirrored[..160].rotate_left(80);
    assert!(gap(&mirrored) < 1e-3);
}

#[test]
fn bad_requests_name_their_cause_and_the_server_goes_on() {
    let server = Server::of_sample(3);
    let stroke = |arrays: &str| format!(r#"{{"size": 100, "drawing": [[[1], [1]], {arrays}]}}"#);
    let sized = |size: &str| format!(r#"{{"size": {size}, "drawing": [[[1], [1]]]}}"#);
    for (body, status, code, words) in [
        (
            r#"{"size": 100, "drawing": [[[1"#.into(),
            400,
            "broken_json",
            "not valid JSON",
        ),
        (String::new(), 400, "broken_json", "not valid JSON"),
        (r#"{"drawing": []}"#.into(), 422, "wrong_shape", "size"),
        (
            r#"{"size": 100, "drawing": []}"#.into(),
            422,
            "empty_drawing",
            "empty",
        ),
        (
            r#"{"size": 100, "drawing": [[[], []]]}"#.into(),
            422,
            "empty_drawing",
            "empty",
        ),
        (stroke("[[1, 2]]"), 422, "wrong_shape", "stroke 2"),
        (stroke("[[1, 2], [1]]"), 422, "unequal_arrays", "stroke 2"),
        (
            stroke("[[1, 2], [1, 2], [0]]"),
            422,
            "unequal_arrays",
            "unequal length",
        ),
        (stroke("[[NaN], [1]]"), 422, "not_finite", "not finite"),
        (stroke("[[1], [1e999]]"), 422, "not_finite", "not finite"),
        (sized("0"), 422, "bad_size", "size is 0"),
        (sized("-5"), 422, "bad_size", "size is -5"),
        (sized("1, \"k\": 1001"), 422, "bad_k", "1 to 1000"),
        (zigzag(100_001), 422, "too_many_points", "100000"),
        (" ".repeat((16 << 20) + 1), 413, "too_large", "16 MiB"),
    ] {
        let (found, error) = server.post_search(&body);
        assert_eq!((found, error["code"].text()), (status, code), "{error}");
        assert!(error["error"].text().contains(words), "{error}");
        assert_eq!(server.post_search(DOT).0, 200);
    }
}

#[test]
fn extreme_but_valid_drawings_are_answered() {
    let server = Server::of_sample(3);
    for body in [
        zigzag(100_000),
        format!("\u{feff}{DOT}"),
        r#"{"size": 1e-30, "drawing": [[[-3e38, 3e38], [3e38, 0]]]}"#.into(),
        r#"{"size": 100, "drawing": [[[-500, -400], [7, 7]]]}"#.into(),
    ] {
        let (status, response) = server.post_search(&body);
        assert_eq!(status, 200, "{response}");
        assert!(
            numbers(&response["embedding"])
                .iter()
                .all(|value| value.is_finite())
        );
    }
}

#[test]
fn unknown_paths_and_methods_get_json_errors() {
    let server = Server::of_sample(1);
    for (path, code) in [
        ("/nothing", "not_found"),
        ("/api/v1/thumbnails/00", "not_found"),
        ("/api/v1/search", "wrong_method"),
        ("/api/v1/stream", "not_a_websocket"),
    ] {
        let error: serde_json::Value = server.get(path).body_mut().read_json().unwrap();
        assert_eq!(error["code"], code);
    }
}

#[test]
fn a_server_that_is_indexing_is_alive_and_not_ready() {
    let server = Server::launch(sketchless().args(["serve", "--sample-size", "1000000"]));
    assert_eq!(server.status("/healthz"), 200);
    assert_eq!(server.status("/readyz"), 503);
    let (status, error) = server.post_search(DOT);
    assert_eq!((status, &error["code"]), (503, &json!("indexing")));
}

#[test]
fn unreadable_photos_are_named_and_skipped() {
    let portraits = Portraits::new(0, 3);
    let photo = |name: &str| portraits.path("photos").join(name);
    let png = fs::read(photo("portrait-001.png")).unwrap();
    fs::create_dir(photo("class 1")).unwrap();
    fs::rename(photo("portrait-002.png"), photo("class 1/Ünal.JPG")).unwrap();
    fs::write(photo("portrait-003.png"), &png[..200]).unwrap();
    fs::write(photo("empty.jpg"), "").unwrap();
    fs::write(photo("._portrait-001.png"), "").unwrap();
    std::os::unix::fs::symlink(photo(""), photo("loop")).unwrap();

    let server = Server::of_folder(&photo(""));
    let (_, response) = server.post_search(DOT);
    let mut names = photo_names(&response);
    names.sort_unstable();
    assert_eq!(names, ["class 1/Ünal.JPG", "portrait-001.png"]);
    let log = server.log();
    assert_contains(&log, &["Skipped portrait-003.png: ", "Skipped empty.jpg: "]);
    assert!(!log.contains("._portrait"), "{log}");

    let thumbnail = format!("/{}", response["matches"][0]["thumbnail"].text());
    let jpeg = server.get(&thumbnail).body_mut().read_to_vec().unwrap();
    assert!((250..=384).contains(&image::load_from_memory(&jpeg).unwrap().width()));
}
