//! A model on disk: `model.json` and `weights.safetensors`.

use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use burn::module::Module;
use burn::tensor::Device;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use sketchless_core::search::Likeness;
use sketchless_encoders::{PhotoWeights, QueryWeights};
use sketchless_faces::{Framing, framing_version};
use sketchless_model::papers::{PLAIN_HOG, PlainHogConfig};
use sketchless_model::{Architecture, FeatureCache, Network, with_weights};
use sketchless_pictures::text::decode_text;

use crate::hub;
use crate::photo_set::PhotoSet;

/// Format 2 added the papers' models, 3 the framing and weights of half precision, and 4 the meaning.
const NEWEST_FORMAT: u32 = 4;
/// Limits on what is parsed, which takes many times the text's memory. Real models need a tenth.
const MOST_ARCHITECTURE_BYTES: usize = 256 << 10;
const MOST_WEIGHTS_HEADER_BYTES: u64 = 4 << 20;
pub const CARD_FILE: &str = "model.json";
pub const WEIGHTS_FILE: &str = "weights.safetensors";

#[derive(Serialize, Deserialize)]
struct Card {
    format: u32,
    /// Kept as text, so that the checksum does not depend on how this release would write it.
    architecture: Box<RawValue>,
    #[serde(default = "framing_before_format_3")]
    framing: Framing,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    schedule: Option<String>,
    /// Covers the architecture and the weights, so that damage to either shows.
    blake3: String,
    /// How the model was made. It is there for people, and is only passed on.
    training: Box<RawValue>,
    #[serde(default, skip_serializing_if = "PhotoSet::is_empty")]
    trained_on: PhotoSet,
    /// It changes no embedding, so the checksum and the model's id leave it out.
    #[serde(default, skip_serializing_if = "Likeness::is_default")]
    likeness: Likeness,
}

fn framing_before_format_3() -> Framing {
    Framing::Photo
}

/// What `--model` names.
#[derive(Clone, Copy)]
pub enum ModelSource<'a> {
    Default,
    Large,
    Hog,
    Folder(&'a Path),
}

impl<'a> ModelSource<'a> {
    /// A folder comes before a built-in model of the same name.
    pub fn of(name: Option<&'a Path>) -> Self {
        match name {
            Some(name) if name.join(CARD_FILE).exists() => Self::Folder(name),
            Some(name) if name == "default" => Self::Default,
            Some(name) if name == "large" => Self::Large,
            Some(name) if name == "hog" => Self::Hog,
            name => name.map_or(Self::Default, Self::Folder),
        }
    }
}

/// A model that has been read and checked, and is on no device yet.
#[derive(Clone)]
pub struct StoredModel {
    pub architecture: Architecture,
    /// The framing that the model was trained with, unless the user has chosen another.
    pub framing: Framing,
    /// The preset that trained it, which reports show beside its figures.
    pub schedule: Option<String>,
    /// The photos that this model, or one that it was made from, has learned from.
    pub trained_on: PhotoSet,
    pub likeness: Likeness,
    /// Where the teacher's files are, for a model that uses them. Without it they are downloaded.
    pub teacher_folder: Option<PathBuf>,
    /// See [`Card::training`].
    training: Box<RawValue>,
    /// The JSON that `architecture` was parsed from, if the model was read from a card.
    architecture_text: Option<Box<RawValue>>,
    weights: Vec<u8>,
}

