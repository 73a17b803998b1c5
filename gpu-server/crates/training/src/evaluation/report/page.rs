//! One HTML page that needs no other file.

use std::collections::BTreeSet;
use std::io::Cursor;

use anyhow::Result;
use base64::prelude::{BASE64_STANDARD, Engine};
use image::{DynamicImage, ImageFormat};
use maud::{DOCTYPE, Markup, PreEscaped, html};
use sketchless_core::metrics::ScoredFrames;
use sketchless_core::model_input::FRAMES;
use sketchless_pictures::episode::Episode;
use sketchless_pictures::photo;

use crate::datasets::files::short_name;
use crate::evaluation::table::{Row, Table};
use crate::evaluation::test_set::TestSet;

const STRIPS: usize = 6;
const PHOTO_SIDE: u32 = 96;
const FRAME_SIDE: u32 = 160;

pub fn html(
    title: &str,
    test_set: &TestSet,
    table: &Table,
    schedule: &ScoredFrames,
    curves: Option<&str>,
) -> Result<String> {
    let count = test_set.cases.len();
    let shown: BTreeSet<_> = (0..STRIPS).map(|strip| strip * count / STRIPS).collect();
    let is_shown = |row: &&Row| {
        row.ranking.head == row.label.served_head
            && row.ranking.distance == table.rows[0].ranking.distance
    };
    let rows: Vec<_> = table.rows.iter().filter(is_shown).collect();
    let cells = table.cells();
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            meta charset="utf-8";
            meta name="viewport" content="width=device-width, initial-scale=1";
            title { (title) }
            style { (PreEscaped(include_str!("page.css"))) (PreEscaped(photo_styles(test_set, &rows, &shown)?)) }
            h1 { (title) }
            p { (summary(test_set, schedule)) " Figures are percentages, with their 95% intervals." }
            div.wide {
                table.figures {
                    tr { @for name in &cells[0] { th { (name) } } }
                    @for line in &cells[1..] { tr { @for cell in line { td { (cell) } } } }
                }
            }
            @if let Some(svg) = curves {
                h2 { "Against the share drawn" }
                img.curves src=(data_uri("image/svg+xml", svg.as_bytes()))
                    alt="The ranking percentile and 1/rank of each row, against the share drawn";
            }
            h2 { "Closest matches" }
            p { "Queries evenly spaced through the file. The target is outlined, and its rank is below." }
            @for &case in &shown { (strip(test_set, case, &rows, schedule)?) }
        }
    };
    Ok(page.into_string())
}

fn summary(test_set: &TestSet, schedule: &ScoredFrames) -> String {
    let (cases, photos) = (test_set.cases.len(), test_set.photos.len());
    let medium = match test_set.cases[0].episode {
        Episode::Pen(_) => "pen drawings",
        Episode::Pencil(_) => "pencil sketches",
    };
    match schedule {
        ScoredFrames::Finished => format!("{cases} finished {medium} against {photos} photos."),
        ScoredFrames::Frames(frames) => format!(
            "{cases} {medium} against {photos} photos, at {} of their {FRAMES} frames.",
            frames.len()
        ),
    }
}

fn strip(
    test_set: &TestSet,
    place: usize,
    rows: &[&Row],
    schedule: &ScoredFrames,
) -> Result<Markup> {
    let case = &test_set.cases[place];
    let photo = |photo: usize| {
        html! {
            span.photo.{ "p" (photo) }.target[photo == case.target] role="img"
                title=(short_name(&test_set.photos[photo])) {}
        }
    };
    let frame = |number: usize| {
        let page = match (&case.episode, schedule) {
            (Episode::Pencil(pencil), ScoredFrames::Finished) => pencil.sketch.page.clone(),
            (episode, _) => episode.page(number)?,
        };
        jpeg_uri(page.0.into(), FRAME_SIDE)
    };
    Ok(html! {
        h3 { (case.name) }
        div.wide {
            table.strip {
                tr {
                    th { (photo(case.target)) }
                    @for &number in rows[0].ranking.outcomes[place].matches.keys() {
                        th {
                            img src=(frame(number)?) alt={ "Frame " (number) };
                            div { (100 * number / FRAMES) "% drawn" }
                        }
                    }
                }
                @for row in rows {
                    @let outcome = &row.ranking.outcomes[place];
                    tr {
                        th { (row.label.name) ", " (row.ranking.dimension) }
                        @for (number, matches) in &outcome.matches {
                            td {
                                @for &found in matches { (photo(found)) }
                                div { "rank " (outcome.ranks[number]) }
                            }
                        }
                    }
                }
            }
        }
    })
}

/// A CSS class for each photo that is shown, so that the page holds each picture once.
fn photo_styles(test_set: &TestSet, rows: &[&Row], cases: &BTreeSet<usize>) -> Result<String> {
    let mut photos = BTreeSet::new();
    for &case in cases {
        photos.insert(test_set.cases[case].target);
        for row in rows {
            photos.extend(row.ranking.outcomes[case].matches.values().flatten());
        }
    }
    let style = |place: usize| {
        let uri = jpeg_uri(photo::load(&test_set.photos[place])?.into(), PHOTO_SIDE)?;
        Ok(format!(".p{place} {{ background-image: url({uri}) }}\n"))
    };
    photos.into_iter().map(style).collect()
}

pub(super) fn jpeg_uri(picture: DynamicImage, side: u32) -> Result<String> {
    let mut jpeg = Cursor::new(Vec::new());
    let thumbnail = picture.thumbnail(side, side);
    thumbnail.write_to(&mut jpeg, ImageFormat::Jpeg)?;
    Ok(data_uri("image/jpeg", jpeg.get_ref()))
}

fn data_uri(kind: &str, bytes: &[u8]) -> String {
    format!("data:{kind};base64,{}", BASE64_STANDARD.encode(bytes))
}
