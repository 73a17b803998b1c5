use image::imageops::{self, FilterType};
use image::{GrayImage, ImageFormat, Luma, LumaA};
use serde_json::{Value, json};

use crate::page::{open, settled_matches};
use crate::support::browser::{Browser, WebGpu};
use crate::support::server::Server;
use crate::support::{JsonExt, Portraits, encoded, parse_drawing, photo_names};

/// Small and off-centre, in pencil on grainy grey paper. The paper lies askew on a dark table,
/// under a lamp, with the phone's own shadow across it.
fn phone_picture(sketch: &GrayImage) -> Vec<u8> {
    let sketch = imageops::resize(sketch, 700, 700, FilterType::Triangle);
    let picture = GrayImage::from_fn(1500, 2000, |x, y| {
        let grain = ((x * 7919 + y * y * 31 + x * y) % 17) as f32 - 8.0;
        let (across, down) = (x as f32 + y as f32 * 0.04, y as f32 - x as f32 * 0.04);
        if !(140.0..1440.0).contains(&across) || !(90.0..1850.0).contains(&down) {
            return Luma([(45.0 + grain * 2.0) as u8]);
        }
        let ink = sketch.get_pixel_checked(x.wrapping_sub(250), y.wrapping_sub(900));
        let paper = 0.45 + 0.55 * f32::from(ink.map_or(255, |ink| ink[0])) / 255.0;
        let shadow = 1.0 - 0.4 * ((across + down * 0.5 - 1200.0) / 30.0).clamp(0.0, 1.0);
        Luma([(paper * shadow * (200.0 - down * 0.02) + grain) as u8])
    });
    encoded(picture, ImageFormat::Jpeg)
}

fn transparent(sketch: &GrayImage, ink: u8) -> Vec<u8> {
    let sketch = imageops::resize(sketch, 1500, 1500, FilterType::Nearest);
    // Programs leave black under what is clear.
    let pixel = |x, y| match 255 - sketch[(x, y)][0] {
        0 => LumaA([0, 0]),
        opacity => LumaA([ink, opacity]),
    };
    let picture = image::ImageBuffer::from_fn(sketch.width(), sketch.height(), pixel);
    encoded(picture, ImageFormat::Png)
}

