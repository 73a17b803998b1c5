//! Pen and touch on a tablet, in a lesson on another origin.

use std::time::Duration;

use sketchless_core::geometry::distance;

use super::*;

const FINGER: f32 = 10.0;
/// Radii, as an iPad reports them.
const FLAT_FINGER: f32 = 65.0;
const PALM: f32 = 115.0;

fn swipe(browser: &Browser, line: &[Point], radius: f32) {
    browser.touch("Start", &[(line[0], radius)]);
    for &point in &line[1..] {
        browser.touch("Move", &[(point, radius)]);
    }
}

fn pen_and_touch(host: &str, is_secure: bool) {
    let (_server, site) = lesson_at(host, 12);
    let browser = open_lesson(&site, WebGpu::Enabled);
    assert_eq!(browser.value("isSecureContext"), is_secure);

    // Before any pen: a broad palm, a narrow one that only rests, and a finger beside that.
    swipe(&browser, &level_line(0.9), PALM);
    browser.touch("End", &[]);
    let resting = ([0.9, 0.9], FINGER);
    browser.touch("Start", &[resting]);
    std::thread::sleep(Duration::from_millis(600));
    assert!(strokes(&browser).is_empty() && !is_inked(&browser, [0.9, 0.9]));
    browser.touch("Start", &[resting, ([0.2, 0.1], FINGER)]);
    for x in [0.4, 0.6, 0.8] {
        browser.touch("Move", &[resting, ([x, 0.1], FINGER)]);
    }
    browser.touch("End", &[]);
    let finger = strokes(&browser);
    assert!(
        finger.len() == 1 && distance(finger[0][0], [0.2, 0.1]) < 0.003,
        "{finger:?}"
    );
    assert_eq!(settled_matches(&browser).len(), 10);

    // The system takes a touch away.
    swipe(&browser, &level_line(0.2), FINGER);
    browser.touch("Cancel", &[]);
    assert!(strokes(&browser).len() == 2 && is_inked(&browser, [0.79, 0.2]));

    // A touch that has begun to draw goes when the pen lands, and none draws between its strokes.
    swipe(&browser, &level_line(0.8), FINGER);
    assert!(is_inked(&browser, [0.4, 0.8]));
    browser.begin_stroke(&level_line(0.3), 0.1);
    assert!(!is_inked(&browser, [0.4, 0.8]));
    browser.touch("End", &[]);
    browser.touch("Start", &[([0.2, 0.7], FINGER)]);
    browser.end_stroke(&[[0.8, 0.3]]);
    browser.touch("Move", &[([0.8, 0.7], FINGER)]);
    browser.touch("End", &[]);
    assert_eq!(strokes(&browser).len(), 3);

    browser.begin_stroke(&level_line(0.4), 1.0);
    browser.end_stroke(&[[0.8, 0.4]]);
    assert!(ink_at(&browser, [0.5, 0.4]) >= 2 * ink_at(&browser, [0.5, 0.3]).max(1));

    // Out over the lesson's text and back, and a dot.
    browser.draw(&vec![[0.2, 0.5], [-0.8, -0.1], [-0.8, 0.6], [0.5, 0.6]]);
    browser.draw(&vec![[0.9, 0.55]]);
    assert!(
        strokes(&browser).len() == 6
            && is_inked(&browser, [0.4, 0.6])
            && is_inked(&browser, [0.9, 0.55])
    );
    assert_eq!(
        browser.value("[scrollY, `${getSelection()}`]"),
        json!([0, ""])
    );
    settled_matches(&browser);
    assert_eq!(
        prepass_used(&browser),
        if is_secure { "webgpu" } else { "cpu" }
    );
    browser.screenshot(&format!("lesson-{host}"));
}

#[test]
fn pen_and_touch_draw_and_a_palm_does_not() {
    pen_and_touch("localhost", true);
}

#[test]
fn pen_and_touch_work_on_an_insecure_origin() {
    pen_and_touch("school.test", false);
}

#[test]
fn a_flat_finger_draws_and_only_a_short_stroke_is_taken_back_for_its_breadth() {
    let (_server, site) = lesson_at("localhost", 3);
    let browser = open_lesson(&site, WebGpu::NoAdapter);
    swipe(&browser, &level_line(0.2), FLAT_FINGER);
    browser.touch("End", &[]);
    browser.execute(
        "probe.drawExactly([[[0.5, 0.35]]], { pointerType: 'touch', width: 120, height: 120 })",
    );
    assert!(is_inked(&browser, [0.3, 0.2]) && is_inked(&browser, [0.5, 0.35]));

    swipe(&browser, &level_line(0.5)[..3], FINGER);
    browser.touch("Move", &[([0.65, 0.5], FLAT_FINGER)]);
    browser.touch("Move", &[([0.8, 0.5], PALM)]);
    browser.touch("End", &[]);
    assert!(is_inked(&browser, [0.25, 0.5]) && is_inked(&browser, [0.75, 0.5]));

    // A hand lands on its edge, and rolls flat.
    swipe(&browser, &[[0.5, 0.8], [0.55, 0.8]], FINGER);
    assert_eq!(strokes(&browser).len(), 4);
    browser.touch("Move", &[([0.7, 0.8], PALM)]);
    browser.touch("End", &[]);
    assert_eq!(strokes(&browser).len(), 3);
}

