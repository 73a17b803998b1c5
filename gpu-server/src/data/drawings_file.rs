//! NDJSON files with one drawing a line.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde::Deserialize;
use sketchless_shared::drawing::Drawing;

use super::{locate, read_text};

/// A drawing and the photo that it depicts.
#[derive(Clone)]
pub struct Depiction {
    pub photo: PathBuf,
    pub drawing: Drawing,
}

pub fn read_drawings(path: &Path) -> Result<Vec<Drawing>> {
    read_lines(path, |line| Ok(Drawing::from_json(line)?))
}

pub fn read_depictions(path: &Path) -> Result<Vec<Depiction>> {
    #[derive(Deserialize)]
    struct Subject {
        photo: String,
    }
    read_lines(path, |line| {
        let drawing = Drawing::from_json(line)?;
        let subject: Subject = serde_json::from_str(line)
            .ok()
            .context(r#"the drawing needs a "photo": the path of the photo that it depicts"#)?;
        Ok(Depiction {
            photo: locate(path, &subject.photo)?,
            drawing,
        })
    })
}

fn read_lines<T>(path: &Path, parse: impl Fn(&str) -> Result<T>) -> Result<Vec<T>> {
    let text = read_text(path)?.replace("\r\n", "\n");
    let records = (1..)
        .zip(text.split(['\n', '\r']))
        .filter(|(_, line)| !line.trim().is_empty())
        .map(|(number, line)| {
            parse(line).with_context(|| {
                format!(
                    "line {number} of {} is not a usable drawing",
                    path.display()
                )
            })
        })
        .collect::<Result<Vec<_>>>()?;
    ensure!(!records.is_empty(), "{} holds no drawings", path.display());
    Ok(records)
}
