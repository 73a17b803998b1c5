//! The vectors by which frames and photos are compared.

/// An embedding has unit length whenever it is searched with or sent.
pub type Embedding = Vec<f32>;

/// The cosine of two embeddings of unit length.
pub fn similarity(a: &[f32], b: &[f32]) -> f32 {
    sum_over_pairs(a, b, |a, b| a * b)
}

/// A vector of zeros is returned as it is.
pub fn with_unit_length(mut embedding: Embedding) -> Embedding {
    let length = similarity(&embedding, &embedding).sqrt().max(1e-12);
    embedding.iter_mut().for_each(|value| *value /= length);
    embedding
}

/// Adds `vector`, multiplied by `weight`, to `sum`.
pub fn add_scaled(sum: &mut [f32], vector: &[f32], weight: f32) {
    (sum.iter_mut().zip(vector)).for_each(|(sum, value)| *sum += weight * value);
}

pub fn sum_over_pairs(a: &[f32], b: &[f32], term: impl Fn(f32, f32) -> f32) -> f32 {
    // Separate running sums let the compiler vectorise, which it may not do to a single one.
    let ((a_lanes, a_rest), (b_lanes, b_rest)) = (a.as_chunks::<16>(), b.as_chunks::<16>());
    let mut sums = [0.0; 16];
    for (a, b) in a_lanes.iter().zip(b_lanes) {
        sums = std::array::from_fn(|lane| sums[lane] + term(a[lane], b[lane]));
    }
    sums.into_iter()
        .chain(a_rest.iter().zip(b_rest).map(|(&a, &b)| term(a, b)))
        .sum()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn similarity_counts_every_dimension() {
        let counting: Vec<f32> = (1..=20u8).map(f32::from).collect();
        assert_eq!(similarity(&counting, &[2.0; 20]), 420.0);
    }
}
