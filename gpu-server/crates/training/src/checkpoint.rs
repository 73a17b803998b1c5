//! All that a run needs to go on, kept under `checkpoint/` in its model folder.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use burn::module::Module;
use burn::optim::ModuleOptimizer;
use burn::store::ModuleRecord;
use serde::{Deserialize, Serialize};
use sketchless_core::job_status::{Curve, SampleSearch};
use sketchless_engine::write_atomically;

use crate::error::TrainingError;
use crate::recipe::Recipe;
use crate::report::Validation;

const STATE_FILE: &str = "state.json";

#[derive(Serialize, Deserialize)]
pub struct State {
    pub recipe: Recipe,
    /// What a resumed run must repeat, as the user typed it. Empty where `recipe` says it all.
    #[serde(default)]
    pub flags: String,
    pub data_fingerprint: String,
    pub step: usize,
    pub history: Vec<Validation>,
    #[serde(default)]
    pub loss: Curve,
    #[serde(default)]
    pub samples: Vec<SampleSearch>,
}

impl State {
    pub fn new(recipe: Recipe, flags: String, data_fingerprint: String) -> Self {
        Self {
            recipe,
            flags,
            data_fingerprint,
            step: 0,
            history: Vec::new(),
            loss: Curve::default(),
            samples: Vec::new(),
        }
    }
}

pub struct Checkpoint {
    pub folder: PathBuf,
}

impl Checkpoint {
    pub const TEACHER_CACHE: &str = "teacher.cache";

    pub fn within(model_folder: &Path) -> Self {
        let folder = model_folder.join("checkpoint");
        Self { folder }
    }

    pub fn exists(&self) -> bool {
        self.folder.join(STATE_FILE).exists()
    }

    /// The state file is replaced last and names its step, so it never points at half a save.
    pub fn save(
        &self,
        state: &State,
        network: &impl Module,
        optimizer: &ModuleOptimizer,
    ) -> Result<()> {
        fs::create_dir_all(&self.folder)
            .with_context(|| format!("cannot create {}", self.folder.display()))?;
        let current = self.tensor_files(state.step);
        write_atomically(&current[0], &network.clone().into_record().into_bytes()?)?;
        write_atomically(&current[1], &optimizer.into_bytes()?)?;
        write_atomically(&self.folder.join(STATE_FILE), &serde_json::to_vec(state)?)?;
        for entry in fs::read_dir(&self.folder)? {
            let path = entry?.path();
            if path.extension() == Some("bpk".as_ref()) && !current.contains(&path) {
                fs::remove_file(path)?;
            }
        }
        Ok(())
    }

    /// Loads the saved run, provided that it is the run which `fresh` would begin.
    pub fn resume<M: Module>(
        &self,
        fresh: &State,
        network: M,
        optimizer: ModuleOptimizer,
    ) -> Result<(State, M, ModuleOptimizer)> {
        let folder = self.folder.display();
        let refusal = |cause, advice| TrainingError::CannotResume { cause, advice };
        let damaged = || {
            let cause = format!("the checkpoint in {folder} is damaged");
            refusal(cause, "train into another --out")
        };
        let state: State = serde_json::from_slice(&fs::read(self.folder.join(STATE_FILE))?)
            .with_context(damaged)?;
        let flags = match state.flags.as_str() {
            "" => &state.recipe.flags(),
            flags => flags,
        };
        ensure!(
            state.flags == fresh.flags && (state.recipe == fresh.recipe || !state.flags.is_empty()),
            refusal(
                format!("{folder} belongs to a run with {flags}"),
                "repeat those to resume it, or train into another --out"
            )
        );
        ensure!(
            state.data_fingerprint == fresh.data_fingerprint && state.recipe == fresh.recipe,
            refusal(
                format!("{folder} belongs to a run on other data"),
                "give the same files to resume it, or train into another --out"
            )
        );
        let [network_file, optimizer_file] = self.tensor_files(state.step);
        let network = ModuleRecord::load(network_file)
            .and_then(|record| network.try_load_record(record))
            .with_context(damaged)?;
        let optimizer = optimizer.load(optimizer_file).with_context(damaged)?;
        Ok((state, network, optimizer))
    }

    pub fn remove(&self) -> Result<()> {
        fs::remove_dir_all(&self.folder)
            .with_context(|| format!("cannot remove {}", self.folder.display()))
    }

    fn tensor_files(&self, step: usize) -> [PathBuf; 2] {
        ["network", "optimizer"].map(|part| self.folder.join(format!("{part}-{step}.bpk")))
    }
}

#[cfg(test)]
mod tests {
    use super::State;

    #[test]
    fn the_state_that_version_0_1_wrote_still_reads() {
        let written = r#"{"recipe":{"steps":60,"batch":8,"learning_rate":0.007,"seed":0},
            "data_fingerprint":"c289","step":0,"history":[{"step":0,"loss":null,"scores":[
            {"m@A":55.0,"m@B":77.5,"w@mA":32.8,"w@mB":47.8,"quarter-top10":100.0,"top1":100.0,"top10":100.0,"top50":100.0}]}]}"#;
        let state: State = serde_json::from_str(written).unwrap();
        assert_eq!((&*state.flags, state.history[0].score()), ("", 47.8));
    }
}
