//! What lasts, and what goes for good.

use std::fs;
use std::process::Command;

use serde_json::{Value, json};

use crate::stream::last_message;
use crate::support::disk::holds;
use crate::support::server::{A_LINE, ADMIN_KEY, Server, agent, outcome};
use crate::support::{JsonExt, Portraits, assert_contains, fail, json_of, succeed, wait_until};

fn names(range: std::ops::Range<usize>) -> Vec<String> {
    range.map(Portraits::name).collect()
}

pub fn assert_sound(portraits: &Portraits) {
    assert!(
        portraits
            .succeed("doctor --data data --port 0")
            .contains("is sound")
    );
}

#[test]
fn a_restart_embeds_only_what_changed_and_a_second_server_is_refused() {
    let portraits = Portraits::new(0, 6);
    let serve = || portraits.run("serve photos --data data --port 0");
    let server = Server::start(&mut serve());
    let before = server.post_search(A_LINE);
    assert!(server.log().contains("embedded=6"));
    assert!(fail(&mut serve()).contains("another server is using the data folder"));
    assert!(
        portraits
            .fail("gallery delete default --data data")
            .contains("being served")
    );
    drop(server);

    succeed(Command::new("touch").arg(portraits.path("photos/portrait-001.png")));
    let server = Server::start(&mut serve());
    assert!(server.log().contains("embedded=0") && server.post_search(A_LINE) == before);
    drop(server);
    portraits.rename("portrait-002.png", "moved.png");
    portraits.write("photos/new.png", Portraits::new(1, 1).photo(0));
    assert!(Server::start(&mut serve()).log().contains("embedded=1"));
}

#[test]
fn a_folder_that_was_served_before_answers_nothing_and_its_key_opens_no_other() {
    let portraits = Portraits::new(7, 2);
    let server = portraits.start("serve photos --data data");
    let (key, (_, found)) = (server.new_key("default"), server.post_search(A_LINE));
    drop(server);
    let server = portraits.start("serve --sample-size 1 --data data");
    assert_eq!(
        (server.photos_in("default"), server.photos_in("photos")),
        (names(0..1), Vec::new())
    );
    for path in [
        "api/v1/gallery",
        "api/v1/gallery?gallery=photos",
        found["matches"][0]["thumbnail"].text(),
    ] {
        let joint = if path.contains('?') { '&' } else { '?' };
        let status = server.status(&format!("/{path}{joint}key={key}"));
        assert!((400..500).contains(&status), "{path}");
    }
}

#[test]
fn the_old_model_answers_until_the_new_one_has_seen_every_photo() {
    let portraits = Portraits::new(0, 120);
    let old = portraits
        .start("serve photos --data data --model hog")
        .post_search(A_LINE)
        .1;
    let server = Server::launch(&mut portraits.run("serve photos --data data"));
    let (mut stream, mut answers) = (server.open_stream(), Vec::new());
    wait_until("the new model is ready", || {
        let is_ready = server.status("/readyz") == 200;
        answers.push(server.post_search(A_LINE).1);
        is_ready
    });
    answers.dedup();
    assert!(
        answers.len() == 2 && answers[0] == old,
        "{} answers",
        answers.len()
    );
    assert_eq!(answers[1]["embedding"].items().len(), 256);
    assert_eq!(server.photos_in("default").len(), 120);
    // The new model's frames have another size, so the server has closed the stream.
    assert!(last_message(&mut stream).contains("model has changed"));
}

#[test]
fn kill_9_at_any_moment_loses_nothing_that_was_acknowledged() {
    let (portraits, uploads) = (Portraits::new(0, 60), Portraits::new(1, 40));
    let serve = || portraits.run("serve photos --data data");
    portraits.succeed("gallery create class --data data");
    let mut acknowledged = 0;
    for delay_ms in [0, 3, 11, 29, 67, 131] {
        let server = Server::launch(&mut serve());
        let upload = |index: usize| {
            let name = Portraits::name(index);
            let path = format!("/api/v1/admin/galleries/class/photos?photo={name}");
            let request = agent().post(server.url(&path));
            let request = request.header("authorization", format!("Bearer {ADMIN_KEY}"));
            request
                .send(uploads.photo(index))
                .is_ok_and(|response| response.status() == 201)
        };
        assert!(upload(acknowledged));
        let (seconds, id) = (f64::from(delay_ms) / 1e3, server.process.0.id());
        let kill = format!("sleep {seconds}; kill -9 {id}");
        let mut killing = Command::new("sh").args(["-c", &kill]).spawn().unwrap();
        let more = acknowledged + 1..acknowledged + 6;
        acknowledged += 1 + more.take_while(|&index| upload(index)).count();
        killing.wait().unwrap();
    }
    assert_sound(&portraits);
    let server = Server::start(&mut serve());
    wait_until("the uploads are indexed", || {
        server
            .photos_in("class")
            .starts_with(&names(0..acknowledged))
    });
    assert_eq!(server.photos_in("default"), names(0..60));
}

