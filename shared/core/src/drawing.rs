//! Strokes, their limits, their prefixes and the drawing format.

use serde::{Deserialize, Serialize};

use crate::error::InputError;
use crate::geometry::{Point, between, distance, length};
use crate::limits::MAX_POINTS;

/// Ink is pulled in to this many canvases beyond an edge, which keeps all arithmetic on it exact
/// enough for the CPU and a GPU to agree.
const REACH: f32 = 8.0;

/// The side of the canvas in the drawings that are written out.
const WRITTEN_SIZE: f32 = 1024.0;

/// One line, from pen down to pen up.
pub type Stroke = Vec<Point>;

/// Strokes in order, on a square canvas that runs from 0 to 1. Points may lie off it.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Drawing {
    pub strokes: Vec<Stroke>,
}

impl Drawing {
    pub fn new(strokes: Vec<Stroke>) -> Self {
        Self { strokes }
    }

    pub fn from_json(text: &str) -> Result<Self, InputError> {
        crate::json::parse::<DrawingJson>(text)?.try_into()
    }

    pub fn is_empty(&self) -> bool {
        self.strokes.iter().all(Vec::is_empty)
    }

    pub fn points(&self) -> impl Iterator<Item = Point> + '_ {
        self.strokes.iter().flatten().copied()
    }

    pub fn ink_length(&self) -> f32 {
        self.strokes.iter().map(|stroke| length(stroke)).sum()
    }

    pub fn map_points(&mut self, mut change: impl FnMut(Point) -> Point) {
        for point in self.strokes.iter_mut().flatten() {
            *point = change(*point);
        }
    }

    /// Erases the other points, which splits the strokes that ran through them.
    pub fn keep_where(&mut self, keep: impl Fn(Point) -> bool) {
        let strokes = self.strokes.iter();
        let pieces = strokes.flat_map(|stroke| stroke.split(|&point| !keep(point)));
        let kept = pieces.filter(|piece| !piece.is_empty());
        self.strokes = kept.map(<[Point]>::to_vec).collect();
    }

    /// The first `share` of the ink by length, with the last stroke cut part way.
    pub fn prefix(&self, share: f32) -> Self {
        if share >= 1.0 {
            return self.clone();
        }
        self.first_ink(share * self.ink_length())
    }

    /// The first `budget` canvas widths of ink. Later strokes have no effect on it.
    pub fn first_ink(&self, mut budget: f32) -> Self {
        let mut strokes = Vec::new();
        for stroke in self.strokes.iter().filter(|stroke| !stroke.is_empty()) {
            let mut kept = vec![stroke[0]];
            for ends in stroke.windows(2) {
                let step = distance(ends[0], ends[1]);
                let part = if step > budget { budget / step } else { 1.0 };
                kept.push(between(ends[0], ends[1], part));
                budget -= step;
                if budget <= 0.0 {
                    break;
                }
            }
            strokes.push(kept);
            if budget <= 0.0 {
                break;
            }
        }
        Self { strokes }
    }
}

/// A drawing as it is written: each stroke is xs, ys, and optionally times and pressures.
/// A value is `None` where JavaScript wrote a number that was not finite as `null`.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct DrawingJson {
    pub size: f32,
    #[cfg_attr(feature = "schema", schema(value_type = Vec<Vec<Vec<f32>>>))]
    pub drawing: Vec<StrokeJson>,
}

pub type StrokeJson = Vec<Vec<Option<f32>>>;

impl TryFrom<DrawingJson> for Drawing {
    type Error = InputError;

    fn try_from(DrawingJson { size, drawing }: DrawingJson) -> Result<Self, InputError> {
        if !(size.is_finite() && size > 0.0) {
            return Err(InputError::BadSize(size));
        }
        let xs = drawing.iter().flat_map(|arrays| arrays.first());
        if xs.map(Vec::len).sum::<usize>() > MAX_POINTS {
            return Err(InputError::TooManyPoints);
        }
        let mut strokes = (1..)
            .zip(&drawing)
            .map(|(number, arrays)| read_stroke(number, arrays, size))
            .collect::<Result<Vec<_>, _>>()?;
        strokes.retain(|stroke| !stroke.is_empty());
        if strokes.is_empty() {
            return Err(InputError::EmptyDrawing);
        }
        Ok(Self { strokes })
    }
}

