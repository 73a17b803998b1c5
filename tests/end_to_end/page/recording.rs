//! A recorded drawing is the one that was drawn, of the person that it was drawn of.

use super::*;
use crate::decisions::exported;

fn practising(server: &Server) -> Browser {
    server.admin("PUT /default/recording", r#"{"on": true}"#);
    let browser = Browser::open(&server.page("mode=practice"), WebGpu::NoAdapter);
    browser.wait_for(".model img");
    browser
}

/// Finishes the round, and says whether the drawing could be given.
fn finish_and_give(browser: &Browser) -> bool {
    settled_matches(browser);
    browser.click("#finish");
    browser.wait_for("#review");
    let is_offered = browser.has("#agree:not([hidden])");
    if is_offered {
        browser.click("#agree");
        browser.wait_for("#agree[hidden]");
    }
    browser.click("#review header button");
    browser.wait_until("!$('#review')");
    is_offered
}

fn name_of_portrait(server: &Server, browser: &Browser) -> String {
    let shown = browser.value("$('.model img').src").to_string();
    let is_shown = |name: &String| shown.contains(server.portrait(name)["thumbnail"].text());
    server
        .photos_in("default")
        .into_iter()
        .find(is_shown)
        .unwrap()
}

#[test]
fn each_drawing_of_a_round_is_sent_once_and_delete_all_spares_what_the_tab_never_showed() {
    let server = Server::of_sample(3);
    let browser = practising(&server);
    browser.draw(&level_line(0.5));
    assert!(finish_and_give(&browser) && !finish_and_give(&browser));
    let admin = admin::signed_in(&server);
    admin.click("#to-recordings");
    admin.wait_for("#recordings .inked");

    browser.click("#clear");
    browser.draw(&vec![[0.75, 0.3], [0.2, 0.3]]);
    browser.reload();
    assert!(finish_and_give(&browser));
    assert_eq!(exported(&server).len(), 2);
    admin.click("#delete-all");
    assert_eq!(admin.texts("#question h2"), ["Delete 1 recorded drawing?"]);
    admin.click("#confirm");
    crate::support::wait_until("one is deleted", || exported(&server).len() < 2);
    assert!(exported(&server)[0].0.abs_diff(768) < 4);
}

#[test]
fn a_drawing_is_never_recorded_under_another_portrait() {
    let portraits = Portraits::new(0, 3);
    let server = Server::of_folder(&portraits.path("photos"));
    let browser = practising(&server);
    browser.draw(&level_line(0.5));

    // The portrait's file trades names with another file.
    let name = name_of_portrait(&server, &browser);
    let other = (0..3)
        .map(Portraits::name)
        .find(|other| *other != name)
        .unwrap();
    let id = server.portrait(&name)["id"].take();
    for (from, to) in [(&*name, ".between"), (&other, &name), (".between", &other)] {
        portraits.rename(from, to);
    }
    crate::support::wait_until("they have traded", || server.portrait(&other)["id"] == id);
    browser.wait_for("#finish:enabled");
    assert!(finish_and_give(&browser));
    assert_eq!(exported(&server)[0].1, other);

    server.admin(&format!("DELETE /default/photos?photo={other}"), "");
    browser
        .wait_until("$('.model [role=alert]')?.textContent.includes('no longer in the gallery')");
    browser.screenshot("portrait-gone");
    assert!(browser.has("#finish:disabled") && strokes(&browser).len() == 1);
    browser.click("#another");
    browser.wait_for(".model img");
    browser.click("#undo");
    browser.draw(&level_line(0.7));
    assert!(strokes(&browser).len() == 2 && !finish_and_give(&browser));
    assert!(exported(&server).is_empty());
}

#[test]
fn a_round_goes_on_when_its_photo_is_edited() {
    let portraits = Portraits::new(0, 1);
    let server = Server::of_folder(&portraits.path("photos"));
    let browser = practising(&server);
    browser.draw(&level_line(0.5));
    let before = browser.value("$('.model img').src");
    let edit = crate::support::edited(&portraits.photo(0), 2);
    portraits.write("photos/portrait-001.png", edit);
    browser.wait_until(&format!("($('.model img')?.src ?? {before}) !== {before}"));
    browser.wait_for("#finish:enabled");
    assert!(strokes(&browser).len() == 1 && !finish_and_give(&browser));
}
