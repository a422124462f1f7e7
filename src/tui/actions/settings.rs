//! The dialog for the settings file.

use crate::app::settings::Settings;
use crate::playback::{self, DeviceOptions};
use crate::render::MixerKind;

use super::forms::Answered;
use crate::tui::state::{App, Field, Form, Overlay, Purpose};

const MIXERS: [(&str, MixerKind); 2] = [("exact", MixerKind::Exact), ("studio", MixerKind::Studio)];

impl App {
    pub(super) fn ask_settings(&mut self) -> crate::Result<()> {
        let settings = Settings::load()?;
        let found = playback::devices().unwrap_or_default().into_iter().map(|device| device.name);
        let others = found.filter(|name| Some(name) != settings.device.as_ref());
        let devices = ["the system's default".into()]
            .into_iter()
            .chain(settings.device.clone())
            .chain(others);
        let mixer = MIXERS.iter().position(|&(_, kind)| kind == self.deck.options.mixer);
        let fields = vec![
            Field::choice("Device", devices.collect(), settings.device.is_some().into()),
            Field::optional("Buffer in ms", settings.buffer_ms, "the default"),
            Field::choice("Mixer", MIXERS.map(|(name, _)| name.into()).into(), mixer.unwrap_or(0)),
            Field::optional("Loops", settings.loops, "2"),
            Field::optional("Fade in seconds", settings.fade, "10"),
        ];
        self.overlay = Some(Overlay::Form(Form::new("Settings", Purpose::Settings, fields)));
        Ok(())
    }

    /// What was changed takes effect at once, also where the command line had said otherwise.
    pub(super) fn save_settings(&mut self, fields: &[Field]) -> Answered {
        let old = Settings::load()?;
        let mut new = old.clone();
        new.device = (fields[0].chosen() > 0).then(|| fields[0].answer().into());
        new.buffer_ms = fields[1].number("a whole number")?;
        new.mixer = Some(MIXERS[fields[2].chosen()].1);
        new.loops = fields[3].number("a whole number")?;
        new.fade = fields[4].number("a number")?;
        let path = Settings::path()?;
        new.save(&path)?;

        let (options, saved) = (&mut self.deck.options, new.render_options());
        options.mixer = saved.mixer;
        options.loops = if new.loops == old.loops { options.loops } else { saved.loops };
        options.fade = if new.fade == old.fade { options.fade } else { saved.fade };
        if (&new.device, new.buffer_ms) != (&old.device, old.buffer_ms) {
            self.deck.reconnect(&DeviceOptions::from(&new))?;
        }
        match self.deck.song_id().and_then(|song| self.piece(song)) {
            Some(piece) => self.deck.swap(piece)?,
            None => self.deck.stop(),
        }
        self.messages.news(format_args!("Saved {}", path.display()));
        Ok(())
    }
}
