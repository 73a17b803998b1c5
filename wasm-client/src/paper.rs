//! Paints strokes on the canvas element.

use std::f64::consts::TAU;

use sketchless_shared::drawing::Drawing;
use sketchless_shared::geometry::Point;
use wasm_bindgen::prelude::*;
use web_sys::{CanvasRenderingContext2d, HtmlCanvasElement};

const INK: &str = "#23201c";
/// As a share of the canvas's side.
const LINE_WIDTH: f64 = 0.005;

pub struct Paper {
    canvas: HtmlCanvasElement,
    context: CanvasRenderingContext2d,
}

impl Paper {
    pub fn new(canvas: HtmlCanvasElement) -> Result<Self, JsValue> {
        let context = canvas
            .get_context("2d")?
            .ok_or("the canvas has no 2D context")?
            .dyn_into()?;
        Ok(Self { canvas, context })
    }

    /// Starts afresh, with one pixel for each pixel of the screen.
    pub fn repaint(&self, drawing: &Drawing) {
        let pixel_ratio = web_sys::window().map_or(1.0, |window| window.device_pixel_ratio());
        let side = (self.canvas.get_bounding_client_rect().width() * pixel_ratio).round();
        // Setting the size also wipes the canvas and resets the context.
        self.canvas.set_width(side as u32);
        self.canvas.set_height(side as u32);
        self.context.scale(side, side).unwrap_throw();
        self.context.set_line_width(LINE_WIDTH);
        self.context.set_line_cap("round");
        self.context.set_line_join("round");
        self.context.set_stroke_style_str(INK);
        self.context.set_fill_style_str(INK);
        for stroke in &drawing.strokes {
            self.paint(stroke);
        }
    }

    /// A line through the points, or a dot for one.
    pub fn paint(&self, points: &[Point]) {
        self.context.begin_path();
        if let &[[x, y]] = points {
            self.context
                .arc(x.into(), y.into(), LINE_WIDTH / 2.0, 0.0, TAU)
                .unwrap_throw();
            self.context.fill();
        } else {
            points
                .iter()
                .for_each(|&[x, y]| self.context.line_to(x.into(), y.into()));
            self.context.stroke();
        }
    }
}
