//! Draws as a beginner would: one part after another, some missing, and each as a symbol.

use rand::RngExt;
use rand::seq::IndexedRandom;
use sketchless_core::drawing::{Drawing, Stroke};
use sketchless_core::geometry::{Point, centroid};
use sketchless_core::random::{Random, roughly_normal};
use sketchless_faces::Region;
use sketchless_lines::likeness::Likeness;

use super::appearance::{Appearance, Feature};
use super::hair::hair;
use super::hair_shape::HairShape;
use super::head::Head;
use super::real_faces::{RealFace, proportions};
use super::{accessories, features, figure, hats};
use crate::shapes::{scaled, shifted, with_even_points};
use crate::unskilled;

const USUAL_HALF_WIDTH: f32 = 0.42;
/// See [`proportions`].
const USUAL_PROPORTIONS: [f32; 3] = [USUAL_HALF_WIDTH, 0.8, 0.9];

#[derive(Clone, Copy, PartialEq)]
pub enum Recall {
    /// With the photo in sight.
    Copy,
    /// From the front whatever the pose, with the kind of hair but not its shape.
    Memory,
}

/// The parts that have been drawn, each with its place in the order of drawing.
struct Parts(Vec<(f32, Vec<Stroke>)>);

impl Parts {
    fn add(
        &mut self,
        turn: f32,
        chance: f64,
        random: &mut Random,
        draw: impl FnOnce(&mut Random) -> Vec<Stroke>,
    ) {
        if random.random_bool(chance) {
            self.0
                .push((turn + roughly_normal(random, 0.5), draw(random)));
        }
    }

    fn add_hair(&mut self, shape: &HairShape, head: &Head, seen: &Appearance, random: &mut Random) {
        let [outline, filling] = hair(shape, head, seen, random);
        let turn = if random.random_bool(0.7) { 1.5 } else { 8.0 };
        self.add(turn, 0.97, random, |_| outline);
        self.add(turn + 0.6, 0.95, random, |_| filling);
    }

    /// Adds what is worn and grown. At a `clumsiness` of 1, the finer things are left out.
    fn add_extras(&mut self, head: &Head, seen: &Appearance, clumsiness: f32, random: &mut Random) {
        use Feature::*;
        let chance = |feature, chance: f64| if seen.has(feature) { chance } else { 0.0 };
        let care = f64::from(1.0 - 0.8 * clumsiness);
        if random.random_bool(chance(Hat, 0.97)) {
            let is_perched = random.random::<f32>() < 0.05 + 0.75 * clumsiness;
            let base = match is_perched {
                true => head.top + random.random_range(0.0..0.22),
                false => head.between_eyes()[1] - random.random_range(0.14..0.33),
            };
            for (_, strokes) in self.0.iter_mut().filter(|_| !is_perched) {
                let mut below = Drawing::new(std::mem::take(strokes));
                below.keep_where(|[_, y]| y > base);
                *strokes = below.strokes;
            }
            let turn = if random.random() { 1.2 } else { 8.5 };
            self.add(turn, 1.0, random, |it| hats::hat(head, seen, base, it));
        }
        let are_dark = random.random_bool(chance(Sunglasses, 0.7));
        let glasses = chance(Glasses, 0.98).max(chance(Sunglasses, 0.98));
        self.add(4.3, glasses, random, |it| {
            accessories::glasses(head, are_dark, clumsiness, it)
        });
        self.add(6.8, chance(Moustache, 0.85 * care), random, |it| {
            accessories::moustache(head, it)
        });
        self.add(7.5, chance(Beard, 0.95), random, |it| {
            accessories::beard(head, clumsiness, it)
        });
        self.add(8.0, chance(Old, 0.55 * care), random, |it| {
            accessories::wrinkles(head, it)
        });
        self.add(8.5, chance(Headband, 0.8 * care), random, |it| {
            hats::headband(head, it)
        });
        self.add(9.0, chance(Earrings, 0.7 * care), random, |it| {
            accessories::earrings(head, it)
        });
        self.add(10.5, chance(Necklace, 0.5 * care), random, |it| {
            accessories::necklace(head, it)
        });
        self.add(10.5, chance(Hood, 0.6 * care), random, |it| {
            accessories::hood(head, it)
        });
    }

    fn into_drawing(mut self, place: impl Fn(Point) -> Point, random: &mut Random) -> Drawing {
        self.0.sort_by(|a, b| a.0.total_cmp(&b.0));
        let mut drawing = Drawing::new(
            self.0
                .into_iter()
                .flat_map(|(_, strokes)| strokes)
                .collect(),
        );
        unskilled::add_stray_lines(&mut drawing, random);
        let mut drawing = with_even_points(drawing);
        drawing.map_points(place);
        drawing
    }
}

