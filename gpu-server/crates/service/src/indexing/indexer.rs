//! The thread that watches the galleries and indexes what is new, a second's work of each in turn.

use std::collections::HashMap;
use std::convert::Infallible;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use rayon::ThreadPool;
use rayon::prelude::*;
use sketchless_engine::EmbeddingFailed;
use sketchless_engine::device::Device;
use sketchless_store::{FileOutcome, GalleryId, GalleryRow, is_unwritable};
use sketchless_terminal::{counted, printable};
use tracing::{error, info, warn};

use super::plan::{Plan, SkippedFiles};
use super::task::{SampleGallery, Task, task_pool};
use crate::models::model_row;
use crate::service::Service;

const TURN: Duration = Duration::from_secs(1);
const IDLE_PAUSE: Duration = Duration::from_millis(200);
/// Folders are polled, since network disks report no changes.
const POLL_INTERVAL: Duration = Duration::from_secs(2);
/// Deletions often come several in a row, and one reload drops the vectors of them all.
const COMPACT_AFTER: Duration = Duration::from_secs(10);
const RETRY_AFTER: Duration = Duration::from_secs(5);
/// After looking through a gallery or reloading it, the indexer waits this many times as long as
/// that took before doing it again, so that a large gallery does not keep a core busy.
const WAIT_FACTOR: u32 = 40;
const EXPIRY_INTERVAL: Duration = Duration::from_secs(3600);

struct Indexer<'a> {
    service: &'a Service,
    sample: SampleGallery,
    pool: ThreadPool,
}

struct Work {
    plan: Plan,
    skipped: SkippedFiles,
    /// The gallery's edits and wanted model, when the plan was made.
    planned_for: Option<(i64, String)>,
    plan_at: Instant,
    publish_at: Instant,
    is_unpublished: bool,
    /// Since when the snapshot has had edits that a reload should take in.
    edited_at: Option<Instant>,
    /// Whether a round has ended, which may have left faces that nothing uses.
    needs_purge: bool,
    /// How many photos this round of work has embedded. It is `None` between rounds.
    embedded: Option<usize>,
}

impl Default for Work {
    fn default() -> Self {
        Self {
            plan: Plan::default(),
            skipped: SkippedFiles::default(),
            planned_for: None,
            plan_at: Instant::now(),
            publish_at: Instant::now(),
            is_unpublished: true,
            edited_at: None,
            needs_purge: false,
            embedded: Some(0),
        }
    }
}

impl Service {
    /// Returns only if the default gallery can never be searched.
    pub fn run_indexer(&self, device: Device, sample: SampleGallery) -> Result<Infallible> {
        self.models.use_device(device);
        Indexer {
            service: self,
            pool: task_pool()?,
            sample,
        }
        .run()
    }
}

