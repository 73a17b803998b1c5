//! Photo folders as people have them, and as they change.

use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::symlink;
use std::path::Path;
use std::process::Command;

use image::codecs::jpeg::JpegEncoder;
use image::{DynamicImage, ImageEncoder, ImageFormat, metadata::Orientation};
use serde_json::Value;

use crate::support::disk::Mounts;
use crate::support::server::{A_LINE, Server};
use crate::support::{JsonExt, Portraits, encoded, fail, sketchless, succeed, wait_until};

fn reasons(server: &Server) -> Vec<String> {
    let left_out = server.admin("GET /default/left-out", "");
    let line = |file: &Value| format!("{}: {}", file["file"].text(), file["reason"].text());
    left_out["skipped"].items().map(line).collect()
}

/// Stored on its side or mirrored, with the tag that puts it right, and a place.
fn with_orientation(upright: &DynamicImage, tag: u8) -> Vec<u8> {
    let mut stored = upright.clone();
    let inverse = [1, 2, 3, 4, 5, 8, 7, 6][usize::from(tag) - 1];
    stored.apply_orientation(Orientation::from_exif(inverse).unwrap());
    let exif = [
        &b"II*\0\x08\0\0\0\x01\0\x12\x01\x03\0\x01\0\0\0"[..],
        &[tag, 0, 0, 0, 0, 0, 0, 0],
        b"51.5N 0.1W",
    ];
    let mut jpeg = Vec::new();
    let mut encoder = JpegEncoder::new_with_quality(&mut jpeg, 95);
    encoder.set_exif_metadata(exif.concat()).unwrap();
    stored.write_with_encoder(encoder).unwrap();
    jpeg
}

#[test]
fn one_picture_scores_alike_in_every_format_and_orientation() {
    let portraits = Portraits::new(0, 2);
    let upright = image::load_from_memory(&portraits.photo(0))
        .unwrap()
        .crop_imm(32, 0, 320, 384);
    let folder = portraits.path("formats");
    fs::create_dir(&folder).unwrap();
    for tag in 1..=8 {
        fs::write(
            folder.join(format!("{tag}.JPG")),
            with_orientation(&upright, tag),
        )
        .unwrap();
    }
    for extension in ["png", "webp", "tiff", "bmp", "gif"] {
        upright
            .save(folder.join(format!("plain.{extension}")))
            .unwrap();
    }
    upright.to_rgba16().save(folder.join("deep.png")).unwrap();
    for encode in [
        "-q 90 -o phone.HEIC 1.JPG",
        "-A -q 90 -o web.avif plain.png",
    ] {
        succeed(
            Command::new("heif-enc")
                .current_dir(&folder)
                .args(encode.split(' ')),
        );
    }
    fs::write(folder.join("another.jpg"), portraits.photo(1)).unwrap();

    let server = Server::of_folder(&folder);
    let mut drawing = portraits.drawings().remove(0);
    drawing["k"] = 100.into();
    let found = server.search(&drawing);
    let matches = found["matches"].as_array().unwrap();
    let score = |place: usize| matches[place]["score"].number();
    assert_eq!(
        (matches.len(), &matches[16]["photo"]),
        (17, &"another.jpg".into()),
        "{:?}",
        reasons(&server)
    );
    assert!(
        score(0) - score(15) < 0.04 && score(15) - score(16) > 0.1,
        "{matches:?}"
    );
    for found in matches {
        let is_metadata = |it: &[u8]| it == b"Exif\0" || it == b"51.5N";
        assert!(!server.thumbnail(found).windows(5).any(is_metadata));
    }
    drop(server);

    let without_libheif = Server::start(sketchless().arg("serve").arg(&folder).env("PATH", ""));
    let skipped = reasons(&without_libheif);
    assert!(
        skipped.len() == 2 && skipped.iter().all(|line| line.contains("libheif-examples")),
        "{skipped:?}"
    );
}

fn listing(folder: &Path) -> String {
    succeed(
        Command::new("find")
            .arg(folder)
            .args(["-printf", "%i %s %T@ %C@\n"]),
    )
}

