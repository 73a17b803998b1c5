//! Hair as an outline, spikes, curls or scribble. The darker it is, the more ink it gets.

use rand::RngExt;
use sketchless_core::drawing::Stroke;
use sketchless_core::geometry::{Point, distance};
use sketchless_core::random::{Random, roughly_normal};
use sketchless_lines::curves::smoothed;

use super::appearance::{Appearance, Feature};
use super::hair_shape::HairShape;
use super::head::Head;
use crate::shapes::{Strip, oval, scaled, wavy};

const THINNEST: f32 = 0.03;

/// The outline, and then what fills it.
pub fn hair(
    shape: &HairShape,
    head: &Head,
    seen: &Appearance,
    random: &mut Random,
) -> [Vec<Stroke>; 2] {
    let ink = shape.darkness + roughly_normal(random, 0.2) - 0.45;
    let [mut outline, mut filling] = match &shape.hanging {
        Some(edges) => long_hair(shape, edges, seen, ink, random),
        None => short_hair(shape, head, seen, ink, random),
    };
    if seen.has(Feature::Fringe) && random.random_bool(0.65) {
        let (brows, slope) = (head.between_eyes()[1] - 0.1, roughly_normal(random, 0.05));
        let upper = [
            head.at(-0.8, brows - 0.2),
            head.at(0.0, brows - 0.33),
            head.at(0.8, brows - 0.2),
        ];
        let lower = [head.at(-0.85, brows - slope), head.at(0.85, brows + slope)];
        let (strip, spacing) = (Strip(&upper, &lower), random.random_range(0.04..0.1));
        filling.extend(if random.random_bool(0.6) {
            vec![strip.zigzag(spacing, random)]
        } else {
            strip.hatching(spacing * 1.4, random)
        });
    }
    if seen.has(Feature::TiedHair) {
        let [x, y] = shape.silhouette[shape.silhouette.len() / 2];
        let out = if random.random() { 1.3 } else { -1.3 };
        match random.random_range(0..5) {
            0 | 1 => outline.push(oval(
                [x, y - 0.09],
                [random.random_range(0.1..0.22), 0.12],
                random,
            )),
            2 => outline.push(oval(
                head.at(out, 0.1),
                [0.11, random.random_range(0.25..0.5)],
                random,
            )),
            _ => {}
        }
    }
    [outline, filling]
}

fn long_hair(
    shape: &HairShape,
    [left, right]: &[[Stroke; 2]; 2],
    seen: &Appearance,
    ink: f32,
    random: &mut Random,
) -> [Vec<Stroke>; 2] {
    // Many people leave the ends of the hair open.
    let (rounds, open) = (
        random.random_range(1..12),
        usize::from(random.random_bool(0.5)),
    );
    let whole = |edge: usize, top: &[Point]| {
        let [left, right] = [left, right].map(|side| &side[edge][..side[edge].len() - open]);
        let left: Stroke = left.iter().rev().copied().collect();
        smoothed([&left, top, right].concat(), rounds)
    };
    let (outer, inner) = (whole(0, &shape.silhouette), whole(1, &shape.hairline));
    let (strip, mut outline, mut filling) = (Strip(&inner, &outer), Vec::new(), Vec::new());
    let is_looped =
        random.random_bool(match (seen.has(Feature::Curls), seen.has(Feature::Waves)) {
            (true, _) => 0.7,
            (false, true) => 0.15,
            _ => 0.0,
        });
    if is_looped {
        let (radius, ends) = (
            random.random_range(0.05..0.12),
            random.random_range(0.25..0.7f32).min(0.5),
        );
        filling.extend([[ends, 0.0], [1.0 - ends, 1.0]].map(|span| {
            let strand = strip.strand(span, random);
            Strip(&strand, &strand).loops(radius)
        }));
    } else if ink > 0.15 && random.random_bool(0.35) {
        filling.push(strip.zigzag(random.random_range(0.04..0.1), random));
    }
    let strands = if filling.is_empty() {
        (ink * 6.0 + 1.5) as usize
    } else {
        0
    };
    for end in [0.0, 1.0].repeat(strands) {
        let start = 0.5 + (end - 0.5) * random.random_range(0.0..0.5);
        filling.push(strip.strand([start, end], random));
    }
    if filling.is_empty() || random.random_bool(if is_looped { 0.5 } else { 0.9 }) {
        outline.push(outer);
    }
    match random.random_range(0..7) {
        0 | 1 => outline.push(inner),
        2 => {}
        _ => outline.push(shape.hairline.clone()),
    }
    if (seen.has(Feature::Waves) || seen.has(Feature::Curls)) && random.random_bool(0.8) {
        let (height, length) = (
            random.random_range(0.02..0.05),
            random.random_range(0.18..0.4),
        );
        for line in outline
            .iter_mut()
            .chain(filling.iter_mut().filter(|_| strands > 0))
        {
            *line = wavy(line, height, length);
        }
    }
    [outline, filling]
}

fn short_hair(
    shape: &HairShape,
    head: &Head,
    seen: &Appearance,
    ink: f32,
    random: &mut Random,
) -> [Vec<Stroke>; 2] {
    const LOOPS: u8 = 10;
    const SPIKES: u8 = 11;
    let symbol = match random.random_range(0..10) {
        0..7 if seen.has(Feature::Curls) => LOOPS,
        0..6 if seen.has(Feature::Spikes) => SPIKES,
        _ => random.random_range(0..10),
    };
    let edges = shape.hairline.iter().zip(&shape.silhouette);
    let is_thick: Vec<_> = edges
        .map(|(&inner, &outer)| distance(inner, outer) > THINNEST)
        .collect();
    let (mut outline, mut filling, mut first) = (Vec::new(), Vec::new(), 0);
    for run in is_thick.chunk_by(PartialEq::eq) {
        let rays = first..first + run.len();
        first = rays.end;
        if !run[0] || run.len() < 2 {
            continue;
        }
        let strip = Strip(&shape.hairline[rays.clone()], &shape.silhouette[rays]);
        let spacing = random.random_range(0.06..0.12) / (1.0 + 2.0 * ink.max(0.0));
        match symbol {
            LOOPS => filling.push(strip.loops(random.random_range(0.045..0.12))),
            SPIKES => {
                let [roots, tips] =
                    [0.85, 1.15].map(|scale| scaled(strip.1, head.at(0.0, 0.0), [scale; 2]));
                outline.push(Strip(&roots, &tips).zigzag(random.random_range(0.06..0.13), random));
            }
            0 | 1 => filling.push(strip.zigzag(spacing, random)),
            _ if ink < 0.0 => {}
            2..=5 => filling.push(strip.zigzag(spacing * 0.8, random)),
            6 | 7 => filling.extend(strip.hatching(spacing * 1.5, random)),
            _ => filling.extend((0..=(ink * 12.0) as usize).map(|_| {
                let start = random.random_range(0.0..0.6);
                strip.strand([start, start + 0.4], random)
            })),
        }
        let is_outlined = (2..LOOPS).contains(&symbol);
        if is_outlined || symbol != SPIKES && random.random_bool(0.4) {
            outline.push(strip.1.to_vec());
        }
        if random.random_bool(if is_outlined { 0.85 } else { 0.2 }) {
            outline.push(strip.0.to_vec());
        }
    }
    [outline, filling]
}
