//! The figures of an evaluation, with their confidence intervals, as text, JSON and CSV.

use std::fmt;

use anyhow::Result;
use serde_json::{Map, Value, json};
use sketchless_core::metrics::{Metrics, ScoredFrames, average_precision, precision_at};
use sketchless_terminal::{flag_value, printable};

use super::ranking::{Outcome, Ranking};
use super::test_set::TestSet;
use crate::datasets::files::spreadsheet_text;

/// What the table says of a method.
#[derive(Clone)]
pub struct Label {
    pub name: String,
    pub schedule: Option<String>,
    /// The head that searches use.
    pub served_head: usize,
    /// Whether the method ran in this process, so that its time is known.
    pub is_timed: bool,
}

pub struct Table {
    drawings: usize,
    photos: usize,
    figure_names: Vec<String>,
    pub rows: Vec<Row>,
}

pub struct Row {
    pub label: Label,
    pub ranking: Ranking,
    figures: Vec<Estimate>,
    ms_a_case: Option<f64>,
}

#[derive(Debug, Clone, Copy)]
pub struct Estimate {
    mean: f64,
    pub standard_error: f64,
}

impl Estimate {
    /// Half the width of the 95% interval.
    fn margin(&self) -> f64 {
        1.96 * self.standard_error
    }

    /// Sketches of one photo are not independent, so the error is clustered by photo.
    pub fn of(by_photo: &[Vec<f64>]) -> Self {
        let count = by_photo.iter().map(Vec::len).sum::<usize>() as f64;
        let mean = by_photo.iter().flatten().sum::<f64>() / count;
        let residual = |values: &Vec<f64>| values.iter().map(|value| value - mean).sum::<f64>();
        let squares: f64 = by_photo.iter().map(|values| residual(values).powi(2)).sum();
        let photos = by_photo.len() as f64;
        Self {
            mean,
            standard_error: (squares * photos / (photos - 1.0)).sqrt() / count,
        }
    }
}

impl Table {
    /// `cutoffs` are the k of mean precision, which is given for finished sketches.
    pub fn new(
        test_set: &TestSet,
        labels: &[Label],
        rankings: Vec<Ranking>,
        schedule: &ScoredFrames,
        cutoffs: &[usize],
    ) -> Self {
        let (drawings, photos) = (test_set.cases.len(), test_set.photos.len());
        let figures = |outcome: &Outcome| match schedule {
            ScoredFrames::Frames(frames) => Metrics::of([&outcome.ranks], frames, photos)
                .named()
                .map(|(name, value)| (name.to_owned(), value))
                .into(),
            ScoredFrames::Finished => finished_figures(&outcome.relevant_ranks, cutoffs, photos),
        };
        let (figure_names, _): (Vec<_>, Vec<f64>) =
            figures(&rankings[0].outcomes[0]).into_iter().unzip();
        let row = |ranking: Ranking| {
            let by_case: Vec<Vec<_>> = ranking.outcomes.iter().map(figures).collect();
            let estimate =
                |column: usize| Estimate::of(&test_set.by_photo(|case| by_case[case][column].1));
            let label = labels[ranking.method].clone();
            let is_timed = label.is_timed && matches!(schedule, ScoredFrames::Finished);
            Row {
                figures: (0..figure_names.len()).map(estimate).collect(),
                ms_a_case: is_timed.then(|| ranking.time.as_secs_f64() * 1e3 / drawings as f64),
                label,
                ranking,
            }
        };
        Self {
            rows: rankings.into_iter().map(row).collect(),
            drawings,
            photos,
            figure_names,
        }
    }

    /// The first row's figures stand at the top as well, which is all that one model needs.
    pub fn json(&self) -> Value {
        let named = |row: &Row, part: fn(&Estimate) -> f64| -> Map<String, Value> {
            let values = row.figures.iter().map(|figure| json!(part(figure)));
            self.figure_names.iter().cloned().zip(values).collect()
        };
        let with_means = |row: &Row, mut object: Value| {
            for (name, mean) in named(row, |figure| figure.mean) {
                object[name] = mean;
            }
            object
        };
        let rows = self.rows.iter().map(|row| {
            let described = json!({
                "model": row.label.name,
                "schedule": row.label.schedule,
                "dimension": row.ranking.dimension,
                "distance": flag_value(&row.ranking.distance),
                "margins": named(row, |figure| figure.margin()),
                "ms_a_query": row.ms_a_case,
            });
            with_means(row, described)
        });
        let rows: Vec<_> = rows.collect();
        let whole = json!({"drawings": self.drawings, "photos": self.photos, "rows": rows});
        with_means(&self.rows[0], whole)
    }

