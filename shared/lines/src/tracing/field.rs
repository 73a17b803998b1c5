//! Finds the pixels that lines run through: the middle of a pencil line, or an edge in a photo.

use image::{GrayImage, ImageBuffer, Luma, imageops};
use sketchless_core::geometry::Point;

#[derive(Clone, Copy, Default)]
pub struct LinePixel {
    /// 0 away from a line's middle.
    pub strength: f32,
    /// The line's direction, of unit length.
    pub along: Point,
}

pub struct LineField {
    pub width: usize,
    /// Row by row. The outermost pixels are on no line, so one that is has all eight neighbours.
    pub pixels: Vec<LinePixel>,
}

/// Brightness from 0 to 1, at an offset from some pixel.
type Around<'a> = &'a dyn Fn(isize, isize) -> f32;

/// Strength is the curvature of brightness across the line.
pub fn dark_lines(sketch: &GrayImage) -> LineField {
    // Wide enough to merge hatching into one line, and to keep an eye's two lids apart.
    const BLUR: f32 = 1.5;
    crests(sketch, BLUR, |at| {
        let xx = at(-1, 0) - 2.0 * at(0, 0) + at(1, 0);
        let yy = at(0, -1) - 2.0 * at(0, 0) + at(0, 1);
        let xy = (at(1, 1) + at(-1, -1) - at(-1, 1) - at(1, -1)) / 4.0;
        // The Hessian's larger eigenvalue, and the direction at right angles to its eigenvector.
        let (sin, cos) = ((2.0 * xy).atan2(xx - yy) / 2.0).sin_cos();
        LinePixel {
            strength: (xx + yy) / 2.0 + ((xx - yy) / 2.0).hypot(xy),
            along: [-sin, cos],
        }
    })
}

/// Strength grows with the slope of brightness, but slowly, so that a collar's hard contrast does
/// not drown out a face.
pub fn edges(photo: &GrayImage, blur: f32) -> LineField {
    crests(photo, blur, |at| {
        let (x, y) = (at(1, 0) - at(-1, 0), at(0, 1) - at(0, -1));
        let slope = x.hypot(y).max(f32::MIN_POSITIVE);
        LinePixel {
            strength: slope / (1.0 + 6.0 * slope),
            along: [-y / slope, x / slope],
        }
    })
}

/// Measures every pixel, and keeps those that are stronger than their neighbours across the line.
fn crests(picture: &GrayImage, blur: f32, measure: impl Fn(Around) -> LinePixel) -> LineField {
    let (width, height) = (picture.width() as usize, picture.height() as usize);
    let brightness = ImageBuffer::from_fn(picture.width(), picture.height(), |x, y| {
        Luma([f32::from(picture[(x, y)][0]) / 255.0])
    });
    let smooth = imageops::blur(&brightness, blur).into_raw();
    let inner = || {
        (1..height.saturating_sub(1))
            .flat_map(|y| (1..width.saturating_sub(1)).map(move |x| y * width + x))
    };
    let offset = |at: usize, dx: isize, dy: isize| at.wrapping_add_signed(dy * width as isize + dx);

    let mut measured = vec![LinePixel::default(); width * height];
    for at in inner() {
        measured[at] = measure(&|dx, dy| smooth[offset(at, dx, dy)]);
    }
    let mut pixels = vec![LinePixel::default(); width * height];
    for at in inner() {
        let LinePixel { strength, along } = measured[at];
        let [dx, dy] = [along[1], -along[0]].map(|part| part.round() as isize);
        let [one, other] = [offset(at, dx, dy), offset(at, -dx, -dy)];
        // Of two equal neighbours, exactly one is kept.
        if strength >= measured[one.min(other)].strength
            && strength > measured[one.max(other)].strength
        {
            pixels[at] = measured[at];
        }
    }
    LineField { width, pixels }
}
