use std::path::Path;

use fantoccini::error::CmdError;
use fantoccini::{Client, ClientBuilder};
use hyper_util::client::legacy::connect::HttpConnector;
use serde_json::{Value, json};
use sketchless_core::drawing::Stroke;
use sketchless_core::geometry::Point;
use tempfile::TempDir;
use tokio::runtime::Runtime;

use super::driver::{self, Driver};
use super::server::{agent, outcome};
use super::{numbers, wait_until};

const PROBE: &str = include_str!("probe.js");
/// Scripts find things with these, inside the canvas that is being tested if the page has one.
const PRELUDE: &str = "const element = window.probe?.element(), root = element?.shadowRoot ?? document;
    const $ = (selector) => root.querySelector(selector), $$ = (selector) => [...root.querySelectorAll(selector)];";

#[derive(Clone, Copy, PartialEq)]
pub enum WebGpu {
    Enabled,
    /// `navigator.gpu` exists, and has no adapter.
    NoAdapter,
}

pub struct Browser {
    client: Client,
    runtime: Runtime,
    driver: Driver,
    scratch: TempDir,
}

impl Browser {
    /// Headless Chromium, with a tablet's screen.
    pub fn chromium(webgpu: WebGpu) -> Self {
        let scratch = tempfile::tempdir().unwrap();
        let browser = Self::driven_by(driver::chromium(webgpu, scratch.path()), scratch);
        let touch = json!({"enabled": true, "maxTouchPoints": 5});
        browser.devtools("Emulation.setTouchEmulationEnabled", touch);
        browser.resize(1180, 820, 1.0);
        browser.before_each_page(PROBE);
        browser
    }

    pub fn open(url: &str, webgpu: WebGpu) -> Self {
        let browser = Self::chromium(webgpu);
        browser.go(url);
        browser
    }

    pub fn webkit(url: &str) -> Self {
        let browser = Self::driven_by(driver::webkit(), tempfile::tempdir().unwrap());
        browser.wait(browser.client.set_window_size(1180, 900));
        browser.go(url);
        browser.execute(PROBE);
        browser
    }

    fn driven_by(driver: Driver, scratch: TempDir) -> Self {
        let runtime = Runtime::new().unwrap();
        let mut builder = ClientBuilder::new(HttpConnector::new());
        builder.capabilities(driver.capabilities.as_object().unwrap().clone());
        let client = runtime.block_on(builder.connect(&driver.url)).unwrap();
        client_waits_long(&runtime, &client);
        Self {
            client,
            runtime,
            driver,
            scratch,
        }
    }

    fn wait<T>(&self, command: impl Future<Output = Result<T, CmdError>>) -> T {
        self.runtime.block_on(command).unwrap()
    }

    pub fn go(&self, url: &str) {
        self.wait(self.client.goto(url));
    }

    pub fn back(&self) {
        self.wait(self.client.back());
    }

    pub fn reload(&self) {
        self.wait(self.client.refresh());
    }

    pub fn leave_frame(&self) {
        self.wait(self.client.enter_parent_frame());
    }

    pub fn enter_frame(&self, index: u16) {
        self.wait(self.client.enter_frame(index));
        self.execute(&format!("if (!window.probe) {PROBE}"));
    }

    pub fn devtools(&self, command: &str, parameters: Value) {
        let session = self.wait(self.client.session_id()).unwrap();
        let url = format!("{}/session/{session}/goog/cdp/execute", self.driver.url);
        let body = json!({"cmd": command, "params": parameters});
        let (status, answer) = outcome(agent().post(url).send_json(body).unwrap());
        assert_eq!(status, 200, "{command}: {answer}");
    }

    pub fn before_each_page(&self, script: &str) {
        let source = json!({"source": script});
        self.devtools("Page.addScriptToEvaluateOnNewDocument", source);
    }

    pub fn go_offline(&self) {
        self.devtools("Network.enable", json!({}));
        let nothing = json!({"offline": true, "latency": 0, "downloadThroughput": -1, "uploadThroughput": -1});
        self.devtools("Network.emulateNetworkConditions", nothing);
    }

