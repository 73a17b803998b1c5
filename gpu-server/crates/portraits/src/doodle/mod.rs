//! Drawings of a likeness: in a beginner's symbols, or in lines that follow the photo.

mod extras;
mod features;
mod hair;

use std::f32::consts::PI;

use rand::RngExt;
use sketchless_core::drawing::{Drawing, Stroke};
use sketchless_core::geometry::{Bounds, between};
use sketchless_core::random::{Random, roughly_normal};
use sketchless_pictures::curves::smoothed;
use sketchless_pictures::likeness::{Likeness, mesh};

use crate::shapes::{arc, evenly, joined, scaled, shifted};
use crate::unskilled;

pub use extras::DrawnAccessories;

/// In face heights. Long straight strokes need points along them, to be bent and cut.
const POINT_SPACING: f32 = 0.08;
const USUAL_HALF_WIDTH: f32 = 0.42;

/// Draws as a beginner would: one part after another, some missing, and the features too high, too
/// large or too small. The drawing lies over the photo. `added` is what was painted onto the photo.
pub fn in_symbols(likeness: &Likeness, added: &DrawnAccessories, random: &mut Random) -> Drawing {
    let face = &likeness.landmarks;
    let [glasses, moustache, beard] = DrawnAccessories::own(likeness, random).drawn(random);
    let [added_glasses, added_moustache, added_beard] = added.drawn(random);
    let [hair, hair_filling] = hair::hair(likeness, random);
    let ear_chance = if likeness.hair.length.is_none() {
        0.75
    } else {
        0.0
    };
    let hair_turn = if random.random_bool(0.7) { 1.5 } else { 8.0 };
    let face_turn = if random.random_bool(0.88) { 0.0 } else { 7.0 };
    let (outline, ear_turn) = (outline(likeness, random), random.random_range(0.5..9.0));
    // Each part is its place in the order of drawing, its chance of being drawn, and its strokes.
    let mut parts = vec![
        (face_turn, 1.0, outline),
        (hair_turn, 0.97, hair),
        (hair_turn + 0.6, 0.95, hair_filling),
        (ear_turn, ear_chance, ears(likeness, random)),
        (10.0, 0.75, body(likeness, random)),
    ];
    let mut inner = [
        (3.5, 0.98, features::eyes(face, random)),
        (4.3, 1.0, [glasses, added_glasses].concat()),
        (4.3, 0.7, features::brows(face, random)),
        (5.3, 0.96, features::nose(face, random)),
        (6.3, 0.98, features::mouth(face, random)),
        (6.8, 1.0, [moustache, added_moustache].concat()),
    ];
    // Beginners give the face most of the head, and draw a turned head as if it faced them.
    let spread = random.random_range(0.92..1.2);
    let lift = random.random_range(-0.1..0.03);
    let slide = face.middle() * random.random_range(-0.3..0.7);
    for stroke in inner.iter_mut().flat_map(|(.., strokes)| strokes) {
        let enlarged = scaled(stroke, [0.0, 0.3], [spread; 2]);
        *stroke = shifted(&enlarged, [slide, lift * 0.6]);
    }
    parts.extend(inner);
    parts.push((7.5, 1.0, [beard, added_beard].concat()));

    let mut parts: Vec<_> = (parts.into_iter())
        .filter_map(|(turn, chance, strokes)| {
            (random.random::<f32>() < chance).then(|| (turn + roughly_normal(random, 0.5), strokes))
        })
        .collect();
    parts.sort_by(|a, b| a.0.total_cmp(&b.0));
    let strokes = parts.into_iter().flat_map(|(_, strokes)| strokes).collect();
    let mut drawing = Drawing { strokes };
    // People exaggerate, so a wide face is drawn wider and a narrow one narrower.
    let caricature = (face.half_width() / USUAL_HALF_WIDTH)
        .clamp(0.92, 1.08)
        .powf(random.random_range(0.0..2.5));
    drawing.map_points(|[x, y]| [x * caricature, y]);
    unskilled::add_stray_lines(&mut drawing, random);
    finished(drawing, likeness)
}

