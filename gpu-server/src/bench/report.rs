use std::fmt;
use std::time::Duration;

use serde::Serialize;

use super::people::Timed;

/// A long run shows in this many parts whether latency or memory creeps.
const PERIODS: usize = 5;

#[derive(Default, Serialize)]
pub struct Report {
    pub photos: usize,
    pub people: usize,
    /// Those that were answered.
    pub strokes: usize,
    /// Those that fell due while an earlier one was unanswered, and that a newer one replaced.
    pub dropped: usize,
    pub strokes_a_second: f32,
    pub ready_seconds: f32,
    pub restart_seconds: f32,
    pub while_indexing_ms: Option<Percentiles>,
    /// From when a frame was due to having parsed its answer.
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

    /// By nearest rank.
    pub fn of(samples: impl IntoIterator<Item = f32>) -> Option<Self> {
        let mut samples = Vec::from_iter(samples);
        samples.sort_by(f32::total_cmp);
        let at = |percent: usize| {
            samples
                .get((samples.len() * percent).div_ceil(100).checked_sub(1)?)
                .copied()
        };
        Some(Self {
            p50: at(50)?,
            p95: at(95)?,
            p99: at(99)?,
        })
    }
}

impl Report {
    /// `timed` is in order of time.
    pub fn of(timed: &[Timed], took: Duration) -> Self {
        let of = |timed: &[Timed], part: fn(&Timed) -> f32| {
            Percentiles::of(timed.iter().map(part)).unwrap_or_default()
        };
        let period = |timed: &[Timed]| Period {
            answer_ms: of(timed, |it| it.answer_ms),
            memory_mb: of(timed, |it| it.memory_mb).p50,
        };
        Self {
            strokes: timed.len(),
            dropped: timed.iter().map(|it| it.dropped).sum(),
            strokes_a_second: timed.len() as f32 / took.as_secs_f32(),
            answer_ms: of(timed, |it| it.answer_ms),
            queue_ms: of(timed, |it| it.server.queue_ms),
            model_ms: of(timed, |it| it.server.model_ms),
            scan_ms: of(timed, |it| it.server.scan_ms),
            periods: timed
                .chunks(timed.len().div_ceil(PERIODS))
                .map(period)
                .collect(),
            ..Self::default()
        }
    }
}

/// How long each of several kinds of request took.
#[derive(Serialize)]
pub struct Waits {
    /// How many of a greedy client's requests were answered meanwhile, or refused.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub greedy_requests: Option<usize>,
    pub waits: Vec<Wait>,
}

#[derive(Serialize)]
pub struct Wait {
    request: &'static str,
    ms: Percentiles,
    longest_ms: f32,
}

impl Waits {
    /// Each round has the milliseconds of each of the `requests`.
    pub fn of<const N: usize>(requests: [&'static str; N], rounds: &[[f32; N]]) -> Self {
        let wait = |at: usize| {
            let times = rounds.iter().map(|round| round[at]);
            Wait {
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

impl fmt::Display for Waits {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{} longest", Percentiles::HEADING)?;
        for wait in &self.waits {
            write!(
                f,
                "\n{:<16}{}{:>8.2}",
                wait.request, wait.ms, wait.longest_ms
            )?;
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

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Self {
            photos,
            people,
            strokes,
            dropped,
            strokes_a_second,
            ready_seconds,
            restart_seconds,
            ..
        } = self;
        writeln!(
            f,
            "{photos} photos, ready in {ready_seconds:.1} s, and after a restart in {restart_seconds:.1} s"
        )?;
        writeln!(
            f,
            "{people} drawing: {strokes} frames answered, {strokes_a_second:.0} a second, and {dropped} dropped"
        )?;
        writeln!(f, "{}", Percentiles::HEADING)?;
        let parts = [
            ("answer", &self.answer_ms),
            ("  queue", &self.queue_ms),
            ("  model", &self.model_ms),
            ("  scan", &self.scan_ms),
        ];
        for (name, percentiles) in parts.into_iter().chain(
            self.while_indexing_ms
                .as_ref()
                .map(|it| ("while indexing", it)),
        ) {
            writeln!(f, "{name:<16}{percentiles}")?;
        }
        for (
            number,
            Period {
                answer_ms,
                memory_mb,
            },
        ) in (1..).zip(&self.periods)
        {
            writeln!(
                f,
                "{:<16}{answer_ms}{memory_mb:>8.0} MB",
                format!("part {number} of {}", self.periods.len())
            )?;
        }
        write!(
            f,
            "The server's peak memory was {:.0} MB.",
            self.peak_memory_mb
        )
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
        assert_eq!(
            Percentiles::of((1..=200u8).rev().map(f32::from)),
            Some(expected)
        );
        assert_eq!(Percentiles::of([3.0]).unwrap().p99, 3.0);
        assert_eq!(Percentiles::of([]), None);
    }
}
