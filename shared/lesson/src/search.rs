//! Answers a lesson's page as a server would.

use std::sync::Arc;

use anyhow::Result;
use sketchless_core::InputError;
use sketchless_core::protocol::{Answer, ErrorBody, GallerySummary, Query, ServerMessage, VERSION};
use sketchless_core::search::{Face, Naming, Photos, Search, SearchError, ShownPhoto, Snapshot};
use sketchless_encoders::QueryEncoder;
use sketchless_faces::Framing;

use crate::face::IndexedFace;
use crate::index::{IndexedPhoto, LessonModel};

pub struct LessonSearch {
    pub snapshot: Snapshot,
    encoder: QueryEncoder,
    framing: Framing,
}

impl LessonSearch {
    /// Takes the texts of the page's elements `model` and `photos`.
    pub fn new(model: &str, indexed: &str) -> Result<Self> {
        let (model, indexed): (LessonModel, Vec<IndexedPhoto>) =
            (serde_json::from_str(model)?, serde_json::from_str(indexed)?);
        let face = |(
            number,
            IndexedFace {
                thumbnail,
                place,
                embedding,
            },
        )| {
            (
                Face {
                    number,
                    thumbnail,
                    place,
                },
                embedding,
            )
        };
        let mut photos = Photos::default();
        for IndexedPhoto { id, caption, faces } in indexed {
            photos.add(ShownPhoto {
                id: id.parse()?,
                name: id,
                faces: (0..).zip(faces).map(face).collect(),
                caption,
            });
        }
        Ok(Self {
            snapshot: Snapshot::new(photos, Arc::new(model.likeness), |id| id.to_string()),
            encoder: QueryEncoder::new(model.weights),
            framing: model.framing,
        })
    }

    pub fn hello(&self) -> ServerMessage {
        ServerMessage::Hello {
            protocol: VERSION,
            frame: self.encoder.input.frame,
            strokes: false,
        }
    }

    pub fn summary(&self) -> GallerySummary {
        GallerySummary {
            model: "lesson".into(),
            photos: self.snapshot.count(),
            sample: false,
            recording: false,
            heads: self.framing == Framing::Face,
            names: false,
            words: self.encoder.has_words(),
            preview: self.snapshot.preview(Naming::Ids),
        }
    }

    pub fn answer_text(&self, message: &str) -> ServerMessage {
        self.reply(Query::from_json(message))
    }

    pub fn answer_frame(&self, message: &[u8]) -> ServerMessage {
        self.reply(Query::from_deflated(message, self.encoder.input.frame))
    }

    fn reply(&self, query: Result<Query, InputError>) -> ServerMessage {
        let refusal = |error: anyhow::Error| {
            let input = match error.downcast_ref() {
                Some(SearchError::Input(input)) => Some(input),
                _ => error.downcast_ref(),
            };
            let code = input.map_or("internal", InputError::code).into();
            ServerMessage::Error(ErrorBody {
                error: error.to_string(),
                code,
            })
        };
        let answer = query
            .map_err(Into::into)
            .and_then(|query| self.search(query));
        answer.map_or_else(refusal, ServerMessage::Answer)
    }

    fn search(&self, mut query: Query) -> Result<Answer> {
        let embedded = self.encoder.embed(&mut query)?;
        Ok(Search::new(&self.snapshot, &query, embedded, Naming::Ids)?.answer(None)?)
    }
}
