//! The photos that are searched, as they stand at one moment.

mod map;
mod photos;
mod prepare;
mod scan;
mod vectors;

use std::sync::{Arc, LazyLock, OnceLock};
use std::time::Instant;

use anyhow::Result;
use sketchless_shared::InputError;
use sketchless_shared::lesson::{GalleryMap, Lesson, Portrait};
use sketchless_shared::protocol::{GalleryPhoto, GallerySummary, Match, SearchResponse, Timings};
use sketchless_shared::steering::{FaceName, Steering};
use tokio::sync::Semaphore;
use tokio::task::block_in_place;

use crate::engine::{Engine, Resident};
use crate::model::Replay;
use crate::photo::Framing;
use scan::Scan;

pub use photos::{Face, Naming, PhotoId, Photos, ThumbnailId};
pub use prepare::{PreparedFace, PreparedPhoto, photos_in_folder, prepare};

const PREVIEW_PHOTOS: usize = 12;
/// A scan of fewer bytes is over sooner than a thread can be woken to take over the other tasks.
const QUICK_SCAN_BYTES: usize = 4 << 20;

/// More long scans at once than there are cores would only make each one later.
static SCANS: LazyLock<Semaphore> = LazyLock::new(|| Semaphore::new(rayon::current_num_threads()));

pub struct Gallery {
    /// The one that embedded the photos, since embeddings of two models cannot be compared.
    pub engine: Engine,
    photos: Photos,
    resident: Option<Arc<Resident>>,
    /// These two are only passed on to the page.
    pub is_sample: bool,
    pub is_recording: bool,
    map: OnceLock<GalleryMap>,
}

/// A search's settings, with each face that it names found in the gallery.
pub struct Wishes {
    k: usize,
    more: Vec<usize>,
    less: Vec<usize>,
    target: Option<usize>,
    map: bool,
    naming: Naming,
}

impl Wishes {
    pub fn plain(k: usize) -> Self {
        Self {
            k,
            more: Vec::new(),
            less: Vec::new(),
            target: None,
            map: false,
            naming: Naming::FileNames,
        }
    }
}

impl Gallery {
    /// It blocks while a GPU takes the vectors.
    pub fn new(engine: Engine, photos: Photos) -> Result<Self> {
        let resident = engine.hold(photos.face_count(), |face| photos.vectors.rough(face))?;
        Ok(Self {
            resident: resident.map(Arc::new),
            engine,
            photos: photos.finished(),
            is_sample: false,
            is_recording: false,
            map: OnceLock::new(),
        })
    }

    pub fn count(&self) -> usize {
        self.photos.count()
    }

    pub fn face_with(&self, thumbnail: ThumbnailId) -> Option<&Face> {
        self.photos.face_with(thumbnail)
    }

    pub fn summary(&self, naming: Naming) -> GallerySummary {
        let stride = (self.count() / PREVIEW_PHOTOS).max(1);
        let previewed = (0..self.count()).step_by(stride).take(PREVIEW_PHOTOS);
        let preview = previewed.map(|photo| self.shown(self.photos.faces_of(photo).start, naming));
        GallerySummary {
            model: self.engine.model_id().into(),
            photos: self.count(),
            sample: self.is_sample,
            recording: self.is_recording,
            heads: self.engine.framing() == Framing::Face,
            names: naming == Naming::FileNames,
            preview: preview.collect(),
        }
    }

    /// Worked out at the first call.
    pub fn map(&self) -> &GalleryMap {
        self.map.get_or_init(|| map::of(&self.photos))
    }

    fn target(&self, name: &FaceName, naming: Naming) -> Result<usize, InputError> {
        self.photos
            .find(name, naming)
            .map_err(InputError::BadTarget)
    }

    pub fn face_named(
        &self,
        name: &FaceName,
        naming: Naming,
    ) -> Result<(PhotoId, &Face), InputError> {
        let face = self.target(name, naming)?;
        Ok((self.photos.id_of(face), self.photos.face(face)))
    }

    pub fn portrait(&self, name: &FaceName, naming: Naming) -> Result<Portrait, InputError> {
        Ok(self.portrait_at(self.target(name, naming)?, naming))
    }

