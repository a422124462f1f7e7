//! Asking what to export, and following the job.

mod subject;

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, PoisonError};

use ratatui::layout::Rect;

use self::subject::{Kind, Making, Offer, Subject};
use super::{Answered, Command, Field, Form};
use crate::app::export::{Existing, Export, Named, Report};
use crate::app::tables::Numbering;
use crate::args::print::counted;
use crate::files::Overwrite;
use crate::tui::shell::{Action, App, Pane, Target, View, paths};
use crate::tui::widgets::{Ink, Screen, meter};
use crate::{Error, Result};

const WHAT: &str = "What";
const FORMAT: &str = "Format";
const FOLDER: &str = "Folder";

#[derive(Debug, Default)]
pub(crate) struct Exports {
    pub(crate) running: Option<Arc<Running>>,
    /// Those of the latest export, which the next one offers again.
    last_kind: Option<Kind>,
    last_folder: String,
}

/// What the job and the screen share.
#[derive(Debug, Default)]
pub(crate) struct Running {
    progress: Mutex<Progress>,
    is_cancelled: AtomicBool,
}

#[derive(Debug, Clone, Default)]
struct Progress {
    file: PathBuf,
    /// Of the whole, from 0 to 1.
    done: f64,
}

impl Running {
    fn observe(&self, file: &Path, done: f64) -> Result<()> {
        if self.is_cancelled.load(Ordering::Relaxed) {
            return Err(Error::request("the export was cancelled; finished files stay"));
        }
        *self.progress.lock().unwrap_or_else(PoisonError::into_inner) =
            Progress { file: file.into(), done };
        Ok(())
    }
}

impl Exports {
    pub(super) fn cancel(&self) {
        if let Some(running) = &self.running {
            running.is_cancelled.store(true, Ordering::Relaxed);
        }
    }
}

impl App {
    pub(super) fn ask_export(&mut self) -> Result<()> {
        if self.view == View::Compare {
            self.ask_comparison_file();
            return Ok(());
        }
        if self.exports.running.is_some() {
            self.messages.news("An export is running; E cancels it");
            return Ok(());
        }
        let offers = match (self.view, self.focus()) {
            (_, Pane::Uses) => self.scene_offers()?,
            (View::Effects, _) => self.effect_offers(),
            _ => self.song_offers(),
        };
        let Some(first) = offers.first() else {
            self.messages.news("There is nothing to export");
            return Ok(());
        };
        let kinds = first.subject.kinds();
        let last = kinds.iter().position(|&kind| Some(kind) == self.exports.last_kind);
        let fields = vec![
            Field::choice(WHAT, offers.iter().map(|offer| &offer.label), 0),
            Field::choice(FORMAT, &kinds, last.unwrap_or(0)),
            Field::text(FOLDER, &self.exports.last_folder, "the current folder"),
            Field::overwrite(),
        ];
        self.ask(Form::new("Export", fields, move |app, form| {
            let subject = offers[form.choice(WHAT)].subject.clone();
            app.prepare_export(form, subject, kinds[form.choice(FORMAT)])
        }));
        Ok(())
    }

    fn song_offers(&self) -> Vec<Offer> {
        let mut offers = Vec::new();
        for list in self.song_lists() {
            if !list.songs.is_empty() {
                offers.push(Offer { label: list.label(), subject: Subject::List(list) });
            }
        }
        let playing = if self.view == View::Library { None } else { self.deck.song_id() };
        let one = playing.or(self.library.selected_song()).and_then(|song| self.games.song(song));
        if let Some((_, song)) = one {
            let place = if self.focus() == Pane::Queue { offers.len() } else { 0 };
            offers.insert(
                place,
                Offer { label: song.title.clone(), subject: Subject::Song(song.id) },
            );
        }
        offers
    }

