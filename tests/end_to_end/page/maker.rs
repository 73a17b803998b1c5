//! From a teacher's photos to a saved lesson, all in her browser.

use std::process::Command;

use super::lesson::open_offline;
use super::*;
use crate::support::{screenshot_of_marks, succeed};

#[test]
fn photos_become_a_lesson_in_which_one_of_them_is_found() {
    let portraits = Portraits::new(0, 8);
    portraits.write(
        "photos/Class of Zoe.png",
        portraits.side_by_side(&[5, 6, 7]),
    );
    portraits.write("photos/<b>notes.txt", "milk");
    portraits.write("photos/marks.png", screenshot_of_marks());
    succeed(
        Command::new("heif-enc")
            .current_dir(portraits.path("photos"))
            .args(["-q", "90", "-o", "IMG_1.HEIC", "portrait-005.png"]),
    );
    let heic = std::fs::read(portraits.path("photos/IMG_1.HEIC")).unwrap();
    portraits.write("photos/cut.HEIC", &heic[..heic.len() / 2]);
    assert!(portraits.json("export --maker --out maker.html")["bytes"].number() < 30e6);

    let browser = Browser::chromium(WebGpu::NoAdapter);
    browser.go_offline();
    browser.go(&portraits.file_url("maker.html"));
    browser.click("#save-file");
    browser.wait_until("$('#saving').textContent.includes('add some photos first')");
    let names = [
        "cut.HEIC",
        "<b>notes.txt",
        "marks.png",
        "Class of Zoe.png",
        "IMG_1.HEIC",
        "portrait-001.png",
        "portrait-002.png",
    ];
    for batch in [&names[..], &names[6..]] {
        browser.choose_files(&Vec::from_iter(
            batch.iter().map(|name| portraits.path("photos").join(name)),
        ));
        browser.wait_until(
            "$('#reading').textContent.startsWith('Drop more') && $('progress').hidden",
        );
    }
    assert_eq!(browser.texts("#count"), ["6 faces"]);
    let refused = browser.texts("#refused li").join("\n");
    assert_contains(
        &refused,
        &[
            "cut.HEIC: It could not be read",
            "<b>notes.txt: It could not",
            "marks.png: No face",
        ],
    );

    browser.type_into("#faces [title='IMG_1.HEIC'] > input", "Ada </script>");
    for name in ["portrait-002.png", "portrait-001.png"] {
        browser.click(&format!("#faces [title='{name}'] .remove"));
    }
    browser.click("#put-back");
    browser.choose_files(&[portraits.path("photos/portrait-002.png")]);
    browser.wait_until("$('#refused').textContent.includes('portrait-002.png: The face that you removed stays out')");
    browser.type_into("#title", "Year 7");
    browser.screenshot("maker");
    assert_accessible(&browser);
    browser.click("#try");
    browser.wait_for("#trial iframe");
    browser.enter_frame(0);
    browser.wait_until("$$('#photos li').length === 5");
    browser.leave_frame();
    browser.screenshot("maker-trial");
    browser.click("#trial header button");
    browser.click("#save-package");
    assert!(
        zip::ZipArchive::new(std::io::Cursor::new(browser.downloaded("lesson.zip")))
            .unwrap()
            .by_name("imsmanifest.xml")
            .is_ok()
    );
    browser.click("#save-file");
    browser.wait_until("$('#saving').textContent.includes('lesson.html')");
    let warns = "!dispatchEvent(new Event('beforeunload', { cancelable: true }))";
    assert_eq!(browser.value(warns), false);
    browser.type_into("#memory", "5");
    assert_eq!(browser.value(warns), true);
    portraits.write("lesson.html", browser.downloaded("lesson.html"));
    let page = portraits.read("lesson.html");
    assert!(
        ["Class of Zoe", "IMG_1", "portrait-00"]
            .iter()
            .all(|name| !page.contains(name))
    );

    let browser = open_offline(&portraits.file_url("lesson.html"));
    draw_exactly(&browser, &portrait(4));
    assert_eq!(settled_matches(&browser).len(), 5);
    assert_eq!(
        browser.value("[document.title, probe.detail().matches[0].caption]"),
        json!(["Year 7", "Ada </script>"])
    );
}
