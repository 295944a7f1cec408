//! `golf watch`.

use std::io::{self, IsTerminal, Write};
use std::sync::Mutex;

use anstyle::{AnsiColor, Style};
use anyhow::{Result, ensure};
use unicode_width::UnicodeWidthStr;

use super::{Status, args, output};
use crate::core::source::Score;
use crate::core::text::{counted, visible, visible_lines};
use crate::host::hole::Project;
use crate::host::judge::Verdict;
use crate::host::notice;
use crate::host::report::{Format, describe_detail, describe_stream, github};
use crate::host::toolchain::Toolchains;
use crate::host::watch::{Attempt, Event, Watch};

const GOOD: Style = AnsiColor::Green.on_default().bold();
const BAD: Style = AnsiColor::Red.on_default().bold();
const NOTE: Style = AnsiColor::Yellow.on_default();
const FAINT: Style = Style::new().dimmed();
/// Of standard error, so that the diff stays in sight.
const LAST_LINES: usize = 12;

pub fn run(args: &args::Watch, toolchains: &Toolchains) -> Result<Status> {
    ensure!(
        args.file != *"-",
        "standard input cannot be watched; name a file"
    );
    let project = Project::find()?;
    let open_hole = || {
        let mut hole = match &args.hole {
            Some(name) => project.hole(name)?,
            None => project.hole_for(&args.file)?,
        };
        args.running.adjust(&mut hole.manifest.rules);
        Ok(hole)
    };
    let hole = open_hole()?;
    let watch = Watch {
        path: &args.file,
        lang: output::read_solution(&args.file, args.lang, &hole.manifest.rules)?.lang,
        open_hole: &open_hole,
        toolchains,
        fresh: args.fresh as usize,
        cold: args.running.cold,
    };
    output::warn_once_if_unconfined();
    let name = visible(args.file.as_os_str().as_encoded_bytes());
    let screen = Mutex::new(Screen {
        title: format!("{name} on {}", visible(&hole.name)),
        ..Screen::default()
    });
    let is_terminal =
        io::stdout().is_terminal() && std::env::var_os("TERM").is_none_or(|term| term != "dumb");
    watch.run(&|event| match is_terminal {
        true => screen.lock().expect("no holder panics").show(event).is_ok(),
        false => line(event).is_none_or(|line| print_line(&format!("{name}: {line}\n")).is_ok()),
    })?;
    Ok(Status::Good)
}

fn print_line(line: &str) -> io::Result<()> {
    let mut stdout = anstream::stdout();
    stdout.write_all(github::defused(line, Format::Text).as_bytes())?;
    stdout.flush()
}

fn line(event: Event) -> Option<String> {
    let attempt = match event {
        Event::Working(_) => return None,
        Event::Overtaken => return Some("saved again before its verdict".to_owned()),
        Event::Failed(error) => return Some(format!("error: {}", visible(format!("{error:#}")))),
        Event::Judged(attempt) => attempt,
    };
    let mut parts = vec![verdict(&attempt)];
    parts.extend(sizes(&attempt));
    let mut line = parts.join(", ");
    let cause = attempt.row.detail.as_ref().map(|detail| {
        let case = detail.case.as_ref().map(|case| format!("{case}: "));
        case.unwrap_or_default() + detail.cause.lines().next().unwrap_or_default()
    });
    let stderr = attempt
        .printed
        .as_ref()
        .and_then(|printed| printed.stderr.trim_end().lines().last());
    let stderr =
        stderr.map(|line| format!("stderr: {}", line.chars().take(200).collect::<String>()));
    for note in notes(&attempt).into_iter().chain(cause).chain(stderr) {
        line += &format!("; {note}");
    }
    Some(line)
}

fn verdict(attempt: &Attempt) -> String {
    let verdict = attempt.row.verdict.unwrap_or(Verdict::Pass);
    let style = if verdict == Verdict::Pass { GOOD } else { BAD };
    let cases = counted(attempt.row.cases.unwrap_or(0), "case");
    let gave_up = if attempt.gave_up {
        " (not all were run)"
    } else {
        ""
    };
    format!(
        "{style}{verdict}{style:#}, {} of {cases} right{gave_up}",
        attempt.passed
    )
}

