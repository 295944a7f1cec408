//! Standard output carries only the product; all else goes to standard error.

use std::fmt::Display;
use std::io::{self, ErrorKind, IsTerminal, Read, Write};
use std::path::Path;
use std::sync::{Mutex, Once};

use anstyle::{AnsiColor, Style};
use anyhow::{Context, Result, anyhow, bail};
use indicatif::ProgressBar;

use super::Status;
use crate::core::source::Lang;
use crate::core::text::visible_lines;
use crate::host::hole::{Rules, SourceFile};
use crate::host::report::{Format, github};
use crate::host::{files, process};

static BAR: Mutex<Option<ProgressBar>> = Mutex::new(None);

/// A reader that has gone away has had all that it wants, so that is no error.
fn finish_writing(written: io::Result<()>) -> Result<()> {
    match written.and_then(|()| io::stdout().flush()) {
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
        written => written.context("cannot write to standard output"),
    }
}

pub fn print_bytes(bytes: &[u8]) -> Result<()> {
    finish_writing(io::stdout().write_all(bytes))
}

/// Colours are dropped where they are not wanted.
pub fn print_styled(text: &str) -> Result<()> {
    finish_writing(anstream::stdout().write_all(github::defused(text, Format::Text).as_bytes()))
}

/// Code goes out exactly. Only a terminal gets a newline after it.
pub fn emit_code(code: &[u8], destination: Option<&Path>) -> Result<()> {
    match destination {
        Some(path) => files::write(path, code),
        None if io::stdout().is_terminal() && !code.ends_with(b"\n") => {
            print_bytes(&[code, b"\n"].concat())
        }
        None => print_bytes(code),
    }
}

pub fn say_styled(text: &str) {
    say_verbatim(&github::defused(text, Format::Text));
}

/// For commands to a CI system, which any other text is kept from being.
pub fn say_verbatim(text: &str) {
    let say = || _ = anstream::stderr().write_all(text.as_bytes());
    let bar = BAR.lock().expect("no holder panics").clone();
    bar.map_or_else(say, |bar| bar.suspend(say));
}

/// Sets the progress bar that is hidden while a message is written.
pub fn make_way_for_messages(bar: Option<ProgressBar>) {
    *BAR.lock().expect("no holder panics") = bar;
}

/// One message on standard error, with users' text in it made harmless.
pub fn say(message: impl Display) {
    say_styled(&(visible_lines(message.to_string()) + "\n"));
}

fn say_labelled(style: Style, label: &str, message: impl Display) {
    let message = visible_lines(message.to_string()).replace('\n', "\n  │ ");
    say_styled(&format!("{style}{label}:{style:#} {message}\n"));
}

pub fn warn(message: impl Display) {
    say_labelled(AnsiColor::Yellow.on_default().bold(), "warning", message);
}

pub fn report_error(error: &anyhow::Error) -> Status {
    say_labelled(
        AnsiColor::Red.on_default().bold(),
        "error",
        format_args!("{error:#}"),
    );
    Status::Error
}

pub fn warn_once_if_unconfined() {
    static WARNED: Once = Once::new();
    WARNED.call_once(|| process::confinement_gap().map_or((), warn));
}

/// A file, or standard input for `-`.
pub fn read_input(path: &Path) -> Result<Vec<u8>> {
    if path != "-" {
        return files::read(path);
    }
    let mut bytes = Vec::new();
    io::stdin()
        .read_to_end(&mut bytes)
        .context("cannot read standard input")?;
    Ok(bytes)
}

/// A source that `golf` can parse. `lang` is for a file whose name does not tell.
pub fn read_source(path: &Path, lang: Option<Lang>) -> Result<SourceFile> {
    let lang = Lang::of(path).or(lang);
    if let Some(other) = lang.filter(|lang| !lang.is_parsed()) {
        bail!("--lang {other}: only `py` and `rs` can be parsed");
    }
    read_as(path, lang, "name the file .py or .rs")
}

/// A source in any language that can be run under `rules`.
pub fn read_solution(path: &Path, lang: Option<Lang>, rules: &Rules) -> Result<SourceFile> {
    let known: Vec<&str> = rules.languages().collect();
    let advice = format!(
        "end its name in .{}, add to [languages] in hole.toml",
        known.join(" .")
    );
    read_as(path, rules.language_of(path).or(lang), &advice)
}

fn read_as(path: &Path, lang: Option<Lang>, advice: &str) -> Result<SourceFile> {
    let code = read_input(path)?;
    let name = path.display();
    let unknown = || anyhow!("{name}: cannot tell the language; {advice}, or give --lang");
    Ok(SourceFile {
        path: path.to_owned(),
        lang: lang.ok_or_else(unknown)?,
        code,
    })
}
