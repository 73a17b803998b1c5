//! The recipes of the two papers. B1 and SLFIR fetch InceptionV3 from the hub, once.

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use serde_json::{Value, json};
use sketchless_core::drawing::{Drawing, DrawingJson};
use sketchless_core::protocol::ServerMessage;
use tungstenite::Message;

use crate::page::{draw_exactly, open, prepass_used, settled_matches};
use crate::stream::receive;
use crate::support::browser::WebGpu;
use crate::support::server::{Running, Server, serve_sample};
use crate::support::{
    JsonExt, Portraits, assert_contains, fail, json_of, largest_gap, numbers, photo_names, succeed,
};
use crate::training::train;

const SLFIR: &str =
    "--recipe slfir --preset reduced --dimensions 8,16 --steps 4 --batch 4 --validate-every 2";

fn training_portraits() -> Portraits {
    Portraits::new(11, 10)
}

/// An SLFIR that has had a few steps, with its B1 in `b1`.
fn slfir() -> &'static Path {
    static FOLDER: OnceLock<PathBuf> = OnceLock::new();
    FOLDER.get_or_init(|| {
        let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("slfir");
        let _ = fs::remove_dir_all(&folder);
        let command = format!("train pairs.csv --device cpu {SLFIR} --out");
        succeed(training_portraits().run(&command).arg(&folder));
        folder
    })
}

fn serve(model: &Path) -> Server {
    Server::start(serve_sample(12).arg("--model").arg(model))
}

/// On a grid that the page, the stream and the API all hold exactly.
fn zigzags(count: usize) -> Drawing {
    let zigzag = |row: usize| {
        let point = |step: usize| {
            [
                0.125 + 0.75 * (step % 2) as f32,
                (8 + 12 * row + step) as f32 / 64.0,
            ]
        };
        (0..4).map(point).collect()
    };
    Drawing {
        strokes: (0..count).map(zigzag).collect(),
    }
}

fn search(server: &Server, drawing: &Drawing) -> Value {
    let mut request = json!(DrawingJson::from(drawing));
    request["k"] = json!(12);
    server.search(&request)
}

fn gap(a: &Value, b: &Value) -> f64 {
    let [a, b] = [a, b].map(|answer| numbers(&answer["embedding"]));
    largest_gap(&a, &b)
}

#[test]
fn every_recipe_answers_in_the_browser_as_it_does_in_the_api() {
    let portraits = training_portraits();
    let mut models = vec![slfir().join("b1"), slfir().into(), "hog".into()];
    for recipe in ["hog-ffn", "hog-prn"] {
        let flags = format!("--recipe {recipe} --steps 20");
        succeed(&mut train(&portraits, recipe, &flags));
        models.push(portraits.path(recipe));
    }
    for model in models {
        let server = serve(&model);
        let browser = open(&server, WebGpu::NoAdapter);
        draw_exactly(&browser, &zigzags(2).strokes);
        let (shown, expected) = (settled_matches(&browser), search(&server, &zigzags(2)));
        assert_eq!(shown, photo_names(&expected)[..10], "{}", model.display());
        let search = "search sketches/portrait-001.png photos --model";
        let found = json_of(portraits.run(search).arg(&model));
        let squares = numbers(&found["embedding"])
            .into_iter()
            .map(|value| value * value);
        assert!((squares.sum::<f64>() - 1.0).abs() < 1e-3);
    }
}

#[test]
fn undo_gives_slfir_the_result_of_the_shorter_drawing() {
    let (server, untouched) = (serve(slfir()), serve(slfir()));
    let browser = open(&server, WebGpu::NoAdapter);
    let answer = || {
        settled_matches(&browser);
        browser.execute("return probe.lastReceived")
    };
    draw_exactly(&browser, &zigzags(3).strokes);
    let longer = answer();
    browser.click("#undo");
    let (undone, shorter) = (answer(), search(&untouched, &zigzags(2)));
    assert!(gap(&undone, &shorter) < 1e-5 && gap(&longer, &shorter) > 1e-3);
    assert_eq!(settled_matches(&browser), photo_names(&shorter)[..10]);
    assert_eq!(prepass_used(&browser), "server");
    browser.screenshot("slfir");
}

#[test]
fn slfir_minds_the_order_of_strokes_and_b1_does_not() {
    let mut reversed = zigzags(3);
    reversed.strokes.reverse();
    let effect = |model: &Path| {
        let server = serve(model);
        gap(&search(&server, &zigzags(3)), &search(&server, &reversed))
    };
    assert!(effect(&slfir().join("b1")) < 1e-6);
    assert!(effect(slfir()) > 1e-4);
}

