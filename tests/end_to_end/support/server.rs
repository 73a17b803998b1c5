use std::fs::File;
use std::io::{BufRead, BufReader};
use std::net::TcpStream;
use std::path::Path;
use std::process::{Child, ChildStdout, Command, Stdio};
use std::sync::OnceLock;

use serde_json::{Value, json};
use tempfile::TempDir;
use tungstenite::WebSocket;
use ureq::http::{Request, Response};
use ureq::{Agent, Body};

use super::{JsonExt, PATIENCE, Portraits, photo_names, sketchless, wait_until};

pub const ADMIN_KEY: &str = "the-tests-own-admin-key";
pub const A_LINE: &str = r#"{"size": 8, "drawing": [[[2, 4, 6], [2, 6, 2]]], "k": 1000}"#;

/// A child process that does not outlive its test. It ends as by `kill -9`.
pub struct Running(pub Child);

impl Running {
    pub fn spawn(command: &mut Command) -> Self {
        let program = command.get_program().to_owned();
        Self((command.spawn()).unwrap_or_else(|error| panic!("cannot start {program:?}: {error}")))
    }

    /// Starts the command, and gives the lines of its stderr as they come.
    pub fn with_log(command: &mut Command) -> (Self, impl Iterator<Item = String> + use<>) {
        let mut running = Self::spawn(command.stderr(Stdio::piped()));
        let log = BufReader::new(running.0.stderr.take().unwrap());
        (running, log.lines().map(Result::unwrap))
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

pub fn agent() -> Agent {
    let config = ureq::config::Config::builder()
        .http_status_as_error(false)
        .proxy(None)
        .timeout_global(Some(PATIENCE));
    config.build().new_agent()
}

/// The status, and the body if it is JSON.
pub fn outcome(mut response: Response<Body>) -> (u16, Value) {
    let json = response.body_mut().read_json().unwrap_or_default();
    (response.status().as_u16(), json)
}

/// Percent-encodes a name for use in an address.
pub fn escaped(text: &str) -> String {
    text.bytes().map(|byte| format!("%{byte:02X}")).collect()
}

pub struct Server {
    /// Such as `127.0.0.1:40000`.
    pub address: String,
    /// The link that the server printed.
    pub link: String,
    pub stdout: BufReader<ChildStdout>,
    pub process: Running,
    scratch: TempDir,
    key: OnceLock<String>,
}

impl Server {
    pub fn of_sample(size: usize) -> Self {
        Self::start(&mut serve_sample(size))
    }

    pub fn of_folder(photos: &Path) -> Self {
        Self::start(sketchless().arg("serve").arg(photos))
    }

    /// Runs a `serve` command, and waits until it is ready.
    pub fn start(serve: &mut Command) -> Self {
        let server = Self::launch(serve);
        server.wait_until_ready();
        server
    }

    pub fn wait_until_ready(&self) {
        wait_until("the server is ready", || self.status("/readyz") == 200);
    }

    /// Takes a free port and a fresh data folder, unless the command names them.
    pub fn launch(serve: &mut Command) -> Self {
        let scratch = tempfile::tempdir().unwrap();
        let log = File::create(scratch.path().join("log")).unwrap();
        serve
            .env("SKETCHLESS_PORT", "0")
            .env("SKETCHLESS_DATA", scratch.path().join("data"));
        let variable = "SKETCHLESS_ADMIN_KEY";
        if serve.get_envs().all(|(name, _)| name != variable) {
            serve.env(variable, ADMIN_KEY);
        }
        let mut process = Running::spawn(serve.stdout(Stdio::piped()).stderr(log));
        let mut stdout = BufReader::new(process.0.stdout.take().unwrap());
        let mut line = String::new();
        stdout.read_line(&mut line).unwrap();
        let mut server = Self {
            address: String::new(),
            link: line.trim_start_matches("Draw at ").trim_end().into(),
            stdout,
            process,
            scratch,
            key: OnceLock::new(),
        };
        let log = server.log();
        let listening = log.split_once("Listening on ");
        let (_, address) = listening.unwrap_or_else(|| panic!("{line}{log}"));
        let (_, rest) = address.split_once(':').unwrap();
        let port = rest.split(|c: char| !c.is_ascii_digit()).next();
        server.address = format!("127.0.0.1:{}", port.unwrap());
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
        agent().run(request).unwrap()
    }

    /// A search key of the default gallery that is told names, so that tests can tell photos apart.
    pub fn key(&self) -> &str {
        self.key.get_or_init(|| self.new_key("default"))
    }

    /// The drawing page, with that key and with `query`.
    pub fn page(&self, query: &str) -> String {
        self.url(&format!("/?key={}&{query}", self.key()))
    }

    /// A request with the admin key, unless `path` has a key of its own.
    fn request(&self, method: &str, path: &str) -> ureq::http::request::Builder {
        let request = Request::builder().method(method).uri(self.url(path));
        match path.contains("key=") {
            true => request,
            false => request.header("authorization", format!("Bearer {ADMIN_KEY}")),
        }
    }

    pub fn get(&self, path: &str) -> Response<Body> {
        self.send(self.request("GET", path).body(()).unwrap())
    }

    pub fn status(&self, path: &str) -> u16 {
        self.get(path).status().as_u16()
    }

    pub fn portrait(&self, photo: &str) -> Value {
        outcome(self.get(&format!("/api/v1/portrait?photo={}", escaped(photo)))).1
    }

    /// The JPEG of a match or a portrait.
    pub fn thumbnail(&self, shown: &Value) -> Vec<u8> {
        let mut response = self.get(&format!("/{}", shown["thumbnail"].text()));
        assert_eq!(response.status(), 200);
        response.body_mut().read_to_vec().unwrap()
    }

    /// Has a line recorded as a drawing of this photo of the default gallery. `mark` tells it from others.
    pub fn record(&self, photo: &str, mark: usize) {
        self.admin("PUT /default/recording", r#"{"on": true}"#);
        let gift = json!({"size": 1024, "drawing": [[[mark, 500], [9, 9]]], "target": {"photo": photo}, "consent": true});
        let (status, answer) = self.post("/api/v1/recordings", gift.to_string().as_bytes());
        assert_eq!(status, 201, "{answer}");
    }

    pub fn set_caption(&self, photo: &str, caption: &str) {
        let route = format!("PATCH /default/photos?photo={}", escaped(photo));
        self.admin(&route, json!({"caption": caption}).to_string());
    }

    pub fn post_search(&self, body: &str) -> (u16, Value) {
        self.post("/api/v1/search", body.as_bytes())
    }

    /// `parameters` is the address's query string, such as `key=KEY`.
    pub fn search_with(&self, parameters: &str, body: impl AsRef<[u8]>) -> (u16, Value) {
        self.post(&format!("/api/v1/search?{parameters}"), body.as_ref())
    }

    pub fn post(&self, path: &str, body: &[u8]) -> (u16, Value) {
        outcome(self.send(self.request("POST", path).body(body).unwrap()))
    }

    pub fn search(&self, request: &Value) -> Value {
        let (status, response) = self.post_search(&request.to_string());
        assert_eq!(status, 200, "{response}");
        response
    }

    /// All that a search of the gallery finds, in order of name. None if it is refused.
    pub fn photos_in(&self, gallery: &str) -> Vec<String> {
        let (status, found) = self.search_with(&format!("gallery={}", escaped(gallery)), A_LINE);
        if status != 200 {
            return Vec::new();
        }
        let mut names = photo_names(&found);
        names.sort();
        names.into_iter().map(Into::into).collect()
    }

    /// `route` is a method and a path below the galleries, such as `DELETE /class`.
    pub fn administer(&self, route: &str, body: impl AsRef<[u8]>) -> (u16, Value) {
        let (method, path) = route.split_once(' ').unwrap_or((route, ""));
        let request = self.request(method, &format!("/api/v1/admin/galleries{path}"));
        let request = request.header("content-type", "application/json");
        outcome(self.send(request.body(body.as_ref()).unwrap()))
    }

    /// Like [`Self::administer`], for a request that must succeed.
    pub fn admin(&self, route: &str, body: impl AsRef<[u8]>) -> Value {
        let (status, answer) = self.administer(route, body);
        assert!(status < 300, "{route}: {status} {answer}");
        answer
    }

    pub fn new_key(&self, gallery: &str) -> String {
        let made = self.admin(&format!("POST /{gallery}/keys"), r#"{"names":true}"#);
        made["key"].text().into()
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
        self.open_stream_with("")
    }

    pub fn open_stream_with(&self, query: &str) -> WebSocket<TcpStream> {
        let own_key = (!query.contains("key=")).then(|| format!("&key={}", self.key()));
        let own_key = own_key.unwrap_or_default();
        let url = format!("{}?{query}{own_key}", self.stream_url());
        tungstenite::client(url, self.connect()).unwrap().0
    }
}

impl Portraits {
    /// Runs a `serve` command in the portraits' folder, and waits until the server is ready.
    pub fn start(&self, arguments: &str) -> Server {
        Server::start(&mut self.run(arguments))
    }
}

pub fn serve_sample(size: usize) -> Command {
    let mut serve = sketchless();
    serve.args(["serve", "--sample-size", &size.to_string()]);
    serve
}
