//! The search over a very large gallery by itself, checked against scoring every vector exactly.

use std::fmt;
use std::io::{BufWriter, Write};
use std::path::Path;
use std::time::Instant;

use anyhow::Result;
use serde::Serialize;
use sketchless_shared::drawing::Drawing;
use sketchless_shared::embedding::{Embedding, similarity};
use sketchless_shared::protocol::DEFAULT_MATCHES;

use super::report::Percentiles;
use super::server::MemoryWatch;
use super::synthetic::{self, Mixer};
use crate::engine::Engine;
use crate::gallery::{Gallery, Photos, Wishes};
use crate::model::Replay;

#[derive(Serialize)]
pub struct Report {
    photos: usize,
    queries: usize,
    scan_ms: Percentiles,
    recall_at_10: f32,
    peak_memory_mb: f32,
}

/// `save` is a folder for `vectors.f32` and `queries.f32`, which a peer can then search.
pub fn run(
    engine: Engine,
    real: &Photos,
    size: usize,
    drawings: &[Drawing],
    queries: usize,
    save: Option<&Path>,
) -> Result<Report> {
    let (memory, mixer, mut photos) = (
        MemoryWatch::of(std::process::id()),
        Mixer::of(real)?,
        Photos::default(),
    );
    for place in 0..size {
        photos.add(
            Default::default(),
            &synthetic::name(place),
            None,
            vec![(Default::default(), mixer.vector(place))],
        );
    }
    let (gallery, runtime) = (
        Gallery::new(engine, photos)?,
        tokio::runtime::Runtime::new()?,
    );
    let (mut times, mut answers) = (Vec::new(), Vec::new());
    for (turn, drawing) in drawings.iter().cycle().take(queries).enumerate() {
        let begun = drawing.prefix((1 + turn * 7 % 10) as f32 / 10.0);
        let replay = Replay::of_drawing(&begun, gallery.engine.architecture());
        let embedding = runtime
            .block_on(gallery.engine.embed_frame(replay))?
            .embedding;
        let began = Instant::now();
        answers
            .push(runtime.block_on(gallery.closest(embedding, &Wishes::plain(DEFAULT_MATCHES)))?);
        times.push(began.elapsed().as_secs_f32() * 1e3);
    }
    let peak_memory_mb = memory.peak_mb();

    // A vector that beats an answer's last match, and is not among its matches, was missed.
    let mut missed = vec![0; queries];
    for place in 0..size {
        let (vector, name) = (mixer.vector(place), synthetic::name(place));
        for (answer, missed) in answers.iter().zip(&mut missed) {
            let beats_last = answer
                .matches
                .last()
                .is_some_and(|last| similarity(&answer.embedding, &vector) > last.score);
            *missed +=
                usize::from(beats_last && answer.matches.iter().all(|found| found.photo != name));
        }
    }
    if let Some(folder) = save {
        write(
            &folder.join("vectors.f32"),
            (0..size).map(|place| mixer.vector(place)),
        )?;
        write(
            &folder.join("queries.f32"),
            answers.into_iter().map(|answer| answer.embedding),
        )?;
    }
    let missed: usize = missed
        .into_iter()
        .map(|count| count.min(DEFAULT_MATCHES))
        .sum();
    Ok(Report {
        photos: size,
        queries,
        scan_ms: Percentiles::of(times).unwrap_or_default(),
        recall_at_10: 1.0 - missed as f32 / (queries * DEFAULT_MATCHES) as f32,
        peak_memory_mb,
    })
}

fn write(path: &Path, mut rows: impl Iterator<Item = Embedding>) -> Result<()> {
    let mut file = BufWriter::new(std::fs::File::create(path)?);
    rows.try_for_each(|row| file.write_all(bytemuck::cast_slice(&row)))?;
    Ok(file.flush()?)
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Self {
            photos,
            queries,
            scan_ms,
            recall_at_10,
            peak_memory_mb,
        } = self;
        writeln!(
            f,
            "The top 10 of {photos} vectors, for {queries} queries\n{}\n{:<16}{scan_ms}",
            Percentiles::HEADING,
            "scan"
        )?;
        write!(
            f,
            "Recall@10 against f32 was {recall_at_10:.3}, and peak memory {peak_memory_mb:.0} MB."
        )
    }
}
