//! From strokes and words, through rounds of choosing, to the ending.

use super::*;

/// Waits for the faces of this round, counted from 1.
fn faces_of_round(browser: &Browser, round: usize) -> Vec<String> {
    browser.wait_until(&format!(
        "$('#faces[aria-busy=false]') && $('#round').textContent === 'Round {round}'"
    ));
    serde_json::from_value(browser.value("$$('#faces li').map(({ dataset }) => dataset.photo)"))
        .unwrap()
}

fn tap_face(browser: &Browser, photo: &str) {
    browser.tap(&format!("#faces [data-photo='{photo}'] button"));
}

fn begin_search(server: &Server) -> Browser {
    let browser = open(server, WebGpu::NoAdapter);
    draw_exactly(&browser, &portrait(4)[..2]);
    browser.type_into("#words", "brown hair, glasses");
    settled_matches(&browser);
    browser
}

fn tab_to(browser: &Browser, selector: &str) {
    let is_reached = |_| {
        browser.press("Tab");
        browser.has(&format!("{selector}:focus"))
    };
    assert!((0..90).any(is_reached), "Tab never reaches {selector}");
}

fn delete_photo(server: &Server, photo: &str) {
    server.admin(&format!("DELETE /default/photos?photo={photo}"), "");
}

#[test]
fn a_search_ends_in_a_face_by_touch() {
    let server = Server::of_sample(60);
    let browser = begin_search(&server);
    assert_accessible(&browser);
    browser.tap("#choose");
    let first = faces_of_round(&browser, 1);
    browser.tap("#none");
    let second = faces_of_round(&browser, 2);
    server.set_caption(&second[5], "<b>Ada</b>");
    browser.wait_for("#faces [aria-label^='<b>Ada']");
    tap_face(&browser, &second[5]);
    let third = faces_of_round(&browser, 3);
    let all = std::collections::BTreeSet::from_iter([first, second.clone(), third].concat());
    assert_eq!(all.len(), 36);
    assert_accessible(&browser);

    browser.tap("#found-pick");
    browser.wait_for("#save-found:enabled");
    assert_eq!(
        browser.texts("#caption, #effort"),
        ["<b>Ada</b>", "Found with 2 strokes, 3 words and 2 rounds."]
    );
    assert_eq!(
        browser.value("probe.found.map(({ thumbnail, ...rest }) => ({ ...rest, isShown: thumbnail === $('.pair img').src }))"),
        json!([{"photo": second[5], "face": 0, "caption": "<b>Ada</b>", "strokes": 2, "words": 3, "rounds": 2, "isShown": true}])
    );
    assert_accessible(&browser);
    browser.tap("#save-found");
    let saved = image::load_from_memory(&browser.downloaded("found.png")).unwrap();
    let shades = |left| {
        std::collections::BTreeSet::from_iter(
            saved.crop_imm(left, 48, 720, 720).into_luma8().into_raw(),
        )
        .len()
    };
    assert!(shades(48) > 10 && shades(816) > 100);

    browser.tap("#new-search");
    browser.wait_for(GALLERY);
    assert!(
        strokes(&browser).is_empty()
            && browser.has("#forget[hidden]")
            && !browser.has("dialog[open]")
    );
    assert_eq!(browser.value("element.getWords()"), "");

    for button in ["#photos .enlarge", "#found", "#new-search"] {
        browser.tap(button);
    }
    browser.wait_until("$('#viewer').hidden && probe.found.length === 2");
}

#[test]
fn a_search_ends_in_a_face_by_keyboard() {
    let server = Server::of_sample(60);
    let browser = begin_search(&server);
    tab_to(&browser, "#canvas");
    assert_eq!(
        browser.value("getComputedStyle($('#canvas')).outlineStyle"),
        "solid"
    );
    tab_to(&browser, "#choose");
    browser.press("Enter");
    let first = faces_of_round(&browser, 1);
    browser.press("Enter");
    faces_of_round(&browser, 2);
    browser.press("Control+z");
    assert_eq!(faces_of_round(&browser, 1), first);
    browser.press("ArrowRight");
    browser.press("Enter");
    faces_of_round(&browser, 2);
    tab_to(&browser, "#found-pick");
    browser.press("Enter");
    browser.wait_for("#ending");
    assert_eq!(browser.value("probe.found[0].photo"), first[1]);

    browser.press("Escape");
    browser.wait_until("!$('#ending') && $('#found-pick:focus')");
    browser.press("Enter");
    tab_to(&browser, "#new-search");
    browser.press("Enter");
    browser.wait_for(GALLERY);
}

