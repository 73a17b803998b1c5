//! Limits, logs, metrics, stopping and the doctor.

use std::io::{Read, Write};
use std::process::Command;

use serde_json::Value;
use sketchless_core::prepass::Frame;
use sketchless_core::protocol::ServerMessage;

use crate::stream::{greeted, last_message, message, receive};
use crate::support::server::{A_LINE, Server, agent, outcome, serve_sample};
use crate::support::{JsonExt, Portraits, assert_contains, sketchless, succeed, wait_until};

fn begin_search(server: &Server, length: usize, sent: &str) -> std::net::TcpStream {
    let mut connection = server.connect();
    let head = format!(
        "POST /api/v1/search HTTP/1.1\r\nhost: localhost\r\nauthorization: Bearer {}\r\nconnection: close\r\ncontent-length: {length}",
        server.key()
    );
    write!(connection, "{head}\r\n\r\n{sent}").unwrap();
    connection
}

fn answer_on(mut connection: std::net::TcpStream) -> String {
    let mut answer = String::new();
    let _ = connection.read_to_string(&mut answer);
    answer
}

#[test]
fn a_client_past_the_limit_gets_429_until_idle_connections_are_closed() {
    let server =
        Server::start(serve_sample(1).args(["--max-connections", "6", "--idle-seconds", "8"]));
    let mut live = server.open_stream_with("live=true");
    let listening = std::thread::spawn(move || {
        std::iter::from_fn(|| live.read().ok())
            .filter(|it| it.is_ping())
            .nth(5)
    });
    let (mut stream, silent) = (server.open_stream(), [(); 2].map(|()| server.connect()));
    let stalled = [(); 4].map(|()| begin_search(&server, 100, "{"));
    std::thread::sleep(std::time::Duration::from_millis(500));
    let refused = server.get(&format!("/api/v1/gallery?key={}", server.key()));
    assert_eq!(refused.headers()["retry-after"], "1");
    assert_eq!(outcome(refused).1["code"], "too_busy");
    assert_eq!(server.status("/healthz"), 200);

    for answer in stalled.map(answer_on) {
        assert!(answer.starts_with("HTTP/1.1 408"));
    }
    drop(silent.map(answer_on));
    assert!(last_message(&mut stream).contains("too long"));
    assert_eq!(server.post_search(A_LINE).0, 200);
    assert!(
        listening.join().unwrap().is_some(),
        "a page that answers pings is not idle"
    );
}

#[test]
fn idle_sockets_and_one_clients_streams_keep_nobody_else_out() {
    let server = Server::start(serve_sample(1).args(["--max-connections", "8"]));
    let _streams = [(); 8].map(|()| server.open_stream());
    let _idle: Vec<_> = (0..400).map(|_| server.connect()).collect();
    assert_eq!(server.status("/healthz"), 200);
    let (_, other_key) = server.link.split_once('?').unwrap();
    assert_eq!(server.search_with(other_key, A_LINE).0, 200);
}

#[test]
fn slow_files_hold_up_neither_their_own_clients_other_work_nor_another_clients_files() {
    let server = Server::of_sample(2);
    let endless = String::from_utf8(crate::sketch_files::endless_svg()).unwrap();
    let waiting: Vec<_> = (0..200)
        .map(|_| begin_search(&server, endless.len(), &endless))
        .collect();
    let own = format!("?key={}", server.key());
    let (status, found) = server.post(&format!("/api/v1/search{own}"), A_LINE.as_bytes());
    let thumbnail = found["matches"][0]["thumbnail"].text();
    let statuses = ["", "/lines"].map(|rest| server.status(&format!("/{thumbnail}{rest}{own}")));
    let sketch = std::fs::read(Portraits::new(0, 1).path("sketches/portrait-001.png")).unwrap();
    assert_eq!(
        (status, statuses, server.post("/api/v1/trace", &sketch).0),
        (200, [200; 2], 200)
    );
    // All that was done while nearly all the slow files still waited.
    let is_answered = |connection: &&std::net::TcpStream| {
        connection.set_nonblocking(true).unwrap();
        connection.peek(&mut [0]).is_ok()
    };
    assert!(waiting.iter().filter(is_answered).count() < 20);
}

#[test]
fn a_school_behind_one_address_is_answered_beside_clients_that_stall() {
    let server = Server::of_sample(40);
    let _stalled = [(); 40].map(|()| begin_search(&server, 16 << 20, "{"));
    let (mut deaf, format) = greeted(&server);
    for sequence in 0..200 {
        deaf.send(message(sequence, Frame(vec![9; format.byte_count()])))
            .unwrap();
    }
    std::thread::scope(|scope| {
        for _ in 0..150 {
            scope.spawn(|| {
                let url = server.url(&format!("/api/v1/search?key={}", server.key()));
                let agent = agent();
                assert!((0..3).all(|_| outcome(agent.post(&url).send(A_LINE).unwrap()).0 == 200));
            });
        }
    });
    // The body is never sent.
    assert!(answer_on(begin_search(&server, (16 << 20) + 1, "")).starts_with("HTTP/1.1 413"));
}