    /// Picks files in the page's file chooser.
    pub fn choose_files(&self, files: &[std::path::PathBuf]) {
        let paths = Vec::from_iter(files.iter().map(|file| file.to_str().unwrap()));
        let chooser = self.wait(
            self.client
                .find(fantoccini::Locator::Css("input[type=file]")),
        );
        self.wait(chooser.send_keys(&paths.join("\n")));
    }

    pub fn resize(&self, width: u32, height: u32, pixel_ratio: f32) {
        let screen = json!({"width": width, "height": height, "deviceScaleFactor": pixel_ratio, "mobile": false});
        self.devtools("Emulation.setDeviceMetricsOverride", screen);
    }

    /// The script may `await`.
    pub fn run(&self, script: &str, arguments: &[Value]) -> Value {
        let script =
            format!("{PRELUDE} return (async function () {{ {script}\n}}).apply(null, arguments)");
        self.wait(self.client.execute(&script, arguments.to_vec()))
    }

    pub fn execute(&self, script: &str) -> Value {
        self.run(script, &[])
    }

    pub fn value(&self, expression: &str) -> Value {
        self.execute(&format!("return {expression}"))
    }

    pub fn wait_until(&self, condition: &str) {
        wait_until(condition, || {
            self.value(&format!("Boolean({condition})")) == true
        });
    }

    pub fn wait_for(&self, selector: &str) {
        self.wait_until(&format!("$({})", json!(selector)));
    }

    pub fn has(&self, selector: &str) -> bool {
        self.value(&format!("$({}) !== null", json!(selector))) == true
    }

    /// The text of each visible element that `selector` finds.
    pub fn texts(&self, selector: &str) -> Vec<String> {
        let script =
            "return $$(arguments[0]).filter(e => e.checkVisibility()).map(e => e.innerText.trim())";
        serde_json::from_value(self.run(script, &[json!(selector)])).unwrap()
    }

    /// Waits until nothing is moving or lying over the target, and gives its middle.
    pub fn middle_of(&self, selector: &str) -> Value {
        let script = "const target = $(arguments[0]);
            if (!target || root.getAnimations().length) return null;
            target.scrollIntoView({ block: 'nearest' });
            const box = target.getBoundingClientRect(), at = [box.x + box.width / 2, box.y + box.height / 2];
            return target.contains(root.elementFromPoint(...at)) ? at : null";
        let mut at = Value::Null;
        wait_until(&format!("{selector} can be clicked"), || {
            at = self.run(script, &[json!(selector)]);
            !at.is_null()
        });
        at
    }

    /// Touches a point of the screen, with no pause before or after.
    pub fn tap_at(&self, at: &Value) {
        for (kind, points) in [
            ("touchStart", json!([{"x": at[0], "y": at[1]}])),
            ("touchEnd", json!([])),
        ] {
            self.devtools(
                "Input.dispatchTouchEvent",
                json!({"type": kind, "touchPoints": points}),
            );
        }
    }

    pub fn tap(&self, selector: &str) {
        self.tap_at(&self.wait_to_press(selector));
    }

    /// Waits for as long as the page might take a press here for the second half of a double tap.
    fn wait_to_press(&self, selector: &str) -> Value {
        let at = self.middle_of(selector);
        self.run(
            "await window.probe?.outlastDoubleTap(arguments[0])",
            std::slice::from_ref(&at),
        );
        at
    }

    pub fn click(&self, selector: &str) {
        let at = self.wait_to_press(selector);
        for kind in ["mousePressed", "mouseReleased"] {
            let event =
                json!({"type": kind, "x": at[0], "y": at[1], "button": "left", "clickCount": 1});
            self.devtools("Input.dispatchMouseEvent", event);
        }
    }

    pub fn type_into(&self, selector: &str, text: &str) {
        self.click(selector);
        self.devtools("Input.insertText", json!({"text": text}));
    }

    /// Such as `Control+Shift+z`.
    pub fn press(&self, keys: &str) {
        let modifiers =
            2 * u8::from(keys.contains("Control+")) + 8 * u8::from(keys.contains("Shift+"));
        let key = keys.rsplit('+').next().unwrap();
        // The browser's own handling of these goes by their codes and text.
        let (code, text) = match key {
            "Tab" => (9, ""),
            "Enter" => (13, "\r"),
            "Escape" => (27, ""),
            _ => (0, ""),
        };
        for kind in ["keyDown", "keyUp"] {
            let event = json!({"type": kind, "key": key, "modifiers": modifiers, "windowsVirtualKeyCode": code, "text": text});
            self.devtools("Input.dispatchKeyEvent", event);
        }
    }