/// The drawing lies over the photo.
pub fn in_symbols(
    likeness: &Likeness,
    seen: &Appearance,
    recall: Recall,
    random: &mut Random,
) -> Drawing {
    let is_copy = recall == Recall::Copy;
    // Even with the photo in sight, people draw a turned head as if it faced them more.
    let frontness = if is_copy {
        random.random_range(-0.4..0.9f32).max(0.0)
    } else {
        1.0
    };
    let face = &likeness.landmarks.facing_front(frontness);
    // Beginners give the face most of the head, and put its features too high.
    let (spread, lift) = (
        random.random_range(0.92..1.2),
        random.random_range(-0.06..0.02),
    );
    let centre = [face.middle() - face.turn(), 0.3];
    let enlarged = |line: &[Point]| shifted(&scaled(line, centre, [spread; 2]), [0.0, lift]);
    let head = &Head::of(face).with_features_moved(|point| enlarged(&[point])[0]);
    let shape = match is_copy || random.random_bool(0.35) {
        true => HairShape::measured(likeness, head, seen, frontness, random),
        false => HairShape::remembered(head, seen, random),
    };

    let mut parts = Parts(Vec::new());
    let face_turn = if random.random_bool(0.88) { 0.0 } else { 7.0 };
    parts.add(face_turn, 1.0, random, |it| {
        figure::outline(head, &shape, it)
    });
    parts.add_hair(&shape, head, seen, random);
    let (ear_turn, ear_chance) = (
        random.random_range(0.5..9.0),
        if shape.hanging.is_none() { 0.7 } else { 0.03 },
    );
    parts.add(ear_turn, ear_chance, random, |it| {
        figure::ears(head, face.turn(), it)
    });
    let edges = if is_copy {
        &likeness.tracings[0].rest[..]
    } else {
        &[]
    };
    parts.add(10.0, 0.75, random, |it| {
        figure::body(head, edges, seen.has(Feature::Tie), it)
    });
    let error = if is_copy { 0.06 } else { 0.15 };
    for (turn, chance, strokes) in [
        (
            3.5,
            if seen.has(Feature::Sunglasses) {
                0.4
            } else {
                0.98
            },
            features::eyes(face, seen, random),
        ),
        (4.3, 0.7, features::brows(face, random)),
        (5.3, 0.96, features::nose(face, random)),
        (6.3, 0.98, features::mouth(face, seen, random)),
    ] {
        let middle = centroid(strokes.iter().flatten().copied());
        let scale = [error / 2.0, error].map(|usual| roughly_normal(random, usual).exp());
        let slip = [0.0, roughly_normal(random, error / 8.0)];
        let misjudged = |line: &Stroke| enlarged(&shifted(&scaled(line, middle, scale), slip));
        parts.add(turn, chance, random, |_| {
            strokes.iter().map(misjudged).collect()
        });
    }
    parts.add_extras(head, seen, random.random_range(0.0..0.3), random);
    // People exaggerate, so a wide face is drawn wider and a narrow one narrower.
    let width = (head.half_width / USUAL_HALF_WIDTH).clamp(0.92, 1.08);
    let stretch =
        width.powf(random.random_range(0.0..2.5)) * roughly_normal(random, error / 2.0).exp();
    parts.into_drawing(
        |[x, y]| likeness.place([head.middle + (x - head.middle) * stretch, y]),
        random,
    )
}

/// One of `faces`, with what the photo shows added to it. It lies over the head, which fills `canvas`.
pub fn crudely(
    faces: &[RealFace],
    likeness: Option<&Likeness>,
    canvas: Region,
    seen: &Appearance,
    random: &mut Random,
) -> Option<Drawing> {
    // Of a few doodles, it takes the one that departs from the usual face as the photo does.
    let measured = likeness.map(|it| proportions(&Head::of(&it.landmarks.facing_front(1.0))));
    let resemblance = |face: &RealFace| -> f32 {
        let departures = measured
            .iter()
            .flatten()
            .zip(USUAL_PROPORTIONS)
            .map(|(own, usual)| own - usual.ln());
        departures
            .zip(proportions(&face.head))
            .map(|(own, drawn)| own * drawn)
            .sum()
    };
    let face = faces
        .sample(random, 4)
        .max_by(|a, b| resemblance(a).total_cmp(&resemblance(b)))?;
    let (head, mut parts) = (&face.head, Parts(Vec::new()));
    parts.add(0.0, 1.0, random, |_| face.outline.clone());
    parts.add(4.0, 1.0, random, |_| face.features.clone());
    parts.add(6.0, 0.97, random, |it| {
        face.mouth(seen.has(Feature::Smile), it)
    });
    // Most doodles have no hair, so its absence must not mean a bald head.
    if random.random_bool(0.35) {
        let shape = HairShape::remembered(head, seen, random);
        match shape.hanging.is_none() && !face.hair.is_empty() && !seen.has(Feature::Bald) {
            true => parts.add(7.0, 1.0, random, |_| face.hair.clone()),
            false => parts.add_hair(&shape, head, seen, random),
        }
    }
    parts.add(10.0, 0.1, random, |it| {
        figure::body(head, &[], seen.has(Feature::Tie), it)
    });
    parts.add_extras(head, seen, 1.0, random);
    Some(parts.into_drawing(
        |[x, y]| canvas.to_photo([0.5 + x / 2.0, 0.44 + y / 2.0]),
        random,
    ))
}
