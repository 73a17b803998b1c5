//! Measures a real server from outside: indexing, restarting, and people drawing over WebSockets.

mod edits;
mod greedy;
mod people;
mod report;
pub mod scan;
mod server;
mod synthetic;

use std::ffi::OsString;
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use sketchless_core::drawing::Drawing;
use sketchless_service::{DEFAULT_NAME, DataFolder, Service};
use sketchless_terminal::note;
use sketchless_training::datasets::files::create_empty_folder;

use people::{FrameTiming, People};
use report::{Latencies, LoadReport, Percentiles};
use server::Server;
use synthetic::VectorGenerator;

/// The pause between frames while the server indexes. A person sends about two a second.
const WHILE_INDEXING: Duration = Duration::from_millis(500);
/// Marks a folder as one that may be filled with made-up photos.
const MARKER: &str = "made-by-bench";

pub struct Plan<'a> {
    pub serve_arguments: Vec<OsString>,
    pub store: &'a Path,
    pub drawings: &'a [Drawing],
    pub gallery_size: Option<usize>,
    pub people: usize,
    pub strokes: usize,
    pub pause: Duration,
    pub while_training: bool,
}

fn mark_as_bench_store(store: &Path) -> Result<()> {
    if !store.join(MARKER).exists() {
        create_empty_folder(store)?;
        std::fs::write(store.join(MARKER), "")?;
    }
    Ok(())
}

fn start_ready(plan: &Plan) -> Result<Server> {
    let server = Server::start(&plan.serve_arguments, plan.store)?;
    server.wait_until_ready().map(|()| server)
}

pub fn run_beside_greedy(plan: &Plan) -> Result<Latencies> {
    mark_as_bench_store(plan.store)?;
    greedy::run(&start_ready(plan)?, plan.drawings, plan.strokes)
}

pub fn run_edits(plan: &Plan) -> Result<Latencies> {
    mark_as_bench_store(plan.store)?;
    let indexed = start_ready(plan)?.photos()?;
    fill_up(plan, indexed)?;
    edits::run(&start_ready(plan)?, plan.strokes)
}

pub fn run(plan: &Plan) -> Result<LoadReport> {
    mark_as_bench_store(plan.store)?;
    let started = Instant::now();
    let server = Server::start(&plan.serve_arguments, plan.store)?;
    let (ready_seconds, while_indexing) = draw_until_ready(&server, started, plan.drawings)?;
    let (indexed, indexing_memory_mb) = (server.photos()?, server.memory.peak_mb());
    drop(server);
    fill_up(plan, indexed)?;

    let started = Instant::now();
    let server = start_ready(plan)?;
    let restart_seconds = started.elapsed().as_secs_f32();
    if plan.while_training {
        server.begin_training()?;
    }
    let simulated = People {
        server: &server,
        drawings: plan.drawings,
        pause: plan.pause,
    };
    let began = Instant::now();
    let timings = simulated.draw(plan.people, plan.strokes)?;
    ensure!(
        !timings.is_empty(),
        "none of the drawings has ink on its canvas"
    );
    if plan.while_training {
        server.end_training()?;
    }
    Ok(LoadReport {
        photos: server.photos()?,
        people: plan.people,
        ready_seconds,
        restart_seconds,
        while_indexing_ms: Percentiles::of(while_indexing.iter().map(|it| it.answer_ms)),
        peak_memory_mb: server.memory.peak_mb().max(indexing_memory_mb),
        ..LoadReport::of(&timings, began.elapsed())
    })
}

fn draw_until_ready(
    server: &Server,
    started: Instant,
    drawings: &[Drawing],
) -> Result<(f32, Vec<FrameTiming>)> {
    let is_ready = AtomicBool::new(false);
    let simulated = People {
        server,
        drawings,
        pause: WHILE_INDEXING,
    };
    std::thread::scope(|scope| {
        let person =
            scope.spawn(|| simulated.person(0, 1, "live=true", &|| !is_ready.load(Relaxed)));
        let outcome = server.wait_until_ready().map(|()| started.elapsed());
        is_ready.store(true, Relaxed);
        Ok((
            outcome?.as_secs_f32(),
            person.join().expect("a person does not panic")?,
        ))
    })
}

fn fill_up(plan: &Plan, indexed: usize) -> Result<()> {
    let Some(size) = plan.gallery_size.filter(|&size| size > indexed) else {
        return Ok(());
    };
    note(format!("Adding {} made-up vectors.", size - indexed));
    let service = Service::for_command(DataFolder::at(Some(plan.store.into()))?)?;
    service.add_bare_vectors(&service.gallery(DEFAULT_NAME)?, |real| {
        let generator = VectorGenerator::of(real)?;
        Ok((indexed..size).map(move |place| (synthetic::name(place), generator.vector(place))))
    })
}
