//! The paper's figure 5: the percentile and 1/rank against the share drawn.

use anyhow::Result;
use plotters::coord::Shift;
use plotters::prelude::*;
use sketchless_core::metrics::percentile;
use sketchless_core::model_input::FRAMES;
use sketchless_terminal::{flag_value, printable};

use crate::evaluation::table::{Row, Table};

const PLOT_WIDTH: u32 = 420;
const LEGEND_WIDTH: u32 = 280;
const LEGEND_PITCH: u32 = 20;
const FONT: (&str, u32) = ("sans-serif", 16);
/// Blue and orange first, which colour-blind readers can tell apart too.
const HUES: [f64; 7] = [0.58, 0.07, 0.36, 0.8, 0.97, 0.49, 0.15];

type Area<'a> = DrawingArea<SVGBackend<'a>, Shift>;

pub fn svg(table: &Table, photos: usize) -> Result<String> {
    let mut svg = String::new();
    {
        let height = (LEGEND_PITCH * (table.rows.len() as u32 + 2)).max(360);
        let size = (2 * PLOT_WIDTH + LEGEND_WIDTH, height);
        let whole = SVGBackend::with_string(&mut svg, size).into_drawing_area();
        whole.fill(&WHITE)?;
        let areas = whole.split_by_breakpoints([PLOT_WIDTH, 2 * PLOT_WIDTH], [0u32; 0]);
        let percentile = |rank| percentile(rank, photos);
        let reciprocal = |rank| 1.0 / rank as f64;
        plot(&areas[0], table, "Ranking percentile (m@A)", percentile)?;
        plot(&areas[1], table, "100 / rank (m@B)", reciprocal)?;
        legend(&areas[2], table)?;
        whole.present()?;
    }
    Ok(svg)
}

fn plot(area: &Area, table: &Table, title: &str, term: impl Fn(usize) -> f64) -> Result<()> {
    let curve = |row: &Row| -> Vec<(f64, f64)> {
        let outcomes = &row.ranking.outcomes;
        let point = |number: &usize| {
            let sum: f64 = outcomes.iter().map(|it| term(it.ranks[number])).sum();
            let share = *number as f64 / FRAMES as f64;
            (100.0 * share, 100.0 * sum / outcomes.len() as f64)
        };
        outcomes[0].ranks.keys().map(point).collect()
    };
    let curves: Vec<_> = table.rows.iter().map(curve).collect();
    let heights = curves.iter().flatten().map(|point| point.1);
    let lowest = heights.fold(90.0, f64::min);
    let mut chart = ChartBuilder::on(area)
        .caption(title, ("sans-serif", 19))
        .margin(14)
        .x_label_area_size(44)
        .y_label_area_size(34)
        .build_cartesian_2d(0.0..100.0, (lowest / 10.0).floor() * 10.0..100.0)?;
    let whole_number = |value: &f64| format!("{value:.0}");
    chart
        .configure_mesh()
        .max_light_lines(0)
        .bold_line_style(BLACK.mix(0.1))
        .label_style(FONT)
        .x_label_formatter(&whole_number)
        .y_label_formatter(&whole_number)
        .x_desc("Share drawn (%)")
        .draw()?;
    for (place, curve) in curves.into_iter().enumerate() {
        chart.draw_series(LineSeries::new(curve, stroke(table, place)))?;
    }
    Ok(())
}

fn legend(area: &Area, table: &Table) -> Result<()> {
    let distance = |row: &Row| row.ranking.distance;
    let first = distance(&table.rows[0]);
    let has_one_distance = table.rows.iter().all(|row| distance(row) == first);
    for (place, row) in table.rows.iter().enumerate() {
        let y = LEGEND_PITCH as i32 * (place as i32 + 2);
        let mut name = format!("{}, {}", printable(&row.label.name), row.ranking.dimension);
        name.extend((!has_one_distance).then(|| format!(", {}", flag_value(&distance(row)))));
        name.extend(row.label.schedule.iter().map(|it| format!(" ({it})")));
        area.draw(&PathElement::new([(4, y), (28, y)], stroke(table, place)))?;
        area.draw(&Text::new(name, (34, y - 6), FONT))?;
    }
    Ok(())
}

/// A hue for each method, darker for each of its rows.
fn stroke(table: &Table, place: usize) -> ShapeStyle {
    let method = table.rows[place].ranking.method;
    let count = |rows: &[Row]| rows.iter().filter(|it| it.ranking.method == method).count();
    let depth = (count(&table.rows[..place]) as f64 + 0.5) / count(&table.rows) as f64;
    HSLColor(HUES[method % HUES.len()], 0.8, 0.75 - 0.6 * depth).stroke_width(2)
}
