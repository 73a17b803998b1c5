//! A store of format 1 opens whole.
//!
//! `format-1-store` was written by the last build of that format, from generated portraits in
//! /srv/class, with `format-1-model` and face framing. 001.jpg and 003.jpg have captions, 003.jpg
//! has a recorded drawing, 002.jpg is deleted, and one face of group.jpg is removed. The gallery
//! `trip` has two uploads. Neither marks.png nor the upload chart.png has a face.

use std::fs;
use std::path::Path;
use std::process::Command;

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::decisions::exported;
use crate::support::server::{A_LINE, Server, outcome};
use crate::support::{
    JsonExt, Portraits, json_of, photo_names, retagged, sketchless, succeed, wait_until,
};

const FIXTURES: &str = env!("CARGO_MANIFEST_DIR");
const PRINTED_KEY: &str = "kZmqvnRNv3TYncRrFA2YFRa_6";
const TRIP_KEY: &str = "kRhDRbc--xUESllCVwGjy2DUM";

fn copy_of_fixture() -> TempDir {
    let copy = tempfile::tempdir().unwrap();
    let fixture = Path::new(FIXTURES).join("format-1-store/.");
    succeed(Command::new("cp").arg("-R").arg(fixture).arg(copy.path()));
    copy
}

fn serve(copy: &TempDir, has_same_model: bool) -> Server {
    let mut serve = sketchless();
    serve.current_dir(copy.path());
    serve.args(["serve", "photos", "--data", "data", "--framing", "face"]);
    if has_same_model {
        serve.args(["--model", &format!("{FIXTURES}/format-1-model")]);
    }
    Server::start(&mut serve)
}

/// Each photo's name, caption and number of faces.
fn listed(server: &Server, gallery: &str) -> Value {
    let photos = server.admin(&format!("GET /{gallery}/photos"), "");
    let brief = |it: &Value| json!([it["photo"], it["caption"], it["faces"].items().len()]);
    photos.items().map(brief).collect()
}

fn left_out(server: &Server) -> Value {
    let listed = server.admin("GET /default/left-out", "");
    let photos = listed["photos"].items();
    photos
        .map(|it| json!([it["photo"], it["reason"]]))
        .collect()
}

#[test]
fn everything_in_a_store_of_format_1_is_kept_under_its_own_model_and_under_another() {
    for has_same_model in [true, false] {
        let copy = copy_of_fixture();
        let server = serve(&copy, has_same_model);
        wait_until("the uploads are indexed", || {
            server.photos_in("trip").len() == 2
        });
        assert_eq!(server.admin("GET", "").items().len(), 2);
        assert_eq!(
            listed(&server, "default"),
            json!([
                ["001.jpg", "Ada", 1],
                ["003.jpg", "Grace", 1],
                ["004.jpg", null, 1],
                ["group.jpg", null, 1]
            ])
        );
        assert_eq!(
            listed(&server, "trip"),
            json!([["chart.png", null, 1], ["upload.jpg", "Alan", 1]])
        );
        assert_eq!(
            left_out(&server),
            json!([["marks.png", "no_face"], ["002.jpg", "deleted"]])
        );
        assert_eq!(exported(&server), [(3, "003.jpg".into())]);

        assert!(!server.link.contains(PRINTED_KEY));
        for (query, name) in [
            (format!("key={PRINTED_KEY}"), "001.jpg"),
            (format!("key={TRIP_KEY}&gallery=trip"), "upload.jpg"),
        ] {
            let (status, found) = server.search_with(&query, A_LINE);
            assert_eq!(status, 200, "{found}");
            assert!(photo_names(&found).contains(&name), "{found}");
        }
    }
}

#[test]
fn decisions_of_format_1_follow_files_that_were_renumbered_or_retagged_before_the_upgrade() {
    let copy = copy_of_fixture();
    let path = |name: &str| copy.path().join("photos").join(name);
    for (from, to) in [("002.jpg", "005.jpg"), ("003.jpg", "002.jpg")] {
        fs::rename(path(from), path(to)).unwrap();
    }
    let ada = fs::read(path("001.jpg")).unwrap();
    fs::write(path("000.jpg"), retagged(&ada, 1)).unwrap();
    fs::remove_file(path("001.jpg")).unwrap();

    let server = serve(&copy, true);
    assert_eq!(
        listed(&server, "default"),
        json!([
            ["000.jpg", "Ada", 1],
            ["002.jpg", "Grace", 1],
            ["004.jpg", null, 1],
            ["group.jpg", null, 1]
        ])
    );
    assert_eq!(left_out(&server)[1], json!(["005.jpg", "deleted"]));
    assert_eq!(exported(&server), [(3, "002.jpg".into())]);
}

#[test]
fn a_new_file_under_a_deleted_name_is_hidden_only_until_the_deleted_photo_turns_up() {
    let copy = copy_of_fixture();
    let path = |name: &str| copy.path().join("photos").join(name);
    fs::rename(path("002.jpg"), path(".away")).unwrap();
    fs::write(path("002.jpg"), Portraits::new(1, 1).photo(0)).unwrap();
    let server = serve(&copy, true);
    let is_shown = |name: &str| server.photos_in("default").contains(&name.into());
    assert!(!is_shown("002.jpg"));
    fs::rename(path(".away"), path("005.jpg")).unwrap();
    wait_until("the new pupil is shown", || is_shown("002.jpg"));
    assert!(!is_shown("005.jpg"));
}

#[test]
fn a_command_upgrades_the_store_without_a_server() {
    let copy = copy_of_fixture();
    let mut photos = sketchless();
    photos.current_dir(copy.path());
    let listed = json_of(photos.args(["gallery", "--data", "data", "photos", "trip"]));
    assert_eq!(listed[1]["caption"], "Alan");
}

#[test]
fn a_chosen_model_is_kept_and_embeds_again_when_a_release_frames_faces_differently() {
    let copy = copy_of_fixture();
    // The fixture's model becomes the choice of `trip`, under the id that its release gave it.
    let store = rusqlite::Connection::open(copy.path().join("data/sketchless.db")).unwrap();
    let choose = "UPDATE galleries SET chosen_model = model, chosen_over = model WHERE name = 'trip' RETURNING model";
    let old_id: String = store.query_row(choose, [], |row| row.get(0)).unwrap();
    drop(store);
    let server = serve(&copy, false);
    let model = || {
        outcome(server.get("/api/v1/gallery?gallery=trip")).1["model"]
            .as_str()
            .map(String::from)
    };
    wait_until("it has been embedded again", || {
        model().is_some_and(|id| id != old_id)
    });
    assert!(model().unwrap().starts_with(&old_id));
    assert_eq!(server.photos_in("trip").len(), 2);
}
