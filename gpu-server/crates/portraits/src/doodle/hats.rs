//! Hats, caps and headbands, as beginners draw them.

use rand::RngExt;
use sketchless_core::drawing::Stroke;
use sketchless_core::random::{Random, roughly_normal};
use sketchless_lines::curves::smoothed;

use super::appearance::{Appearance, Feature};
use super::head::Head;
use crate::shapes::{arc, evenly, oval};

/// `base` is the height at which the hat meets the head.
pub fn hat(head: &Head, seen: &Appearance, base: f32, random: &mut Random) -> Vec<Stroke> {
    // To many people, any hat is the one that they know how to draw.
    let kind = match (
        random.random_bool(0.75),
        seen.has(Feature::Cap),
        seen.has(Feature::WoollyHat),
    ) {
        (true, true, _) => cap,
        (true, _, true) => woolly_hat,
        (true, ..) => brimmed_hat,
        (false, ..) => [cap, brimmed_hat, brimmed_hat][random.random_range(0..3)],
    };
    let (mut strokes, slope) = (kind(head, base, random), roughly_normal(random, 0.06));
    for [x, y] in strokes.iter_mut().flatten() {
        *y += (*x - head.middle) * slope;
    }
    strokes
}

fn brimmed_hat(head: &Head, base: f32, random: &mut Random) -> Vec<Stroke> {
    let (brim, crown) = (
        random.random_range(1.1..1.9),
        random.random_range(0.5..1.05),
    );
    let (thickness, height) = (
        random.random_range(0.05..0.18),
        random.random_range(0.25..0.7),
    );
    let (foot, top, flare) = (
        base - thickness,
        base - thickness - height,
        random.random_range(0.65..1.15),
    );
    let at = |out, y| head.at(out, y);
    let mut outline = vec![
        at(-crown, foot),
        at(-crown * flare, top),
        at(crown * flare, top),
        at(crown, foot),
    ];
    match random.random_range(0..8) {
        0 | 1 => outline.insert(2, at(0.0, top + height * random.random_range(0.15..0.5))),
        2..=4 => {
            outline = arc(
                at(0.0, foot),
                [crown * head.half_width, height],
                [0.75, 1.25],
            )
        }
        _ => {}
    }
    let outline = smoothed(evenly(&outline, 0.07), random.random_range(0..4));
    let mut strokes = match random.random_range(0..7) {
        0 | 1 => vec![vec![at(-brim, foot), at(brim, foot)], outline],
        2 | 3 => vec![
            oval(
                at(0.0, foot + thickness / 3.0),
                [brim * head.half_width, thickness * 0.7],
                random,
            ),
            outline,
        ],
        4 => vec![
            vec![
                at(-brim, foot),
                at(brim, foot),
                at(brim, base),
                at(-brim, base),
                at(-brim, foot),
            ],
            outline,
        ],
        _ => {
            let under = [
                at(brim, foot),
                at(brim, base),
                at(-brim, base),
                at(-brim, foot),
                outline[0],
            ];
            vec![
                [
                    outline,
                    smoothed(evenly(&under, 0.07), random.random_range(0..4)),
                ]
                .concat(),
            ]
        }
    };
    if random.random_bool(0.3) {
        strokes.push(vec![at(-crown, foot - 0.09), at(crown, foot - 0.09)]);
    }
    strokes
}

fn dome(head: &Head, base: f32, width: f32, height: f32) -> Vec<Stroke> {
    let top = arc(
        head.at(0.0, base),
        [width * head.half_width, height],
        [0.75, 1.25],
    );
    vec![top, vec![head.at(-width, base), head.at(width, base)]]
}

fn cap(head: &Head, base: f32, random: &mut Random) -> Vec<Stroke> {
    let (width, height) = (
        random.random_range(0.75..1.15),
        random.random_range(0.3..0.58),
    );
    let mut strokes = dome(head, base, width, height);
    let side = if random.random() { 1.0 } else { -1.0 };
    let (reach, depth) = (
        random.random_range(0.5..1.2),
        random.random_range(0.04..0.14),
    );
    let tip = head.at(side * (width + reach), base + roughly_normal(random, 0.04));
    strokes.push(match random.random_range(0..6) {
        0 => vec![head.at(side * width, base), tip],
        1..=3 => {
            let peak = [
                head.at(side * width, base - depth),
                tip,
                [tip[0], tip[1] + depth],
                head.at(0.0, base),
            ];
            smoothed(evenly(&peak, 0.08), 2)
        }
        _ => arc(
            head.at(0.0, base),
            [width * head.half_width * 1.15, depth],
            [0.25, 0.75],
        ),
    });
    if random.random_bool(0.3) {
        strokes.push(oval(
            head.at(0.0, base - height / 2.0),
            [0.08, 0.07],
            random,
        ));
    }
    strokes
}

fn woolly_hat(head: &Head, base: f32, random: &mut Random) -> Vec<Stroke> {
    let (width, height) = (
        random.random_range(0.95..1.15),
        random.random_range(0.4..0.7),
    );
    let mut strokes = dome(head, base, width, height);
    if random.random_bool(0.7) {
        strokes.push(vec![
            head.at(-width, base - 0.12),
            head.at(width, base - 0.12),
        ]);
    }
    if random.random_bool(0.3) {
        strokes.push(oval(head.at(0.0, base - height - 0.08), [0.09; 2], random));
    }
    strokes
}

pub fn headband(head: &Head, random: &mut Random) -> Vec<Stroke> {
    let (base, rise) = (
        random.random_range(-0.3..-0.12),
        random.random_range(0.03..0.2),
    );
    let edge = |up: f32| {
        arc(
            head.at(0.0, base - up),
            [head.half_width * 1.03, rise],
            [0.75, 1.25],
        )
    };
    vec![edge(0.0), edge(random.random_range(0.06..0.14))]
}
