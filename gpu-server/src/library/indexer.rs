//! The thread that watches the galleries and indexes what is new, a second's work of each in turn.

use std::collections::HashMap;
use std::convert::Infallible;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use burn::tensor::Device;
use rayon::ThreadPool;
use rayon::prelude::*;
use tracing::{error, info, warn};

use super::Library;
use super::plan::{GivenUp, Plan, Task};
use crate::engine::EmbeddingFailed;
use crate::store::{GalleryId, GalleryRow, Outcome, is_unwritable};
use crate::terminal::{counted, printable};

const SLICE: Duration = Duration::from_secs(1);
const REST: Duration = Duration::from_millis(200);
/// Folders are polled, since network disks report no changes.
const LOOK_EVERY: Duration = Duration::from_secs(2);
const RETRY_AFTER: Duration = Duration::from_secs(5);
/// Looking through a gallery, and publishing it, each take at most one part in this many of the time.
const THRIFT: u32 = 40;
const LAPSE_EVERY: Duration = Duration::from_secs(3600);

pub struct Indexer<'a> {
    library: &'a Library,
    pool: ThreadPool,
}

struct Work {
    plan: Plan,
    given_up: GivenUp,
    /// The gallery's edits and wanted model, when the plan was made.
    planned_for: Option<(i64, String)>,
    look_at: Instant,
    publish_at: Instant,
    is_unpublished: bool,
    /// Whether a round has ended, which may have left faces that nothing uses.
    has_litter: bool,
    /// How many photos this round of work has embedded. It is `None` between rounds.
    embedded: Option<usize>,
}

impl Default for Work {
    fn default() -> Self {
        Self {
            plan: Plan::default(),
            given_up: GivenUp::default(),
            planned_for: None,
            look_at: Instant::now(),
            publish_at: Instant::now(),
            is_unpublished: true,
            has_litter: false,
            embedded: Some(0),
        }
    }
}

impl<'a> Indexer<'a> {
    pub fn new(library: &'a Library, device: Device) -> Result<Self> {
        library.engines.device.get_or_init(|| device);
        // One more than there are cores, since each waits for the engine now and then.
        let threads = rayon::current_num_threads() + 1;
        Ok(Self {
            library,
            pool: rayon::ThreadPoolBuilder::new()
                .num_threads(threads)
                .build()?,
        })
    }