impl StoredModel {
    pub fn open(source: ModelSource) -> Result<Self> {
        match source {
            ModelSource::Default => Self::from_bytes(
                include_bytes!("../default-model/model.json"),
                include_bytes!("../default-model/weights.safetensors").to_vec(),
            ),
            ModelSource::Large => Ok(Self::open(ModelSource::Default)?.using_teacher(true)),
            ModelSource::Hog => Ok(Self {
                architecture: Architecture::Hog(PlainHogConfig { hog: PLAIN_HOG }),
                framing: Framing::Photo,
                schedule: None,
                trained_on: PhotoSet::default(),
                likeness: Likeness::default(),
                teacher_folder: None,
                training: Default::default(),
                architecture_text: None,
                weights: Vec::new(),
            }),
            ModelSource::Folder(folder) => {
                let read = |name| {
                    std::fs::read(folder.join(name)).with_context(|| format!("cannot read {name}"))
                };
                read(CARD_FILE)
                    .and_then(|card| Self::from_bytes(&card, read(WEIGHTS_FILE)?))
                    .with_context(|| format!("cannot use the model in {}", folder.display()))
            }
        }
    }

    pub fn from_bytes(card: &[u8], weights: Vec<u8>) -> Result<Self> {
        #[derive(Deserialize)]
        struct Version {
            format: u32,
        }
        let card = decode_text(card);
        let damaged = || format!("{CARD_FILE} is damaged");
        let Version { format } = serde_json::from_str(&card).with_context(damaged)?;
        ensure!(
            (1..=NEWEST_FORMAT).contains(&format),
            "it has format {format}, and this sketchless reads formats 1 to {NEWEST_FORMAT}; upgrade sketchless"
        );
        let card: Card = serde_json::from_str(&card).with_context(damaged)?;
        let header = u64::from_le_bytes(weights.first_chunk().copied().unwrap_or_default());
        ensure!(
            card.architecture.get().len() <= MOST_ARCHITECTURE_BYTES,
            "its architecture is far larger than any real one's"
        );
        let mut model = Self {
            architecture: serde_json::from_str(card.architecture.get()).with_context(damaged)?,
            framing: card.framing,
            schedule: card.schedule,
            trained_on: card.trained_on,
            likeness: card.likeness,
            teacher_folder: None,
            training: card.training,
            architecture_text: Some(card.architecture),
            weights,
        };
        // Another program may have sorted the keys or respelled the numbers.
        if model.checksum()? != card.blake3 {
            model.architecture_text = None;
            ensure!(
                model.checksum()? == card.blake3,
                "it is damaged: the architecture or the weights do not match the checksum in {CARD_FILE}"
            );
        }
        let is_header_small = header <= MOST_WEIGHTS_HEADER_BYTES;
        ensure!(is_header_small, "{WEIGHTS_FILE} is damaged");
        model.architecture.ensure_within_limits()?;
        let dimensions = model.architecture.dimensions();
        ensure!(
            dimensions.into_iter().all(|it| model.likeness.suits(it)),
            "the likeness in {CARD_FILE} is damaged"
        );
        Ok(model)
    }

    /// The architecture's JSON as it was stored, or new JSON if the architecture has since changed.
    fn architecture_text(&self) -> Result<Box<RawValue>> {
        if let Some(text) = &self.architecture_text
            && serde_json::from_str::<Architecture>(text.get())? == self.architecture
        {
            return Ok(text.clone());
        }
        as_card_field(&self.architecture)
    }

    pub fn of(network: &Network, framing: Framing, schedule: Option<String>) -> Result<Self> {
        Ok(Self {
            architecture: network.architecture.clone(),
            framing,
            schedule,
            trained_on: PhotoSet::default(),
            likeness: Likeness::default(),
            teacher_folder: None,
            training: Default::default(),
            architecture_text: None,
            weights: network.encoders.weights()?,
        })
    }

    pub fn load_on(self, device: &Device, cache: &FeatureCache) -> Result<Network> {
        let Some(config) = self
            .architecture
            .as_dual_encoder()
            .filter(|it| it.uses_teacher())
        else {
            return self.architecture.with_weights(self.weights, device, cache);
        };
        let teacher = hub::teacher(self.teacher_folder.as_deref(), device)?;
        Ok(Network {
            encoders: config.load_with(Some(teacher), self.weights, device)?,
            architecture: self.architecture,
        })
    }