#[test]
fn clutter_is_passed_over_copies_are_shown_once_and_the_rest_is_reported() {
    let (portraits, scratch) = (Portraits::new(0, 4), tempfile::tempdir().unwrap());
    let folder = &scratch.path().join("photos");
    fs::write(scratch.path().join("neighbour.png"), portraits.photo(3)).unwrap();
    let mut vast = encoded(DynamicImage::new_luma8(8, 8), ImageFormat::Jpeg);
    let size = vast
        .windows(2)
        .position(|marker| marker == [0xff, 0xc0])
        .unwrap()
        + 5;
    vast[size..size + 4].copy_from_slice(&[0x2b, 0, 0x2b, 0]);
    let files: [(&[u8], Vec<u8>); 12] = [
        ("2019/Été à 東京/IMG 1.PNG".as_bytes(), portraits.photo(0)),
        (b"copies/again.png", portraits.photo(0)),
        (b"caf\xe9.png", portraits.photo(1)),
        (b"caf\xe8.png", portraits.photo(2)),
        (b"._x.jpg", portraits.photo(3)),
        (b".thumbnails/x.png", portraits.photo(3)),
        (b"@eaDir/x.png", portraits.photo(3)),
        (b"2019/Thumbs.db", vec![1]),
        (b"cut.png", portraits.photo(3)[..900].into()),
        (b"empty.jpg", Vec::new()),
        (b"film.mov", b"\0\0\0\x14ftypqt  ".into()),
        (b"vast.jpg", vast),
    ];
    for (name, bytes) in files {
        let path = folder.join(std::ffi::OsStr::from_bytes(name));
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, bytes).unwrap();
    }
    symlink(folder, folder.join("2019/loop")).unwrap();
    symlink("..", folder.join("up")).unwrap();
    symlink("nowhere", folder.join("dangling.jpg")).unwrap();
    succeed(Command::new("mkfifo").arg(folder.join("pipe.jpg")));
    let before = listing(folder);

    let server = Server::of_folder(folder);
    assert_eq!(
        server.photos_in("default"),
        ["2019/Été à 東京/IMG 1.PNG", "caf%E8.png", "caf%E9.png"]
    );
    let expected = [
        "2019/loop: it links",
        "cut.png: ",
        "dangling.jpg: No such",
        "empty.jpg: the file is empty",
        "film.mov: not a supported",
        "pipe.jpg: it is not an ordinary",
        "up: it links",
        "vast.jpg: it has 11008 × 11008 pixels, and the limit is 120 megapixels",
    ];
    let skipped = reasons(&server);
    assert!(
        skipped.len() == 8
            && skipped
                .iter()
                .zip(expected)
                .all(|(line, start)| line.starts_with(start)),
        "{skipped:?}"
    );
    assert!(expected.iter().all(|line| server.log().contains(line)));
    let mut serve = sketchless();
    serve.arg("serve").arg(folder).arg("--data");
    assert!(fail(serve.arg(folder.join("data"))).contains("never written to"));
    assert_eq!(listing(folder), before);
}

#[test]
fn changes_are_picked_up_and_a_folder_that_vanishes_empties_nothing() {
    let portraits = Portraits::new(0, 5);
    let (folder, away) = (portraits.path("disk"), portraits.path("away"));
    let put = |name: &str, index| fs::write(folder.join(name), portraits.photo(index)).unwrap();
    fs::create_dir(&folder).unwrap();
    ["a.png", "b.png", "c.png"]
        .into_iter()
        .zip(0..)
        .for_each(|(name, index)| put(name, index));
    let serve = || portraits.run("serve disk --data data");
    let server = Server::start(&mut serve());
    let thumbnail_of = |name: &str| server.portrait(name);
    let (a, b) = (thumbnail_of("a.png"), thumbnail_of("b.png"));
    for photo in ["a.png", "c.png"] {
        server.set_caption(photo, photo);
    }

    put("a.png", 3);
    put("new.png", 4);
    fs::remove_file(folder.join("b.png")).unwrap();
    fs::rename(folder.join("c.png"), folder.join("renamed.png")).unwrap();
    let now = ["a.png", "new.png", "renamed.png"];
    wait_until("all are noticed", || {
        server.photos_in("default") == now && thumbnail_of("a.png")["thumbnail"] != a["thumbnail"]
    });
    assert_eq!(
        ["a.png", "renamed.png"].map(|name| thumbnail_of(name)["caption"].clone()),
        [Value::Null, "c.png".into()]
    );
    assert_eq!(server.status(&format!("/{}", b["thumbnail"].text())), 404);

    let problem = || server.admin("GET", "")[0]["problem"].to_string();
    fs::rename(&folder, &away).unwrap();
    wait_until("it is missed", || {
        problem().contains("cannot open the photo folder")
    });
    fs::create_dir(&folder).unwrap();
    wait_until("the bare mount point is seen", || {
        problem().contains("not mounted")
    });
    assert_eq!(server.photos_in("default"), now);
    let answer = server.post_search(A_LINE).1.to_string();
    assert!(!answer.contains(folder.to_str().unwrap()));
    drop(server);
    assert!(fail(&mut serve()).contains("holds no photos"));

    fs::rename(&away, &folder).unwrap();
    let server = Server::start(&mut serve());
    assert!(
        server.photos_in("default") == now && server.log().contains("embedded=0"),
        "{}",
        server.log()
    );
}

#[test]
fn a_subfolder_on_a_disk_that_is_away_is_kept_and_one_that_is_emptied_is_not() {
    let (portraits, mounts) = (Portraits::new(0, 3), Mounts::new());
    let shell = |script| mounts.shell(&portraits.path(""), script);
    shell(
        "mkdir photos/usb photos/left usb && mount -t tmpfs none usb && mount --bind usb photos/usb
           mv photos/portrait-001.png photos/usb && mv photos/portrait-002.png photos/left",
    );
    let server = Server::start(&mut mounts.sketchless(&portraits.path(""), "serve photos"));
    server.record("usb/portrait-001.png", 1);

    shell("umount --lazy photos/usb && rm photos/left/*");
    wait_until("both are noticed", || {
        !reasons(&server).is_empty() && server.photos_in("default").len() < 3
    });
    assert_eq!(
        server.photos_in("default"),
        ["portrait-003.png", "usb/portrait-001.png"]
    );
    assert!(
        reasons(&server)[0].starts_with("usb: ") && reasons(&server)[0].contains("not mounted")
    );
    assert_eq!(server.admin("GET /default/training", "")["recordings"], 1);

    shell("mount --bind usb photos/usb");
    wait_until("it is back", || reasons(&server).is_empty());
    assert_eq!(server.photos_in("default").len(), 2);
}
