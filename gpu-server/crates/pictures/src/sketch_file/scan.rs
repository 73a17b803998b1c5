//! Finds the sketch in a scan or a phone's picture: on grey paper, under shadows, among margins.

use image::{DynamicImage, GrayImage, Luma, LumaA, Rgb, RgbImage, imageops};
use sketchless_core::drawing::{Drawing, Stroke};
use sketchless_core::geometry::{Bounds, Point, distance, length};
use sketchless_lines::tracing;

use crate::photo;
use crate::sketch::paper_shade;

/// What is dark and wider than this share of the picture may be a shadow or the table.
const WIDEST_INK: f32 = 0.07;
/// No shadow leaves paper under this share of its brightness, so that is the table.
const DEEPEST_SHADOW: f32 = 0.4;
/// Marks further than this share of the picture from the rest are not part of the sketch.
const WIDEST_GAP: f32 = 0.07;
const CANVAS_SHARE: f32 = 0.88;

/// Gives dark lines on light paper, even if the picture has light lines on black or transparency.
pub fn on_paper(mut picture: DynamicImage) -> RgbImage {
    let shades = picture.to_luma_alpha8();
    let shown: Vec<_> = shades.pixels().filter(|pixel| pixel[1] > 64).collect();
    if shown.len() * 2 < shades.pixels().len() {
        // Shrinking mixes the colour under clear pixels into a line, as much as it thins the line.
        let is_light = |pixel: &&LumaA<u8>| f32::from(pixel[0]) > f32::from(pixel[1]) * 0.8;
        if shown.iter().all(is_light) {
            let ink = |x, y| Rgb([255 - shades[(x, y)][1]; 3]);
            return RgbImage::from_fn(shades.width(), shades.height(), ink);
        }
    } else {
        let mut shown: Vec<_> = shown.iter().map(|pixel| i16::from(pixel[0])).collect();
        shown.sort_unstable();
        let shade = |permille: usize| shown[shown.len() * permille / 1000];
        if shade(900) < 100 && shade(998) - shade(900) > 2 * (shade(500) - shade(2)) + 40 {
            picture.invert();
        }
    }
    photo::on_white(picture)
}

/// Traces the sketch and scales it to fill the canvas. Returns `None` if there are no lines.
pub fn strokes(picture: &RgbImage) -> Option<Drawing> {
    let paper = evenly_lit(&imageops::grayscale(picture));
    let mut marks = trace(&paper)?.strokes;
    let rules = rules(&marks);
    let is_drawn = |stroke: &Stroke| !rules.iter().any(|&rule| lies_along(stroke, rule));
    marks.retain(is_drawn);
    let found = Bounds::around(main_cluster(marks)?.into_iter().flatten());

    // Traced again by itself, a small sketch shows as much as a large one.
    let longer = paper.width().max(paper.height()) as f32;
    let size = [paper.width(), paper.height()];
    let margin = 0.015 + found.longer_side() * 0.02;
    let [[left, top], [right, bottom]] =
        [(found.min, -margin), (found.max, margin)].map(|(corner, out)| {
            [0, 1].map(|axis| {
                let pixel = (corner[axis] + out - 0.5) * longer + size[axis] as f32 / 2.0;
                (pixel as u32).min(size[axis])
            })
        });
    let sketch = imageops::crop_imm(&paper, left, top, right - left, bottom - top).to_image();
    let mut drawing = trace(&sketch)?;
    let zoom = sketch.width().max(sketch.height()) as f32 / longer;
    let centre = [left + right, top + bottom];
    let centre = [0, 1].map(|axis| 0.5 + (centre[axis] as f32 - size[axis] as f32) / 2.0 / longer);
    drawing.map_points(|point| [0, 1].map(|axis| centre[axis] + (point[axis] - 0.5) * zoom));
    drawing.strokes.retain(is_drawn);
    let ink = Bounds::around(drawing.points());
    let scale = CANVAS_SHARE / ink.longer_side();
    drawing.map_points(|point| [0, 1].map(|axis| 0.5 + (point[axis] - ink.centre()[axis]) * scale));
    (!drawing.is_empty()).then_some(drawing)
}

/// Thickens the lines first, where shrinking to the tracer's size would fade them.
fn trace(paper: &GrayImage) -> Option<Drawing> {
    let radius = paper.width().max(paper.height()) / 700;
    tracing::trace_lines(&min_or_max_filter(paper, radius, u8::min))
}

/// Removes shadows by dividing each pixel by the shade of the bare paper around it.
fn evenly_lit(picture: &GrayImage) -> GrayImage {
    if picture.iter().filter(|&&shade| shade >= 250).count() * 2 > picture.len() {
        return picture.clone();
    }
    let radius = (picture.width().max(picture.height()) as f32 * WIDEST_INK / 2.0) as u32;
    // The edge pixels are repeated outward, so that a sliver of table there counts as wide.
    let [width, height] = [picture.width(), picture.height()];
    let padded = GrayImage::from_fn(width + 4 * radius, height + 4 * radius, |x, y| {
        let within = |at: u32, extent: u32| at.saturating_sub(2 * radius).min(extent - 1);
        picture[(within(x, width), within(y, height))]
    });
    let bare = without_enclosed_dark(&min_or_max_filter(
        &min_or_max_filter(&padded, radius, u8::max),
        radius,
        u8::min,
    ));
    let table = f32::from(paper_shade(&bare)) * DEEPEST_SHADOW;
    let darkest_near = min_or_max_filter(&bare, radius / 3, u8::min);
    GrayImage::from_fn(width, height, |x, y| {
        let [bare, darkest_near] = [&bare, &darkest_near]
            .map(|shades| f32::from(shades[(x + 2 * radius, y + 2 * radius)][0]));
        let share = if darkest_near > table {
            f32::from(picture[(x, y)][0]) / bare
        } else {
            1.0
        };
        // The brightest grain sets the paper's shade, so most bare paper is a little under it.
        Luma([(share / 0.93 * 255.0) as u8])
    })
}

