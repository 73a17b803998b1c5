use std::fs;
use std::process::Command;

use serde_json::Value;

use crate::support::server::{Running, Server, serve_sample};
use crate::support::{JsonExt, Portraits, assert_contains, fail, json_of, stderr_of, succeed};

pub fn train(portraits: &Portraits, out: &str, flags: &str) -> Command {
    portraits.run(&format!("train pairs.csv --device cpu --out {out} {flags}"))
}

#[test]
fn training_improves_the_rank_of_held_out_drawings() {
    let (seen, unseen) = (Portraits::new(11, 200), Portraits::new(12, 40));
    let report = json_of(&mut train(
        &seen,
        "model",
        "--steps 200 --batch 32 --validate-every 100",
    ));
    // m@A is the rank as a percentile: 50 by chance, and 100 when always first.
    let percentile = |scores: &Value| scores["m@A"].number();
    let (before, after) = (
        percentile(&report["history"][0]["scores"][0]),
        percentile(&report["kept"]["scores"][0]),
    );
    assert!(before < 62.0 && after > 75.0, "from {before} to {after}");

    let model = seen.path("model");
    let eval = "eval drawings.ndjson --frames 5 --model";
    let scores = json_of(unseen.run(eval).arg(&model));
    assert!(percentile(&scores) > 75.0, "{scores}");

    let drawing = &unseen.drawings()[0];
    let served = Server::start(serve_sample(1).arg("--model").arg(&model));
    assert_ne!(
        served.search(drawing)["embedding"],
        Server::of_sample(1).search(drawing)["embedding"]
    );
}

#[test]
fn a_killed_run_resumes_to_the_model_of_an_unbroken_one() {
    const FLAGS: &str = "--steps 60 --batch 8 --validate-every 10";
    let portraits = Portraits::new(11, 20);
    succeed(&mut train(&portraits, "unbroken", FLAGS));

    let (run, mut progress) = Running::with_log(&mut train(&portraits, "broken", FLAGS));
    assert!(progress.any(|line| line.starts_with("Step 10 ")));
    drop(run);

    let refusal = fail(&mut train(&portraits, "broken", "--steps 61"));
    assert!(refusal.contains("--steps 60 --batch 8"), "{refusal}");
    let refusal = fail(train(&portraits, "broken", FLAGS).args(["--unpaired", "sketches"]));
    assert!(refusal.contains("a run on other"), "{refusal}");

    let resumed = stderr_of(&mut train(&portraits, "broken", FLAGS));
    assert!(resumed.contains("Resuming from step"));
    for file in ["weights.safetensors", "model.json"] {
        let [unbroken, broken] =
            ["unbroken", "broken"].map(|out| fs::read(portraits.path(out).join(file)).unwrap());
        assert!(unbroken == broken, "{file} differs");
    }
}

#[test]
fn photos_that_validation_uses_are_never_trained_on() {
    let portraits = Portraits::new(11, 14);
    let validation: String = portraits.drawings()[..4]
        .iter()
        .map(|drawing| format!("{drawing}\n"))
        .collect();
    portraits.write("validation.ndjson", validation);
    portraits.copy("sketches/portrait-014.png", "photos/extra.png");
    let flags = "--steps 1 --validation validation.ndjson --unpaired photos";
    let output = train(&portraits, "model", flags).output().unwrap();
    let stderr = String::from_utf8(output.stderr).unwrap();
    assert!(
        output.status.success() && stderr.contains("on 10 photos with sketches and 1 without"),
        "{stderr}"
    );
}

#[test]
fn a_finished_model_is_not_overwritten_and_a_damaged_one_is_refused() {
    let portraits = Portraits::new(11, 12);
    succeed(&mut train(&portraits, "model", "--steps 1"));
    let weights_file = portraits.path("model/weights.safetensors");
    let card_file = portraits.path("model/model.json");
    let mut weights = fs::read(&weights_file).unwrap();
    let card = fs::read_to_string(&card_file).unwrap();
    assert!(fail(&mut train(&portraits, "model", "--steps 1 --seed 1")).contains("not empty"));
    assert!(fs::read(&weights_file).unwrap() == weights);

    let refusal = || portraits.fail("eval drawings.ndjson --model model");
    for (from, to, words) in [
        (r#""format": 4"#, r#""format": 99"#, "format 99"),
        (r#""stride": 2"#, r#""stride": 0"#, "damaged"),
    ] {
        fs::write(&card_file, card.replace(from, to)).unwrap();
        assert!(refusal().contains(words));
    }
    fs::write(&card_file, card).unwrap();
    *weights.last_mut().unwrap() ^= 1;
    fs::write(&weights_file, weights).unwrap();
    assert!(refusal().contains("damaged"));
}

#[test]
fn a_run_that_diverges_fails_and_leaves_no_model() {
    let portraits = Portraits::new(11, 12);
    let flags = "--steps 1 --learning-rate 1e30";
    let stderr = fail(&mut train(&portraits, "model", flags));
    assert!(stderr.contains("not finite"), "{stderr}");
    assert!(!portraits.path("model/model.json").exists());
}

#[test]
fn a_blank_sketch_is_named_before_training_starts() {
    let portraits = Portraits::new(11, 12);
    image::RgbImage::from_pixel(64, 64, image::Rgb([255; 3]))
        .save(portraits.path("sketches/portrait-003.png"))
        .unwrap();
    let stderr = fail(&mut train(&portraits, "model", "--steps 1"));
    assert_contains(&stderr, &["portrait-003.png: no lines were found"]);
}
