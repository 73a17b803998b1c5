//! Where frames and photos are compared.

/// A vector of unit length.
pub type Embedding = Vec<f32>;

/// The cosine of two embeddings.
pub fn similarity(a: &[f32], b: &[f32]) -> f32 {
    // Separate running sums let the compiler vectorise, which it may not do to a single one.
    let ((a_lanes, a_rest), (b_lanes, b_rest)) = (a.as_chunks::<16>(), b.as_chunks::<16>());
    let mut sums = [0.0; 16];
    for (a, b) in a_lanes.iter().zip(b_lanes) {
        sums = std::array::from_fn(|lane| sums[lane] + a[lane] * b[lane]);
    }
    sums.into_iter()
        .chain(a_rest.iter().zip(b_rest).map(|(a, b)| a * b))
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
