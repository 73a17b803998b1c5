//! An upright picture of a head and shoulders, to take measurements on.

use image::{GrayImage, Rgb, RgbImage, imageops};
use sketchless_core::drawing::Drawing;
use sketchless_core::geometry::Point;
use sketchless_faces::silhouette;

use super::landmarks::Landmarks;

/// The picture's side in pixels. `SPAN` is the same side in face heights.
pub const SIDE: u32 = 256;
const SPAN: f32 = 2.5;
const TOP: f32 = -1.05;
/// About one pixel of the picture, in face heights.
pub const STEP: f32 = 0.01;

pub struct HeadPicture {
    corner: Point,
    colours: RgbImage,
    grey: GrayImage,
    person: GrayImage,
}

/// Makes a square picture by asking `colour` for each pixel, at points from 0 to 1.
pub fn picture(side: u32, colour: impl Fn(Point) -> [f32; 3]) -> RgbImage {
    RgbImage::from_fn(side, side, |x, y| {
        let point = [x, y].map(|pixel| (pixel as f32 + 0.5) / side as f32);
        Rgb(colour(point).map(|shade| (shade + 0.5) as u8))
    })
}

impl HeadPicture {
    pub fn new(landmarks: &Landmarks, colour: impl Fn(Point) -> [f32; 3]) -> Self {
        let corner = [landmarks.middle() - SPAN / 2.0, TOP];
        let colours = picture(SIDE, |[x, y]| {
            colour([corner[0] + x * SPAN, corner[1] + y * SPAN])
        });
        Self {
            corner,
            grey: imageops::grayscale(&colours),
            person: silhouette(&colours),
            colours,
        }
    }

    fn pixel(&self, point: Point) -> Option<(u32, u32)> {
        let [x, y] = [0, 1].map(|axis| (point[axis] - self.corner[axis]) / SPAN);
        let pixel = |share: f32| (share * SIDE as f32) as u32;
        ((0.0..1.0).contains(&x) && (0.0..1.0).contains(&y)).then(|| (pixel(x), pixel(y)))
    }

    /// From 0, black, to 1.
    pub fn shade(&self, point: Point) -> f32 {
        let shade = self.pixel(point).map(|pixel| self.grey[pixel][0]);
        f32::from(shade.unwrap_or_default()) / 255.0
    }

    /// How much redder than blue, which tells skin from grey hair.
    pub fn warmth(&self, point: Point) -> f32 {
        let colour = self.pixel(point).map(|pixel| self.colours[pixel].0);
        let [red, _, blue] = colour.unwrap_or_default().map(f32::from);
        (red - blue) / 255.0
    }

    /// How much the shade changes from pixel to pixel.
    pub fn roughness(&self, [x, y]: Point) -> f32 {
        let beside = [[x - STEP, y], [x + STEP, y], [x, y - STEP], [x, y + STEP]];
        let [left, right, up, down] = beside.map(|point| self.shade(point));
        (right - left).hypot(down - up)
    }

    pub fn is_person(&self, point: Point) -> bool {
        (self.pixel(point)).is_some_and(|pixel| self.person[pixel][0] > 127)
    }

    /// A faded or painted picture can leave half of a head out of the silhouette, or put a wall in.
    pub fn shows_a_head(&self, face: &Landmarks) -> bool {
        let around = |radii: Point| {
            (-4..=4i8)
                .filter(move |&step| {
                    let (sin, cos) = (f32::from(step) * 0.35).sin_cos();
                    self.is_person([face.middle() + radii[0] * sin, -radii[1] * cos])
                })
                .count()
        };
        around([face.half_width() * 0.8, 0.33]) >= 8 && around([1.05, 1.0]) <= 1
    }

    /// The shades that all but a few of the picture's pixels lie between.
    pub fn range(&self) -> [f32; 2] {
        let mut shades: Vec<_> = self.grey.iter().copied().step_by(7).collect();
        shades.sort_unstable();
        [2, 98].map(|percent| f32::from(shades[shades.len() * percent / 100]) / 255.0)
    }

    /// What `trace` finds within the silhouette, without the silhouette itself.
    pub fn lines(&self, trace: fn(&GrayImage) -> Option<Drawing>) -> Drawing {
        let mut lines = trace(&self.grey).unwrap_or_default();
        lines.map_points(|point| [0, 1].map(|axis| self.corner[axis] + point[axis] * SPAN));
        lines.keep_where(|[x, y]| {
            let around = [[x - 0.04, y], [x + 0.04, y], [x, y - 0.04]];
            around.into_iter().all(|point| self.is_person(point))
        });
        lines
    }
}

pub fn mean(values: impl IntoIterator<Item = f32>) -> f32 {
    let (sum, count) =
        (values.into_iter()).fold((0.0, 0.0), |(sum, count), value| (sum + value, count + 1.0));
    sum / f32::max(count, 1.0)
}

/// 0 up to `from`, and 1 from `to` on.
pub fn ramp(value: f32, [from, to]: [f32; 2]) -> f32 {
    ((value - from) / (to - from)).clamp(0.0, 1.0)
}