#[test]
fn rounds_need_no_drawing_and_survive_a_reload_and_a_double_tap() {
    let server = Server::of_sample(30);
    let browser = open(&server, WebGpu::NoAdapter);
    browser.tap("#choose");
    let first = faces_of_round(&browser, 1);
    // The second tap comes once the next faces are there, but is stamped as a double tap's would be.
    let at = browser.middle_of("#faces li:nth-child(4) button");
    let now = browser.value("Date.now() / 1000").number();
    for delay in [0.0, 0.2] {
        for (kind, points) in [
            ("touchStart", json!([{"x": at[0], "y": at[1]}])),
            ("touchEnd", json!([])),
        ] {
            let touch = json!({"type": kind, "touchPoints": points, "timestamp": now + delay});
            browser.devtools("Input.dispatchTouchEvent", touch);
        }
        faces_of_round(&browser, 2);
    }
    let second = faces_of_round(&browser, 2);

    browser.reload();
    assert_eq!(faces_of_round(&browser, 2), second);
    browser.wait_for("#found-pick img");
    browser.tap("#none");
    assert_eq!(faces_of_round(&browser, 3).len(), 6);
    browser.tap("#none");
    browser.wait_for("#restart:not([hidden])");
    assert_eq!(browser.texts("#round"), ["You have seen every face."]);
    browser.screenshot("seen-every-face");
    browser.tap("#chooser header button");
    browser.wait_for("#all-seen:not([hidden])");
    browser.tap("#to-map");
    browser.draw(&level_line(0.5));
    browser.wait_until("$$('.nearest img').length === 3");
    browser.tap("#undo");
    browser.tap("#to-search");
    browser.tap("#choose");
    browser.wait_for("#restart:not([hidden])");
    for round in [3, 2, 1] {
        browser.tap("#undo-round");
        faces_of_round(&browser, round);
    }
    assert_eq!(faces_of_round(&browser, 1), first);
    assert!(browser.has("#found-pick[hidden]"));
}

#[test]
fn rounds_go_with_the_last_ink_and_so_does_the_eraser() {
    let server = Server::of_sample(30);
    let browser = open(&server, WebGpu::NoAdapter);
    browser.draw(&level_line(0.5));
    let plain = settled_matches(&browser);
    browser.tap("#choose");
    tap_face(&browser, &faces_of_round(&browser, 1)[0]);
    faces_of_round(&browser, 2);
    browser.tap("#chooser header button");
    browser.wait_until("$('#photos[aria-busy=false]') && probe.detail().matches.length === 10");
    let steered = settled_matches(&browser);
    assert!(steered != plain && browser.texts("#forget") == ["1 round"]);

    for way in ["erase", "clear"] {
        browser.click("#eraser");
        match way {
            "erase" => browser.draw(&level_line(0.5)),
            _ => browser.click("#clear"),
        }
        browser.wait_for(GALLERY);
        assert!(browser.has("#pen[aria-pressed=true]") && browser.has("#forget[hidden]"));
        browser.click("#undo");
        assert_eq!(settled_matches(&browser), steered);
    }
    browser.click("#forget");
    assert_eq!(settled_matches(&browser), plain);
}

#[test]
fn a_photo_that_is_deleted_leaves_the_screen_and_the_rounds_stay() {
    let portraits = Portraits::new(0, 30);
    let server = Server::of_folder(&portraits.path("photos"));
    let browser = begin_search(&server);
    let matches = settled_matches(&browser);
    browser.tap("#photos .enlarge");
    browser.wait_for("#viewer img");
    delete_photo(&server, &matches[1]);
    browser.wait_until("$('#count').textContent === '29 photos'");
    assert!(browser.has("#viewer img"));
    delete_photo(&server, &matches[0]);
    browser.wait_for("#viewer[hidden]");

    browser.tap("#choose");
    let first = faces_of_round(&browser, 1);
    tap_face(&browser, &first[0]);
    faces_of_round(&browser, 2);
    browser.tap("#found-pick");
    browser.wait_for("#ending");
    delete_photo(&server, &first[0]);
    browser.wait_until("!$('#ending') && $('#found-pick').hidden");
    assert!(
        faces_of_round(&browser, 2)
            .iter()
            .all(|it| !first.contains(it))
    );
}

#[test]
fn every_step_fits_every_screen() {
    let server = Server::of_sample(60);
    let browser = begin_search(&server);
    for (width, height, least_paper, least_face) in [
        (360, 640, 330, 105),
        (375, 553, 310, 90),
        (390, 740, 330, 110),
        (750, 290, 270, 75),
        (820, 1100, 600, 200),
        (1024, 690, 560, 160),
        (1400, 800, 740, 180),
    ] {
        browser.resize(width, height, 1.0);
        let check = |step: &str, selector: &str, least: u32| {
            browser.screenshot(&format!("{width}x{height}-{step}"));
            assert_eq!(
                browser.value("probe.badControls()"),
                json!([]),
                "{step} at {width}"
            );
            let side = browser
                .value(&format!("$('{selector}').offsetWidth"))
                .number();
            assert!(side >= least.into(), "{selector} is {side} wide at {width}");
        };
        check("drawing", ".paper", least_paper);
        assert!(
            browser
                .texts(".tools > button, #choose")
                .iter()
                .filter(|it| !it.is_empty())
                .count()
                == 8
        );
        browser.tap("#photos .enlarge");
        browser.wait_for("#found");
        check("enlarged", "#viewer img", 150);
        browser.tap("#back");
        browser.tap("#choose");
        tap_face(&browser, &faces_of_round(&browser, 1)[0]);
        faces_of_round(&browser, 2);
        check("choosing", "#faces li", least_face);
        browser.tap("#found-pick");
        browser.wait_for("#ending");
        check("ending", ".pair img", 130);
        browser.tap("#ending header button");
        browser.tap("#chooser header button");
        browser.wait_until("!$('dialog')");
        check("steered", ".paper", least_paper);
        browser.tap("#forget");
        browser.wait_for("#forget[hidden]");
    }
}
