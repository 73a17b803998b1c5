use super::*;
use crate::support::photo_names;

fn words(browser: &Browser) -> Value {
    browser.value("[$('#words').value, element.getWords()]")
}

fn tap_chip(browser: &Browser, chip: &str) {
    let script = "const chip = $$('#chips button').find((it) => it.textContent === arguments[0]);
        $('#tapped')?.removeAttribute('id'); chip.id = 'tapped'; chip.scrollIntoView({ inline: 'center' })";
    browser.run(script, &[json!(chip)]);
    browser.click("#tapped");
}

#[test]
fn a_portrait_is_found_by_words_and_sooner_by_ink_and_words_together() {
    const TARGET: usize = 4;
    const DESCRIPTION: &str = "woman, brown bob, round glasses, navy sweater, white collar";
    let server = Server::of_sample(200);
    let browser = open(&server, WebGpu::NoAdapter);
    let place = || {
        settled_matches(&browser)
            .iter()
            .position(|it| *it == Portraits::name(TARGET))
    };
    browser.type_into("#words", DESCRIPTION);
    assert!(place().is_some());
    assert_eq!(
        settled_matches(&browser),
        photo_names(&server.search(&json!({"words": DESCRIPTION})))
    );
    browser.screenshot("words");

    draw_exactly(&browser, &portrait(TARGET)[..1]);
    let together = place().expect("it is shown");
    browser.screenshot("ink-and-words");
    browser.execute("element.setWords('')");
    assert!(place().is_none_or(|by_ink| by_ink > together));
}

#[test]
fn words_are_undone_kept_over_a_reload_and_forgotten_as_ink_is() {
    let server = Server::of_sample(20);
    let browser = open(&server, WebGpu::NoAdapter);
    browser.draw(&level_line(0.5));
    for typed in ["red ", "scarf"] {
        browser.type_into("#words", typed);
    }
    // Elsewhere these keys clear the canvas and take the eraser.
    browser.press("Delete");
    browser.press("e");
    assert!(strokes(&browser).len() == 1 && browser.has("#pen[aria-pressed=true]"));
    for chip in ["long hair", "hat", "short hair", "hat"] {
        tap_chip(&browser, chip);
    }
    let expect = |text: &str| assert_eq!(words(&browser), json!([text, text]));
    expect("red scarf, short hair");
    assert_eq!(browser.texts("#chips [aria-pressed=true]"), ["short hair"]);
    for before in [
        "red scarf, hat, short hair",
        "red scarf, long hair, hat",
        "red scarf, long hair",
        "red scarf",
        "",
    ] {
        browser.click("#undo");
        expect(before);
    }
    browser.click("#redo");
    browser.click("#clear");
    browser.wait_for(GALLERY);
    expect("");
    browser.click("#undo");
    let before = settled_matches(&browser);

    browser.reload();
    assert_eq!(settled_matches(&browser), before);
    expect("red scarf");
    browser.execute("element.startAgain()");
    browser.reload();
    wait_until_connected(&browser);
    expect("");
}

#[test]
fn an_insult_shows_no_matches_and_the_field_is_only_there_where_words_count() {
    let server = Server::of_sample(20);
    let browser = open(&server, WebGpu::NoAdapter);
    browser.type_into("#words", "ugly <img src=x>");
    browser.wait_until("$('#unused').textContent === 'Not used: ugly, img, src, x'");
    assert!(browser.has(GALLERY) && !browser.has(MATCHES));
    browser.screenshot("unused-words");
    let too_long =
        "try { element.setWords('a'.repeat(501)) } catch (error) { return error.message }";
    assert_contains(browser.execute(too_long).text(), &["500"]);
    browser.click("#to-practice");
    browser.wait_for(".words[hidden]");

    let without_words = Server::start(serve_sample(3).args(["--model", "hog"]));
    browser.go(&without_words.page(""));
    wait_until_connected(&browser);
    browser.execute("element.setWords('glasses')");
    browser.draw(&level_line(0.5));
    assert!(settled_matches(&browser).len() == 3 && browser.has(".words[hidden]"));
}

#[test]
fn the_matches_stay_above_a_keyboard_that_covers_the_page() {
    let server = Server::of_sample(20);
    let browser = open(&server, WebGpu::NoAdapter);
    browser.resize(1180, 820, 1.0);
    browser.type_into("#words", "glasses");
    settled_matches(&browser);
    let all_are_above = "$$('#photos li').every((it) => it.getBoundingClientRect().bottom <= 420)";
    assert_eq!(browser.value(all_are_above), false);
    // Chromium cannot show a keyboard here, so this does what one does to the visual viewport.
    browser.execute(
        "Object.defineProperty(visualViewport, 'height', { value: 420 }); visualViewport.dispatchEvent(new Event('resize'))",
    );
    browser.wait_until(all_are_above);
    browser.screenshot("keyboard");
}
