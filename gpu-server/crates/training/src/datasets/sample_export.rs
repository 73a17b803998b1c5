//! Writes portraits as the files that `serve`, `train` and `eval` read.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result};
use rayon::prelude::*;
use sketchless_portraits::SamplePortrait;
use sketchless_terminal::progress_bar;

use super::drawings_file;
use super::files::create_empty_folder;

/// Fills `out` with `photos/`, `sketches/`, `pairs.csv`, `traits.csv` and `drawings.ndjson`.
pub fn export(seed: u64, count: usize, out: &Path) -> Result<()> {
    create_empty_folder(out)?;
    for folder in ["photos", "sketches"] {
        fs::create_dir_all(out.join(folder))
            .with_context(|| format!("cannot create {}", out.display()))?;
    }
    let progress = progress_bar("Drawing portraits", count);
    let write = |index: usize| {
        let portrait = SamplePortrait::new(seed, index);
        let drawing = portrait.drawing();
        let [photo, sketch] = ["photos", "sketches"]
            .map(|folder| format!("{folder}/{}.png", SamplePortrait::name(index)));
        portrait.photo().save(out.join(&photo))?;
        portrait.sketch().save(out.join(&sketch))?;
        progress.inc(1);
        let row = format!("{photo},{sketch}\n");
        let traits = format!("{photo},{}\n", portrait.described());
        Ok((row, traits, drawings_file::line(photo, &drawing)?))
    };
    let lines: Result<Vec<_>> = (0..count).into_par_iter().map(write).collect();
    let (rows, traits, drawings): (String, String, String) = lines?.into_iter().collect();
    let traits = format!("photo,{}\n{traits}", SamplePortrait::TRAITS);
    fs::write(out.join("traits.csv"), traits)?;
    fs::write(out.join("pairs.csv"), format!("photo,sketch\n{rows}"))?;
    Ok(fs::write(out.join("drawings.ndjson"), drawings)?)
}
