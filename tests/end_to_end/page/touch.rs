//! What fingers do besides drawing carefully.

use super::*;

const FINGER: f32 = 10.0;

#[test]
fn undo_works_straight_after_a_flick() {
    let server = Server::of_sample(3);
    let browser = open(&server, WebGpu::NoAdapter);
    let (undo, paper) = (browser.middle_of("#undo"), browser.middle_of("#canvas"));
    browser.execute(
        "addEventListener('touchmove', (move) => (window.mayFling ||= !move.defaultPrevented))",
    );
    for (step, kind) in [
        "touchStart",
        "touchMove",
        "touchMove",
        "touchMove",
        "touchMove",
    ]
    .into_iter()
    .enumerate()
    {
        let point = json!({"x": paper[0].number() - 200.0 + 100.0 * step as f64, "y": paper[1]});
        browser.devtools(
            "Input.dispatchTouchEvent",
            json!({"type": kind, "touchPoints": [point]}),
        );
    }
    browser.devtools(
        "Input.dispatchTouchEvent",
        json!({"type": "touchEnd", "touchPoints": []}),
    );
    browser.tap_at(&undo);
    browser.wait_for("#redo[aria-disabled=false]");
    assert!(strokes(&browser).is_empty());
    assert_eq!(browser.value("mayFling"), false);
}

#[test]
fn a_tap_on_the_paper_closes_the_menu_and_only_the_next_one_draws() {
    let server = Server::of_sample(3);
    let browser = open(&server, WebGpu::NoAdapter);
    browser.tap("#show-menu");
    browser.wait_for("#menu:not([hidden])");
    browser.tap("#canvas");
    browser.wait_for("#menu[hidden]");
    browser.tap("#canvas");
    settled_matches(&browser);
    assert_eq!(strokes(&browser).len(), 1);
    assert!(!browser.has("#canvas:focus-visible"));
}

#[test]
fn turning_the_tablet_ends_the_stroke() {
    let server = Server::of_sample(3);
    let browser = open(&server, WebGpu::NoAdapter);
    browser.touch("Start", &[([0.2, 0.5], FINGER)]);
    browser.touch("Move", &[([0.3, 0.5], FINGER)]);
    browser.resize(820, 1180, 1.0);
    browser.touch("Move", &[([0.9, 0.9], FINGER)]);
    browser.touch("End", &[]);
    let drawn = Drawing::new(strokes(&browser));
    assert!(
        drawn.strokes.len() == 1 && drawn.ink_length() < 0.11,
        "{drawn:?}"
    );
}

#[test]
fn a_light_press_of_a_pen_is_clearly_seen_on_a_phone() {
    let server = Server::of_sample(1);
    let browser = open(&server, WebGpu::NoAdapter);
    browser.resize(375, 553, 2.0);
    browser.begin_stroke(&level_line(0.5), 0.25);
    assert!(ink_at(&browser, [0.5, 0.5]) >= 3);
}
