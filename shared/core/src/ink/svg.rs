//! The ink as an SVG file.

use std::collections::BTreeMap;

use super::strokes::Ink;
use crate::geometry::Point;

const SIDE: f32 = 1024.0;
/// Widths are rounded to this part of a unit, and each width is one path.
const WIDTH_STEPS: f32 = 4.0;

impl Ink {
    pub fn to_svg(&self) -> String {
        let written = |point: Point| {
            let [x, y] = point.map(|value| (value * SIDE * 10.0).round() as f64 / 10.0);
            format!("{x} {y}")
        };
        let mut paths = BTreeMap::<u32, (String, String)>::new();
        for piece in self.pieces() {
            let width = (piece.width * SIDE * WIDTH_STEPS).round() as u32;
            let (data, pen) = paths.entry(width).or_default();
            let [from, to] = [piece.from, piece.to].map(written);
            let [entry, about, exit] = piece.bend.map(written);
            if *pen != from || piece.is_dot() {
                data.extend(["M", &from]);
            }
            if entry != from {
                data.extend(["L", &entry]);
            }
            if exit != entry {
                data.extend(["Q", &about, " ", &exit]);
            }
            if to != exit || piece.is_dot() {
                data.extend(["L", &to]);
            }
            *pen = to;
        }
        let path = |(width, (data, _)): (u32, (String, String))| {
            let width = width as f32 / WIDTH_STEPS;
            format!("<path stroke-width=\"{width}\" d=\"{data}\"/>\n")
        };
        let paths: String = paths.into_iter().map(path).collect();
        let opening = format!(
            "<svg xmlns=\"http://www.w3.org/2000/svg\" viewBox=\"0 0 {SIDE} {SIDE}\" fill=\"none\" \
             stroke=\"#23201c\" stroke-linecap=\"round\" stroke-linejoin=\"round\">\n"
        );
        self.added_to_svg(&opening, &format!("{paths}</svg>\n"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_pressure_has_its_width_and_a_dot_is_kept() {
        let text = r#"{"size":1024,"drawing":[[[0,100],[8,8]],[[5.5],[6],[0],[1]]]}"#;
        let svg = Ink::from_json(text).unwrap().to_svg();
        let line = r#"<path stroke-width="6.5" d="M0 8L50 8L100 8"/>"#;
        let dot = r#"<path stroke-width="8.75" d="M5.5 6L5.5 6"/>"#;
        assert!(svg.contains(line) && svg.contains(dot), "{svg}");
    }
}
