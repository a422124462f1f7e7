//! What happens without being asked for: time passes, jobs report, and one part follows another.

use std::sync::Arc;
use std::time::Duration;

use crate::playback::Output;

use crate::tui::jobs::Report;
use crate::tui::state::{App, Entry, GameId, Motion, Pane, Piano, Use, Uses, View};

impl App {
    /// Whether the picture changes all the time.
    pub(crate) fn is_moving(&self) -> bool {
        let is_heard = self.deck.audition.iter().any(|voice| voice.gain > 0.0);
        self.deck.is_playing() || is_heard || self.exporting.is_some()
    }

    /// Says whether there is something new to show.
    pub(crate) fn tick(&mut self, passed: Duration) -> bool {
        let was_moving = self.is_moving();
        let has_new_output = self.deck.listen();
        if has_new_output {
            self.messages.dismiss();
            self.tell_output();
        }
        if self.deck.take_refusal() {
            self.messages.news("Refused: the effect's priority is too low to get a voice");
        }
        if self.deck.has_finished() {
            self.play_on();
            self.settle();
        }
        let releases = self.instruments.piano.as_mut().map(Piano::expire).unwrap_or_default();
        let has_released = !releases.is_empty();
        releases.into_iter().for_each(|call| self.deck.audition_call(call));
        // A paused picture shows its own frame, with nothing left over from those before.
        let seconds = if self.deck.is_paused { f32::INFINITY } else { passed.as_secs_f32() };
        self.meters.update(self.deck.now.as_ref(), seconds);
        self.messages.expire() || has_new_output || has_released || was_moving
    }

    pub(crate) fn tell_output(&mut self) {
        match &self.deck.output {
            Output::Device(name) => self.messages.news(format_args!("Playing on {name}")),
            Output::Lost(name) => self.messages.warning(format_args!(
                "The sound device ({name}) has gone. Playing silently until there is one again."
            )),
            Output::Missing(why) => self.messages.news(format_args!("Playing silently: {why}")),
            _ => {}
        }
    }

    pub(crate) fn take_report(&mut self, report: Report) {
        if let Err(error) = self.try_report(report) {
            self.messages.error(error);
        }
        self.settle();
    }

    fn try_report(&mut self, report: Report) -> crate::Result<()> {
        match report {
            Report::Opened(open) => self.add_game(*open)?,
            Report::Skipped(error) => self.messages.news(error),
            Report::Failed(error) => return Err(error),
            Report::BrokenProject(path, stamp) => self.broken_projects.push((path, stamp)),
            Report::OpeningEnded => self.opening -= 1,
            Report::Reloaded(game, open) => self.replace_game(game, open)?,
            Report::FoundUses(game, uses) => {
                if let Some(open) = self.library.get_mut(game) {
                    open.uses = uses?;
                }
            }
            Report::FoundTables(game, finding) => {
                let table = self.library.get_mut(game).and_then(|open| open.effects.as_mut().ok());
                if let Some(proposals) = table.and_then(|table| table.proposals.as_mut()) {
                    proposals.finding = Some(finding);
                }
            }
            Report::Compared(games, pairs) if self.comparison.games == Some(games) => {
                self.comparison.result = Some(pairs);
            }
            Report::Compared(..) => {}
            Report::ExportLoss(loss) => self.messages.news(loss),
            Report::Exported(files) => self.finish_export(files)?,
        }
        Ok(())
    }

    /// Brings everything that depends on something else up to date.
    pub(super) fn settle(&mut self) {
        self.deck.set_repeating(self.playlist.repeats_song());
        self.keep_in_range(&[Pane::Songs, Pane::Queue]);
        if self.view == View::Library || self.current_game().is_none() {
            self.game = self.library.selected().map(Entry::game).or(self.game);
        }
        self.channel = self.channel.min(self.deck.channels().len().saturating_sub(1));
        self.keep_in_range(&[Pane::Rows, Pane::Bank]);
        match (self.view, self.focus()) {
            (View::Instruments, _) => self.settle_instruments(),
            (View::Effects, focus) => self.effects_mut().into_iter().for_each(|it| it.align(focus)),
            (View::Compare, _) => self.compare(),
            (View::Library | View::Player, _) => {}
        }
        let is_piano_hidden = self.view != View::Instruments || self.overlay.is_some();
        if self.instruments.piano.is_some() && is_piano_hidden {
            self.close_piano().unwrap_or_else(|error| self.messages.error(error));
        }
        self.game.into_iter().for_each(|game| self.find_uses(game));
        self.uses = self.chosen_uses().unwrap_or_default();
        self.keep_in_range(&[Pane::Uses, Pane::Pairs]);
        if self.overlay.is_none() {
            // A pane that has gone must not take the keys back when it returns.
            self.pane = self.focus();
        }
    }

    fn keep_in_range(&mut self, panes: &[Pane]) {
        for &pane in panes {
            self.list(pane).into_iter().for_each(|(len, cursor)| cursor.go(Motion::Lines(0), len));
        }
    }

    /// They are the playing song's, or else the chosen song's.
    fn settle_instruments(&mut self) {
        let chosen = self.library.selected_songs().first().and_then(|&it| self.library.track(it));
        let song = self.deck.song().or(chosen.map(|(_, track)| &track.song)).cloned();
        if self.instruments.show(song) && self.instruments.piano.is_some() {
            self.open_piano().unwrap_or_else(|error| self.messages.error(error));
        }
    }

    fn find_uses(&mut self, id: GameId) {
        if let Some(open) = self.library.get_mut(id).filter(|it| matches!(it.uses, Uses::Unknown)) {
            open.uses = Uses::None;
            let game = Arc::clone(&open.game);
            self.jobs.start(move |_| Report::FoundUses(id, Uses::find(&game)));
        }
    }

    fn chosen_uses(&self) -> Option<Vec<Use>> {
        let open = self.current_game()?;
        match self.view {
            View::Library => Some(open.uses.of_song(self.library.selected()?.song()?.index + 1)),
            View::Effects => Some(open.uses.of_effect(self.effects()?.chosen_effect()?)),
            _ => None,
        }
    }
}
