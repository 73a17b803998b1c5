//! Long lists as base64 in JSON, for serde's `with`.

pub mod bytes {
    use base64::prelude::*;
    use serde::de::Error;
    use serde::{Deserialize, Deserializer, Serializer};

    pub fn serialize<S: Serializer>(bytes: &[u8], to: S) -> Result<S::Ok, S::Error> {
        to.serialize_str(&BASE64_STANDARD.encode(bytes))
    }

    pub fn deserialize<'a, D: Deserializer<'a>>(from: D) -> Result<Vec<u8>, D::Error> {
        BASE64_STANDARD
            .decode(String::deserialize(from)?)
            .map_err(Error::custom)
    }
}

pub mod floats {
    use serde::{Deserializer, Serializer};

    pub fn serialize<S: Serializer>(values: &[f32], to: S) -> Result<S::Ok, S::Error> {
        super::bytes::serialize(
            &Vec::from_iter(values.iter().flat_map(|it| it.to_le_bytes())),
            to,
        )
    }

    pub fn deserialize<'a, D: Deserializer<'a>>(from: D) -> Result<Vec<f32>, D::Error> {
        let bytes = super::bytes::deserialize(from)?;
        Ok(bytes
            .as_chunks()
            .0
            .iter()
            .map(|&it| f32::from_le_bytes(it))
            .collect())
    }
}

/// Models of format 3 and later store their weights in half precision, so this loses nothing of those.
pub mod halves {
    use half::f16;
    use serde::{Deserializer, Serializer};

    pub fn serialize<S: Serializer>(values: &[f32], to: S) -> Result<S::Ok, S::Error> {
        let bytes = values
            .iter()
            .flat_map(|&it| f16::from_f32(it).to_le_bytes());
        super::bytes::serialize(&Vec::from_iter(bytes), to)
    }

    pub fn deserialize<'a, D: Deserializer<'a>>(from: D) -> Result<Vec<f32>, D::Error> {
        let bytes = super::bytes::deserialize(from)?;
        Ok(bytes
            .as_chunks()
            .0
            .iter()
            .map(|&it| f16::from_le_bytes(it).into())
            .collect())
    }
}
