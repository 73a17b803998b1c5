use rand::RngExt;
use rand::seq::IndexedRandom;
use sketchless_core::drawing::{Drawing, Stroke};
use sketchless_core::geometry::{centroid, distance, length};
use sketchless_core::random::Random;

/// The order in which strokes are drawn.
#[derive(Debug, Clone, Copy, clap::ValueEnum)]
pub enum StrokeOrder {
    /// From the outside in
    OutlineFirst,
    /// From the middle out
    FeaturesFirst,
    TopDown,
    LongFirst,
}

impl StrokeOrder {
    pub fn any(random: &mut Random) -> Self {
        let orders = [
            Self::OutlineFirst,
            Self::OutlineFirst,
            Self::FeaturesFirst,
            Self::TopDown,
            Self::LongFirst,
        ];
        *orders.choose(random).expect("there are orders")
    }

    /// Puts the strokes roughly in this order, each drawn from either end. Most hands are
    /// also reluctant to move far between one stroke and the next.
    pub fn reorder(self, drawing: &mut Drawing, random: &mut Random) {
        let centre = centroid(drawing.points());
        let jitter = random.random_range(0.01..0.12);
        let mut keyed: Vec<(f32, Stroke)> = Vec::new();
        for mut stroke in drawing.strokes.drain(..) {
            let distances = stroke.iter().map(|&point| distance(point, centre));
            let out = distances.sum::<f32>() / stroke.len() as f32;
            let key = match self {
                Self::OutlineFirst => -out,
                Self::FeaturesFirst => out,
                Self::TopDown => centroid(stroke.iter().copied())[1],
                Self::LongFirst => -length(&stroke),
            };
            if random.random() {
                stroke.reverse();
            }
            keyed.push((key + random.random_range(-jitter..jitter), stroke));
        }
        let travel_cost = random.random_range(-0.3f32..1.2).max(0.0);
        loop {
            let pen = drawing.strokes.last().and_then(|stroke| stroke.last());
            let costs = keyed.iter().map(|(key, stroke)| {
                key + pen.map_or(0.0, |&pen| travel_cost * distance(pen, stroke[0]))
            });
            let Some((next, _)) = costs.enumerate().min_by(|a, b| a.1.total_cmp(&b.1)) else {
                return;
            };
            drawing.strokes.push(keyed.swap_remove(next).1);
        }
    }
}
