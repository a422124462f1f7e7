//! The chain of libraries that a GSF file's `_lib` tags name.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;

use super::psf::Psf;
use crate::error::{Error, Result};
use crate::source::File;
use crate::source::file::Folders;

/// The format's own limit, which also ends cycles.
const MAX_DEPTH: usize = 10;
/// The most files that make up one image. A real one has two or three.
const MAX_LAYERS: usize = 32;
/// A packed program up to this size only chooses a song. A larger one holds music.
const MAX_PACKED_PATCH_LEN: usize = 128;

/// One of the files that make up an image.
#[derive(Debug)]
pub(in crate::source) struct Layer {
    pub(in crate::source) file: File,
    /// The same for one file, however it was named.
    pub(in crate::source) identity: PathBuf,
    pub(in crate::source) holds_music: bool,
    /// The size of the whole file.
    pub(super) len: u64,
    /// The name in `_lib`.
    pub(super) under: Option<String>,
    /// Those in `_lib2`, `_lib3` and so on.
    over: Vec<String>,
}

/// A file among its libraries, in the order in which they load.
#[derive(Debug)]
pub(in crate::source) struct Stack {
    pub(in crate::source) layers: Vec<Arc<Layer>>,
    pub(in crate::source) outermost: Arc<Layer>,
}

/// Follows `_lib` tags, and reads each file once however many others name it.
#[derive(Default)]
pub(in crate::source) struct Libraries {
    layers: HashMap<PathBuf, Result<Arc<Layer>>>,
    folders: Folders,
}

impl Libraries {
    pub(in crate::source) fn stack(&mut self, file: &File) -> Result<Stack> {
        let outermost = self.layer(file)?;
        let mut layers = Vec::new();
        self.gather(&outermost, &mut Vec::new(), &mut layers)
            .map_err(|error| error.in_file(file.location()))?;
        Ok(Stack { layers, outermost })
    }

    fn gather(
        &mut self,
        layer: &Arc<Layer>,
        naming: &mut Vec<PathBuf>,
        all: &mut Vec<Arc<Layer>>,
    ) -> Result<()> {
        if naming.contains(&layer.identity) {
            let name = layer.file.name().display();
            return Err(Error::malformed(format!(
                "its libraries form a cycle: `{name}` needs itself"
            )));
        }
        if naming.len() == MAX_DEPTH {
            return Err(Error::limit(format!(
                "its libraries are nested past the depth limit of {MAX_DEPTH}"
            )));
        }
        naming.push(layer.identity.clone());
        if let Some(name) = &layer.under {
            let library = self.library(layer, name)?;
            self.gather(&library, naming, all)?;
        }
        if all.len() == MAX_LAYERS {
            return Err(Error::limit(format!("over the limit of {MAX_LAYERS} libraries")));
        }
        all.push(Arc::clone(layer));
        for name in &layer.over {
            let library = self.library(layer, name)?;
            self.gather(&library, naming, all)?;
        }
        naming.pop();
        Ok(())
    }

    fn library(&mut self, of: &Layer, name: &str) -> Result<Arc<Layer>> {
        let file = of.file.library(name, &mut self.folders)?;
        self.layer(&file)
    }

    fn layer(&mut self, file: &File) -> Result<Arc<Layer>> {
        let read = |identity: &PathBuf| {
            Psf::with(file, |psf| {
                let name = |tag: &str| psf.tags.text(tag).map(String::from);
                Ok(Arc::new(Layer {
                    file: file.clone(),
                    identity: identity.clone(),
                    holds_music: psf.packed.len() > MAX_PACKED_PATCH_LEN,
                    len: file.len()?,
                    under: name("_lib"),
                    over: (2..=MAX_LAYERS + 1).map_while(|n| name(&format!("_lib{n}"))).collect(),
                }))
            })
        };
        self.layers.entry(file.identity()).or_insert_with_key(read).clone()
    }
}
