use super::*;
use crate::support::server::ADMIN_KEY;
use crate::support::wait_until;

pub fn signed_in(server: &Server) -> Browser {
    let browser = Browser::open(&server.url("/admin"), WebGpu::NoAdapter);
    browser.type_into("#key", ADMIN_KEY);
    browser.click("#sign-in");
    browser.wait_for("#galleries li");
    browser
}

pub fn create_gallery(browser: &Browser, name: &str) {
    browser.type_into("#new-name", name);
    browser.click("#create");
    browser.wait_until(&format!("$('#name').textContent === {}", json!(name)));
}

pub fn drop_photos(browser: &Browser, files: &[(String, Vec<u8>)]) {
    let script = "const dataTransfer = new DataTransfer();
        for (const [name, bytes] of arguments[0]) dataTransfer.items.add(new File([new Uint8Array(bytes)], name));
        $('#drop').dispatchEvent(new DragEvent('drop', { dataTransfer, bubbles: true, cancelable: true }))";
    browser.run(script, &[json!(files)]);
}

#[test]
fn an_admin_makes_a_gallery_tidies_it_and_embeds_it() {
    let site = Site::at("school.test");
    let server = Server::start(serve_sample(3).args(["--allow-origin", &site.origin]));
    let browser = signed_in(&server);
    browser.click("#sign-out");
    browser.wait_for("#key");
    browser.type_into("#key", "not-the-key");
    browser.click("#sign-in");
    browser.wait_until("$('#failure').textContent.includes('not the admin key')");
    drop(browser);

    let browser = signed_in(&server);
    create_gallery(&browser, "Year 7's art");
    let portraits = Portraits::new(3, 4);
    let file = |index| portraits.photo(index);
    let files = [
        ("<i>a.png", file(0)),
        ("b.png", file(1)),
        ("pair.png", portraits.side_by_side(&[2, 3])),
        ("notes.txt", b"milk".into()),
    ];
    drop_photos(&browser, &files.map(|(name, bytes)| (name.into(), bytes)));
    browser.wait_until("$$('#photos img').filter((image) => image.naturalWidth).length === 4");
    assert_eq!(
        browser.texts("#photos .file"),
        ["<i>a.png", "b.png", "pair.png"]
    );
    assert!(browser.texts("#refused li")[0].starts_with("notes.txt: not a supported"));

    browser.type_into("li[title='<i>a.png'] .caption", "<b>Ada</b>");
    browser.click("li[title='pair.png'] .wrong");
    browser.wait_for(".caption[data-saved]");
    browser.wait_for("li[title='pair.png'] .restore");
    browser.screenshot("admin-photos");
    browser.click("li[title='b.png'] .delete");
    browser.click("#confirm");
    wait_until("it is deleted", || {
        server.photos_in("Year 7's art") == ["<i>a.png", "pair.png"]
    });

    browser.click("#to-keys");
    browser.click("#new-key");
    browser.wait_for("textarea.embed");
    browser.screenshot("admin-keys");
    site.publish(
        &strict_policy(&server),
        browser.value("$('textarea.embed').value").text(),
    );
    browser.go(&site.origin);
    wait_until_connected(&browser);
    assert_eq!(browser.texts(GALLERY), ["<b>Ada</b>", ""]);
    assert_eq!(browser.value("root.innerHTML.includes('.png')"), false);
}