    fn effect_offers(&self) -> Vec<Offer> {
        let (Some(game), Some(table)) = (self.current_game(), self.table()) else {
            return Vec::new();
        };
        let effects = table.effects();
        let offer = |label: &str, numbering, rows| Offer {
            label: label.into(),
            subject: Subject::Effects {
                game: Arc::clone(game),
                effects: Box::new(effects.clone()),
                numbering,
                rows,
            },
        };
        let mut offers = Vec::new();
        if let Some(Ok(row)) = table.chosen() {
            let is_by_game = effects.has_table && !table.goes_by_bank;
            let numbering = if is_by_game { Numbering::Game } else { Numbering::Bank };
            offers.push(offer("The chosen effect", numbering, vec![row]));
        }
        if effects.has_table {
            let rows = effects.table.rows().iter().filter(|row| row.sounds(&effects.bank));
            offers.push(offer("All, by game number", Numbering::Game, rows.cloned().collect()));
        }
        let bank = effects.bank_numbers().filter_map(|number| effects.by_bank_number(number).ok());
        offers.push(offer("All, by bank number", Numbering::Bank, bank.collect()));
        offers
    }

    fn scene_offers(&self) -> Result<Vec<Offer>> {
        let Some(recording) = self.chosen_scene()? else { return Ok(Vec::new()) };
        let name = format!("{} - {}", recording.metadata.album, recording.metadata.title);
        let subject = Subject::Scene(Box::new(Named { name, recording }));
        Ok(vec![Offer { label: "The scene".into(), subject }])
    }

    /// The form comes back if a game cannot be loaded, or a name is taken.
    fn prepare_export(&mut self, form: &Form, subject: Subject, kind: Kind) -> Answered {
        self.exports.last_kind = Some(kind);
        self.exports.last_folder = form.text(FOLDER).into();
        let existing = match form.overwrite() {
            Overwrite::Replace => Existing::Replace,
            Overwrite::Refuse => Existing::Refuse,
        };
        let making = Making {
            library: self.games.library.clone(),
            options: self.deck.options.clone(),
            plain_options: self.deck.plain_options(),
            overrides: self.deck.overrides.clone(),
            folder: paths::typed(form.optional_text(FOLDER).as_deref().unwrap_or(".")),
            kind,
        };
        let prepare = move || {
            let export = making.export(subject)?;
            export.check(existing)?;
            Ok((export, making.folder))
        };
        self.save_answers(form, prepare, move |app, (export, folder)| {
            app.run_export(export, existing, folder);
            Ok(())
        })
    }

    fn run_export(&mut self, export: Export, existing: Existing, folder: PathBuf) {
        let running = Arc::new(Running::default());
        self.exports.running = Some(Arc::clone(&running));
        self.jobs.start(
            move || export.run(existing, &|file, done| running.observe(file, done)),
            move |app, report| {
                app.exports.running = None;
                app.tell_exported(report?, &folder);
                Ok(())
            },
        );
    }

    fn tell_exported(&mut self, report: Report, folder: &Path) {
        let mut remarks = report.settings;
        for written in &report.written {
            let name = written.path.file_name().unwrap_or_default().display();
            for loss in &written.losses {
                self.messages.news(format_args!("{name}: {loss}"));
            }
        }
        if report.written.iter().any(|written| !written.losses.is_empty()) {
            remarks.push("! lists what the format cannot hold".into());
        }
        let written = match &report.written[..] {
            [only] => only.path.display().to_string(),
            several => format!("{} in {}", counted(several.len(), "file"), folder.display()),
        };
        match &remarks[..] {
            [] => self.messages.news(format_args!("Wrote {written}")),
            _ => self.messages.news(format_args!("Wrote {written} ({})", remarks.join(", "))),
        }
        for failure in report.failures {
            self.messages.error(failure);
        }
    }
}

pub(crate) fn progress_height(app: &App) -> u16 {
    app.exports.running.is_some().into()
}

pub(crate) fn draw_progress(screen: &mut Screen<'_>, area: Rect, app: &App) {
    let Some(running) = &app.exports.running else { return };
    let progress = running.progress.lock().unwrap_or_else(PoisonError::into_inner).clone();
    let name = progress.file.file_name().unwrap_or_default().to_string_lossy();
    let mut pen = screen.pen(area, 0);
    let cancel = pen.put_last("cancel", Ink::Muted).union(pen.put_last(" E", Ink::Key));
    pen.put("Exporting ", Ink::Special);
    meter(&mut pen, area.width / 4, progress.done as f32, Ink::Special);
    pen.put(&format!(" {:3.0}% ", progress.done * 100.0), Ink::Text).put(&name, Ink::Muted);
    screen.clickable(cancel, Target::Button(Action::Dialog(Command::CancelExport)));
}