#[test]
fn slfirs_stream_asks_for_strokes_and_outlives_bad_ones() {
    let server = serve(slfir());
    let mut socket = server.open_stream();
    assert!(matches!(
        receive(&mut socket),
        ServerMessage::Hello { strokes: true, .. }
    ));
    assert!(matches!(receive(&mut socket), ServerMessage::Gallery(_)));
    let mut reply = |message| {
        socket.send(message).unwrap();
        json!(receive(&mut socket))
    };
    assert_eq!(reply(Message::binary(vec![1; 9]))["code"], "needs_strokes");
    assert_eq!(
        reply(Message::text(r#"{"size":1,"drawing":[[[0],[0]]]}"#))["code"],
        "wrong_shape"
    );
    assert_eq!(
        reply(Message::text(
            r#"{"sequence":7,"size":1,"drawing":[[[0],[0]]]}"#
        ))["sequence"],
        7
    );
}

#[test]
fn each_dimension_is_scored_and_can_be_searched_with() {
    let portraits = Portraits::new(12, 4);
    let mut eval = portraits.run("eval pairs.csv --frames 2 --model");
    let table = json_of(eval.arg(slfir().join("b1")).arg("--model").arg(slfir()));
    let rows = table["rows"].items();
    let rows: Vec<_> = rows
        .map(|row| json!([row["model"], row["dimension"]]))
        .collect();
    assert_eq!(
        json!(rows),
        json!([["b1", 8], ["b1", 16], ["slfir", 8], ["slfir", 16]])
    );
    assert_eq!(table["rows"][3]["schedule"], "reduced, altered");

    let search = |dimension: usize| {
        let mut search = portraits.run(&format!(
            "search sketches/portrait-001.png photos --dimension {dimension} --model"
        ));
        search.arg(slfir());
        search
    };
    for dimension in [8, 16] {
        assert_eq!(
            numbers(&json_of(&mut search(dimension))["embedding"]).len(),
            dimension
        );
    }
    assert!(fail(&mut search(32)).contains("it has [8, 16]"));
}

#[test]
fn slfir_killed_in_each_stage_resumes_to_the_model_of_an_unbroken_run() {
    let portraits = training_portraits();
    for stage_begins in ["The whole run", "B1 is in"] {
        let (_run, mut lines) = Running::with_log(&mut train(&portraits, "broken", SLFIR));
        assert!(lines.any(|line| line.starts_with(stage_begins)));
        assert!(lines.any(|line| line.starts_with("Step 2 ")));
    }
    let fewer = SLFIR.replace("8,16", "8");
    let refusal = fail(&mut train(&portraits, "broken", &fewer));
    assert!(refusal.contains("--dimensions 8,16"), "{refusal}");
    succeed(&mut train(&portraits, "broken", SLFIR));
    for file in [
        "b1/weights.safetensors",
        "weights.safetensors",
        "model.json",
    ] {
        let [unbroken, broken] =
            [slfir().join(file), portraits.path("broken").join(file)].map(fs::read);
        assert!(unbroken.unwrap() == broken.unwrap(), "{file} differs");
    }
    assert!(fail(&mut train(&portraits, "broken", SLFIR)).contains("not empty"));
}

#[test]
fn each_network_learns_to_find_photos_that_it_has_not_seen() {
    let portraits = Portraits::new(11, 200);
    let gain = |out: &str, flags: &str, metric: &str| {
        let report = json_of(&mut train(&portraits, out, flags));
        let mean = |validation: &Value| {
            let scores = validation["scores"].items();
            let count = scores.len() as f64;
            scores.map(|it| it[metric].number()).sum::<f64>() / count
        };
        mean(&report["kept"]) - mean(&report["history"][0])
    };
    assert!(gain("ffn", "--recipe hog-ffn --steps 300", "mAP") > 15.0);
    // Even random hidden units keep much of what HOG knows, so there is less to gain.
    assert!(gain("prn", "--recipe hog-prn --steps 300", "mAP") > 1.0);
    let b1 = "--recipe b1 --preset reduced --dimensions 32 --steps 40 --batch 12";
    assert!(gain("b1", b1, "top1") > 10.0);
}

#[test]
fn weights_that_cannot_be_had_get_advice_and_spoil_nothing() {
    let portraits = training_portraits();
    let hub = TcpListener::bind("127.0.0.1:0").unwrap();
    let endpoint = format!("http://{}", hub.local_addr().unwrap());
    std::thread::spawn(move || {
        for (connection, status) in hub.incoming().zip(["404 Not Found", "200 OK", "200 OK"]) {
            let mut connection = connection.unwrap();
            let lines = BufReader::new(&connection).lines().map(Result::unwrap);
            let request = Vec::from_iter(lines.take_while(|line| !line.is_empty()));
            let commit = request[0].split('/').nth(4).unwrap();
            assert_eq!(commit.len(), 40, "the download is not pinned to a commit");
            let headers = format!("etag: \"1\"\r\nx-repo-commit: {commit}\r\nconnection: close");
            write!(
                connection,
                "HTTP/1.1 {status}\r\n{headers}\r\ncontent-length: 5\r\n\r\nlogin"
            )
            .unwrap();
        }
    });
    for (offline, cause) in [
        ("1", "HF_HUB_OFFLINE"),
        ("0", "not found"),
        ("0", "not the published file"),
    ] {
        let stderr = fail(
            train(&portraits, "model", "--recipe b1 --preset reduced")
                .env("HF_ENDPOINT", &endpoint)
                .env("NO_PROXY", "*")
                .env("HF_HUB_OFFLINE", offline)
                .env_remove("HF_HUB_CACHE")
                .env("HF_HOME", portraits.path("cache")),
        );
        assert_contains(&stderr, &[cause, "give its folder with --inception"]);
    }
    let kept = portraits.path("cache/hub/models--timm--inception_v3.tv_in1k/blobs");
    assert_eq!(kept.read_dir().unwrap().count(), 0);

    let flags = "--recipe b1 --steps 100000000 --inception pairs.csv";
    let stderr = fail(&mut train(&portraits, "model", flags));
    assert!(stderr.contains("not timm's InceptionV3"), "{stderr}");
    assert_contains(&stderr, &["--preset reduced is meant for a CPU"]);
}

#[test]
fn a_flag_or_a_base_that_does_not_suit_the_recipe_is_refused() {
    let portraits = training_portraits();
    let refusal =
        |flags: &str, base: &Path| fail(train(&portraits, "model", flags).arg("--base").arg(base));
    let b1 = slfir().join("b1");
    assert!(refusal("--recipe hog-ffn", &b1).contains("takes no --base"));
    assert!(refusal("--recipe slfir", &b1).contains("the same preset"));
    assert!(refusal("--recipe slfir --preset reduced", slfir()).contains("is not one"));
}
