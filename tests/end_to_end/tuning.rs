//! Training on a user's own photos, sketches and drawings, by command and as a server's job.

use std::collections::HashSet;
use std::fs;
use std::io::{Cursor, Read, Write};
use std::process::Command;

use serde_json::{Value, json};

use crate::support::server::{A_LINE, Server};
use crate::support::{
    JsonExt, Portraits, assert_contains, fail, json_of, stderr_of, succeed, wait_until,
};

#[test]
fn photos_alone_tune_the_default_model_and_a_worse_one_is_not_offered() {
    let portraits = Portraits::new(21, 16);
    let tune = |flags: &str| {
        portraits.run(&format!(
            "train --photos photos --device cpu --batch 16 {flags}"
        ))
    };
    let report = json_of(&mut tune("--out tuned --steps 60"));
    let [own, general] = [0, 1].map(|set| &report["comparison"]["sets"][set]);
    assert_eq!(own["evidence"], "derived");
    assert_eq!(general["evidence"], "general");
    assert_ne!(own["new"], own["current"]);
    assert_eq!(
        own["current"], report["history"][0]["scores"][0],
        "it starts from the default model"
    );
    assert!(fail(&mut tune("--out tuned --steps 1")).contains("not empty"));

    let said = succeed(&mut tune(
        "--out ruined --steps 5 --learning-rate 0.5 --framing photo",
    ));
    assert!(
        said.contains("not drawn by people")
            && said.contains("is worse")
            && !said.contains("--model"),
        "{said}"
    );
    assert!(fail(&mut tune("--out other --from hog")).contains("default recipe"));
}

#[test]
fn no_photo_is_held_out_that_the_model_or_its_forerunner_has_learned_from() {
    let portraits = Portraits::new(21, 15);
    let tune = "train --photos photos --device cpu --batch 8 --steps 1 --framing photo";
    let learned = |model: &str| {
        let card: Value = portraits
            .read(&format!("{model}/model.json"))
            .parse()
            .unwrap();
        card["trained_on"]
            .text()
            .split(' ')
            .map(String::from)
            .collect::<HashSet<_>>()
    };
    let held_out = |flags: &str| {
        portraits.json(&format!("{tune} {flags}"))["comparison"]["sets"][0]["drawings"].number()
            / 4.0
    };
    assert_eq!(held_out("--from scratch --out first"), 3.0);
    assert_eq!(learned("first").len(), 12);
    // Another seed would choose other photos, and a copy under a new name is still the same photo.
    portraits.copy("photos/portrait-001.png", "photos/copy.png");
    assert_eq!(held_out("--from first --seed 1 --out second"), 3.0);
    assert_eq!(learned("second"), learned("first"));

    let said = stderr_of(&mut portraits.run(&format!(
        "{tune} --from first --validation drawings.ndjson --out third"
    )));
    assert_contains(
        &said,
        &["Left 12 drawings", "has learned from their photos"],
    );
}

#[test]
fn folders_are_paired_by_name_and_mixed_with_drawings_and_photos_alone() {
    let portraits = Portraits::new(21, 14);
    for (from, to) in [(0, "Portrait_1 sketch (2).PNG"), (1, "<b>stray.png")] {
        let sketches = portraits.path("sketches");
        fs::rename(sketches.join(Portraits::name(from)), sketches.join(to)).unwrap();
    }
    portraits.write("photos/portrait-003.jpg", Portraits::new(22, 1).photo(0));
    let pairing = portraits.json("pairs photos sketches --out paired");
    assert_eq!(pairing["pairs"], 12);
    assert_eq!(
        pairing["lone_sketches"][1]["reason"],
        "it could be of portrait-003.jpg or portrait-003.png"
    );
    assert_eq!(
        pairing["lone_photos"],
        json!(["portrait-002.png", "portrait-003.jpg", "portrait-003.png"])
    );
    let sheet = portraits.read("paired/contact-sheet.html");
    assert!(sheet.matches("data:image/jpeg").count() == 24 && sheet.contains("&lt;b&gt;stray.png"));
    assert!(
        portraits
            .read("paired/pairs.csv")
            .contains("../photos/portrait-001.png,../sketches/Portrait_1 sketch (2).PNG")
    );
    assert_eq!(
        portraits.json("eval paired/pairs.csv --frames 1")["drawings"],
        12
    );

    portraits.write("one.ndjson", portraits.drawings()[1].to_string());
    let mixed = "train one.ndjson --photos photos --sketches sketches --out model --steps 2 --device cpu --framing photo --json";
    let output = portraits.run(mixed).output().unwrap();
    let stderr = String::from_utf8(output.stderr).unwrap();
    assert_contains(
        &stderr,
        &[
            "Left out the sketch <b>stray.png",
            "Training on 11 photos with sketches",
        ],
    );
    let report: Value = serde_json::from_slice(&output.stdout).unwrap();
    assert_eq!(report["comparison"]["sets"][0]["evidence"], "drawn");
}

fn job(server: &Server) -> Value {
    server.admin("GET /default/training", "")["job"].take()
}

