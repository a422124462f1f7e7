//! From a source to a game: the user's options, and then the profile.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::contents::{self, Container, Contents};
use super::{Game, OpenOptions, Track};
use crate::a2m;
use crate::engine::Params;
use crate::error::{Error, Result};
use crate::gax::{Driver, Song};
use crate::image::Image;
use crate::profile::{Layer, Profile, Profiles, Subject};
use crate::project::{PackOptions, Project};
use crate::source::{Source, cartridge};
use crate::{files, text};

/// A badly damaged file would otherwise bury the result.
const MAX_WARNINGS: usize = 20;
/// The most rows in all channels of all songs, each of which is read to find the songs' lengths.
/// A large soundtrack has a few million.
const MAX_TOTAL_ROWS: usize = 500_000_000;

/// Where a game comes from, and how it is to be opened.
#[derive(Clone, Copy)]
pub(super) struct Opening<'a> {
    pub(super) path: &'a Path,
    pub(super) member: Option<&'a Path>,
    pub(super) options: &'a OpenOptions,
}

impl Opening<'_> {
    pub(super) fn source(self, source: Source) -> Result<Game> {
        Contents::of(source, self.options)
            .and_then(|contents| self.game(contents))
            .map_err(|error| error.in_file(self.location()))
    }

    /// Packs a project folder, so that it plays as it would in a game.
    pub(super) fn project(self, folder: &Path) -> Result<Game> {
        let open = || {
            let project = Project::open(folder)?;
            let packed = project.pack(&PackOptions { insist: true, ..PackOptions::default() })?;
            let mut contents = Contents::of(Source::Raw(packed.image), self.options)?;
            contents.container = Container::Project;
            contents.warnings.extend(project.warnings().iter().cloned().chain(packed.warnings));
            let mut game = self.game(contents)?;
            if let Some(table) = project.table()
                && !self.profile_has_table(&game.image)?
            {
                game.profile.use_table(table.clone().into());
            }
            Ok(game)
        };
        open().map_err(|error: Error| error.in_file(folder))
    }

    /// Whether the profile that the user named has an effect table of its own.
    fn profile_has_table(self, image: &Image) -> Result<bool> {
        let chosen = self.options.profile.as_deref().map(read_profile).transpose()?;
        let alone = Profile::find(Subject::none(), &Profiles::default(), chosen)?;
        Ok(alone.effects().read(image)?.is_some())
    }

    fn location(self) -> PathBuf {
        self.member.map_or(self.path.into(), |member| self.path.join(member))
    }

    /// A project goes by its folder's name, even when it is opened as `.` or by its manifest.
    fn name_of_file(self, container: Container) -> String {
        let location = self.location();
        let real = location.canonicalize().ok().filter(|_| container == Container::Project);
        let folder = real.as_ref().and_then(|real| real.ancestors().find(|it| it.is_dir()));
        let name = folder.and_then(Path::file_name).or(location.file_stem());
        text::decode(name.unwrap_or_default().as_encoded_bytes()).into()
    }

    fn game(self, contents: Contents) -> Result<Game> {
        let Contents { container, image, tracks, fx_banks, selected, tags, is_trimmed, warnings } =
            contents;
        check_total_rows(&tracks)?;
        let profile = self.options.profile_of(Subject::new(&image))?;
        let has_header = !matches!(container, Container::Gax | Container::Gob);
        let name = (profile.name().or_else(|| tags.as_ref()?.text("game")).map(String::from))
            .or_else(|| cartridge::title(&image).filter(|_| has_header))
            .unwrap_or_else(|| self.name_of_file(container));
        let mut game = Game {
            path: self.path.into(),
            member: self.member.map(Into::into),
            options: self.options.clone(),
            code: cartridge::code(&image).filter(|_| has_header),
            song_table: None,
            song_slots: profile.song_slots(),
            container,
            profile,
            name,
            image,
            tracks,
            fx_banks,
            selected,
            tags,
            is_trimmed,
            warnings,
            unlisted_warnings: 0,
        };
        if let Some(driver) = &self.options.driver {
            game.check_driver(driver)?;
        }
        if let Some(file) = &self.options.fx_file {
            game.take_effects_from(file)?;
        }
        game.name_tracks();
        game.set_params();
        if let Err(error) = game.number_tracks() {
            game.warnings.push(error.during("the game's song numbers cannot be read").to_string());
        }
        game.gather_warnings();
        Ok(game)
    }
}

/// Reads a profile that the caller named.
pub(crate) fn read_profile(path: &Path) -> Result<Layer> {
    Layer::parse(path, &text::decode(&files::read(path, Layer::MAX_BYTES, "a profile")?))
}

impl OpenOptions {
    pub(super) fn profile_of(&self, subject: Subject) -> Result<Profile> {
        let chosen = self.profile.as_deref().map(read_profile).transpose()?;
        Profile::find(subject, &self.profiles, chosen)
    }
}

