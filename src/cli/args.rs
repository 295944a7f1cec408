//! The command line.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, Parser, Subcommand, ValueHint, value_parser};

use crate::core::golfer::Budget;
use crate::core::shrink::Options;
use crate::core::source::{Lang, Score};
use crate::host::delivery::Delivery;
use crate::host::hole::{JudgeName, Rules, Shard, checked_limit};
use crate::host::languages::{Pack, Wishes};
use crate::host::minimise::Request;
use crate::host::report::Format;
use crate::lang::python::Version;
use crate::lang::python::pack::Packer;
use crate::lang::rust::Edition;

/// Turns readable Python or Rust into the smallest source that it can show to behave the same.
#[derive(Parser)]
#[command(
    name = "golf",
    version,
    after_help = "\
Examples:
  golf min program.py        Shrink a program
  golf gen --lang py         Print a tiny, verified 2048
  golf init myhole           Start a hole of your own
  golf check                 Judge every solution

Exit status: 0 all good; 1 a solution is wrong or over budget; 2 any other error."
)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Command,
    /// The Python interpreter [default: python3]
    #[arg(
        long,
        global = true,
        env = "GOLF_PYTHON",
        hide_env_values = true,
        value_name = "PROGRAM",
        help_heading = "Toolchains"
    )]
    pub python: Option<PathBuf>,
    /// The Rust compiler [default: rustc]
    #[arg(
        long,
        global = true,
        env = "GOLF_RUSTC",
        hide_env_values = true,
        value_name = "PROGRAM",
        help_heading = "Toolchains"
    )]
    pub rustc: Option<PathBuf>,
}

