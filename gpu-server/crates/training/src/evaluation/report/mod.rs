//! The folder that `eval --report` writes.

mod curves;
mod page;
mod pairs;

use std::fs;
use std::path::Path;

use anyhow::{Context, Result};
use sketchless_core::metrics::ScoredFrames;
use sketchless_terminal::flag_value;

use super::table::Table;
use super::test_set::TestSet;
use crate::datasets::files::{short_name, spreadsheet_text};

pub use pairs::contact_sheet;

pub fn write(
    folder: &Path,
    title: &str,
    test_set: &TestSet,
    table: &Table,
    schedule: &ScoredFrames,
) -> Result<()> {
    let curves = match schedule {
        ScoredFrames::Frames(_) => Some(curves::svg(table, test_set.photos.len())?),
        ScoredFrames::Finished => None,
    };
    let page = page::html(title, test_set, table, schedule, curves.as_deref())?;
    let files = [
        ("table.txt", format!("{table}\n").into_bytes()),
        ("table.json", serde_json::to_vec_pretty(&table.json())?),
        ("table.csv", table.csv()?),
        ("ranks.csv", ranks_csv(test_set, table, schedule)?),
        ("report.html", page.into_bytes()),
    ];
    let curves = curves.map(|svg| ("curves.svg", svg.into_bytes()));
    for (name, bytes) in files.into_iter().chain(curves) {
        let path = folder.join(name);
        fs::write(&path, bytes).with_context(|| format!("cannot write {}", path.display()))?;
    }
    Ok(())
}

fn ranks_csv(test_set: &TestSet, table: &Table, schedule: &ScoredFrames) -> Result<Vec<u8>> {
    let mut csv = csv::Writer::from_writer(Vec::new());
    let header = ["model", "dimension", "distance", "query", "photo"].map(String::from);
    let frames = schedule.frames_to_rank().into_iter();
    let frames = frames.map(|number| format!("frame {number}"));
    csv.write_record(header.into_iter().chain(frames))?;
    for row in &table.rows {
        for (case, outcome) in test_set.cases.iter().zip(&row.ranking.outcomes) {
            let described = [
                spreadsheet_text(&row.label.name),
                row.ranking.dimension.to_string(),
                flag_value(&row.ranking.distance),
                spreadsheet_text(&case.name),
                spreadsheet_text(&short_name(&test_set.photos[case.target])),
            ];
            let ranks = outcome.ranks.values().map(usize::to_string);
            csv.write_record(described.into_iter().chain(ranks))?;
        }
    }
    Ok(csv.into_inner()?)
}
