//! What stands around a server: a teaching site, and the network on the way to it.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{Shutdown, TcpListener, TcpStream};
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::{Arc, Mutex};
use std::thread::spawn;

fn listen(serve: impl Fn(TcpStream) + Send + Clone + 'static) -> u16 {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let port = listener.local_addr().unwrap().port();
    spawn(move || {
        for connection in listener.incoming().flatten() {
            let serve = serve.clone();
            spawn(move || serve(connection));
        }
    });
    port
}

/// One page, on another origin than the server's.
pub struct Site {
    pub origin: String,
    response: Arc<Mutex<String>>,
}

impl Site {
    pub fn at(host: &str) -> Self {
        let response = Arc::<Mutex<String>>::default();
        let served = response.clone();
        let port = listen(move |mut connection| {
            requested_path(&connection);
            let _ = connection.write_all(served.lock().unwrap().as_bytes());
        });
        Self {
            origin: format!("http://{host}:{port}"),
            response,
        }
    }

    pub fn publish(&self, policy: &str, body: &str) {
        let page = format!(
            "<!doctype html><meta name=viewport content='width=device-width'><title>Lesson</title>\
             <h1>Drawing a face</h1><p>Where do the eyes go?</p>{body}{}",
            "<p>More of the lesson.</p>".repeat(60)
        );
        *self.response.lock().unwrap() = format!(
            "HTTP/1.1 200 OK\r\ncontent-type: text/html; charset=utf-8\r\nconnection: close\r\n\
             cache-control: no-store\r\ncontent-security-policy: {policy}\r\n\r\n{page}"
        );
    }
}

/// Serves a folder's files as any static host does, and notes what is asked for.
pub struct StaticHost {
    pub origin: String,
    requests: Arc<Mutex<Vec<String>>>,
}

impl StaticHost {
    pub fn of(folder: PathBuf) -> Self {
        let requests = Arc::<Mutex<Vec<String>>>::default();
        let noted = requests.clone();
        let port = listen(move |mut connection| {
            let Some(path) = requested_path(&connection) else {
                return;
            };
            let file = std::fs::read(folder.join(&path[1..]));
            let status = if file.is_ok() {
                "200 OK"
            } else {
                "404 Not Found"
            };
            let kind = if path.ends_with(".js") {
                "javascript"
            } else {
                "html"
            };
            let head = format!(
                "HTTP/1.1 {status}\r\ncontent-type: text/{kind}\r\nconnection: close\r\n\r\n"
            );
            noted
                .lock()
                .unwrap()
                .extend((path != "/favicon.ico").then_some(path));
            let _ = connection.write_all(&[head.into(), file.unwrap_or_default()].concat());
        });
        Self {
            origin: format!("http://127.0.0.1:{port}"),
            requests,
        }
    }

    pub fn requests(&self) -> Vec<String> {
        self.requests.lock().unwrap().clone()
    }
}

/// Reads a request's head.
fn requested_path(connection: &TcpStream) -> Option<String> {
    let lines = BufReader::new(connection).lines().map_while(Result::ok);
    let head = Vec::from_iter(lines.take_while(|line| !line.is_empty()));
    head.first()?.split(' ').nth(1).map(Into::into)
}

/// Passes bytes on unchanged, as the plainest proxy does.
pub struct Relay {
    pub port: u16,
    target: Arc<Mutex<String>>,
    is_cut: Arc<AtomicBool>,
}

impl Relay {
    pub fn new() -> Self {
        let target = Arc::<Mutex<String>>::default();
        let is_cut = Arc::<AtomicBool>::default();
        let (address, cut) = (target.clone(), is_cut.clone());
        let port = listen(move |client| {
            if cut.load(SeqCst) {
                return;
            }
            let server = TcpStream::connect(&*address.lock().unwrap()).unwrap();
            let pump = |mut from: &TcpStream, mut to: &TcpStream| {
                let (mut buffer, mut is_dead) = ([0; 1 << 14], false);
                while let Ok(count @ 1..) = from.read(&mut buffer) {
                    is_dead |= cut.load(SeqCst);
                    let _ = to.write_all(&buffer[..if is_dead { 0 } else { count }]);
                }
                let _ = to.shutdown(Shutdown::Both);
            };
            std::thread::scope(|scope| {
                scope.spawn(|| pump(&client, &server));
                pump(&server, &client);
            });
        });
        Self {
            port,
            target,
            is_cut,
        }
    }

    pub fn lead_to(&self, address: &str) {
        *self.target.lock().unwrap() = address.into();
    }

    /// As when Wi-Fi drops: what is open stays open, and carries nothing.
    pub fn cut(&self, is_cut: bool) {
        self.is_cut.store(is_cut, SeqCst);
    }
}
