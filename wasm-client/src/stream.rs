//! Keeps the server's answer up to date with the drawing, with one frame in flight.

use std::cell::RefCell;
use std::rc::Rc;

use futures_channel::mpsc::{UnboundedReceiver, UnboundedSender};
use gloo_timers::callback::Timeout;
use sketchless_core::limits::MAX_ROUNDS;
use sketchless_core::prepass::FrameFormat;
use sketchless_core::protocol::{Answer, HEARTBEAT_MS, ServerMessage, VERSION};

use crate::editor::Editor;
use crate::events::{Event, Page};
use crate::input::Input;
use crate::prepass::{Prepass, PrepassKind, WebGpu};
use crate::socket::Socket;

const RECONNECT_AFTER_MS: u32 = 1500;
/// When Wi-Fi drops, a socket can look open for minutes.
const LONGEST_SILENCE_MS: u32 = 3 * HEARTBEAT_MS;

struct Connection {
    socket: Socket,
    /// Known from the server's hello.
    format: Option<FrameFormat>,
    takes_strokes: bool,
    gallery_is_ready: bool,
    last_sent: Option<u32>,
    in_flight: Option<SentQuery>,
}

struct SentQuery {
    prepass: PrepassKind,
    strokes: usize,
}

pub struct Stream {
    opener: Option<js_sys::Function>,
    editor: Rc<RefCell<Editor>>,
    page: Page,
    inputs: UnboundedSender<Input>,
    prepass: Prepass,
    /// Whether it is known yet if WebGPU works.
    is_probed: bool,
    connection: Option<Connection>,
    /// The timer that gives up on a silent connection, or tries a new one.
    timer: Option<Timeout>,
}

impl Stream {
    pub fn new(editor: Rc<RefCell<Editor>>, page: Page, inputs: UnboundedSender<Input>) -> Self {
        Self {
            opener: None,
            editor,
            page,
            inputs,
            prepass: Prepass::default(),
            is_probed: false,
            connection: None,
            timer: None,
        }
    }

    pub async fn run(mut self, mut inbox: UnboundedReceiver<Input>) {
        // The CPU makes the frames until WebGPU is ready, which can take seconds.
        let inputs = self.inputs.clone();
        wasm_bindgen_futures::spawn_local(async move {
            let _ = inputs.unbounded_send(Input::WebGpuProbed(WebGpu::open().await.map(Box::new)));
        });
        while let Ok(input) = inbox.recv().await {
            match input {
                Input::Opener(opener) => {
                    self.opener = Some(opener);
                    self.connect();
                }
                Input::DrawingChanged => self.describe_drawing(),
                Input::WebGpuProbed(webgpu) => {
                    self.prepass = Prepass::new(webgpu);
                    self.is_probed = true;
                    // The two pre-passes round differently, which could swap close matches after a reload.
                    if let Some(connection) = &mut self.connection {
                        connection.last_sent = None;
                    }
                    self.describe_prepass();
                }
                Input::Connect => self.connect(),
                Input::Received(text) => self.receive(&text),
                Input::Closed => self.connect_later(),
                Input::Stop => return,
            }
            self.search_if_due().await;
        }
    }

    fn describe_drawing(&self) {
        let editor = self.editor.borrow();
        let event = Event::Drawing {
            revision: editor.revision,
            strokes: editor.state.strokes,
            empty: editor.state.ink.strokes.is_empty(),
            words: editor.state.words.clone(),
            has_nothing_to_search: editor.has_nothing_to_search(),
            full: editor.is_full(),
            pen_down: editor.is_pen_down(),
            can_undo: editor.history.can_undo(),
            can_redo: editor.history.can_redo(),
            rounds: editor.state.rounds.to_vec(),
            is_last_round: editor.state.rounds.len() >= MAX_ROUNDS,
            edits: editor.edits,
            begun_for: editor.state.begun_for.clone(),
        };
        // The page may call back into the editor.
        drop(editor);
        self.page.tell(event);
    }

    fn describe_prepass(&self) {
        let prepass = match &self.connection {
            Some(connection) if connection.takes_strokes => PrepassKind::Server,
            _ => self.prepass.kind(),
        };
        self.page.tell(Event::Prepass { prepass });
    }

