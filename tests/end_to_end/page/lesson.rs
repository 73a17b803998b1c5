//! An exported lesson, with no server.

use std::io::Cursor;

use super::admin::signed_in;
use super::*;
use crate::support::site::StaticHost;

const WORDS: &str = "woman, brown bob, glases, no hat, ugly";

pub fn open_offline(url: &str) -> Browser {
    let browser = Browser::chromium(WebGpu::NoAdapter);
    browser.go_offline();
    browser.go(url);
    browser.wait_for("#connection[data-state=live]");
    browser
}

/// Each match's caption and score.
fn ranking(matches: &Value) -> Vec<(&str, f64)> {
    let matches = matches.as_array().unwrap().iter();
    matches
        .map(|it| (it["caption"].text(), it["score"].number()))
        .collect()
}

fn assert_as_the_server(browser: &Browser, server: &Server, mut query: Value) -> Value {
    settled_matches(browser);
    let drawing = browser.value("element.getDrawing()");
    (query["size"], query["drawing"]) = (drawing["size"].clone(), drawing["drawing"].clone());
    let (ours, theirs) = (browser.value("probe.detail()"), server.search(&query));
    assert_eq!(ours["ignoredWords"], theirs["ignored_words"]);
    let (found, expected) = (ranking(&ours["matches"]), ranking(&theirs["matches"]));
    assert_eq!(found.len(), expected.len());
    for ((caption, score), (_, in_its_place)) in found.iter().zip(&expected) {
        let is_same = |it: &(&str, f64)| it.0 == *caption && (it.1 - score).abs() < 1e-3;
        assert!(
            expected.iter().any(is_same) && (score - in_its_place).abs() < 1e-3,
            "{found:?} {expected:?}"
        );
    }
    theirs["matches"].clone()
}

fn finds_what_the_server_finds(open: fn(&str) -> Browser) {
    // More than the sample by which a steered search measures its gallery.
    const PHOTOS: usize = 270;
    let portraits = Portraits::new(0, 1);
    let server = portraits.start(&format!("serve --sample-size {PHOTOS} --data data"));
    (0..PHOTOS)
        .for_each(|index| server.set_caption(&Portraits::name(index), &format!("<b>{index}")));
    portraits.succeed("export --gallery default --captions --data data --out lesson.html");
    let browser = open(&portraits.file_url("lesson.html"));
    browser.wait_for(GALLERY);

    draw_exactly(&browser, &portrait(4)[..3]);
    assert_as_the_server(&browser, &server, json!({}));
    browser.run("element.setWords(arguments[0])", &[json!(WORDS)]);
    assert_as_the_server(&browser, &server, json!({"words": WORDS}));
    browser.execute("$('#choose').click()");
    let mut choices = Vec::new();
    for round in 1..=3 {
        browser.wait_until(&format!(
            "$('#faces[aria-busy=false]') && $('#round').textContent === 'Round {round}'"
        ));
        let shown = assert_as_the_server(
            &browser,
            &server,
            json!({"words": WORDS, "k": 12, "choices": choices}),
        );
        let pick = "$$('#faces button').find(({ ariaLabel }) => ariaLabel === `${arguments[0]} is the closest`).click()";
        browser.run(pick, &[shown[round]["caption"].clone()]);
        choices.push(json!({"closest": shown[round], "among": shown}));
    }
    browser.wait_until("$('#found-pick img')?.naturalWidth > 200");
}

#[test]
fn offline_in_chromium_it_finds_what_the_server_finds() {
    finds_what_the_server_finds(open_offline);
}

#[test]
fn from_a_file_in_webkit_it_finds_what_the_server_finds() {
    finds_what_the_server_finds(Browser::webkit);
}

#[test]
fn every_mode_works_from_one_file_and_from_a_folder_on_a_disk() {
    let portraits = Portraits::new(0, 1);
    for (out, page) in [("lesson.html", "lesson.html"), ("site/", "site/index.html")] {
        portraits.succeed(&format!(
            "export --sample-size 30 --out {out} --title </title><b>Year&7"
        ));
        let browser = open_offline(&portraits.file_url(page));
        assert_eq!(
            browser.value("[document.title, document.querySelector('h1').innerText]"),
            json!(["</title><b>Year&7", "</title><b>Year&7"])
        );
        draw_exactly(&browser, &portrait(4));
        let found = settled_matches(&browser);
        browser.screenshot("lesson");
        assert_accessible(&browser);
        browser.reload();
        assert_eq!(settled_matches(&browser), found);

        browser.click("#to-shadow");
        browser.wait_until(
            "$('#shadow').getContext('2d').getImageData(0, 0, 1024, 1024).data.some(Boolean)",
        );
        browser.screenshot("lesson-shadow");
        browser.click("#to-map");
        browser.wait_until("$$('.nearest img').filter((image) => image.naturalWidth).length === 3 && $('.landmarks img')");
        browser.click("#to-practice");
        browser.wait_until(
            "$('.model img')?.naturalWidth && /\\d/.test($('#figures dd').textContent)",
        );
        assert!(browser.has("#share[hidden]"));
        browser.click("#finish");
        browser.click("#hand-in");
        assert!(image::load_from_memory(&browser.downloaded("practice.png")).is_ok());
    }
}

