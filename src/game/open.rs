//! From a source to a game: the user's options, and then the profile.

use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use super::contents::{self, Container, Contents};
use super::warnings::Warnings;
use super::{Game, OpenOptions, Track};
use crate::cartridge::{Cartridge, EntryPoints};
use crate::error::{Error, Result};
use crate::gax::{Driver, Song};
use crate::image::Image;
use crate::profile::{Layer, Profile, Subject};
use crate::project::{PackOptions, Project};
use crate::source::gsf::{Scope, Set};
use crate::source::{File, Source, names};
use crate::{a2m, files, header, text};

/// The most rows in all channels of all songs, each of which is read to find the songs' lengths.
/// A large soundtrack has a few million.
const MAX_TOTAL_ROWS: usize = 500_000_000;

/// Where a game comes from.
#[derive(Debug, Clone)]
pub(super) struct Whence {
    pub(super) path: PathBuf,
    pub(super) member: Option<PathBuf>,
    /// See [`Game::origin`].
    pub(super) origin: (PathBuf, Option<PathBuf>),
    pub(super) files: Vec<PathBuf>,
    /// All that the user named, if the game depends on more of it than its own path.
    pub(super) request: Option<Arc<[PathBuf]>>,
    /// Whether its path says nothing about it, as that of a pipe does not.
    is_nameless: bool,
}

impl Whence {
    /// What lies at `location`, which is `root` or in it.
    pub(super) fn at(root: &Path, location: &Path) -> Self {
        let (path, member) = split(root, location);
        let origin = (location.into(), None);
        Self { path, member, origin, files: Vec::new(), request: None, is_nameless: false }
    }

    pub(super) fn of_file(root: &Path, file: &File) -> Self {
        let mut whence = Self::at(root, file.location());
        whence.origin = split(file.outermost(), file.location());
        if file.is_in_memory() {
            whence.is_nameless = file.location().extension().is_none();
        } else {
            whence.files.push(file.outermost().into());
        }
        whence
    }

    pub(super) fn of_set(root: &Path, set: &Set) -> Self {
        let files = set.files();
        let mut whence = Self::of_file(root, files[0]);
        whence.files = files.iter().map(|file| file.outermost().to_owned()).collect();
        whence.files.dedup();
        if set.scope() == Scope::Alone {
            return whence;
        }
        let location = set.location();
        let (path, member) = split(root, location);
        let is_in_archive = files[0].outermost() != files[0].location();
        let (holder, mut inner) =
            split(if is_in_archive { files[0].outermost() } else { set.folder() }, location);
        if inner.as_ref().is_some_and(|it| it.components().any(|it| it == Component::ParentDir)) {
            inner = location.file_name().map(PathBuf::from);
        }
        let holder = if holder.as_os_str().is_empty() { ".".into() } else { holder };
        Self { path, member, origin: (holder, inner), ..whence }
    }

    pub(super) fn location(&self) -> PathBuf {
        self.member.as_ref().map_or_else(|| self.path.clone(), |member| self.path.join(member))
    }

    /// A project goes by its folder's name, even when it is opened as `.` or by its manifest.
    fn name(&self, container: Container) -> String {
        let location = self.location();
        if container == Container::Project
            && let Ok(real) = location.canonicalize()
            && let Some(name) = real.ancestors().find(|it| it.is_dir()).and_then(names::of_folder)
        {
            return name;
        }
        names::stem(&location)
    }
}

/// A location as `root` and what follows it.
fn split(root: &Path, location: &Path) -> (PathBuf, Option<PathBuf>) {
    match location.strip_prefix(root) {
        Ok(member) if location != root => (root.into(), Some(member.into())),
        _ => (location.into(), None),
    }
}

/// One game that is being opened.
pub(super) struct Opening<'a> {
    pub(super) whence: Whence,
    pub(super) options: &'a OpenOptions,
    /// The songs that a playlist lists, by number. Empty for all.
    pub(super) songs: &'a [usize],
}

