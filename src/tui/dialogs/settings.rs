//! The form for the settings file.

use std::iter;

use super::{Answered, Field, Form};
use crate::Result;
use crate::app::settings::Settings;
use crate::playback::{self, DeviceOptions};
use crate::render::MixerKind;
use crate::tui::shell::{App, Overlay};

const DEVICE: &str = "Device";
const BUFFER: &str = "Buffer in ms";
const MIXER: &str = "Mixer";
const LOOPS: &str = "Loops";
const FADE: &str = "Fade in seconds";

impl App {
    pub(super) fn ask_settings(&mut self) {
        self.jobs.start_awaited(
            || Ok(fields(&Settings::load()?)),
            |app, fields| {
                app.ask(Form::new("Settings", fields?, Self::save_settings));
                app.offer_devices();
                Ok(())
            },
        );
    }

    /// A sound server may be slow to list them, and the form does not wait for that.
    fn offer_devices(&self) {
        self.jobs.start(playback::devices, |app, devices| {
            if let (Some(Overlay::Form(form)), Ok(devices)) = (&mut app.overlay, devices) {
                form.offer_more(DEVICE, devices.into_iter().map(|device| device.name));
            }
            Ok(())
        });
    }

    /// Saves the rows that were edited, and leaves the rest of the file as it is by then.
    fn save_settings(&mut self, form: &Form) -> Answered {
        if !form.has_edits() {
            return Ok(());
        }
        let device = if form.choice(DEVICE) == 0 { None } else { form.optional_text(DEVICE) };
        let buffer_ms = form.number(BUFFER, "a whole number")?;
        let mixer = MixerKind::ALL[form.choice(MIXER)];
        let loops = form.number(LOOPS, "a whole number")?;
        let fade = form.time(FADE)?.map(|fade| fade.as_secs_f64());
        let edited = form.clone();
        let save = move || {
            let path = Settings::path()?;
            let settings = Settings::edit(&path, |settings| {
                edited.take_if_edited(DEVICE, &mut settings.device, device);
                edited.take_if_edited(BUFFER, &mut settings.buffer_ms, buffer_ms);
                edited.take_if_edited(MIXER, &mut settings.mixer, Some(mixer));
                edited.take_if_edited(LOOPS, &mut settings.loops, loops);
                edited.take_if_edited(FADE, &mut settings.fade, fade);
            })?;
            Ok((path, settings))
        };
        let edited = form.clone();
        self.save_answers(form, save, move |app, (path, settings)| {
            app.messages.news(format_args!("Saved {}", path.display()));
            app.apply_settings(&settings, &edited)
        })
    }

    /// What was changed takes effect at once, also where the command line had said otherwise.
    fn apply_settings(&mut self, settings: &Settings, form: &Form) -> Result<()> {
        let saved = settings.render_options();
        let deck = &mut self.deck;
        if form.is_edited(MIXER) {
            deck.set_usual_mixer(saved.mixer);
        }
        form.take_if_edited(LOOPS, &mut deck.options.loops, saved.loops);
        form.take_if_edited(FADE, &mut deck.options.usual_fade, saved.usual_fade);
        if form.is_edited(DEVICE) || form.is_edited(BUFFER) {
            deck.set_device(&DeviceOptions::from(settings));
        }
        match self.deck.song_id() {
            Some(song) => self.renew_song(song.game),
            None => Ok(()),
        }
    }
}

/// The form shows the file, and not what keys or the command line have changed since.
fn fields(settings: &Settings) -> Vec<Field> {
    let devices = iter::once("the system's default".into()).chain(settings.device.clone());
    let mixer = MixerKind::ALL.iter().position(|&kind| Some(kind) == settings.mixer);
    vec![
        Field::choice(DEVICE, devices, settings.device.is_some().into()),
        Field::optional(BUFFER, settings.buffer_ms, "the default"),
        Field::choice(MIXER, MixerKind::ALL, mixer.unwrap_or(0)),
        Field::optional(LOOPS, settings.loops, "2"),
        Field::optional(FADE, settings.fade, "10"),
    ]
}
