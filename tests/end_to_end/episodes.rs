use std::fs::{self, File};
use std::io::BufReader;

use image::AnimationDecoder;
use image::codecs::gif::GifDecoder;

use crate::support::{JsonExt, Portraits, assert_contains, fail, stderr_of, succeed};
use crate::training::train;

#[test]
fn exported_frames_score_as_the_generated_ones_and_can_be_trained_on() {
    let portraits = Portraits::new(11, 10);
    portraits.succeed("episodes pairs.csv --order top-down --out frames");
    let last = portraits.path("frames/episodes/0010");
    assert_eq!(fs::read_dir(last).unwrap().count(), 70);

    let scores = |source: &str| {
        portraits.json(&format!(
            "eval {source} --frames 7 --model hog --model default"
        ))
    };
    let exported = scores("frames/pairs.csv");
    assert_eq!(exported, scores("pairs.csv --order top-down"));
    assert_ne!(exported, scores("pairs.csv --order features-first"));

    let finished = |source: &str| scores(&format!("{source} --finished"))["mAP"].clone();
    assert_eq!(finished("frames/finished.csv"), finished("pairs.csv"));

    for recipe in ["default", "hog-prn"] {
        let command =
            format!("train frames/pairs.csv --steps 1 --recipe {recipe} --out {recipe}-model");
        portraits.succeed(&command);
        assert!(
            portraits
                .path(format!("{recipe}-model/model.json"))
                .exists()
        );
    }
}

#[test]
fn a_folder_that_was_cut_short_is_named_and_a_bad_frame_is_refused_at_the_start() {
    let portraits = Portraits::new(11, 2);
    portraits.succeed("episodes pairs.csv --out frames");
    let eval = || portraits.run("eval frames/pairs.csv --frames 1 --model hog");
    fs::remove_file(portraits.path("frames/episodes/0002/70.png")).unwrap();
    let stderr = stderr_of(&mut eval());
    assert_contains(&stderr, &["1 in all, such as episodes/0002"]);
    portraits.write("frames/episodes/0001/05.png", "");
    assert!(fail(&mut eval()).contains("0001/05.png"));
}

#[test]
fn validation_on_copies_keeps_the_originals_out_of_training() {
    let portraits = Portraits::new(11, 12);
    let list = portraits.read("pairs.csv");
    portraits.write(
        "three.csv",
        list.lines().take(4).collect::<Vec<_>>().join("\n"),
    );
    portraits.succeed("episodes three.csv --form freehand --out copies");
    let flags = "--recipe hog-ffn --steps 1 --validation copies/drawings.ndjson";
    let stderr = stderr_of(&mut train(&portraits, "model", flags));
    assert!(stderr.contains("Training on 9 photos"), "{stderr}");
}

#[test]
fn one_sketch_becomes_a_contact_sheet_or_an_animation() {
    let portraits = Portraits::new(11, 1);
    let export = |form: &str| {
        portraits.run(&format!(
            "episodes sketches/portrait-001.png --form {form} --out {form}"
        ))
    };
    succeed(&mut export("sheet"));
    let sheet = image::open(portraits.path("sheet/episode.png")).unwrap();
    assert_eq!((sheet.width() / 256, sheet.height() / 256), (10, 7));
    assert!(fail(&mut export("sheet")).contains("not empty"));

    succeed(&mut export("animation"));
    let gif = File::open(portraits.path("animation/episode.gif")).unwrap();
    let frames = GifDecoder::new(BufReader::new(gif)).unwrap().into_frames();
    let ink = |frame: image::Frame| {
        frame
            .buffer()
            .pixels()
            .filter(|pixel| pixel[0] < 128)
            .count()
    };
    let ink: Vec<_> = frames.map(Result::unwrap).map(ink).collect();
    assert!(
        ink.len() == 70 && ink.is_sorted() && ink[0] * 10 < ink[69],
        "{ink:?}"
    );
}

#[test]
fn sketches_become_pen_drawings_that_find_their_photos() {
    let portraits = Portraits::new(12, 20);
    let top1 = |form: &str| {
        portraits.succeed(&format!("episodes pairs.csv --form {form} --out {form}"));
        let scores = portraits.json(&format!("eval {form}/drawings.ndjson --frames 1"));
        scores["top1"].number()
    };
    assert!(top1("traced") >= 80.0 && top1("freehand") >= 50.0);
    assert!(portraits.read("traced/drawings.ndjson") != portraits.read("freehand/drawings.ndjson"));
}

#[test]
fn every_blank_sketch_and_empty_folder_is_named_at_once() {
    let portraits = Portraits::new(11, 12);
    for name in ["sketches/portrait-003.png", "sketches/portrait-009.png"] {
        let blank = image::RgbImage::from_pixel(64, 64, image::Rgb([250; 3]));
        blank.save(portraits.path(name)).unwrap();
    }
    fs::create_dir(portraits.path("nothing")).unwrap();
    portraits.write(
        "pairs.csv",
        portraits.read("pairs.csv") + "photos/portrait-001.png,nothing\n",
    );
    for mut command in [
        train(&portraits, "model", "--recipe slfir"),
        portraits.run("eval pairs.csv"),
        portraits.run("episodes pairs.csv --out frames"),
    ] {
        let stderr = fail(&mut command);
        assert_contains(
            &stderr,
            &[
                "3 in all",
                "003.png: no lines",
                "009.png: no lines",
                "nothing holds no frames",
            ],
        );
    }
}
