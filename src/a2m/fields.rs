//! Fields of unknown meaning, and how raw values are written.

use serde::{Serialize, Serializer};

use crate::image::Record;

/// The fields of a record that have no known meaning, by their offset in it.
///
/// In JSON they stand beside the known fields, as `unknown_1a` for offset 0x1A.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Unknown(Vec<(u8, u32)>);

impl Unknown {
    /// Reads the fields given as offset and size in bytes.
    pub(super) fn read<const N: usize>(record: Record<'_, N>, fields: &[(u8, u8)]) -> Self {
        let value = |offset, size| match size {
            1 => record.u8(offset).into(),
            2 => record.u16(offset).into(),
            _ => record.u32(offset),
        };
        Self(fields.iter().map(|&(offset, size)| (offset, value(offset.into(), size))).collect())
    }

    /// Each field's offset and value.
    pub fn iter(&self) -> impl Iterator<Item = (u8, u32)> {
        self.0.iter().copied()
    }
}

impl Serialize for Unknown {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let named = self.iter().map(|(offset, value)| (format!("unknown_{offset:02x}"), value));
        serializer.collect_map(named)
    }
}

/// Writes bytes as one string of hex digits.
pub(super) fn hex<S: Serializer>(bytes: &[u8], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(&bytes.iter().map(|byte| format!("{byte:02x}")).collect::<String>())
}

/// A table whose keys are numbers written `0x2c`, since TOML's keys are always text.
pub(super) mod hex_keys {
    use std::collections::BTreeMap;

    use serde::de::Error;
    use serde::{Deserialize, Deserializer, Serialize, Serializer};

    pub(crate) fn serialize<T: Serialize, S: Serializer>(
        table: &BTreeMap<u16, T>,
        serializer: S,
    ) -> Result<S::Ok, S::Error> {
        serializer.collect_map(table.iter().map(|(key, value)| (format!("{key:#04x}"), value)))
    }

    pub(crate) fn deserialize<'de, T: Deserialize<'de>, D: Deserializer<'de>>(
        deserializer: D,
    ) -> Result<BTreeMap<u16, T>, D::Error> {
        let mut table = BTreeMap::new();
        for (key, value) in BTreeMap::<String, T>::deserialize(deserializer)? {
            let number = key
                .to_ascii_lowercase()
                .strip_prefix("0x")
                .and_then(|digits| u16::from_str_radix(digits, 16).ok())
                .ok_or_else(|| D::Error::custom(format!("`{key}` is not a number like 0x2c")))?;
            if table.insert(number, value).is_some() {
                return Err(D::Error::custom(format!("{number:#04x} is given twice")));
            }
        }
        Ok(table)
    }
}
