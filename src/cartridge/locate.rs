//! Finding each copy of the driver in an image, and its entry points.
//!
//! One pass over the image finds the driver's magic word. All else is looked for beside that: first
//! the bytes of known builds, and then what each function must do in any build.

use std::ops::Range;

use memchr::memmem;

use super::code::{Function, Place, is_ram, thumb_functions_in};
use super::entry_points::{EntryPoints, Routine, SIGNATURES};
use crate::gax::Generation;
use crate::image::{Address, Image};

/// All entry points lie this close to `GAX2_init`'s literals. The known builds need 0x1400.
const REACH: usize = 0x2000;
/// A cartridge holds a driver for each game and multiboot program in it.
const MAX_COPIES: usize = 16;
/// The limits on a priority, which the calls that start an effect hold as literals.
pub(crate) const FX_LIMIT: u32 = 0x7FFF_FFFF;
pub(crate) const FX_EX_LIMIT: u32 = 0x0FFF_FFFF;

/// How both calls that set a volume begin in GAX 2. The one for effects comes second.
const SETS_VOLUME: &[u8] = b"\x10\xB5\x02\x1C\x0C\x1C\xFF\x2C\x00\xD9\xFF\x24";

/// One copy of the driver, as it is linked into a game.
#[derive(Debug, Clone, Default)]
pub(crate) struct Linked {
    pub(crate) entry_points: EntryPoints,
    /// `None` if it has no magic word.
    pub(super) generation: Option<Generation>,
    /// The addresses in RAM that its start-up uses for itself.
    pub(super) variables: Vec<u32>,
    /// False for the copy in a multiboot program, which is linked to run elsewhere.
    pub(super) is_in_place: bool,
}

/// The generation whose work memory starts with this word.
pub(super) fn generation_of(word: u32) -> Option<Generation> {
    match &word.to_be_bytes() {
        b"GAX2" => Some(Generation::Gax2),
        b"GAX3" => Some(Generation::Gax3),
        _ => None,
    }
}

/// Every copy. If a profile names entry points, only the copy that they belong to.
pub(crate) fn drivers(image: &Image, named: &EntryPoints) -> Vec<Linked> {
    let mut found: Vec<_> = landmarks(image)
        .into_iter()
        .map(|offset| entry_points_near(image, offset))
        .filter(|entry_points| entry_points.get(Routine::Init).is_some())
        .collect();
    if !named.is_empty() {
        let init = named.get(Routine::Init);
        let is_meant = |copy: &EntryPoints| init.is_none() || copy.get(Routine::Init) == init;
        let mut meant = found.into_iter().find(is_meant).unwrap_or_default();
        meant.overlay(named.clone());
        found = vec![meant];
    }
    found.into_iter().map(|entry_points| describe(image, entry_points)).collect()
}

/// The offset of a literal in each copy: the magic word, or else a pointer to an error text.
fn landmarks(image: &Image) -> Vec<usize> {
    let bytes = image.bytes();
    let is_magic = |&offset: &usize| {
        offset % 4 == 0 && image.word(image.address_of(offset)).and_then(generation_of).is_some()
    };
    let words = memmem::find_iter(bytes, b"XAG").map(|offset| offset.wrapping_sub(1));
    let marks = first_of_each_copy(words.filter(is_magic));
    if !marks.is_empty() {
        return marks;
    }
    let Some(text) = memmem::find(bytes, b"GAX2_INIT\0") else { return marks };
    let pointer = image.address_of(text).0.to_le_bytes();
    first_of_each_copy(memmem::find_iter(bytes, &pointer).filter(|offset| offset % 4 == 0))
}

fn first_of_each_copy(offsets: impl Iterator<Item = usize>) -> Vec<usize> {
    let mut firsts: Vec<usize> = Vec::new();
    for offset in offsets {
        if firsts.last().is_none_or(|first| offset - first > REACH) {
            firsts.push(offset);
        }
        if firsts.len() == MAX_COPIES {
            break;
        }
    }
    firsts
}

fn entry_points_near(image: &Image, landmark: usize) -> EntryPoints {
    let span = landmark.saturating_sub(REACH)..image.bytes().len().min(landmark + REACH);
    let mut found = by_signature(image, span.clone(), landmark);
    let functions = thumb_functions_in(image, span);
    by_texts_and_magic(image, &functions, &mut found);
    by_order(image, &functions, &mut found);
    found
}