/// Bytes and characters, each with its distance from its own best.
fn sizes(Attempt { row, best, .. }: &Attempt) -> [String; 2] {
    [(0, Score::Bytes, row.bytes), (1, Score::Chars, row.chars)].map(|(index, score, size)| {
        let distance = best.map(|best| match best[index] {
            best if size < best => format!("{GOOD}{} under the best{GOOD:#}", best - size),
            best if size > best => format!("{} over the best", size - best),
            _ => "level with the best".to_owned(),
        });
        let budget = row
            .budget
            .filter(|_| row.unit == score)
            .map(|budget| format!("budget {budget}"));
        let remarks: Vec<String> = distance.into_iter().chain(budget).collect();
        match remarks[..] {
            [] => counted(size, score.unit()),
            _ => format!("{} ({})", counted(size, score.unit()), remarks.join(", ")),
        }
    })
}

fn notes(attempt: &Attempt) -> Vec<String> {
    let kept = (attempt.kept.as_ref()).map(|path| {
        format!(
            "{GOOD}kept{GOOD:#} as {}",
            visible(path.as_os_str().as_encoded_bytes())
        )
    });
    let newline = (attempt.final_newline > 0).then(|| {
        let cost = counted(attempt.final_newline, "byte");
        format!("{NOTE}the final newline costs {cost}{NOTE:#}")
    });
    kept.into_iter().chain(newline).collect()
}

fn page(attempt: &Attempt) -> String {
    let lines = [verdict(attempt)]
        .into_iter()
        .chain(sizes(attempt))
        .chain(notes(attempt));
    let mut page: String = lines.map(|line| line + "\n").collect();
    page.push('\n');
    if let Some(mut detail) = attempt.row.detail.clone() {
        detail.stderr = None;
        // What has least to say goes last, where a short window cuts it off.
        let input = detail.input.take();
        page += &describe_detail(&detail);
        page += &stderr(attempt);
        page.extend(input.map(|input| describe_stream("input", &input)));
    } else {
        page += &stderr(attempt);
    }
    page
}

fn stderr(attempt: &Attempt) -> String {
    let printed = attempt.printed.iter();
    let lines: Vec<&str> = printed.flat_map(|printed| printed.stderr.lines()).collect();
    match &lines[lines.len().saturating_sub(LAST_LINES)..] {
        [] => String::new(),
        last => describe_stream("stderr", &last.join("\n")),
    }
}

/// One page, which each event draws anew.
#[derive(Default)]
struct Screen {
    title: String,
    saves: usize,
    page: String,
    drawn: String,
}

impl Screen {
    fn show(&mut self, event: Event) -> io::Result<()> {
        self.saves += usize::from(!matches!(event, Event::Working(_)));
        let mut status = format!("{FAINT}attempt {}; Ctrl-C ends{FAINT:#}", self.saves);
        match event {
            Event::Working(count) => status = format!("{NOTE}judging… {count}{NOTE:#}"),
            Event::Overtaken => return Ok(()),
            Event::Judged(attempt) => self.page = page(&attempt),
            Event::Failed(error) => {
                self.page = format!(
                    "{BAD}error:{BAD:#} {}\n",
                    visible_lines(format!("{error:#}"))
                )
            }
        }
        let warnings = notice::warnings().into_iter();
        let warnings: String = warnings
            .map(|warning| format!("{NOTE}warning:{NOTE:#} {}\n", visible(warning)))
            .collect();
        let frame = fitted(&format!(
            "{}  {status}\n\n{}{warnings}",
            self.title, self.page
        ));
        if frame == self.drawn {
            return Ok(());
        }
        // Only the colours are optional: the cursor must move under NO_COLOR too.
        let mut bytes = b"\x1b[H\x1b[J".to_vec();
        let colours = anstream::AutoStream::choice(&io::stdout());
        anstream::AutoStream::new(&mut bytes, colours).write_all(frame.as_bytes())?;
        self.drawn = frame;
        io::stdout()
            .write_all(&bytes)
            .and_then(|()| io::stdout().flush())
    }
}

/// As many of the first lines as the window holds, so that the verdict never scrolls away.
fn fitted(page: &str) -> String {
    let window = rustix::termios::tcgetwinsize(io::stdout()).ok();
    let window = window.filter(|window| window.ws_row > 2 && window.ws_col > 0);
    let (rows, columns) = window.map_or((24, 80), |window| (window.ws_row, window.ws_col));
    let (mut room, mut fitted) = (usize::from(rows) - 2, String::new());
    for line in page.split_inclusive('\n') {
        let width = anstream::adapter::strip_str(line.trim_end())
            .to_string()
            .width();
        let Some(left) = room.checked_sub(width.div_ceil(columns.into()).max(1)) else {
            return fitted + "  …\n";
        };
        room = left;
        fitted += line;
    }
    fitted
}
