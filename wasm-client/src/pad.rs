//! The drawing as it is edited, with its undo history.

use futures_channel::mpsc::UnboundedSender;
use sketchless_shared::drawing::Drawing;
use sketchless_shared::geometry::Point;
use sketchless_shared::steering::{FaceName, Steering};

use crate::paper::Paper;
use crate::stream::Input;

/// How often a stroke that is still going down is searched.
const MID_STROKE_INTERVAL_MS: f64 = 120.0;

struct PenDown {
    pointer: i32,
    searched_at_ms: f64,
}

/// With what it replaced.
enum Edit {
    Stroke,
    Verdict(Steering),
    Replacement(Drawing, Steering),
}

pub struct Pad {
    pub drawing: Drawing,
    pub steering: Steering,
    /// Counts the changes, and numbers the frames.
    pub revision: u32,
    /// The last revision that is worth a search.
    announced: u32,
    /// The last revision that took ink away. Answers to earlier frames are no longer wanted.
    pub erased_at: u32,
    /// Oldest first.
    history: Vec<Edit>,
    pen: Option<PenDown>,
    paper: Paper,
    stream: UnboundedSender<Input>,
}

impl Pad {
    pub fn new(paper: Paper, stream: UnboundedSender<Input>) -> Self {
        Self {
            drawing: Drawing::default(),
            steering: Steering::default(),
            revision: 0,
            announced: 0,
            erased_at: 0,
            history: Vec::new(),
            pen: None,
            paper,
            stream,
        }
    }

    pub fn can_undo(&self) -> bool {
        !self.history.is_empty()
    }

    /// The revision and what to search with, unless `searched` is recent enough.
    pub fn due_after(&self, searched: Option<u32>) -> Option<(u32, Drawing, Steering)> {
        let is_due = searched < Some(self.announced) && !self.drawing.is_empty();
        is_due.then(|| (self.revision, self.drawing.clone(), self.steering.clone()))
    }

    pub fn repaint(&self) {
        self.paper.repaint(&self.drawing);
    }

    /// The pointer that is drawing. Others are ignored until it lifts.
    pub fn pointer(&self) -> Option<i32> {
        self.pen.as_ref().map(|pen| pen.pointer)
    }

    pub fn pen_down(&mut self, pointer: i32, point: Point, now_ms: f64) {
        self.pen = Some(PenDown {
            pointer,
            searched_at_ms: now_ms,
        });
        self.drawing.strokes.push(vec![point]);
        self.history.push(Edit::Stroke);
        self.paper.paint(&[point]);
        self.revision += 1;
        self.notify();
    }

    pub fn pen_to(&mut self, point: Point, now_ms: f64) {
        let (Some(pen), Some(stroke)) = (&mut self.pen, self.drawing.strokes.last_mut()) else {
            return;
        };
        if stroke.last() == Some(&point) {
            return;
        }
        stroke.push(point);
        self.paper.paint(&stroke[stroke.len() - 2..]);
        self.revision += 1;
        if now_ms - pen.searched_at_ms >= MID_STROKE_INTERVAL_MS {
            pen.searched_at_ms = now_ms;
            self.announce();
        }
    }

    pub fn pen_up(&mut self) {
        self.pen = None;
        self.announce();
    }

    pub fn undo(&mut self) {
        match self.history.pop() {
            Some(Edit::Stroke) => drop(self.drawing.strokes.pop()),
            Some(Edit::Verdict(steering)) => self.steering = steering,
            Some(Edit::Replacement(drawing, steering)) => {
                (self.drawing, self.steering) = (drawing, steering)
            }
            None => {}
        }
        self.after_erasing();
    }

    pub fn clear(&mut self) {
        if !self.drawing.is_empty() {
            self.replace(Drawing::default());
        }
    }

    /// Verdicts go with the drawing that they were given on.
    pub fn replace(&mut self, drawing: Drawing) {
        let before = std::mem::replace(&mut self.drawing, drawing);
        self.history.push(Edit::Replacement(
            before,
            std::mem::take(&mut self.steering),
        ));
        self.after_erasing();
    }

    pub fn judge(&mut self, face: FaceName, is_wanted: Option<bool>) {
        let before = self.steering.clone();
        self.steering.judge(face, is_wanted);
        if self.steering != before {
            self.history.push(Edit::Verdict(before));
            self.revision += 1;
            self.announce();
        }
    }

    pub fn forget_verdicts(&mut self) {
        if !std::mem::take(&mut self.steering).is_empty() {
            self.revision += 1;
            self.announce();
        }
    }

    fn after_erasing(&mut self) {
        self.revision += 1;
        self.erased_at = self.revision;
        self.repaint();
        self.pen_up();
    }

    fn announce(&mut self) {
        self.announced = self.revision;
        self.notify();
    }

    fn notify(&self) {
        let _ = self.stream.unbounded_send(Input::DrawingChanged);
    }
}