/// Draws lines like those traced from a sketch: over the photo, with the strongest first.
pub fn in_lines(likeness: &Likeness, random: &mut Random) -> Drawing {
    let (face, hair) = (&likeness.landmarks, &likeness.hair);
    let mut contours = vec![smoothed(hair.outline(), 1), face.line(mesh::JAW)];
    if random.random_bool(0.6) {
        contours.push(smoothed(hair.hairline.clone(), 1));
    }
    let tracing = &likeness.tracings[random.random_range(0..2)];
    let mut edges = tracing.rest.clone();
    if random.random_bool(f64::from(0.3 + 0.7 * likeness.accessories.glasses)) {
        contours.extend(tracing.face.iter().cloned());
    } else {
        for (upper, lower) in mesh::UPPER_LIDS.into_iter().zip(mesh::LOWER_LIDS) {
            contours.push(joined(&face.line(upper), &face.line(lower)));
        }
        let lines = mesh::BROWS.iter().chain(&mesh::NOSE_AND_MOUTH);
        contours.extend(lines.map(|line| face.line(line)));
        edges.extend(tracing.face.iter().skip(10).take(4).cloned());
    }
    if random.random_bool(0.3) {
        let [_, filling] = hair::hair(likeness, random);
        contours.extend(filling.into_iter().filter(|strand| strand.len() < 15));
    }
    // A tracer loses a line here and there.
    let mut strokes = Vec::new();
    for contour in contours {
        let pieces = contour.split(|_| random.random_bool(0.05));
        strokes.extend(pieces.filter(|piece| piece.len() > 1).map(<[_]>::to_vec));
    }
    strokes.retain(|_| random.random_bool(0.9));
    strokes.extend(edges.into_iter().take(random.random_range(5..40)));
    finished(Drawing { strokes }, likeness)
}

fn finished(mut drawing: Drawing, likeness: &Likeness) -> Drawing {
    for stroke in &mut drawing.strokes {
        let pieces = stroke.windows(2).flat_map(|ends| {
            let mut piece = evenly(ends, POINT_SPACING);
            piece.pop();
            piece
        });
        *stroke = pieces.chain(stroke.last().copied()).collect();
    }
    drawing.map_points(|point| likeness.place(point));
    drawing
}

/// The jaw, somewhere between its true shape and an egg's, and mostly closed over the skull.
fn outline(likeness: &Likeness, random: &mut Random) -> Vec<Stroke> {
    let (face, hair) = (&likeness.landmarks, &likeness.hair);
    let mut jaw = face.line(mesh::JAW);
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
    let is_bald = hair.depths()[crown] < 0.03;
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

fn ears(likeness: &Likeness, random: &mut Random) -> Vec<Stroke> {
    let face = &likeness.landmarks;
    let radii = [0.05..0.12, 0.09..0.16].map(|range| random.random_range(range));
    let level = random.random_range(0.04..0.16);
    // The ear that the face turns towards is hidden.
    let shown = (0..2).filter(|&side| face.middle() * [1.0, -1.0][side] < 0.11);
    let turns = [[1.03, 0.47], [-0.03, 0.53]];
    let ear = |side: usize| arc([face.at(mesh::TEMPLES[side])[0], level], radii, turns[side]);
    shown.map(ear).collect()
}

/// A neck, and perhaps shoulders, a collar and a tie. People mostly invent these.
fn body(likeness: &Likeness, random: &mut Random) -> Vec<Stroke> {
    let jaw = likeness.landmarks.line(mesh::JAW);
    let middle = likeness.landmarks.middle();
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
            let edges = likeness.tracings[0].rest.iter();
            let is_collar = |edge: &&Stroke| edge.iter().all(|point| point[1] > jaw[from][1]);
            strokes.extend(edges.filter(is_collar).take(4).cloned());
        }
        _ => {}
    }
    if likeness.hair.length.is_none() && random.random_bool(0.35) {
        let corners = [[0.0, 0.0], [-0.07, 0.16], [0.07, 0.16], [0.0, 0.0]];
        strokes.push(shifted(&corners, throat));
    }
    strokes
}
