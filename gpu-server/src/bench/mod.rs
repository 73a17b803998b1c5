//! Replays drawings stroke by stroke against a real server, over its WebSocket.

mod server;

use std::ffi::OsString;
use std::fmt;
use std::net::TcpStream;
use std::time::{Duration, Instant};

use anyhow::{Result, bail, ensure};
use serde::Serialize;
use sketchless_shared::drawing::Drawing;
use sketchless_shared::prepass::rasterise;
use sketchless_shared::protocol::{
    DEFAULT_MATCHES, FrameRequest, SearchRequest, ServerMessage, StrokesRequest,
};
use tungstenite::{Message, WebSocket};

use crate::terminal::progress_bar;
use server::Server;

#[derive(Serialize)]
pub struct Report {
    photos: usize,
    strokes: usize,
    ready_seconds: f32,
    /// From sending a frame to having parsed its answer.
    answer_ms: Percentiles,
    queue_ms: Percentiles,
    model_ms: Percentiles,
    scan_ms: Percentiles,
    peak_memory_mb: f32,
}

#[derive(Debug, PartialEq, Serialize)]
struct Percentiles {
    p50: f32,
    p95: f32,
    p99: f32,
}

impl Percentiles {
    /// By nearest rank.
    fn of(mut samples: Vec<f32>) -> Self {
        samples.sort_by(f32::total_cmp);
        let [p50, p95, p99] =
            [50, 95, 99].map(|percent| samples[(samples.len() * percent).div_ceil(100) - 1]);
        Self { p50, p95, p99 }
    }
}

pub fn run(
    serve_arguments: &[OsString],
    drawings: &[Drawing],
    strokes: usize,
    pause: Duration,
) -> Result<Report> {
    let started = Instant::now();
    let server = Server::start(serve_arguments)?;
    let connection = TcpStream::connect(&server.address)?;
    connection.set_nodelay(true)?;
    let (mut socket, _) =
        tungstenite::client(format!("ws://{}/api/v1/stream", server.address), connection)?;
    let ServerMessage::Hello {
        frame: format,
        strokes: takes_strokes,
        ..
    } = receive(&mut socket)?
    else {
        bail!("the server did not begin with its hello");
    };
    let photos = loop {
        if let ServerMessage::Gallery(gallery) = receive(&mut socket)? {
            break gallery.photos;
        }
    };
    let ready_seconds = started.elapsed().as_secs_f32();

    // The stream refuses a blank frame, which ink that is wholly off the canvas gives.
    let frames = drawings
        .iter()
        .flat_map(|drawing| {
            (1..=drawing.strokes.len()).map(|count| Drawing {
                strokes: drawing.strokes[..count].to_vec(),
            })
        })
        .map(|prefix| (rasterise(&prefix, format), prefix))
        .filter(|(frame, _)| frame.0.iter().any(|&ink| ink > 0));
    let mut samples = Vec::new();
    let progress = progress_bar("Drawing", strokes);
    for (sequence, (frame, drawing)) in (0..).zip(frames.cycle().take(strokes)) {
        let k = DEFAULT_MATCHES;
        let request = if takes_strokes {
            let search = SearchRequest {
                drawing,
                k,
                steering: Default::default(),
                lesson: Default::default(),
            };
            Message::text(StrokesRequest { sequence, search }.to_json())
        } else {
            Message::binary(
                FrameRequest {
                    sequence,
                    k,
                    frame,
                    steering: Default::default(),
                    lesson: Default::default(),
                }
                .to_bytes(),
            )
        };
        std::thread::sleep(pause);
        let sent = Instant::now();
        socket.send(request)?;
        match receive(&mut socket)? {
            ServerMessage::Answer(answer) => {
                let timings = answer.timings;
                samples.push([
                    sent.elapsed().as_secs_f32() * 1e3,
                    timings.queue_ms,
                    timings.model_ms,
                    timings.scan_ms,
                ]);
            }
            other => bail!("the server did not answer a frame: {other:?}"),
        }
        progress.inc(1);
    }
    ensure!(
        !samples.is_empty(),
        "none of the drawings has ink on its canvas"
    );
    let [answer_ms, queue_ms, model_ms, scan_ms] = [0, 1, 2, 3]
        .map(|part| Percentiles::of(samples.iter().map(|sample| sample[part]).collect()));
    let peak_memory_mb = server.peak_memory_bytes() as f32 / 1e6;
    Ok(Report {
        photos,
        strokes,
        ready_seconds,
        answer_ms,
        queue_ms,
        model_ms,
        scan_ms,
        peak_memory_mb,
    })
}

fn receive(socket: &mut WebSocket<TcpStream>) -> Result<ServerMessage> {
    Ok(serde_json::from_str(socket.read()?.to_text()?)?)
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        writeln!(
            f,
            "{} photos, ready in {:.1} s; {} strokes",
            self.photos, self.ready_seconds, self.strokes
        )?;
        writeln!(f, "{:<8}{:>8}{:>8}{:>8}", "ms", "p50", "p95", "p99")?;
        for (name, Percentiles { p50, p95, p99 }) in [
            ("answer", &self.answer_ms),
            ("  queue", &self.queue_ms),
            ("  model", &self.model_ms),
            ("  scan", &self.scan_ms),
        ] {
            writeln!(f, "{name:<8}{p50:>8.2}{p95:>8.2}{p99:>8.2}")?;
        }
        write!(
            f,
            "The server's peak memory was {:.0} MB.",
            self.peak_memory_mb
        )
    }
}

#[cfg(test)]
mod tests {
    use super::Percentiles;

    #[test]
    fn percentiles_are_by_nearest_rank() {
        let countdown = (1..=200u8).rev().map(f32::from).collect();
        assert_eq!(
            Percentiles::of(countdown),
            Percentiles {
                p50: 100.0,
                p95: 190.0,
                p99: 198.0
            }
        );
        assert_eq!(Percentiles::of(vec![3.0]).p99, 3.0);
    }
}
