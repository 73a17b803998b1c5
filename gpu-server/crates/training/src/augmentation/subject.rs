//! A photo with all that can be drawn from, as the default model trains on it.

use anyhow::Result;
use image::RgbImage;
use sketchless_core::drawing::Drawing;
use sketchless_core::geometry::{Bounds, distance};
use sketchless_faces::{
    Cutout, DetectedFace, Framed, PhotoFormat, Region, find_faces, mark_silhouette,
};
use sketchless_lines::likeness::Likeness;
use sketchless_lines::tracing;
use sketchless_pictures::sketch::Sketch;

use super::appearance::{PhotoReader, Reading};

/// How much is kept around a head, for a view that is tilted or zoomed out.
const MARGIN: f32 = 0.1;
/// Ink that spans less of the canvas than this was not drawn on the head guide.
const SMALL_INK: f32 = 0.5;

/// What training knows of one photo. All its drawings are in the whole photo's coordinates.
pub struct Subject {
    /// Where the canvas lies on the photo.
    pub canvas: Region,
    /// That of the head, which is levelled for the model.
    pub tilt: f32,
    pub likeness: Option<Likeness>,
    /// `None` for a model that has no meaning.
    pub reading: Option<Reading>,
    /// Sketches that were traced from pictures, with their strongest strokes first.
    pub sketches: Vec<Drawing>,
    /// Whether [`super::freehand`] found that the sketches share the photo's look but not its outline.
    pub is_freehand: bool,
    /// Pen drawings, with their strokes in the order in which people drew them.
    pub drawings: Vec<Drawing>,
    /// Empty where there is a face, unless there is nothing else to draw from.
    pub edges: Drawing,
}

/// The parts of a photo that training shows. At least one of the two is present.
pub struct Cutouts {
    pub whole: Option<Cutout>,
    pub head: Option<Cutout>,
}

/// What people have made of one photo.
#[derive(Default)]
pub struct HandDrawn {
    pub sketches: Vec<Sketch>,
    /// Pen drawings, in the canvas's coordinates.
    pub drawings: Vec<Drawing>,
}

impl Subject {
    /// `keeps_whole` is for a model that should find the whole photo too, and not only the head.
    pub fn of(
        photo: &RgbImage,
        face: Option<DetectedFace>,
        hand_drawn: HandDrawn,
        photo_format: PhotoFormat,
        keeps_whole: bool,
        reader: Option<&PhotoReader>,
    ) -> Result<(Self, Cutouts)> {
        let canvas = face.map_or(Region::WHOLE, |face| face.head());
        let likeness = face.and_then(|face| Likeness::of(photo, &face));
        let keeps_whole = keeps_whole || face.is_none();
        let mut edges = Drawing::default();
        if likeness.is_none() && hand_drawn.sketches.is_empty() && hand_drawn.drawings.is_empty() {
            edges = if keeps_whole {
                tracing::trace_photo(photo)?
            } else {
                let head = canvas.cut(photo, 0.0, 256).square(256);
                on_photo(tracing::trace_photo(&head)?, canvas)
            };
        }
        if face.is_none() && edges.is_empty() {
            edges = tracing::trace_photo(photo).unwrap_or_default();
        }
        let cut = |region: Region, margin: f32| {
            // Larger than the network takes, so that a zoomed view stays sharp.
            let mut cutout = region.cut(photo, margin, photo_format.side as u32 * 5 / 4);
            if photo_format.silhouette {
                mark_silhouette(&mut cutout.picture);
            }
            cutout
        };
        let (level, tilt) = face.map_or((canvas, 0.0), |face| face.levelled_head(photo));
        let cutouts = Cutouts {
            whole: keeps_whole.then(|| cut(Region::WHOLE, 0.0)),
            head: face.map(|_| cut(level, MARGIN)),
        };
        let place_sketch = |sketch: Sketch| match face {
            Some(face) => over_head(sketch, face.head()),
            None => sketch.traced,
        };
        let place_drawing = |drawing| on_photo(on_guide(drawing), canvas);
        let framed = || {
            face.map_or_else(
                || Framed::whole(photo.clone()),
                |face| Framed::head(photo, &face),
            )
        };
        let subject = Self {
            tilt,
            reading: reader.map(|reader| reader.read(framed())).transpose()?,
            sketches: hand_drawn.sketches.into_iter().map(place_sketch).collect(),
            drawings: hand_drawn.drawings.into_iter().map(place_drawing).collect(),
            is_freehand: false,
            canvas,
            likeness,
            edges,
        };
        Ok((subject, cutouts))
    }
}

fn on_photo(mut drawing: Drawing, canvas: Region) -> Drawing {
    drawing.map_points(|point| canvas.to_photo(point));
    drawing
}

fn on_guide(mut drawing: Drawing) -> Drawing {
    let ink = Bounds::around(drawing.points());
    if ink.longer_side() < SMALL_INK {
        let scale = 0.8 / ink.longer_side().max(0.1);
        drawing.map_points(|point| {
            [0, 1].map(|axis| 0.5 + (point[axis] - ink.centre()[axis]) * scale)
        });
    }
    drawing
}

/// A sketch that was not traced over its photo is moved onto the head, or most of it would be cropped.
fn over_head(Sketch { page, mut traced }: Sketch, head: Region) -> Drawing {
    let ink = Bounds::around(traced.points());
    let faces = find_faces(&image::buffer::ConvertBuffer::convert(&page.0));
    let is_on_head = |drawn: Region| {
        distance(drawn.centre, head.centre) < head.side * 0.15
            && (drawn.side / head.side).ln().abs() < 0.3
    };
    let drawn = match faces.first().map(DetectedFace::head) {
        Some(drawn) if is_on_head(drawn) => return traced,
        Some(drawn) => drawn,
        // A tracing of a portrait holds its head, and not very much more.
        None if ink.contains(head.centre)
            && (0.5..2.0).contains(&(ink.longer_side() / head.side)) =>
        {
            return traced;
        }
        None => Region {
            centre: ink.centre(),
            side: ink.longer_side().max(0.05) / 0.85,
        },
    };
    traced.map_points(|point| head.to_photo(drawn.to_region(point)));
    traced
}

#[cfg(test)]
mod tests {
    use image::{Rgb, imageops};

    use super::*;
    use sketchless_pictures::sketch::Page;
    use sketchless_portraits::SamplePortrait;

    #[test]
    fn a_sketch_is_moved_onto_a_head_that_lies_elsewhere_and_a_tracing_is_left() {
        let portrait = SamplePortrait::new(1, 0);
        let sketch = || Sketch {
            page: Page::inked(&portrait.drawing()),
            traced: portrait.drawing(),
        };
        let head = |photo: &RgbImage| find_faces(photo)[0].head();
        let placed = over_head(sketch(), head(&portrait.photo()));
        assert_eq!(placed, portrait.drawing());

        let mut wide = RgbImage::from_pixel(1152, 1152, Rgb([200; 3]));
        imageops::replace(&mut wide, &portrait.photo(), 768, 0);
        let ink = Bounds::around(over_head(sketch(), head(&wide)).points());
        let offset = distance(ink.centre(), [5.0 / 6.0, 1.0 / 6.0]);
        assert!(offset < 0.06 && ink.longer_side() < 0.4, "{ink:?}");
    }
}
