use image::imageops::{self, FilterType};
use image::{Rgb, RgbImage};
use serde_json::{Value, json};
use sketchless_core::geometry::rotated;

use crate::support::server::Server;
use crate::support::{JsonExt, Portraits, json_of, numbers, photo_names};

/// Moves the first `count` portraits into one wide photo, `side` pixels each.
fn gather(portraits: &Portraits, count: u32, side: u32, name: &str) {
    let mut group = RgbImage::from_pixel(side * 8, side * 4, Rgb([200, 205, 210]));
    for place in 0..count {
        let file = portraits
            .path("photos")
            .join(Portraits::name(place as usize));
        let portrait = image::open(&file).unwrap().into_rgb8();
        let portrait = imageops::resize(&portrait, side, side, FilterType::Triangle);
        let [x, y] = [place % 8, 1 + place / 8].map(|cell| i64::from(cell * side));
        imageops::replace(&mut group, &portrait, x, y);
        std::fs::remove_file(file).unwrap();
    }
    group.save(portraits.path("photos").join(name)).unwrap();
}

fn thumbnail(server: &Server, found: &Value) -> RgbImage {
    let jpeg = server.thumbnail(found);
    image::load_from_memory(&jpeg).unwrap().into_rgb8()
}

#[test]
fn each_face_of_a_group_is_found_and_its_photo_is_listed_once() {
    let portraits = Portraits::new(0, 22);
    gather(&portraits, 12, 160, "class.png");
    let server = Server::of_folder(&portraits.path("photos"));
    let mut faces = Vec::new();
    for drawing in &portraits.drawings()[..12] {
        let mut request = drawing.clone();
        request["k"] = json!(50);
        let response = server.search(&request);
        let names = photo_names(&response);
        assert_eq!((names.len(), names[0]), (11, "class.png"));
        let (width, height) = thumbnail(&server, &response["matches"][0]).dimensions();
        assert!(
            (100..220).contains(&width.max(height)),
            "{width} by {height}"
        );
        faces.push(response["matches"][0]["face"].as_u64().unwrap());
    }
    faces.sort();
    faces.dedup();
    assert!(faces.len() >= 10, "{faces:?}");
    let has_face = |face: usize| {
        let mut request = portraits.drawings()[0].clone();
        request["more"] = json!([{"photo": "class.png", "face": face}]);
        server.post_search(&request.to_string()).0 == 200
    };
    assert!(has_face(11) && !has_face(12));

    let of_the_class = portraits.drawings()[..12]
        .to_vec()
        .into_iter()
        .map(|mut drawing| {
            drawing["photo"] = json!("photos/class.png");
            format!("{drawing}\n")
        });
    portraits.write("class.ndjson", of_the_class.collect::<String>());
    let scores = portraits.json("eval class.ndjson --gallery photos --frames 1");
    assert_eq!(scores["photos"], 11);
    assert_eq!(scores["top1"], json!(100.0));
}

#[test]
fn a_picture_with_no_face_is_shown_whole_once_it_is_included() {
    let portraits = Portraits::new(0, 1);
    std::fs::remove_file(portraits.path("photos/portrait-001.png")).unwrap();
    for (name, width, height) in [("wide", 300, 120), ("sliver", 900, 1), ("dot", 1, 1)] {
        let stripes = RgbImage::from_fn(width, height, |x, _| Rgb([(x % 40 * 6) as u8; 3]));
        stripes
            .save(portraits.path(format!("photos/{name}.png")))
            .unwrap();
    }
    let [by_face, by_photo] =
        ["serve photos", "serve photos --framing photo"].map(|command| portraits.start(command));
    let marks = by_face.admin(
        "POST /default/photos?photo=marks.png",
        crate::support::screenshot_of_marks(),
    );
    let left_out = || by_face.admin("GET /default/left-out", "")["photos"].take();
    crate::support::wait_until("the upload is indexed", || left_out().items().len() == 4);
    assert_eq!(
        (&left_out()[0]["photo"], &left_out()[0]["reason"]),
        (&marks["photo"], &json!("no_face"))
    );
    let thumbnail_of_marks = format!(
        "/{}?key={}",
        left_out()[0]["thumbnail"].text(),
        by_face.key()
    );
    assert!(by_face.photos_in("default").is_empty() && by_face.status(&thumbnail_of_marks) == 404);
    for name in ["wide", "sliver", "dot"] {
        by_face.admin(&format!("POST /default/restore?photo={name}.png"), "");
    }
    let mut scores = [&by_face, &by_photo].map(|server| {
        let response = server.search(&portraits.drawings()[0]);
        let matches = response["matches"].as_array().unwrap();
        assert_eq!(matches.len(), 3);
        let wide = matches
            .iter()
            .find(|found| found["photo"] == "wide.png")
            .unwrap();
        assert_eq!(thumbnail(server, wide).dimensions(), (300, 120));
        wide["score"].clone()
    });
    assert_eq!(scores[0].take(), scores[1]);
}