/// Brightens dark areas that do not reach the edge, which are shaded hair and not shadows.
fn without_enclosed_dark(bare: &GrayImage) -> GrayImage {
    let (width, height) = bare.dimensions();
    let is_inner = |x: u32, y: u32| (1..width - 1).contains(&x) && (1..height - 1).contains(&y);
    let unknown_inside = |x, y| {
        if is_inner(x, y) {
            Luma([255])
        } else {
            bare[(x, y)]
        }
    };
    let mut filled = GrayImage::from_fn(width, height, unknown_inside);
    let (row, shades): (usize, &mut [u8]) = (width as usize, &mut filled);
    let inner = row..shades.len() - row;
    // Dark shades spread to_region from the edge. Two sweeps each way get them round most corners.
    for _ in 0..2 {
        for at in inner.clone() {
            let darkest = shades[at].min(shades[at - 1]).min(shades[at - row]);
            shades[at] = darkest.max(bare.as_raw()[at]);
        }
        for at in inner.clone().rev() {
            let darkest = shades[at].min(shades[at + 1]).min(shades[at + row]);
            shades[at] = darkest.max(bare.as_raw()[at]);
        }
    }
    filled
}

/// Gives each pixel the minimum or maximum, as `pick` says, of the square around it.
fn min_or_max_filter(picture: &GrayImage, radius: u32, pick: impl Fn(u8, u8) -> u8) -> GrayImage {
    let down_columns = |picture: &GrayImage| {
        let (mut result, width) = (picture.clone(), picture.width() as usize);
        for rows in 1..=radius.min(picture.height()) as usize {
            for (to, from) in [(0, rows * width), (rows * width, 0)] {
                let pairs = result.iter_mut().skip(to).zip(&picture.as_raw()[from..]);
                pairs.for_each(|(shade, &other)| *shade = pick(*shade, other));
            }
        }
        result
    };
    imageops::rotate270(&down_columns(&imageops::rotate90(&down_columns(picture))))
}

/// Finds the page's edges and printed lines, which are longer and straighter than a hand draws.
/// Each is given by its two ends.
fn rules(marks: &[Stroke]) -> Vec<[Point; 2]> {
    let straight = |shortest: f32| {
        marks.iter().filter_map(move |stroke| {
            let body = without_ends(stroke);
            let ends = [body[0], body[body.len() - 1]];
            (distance(ends[0], ends[1]) > shortest && lies_along(stroke, ends)).then_some(ends)
        })
    };
    let slope = |[a, b]: [Point; 2]| (b[1] - a[1]).atan2(b[0] - a[0]);
    let long: Vec<_> = straight(0.28).collect();
    // The sketch breaks some printed lines into pieces, which still run as the whole ones do.
    let is_parallel = |piece: &[Point; 2]| {
        let is_alike = |rule: &&[Point; 2]| (slope(**rule) - slope(*piece)).sin().abs() < 0.03;
        long.iter().filter(is_alike).count() >= 3
    };
    let pieces: Vec<_> = straight(0.06).filter(is_parallel).collect();
    [long, pieces].concat()
}

/// A traced line bends where it meets another.
fn without_ends(stroke: &Stroke) -> &[Point] {
    let end = (stroke.len() / 5).min(2);
    &stroke[end..stroke.len() - end]
}

fn lies_along(stroke: &Stroke, [a, b]: [Point; 2]) -> bool {
    let aside = |[x, y]: &Point| (x - a[0]) * (b[1] - a[1]) - (y - a[1]) * (b[0] - a[0]);
    let is_near = |point| aside(point).abs() < 0.007 * distance(a, b);
    without_ends(stroke).iter().all(is_near)
}

/// The group of nearby strokes that has the most ink.
fn main_cluster(mut strokes: Vec<Stroke>) -> Option<Vec<Stroke>> {
    let mut clusters = Vec::new();
    while let Some(seed) = strokes.pop() {
        let (mut cluster, mut count) = (vec![seed], 0);
        while cluster.len() > count {
            count = cluster.len();
            let reach = Bounds::around(cluster.iter().flatten().copied()).grown(WIDEST_GAP);
            let is_near = |stroke: &mut Stroke| stroke.iter().any(|&at| reach.contains(at));
            cluster.extend(strokes.extract_if(.., is_near));
        }
        clusters.push(cluster);
    }
    let ink = |cluster: &Vec<Stroke>| cluster.iter().map(|stroke| length(stroke)).sum::<f32>();
    let sketch = clusters.iter().max_by(|a, b| ink(a).total_cmp(&ink(b)))?;
    // An unfinished face may be only eyes and a mouth, far apart, so groups of like size are kept.
    let least = ink(sketch) * 0.2;
    clusters.retain(|cluster| ink(cluster) >= least);
    Some(clusters.concat())
}