#[test]
fn a_deleted_photo_leaves_no_trace_and_does_not_come_back() {
    let (portraits, upload) = (Portraits::new(0, 3), Portraits::new(1, 1).photo(0));
    portraits.copy("photos/portrait-001.png", "photos/z-copy.png");
    let serve = || portraits.run("serve photos --data data");
    let server = Server::start(&mut serve());
    assert_eq!(
        server.admin("POST /default/photos?photo=up.png", &upload)["photo"],
        ".uploads/up.png"
    );
    wait_until("it is indexed", || server.photos_in("default").len() == 4);
    let is_on_disk = |file: &[u8]| holds(&portraits.path("data"), file);
    for photo in ["portrait-001.png", ".uploads/up.png"] {
        let (_, portrait) = outcome(server.get(&format!("/api/v1/portrait?photo={photo}")));
        let path = format!("/{}", portrait["thumbnail"].text());
        let thumbnail = server.get(&path).body_mut().read_to_vec().unwrap();
        assert!(is_on_disk(&thumbnail) && is_on_disk(&upload));
        server.admin(&format!("DELETE /default/photos?photo={photo}"), "");
        assert!(!is_on_disk(&thumbnail) && server.status(&path) == 404);
    }
    assert!(!is_on_disk(&upload) && server.photos_in("default") == names(1..3));
    drop(server);

    portraits.rename("z-copy.png", "renamed.png");
    portraits.write(
        "photos/portrait-001.png",
        [portraits.photo(0), b"new tags".into()].concat(),
    );
    let server = Server::start(&mut serve());
    assert_eq!(server.photos_in("default"), names(1..3));
    drop(server);
    portraits.rename("portrait-001.png", "portrait-000.png");
    let server = Server::start(&mut serve());
    assert_eq!(server.photos_in("default"), names(1..3));

    let thumbnail = server.thumbnail(&server.portrait("portrait-003.png"));
    fs::remove_file(portraits.path("photos/portrait-003.png")).unwrap();
    wait_until("a removed file's face has left the disk", || {
        !is_on_disk(&thumbnail)
    });
    server.admin("POST /default/restore?photo=portrait-000.png", "");
    wait_until("it is back, as is its copy with the old tags", || {
        server.photos_in("default") == ["portrait-000.png", "portrait-002.png", "renamed.png"]
    });
}

