//! Unpacking a set: its music once, and each file's choice beside that.

use std::collections::HashMap;
use std::path::Path;

use super::libraries::Stack;
use super::memory::{Agreement, Memory};
use super::psf::Psf;
use super::{Gsf, Outermost, Patch, Scope, Set, order};
use crate::error::{Error, Result};
use crate::image::{Address, Image};
use crate::source::{Tags, names, tags, too_large};
use crate::{header, text};

/// The most files in a set. The largest have a few hundred.
const MAX_FILES: usize = 4096;
/// The most text in all their tags, which is all kept.
const MAX_TAGS_LEN: usize = 4 << 20;
/// The most that is unpacked for one set: hundreds of complete files of the usual size.
const MAX_UNPACKED_LEN: u64 = 4 << 30;
/// The most memory for images that could not be made one.
const MAX_IMAGES_LEN: usize = 512 << 20;

/// Finds the one song of an image that has only one.
type OnlySong<'a> = &'a dyn Fn(&Image) -> Option<Address>;

impl Set {
    /// A bad file is only a warning, unless all are bad.
    pub(crate) fn load(&self, only_song: OnlySong<'_>) -> Result<Gsf> {
        self.load_unnamed(only_song).map_err(|error| error.in_file(self.location()))
    }

    fn load_unnamed(&self, only_song: OnlySong<'_>) -> Result<Gsf> {
        if self.members.len() > MAX_FILES {
            return Err(Error::limit(format!("over the limit of {MAX_FILES} minigsfs in a set")));
        }
        let mut loader = Loader::default();
        let mut files = Vec::new();
        let mut errors = Vec::new();
        for (member, file) in self.members.iter().zip(self.describe()?) {
            let loaded = match self.scope {
                Scope::Alone => loader.load_alone(&member.stack, file),
                _ => loader.load(&member.stack, file, only_song),
            };
            match loaded {
                Ok(file) => files.push(file),
                Err(error) => errors.push(error),
            }
            loader.check_limits()?;
        }
        if files.is_empty() {
            return Err(errors.swap_remove(0));
        }
        if let Some(offset) = loader.choice_offset {
            for file in files.iter_mut().filter(|file| file.is_complete && file.image == 0) {
                file.patch = Patch::at(&music(&self.members[file.position].stack)?.bytes, offset);
            }
        }
        if self.scope != Scope::Listed && files.len() > 1 {
            order::sort(self, &mut files);
        }

        let mut warnings: Vec<_> =
            self.members.iter().filter_map(|member| member.stack.warning.clone()).take(1).collect();
        warnings.append(&mut loader.warnings);
        warnings.extend(errors.iter().map(Error::to_string));
        warnings.dedup();
        let tagged_name = files.iter().find_map(|file| file.tags.text("game")).map(String::from);
        let images: Vec<_> = loader.memories.into_iter().map(Memory::into_image).collect();
        Ok(Gsf {
            identity: self.identity(&images[0], loader.root)?,
            images,
            files,
            scope: self.scope,
            tagged_name: tagged_name.or_else(|| self.first().root().game.clone()),
            file_name: self.name(),
            warnings,
        })
    }

    /// Each member's name and tags, which are decoded all at once.
    fn describe(&self) -> Result<Vec<Outermost>> {
        let mut tag_texts = Vec::new();
        let mut total_len = 0;
        for member in &self.members {
            let tag_text = Psf::with(&member.stack.own_layer().file, |psf| {
                Ok(match psf.raw_tag("utf8") {
                    Some(_) => String::from_utf8_lossy(psf.tag_text).into_owned().into_bytes(),
                    None => psf.tag_text.to_vec(),
                })
            })?;
            total_len += tag_text.len();
            if total_len > MAX_TAGS_LEN {
                return Err(too_large("the text of all its tags", MAX_TAGS_LEN as u64));
            }
            tag_texts.push(tag_text);
        }
        let mut texts = Vec::new();
        for (member, tag_text) in self.members.iter().zip(&tag_texts) {
            texts.push(names::raw_stem(member.stack.file.location()));
            texts.extend(tags::lines(tag_text));
        }
        let mut texts = text::decode_each(&texts).into_iter();
        let mut files = Vec::new();
        for (position, (member, tag_text)) in self.members.iter().zip(&tag_texts).enumerate() {
            let stem = text::composed(&texts.next().unwrap_or_default());
            let tags = Tags::parse(texts.by_ref().take(tags::lines(tag_text).count()));
            files.push(Outermost {
                location: member.stack.file.location().into(),
                stem,
                tags,
                image: 0,
                entry: Address::CARTRIDGE,
                patch: None,
                only_song: None,
                is_complete: member.stack.is_complete(),
                position,
            });
        }
        Ok(files)
    }

    /// The library that all the files lie on. Complete files share no more than their header and
    /// their `game` tag, so those stand in for it.
    fn identity(&self, image: &Image, root: Option<Memory>) -> Result<Image> {
        let first = self.first();
        let own = first.own_layer();
        if first.is_complete()
            && !names::is_library(own.file.location())
            && (own.game.is_some() || own.label().is_some())
        {
            let mut bytes = own.start.clone();
            bytes.resize(header::LEN, 0);
            bytes.extend(text::folded(own.game.as_deref().unwrap_or_default()).bytes());
            return Ok(Image::new(image.base(), bytes));
        }
        if let Some(root) = root {
            return Ok(root.into_image());
        }
        let is_root = |stack: &Stack| stack.music().all(|it| it.identity == first.root().identity);
        if first.is_complete() || self.members.iter().all(|member| is_root(&member.stack)) {
            return Ok(image.clone());
        }
        let mut root = Memory::default();
        root.load(first.root())?;
        Ok(root.into_image())
    }
}