    /// The largest face of a photo that `chance` picks, other than `not` if there is a choice.
    pub fn any_portrait(
        &self,
        chance: usize,
        not: &str,
        naming: Naming,
    ) -> Result<Portrait, InputError> {
        let empty = || InputError::BadTarget("the gallery has no photos".into());
        let first = chance.checked_rem(self.count()).ok_or_else(empty)?;
        let is_unwanted = self.photos.photo_named(not, naming) == Some(first);
        let photo = (first + usize::from(is_unwanted)) % self.count();
        Ok(self.portrait_at(self.photos.faces_of(photo).start, naming))
    }

    fn portrait_at(&self, face: usize, naming: Naming) -> Portrait {
        Portrait {
            shown: self.shown(face, naming),
            id: self.photos.id_of(face).to_string(),
            face: self.photos.face(face).number.into(),
            place: self.photos.face(face).place,
        }
    }

    fn shown(&self, face: usize, naming: Naming) -> GalleryPhoto {
        let (photo, caption) = self.photos.name_and_caption(face, naming);
        GalleryPhoto {
            photo,
            thumbnail: self.photos.face(face).thumbnail.url(),
            caption,
        }
    }

    pub fn wishes(
        &self,
        k: usize,
        steering: &Steering,
        lesson: &Lesson,
        naming: Naming,
    ) -> Result<Wishes, InputError> {
        let find = |name: &FaceName| self.photos.find(name, naming);
        let find_all = |names: &[FaceName]| {
            let found: Result<_, _> = names.iter().map(find).collect();
            found.map_err(InputError::BadSteering)
        };
        Ok(Wishes {
            k,
            more: find_all(&steering.more)?,
            less: find_all(&steering.less)?,
            target: (lesson.target.as_ref().map(find).transpose())
                .map_err(InputError::BadTarget)?,
            map: lesson.map,
            naming,
        })
    }

    /// Needs tokio's multi-threaded runtime.
    pub async fn search(
        &self,
        replay: Replay,
        wishes: &Wishes,
    ) -> Result<(SearchResponse, Timings)> {
        let embedded = self.engine.embed_frame(replay).await?;
        let began = Instant::now();
        let response = self.closest(embedded.embedding, wishes).await?;
        let [queue_ms, model_ms, scan_ms] = [embedded.queued, embedded.computed, began.elapsed()]
            .map(|span| span.as_secs_f32() * 1e3);
        let timings = Timings {
            queue_ms,
            model_ms,
            scan_ms,
        };
        Ok((response, timings))
    }

    pub async fn closest(&self, embedding: Vec<f32>, wishes: &Wishes) -> Result<SearchResponse> {
        let vectors = &self.photos.vectors;
        let exact = |faces: &[usize]| {
            faces
                .iter()
                .map(|&face| vectors.exact(face))
                .collect::<Result<Vec<_>, _>>()
        };
        let embedding = scan::steered(embedding, &exact(&wishes.more)?, &exact(&wishes.less)?);
        let maxima = match &self.resident {
            Some(resident) => Some(
                self.engine
                    .block_maxima(resident.clone(), embedding.clone())
                    .await?,
            ),
            None => None,
        };
        let is_small = self.photos.face_count() * vectors.dimension < QUICK_SCAN_BYTES;
        let is_quick = (is_small || maxima.is_some() && wishes.target.is_none())
            && wishes.k <= 100
            && !wishes.map;
        let respond = || self.respond(embedding, maxima, wishes);
        if is_quick {
            return respond();
        }
        let _turn = SCANS.acquire().await;
        block_in_place(respond)
    }

    fn respond(
        &self,
        embedding: Vec<f32>,
        maxima: Option<Vec<f32>>,
        wishes: &Wishes,
    ) -> Result<SearchResponse> {
        let (photos, scan) = (
            &self.photos,
            Scan::new(&self.photos, &embedding, &wishes.less),
        );
        let matches = scan
            .closest(wishes.k, maxima)?
            .into_iter()
            .map(|(face, score)| {
                let GalleryPhoto {
                    photo,
                    thumbnail,
                    caption,
                } = self.shown(face, wishes.naming);
                Match {
                    photo,
                    face: photos.face(face).number.into(),
                    score,
                    thumbnail,
                    caption,
                    at: wishes.map.then(|| {
                        self.map()
                            .place(&Vec::from_iter(photos.vectors.rough(face)))
                    }),
                }
            });
        Ok(SearchResponse {
            matches: matches.collect(),
            rank: wishes.target.map(|target| scan.rank(target)).transpose()?,
            embedding,
        })
    }
}
