//! What the page is told.

use serde::Serialize;
use sketchless_shared::protocol::{GallerySummary, Match};
use sketchless_shared::steering::Steering;
use wasm_bindgen::prelude::*;

use crate::prepass::PrepassKind;

#[wasm_bindgen(typescript_custom_section)]
const TYPES: &str = r#"
export interface GalleryPhoto { photo: string; thumbnail: string }
export interface FaceName { photo: string; face: number }
export interface Match extends GalleryPhoto, FaceName { score: number }
export interface Steering { more?: FaceName[]; less?: FaceName[] }
export type Prepass = "webgpu" | "cpu" | "server";
export type SketchpadEvent =
  | { type: "offline" }
  | { type: "outdated" }
  | { type: "indexing"; done: number; total: number }
  | { type: "gallery"; photos: number; sample: boolean; heads: boolean; preview: GalleryPhoto[] }
  | { type: "prepass"; prepass: Prepass }
  | { type: "drawing"; revision: number; empty: boolean; canUndo: boolean; steering: Steering }
  | { type: "matches"; revision: number; matches: Match[]; embedding: number[]; prepass: Prepass }
  | { type: "error"; message: string };
"#;

#[derive(Serialize)]
#[serde(
    tag = "type",
    rename_all = "lowercase",
    rename_all_fields = "camelCase"
)]
pub enum Event {
    /// The connection is lost, and will be tried again.
    Offline,
    /// The server speaks another version of the protocol.
    Outdated,
    Indexing {
        done: usize,
        total: usize,
    },
    Gallery(GallerySummary),
    /// Which pre-pass is in use from now on.
    Prepass {
        prepass: PrepassKind,
    },
    Drawing {
        /// Rises with every change.
        revision: u32,
        empty: bool,
        can_undo: bool,
        steering: Steering,
    },
    Matches {
        matches: Vec<Match>,
        embedding: Vec<f32>,
        /// Which pre-pass made the frame.
        prepass: PrepassKind,
        /// That of the drawing in the frame.
        revision: u32,
    },
    Error {
        message: String,
    },
}

pub struct Page(pub js_sys::Function);

impl Page {
    pub fn tell(&self, event: Event) {
        let told = serde_wasm_bindgen::to_value(&event)
            .map_err(JsValue::from)
            .and_then(|event| self.0.call1(&JsValue::NULL, &event));
        if let Err(error) = told {
            web_sys::console::error_1(&error);
        }
    }
}
