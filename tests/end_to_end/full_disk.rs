//! A data folder on a small file system that really is full.

use std::fs;

use crate::support::disk::{Mounts, fill_up, holds};
use crate::support::server::Server;
use crate::support::{Portraits, json_of, succeed, wait_until};

const SERVE: &str = "serve photos --data disk/data";

fn with_disk(portraits: &Portraits) -> Mounts {
    let mounts = Mounts::new();
    mounts.shell(
        &portraits.path(""),
        "mkdir disk && mount -t tmpfs -o size=40m none disk",
    );
    mounts
}

#[test]
fn taking_away_works_on_a_full_disk_and_adding_is_refused() {
    let (portraits, uploads) = (Portraits::new(0, 4), Portraits::new(1, 40));
    let mounts = with_disk(&portraits);
    let run = |arguments: &str| mounts.sketchless(&portraits.path(""), arguments);
    let [data, filler] =
        ["disk/data", "disk/filler"].map(|name| mounts.within(&portraits.path(name)));
    let server = Server::start(&mut run(SERVE));
    server.admin("POST", r#"{"name": "class"}"#);
    let large = [
        uploads.photo(0),
        (0..3_000_000u32).map(|at| (at % 251) as u8).collect(),
    ]
    .concat();
    server.admin("POST /default/photos?photo=large.png", &large);
    for index in 1..39 {
        server.admin(
            &format!("POST /class/photos?photo={index}.png"),
            uploads.photo(index),
        );
    }
    wait_until("all are indexed", || {
        server.photos_in("class").len() == 38 && server.photos_in("default").len() == 5
    });
    server.record("portrait-004.png", 1);
    let faces = [0, 1, 2].map(|index| server.thumbnail(&server.portrait(&Portraits::name(index))));
    let key = server.key().to_owned();

    fill_up(&filler);
    let (status, error) = server.administer("POST /class/photos?photo=new.png", uploads.photo(39));
    assert!(status == 507 && error["code"] == "cannot_store", "{error}");
    for route in [
        "DELETE /default/keys/2",
        "DELETE /default/photos?photo=portrait-001.png",
        "DELETE /default/photos?photo=.uploads/large.png",
        "DELETE /default/recordings?all=true",
        "DELETE /class",
    ] {
        fill_up(&filler);
        server.admin(route, "");
    }
    assert_eq!(server.status(&format!("/api/v1/gallery?key={key}")), 401);
    fill_up(&filler);
    fs::remove_file(portraits.path("photos/portrait-002.png")).unwrap();
    wait_until("all of it has left the disk", || {
        ![&faces[0], &faces[1], &large, &uploads.photo(7)]
            .iter()
            .any(|file| holds(&data, file))
    });
    drop(server);

    succeed(&mut run("gallery list --data disk/data"));
    fill_up(&filler);
    succeed(&mut run(
        "gallery remove default portrait-003.png --data disk/data",
    ));
    assert!(!holds(&data, &faces[2]));
    fill_up(&filler);
    assert_eq!(
        Server::start(&mut run(SERVE)).photos_in("default"),
        ["portrait-004.png"]
    );
    fs::remove_file(filler).unwrap();
    assert!(succeed(&mut run("doctor --data disk/data --port 0")).contains("is sound"));
}

#[test]
fn a_first_indexing_waits_for_room() {
    let portraits = Portraits::new(0, 30);
    let mounts = with_disk(&portraits);
    let run = |arguments: &str| mounts.sketchless(&portraits.path(""), arguments);
    let filler = mounts.within(&portraits.path("disk/filler"));
    fs::write(&filler, vec![1; 38 << 20]).unwrap();
    let server = Server::launch(&mut run(SERVE));
    wait_until("it waits", || {
        server.admin("GET", "")[0]["problem"]
            .to_string()
            .contains("waits for room")
    });
    assert_eq!(server.status("/healthz"), 200);
    fs::remove_file(filler).unwrap();
    server.wait_until_ready();
    assert_eq!(
        json_of(&mut run("gallery list --data disk/data"))[0]["photos"],
        30
    );
}
