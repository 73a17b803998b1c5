//! Counts what the server does, for Prometheus.

use anyhow::Result;
use prometheus::core::Collector;
use prometheus::{
    Histogram, IntCounter, IntCounterVec, IntGauge, IntGaugeVec, TextEncoder, histogram_opts, opts,
};
use sketchless_service::GalleryState;

pub struct Metrics {
    requests: IntCounterVec,
    pub search_seconds: Histogram,
    pub dropped_frames: IntCounter,
}

impl Metrics {
    pub fn new() -> Result<Self> {
        let requests = opts!("sketchless_requests_total", "HTTP requests answered.");
        Ok(Self {
            requests: IntCounterVec::new(requests, &["route", "status"])?,
            search_seconds: Histogram::with_opts(histogram_opts!(
                "sketchless_search_seconds",
                "From a whole request or frame to its matches.",
                vec![0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.25, 1.0]
            ))?,
            dropped_frames: IntCounter::new(
                "sketchless_dropped_frames_total",
                "Frames that a newer one replaced.",
            )?,
        })
    }

    pub fn answered(&self, route: &str, status: u16) {
        let status = status.to_string();
        self.requests.with_label_values(&[route, &status]).inc();
    }

    /// The gauges are made afresh, so that a deleted gallery is no longer reported.
    pub fn report(&self, galleries: &[GalleryState], connections: usize) -> Result<String> {
        let help = "Open connections, streams included.";
        let open = IntGauge::new("sketchless_connections", help)?;
        open.set(connections as i64);
        let by_gallery = |name: &str, help: &str, value: fn(&GalleryState) -> usize| {
            let gauges = IntGaugeVec::new(opts!(format!("sketchless_{name}"), help), &["gallery"])?;
            for gallery in galleries.iter().filter(|it| it.listing.live) {
                let gauge = gauges.with_label_values(&[&gallery.listing.name]);
                gauge.set(value(gallery) as i64);
            }
            anyhow::Ok(gauges.collect())
        };
        let mut families = [
            self.requests.collect(),
            self.search_seconds.collect(),
            self.dropped_frames.collect(),
            open.collect(),
            by_gallery("photos", "Photos in a gallery.", |it| it.listing.photos)?,
            by_gallery(
                "waiting_files",
                "Files that are still to be indexed.",
                |it| it.total - it.done,
            )?,
            by_gallery(
                "skipped_files",
                "Files that could not be read as photos.",
                |it| it.listing.skipped,
            )?,
            by_gallery(
                "gallery_problem",
                "1 while a gallery cannot be kept up to date.",
                |it| it.problem.is_some().into(),
            )?,
        ]
        .concat();
        families.retain(|family| !family.get_metric().is_empty());
        Ok(TextEncoder::new().encode_to_string(&families)?)
    }
}