#[test]
fn in_a_sandboxed_frame_it_asks_for_nothing_and_a_folder_only_for_the_faces_it_shows() {
    let portraits = Portraits::new(0, 1);
    for (out, page, most_requests) in [
        ("lesson.html", "lesson.html", 2),
        ("site/", "site/index.html", 30),
    ] {
        portraits.succeed(&format!("export --sample-size 60 --out {out}"));
        portraits.write(
            "host.html",
            format!("<iframe sandbox=allow-scripts src={page} width=1100 height=700></iframe>"),
        );
        let host = StaticHost::of(portraits.path(""));
        let browser = Browser::open(&format!("{}/host.html", host.origin), WebGpu::NoAdapter);
        browser.enter_frame(0);
        browser.wait_for(GALLERY);
        browser.run(
            "element.setDrawing(arguments[0])",
            &[Portraits::new(0, 5).drawings().remove(4)],
        );
        assert_eq!(settled_matches(&browser).len(), 10);
        assert_eq!(
            browser.value("$$('#photos img').every((image) => image.naturalWidth)"),
            true
        );
        assert!(
            host.requests().len() <= most_requests,
            "{:?}",
            host.requests()
        );
    }
}

/// Opens the package that lies unpacked in the portraits' folder, under scorm-again.
fn open_in_course(portraits: &Portraits) -> Browser {
    let runtime = concat!(
        env!("CARGO_MANIFEST_DIR"),
        "/../www/node_modules/scorm-again/dist/scorm12.min.js"
    );
    portraits.write("scorm.js", std::fs::read(runtime).unwrap());
    let course = "<script src=scorm.js></script><script>
        API = new Scorm12API({ logLevel: 5 }); API.loadFromJSON(JSON.parse(sessionStorage.cmi ?? '{}')); errors = [];
        for (const call of ['LMSSetValue', 'LMSCommit', 'LMSFinish']) API.on(call, () => errors.push(API.LMSGetLastError()));
        </script><iframe src=index.html width=1100 height=700></iframe>";
    portraits.write("course.html", course);
    let host = StaticHost::of(portraits.path(""));
    Browser::open(&format!("{}/course.html", host.origin), WebGpu::NoAdapter)
}

#[test]
fn a_package_with_no_practice_is_completed_by_finding_a_face() {
    let portraits = Portraits::new(0, 1);
    portraits.succeed("export --sample-size 3 --mode search --out lesson.zip");
    let package = std::fs::File::open(portraits.path("lesson.zip")).unwrap();
    zip::ZipArchive::new(package)
        .unwrap()
        .extract(portraits.path(""))
        .unwrap();
    let browser = open_in_course(&portraits);
    browser.enter_frame(0);
    browser.wait_for(GALLERY);
    let status = "parent.API.cmi.core.lesson_status";
    assert_eq!(browser.value(status), "incomplete");
    browser.execute("$('.enlarge').click(); $('#found').click()");
    assert_eq!(browser.value(status), "completed");
}

#[test]
fn a_package_from_the_admin_page_tells_a_scorm_runtime_when_its_portraits_are_practised() {
    let (portraits, server) = (Portraits::new(0, 1), Server::of_sample(12));
    let admin = signed_in(&server);
    admin.click("#to-lesson");
    admin.type_into("#title", "Proportions");
    for place in [5, 2] {
        admin.click(&format!(".faces li:nth-child({place}) .portrait"));
    }
    admin.screenshot("admin-lesson");
    admin.click("#save-package");
    let mut package = zip::ZipArchive::new(Cursor::new(admin.downloaded("lesson.zip"))).unwrap();
    package.extract(portraits.path("")).unwrap();
    drop((admin, server));

    let browser = open_in_course(&portraits);
    let practise = |index: usize| {
        draw_exactly(&browser, &portrait(index));
        browser.wait_until(
            "$('#photos').ariaBusy === 'false' && $('#figures dd').textContent === '1'",
        );
        browser.execute("$('#finish').click(); $('#review').close()");
        browser.value("parent.API.cmi.core.lesson_status")
    };
    browser.enter_frame(0);
    browser.wait_for(".model img");
    assert_eq!(practise(4), "incomplete");

    // The pupil leaves, and the course system hands back what it was told.
    browser.leave_frame();
    browser.execute("document.querySelector('iframe').remove(); sessionStorage.cmi = JSON.stringify({ suspend_data: API.cmi.suspend_data })");
    assert_eq!(
        browser.value("[API.isTerminated(), errors.filter((code) => code != 0)]"),
        json!([true, []])
    );
    browser.reload();
    browser.enter_frame(0);
    browser.wait_for(".model img");
    browser.execute("$('#another').click()");
    browser.wait_until("!element.getDrawing().drawing.length");
    assert_eq!(practise(1), "completed");
}
