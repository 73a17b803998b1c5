//! A lesson's search, for a worker in the browser. Every answer is the JSON that a server would send.

use serde::Serialize;
use sketchless_core::protocol::FaceName;
use sketchless_core::search::Naming;
use sketchless_lesson::LessonSearch;
use wasm_bindgen::prelude::*;

#[wasm_bindgen]
pub struct Search(LessonSearch);

#[wasm_bindgen]
impl Search {
    #[wasm_bindgen(constructor)]
    pub fn new(model: &str, photos: &str) -> Result<Search, JsError> {
        let search = LessonSearch::new(model, photos);
        search
            .map(Self)
            .map_err(|error| JsError::new(&error.to_string()))
    }

    pub fn hello(&self) -> String {
        json(self.0.hello())
    }

    pub fn gallery(&self) -> String {
        json(self.0.summary())
    }

    #[wasm_bindgen(js_name = answerText)]
    pub fn answer_text(&self, message: &str) -> String {
        json(self.0.answer_text(message))
    }

    #[wasm_bindgen(js_name = answerFrame)]
    pub fn answer_frame(&self, message: &[u8]) -> String {
        json(self.0.answer_frame(message))
    }

    /// Gives `null` if the lesson has no such face.
    pub fn portrait(&self, photo: String, face: usize) -> String {
        json(
            self.0
                .snapshot
                .portrait(&FaceName { photo, face }, Naming::Ids)
                .ok(),
        )
    }

    #[wasm_bindgen(js_name = anyPortrait)]
    pub fn any_portrait(&self, random: usize, not: &str) -> String {
        json(self.0.snapshot.any_portrait(random, not, Naming::Ids).ok())
    }

    pub fn map(&self) -> String {
        json(self.0.snapshot.map())
    }
}

fn json(value: impl Serialize) -> String {
    serde_json::to_string(&value).expect("texts and numbers can be written")
}