fn check_total_rows(tracks: &[Track]) -> Result<()> {
    let rows = |song: &Song| song.channels.len() * song.order_count() * usize::from(song.rows);
    match tracks.iter().map(|track| rows(&track.song)).fold(0, usize::saturating_add) {
        ..=MAX_TOTAL_ROWS => Ok(()),
        _ => Err(Error::limit(format!(
            "its songs are over the limit of {MAX_TOTAL_ROWS} rows in all"
        ))),
    }
}

impl Game {
    /// Each version that plays some of the game's songs or effects, in the order of the data.
    pub fn drivers(&self) -> Vec<&Driver> {
        let songs = self.tracks.iter().map(|track| &track.song.driver);
        let mut drivers = Vec::new();
        for driver in songs.chain(self.fx_banks.iter().map(|bank| &bank.driver)) {
            if !drivers.contains(&driver) {
                drivers.push(driver);
            }
        }
        drivers
    }

    fn check_driver(&self, chosen: &Driver) -> Result<()> {
        match self.drivers()[..] {
            [other, ..] if !self.drivers().contains(&chosen) => Err(Error::request(format!(
                "GAX {chosen} cannot play this data, which is for the generation of GAX {other}"
            ))),
            _ => Ok(()),
        }
    }

    fn take_effects_from(&mut self, file: &Path) -> Result<()> {
        let options = OpenOptions { driver: self.options.driver.clone(), ..OpenOptions::default() };
        let banks = Self::open(file, &options)?.fx_banks;
        let Some(first) = banks.first() else {
            return Err(Error::request("it has no effect bank for --fx-file").in_file(file));
        };
        contents::pair(&mut self.tracks, &banks);
        if !self.tracks.is_empty() && self.tracks.iter().all(|track| track.fx_bank.is_none()) {
            let (effects, music) = (&first.driver, &self.tracks[0].song.driver);
            let message = format!("GAX {effects} effects cannot play with GAX {music} music");
            return Err(Error::request(message).in_file(file));
        }
        self.fx_banks = banks;
        Ok(())
    }

    pub(super) fn name_tracks(&mut self) {
        for track in &mut self.tracks {
            let title = self.profile.song(&track.profile_keys()).title;
            track.title = title.unwrap_or_else(|| track.own_title.clone());
        }
    }

    /// What was written into a minigsf wins over the profile.
    fn set_params(&mut self) {
        for track in &mut self.tracks {
            let mut params = Params::default();
            self.profile.lay_params_over(&mut params, track.song.driver.generation());
            params.overlay(&track.params);
            track.params = params;
        }
    }

    fn number_tracks(&mut self) -> Result<()> {
        let mut order = self.profile.song_order()?;
        if order.is_empty() {
            let songs: Vec<_> = self.tracks.iter().map(|track| track.song.address).collect();
            let decoder = a2m::Decoder::new(&self.image, self.profile.a2m());
            let Some(table) = decoder.song_table(&songs)? else { return Ok(()) };
            self.song_table = Some(table.address);
            let slots = (0..table.entries.len() as u32).map(|index| table.address + 4 * index);
            self.song_slots = (0..=u16::MAX).zip(slots).collect();
            order.extend(
                (0..=u16::MAX)
                    .zip(table.entries)
                    .filter_map(|(number, song)| Some((number, song?))),
            );
        }
        for track in &mut self.tracks {
            let own = order.iter().filter(|(_, song)| *song == track.song.address);
            track.game_numbers = own.map(|(number, _)| *number).collect();
        }
        Ok(())
    }

    fn gather_warnings(&mut self) {
        let mut all = self.profile.warnings().to_vec();
        all.append(&mut self.warnings);
        let mut banks_seen = HashSet::new();
        for track in &self.tracks {
            let (number, bank) = (track.number, &track.song.bank);
            all.extend(
                track.song.warnings.iter().map(|warning| format!("song {number}: {warning}")),
            );
            if banks_seen.insert(Arc::as_ptr(bank)) {
                all.extend(
                    bank.warnings
                        .iter()
                        .map(|warning| format!("the bank of song {number}: {warning}")),
                );
            }
        }
        for fx in self.fx_banks.iter().filter(|fx| banks_seen.insert(Arc::as_ptr(&fx.bank))) {
            all.extend(
                fx.bank
                    .warnings
                    .iter()
                    .map(|warning| format!("the effects at {}: {warning}", fx.address)),
            );
        }
        self.warn(all);
    }

    /// Adds warnings. Past the limit, the last one only counts the rest.
    pub(super) fn warn(&mut self, warnings: impl IntoIterator<Item = String>) {
        self.warnings.pop_if(|_| self.unlisted_warnings > 0);
        self.warnings.extend(warnings);
        if self.warnings.len() + self.unlisted_warnings > MAX_WARNINGS {
            self.unlisted_warnings += self.warnings.split_off(MAX_WARNINGS - 1).len();
            self.warnings.push(format!("and {} more warnings", self.unlisted_warnings));
        }
    }
}
