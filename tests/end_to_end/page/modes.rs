//! Practice, the shadow and the map.

use super::*;
use crate::support::{numbers, photo_names};

fn figures(browser: &Browser) -> Vec<String> {
    browser.texts("#figures dd")
}

#[test]
fn practice_gives_the_ranks_that_the_api_gives_and_a_picture_to_hand_in() {
    let server = Server::of_sample(60);
    let target = Portraits::name(4);
    let browser = Browser::open(
        &server.page(&format!("mode=practice&portrait={target}")),
        WebGpu::NoAdapter,
    );
    browser.wait_for(".model img");
    let mut ranks = Vec::new();
    for stroke in portrait(4).chunks(1) {
        draw_exactly(&browser, stroke);
        settled_matches(&browser);
        ranks.push(browser.value("probe.detail().rank").as_u64().unwrap());
        if ranks.len() == 2 {
            let mut all = browser.value("element.getDrawing()");
            all["k"] = json!(60);
            let place = photo_names(&server.search(&all))
                .iter()
                .position(|name| *name == target)
                .unwrap();
            assert!(
                (place as u64 + 1).abs_diff(ranks[1]) <= 1,
                "{place} {ranks:?}"
            );
        }
    }
    let reached = ranks.iter().position(|&rank| rank <= 10).unwrap() as u64 + 1;
    let expected = [
        ranks[ranks.len() - 1],
        *ranks.iter().min().unwrap(),
        reached,
    ]
    .map(|it| it.to_string());
    assert_eq!(figures(&browser), expected);
    assert_eq!(
        browser.value("$('.ranks').getAttribute('d').split('L').length"),
        ranks.len()
    );
    browser.reload();
    settled_matches(&browser);
    assert_eq!(figures(&browser), expected);

    browser.click("#finish");
    browser.wait_for("#review .overlay[hidden]");
    browser.wait_for("#review .overlay:not([hidden])");
    browser.screenshot("review");
    browser.click("#hand-in");
    let picture = image::load_from_memory(&browser.downloaded("practice.png"))
        .unwrap()
        .into_rgb8();
    picture
        .save(concat!(
            env!("CARGO_TARGET_TMPDIR"),
            "/screenshots/hand-in.png"
        ))
        .unwrap();
    let marked = |panel: u32| {
        (0..600)
            .filter(|x| picture[(48 + 648 * panel + x, 430)][2] < 230)
            .count()
    };
    assert!(marked(0) > 200 && (4..150).contains(&marked(1)) && marked(2) > marked(1));
}

#[test]
fn a_class_link_sets_the_same_portrait_which_is_shown_only_for_a_moment() {
    let (_server, site) = lesson_at("school.test", 12);
    let browser = open_lesson(&site, WebGpu::NoAdapter);
    let shown = || {
        browser.wait_for(".model img");
        browser.value("new URL($('.model img').src).pathname")
    };
    browser.click("#to-practice");
    let first = shown();
    browser.draw(&level_line(0.5));
    browser.click("#another");
    crate::support::wait_until("another is shown", || shown() != first);
    let set = shown();
    assert!(strokes(&browser).is_empty());
    browser.click("#memory");
    browser.click("#share");
    browser.screenshot("class-link");
    let link = browser.value("$('#link').value");
    assert!(!link.text().contains(".png"), "{link}");

    browser.go(&link.text().replace("memory=5", "memory=2"));
    browser.wait_for("#look");
    assert!(browser.value("$$('img').some((image) => image.checkVisibility())") == false);
    let looking = "$('#look').click();
        while (!$('.model img')) await new Promise((done) => setTimeout(done));
        return new URL($('.model img').src).pathname";
    assert_eq!(browser.execute(looking), set);
    browser.wait_until("$('#look')?.textContent === 'Look again'");
    browser.screenshot("from-memory");

    browser.execute("element.setAttribute('portrait', '<i>gone.png')");
    browser.wait_until("$('.model [role=alert]')?.textContent.includes('<i>gone.png')");
}

#[test]
fn the_shadow_lies_on_the_head_and_follows_the_matches() {
    let server = Server::of_sample(20);
    let browser = open(&server, WebGpu::NoAdapter);
    browser.click("#to-shadow");
    let darkness = "(([x, y]) => $('#shadow').getContext('2d').getImageData(x * 1024, y * 1024, 80, 80).data.reduce((a, b) => a + b))";
    browser.wait_until(&format!(
        "{darkness}([0.36, 0.39]) && {darkness}([0.56, 0.39]) && !{darkness}([0, 0])"
    ));
    browser.execute("window.before = $('#shadow').toDataURL()");
    draw_exactly(&browser, &portrait(17));
    browser.wait_until("$('#shadow').toDataURL() !== before");
    assert_eq!(strokes(&browser).len(), portrait(17).len());
}

#[test]
fn the_map_has_the_galleries_faces_and_a_trail_that_undo_takes_back() {
    let server = Server::of_sample(30);
    let (_, map) = crate::support::server::outcome(server.get("/api/v1/map"));
    let found = server.search(&json!({"size": 1, "drawing": [[[0.5], [0.5]]], "map": true}));
    assert!(
        map["dots"]
            .as_array()
            .unwrap()
            .contains(&found["matches"][0]["at"])
    );

    let browser = open(&server, WebGpu::NoAdapter);
    browser.click("#to-map");
    browser.wait_for(".landmarks img");
    let mut places = Vec::new();
    for strokes in portrait(4).chunks(5) {
        draw_exactly(&browser, strokes);
        settled_matches(&browser);
        places.push(numbers(&browser.value(
            "[parseFloat($('#marker').style.left), $('.trail').points.length]",
        )));
    }
    assert!(
        places
            .windows(2)
            .all(|pair| pair[0][0] != pair[1][0] && pair[0][1] < pair[1][1]),
        "{places:?}"
    );
    assert_eq!(browser.texts(".nearest b"), ["3", "2", "1"]);
    browser.click("#clear");
    browser.wait_until("$('#marker').hidden && !$('.trail').points.length");
}
