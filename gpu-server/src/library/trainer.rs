//! Runs the store's training job as a child process, since a step cannot be interrupted and may
//! run out of memory.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::{Child, ExitStatus, Stdio};
use std::time::Duration;

use anyhow::{Context, Result};
use sketchless_shared::model::Architecture;
use tracing::{error, info};

use super::Library;
use crate::engine::device::DeviceChoice;
use crate::model::{Choice, StoredModel};
use crate::store::{DRAWINGS_FILE, JobId, JobRow, JobState};
use crate::terminal::{own_command, spelled};
use crate::training::Progress;

const LOOK_EVERY: Duration = Duration::from_millis(300);
const PROGRESS_FILE: &str = "progress.json";
const CHECKPOINTS: usize = 5;

/// It ends when this is dropped, or when the server dies and its stdin closes.
struct Running(JobId, Child);

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.1.kill();
        let _ = self.1.wait();
    }
}

impl Library {
    /// Never returns.
    pub fn supervise_training(&self, device: DeviceChoice) {
        let mut running = None;
        loop {
            if let Err(error) = self.supervise(&mut running, device) {
                error!("Cannot keep track of training: {error:#}");
                std::thread::sleep(20 * LOOK_EVERY);
            }
            std::thread::sleep(LOOK_EVERY);
        }
    }

    /// With the progress that an unfinished one has reported.
    pub fn with_progress(&self, mut job: JobRow) -> JobRow {
        job.progress = job
            .progress
            .or_else(|| Progress::read(&self.job_folder(job.id).join(PROGRESS_FILE)));
        job
    }

    fn job_folder(&self, job: JobId) -> PathBuf {
        self.data.jobs().join(job.to_string())
    }

    fn supervise(&self, running: &mut Option<Running>, device: DeviceChoice) -> Result<()> {
        let jobs = self.store.jobs()?;
        let due = jobs.iter().find(|job| job.state == JobState::Running);
        running.take_if(|Running(id, _)| due.is_none_or(|job| job.id != *id));
        (self.store.remove_old_job_folders()).unwrap_or_else(|error| error!("{error:#}"));
        let Some(job) = due else {
            return Ok(());
        };
        let folder = self.job_folder(job.id);
        let outcome = match running {
            Some(Running(_, child)) => match child.try_wait()? {
                None => return Ok(()),
                Some(status) if status.success() => self.finish(job, &folder),
                Some(status) => Err(anyhow::Error::msg(explain(status, &folder))),
            },
            None if is_trained(&folder) => self.finish(job, &folder),
            None => match self.launch(job, &folder, device) {
                Ok(child) => {
                    *running = Some(Running(job.id, child));
                    return Ok(());
                }
                Err(error) => Err(error),
            },
        };
        if let Err(error) = outcome {
            error!(job = job.id, "Training failed: {error:#}");
            self.store.fail_job(job.id, &format!("{error:#}"))?;
        }
        *running = None;
        Ok(())
    }

    fn launch(&self, job: &JobRow, folder: &Path, device: DeviceChoice) -> Result<Child> {
        let inputs = folder.join("inputs");
        if !inputs.exists() {
            let partial = folder.join("partial");
            self.export(job, &partial)
                .context("cannot copy the gallery for training")?;
            fs::rename(partial, &inputs)?;
        }
        let current = StoredModel::open(Choice::Folder(&inputs.join("current")))?;
        let can_be_tuned = matches!(current.architecture, Architecture::Twin(_));
        let mut train = own_command()?;
        train
            .current_dir(folder)
            .args(["train", "--photos", "inputs/photos", "--out", "model"]);
        train.args([
            "--from",
            if can_be_tuned {
                "inputs/current"
            } else {
                "default"
            },
        ]);
        train.args(["--compare", "inputs/current", "--supervised", PROGRESS_FILE]);
        train.args([
            "--framing",
            &spelled(&current.framing),
            "--device",
            &spelled(&device),
        ]);
        if let Some(steps) = job.settings.steps {
            train.args([
                format!("--steps={steps}"),
                format!("--validate-every={}", steps.div_ceil(CHECKPOINTS).min(250)),
            ]);
        }
        train.args(
            job.settings
                .learning_rate
                .map(|rate| format!("--learning-rate={rate}")),
        );
        if inputs.join(DRAWINGS_FILE).metadata()?.len() > 0 {
            train.arg(Path::new("inputs").join(DRAWINGS_FILE));
        }
        // Otherwise Ctrl+C would reach it first, and the job would count as failed.
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut train, 0);
        let child = train
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .stderr(File::create(folder.join("log"))?)
            .spawn();
        let child = child.context("cannot start a process to train in")?;
        info!(job = job.id, pid = child.id(), "Training.");
        Ok(child)
    }

    /// A run resumes only on the data that it began with, so it has a copy of its own.
    fn export(&self, job: &JobRow, folder: &Path) -> Result<()> {
        self.data.create_jobs()?;
        let _ = fs::remove_dir_all(folder);
        for inner in ["photos", "current"] {
            fs::create_dir_all(folder.join(inner))?;
        }
        self.store
            .model(&job.base_model)?
            .save(&folder.join("current"))?;
        for id in self
            .store
            .photos(job.gallery, &job.base_model)?
            .thumbnails()
        {
            if let Some(jpeg) = self.store.thumbnail(id)? {
                fs::write(folder.join(format!("photos/{id}.jpg")), jpeg)?;
            }
        }
        self.store.export_recordings(job.gallery, |name, bytes| {
            Ok(fs::write(folder.join(name), bytes)?)
        })
    }

    fn finish(&self, job: &JobRow, folder: &Path) -> Result<()> {
        let progress =
            Progress::read(&folder.join(PROGRESS_FILE)).context("the run left no report")?;
        let model = StoredModel::open(Choice::Folder(&folder.join("model")))?;
        self.store.finish_job(job.id, &model, &progress)?;
        info!(job = job.id, "Training has finished.");
        Ok(())
    }
}

fn is_trained(folder: &Path) -> bool {
    Progress::read(&folder.join(PROGRESS_FILE))
        .is_some_and(|progress| progress.comparison.is_some())
}

fn explain(status: ExitStatus, folder: &Path) -> String {
    let log =
        String::from_utf8_lossy(&fs::read(folder.join("log")).unwrap_or_default()).into_owned();
    // What follows a semicolon is advice about flags, which a job does not have.
    let own = log
        .lines()
        .find_map(|line| line.strip_prefix("error: ")?.split(';').next());
    let is_starved = [
        "memory allocation of",
        "out of memory",
        "OutOfMemory",
        "failed to spawn thread",
        "Cannot allocate",
    ]
    .iter()
    .any(|it| log.contains(it));
    match own {
        _ if is_starved => "it ran out of memory; free some, and resume it".into(),
        Some(reason) if reason.contains("finite") => {
            format!("{reason}; discard it, and train with a lower learning rate")
        }
        Some(reason) => reason.into(),
        None if status.code().is_none() => {
            format!("it was killed ({status}), as when memory runs out; it can be resumed")
        }
        None => format!(
            "it crashed ({status}): {}",
            log.lines()
                .rfind(|line| !line.starts_with("note:"))
                .unwrap_or_default()
        ),
    }
}
