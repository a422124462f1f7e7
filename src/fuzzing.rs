//! The fuzz targets' way into the parsers that only the program has.

use std::path::Path;

use crate::app::library::{Library, Search};
use crate::app::settings::Settings;
use crate::error::Result;
use crate::files::Overwrite;
use crate::render::RenderOptions;

/// Opens a settings file, and checks that an edit changes nothing else in it.
pub fn edit_settings(file: &Path) -> Result<()> {
    let before = Settings::open(file)?;
    let edited = Settings::edit(file, |settings| settings.device = Some("USB".into()));
    let edited = edited.expect("settings that open can be edited");
    assert_eq!(Settings::open(file).expect("edited settings open"), edited);
    assert_eq!(edited.render_options().loops, before.render_options().loops);
    Ok(())
}

/// Reads and edits all that the library in `folder` holds. It opens none of the files named there,
/// which could be any.
pub fn use_library(folder: &Path) -> Result<()> {
    let (library, _) = Library::open_in(folder)?;
    let options = RenderOptions { loops: u16::MAX.into(), ..RenderOptions::default() };
    let search = Search::new("café");
    let mut songs = library.favourites()?;
    for game in library.games()? {
        for song in &game.songs {
            song.frames(&options);
            search.finds(&game, song);
            songs.push(song.id);
        }
    }
    songs.extend(library.playlists()?.into_iter().flat_map(|playlist| playlist.songs));
    library.save_listening(&library.listening()?)?;
    library.export_playlist(&songs, &folder.join("all.m3u8"), Overwrite::Replace)?;
    library.create_playlist("all", &songs)?;
    library.remove_path(Path::new("/media"))?;
    Ok(())
}
