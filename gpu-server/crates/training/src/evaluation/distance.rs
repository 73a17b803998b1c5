use sketchless_core::embedding::{similarity, sum_over_pairs};

#[derive(Debug, Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum Distance {
    Euclidean,
    Manhattan,
    Cosine,
    ChiSquare,
}

impl Distance {
    pub fn between(self, a: &[f32], b: &[f32]) -> f32 {
        match self {
            Self::Euclidean => sum_over_pairs(a, b, |a, b| (a - b) * (a - b)).sqrt(),
            Self::Manhattan => sum_over_pairs(a, b, |a, b| (a - b).abs()),
            Self::Cosine => {
                let lengths = similarity(a, a).sqrt() * similarity(b, b).sqrt();
                1.0 - similarity(a, b) / lengths.max(f32::MIN_POSITIVE)
            }
            // Magnitudes extend it from histograms to embeddings with negative numbers.
            Self::ChiSquare => {
                let term = |a: f32, b: f32| (a - b) * (a - b) / (a.abs() + b.abs() + 1e-20);
                sum_over_pairs(a, b, term) / 2.0
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Distance::*;

    #[test]
    fn each_distance_follows_its_definition() {
        let (a, b) = ([3.0, 4.0, 0.0], [0.0, 8.0, 0.0]);
        for (distance, expected) in [
            (Euclidean, 5.0),
            (Manhattan, 7.0),
            (Cosine, 0.2),
            (ChiSquare, (9.0 / 3.0 + 16.0 / 12.0) / 2.0),
        ] {
            let found = distance.between(&a, &b);
            assert!((found - expected).abs() < 1e-6, "{distance:?} is {found}");
        }
        assert_eq!(Cosine.between(&[0.0; 3], &b), 1.0);
    }
}
