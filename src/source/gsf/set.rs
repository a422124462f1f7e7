//! Which GSF files belong together.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use super::libraries::{Layer, Libraries, Stack};
use crate::error::{Error, Result};
use crate::source::{File, names};
use crate::{header, text};

/// How the files of a set came together.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Scope {
    /// One file by itself.
    Alone,
    /// All that a folder or archive has.
    Found,
    /// Several that the user named.
    Named,
    /// Those that a playlist lists, in its order.
    Listed,
}

/// The GSF files of one game.
#[derive(Debug)]
pub(crate) struct Set {
    pub(super) scope: Scope,
    /// Never empty.
    pub(super) members: Vec<Member>,
    location: PathBuf,
}

#[derive(Debug, Clone)]
pub(super) struct Member {
    /// Its place among the files that were sorted into sets.
    pub(super) position: usize,
    pub(super) stack: Stack,
}

/// What shows two files to be of one game.
#[derive(PartialEq, Eq, Hash)]
enum Bond {
    Library(PathBuf),
    GameTag { folder: PathBuf, game: String },
    Header { folder: PathBuf, label: Vec<u8> },
}

impl Set {
    pub(super) fn alone(file: &File) -> Result<Self> {
        let member = Member { position: 0, stack: Libraries::default().stack(file)? };
        Ok(Self::new(vec![member], Scope::Alone, &HashMap::new()))
    }

    /// Sorts GSF files into sets. Each comes with a position, by which the caller knows it.
    pub(in crate::source) fn all(
        files: &[(usize, File)],
        scope: Scope,
    ) -> (Vec<Self>, Vec<(usize, Error)>) {
        let mut libraries = Libraries::default();
        let mut members = Vec::new();
        let mut errors = Vec::new();
        // A damaged library would otherwise be reported once for each minigsf.
        let mut reported = HashSet::new();
        for &(position, ref file) in files {
            match libraries.stack(file) {
                Ok(stack) => members.push(Member { position, stack }),
                Err(error) if reported.insert(error.to_string()) => errors.push((position, error)),
                Err(_) => {}
            }
        }
        // Libraries are shown where the listing has them, and not by the way that a tag gives.
        let listed: HashMap<_, _> = (members.iter())
            .map(|Member { stack, .. }| (stack.own_layer().identity.clone(), stack.file.clone()))
            .collect();
        if scope != Scope::Listed {
            keep_outermost(&mut members);
        }
        let sets = group(members).into_iter().map(|members| Self::new(members, scope, &listed));
        (sets.collect(), errors)
    }

    fn new(members: Vec<Member>, scope: Scope, listed: &HashMap<PathBuf, File>) -> Self {
        let first = &members[0].stack;
        let is_alone = members.len() == 1
            && match scope {
                Scope::Alone | Scope::Named => true,
                Scope::Found => first.is_complete(),
                Scope::Listed => false,
            };
        if is_alone {
            return Self { scope: Scope::Alone, location: first.file.location().into(), members };
        }
        let mut set = Self { scope, location: PathBuf::new(), members };
        let first = set.first();
        let library = first.root();
        set.location = match listed.get(&library.identity) {
            // No one file stands for these, so they go by their game.
            _ if first.is_complete() => first.file.folder().join(game_label(library)),
            Some(listed) => listed.location().into(),
            None if scope == Scope::Found => first.file.folder().join(library.file.name()),
            None => library.file.location().into(),
        };
        set
    }

    pub(super) fn first(&self) -> &Stack {
        &self.members[0].stack
    }

    pub(in crate::source) fn first_file(&self) -> &File {
        &self.first().file
    }

    pub(in crate::source) fn position(&self) -> usize {
        self.members[0].position
    }

    /// What the set goes by: a lone file, its library, or else a name in its folder.
    pub(crate) fn location(&self) -> &Path {
        &self.location
    }

    pub(crate) fn scope(&self) -> Scope {
        self.scope
    }

    pub(in crate::source) fn has_library(&self, file: &File) -> bool {
        let identity = file.identity();
        self.members.iter().flat_map(|it| libraries_of(&it.stack)).any(|it| it.identity == identity)
    }

