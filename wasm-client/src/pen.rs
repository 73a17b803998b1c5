//! Pointer events to strokes.

use std::cell::RefCell;
use std::rc::Rc;

use gloo_events::{EventListener, EventListenerOptions};
use js_sys::{Array, Reflect};
use sketchless_core::drawing::on_unit_canvas;
use wasm_bindgen::{JsCast, JsValue};
use web_sys::{DomRect, Event, HtmlCanvasElement, PointerEvent};

use crate::editor::{Contact, Editor, Tool};
use crate::palm::PalmGuard;

/// The `button` of a pen's tip, and of its other end.
const TIP: i16 = 0;
const ERASER_END: i16 = 5;

struct Pointers {
    canvas: HtmlCanvasElement,
    editor: Rc<RefCell<Editor>>,
    guard: PalmGuard,
    /// The id of the pointer that is drawing, and whether it is a touch.
    active: Option<(i32, bool)>,
    /// See [`Self::layout`]. This is as it was when a pointer last came down.
    layout_at_press: [Option<f64>; 2],
}

type Handler = fn(&mut Pointers, &PointerEvent);

pub fn listen(canvas: &HtmlCanvasElement, editor: &Rc<RefCell<Editor>>) -> Vec<EventListener> {
    let pointers = Rc::new(RefCell::new(Pointers {
        canvas: canvas.clone(),
        editor: editor.clone(),
        guard: PalmGuard::default(),
        active: None,
        layout_at_press: [None; 2],
    }));
    let handle = |handler: Handler| {
        let pointers = pointers.clone();
        move |event: &Event| handler(&mut pointers.borrow_mut(), event.unchecked_ref())
    };
    let cancelling = EventListenerOptions::enable_prevent_default();
    let mut listeners = vec![
        EventListener::new(canvas, "pointerdown", handle(Pointers::on_down)),
        EventListener::new_with_options(canvas, "touchstart", cancelling, prevent_scribble),
        // Chromium takes a quick stroke for a fling, and spends the next tap on stopping it.
        EventListener::new_with_options(canvas, "touchmove", cancelling, Event::prevent_default),
        EventListener::new_with_options(canvas, "contextmenu", cancelling, Event::prevent_default),
    ];
    let later: [(&str, Handler); 3] = [
        ("pointermove", Pointers::on_move),
        ("pointerup", Pointers::on_up),
        ("pointercancel", Pointers::on_cancel),
    ];
    for (name, handler) in later {
        listeners.push(EventListener::new(canvas, name, handle(handler)));
        // Where capture fails, a stroke that has left the canvas is followed on the window.
        let (canvas, handle) = (canvas.clone(), handle(handler));
        let elsewhere = move |event: &Event| {
            if !event.composed_path().includes(&canvas, 0) {
                handle(event);
            }
        };
        let first = EventListenerOptions::run_in_capture_phase();
        let follow = |window: web_sys::Window| {
            EventListener::new_with_options(&window, name, first, elsewhere)
        };
        listeners.extend(web_sys::window().map(follow));
    }
    listeners
}

/// Cancels a touch on iPadOS, whose Scribble would take quick strokes for handwriting. Only iPadOS
/// gives a `touchType`, and elsewhere cancelling would keep a pen from moving the focus.
fn prevent_scribble(event: &Event) {
    let touch = field(&field(event, "changedTouches"), "0");
    if !field(&touch, "touchType").is_undefined() {
        event.prevent_default();
    }
}

impl Pointers {
    fn on_down(&mut self, event: &PointerEvent) {
        let tool = match event.button() {
            TIP => self.editor.borrow().tool,
            ERASER_END => Tool::Eraser,
            _ => return,
        };
        self.layout_at_press = self.layout();
        // Capturing fails for an event that a script made.
        let _ = self.canvas.set_pointer_capture(event.pointer_id());
        let contact = contact(event, &self.canvas.get_bounding_client_rect());
        if is_touch(event) {
            return self.guard.land(event.pointer_id(), contact, breadth(event));
        }
        self.notice_pen(event);
        if let Some((_, true)) = self.active {
            self.editor.borrow_mut().cancel_gesture();
        }
        self.active = Some((event.pointer_id(), false));
        self.editor.borrow_mut().press(tool, contact);
    }

