//! Tells a finger that draws from a hand that rests. A touch makes no ink until it shows which it is.

use sketchless_core::geometry::{Point, distance};

use crate::editor::Contact;

/// In CSS pixels. An iPad reports a flat finger as up to 130 broad, and a hand as 230 or more.
const PALM_BREADTH: f32 = 180.0;
/// A palm often lands on its edge and rolls this far. A longer stroke is meant, however it widens.
const PALM_ROLL: f32 = 50.0;
/// A hand that holds a pen rests between strokes, so touches are ignored this long after the pen.
const IGNORE_AFTER_PEN_MS: f64 = 5000.0;
/// A touch that stays in one place for longer is resting, and leaves no dot.
const LONGEST_TAP_MS: f64 = 450.0;
/// A touch draws once it has moved this share of its breadth, within these many CSS pixels.
const TRAVEL_A_BREADTH: f32 = 0.3;
const LEAST_TRAVEL: f32 = 5.0;
const MOST_TRAVEL: f32 = 18.0;
const MOST_WAITING_CONTACTS: usize = 64;

struct Touch {
    pointer: i32,
    contacts: Vec<Contact>,
    breadth: f32,
}

#[derive(Default)]
pub struct PalmGuard {
    undecided: Vec<Touch>,
    pen_seen_ms: Option<f64>,
    /// Where the touch that is drawing is, and how many CSS pixels it has drawn.
    drawn: (Point, f32),
}

fn is_palm(breadth: f32) -> bool {
    breadth >= PALM_BREADTH
}

impl PalmGuard {
    pub fn see_pen(&mut self, now_ms: f64) {
        self.pen_seen_ms = Some(now_ms);
        self.undecided.clear();
    }

    pub fn land(&mut self, pointer: i32, contact: Contact, breadth: f32) {
        self.forget(pointer);
        let follows_pen =
            (self.pen_seen_ms).is_some_and(|at| contact.time_ms - at < IGNORE_AFTER_PEN_MS);
        if !follows_pen && !is_palm(breadth) {
            self.undecided.push(Touch {
                pointer,
                contacts: vec![contact],
                breadth,
            });
        }
    }

    /// The stroke so far, once the touch has shown that it draws. The canvas is `side` CSS pixels.
    pub fn slide(
        &mut self,
        pointer: i32,
        contacts: &[Contact],
        breadth: f32,
        side: f32,
    ) -> Option<Vec<Contact>> {
        let touch = (self.undecided.iter_mut()).find(|touch| touch.pointer == pointer)?;
        touch.breadth = touch.breadth.max(breadth);
        touch.contacts.truncate(MOST_WAITING_CONTACTS);
        touch.contacts.extend(contacts);
        let least = (touch.breadth * TRAVEL_A_BREADTH).clamp(LEAST_TRAVEL, MOST_TRAVEL) / side;
        let has_moved = |contact: &Contact| distance(touch.contacts[0].at, contact.at) > least;
        let draws = !is_palm(touch.breadth) && contacts.iter().any(has_moved);
        draws.then(|| self.forget(pointer))?.map(|it| it.contacts)
    }

    /// Whether the touch that is drawing has turned out to be a palm.
    pub fn has_become_palm(&self, breadth: f32) -> bool {
        is_palm(breadth) && self.drawn.1 < PALM_ROLL
    }

    /// Follows the touch that is drawing. The canvas is `side` CSS pixels.
    pub fn note_drawn(&mut self, contacts: &[Contact], side: f32, is_beginning: bool) {
        if is_beginning {
            self.drawn = (contacts[0].at, 0.0);
        }
        for &Contact { at, .. } in contacts {
            self.drawn = (at, self.drawn.1 + distance(self.drawn.0, at) * side);
        }
    }

    /// The dot that the touch made, if it was a tap.
    pub fn lift(&mut self, pointer: i32, now_ms: f64) -> Option<Vec<Contact>> {
        let touch = self.forget(pointer)?;
        let is_brief = now_ms - touch.contacts[0].time_ms < LONGEST_TAP_MS;
        (is_brief && !is_palm(touch.breadth)).then_some(touch.contacts)
    }

    pub fn cancel(&mut self, pointer: i32) {
        self.forget(pointer);
    }

    fn forget(&mut self, pointer: i32) -> Option<Touch> {
        let place = (self.undecided.iter()).position(|touch| touch.pointer == pointer)?;
        Some(self.undecided.swap_remove(place))
    }
}
