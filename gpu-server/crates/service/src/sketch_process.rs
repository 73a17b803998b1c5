//! Reads a sketch file in a child process. The file may come from anyone, and only a process can
//! be ended in the middle of a library's work.

use std::io::{Read, Write};
use std::process::Stdio;
use std::time::Duration;

use anyhow::{Context, Result};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use sketchless_core::drawing::DrawingJson;
use sketchless_core::model_input::{InputFormat, ModelInput};
use sketchless_faces::Framing;
use sketchless_pictures::sketch_file::SketchFile;
use sketchless_terminal::current_exe_command;
use wait_timeout::ChildExt;

/// The limits count CPU time, so that a busy machine does not fail a good file. A text file gets
/// less, since nothing bounds its work as pixels bound a picture's.
const PICTURE_SECONDS: u64 = 15;
const TEXT_SECONDS: u64 = 3;
/// The time by the clock is up to this many times as long. Elsewhere than on Unix it is the only limit.
const CLOCK_ALLOWANCE: u64 = if cfg!(unix) { 8 } else { 1 };

/// What the file gave, or why it cannot be used.
type ReadOutcome<T> = Result<T, String>;

#[derive(Serialize, Deserialize)]
struct Task {
    framing: Framing,
    /// If a format is given, the child answers with a model's input, and otherwise with a drawing.
    format: Option<InputFormat>,
    seconds: u64,
}

pub fn trace(file: &[u8], framing: Framing) -> Result<ReadOutcome<DrawingJson>> {
    ask(file, framing, None)
}

pub fn model_input(
    file: &[u8],
    format: InputFormat,
    framing: Framing,
) -> Result<ReadOutcome<ModelInput>> {
    ask(file, framing, Some(format))
}

fn ask<T: DeserializeOwned>(
    file: &[u8],
    framing: Framing,
    format: Option<InputFormat>,
) -> Result<ReadOutcome<T>> {
    let seconds = image::guess_format(file).map_or(TEXT_SECONDS, |_| PICTURE_SECONDS);
    let task = serde_json::to_string(&Task {
        framing,
        format,
        seconds,
    })?;
    let mut child = current_exe_command()?
        .args(["read-sketch", &task])
        .env("RAYON_NUM_THREADS", "1")
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::null())
        .spawn()
        .context("cannot start a process to read the sketch in")?;
    let pipes = child.stdin.take().zip(child.stdout.take());
    let (mut input, output) = pipes.context("both are piped")?;
    let limit = Duration::from_secs(seconds * CLOCK_ALLOWANCE);
    let answer = std::thread::scope(|scope| {
        let answer = scope.spawn(move || {
            input.write_all(file)?;
            drop(input);
            std::io::read_to_string(output)
        });
        if !matches!(child.wait_timeout(limit), Ok(Some(_))) {
            child.kill()?;
            child.wait()?;
        }
        anyhow::Ok(answer.join().expect("copying does not panic"))
    })?;
    let answer = answer.ok().and_then(|it| serde_json::from_str(&it).ok());
    let too_slow =
        format!("it could not be read within {seconds} seconds; save it as a PNG of moderate size");
    Ok(answer.unwrap_or(Err(too_slow)))
}

/// The child's side: the file comes on stdin, and the answer goes to stdout.
pub fn answer(task: &str) -> Result<()> {
    let task: Task = serde_json::from_str(task)?;
    // The system ends this process after that much CPU time, even if the server has died.
    #[cfg(unix)]
    let _ = rlimit::Resource::CPU.set(task.seconds, task.seconds);
    let mut file = Vec::new();
    std::io::stdin().read_to_end(&mut file)?;
    fn write(reading: Result<impl Serialize>) -> Result<()> {
        let reading: ReadOutcome<_> = reading.map_err(|error| format!("{error:#}"));
        Ok(std::io::stdout().write_all(&serde_json::to_vec(&reading)?)?)
    }
    let (file, framing) = (SketchFile::read(&file), task.framing);
    match task.format {
        Some(format) => write(file.and_then(|file| file.into_model_input(format, framing))),
        None => write(file.and_then(|file| Ok(DrawingJson::from(&file.into_drawing(framing)?)))),
    }
}
