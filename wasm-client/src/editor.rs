//! The drawing as it is edited.

use std::rc::Rc;

use futures_channel::mpsc::UnboundedSender;
use sketchless_core::geometry::{Bounds, Point, between, distance};
use sketchless_core::ink::{Ink, Piece, Sample, WIDEST_LINE};
use sketchless_core::limits::MAX_POINTS;
use sketchless_core::protocol::{Choice, FaceName, Query, QueryInk};

use crate::history::History;
use crate::input::Input;
use crate::painter::Painter;

/// How often a stroke that is still going down is searched.
const MID_STROKE_INTERVAL_MS: f64 = 120.0;
/// In canvas widths. Closer samples show only a hand's tremor.
const SAMPLE_SPACING: f32 = 0.0015;
const ERASER_RADIUS: f32 = 0.025;
/// Erasing adds points, and a saved drawing must still open.
const MOST_SAMPLES: usize = MAX_POINTS * 9 / 10;
/// How much of a change in pressure shows at once. The rest follows, so the line has no steps.
const PRESSURE_RESPONSE: f32 = 0.4;

#[derive(Clone, Copy, PartialEq)]
pub enum Tool {
    Pen,
    Eraser,
}

#[derive(Clone, Copy)]
pub struct Contact {
    pub at: Point,
    pub time_ms: f64,
    /// `None` where the pointer reports none.
    pub pressure: Option<f32>,
}

/// All that undo brings back.
#[derive(Clone, Default)]
pub struct State {
    pub ink: Ink,
    pub words: String,
    pub rounds: Rc<[Choice]>,
    /// How many strokes were drawn, however the eraser has split them since.
    pub strokes: usize,
    /// The portrait that was being practised when the drawing was begun.
    pub begun_for: Option<FaceName>,
}

struct Gesture {
    tool: Tool,
    before: State,
    last: Point,
    /// How many samples it may still add.
    room: usize,
    has_changed: bool,
    searched_at_ms: f64,
}

pub struct Editor {
    pub state: State,
    pub history: History<State>,
    pub tool: Tool,
    /// Counts the changes, and numbers the frames.
    pub revision: u32,
    /// Counts the person's own changes, which a new query from the page is not.
    pub edits: u32,
    /// The last revision that is worth a search.
    requested_revision: u32,
    /// The last revision that did more than add ink. Answers to earlier ones are no longer wanted.
    pub reset_revision: u32,
    /// What the page asks of each search, besides the ink, the words and the rounds.
    query: Query,
    /// Whether the gallery's model understands words.
    has_word_search: bool,
    /// The revision of the last keystroke, so that a run of them is undone as one.
    typed_revision: Option<u32>,
    gesture: Option<Gesture>,
    /// When the drawing's own clock began.
    origin_ms: Option<f64>,
    painter: Painter,
    stream: UnboundedSender<Input>,
}

impl Editor {
    pub fn new(painter: Painter, stream: UnboundedSender<Input>) -> Self {
        Self {
            state: State::default(),
            history: History::default(),
            tool: Tool::Pen,
            revision: 0,
            edits: 0,
            requested_revision: 0,
            reset_revision: 0,
            query: Query::default(),
            has_word_search: false,
            typed_revision: None,
            gesture: None,
            origin_ms: None,
            painter,
            stream,
        }
    }

    pub fn is_pen_down(&self) -> bool {
        self.gesture.is_some()
    }

    pub fn is_full(&self) -> bool {
        self.state.ink.sample_count() >= MOST_SAMPLES
    }

    /// The words that a search uses. They would change the rank of a portrait that is being practised.
    fn searched_words(&self) -> &str {
        match self.has_word_search && self.query.target.is_none() {
            true => self.state.words.trim(),
            false => "",
        }
    }

    /// A practice and the map leave them out, since neither has a way to show or forget them.
    /// The page asks for a first round with an empty list.
    fn searched_rounds(&self) -> Option<&[Choice]> {
        match self.state.rounds.is_empty() || self.query.target.is_some() || self.query.map {
            true => self.query.choices.as_deref(),
            false => Some(&self.state.rounds),
        }
    }

