//! Makes a fresh training sample of a pair each time it is used.

use image::{Rgb, RgbImage, imageops};
use rand::RngExt;
use sketchless_shared::drawing::Drawing;
use sketchless_shared::geometry::{Point, rotated};
use sketchless_shared::model::PhotoPixels;

use super::Random;
use super::hand::{self, Habit, Warp, bell};
use crate::photo::PADDING;

const FREEHAND_SHARE: f64 = 0.55;
const HEAD_ONLY_SHARE: f64 = 0.3;
const FINISHED_SHARE: f64 = 0.12;

/// A changed photo of `side` pixels, and the start of a drawing of that changed photo.
/// `photo` is square, and `traced` lies over it with its strongest strokes first.
pub fn sample(
    photo: &RgbImage,
    traced: &Drawing,
    side: usize,
    random: &mut Random,
) -> (PhotoPixels, Drawing) {
    let view = View::new(random);
    let mut pixels = view.of_photo(photo, side as u32);
    recolour(&mut pixels, random);

    let drawing = redraw(traced, |drawing| view.of_drawing(drawing), random);
    let share = if random.random_bool(FINISHED_SHARE) {
        1.0
    } else {
        random.random_range(0.015..1.0)
    };
    (PhotoPixels(pixels.into_raw()), drawing.prefix(share))
}

/// How someone might draw a traced sketch with a pen, whether over the photo or freehand.
/// `place` makes the change that the photo has had.
pub fn redraw(traced: &Drawing, place: impl FnOnce(&mut Drawing), random: &mut Random) -> Drawing {
    let mut drawing = traced.clone();
    let freehand = random.random_bool(FREEHAND_SHARE);
    let lines = if freehand {
        random.random_range(18..60)
    } else {
        random.random_range(40..200)
    };
    hand::leave_out_faint_lines(&mut drawing, lines, random);
    place(&mut drawing);
    if freehand {
        if random.random_bool(HEAD_ONLY_SHARE) {
            hand::leave_out_shoulders(&mut drawing, random.random_range(0.68..0.9));
        }
        hand::draw_freehand(&mut drawing, random);
    } else {
        hand::slip_strokes(&mut drawing, random.random_range(0.0..0.004), random);
    }
    Habit::any(random).reorder(&mut drawing, random);
    drawing
}

/// A flip, zoom, tilt and bend that a photo and its drawing share, which makes a new face of them.
struct View {
    scale: Point,
    tilt: f32,
    shift: Point,
    warp: Warp,
    /// The width of the bar on each side, as padding leaves beside a tall photo.
    bar: f32,
}

impl View {
    fn new(random: &mut Random) -> Self {
        let zoom = random.random_range(0.8..1.18);
        let stretch = 1.0 + bell(random, 0.04);
        let flip = if random.random() { -1.0 } else { 1.0 };
        Self {
            scale: [zoom * stretch * flip, zoom / stretch],
            tilt: bell(random, 0.06),
            shift: [0, 1].map(|_| bell(random, 0.03)),
            warp: Warp::new(0.01, random),
            bar: if random.random_bool(0.3) {
                random.random_range(0.05..0.16)
            } else {
                0.0
            },
        }
    }

    /// Where in the original a point of the view comes from.
    fn source(&self, point: Point) -> Point {
        let bent = self.warp.apply(point);
        let upright = rotated(
            [0, 1].map(|axis| bent[axis] - 0.5 - self.shift[axis]),
            -self.tilt,
        );
        [0, 1].map(|axis| 0.5 + upright[axis] / self.scale[axis])
    }

    /// The inverse of [`Self::source`].
    fn target(&self, point: Point) -> Point {
        let tilted = rotated(
            [0, 1].map(|axis| (point[axis] - 0.5) * self.scale[axis]),
            self.tilt,
        );
        let bent = [0, 1].map(|axis| 0.5 + self.shift[axis] + tilted[axis]);
        // The warp is gentle, so two rounds of correction undo it.
        (0..2).fold(bent, |guess, _| {
            let landed = self.warp.apply(guess);
            [0, 1].map(|axis| guess[axis] + bent[axis] - landed[axis])
        })
    }

    fn shows(&self, [x, y]: Point) -> bool {
        (self.bar..=1.0 - self.bar).contains(&x) && (0.0..=1.0).contains(&y)
    }

    fn of_photo(&self, photo: &RgbImage, side: u32) -> RgbImage {
        RgbImage::from_fn(side, side, |x, y| {
            let point = [x, y].map(|value| (value as f32 + 0.5) / side as f32);
            // The edge is drawn out, since a visible border would give the change away.
            let [u, v] = self.source(point).map(|value| value.clamp(0.0, 1.0));
            imageops::sample_bilinear(photo, u, v)
                .filter(|_| self.shows(point))
                .unwrap_or(PADDING)
        })
    }

    fn of_drawing(&self, drawing: &mut Drawing) {
        drawing.map_points(|point| self.target(point));
        drawing.keep_where(|point| self.shows(point));
    }
}

fn recolour(photo: &mut RgbImage, random: &mut Random) {
    let grey = random.random_bool(0.35);
    let saturation = if grey {
        0.0
    } else {
        random.random_range(0.5..1.3)
    };
    let (contrast, brightness) = (random.random_range(0.7..1.25), bell(random, 18.0));
    let tint = [0; 3].map(|_| if grey { 0.0 } else { bell(random, 7.0) });
    for pixel in photo.pixels_mut().filter(|pixel| **pixel != PADDING) {
        let colour = pixel.0.map(f32::from);
        let luma = 0.3 * colour[0] + 0.59 * colour[1] + 0.11 * colour[2];
        *pixel = Rgb([0, 1, 2].map(|channel| {
            let value = luma + (colour[channel] - luma) * saturation;
            (128.0 + (value - 128.0) * contrast + brightness + tint[channel]) as u8
        }));
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::data::random;

    #[test]
    fn a_drawing_stays_over_its_photo_in_every_view() {
        let spot = RgbImage::from_fn(100, 100, |x, y| {
            Rgb([255 * u8::from(x.abs_diff(35) < 3 && y.abs_diff(60) < 3); 3])
        });
        for stream in 0..30 {
            let view = View::new(&mut random(0, stream));
            let mut dot = Drawing {
                strokes: vec![vec![[0.355, 0.605]]],
            };
            view.of_drawing(&mut dot);
            let [x, y] = dot.strokes[0][0].map(|value| (value * 100.0) as u32);
            assert_eq!(view.of_photo(&spot, 100)[(x, y)][0], 255, "view {stream}");
        }
    }
}