impl Indexer<'_> {
    fn run(&self) -> Result<Infallible> {
        let service = self.service;
        let mut works = HashMap::<GalleryId, Work>::new();
        let (mut needs_purge, mut expire_at) = (false, Instant::now());
        let log = |error: anyhow::Error| error!("{error:#}");
        loop {
            if Instant::now() >= expire_at {
                expire_at = Instant::now() + EXPIRY_INTERVAL;
                let store = &service.store;
                (store
                    .note_still_served()
                    .and_then(|()| service.expire_old_data()))
                .unwrap_or_else(log);
            }
            let Ok(rows) = service
                .publish_edits()
                .inspect_err(|error| error!("{error:#}"))
            else {
                std::thread::sleep(RETRY_AFTER);
                continue;
            };
            works.retain(|&id, _| rows.iter().any(|row| row.id == id));
            for row in &rows {
                let work = works.entry(row.id).or_default();
                if let Err(error) = self.advance(row, work) {
                    // What the store has can still be searched.
                    let _ = self.publish_if_due(row, work);
                    if self.fall_back(row, work) {
                        continue;
                    }
                    let is_full = is_unwritable(&error);
                    if row.is_default && !is_full && !service.live.status(row.id).is_whole {
                        return Err(error);
                    }
                    let error = match is_full {
                        true => error.context("indexing waits for room on the data folder's disk"),
                        false => error,
                    };
                    self.report(row, Some(format!("{error:#}")));
                    work.plan.tasks.clear();
                    work.plan_at = Instant::now() + RETRY_AFTER;
                }
                needs_purge |= std::mem::take(&mut work.needs_purge);
            }
            if works.values().any(|work| !work.plan.tasks.is_empty()) {
                continue;
            }
            if needs_purge && works.values().all(|work| work.embedded.is_none()) {
                needs_purge = false;
                service
                    .models
                    .drop_unused_engines(&service.store.galleries().unwrap_or(rows));
                service.store.purge().unwrap_or_else(log);
            }
            // It is tried again after the next pause.
            let _ = service.store.checkpoint_if_idle();
            std::thread::sleep(IDLE_PAUSE);
        }
    }

    /// Says whether the gallery had a model that has failed, and has now let go of it.
    fn fall_back(&self, row: &GalleryRow, work: &mut Work) -> bool {
        let service = self.service;
        let planned = work.planned_for.as_ref().map(|(_, model)| model);
        let mut used = row.model.iter().chain(planned);
        let failure = used.find_map(|id| Some((id.clone(), service.models.failure(id)?)));
        let Some((id, failure)) = failure else {
            return false;
        };
        error!(
            gallery = row.name,
            "A model of this gallery has failed, so it falls back to the server's: {}",
            printable(&failure)
        );
        *work = Work::default();
        service.store.stop_answering_with(row.id, &id).is_ok()
    }

    fn advance(&self, row: &GalleryRow, work: &mut Work) -> Result<()> {
        let model = self.service.models.id_for(row);
        let basis = Some((row.edits, model.to_owned()));
        if work.planned_for != basis || Instant::now() >= work.plan_at {
            work.planned_for = basis;
            self.plan(row, model, work)?;
        }
        let gallery = self.service.live.status(row.id).gallery;
        let is_edited = gallery.is_some_and(|it| it.snapshot.needs_compacting());
        work.edited_at = is_edited.then(|| work.edited_at.unwrap_or_else(Instant::now));
        work.is_unpublished |= (work.edited_at).is_some_and(|at| at.elapsed() > COMPACT_AFTER);
        self.publish_if_due(row, work)?;
        if work.plan.tasks.is_empty() {
            return Ok(());
        }
        let were_all_there = self.index_for_a_turn(row, model, work)?;
        if !were_all_there {
            self.plan(row, model, work)
        } else if work.plan.tasks.is_empty() {
            self.finish(row, model, work)
        } else {
            Ok(())
        }
    }

    fn plan(&self, row: &GalleryRow, model: &str, work: &mut Work) -> Result<()> {
        let store = &self.service.store;
        if row.wanted_model.as_deref() != Some(model) {
            // It is tried first, so that the gallery never comes to depend on one that fails.
            self.service.engine(model)?;
            let models = &self.service.models;
            let own = (model == models.own_id).then(|| model_row(&models.own));
            store.want_model(row.id, model, own.transpose()?.as_ref())?;
            work.embedded.get_or_insert(0);
        }
        let began = Instant::now();
        let subfolders = store.subfolders(row.id)?;
        work.plan = Plan::of(
            row,
            store.files(row.id, model)?,
            &subfolders,
            &work.skipped,
            self.sample,
        );
        work.plan_at = Instant::now() + POLL_INTERVAL.max(began.elapsed() * WAIT_FACTOR);
        store.note_changes(row.id, &work.plan.changed, &work.plan.gone)?;
        if !work.plan.gone.is_empty() {
            (work.is_unpublished, work.publish_at) = (true, began);
            work.embedded.get_or_insert(0);
        }
        if work.plan.problem.is_none() && work.plan.subfolders != subfolders {
            store.set_subfolders(row.id, &work.plan.subfolders)?;
        }
        if work.plan.problem.is_some() {
            work.skipped = SkippedFiles::default();
        }
        if !work.plan.tasks.is_empty() {
            self.show_progress(row, &work.plan);
            return Ok(());
        }
        self.finish(row, model, work)?;
        self.report(row, work.plan.problem.clone());
        Ok(())
    }

    /// Says whether every file was still there.
    fn index_for_a_turn(&self, row: &GalleryRow, model: &str, work: &mut Work) -> Result<bool> {
        let store = &self.service.store;
        let (engine, began) = (self.service.engine(model)?, Instant::now());
        let tasks = std::iter::from_fn(|| work.plan.tasks.pop_front_if(|_| began.elapsed() < TURN));
        let run = |task: Task| task.run(Some((store, row.id)), &engine);
        let records: Result<Vec<_>> = self.pool.install(|| tasks.par_bridge().map(run).collect());
        let records = records.inspect_err(|error| {
            if error.is::<EmbeddingFailed>() {
                self.service.models.note_failure(model, error);
            }
        })?;
        let were_all_there = records.iter().all(Option::is_some);
        let records: Vec<_> = records.into_iter().flatten().collect();
        store.record_files(row.id, model, &records)?;
        for record in records {
            let is_news = work.skipped.note(&record);
            let embedded = match &record.outcome {
                FileOutcome::Read { photo, .. } => photo.is_some(),
                FileOutcome::Skipped { .. } if !is_news => continue,
                FileOutcome::Skipped { reason, .. } => {
                    warn!(
                        gallery = row.name,
                        "{}",
                        printable(&format!("Skipped {}: {reason}", record.name))
                    );
                    false
                }
            };
            *work.embedded.get_or_insert(0) += usize::from(embedded);
            work.is_unpublished = true;
        }
        self.show_progress(row, &work.plan);
        self.report(row, work.plan.problem.clone());
        Ok(were_all_there)
    }

    fn publish_if_due(&self, row: &GalleryRow, work: &mut Work) -> Result<()> {
        let began = Instant::now();
        if work.is_unpublished && began >= work.publish_at {
            self.service.reload(row.id)?;
            (work.is_unpublished, work.publish_at) =
                (false, Instant::now() + began.elapsed() * WAIT_FACTOR);
        }
        Ok(())
    }

    fn finish(&self, row: &GalleryRow, model: &str, work: &mut Work) -> Result<()> {
        let store = &self.service.store;
        // With its folder away, a new model cannot have seen all the photos.
        let is_seen = work.plan.problem.is_none();
        let takes_over = is_seen && row.model.as_deref() != Some(model);
        if work.embedded.is_none() && !takes_over {
            return Ok(());
        }
        if takes_over {
            let is_first_plan = row.is_default && row.model.is_none();
            let has_any = store.count_pictures(row.id)? + store.count_photos(row.id)?.0 > 0;
            ensure!(
                has_any || !is_first_plan,
                "no file in the photo folder could be read as a photo"
            );
            store.adopt_model(row.id, model)?;
        }
        if is_seen {
            store.note_missing(row.id)?;
        }
        self.service.reload(row.id)?;
        (work.is_unpublished, work.needs_purge) = (false, true);
        let ((photos, faceless), embedded) = (store.count_photos(row.id)?, work.embedded.take());
        if faceless > 0 && embedded > Some(0) {
            warn!(
                gallery = row.name,
                "No face was found in {}, which nobody is shown. Include any under Left out on the admin page, or use --framing photo for pictures of things.",
                counted(faceless, "picture")
            );
        }
        info!(gallery = row.name, embedded, "Ready, with {photos} photos.");
        self.service.live.update(row.id, |status| {
            status.is_ready |= is_seen;
            (status.done, status.total) = (work.plan.total, work.plan.total);
        });
        Ok(())
    }

    fn show_progress(&self, row: &GalleryRow, plan: &Plan) {
        let done = plan.total - plan.tasks.len();
        self.service.live.update(row.id, |status| {
            (status.done, status.total) = (done, plan.total)
        });
    }

    fn report(&self, row: &GalleryRow, problem: Option<String>) {
        if self.service.live.status(row.id).problem == problem {
            return;
        }
        match &problem {
            Some(problem) => error!(
                gallery = row.name,
                "The gallery stays as it is: {}",
                printable(problem)
            ),
            None => info!(gallery = row.name, "The gallery is kept up to date again."),
        }
        self.service
            .live
            .update(row.id, |status| status.problem = problem);
    }
}
