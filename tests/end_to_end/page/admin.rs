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
        browser.value("$('textarea.embed').value").as_str().unwrap(),
    );
    browser.go(&site.origin);
    wait_until_connected(&browser);
    assert_eq!(browser.texts(GALLERY), ["<b>Ada</b>", "pair.png"]);
}