    pub fn has_nothing_to_search(&self) -> bool {
        self.state.ink.strokes.is_empty()
            && self.searched_words().is_empty()
            && self.searched_rounds().is_none()
    }

    /// The query to send next, or `None` if the revision that was last `searched` is recent enough.
    pub fn next_query(&self, searched: Option<u32>) -> Option<Query> {
        if searched >= Some(self.requested_revision) || self.has_nothing_to_search() {
            return None;
        }
        let mut query = self.query.clone();
        query.sequence = Some(self.revision);
        query.words = self.searched_words().into();
        let ink = &self.state.ink;
        query.ink = (!ink.strokes.is_empty()).then(|| QueryInk::Strokes(ink.drawing()));
        query.choices = self.searched_rounds().map(Into::into);
        Some(query)
    }

    pub fn refit(&mut self) {
        if self.painter.refit() {
            self.painter.repaint(&self.state.ink);
        }
    }

    pub fn press(&mut self, tool: Tool, contact: Contact) {
        self.lift();
        self.refit();
        self.edits += 1;
        self.gesture = Some(Gesture {
            tool,
            before: self.state.clone(),
            last: contact.at,
            room: MOST_SAMPLES.saturating_sub(self.state.ink.sample_count()),
            has_changed: false,
            searched_at_ms: contact.time_ms,
        });
        self.drag(contact);
        self.notify();
    }

    pub fn drag(&mut self, contact: Contact) {
        let Some(mut gesture) = self.gesture.take() else {
            return;
        };
        let has_changed = match gesture.tool {
            Tool::Pen => self.add_ink(&mut gesture, contact),
            Tool::Eraser => self.erase(&mut gesture, contact.at),
        };
        if has_changed {
            gesture.has_changed = true;
            self.revision += 1;
            if gesture.tool == Tool::Eraser {
                self.reset_revision = self.revision;
            }
            if contact.time_ms - gesture.searched_at_ms >= MID_STROKE_INTERVAL_MS {
                gesture.searched_at_ms = contact.time_ms;
                self.request_search();
            }
        }
        self.gesture = Some(gesture);
    }

    fn add_ink(&mut self, gesture: &mut Gesture, contact: Contact) -> bool {
        let is_first = !gesture.has_changed;
        if gesture.room == 0 || !is_first && distance(gesture.last, contact.at) < SAMPLE_SPACING {
            return false;
        }
        (gesture.last, gesture.room) = (contact.at, gesture.room - 1);
        let strokes = &mut self.state.ink.strokes;
        let latest = strokes.last().and_then(|stroke| stroke.last()).copied();
        let elapsed = latest.map_or(0.0, |sample| sample.time_ms.into());
        let origin_ms = *self.origin_ms.get_or_insert(contact.time_ms - elapsed);
        let pressure = match (latest.filter(|_| !is_first), contact.pressure) {
            (Some(before), Some(now)) => {
                before.pressure + (now - before.pressure) * PRESSURE_RESPONSE
            }
            (Some(before), None) => before.pressure,
            (None, now) => now.unwrap_or(sketchless_core::ink::PLAIN_PRESSURE),
        };
        if strokes.is_empty() {
            self.state.begun_for = self.query.target.clone();
        }
        if is_first {
            strokes.push(Rc::default());
            self.state.strokes += 1;
        }
        let stroke = Rc::make_mut(strokes.last_mut().expect("one has been begun"));
        stroke.push(Sample {
            at: contact.at,
            time_ms: (contact.time_ms - origin_ms) as f32,
            pressure,
        });
        (self.painter).paint([Piece::of(stroke, stroke.len().saturating_sub(2))]);
        true
    }

    fn erase(&mut self, gesture: &mut Gesture, to: Point) -> bool {
        let from = std::mem::replace(&mut gesture.last, to);
        let steps = (distance(from, to) / (ERASER_RADIUS / 3.0)).ceil().max(1.0);
        let mut has_erased = false;
        for step in 1..=steps as usize {
            let centre = between(from, to, step as f32 / steps);
            has_erased |= self.state.ink.erase(centre, ERASER_RADIUS);
        }
        if has_erased {
            let swept = Bounds::around([from, to]).grown(ERASER_RADIUS + WIDEST_LINE);
            self.painter.repaint_within(&self.state.ink, swept);
        }
        has_erased
    }

