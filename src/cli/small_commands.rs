//! `play`, `init`, `tighten`, `unpack` and `completions`.

use anyhow::{Result, bail};
use clap::CommandFactory;

use super::args::{Cli, Init, Play, Unpack};
use super::{Status, output};
use crate::core::source::Lang;
use crate::core::text::shell_word;
use crate::host::game::Game;
use crate::host::hole::{Lowered, NewHole, Project, import};
use crate::host::languages;
use crate::host::toolchain::Toolchains;

pub fn play(args: &Play) -> Result<Status> {
    let project = Project::find()?;
    let built_in = project.root.is_none().then_some("2048");
    let hole = project.hole_or_default(args.hole.as_deref().or(built_in))?;
    let game = match hole.game() {
        Some(game) => game,
        None if args.hole.is_none() => Game::Real,
        None => bail!(
            "hole `{}` is not a game; play `2048` or `2048-post`",
            hole.name
        ),
    };
    match &args.script {
        Some(path) => output::print_bytes(
            &game
                .transcript(&output::read_input(path)?)
                .map_err(|error| error.in_file(path))?,
        )?,
        None => super::play::interactive(game, args.seed)?,
    }
    Ok(Status::Good)
}

pub fn init(args: &Init) -> Result<Status> {
    let folder = Project::find()?.folder_for(&args.name)?;
    let (name, lang) = (shell_word(&args.name), args.lang.unwrap_or(Lang::Py));
    let (hole, next) = match &args.from {
        Some(from) => {
            let (mut hole, attempt) =
                (import(&args.name, from, args.judge)?, format!("try.{lang}"));
            hole.add(&attempt, "");
            let attempt = shell_word(folder.join(attempt).as_os_str().as_encoded_bytes());
            (
                hole,
                format!("run `golf watch {attempt}`, and edit that file"),
            )
        }
        None => (
            NewHole::starter(args.judge.unwrap_or_default(), args.lang)?,
            format!("try `golf gen {name} --lang {lang}` and `golf check {name}`"),
        ),
    };
    hole.create(&folder)?;
    output::say(format!("made {}; now {next}", folder.display()));
    Ok(Status::Good)
}

pub fn tighten(names: &[String]) -> Result<Status> {
    let mut lowered = 0;
    for hole in Project::find()?.holes(names, None)? {
        for Lowered { key, from, to } in hole.tighten_budgets()? {
            output::say(format!("{}: {key} = {from} → {to}", hole.name));
            lowered += 1;
        }
    }
    if lowered == 0 {
        output::say("no budget is above its solutions");
    }
    Ok(Status::Good)
}

pub fn unpack(args: &Unpack, toolchains: &Toolchains) -> Result<Status> {
    let file = output::read_source(&args.file, args.lang)?;
    let source = languages::readable(&file, toolchains, args.edition, args.brackets)?;
    output::emit_code(source.as_bytes(), args.output.as_deref())?;
    Ok(Status::Good)
}

pub fn completions(shell: clap_complete::Shell) -> Result<Status> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "golf", &mut script);
    output::print_bytes(&script)?;
    Ok(Status::Good)
}
