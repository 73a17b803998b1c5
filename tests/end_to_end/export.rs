//! What `export` writes, and what it refuses.

use std::fs;
use std::io::Cursor;

use serde_json::{Value, json};

use crate::support::{JsonExt, Portraits, assert_contains, screenshot_of_marks, stderr_of};

/// The JSON in one of a lesson's script elements.
fn embedded(page: &str, id: &str) -> Value {
    let (_, rest) = page.split_once(&format!(r#"id="{id}">"#)).unwrap();
    rest.split_once("</script>").unwrap().0.parse().unwrap()
}

fn face_count(page: &str) -> usize {
    page.matches(r#"id="face-"#).count()
}

#[test]
fn a_gallery_is_exported_as_curated_with_no_name_key_or_deleted_face() {
    let portraits = Portraits::new(0, 5);
    portraits.write("photos/Zoe Okafor.png", portraits.side_by_side(&[3, 4]));
    portraits.write("photos/marks.png", screenshot_of_marks());
    let server = portraits.start("serve photos --data data");
    server.set_caption("portrait-001.png", "Ada </script><script>alert(1)</script>");
    let removed = [("portrait-002.png", 0), ("Zoe%20Okafor.png", 1)].map(|(photo, face)| {
        let (_, found) = crate::support::server::outcome(
            server.get(&format!("/api/v1/portrait?photo={photo}&face={face}")),
        );
        found["thumbnail"]
            .text()
            .rsplit('/')
            .next()
            .unwrap()
            .to_owned()
    });
    let export = |flags: &str| {
        portraits.succeed(&format!(
            "export --data data --out lesson.html --force {flags}"
        ));
        portraits.read("lesson.html")
    };
    let whole = export("photos");
    assert!(face_count(&whole) == 7 && removed.iter().all(|id| whole.contains(id)));

    server.admin("DELETE /default/photos?photo=portrait-002.png", "");
    server.admin("DELETE /default/faces?photo=Zoe%20Okafor.png&face=1", "");
    let page = export("--gallery default");
    assert_eq!(face_count(&page), 5);
    let (folder, id) = (
        portraits.path(""),
        server.portrait("portrait-001.png")["id"].clone(),
    );
    let secrets = [
        "Zoe Okafor",
        "portrait-00",
        "Ada <",
        "Ada \\",
        server.key(),
        id.text(),
        folder.to_str().unwrap(),
    ];
    for secret in secrets
        .into_iter()
        .chain(removed.iter().map(String::as_str))
    {
        assert!(!page.contains(secret), "{secret}");
    }

    let photos = embedded(&export("--gallery default --captions"), "photos");
    let captions = Vec::from_iter(
        photos
            .as_array()
            .unwrap()
            .iter()
            .filter_map(|it| it["caption"].as_str()),
    );
    assert_eq!(captions, ["Ada </script><script>alert(1)</script>"]);
    // The folder's files still show the deleted faces.
    assert_contains(
        &portraits.fail("export photos --data data --out other.html"),
        &["--gallery"],
    );
}

#[test]
fn it_warns_first_and_overwrites_nothing_unasked() {
    let portraits = Portraits::new(0, 3);
    portraits.write("photos/marks.png", screenshot_of_marks());
    let said = stderr_of(&mut portraits.run("export photos --data data --out lesson.html"));
    assert!(
        said.starts_with("Whoever has this lesson has its faces. It cannot be recalled"),
        "{said}"
    );
    assert_contains(&said, &["Left out marks.png"]);

    portraits.write("mine.html", "my own work");
    assert_contains(&portraits.fail("export --out mine.html"), &["--force"]);
    assert_contains(&portraits.fail("export --out mine.html/"), &["is a file"]);
    assert_contains(
        &portraits.fail("export --out photos/ --force"),
        &["holds other files"],
    );
    assert_eq!(portraits.read("mine.html"), "my own work");

    let faces = || fs::read_dir(portraits.path("site/faces")).unwrap().count();
    portraits.succeed("export --sample-size 4 --out site/");
    assert_contains(
        &portraits.fail("export --sample-size 2 --out site/"),
        &["--force"],
    );
    assert_eq!(
        (faces(), face_count(&portraits.read("site/index.html"))),
        (4, 0)
    );
    portraits.succeed("export --sample-size 2 --out site/ --force");
    assert_eq!(faces(), 2);
}

#[test]
fn what_cannot_be_a_lesson_is_refused_with_what_to_do() {
    let portraits = Portraits::new(0, 1);
    for (flags, words) in [
        ("--out a.html --model hog", "cannot run in a browser"),
        ("--out a.html --model large", "cannot run in a browser"),
        ("--out a.html --sample-size 2001", "export to a folder"),
        (
            "--out a.html --sample-size 1 --portrait nobody.png",
            "nobody.png",
        ),
        ("--out a.html --memory 0", "1 to 600 seconds"),
        ("--out a.zip --mode search --portrait a.png", "for Practice"),
        ("--out a.pdf", ".zip"),
        ("--out gone/a.html", "no folder gone"),
        ("--out a.zip --maker", ".html"),
    ] {
        assert_contains(&portraits.fail(&format!("export {flags}")), &[words]);
    }
    assert!(!portraits.path("a.html").exists());
}

#[test]
fn a_package_has_a_manifest_in_which_the_title_stays_text() {
    let portraits = Portraits::new(0, 1);
    portraits.succeed("export --sample-size 2 --out lesson.zip --title <Art&Design>");
    let package = fs::read(portraits.path("lesson.zip")).unwrap();
    zip::ZipArchive::new(Cursor::new(package))
        .unwrap()
        .extract(portraits.path("course"))
        .unwrap();
    assert_contains(
        &portraits.read("course/imsmanifest.xml"),
        &[
            "<title>&lt;Art&amp;Design&gt;</title>",
            r#"adlcp:scormtype="sco" href="index.html""#,
            "<schemaversion>1.2<",
        ],
    );
    let settings = embedded(&portraits.read("course/index.html"), "settings");
    assert_eq!(
        [&settings["title"], &settings["isScorm"]],
        [&json!("<Art&Design>"), &json!(true)]
    );
}

#[test]
fn a_released_model_makes_a_lesson_and_the_sample_keeps_within_its_size() {
    let portraits = Portraits::new(0, 1);
    let model = concat!(env!("CARGO_MANIFEST_DIR"), "/format-1-model");
    let old = portraits.json(&format!(
        "export --sample-size 2 --out old.html --model {model}"
    ));
    assert_eq!(old["faces"], 2);
    let sample = portraits.json("export --out lesson.html");
    assert!(
        sample["faces"] == 200 && sample["bytes"].number() < 12e6,
        "{sample}"
    );
}
