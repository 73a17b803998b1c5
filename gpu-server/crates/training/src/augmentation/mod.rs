//! Makes many varied examples of each photo and sketch.

pub mod appearance;
pub mod augment;
pub mod crop;
pub mod freehand;
pub mod subject;
pub mod view;
