//! Pointer events to strokes.

use std::cell::RefCell;
use std::rc::Rc;

use gloo_events::EventListener;
use sketchless_shared::drawing::on_unit_canvas;
use sketchless_shared::geometry::Point;
use wasm_bindgen::JsCast;
use web_sys::{HtmlCanvasElement, PointerEvent};

use crate::pad::Pad;

type Handler = fn(&mut Pad, &HtmlCanvasElement, &PointerEvent);

pub fn listen(canvas: &HtmlCanvasElement, pad: &Rc<RefCell<Pad>>) -> Vec<EventListener> {
    let handlers: [(&str, Handler); 5] = [
        ("pointerdown", on_down),
        ("pointermove", on_move),
        ("pointerup", on_up),
        ("pointercancel", on_interruption),
        ("lostpointercapture", on_interruption),
    ];
    let attach = |(name, handler): (&'static str, Handler)| {
        let (target, pad) = (canvas.clone(), pad.clone());
        EventListener::new(canvas, name, move |event| {
            handler(&mut pad.borrow_mut(), &target, event.unchecked_ref())
        })
    };
    handlers.map(attach).into()
}

fn on_down(pad: &mut Pad, canvas: &HtmlCanvasElement, event: &PointerEvent) {
    let another_is_drawing = pad
        .pointer()
        .is_some_and(|pointer| pointer != event.pointer_id());
    if event.button() == 0 && !another_is_drawing {
        // Capture lets a stroke leave the canvas and come back. It fails for a scripted event.
        let _ = canvas.set_pointer_capture(event.pointer_id());
        pad.pen_down(
            event.pointer_id(),
            position(canvas, event),
            event.time_stamp(),
        );
    }
}

fn on_move(pad: &mut Pad, canvas: &HtmlCanvasElement, event: &PointerEvent) {
    if pad.pointer() == Some(event.pointer_id()) {
        pad.pen_to(position(canvas, event), event.time_stamp());
    }
}

fn on_up(pad: &mut Pad, canvas: &HtmlCanvasElement, event: &PointerEvent) {
    on_move(pad, canvas, event);
    on_interruption(pad, canvas, event);
}

/// Keeps the stroke so far. These events carry no usable position.
fn on_interruption(pad: &mut Pad, _: &HtmlCanvasElement, event: &PointerEvent) {
    if pad.pointer() == Some(event.pointer_id()) {
        pad.pen_up();
    }
}

fn position(canvas: &HtmlCanvasElement, event: &PointerEvent) -> Point {
    // web-sys rounds these to whole pixels, and a pen is finer than that.
    let exact = |name: &str| {
        js_sys::Reflect::get(event, &name.into())
            .ok()
            .and_then(|value| value.as_f64())
            .unwrap_or_default()
    };
    let bounds = canvas.get_bounding_client_rect();
    let point = [
        exact("clientX") - bounds.left(),
        exact("clientY") - bounds.top(),
    ];
    on_unit_canvas(
        point.map(|value| value as f32),
        bounds.width().max(1.0) as f32,
    )
}
