//! What one pupil leaves for the next.

use super::*;
use crate::sketch_files::drop_file;

fn frame(server: &Server) -> String {
    format!(
        "<iframe src='{}' width=100% height=500></iframe>",
        server.page("")
    )
}

/// The number of strokes in each of the page's frames.
fn strokes_in_frames(browser: &Browser) -> [usize; 2] {
    [0, 1].map(|index| {
        browser.enter_frame(index);
        browser.wait_for("#connection[data-state=live]");
        let count = strokes(browser).len();
        browser.leave_frame();
        count
    })
}

#[test]
fn two_frames_keep_two_drawings_and_start_again_in_one_clears_every_canvas() {
    let (server, site) = lesson_at("localhost", 3);
    let element = embed_code(&server, &keyed(&server, ""));
    site.publish("", &(element.repeat(2) + &frame(&server).repeat(2)));
    let browser = open_lesson(&site, WebGpu::NoAdapter);
    for index in [0, 1] {
        browser.enter_frame(index);
        wait_until_connected(&browser);
        draw_exactly(&browser, &vec![level_line(0.5); 1 + usize::from(index)]);
        settled_matches(&browser);
        browser.leave_frame();
    }
    draw_exactly(&browser, &[level_line(0.5)]);
    settled_matches(&browser);
    browser.reload();
    assert_eq!(strokes_in_frames(&browser), [1, 2]);
    browser.wait_until("element.getDrawing?.().drawing.length === 1");
    let set_aside = "window.aside = document.querySelectorAll('sketchless-canvas')[1];
        aside.setDrawing(element.getDrawing()); aside.remove()";
    browser.execute(set_aside);

    browser.enter_frame(1);
    browser.execute("element.startAgain()");
    browser.leave_frame();
    browser
        .wait_until("!element.getDrawing().drawing.length && !aside.getDrawing().drawing.length");
    assert!(browser.has("#undo[aria-disabled=true]"));
    assert_eq!(strokes_in_frames(&browser), [0, 0]);
    browser.reload();
    wait_until_connected(&browser);
    assert!(strokes_in_frames(&browser) == [0, 0] && strokes(&browser).is_empty());
}

#[test]
fn back_brings_up_a_drawing_only_if_nobody_has_started_again() {
    let server = Server::of_sample(3);
    let browser = open(&server, WebGpu::NoAdapter);
    browser.execute(
        "addEventListener('pageshow', ({ persisted }) => (window.isFromCache = persisted))",
    );
    draw_exactly(&browser, &[level_line(0.5)]);
    settled_matches(&browser);
    for (on_next_page, left) in [("", 1), ("element.startAgain()", 0)] {
        browser.go(&server.page(&format!("lesson={left}")));
        wait_until_connected(&browser);
        browser.execute(on_next_page);
        draw_exactly(&browser, &[level_line(0.2), level_line(0.3)]);
        browser.back();
        browser.wait_for("#connection[data-state=live]");
        assert_eq!(browser.value("window.isFromCache"), true);
        assert_eq!(strokes(&browser).len(), left);
    }
    browser.wait_for("#undo[aria-disabled=true]");
}

#[test]
fn a_file_that_was_being_opened_does_not_appear_for_the_next_pupil() {
    let server = Server::of_sample(3);
    let browser = open(&server, WebGpu::NoAdapter);
    let hold_back = "const { text } = Blob.prototype, released = new Promise((done) => (window.release = done));
        Blob.prototype.text = function () { return (window.reading = released.then(() => text.call(this))) }";
    browser.execute(hold_back);
    drop_file(
        &browser,
        "mine.json",
        crate::support::server::A_LINE.as_bytes(),
    );
    browser.wait_for("[data-opening]");
    let start_again = "element.startAgain(); release();
        for (let turn = 0; turn < 3; turn++) await reading.then(() => new Promise((done) => setTimeout(done)))";
    browser.execute(start_again);
    assert!(strokes(&browser).is_empty() && !browser.has("[data-opening]"));
}
