//! Hair as an outline, spikes, curls or scribble. The darker it is, the more ink it gets.

use rand::RngExt;
use sketchless_core::drawing::Stroke;
use sketchless_core::geometry::{Point, between};
use sketchless_core::random::{Random, roughly_normal};
use sketchless_pictures::curves::smoothed;
use sketchless_pictures::likeness::{Likeness, mesh};

use crate::shapes::{Strip, scaled};

const THINNEST: f32 = 0.03;

/// The outline, and then what fills it.
pub fn hair(likeness: &Likeness, random: &mut Random) -> [Vec<Stroke>; 2] {
    let hair = &likeness.hair;
    let rounds = random.random_range(1..12);
    let hairline = smoothed(hair.hairline.clone(), rounds);
    let volume = random.random_range(0.96..1.12);
    let centre = [likeness.landmarks.middle(), 0.0];
    let silhouette = smoothed(scaled(&hair.silhouette, centre, [volume; 2]), rounds);
    let ink = hair.darkness + roughly_normal(random, 0.2) - 0.45;
    let (mut outline, mut filling) = (Vec::new(), Vec::new());

    if let Some(length) = hair.length {
        let length = length * random.random_range(0.9..1.15);
        let [(left_out, left_in), (right_out, right_in)] =
            [0, 1].map(|side| hanging_edges(likeness, side, length, volume));
        let whole = |left: Stroke, top: &[Point], right: Stroke| {
            let left: Stroke = left.into_iter().rev().collect();
            smoothed([&left, top, &right].concat(), rounds)
        };
        let outer = whole(left_out, &silhouette, right_out);
        let inner = whole(left_in, &hairline, right_in);
        let strip = Strip(&inner, &outer);
        if ink > 0.25 && random.random_bool(0.25) {
            filling.push(strip.zigzag(random.random_range(0.04..0.09), random));
        }
        for _ in 0..(ink * 9.0 + 1.5) as usize {
            for end in [0.0, 1.0] {
                let start = 0.5 + (end - 0.5) * random.random_range(0.0..0.5);
                filling.push(strip.strand([start, end], random));
            }
        }
        let shows_inner_edge = random.random_range(0..3) == 0;
        outline.extend([outer, if shows_inner_edge { inner } else { hairline }]);
        return [outline, filling];
    }

    let (depths, symbol) = (hair.depths(), random.random_range(0..10));
    let mut first = 0;
    for run in depths.chunk_by(|a, b| (*a > THINNEST) == (*b > THINNEST)) {
        let rays = first..first + run.len();
        first = rays.end;
        if run[0] <= THINNEST || run.len() < 2 {
            continue;
        }
        let strip = Strip(&hairline[rays.clone()], &silhouette[rays]);
        let spacing = random.random_range(0.06..0.12) / (1.0 + 2.0 * ink.max(0.0));
        match symbol {
            0 | 1 => filling.push(strip.zigzag(spacing, random)),
            2 => filling.push(strip.loops(random.random_range(0.03..0.06))),
            _ if ink < 0.0 => {}
            3..=5 => filling.push(strip.zigzag(spacing * 0.8, random)),
            6 | 7 => filling.extend(strip.hatching(spacing * 1.5, random)),
            _ => filling.extend((0..=(ink * 12.0) as usize).map(|_| {
                let start = random.random_range(0.0..0.6);
                strip.strand([start, start + 0.4], random)
            })),
        }
        if symbol > 2 || random.random_bool(0.4) {
            outline.push(strip.1.to_vec());
        }
        if symbol > 2 && random.random_bool(0.85) {
            outline.push(strip.0.to_vec());
        }
    }
    [outline, filling]
}

/// The outer and the inner edge of the hair that hangs on one side, which meet at its end.
fn hanging_edges(likeness: &Likeness, side: usize, length: f32, volume: f32) -> (Stroke, Stroke) {
    let (face, edge) = (&likeness.landmarks, &likeness.hair.sides[side]);
    let offset = |point: &Point| (point[0] - face.middle()).abs();
    // Further out than this, the silhouette is a shoulder.
    let widest = edge[..8].iter().map(offset).fold(0.0, f32::max) * 1.12;
    let place = |out: f32, y: f32| [face.middle() + [-out, out][side], y];
    let hanging = edge.iter().filter(|point| point[1] < length);
    let mut outer: Stroke = hanging
        .map(|point| place(offset(point).min(widest) * volume, point[1]))
        .collect();
    let tip = place(face.half_width() * 0.75, length + 0.03);
    let temple = face.at(mesh::TEMPLES[side]);
    let towards_tip = |point: &Point| between(temple, tip, point[1] / length);
    let inner = outer.iter().map(towards_tip).chain([tip]).collect();
    outer.push(tip);
    (outer, inner)
}