fn read_stroke(stroke: usize, arrays: &StrokeJson, size: f32) -> Result<Stroke, InputError> {
    if !(2..=4).contains(&arrays.len()) {
        return Err(InputError::WrongShape(format!(
            "stroke {stroke} should hold 2 to 4 arrays (x, y, time, pressure) and holds {}",
            arrays.len()
        )));
    }
    if arrays.iter().any(|array| array.len() != arrays[0].len()) {
        let lengths = arrays.iter().map(Vec::len).collect();
        return Err(InputError::UnequalArrays { stroke, lengths });
    }
    let mut values = arrays.iter().flatten();
    if !values.all(|value| value.is_some_and(f32::is_finite)) {
        return Err(InputError::NotFinite(format!("stroke {stroke}")));
    }
    let (xs, ys) = (arrays[0].iter().flatten(), arrays[1].iter().flatten());
    let points = xs.zip(ys).map(|(&x, &y)| on_unit_canvas([x, y], size));
    Ok(points.collect())
}

/// Converts a point on a canvas of side `size`.
pub fn on_unit_canvas(point: Point, size: f32) -> Point {
    point.map(|value| (value / size).clamp(-REACH, 1.0 + REACH))
}

fn written(value: f32) -> f32 {
    (value * WRITTEN_SIZE * 10.0).round() / 10.0
}

/// The point as it would be after it was written and read back.
pub fn as_saved(point: Point) -> Point {
    on_unit_canvas(point.map(written), WRITTEN_SIZE)
}

impl From<&Drawing> for DrawingJson {
    fn from(drawing: &Drawing) -> Self {
        let axis = |stroke: &Stroke, axis: usize| {
            stroke
                .iter()
                .map(|point| Some(written(point[axis])))
                .collect()
        };
        let arrays = |stroke| vec![axis(stroke, 0), axis(stroke, 1)];
        Self {
            size: WRITTEN_SIZE,
            drawing: drawing.strokes.iter().map(arrays).collect(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn times_pressures_and_empty_strokes_change_nothing() {
        let plain = Drawing::from_json(r#"{"size":8,"drawing":[[[2,4],[6,-8]]]}"#).unwrap();
        let rich = r#"{"size":8,"drawing":[[[],[]],[[2,4],[6,-8],[0,1.7e12],[0.5,1]]]}"#;
        assert_eq!(plain.strokes, [[[0.25, 0.75], [0.5, -1.0]]]);
        assert_eq!(Drawing::from_json(rich).unwrap(), plain);
    }

    #[test]
    fn every_spelling_of_a_non_finite_number_is_named() {
        for number in ["NaN", "Infinity", "-Infinity", "null", "1e999", "-1e39"] {
            let text = format!("{{\"size\": 8,\r\n\"drawing\": [[[1, {number}], [1, 2]]]}}");
            let error = Drawing::from_json(&text).unwrap_err();
            assert_eq!(error.code(), "not_finite", "{number}");
        }
    }

    #[test]
    fn the_limit_on_points_holds_however_they_are_split() {
        let dots = |count: usize| {
            let strokes = vec!["[[1],[1],[1],[1]]"; count].join(",");
            Drawing::from_json(&format!(r#"{{"size":1,"drawing":[{strokes}]}}"#))
        };
        assert!(dots(MAX_POINTS).is_ok());
        for count in [MAX_POINTS + 1, 2 * MAX_POINTS] {
            assert_eq!(dots(count), Err(InputError::TooManyPoints));
        }
    }

    #[test]
    fn a_prefix_cuts_the_last_stroke_part_way() {
        let down = vec![[0.0, 0.0], [0.0, 0.5], [0.0, 1.0]];
        let drawing = Drawing::new(vec![vec![[0.0, 0.0], [1.0, 0.0]], down]);
        assert_eq!(drawing.prefix(0.25).strokes, [[[0.0, 0.0], [0.5, 0.0]]]);
        let cut = &drawing.prefix(0.875).strokes[1];
        assert_eq!(cut, &[[0.0, 0.0], [0.0, 0.5], [0.0, 0.75]]);
        assert_eq!(drawing.prefix(1.0), drawing);
    }

    #[test]
    fn a_prefix_of_a_dot_is_the_dot() {
        let dot = Drawing::new(vec![vec![[0.5, 0.5]]]);
        assert_eq!(dot.prefix(0.1), dot);
    }

    #[test]
    fn a_written_drawing_reads_back() {
        let drawing = Drawing::new(vec![vec![[0.25, 0.5], [1.5, -0.125]]]);
        let text = serde_json::to_string(&DrawingJson::from(&drawing)).unwrap();
        assert_eq!(Drawing::from_json(&text).unwrap(), drawing);
    }
}