#[test]
fn from_uploading_through_training_and_switching_to_searching() {
    let server = Server::start(serve_sample(1).args(["--device", "cpu"]));
    let (admin, portraits) = (signed_in(&server), Portraits::new(21, 16));
    create_gallery(&admin, "class");
    drop_photos(
        &admin,
        &Vec::from_iter((0..16).map(|index| (Portraits::name(index), portraits.photo(index)))),
    );
    wait_until("they are indexed", || server.photos_in("class").len() == 16);
    admin.click("#to-recordings");
    admin.wait_for("#record[aria-pressed=false]");
    admin.click("#record");
    admin.wait_for("#record[aria-pressed=true]");

    let key = server.new_key("class");
    let link = format!("/?gallery=class&portrait=portrait-003.png&key={key}");
    let pupil = Browser::open(&server.url(&link), WebGpu::NoAdapter);
    pupil.wait_for(".model img");
    draw_exactly(&pupil, &parse_drawing(&portraits.drawings()[2]).strokes);
    settled_matches(&pupil);
    pupil.click("#finish");
    pupil.screenshot("consent");
    assert_eq!(server.admin("GET /class/training", "")["recordings"], 0);
    pupil.click("#agree");
    pupil.wait_for("#agree[hidden]");
    pupil.click("#review header button");
    admin.click("#to-recordings");
    admin.wait_for("#recordings .inked");
    admin.screenshot("admin-recordings");

    let embedding = || pupil.value("probe.detail().embedding");
    let before = embedding();
    admin.click("#to-training");
    admin.type_into("#steps", "60");
    admin.click("#train");
    admin.wait_until("$('.plot path[d^=M]') && $('#samples img')?.naturalWidth");
    admin.screenshot("admin-training");
    admin.wait_for("#verdict table");
    assert!(admin.texts("#verdict")[0].contains("not drawn by people"));
    admin.screenshot("admin-trained");
    // So short a run may or may not show a clear gain, and only one that does is offered.
    let comparison =
        server.admin("GET /class/training", "")["job"]["progress"]["comparison"].take();
    let clicks: &[&str] = match comparison["verdict"].as_str() {
        Some("better") => &["#switch"],
        _ => &["#switch-anyway", "#confirm"],
    };
    assert_eq!(admin.texts("#switch, #switch-anyway").len(), 1);
    clicks.iter().for_each(|button| admin.click(button));
    wait_until("the open page has the new model", || embedding() != before);
    assert_eq!(settled_matches(&pupil)[0], Portraits::name(2));
    admin.click("#roll-back");
    wait_until("it has the old one again", || embedding() == before);
    assert_eq!(pupil.texts("#connection"), ["Connected"]);
}

#[test]
fn a_picture_with_no_face_is_included_with_a_tap_and_a_link_gets_names_and_an_end() {
    let portraits = Portraits::new(0, 2);
    portraits.write("photos/marks.png", crate::support::screenshot_of_marks());
    let server = Server::of_folder(&portraits.path("photos"));
    let browser = signed_in(&server);
    browser.click("#to-left-out");
    browser.wait_until("$('#left-out img')?.naturalWidth");
    assert!(browser.texts("#summary")[0].contains("1 picture left out"));
    browser.screenshot("admin-left-out");
    assert_eq!(server.photos_in("default").len(), 2);
    browser.click("#left-out .include");
    wait_until("it is shown", || server.photos_in("default").len() == 3);

    browser.click("#to-keys");
    browser.click("#names");
    browser.execute("$('#until').value = '2999-07-20'");
    browser.click("#new-key");
    browser.wait_until("$$('.terms').length === 2");
    assert_eq!(
        browser.texts(".terms"),
        [
            "It shows file names and captions. Its last day is 2999-07-20.",
            "It shows captions, and no file names. It works until it is revoked."
        ]
    );
    browser.screenshot("admin-key-terms");
}

#[test]
fn an_admin_ticks_a_persons_faces_reads_what_will_go_and_keeps_the_receipt() {
    let portraits = Portraits::new(0, 12);
    portraits.write("photos/group.png", portraits.side_by_side(&[1, 0]));
    let server = Server::of_folder(&portraits.path("photos"));
    server.set_caption("portrait-001.png", "<b>Ada</b>");
    let browser = signed_in(&server);
    browser.click("li[title='portrait-001.png'] .erase");
    browser.click(".look-alikes label:nth-child(2)[title='group.png']");
    browser.wait_until("$('#preview-erasure').textContent === 'Go on with 2 faces'");
    browser.screenshot("admin-look-alikes");
    browser.resize(390, 740, 1.0);
    browser.screenshot("admin-look-alikes-phone");
    browser.resize(1180, 820, 1.0);
    browser.click("#preview-erasure");
    browser.wait_for("#erase");
    assert!(browser.texts(".erasure")[0].contains("<b>Ada</b>"));
    assert_eq!(server.photos_in("default").len(), 13);
    browser.click("#erase");
    browser.click("#save-receipt");
    browser.screenshot("admin-receipt");
    let day = browser.value("$('.erasure b').textContent.slice(-10)");
    let receipt =
        String::from_utf8(browser.downloaded(&format!("erased-{}.txt", day.text()))).unwrap();
    assert_contains(&receipt, &["group photo group.png", "Backups"]);
    assert_eq!(server.photos_in("default").len(), 12);
    browser.wait_until("!$(`li[title='portrait-001.png']`)");
}
