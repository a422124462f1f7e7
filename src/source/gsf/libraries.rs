//! The chain of libraries that a GSF file's `_lib` tags name.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;

use super::Stub;
use super::psf::Psf;
use crate::error::{Error, ErrorKind, Result};
use crate::source::file::is_absolute;
use crate::source::{File, names};
use crate::{header, text};

/// The format's own limit, which also ends cycles.
const MAX_DEPTH: usize = 10;
/// The most files that make up one image. A real one has two or three.
const MAX_LAYERS: usize = 32;
/// A minigsf's packed program up to this size only chooses a song. A larger one holds music.
const MAX_PACKED_PATCH_LEN: usize = 128;
/// No file system has longer paths. It bounds what is kept of each file in a large folder.
const MAX_NAME_LEN: usize = 1024;

/// One of the files that make up an image.
#[derive(Debug)]
pub(super) struct Layer {
    pub(super) file: File,
    /// The same for one file, however it was named.
    pub(super) identity: PathBuf,
    packed_len: usize,
    /// The start of its data: in a complete file, the cartridge's header.
    pub(super) start: Vec<u8>,
    /// Its `game` tag.
    pub(super) game: Option<String>,
    /// The name in `_lib`.
    under: Option<Vec<u8>>,
    /// Those in `_lib2`, `_lib3` and so on.
    over: Vec<Vec<u8>>,
}

/// A file among its libraries, in the order in which they load.
#[derive(Debug, Clone)]
pub(super) struct Stack {
    /// As it was named or listed, which may be through a link.
    pub(super) file: File,
    pub(super) layers: Vec<Arc<Layer>>,
    /// The file's own place among them.
    pub(super) own: usize,
    /// What to say if a library stands in for one that is missing.
    pub(super) warning: Option<String>,
}

impl Stack {
    pub(super) fn own_layer(&self) -> &Layer {
        &self.layers[self.own]
    }

    /// Whether it has no `_lib`. It then holds the game's whole song table, so that an address in
    /// it means nothing.
    pub(super) fn is_complete(&self) -> bool {
        self.own == 0
    }

    /// The library that all others lie on, or a complete file itself.
    pub(super) fn root(&self) -> &Layer {
        self.music().next().unwrap_or(&self.layers[0])
    }

    /// The layers that a set unpacks once for all the files that have them.
    pub(super) fn music(&self) -> impl Iterator<Item = &Layer> {
        let indexes = (0..self.layers.len()).filter(|&index| self.holds_music(index));
        indexes.map(|index| &*self.layers[index])
    }

    /// Whether a layer is more than a choice of song.
    pub(super) fn holds_music(&self, index: usize) -> bool {
        let layer = &self.layers[index];
        if self.is_complete() {
            return true;
        }
        if index == self.own {
            return layer.packed_len > MAX_PACKED_PATCH_LEN;
        }
        // A library chooses only where it overrides the file, or the file has nothing but tags.
        let may_choose = index > self.own || self.own_layer().packed_len == 0;
        !layer.start.is_empty() && (layer.start.len() > Stub::LEN || !may_choose)
    }
}

/// Follows `_lib` tags, and reads each file once however many others name it.
#[derive(Default)]
pub(super) struct Libraries(HashMap<PathBuf, Result<Arc<Layer>>>);

impl Libraries {
    pub(super) fn stack(&mut self, file: &File) -> Result<Stack> {
        let mut stack = Stack { file: file.clone(), layers: Vec::new(), own: 0, warning: None };
        self.gather(file, &mut Vec::new(), &mut stack).map_err(|error| file.blame(error))?;
        Ok(stack)
    }

    /// `naming` holds the files that led to this one.
    fn gather(&mut self, file: &File, naming: &mut Vec<PathBuf>, stack: &mut Stack) -> Result<()> {
        let layer = self.layer(file)?;
        if naming.contains(&layer.identity) {
            let name = file.name().display();
            let message = format!("its libraries form a cycle: `{name}` needs itself");
            return Err(Error::malformed(message));
        }
        if naming.len() == MAX_DEPTH {
            let message = format!("its libraries are nested past the depth limit of {MAX_DEPTH}");
            return Err(Error::limit(message));
        }
        naming.push(layer.identity.clone());
        if let Some(name) = &layer.under {
            let library = match named_library(file, name)? {
                Some(library) => library,
                None => {
                    let only =
                        self.only_library(file, naming).ok_or_else(|| missing(file, name))?;
                    stack.warning = Some(format!(
                        "the library `{}` is missing, so the only one here is used: `{}`",
                        text::decode(name),
                        only.name().display()
                    ));
                    only
                }
            };
            self.gather(&library, naming, stack)?;
        }
        if stack.layers.len() == MAX_LAYERS {
            return Err(Error::limit(format!("over the limit of {MAX_LAYERS} libraries")));
        }
        if naming.len() == 1 {
            stack.own = stack.layers.len();
        }
        stack.layers.push(Arc::clone(&layer));
        for name in &layer.over {
            let library = named_library(file, name)?.ok_or_else(|| missing(file, name))?;
            self.gather(&library, naming, stack)?;
        }
        naming.pop();
        Ok(())
    }

    /// The one library beside a file, which someone has probably renamed.
    fn only_library(&mut self, file: &File, naming: &[PathBuf]) -> Option<File> {
        let mut beside = file.others_in(file.folder(), &names::LIBRARIES);
        if beside.is_empty() {
            beside = file.others_in(file.identity().parent()?, &names::LIBRARIES);
        }
        beside.retain(|library| !names::is_side_file(library.location()));
        let [only] = <[File; 1]>::try_from(beside).ok()?;
        let layer = self.layer(&only).ok()?;
        if naming.contains(&layer.identity) { None } else { Some(only) }
    }

    fn layer(&mut self, file: &File) -> Result<Arc<Layer>> {
        let read = |identity: &PathBuf| Layer::read(file, identity.clone()).map(Arc::new);
        self.0.entry(file.identity()).or_insert_with_key(read).clone()
    }
}

impl Layer {
    /// The title and the code in a complete file's header, unless they are blank.
    pub(super) fn label(&self) -> Option<&[u8]> {
        let label = self.start.get(header::TITLE.start..header::CODE.end)?;
        label.iter().any(|&byte| byte != 0).then_some(label)
    }

    fn read(file: &File, identity: PathBuf) -> Result<Self> {
        Psf::with(file, |psf| {
            let tag = |name: &str| {
                let value = psf.raw_tag(name)?;
                Some(value[..value.len().min(MAX_NAME_LEN)].to_vec())
            };
            Ok(Self {
                file: file.clone(),
                identity,
                packed_len: psf.packed.len(),
                start: psf.start(header::LEN),
                game: tag("game").map(|game| text::decode(&game).into_owned()),
                under: tag("_lib"),
                over: (2..=MAX_LAYERS + 1).map_while(|n| tag(&format!("_lib{n}"))).collect(),
            })
        })
    }
}

fn named_library(file: &File, name: &[u8]) -> Result<Option<File>> {
    let shown = String::from_utf8_lossy(name);
    if is_absolute(&shown) {
        let message = format!("its library `{shown}` has an absolute path, which is refused");
        return Err(file.blame(Error::malformed(message)));
    }
    Ok(file.neighbour(name))
}

fn missing(file: &File, name: &[u8]) -> Error {
    let message = format!(
        "its library `{}` is missing: it was not found in {}",
        text::decode(name),
        crate::files::folder_of(file.location()).display()
    );
    file.blame(Error::new(ErrorKind::Io(std::io::ErrorKind::NotFound), message))
}