    /// Returns only if the default gallery can never be searched.
    pub fn run(&self) -> Result<Infallible> {
        let library = self.library;
        let mut works = HashMap::<GalleryId, Work>::new();
        let (mut has_litter, mut lapse_at) = (false, Instant::now());
        let log = |error: anyhow::Error| error!("{error:#}");
        loop {
            if Instant::now() >= lapse_at {
                lapse_at = Instant::now() + LAPSE_EVERY;
                let store = &library.store;
                (store.note_still_served().and_then(|()| store.lapse())).unwrap_or_else(log);
            }
            let Ok(rows) = library.catch_up().inspect_err(|error| error!("{error:#}")) else {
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
                    if row.is_default && !is_full && !library.shelf(row.id).borrow().is_whole {
                        return Err(error);
                    }
                    let error = match is_full {
                        true => error.context("indexing waits for room on the data folder's disk"),
                        false => error,
                    };
                    self.report(row, Some(format!("{error:#}")));
                    work.plan.tasks.clear();
                    work.look_at = Instant::now() + RETRY_AFTER;
                }
                has_litter |= std::mem::take(&mut work.has_litter);
            }
            if works.values().any(|work| !work.plan.tasks.is_empty()) {
                continue;
            }
            if has_litter && works.values().all(|work| work.embedded.is_none()) {
                has_litter = false;
                library
                    .engines
                    .keep_those_of(&library.store.galleries().unwrap_or(rows));
                library.store.purge().unwrap_or_else(log);
            }
            // It is tried again at the next rest.
            let _ = library.store.settle_if_idle();
            std::thread::sleep(REST);
        }
    }

    /// Says whether the gallery had a model that has failed, and has now let go of it.
    fn fall_back(&self, row: &GalleryRow, work: &mut Work) -> bool {
        let library = self.library;
        let planned = work.planned_for.as_ref().map(|(_, model)| model);
        let mut used = row.model.iter().chain(planned);
        let failure =
            used.find_map(|id| Some((id.clone(), library.failed_models().get(id)?.clone())));
        let Some((id, failure)) = failure else {
            return false;
        };
        error!(
            gallery = row.name,
            "A model of this gallery has failed, so it falls back to the server's: {}",
            printable(&failure)
        );
        *work = Work::default();
        library.store.stop_answering_with(row.id, &id).is_ok()
    }

    fn advance(&self, row: &GalleryRow, work: &mut Work) -> Result<()> {
        let model = self.library.model_for(row);
        let basis = Some((row.edits, model.to_owned()));
        if work.planned_for != basis || Instant::now() >= work.look_at {
            work.planned_for = basis;
            self.look(row, model, work)?;
        }
        if work.plan.tasks.is_empty() {
            return Ok(());
        }
        self.publish_if_due(row, work)?;
        let were_all_there = self.index_slice(row, model, work)?;
        if !were_all_there {
            self.look(row, model, work)
        } else if work.plan.tasks.is_empty() {
            self.finish(row, model, work)
        } else {
            Ok(())
        }
    }

    fn look(&self, row: &GalleryRow, model: &str, work: &mut Work) -> Result<()> {
        let store = &self.library.store;
        if row.wanted_model.as_deref() != Some(model) {
            // It is tried first, so that the gallery never comes to depend on one that fails.
            self.library.engine(model)?;
            store.want_model(row.id, model, &self.library.model)?;
            work.embedded.get_or_insert(0);
        }
        let began = Instant::now();
        let subfolders = store.subfolders(row.id)?;
        work.plan = Plan::of(
            row,
            store.files(row.id, model)?,
            &subfolders,
            &work.given_up,
        );
        work.look_at = Instant::now() + LOOK_EVERY.max(began.elapsed() * THRIFT);
        store.note_changes(row.id, &work.plan.changed, &work.plan.gone)?;
        if !work.plan.gone.is_empty() {
            (work.is_unpublished, work.publish_at) = (true, began);
            work.embedded.get_or_insert(0);
        }
        if work.plan.problem.is_none() && work.plan.subfolders != subfolders {
            store.set_subfolders(row.id, &work.plan.subfolders)?;
        }
        if work.plan.problem.is_some() {
            work.given_up = GivenUp::default();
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
    fn index_slice(&self, row: &GalleryRow, model: &str, work: &mut Work) -> Result<bool> {
        let store = &self.library.store;
        let (engine, began) = (self.library.engine(model)?, Instant::now());
        let tasks =
            std::iter::from_fn(|| work.plan.tasks.pop_front_if(|_| began.elapsed() < SLICE));
        let run = |task: Task| task.run(row.id, store, &engine);
        let records: Result<Vec<_>> = self.pool.install(|| tasks.par_bridge().map(run).collect());
        let records = records.inspect_err(|error| {
            if error.is::<EmbeddingFailed>() {
                self.library.note_model_failure(model, error);
            }
        })?;
        let were_all_there = records.iter().all(Option::is_some);
        let records: Vec<_> = records.into_iter().flatten().collect();
        store.record_files(row.id, model, &records)?;
        for record in records {
            let is_news = work.given_up.note(&record);
            let embedded = match &record.outcome {
                Outcome::Read { photo, .. } => photo.is_some(),
                Outcome::Skipped { .. } if !is_news => continue,
                Outcome::Skipped { reason, .. } => {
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
            self.library.publish(row.id)?;
            (work.is_unpublished, work.publish_at) =
                (false, Instant::now() + began.elapsed() * THRIFT);
        }
        Ok(())
    }

    fn finish(&self, row: &GalleryRow, model: &str, work: &mut Work) -> Result<()> {
        let store = &self.library.store;
        // With its folder away, a new model cannot have seen all the photos.
        let is_seen = work.plan.problem.is_none();
        let takes_over = is_seen && row.model.as_deref() != Some(model);
        if work.embedded.is_none() && !takes_over {
            return Ok(());
        }
        if takes_over {
            let is_first_look = row.is_default && row.model.is_none();
            let has_any = store.count_pictures(row.id)? + store.count_photos(row.id)?.0 > 0;
            ensure!(
                has_any || !is_first_look,
                "no file in the photo folder could be read as a photo"
            );
            store.adopt_model(row.id, model)?;
        }
        if is_seen {
            store.note_missing(row.id)?;
        }
        self.library.publish(row.id)?;
        (work.is_unpublished, work.has_litter) = (false, true);
        let ((photos, faceless), embedded) = (store.count_photos(row.id)?, work.embedded.take());
        if faceless > 0 && embedded > Some(0) {
            warn!(
                gallery = row.name,
                "No face was found in {}, which nobody is shown. Include any under Left out on the admin page, or use --framing photo for pictures of things.",
                counted(faceless, "picture")
            );
        }
        info!(gallery = row.name, embedded, "Ready, with {photos} photos.");
        self.library.update(row.id, |shelved| {
            shelved.is_ready |= is_seen;
            (shelved.done, shelved.total) = (work.plan.total, work.plan.total);
        });
        Ok(())
    }

    fn show_progress(&self, row: &GalleryRow, plan: &Plan) {
        let done = plan.total - plan.tasks.len();
        self.library.update(row.id, |shelved| {
            (shelved.done, shelved.total) = (done, plan.total)
        });
    }

    fn report(&self, row: &GalleryRow, problem: Option<String>) {
        if self.library.shelf(row.id).borrow().problem == problem {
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
        self.library
            .update(row.id, |shelved| shelved.problem = problem);
    }
}
