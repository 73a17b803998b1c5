use std::collections::HashMap;
use std::fs::{self, File};
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::ops::Range;
use std::path::Path;
use std::sync::Mutex;

use anyhow::{Context, Result};

/// JPEGs in one file that has no name. They cost no memory, and no face outlives the process.
pub struct Thumbnails {
    file: Mutex<File>,
    spans: HashMap<String, Range<u64>>,
}

impl Thumbnails {
    pub fn within(folder: &Path) -> Result<Self> {
        let file = fs::create_dir_all(folder)
            .and_then(|()| tempfile::tempfile_in(folder))
            .with_context(|| format!("cannot write in the data folder {}", folder.display()))?;
        Ok(Self {
            file: Mutex::new(file),
            spans: HashMap::new(),
        })
    }

    /// Returns an id that follows from the content, so a browser's cache is never wrong.
    pub(super) fn add(&mut self, jpeg: &[u8]) -> Result<String> {
        let id = blake3::hash(jpeg).to_hex()[..32].to_owned();
        let file = self.file.get_mut().expect("no reader panics");
        let start = file.seek(SeekFrom::End(0))?;
        file.write_all(jpeg)
            .context("cannot write a thumbnail in the data folder")?;
        self.spans
            .insert(id.clone(), start..start + jpeg.len() as u64);
        Ok(id)
    }

    pub fn read(&self, id: &str) -> io::Result<Option<Vec<u8>>> {
        let Some(span) = self.spans.get(id) else {
            return Ok(None);
        };
        let mut jpeg = vec![0; (span.end - span.start) as usize];
        let mut file = self.file.lock().expect("no reader panics");
        file.seek(SeekFrom::Start(span.start))?;
        file.read_exact(&mut jpeg)?;
        Ok(Some(jpeg))
    }
}
