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

struct IndexState {
    plan: Plan,
    skipped: SkippedFiles,
    /// The gallery's edits and wanted model, when the plan was made.
    planned_for: Option<(i64, String)>,
    plan_at: Instant,
    publish_at: Instant,
    is_unpublished: bool,
    /// When the snapshot first had edits that a reload should compact.
    edited_at: Option<Instant>,
    /// Whether a round has ended, which may have left faces that nothing uses.
    needs_purge: bool,
    /// How many photos this round of work has embedded. It is `None` between rounds.
    embedded: Option<usize>,
}

impl Default for IndexState {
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
        // On a full disk, the old embeddings go on answering until the next start.
        if let Err(error) = self.renew_model_ids() {
            warn!("Cannot prepare the stored models for this release: {error:#}");
        }
        let indexer = Indexer {
            service: self,
            pool: task_pool()?,
            sample,
        };
        indexer.run()
    }
}

impl Indexer<'_> {
    fn run(&self) -> Result<Infallible> {
        let service = self.service;
        let mut states = HashMap::<GalleryId, IndexState>::new();
        let (mut needs_purge, mut expire_at) = (false, Instant::now());
        let log = |error: anyhow::Error| error!("{error:#}");
        loop {
            if Instant::now() >= expire_at {
                expire_at = Instant::now() + EXPIRY_INTERVAL;
                let noted = service.store.note_still_served();
                (noted.and_then(|()| service.expire_old_data())).unwrap_or_else(log);
            }
            let Ok(rows) = service.publish_edits().map_err(log) else {
                std::thread::sleep(RETRY_AFTER);
                continue;
            };
            states.retain(|&id, _| rows.iter().any(|row| row.id == id));
            for row in &rows {
                let state = states.entry(row.id).or_default();
                if let Err(error) = self.advance(row, state) {
                    // What the store has can still be searched.
                    let _ = self.publish_if_due(row, state);
                    if self.fall_back(row, state) {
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
                    self.set_problem(row, Some(format!("{error:#}")));
                    state.plan.tasks.clear();
                    state.plan_at = Instant::now() + RETRY_AFTER;
                }
                needs_purge |= std::mem::take(&mut state.needs_purge);
            }
            if states.values().any(|state| !state.plan.tasks.is_empty()) {
                continue;
            }
            if needs_purge && states.values().all(|state| state.embedded.is_none()) {
                needs_purge = false;
                let galleries = service.store.galleries().unwrap_or(rows);
                service.models.drop_unused_engines(&galleries);
                service.store.purge().unwrap_or_else(log);
            }
            // A checkpoint that fails is tried again after the next pause.
            let _ = service.store.checkpoint_if_idle();
            std::thread::sleep(IDLE_PAUSE);
        }
    }

    /// Takes a failed model off the gallery, and returns whether there was one.
    fn fall_back(&self, row: &GalleryRow, state: &mut IndexState) -> bool {
        let service = self.service;
        let planned = state.planned_for.as_ref().map(|(_, model)| model);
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
        *state = IndexState::default();
        service.store.stop_answering_with(row.id, &id).is_ok()
    }

    fn advance(&self, row: &GalleryRow, state: &mut IndexState) -> Result<()> {
        let model = self.service.models.id_for(row);
        let basis = Some((row.edits, model.to_owned()));
        if state.planned_for != basis || Instant::now() >= state.plan_at {
            state.planned_for = basis;
            self.plan(row, model, state)?;
        }
        let gallery = self.service.live.status(row.id).gallery;
        let is_edited = gallery.is_some_and(|it| it.snapshot.needs_compacting());
        state.edited_at = is_edited.then(|| state.edited_at.unwrap_or_else(Instant::now));
        state.is_unpublished |= (state.edited_at).is_some_and(|at| at.elapsed() > COMPACT_AFTER);
        self.publish_if_due(row, state)?;
        if state.plan.tasks.is_empty() {
            return Ok(());
        }
        let were_all_there = self.index_for_a_turn(row, model, state)?;
        if !were_all_there {
            self.plan(row, model, state)
        } else if state.plan.tasks.is_empty() {
            self.end_round(row, model, state)
        } else {
            Ok(())
        }
    }

    fn plan(&self, row: &GalleryRow, model: &str, state: &mut IndexState) -> Result<()> {
        let store = &self.service.store;
        if row.wanted_model.as_deref() != Some(model) {
            // The model is started first, so that the gallery never comes to depend on one that fails.
            self.service.engine(model)?;
            let models = &self.service.models;
            let own = (model == models.own_id).then(|| model_row(&models.own));
            store.want_model(row.id, model, own.transpose()?.as_ref())?;
            state.embedded.get_or_insert(0);
        }
        let began = Instant::now();
        let subfolders = store.subfolders(row.id)?;
        let known = store.files(row.id, model)?;
        state.plan = Plan::of(row, known, &subfolders, &state.skipped, self.sample);
        state.plan_at = Instant::now() + POLL_INTERVAL.max(began.elapsed() * WAIT_FACTOR);
        store.note_changes(row.id, &state.plan.changed, &state.plan.gone)?;
        if !state.plan.gone.is_empty() {
            (state.is_unpublished, state.publish_at) = (true, began);
            state.embedded.get_or_insert(0);
        }
        if state.plan.problem.is_none() && state.plan.subfolders != subfolders {
            store.set_subfolders(row.id, &state.plan.subfolders)?;
        }
        if state.plan.problem.is_some() {
            state.skipped = SkippedFiles::default();
        }
        if !state.plan.tasks.is_empty() {
            self.show_progress(row, &state.plan);
            return Ok(());
        }
        self.end_round(row, model, state)?;
        self.set_problem(row, state.plan.problem.clone());
        Ok(())
    }

    /// Indexes files for one [`TURN`], and returns whether all of them were still there.
    fn index_for_a_turn(
        &self,
        row: &GalleryRow,
        model: &str,
        state: &mut IndexState,
    ) -> Result<bool> {
        let store = &self.service.store;
        let (engine, began) = (self.service.engine(model)?, Instant::now());
        let tasks =
            std::iter::from_fn(|| state.plan.tasks.pop_front_if(|_| began.elapsed() < TURN));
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
            let is_news = state.skipped.note(&record);
            let embedded = match &record.outcome {
                FileOutcome::Read { photo, .. } => photo.is_some(),
                FileOutcome::Skipped { .. } if !is_news => continue,
                FileOutcome::Skipped { reason, .. } => {
                    let message = printable(&format!("Skipped {}: {reason}", record.name));
                    warn!(gallery = row.name, "{message}");
                    false
                }
            };
            *state.embedded.get_or_insert(0) += usize::from(embedded);
            state.is_unpublished = true;
        }
        self.show_progress(row, &state.plan);
        self.set_problem(row, state.plan.problem.clone());
        Ok(were_all_there)
    }

    fn publish_if_due(&self, row: &GalleryRow, state: &mut IndexState) -> Result<()> {
        let began = Instant::now();
        if state.is_unpublished && began >= state.publish_at {
            self.service.reload(row.id)?;
            (state.is_unpublished, state.publish_at) =
                (false, Instant::now() + began.elapsed() * WAIT_FACTOR);
        }
        Ok(())
    }

    fn end_round(&self, row: &GalleryRow, model: &str, state: &mut IndexState) -> Result<()> {
        let store = &self.service.store;
        // If the folder could not be listed, a new model cannot have embedded all the photos.
        let is_seen = state.plan.problem.is_none();
        let takes_over = is_seen && row.model.as_deref() != Some(model);
        if state.embedded.is_none() && !takes_over {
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
        (state.is_unpublished, state.needs_purge) = (false, true);
        let ((photos, faceless), embedded) = (store.count_photos(row.id)?, state.embedded.take());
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
            (status.done, status.total) = (state.plan.total, state.plan.total);
        });
        Ok(())
    }

    fn show_progress(&self, row: &GalleryRow, plan: &Plan) {
        let done = plan.total - plan.tasks.len();
        self.service.live.update(row.id, |status| {
            (status.done, status.total) = (done, plan.total)
        });
    }

    fn set_problem(&self, row: &GalleryRow, problem: Option<String>) {
        let live = &self.service.live;
        if live.status(row.id).problem == problem {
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
        live.update(row.id, |status| status.problem = problem);
    }
}
