//! A WebSocket, or what a lesson has in its place, whose events arrive as the stream's inputs.

use futures_channel::mpsc::UnboundedSender;
use gloo_events::EventListener;
use wasm_bindgen::prelude::*;
use web_sys::{MessageEvent, WebSocket};

use crate::input::Input;

pub struct Socket {
    socket: WebSocket,
    _listeners: [EventListener; 2],
}

impl Socket {
    pub fn open(open: &js_sys::Function, inputs: &UnboundedSender<Input>) -> Result<Self, JsValue> {
        let socket: WebSocket = open.call0(&JsValue::NULL)?.unchecked_into();
        let forward = |name: &'static str, input: fn(&web_sys::Event) -> Input| {
            let inputs = inputs.clone();
            EventListener::new(&socket, name, move |event| {
                drop(inputs.unbounded_send(input(event)))
            })
        };
        let listeners = [
            forward("message", |event| {
                let text = event.unchecked_ref::<MessageEvent>().data().as_string();
                Input::Received(text.unwrap_or_default())
            }),
            forward("close", |_| Input::Closed),
        ];
        Ok(Self {
            socket,
            _listeners: listeners,
        })
    }

    pub fn send_text(&self, text: &str) {
        let _ = self.socket.send_with_str(text);
    }

    pub fn send(&self, bytes: &[u8]) {
        // A socket that cannot send is about to report that it has closed.
        let _ = self.socket.send_with_u8_array(bytes);
    }
}

impl Drop for Socket {
    fn drop(&mut self) {
        let _ = self.socket.close();
    }
}
