use std::fmt;
use std::time::Duration;

use serde::Serialize;

use super::people::FrameTiming;

/// A long run shows in this many parts whether latency or memory creeps.
const PERIODS: usize = 5;

#[derive(Default, Serialize)]
pub struct LoadReport {
    pub photos: usize,
    pub people: usize,
    /// How many frames were answered.
    pub strokes: usize,
    /// How many frames a newer one replaced, while an earlier one was still unanswered.
    pub dropped: usize,
    pub strokes_a_second: f32,
    pub ready_seconds: f32,
    pub restart_seconds: f32,
    pub while_indexing_ms: Option<Percentiles>,
    /// The time from when a frame was due until its answer had been parsed.
    pub answer_ms: Percentiles,
    pub queue_ms: Percentiles,
    pub model_ms: Percentiles,
    pub scan_ms: Percentiles,
    pub periods: Vec<Period>,
    pub peak_memory_mb: f32,
}

#[derive(Serialize)]
pub struct Period {
    answer_ms: Percentiles,
    memory_mb: f32,
}

#[derive(Debug, Default, PartialEq, Serialize)]
pub struct Percentiles {
    p50: f32,
    p95: f32,
    p99: f32,
}

impl Percentiles {
    pub const HEADING: &str = "ms                   p50     p95     p99";

    /// Uses the nearest-rank method.
    pub fn of(samples: impl IntoIterator<Item = f32>) -> Option<Self> {
        let mut samples = Vec::from_iter(samples);
        samples.sort_by(f32::total_cmp);
        let at = |percent: usize| {
            let rank = (samples.len() * percent).div_ceil(100);
            samples.get(rank.checked_sub(1)?).copied()
        };
        Some(Self {
            p50: at(50)?,
            p95: at(95)?,
            p99: at(99)?,
        })
    }
}

impl LoadReport {
    /// `timings` is in order of time.
    pub fn of(timings: &[FrameTiming], took: Duration) -> Self {
        let of = |timings: &[FrameTiming], part: fn(&FrameTiming) -> f32| {
            Percentiles::of(timings.iter().map(part)).unwrap_or_default()
        };
        let period = |timings: &[FrameTiming]| Period {
            answer_ms: of(timings, |it| it.answer_ms),
            memory_mb: of(timings, |it| it.memory_mb).p50,
        };
        let periods = timings.chunks(timings.len().div_ceil(PERIODS));
        Self {
            strokes: timings.len(),
            dropped: timings.iter().map(|it| it.dropped).sum(),
            strokes_a_second: timings.len() as f32 / took.as_secs_f32(),
            answer_ms: of(timings, |it| it.answer_ms),
            queue_ms: of(timings, |it| it.server.queue_ms),
            model_ms: of(timings, |it| it.server.model_ms),
            scan_ms: of(timings, |it| it.server.scan_ms),
            periods: periods.map(period).collect(),
            ..Self::default()
        }
    }
}

/// How long each of several kinds of request took.
#[derive(Serialize)]
pub struct Latencies {
    /// How many of a greedy client's requests were answered meanwhile, or refused.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub greedy_requests: Option<usize>,
    pub waits: Vec<Latency>,
}

#[derive(Serialize)]
pub struct Latency {
    request: &'static str,
    ms: Percentiles,
    longest_ms: f32,
}

impl Latencies {
    /// Each round has the milliseconds of each of the `requests`.
    pub fn of<const N: usize>(requests: [&'static str; N], rounds: &[[f32; N]]) -> Self {
        let wait = |at: usize| {
            let times = rounds.iter().map(|round| round[at]);
            Latency {
                request: requests[at],
                ms: Percentiles::of(times.clone()).unwrap_or_default(),
                longest_ms: times.fold(0.0, f32::max),
            }
        };
        Self {
            greedy_requests: None,
            waits: (0..N).map(wait).collect(),
        }
    }
}

impl fmt::Display for Latencies {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{} longest", Percentiles::HEADING)?;
        for wait in &self.waits {
            let (request, longest) = (wait.request, wait.longest_ms);
            write!(f, "\n{request:<16}{}{longest:>8.2}", wait.ms)?;
        }
        let greedy = |count| write!(f, "\nMeanwhile the greedy client had {count} answers.");
        self.greedy_requests.map_or(Ok(()), greedy)
    }
}

impl fmt::Display for Percentiles {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{:>8.2}{:>8.2}{:>8.2}", self.p50, self.p95, self.p99)
    }
}

impl fmt::Display for LoadReport {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        writeln!(
            f,
            "{} photos, ready in {:.1} s, and after a restart in {:.1} s",
            self.photos, self.ready_seconds, self.restart_seconds
        )?;
        writeln!(
            f,
            "{} drawing: {} frames answered, {:.0} a second, and {} dropped",
            self.people, self.strokes, self.strokes_a_second, self.dropped
        )?;
        writeln!(f, "{}", Percentiles::HEADING)?;
        let parts = [
            ("answer", &self.answer_ms),
            ("  queue", &self.queue_ms),
            ("  model", &self.model_ms),
            ("  scan", &self.scan_ms),
        ];
        let indexing = self
            .while_indexing_ms
            .iter()
            .map(|it| ("while indexing", it));
        for (name, percentiles) in parts.into_iter().chain(indexing) {
            writeln!(f, "{name:<16}{percentiles}")?;
        }
        for (number, period) in (1..).zip(&self.periods) {
            let name = format!("part {number} of {}", self.periods.len());
            let (answer_ms, memory_mb) = (&period.answer_ms, period.memory_mb);
            writeln!(f, "{name:<16}{answer_ms}{memory_mb:>8.0} MB")?;
        }
        let peak = self.peak_memory_mb;
        write!(f, "The server's peak memory was {peak:.0} MB.")
    }
}

#[cfg(test)]
mod tests {
    use super::Percentiles;

    #[test]
    fn percentiles_are_by_nearest_rank() {
        let expected = Percentiles {
            p50: 100.0,
            p95: 190.0,
            p99: 198.0,
        };
        let samples = (1..=200u8).rev().map(f32::from);
        assert_eq!(Percentiles::of(samples), Some(expected));
        assert_eq!(Percentiles::of([3.0]).unwrap().p99, 3.0);
        assert_eq!(Percentiles::of([]), None);
    }
}
