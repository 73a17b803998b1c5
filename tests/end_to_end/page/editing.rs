//! The eraser, the history, and what a reload keeps.

use super::*;

#[test]
fn erasing_undoing_and_clearing_change_ink_and_matches_by_button_and_by_key() {
    let server = Server::of_sample(40);
    let browser = open(&server, WebGpu::NoAdapter);
    let gallery = shown_photos(&browser);
    browser.draw(&vec![[0.1, 0.5], [0.9, 0.5]]);
    let whole = settled_matches(&browser);

    browser.press("e");
    assert!(browser.has("#eraser[aria-pressed=true]"));
    browser.draw(&vec![[0.5, 0.2], [0.5, 0.8], [0.55, 0.5], [0.7, 0.5]]);
    let split = settled_matches(&browser);
    assert!(split != whole && strokes(&browser).len() == 2);
    assert!(
        is_inked(&browser, [0.45, 0.5])
            && !is_inked(&browser, [0.5, 0.5])
            && !is_inked(&browser, [0.5, 0.3])
    );

    browser.press("Control+z");
    assert!(settled_matches(&browser) == whole && is_inked(&browser, [0.5, 0.5]));
    browser.press("Control+Shift+Z");
    assert_eq!(settled_matches(&browser), split);
    browser.click("#clear");
    browser.wait_for(GALLERY);
    assert!(shown_photos(&browser) == gallery && !is_inked(&browser, [0.2, 0.5]));
    assert_eq!(browser.value("probe.detail().matches"), json!([]));

    for expected in [&split, &whole] {
        browser.click("#undo");
        assert_eq!(&settled_matches(&browser), expected);
    }
    browser.click("#undo");
    browser.wait_for("#undo[aria-disabled=true]");
    browser.press("Control+y");
    assert_eq!(settled_matches(&browser), whole);
    browser.click("#pen");
    browser.draw(&vec![[0.5, 0.2]]);
    browser.wait_for("#redo[aria-disabled=true]");
}

#[test]
fn a_reload_keeps_the_drawing_and_starting_again_leaves_nothing() {
    let server = Server::of_sample(14);
    let browser = open(&server, WebGpu::NoAdapter);
    browser.click("#show-menu");
    browser.click("#left-handed");
    browser.draw(&level_line(0.5));
    let drawn = strokes(&browser);
    browser.reload();
    assert_eq!(settled_matches(&browser).len(), 10);
    assert!(
        strokes(&browser) == drawn
            && is_inked(&browser, [0.5, 0.5])
            && browser.has("[data-hand=left]")
    );

    browser.click("#choose");
    browser.click("#faces[aria-busy=false] button");
    browser.click("#chooser header button");
    browser.wait_until("$$('#photos li').length === 2");
    browser.click("#photos li .enlarge");
    browser.click("#again");
    browser.screenshot("start-again");
    browser.click("#confirm");
    browser.wait_for(GALLERY);
    assert!(
        browser.has("#undo[aria-disabled=true]")
            && browser.has("#forget[hidden]")
            && browser.has("#viewer:empty")
    );
    browser.reload();
    wait_until_connected(&browser);
    assert!(strokes(&browser).is_empty() && browser.has("[data-hand=right]"));
    assert_eq!(
        browser.value("[sessionStorage.length, localStorage.length, document.cookie]"),
        json!([0, 0, ""])
    );
}
