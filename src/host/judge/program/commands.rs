//! Any other language: a command that builds, if it needs one, and a command that runs.

use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use regex::bytes::Regex;

use super::{Program, Run, Start, Toolchain};
use crate::core::source::Lang;
use crate::core::text::shell_word;
use crate::host::hole::Recipe;
use crate::host::process::{Command, End, Outcome, Scratch, Streams};
use crate::host::toolchain::{blame_the_machine, on_path};

const BUILD_TIME: Duration = Duration::from_secs(120);
/// How a shell exits when it cannot find a command.
const NOT_FOUND: End = End::Exited(127);

#[derive(Clone)]
pub struct Commands {
    lang: Lang,
    recipe: Recipe,
}

struct Built {
    commands: Commands,
    /// Holds the source and the built program, which a run can read but not change.
    folder: Scratch,
    may_follow_hashes: bool,
}

impl Commands {
    /// Looks for the programs first, since a solution may exit as a shell that lacks one does.
    pub fn find(lang: Lang, recipe: Recipe) -> Result<Self> {
        for line in recipe.build.iter().chain([&recipe.run]) {
            let program = line.split_whitespace().next().unwrap_or_default();
            let is_plain = !program.contains(['{', '(', '=', '$', '"', '\'', '~', ';']);
            if is_plain && on_path(Path::new(program)).is_none() && !shell_knows(program)? {
                bail!(
                    "`{program}` was not found: install {} for .{lang} files, or change [languages.{lang}] in hole.toml",
                    recipe.package.unwrap_or("it")
                );
            }
        }
        Ok(Self { lang, recipe })
    }
}

fn shell_knows(word: &str) -> Result<bool> {
    let command = Command::shell("command -v \"$1\"").args([word]);
    Ok(command.run(&Streams::for_tool(b""))?.succeeded())
}

impl<'a> Toolchain<'a> for Commands {
    fn build(&self, code: &'a [u8]) -> Result<Result<Box<dyn Program + 'a>, String>> {
        let pattern = self.recipe.hash_order.map(Regex::new).transpose()?;
        let built = Built {
            commands: self.clone(),
            folder: Scratch::new()?,
            may_follow_hashes: pattern.is_some_and(|pattern| pattern.is_match(code)),
        };
        built.folder.write(built.source_name(), code)?;
        let Some(line) = &self.recipe.build else {
            return Ok(Ok(Box::new(built)));
        };
        // Compilers keep their caches and their settings under the user's home.
        let outcome = Command::clean("/bin/sh", built.folder.path())
            .keep_env(["HOME", "XDG_CACHE_HOME", "SDKROOT", "DEVELOPER_DIR"])
            .args(["-c", &built.filled_in(line)])
            .run(&Streams {
                time: BUILD_TIME,
                ..Streams::for_tool(b"")
            })
            .with_context(|| format!("cannot run `{line}`"))?;
        blame_the_machine(&outcome, built.folder.path())?;
        let message = built.message_of(&outcome);
        ensure!(
            outcome.end != NOT_FOUND,
            "cannot build .{} files with `{line}`: {message}\ninstall what it lacks",
            self.lang
        );
        if !outcome.succeeded() {
            return Ok(Err(message));
        }
        ensure!(
            !self.recipe.run.starts_with("{exe}") || built.folder.path().join("main").exists(),
            "`{line}` made no program at {{exe}}"
        );
        Ok(Ok(Box::new(built)))
    }
}

impl Built {
    fn source_name(&self) -> String {
        format!("main.{}", self.commands.lang)
    }

    fn filled_in(&self, line: &str) -> String {
        let places = [("{exe}", "main".to_owned()), ("{}", self.source_name())];
        places.iter().fold(line.to_owned(), |line, (place, name)| {
            let path = shell_word(self.folder.path().join(name).as_os_str().as_encoded_bytes());
            line.replace(&format!("'{place}'"), place)
                .replace(&format!("\"{place}\""), place)
                .replace(place, &path)
        })
    }

    fn message_of(&self, outcome: &Outcome) -> String {
        let printed = [&outcome.stdout[..], &outcome.stderr].concat();
        match String::from_utf8_lossy(&self.without_folder(&printed)).trim() {
            "" => format!("the build {}", outcome.end),
            message => message.to_owned(),
        }
    }

    /// The folder's name is long, and differs from run to run.
    fn without_folder(&self, text: &[u8]) -> Vec<u8> {
        let folder = regex::escape(&self.folder.path().join("").to_string_lossy());
        let folder = Regex::new(&folder).expect("it is escaped");
        folder.replace_all(text, b"").into_owned()
    }

    fn run_line(&self, run: &Run, line: &str) -> Result<Outcome> {
        let deep = run.rules.judge.has_deep_stack() && self.commands.recipe.build.is_some();
        run.confined(Path::new("/bin/sh"), |command| {
            command
                .args(["-c", &self.filled_in(line), "sh"])
                .env("PERL_HASH_SEED", run.hash_seed.to_string())
                .deep_stack(deep)
        })
    }
}

impl Program for Built {
    fn run(&self, run: &Run) -> Result<Outcome> {
        let recipe = &self.commands.recipe;
        // With no shell left in between, a death by a signal is seen as one.
        let is_one_command = recipe.package.is_some() || recipe.run == "{exe}";
        let exec = if is_one_command { "exec " } else { "" };
        let mut outcome = self.run_line(run, &format!("{exec}{} \"$@\"", recipe.run))?;
        if !outcome.stderr.is_empty() {
            outcome.stderr = self.without_folder(&outcome.stderr);
        }
        Ok(outcome)
    }

    fn may_follow_hashes(&self) -> bool {
        self.may_follow_hashes
    }

    fn syntax_error(&self, run: &Run, _: &Outcome) -> Result<Option<String>> {
        // A search has no use for the difference.
        let line = self.commands.recipe.parse;
        let Some(line) = line.filter(|_| run.start != Start::WarmAndImpatient) else {
            return Ok(None);
        };
        let outcome = self.run_line(run, line)?;
        Ok(matches!(outcome.end, End::Exited(1..)).then(|| self.message_of(&outcome)))
    }
}
