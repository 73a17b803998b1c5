//! Counts what the server does, for Prometheus and for the log.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::{Duration, Instant};

use axum::extract::{MatchedPath, Request, State};
use axum::http::header;
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};

use super::admin::gallery_states;
use super::{ApiError, App};

const BUCKET_SECONDS: [f64; 9] = [
    0.002,
    0.005,
    0.01,
    0.02,
    0.05,
    0.1,
    0.25,
    1.0,
    f64::INFINITY,
];

#[derive(Default)]
pub struct Metrics {
    /// By route and status.
    requests: Mutex<BTreeMap<(String, u16), u64>>,
    searches_within: [AtomicU64; BUCKET_SECONDS.len()],
    search_microseconds: AtomicU64,
    pub dropped_frames: AtomicU64,
}

impl Metrics {
    pub fn searched(&self, took: Duration) {
        self.search_microseconds
            .fetch_add(took.as_micros() as u64, Relaxed);
        for (count, bound) in self.searches_within.iter().zip(BUCKET_SECONDS) {
            count.fetch_add((took.as_secs_f64() <= bound).into(), Relaxed);
        }
    }
}

/// Only a route's pattern is recorded, since an address may hold a key or a photo's name.
pub async fn observe(State(app): State<App>, request: Request, next: Next) -> Response {
    let route = request
        .extensions()
        .get()
        .map_or("unknown", MatchedPath::as_str)
        .to_owned();
    let (method, began) = (request.method().clone(), Instant::now());
    let response = next.run(request).await;
    let (status, ms) = (
        response.status().as_u16(),
        began.elapsed().as_millis() as u64,
    );
    tracing::debug!(%method, route, status, ms, "Answered.");
    *app.metrics
        .requests
        .lock()
        .expect("no holder panics")
        .entry((route, status))
        .or_default() += 1;
    response
}

/// Metrics in Prometheus's text format
#[utoipa::path(get, path = "/metrics", responses((status = OK, body = String)))]
pub async fn report(State(app): State<App>) -> Result<impl IntoResponse, ApiError> {
    let galleries = tokio::task::block_in_place(|| gallery_states(&app))?;
    let (metrics, mut text) = (&app.metrics, String::new());
    let mut family = |name: &str, kind: &str, help: &str, samples: Vec<(String, f64)>| {
        let _ = writeln!(
            text,
            "# HELP sketchless_{name} {help}\n# TYPE sketchless_{name} {kind}"
        );
        for (rest, value) in samples {
            let _ = writeln!(text, "sketchless_{name}{rest} {value}");
        }
    };
    let read = |count: &AtomicU64| count.load(Relaxed) as f64;

    let requests = metrics
        .requests
        .lock()
        .expect("no holder panics")
        .clone()
        .into_iter();
    let requests = requests.map(|((route, status), count)| {
        (
            format!(r#"{{route="{route}",status="{status}"}}"#),
            count as f64,
        )
    });
    family(
        "requests_total",
        "counter",
        "HTTP requests answered.",
        requests.collect(),
    );

    let bucket = |(count, bound): (&AtomicU64, f64)| {
        (
            format!(r#"_bucket{{le="{bound}"}}"#).replace("inf", "+Inf"),
            read(count),
        )
    };
    let mut searches: Vec<_> = metrics
        .searches_within
        .iter()
        .zip(BUCKET_SECONDS)
        .map(bucket)
        .collect();
    searches.push(("_count".into(), searches[BUCKET_SECONDS.len() - 1].1));
    searches.push(("_sum".into(), read(&metrics.search_microseconds) / 1e6));
    family(
        "search_seconds",
        "histogram",
        "From a whole request or frame to its matches.",
        searches,
    );

    let dropped = vec![(String::new(), read(&metrics.dropped_frames))];
    family(
        "dropped_frames_total",
        "counter",
        "Frames that a newer one replaced.",
        dropped,
    );
    let open = app.connections.count() as f64;
    family(
        "connections",
        "gauge",
        "Open connections, streams included.",
        vec![(String::new(), open)],
    );

    for (at, (name, help)) in [
        ("photos", "Photos in a gallery."),
        ("waiting_files", "Files that are still to be indexed."),
        ("skipped_files", "Files that could not be read as photos."),
        (
            "gallery_problem",
            "1 while a gallery cannot be kept up to date.",
        ),
    ]
    .into_iter()
    .enumerate()
    {
        let samples = galleries
            .iter()
            .filter(|gallery| gallery.live)
            .map(|gallery| {
                let values = [
                    gallery.photos,
                    gallery.total - gallery.done,
                    gallery.skipped,
                    gallery.problem.is_some().into(),
                ];
                // A gallery's name has no quotes, backslashes or line breaks.
                (
                    format!(r#"{{gallery="{}"}}"#, gallery.name),
                    values[at] as f64,
                )
            });
        family(name, "gauge", help, samples.collect());
    }
    Ok((
        [(
            header::CONTENT_TYPE,
            "text/plain; version=0.0.4; charset=utf-8",
        )],
        text,
    ))
}
