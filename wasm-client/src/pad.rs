//! The drawing as it is edited, with its undo history.

use futures_channel::mpsc::UnboundedSender;
use sketchless_shared::drawing::Drawing;
use sketchless_shared::geometry::Point;

use crate::paper::Paper;
use crate::stream::Input;

/// How often a stroke that is still going down is searched.
const MID_STROKE_INTERVAL_MS: f64 = 120.0;

struct PenDown {
    pointer: i32,
    searched_at_ms: f64,
}

pub struct Pad {
    pub drawing: Drawing,
    /// Counts the changes, and numbers the frames.
    pub revision: u32,
    /// The last revision that is worth a search.
    announced: u32,
    /// The last revision that took ink away. Answers to earlier frames are no longer wanted.
    pub erased_at: u32,
    /// What each clearing removed, oldest first.
    cleared: Vec<Drawing>,
    pen: Option<PenDown>,
    paper: Paper,
    stream: UnboundedSender<Input>,
}

impl Pad {
    pub fn new(paper: Paper, stream: UnboundedSender<Input>) -> Self {
        Self {
            drawing: Drawing::default(),
            revision: 0,
            announced: 0,
            erased_at: 0,
            cleared: Vec::new(),
            pen: None,
            paper,
            stream,
        }
    }

    pub fn can_undo(&self) -> bool {
        !self.drawing.is_empty() || !self.cleared.is_empty()
    }

    /// The revision and the drawing to search for, unless `searched` is recent enough.
    pub fn due_after(&self, searched: Option<u32>) -> Option<(u32, Drawing)> {
        let is_due = searched < Some(self.announced) && !self.drawing.is_empty();
        is_due.then(|| (self.revision, self.drawing.clone()))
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
        if self.drawing.strokes.pop().is_none() {
            self.drawing = self.cleared.pop().unwrap_or_default();
        }
        self.after_erasing();
    }

    pub fn clear(&mut self) {
        if !self.drawing.is_empty() {
            self.cleared.push(std::mem::take(&mut self.drawing));
            self.after_erasing();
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
