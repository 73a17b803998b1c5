//! Each photo beside the sketches that were matched to it, on one page.

use std::path::{Path, PathBuf};

use maud::{DOCTYPE, Markup, PreEscaped, html};
use rayon::prelude::*;
use sketchless_pictures::photo;

use super::page::jpeg_uri;
use crate::datasets::files::short_name;
use crate::datasets::grouping::group_by;
use crate::datasets::pair_list::Pair;
use crate::datasets::pairing::Pairing;

const SIDE: u32 = 112;
const STYLE: &str = "body { margin: 2rem; font: 15px/1.4 system-ui, sans-serif }
    main, section { display: flex; flex-wrap: wrap; gap: 6px } main { gap: 24px }
    figure { width: 112px; margin: 0; font-size: 11px; overflow-wrap: anywhere }
    img { display: block; width: 112px; height: 112px; object-fit: contain; background: #eee }";

pub fn contact_sheet(pairing: &Pairing) -> String {
    let group = |(photo, pairs): (PathBuf, Vec<&Pair>)| {
        html! { section { (figure(&photo)) @for pair in pairs { (figure(&pair.sketch)) } } }
    };
    let groups = group_by(&pairing.pairs, |pair| pair.photo.clone());
    let groups: Vec<_> = groups.into_par_iter().map(group).collect();
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            meta charset="utf-8";
            title { "Pairs" }
            style { (PreEscaped(STYLE)) }
            h1 { (pairing.pairs.len()) " sketches of " (groups.len()) " photos" }
            ul {
                @for (name, reason) in &pairing.unmatched_sketches { li { "Unmatched sketch " b { (name) } ": " (reason) } }
                @for photo in &pairing.unmatched_photos { li { "Photo without a sketch: " b { (photo.name) } } }
            }
            main { @for group in groups { (group) } }
        }
    };
    page.into_string()
}

fn figure(path: &Path) -> Markup {
    html! {
        figure {
            @match photo::load(path).and_then(|picture| jpeg_uri(picture.into(), SIDE)) {
                Ok(uri) => img src=(uri) alt="";,
                Err(error) => b { "Unreadable: " (error) },
            }
            figcaption { (short_name(path)) }
        }
    }
}
