//! Keeps the server's answer up to date with the drawing, with one frame in flight.

use std::cell::RefCell;
use std::rc::Rc;

use futures_channel::mpsc::{UnboundedReceiver, UnboundedSender};
use gloo_timers::callback::Timeout;
use sketchless_shared::prepass::FrameFormat;
use sketchless_shared::protocol::{
    self, Answer, FrameRequest, SearchRequest, ServerMessage, StrokesRequest,
};

use crate::events::{Event, Page};
use crate::pad::Pad;
use crate::prepass::{Prepass, PrepassKind, WebGpu};
use crate::socket::Socket;

/// Twelve fill a grid of two, three, four or six columns.
const MATCHES: usize = 12;
const RECONNECT_AFTER_MS: u32 = 1000;

pub enum Input {
    DrawingChanged,
    WebGpuProbed(Option<Box<WebGpu>>),
    Connect,
    Received(String),
    Closed,
}

struct Connection {
    socket: Socket,
    /// Known from the server's hello.
    format: Option<FrameFormat>,
    takes_strokes: bool,
    gallery_is_ready: bool,
    last_sent: Option<u32>,
    /// Which pre-pass made the frame that awaits its answer.
    in_flight: Option<PrepassKind>,
}

pub struct Stream {
    url: String,
    pad: Rc<RefCell<Pad>>,
    page: Page,
    inputs: UnboundedSender<Input>,
    prepass: Prepass,
    /// Whether it is known yet if WebGPU works.
    is_probed: bool,
    connection: Option<Connection>,
}

impl Stream {
    pub fn new(
        url: String,
        pad: Rc<RefCell<Pad>>,
        page: Page,
        inputs: UnboundedSender<Input>,
    ) -> Self {
        Self {
            url,
            pad,
            page,
            inputs,
            prepass: Prepass::default(),
            is_probed: false,
            connection: None,
        }
    }

    /// Runs until `inbox` is closed.
    pub async fn run(mut self, mut inbox: UnboundedReceiver<Input>) {
        // The CPU twin serves until WebGPU is ready, which can take seconds.
        let inputs = self.inputs.clone();
        wasm_bindgen_futures::spawn_local(async move {
            let _ = inputs.unbounded_send(Input::WebGpuProbed(WebGpu::open().await.map(Box::new)));
        });
        self.connect();
        while let Ok(input) = inbox.recv().await {
            match input {
                Input::DrawingChanged => self.describe_drawing(),
                Input::WebGpuProbed(webgpu) => {
                    self.prepass = Prepass::new(webgpu);
                    self.is_probed = true;
                    self.describe_prepass();
                }
                Input::Connect => self.connect(),
                Input::Received(text) => self.receive(&text),
                Input::Closed => self.connect_later(),
            }
            self.send_frame_if_due().await;
        }
    }

    fn describe_drawing(&self) {
        let pad = self.pad.borrow();
        let event = Event::Drawing {
            revision: pad.revision,
            empty: pad.drawing.is_empty(),
            can_undo: pad.can_undo(),
            steering: pad.steering.clone(),
        };
        // The page may call back into the pad.
        drop(pad);
        self.page.tell(event);
    }

    fn describe_prepass(&self) {
        let prepass = match self.connection {
            Some(Connection {
                takes_strokes: true,
                ..
            }) => PrepassKind::Server,
            _ => self.prepass.kind(),
        };
        self.page.tell(Event::Prepass { prepass });
    }

    fn connect(&mut self) {
        match Socket::open(&self.url, &self.inputs) {
            Ok(socket) => {
                self.connection = Some(Connection {
                    socket,
                    format: None,
                    takes_strokes: false,
                    gallery_is_ready: false,
                    last_sent: None,
                    in_flight: None,
                });
            }
            Err(_) => self.connect_later(),
        }
    }

    fn connect_later(&mut self) {
        self.connection = None;
        self.page.tell(Event::Offline);
        let inputs = self.inputs.clone();
        Timeout::new(RECONNECT_AFTER_MS, move || {
            drop(inputs.unbounded_send(Input::Connect))
        })
        .forget();
    }

    fn receive(&mut self, text: &str) {
        let Some(connection) = &mut self.connection else {
            return;
        };
        let event = match serde_json::from_str(text) {
            Ok(ServerMessage::Hello {
                protocol: protocol::VERSION,
                frame,
                strokes,
            }) => {
                connection.format = Some(frame);
                connection.takes_strokes = strokes;
                if self.is_probed {
                    self.describe_prepass();
                }
                return;
            }
            Ok(ServerMessage::Hello { .. }) | Err(_) => {
                self.connection = None;
                Event::Outdated
            }
            Ok(ServerMessage::Indexing { done, total }) => Event::Indexing { done, total },
            Ok(ServerMessage::Gallery(gallery)) => {
                connection.gallery_is_ready = true;
                Event::Gallery(gallery)
            }
            Ok(ServerMessage::Answer(Answer {
                sequence,
                embedding,
                matches,
                ..
            })) => {
                let pad = self.pad.borrow();
                let Some(prepass) = connection
                    .in_flight
                    .take()
                    .filter(|_| sequence >= pad.erased_at)
                else {
                    return;
                };
                Event::Matches {
                    matches,
                    embedding,
                    prepass,
                    revision: sequence,
                }
            }
            Ok(ServerMessage::Error(error)) => {
                connection.in_flight = None;
                // The server has come back with other photos.
                if error.code == "bad_steering" {
                    return self.pad.borrow_mut().forget_verdicts();
                }
                Event::Error {
                    message: error.error,
                }
            }
        };
        self.page.tell(event);
    }

    async fn send_frame_if_due(&mut self) {
        let Some(connection) = &mut self.connection else {
            return;
        };
        let is_free = connection.gallery_is_ready && connection.in_flight.is_none();
        let Some(format) = connection.format.filter(|_| is_free) else {
            return;
        };
        let Some((sequence, drawing, steering)) = self.pad.borrow().due_after(connection.last_sent)
        else {
            return;
        };
        connection.last_sent = Some(sequence);
        if connection.takes_strokes {
            let search = SearchRequest {
                drawing,
                k: MATCHES,
                steering,
            };
            connection
                .socket
                .send_text(&StrokesRequest { sequence, search }.to_json());
            connection.in_flight = Some(PrepassKind::Server);
            return;
        }
        let before = self.prepass.kind();
        let frame = self.prepass.frame(&drawing, format).await;
        connection.socket.send(
            &FrameRequest {
                sequence,
                k: MATCHES,
                frame,
                steering,
            }
            .to_bytes(),
        );
        connection.in_flight = Some(self.prepass.kind());
        if self.prepass.kind() != before {
            self.describe_prepass();
        }
    }
}