#[test]
fn a_model_is_served_with_the_framing_that_it_was_trained_with() {
    let portraits = Portraits::new(11, 12);
    portraits.write("drawing.json", portraits.drawings()[0].to_string());
    for (flag, own, other) in [("", "face", "photo"), ("--framing photo", "photo", "face")] {
        portraits.succeed(&format!("train pairs.csv --steps 1 --out {own} {flag}"));
        let search = |flag: &str| {
            portraits.json(&format!("search drawing.json photos --model {own} {flag}"))
        };
        assert_eq!(search(""), search(&format!("--framing {own}")));
        assert_ne!(search(""), search(&format!("--framing {other}")));
    }
}

/// The expected numbers are those of the last version that wrote format 1.
#[test]
fn a_model_of_format_1_answers_as_it_always_has() {
    let portraits = Portraits::new(1, 1);
    portraits.write(
        "drawing.json",
        r#"{"size":8,"drawing":[[[1,6,3],[2,3,7]]]}"#,
    );
    let model = concat!(env!("CARGO_MANIFEST_DIR"), "/format-1-model");
    let response = json_of(
        portraits
            .run("search drawing.json photos --model")
            .arg(model),
    );
    let mut found = numbers(&response["embedding"]);
    found.extend(response["matches"][0]["score"].as_f64());
    let expected = [0.024945, 0.706667, -0.381616, 0.595289, -0.225156];
    assert_eq!(found.len(), expected.len());
    for (found, expected) in found.into_iter().zip(expected) {
        assert!((found - expected).abs() < 1e-5, "{response}");
    }
}

#[test]
fn a_lone_small_face_in_a_wide_view_is_found() {
    let portraits = Portraits::new(0, 1);
    let small = image::load_from_memory(&portraits.photo(0))
        .unwrap()
        .thumbnail(128, 128);
    let mut view = image::RgbImage::from_pixel(1536, 1024, image::Rgb([150, 170, 190]));
    image::imageops::replace(&mut view, &small.into_rgb8(), 900, 500);
    view.save(portraits.path("photos").join(Portraits::name(0)))
        .unwrap();
    let server = Server::of_folder(&portraits.path("photos"));
    let (_, portrait) = crate::support::server::outcome(server.get("/api/v1/portrait"));
    let thumbnail = thumbnail(&server, &portrait);
    assert!(thumbnail.width() < 160, "{}", thumbnail.width());
}

#[test]
fn a_tilted_head_is_embedded_as_if_it_were_level() {
    let portraits = Portraits::new(0, 30);
    let top1 = || portraits.json("eval drawings.ndjson --frames 1")["top1"].number();
    let upright = top1();
    for index in 0..30 {
        let photo = image::load_from_memory(&portraits.photo(index))
            .unwrap()
            .into_rgb8();
        let radians = [25f32, -25.0][index % 2].to_radians();
        let tilted = RgbImage::from_fn(384, 384, |x, y| {
            let source = rotated([x, y].map(|at| at as f32 - 192.0), radians);
            let [x, y] = source.map(|at| (at + 192.5).clamp(0.0, 383.0) as u32);
            photo[(x, y)]
        });
        tilted
            .save(portraits.path("photos").join(Portraits::name(index)))
            .unwrap();
    }
    let tilted = top1();
    assert!(
        upright > 90.0 && tilted > upright - 11.0,
        "{tilted} against {upright}"
    );
}
