//! Reads the lists and folders that a job names.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use sketchless_pictures::photo;
use sketchless_pictures::photo::PhotoFile;
use sketchless_terminal::{note, spelled};

use crate::datasets::cases::Case;
use crate::datasets::drawings_file::Depiction;
use crate::datasets::files::short_name;
use crate::datasets::pair_list::Pair;
use crate::datasets::pairing::Pairing;
use crate::datasets::{cases, drawings_file, pair_list};
use crate::job::{Job, Kind};
use crate::report::DataSource;

/// Cases to validate on, with their name.
pub type NamedCases = (String, Vec<Case>);

pub struct Inputs {
    pub pairs: Vec<Pair>,
    pub drawings: Vec<Depiction>,
    pub unpaired: Vec<PhotoFile>,
    /// The photos to tune to that have no sketch in `pairs`.
    pub gallery: Vec<PhotoFile>,
    pub validation: Vec<NamedCases>,
    pub sources: Vec<DataSource>,
}

impl Inputs {
    pub fn read(job: &Job) -> Result<Self> {
        let (mut pairs, mut unpaired, mut sources) = (Vec::new(), Vec::new(), Vec::new());
        let mut credit = |path: &PathBuf, examples| {
            let name = short_name(path);
            sources.push(DataSource { name, examples });
        };
        let (mut drawings, mut gallery) = (Vec::new(), Vec::new());
        for path in &job.lists {
            let before = pairs.len() + drawings.len();
            match cases::holds_drawings(path)? && path.is_file() {
                true => drawings.extend(drawings_file::read_depictions(path)?),
                false => pairs.extend(pair_list::read(path)?),
            }
            credit(path, pairs.len() + drawings.len() - before);
        }
        ensure!(
            job.kind == Kind::Default || drawings.is_empty(),
            "--recipe {} trains on pictures of sketches, and takes no drawings file",
            spelled(&job.kind)
        );
        if let Some(first) = job.sketches.first() {
            let pairing = Pairing::of(&job.photos, &job.sketches)?;
            for (name, reason) in &pairing.lone_sketches {
                note(format!("Left out the sketch {name}: {reason}."));
            }
            let advice = "`sketchless pairs` shows how names are matched";
            ensure!(
                !pairing.pairs.is_empty(),
                "no sketch has a photo's name; {advice}"
            );
            note(format!(
                "Matched {} sketches by name, and {} photos have none; {advice}.",
                pairing.pairs.len(),
                pairing.lone_photos.len()
            ));
            credit(first, pairing.pairs.len());
            pairs.extend(pairing.pairs);
            gallery = pairing.lone_photos;
        }
        for folder in job.photos.iter().filter(|_| job.sketches.is_empty()) {
            let files = photo::list_folder(folder)?;
            credit(folder, files.len());
            gallery.extend(files);
        }
        for folder in &job.unpaired {
            let files = photo::list_folder(folder)?;
            credit(folder, files.len());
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
