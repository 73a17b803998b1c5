//! The drawings that a run is validated on.

use std::collections::BTreeSet;

use anyhow::Result;
use sketchless_core::job_status::Evidence;
use sketchless_engine::PhotoSet;
use sketchless_faces::PhotoFormat;
use sketchless_pictures::photo::PhotoFile;

use crate::datasets::cases::Case;
use crate::evaluation::TestSet;
use crate::report::DataSource;

pub struct ValidationSet {
    pub name: String,
    pub evidence: Evidence,
    pub test_set: TestSet,
}

/// What a run validates on, and what it records of its training data.
pub struct RunData {
    pub sources: Vec<DataSource>,
    pub sets: Vec<ValidationSet>,
    pub fingerprint: String,
    pub trained_on: PhotoSet,
}

impl ValidationSet {
    pub fn new(
        name: &str,
        evidence: Evidence,
        cases: Vec<Case>,
        distractors: &[PhotoFile],
        photo_formats: &BTreeSet<PhotoFormat>,
    ) -> Result<Self> {
        Ok(Self {
            name: name.into(),
            evidence,
            test_set: TestSet::new(cases, distractors, photo_formats)?,
        })
    }
}