    pub fn csv(&self) -> Result<Vec<u8>> {
        let mut csv = csv::Writer::from_writer(Vec::new());
        let names = |name: &String| vec![name.clone(), format!("{name} margin")];
        let decimal = |value: f64| format!("{value:.4}");
        let figures = |it: &Estimate| vec![decimal(it.mean), decimal(it.margin())];
        for line in self.lay_out(names, figures) {
            csv.write_record(line.iter().map(|cell| spreadsheet_text(cell)))?;
        }
        Ok(csv.into_inner()?)
    }

    /// The header, then each row, for people to read.
    pub fn cells(&self) -> Vec<Vec<String>> {
        self.lay_out(
            |name| vec![name.clone()],
            |it| match it.margin().is_finite() {
                true => vec![format!("{:.1} ±{:.1}", it.mean, it.margin())],
                false => vec![format!("{:.1}", it.mean)],
            },
        )
    }

    fn lay_out(
        &self,
        heading: impl Fn(&String) -> Vec<String>,
        figure: impl Fn(&Estimate) -> Vec<String>,
    ) -> Vec<Vec<String>> {
        let is_timed = self.rows.iter().any(|row| row.ms_a_case.is_some());
        let mut header =
            Vec::from(["model", "schedule", "dimension", "distance"].map(String::from));
        header.extend(self.figure_names.iter().flat_map(heading));
        header.extend(is_timed.then(|| "ms a query".into()));
        let line = |row: &Row| {
            let mut line = vec![
                row.label.name.clone(),
                row.label.schedule.clone().unwrap_or_default(),
                row.ranking.dimension.to_string(),
                flag_value(&row.ranking.distance),
            ];
            line.extend(row.figures.iter().flat_map(&figure));
            let time = row.ms_a_case.map(|ms| format!("{ms:.2}"));
            line.extend(is_timed.then(|| time.unwrap_or_default()));
            line
        };
        let lines = self.rows.iter().map(line);
        [header].into_iter().chain(lines).collect()
    }
}

fn finished_figures(ranks: &[usize], cutoffs: &[usize], photos: usize) -> Vec<(String, f64)> {
    let precision = |&k: &usize| (format!("mP@{k}"), precision_at(k.min(photos), ranks));
    let mut figures: Vec<_> = cutoffs.iter().map(precision).collect();
    figures.push(("mAP".into(), average_precision(ranks)));
    figures
}

impl fmt::Display for Table {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let cells = self.cells();
        let width = |column: usize| cells.iter().map(|line| line[column].chars().count()).max();
        let lines = cells.iter().map(|line| {
            let padded = line.iter().enumerate().map(|(column, cell)| {
                let (cell, width) = (printable(cell), width(column).unwrap_or_default());
                match column {
                    0 | 1 | 3 => format!("{cell:<width$}"),
                    _ => format!("{cell:>width$}"),
                }
            });
            padded.collect::<Vec<_>>().join("  ")
        });
        f.write_str(&lines.collect::<Vec<_>>().join("\n"))
    }
}

#[cfg(test)]
mod tests {
    use super::Estimate;

    #[test]
    fn repeating_a_photos_sketch_does_not_narrow_the_interval() {
        let once = Estimate::of(&[vec![0.0], vec![10.0], vec![20.0], vec![30.0]]);
        let thrice = Estimate::of(&[vec![0.0; 3], vec![10.0; 3], vec![20.0; 3], vec![30.0; 3]]);
        // The sample deviation is 12.91, and there are four photos.
        for (mean, margin) in [once, thrice].map(|it| (it.mean, it.margin())) {
            assert_eq!(mean, 15.0);
            assert!((margin - 1.96 * 12.91 / 2.0).abs() < 1e-3, "{margin}");
        }
    }
}
