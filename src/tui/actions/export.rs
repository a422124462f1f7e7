//! Asking what to export, and starting it.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::album::NameTemplate;
use crate::export::audio::Recording;
use crate::files::{self, Overwrite};
use crate::fx::Row;

use super::forms::Answered;
use crate::args::print::counted;
use crate::tui::jobs::Report;
use crate::tui::state::{
    App, ExportFormat, Exporting, Field, Form, Overlay, Pane, Purpose, Selection, SongId, Subject,
    View, typed_path,
};

impl App {
    pub(super) fn ask_export(&mut self) -> crate::Result<()> {
        let mut selections = match (self.view, self.focus()) {
            (_, Pane::Uses) => self.scene_selections()?,
            (View::Effects | View::Compare, _) => self.effect_selections(),
            _ => self.song_selections(),
        };
        selections.retain(|selection| !selection.subjects.is_empty());
        let Some(first) = selections.first().filter(|_| self.exporting.is_none()) else {
            let is_busy = self.exporting.is_some();
            self.messages.news(if is_busy {
                "An export is running; E cancels it"
            } else {
                "There is nothing to export"
            });
            return Ok(());
        };
        let formats = if first.subjects[0].song.is_some() {
            &ExportFormat::FOR_SONGS[..]
        } else {
            &ExportFormat::AUDIO
        };
        let (format, folder) = &self.last_export;
        let format = formats.iter().position(|known| known == format).unwrap_or(0);
        let fields = vec![
            Field::choice("What", selections.iter().map(|it| it.label.clone()).collect(), 0),
            Field::choice("Format", formats.iter().map(ToString::to_string).collect(), format),
            Field::text("Folder", folder.to_string_lossy().into(), "the current folder"),
            Field::choice("Old files", vec!["keep".into(), "replace".into()], 0),
        ];
        self.overlay =
            Some(Overlay::Form(Form::new("Export", Purpose::Export(selections), fields)));
        Ok(())
    }

    fn song_selections(&self) -> Vec<Selection> {
        let chosen = self.library.selected();
        let playing = self.deck.song_id().filter(|_| self.view != View::Library);
        let selection = |label: &str, songs: &[SongId]| Selection {
            label: format!("{label} ({})", counted(songs.len(), "song")),
            subjects: songs.iter().filter_map(|&song| self.song_subject(song)).collect(),
        };
        let one =
            playing.or(chosen.and_then(|entry| entry.song())).and_then(|it| self.song_subject(it));
        let one = one
            .map(|it| Selection { label: it.recording.metadata.title.clone(), subjects: vec![it] });
        let game = playing.map(|song| song.game).or(chosen.map(|entry| entry.game()));
        let mut all: Vec<_> = one.into_iter().collect();
        all.extend(game.map(|game| selection("The whole game", &self.library.songs_of(game))));
        let place = if self.focus() == Pane::Queue { 0 } else { all.len() };
        all.insert(place, selection("The queue", &self.playlist.queue));
        all
    }

    fn song_subject(&self, song: SongId) -> Option<Subject> {
        let (open, track) = self.library.track(song)?;
        Some(Subject {
            name: format!(
                "{} - {}",
                open.game.name(),
                NameTemplate::default().fill(&open.game, track)
            ),
            recording: self.recording(song)?,
            song: Some((Arc::clone(&open.game), song.index)),
        })
    }

    fn effect_selections(&self) -> Vec<Selection> {
        let Some((open, table)) = self.current_game().zip(self.effects()) else {
            return Vec::new();
        };
        let subject = |kind: &str, row: Row| {
            let name = row.name.as_deref().unwrap_or_default();
            let title = format!("{kind} {:03} {name}", row.game.0).trim_end().to_owned();
            self.plain_subject(table.cue(&row, &open.game), title)
        };
        let effects = &table.effects;
        let rows =
            effects.table.rows().iter().filter_map(|row| effects.by_game_number(row.game).ok());
        let bank = table.numbers.iter().filter_map(|it| effects.by_bank_number(it.0.into()).ok());
        let chosen = table.chosen().and_then(Result::ok).filter(|_| self.view == View::Effects);
        let kind = if self.focus() == Pane::Bank { "bank" } else { "effect" };
        let selection = |label: &str, subjects| Selection { label: label.into(), subjects };
        vec![
            selection(
                "The chosen effect",
                chosen.map(|row| subject(kind, row)).into_iter().collect(),
            ),
            selection("All, by game number", rows.map(|row| subject("effect", row)).collect()),
            selection("All, by bank number", bank.map(|row| subject("bank", row)).collect()),
        ]
    }

    fn scene_selections(&self) -> crate::Result<Vec<Selection>> {
        let selection = |(title, cue)| Selection {
            label: "The scene".into(),
            subjects: vec![self.plain_subject(cue, title)],
        };
        Ok(self.chosen_scene()?.map(selection).into_iter().collect())
    }

    fn plain_subject(&self, cue: crate::cue::Cue, title: String) -> Subject {
        let game = self.current_game().map_or("", |open| open.game.name());
        let mut recording = Recording::new(cue, self.deck.plain_options());
        let name = format!("{game} - {title}");
        (recording.metadata.album, recording.metadata.title) = (game.into(), title);
        Subject { name, recording, song: None }
    }

    pub(super) fn start_export(&mut self, selections: &[Selection], fields: &[Field]) -> Answered {
        let format = ExportFormat::FOR_SONGS[fields[1].chosen()];
        let folder = typed_path(fields[2].answer());
        let overwrite = Overwrite::replace_if(fields[3].chosen() == 1);
        let plan = selections[fields[0].chosen()].plan(format, &folder);
        if let Some((path, _)) =
            plan.iter().find(|(it, _)| overwrite == Overwrite::Refuse && it.exists())
        {
            return Err(format!(
                "{} exists. Choose another folder, or replace old files.",
                path.display()
            )
            .into());
        }
        files::create_folder(&folder)?;
        self.last_export = (format, folder);
        let export = self.exporting.insert(Exporting::default()).clone();
        self.jobs.start(move |report| {
            Report::Exported(
                export.run(plan, format, overwrite, &|loss| report(Report::ExportLoss(loss))),
            )
        });
        Ok(())
    }

    pub(super) fn finish_export(
        &mut self,
        files: crate::Result<Vec<PathBuf>>,
    ) -> crate::Result<()> {
        self.exporting = None;
        let written = match &files?[..] {
            [only] => only.display().to_string(),
            several => {
                let folder = Some(&*self.last_export.1)
                    .filter(|it| *it != Path::new(""))
                    .unwrap_or(Path::new("."));
                format!("{} in {}", counted(several.len(), "file"), folder.display())
            }
        };
        let is_lossy = !ExportFormat::AUDIO.contains(&self.last_export.0);
        let advice = if is_lossy { " (! lists what the format cannot hold)" } else { "" };
        self.messages.news(format_args!("Wrote {written}{advice}"));
        Ok(())
    }
}
