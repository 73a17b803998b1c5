//! Glasses and facial hair. Few photos have them, so training adds them to some: they are painted
//! on the photo, and drawn in its drawing.

use image::RgbImage;
use rand::RngExt;
use sketchless_core::drawing::Stroke;
use sketchless_core::geometry::{Point, distance, length};
use sketchless_core::random::{Random, roughly_normal};
use sketchless_pictures::likeness::{Landmarks, Likeness, mesh};

use crate::shapes::{Strip, arc, evenly, joined, scaled, shifted};

/// A moustache or a beard, as its upper edge and its lower edge.
type FacialHair = [Stroke; 2];

#[derive(Default)]
pub struct DrawnAccessories {
    glasses: Option<Vec<Stroke>>,
    moustache: Option<FacialHair>,
    beard: Option<FacialHair>,
}

impl DrawnAccessories {
    /// What the photo seems to show already.
    pub fn own(likeness: &Likeness, random: &mut Random) -> Self {
        let shown = likeness
            .accessory_chances()
            .map(|chance| random.random::<f32>() < chance);
        Self::of(&likeness.landmarks, shown, random)
    }

    /// Now and then picks something that the photo does not show, to be added to it.
    pub fn added(likeness: &Likeness, random: &mut Random) -> Self {
        let accessories = &likeness.accessories;
        let glasses = accessories.glasses == 0.0 && random.random_bool(0.08);
        let is_shaven = accessories.moustache == 0.0 && likeness.hair.length.is_none();
        let (moustache, beard) = match random.random_range(0..100) {
            0..7 => (is_shaven, false),
            7..15 => (is_shaven, is_shaven),
            15..17 => (false, is_shaven),
            _ => (false, false),
        };
        Self::of(&likeness.landmarks, [glasses, moustache, beard], random)
    }

    fn of(face: &Landmarks, present: [bool; 3], random: &mut Random) -> Self {
        let [has_glasses, has_moustache, has_beard] = present;
        Self {
            glasses: has_glasses.then(|| glasses(face, random)),
            moustache: has_moustache.then(|| moustache(face, random)),
            beard: has_beard.then(|| beard(face, random)),
        }
    }

    /// Whether there are glasses, a moustache and a beard.
    pub fn present(&self) -> [bool; 3] {
        [
            self.glasses.is_some(),
            self.moustache.is_some(),
            self.beard.is_some(),
        ]
    }

    /// The glasses, the moustache and the beard.
    pub fn drawn(&self, random: &mut Random) -> [Vec<Stroke>; 3] {
        let mut draw = |part: &Option<FacialHair>, coarseness| match part {
            Some([upper, lower]) => bristles(Strip(upper, lower), coarseness, random),
            None => Vec::new(),
        };
        let glasses = self.glasses.clone().unwrap_or_default();
        [glasses, draw(&self.moustache, 0.5), draw(&self.beard, 1.0)]
    }

    /// `place` takes a point of the likeness to the photo, which runs from 0 to 1.
    pub fn paint(&self, photo: &mut RgbImage, place: impl Fn(Point) -> Point, random: &mut Random) {
        let side = photo.width() as f32;
        let to_pixel = |&at: &Point| place(at).map(|share| share * side);
        let in_pixels = |line: &Stroke| Stroke::from_iter(line.iter().map(to_pixel));
        let shade = 15.0 + 200.0 * random.random::<f32>().powi(3);
        let (warmth, thickness) = (random.random_range(0.0..0.3), random.random_range(0.6..3.5));
        for edges in self.beard.iter().chain(&self.moustache) {
            let [upper, lower] = edges.each_ref().map(in_pixels);
            let area = length(&lower) * distance(upper[upper.len() / 2], lower[lower.len() / 2]);
            for _ in 0..(area * thickness) as usize {
                let root =
                    Strip(&upper, &lower).at(random.random(), random.random_range(-0.1..1.0));
                let shade = shade + roughly_normal(random, 28.0);
                let colour = [1.0 + warmth, 1.0, 1.0 - warmth].map(|tint| shade * tint);
                dab(photo, root, colour, 0.9);
            }
        }
        let frame = random.random_range(10.0..90.0);
        let weight = random.random_range(0.12..0.7);
        for wire in self.glasses.iter().flatten() {
            for point in evenly(&in_pixels(wire), 0.4) {
                dab(photo, point, [frame; 3], weight);
            }
        }
    }
}

