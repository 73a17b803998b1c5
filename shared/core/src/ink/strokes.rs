//! The samples of each stroke, and reading and writing them.

use std::rc::Rc;

use crate::drawing::{Drawing, DrawingJson, as_saved, on_unit_canvas};
use crate::error::InputError;
use crate::geometry::{Point, between};

/// The pressure of a mouse or a finger, as in Pointer Events.
pub const PLAIN_PRESSURE: f32 = 0.5;

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Sample {
    pub at: Point,
    pub time_ms: f32,
    /// From 0 to 1.
    pub pressure: f32,
}

impl Sample {
    pub(super) fn towards(self, other: Self, share: f32) -> Self {
        let numbers = |sample: Self| [sample.time_ms, sample.pressure];
        let [time_ms, pressure] = between(numbers(self), numbers(other), share);
        Self {
            at: between(self.at, other.at, share),
            time_ms,
            pressure,
        }
    }
}

/// No stroke is empty. Copies share their strokes, which makes an undo history cheap.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Ink {
    pub strokes: Vec<Rc<Vec<Sample>>>,
}

impl Ink {
    /// Unlike [`Drawing::from_json`], this accepts an empty drawing.
    pub fn from_json(text: &str) -> Result<Self, InputError> {
        let json: DrawingJson = crate::json::parse(text)?;
        match Drawing::try_from(json.clone()) {
            Ok(_) | Err(InputError::EmptyDrawing) => {}
            Err(error) => return Err(error),
        }
        let read = |arrays: &Vec<Vec<Option<f32>>>| {
            let sample = |point: usize| {
                let value = |array: usize| arrays.get(array).and_then(|array| array[point]);
                let at = [0, 1].map(|axis| value(axis).unwrap_or_default());
                Sample {
                    at: on_unit_canvas(at, json.size),
                    time_ms: value(2).unwrap_or_default(),
                    pressure: value(3).unwrap_or(PLAIN_PRESSURE).clamp(0.0, 1.0),
                }
            };
            Rc::new((0..arrays[0].len()).map(sample).collect())
        };
        let inked = json.drawing.iter().filter(|arrays| !arrays[0].is_empty());
        Ok(Self {
            strokes: inked.map(read).collect(),
        })
    }

    pub fn to_json(&self) -> String {
        let mut json = DrawingJson::from(&self.drawing());
        for (arrays, stroke) in json.drawing.iter_mut().zip(&self.strokes) {
            let rounded = |value: f32, steps: f32| Some((value * steps).round() / steps);
            arrays.push(stroke.iter().map(|at| rounded(at.time_ms, 1.0)).collect());
            let pressures = stroke.iter().map(|at| rounded(at.pressure, 100.0));
            arrays.push(pressures.collect());
        }
        serde_json::to_string(&json).expect("numbers and arrays can be written")
    }

    /// Its points are rounded as they are in a file, so that a reload changes no match.
    pub fn drawing(&self) -> Drawing {
        let points =
            |stroke: &Rc<Vec<Sample>>| stroke.iter().map(|sample| as_saved(sample.at)).collect();
        Drawing::new(self.strokes.iter().map(points).collect())
    }

    pub fn sample_count(&self) -> usize {
        self.strokes.iter().map(|stroke| stroke.len()).sum()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn times_and_pressures_survive_being_written() {
        let text =
            r#"{"size":1024.0,"drawing":[[[256.0,512.5],[0.0,-8.0],[0.0,17.0],[0.25,1.0]]]}"#;
        assert_eq!(Ink::from_json(text).unwrap().to_json(), text);
    }

    #[test]
    fn plain_and_empty_drawings_are_ink_and_broken_ones_are_not() {
        let plain = r#"{"size":8,"drawing":[[[],[]],[[2],[4]]]}"#;
        let ink = Ink::from_json(plain).unwrap();
        assert_eq!(ink.drawing(), Drawing::from_json(plain).unwrap());
        assert_eq!(ink.strokes[0][0].pressure, PLAIN_PRESSURE);
        let empty = r#"{"size":8,"drawing":[]}"#;
        assert_eq!(Ink::from_json(empty), Ok(Ink::default()));
        for broken in ["[[[1],[]]]", "[[]]", "[[[1],[1],[]]]"] {
            assert!(Ink::from_json(&format!(r#"{{"size":8,"drawing":{broken}}}"#)).is_err());
        }
    }
}
