//! Writes portraits as the files that `serve`, `train` and `eval` read.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result};
use rayon::prelude::*;

use super::scene::{Colour, line};
use super::{Portrait, Traits, paint};
use crate::data::{create_empty_folder, drawings_file};
use crate::terminal::progress_bar;

/// Fills `out` with `photos/`, `sketches/`, `pairs.csv`, `traits.csv` and `drawings.ndjson`.
pub fn export(seed: u64, count: usize, out: &Path) -> Result<()> {
    create_empty_folder(out)?;
    for folder in ["photos", "sketches"] {
        fs::create_dir_all(out.join(folder))
            .with_context(|| format!("cannot create {}", out.display()))?;
    }
    let progress = progress_bar("Drawing portraits", count);
    let write = |index: usize| {
        let portrait = Portrait::new(seed, index);
        let drawing = portrait.drawing();
        let [photo, sketch] =
            ["photos", "sketches"].map(|folder| format!("{folder}/{}.png", Portrait::name(index)));
        let pen_lines: Vec<_> = drawing
            .strokes
            .iter()
            .map(|stroke| line(stroke, 0.005, Colour::DARK))
            .collect();
        portrait.photo().save(out.join(&photo))?;
        paint::picture(&pen_lines).save(out.join(&sketch))?;
        progress.inc(1);
        let row = format!("{photo},{sketch}\n");
        let traits = format!("{photo},{}\n", portrait.described());
        Ok((row, traits, drawings_file::line(photo, &drawing)?))
    };
    let lines: Vec<_> = (0..count)
        .into_par_iter()
        .map(write)
        .collect::<Result<_>>()?;
    let (rows, traits, drawings): (String, String, String) = lines.into_iter().collect();
    fs::write(
        out.join("traits.csv"),
        format!("photo,{}\n{traits}", Traits::HEADER),
    )?;
    fs::write(out.join("pairs.csv"), format!("photo,sketch\n{rows}"))?;
    Ok(fs::write(out.join("drawings.ndjson"), drawings)?)
}
