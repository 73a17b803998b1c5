//! A model on disk: `model.json` and `weights.safetensors`.

use std::io::Write;
use std::path::Path;

use anyhow::{Context, Result, anyhow, ensure};
use burn::store::{ModuleSnapshot, SafetensorsStore};
use burn::tensor::Device;
use serde::{Deserialize, Serialize};
use sketchless_shared::model::{Architecture, TwinEncoders};

use crate::data::decode_text;

const FORMAT: u32 = 1;
pub const CARD_FILE: &str = "model.json";
const WEIGHTS_FILE: &str = "weights.safetensors";

#[derive(Serialize, Deserialize)]
struct Card {
    format: u32,
    architecture: Architecture,
    /// Covers the architecture and the weights, so that damage to either shows.
    blake3: String,
    /// How the model was made. It is there for people, and never read back.
    training: serde_json::Value,
}

/// A model that has been read and checked, and is on no device yet.
pub struct StoredModel {
    pub architecture: Architecture,
    weights: Vec<u8>,
}

impl StoredModel {
    /// The model in `folder`, or else the one built into the binary.
    pub fn open(folder: Option<&Path>) -> Result<Self> {
        let Some(folder) = folder else {
            let weights = include_bytes!("../default-model/weights.safetensors");
            return Self::checked(
                include_bytes!("../default-model/model.json"),
                weights.to_vec(),
            );
        };
        let read =
            |name| std::fs::read(folder.join(name)).with_context(|| format!("cannot read {name}"));
        read(CARD_FILE)
            .and_then(|card| Self::checked(&card, read(WEIGHTS_FILE)?))
            .with_context(|| format!("cannot use the model in {}", folder.display()))
    }

    fn checked(card: &[u8], weights: Vec<u8>) -> Result<Self> {
        #[derive(Deserialize)]
        struct Version {
            format: u32,
        }
        let card = decode_text(card);
        let damaged = || format!("{CARD_FILE} is damaged");
        let Version { format } = serde_json::from_str(&card).with_context(damaged)?;
        ensure!(
            format == FORMAT,
            "it has format {format}, and this sketchless reads format {FORMAT}; upgrade sketchless"
        );
        let card: Card = serde_json::from_str(&card).with_context(damaged)?;
        let model = Self {
            architecture: card.architecture,
            weights,
        };
        ensure!(
            model.checksum()? == card.blake3,
            "it is damaged: the architecture or the weights do not match the checksum in {CARD_FILE}"
        );
        Ok(model)
    }

    pub fn of(architecture: &Architecture, network: &TwinEncoders) -> Result<Self> {
        // Metadata is written in hash order, which would make equal models differ.
        let mut store = SafetensorsStore::from_bytes(None).clear_metadata();
        network.save_into(&mut store)?;
        Ok(Self {
            architecture: architecture.clone(),
            weights: store.get_bytes()?,
        })
    }

    pub fn on(&self, device: &Device) -> Result<TwinEncoders> {
        let mut network = self.architecture.init(device);
        network
            .load_from(&mut SafetensorsStore::from_bytes(Some(
                self.weights.clone(),
            )))
            .map_err(|error| anyhow!("the weights do not fit the model's architecture: {error}"))?;
        Ok(network)
    }

    pub fn save(&self, folder: &Path, training: impl Serialize) -> Result<()> {
        let card = Card {
            format: FORMAT,
            architecture: self.architecture.clone(),
            blake3: self.checksum()?,
            training: serde_json::to_value(training)?,
        };
        write_whole(&folder.join(WEIGHTS_FILE), &self.weights)?;
        write_whole(
            &folder.join(CARD_FILE),
            (serde_json::to_string_pretty(&card)? + "\n").as_bytes(),
        )
    }

    fn checksum(&self) -> Result<String> {
        let mut hasher = blake3::Hasher::new();
        hasher
            .update(&serde_json::to_vec(&self.architecture)?)
            .update(&self.weights);
        Ok(hasher.finalize().to_string())
    }
}

/// Leaves the old file or the new one, whenever the process dies.
pub fn write_whole(path: &Path, bytes: &[u8]) -> Result<()> {
    let partial = path.with_added_extension("partial");
    let write = || {
        let mut file = std::fs::File::create(&partial)?;
        file.write_all(bytes)?;
        file.sync_all()?;
        std::fs::rename(&partial, path)
    };
    write().with_context(|| format!("cannot write {}", path.display()))
}
