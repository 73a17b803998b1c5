use super::*;

#[test]
fn every_mode_fits_every_screen_with_targets_of_44_pixels() {
    let server = Server::of_sample(80);
    let browser = open(&server, WebGpu::NoAdapter);
    browser.screenshot("empty");
    browser.execute("element.setAttribute('portrait', 'portrait-005.png')");
    for mode in ["practice", "map", "shadow", "search"] {
        browser.resize(1180, 820, 1.0);
        browser.click(&format!("#to-{mode}"));
        if mode == "practice" {
            browser.wait_for(".model img");
        }
        browser.execute("element.clear()");
        for stroke in portrait(4)
            .chunks(1)
            .take(if mode == "shadow" { 3 } else { 99 })
        {
            draw_exactly(&browser, stroke);
            settled_matches(&browser);
        }
        for (screen, width, height, hand, theme) in [
            ("tablet", 1180, 820, "right", "light"),
            ("laptop", 1440, 740, "left", "dark"),
            ("upright", 820, 1100, "right", "light"),
            ("upright-left", 768, 950, "left", "dark"),
            ("phone", 390, 740, "right", "light"),
            ("small-phone", 360, 640, "right", "light"),
            ("phone-sideways", 800, 350, "right", "dark"),
        ] {
            browser.resize(width, height, 1.0);
            browser.devtools(
                "Emulation.setEmulatedMedia",
                json!({"features": [{"name": "prefers-color-scheme", "value": theme}]}),
            );
            browser.run("element.setAttribute('hand', arguments[0])", &[json!(hand)]);
            browser.wait_for(&format!("[data-theme={theme}]"));
            settled_matches(&browser);
            browser.screenshot(&format!("{mode}-{screen}"));
            let page = "const page = document.documentElement, [paper, side] = ['.paper', '.side'].map((it) => $(it).getBoundingClientRect());
                return [page.scrollWidth - innerWidth, page.scrollHeight - innerHeight, paper.width === paper.height, probe.badControls(),
                    side.bottom <= paper.top ? 'below' : paper.left > side.left ? 'right' : 'left']";
            let paper = if height > width { "below" } else { hand };
            assert_eq!(
                browser.execute(page),
                json!([0, 0, true, [], paper]),
                "{mode} on {screen}"
            );
        }
    }
}
