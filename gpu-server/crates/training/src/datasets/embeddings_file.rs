//! NDJSON files with the embeddings that some other program gave to photos and frames.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde::Deserialize;
use sketchless_core::embedding::Embedding;

use super::files::{locate, read_lines};

pub struct EmbeddingsFile {
    path: PathBuf,
    by_file: HashMap<PathBuf, Embedding>,
}

impl EmbeddingsFile {
    pub fn read(path: &Path) -> Result<Self> {
        #[derive(Deserialize)]
        struct Line {
            file: String,
            embedding: Embedding,
        }
        let (mut by_file, mut first_size) = (HashMap::new(), None);
        read_lines(path, "embedding", |_, line| {
            let Line { file, embedding } = serde_json::from_str(line).context(
                r#"a line looks like {"file": "photos/0001.jpg", "embedding": [0.1, ...]}, with finite numbers"#,
            )?;
            let (size, expected) = (embedding.len(), *first_size.get_or_insert(embedding.len()));
            ensure!(size > 0, "it has no numbers");
            ensure!(
                size == expected,
                "it has {size} numbers, and the first has {expected}"
            );
            ensure!(
                embedding.iter().all(|value| value.abs() < 1e15),
                "it has a number that is too large to compare"
            );
            let earlier = by_file.insert(locate(path, &file)?, embedding.clone());
            ensure!(
                earlier.is_none_or(|earlier| earlier == embedding),
                "{file} already has another embedding"
            );
            Ok(())
        })?;
        let path = path.into();
        Ok(Self { path, by_file })
    }

    pub fn of(&self, file: &Path) -> Result<Embedding> {
        let found = self.by_file.get(&file.canonicalize()?).cloned();
        let (listing, file) = (self.path.display(), file.display());
        let advice = "embed every photo and frame that `sketchless episodes` wrote, and score its pairs.csv, or its finished.csv with --finished";
        found.with_context(|| format!("{listing} has no embedding for {file}; {advice}"))
    }
}
