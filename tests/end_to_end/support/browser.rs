use std::io::{BufRead, BufReader};
use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Duration;

use fantoccini::actions::{InputSource, MOUSE_BUTTON_LEFT, PenActions, PointerAction};
use fantoccini::{Client, ClientBuilder, Locator};
use hyper_util::client::legacy::connect::HttpConnector;
use serde_json::{Value, json};
use sketchless_shared::drawing::Stroke;
use tempfile::TempDir;
use tokio::runtime::Runtime;

use super::server::Running;
use super::{numbers, wait_until};

#[derive(Clone, Copy, PartialEq)]
pub enum WebGpu {
    Enabled,
    /// `navigator.gpu` exists, and has no adapter.
    NoAdapter,
}

/// Headless Chromium with a tablet's window.
pub struct Browser {
    client: Client,
    runtime: Runtime,
    _driver: Running,
    _profile: TempDir,
}

impl Browser {
    pub fn open(url: &str, webgpu: WebGpu) -> Self {
        let driver = Command::new("chromedriver")
            .arg("--port=0")
            .stdout(Stdio::piped())
            .spawn();
        let mut driver = Running(driver.expect("chromedriver is on PATH"));
        let port = BufReader::new(driver.0.stdout.as_mut().unwrap())
            .lines()
            .find_map(|line| {
                Some(
                    line.ok()?
                        .split_once("successfully on port ")?
                        .1
                        .replace('.', ""),
                )
            })
            .unwrap();

        let profile = tempfile::tempdir().unwrap();
        let profile_flag = format!("--user-data-dir={}", profile.path().display());
        let mut flags = vec![
            "--headless",
            "--window-size=1194,970",
            "--disable-dev-shm-usage",
            "--disable-background-networking",
            "--disable-component-update",
            "--disable-quic",
            "--disable-sync",
            "--no-first-run",
            &profile_flag,
        ];
        flags.push(if webgpu == WebGpu::Enabled {
            "--enable-unsafe-webgpu"
        } else {
            "--disable-gpu"
        });
        let is_root = profile.path().metadata().unwrap().uid() == 0;
        flags.extend(is_root.then_some("--no-sandbox"));

        let runtime = Runtime::new().unwrap();
        let mut builder = ClientBuilder::new(HttpConnector::new());
        builder.capabilities(
            [("goog:chromeOptions".into(), json!({"args": flags}))]
                .into_iter()
                .collect(),
        );
        let client = runtime
            .block_on(builder.connect(&format!("http://127.0.0.1:{port}")))
            .unwrap();
        let browser = Self {
            client,
            runtime,
            _driver: driver,
            _profile: profile,
        };
        browser.runtime.block_on(browser.client.goto(url)).unwrap();
        browser
    }

    pub fn run(&self, script: &str, arguments: &[Value]) -> Value {
        self.runtime
            .block_on(self.client.execute(script, arguments.to_vec()))
            .unwrap()
    }

    pub fn wait_for(&self, selector: &str) {
        wait_until(&format!("the page has {selector}"), || self.has(selector));
    }

    pub fn has(&self, selector: &str) -> bool {
        self.run(
            "return document.querySelector(arguments[0]) !== null",
            &[json!(selector)],
        ) == true
    }

    /// The visible text of each element that `selector` finds.
    pub fn texts(&self, selector: &str) -> Vec<String> {
        let script = "return [...document.querySelectorAll(arguments[0])].filter(e => e.checkVisibility()).map(e => e.innerText)";
        serde_json::from_value(self.run(script, &[json!(selector)])).unwrap()
    }

    /// A tile that is still gliding may lie under another.
    fn wait_for_rest(&self) {
        wait_until("the tiles are at rest", || {
            self.run("return document.getAnimations().length", &[]) == 0
        });
    }

    pub fn click(&self, selector: &str) {
        self.wait_for_rest();
        self.runtime
            .block_on(async {
                self.client
                    .find(Locator::Css(selector))
                    .await?
                    .click()
                    .await
            })
            .unwrap();
    }

    pub fn resize(&self, width: u32, height: u32) {
        self.runtime
            .block_on(self.client.set_window_size(width, height))
            .unwrap();
    }

    /// Draws through the browser's own input pipeline, and leaves the pen down.
    pub fn begin_stroke(&self, stroke: &Stroke) {
        self.perform(self.pen_through(stroke));
    }

    pub fn lift_pen(&self) {
        self.perform(PenActions::new("pen".into()).then(LIFT));
    }

    pub fn draw(&self, stroke: &Stroke) {
        self.perform(self.pen_through(stroke).then(LIFT));
    }

    fn pen_through(&self, stroke: &Stroke) -> PenActions {
        let script = "const box = document.querySelector('canvas').getBoundingClientRect(); return [box.x, box.y, box.width]";
        let [left, top, side] = numbers(&self.run(script, &[]))[..] else {
            unreachable!()
        };
        let move_to = |&[x, y]: &[f32; 2]| PointerAction::MoveTo {
            duration: Some(Duration::ZERO),
            x: (left + f64::from(x) * side).round(),
            y: (top + f64::from(y) * side).round(),
        };
        let down = PenActions::new("pen".into())
            .then(move_to(&stroke[0]))
            .then(PointerAction::Down {
                button: MOUSE_BUTTON_LEFT,
            });
        stroke[1..].iter().map(move_to).fold(down, PenActions::then)
    }

    fn perform(&self, pen: PenActions) {
        self.runtime
            .block_on(self.client.perform_actions(pen))
            .unwrap();
    }

    /// Saves into `tmp/screenshots` of the target folder, for a person to look at.
    pub fn screenshot(&self, name: &str) {
        self.wait_for_rest();
        let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("screenshots");
        std::fs::create_dir_all(&folder).unwrap();
        let png = self.runtime.block_on(self.client.screenshot()).unwrap();
        std::fs::write(folder.join(format!("{name}.png")), png).unwrap();
    }
}

const LIFT: PointerAction = PointerAction::Up {
    button: MOUSE_BUTTON_LEFT,
};

impl Drop for Browser {
    fn drop(&mut self) {
        let _ = self.runtime.block_on(self.client.clone().close());
    }
}