impl Opening<'_> {
    pub(super) fn source(self, source: Source) -> Result<Game> {
        Contents::of(source, self.options)
            .and_then(|contents| self.game(contents))
            .map_err(|error| error.in_file(self.whence.location()))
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
            if let Some(table) = project.table_definition()
                && !self.profile_has_table(&game.image)?
            {
                game.profile.use_table(table);
            }
            Ok(game)
        };
        open().map_err(|error: Error| error.in_file(folder))
    }

    /// Whether the profile that the user named has an effect table of its own.
    fn profile_has_table(&self, image: &Image) -> Result<bool> {
        let Some(path) = &self.options.profile else { return Ok(false) };
        Ok(Profile::alone(read_profile(path)?)?.effects().read(image)?.is_some())
    }

    fn game(&self, contents: Contents) -> Result<Game> {
        let Contents { container, image, mut tracks, fx_banks, set, mut warnings } = contents;
        if !self.songs.is_empty() {
            tracks = listed_first(tracks, self.songs)?;
        }
        check_total_rows(&tracks)?;
        let subject = match &set {
            Some(set) if set.identity != image => Subject::new(&set.identity).with_variant(&image),
            _ => Subject::new(&image),
        };
        let has_header = !matches!(container, Container::Gax | Container::Gob);
        let title =
            if has_header && self.whence.is_nameless { header::title(&image) } else { None };
        let own_name = match (&set, title) {
            (Some(set), _) if set.tagged_name.is_some() => set.tagged_name.clone(),
            (_, Some(title)) => Some(title.into()),
            (Some(set), None) => Some(set.file_name.clone()),
            (None, None) => None,
        };
        let mut game = Game {
            whence: self.whence.clone(),
            options: self.options.clone(),
            container,
            profile: self.options.profile_of(subject)?,
            name: String::new(),
            own_name: own_name.unwrap_or_else(|| self.whence.name(container)),
            code: if has_header { header::code(&image).map(String::from) } else { None },
            cartridge: Cartridge::of_rom(&image, &EntryPoints::default()),
            image,
            tracks,
            fx_banks,
            song_table: None,
            song_slots: Vec::new(),
            is_trimmed: set.as_ref().is_some_and(|set| set.is_trimmed),
            has_unread_choice: set.as_ref().is_some_and(|set| set.has_unread_choice),
            tags: set.and_then(|set| set.tags),
            warnings: Warnings::default(),
        };
        if let Some(driver) = &self.options.driver {
            game.check_driver(driver)?;
        }
        if let Some(file) = &self.options.fx_file {
            game.take_effects_from(file)?;
        }
        if let Err(error) = game.apply_profile() {
            warnings.push(error.during("the game's song numbers cannot be read").to_string());
        }
        game.warnings.extend(game.profile.warnings().to_vec());
        game.warnings.extend(warnings);
        game.warnings.extend(game.faults_in_data());
        for file in game.files() {
            files::protect(file);
        }
        Ok(game)
    }
}

/// A track for each of a playlist's `songs`, and then the rest, left out.
fn listed_first(mut tracks: Vec<Track>, songs: &[usize]) -> Result<Vec<Track>> {
    let mut listed = Vec::new();
    for (turn, &number) in songs.iter().enumerate() {
        let missing = || Error::request(format!("the playlist has song {number}, and it has none"));
        let mut track = tracks.iter().find(|it| it.number == number).ok_or_else(missing)?.clone();
        track.own.turn = Some(turn);
        track.own.place = None;
        track.own.is_selected = true;
        track.own.is_listed = true;
        listed.push(track);
    }
    tracks.retain(|track| !songs.contains(&track.number));
    for track in &mut tracks {
        track.own.is_selected = false;
        track.own.is_left_out = true;
    }
    listed.append(&mut tracks);
    Ok(listed)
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
        let songs = self.songs().into_iter().map(|track| &track.song.driver);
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
            return Err(Error::request("it has no effect bank to take").in_file(file));
        };
        contents::pair(&mut self.tracks, &banks);
        if !self.tracks.is_empty() && self.tracks.iter().all(|track| track.fx_bank.is_none()) {
            let effects = &first.driver;
            let music = &self.tracks[0].song.driver;
            let message = format!("GAX {effects} effects cannot play with GAX {music} music");
            return Err(Error::request(message).in_file(file));
        }
        self.fx_banks = banks;
        Ok(())
    }

    /// Gives the tracks all that the profile says. Only the song numbers can fail, and the rest is
    /// done without them.
    pub(super) fn apply_profile(&mut self) -> Result<()> {
        self.name = self.profile.name().unwrap_or(&self.own_name).into();
        let numbered = self.number_tracks();
        let album_artist = self.profile.tags().0.get("artist");
        for track in &mut self.tracks {
            let settings = self.profile.song(&track.profile_keys());
            let title = settings.title.as_ref().or(settings.tags.0.get("title"));
            let artist = settings.artist.as_ref().or(settings.tags.0.get("artist"));
            track.title = title.unwrap_or(&track.own.title).clone();
            track.artist = artist.or(album_artist).unwrap_or(&track.own.artist).clone();
            // What a playlist lists is played, whatever the profile says.
            let is_unwanted = settings.hidden == Some(true) && !track.own.is_listed;
            track.is_hidden = track.own.is_left_out || is_unwanted;
            track.settings = settings;
        }
        self.set_params();
        self.arrange();
        numbered
    }

    fn number_tracks(&mut self) -> Result<()> {
        self.song_table = None;
        self.song_slots = self.profile.song_slots();
        let mut order = self.profile.song_order(&self.image)?;
        if order.is_empty() {
            let songs: Vec<_> = self.songs().iter().map(|track| track.song.address).collect();
            let decoder = a2m::Decoder::new(&self.image, self.profile.a2m());
            if let Some(table) = decoder.song_table(&songs)? {
                self.song_table = Some(table.address);
                let slots = (0..table.entries.len() as u32).map(|index| table.address + 4 * index);
                self.song_slots = (0..=u16::MAX).zip(slots).collect();
                let entries = (0..=u16::MAX).zip(table.entries);
                order = entries.filter_map(|(number, song)| Some((number, song?))).collect();
            }
        }
        for track in &mut self.tracks {
            let own = order.iter().filter(|(_, song)| *song == track.song.address);
            track.game_numbers = own.map(|(number, _)| *number).collect();
        }
        Ok(())
    }
}