/// Hairlines in a corner of an A4 page.
fn svg(drawing: &Value) -> Vec<u8> {
    let strokes = parse_drawing(drawing).strokes;
    let line = |stroke: &Vec<[f32; 2]>| {
        let points: String = stroke.iter().map(|[x, y]| format!("{x},{y} ")).collect();
        format!(r#"<polyline points="{points}"/>"#)
    };
    let lines: String = strokes.iter().map(line).collect();
    format!(
        r#"<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 210 297">
        <g transform="translate(90 20) scale(110)" fill="none" stroke="navy" stroke-width="0.0005">{lines}</g></svg>"#
    )
    .into()
}

fn sketch_of(portraits: &Portraits, index: usize) -> GrayImage {
    let file = portraits.path("sketches").join(Portraits::name(index));
    image::open(file).unwrap().into_luma8()
}

#[test]
fn every_kind_of_sketch_file_finds_its_photo() {
    let portraits = Portraits::new(0, 30);
    let server = Server::of_folder(&portraits.path("photos"));
    for index in [2, 4, 9] {
        let sketch = sketch_of(&portraits, index);
        let mut chalk = sketch.clone();
        imageops::invert(&mut chalk);
        for (kind, file) in [
            ("phone", phone_picture(&sketch)),
            ("black on nothing", transparent(&sketch, 0)),
            ("white on nothing", transparent(&sketch, 255)),
            ("chalk", encoded(chalk, ImageFormat::Png)),
            ("svg", svg(&portraits.drawings()[index])),
        ] {
            let (status, response) = server.post("/api/v1/search?k=3", &file);
            assert_eq!(status, 200, "{kind}: {response}");
            let names = photo_names(&response);
            assert!(
                names.len() == 3 && names.contains(&&*Portraits::name(index)),
                "{kind}: {names:?}"
            );
        }
    }
    let file = phone_picture(&sketch_of(&portraits, 0));
    portraits.write("phone.jpg", &file);
    assert_eq!(
        portraits.json("search phone.jpg photos"),
        server.post("/api/v1/search", &file).1
    );
}

/// An SVG whose selector can be matched against its groups in billions of ways, all of which fail.
pub fn endless_svg() -> Vec<u8> {
    let (selector, groups) = ("g ".repeat(30), "<g>".repeat(70) + &"</g>".repeat(70));
    format!("<svg xmlns='http://www.w3.org/2000/svg'><style>a {selector}{{fill:red}}</style>{groups}</svg>").into()
}

#[test]
fn a_file_that_is_no_sketch_is_refused_with_its_cause() {
    let portraits = Portraits::new(0, 1);
    let server = Server::of_sample(1);
    portraits.write("private.svg", svg(&portraits.drawings()[0]));
    let in_svg = |body: String| {
        format!(r#"<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 9 9">{body}</svg>"#)
            .into_bytes()
    };
    let linked = format!(
        r#"<image width="9" height="9" href="{}"/>"#,
        portraits.path("private.svg").display()
    );
    let blank_page = phone_picture(&GrayImage::from_pixel(9, 9, Luma([255])));
    for (file, words) in [
        (blank_page[..blank_page.len() / 2].to_vec(), "cut short"),
        (blank_page, "no lines"),
        (encoded(GrayImage::new(1, 1), ImageFormat::Png), "no lines"),
        (in_svg(linked), "no paths"),
        (in_svg(r#"<path d="M0 0H9V9Z"/>"#.repeat(900)), "1000 times"),
        (
            in_svg(r##"<path id="a" d="M0 0H9V9Z"/><use href="#a"/>"##.into()),
            "clones",
        ),
        (in_svg("<g>".repeat(15_000) + &"</g>".repeat(15_000)), ""),
        (b"\0\0\0\x18ftypheic".to_vec(), "not a drawing"),
        (b"<html>".to_vec(), "SVG"),
        (endless_svg(), "could not be read within 3 seconds"),
    ] {
        for path in ["/api/v1/search", "/api/v1/trace"] {
            let (status, error) = server.post(path, &file);
            assert_eq!(
                (status, &error["code"]),
                (422, &json!("bad_sketch")),
                "{words}"
            );
            assert!(error["error"].text().contains(words), "{error}");
        }
    }
    let (_, error) = server.post("/api/v1/search?k=ten", &svg(&portraits.drawings()[0]));
    assert_eq!(error["code"], "bad_k");
}

#[test]
fn filled_hair_is_traced_and_ruled_lines_are_not() {
    let server = Server::of_sample(1);
    let ruled_page = GrayImage::from_fn(700, 700, |x, y| {
        let out = (x as f32 - 350.0).hypot(y as f32 - 350.0);
        Luma([if out < 120.0 {
            0
        } else if y % 60 < 3 {
            130
        } else {
            255
        }])
    });
    let (_, traced) = server.post("/api/v1/trace", &phone_picture(&ruled_page));
    let disc = parse_drawing(&traced);
    let turns = disc.ink_length() / (0.88 * std::f32::consts::PI);
    let is_within_it = |[x, y]: [f32; 2]| (x - 0.5).hypot(y - 0.5) < 0.5;
    assert!(turns > 0.8 && disc.points().all(is_within_it), "{traced}");
}

pub fn drop_file(browser: &Browser, name: &str, file: &[u8]) {
    let script = "const dataTransfer = new DataTransfer();
        dataTransfer.items.add(new File([new Uint8Array(arguments[1])], arguments[0]));
        const drop = new DragEvent('drop', { dataTransfer, bubbles: true, cancelable: true });
        return $('#canvas').dispatchEvent(drop)";
    let browser_would_open_it = browser.run(script, &[json!(name), json!(file)]);
    assert_eq!(browser_would_open_it, false);
}

#[test]
fn a_dropped_picture_becomes_the_drawing_and_can_be_undone() {
    let portraits = Portraits::new(0, 30);
    let server = Server::of_folder(&portraits.path("photos"));
    let browser = open(&server, WebGpu::NoAdapter);
    browser.draw(&vec![[0.2, 0.2], [0.8, 0.3]]);
    let own = settled_matches(&browser);

    drop_file(&browser, "<b>notes.txt", b"milk and eggs");
    browser.wait_for("#problem:not([hidden])");
    assert!(
        browser.texts("#problem")[0]
            .starts_with("<b>notes.txt could not be opened: it is not a drawing")
    );
    assert_eq!(settled_matches(&browser), own);

    drop_file(
        &browser,
        "phone.jpg",
        &phone_picture(&sketch_of(&portraits, 4)),
    );
    browser.wait_for("#problem[hidden]");
    assert_eq!(settled_matches(&browser)[0], Portraits::name(4));
    browser.screenshot("dropped");
    browser.click("#undo");
    assert_eq!(settled_matches(&browser), own);
}
