//! Rows of text in columns, for a terminal.

use sketchless_terminal::printable;

pub fn table<const N: usize>(rows: impl IntoIterator<Item = [String; N]>) -> String {
    let as_cell = |text: String| printable(&text).replace('\n', "\\n");
    let rows: Vec<_> = rows.into_iter().map(|row| row.map(as_cell)).collect();
    let width = |column: usize| {
        let widths = rows.iter().map(|row| row[column].chars().count());
        widths.max().unwrap_or_default()
    };
    let widths: [usize; N] = std::array::from_fn(width);
    let line = |row: &[String; N]| {
        let pad = |(cell, width): (&String, usize)| format!("{cell:width$}  ");
        let cells: String = row.iter().zip(widths).map(pad).collect();
        cells.trim_end().to_owned()
    };
    rows.iter().map(line).collect::<Vec<_>>().join("\n")
}
