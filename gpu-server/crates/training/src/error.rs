/// A failure whose advice is about flags. A server's job has none, and reports only the cause.
#[derive(Debug, thiserror::Error)]
pub enum TrainingError {
    #[error(
        "the loss stopped being finite at step {0}; train into another --out with a lower --learning-rate"
    )]
    Diverged(usize),
    #[error("{cause}; {advice}")]
    CannotResume { cause: String, advice: &'static str },
}
