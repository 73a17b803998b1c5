//! The most that one query may hold.

pub const MAX_POINTS: usize = 100_000;
pub const MAX_MATCHES: usize = 1000;
/// The faces in `more` and `less` together.
pub const MAX_VERDICTS: usize = 100;
pub const MAX_ROUNDS: usize = 50;
pub const MAX_FACES_A_ROUND: usize = 100;
/// A message on the stream, before and after inflating, for a model that takes frames.
pub const MAX_MESSAGE_BYTES: usize = 1 << 20;
pub const MAX_WORDS_CHARACTERS: usize = 500;
