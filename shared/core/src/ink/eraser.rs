//! Cuts a disc out of the strokes.

use std::rc::Rc;

use super::strokes::{Ink, Sample};
use crate::geometry::{Point, distance, dot};

/// The eraser also removes leftover pieces shorter than this, which would show only as specks.
const SHORTEST_PIECE: f32 = 0.002;

impl Ink {
    /// Whether there was any ink to erase.
    pub fn erase(&mut self, centre: Point, radius: f32) -> bool {
        // The ends that an earlier cut left on the rim must not count.
        let inner = radius * 0.99;
        let is_hit = |stroke: &[Sample]| {
            distance(stroke[0].at, centre) < inner
                || (stroke.windows(2)).any(|ends| crossing(ends, centre, inner).is_some())
        };
        let Some(first) = self.strokes.iter().position(|stroke| is_hit(stroke)) else {
            return false;
        };
        for stroke in self.strokes.split_off(first) {
            match is_hit(&stroke) {
                true => (self.strokes).extend(outside(&stroke, centre, radius).map(Rc::new)),
                false => self.strokes.push(stroke),
            }
        }
        true
    }
}

fn outside(stroke: &[Sample], centre: Point, radius: f32) -> impl Iterator<Item = Vec<Sample>> {
    let (mut parts, mut part) = (Vec::new(), vec![stroke[0]]);
    for ends in stroke.windows(2) {
        if let Some([enters, leaves]) = crossing(ends, centre, radius) {
            part.push(ends[0].towards(ends[1], enters));
            let next = vec![ends[0].towards(ends[1], leaves)];
            parts.push(std::mem::replace(&mut part, next));
        }
        part.push(ends[1]);
    }
    parts.push(part);
    let is_line = |part: &Vec<Sample>| {
        part.iter()
            .any(|to| distance(part[0].at, to.at) > SHORTEST_PIECE)
    };
    parts.into_iter().filter(is_line)
}

/// The shares of a segment between which it runs within the disc.
fn crossing(ends: &[Sample], centre: Point, radius: f32) -> Option<[f32; 2]> {
    let [along, out] =
        [ends[1].at, centre].map(|to| [0, 1].map(|axis| to[axis] - ends[0].at[axis]));
    let squared_length = dot(along, along).max(1e-12);
    let nearest = dot(out, along) / squared_length;
    let gap = [0, 1].map(|axis| out[axis] - along[axis] * nearest);
    let squared_half = (radius * radius - dot(gap, gap)) / squared_length;
    let half = (squared_half > 0.0).then(|| squared_half.sqrt())?;
    let [enters, leaves] = [nearest - half, nearest + half].map(|share| share.clamp(0.0, 1.0));
    (enters < leaves).then_some([enters, leaves])
}

#[cfg(test)]
mod tests {
    use super::*;

    fn ink(strokes: &str) -> Ink {
        Ink::from_json(&format!(r#"{{"size":8,"drawing":{strokes}}}"#)).unwrap()
    }

    #[test]
    fn a_line_is_split_at_the_rim_though_no_sample_is_near() {
        let mut line = ink("[[[0,8],[4,4],[0,80],[0,1]],[[1],[1]]]");
        assert!(line.erase([0.5, 0.5], 0.25));
        let halves = "[[0,2],[4,4],[0,20],[0,0.25]],[[6,8],[4,4],[60,80],[0.75,1]]";
        assert_eq!(line, ink(&format!("[{halves},[[1],[1]]]")));
        assert!(!line.erase([0.5, 0.5], 0.25));
    }

    #[test]
    fn what_lies_within_the_disc_goes_whole() {
        let mut small = ink("[[[4],[4]],[[4,4,4.5,3.5],[4,4,4,4.5]]]");
        assert!(small.erase([0.5, 0.5], 0.25));
        assert_eq!(small, Ink::default());
    }
}
