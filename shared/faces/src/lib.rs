//! Finds, measures and frames the heads in decoded pixels, with Google's MediaPipe networks.

pub mod networks;

mod detector;
mod framing;
mod layers;
mod measuring;
mod pixels;
mod region;

pub use detector::{DetectedFace, find_faces};
pub use framing::{Framed, Framing, PhotoFormat, WORKING_SIDE, centred, framing_version};
pub use measuring::{MESH_SIDE, SILHOUETTE_CHANNEL, landmarks, mark_silhouette, silhouette};
pub use pixels::{jpeg_of, on_white, thumbnail};
pub use region::{Cutout, PADDING, Region};
