//! Keeps a large gallery's exact embeddings in a temporary file that has no name.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use sketchless_core::embedding::Embedding;
use sketchless_core::search::ExactVectors;

/// A gallery with more than this uses the file.
const MOST_BYTES_IN_MEMORY: usize = 128 << 20;
const BYTES_A_WRITE: usize = 1 << 20;

#[derive(Default)]
pub struct SpillingVectors {
    folder: PathBuf,
    dimension: usize,
    /// The file holds the first `in_file` vectors, and `memory` holds the rest.
    file: Option<Mutex<File>>,
    in_file: usize,
    memory: Vec<f32>,
    cannot_write: bool,
}

impl SpillingVectors {
    pub fn new(folder: &Path) -> Self {
        Self {
            folder: folder.into(),
            ..Self::default()
        }
    }

    fn move_to_file(&mut self) -> io::Result<()> {
        let file = match &mut self.file {
            Some(file) => file,
            none => none.insert(Mutex::new(tempfile::tempfile_in(&self.folder)?)),
        };
        let file = file.get_mut().expect("no holder panics");
        file.write_all(bytemuck::cast_slice(&self.memory))?;
        self.in_file += std::mem::take(&mut self.memory).len() / self.dimension;
        Ok(())
    }
}

impl ExactVectors for SpillingVectors {
    fn push(&mut self, vector: &[f32]) {
        self.dimension = vector.len();
        self.memory.extend(vector);
        let room = (self.file.as_ref()).map_or(MOST_BYTES_IN_MEMORY, |_| BYTES_A_WRITE);
        // On a full disk the vectors stay in memory, so that the gallery can still be loaded.
        if size_of_val(&self.memory[..]) > room && !self.cannot_write {
            self.cannot_write = self.move_to_file().is_err();
        }
    }

    fn get(&self, place: usize) -> io::Result<Embedding> {
        let size = self.dimension;
        let Some(file) = self.file.as_ref().filter(|_| place < self.in_file) else {
            return Ok(self.memory[(place - self.in_file) * size..][..size].into());
        };
        let (mut vector, mut file) = (vec![0.0f32; size], file.lock().expect("no holder panics"));
        file.seek(SeekFrom::Start((place * size_of_val(&vector[..])) as u64))?;
        file.read_exact(bytemuck::cast_slice_mut(&mut vector))?;
        Ok(vector)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn vectors_are_the_same_from_the_file_and_from_memory() {
        let mut vectors = SpillingVectors::new(&std::env::temp_dir());
        let all = [[0.6, 0.8], [1.0, 0.0], [-0.28, 0.96], [0.0, 0.0]];
        for (place, vector) in all.iter().enumerate() {
            vectors.push(vector);
            if place < 2 {
                vectors.move_to_file().unwrap();
            }
        }
        assert!((0..4).all(|place| vectors.get(place).unwrap() == all[place]));
    }
}
