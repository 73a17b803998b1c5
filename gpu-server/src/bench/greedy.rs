//! What one pupil waits for while a greedy client, with the same key and address, takes all it can.

use std::io::Cursor;
use std::net::TcpStream;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use serde_json::json;
use sketchless_core::drawing::{Drawing, DrawingJson};
use sketchless_core::limits::MAX_POINTS;
use sketchless_core::protocol::Answer;

use super::report::Latencies;
use super::server::{Server, agent};

/// How many connections the greedy client opens for each of its three kinds of request.
const CONNECTIONS: usize = 100;
/// More than `--max-connections` allows by default.
const IDLE_SOCKETS: usize = 4500;
const PUPILS_PAUSE: Duration = Duration::from_millis(50);
const REQUESTS: [&str; 4] = ["search", "thumbnail", "shadow", "healthz"];

pub fn run(server: &Server, drawings: &[Drawing], rounds: usize) -> Result<Latencies> {
    rlimit::increase_nofile_limit(2 * IDLE_SOCKETS as u64)?;
    let url = server.url(&format!("api/v1/search?key={}", server.key));
    let bodies = greedy_bodies()?;
    let (is_over, answered) = (AtomicBool::new(false), AtomicUsize::new(0));
    let times = std::thread::scope(|scope| {
        for body in bodies.iter().cycle().take(bodies.len() * CONNECTIONS) {
            scope.spawn(|| {
                let agent = agent();
                while !is_over.load(Relaxed) {
                    let answer = agent.post(&url).send(&body[..]);
                    answered.fetch_add(answer.is_ok().into(), Relaxed);
                    drop(answer.and_then(|mut answer| answer.body_mut().read_to_vec()));
                    std::thread::sleep(PUPILS_PAUSE);
                }
            });
        }
        let idle: Result<Vec<_>, _> = (0..IDLE_SOCKETS)
            .map(|_| TcpStream::connect(&server.address))
            .collect();
        let idle = idle.context("cannot open the idle sockets");
        let times: Result<Vec<_>> = idle.and_then(|_idle| {
            let drawings = drawings.iter().cycle().take(rounds);
            drawings.map(|drawing| round(server, drawing)).collect()
        });
        is_over.store(true, Relaxed);
        // The server would take minutes to answer the greedy client's waiting requests.
        server.kill();
        times
    })?;
    Ok(Latencies {
        greedy_requests: Some(answered.into_inner()),
        ..Latencies::of(REQUESTS, &times)
    })
}

/// The milliseconds that each of [`REQUESTS`] takes on a new connection. Any refusal is an error.
fn round(server: &Server, drawing: &Drawing) -> Result<[f32; 4]> {
    std::thread::sleep(PUPILS_PAUSE);
    let timed = |path: &str, body: Option<DrawingJson>| {
        let url = server.url(&format!("{path}?key={}", server.key));
        let began = Instant::now();
        let mut answer = match body {
            Some(body) => agent().post(url).send_json(body)?,
            None => agent().get(url).call()?,
        };
        let status = answer.status();
        ensure!(status.is_success(), "{path} answered {status}");
        let body = answer.body_mut().read_to_vec()?;
        Ok((body, began.elapsed().as_secs_f32() * 1e3))
    };
    let (found, search) = timed("api/v1/search", Some(drawing.into()))?;
    let found: Answer = serde_json::from_slice(&found)?;
    let thumbnail = &found.matches.last().context("nothing was found")?.thumbnail;
    Ok([
        search,
        timed(thumbnail, None)?.1,
        timed(&format!("{thumbnail}/lines"), None)?.1,
        timed("healthz", None)?.1,
    ])
}

/// An SVG whose style takes for ever to match, a large picture, and the longest drawing allowed.
fn greedy_bodies() -> Result<[Vec<u8>; 3]> {
    let selector = "g ".repeat(24);
    let groups = "<g>".repeat(60) + "<path d='M1 1 9 9'/>" + &"</g>".repeat(60);
    let svg = format!(
        "<svg xmlns='http://www.w3.org/2000/svg'><style>a {selector}path {{ stroke: red }}</style>{groups}</svg>"
    );
    let stripes = image::GrayImage::from_fn(4000, 3000, |x, y| {
        [if (x + y) % 400 < 8 { 0 } else { 255 }].into()
    });
    let mut png = Cursor::new(Vec::new());
    stripes.write_to(&mut png, image::ImageFormat::Png)?;
    let zigzag = [7, 11].map(|step| Vec::from_iter((0..MAX_POINTS).map(|at| at * step % 10)));
    let drawing = json!({"size": 9, "drawing": [zigzag]}).to_string();
    Ok([svg.into(), png.into_inner(), drawing.into()])
}
