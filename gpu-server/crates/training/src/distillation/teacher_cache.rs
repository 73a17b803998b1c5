//! The teacher's embeddings, each worked out once and kept in a file.

use std::collections::HashMap;
use std::fs::{self, File};
use std::io::{Read, Write};
use std::path::Path;

use anyhow::{Context, Result, ensure};
use burn::prelude::*;
use half::f16;
use sketchless_core::embedding::Embedding;
use sketchless_engine::hub;
use sketchless_model::read_rows;
use sketchless_model::teacher::{Teacher, WIDTH};
use sketchless_terminal::progress_bar;

const HEADER: &[u8] = b"sketchless teacher cache 1\n";
/// A record is a key, and then an embedding in half precision.
const RECORD_BYTES: usize = blake3::OUT_LEN + 2 * WIDTH;

pub struct CachedTeacher<'a> {
    known: HashMap<blake3::Hash, Embedding>,
    file: File,
    /// It is loaded only if the cache lacks something.
    teacher: Option<Teacher>,
    folder: Option<&'a Path>,
    device: &'a Device,
}

impl<'a> CachedTeacher<'a> {
    pub fn open(path: &Path, folder: Option<&'a Path>, device: &'a Device) -> Result<Self> {
        let open = || {
            fs::create_dir_all(path.parent().unwrap_or(path))?;
            let mut file = File::options()
                .read(true)
                .append(true)
                .create(true)
                .open(path)?;
            let mut bytes = Vec::new();
            if file.read_to_end(&mut bytes)? == 0 {
                bytes = HEADER.into();
                file.write_all(HEADER)?;
            }
            ensure!(bytes.starts_with(HEADER), "it is another kind of file");
            let (records, unfinished) = bytes[HEADER.len()..].as_chunks::<RECORD_BYTES>();
            file.set_len((bytes.len() - unfinished.len()) as u64)?;
            anyhow::Ok((file, records.iter().map(|record| parse(record)).collect()))
        };
        let (file, known) =
            open().with_context(|| format!("cannot use {} as the cache", path.display()))?;
        Ok(Self {
            known,
            file,
            teacher: None,
            folder,
            device,
        })
    }

    pub fn embed_texts(&mut self, texts: &[String]) -> Result<Vec<Embedding>> {
        let (progress, mut embeddings) = (
            progress_bar("Showing words to the teacher", texts.len()),
            Vec::new(),
        );
        for texts in texts.chunks(512) {
            let keyed = Vec::from_iter(
                texts
                    .iter()
                    .map(|it| (blake3::hash(it.as_bytes()), it.as_str())),
            );
            embeddings.extend(self.embed(&keyed, 4, Teacher::embed_texts)?);
            progress.inc(texts.len() as u64);
        }
        Ok(embeddings)
    }

    /// Each photo comes with a key that stands for its pixels.
    pub fn embed_photos(&mut self, photos: &[(blake3::Hash, &[u8])]) -> Result<Vec<Embedding>> {
        self.embed(photos, 1, Teacher::embed_photos)
    }

    /// `lightness` is how many of these inputs take the memory of one photo.
    fn embed<T: Copy>(
        &mut self,
        inputs: &[(blake3::Hash, T)],
        lightness: usize,
        tower: fn(&Teacher, &[T]) -> Tensor<2>,
    ) -> Result<Vec<Embedding>> {
        let missing = Vec::from_iter(
            inputs
                .iter()
                .filter(|(key, _)| !self.known.contains_key(key)),
        );
        let is_on_cpu = *self.device == Device::flex();
        let size = lightness * if is_on_cpu { 4 } else { 64 };
        for batch in missing.chunks(size) {
            let teacher = match &mut self.teacher {
                Some(teacher) => teacher,
                none => none.insert(hub::teacher(self.folder, self.device)?),
            };
            // A GPU compiles kernels for each size of batch.
            let padded = batch
                .iter()
                .cycle()
                .take(if is_on_cpu { batch.len() } else { size });
            let rows = read_rows(tower(
                teacher,
                &Vec::from_iter(padded.map(|(_, input)| *input)),
            ))?;
            for ((key, _), row) in batch.iter().zip(rows) {
                let numbers = row
                    .into_iter()
                    .flat_map(|it| f16::from_f32(it).to_le_bytes());
                let record: Vec<_> = key.as_bytes().iter().copied().chain(numbers).collect();
                self.file
                    .write_all(&record)
                    .context("cannot write the cache")?;
                self.known.extend([parse(&record)]);
            }
        }
        Ok(inputs
            .iter()
            .map(|(key, _)| self.known[key].clone())
            .collect())
    }
}

fn parse(record: &[u8]) -> (blake3::Hash, Embedding) {
    let (key, numbers) = record.split_first_chunk().expect("a record has a key");
    let numbers = numbers
        .as_chunks()
        .0
        .iter()
        .map(|&bytes| f16::from_le_bytes(bytes).to_f32());
    (blake3::Hash::from_bytes(*key), numbers.collect())
}
