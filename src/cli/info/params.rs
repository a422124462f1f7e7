//! A track's driver parameters, each with its origin.

use serde_json::{Map, Value, json};

use crate::engine::Params;
use crate::game::{Game, Origin, Track};

pub(super) struct Parameter {
    /// Its key in a cue sheet or a profile.
    pub(super) name: String,
    pub(super) value: Value,
    pub(super) origin: Origin,
}

/// Those that something overrides.
fn overridden(game: &Game, track: &Track) -> Vec<Parameter> {
    let stated = game.params_by_origin(track).map(|(origin, params)| (origin, by_name(&params)));
    let mut parameters = Vec::new();
    for (name, value) in by_name(&track.params) {
        if let Some(&(origin, _)) = stated.iter().find(|(_, params)| params.contains_key(&name)) {
            parameters.push(Parameter { name, value, origin });
        }
    }
    parameters
}

/// Those too for which the song's header has a value of its own.
pub(super) fn all(game: &Game, track: &Track) -> Vec<Parameter> {
    let mut parameters = overridden(game, track);
    let in_header =
        [("mixing_rate", json!(track.song.rate)), ("fx_channels", json!(track.song.fx_voices))];
    for (name, value) in in_header {
        if parameters.iter().all(|parameter| parameter.name != name) {
            parameters.push(Parameter { name: name.into(), value, origin: Origin::Header });
        }
    }
    parameters
}

fn by_name(params: &Params) -> Map<String, Value> {
    match json!(params) {
        Value::Object(map) => map,
        _ => Map::new(),
    }
}