    fn set_timer(&mut self, after_ms: u32, input: Input) {
        let inputs = self.inputs.clone();
        let send = move || drop(inputs.unbounded_send(input));
        self.timer = Some(Timeout::new(after_ms, send));
    }

    fn connect(&mut self) {
        let Some(Ok(socket)) = self
            .opener
            .as_ref()
            .map(|open| Socket::open(open, &self.inputs))
        else {
            return self.connect_later();
        };
        self.connection = Some(Connection {
            socket,
            format: None,
            takes_strokes: false,
            gallery_is_ready: false,
            last_sent: None,
            in_flight: None,
        });
        // A whole class connecting at once has to queue in the browser and on the network.
        self.set_timer(2 * LONGEST_SILENCE_MS, Input::Closed);
    }

    fn connect_later(&mut self) {
        self.connection = None;
        self.page.tell(Event::Offline);
        self.set_timer(RECONNECT_AFTER_MS, Input::Connect);
    }

    fn receive(&mut self, text: &str) {
        let Some(connection) = &mut self.connection else {
            return;
        };
        let event = match serde_json::from_str(text) {
            Ok(ServerMessage::Hello {
                protocol: VERSION,
                frame,
                strokes,
            }) => {
                (connection.format, connection.takes_strokes) = (Some(frame), strokes);
                if self.is_probed {
                    self.describe_prepass();
                }
                None
            }
            // A later server may send more kinds of message.
            Ok(ServerMessage::Heartbeat | ServerMessage::Unknown) => None,
            Err(error) if !error.is_data() => None,
            Ok(ServerMessage::Hello { .. }) | Err(_) => {
                (self.connection, self.timer) = (None, None);
                return self.page.tell(Event::Outdated);
            }
            Ok(ServerMessage::Indexing { done, total }) => Some(Event::Indexing { done, total }),
            Ok(ServerMessage::Gallery(gallery)) => {
                // Other photos may be the closest now.
                (connection.gallery_is_ready, connection.last_sent) = (true, None);
                self.editor.borrow_mut().allow_words(gallery.words);
                Some(Event::Gallery(gallery))
            }
            Ok(ServerMessage::Answer(answer)) => {
                let sent = connection.in_flight.take();
                let is_wanted = answer.sequence >= Some(self.editor.borrow().reset_revision);
                sent.filter(|_| is_wanted).map(|it| answered(it, answer))
            }
            Ok(ServerMessage::Error(error)) => {
                connection.in_flight = None;
                Some(Event::Error(error))
            }
        };
        self.set_timer(LONGEST_SILENCE_MS, Input::Closed);
        if let Some(event) = event {
            self.page.tell(event);
        }
    }

    async fn search_if_due(&mut self) {
        let Some(connection) = &mut self.connection else {
            return;
        };
        let is_free = connection.gallery_is_ready && connection.in_flight.is_none();
        let Some(format) = connection.format.filter(|_| is_free) else {
            return;
        };
        let (query, reset_revision, strokes) = {
            let editor = self.editor.borrow();
            let Some(query) = editor.next_query(connection.last_sent) else {
                return;
            };
            (query, editor.reset_revision, editor.state.strokes)
        };
        connection.last_sent = query.sequence;
        let Some(drawing) = query.drawing().filter(|_| !connection.takes_strokes) else {
            connection.socket.send_text(&query.to_json());
            let prepass = PrepassKind::Server;
            connection.in_flight = Some(SentQuery { prepass, strokes });
            return;
        };
        let before = self.prepass.kind();
        let frame = self.prepass.frame(drawing, reset_revision, format).await;
        connection.socket.send(&query.into_deflated(&frame));
        let prepass = self.prepass.kind();
        connection.in_flight = Some(SentQuery { prepass, strokes });
        if prepass != before {
            self.describe_prepass();
        }
    }
}

fn answered(SentQuery { prepass, strokes }: SentQuery, answer: Answer) -> Event {
    Event::Answer {
        matches: answer.matches,
        embedding: answer.embedding,
        ignored_words: answer.ignored_words,
        rank: answer.rank,
        revision: answer.sequence.unwrap_or_default(),
        prepass,
        strokes,
    }
}