pub fn download(server: &Server, file: &str) -> Vec<u8> {
    let mut response = server.get(&format!("/api/v1/admin/galleries/default/{file}"));
    response.body_mut().with_config().read_to_vec().unwrap()
}

pub fn unzipped(archive: &[u8], name: &str) -> Vec<u8> {
    let mut archive = zip::ZipArchive::new(Cursor::new(archive)).unwrap();
    let (mut file, mut bytes) = (archive.by_name(name).unwrap(), Vec::new());
    file.read_to_end(&mut bytes).unwrap();
    bytes
}

/// The model again, within a folder and with its card edited.
fn zipped(model: &[u8], edit: impl Fn(&str) -> String) -> Vec<u8> {
    let card = edit(&String::from_utf8(unzipped(model, "model.json")).unwrap());
    zip_of(card.as_bytes(), &unzipped(model, "weights.safetensors"))
}

pub fn zip_of(card: &[u8], weights: &[u8]) -> Vec<u8> {
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in [("model.json", card), ("weights.safetensors", weights)] {
        let stored = zip::write::SimpleFileOptions::default()
            .compression_method(zip::CompressionMethod::Stored);
        zip.start_file(format!("my model/{name}"), stored).unwrap();
        zip.write_all(bytes).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

fn trainer_of(server: &Server) -> String {
    wait_until("a job is taking steps", || {
        job(server)["progress"]["step"].as_u64() > Some(0) && server.log().contains("pid=")
    });
    let log = server.log();
    let (_, rest) = log.rsplit_once("pid=").unwrap();
    rest.lines().next().unwrap().into()
}

fn has_ended(process: &str) -> bool {
    fs::read_to_string(format!("/proc/{process}/stat")).map_or(true, |state| state.contains(") Z "))
}

#[test]
fn a_job_outlasts_a_stop_a_kill_9_and_a_lack_of_memory() {
    let portraits = Portraits::new(21, 8);
    let serve = || portraits.run("serve photos --data data --framing photo --device cpu");
    let server = Server::start(&mut serve());
    let (status, _) = server.administer("POST /default/training", r#"{"steps": 0}"#);
    assert_eq!(status, 422);
    server.admin("POST /default/training", r#"{"steps": 400}"#);
    assert_eq!(server.administer("POST /default/training", "{}").0, 409);
    let trainer = trainer_of(&server);
    wait_until("there is a checkpoint", || {
        job(&server)["progress"]["validation"][0]["steps"][1].is_u64()
    });
    assert_eq!(server.post_search(A_LINE).0, 200);
    drop(server);
    wait_until("the trainer has gone with its server", || {
        has_ended(&trainer)
    });

    let server = Server::start(&mut serve());
    let log = || fs::read_to_string(portraits.path("data/sketchless-jobs/1/log")).unwrap();
    wait_until("it has resumed by itself", || {
        assert_ne!(job(&server)["state"], "failed", "{}", log());
        log().contains("Resuming from step")
    });
    let trainer = trainer_of(&server);
    server.admin("POST /default/training/stop", "");
    wait_until("it has stopped", || has_ended(&trainer));

    server.admin("POST /default/training/resume", "");
    wait_until("it takes steps again", || {
        trainer_of(&server) != trainer && log().contains("Resuming from step")
    });
    succeed(Command::new("prlimit").args(["--as=1000000", "--pid", &trainer_of(&server)]));
    wait_until("it has failed", || job(&server)["state"] == "failed");
    assert!(
        job(&server)["reason"].text().contains("memory"),
        "{}\n{}",
        job(&server),
        log()
    );
    assert_eq!(server.post_search(A_LINE).0, 200);

    server.admin("POST /default/training/resume", "");
    wait_until("it has finished", || job(&server)["state"] == "finished");
    let progress = &job(&server)["progress"];
    assert_eq!(
        progress["validation"][0]["steps"],
        json!([0, 80, 160, 240, 320, 400])
    );
    assert_eq!(progress["loss"]["steps"].items().len(), 134);
    wait_until("its copies of the faces are gone", || {
        !portraits.path("data/sketchless-jobs/1").exists()
    });
}

#[test]
fn a_job_that_diverges_fails_and_a_worse_model_takes_insisting() {
    let portraits = Portraits::new(21, 100);
    let serve = |flags: &str| {
        portraits.run(&format!(
            "serve photos --data data --framing photo --device cpu {flags}"
        ))
    };
    let server = Server::start(&mut serve(""));
    let train = |settings: &str| {
        server.admin("POST /default/training", settings);
        wait_until("it has ended", || job(&server)["state"] != "running");
        job(&server)
    };
    let failed = train(r#"{"steps": 50, "learning_rate": 1e30}"#);
    assert!(failed["reason"].text().contains("finite"), "{failed}");
    server.admin("DELETE /default/training", "");

    let own = server.post_search(A_LINE).1;
    assert_eq!(
        train(r#"{"steps": 5, "learning_rate": 0.5}"#)["progress"]["comparison"]["verdict"],
        "worse"
    );
    let (status, refusal) = server.administer("POST /default/training/switch", "");
    assert!(status == 409 && refusal["error"].text().contains("is worse"));
    server.admin("POST /default/training/switch?anyway=true", "");
    wait_until("it has switched", || {
        server.search(&A_LINE.parse().unwrap()) != own
    });
    let switched = server.post_search(A_LINE).1;
    let archive = download(&server, "model");
    drop(server);

    let other = Server::of_folder(&portraits.path("photos"));
    let newer = zipped(&archive, |card| {
        card.replace(r#""format": 4"#, r#""format": 99"#)
    });
    let changed = zipped(&archive, |card| {
        card.replace(r#""photo_side": 72"#, r#""photo_side": 71"#)
    });
    for (bad, words) in [
        (&archive[..9000], "not a zip"),
        (&newer, "upgrade sketchless"),
        (&changed, "checksum"),
    ] {
        let (status, error) = other.administer("PUT /default/model", bad);
        assert!(
            status == 422 && error["error"].text().contains(words),
            "{error}"
        );
    }
    other.admin("PUT /default/model", zipped(&archive, str::to_owned));
    wait_until("the other server answers alike", || {
        other.post_search(A_LINE).1 == switched
    });
    let card: Value =
        serde_json::from_slice(&unzipped(&download(&other, "model"), "model.json")).unwrap();
    assert_eq!(
        card["training"]["recipe"],
        json!({"steps": 5, "batch": 64, "learning_rate": 0.5, "seed": 0})
    );

    assert_eq!(
        Server::start(&mut serve("")).post_search(A_LINE).1,
        switched
    );
    portraits.succeed("gallery export-model default exported --data data");
    portraits.write("line.json", A_LINE);
    assert_eq!(
        portraits.json("search line.json photos --model exported -k 1000"),
        switched
    );
    assert_ne!(
        Server::start(&mut serve("--model hog"))
            .post_search(A_LINE)
            .1,
        switched
    );
}

#[test]
fn drawings_are_recorded_only_when_both_agree_and_can_be_scored_and_deleted() {
    let portraits = Portraits::new(21, 3);
    let server = portraits.start("serve photos --data data");
    let give = |index: usize, consent: bool| {
        let mut gift = portraits.drawings().remove(index);
        let times = Vec::from_iter(0..gift["drawing"][0][0].items().len());
        gift["drawing"][0]
            .as_array_mut()
            .unwrap()
            .push(json!(times));
        (gift["target"], gift["consent"]) =
            (json!({"photo": Portraits::name(index)}), json!(consent));
        server
            .post("/api/v1/recordings", gift.to_string().as_bytes())
            .0
    };
    assert_eq!(give(0, true), 409);
    server.admin("PUT /default/recording", r#"{"on": true}"#);
    assert_eq!(give(0, false), 422);
    assert_eq!([0, 1, 2, 2].map(|index| give(index, true)), [201; 4]);
    assert_eq!(
        server.admin("GET /default/recordings", "")[0]["drawing"]["drawing"][0][2][2],
        2.0
    );

    portraits.succeed("gallery export-recordings default class --data data");
    let scores = portraits.json("eval class/drawings.ndjson --frames 1");
    assert_eq!(scores["drawings"], 4);
    assert_eq!(scores["photos"], 3);
    assert_eq!(
        unzipped(&download(&server, "recordings.zip"), "drawings.ndjson"),
        portraits.read("class/drawings.ndjson").as_bytes()
    );

    let count = || server.admin("GET /default/training", "")["recordings"].take();
    assert_eq!(server.administer("DELETE /default/recordings", "").0, 422);
    server.admin("DELETE /default/recordings?id=1", "");
    server.admin("DELETE /default/photos?photo=portrait-003.png", "");
    assert_eq!(count(), 1);
    server.admin("DELETE /default/recordings?all=true", "");
    assert_eq!(count(), 0);
}

#[test]
fn deleting_a_photo_takes_it_out_of_a_stopped_job_and_the_users_own_files_are_left() {
    let portraits = Portraits::new(21, 12);
    fs::create_dir_all(portraits.path("data/sketchless-jobs/mine")).unwrap();
    let server = portraits.start("serve photos --data data --framing photo --device cpu");
    server.admin("POST /default/training", "{}");
    let copies = |job: usize| {
        fs::read_dir(portraits.path(format!("data/sketchless-jobs/{job}/inputs/photos")))
            .map_or(0, Iterator::count)
    };
    wait_until("it has its copies", || copies(1) == 12);
    server.admin("POST /default/training/stop", "");
    server.admin("DELETE /default/photos?photo=portrait-001.png", "");
    wait_until("they are gone", || copies(1) == 0);
    server.admin("POST /default/training/resume", "");
    wait_until("it has begun afresh", || copies(2) == 11);
    fs::remove_file(portraits.path("photos/portrait-002.png")).unwrap();
    wait_until("a file that was taken out has left it too", || {
        copies(2) == 0 && copies(3) == 10
    });
    drop(server);
    portraits.succeed("gallery remove default portrait-003.png --data data");
    assert_eq!(copies(3), 0);
    assert!(portraits.path("data/sketchless-jobs/mine").exists());
}
