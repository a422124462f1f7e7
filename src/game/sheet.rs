//! Opening a cue sheet.

use std::path::Path;

use crate::cue::Sheet;
use crate::error::Result;
use crate::{files, text};

const MAX_SHEET_BYTES: u64 = 16 << 20;

impl Sheet {
    /// Reads a sheet from a file. Its `image` is then relative to that file's folder.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let bytes = files::read(path, MAX_SHEET_BYTES, "a cue sheet")?;
        let mut sheet = Self::parse(&text::decode(&bytes)).map_err(|error| error.in_file(path))?;
        if let Some(image) = sheet.image()
            && !is_built_in(image)
        {
            sheet.set_image(path.parent().unwrap_or(Path::new("")).join(image));
        }
        Ok(sheet)
    }
}

/// The built-in games have names, not places.
fn is_built_in(image: &Path) -> bool {
    image.to_str().is_some_and(|name| name.starts_with("demo:"))
}
