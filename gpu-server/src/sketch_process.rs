//! Reads a sketch file in a child process. The file may come from anyone, and only a process can
//! be ended in the middle of a library's work.

use std::io::{Read, Write};
use std::process::Stdio;
use std::time::Duration;

use anyhow::{Context, Result};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use sketchless_shared::drawing::DrawingJson;
use sketchless_shared::model::Architecture;
use sketchless_shared::prepass::Frame;
use wait_timeout::ChildExt;

use crate::data::query::Query;
use crate::model::{Moment, Replay};
use crate::photo::Framing;
use crate::terminal::own_command;

/// Of work, which a busy machine does not count against a file. A picture's work is bounded by its
/// pixels, and text has no such bound.
const PICTURE_SECONDS: u64 = 15;
const TEXT_SECONDS: u64 = 3;
/// The time by the clock is up to this many times as long. Elsewhere than on Unix it is the only limit.
const CLOCK_ALLOWANCE: u64 = if cfg!(unix) { 8 } else { 1 };

/// What the file gave, or why it cannot be used.
type Reading<T> = Result<T, String>;

#[derive(Serialize, Deserialize)]
struct Task {
    framing: Framing,
    /// With one, the answer is that model's frames. Without, it is a drawing.
    architecture: Option<Architecture>,
    seconds: u64,
}

pub fn trace(file: &[u8], framing: Framing) -> Result<Reading<DrawingJson>> {
    ask(file, framing, None)
}

pub fn replay(
    file: &[u8],
    architecture: &Architecture,
    framing: Framing,
) -> Result<Reading<Replay>> {
    let frames: Reading<Vec<Vec<u8>>> = ask(file, framing, Some(architecture.clone()))?;
    Ok(frames.and_then(|frames| {
        let mut history: Vec<_> = frames.into_iter().map(Frame).collect();
        let frame = history.pop().ok_or("it gave no frame")?;
        let moments = vec![Moment {
            frame,
            earlier: history.len(),
        }];
        Ok(Replay { history, moments })
    }))
}

fn ask<T: DeserializeOwned>(
    file: &[u8],
    framing: Framing,
    architecture: Option<Architecture>,
) -> Result<Reading<T>> {
    let seconds = image::guess_format(file).map_or(TEXT_SECONDS, |_| PICTURE_SECONDS);
    let task = serde_json::to_string(&Task {
        framing,
        architecture,
        seconds,
    })?;
    let mut child = own_command()?
        .args(["read-sketch", &task])
        .env("RAYON_NUM_THREADS", "1")
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::null())
        .spawn()
        .context("cannot start a process to read the sketch in")?;
    let (mut input, output) = child
        .stdin
        .take()
        .zip(child.stdout.take())
        .context("both are piped")?;
    let answer = std::thread::scope(|scope| {
        let answer = scope.spawn(move || {
            input.write_all(file)?;
            drop(input);
            std::io::read_to_string(output)
        });
        if !matches!(
            child.wait_timeout(Duration::from_secs(seconds * CLOCK_ALLOWANCE)),
            Ok(Some(_))
        ) {
            child.kill()?;
            child.wait()?;
        }
        anyhow::Ok(answer.join().expect("copying does not panic"))
    })?;
    let answer = answer
        .ok()
        .and_then(|answer| serde_json::from_str(&answer).ok());
    Ok(answer.unwrap_or_else(|| {
        Err(format!(
            "it could not be read within {seconds} seconds; save it as a PNG of moderate size"
        ))
    }))
}

/// The child's side: the file comes on stdin, and the answer goes to stdout.
pub fn answer(task: &str) -> Result<()> {
    let Task {
        framing,
        architecture,
        seconds,
    } = serde_json::from_str(task)?;
    // The system ends it then, even if its server has died.
    #[cfg(unix)]
    let _ = rlimit::Resource::CPU.set(seconds, seconds);
    let mut file = Vec::new();
    std::io::stdin().read_to_end(&mut file)?;
    let read = || {
        Ok(match (Query::read(&file)?, &architecture) {
            (query, Some(architecture)) => {
                let Replay { history, moments } = Replay::of_query(&query, architecture, framing)?;
                let frames = history
                    .into_iter()
                    .chain(moments.into_iter().map(|moment| moment.frame));
                serde_json::to_string(&Vec::from_iter(frames.map(|frame| frame.0)))?
            }
            (Query::Drawing(drawing), None) => serde_json::to_string(&DrawingJson::from(&drawing))?,
            (Query::Picture(picture), None) => {
                serde_json::to_string(&DrawingJson::from(&picture.traced(framing)?))?
            }
        })
    };
    let reading: Reading<_> = read()
        .and_then(|json| Ok(serde_json::value::RawValue::from_string(json)?))
        .map_err(|error: anyhow::Error| format!("{error:#}"));
    Ok(std::io::stdout().write_all(&serde_json::to_vec(&reading)?)?)
}