/// The game's own code may begin like a plain function of the driver, so the nearest match wins.
fn by_signature(image: &Image, span: Range<usize>, landmark: usize) -> EntryPoints {
    let mut matches = Vec::new();
    for &(routine, signature) in SIGNATURES {
        let found = memmem::find_iter(&image.bytes()[span.clone()], signature);
        let offsets = found.map(|offset| span.start + offset).filter(|offset| offset % 4 == 0);
        matches.extend(offsets.map(|offset| (offset, routine)));
    }
    matches.sort_by_key(|(offset, _)| offset.abs_diff(landmark));
    let mut found = EntryPoints::default();
    for (offset, routine) in matches {
        found.suggest(routine, Some(image.address_of(offset)));
    }
    found
}

fn first(functions: &[Function], fits: impl Fn(&Function) -> bool) -> Option<Address> {
    functions.iter().find(|function| fits(function)).map(|function| function.entry.address())
}

fn by_texts_and_magic(image: &Image, functions: &[Function], found: &mut EntryPoints) {
    for routine in [Routine::New, Routine::Irq, Routine::Jingle, Routine::Fx, Routine::FxParams] {
        if let Some(text) = routine.text() {
            found.suggest(routine, first(functions, |function| function.says(image, text)));
        }
    }
    let holds_magic = |function: &Function| {
        function.own_literals.iter().any(|&literal| generation_of(literal).is_some())
    };
    let stores_magic = |function: &Function| {
        let mut stored = function.stores.iter().filter_map(|store| store.value.known());
        holds_magic(function) && stored.any(|word| generation_of(word).is_some())
    };
    let tests_magic = |function: &Function| holds_magic(function) && !stores_magic(function);
    found.suggest(Routine::Init, first(functions, stores_magic));
    found.suggest(Routine::Irq, first(functions, tests_magic));
    // Its helpers complain in its name too.
    let complainers = functions.iter().filter(|function| function.says(image, b"GAX2_INIT\0"));
    let longest = complainers.max_by_key(|function| function.steps);
    found.suggest(Routine::Init, longest.map(|function| function.entry.address()));
}

/// The functions without a text of their own follow `GAX_irq` in the same order in every build.
fn by_order(image: &Image, functions: &[Function], found: &mut EntryPoints) {
    let at = |address: Option<Address>| {
        functions.iter().find(|function| Some(function.entry.address()) == address)
    };
    if let Some(new) = at(found.get(Routine::New)) {
        let is_text = |word: Option<u32>| word.is_some_and(|word| image.contains(Address(word)));
        let mut calls = new.calls.iter();
        let complaint = calls.find(|call| call.arguments[..2].iter().all(|it| is_text(it.known())));
        let callee = complaint.and_then(|call| call.target.known());
        found.suggest(Routine::Assert, callee.map(|callee| Place(callee).address()));
    }
    let Some(irq) = at(found.get(Routine::Irq)) else { return };
    let later = &functions[functions.partition_point(|function| function.entry <= irq.entry)..];
    let uses_variable = |function: &Function| {
        function
            .own_literals
            .iter()
            .any(|&literal| is_ram(literal) && irq.own_literals.contains(&literal))
    };
    // Between the two there are at most the calls that pause and resume, which call nothing.
    let play = first(later, |function| uses_variable(function) && !function.calls.is_empty());
    found.suggest(Routine::Play, play);
    let music_volume = found.get(Routine::MusicVolume);
    let sets_other_volume = |function: &Function| {
        let entry = function.entry.address();
        music_volume.is_some_and(|music| entry > music)
            && image.tail(entry).starts_with(SETS_VOLUME)
    };
    found.suggest(Routine::FxVolume, first(later, sets_other_volume));
    for (routine, limit) in [(Routine::Fx, FX_LIMIT), (Routine::FxEx, FX_EX_LIMIT)] {
        let fits =
            |function: &Function| uses_variable(function) && function.own_literals.contains(&limit);
        found.suggest(routine, first(later, fits));
    }
}

fn describe(image: &Image, entry_points: EntryPoints) -> Linked {
    let entries = Routine::ESSENTIAL.into_iter().filter_map(|routine| entry_points.get(routine));
    let functions = entries.filter_map(|entry| Function::read(image, Place::thumb(entry)));
    let literals: Vec<u32> = functions.flat_map(|function| function.own_literals).collect();
    let (own, variables): (Vec<u32>, Vec<u32>) =
        literals.iter().partition(|&&literal| image.contains(Address(literal)));
    Linked {
        entry_points,
        generation: literals.iter().copied().find_map(generation_of),
        variables: variables.into_iter().filter(|&literal| is_ram(literal)).collect(),
        is_in_place: !own.is_empty(),
    }
}
