//! Paints ink on a canvas element.

use std::f64::consts::TAU;

use sketchless_core::geometry::{Bounds, Point};
use sketchless_core::ink::{Ink, Piece};
use wasm_bindgen::prelude::*;
use web_sys::{CanvasRenderingContext2d, HtmlCanvasElement};

/// The ink's colour on a canvas that is in no document, and so has no CSS colour.
const PLAIN_INK: &str = "#23201c";
/// Safari on an iPad paints nothing on a larger canvas.
const MOST_PIXELS_A_SIDE: f64 = 4096.0;

pub struct Painter {
    canvas: HtmlCanvasElement,
    context: CanvasRenderingContext2d,
    colour: String,
}

impl Painter {
    pub fn new(canvas: HtmlCanvasElement) -> Result<Self, JsValue> {
        let context = canvas
            .get_context("2d")?
            .ok_or("the canvas has no 2D context")?
            .dyn_into()?;
        Ok(Self {
            colour: colour_of(&canvas),
            canvas,
            context,
        })
    }

    /// Resizes the canvas to the screen's pixels. Returns whether it must be repainted.
    pub fn refit(&mut self) -> bool {
        let window = web_sys::window().unwrap_throw();
        let pinch = window.visual_viewport().map_or(1.0, |view| view.scale());
        let shown = self.canvas.get_bounding_client_rect().width();
        let pixels = shown * window.device_pixel_ratio() * pinch.max(1.0);
        let side = pixels.round().clamp(1.0, MOST_PIXELS_A_SIDE) as u32;
        let colour = colour_of(&self.canvas);
        if [self.canvas.width(), self.canvas.height()] == [side; 2] && colour == self.colour {
            return false;
        }
        self.colour = colour;
        self.canvas.set_width(side);
        self.canvas.set_height(side);
        true
    }

    pub fn repaint(&self, ink: &Ink) {
        self.context.clear_rect(0.0, 0.0, self.side(), self.side());
        self.paint(ink.pieces());
    }

    pub fn repaint_within(&self, ink: &Ink, region: Bounds) {
        // Whole pixels, or the region's edge would show as a seam.
        let pixel = |share: f32| (f64::from(share) * self.side()).round();
        let ([left, top], [right, bottom]) = (region.min.map(pixel), region.max.map(pixel));
        self.context.save();
        self.context.begin_path();
        self.context.rect(left, top, right - left, bottom - top);
        self.context.clip();
        self.context.clear_rect(0.0, 0.0, self.side(), self.side());
        self.paint(
            ink.pieces()
                .filter(|piece| piece.bounds().intersects(&region)),
        );
        self.context.restore();
    }

    pub fn paint(&self, pieces: impl IntoIterator<Item = Piece>) {
        let (context, side) = (&self.context, self.side());
        context.set_line_cap("round");
        context.set_line_join("round");
        context.set_stroke_style_str(&self.colour);
        context.set_fill_style_str(&self.colour);
        for piece in pieces {
            let in_pixels = |point: Point| point.map(|share| f64::from(share) * side);
            let [from, to] = [piece.from, piece.to].map(in_pixels);
            let [entry, about, exit] = piece.bend.map(in_pixels);
            let width = f64::from(piece.width) * side;
            context.begin_path();
            // Browsers differ on whether a line of no length gets its caps.
            if piece.is_dot() {
                let _ = context.arc(to[0], to[1], width / 2.0, 0.0, TAU);
                context.fill();
                continue;
            }
            context.set_line_width(width);
            context.move_to(from[0], from[1]);
            context.line_to(entry[0], entry[1]);
            context.quadratic_curve_to(about[0], about[1], exit[0], exit[1]);
            context.line_to(to[0], to[1]);
            context.stroke();
        }
    }

    fn side(&self) -> f64 {
        self.canvas.width().into()
    }
}

fn colour_of(canvas: &HtmlCanvasElement) -> String {
    let style = web_sys::window().and_then(|window| window.get_computed_style(canvas).ok()?);
    let colour = style.and_then(|style| style.get_property_value("color").ok());
    let colour = colour.filter(|colour| !colour.is_empty());
    colour.unwrap_or(PLAIN_INK.into())
}
