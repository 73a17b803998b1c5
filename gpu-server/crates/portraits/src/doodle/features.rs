//! Eyes, brows, nose and mouth, each as one of several symbols.

use rand::RngExt;
use sketchless_core::drawing::Stroke;
use sketchless_core::geometry::{Point, between, distance};
use sketchless_core::random::{Random, roughly_normal};
use sketchless_lines::curves::smoothed;
use sketchless_lines::likeness::{Landmarks, mesh};

use super::appearance::{Appearance, Feature};
use crate::shapes::{Strip, arc, evenly, joined, oval, scaled, shifted};

pub fn eyes(face: &Landmarks, seen: &Appearance, random: &mut Random) -> Vec<Stroke> {
    let symbols = if seen.has(Feature::Smile) { 12 } else { 11 };
    let (symbol, size) = (
        random.random_range(0..symbols),
        random.random_range(0.9..1.5),
    );
    let has_lashes = seen.has(Feature::Woman) && random.random_bool(0.3);
    let pupil = random.random_range(-0.016f32..0.026);
    let roundness = random.random_range(0.9..1.9);
    let eye = |side: usize| {
        let centre = face.eye(side);
        let [upper, lower] = [mesh::UPPER_LIDS, mesh::LOWER_LIDS]
            .map(|lids| scaled(&face.line(lids[side]), centre, [size, size * roundness]));
        let radii = [distance(upper[0], upper[4]), distance(upper[2], lower[2])];
        let mut strokes = vec![match symbol {
            0..=5 => oval(centre, radii.map(|diameter| diameter / 2.0), random),
            6 | 7 => joined(&upper, &lower),
            8 => upper.clone(),
            9 => oval(centre, [pupil.abs() + 0.008; 2], random),
            10 => vec![upper[0], upper[4]],
            _ => arc(centre, [radii[0] / 2.0, 0.045], [0.75, 1.25]),
        }];
        let lash = |&root: &Point| vec![root, between([centre[0], centre[1] + 0.06], root, 1.55)];
        strokes.extend(upper[1..4].iter().filter(|_| has_lashes).map(lash));
        if pupil > 0.0 && symbol < 9 {
            strokes.push(oval(centre, [pupil; 2], random));
        }
        strokes
    };
    [0, 1].into_iter().flat_map(eye).collect()
}

pub fn brows(face: &Landmarks, random: &mut Random) -> Vec<Stroke> {
    let (symbol, lift) = (random.random_range(0..10), roughly_normal(random, 0.015));
    let brow = |numbers: &[usize]| {
        let line = shifted(&face.line(numbers), [0.0, lift]);
        let under = shifted(&line, [0.0, 0.035]);
        match symbol {
            0 => Strip(&line, &under).zigzag(0.025, random),
            1 => joined(&line, &under),
            _ => smoothed(line, symbol),
        }
    };
    mesh::BROWS.map(brow).into()
}

pub fn nose(face: &Landmarks, random: &mut Random) -> Vec<Stroke> {
    let (root, tip) = (face.at(mesh::NOSE_ROOT), face.at(mesh::NOSE_TIP));
    let bottom = face.at(mesh::UNDER_NOSE);
    let scale = [random.random_range(0.75..1.3), 1.0];
    let base = scaled(&face.line(mesh::NOSE_BASE), bottom, scale);
    let (left, right) = (base[1], base[7]);
    let start = between(root, tip, random.random_range(0.0..0.35));
    let faces_left = tip[0] - face.middle() + roughly_normal(random, 0.05) < 0.0;
    let [near, far] = if faces_left {
        [left, right]
    } else {
        [right, left]
    };
    let half_width = distance(left, right) / 2.0;
    let corner = [near[0], bottom[1] - 0.015];
    let hook = [start, corner, between(bottom, far, 0.3)];
    let triangle = [start, [left[0], bottom[1]], [right[0], bottom[1]], start];
    let bulb = between(tip, bottom, 0.1);
    match random.random_range(0..10) {
        0..=3 => vec![smoothed(evenly(&hook, 0.04), random.random_range(0..5))],
        4 => vec![triangle.into()],
        5 => vec![oval(bulb, [half_width * 0.9, 0.085], random)],
        6 => {
            let [from, to] = [-0.04, 0.04].map(|out| [start[0] + out, start[1]]);
            vec![smoothed([&[from], &base[..], &[to]].concat(), 2)]
        }
        7 => vec![vec![start, between(tip, near, 0.5)], smoothed(base, 1)],
        _ => vec![smoothed(base, random.random_range(0..4))],
    }
}

pub fn mouth(face: &Landmarks, seen: &Appearance, random: &mut Random) -> Vec<Stroke> {
    let [left, right] = mesh::MOUTH_CORNERS.map(|corner| face.at(corner));
    let scale = [random.random_range(0.9..1.3), random.random_range(0.9..1.7)];
    // People draw even a faint smile as a clear one, and any other mouth as straight or sad.
    let smiles = seen.has(Feature::Smile);
    let sag = random.random_range(if smiles { 0.0..0.07 } else { -0.025..0.008 });
    let line = |numbers| {
        let line = scaled(&face.line(numbers), between(left, right, 0.5), scale);
        let sags = line.into_iter().zip([-0.3, 0.3, 0.6, 0.7, 0.6, 0.3, -0.3]);
        Stroke::from_iter(sags.map(|([x, y], share)| [x, y + sag * share]))
    };
    let [upper, lower] = [mesh::UPPER_LIP, mesh::LOWER_LIP].map(line);
    let [above, below] = [mesh::ABOVE_TEETH, mesh::BELOW_TEETH].map(line);
    let gap = distance(above[3], below[3]) / scale[1];
    let is_open = gap + roughly_normal(random, 0.006) > 0.022;
    let has_lips = random.random_bool(if seen.has(Feature::Woman) { 0.42 } else { 0.1 });
    let mut strokes = Vec::new();
    if has_lips {
        strokes.push(joined(&upper, &lower));
    }
    if is_open {
        let keeps_lower_lip = has_lips || random.random();
        let floor = if keeps_lower_lip { &below } else { &lower };
        let depth = if smiles {
            random.random_range(1.0..1.6)
        } else {
            1.0
        };
        let floor = &scaled(floor, above[0], [1.0, depth]);
        strokes.push(joined(&smoothed(above.clone(), 1), floor));
        let teeth = Strip(&above, floor);
        match random.random_range(0..8) {
            0 | 1 => strokes.push(teeth.strand([0.1, 0.9], random)),
            2 => strokes.extend(teeth.hatching(0.07, random)),
            _ => {}
        }
    } else if !smiles && !has_lips && random.random_bool(0.4) {
        strokes.push(vec![below[0], below[6]]);
    } else {
        strokes.push(smoothed(below, 1));
    }
    if random.random_bool(if is_open { 0.25 } else { 0.1 }) {
        for (side, corner, out) in [(0, above[0], -0.05), (1, above[6], 0.05)] {
            let [x, y] = face.at(mesh::NOSE_WINGS[side]);
            let bend = [corner[0] + out * 0.6, (y + corner[1]) / 2.0];
            let end = [corner[0] + out, corner[1] + 0.03];
            strokes.push(vec![[x + out, y], bend, end]);
        }
    }
    strokes
}
