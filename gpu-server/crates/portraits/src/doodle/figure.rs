//! The outline of a head, its ears, and the neck and shoulders.

use std::f32::consts::PI;

use rand::RngExt;
use sketchless_core::drawing::Stroke;
use sketchless_core::geometry::{Bounds, between, distance};
use sketchless_core::random::Random;
use sketchless_lines::curves::smoothed;

use super::hair_shape::HairShape;
use super::head::Head;
use crate::shapes::{arc, evenly, shifted};

/// The jaw, somewhere between its true shape and an egg's, and mostly closed over the skull.
pub fn outline(head: &Head, hair: &HairShape, random: &mut Random) -> Vec<Stroke> {
    let mut jaw = head.jaw.clone();
    let bounds = Bounds::around(jaw.iter().copied());
    let roundness = random.random_range(0.0..0.8);
    let centre = [bounds.centre()[0], bounds.min[1] + 0.05];
    let radii = [0, 1].map(|axis| bounds.max[axis] - centre[axis]);
    for point in &mut jaw {
        let out = [0, 1].map(|axis| (point[axis] - centre[axis]) / radii[axis]);
        let on_oval = between(centre, *point, 1.0 / out[0].hypot(out[1]));
        *point = between(*point, on_oval, roundness);
    }
    let crown = hair.silhouette.len() / 2;
    let is_bald = distance(hair.hairline[crown], hair.silhouette[crown]) < 0.06;
    if !is_bald && random.random_bool(0.25) {
        return vec![jaw];
    }
    let rise = match is_bald {
        true => 1.0,
        false => random.random_range(0.0..0.9),
    };
    let top = between(hair.hairline[crown], hair.silhouette[crown], rise)[1].min(-0.35);
    let skull = (0..=12u8).map(|step| {
        let (sin, cos) = (f32::from(step) / 12.0 * PI).sin_cos();
        let [x, y] = between(jaw[0], jaw[jaw.len() - 1], 0.5 + cos / 2.0);
        [x, y + (top - y) * sin]
    });
    let mut ring: Stroke = jaw.iter().copied().chain(skull).collect();
    let start = match random.random_bool(0.7) {
        true => jaw.len() + random.random_range(3..10),
        false => random.random_range(0..ring.len()),
    };
    ring.rotate_left(start);
    ring.extend_from_within(..random.random_range(0..3));
    if random.random() {
        ring.reverse();
    }
    vec![smoothed(ring, 1)]
}

pub fn ears(head: &Head, turn: f32, random: &mut Random) -> Vec<Stroke> {
    let radii = [0.05..0.12, 0.09..0.16].map(|range| random.random_range(range));
    let level = random.random_range(0.04..0.16);
    // The ear that the face turns towards is hidden.
    let shown = (0..2).filter(|&side| turn * [1.0, -1.0][side] < 0.11);
    let turns = [[1.03, 0.47], [-0.03, 0.53]];
    let ear = |side: usize| arc(head.at([-1.0, 1.0][side], level), radii, turns[side]);
    shown.map(ear).collect()
}

/// A neck, and perhaps shoulders and a collar. People mostly invent these, or take them from the photo's `edges`.
pub fn body(head: &Head, edges: &[Stroke], has_tie: bool, random: &mut Random) -> Vec<Stroke> {
    let (jaw, middle) = (&head.jaw, head.middle);
    let from = random.random_range(6..9);
    let nape = jaw[11][1] + random.random_range(0.0..0.22);
    let [reach, drop] = [0.3..0.65, 0.1..0.32].map(|range| random.random_range(range));
    let has_shoulders = random.random_bool(0.85);
    let ends = [(jaw[from], -reach), (jaw[22 - from], reach)];
    let mut strokes: Vec<Stroke> = (ends.iter())
        .map(|&([x, y], out)| {
            let shoulder = has_shoulders.then_some([x + out, nape + drop]);
            [[x, y], [x, nape]].into_iter().chain(shoulder).collect()
        })
        .collect();
    let [left, right] = ends.map(|([x, _], _)| [x, nape]);
    let throat = [middle, nape + random.random_range(0.08..0.22)];
    let flap = |[x, _]: [f32; 2]| [(x + middle) / 2.0, throat[1] + 0.1];
    match random.random_range(0..6) {
        0 | 1 => strokes.push(vec![left, throat, right]),
        2 => strokes.push(vec![left, flap(left), throat, flap(right), right]),
        3 => strokes.push(smoothed(evenly(&[left, throat, right], 0.1), 4)),
        4 => {
            let is_collar = |edge: &&Stroke| edge.iter().all(|point| point[1] > jaw[from][1]);
            strokes.extend(edges.iter().filter(is_collar).take(4).cloned());
        }
        _ => {}
    }
    if has_tie && random.random_bool(0.7) {
        let corners = [[0.0, 0.0], [-0.07, 0.16], [0.07, 0.16], [0.0, 0.0]];
        strokes.push(shifted(&corners, throat));
    }
    strokes
}
