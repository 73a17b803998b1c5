//! Saving a drawing, and opening files that are sound, broken or slow.

use super::*;
use crate::sketch_files::drop_file;
use crate::support::encoded;

#[test]
fn what_is_saved_opens_as_it_was_drawn_and_finds_the_same_photos() {
    let server = Server::of_sample(20);
    let browser = open(&server, WebGpu::NoAdapter);
    let pen = json!({"pointerType": "pen", "pressure": 0.75});
    browser.run(
        "probe.drawExactly(...arguments)",
        &[json!(portrait(4)), pen],
    );
    browser.draw(&vec![[0.9, 0.1]]);
    let drawn = browser.value("element.getDrawing()");
    assert_eq!(drawn["drawing"][0][3][0], 0.75);
    for format in ["png", "svg", "json"] {
        browser.click("#show-menu");
        browser.screenshot("menu");
        browser.click(&format!("#save-{format}"));
        let name = format!("drawing.{format}");
        let file = browser.downloaded(&name);
        assert_eq!(
            server.post("/api/v1/search", &file).1,
            server.search(&drawn)
        );

        browser.execute("element.startAgain()");
        browser.wait_for(GALLERY);
        drop_file(&browser, &name, &file);
        settled_matches(&browser);
        assert_eq!(browser.value("element.getDrawing()"), drawn, "{format}");
    }

    // Without its strokes, the picture is still a sketch of the same face.
    let picture = image::load_from_memory(&browser.downloaded("drawing.png")).unwrap();
    let (_, traced) = server.post(
        "/api/v1/search?k=3",
        &encoded(picture, image::ImageFormat::Png),
    );
    assert!(crate::support::photo_names(&traced).contains(&&*Portraits::name(4)));
}

#[test]
fn a_broken_file_gets_a_plain_message_and_leaves_the_drawing() {
    let server = Server::of_sample(1);
    let browser = open(&server, WebGpu::NoAdapter);
    browser.draw(&level_line(0.5));
    let png = Portraits::new(0, 1).photo(0);
    for (name, file, why) in [
        (
            "cut.json",
            &br#"{"size": 9, "drawing": [[[1"#[..],
            "it is damaged, or is not a drawing",
        ),
        (
            "other.json",
            b"[1, 2]",
            "it is damaged, or is not a drawing",
        ),
        ("cut.png", &png[..png.len() / 2], "the picture is damaged"),
        ("cut.svg", b"<svg><path d=", "the SVG cannot be read"),
    ] {
        drop_file(&browser, name, file);
        browser.wait_until(&format!("$('#problem').textContent.startsWith('{name}')"));
        assert_eq!(
            browser.texts("#problem"),
            [format!("{name} could not be opened: {why}.")]
        );
    }
    assert_eq!(strokes(&browser).len(), 1);
}

#[test]
fn opening_a_picture_while_the_server_hangs_can_be_cancelled_and_has_a_time_limit() {
    let server = Server::of_sample(1);
    let browser = open(&server, WebGpu::NoAdapter);
    browser.devtools(
        "Fetch.enable",
        json!({"patterns": [{"urlPattern": "*/trace*"}]}),
    );
    let png = Portraits::new(0, 1).photo(0);
    let hurry = "const { setTimeout } = window; window.setTimeout = (act, ms) => setTimeout(act, Math.min(ms, 3000))";
    for way_out in ["cancel", "start again", "wait"] {
        if way_out == "wait" {
            browser.execute(hurry);
        }
        drop_file(&browser, "scan.png", &png);
        assert_eq!(browser.texts("#opening p"), ["Opening scan.png…"]);
        match way_out {
            "cancel" => browser.tap("#opening button"),
            "start again" => ["#again", "#confirm"]
                .into_iter()
                .for_each(|it| browser.tap(it)),
            _ => browser.wait_until("$('#problem').textContent.includes('took too long')"),
        }
        browser.wait_for("#opening[hidden]");
        browser.draw(&level_line(0.2));
        assert!(is_inked(&browser, [0.5, 0.2]), "{way_out}");
        browser.execute("element.clear()");
    }
}
