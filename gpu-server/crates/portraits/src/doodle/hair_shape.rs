//! Where the hair is: as a photo shows it, or as someone remembers its kind.

use std::f32::consts::FRAC_PI_2;

use rand::RngExt;
use sketchless_core::drawing::Stroke;
use sketchless_core::geometry::{Point, between};
use sketchless_core::random::{Random, roughly_normal};
use sketchless_lines::curves::smoothed;
use sketchless_lines::likeness::Likeness;

use super::appearance::{Appearance, Feature};
use super::head::Head;
use crate::shapes::scaled;

pub struct HairShape {
    /// From left to right, with as many points in each. Where the head is bare, the two meet.
    pub hairline: Stroke,
    pub silhouette: Stroke,
    /// On each side, the outer and the inner edge of the hair that hangs.
    pub hanging: Option<[[Stroke; 2]; 2]>,
    /// From 0 for white hair to 1 for black.
    pub darkness: f32,
}

impl HairShape {
    /// At a `symmetry` of 1, both sides are alike, as they would be from the front.
    pub fn measured(
        likeness: &Likeness,
        head: &Head,
        seen: &Appearance,
        symmetry: f32,
        random: &mut Random,
    ) -> Self {
        let (hair, rounds) = (&likeness.hair, random.random_range(1..12));
        let evened = |line: &Stroke, opposite: &Stroke| {
            let even = |(&point, &[x, y]): (&Point, &Point)| {
                between(point, [2.0 * head.middle - x, y], symmetry / 2.0)
            };
            Stroke::from_iter(line.iter().zip(opposite).map(even))
        };
        let across =
            |line: &Stroke| smoothed(evened(line, &line.iter().rev().copied().collect()), rounds);
        let volume = random.random_range(0.96..1.12);
        // A silhouette can miss long hair that lies over the shoulders.
        let length = hair.length.or(seen.has(Feature::LongHair).then_some(1.0));
        let edges = |length: f32| {
            let edge = |side: usize| evened(&hair.sides[side], &hair.sides[1 - side]);
            [0, 1].map(|side| hanging_edges(head, &edge(side), side, length, volume))
        };
        Self {
            hairline: across(&hair.hairline),
            silhouette: scaled(&across(&hair.silhouette), [head.middle, 0.0], [volume; 2]),
            hanging: length.map(|length| edges(length * random.random_range(0.9..1.15))),
            darkness: hair.darkness,
        }
    }

    pub fn remembered(head: &Head, seen: &Appearance, random: &mut Random) -> Self {
        use Feature::{Bald, Curls, DarkHair, Fringe, LongHair, TiedHair, Woman};
        let is_bob = seen.has(Woman) && !seen.has(TiedHair) && random.random_bool(0.6);
        let length = match (seen.has(LongHair), is_bob) {
            (true, _) => Some(random.random_range(0.7..1.35)),
            (false, true) => Some(random.random_range(0.35..0.75)),
            (false, false) => None,
        };
        let volume =
            1.0 + random.random_range(0.03..0.25) + if seen.has(Curls) { 0.12 } else { 0.0 };
        let brows = head.between_eyes()[1] - 0.12;
        let forehead = random.random_range(if seen.has(Fringe) {
            0.0..0.25
        } else {
            0.35..0.8
        });
        let hairline_top = brows + (head.top - brows) * forehead;
        let parting = (length.is_some() && !seen.has(Fringe)).then(|| roughly_normal(random, 0.25));
        let bare_beyond = if seen.has(Bald) {
            random.random_range(-0.3..0.65)
        } else {
            2.0
        };
        let ray = |step: u8| {
            let (sin, cos) = ((f32::from(step) / 12.0 - 1.0) * FRAC_PI_2).sin_cos();
            let skull = head.at(sin, cos * head.top);
            let rise = parting.map_or(cos.max(0.0).sqrt(), |at| {
                1.15 * (1.0 - (sin - at).abs() / (1.0 - at * sin.signum()))
            });
            match cos > bare_beyond {
                true => (skull, skull),
                false => (
                    head.at(sin * 0.97, (rise * hairline_top).max(skull[1])),
                    between(head.at(0.0, 0.0), skull, volume),
                ),
            }
        };
        let (hairline, silhouette) = (0..=24).map(ray).unzip();
        let flare = random.random_range(-0.05..0.35);
        let edges = |length: f32| {
            [(0, -1.0), (1, 1.0)].map(|(side, out)| {
                let edge = |row: u8| {
                    head.at(
                        out * (volume + flare * f32::from(row) / 20.0),
                        f32::from(row) * 0.06,
                    )
                };
                hanging_edges(
                    head,
                    &Stroke::from_iter((1..24).map(edge)),
                    side,
                    length,
                    1.0,
                )
            })
        };
        let darkness = if seen.has(DarkHair) { 0.8 } else { 0.45 };
        Self {
            hairline,
            silhouette,
            hanging: length.map(edges),
            darkness,
        }
    }
}

/// `edge` is the silhouette from the ear down. The two edges that are returned meet at the hair's end.
fn hanging_edges(
    head: &Head,
    edge: &[Point],
    side: usize,
    length: f32,
    volume: f32,
) -> [Stroke; 2] {
    let offset = |point: &Point| (point[0] - head.middle).abs();
    // Further out than this, the silhouette is a shoulder.
    let widest = edge[..8].iter().map(offset).fold(0.0, f32::max) * 1.12;
    let place = |out: f32, y: f32| [head.middle + [-out, out][side], y];
    let hanging = edge.iter().filter(|point| point[1] < length);
    let mut outer: Stroke = hanging
        .map(|point| place(offset(point).min(widest) * volume, point[1]))
        .collect();
    let tip = place(head.half_width * 0.85, length + 0.03);
    let temple = place(head.half_width, 0.0);
    let towards_tip = |point: &Point| between(temple, tip, point[1] / length);
    let inner = outer.iter().map(towards_tip).chain([tip]).collect();
    outer.push(tip);
    [outer, inner]
}
