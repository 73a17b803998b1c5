//! The drawing as it is edited.

use std::rc::Rc;

use futures_channel::mpsc::UnboundedSender;
use sketchless_core::geometry::{Bounds, Point, between, distance};
use sketchless_core::ink::{Ink, Piece, Sample, WIDEST_LINE};
use sketchless_core::limits::MAX_POINTS;
use sketchless_core::protocol::{FaceName, Query, QueryInk};
use sketchless_core::steering::Steering;

use crate::history::History;
use crate::input::Input;
use crate::paper::Paper;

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
    pub steering: Steering,
    /// Those that were drawn, however the eraser has split them.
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

pub struct Pad {
    pub state: State,
    pub history: History<State>,
    pub tool: Tool,
    /// Counts the changes, and numbers the frames.
    pub revision: u32,
    /// The last revision that is worth a search.
    announced: u32,
    /// The last revision that did more than add ink. Answers to earlier ones are no longer wanted.
    pub reworked_at: u32,
    /// What the page asks of each search, besides the ink and the verdicts.
    query: Query,
    gesture: Option<Gesture>,
    /// When the drawing's own clock began.
    origin_ms: Option<f64>,
    paper: Paper,
    stream: UnboundedSender<Input>,
}

impl Pad {
    pub fn new(paper: Paper, stream: UnboundedSender<Input>) -> Self {
        Self {
            state: State::default(),
            history: History::default(),
            tool: Tool::Pen,
            revision: 0,
            announced: 0,
            reworked_at: 0,
            query: Query::default(),
            gesture: None,
            origin_ms: None,
            paper,
            stream,
        }
    }

    pub fn is_drawn_on(&self) -> bool {
        self.gesture.is_some()
    }

    pub fn is_full(&self) -> bool {
        self.state.ink.sample_count() >= MOST_SAMPLES
    }

    /// What to search for, unless the revision that was `searched` is recent enough.
    pub fn due_after(&self, searched: Option<u32>) -> Option<Query> {
        if searched >= Some(self.announced) || self.state.ink.strokes.is_empty() {
            return None;
        }
        let mut query = self.query.clone();
        query.sequence = Some(self.revision);
        query.ink = Some(QueryInk::Strokes(self.state.ink.drawing()));
        // Verdicts would sway a practice's rank.
        if query.target.is_none() {
            Steering {
                more: query.more,
                less: query.less,
            } = self.state.steering.clone();
        }
        Some(query)
    }

    pub fn refit(&mut self) {
        if self.paper.refit() {
            self.paper.repaint(&self.state.ink);
        }
    }

    pub fn press(&mut self, tool: Tool, contact: Contact) {
        self.lift();
        self.refit();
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
                self.reworked_at = self.revision;
            }
            if contact.time_ms - gesture.searched_at_ms >= MID_STROKE_INTERVAL_MS {
                gesture.searched_at_ms = contact.time_ms;
                self.announce();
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
        (self.paper).paint([Piece::of(stroke, stroke.len().saturating_sub(2))]);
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
            self.paper.repaint_within(&self.state.ink, swept);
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
            (Tool::Pen, Some(stroke)) => self.paper.paint([Piece::of(stroke, stroke.len() - 1)]),
            _ => self.paper.repaint(&self.state.ink),
        }
        self.history.record(gesture.before);
        self.announce();
    }

    /// Ends it as if it had never begun.
    pub fn retract(&mut self) {
        if let Some(gesture) = self.gesture.take() {
            self.state = gesture.before;
            self.show_other_ink();
        }
    }

    pub fn undo(&mut self) {
        self.lift();
        self.history.undo(&mut self.state);
        self.show_other_ink();
    }

    pub fn redo(&mut self) {
        self.lift();
        self.history.redo(&mut self.state);
        self.show_other_ink();
    }

    /// Verdicts go with the drawing that they were given on.
    pub fn replace(&mut self, ink: Ink) {
        self.lift();
        if ink.strokes.is_empty() && self.state.ink.strokes.is_empty() {
            return;
        }
        let state = State {
            strokes: ink.strokes.len(),
            steering: Steering::default(),
            begun_for: self.query.target.clone(),
            ink,
        };
        (self.history).record(std::mem::replace(&mut self.state, state));
        self.show_other_ink();
    }

    pub fn forget_history(&mut self, strokes: usize, begun_for: Option<FaceName>) {
        self.state.begun_for = begun_for;
        self.history = History::default();
        (self.state.strokes, self.state.steering) = (strokes, Steering::default());
        self.search_again();
    }

    pub fn judge(&mut self, face: FaceName, is_wanted: Option<bool>) {
        self.lift();
        let before = self.state.clone();
        self.state.steering.judge(face, is_wanted);
        if self.state.steering != before.steering {
            self.history.record(before);
            self.search_again();
        }
    }

    pub fn forget_verdicts(&mut self) {
        if !std::mem::take(&mut self.state.steering).is_empty() {
            self.search_again();
        }
    }

    pub fn set_query(&mut self, query: Query) {
        self.query = query;
        self.search_again();
    }

    fn show_other_ink(&mut self) {
        self.origin_ms = None;
        self.paper.repaint(&self.state.ink);
        self.search_again();
    }

    fn search_again(&mut self) {
        self.revision += 1;
        self.reworked_at = self.revision;
        self.announce();
    }

    fn announce(&mut self) {
        self.announced = self.revision;
        self.notify();
    }

    fn notify(&self) {
        let _ = self.stream.unbounded_send(Input::DrawingChanged);
    }
}
