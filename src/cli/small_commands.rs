//! `play`, `init`, `tighten`, `unpack` and `completions`.

use anyhow::{Result, bail, ensure};
use clap::CommandFactory;

use super::args::{Cli, Init, Play, Unpack};
use super::{Status, output};
use crate::core::source::Lang;
use crate::core::text::shell_word;
use crate::host::game::Game;
use crate::host::hole::{Lowered, Project, create_starter};
use crate::host::toolchain::Toolchains;
use crate::lang::{python, rust};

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

pub fn init(Init { name, judge }: &Init) -> Result<Status> {
    let is_plain = !name.is_empty()
        && !name.starts_with(['.', '-'])
        && !name.contains(|c: char| c == '/' || c.is_control());
    ensure!(
        is_plain,
        "`{name}` cannot name a hole: it becomes a folder under golf/, so it has no `/` and starts with no `.` or `-`"
    );
    let folder = Project::find()?
        .root
        .unwrap_or_default()
        .join("golf")
        .join(name);
    create_starter(&folder, *judge)?;
    output::say(format!(
        "made {}; now try `golf gen {1} --lang py` and `golf check {1}`",
        folder.display(),
        shell_word(name)
    ));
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
    let source = match file.lang {
        Lang::Py => python::pack::unpack(&toolchains.python_in_utf8(&file.path, &file.code)?),
        Lang::Rs => rust::pretty(&file.code, args.edition),
        Lang::Other(_) => unreachable!("only a language that is parsed is read"),
    };
    output::emit_code(
        source
            .map_err(|error| error.in_file(&file.path))?
            .as_bytes(),
        args.output.as_deref(),
    )?;
    Ok(Status::Good)
}

pub fn completions(shell: clap_complete::Shell) -> Result<Status> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "golf", &mut script);
    output::print_bytes(&script)?;
    Ok(Status::Good)
}
