//! The drawings that a run is validated on.

use anyhow::Result;
use sketchless_core::job_status::Evidence;
use sketchless_faces::PhotoFormat;

use crate::evaluation::Trial;
use crate::inputs::NamedCases;
use crate::report::DataSource;

pub struct ValidationSet {
    pub name: String,
    pub evidence: Evidence,
    pub trial: Trial,
}

/// What a run validates on, and what it records of its training data.
pub struct RunData {
    pub sources: Vec<DataSource>,
    pub sets: Vec<ValidationSet>,
    pub fingerprint: String,
}

impl RunData {
    pub fn new(
        sources: Vec<DataSource>,
        validation: Vec<NamedCases>,
        photo_format: PhotoFormat,
        fingerprint: String,
    ) -> Result<Self> {
        let set = |(name, cases)| {
            let trial = Trial::new(cases, &[], &[photo_format].into())?;
            Ok(ValidationSet {
                name,
                evidence: Evidence::Drawn,
                trial,
            })
        };
        Ok(Self {
            sets: validation.into_iter().map(set).collect::<Result<_>>()?,
            sources,
            fingerprint,
        })
    }
}
