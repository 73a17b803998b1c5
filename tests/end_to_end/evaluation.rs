use std::fs;

use serde_json::{Value, json};

use crate::support::browser::{Browser, WebGpu};
use crate::support::{JsonExt, Portraits};

fn figure(row: &Value, name: &str) -> f64 {
    row[name].number()
}

/// Photo n lies at n on a line, and `place(episode, frame)` is where a frame lies. All count from 1.
fn write_embeddings(portraits: &Portraits, count: usize, place: fn(usize, usize) -> f64) {
    let line = |file: String, at: f64| format!("{}\n", json!({"file": file, "embedding": [at]}));
    let lines = (1..=count).flat_map(|n| {
        let frames =
            (1..=70).map(move |t| line(format!("episodes/{n:04}/{t:02}.png"), place(n, t)));
        frames.chain([line(format!("photos/{n:04}.png"), n as f64)])
    });
    portraits.write("frames/mine.ndjson", lines.collect::<String>());
}

#[test]
fn another_programs_embeddings_are_scored_on_the_exported_frames() {
    const EVAL: &str = "eval frames/pairs.csv --embeddings frames/mine.ndjson --distance euclidean";
    let portraits = Portraits::new(11, 4);
    portraits.succeed("episodes pairs.csv --out frames");
    // The photos come in their own order until half way, and the right one comes first from then on.
    write_embeddings(&portraits, 4, |n, t| if t <= 35 { 0.0 } else { n as f64 });
    let scores = portraits.json(&format!("{EVAL} --report report"));
    assert!((figure(&scores, "m@A") - 75.0).abs() < 1e-9, "{scores}");
    assert_eq!(figure(&scores, "top1"), 100.0);
    let third = format!(
        "mine.ndjson,1,euclidean,episodes/0003,photos/0003.png{}{}",
        ",3".repeat(35),
        ",1".repeat(35)
    );
    assert_eq!(
        portraits.read("report/ranks.csv").lines().nth(3),
        Some(&*third)
    );

    let whole = portraits.read("frames/mine.ndjson");
    for (text, words) in [
        (whole.split_once('\n').unwrap().1.into(), "no embedding for"),
        (whole.replacen("[0.0]", "[0.0, 1.0]", 1), "line 2 of"),
        (whole.replacen("[0.0]", "[NaN]", 1), "finite numbers"),
    ] {
        portraits.write("frames/mine.ndjson", text);
        let stderr = portraits.fail(EVAL);
        assert!(stderr.contains(words), "{stderr}");
    }
    portraits.write("frames/mine.ndjson", whole);
    let stderr = portraits.fail("eval drawings.ndjson --embeddings frames/mine.ndjson");
    assert!(stderr.contains("sketchless episodes"), "{stderr}");
}

#[test]
fn a_class_column_makes_every_photo_of_the_class_relevant() {
    let portraits = Portraits::new(11, 4);
    portraits.succeed("episodes pairs.csv --out frames");
    write_embeddings(&portraits, 4, |_, _| 0.0);
    let scores = |header: &str| {
        let rows = ["odd", "even", "odd", "even"].iter().zip(1..);
        let rows: String = rows
            .map(|(class, n)| format!("photos\\{n:04}.png;episodes\\{n:04};{class}\r\n"))
            .collect();
        portraits.write(
            "frames/pairs.csv",
            format!("\u{feff}Photo;Sketch;{header}\r\n{rows}"),
        );
        let row = portraits.json(
            "eval frames/pairs.csv --embeddings frames/mine.ndjson --distance manhattan --finished --precision-at 2");
        ["mP@2", "mAP"].map(|name| figure(&row, name).round())
    };
    // Every query ranks the photos 1, 2, 3, 4.
    assert_eq!(scores("note"), [25.0, 52.0]);
    assert_eq!(scores("Class"), [50.0, 67.0]);
}

#[test]
fn several_models_and_distances_share_one_table_in_every_format() {
    let portraits = Portraits::new(12, 12);
    let text = portraits.succeed(
        "eval pairs.csv --finished --model hog --model default --distance euclidean,manhattan,cosine,chi-square --report report");
    assert_eq!(text, portraits.read("report/table.txt"));
    let table: Value = serde_json::from_str(&portraits.read("report/table.json")).unwrap();
    let (rows, csv) = (
        table["rows"].as_array().unwrap(),
        portraits.read("report/table.csv"),
    );
    assert_eq!(
        (rows.len(), text.lines().count(), csv.lines().count()),
        (8, 9, 9)
    );
    for ((row, text), csv) in rows
        .iter()
        .zip(text.lines().skip(1))
        .zip(csv.lines().skip(1))
    {
        let (mean, margin) = (figure(row, "mAP"), figure(&row["margins"], "mAP"));
        assert!(text.starts_with(row["model"].text()));
        assert!(text.contains(&format!("{mean:.1} ±{margin:.1}")), "{text}");
        assert!(csv.contains(&format!("{mean:.4},{margin:.4}")), "{csv}");
        assert!(figure(row, "ms_a_query") > 0.0);
    }
    assert_eq!(rows[3]["distance"], "chi-square");
    assert!(
        portraits
            .fail("eval pairs.csv --report report")
            .contains("not empty")
    );
}

#[test]
fn the_report_page_stands_alone_and_keeps_names_as_text() {
    const NAME: &str = "=1+1 <img src=x>.png";
    let portraits = Portraits::new(12, 12);
    fs::rename(
        portraits.path("sketches/portrait-001.png"),
        portraits.path(NAME),
    )
    .unwrap();
    portraits.write(
        "pairs.csv",
        portraits
            .read("pairs.csv")
            .replace("sketches/portrait-001.png", NAME),
    );
    portraits.succeed("eval pairs.csv --frames 10 --model default --model hog --report report");
    assert!(
        portraits
            .read("report/ranks.csv")
            .contains(&format!(",'{NAME},"))
    );

    let alone = tempfile::tempdir().unwrap();
    let page = alone.path().join("report.html");
    fs::copy(portraits.path("report/report.html"), &page).unwrap();
    let browser = Browser::open(&format!("file://{}", page.display()), WebGpu::NoAdapter);
    browser.screenshot("report");
    assert_eq!(browser.texts("h3")[0], NAME);
    assert_eq!(browser.texts(".figures tr").len(), 3);
    let count = |script: &str| browser.execute(&format!("return {script}.length"));
    assert_eq!(
        count("[...document.images].filter(image => image.naturalWidth)"),
        1 + 6 * 6
    );
    assert_eq!(count("document.images"), 1 + 6 * 6);
    let painted = "[...document.querySelectorAll('td .photo')].filter(photo => getComputedStyle(photo).backgroundImage.includes('data:'))";
    assert_eq!(count(painted), 6 * 6 * 2 * 5);
    let ranks = portraits.read("report/ranks.csv");
    let last_rank = ranks.lines().nth(1).unwrap().rsplit(',').next().unwrap();
    assert_eq!(
        browser.texts(".strip td div")[5],
        format!("rank {last_rank}")
    );
}