/// Draws with dispatched events, which WebKit's driver needs and which the canvas cannot capture.
fn dispatched_events(browser: &Browser) {
    let script = "
        const pen = { pointerType: 'pen', pointerId: 7, pressure: 0.8 }, count = () => element.getDrawing().drawing.length;
        const finger = { pointerType: 'touch', pointerId: 8, width: 20, height: 20 }, counts = [];
        probe.drawExactly([[[0.1, 0.9], [0.9, 0.9]]], { ...finger, width: 230 });
        counts.push(count());
        probe.drawExactly([[[0.1, 0.1]], [[0.2, 0.2], [0.8, 0.2]]], finger);
        counts.push(count());
        probe.point('down', [0.2, 0.8], finger);
        probe.point('move', [0.8, 0.8], finger);
        counts.push(count());
        probe.drawExactly(Array.from({ length: 20 }, (_, at) => [[0.05 + at / 25, 0.3]]), pen);
        probe.point('up', [0.8, 0.8], finger);
        counts.push(count());
        probe.point('down', [0.2, 0.4], pen);
        probe.point('move', [0.8, 0.4], pen);
        probe.point('cancel', [0, 0], pen);
        probe.point('down', [0.2, 0.6], pen);
        probe.point('move', [1.3, 0.6], pen, document.body);
        probe.point('up', [1.3, 0.6], pen, document.body);
        probe.point('move', [0.5, 0.7], pen);
        return [...counts, count()]";
    assert_eq!(browser.execute(script), json!([0, 2, 3, 22, 24]));
    for (point, expected) in [
        ([0.1, 0.1], true),
        ([0.05, 0.3], true),
        ([0.79, 0.4], true),
        ([0.95, 0.6], true),
        ([0.5, 0.7], false),
        ([0.4, 0.8], false),
        ([0.5, 0.9], false),
    ] {
        assert_eq!(is_inked(browser, point), expected, "{point:?}");
    }
    assert_eq!(settled_matches(browser).len(), 10);

    let touchstart_is_cancelled = "return arguments[0].map((touch) => {
        const event = Object.assign(new Event('touchstart', { cancelable: true }), { changedTouches: [touch] });
        return !$('#canvas').dispatchEvent(event) })";
    let on_ipad_and_elsewhere = json!([{"touchType": "stylus"}, {}]);
    assert_eq!(
        browser.run(touchstart_is_cancelled, &[on_ipad_and_elsewhere]),
        json!([true, false])
    );
}

#[test]
fn quick_cancelled_and_uncaptured_strokes_are_kept() {
    let (_server, site) = lesson_at("localhost", 12);
    let browser = open_lesson(&site, WebGpu::NoAdapter);
    dispatched_events(&browser);

    let coalesced = "element.clear(); const box = $('#canvas').getBoundingClientRect();
        const at = (x, y) => new PointerEvent('pointermove', { clientX: box.x + x * box.width, clientY: box.y + y * box.width });
        probe.point('down', [0.2, 0.2]);
        probe.point('move', [0.8, 0.2], { coalescedEvents: [at(0.5, 0.9), at(0.8, 0.2)] });
        probe.point('up', [0.8, 0.2])";
    browser.execute(coalesced);
    assert!(distance(strokes(&browser)[0][1], [0.5, 0.9]) < 0.003);
}

#[test]
fn webkit_draws_and_finds_in_a_lesson() {
    let (_server, site) = lesson_at("localhost", 12);
    let browser = Browser::webkit(&site.origin);
    wait_until_connected(&browser);
    dispatched_events(&browser);
    browser.execute("element.clear()");
    draw_exactly(&browser, &portrait(4));
    assert_eq!(settled_matches(&browser)[0], Portraits::name(4));
    browser.screenshot("webkit");
    browser.execute("element.setAttribute('mode', 'practice')");
    browser.wait_until("/\\d/.test($('#figures dd')?.textContent)");
    browser.screenshot("webkit-practice");
    assert_eq!(browser.value("probe.badControls()"), json!([]));
}

#[test]
fn ink_stays_under_the_pen_and_sharp_whatever_moves() {
    let (_server, site) = lesson_at("localhost", 3);
    let browser = open_lesson(&site, WebGpu::NoAdapter);
    browser.begin_stroke(&[[0.2, 0.5], [0.4, 0.5]], 0.5);
    browser.execute("document.querySelector('h1').style.marginTop = '90px'; scrollTo(0, 150)");
    browser.end_stroke(&[[0.6, 0.5], [0.8, 0.5]]);
    let drawn = strokes(&browser);
    assert!(
        drawn[0].len() == 4 && drawn[0].iter().all(|[_, y]| (y - 0.5).abs() < 0.003),
        "{drawn:?}"
    );

    let wait_until_sharp = |scale: f32| {
        browser.wait_until(&format!("$('#canvas').width === Math.round($('#canvas').getBoundingClientRect().width * {scale})"));
        assert!(is_inked(&browser, [0.5, 0.5]) && strokes(&browser) == drawn);
    };
    for (width, height, ratio) in [
        (820, 1180, 1.0),
        (820, 1180, 2.0),
        (1180, 820, 2.0),
        (1180, 820, 1.5),
    ] {
        browser.resize(width, height, ratio);
        wait_until_sharp(ratio);
    }
    browser.devtools(
        "Emulation.setPageScaleFactor",
        json!({"pageScaleFactor": 2}),
    );
    wait_until_sharp(3.0);
}
