//! What the page is told.

use serde::Serialize;
use sketchless_core::protocol::{Choice, ErrorBody, FaceName, GallerySummary, Match};
use wasm_bindgen::prelude::*;

use crate::prepass::PrepassKind;

#[wasm_bindgen(typescript_custom_section)]
const TYPES: &str = r#"
import type { Choice, ErrorBody, FaceName, GallerySummary, Match, Query } from "./api.js";
export interface Socket extends EventTarget { send(message: string | Uint8Array<ArrayBuffer>): void; close(): void }
export type Prepass = "webgpu" | "cpu" | "server";
export interface GalleryEvent extends GallerySummary { type: "gallery" }
export interface DrawingEvent {
  type: "drawing"; revision: number; strokes: number; empty: boolean; full: boolean; penDown: boolean;
  words: string; hasNothingToSearch: boolean; canUndo: boolean; canRedo: boolean; edits: number;
  rounds: Choice[]; isLastRound: boolean; begunFor?: FaceName;
}
export interface AnswerEvent {
  type: "answer"; revision: number; strokes: number; matches: Match[]; embedding: number[];
  ignoredWords: string[]; rank?: number; prepass: Prepass;
}
export type SketchpadEvent =
  | { type: "offline" }
  | { type: "outdated" }
  | { type: "indexing"; done: number; total: number }
  | { type: "prepass"; prepass: Prepass }
  | ({ type: "error" } & ErrorBody)
  | GalleryEvent
  | DrawingEvent
  | AnswerEvent;
"#;

#[derive(Serialize)]
#[serde(
    tag = "type",
    rename_all = "lowercase",
    rename_all_fields = "camelCase"
)]
pub enum Event {
    /// The connection is lost or was refused, and will be tried again.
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
        /// Rises with every change that the person makes.
        edits: u32,
        strokes: usize,
        /// Whether there is no ink.
        empty: bool,
        words: String,
        has_nothing_to_search: bool,
        /// Whether it takes no more ink.
        full: bool,
        pen_down: bool,
        can_undo: bool,
        can_redo: bool,
        rounds: Vec<Choice>,
        /// Whether a search can take no more of them.
        is_last_round: bool,
        begun_for: Option<FaceName>,
    },
    Answer {
        matches: Vec<Match>,
        embedding: Vec<f32>,
        ignored_words: Vec<String>,
        rank: Option<usize>,
        /// Which pre-pass made the frame.
        prepass: PrepassKind,
        /// `revision` and `strokes` describe the drawing that was searched with.
        revision: u32,
        strokes: usize,
    },
    Error(ErrorBody),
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