#[test]
fn the_gallery_command_manages_a_running_server_and_a_backup_restores_it() {
    let portraits = Portraits::new(0, 4);
    let gallery = |arguments: &str| portraits.run(&format!("gallery --data data {arguments}"));
    assert!(fail(&mut gallery("list")).contains("holds no store"));
    let server = portraits.start("serve --sample-size 1 --data data");
    portraits.write("pair.png", portraits.side_by_side(&[0, 1]));
    portraits.write("portrait-001.png", portraits.photo(3));
    succeed(&mut gallery("create art photos"));
    succeed(&mut gallery("create loose"));
    for (arguments, words) in [
        ("create ART", "exists already"),
        ("create a/b", "none of"),
        ("create b nowhere", "cannot open the photo folder"),
        ("photos none", "no gallery named"),
        ("remove loose none.png", "no photo"),
        (
            "add loose pairs.csv pair.png photos/portrait-001.png portrait-001.png pair.png",
            "1 of 5 files were not added",
        ),
    ] {
        assert!(fail(&mut gallery(arguments)).contains(words), "{arguments}");
    }
    let loose = ["pair.png", "portrait-001 (2).png", "portrait-001.png"];
    wait_until("both are indexed", || {
        server.photos_in("art") == names(0..4) && server.photos_in("loose") == loose
    });
    succeed(&mut gallery("caption loose pair.png Twins"));
    succeed(&mut gallery("remove loose pair.png --face 0"));
    let key = succeed(&mut gallery("key loose course"));
    let parameters = format!("gallery=loose&key={}", key.trim());
    let found = |server: &Server| server.search_with(&parameters, A_LINE).1;
    let is_tidied = |found: &Value| found["caption"] == "Twins" && found["face"] == 1;
    wait_until("the server has noticed", || {
        server.status("/api/v1/portrait?gallery=loose&photo=pair.png") == 422
            && found(&server)["matches"].items().any(is_tidied)
    });

    let before = found(&server);
    succeed(&mut gallery("backup copy"));
    assert!(fail(&mut gallery("backup copy")).contains("holds a store already"));
    succeed(&mut gallery("delete loose"));
    assert_eq!(found(&server)["code"], "bad_key");
    let listed: Vec<_> = json_of(&mut gallery("list"))
        .items()
        .map(|it| json!([it["name"], it["photos"]]))
        .collect();
    assert_eq!(listed, [json!(["sample", 1]), json!(["art", 4])]);

    fs::rename(portraits.path("photos"), portraits.path("moved")).unwrap();
    portraits.succeed("gallery move art moved --data copy");
    let restored = portraits.start("serve --sample-size 1 --data copy");
    wait_until("it answers as before", || {
        found(&restored) == before && restored.photos_in("art") == names(0..4)
    });
}

#[test]
fn a_deletion_does_not_wait_for_a_backup_and_leaves_the_log_when_that_ends() {
    let portraits = Portraits::new(0, 3);
    let server = portraits.start("serve photos --data data");
    let face = server.thumbnail(&server.portrait("portrait-001.png"));
    let backup = rusqlite::Connection::open(portraits.path("data/sketchless.db")).unwrap();
    backup
        .execute_batch("BEGIN; CREATE TEMP TABLE copy AS SELECT * FROM thumbnails")
        .unwrap();
    let began = std::time::Instant::now();
    server.admin("DELETE /default/photos?photo=portrait-001.png", "");
    // Waiting for the reader would take the store's whole patience of a minute.
    assert!(began.elapsed().as_secs() < 45 && server.photos_in("default") == names(1..3));
    backup.execute_batch("COMMIT").unwrap();
    wait_until("the face has left the disk", || {
        !holds(&portraits.path("data"), &face)
    });
}

#[test]
fn the_faces_of_a_folder_that_is_no_longer_served_lapse_and_its_decisions_do_not() {
    let portraits = Portraits::new(7, 3);
    let server = portraits.start("serve photos --data data");
    let face = server.thumbnail(&server.portrait("portrait-001.png"));
    server.set_caption("portrait-001.png", "Ada");
    server.record("portrait-001.png", 1);
    server.admin("DELETE /default/photos?photo=portrait-002.png", "");
    drop(server);
    drop(portraits.start("serve --sample-size 1 --data data"));
    let is_kept_after = |days: u32| {
        let store = rusqlite::Connection::open(portraits.path("data/sketchless.db")).unwrap();
        let sql = "UPDATE galleries SET served_at = unixepoch() - ? * 86400";
        store.execute(sql, [days]).unwrap();
        drop(store);
        portraits.succeed("gallery list --data data");
        holds(&portraits.path("data"), &face)
    };
    assert!(is_kept_after(29) && !is_kept_after(31));

    let server = portraits.start("serve photos --data data");
    assert_eq!(
        server.photos_in("default"),
        ["portrait-001.png", "portrait-003.png"]
    );
    assert_eq!(server.portrait("portrait-001.png")["caption"], "Ada");
    wait_until("its recording has its portrait again", || {
        crate::decisions::exported(&server).len() == 1
    });
}

#[test]
fn deleting_a_gallery_asks_before_it_destroys_recordings_and_says_what_went() {
    let portraits = Portraits::new(0, 1);
    portraits
        .start("serve photos --data data")
        .record("portrait-001.png", 1);
    let refusal = portraits.fail("gallery delete photos --data data");
    assert_contains(&refusal, &["1 recorded drawing", "--yes"]);
    let said = portraits.succeed("gallery delete photos --data data --yes");
    assert!(said.starts_with("Deleted the gallery photos") && said.contains("1 recorded drawing"));
    assert_eq!(portraits.json("gallery list --data data"), json!([]));
}