    /// Every file that it is read from.
    pub(crate) fn files(&self) -> Vec<&File> {
        let mut files: Vec<_> = self.members.iter().map(|member| &member.stack.file).collect();
        let mut seen = HashSet::new();
        for library in self.members.iter().flat_map(|member| libraries_of(&member.stack)) {
            if seen.insert(&library.identity) {
                files.push(&library.file);
            }
        }
        files
    }

    /// The innermost folder that holds its location and all its members.
    pub(crate) fn folder(&self) -> &Path {
        let holds_all = |folder: &&Path| {
            self.members.iter().all(|member| member.stack.file.location().starts_with(folder))
        };
        self.location.ancestors().skip(1).find(holds_all).unwrap_or(Path::new(""))
    }

    /// The set in parts whose members came one straight after another.
    pub(in crate::source) fn runs(&self) -> impl Iterator<Item = Self> {
        self.members.chunk_by(|one, next| one.position + 1 == next.position).map(|run| Self {
            scope: self.scope,
            members: run.to_vec(),
            location: self.location.clone(),
        })
    }

    /// What its files' names say that the game is called.
    pub(super) fn name(&self) -> String {
        let first = self.first();
        let library = &first.root().file;
        let stem = names::stem(library.location());
        let is_named_by_folder = if first.is_complete() {
            self.scope != Scope::Alone
        } else {
            // gaxtapper names a library by the cartridge's product code.
            let libraries = library.others_in(library.folder(), &names::LIBRARIES);
            stem.starts_with("AGB-") && libraries.len() == 1
        };
        match library.identity().parent() {
            Some(folder) if is_named_by_folder => names::of_folder(folder).unwrap_or(stem),
            _ => stem,
        }
    }
}

fn libraries_of(stack: &Stack) -> impl Iterator<Item = &Layer> {
    let (under, rest) = stack.layers.split_at(stack.own);
    under.iter().chain(&rest[1..]).map(|layer| &**layer)
}

/// Drops the files that others use as libraries, and a file that comes again through a link.
fn keep_outermost(members: &mut Vec<Member>) {
    let libraries = members.iter().flat_map(|member| libraries_of(&member.stack));
    let mut taken: HashSet<_> = libraries.map(|library| library.identity.clone()).collect();
    members.retain(|member| taken.insert(member.stack.own_layer().identity.clone()));
}

fn group(mut members: Vec<Member>) -> Vec<Vec<Member>> {
    // Files that name their game come first, so that the others can join them.
    members.sort_by_key(|member| member.stack.own_layer().game.is_none());
    let mut groups: Vec<Vec<Member>> = Vec::new();
    let mut by_bond = HashMap::new();
    for member in members {
        let bonds = bonds(&member.stack);
        let has_game_tag = member.stack.own_layer().game.is_some();
        // Many hacks share a header, so it does not override a tag.
        let mut deciding =
            bonds.iter().filter(|it| !has_game_tag || !matches!(it, Bond::Header { .. }));
        let known = deciding.find_map(|bond| by_bond.get(bond).copied());
        let index = known.unwrap_or(groups.len());
        if known.is_none() {
            groups.push(Vec::new());
        }
        groups[index].push(member);
        for bond in bonds {
            by_bond.entry(bond).or_insert(index);
        }
    }
    for group in &mut groups {
        group.sort_by_key(|member| member.position);
    }
    groups
}

fn bonds(stack: &Stack) -> Vec<Bond> {
    let own = stack.own_layer();
    let folder = || stack.file.folder().to_owned();
    let mut bonds = vec![Bond::Library(stack.root().identity.clone())];
    // A library whose minigsfs are gone is no track of anything.
    if names::is_library(stack.file.location()) {
        return bonds;
    }
    if let Some(game) = &own.game {
        bonds.push(Bond::GameTag { folder: folder(), game: text::folded(game) });
    }
    if let Some(label) = own.label()
        && stack.is_complete()
    {
        bonds.push(Bond::Header { folder: folder(), label: label.to_vec() });
    }
    bonds
}

/// A name for a complete file's game that can be a step of a path.
fn game_label(layer: &Layer) -> String {
    let code = String::from_utf8_lossy(layer.start.get(header::CODE).unwrap_or_default());
    text::FileNames::default().unique(layer.game.as_deref().unwrap_or(&code))
}
