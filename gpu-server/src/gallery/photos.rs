//! A gallery's names, faces and embeddings in memory. A face is known by its place among all of them.

use std::fmt;
use std::num::ParseIntError;
use std::ops::Range;
use std::str::FromStr;

use sketchless_shared::embedding::Embedding;
use sketchless_shared::steering::FaceName;

/// It follows from the JPEG's bytes, so a browser's cache is never wrong.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ThumbnailId([u8; 16]);

impl ThumbnailId {
    pub fn of(jpeg: &[u8]) -> Self {
        Self(
            *blake3::hash(jpeg)
                .as_bytes()
                .first_chunk()
                .expect("a hash has 32 bytes"),
        )
    }

    pub fn url(self) -> String {
        format!("api/v1/thumbnails/{self}")
    }
}

impl fmt::Display for ThumbnailId {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{:032x}", u128::from_be_bytes(self.0))
    }
}

impl FromStr for ThumbnailId {
    type Err = ParseIntError;

    fn from_str(text: &str) -> Result<Self, ParseIntError> {
        u128::from_str_radix(text, 16).map(|number| Self(number.to_be_bytes()))
    }
}

/// A photo that is framed whole counts as one face.
#[derive(Debug, Clone, Copy, Default)]
pub struct Face {
    /// Within its photo, from 0 for the largest. A face that was removed leaves a gap.
    pub number: u16,
    pub thumbnail: ThumbnailId,
    /// The thumbnail's left, top, right and bottom on the canvas.
    pub place: [f32; 4],
}

struct Photo {
    name: Box<str>,
    caption: Option<Box<str>>,
    faces: Range<u32>,
}

#[derive(Default)]
pub struct Photos {
    photos: Vec<Photo>,
    faces: Vec<Face>,
    embeddings: Vec<f32>,
    dimension: usize,
    by_thumbnail: Vec<u32>,
}

impl Photos {
    /// They must come in order of name. One without faces is left out.
    pub fn add(&mut self, name: String, caption: Option<String>, faces: Vec<(Face, Embedding)>) {
        let first = self.faces.len() as u32;
        for (face, embedding) in faces {
            self.faces.push(face);
            self.dimension = embedding.len();
            self.embeddings.extend(embedding);
        }
        let faces = first..self.faces.len() as u32;
        if !faces.is_empty() {
            let (name, caption) = (name.into(), caption.map(Into::into));
            self.photos.push(Photo {
                name,
                caption,
                faces,
            });
        }
    }

    pub(super) fn finished(mut self) -> Self {
        self.embeddings.shrink_to_fit();
        self.by_thumbnail = (0..self.faces.len() as u32).collect();
        (self.by_thumbnail).sort_unstable_by_key(|&face| self.faces[face as usize].thumbnail);
        self
    }

    pub fn count(&self) -> usize {
        self.photos.len()
    }

    pub fn thumbnails(&self) -> impl Iterator<Item = ThumbnailId> + '_ {
        self.faces.iter().map(|face| face.thumbnail)
    }

    pub(super) fn face_count(&self) -> usize {
        self.faces.len()
    }

    pub(super) fn faces_of(&self, photo: usize) -> Range<usize> {
        let Range { start, end } = self.photos[photo].faces;
        start as usize..end as usize
    }

    pub(super) fn photo_of(&self, face: usize) -> usize {
        self.photos
            .partition_point(|photo| photo.faces.end as usize <= face)
    }

    pub(super) fn face(&self, face: usize) -> &Face {
        &self.faces[face]
    }

    pub(super) fn embedding(&self, face: usize) -> &[f32] {
        &self.embeddings[face * self.dimension..][..self.dimension]
    }

    pub(super) fn name_and_caption(&self, face: usize) -> (&str, Option<&str>) {
        let photo = &self.photos[self.photo_of(face)];
        (&photo.name, photo.caption.as_deref())
    }

    pub(super) fn face_with(&self, thumbnail: ThumbnailId) -> Option<&Face> {
        let face = |place: &u32| &self.faces[*place as usize];
        let found =
            (self.by_thumbnail).binary_search_by_key(&thumbnail, |place| face(place).thumbnail);
        Some(face(&self.by_thumbnail[found.ok()?]))
    }

    pub(super) fn find(&self, FaceName { photo, face }: &FaceName) -> Result<usize, String> {
        let found = self
            .photos
            .binary_search_by(|known| (*known.name).cmp(photo));
        let mut faces = found.map_or(0..0, |photo| self.faces_of(photo));
        let found = faces.find(|&place| usize::from(self.faces[place].number) == *face);
        found.ok_or_else(|| format!("the gallery has no face {face} of {photo:?}"))
    }
}
