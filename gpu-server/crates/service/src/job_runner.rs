//! Runs the store's training job as a child process, since a step cannot be interrupted and may
//! run out of memory.

use std::fs::{self, File};
use std::path::Path;
use std::process::{Child, ExitStatus, Stdio};
use std::time::Duration;

use anyhow::{Context, Result};
use sketchless_core::job_status::{FAILURE_FILE, JobFailure, PROGRESS_FILE, Progress};
use sketchless_core::search::Photos;
use sketchless_engine::device::WantedDevice;
use sketchless_engine::{ModelSource, StoredModel};
use sketchless_store::{JobId, JobRow, JobState};
use sketchless_terminal::{current_exe_command, flag_value};
use tracing::{error, info};

use crate::jobs::{JobSettings, read_report};
use crate::models::model_row;
use crate::recordings::DRAWINGS_FILE;
use crate::service::Service;

const POLL_INTERVAL: Duration = Duration::from_millis(300);
const CHECKPOINTS: usize = 5;

/// The process ends when this is dropped, or when the server dies and the process's stdin closes.
struct JobProcess(JobId, Child);

impl Drop for JobProcess {
    fn drop(&mut self) {
        let _ = self.1.kill();
        let _ = self.1.wait();
    }
}

impl Service {
    /// Never returns.
    pub fn supervise_training(&self, device: WantedDevice) {
        let mut running = None;
        loop {
            if let Err(error) = self.supervise(&mut running, device) {
                error!("Cannot keep track of training: {error:#}");
                std::thread::sleep(20 * POLL_INTERVAL);
            }
            std::thread::sleep(POLL_INTERVAL);
        }
    }

    fn supervise(&self, running: &mut Option<JobProcess>, device: WantedDevice) -> Result<()> {
        let jobs = self.store.jobs()?;
        let due = jobs.iter().find(|job| job.state == JobState::Running);
        running.take_if(|JobProcess(id, _)| due.is_none_or(|job| job.id != *id));
        (self.remove_old_job_folders()).unwrap_or_else(|error| error!("{error:#}"));
        let Some(job) = due else {
            return Ok(());
        };
        let folder = self.job_folder(job.id);
        let outcome = match running {
            Some(JobProcess(_, child)) => match child.try_wait()? {
                None => return Ok(()),
                Some(status) if status.success() => self.store_result(job, &folder),
                Some(status) => Err(anyhow::Error::msg(explain(status, &folder))),
            },
            None if is_trained(&folder) => self.store_result(job, &folder),
            None => match self.launch(job, &folder, device) {
                Ok(child) => {
                    *running = Some(JobProcess(job.id, child));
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

    fn launch(&self, job: &JobRow, folder: &Path, device: WantedDevice) -> Result<Child> {
        let inputs = folder.join("inputs");
        if !inputs.exists() {
            let partial = folder.join("partial");
            self.export(job, &partial)
                .context("cannot copy the gallery for training")?;
            fs::rename(partial, &inputs)?;
        }
        let current = StoredModel::open(ModelSource::Folder(&inputs.join("current")))?;
        let from = match current.architecture.as_dual_encoder() {
            Some(_) => "inputs/current",
            None => "default",
        };
        let settings: JobSettings = serde_json::from_str(&job.settings)?;
        let _ = fs::remove_file(folder.join(FAILURE_FILE));
        let mut train = current_exe_command()?;
        train.current_dir(folder);
        train.args(["train", "--photos", "inputs/photos", "--out", "model"]);
        train.args(["--from", from, "--compare", "inputs/current"]);
        train.args(["--supervised", ".", "--device", &flag_value(&device)]);
        train.args(["--framing", &flag_value(&current.framing)]);
        if let Some(teacher) = &self.models.own.teacher_folder {
            train.arg("--teacher").arg(std::path::absolute(teacher)?);
        }
        if let Some(steps) = settings.steps {
            let interval = steps.div_ceil(CHECKPOINTS).min(250);
            train.arg(format!("--steps={steps}"));
            train.arg(format!("--validate-every={interval}"));
        }
        if let Some(rate) = settings.learning_rate {
            train.arg(format!("--learning-rate={rate}"));
        }
        if inputs.join(DRAWINGS_FILE).metadata()?.len() > 0 {
            train.arg(Path::new("inputs").join(DRAWINGS_FILE));
        }
        // Without a process group of its own, the child would get Ctrl+C first, and the job would count as failed.
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut train, 0);
        train.stdin(Stdio::piped()).stdout(Stdio::null());
        let child = train.stderr(File::create(folder.join("log"))?).spawn();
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
        self.stored_model(&job.base_model)?
            .save(&folder.join("current"))?;
        let photos = (self.store).load_photos(job.gallery, &job.base_model, Photos::default())?;
        for id in photos.thumbnails() {
            if let Some(jpeg) = self.store.thumbnail(id)? {
                fs::write(folder.join(format!("photos/{id}.jpg")), jpeg)?;
            }
        }
        self.export_recordings(job.gallery, |name, bytes| {
            Ok(fs::write(folder.join(name), bytes)?)
        })
    }

    fn store_result(&self, job: &JobRow, folder: &Path) -> Result<()> {
        let progress =
            fs::read_to_string(folder.join(PROGRESS_FILE)).context("the run left no report")?;
        let model = StoredModel::open(ModelSource::Folder(&folder.join("model")))?;
        self.store
            .finish_job(job.id, &model_row(&model)?, &progress)?;
        info!(job = job.id, "Training has finished.");
        Ok(())
    }
}

fn is_trained(folder: &Path) -> bool {
    read_report(folder, PROGRESS_FILE).is_some_and(|it: Progress| it.comparison.is_some())
}

fn explain(status: ExitStatus, folder: &Path) -> String {
    match read_report(folder, FAILURE_FILE) {
        Some(JobFailure::Diverged(cause)) => {
            format!("{cause}; discard it, and train with a lower learning rate")
        }
        Some(JobFailure::OutOfMemory) => "it ran out of memory; free some, and resume it".into(),
        Some(JobFailure::Failed(cause)) => cause,
        Some(JobFailure::Panicked(message)) => {
            format!("it crashed, as it may when memory runs out ({message}); it can be resumed")
        }
        // A process that is killed, or that fails to allocate, can write nothing.
        None => format!("it was killed ({status}), as when memory runs out; it can be resumed"),
    }
}