    /// The model in the form that runs in a browser, if it has one.
    pub fn portable(&self) -> Result<Option<(QueryWeights, PhotoWeights)>> {
        let Some(config) = self
            .architecture
            .as_dual_encoder()
            .filter(|it| !it.uses_teacher())
        else {
            return Ok(None);
        };
        let encoders = self.loaded_into(config.init(&Device::flex()))?;
        Ok(Some((
            encoders.query_weights(config),
            encoders.photo_weights(config),
        )))
    }

    /// Switches between the teacher's towers and the small encoders that were distilled from them.
    pub fn using_teacher(mut self, uses_teacher: bool) -> Self {
        if let Architecture::DualEncoder(config) = &mut self.architecture
            && let Some(meaning) = &mut config.meaning
        {
            meaning.uses_teacher = uses_teacher;
        }
        self
    }

    pub fn with_training_report(mut self, training: impl Serialize) -> Result<Self> {
        self.training = as_card_field(&training)?;
        Ok(self)
    }

    pub fn save(&self, folder: &Path) -> Result<()> {
        write_atomically(&folder.join(WEIGHTS_FILE), &self.weights)?;
        write_atomically(&folder.join(CARD_FILE), &self.card()?)
    }

    /// The bytes of `model.json`.
    pub fn card(&self) -> Result<Vec<u8>> {
        let card = Card {
            format: NEWEST_FORMAT,
            architecture: self.architecture_text()?,
            framing: self.framing,
            schedule: self.schedule.clone(),
            blake3: self.checksum()?,
            training: self.training.clone(),
            trained_on: self.trained_on.clone(),
            likeness: self.likeness.clone(),
        };
        Ok((serde_json::to_string_pretty(&card)? + "\n").into())
    }

    /// Loads the weights into `module`, so that training can continue from them.
    pub fn loaded_into<M: Module>(&self, module: M) -> Result<M> {
        with_weights(module, self.weights.clone())
    }

    pub fn weights(&self) -> &[u8] {
        &self.weights
    }

    /// Models with the same id give the same embeddings. The first 16 characters stand for the model
    /// itself, and any others for the way in which this release finds and frames faces.
    pub fn id(&self) -> Result<String> {
        let identity = serde_json::to_vec(&(self.checksum()?, self.framing))?;
        let uses_faces = self.framing == Framing::Face || self.architecture.input().silhouette;
        let framing = if uses_faces { framing_version() } else { "" };
        Ok(format!(
            "{}{framing}",
            &blake3::hash(&identity).to_hex()[..16]
        ))
    }

    /// Whether this or an earlier release gave the model this id.
    pub fn has_had_id(&self, id: &str) -> Result<bool> {
        Ok(id.get(..16) == self.id()?.get(..16))
    }

    /// Spaces and line ends do not count, since editors and git change them.
    pub fn checksum(&self) -> Result<String> {
        let text = self.architecture_text()?;
        let architecture: String = text.get().split_ascii_whitespace().collect();
        let mut hasher = blake3::Hasher::new();
        hasher.update(architecture.as_bytes()).update(&self.weights);
        Ok(hasher.finalize().to_string())
    }
}

/// Writes `value` as JSON that is indented to fit inside the card.
fn as_card_field(value: &impl Serialize) -> Result<Box<RawValue>> {
    let text = serde_json::to_string_pretty(value)?.replace('\n', "\n  ");
    Ok(RawValue::from_string(text)?)
}

/// If the process dies meanwhile, the file is either the old one or the new one, and whole.
pub fn write_atomically(path: &Path, bytes: &[u8]) -> Result<()> {
    let partial = path.with_added_extension("partial");
    let write = || {
        let mut file = std::fs::File::create(&partial)?;
        file.write_all(bytes)?;
        file.sync_all()?;
        std::fs::rename(&partial, path)
    };
    write().with_context(|| format!("cannot write {}", path.display()))
}