/// Shares a pixel's worth of paint among the four pixels about a point.
fn dab(photo: &mut RgbImage, [x, y]: Point, colour: [f32; 3], opacity: f32) {
    for [right, down] in [[0.0, 0.0], [1.0, 0.0], [0.0, 1.0], [1.0, 1.0]] {
        let [column, row] = [x - 0.5 + right, y - 0.5 + down].map(f32::floor);
        let share = (1.0 - (column + 0.5 - x).abs()) * (1.0 - (row + 0.5 - y).abs()) * opacity;
        if let Some(pixel) = photo.get_pixel_mut_checked(column as i32 as u32, row as i32 as u32) {
            for (shade, paint) in pixel.0.iter_mut().zip(colour) {
                *shade = (f32::from(*shade) * (1.0 - share) + paint * share + 0.5) as u8;
            }
        }
    }
}

fn glasses(face: &Landmarks, random: &mut Random) -> Vec<Stroke> {
    let eyes = [0, 1].map(|side| face.eye(side));
    let radius = distance(eyes[0], eyes[1]) * random.random_range(0.34..0.45);
    let squareness = match random.random() {
        true => 1.0,
        false => random.random_range(0.25..0.7),
    };
    let aspect = random.random_range(0.58..1.0);
    let rim = |[x, y]: Point| -> Stroke {
        let ring = arc([0.0; 2], [0.3; 2], [0.0, 1.0]).into_iter();
        ring.map(|point| point.map(|value| (value / 0.3).abs().powf(squareness).copysign(value)))
            .map(|[across, down]| [x + across * radius, y + 0.01 + down * radius * aspect])
            .collect()
    };
    let beside = |side: usize, out: f32| [eyes[side][0] + out * radius, -0.01];
    let bridge = vec![beside(0, 1.0), beside(1, -1.0)];
    let mut strokes = vec![rim(eyes[0]), rim(eyes[1]), bridge];
    if random.random_bool(0.7) {
        let arm = |side: usize, out: f32| vec![beside(side, out), face.at(mesh::TEMPLES[side])];
        strokes.extend([arm(0, -1.0), arm(1, 1.0)]);
    }
    strokes
}

fn moustache(face: &Landmarks, random: &mut Random) -> FacialHair {
    let (lip, nose) = (face.line(mesh::UPPER_LIP), face.at(mesh::UNDER_NOSE));
    let lower = scaled(&lip, lip[3], [random.random_range(1.0..1.4), 1.0]);
    let raised = shifted(&lower, [0.0, nose[1] - lip[3][1]]);
    [scaled(&raised, nose, [0.85, 1.0]), lower]
}

fn beard(face: &Landmarks, random: &mut Random) -> FacialHair {
    let jaw = face.line(mesh::JAW);
    let from = random.random_range(1..8);
    let (jaw, mouth) = (&jaw[from..jaw.len() - from], face.at(mesh::LOWER_LIP[3]));
    let reach = [0.98..1.08, 1.0..1.6].map(|range| random.random_range(range));
    let inner = [0.45..0.8, 0.1..0.55].map(|range| random.random_range(range));
    [inner, reach].map(|scale| scaled(jaw, mouth, scale))
}

fn bristles(strip: Strip, coarseness: f32, random: &mut Random) -> Vec<Stroke> {
    let spacing = coarseness * random.random_range(0.04..0.09);
    let outline = joined(strip.0, strip.1);
    match random.random_range(0..7) {
        0..=2 => vec![strip.zigzag(spacing, random)],
        3 => strip.hatching(spacing * 1.3, random),
        4 => vec![outline, strip.zigzag(spacing, random)],
        5 => [vec![outline], strip.hatching(spacing * 2.0, random)].concat(),
        _ => vec![outline],
    }
}
