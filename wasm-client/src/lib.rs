//! The browser client: pen input, painting, the pre-pass and the stream.

mod events;
mod pad;
mod paper;
mod pen;
mod prepass;
mod socket;
mod stream;

use std::cell::RefCell;
use std::rc::Rc;

use futures_channel::mpsc;
use gloo_events::EventListener;
use sketchless_shared::drawing::Drawing;
use sketchless_shared::steering::FaceName;
use wasm_bindgen::prelude::*;
use web_sys::{HtmlCanvasElement, ResizeObserver};

use events::Page;
use pad::Pad;
use paper::Paper;
use stream::{Input, Stream};

/// A canvas to draw on, which searches as it is drawn on.
#[wasm_bindgen]
pub struct Sketchpad {
    pad: Rc<RefCell<Pad>>,
    inputs: mpsc::UnboundedSender<Input>,
    resizing: ResizeObserver,
    _on_resize: Closure<dyn Fn()>,
    _pen: Vec<EventListener>,
}

#[wasm_bindgen]
impl Sketchpad {
    /// `canvas` must be square. `streamUrl` is that of the server's WebSocket.
    #[wasm_bindgen(constructor)]
    pub fn new(
        canvas: HtmlCanvasElement,
        #[wasm_bindgen(js_name = streamUrl)] stream_url: String,
        #[wasm_bindgen(js_name = onEvent, unchecked_param_type = "(event: SketchpadEvent) => void")]
        on_event: js_sys::Function,
    ) -> Result<Sketchpad, JsValue> {
        let (inputs, inbox) = mpsc::unbounded();
        let pad = Rc::new(RefCell::new(Pad::new(
            Paper::new(canvas.clone())?,
            inputs.clone(),
        )));

        let resized = pad.clone();
        let on_resize = Closure::<dyn Fn()>::new(move || resized.borrow().repaint());
        let resizing = ResizeObserver::new(on_resize.as_ref().unchecked_ref())?;
        resizing.observe(&canvas);

        let stream = Stream::new(stream_url, pad.clone(), Page(on_event), inputs.clone());
        wasm_bindgen_futures::spawn_local(stream.run(inbox));
        Ok(Self {
            _pen: pen::listen(&canvas, &pad),
            pad,
            inputs,
            resizing,
            _on_resize: on_resize,
        })
    }

    /// Takes back the last stroke, verdict, clearing or loading.
    pub fn undo(&self) {
        self.pad.borrow_mut().undo();
    }

    pub fn clear(&self) {
        self.pad.borrow_mut().clear();
    }

    /// Puts a drawing, given as JSON, in place of the one on the canvas.
    pub fn load(&self, drawing: &str) -> Result<(), JsError> {
        let drawing = Drawing::from_json(drawing)?;
        self.pad.borrow_mut().replace(drawing);
        Ok(())
    }

    /// Asks for more like a face, or for less. With no verdict, takes back the one that it has.
    pub fn judge(
        &self,
        photo: String,
        face: usize,
        #[wasm_bindgen(js_name = isWanted)] is_wanted: Option<bool>,
    ) {
        self.pad
            .borrow_mut()
            .judge(FaceName { photo, face }, is_wanted);
    }
}

impl Drop for Sketchpad {
    fn drop(&mut self) {
        self.resizing.disconnect();
        self.inputs.close_channel();
    }
}