#[test]
fn a_clients_large_bodies_have_a_bounded_memory_and_usual_drawings_need_none_of_it() {
    let server = Server::of_sample(1);
    let nearly_whole = " ".repeat((16 << 20) - 1);
    let held: Vec<_> = (0..8)
        .map(|_| begin_search(&server, 16 << 20, &nearly_whole))
        .collect();
    let large = format!("{A_LINE}{}", &nearly_whole[..4 << 20]);
    let own = |body: &str| server.search_with(&format!("key={}", server.key()), body);
    wait_until("its share is taken", || own(&large).1["code"] == "too_busy");
    assert_eq!((own(A_LINE).0, server.post_search(&large).0), (200, 200));
    drop(held);
    wait_until("it is given back", || own(&large).0 == 200);
}

#[test]
fn a_gallery_is_searched_while_it_is_first_indexed_only_by_those_who_ask() {
    let server = Server::launch(&mut serve_sample(100_000));
    let mut live = server.open_stream_with("live=true");
    let ServerMessage::Hello { frame, .. } = receive(&mut live) else {
        panic!()
    };
    while !matches!(receive(&mut live), ServerMessage::Gallery(gallery) if gallery.photos > 0) {}
    live.send(message(1, Frame(vec![9; frame.byte_count()])))
        .unwrap();
    while !matches!(receive(&mut live), ServerMessage::Answer(answer) if !answer.matches.is_empty())
    {
    }
    assert_eq!(
        server.post("/api/v1/search?live=true", A_LINE.as_bytes()).0,
        200
    );
    assert_eq!(
        (server.post_search(A_LINE).0, server.status("/readyz")),
        (503, 503)
    );
}

#[test]
fn it_logs_json_counts_its_work_and_stops_in_good_order() {
    let data = tempfile::tempdir().unwrap();
    let mut server = Server::start(
        serve_sample(2)
            .args(["--log-format", "json", "--data"])
            .arg(data.path()),
    );
    let (mut stream, _) = greeted(&server);
    let mut under_way = begin_search(&server, A_LINE.len(), &A_LINE[..9]);
    server.post_search(A_LINE);
    let metrics = server.get("/metrics").body_mut().read_to_string().unwrap();
    for line in [
        r#"sketchless_requests_total{route="/api/v1/search",status="200"} 1"#,
        r#"sketchless_search_seconds_bucket{le="+Inf"} 1"#,
        r#"sketchless_photos{gallery="sample"} 2"#,
    ] {
        assert!(metrics.lines().any(|it| it == line), "{metrics}");
    }

    let kill = format!("kill {}", server.process.0.id());
    succeed(Command::new("sh").args(["-c", &kill]));
    assert!(stream.read().unwrap().to_string().contains("stopping"));
    under_way.write_all(&A_LINE.as_bytes()[9..]).unwrap();
    assert!(answer_on(under_way).starts_with("HTTP/1.1 200"));
    assert!(server.process.0.wait().unwrap().success());
    let log = server.log();
    let lines: Vec<Value> = log.lines().map(|line| line.parse().unwrap()).collect();
    let is_summary = |line: &Value| line["gallery"] == "sample" && line["embedded"] == 2;
    assert!(lines.iter().any(is_summary));
    let write_ahead_log = data.path().join("sketchless.db-wal").metadata();
    assert_eq!(write_ahead_log.map_or(0, |file| file.len()), 0);
}

#[test]
fn the_doctor_says_how_to_mend_what_is_wrong() {
    let portraits = Portraits::new(0, 1);
    let server = portraits.start("serve photos --data data");
    let findings = portraits.json("doctor --data data --port 0");
    let checks: Vec<_> = findings.items().map(|it| it["check"].text()).collect();
    assert_eq!(
        checks,
        [
            "driver", "NVRTC", "CUDA", "wgpu", "libheif", "store", "port"
        ]
    );
    assert_eq!(findings[4]["verdict"], "ok");

    portraits.write(
        "sketchless.db",
        "not a database, but long enough to be read as one",
    );
    let output = portraits
        .run("doctor --data . --port")
        .arg(server.port())
        .env("PATH", "")
        .output()
        .unwrap();
    let report = String::from_utf8(output.stdout).unwrap();
    assert!(!output.status.success());
    assert_contains(
        &report,
        &[
            "libheif-examples",
            "restore a backup",
            "choose another with --port",
        ],
    );
    assert!(succeed(sketchless().args(["completions", "bash"])).contains("--allow-origin"));
}
