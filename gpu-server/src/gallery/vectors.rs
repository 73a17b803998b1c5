//! Embeddings twice over: a byte a number to scan, and exactly to score the few that come close.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::ops::Range;
use std::path::PathBuf;
use std::sync::Mutex;

/// Past this, the exact ones go to a nameless file, of which a search reads only a few dozen.
const MOST_BYTES_IN_MEMORY: usize = 128 << 20;
/// A query of unit length becomes whole numbers at this scale, whose products cannot overflow.
const QUERY_SCALE: f32 = 16384.0;
/// A rough score is within this many deviations of the exact one, but for one in a billion.
const DEVIATIONS: f32 = 6.0;

#[derive(Default)]
pub struct Vectors {
    /// Where a large gallery's file goes. Without one, it is the system's temporary folder.
    pub folder: Option<PathBuf>,
    pub dimension: usize,
    codes: Vec<i8>,
    /// What one unit of each vector's codes is worth.
    steps: Vec<f32>,
    largest_step: f32,
    exact: Vec<f32>,
    /// It holds the first vectors, and `exact` the rest.
    file: Option<(Mutex<File>, usize)>,
    cannot_spill: bool,
}

/// A query, ready to be scanned with.
pub struct RoughQuery(Vec<i16>);

impl RoughQuery {
    pub fn of(query: &[f32]) -> Self {
        Self(
            query
                .iter()
                .map(|value| (value * QUERY_SCALE).round() as i16)
                .collect(),
        )
    }
}

impl Vectors {
    pub fn push(&mut self, vector: &[f32]) {
        let step = vector.iter().fold(f32::MIN_POSITIVE, |most, value| {
            most.max(value.abs() / 127.0)
        });
        // `round` is a slow call where the CPU's instructions are not known in advance.
        self.codes.extend(
            vector
                .iter()
                .map(|value| (value / step + 0.5f32.copysign(*value)) as i8),
        );
        self.steps.push(step);
        (self.dimension, self.largest_step) = (vector.len(), self.largest_step.max(step));
        self.exact.extend(vector);
        let room = if self.file.is_some() {
            1 << 20
        } else {
            MOST_BYTES_IN_MEMORY
        };
        // On a full disk they stay in memory, or a deleted photo could not be taken out of the search.
        if size_of_val(&self.exact[..]) > room && !self.cannot_spill {
            self.cannot_spill = self.spill().is_err();
        }
    }

    fn spill(&mut self) -> io::Result<()> {
        let folder = self.folder.clone().unwrap_or_else(std::env::temp_dir);
        let (file, count) = match &mut self.file {
            Some(file) => file,
            none => none.insert((Mutex::new(tempfile::tempfile_in(folder)?), 0)),
        };
        let file = file.get_mut().expect("no holder panics");
        file.write_all(bytemuck::cast_slice(&self.exact))?;
        (*count, self.exact) = (self.steps.len(), Vec::new());
        Ok(())
    }

    pub fn exact(&self, place: usize) -> io::Result<Vec<f32>> {
        let (size, in_file) = (
            self.dimension,
            self.file.as_ref().map_or(0, |(_, count)| *count),
        );
        let Some((file, _)) = self.file.as_ref().filter(|_| place < in_file) else {
            return Ok(self.exact[(place - in_file) * size..][..size].into());
        };
        let (mut vector, mut file) = (vec![0.0f32; size], file.lock().expect("no holder panics"));
        file.seek(SeekFrom::Start((place * size_of_val(&vector[..])) as u64))?;
        file.read_exact(bytemuck::cast_slice_mut(&mut vector))?;
        Ok(vector)
    }

    /// As the codes give it, which is close enough for a map or a first pass.
    pub fn rough(&self, place: usize) -> impl Iterator<Item = f32> + '_ {
        let codes = &self.codes[place * self.dimension..][..self.dimension];
        codes
            .iter()
            .map(move |&code| f32::from(code) * self.steps[place])
    }

    /// How far a rough score may be from the exact one. Each code is off by up to half a step.
    pub fn doubt(&self) -> f32 {
        let of_query = 1.0 / QUERY_SCALE;
        DEVIATIONS * self.largest_step.hypot(of_query) / 12f32.sqrt()
    }

    /// Fills `scores`, one for each of `places`, with the widest vector instructions that the CPU has.
    pub fn score_roughly(&self, query: &RoughQuery, places: Range<usize>, scores: &mut [f32]) {
        let codes = self.codes[places.start * self.dimension..places.end * self.dimension]
            .chunks_exact(self.dimension);
        let rows = codes.zip(&self.steps[places]).zip(scores);
        pulp::Arch::new().dispatch(
            #[inline(always)]
            || {
                for ((codes, step), score) in rows {
                    let mut sum = 0i32;
                    for (&code, &weight) in codes.iter().zip(&query.0) {
                        sum += i32::from(code) * i32::from(weight);
                    }
                    *score = sum as f32 * step / QUERY_SCALE;
                }
            },
        );
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn exact_vectors_are_the_same_from_the_file_and_from_memory() {
        let mut vectors = Vectors::default();
        let all = [[0.6, 0.8], [1.0, 0.0], [-0.28, 0.96], [0.0, 0.0]];
        for (place, vector) in all.iter().enumerate() {
            vectors.push(vector);
            if place < 2 {
                vectors.spill().unwrap();
            }
        }
        assert!((0..4).all(|place| vectors.exact(place).unwrap() == all[place]));
    }
}