/// Where one combination of libraries, or one complete file, went.
#[derive(Clone, Copy)]
struct Placed {
    image: usize,
    entry: Address,
    only_song: Option<Address>,
}

#[derive(Default)]
struct Loader<'a> {
    /// The first has the music of all that agree with it.
    memories: Vec<Memory>,
    /// By the identities of the layers.
    placed: HashMap<Vec<&'a Path>, Result<Placed>>,
    /// Where the complete files of the first image differ from each other.
    choice_offset: Option<usize>,
    /// A lone file's library by itself.
    root: Option<Memory>,
    unpacked_len: u64,
    warnings: Vec<String>,
}

impl<'a> Loader<'a> {
    fn check_limits(&self) -> Result<()> {
        if self.unpacked_len > MAX_UNPACKED_LEN {
            return Err(too_large("the unpacked size of all its files", MAX_UNPACKED_LEN));
        }
        if self.memories.iter().map(|memory| memory.bytes.len()).sum::<usize>() > MAX_IMAGES_LEN {
            return Err(too_large("the size of its differing images", MAX_IMAGES_LEN as u64));
        }
        Ok(())
    }

    /// The image is just what a GSF player would run.
    fn load_alone(&mut self, stack: &Stack, mut file: Outermost) -> Result<Outermost> {
        let mut memory = Memory::default();
        for layer in &stack.layers {
            memory.load(layer)?;
            if !stack.is_complete()
                && self.root.is_none()
                && layer.identity == stack.root().identity
            {
                self.root = Some(memory.clone());
            }
        }
        file.entry = memory.entry();
        file.patch = patch(stack, &mut Memory::entered_at(file.entry))?;
        self.warnings.append(&mut memory.warnings);
        self.memories.push(memory);
        Ok(file)
    }

    fn load(
        &mut self,
        stack: &'a Stack,
        mut file: Outermost,
        only_song: OnlySong<'_>,
    ) -> Result<Outermost> {
        let key: Vec<_> = stack.music().map(|layer| layer.identity.as_path()).collect();
        if !self.placed.contains_key(&key) {
            let placed = self.place(stack, only_song);
            self.placed.insert(key.clone(), placed);
        }
        let placed = self.placed[&key].clone()?;
        let mut scratch = Memory::entered_at(placed.entry);
        file.patch = patch(stack, &mut scratch)?;
        self.unpacked_len += scratch.unpacked_len;
        self.warnings.append(&mut scratch.warnings);
        file.image = placed.image;
        file.entry = placed.entry;
        file.only_song = placed.only_song;
        Ok(file)
    }

    /// Unpacks a file's music, and makes it part of the first image if the two agree. Rips of one
    /// game are then one image with all their songs, and not a copy of the cartridge each.
    fn place(&mut self, stack: &Stack, only_song: OnlySong<'_>) -> Result<Placed> {
        let mut memory = music(stack)?;
        self.unpacked_len += memory.unpacked_len;
        self.warnings.append(&mut memory.warnings);
        let only_song =
            if stack.is_complete() { only_song(&memory.clone().into_image()) } else { None };
        let mut placed = Placed { image: 0, entry: memory.entry(), only_song };
        // Two files with one and the same song differ in that song, and not in their choice.
        let mut earlier = self.placed.values().flatten();
        let is_repeat = only_song.is_some() && earlier.any(|other| other.only_song == only_song);
        let agreement = self.memories.first().map(|first| first.agreement_with(&memory));
        match agreement {
            Some(Agreement::Whole) if !is_repeat => self.memories[0].fill_from(&memory),
            Some(Agreement::ButForChoice(offset)) if stack.is_complete() && !is_repeat => {
                self.choice_offset = Some(self.choice_offset.map_or(offset, |it| it.min(offset)));
                self.memories[0].fill_from(&memory);
            }
            _ => {
                placed.image = self.memories.len();
                self.memories.push(memory);
            }
        }
        Ok(placed)
    }
}

fn music(stack: &Stack) -> Result<Memory> {
    let mut memory = Memory::default();
    for layer in stack.music() {
        memory.load(layer)?;
    }
    Ok(memory)
}

/// A minigsf's own program under any small libraries, or the last of those if it has only tags.
fn patch(stack: &Stack, scratch: &mut Memory) -> Result<Option<Patch>> {
    if stack.is_complete() {
        return Ok(None);
    }
    let mut patch = Patch::default();
    for (index, layer) in stack.layers.iter().enumerate() {
        if index != stack.own && stack.holds_music(index) {
            continue;
        }
        let data = scratch.unpack(layer)?;
        if index > stack.own && !patch.bytes.is_empty() {
            patch.overlay(data.offset, &data.bytes);
        } else if !data.bytes.is_empty() {
            patch = data;
        }
    }
    patch.bytes.truncate(Patch::MAX_LEN);
    Ok(Some(patch))
}
