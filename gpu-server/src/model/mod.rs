//! A model of any kind: on disk, on a device, and what it is shown of a drawing.

mod features;
mod folder;
pub mod hub;
mod network;
mod replay;

pub use features::{CachedBackbone, FeatureCache, Features};
pub use folder::{CARD_FILE, Choice, PLAIN_HOG, StoredModel, WEIGHTS_FILE, write_whole};
pub use network::{ByHead, Layers, Network, extend_heads};
pub use replay::{Moment, Replay};
