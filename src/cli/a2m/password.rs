//! `gaxdeck a2m password`.

use crate::Result;
use crate::a2m::{Password, PasswordForm};
use serde::Serialize;

use super::known_games::{self, GameChoice, KnownGame};
use super::refusal;
use crate::args::input;
use crate::args::outcome::{Failure, Outcome};
use crate::args::print::{self, Table, joined};

#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    /// Passwords to check; the status is 1 if one is rejected [default: list the known forms]
    #[arg(value_name = "PASSWORD")]
    codes: Vec<String>,
    #[command(flatten)]
    game: GameChoice,
    /// Make the password for this stage
    #[arg(long, value_name = "N", conflicts_with = "codes")]
    stage: Option<u8>,
    /// The password's second number, whose meaning is unknown
    #[arg(long, value_name = "N", default_value_t = 0, requires = "stage")]
    sub: u8,
    /// Make every password that the game accepts
    #[arg(short, long, conflicts_with_all = ["codes", "stage"])]
    all: bool,
    /// Print one JSON object for each password
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct Form {
    game: String,
    #[serde(flatten)]
    form: PasswordForm,
}

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
enum Verdict {
    Accepted,
    Rejected,
    /// It has the right form, and the algorithm is unknown.
    WellFormed,
}

#[derive(Serialize)]
struct Answer<'a> {
    game: &'a str,
    code: String,
    verdict: Verdict,
    stage: Option<u8>,
    sub: Option<u8>,
}

impl Form {
    fn of(game: KnownGame) -> Option<Self> {
        Some(Self { form: game.settings.password?, game: game.name.unwrap_or("this game".into()) })
    }

    fn describe(&self) -> String {
        format!("{} has {} of {}", self.game, self.form.length, self.form.symbols)
    }

    fn accepted(&self, Password { code, stage, sub, .. }: Password) -> Answer<'_> {
        Answer {
            game: &self.game,
            code,
            verdict: Verdict::Accepted,
            stage: Some(stage),
            sub: Some(sub),
        }
    }

    fn check(&self, code: &str) -> Result<Answer<'_>> {
        self.form.values(code)?;
        let plain = |verdict| Answer {
            game: &self.game,
            code: code.into(),
            verdict,
            stage: None,
            sub: None,
        };
        if !self.form.has_algorithm() {
            return Ok(plain(Verdict::WellFormed));
        }
        Ok(self
            .form
            .check(code)?
            .map_or_else(|| plain(Verdict::Rejected), |found| self.accepted(found)))
    }
}

pub(super) fn run(args: &Args) -> Outcome {
    let forms: Vec<_> = match args.game.chosen()? {
        Some(game) => {
            vec![Form::of(game).ok_or_else(|| refusal("no passwords are known for this game"))?]
        }
        None => known_games::all().filter_map(Form::of).collect(),
    };
    if args.all || args.stage.is_some() {
        return Ok(generate(args, &forms)?);
    }
    if args.codes.is_empty() {
        return Ok(list_forms(args, &forms)?);
    }
    let mut any_failure = false;
    for code in &args.codes {
        any_failure |= input::failed(check(args, &forms, code))?;
    }
    if any_failure { Err(Failure::Reported) } else { Ok(()) }
}

fn check(args: &Args, forms: &[Form], code: &str) -> Outcome {
    let fitting = forms.iter().find(|form| forms.len() == 1 || form.form.values(code).is_ok());
    let answer = fitting
        .ok_or_else(|| {
            refusal(format!(
                "`{code}` has no known form: {}",
                joined(forms.iter().map(Form::describe))
            ))
        })?
        .check(code)?;
    show(args, &answer)?;
    if answer.verdict == Verdict::Rejected { Err(Failure::Reported) } else { Ok(()) }
}

fn generate(args: &Args, forms: &[Form]) -> Result<()> {
    // With no algorithm at all, the library says why nothing can be made.
    let form = forms.iter().find(|form| form.form.has_algorithm()).or(forms.first());
    let form = form.ok_or_else(|| refusal("no passwords are known"))?;
    let passwords = match args.stage {
        Some(stage) => vec![form.form.generate(stage, args.sub)?],
        None => form.form.all()?,
    };
    passwords.into_iter().try_for_each(|password| show(args, &form.accepted(password)))
}

fn show(args: &Args, answer: &Answer<'_>) -> Result<()> {
    if args.json {
        return print::json(answer);
    }
    let Answer { game, code, .. } = answer;
    print::line(match (answer.verdict, answer.stage.zip(answer.sub)) {
        (_, Some((stage, sub))) => format!("{code}  accepted by {game}: stage {stage}, sub {sub}"),
        (Verdict::WellFormed, _) => {
            format!("{code}  has the form of {game}, whose algorithm is unknown")
        }
        _ => format!("{code}  rejected by {game}"),
    })
}

fn list_forms(args: &Args, forms: &[Form]) -> Result<()> {
    if args.json {
        return forms.iter().try_for_each(print::json);
    }
    let mut table = Table::new(&["Game", ">Length", "Symbols", "Algorithm"]);
    for Form { game, form } in forms {
        let algorithm = if form.has_algorithm() { "known" } else { "unknown" };
        table.row([game.clone(), form.length.to_string(), form.symbols.clone(), algorithm.into()]);
    }
    table.print()
}