#[derive(Subcommand)]
pub enum Command {
    /// Shrink any Python or Rust program
    #[command(after_help = "\
Examples:
  golf min program.py                            Safe rewrites only
  golf min program.rs --cases tests/ --bold      More rewrites, verified on tests/*.in
  golf min lib.py --library --test 'sh test.sh {}'
  golf min main.py --bundle --target 3.9 --max-bytes 4096
  golf min src/ -o small/ --pack auto")]
    Min(Min),
    /// Show each place in your own code where a rule saves bytes
    #[command(after_help = "\
Examples:
  golf hint attempt.py
  golf hint attempt.py --cases tests/ --bold     Also hints that only cases can vouch for
  golf hint attempt.rs --format json")]
    Hint(Hint),
    /// Search a hole's templates for the smallest program that passes
    #[command(after_help = "\
Examples:
  golf gen --lang py > 2048.py
  golf gen myhole --lang rs --effort 5 --explain
  golf gen --write --shard 2/8                   Update an eighth of all holes")]
    Gen(Generate),
    /// List the rules, or show one with its examples
    #[command(after_help = "Examples:\n  golf rules\n  golf rules rename")]
    Rules { rule: Option<String> },
    /// Find the shortest expression for a table of values
    #[command(after_help = "\
Examples:
  golf find --var n=69,87,78,83 --goal 1,-1,0,0
  golf find --var c=E,W,N,S --goal 0,0,1,-1 --lang rs
  golf find --var x=0,0,1,1 --var y=0,1,0,1 --goal 1,0,_,1 --truthy
  golf find --var n=0,1,2,3 --goal Even,Odd,Even,Odd --for 5")]
    Find(Find),
    /// Run solutions on their cases, and hold them to their budgets
    #[command(after_help = "\
Examples:
  golf check
  golf check 2048 --file attempt.py --fresh 500 --seed 7
  golf check --shard 2/8 --format json > shard-2.json")]
    Check(Check),
    /// Judge a file each time that it is saved, and keep the best
    #[command(
        after_help = "Examples:\n  golf watch golf/myhole/try.py\n  golf watch attempt.c myhole"
    )]
    Watch(Watch),
    /// List sizes and budgets, and their change since a git revision
    #[command(after_help = "\
Examples:
  golf report --base origin/main --format markdown
  golf report shard-*.json                       Merge the results of `check --shard`
  golf report --badges badges/ --chart sizes.svg")]
    Report(Report),
    /// Make a small working hole, or import one
    #[command(
        after_help = "Examples:\n  golf init myhole\n  golf init fizz-buzz --from ~/code-golf --lang c\n  golf init task001 --from tasks/task001.json"
    )]
    Init(Init),
    /// Lower the budgets in hole.toml to today's sizes; never raises one
    #[command(after_help = "Examples:\n  golf tighten\n  golf tighten myhole")]
    Tighten {
        /// [default: all]
        #[arg(value_name = "HOLE")]
        holes: Vec<String>,
    },
    /// Turn packed or golfed code back into indented source, without running it
    #[command(
        after_help = "Examples:\n  golf unpack packed.py\n  golf unpack golfed.rs -o readable.rs"
    )]
    Unpack(Unpack),
    /// Play 2048, or print the reference output for a script
    #[command(after_help = "Examples:\n  golf play\n  golf play 2048-post --script moves.txt")]
    Play(Play),
    /// Print a shell's completion script
    #[command(
        after_help = "Examples:\n  golf completions bash > ~/.local/share/bash-completion/completions/golf"
    )]
    Completions { shell: clap_complete::Shell },
}

/// What `gen` and `min` share.
#[derive(Args)]
pub struct Search {
    /// Pack Python where that measures smaller and the judge allows it
    #[arg(long, value_name = "PACKER", default_value = "none", value_parser = pack_parser())]
    pub pack: Pack,
    /// What to make small [default: what the hole counts, or else bytes]
    #[arg(long, value_enum)]
    pub score: Option<Score>,
    /// Scales how many candidates are tried; 0 is one pass with no search
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = value_parser!(u32).range(..=10_000))]
    pub effort: u32,
    /// Tell on standard error what each choice and rewrite saved
    #[arg(long)]
    pub explain: bool,
    /// Turn a rule off; `golf rules` lists them
    #[arg(long, value_name = "RULE", value_parser = super::rules::known)]
    pub skip: Vec<String>,
    /// Look for any program that passes, and check it on cases that the search never saw
    #[arg(long)]
    pub search: bool,
    /// How long to search, in seconds or as in 10m and 8h [default: --effort counts candidates]
    #[arg(long = "for", value_name = "TIME", requires = "search", value_parser = parse_time)]
    pub time: Option<Duration>,
    /// Seeds the search's choices and its fresh cases [default: 0]
    #[arg(long, value_name = "N", requires = "search")]
    pub seed: Option<u64>,
}

/// How solutions are built and started.
#[derive(Args)]
pub struct Running {
    /// Start a new interpreter for every case, rather than forking a warm one
    #[arg(long)]
    pub cold: bool,
    /// Rust's edition [default: the hole's or the judge's, or else 2021]
    #[arg(long, value_name = "YEAR")]
    pub edition: Option<Edition>,
    /// The time limit for a case [default: the hole's, or else 5]
    #[arg(long, value_name = "N", value_parser = parse_seconds)]
    pub seconds: Option<Duration>,
}

#[derive(Args)]
pub struct Min {
    /// Source files, or folders of them; `-` is standard input
    #[arg(required = true, value_name = "FILE")]
    pub files: Vec<PathBuf>,
    /// Write here; a folder, for several files
    #[arg(short, long, value_name = "PATH")]
    pub output: Option<PathBuf>,
    /// Verify on these cases: NAME.in or NAME.args, and optionally NAME.out
    #[arg(long, value_name = "DIR")]
    pub cases: Option<PathBuf>,
    /// Verify with this shell command; `{}` is the candidate's path, and exit 0 accepts
    #[arg(long, value_name = "CMD", value_hint = ValueHint::CommandString)]
    pub test: Option<String>,
    /// Verify on inputs from this shell command, which is given a seed; the original answers them
    #[arg(long, value_name = "CMD", value_hint = ValueHint::CommandString)]
    pub generator: Option<String>,
    /// Keep what importers can see
    #[arg(long, conflicts_with = "search")]
    pub library: bool,
    /// Keep this entry point, with its parameters and all that it reaches
    #[arg(long, value_name = "NAME", conflicts_with = "search")]
    pub keep: Vec<String>,
    /// Make one file of the program and its own modules, packages or crates
    #[arg(long)]
    pub bundle: bool,
    /// Keep the leading comment, such as a licence
    #[arg(long)]
    pub keep_header: bool,
    /// Exit with 1 if the result is longer than this
    #[arg(long, value_name = "N")]
    pub max_bytes: Option<usize>,
    /// The oldest Python that must run the result: 3.8 to 3.14, or micropython
    #[arg(long, value_name = "VERSION")]
    pub target: Option<Version>,
    /// Use no spelling that draws a SyntaxWarning
    #[arg(long)]
    pub no_warnings: bool,
    /// Add rewrites that only --cases or --test can vouch for
    #[arg(long)]
    pub bold: bool,
    /// Whose rules to run, compare and pack by [default: the hole's, or else exact]
    #[arg(long, value_enum)]
    pub judge: Option<JudgeName>,
    /// The language, where a file's name does not tell
    #[arg(long)]
    pub lang: Option<Lang>,
    #[command(flatten)]
    pub search: Search,
    #[command(flatten)]
    pub running: Running,
}

#[derive(Args)]
pub struct Find {
    /// A variable and its value in each row: integers, or characters and words
    #[arg(long = "var", value_name = "NAME=V,V,...", required = true)]
    pub variables: Vec<String>,
    /// The wanted value in each row; `_` is any
    #[arg(long, value_name = "V,V,...", allow_hyphen_values = true)]
    pub goal: String,
    /// Match only whether each value is true
    #[arg(long)]
    pub truthy: bool,
    /// `py` or `rs`
    #[arg(long, default_value = "py")]
    pub lang: Lang,
    /// The type of Rust's integers [default: i32]
    #[arg(long = "type", value_enum, value_name = "TYPE")]
    pub integer: Option<crate::lang::rust::find::Integer>,
    /// Stop after this long: seconds, or a time such as 10m or 8h
    #[arg(long = "for", value_name = "TIME", default_value = "30", value_parser = parse_time)]
    pub time: Duration,
    /// Use no more memory than this
    #[arg(long, value_name = "MIB", default_value_t = 2048, value_parser = value_parser!(u32).range(16..))]
    pub memory: u32,
    /// Print every answer of the shortest length
    #[arg(long)]
    pub all: bool,
    /// Accept no answer that is longer
    #[arg(long, value_name = "BYTES", value_parser = value_parser!(u32).range(1..))]
    pub max_length: Option<u32>,
    /// Try only formulas whose literals are at most N, and no shapes or lookups
    #[arg(long, value_name = "N", value_parser = value_parser!(i32).range(0..=9999))]
    pub max_literal: Option<i32>,
}

#[derive(Args)]
pub struct Hint {
    /// `-` is standard input
    pub file: PathBuf,
    /// Verify each hint on these cases [default: those of the hole that the file lies in]
    #[arg(long, value_name = "DIR")]
    pub cases: Option<PathBuf>,
    /// Add hints that only cases can vouch for
    #[arg(long)]
    pub bold: bool,
    /// Add hints from a search, which hold only for inputs like the cases'
    #[arg(long)]
    pub search: bool,
    /// Also verify on inputs from this shell command, which is given a seed
    #[arg(long, value_name = "CMD", value_hint = ValueHint::CommandString)]
    pub generator: Option<String>,
    /// How to print the hints
    #[arg(long, value_enum, default_value_t)]
    pub format: HintFormat,
    /// Whose rules to run and compare by [default: the hole's, or else exact]
    #[arg(long, value_enum)]
    pub judge: Option<JudgeName>,
    /// The language, where the file's name does not tell
    #[arg(long)]
    pub lang: Option<Lang>,
    #[command(flatten)]
    pub running: Running,
}

#[derive(Clone, Copy, Default, clap::ValueEnum)]
pub enum HintFormat {
    #[default]
    Text,
    Json,
}

#[derive(Args)]
pub struct Generate {
    /// [default: the hole of this folder, the only hole, or else 2048; with --shard, all]
    pub hole: Option<String>,
    /// May be left out when the hole has one language, or with --write for all
    #[arg(long)]
    pub lang: Option<Lang>,
    /// Write the program here
    #[arg(short, long, value_name = "FILE", conflicts_with = "shard")]
    pub output: Option<PathBuf>,
    /// Update the hole's solutions/generated.*
    #[arg(long)]
    pub write: bool,
    /// Judge every variant tried, and list them in place of the program
    #[arg(long)]
    pub all: bool,
    /// Take only part K of N of the holes
    #[arg(long, value_name = "K/N", requires = "write")]
    pub shard: Option<Shard>,
    #[command(flatten)]
    pub search: Search,
    #[command(flatten)]
    pub running: Running,
}

#[derive(Args)]
pub struct Check {
    /// [default: all]
    #[arg(value_name = "HOLE")]
    pub holes: Vec<String>,
    /// Only this language, by its extension
    #[arg(long)]
    pub lang: Option<Lang>,
    /// Check this attempt in place of the hole's solutions
    #[arg(long, value_name = "PATH")]
    pub file: Option<PathBuf>,
    /// Add N cases from the hole's generator
    #[arg(long, value_name = "N", default_value_t = 0, value_parser = value_parser!(u32).range(..=1_000_000))]
    pub fresh: u32,
    /// The seed of the first fresh case; each next one takes the next number
    #[arg(long, value_name = "N", default_value_t = 1)]
    pub seed: u64,
    /// Run only this input, and show what is printed; `-` is standard input
    #[arg(long, value_name = "FILE", conflicts_with = "fresh")]
    pub input: Option<PathBuf>,
    /// Save a failing generated input, once shrunk, in the hole's cases/
    #[arg(long)]
    pub save: bool,
    /// Take only part K of N of the holes
    #[arg(long, value_name = "K/N")]
    pub shard: Option<Shard>,
    /// How to print the results
    #[arg(long, value_enum, default_value_t)]
    pub format: Format,
    #[command(flatten)]
    pub running: Running,
}

#[derive(Args)]
pub struct Watch {
    /// The attempt that you are editing
    pub file: PathBuf,
    /// [default: the hole that the file lies in, that of this folder, or the only one]
    pub hole: Option<String>,
    /// The language, where the file's name does not tell
    #[arg(long)]
    pub lang: Option<Lang>,
    /// Add N cases from the hole's generator
    #[arg(long, value_name = "N", default_value_t = 0, value_parser = value_parser!(u32).range(..=1_000_000))]
    pub fresh: u32,
    #[command(flatten)]
    pub running: Running,
}

#[derive(Args)]
pub struct Report {
    /// The holes to measure, or files from `check --format json` to merge [default: all holes]
    #[arg(value_name = "HOLE|JSON")]
    pub subjects: Vec<PathBuf>,
    /// Add the change against this git revision
    #[arg(long, value_name = "REV")]
    pub base: Option<String>,
    /// How to print the report
    #[arg(long, value_enum, default_value_t)]
    pub format: Format,
    /// Write an SVG badge for each solution, as DIR/HOLE/FILE.svg
    #[arg(long, value_name = "DIR")]
    pub badges: Option<PathBuf>,
    /// Write an SVG chart of size over the git history
    #[arg(long, value_name = "FILE")]
    pub chart: Option<PathBuf>,
}

#[derive(Args)]
pub struct Init {
    /// The hole's folder under golf/
    pub name: String,
    /// Import it: from a checkout of code-golf/code-golf, a Kattis problem, a folder of samples or a championship task
    #[arg(long, value_name = "PATH")]
    pub from: Option<PathBuf>,
    /// Whose rules the hole follows [default: that of --from, or else exact]
    #[arg(long, value_enum)]
    pub judge: Option<JudgeName>,
    /// Start in this language alone: py, rs, c, js, pl, rb or sh
    #[arg(long)]
    pub lang: Option<Lang>,
}

#[derive(Args)]
pub struct Unpack {
    /// `-` is standard input
    pub file: PathBuf,
    /// Write the source here
    #[arg(short, long, value_name = "FILE")]
    pub output: Option<PathBuf>,
    /// Add brackets to Python wherever precedence is hard to read
    #[arg(long)]
    pub brackets: bool,
    /// The language, where the file's name does not tell
    #[arg(long)]
    pub lang: Option<Lang>,
    /// Rust's edition
    #[arg(long, value_name = "YEAR", default_value_t)]
    pub edition: Edition,
}

#[derive(Args)]
pub struct Play {
    /// 2048 or 2048-post [default: the only hole, or else 2048]
    pub hole: Option<String>,
    /// From 1 to 2147483646 [default: random]
    #[arg(long, value_name = "N", conflicts_with = "script")]
    pub seed: Option<u64>,
    /// Print the reference output for this script; `-` is standard input
    #[arg(long, value_name = "FILE")]
    pub script: Option<PathBuf>,
}

fn pack_parser() -> impl TypedValueParser<Value = Pack> {
    let names = ["none", "auto"]
        .into_iter()
        .chain(Packer::ALL.map(Packer::name));
    PossibleValuesParser::new(names).map(|name| {
        match Packer::ALL.into_iter().find(|packer| packer.name() == name) {
            Some(packer) => Pack::Only(packer),
            None if name == "auto" => Pack::Auto,
            None => Pack::None,
        }
    })
}

impl Min {
    pub fn delivery(&self) -> Delivery<'_> {
        Delivery {
            bundle: self.bundle,
            library: self.library,
            keep: &self.keep,
            keep_header: self.keep_header,
            target: self.target,
            no_warnings: self.no_warnings,
            edition: self.running.edition,
            effort: self.search.effort,
            skipped: &self.search.skip,
        }
    }
}

impl Running {
    /// As they would be given again.
    pub fn flags(&self) -> Vec<String> {
        let flags = [
            self.cold.then(|| "--cold".to_owned()),
            self.edition.map(|edition| format!("--edition {edition}")),
            (self.seconds).map(|time| format!("--seconds {}", time.as_secs_f64())),
        ];
        flags.into_iter().flatten().collect()
    }

    pub fn adjust(&self, rules: &mut Rules) {
        rules.edition = self.edition.unwrap_or(rules.edition);
        rules.time = self.seconds.unwrap_or(rules.time);
    }
}

fn parse_seconds(text: &str) -> Result<Duration, String> {
    let seconds = text.parse().map_err(|_| "expected a number")?;
    checked_limit(seconds).map(Duration::from_secs_f64)
}

impl Search {
    /// A search's time counts from now.
    pub fn request(&self, score: Score) -> Request<'_> {
        Request {
            wishes: self.wishes(score),
            options: self.options(score),
            admits: &|_| Ok(true),
            bold: self.search,
            skipped: &self.skip,
            search: self.search.then(|| Budget {
                time: self.time.map(|time| (Instant::now(), time)),
                seed: self.seed.unwrap_or(0),
            }),
        }
    }

    pub fn wishes(&self, score: Score) -> Wishes {
        Wishes {
            pack: self.pack,
            score,
            python: None,
        }
    }

    pub fn options(&self, score: Score) -> Options {
        Options {
            skipped: self.skip.clone(),
            effort: self.effort,
            score,
            unexplained: !self.explain,
            ..Options::default()
        }
    }
}

/// Seconds, or a number and `s`, `m` or `h`.
fn parse_time(text: &str) -> Result<Duration, &'static str> {
    let units = [("s", 1.0), ("m", 60.0), ("h", 3600.0), ("", 1.0)];
    let in_unit = |(unit, seconds): (&str, f64)| {
        Some(text.strip_suffix(unit)?.parse::<f64>().ok()? * seconds)
    };
    let seconds = units
        .into_iter()
        .find_map(in_unit)
        .filter(|it| *it > 0.0 && *it < 1e9);
    seconds
        .map(Duration::from_secs_f64)
        .ok_or("expected seconds above 0, or a time such as 10m or 8h")
}
