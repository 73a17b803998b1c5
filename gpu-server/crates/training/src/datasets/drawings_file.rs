//! NDJSON files with one drawing a line.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};
use sketchless_core::drawing::{Drawing, DrawingJson};
use sketchless_portraits::doodle::RealFace;

use super::files::{locate, read_lines};

/// A drawing and the photo that it depicts.
pub struct PairedDrawing {
    /// The drawing's name in reports.
    pub name: String,
    pub photo: PathBuf,
    pub drawing: Drawing,
}

/// Formats one line of a drawings file, with its line ending.
pub fn line(photo: String, drawing: &Drawing) -> Result<String> {
    #[derive(Serialize)]
    struct Record {
        photo: String,
        #[serde(flatten)]
        drawing: DrawingJson,
    }
    let drawing = drawing.into();
    Ok(serde_json::to_string(&Record { photo, drawing })? + "\n")
}

pub fn read_drawings(path: &Path) -> Result<Vec<Drawing>> {
    read_lines(path, "drawing", |_, line| Ok(Drawing::from_json(line)?))
}

/// Reads doodles of faces, and leaves out those that lack an outline, eyes or a mouth.
pub fn read_real_faces(path: &Path) -> Result<Vec<RealFace>> {
    #[derive(Deserialize)]
    struct Record {
        parts: Vec<String>,
    }
    let faces = read_lines(path, "drawing", |_, line| {
        let drawing = Drawing::from_json(line)?;
        let record = serde_json::from_str::<Record>(line).ok();
        let record = record.filter(|it| it.parts.len() == drawing.strokes.len());
        let advice = r#"the doodle needs "parts": what each stroke draws, such as "outline", "eye" or "mouth""#;
        Ok(RealFace::new(drawing, &record.context(advice)?.parts))
    });
    Ok(faces?.into_iter().flatten().collect())
}

pub fn read_paired(path: &Path) -> Result<Vec<PairedDrawing>> {
    #[derive(Deserialize)]
    struct Record {
        photo: String,
    }
    read_lines(path, "drawing", |number, line| {
        let drawing = Drawing::from_json(line)?;
        let record: Record = serde_json::from_str(line)
            .ok()
            .context(r#"the drawing needs a "photo": the path of the photo that it depicts"#)?;
        Ok(PairedDrawing {
            name: format!("line {number}"),
            photo: locate(path, &record.photo)?,
            drawing,
        })
    })
}