    fn on_screen(&self) -> impl Fn(Point) -> [f64; 2] {
        let script =
            "const box = $('#canvas').getBoundingClientRect(); return [box.x, box.y, box.width]";
        let place = numbers(&self.run(script, &[]));
        move |point| [0, 1].map(|axis| place[axis] + f64::from(point[axis]) * place[2])
    }

    /// Sends pen events through the browser's own input pipeline. `first` is the type of the first event.
    fn pen(&self, first: &str, points: &[Point], force: f32) {
        let on_screen = self.on_screen();
        for (index, &point) in points.iter().enumerate() {
            let kind = if index == 0 { first } else { "mouseMoved" };
            let [x, y] = on_screen(point);
            let event = json!({
                "type": kind, "x": x, "y": y, "pointerType": "pen", "force": force, "button": "left",
                "buttons": u8::from(kind != "mouseReleased"), "clickCount": 1,
            });
            self.devtools("Input.dispatchMouseEvent", event);
        }
    }

    /// Leaves the pen down.
    pub fn begin_stroke(&self, points: &[Point], force: f32) {
        self.pen("mousePressed", points, force);
    }

    pub fn end_stroke(&self, points: &[Point]) {
        self.pen("mouseMoved", &points[..points.len() - 1], 0.5);
        self.pen("mouseReleased", &points[points.len() - 1..], 0.0);
    }

    pub fn draw(&self, stroke: &Stroke) {
        self.begin_stroke(stroke, 0.5);
        self.end_stroke(&stroke[stroke.len() - 1..]);
    }

    /// `touches` are all that are down, each with its radius in pixels. None are at an end.
    pub fn touch(&self, phase: &str, touches: &[(Point, f32)]) {
        let on_screen = self.on_screen();
        let point = |(id, &(point, radius)): (usize, &(Point, f32))| {
            let [x, y] = on_screen(point);
            json!({"id": id, "x": x, "y": y, "radiusX": radius, "radiusY": radius})
        };
        let points: Vec<_> = touches.iter().enumerate().map(point).collect();
        let event = json!({"type": format!("touch{phase}"), "touchPoints": points});
        self.devtools("Input.dispatchTouchEvent", event);
        // Moves are held back until the next frame.
        self.execute("await new Promise((done) => requestAnimationFrame(() => setTimeout(done)))");
    }

    pub fn downloaded(&self, name: &str) -> Vec<u8> {
        let path = self.scratch.path().join(name);
        wait_until(&format!("{name} is saved"), || {
            path.metadata().is_ok_and(|file| file.len() > 0)
        });
        std::fs::read(path).unwrap()
    }

    /// Saves into `tmp/screenshots` of the target folder, for a person to look at.
    pub fn screenshot(&self, name: &str) {
        self.wait_until(
            "!root.getAnimations().length && $$('img').every((image) => image.complete)",
        );
        let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("screenshots");
        std::fs::create_dir_all(&folder).unwrap();
        let png = self.wait(self.client.screenshot());
        std::fs::write(folder.join(format!("{name}.png")), png).unwrap();
    }
}

fn client_waits_long(runtime: &Runtime, client: &Client) {
    let patience = Some(super::PATIENCE);
    let timeouts =
        fantoccini::wd::TimeoutConfiguration::new(patience, patience, Some(Default::default()));
    runtime.block_on(client.update_timeouts(timeouts)).unwrap();
}

impl Drop for Browser {
    /// No test may leave an exception or a breach of a Content-Security-Policy behind.
    fn drop(&mut self) {
        let script = "return window.probe?.faults ?? []";
        let faults = self.runtime.block_on(self.client.execute(script, vec![]));
        let _ = self.runtime.block_on(self.client.clone().close());
        if !std::thread::panicking() {
            assert_eq!(faults.unwrap(), json!([]));
        }
    }
}
