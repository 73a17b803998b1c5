use std::fs::File;
use std::io::{BufRead, BufReader};
use std::net::TcpStream;
use std::path::Path;
use std::process::{Child, Command, Stdio};

use serde_json::Value;
use tempfile::TempDir;
use tungstenite::WebSocket;
use ureq::Body;
use ureq::http::{Request, Response};

use super::{PATIENCE, sketchless, wait_until};

/// A child process that does not outlive its test.
pub struct Running(pub Child);

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

pub struct Server {
    /// Such as `127.0.0.1:40000`.
    pub address: String,
    _process: Running,
    scratch: TempDir,
}

impl Server {
    pub fn of_sample(size: usize) -> Self {
        Self::start(sketchless().args(["serve", "--sample-size", &size.to_string()]))
    }

    pub fn of_folder(photos: &Path) -> Self {
        Self::start(sketchless().arg("serve").arg(photos))
    }

    /// Runs a `serve` command, and waits until it is ready.
    pub fn start(serve: &mut Command) -> Self {
        let server = Self::launch(serve);
        wait_until("the server is ready", || {
            server.get("/readyz").status() == 200
        });
        server
    }

    /// Takes a free port, unless the command names one.
    pub fn launch(serve: &mut Command) -> Self {
        let scratch = tempfile::tempdir().unwrap();
        let log = File::create(scratch.path().join("log")).unwrap();
        serve
            .env("SKETCHLESS_PORT", "0")
            .env("SKETCHLESS_DATA", scratch.path().join("data"));
        let mut process = Running(serve.stdout(Stdio::piped()).stderr(log).spawn().unwrap());
        let mut line = String::new();
        BufReader::new(process.0.stdout.take().unwrap())
            .read_line(&mut line)
            .unwrap();
        let address = line
            .trim_start_matches("Draw at http://")
            .trim_end_matches("/\n")
            .to_owned();
        let server = Self {
            address,
            _process: process,
            scratch,
        };
        assert!(
            server.address.starts_with("127.0.0.1:"),
            "{line}{}",
            server.log()
        );
        server
    }

    pub fn port(&self) -> &str {
        self.address.rsplit(':').next().unwrap()
    }

    pub fn log(&self) -> String {
        std::fs::read_to_string(self.scratch.path().join("log")).unwrap()
    }

    pub fn url(&self, path: &str) -> String {
        format!("http://{}{path}", self.address)
    }

    pub fn send(&self, request: Request<impl ureq::AsSendBody>) -> Response<Body> {
        let config = ureq::config::Config::builder()
            .http_status_as_error(false)
            .proxy(None)
            .timeout_global(Some(PATIENCE));
        config.build().new_agent().run(request).unwrap()
    }

    pub fn get(&self, path: &str) -> Response<Body> {
        self.send(Request::get(self.url(path)).body(()).unwrap())
    }

    pub fn post_search(&self, body: &str) -> (u16, Value) {
        self.post("/api/v1/search", body.as_bytes())
    }

    pub fn post(&self, path: &str, body: &[u8]) -> (u16, Value) {
        let mut response = self.send(Request::post(self.url(path)).body(body).unwrap());
        (
            response.status().as_u16(),
            response.body_mut().read_json().unwrap(),
        )
    }

    pub fn search(&self, request: &Value) -> Value {
        let (status, response) = self.post_search(&request.to_string());
        assert_eq!(status, 200, "{response}");
        response
    }

    pub fn connect(&self) -> TcpStream {
        let connection = TcpStream::connect(&self.address).unwrap();
        connection.set_read_timeout(Some(PATIENCE)).unwrap();
        connection
    }

    pub fn stream_url(&self) -> String {
        format!("ws://{}/api/v1/stream", self.address)
    }

    pub fn open_stream(&self) -> WebSocket<TcpStream> {
        tungstenite::client(self.stream_url(), self.connect())
            .unwrap()
            .0
    }
}
