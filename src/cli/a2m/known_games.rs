//! Choosing a game's settings without its cartridge, for saves and passwords.

use std::path::PathBuf;

use crate::Result;
use crate::a2m::Settings;
use crate::profile::Profile;

use super::refusal;
use crate::args::print::joined;

#[derive(Debug, clap::Args)]
pub(super) struct GameChoice {
    /// The game, by a part of its name or by its header code [default: told from the data]
    #[arg(long, value_name = "NAME")]
    game: Option<String>,
    /// Use this game profile
    #[arg(long, value_name = "FILE", conflicts_with = "game")]
    profile: Option<PathBuf>,
}

#[derive(Debug, Clone, Default)]
pub(super) struct KnownGame {
    pub(super) name: Option<String>,
    pub(super) settings: Settings,
}

impl From<Profile> for KnownGame {
    fn from(profile: Profile) -> Self {
        Self { name: profile.name().map(Into::into), settings: profile.a2m().clone() }
    }
}

pub(super) fn all() -> impl Iterator<Item = KnownGame> {
    Profile::built_in().map(KnownGame::from)
}

impl GameChoice {
    /// The game that the user chose, if any.
    pub(super) fn chosen(&self) -> Result<Option<KnownGame>> {
        let profile = match (&self.game, &self.profile) {
            (Some(wanted), _) => by_name(wanted)?,
            (_, Some(path)) => Profile::alone(crate::game::read_profile(path)?)?,
            _ => return Ok(None),
        };
        Ok(Some(profile.into()))
    }
}

/// By code, else by the whole name, else by a part that one name alone has. Only letters and digits
/// count, so `home-on-the-range` will do.
fn by_name(wanted: &str) -> Result<Profile> {
    let plain = |text: &str| text.to_lowercase().replace(|c: char| !c.is_alphanumeric(), "");
    let key = plain(wanted);
    let name = |profile: &Profile| plain(profile.name().unwrap_or_default());
    let mut games: Vec<_> =
        Profile::built_in().filter(|game| game.a2m().engine == Some(true)).collect();
    let names = |games: &[Profile]| joined(games.iter().filter_map(Profile::name));
    let all_names = names(&games);
    let exact = games
        .iter()
        .position(|game| name(game) == key || game.codes().any(|code| plain(code) == key));
    if let Some(index) = exact {
        return Ok(games.swap_remove(index));
    }
    games.retain(|game| name(game).contains(&key));
    match games.len() {
        0 => Err(refusal(format!(
            "no game on A2M's engine is called `{wanted}`; there are {all_names}"
        ))),
        1 => Ok(games.swap_remove(0)),
        _ => Err(refusal(format!("`{wanted}` fits several games: {}", names(&games)))),
    }
}