    /// Ends the stroke or the erasing, and keeps it.
    pub fn lift(&mut self) {
        let Some(gesture) = self.gesture.take() else {
            return;
        };
        if !gesture.has_changed {
            return self.notify();
        }
        match (gesture.tool, self.state.ink.strokes.last()) {
            (Tool::Pen, Some(stroke)) => self.painter.paint([Piece::of(stroke, stroke.len() - 1)]),
            _ => self.painter.repaint(&self.state.ink),
        }
        if self.state.ink.strokes.is_empty() {
            // The rounds were about the face that has been rubbed out.
            (self.state.rounds, self.state.strokes) = (Rc::default(), 0);
            self.search_again();
        }
        self.history.record(gesture.before);
        self.request_search();
    }

    /// Ends the stroke or the erasing, and discards it.
    pub fn cancel_gesture(&mut self) {
        if let Some(gesture) = self.gesture.take() {
            self.state = gesture.before;
            self.repaint_and_search();
        }
    }

    pub fn undo(&mut self) {
        self.lift();
        self.history.undo(&mut self.state);
        self.repaint_and_search();
    }

    pub fn redo(&mut self) {
        self.lift();
        self.history.redo(&mut self.state);
        self.repaint_and_search();
    }

    pub fn clear(&mut self) {
        self.replace(Ink::default(), String::new());
    }

    pub fn load(&mut self, ink: Ink) {
        self.replace(ink, self.state.words.clone());
    }

    /// Also drops the rounds, since they were about the old drawing.
    fn replace(&mut self, ink: Ink, words: String) {
        self.lift();
        let is_blank = self.state.ink.strokes.is_empty() && self.state.rounds.is_empty();
        if is_blank && ink.strokes.is_empty() && words == self.state.words {
            return;
        }
        let state = State {
            strokes: ink.strokes.len(),
            rounds: Rc::default(),
            begun_for: self.query.target.clone(),
            ink,
            words,
        };
        (self.history).record(std::mem::replace(&mut self.state, state));
        self.repaint_and_search();
    }

    pub fn set_words(&mut self, words: String, is_typed: bool) {
        self.lift();
        if words == self.state.words {
            return;
        }
        if !is_typed || self.typed_revision != Some(self.revision) {
            self.history.record(self.state.clone());
        }
        self.state.words = words;
        self.edits += 1;
        self.search_again();
        self.typed_revision = is_typed.then_some(self.revision);
    }

    pub fn allow_words(&mut self, has_word_search: bool) {
        let before = std::mem::replace(&mut self.has_word_search, has_word_search);
        if before != has_word_search && !self.state.words.is_empty() {
            self.search_again();
        }
    }

    pub fn forget_history(&mut self, strokes: usize, begun_for: Option<FaceName>) {
        self.state.begun_for = begun_for;
        self.history = History::default();
        self.state.strokes = strokes;
        self.search_again();
    }

    pub fn set_rounds(&mut self, rounds: Vec<Choice>) {
        self.lift();
        if *rounds != *self.state.rounds {
            self.history.record(self.state.clone());
            self.state.rounds = rounds.into();
            self.edits += 1;
            self.search_again();
        }
    }

    pub fn set_query(&mut self, query: Query) {
        self.query = query;
        self.search_again();
    }

    fn repaint_and_search(&mut self) {
        self.origin_ms = None;
        self.edits += 1;
        self.painter.repaint(&self.state.ink);
        self.search_again();
    }

    fn search_again(&mut self) {
        self.revision += 1;
        self.reset_revision = self.revision;
        self.request_search();
    }

    fn request_search(&mut self) {
        self.requested_revision = self.revision;
        self.notify();
    }

    fn notify(&self) {
        let _ = self.stream.unbounded_send(Input::DrawingChanged);
    }
}
