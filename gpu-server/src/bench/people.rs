//! People who replay drawings stroke by stroke, each with one frame in flight, as the page has.

use std::net::TcpStream;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::{Duration, Instant};

use anyhow::{Result, bail};
use rand::RngExt;
use sketchless_core::drawing::Drawing;
use sketchless_core::prepass::{FrameFormat, rasterise};
use sketchless_core::protocol::{Query, QueryInk, ServerMessage, Timings};
use sketchless_core::random::random;
use sketchless_terminal::progress_bar;
use tungstenite::{Message, WebSocket};

use super::server::Server;

/// Frames are made in advance, so that the simulated people take little of the machine.
const MOST_FRAMES: usize = 3000;

static FRAMES: OnceLock<Vec<Message>> = OnceLock::new();

pub struct FrameTiming {
    due: Instant,
    pub answer_ms: f32,
    pub server: Timings,
    /// The frames that this one replaced.
    pub dropped: usize,
    pub memory_mb: f32,
}

pub struct People<'a> {
    pub server: &'a Server,
    pub drawings: &'a [Drawing],
    /// The usual time between one person's frames. If it is zero, each follows the last answer.
    pub pause: Duration,
}

impl People<'_> {
    /// Lets `people` draw until `strokes` frames have been answered. Returns the timings in order.
    pub fn draw(&self, people: usize, strokes: usize) -> Result<Vec<FrameTiming>> {
        let (sent, progress) = (AtomicUsize::new(0), progress_bar("Drawing", strokes));
        let goes_on = || {
            progress.inc(1);
            sent.fetch_add(1, Relaxed) < strokes
        };
        let mut timings = Vec::new();
        std::thread::scope(|scope| {
            let goes_on = &goes_on;
            let start = |at| scope.spawn(move || self.person(at, people, "", goes_on));
            for person in Vec::from_iter((0..people).map(start)) {
                timings.extend(person.join().expect("a person does not panic")?);
            }
            anyhow::Ok(())
        })?;
        timings.sort_by_key(|it: &FrameTiming| it.due);
        Ok(timings)
    }

    pub fn person(
        &self,
        number: usize,
        people: usize,
        parameters: &str,
        goes_on: &(dyn Fn() -> bool + Sync),
    ) -> Result<Vec<FrameTiming>> {
        let Server { address, key, .. } = self.server;
        let connection = TcpStream::connect(address)?;
        connection.set_nodelay(true)?;
        let url = format!("ws://{address}/api/v1/stream?deflate=true&key={key}&{parameters}");
        let (mut socket, _) = tungstenite::client(url, connection)?;
        let ServerMessage::Hello { frame, strokes, .. } = receive(&mut socket)? else {
            bail!("the server did not begin with its hello");
        };
        let frames = FRAMES.get_or_init(|| messages(self.drawings, frame, strokes));
        let mut random = random(0, number as u64);
        // People keep no common beat, so their frames sometimes come together.
        let mut gap = || self.pause.mul_f32(random.random_range(0.5..1.5));
        let (mut due, mut timings) = (Instant::now() + gap(), Vec::new());
        let own_frames = frames.iter().cycle().skip(number * frames.len() / people);
        for message in own_frames.take_while(|_| goes_on()) {
            let (mut dropped, mut next) = (0, due + gap());
            while next <= Instant::now() && !self.pause.is_zero() {
                (dropped, due, next) = (dropped + 1, next, next + gap());
            }
            std::thread::sleep(due.saturating_duration_since(Instant::now()));
            socket.send(message.clone())?;
            let server = loop {
                match receive(&mut socket)? {
                    ServerMessage::Answer(answer) => break answer.timings.unwrap_or_default(),
                    ServerMessage::Error(error) => {
                        bail!("the server did not answer a frame: {}", error.error)
                    }
                    _ => {}
                }
            };
            timings.push(FrameTiming {
                due,
                answer_ms: due.elapsed().as_secs_f32() * 1e3,
                server,
                dropped,
                memory_mb: self.server.memory.now_mb(),
            });
            due = match self.pause.is_zero() {
                true => Instant::now(),
                false => next,
            };
        }
        Ok(timings)
    }
}

fn messages(drawings: &[Drawing], format: FrameFormat, takes_strokes: bool) -> Vec<Message> {
    let prefixes = drawings.iter().flat_map(|drawing| {
        (1..=drawing.strokes.len()).map(|count| Drawing {
            strokes: drawing.strokes[..count].to_vec(),
        })
    });
    // The stream refuses a blank frame, which ink that is wholly off the canvas gives.
    let inked = prefixes
        .map(|prefix| (rasterise(&prefix, format), prefix))
        .filter(|(frame, _)| !frame.is_blank());
    let message = |(sequence, (frame, drawing))| {
        let (sequence, ink) = (Some(sequence), Some(QueryInk::Strokes(drawing)));
        let query = Query {
            sequence,
            ink,
            ..Query::default()
        };
        match takes_strokes {
            true => Message::text(query.to_json()),
            false => Message::binary(query.into_deflated(&frame)),
        }
    };
    (0..).zip(inked.take(MOST_FRAMES)).map(message).collect()
}

fn receive(socket: &mut WebSocket<TcpStream>) -> Result<ServerMessage> {
    loop {
        if let Message::Text(text) = socket.read()? {
            return Ok(serde_json::from_str(&text)?);
        }
    }
}
