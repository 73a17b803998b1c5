//! Starts a browser's WebDriver server.

use std::io::{BufRead, BufReader};
use std::net::{TcpListener, TcpStream};
use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::process::{Command, Stdio};

use serde_json::{Value, json};

use super::browser::WebGpu;
use super::server::Running;
use super::wait_until;

pub struct Driver {
    pub url: String,
    pub capabilities: Value,
    _processes: Vec<Running>,
}

fn lines_of(process: &mut Running) -> impl Iterator<Item = String> {
    BufReader::new(process.0.stdout.as_mut().unwrap())
        .lines()
        .map(Result::unwrap)
}

/// Every name that ends in `.test` is this machine, and is not a secure origin.
pub fn chromium(webgpu: WebGpu, scratch: &Path) -> Driver {
    let start = |_| {
        let mut driver = Command::new("chromedriver");
        let mut driver = Running::spawn(driver.arg("--port=0").stdout(Stdio::piped()));
        let port = lines_of(&mut driver)
            .find_map(|line| Some(line.split_once("successfully on port ")?.1.replace('.', "")));
        Some((driver, port?))
    };
    // Now and then chromedriver exits before it listens.
    let (driver, port) = (0..3).find_map(start).expect("chromedriver starts");
    let profile = format!("--user-data-dir={}", scratch.join("profile").display());
    let mut flags = vec![
        "--headless",
        "--window-size=1600,1400",
        "--host-resolver-rules=MAP *.test 127.0.0.1",
        "--no-proxy-server",
        "--disable-dev-shm-usage",
        "--disable-background-networking",
        "--disable-component-update",
        "--disable-quic",
        "--disable-sync",
        "--no-first-run",
        &profile,
        if webgpu == WebGpu::Enabled {
            "--enable-unsafe-webgpu"
        } else {
            "--disable-gpu"
        },
    ];
    let is_root = scratch.metadata().unwrap().uid() == 0;
    flags.extend(is_root.then_some("--no-sandbox"));
    let prefs = json!({"download.default_directory": scratch});
    Driver {
        url: format!("http://127.0.0.1:{port}"),
        capabilities: json!({"goog:chromeOptions": {"args": flags, "prefs": prefs}, "acceptInsecureCerts": true}),
        _processes: vec![driver],
    }
}

/// Safari's engine, on a display of its own.
pub fn webkit() -> Driver {
    let screen = "-displayfd 1 -nolisten tcp -screen 0 1400x1100x24".split(' ');
    let mut display = Running::spawn(Command::new("Xvfb").args(screen).stdout(Stdio::piped()));
    let number = lines_of(&mut display).next().unwrap();
    let free = TcpListener::bind("127.0.0.1:0").and_then(|listener| listener.local_addr());
    let address = free.unwrap();
    let mut driver = Command::new("WebKitWebDriver");
    driver.arg(format!("--port={}", address.port()));
    driver.env("DISPLAY", format!(":{number}"));
    let driver = Running::spawn(driver.stderr(Stdio::null()));
    wait_until("WebKit's driver listens", || {
        TcpStream::connect(address).is_ok()
    });
    Driver {
        url: format!("http://{address}"),
        capabilities: json!({}),
        _processes: vec![driver, display],
    }
}
