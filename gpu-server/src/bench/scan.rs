//! The search over a very large gallery by itself, checked against scoring every vector exactly.

use std::fmt;
use std::io::{BufWriter, Write};
use std::path::Path;

use anyhow::Result;
use serde::Serialize;
use sketchless_core::drawing::Drawing;
use sketchless_core::embedding::{Embedding, similarity};
use sketchless_core::protocol::{
    Answer, Choice, DEFAULT_MATCHES, FaceName, Match, Query, QueryInk,
};
use sketchless_core::search::{Face, Naming, Photos, ShownPhoto};
use sketchless_service::{Gallery, SpillingVectors};

use super::report::Percentiles;
use super::server::MemoryMonitor;
use super::synthetic::{self, VectorGenerator};

const FACES_A_ROUND: f64 = 12.0;

#[derive(Serialize)]
pub struct ScanReport {
    photos: usize,
    queries: usize,
    rounds: usize,
    scan_ms: Percentiles,
    /// Left out with rounds, which no single embedding stands for.
    recall_at_10: Option<f32>,
    peak_memory_mb: f32,
    /// The size of the exact vectors. A large gallery keeps them in a temporary file.
    exact_vectors_mb: f32,
}

/// `save` is a folder for `vectors.f32` and `queries.f32`, which a peer can then search.
pub fn run(
    real: &Gallery,
    size: usize,
    drawings: &[Drawing],
    queries: usize,
    rounds: usize,
    save: Option<&Path>,
) -> Result<ScanReport> {
    let memory = MemoryMonitor::of(std::process::id());
    let generator = VectorGenerator::of(real.snapshot.photos())?;
    let vectors = || (0..size).map(|place| generator.vector(place));
    let mut photos = Photos::new(SpillingVectors::new(&std::env::temp_dir()));
    for place in 0..size {
        photos.add(ShownPhoto {
            name: synthetic::name(place),
            faces: vec![(Face::default(), generator.vector(place))],
            ..ShownPhoto::default()
        });
    }
    let gallery = Gallery::new(real.engine.clone(), photos)?;
    let (runtime, mut times, mut answers) =
        (tokio::runtime::Runtime::new()?, Vec::new(), Vec::new());
    for (turn, drawing) in drawings.iter().cycle().take(queries).enumerate() {
        let prefix = drawing.prefix((1 + turn * 7 % 10) as f32 / 10.0);
        let mut query = Query {
            ink: Some(QueryInk::Strokes(prefix)),
            ..Query::default()
        };
        let search =
            |query: &Query| runtime.block_on(gallery.search(query.clone(), Naming::FileNames));
        for round in 0..rounds {
            query.k = Some(FACES_A_ROUND);
            query.choices.get_or_insert_default();
            let name = |Match { photo, face, .. }| FaceName { photo, face };
            let among = Vec::from_iter(search(&query)?.0.matches.into_iter().map(name));
            let closest = among.get((turn + 5 * round) % (among.len() + 1)).cloned();
            query
                .choices
                .get_or_insert_default()
                .push(Choice { closest, among });
        }
        let (answer, timings) = search(&query)?;
        times.push(timings.scan_ms);
        answers.push(answer);
    }
    let peak_memory_mb = memory.peak_mb();
    let recall_at_10 = (rounds == 0).then(|| recall(&answers, vectors()));
    let exact_vectors_mb = (size * size_of_val(&generator.vector(0)[..])) as f32 / 1e6;
    if let Some(folder) = save {
        write(&folder.join("vectors.f32"), vectors())?;
        let embeddings = answers.into_iter().map(|answer| answer.embedding);
        write(&folder.join("queries.f32"), embeddings)?;
    }
    Ok(ScanReport {
        photos: size,
        queries,
        rounds,
        scan_ms: Percentiles::of(times).unwrap_or_default(),
        recall_at_10,
        peak_memory_mb,
        exact_vectors_mb,
    })
}

/// The share of each query's true top ten, by exact scores of all the vectors, that its answer holds.
fn recall(answers: &[Answer], vectors: impl Iterator<Item = Embedding>) -> f32 {
    let mut truths = vec![Vec::<(f32, usize)>::new(); answers.len()];
    for (place, vector) in vectors.enumerate() {
        for (answer, best) in answers.iter().zip(&mut truths) {
            let score = similarity(&answer.embedding, &vector);
            best.insert(best.partition_point(|it| it.0 >= score), (score, place));
            best.truncate(DEFAULT_MATCHES);
        }
    }
    let found = answers.iter().zip(&truths).flat_map(|(answer, best)| {
        let is_found = |place| (answer.matches.iter()).any(|it| it.photo == synthetic::name(place));
        best.iter().filter(move |&&(_, place)| is_found(place))
    });
    found.count() as f32 / truths.concat().len() as f32
}

fn write(path: &Path, mut rows: impl Iterator<Item = Embedding>) -> Result<()> {
    let mut file = BufWriter::new(std::fs::File::create(path)?);
    rows.try_for_each(|row| file.write_all(bytemuck::cast_slice(&row)))?;
    Ok(file.flush()?)
}

impl fmt::Display for ScanReport {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let (photos, queries) = (self.photos, self.queries);
        match self.rounds {
            0 => writeln!(f, "The top 10 of {photos} vectors, for {queries} queries")?,
            rounds => writeln!(
                f,
                "The next 12 of {photos} vectors after {rounds} rounds, for {queries} queries"
            )?,
        }
        writeln!(
            f,
            "{}\n{:<16}{}",
            Percentiles::HEADING,
            "scan",
            self.scan_ms
        )?;
        if let Some(recall) = self.recall_at_10 {
            write!(f, "Recall@10 against f32 was {recall:.3}. ")?;
        }
        write!(
            f,
            "Peak memory was {:.0} MB. The exact vectors take {:.0} MB, on the disk if that is over 128 MiB.",
            self.peak_memory_mb, self.exact_vectors_mb
        )
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn recall_counts_only_the_true_top_ten() {
        let recall_of = |places: std::ops::Range<usize>| {
            let found = |place| serde_json::json!({"photo": synthetic::name(place), "face": 0, "score": 9.0, "thumbnail": ""});
            let answer = serde_json::json!({"embedding": [-1.0], "matches": Vec::from_iter(places.map(found))});
            let vectors = (0..50u8).map(|place| vec![place.into()]);
            recall(&[serde_json::from_value(answer).unwrap()], vectors)
        };
        assert_eq!([0..10, 7..17, 0..0].map(recall_of), [1.0, 0.3, 0.0]);
    }
}
