//! Reads the lists and folders that a job names.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use sketchless_pictures::photo::{self, PhotoFile};
use sketchless_terminal::{flag_value, note};

use crate::datasets::cases::{self, Case};
use crate::datasets::drawings_file::{self, PairedDrawing};
use crate::datasets::files::short_name;
use crate::datasets::pair_list::{self, Pair};
use crate::datasets::pairing::Pairing;
use crate::job::{Job, RecipeKind};
use crate::report::DataSource;

/// Cases to validate on, with their name.
pub type NamedCases = (String, Vec<Case>);

pub struct Inputs {
    pub pairs: Vec<Pair>,
    pub drawings: Vec<PairedDrawing>,
    pub unpaired: Vec<PhotoFile>,
    /// The photos to tune to that have no sketch in `pairs`.
    pub gallery: Vec<PhotoFile>,
    pub validation: Vec<NamedCases>,
    pub sources: Vec<DataSource>,
}

impl Inputs {
    pub fn read(job: &Job) -> Result<Self> {
        let (mut pairs, mut unpaired, mut sources) = (Vec::new(), Vec::new(), Vec::new());
        let mut add_source = |path: &PathBuf, examples| {
            let name = short_name(path);
            sources.push(DataSource { name, examples });
        };
        let (mut drawings, mut gallery) = (Vec::new(), Vec::new());
        for path in &job.lists {
            let before = pairs.len() + drawings.len();
            match cases::holds_drawings(path)? && path.is_file() {
                true => drawings.extend(drawings_file::read_paired(path)?),
                false => pairs.extend(pair_list::read(path)?),
            }
            add_source(path, pairs.len() + drawings.len() - before);
        }
        ensure!(
            job.kind == RecipeKind::Default || drawings.is_empty(),
            "--recipe {} trains on pictures of sketches, and takes no drawings file",
            flag_value(&job.kind)
        );
        if let Some(first) = job.sketches.first() {
            let pairing = Pairing::of(&job.photos, &job.sketches)?;
            for (name, reason) in &pairing.unmatched_sketches {
                note(format!("Left out the sketch {name}: {reason}."));
            }
            let advice = "`sketchless pairs` shows how names are matched";
            let (matched, lone) = (pairing.pairs.len(), pairing.unmatched_photos.len());
            ensure!(matched > 0, "no sketch has a photo's name; {advice}");
            note(format!(
                "Matched {matched} sketches by name, and {lone} photos have none; {advice}."
            ));
            add_source(first, matched);
            pairs.extend(pairing.pairs);
            gallery = pairing.unmatched_photos;
        }
        for folder in job.photos.iter().filter(|_| job.sketches.is_empty()) {
            let files = photo::list_folder(folder)?;
            add_source(folder, files.len());
            gallery.extend(files);
        }
        for folder in &job.unpaired {
            let files = photo::list_folder(folder)?;
            add_source(folder, files.len());
            unpaired.extend(files);
        }
        let read = |path: &PathBuf| Ok((short_name(path), cases::read(path, job.order)?));
        Ok(Self {
            validation: job.validation.iter().map(read).collect::<Result<_>>()?,
            pairs,
            drawings,
            gallery,
            unpaired,
            sources,
        })
    }
}