    fn on_move(&mut self, event: &PointerEvent) {
        self.notice_pen(event);
        // No button is down, so the pointer's `pointerup` went to another window or frame.
        if event.is_trusted() && event.buttons() == 0 && !is_touch(event) {
            return self.on_cancel(event);
        }
        self.follow(event);
    }

    fn on_up(&mut self, event: &PointerEvent) {
        self.follow(event);
        if let Some(dot) = self.guard.lift(event.pointer_id(), event.time_stamp()) {
            self.begin_with_touch(event, &dot);
        }
        self.on_cancel(event);
    }

    /// Keeps the stroke so far. The event has no usable position.
    fn on_cancel(&mut self, event: &PointerEvent) {
        self.notice_pen(event);
        self.guard.cancel(event.pointer_id());
        if self.is_active(event) {
            self.active = None;
            self.editor.borrow_mut().lift();
        }
    }

    fn follow(&mut self, event: &PointerEvent) {
        if !self.is_active(event) && !is_touch(event) {
            return;
        }
        // The paper has jumped, as it does when the tablet is turned, and a line must not follow it.
        if self.layout() != self.layout_at_press {
            return self.on_cancel(event);
        }
        // Measured each time, since the page may move under the pen.
        let bounds = self.canvas.get_bounding_client_rect();
        let contacts: Vec<_> = (coalesced(event).iter())
            .map(|event| contact(event, &bounds))
            .collect();
        let side = bounds.width() as f32;
        if !self.is_active(event) {
            let begun = (self.guard).slide(event.pointer_id(), &contacts, breadth(event), side);
            if let Some(contacts) = begun {
                self.begin_with_touch(event, &contacts);
            }
        } else if is_touch(event) && self.guard.has_become_palm(breadth(event)) {
            self.active = None;
            self.editor.borrow_mut().cancel_gesture();
        } else {
            self.guard.note_drawn(&contacts, side, false);
            let mut editor = self.editor.borrow_mut();
            contacts
                .into_iter()
                .for_each(|contact| editor.drag(contact));
        }
    }

    fn begin_with_touch(&mut self, event: &PointerEvent, contacts: &[Contact]) {
        let mut editor = self.editor.borrow_mut();
        if !editor.is_pen_down() {
            self.active = Some((event.pointer_id(), true));
            let side = self.canvas.get_bounding_client_rect().width() as f32;
            self.guard.note_drawn(contacts, side, true);
            let tool = editor.tool;
            editor.press(tool, contacts[0]);
            contacts[1..]
                .iter()
                .for_each(|&contact| editor.drag(contact));
        }
    }

    /// The widths of the window and of the canvas.
    fn layout(&self) -> [Option<f64>; 2] {
        let window = web_sys::window().and_then(|window| window.inner_width().ok()?.as_f64());
        [window, Some(self.canvas.offset_width().into())]
    }

    fn is_active(&self, event: &PointerEvent) -> bool {
        self.active == Some((event.pointer_id(), is_touch(event)))
    }

    fn notice_pen(&mut self, event: &PointerEvent) {
        if event.pointer_type() == "pen" {
            self.guard.see_pen(event.time_stamp());
        }
    }
}

fn is_touch(event: &PointerEvent) -> bool {
    event.pointer_type() == "touch"
}

fn breadth(event: &PointerEvent) -> f32 {
    event.width().max(event.height()) as f32
}

/// Every position since the last event. Insecure origins and older browsers give only the latest.
fn coalesced(event: &PointerEvent) -> Vec<PointerEvent> {
    let all = match field(event, "getCoalescedEvents").is_function() {
        true => event.get_coalesced_events(),
        false => Array::new(),
    };
    match all.length() {
        0 => vec![event.clone()],
        _ => all.iter().map(JsCast::unchecked_into).collect(),
    }
}

fn contact(event: &PointerEvent, bounds: &DomRect) -> Contact {
    // web-sys rounds these to whole pixels, and a pen is finer than that.
    let exact = |name: &str| field(event, name).as_f64().unwrap_or_default();
    let x = exact("clientX") - bounds.left();
    let y = exact("clientY") - bounds.top();
    let side = bounds.width().max(1.0) as f32;
    Contact {
        at: on_unit_canvas([x as f32, y as f32], side),
        time_ms: event.time_stamp(),
        pressure: Some(event.pressure())
            .filter(|&force| force > 0.0 && event.pointer_type() == "pen"),
    }
}

fn field(object: &JsValue, name: &str) -> JsValue {
    Reflect::get(object, &name.into()).unwrap_or_default()
}
