//! Erasing one person's faces from every gallery, with a receipt.

use std::collections::BTreeSet;

use anyhow::{Result, ensure};
use serde::Serialize;
use sketchless_core::ids::ThumbnailId;
use sketchless_store::{ErasurePlan, ErasureTarget, RequestError};
use sketchless_terminal::counted;
use utoipa::ToSchema;

use crate::service::Service;

const ALWAYS_REMAINS: [&str; 2] = [
    "Photos that were not chosen, and crops of neighbours in a group photo, may still show this person.",
    "Backups, lessons, exported recordings and downloaded models that were made before now are unchanged.",
];

#[derive(Serialize, ToSchema)]
pub struct Receipt {
    /// False for a preview, which changes nothing.
    pub erased: bool,
    /// In UTC.
    pub day: String,
    /// What goes, as sentences.
    pub went: Vec<String>,
    /// What is out of the server's reach, and has to be dealt with by hand.
    pub remains: Vec<String>,
}

impl Service {
    pub fn erase(&self, faces: &[ThumbnailId], is_preview: bool) -> Result<Receipt> {
        ensure!(
            !faces.is_empty(),
            RequestError::Invalid("name at least one face to erase".into())
        );
        let plan = self.store.plan_erasure(faces)?;
        if !is_preview {
            self.change(|store| store.erase(&plan))?;
            // The receipt says that the vectors have gone, so they cannot wait for the next reload.
            for gallery in BTreeSet::from_iter(plan.targets.iter().map(|it| it.gallery)) {
                if self.live.status(gallery).gallery.is_some() {
                    self.reload(gallery)?;
                }
            }
        }
        let always = ALWAYS_REMAINS.map(Into::into);
        Ok(Receipt {
            erased: !is_preview,
            went: plan.targets.iter().map(what_goes).collect(),
            remains: what_remains(&plan).into_iter().chain(always).collect(),
            day: plan.day,
        })
    }
}

fn what_goes(target: &ErasureTarget) -> String {
    let (gallery, name) = (&target.gallery_name, &target.name);
    let drawings = match target.recordings.len() {
        0 => String::new(),
        count => format!(", and {}", counted(count, "recorded drawing")),
    };
    match (target.is_whole, &target.caption) {
        (true, Some(caption)) => format!(
            "In {gallery}: the photo {name}, with its crop, its vector and the caption {caption:?}{drawings}."
        ),
        (true, None) => {
            format!("In {gallery}: the photo {name}, with its crop and its vector{drawings}.")
        }
        (false, _) => format!(
            "In {gallery}: this person's crop and vector from the group photo {name}{drawings}."
        ),
    }
}

fn what_remains(plan: &ErasurePlan) -> BTreeSet<String> {
    let mut remains = BTreeSet::new();
    for target in &plan.targets {
        let (gallery, name) = (&target.gallery_name, &target.name);
        remains.extend(target.files.iter().filter_map(|(file, folder)| match folder {
            Some(folder) => Some(format!("The original {folder}/{file} is still in its folder. Delete it there.")),
            None if target.is_whole => None,
            None => Some(format!("The uploaded group photo {file} is still stored whole in {gallery}, for the others in it. Delete the photo to remove it.")),
        }));
        if let Some(caption) = target.caption.as_ref().filter(|_| !target.is_whole) {
            remains.insert(format!(
                "The group photo {name} in {gallery} keeps its caption {caption:?}."
            ));
        }
        if target.has_trained_model {
            remains.insert(format!(
                "{gallery} has a trained model, which keeps what it learned from these faces."
            ));
        }
    }
    for name in &plan.unindexed_galleries {
        remains.insert(format!(
            "The gallery {name} has no faces indexed, so it was not searched."
        ));
    }
    for (name, count) in &plan.uncompared {
        remains.insert(format!(
            "Left out in {name} lists {} that could not be compared, being deleted or no longer in the folder. Look there for this person's files, captions and drawings.",
            counted(*count, "photo")
        ));
    }
    remains
}
