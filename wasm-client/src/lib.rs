//! The browser client: pen input, painting, the pre-pass and the stream.

mod editor;
mod events;
mod history;
mod input;
mod painter;
mod palm;
mod pen;
mod prepass;
mod socket;
mod stream;

use std::cell::RefCell;
use std::rc::Rc;

use futures_channel::mpsc;
use gloo_events::EventListener;
use sketchless_core::InputError;
use sketchless_core::ink::Ink;
use sketchless_core::protocol::Query;
use wasm_bindgen::prelude::*;
use web_sys::HtmlCanvasElement;

use editor::{Editor, Tool};
use events::Page;
use input::Input;
use painter::Painter;
use stream::Stream;

/// A canvas to draw on, which searches as it is drawn on. Freeing it frees its socket and its GPU.
#[wasm_bindgen]
pub struct Sketchpad {
    editor: Rc<RefCell<Editor>>,
    inputs: mpsc::UnboundedSender<Input>,
    _pen: Vec<EventListener>,
}

#[wasm_bindgen]
impl Sketchpad {
    /// `canvas` must be square. Its CSS `color` is that of the ink.
    #[wasm_bindgen(constructor)]
    pub fn new(
        canvas: HtmlCanvasElement,
        #[wasm_bindgen(js_name = onEvent, unchecked_param_type = "(event: SketchpadEvent) => void")]
        on_event: js_sys::Function,
    ) -> Result<Sketchpad, JsValue> {
        let (inputs, inbox) = mpsc::unbounded();
        let editor = Editor::new(Painter::new(canvas.clone())?, inputs.clone());
        let editor = Rc::new(RefCell::new(editor));
        let stream = Stream::new(editor.clone(), Page(on_event), inputs.clone());
        wasm_bindgen_futures::spawn_local(stream.run(inbox));
        Ok(Self {
            _pen: pen::listen(&canvas, &editor),
            editor,
            inputs,
        })
    }

    /// Opens a socket to the backend in place of any other, and opens another whenever it closes.
    pub fn connect(
        &self,
        #[wasm_bindgen(unchecked_param_type = "() => Socket")] open: js_sys::Function,
    ) {
        let _ = self.inputs.unbounded_send(Input::Opener(open));
    }

    /// Repaints the ink if the canvas's size on the screen, or its colour, has changed.
    pub fn refit(&self) {
        self.editor.borrow_mut().refit();
    }

    #[wasm_bindgen(js_name = useEraser)]
    pub fn use_eraser(&self, erases: bool) {
        self.editor.borrow_mut().tool = if erases { Tool::Eraser } else { Tool::Pen };
    }

    /// Takes back the last stroke, erasing, change of words, round, clearing or loading.
    pub fn undo(&self) {
        self.editor.borrow_mut().undo();
    }

    pub fn redo(&self) {
        self.editor.borrow_mut().redo();
    }

    /// Clears the ink, the words and the rounds.
    pub fn clear(&self) {
        self.editor.borrow_mut().clear();
    }

    /// Puts a drawing, given as JSON, in place of the one on the canvas.
    /// The `cause` of an error is its code in the API.
    pub fn load(&self, drawing: &str) -> Result<(), js_sys::Error> {
        let with_code = |why: InputError| {
            let error = js_sys::Error::new(&why.to_string());
            error.set_cause(&why.code().into());
            error
        };
        self.editor
            .borrow_mut()
            .load(Ink::from_json(drawing).map_err(with_code)?);
        Ok(())
    }

    pub fn words(&self) -> String {
        self.editor.borrow().state.words.clone()
    }

    /// A run of typed changes is one step to undo.
    #[wasm_bindgen(js_name = setWords)]
    pub fn set_words(
        &self,
        words: String,
        #[wasm_bindgen(js_name = isTyped)] is_typed: bool,
    ) -> Result<(), JsError> {
        let query = Query {
            words,
            ..Query::default()
        }
        .checked()?;
        self.editor.borrow_mut().set_words(query.words, is_typed);
        Ok(())
    }

    /// Leaves nothing to undo or redo. The arguments are those of the drawing's last event.
    #[wasm_bindgen(js_name = forgetHistory)]
    pub fn forget_history(
        &self,
        strokes: usize,
        #[wasm_bindgen(js_name = begunFor, unchecked_param_type = "FaceName | undefined")]
        begun_for: JsValue,
    ) {
        let begun_for = serde_wasm_bindgen::from_value(begun_for).unwrap_or_default();
        self.editor.borrow_mut().forget_history(strokes, begun_for);
    }

    /// As JSON, with times and pressures.
    pub fn drawing(&self) -> String {
        self.editor.borrow().state.ink.to_json()
    }

    pub fn svg(&self) -> String {
        self.editor.borrow().state.ink.to_svg()
    }

    /// Paints the part between two shares of the drawing over a whole square canvas.
    pub fn paint(&self, canvas: HtmlCanvasElement, from: f64, to: f64) -> Result<(), JsValue> {
        let ink = &self.editor.borrow().state.ink;
        let [from, to] = [from, to].map(|share| (share * ink.sample_count() as f64) as usize);
        Painter::new(canvas)?.paint(ink.pieces().take(to).skip(from));
        Ok(())
    }

    /// Replaces the rounds of choosing, as one step to undo.
    #[wasm_bindgen(js_name = setRounds)]
    pub fn set_rounds(
        &self,
        #[wasm_bindgen(unchecked_param_type = "Choice[]")] rounds: JsValue,
    ) -> Result<(), JsError> {
        let rounds = serde_wasm_bindgen::from_value(rounds)?;
        self.editor.borrow_mut().set_rounds(rounds);
        Ok(())
    }

    /// Sets what each search asks for, and searches again.
    #[wasm_bindgen(js_name = setQuery)]
    pub fn set_query(
        &self,
        #[wasm_bindgen(unchecked_param_type = "Query")] query: JsValue,
    ) -> Result<(), JsError> {
        let query = serde_wasm_bindgen::from_value(query)?;
        self.editor.borrow_mut().set_query(query);
        Ok(())
    }
}

impl Drop for Sketchpad {
    fn drop(&mut self) {
        let _ = self.inputs.unbounded_send(Input::Stop);
    }
}

/// The drawing, as JSON, in a PNG or an SVG that a canvas has saved.
#[wasm_bindgen(js_name = savedStrokes)]
pub fn saved_strokes(file: &[u8]) -> Option<String> {
    Ink::of_saved_file(file).map(|ink| ink.to_json())
}

#[wasm_bindgen(js_name = pngWithStrokes)]
pub fn png_with_strokes(png: &[u8], drawing: &str) -> Result<Vec<u8>, JsError> {
    Ok(Ink::from_json(drawing)?.added_to_png(png))
}
