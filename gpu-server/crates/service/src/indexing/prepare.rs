//! From a photo to its faces' thumbnails and embeddings.

use anyhow::Result;
use sketchless_engine::Engine;
use sketchless_faces::{Framing, PhotoFormat};
use sketchless_pictures::photo::Decoded;
use sketchless_store::{PreparedFace, PreparedPhoto};

/// Call it from outside rayon's global pool, which the engine may need.
pub fn prepare(photo: Decoded, engine: &Engine) -> Result<PreparedPhoto> {
    let photo_format = PhotoFormat::of(engine.input(), engine.framing());
    let (fingerprint, framed) = photo.fingerprint_and_frame(engine.framing());
    let (mut shown, mut pixels) = (Vec::new(), Vec::new());
    for (number, framed) in (0..).zip(framed) {
        shown.push(framed.listed(number)?);
        pixels.push(framed.pixels(photo_format));
    }
    let faces = shown.into_iter().zip(engine.embed_photos(pixels)?);
    let faces = faces.map(|((face, jpeg), embedding)| PreparedFace {
        face,
        jpeg,
        embedding,
    });
    Ok(PreparedPhoto {
        faces: faces.collect(),
        is_faceless: engine.framing() == Framing::Face && fingerprint.heads.is_empty(),
        fingerprint,
    })
}
