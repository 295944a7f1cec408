//! Makes each language's record from the toolchain that will judge its programs.

use anyhow::{Context, Result, anyhow};

use crate::core::golfer;
use crate::core::language::{Language, Unparsed};
use crate::core::rule::Rule;
use crate::core::shrink::Options;
use crate::core::source::{Lang, Score, SourceError};
use crate::host::hole::SourceFile;
use crate::host::judge::Judge;
use crate::host::toolchain::{self, Rustc};
use crate::lang::python::pack::Packer;
use crate::lang::python::{self, Interpreter, Python, Version, target};
use crate::lang::rust::{self, Rust};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Pack {
    None,
    Auto,
    Only(Packer),
}

/// What the user asks of the form of a result.
#[derive(Clone, Copy)]
pub struct Wishes {
    pub pack: Pack,
    pub score: Score,
    /// The newest Python that it may need, if that is older than the interpreter.
    pub python: Option<Version>,
}

/// A rule as users are told of it.
pub struct Listed {
    pub rule: Rule,
    pub language: &'static str,
    pub trust: &'static str,
}

pub fn all_rules() -> Vec<Listed> {
    let groups = [
        ("py", python::rules(), python::search::rules()),
        ("rs", rust::rules(), rust::search::rules()),
        ("any", Vec::new(), golfer::rules()),
    ];
    let mut all = Vec::new();
    for (language, rules, searched) in groups {
        let trusted = rules
            .into_iter()
            .map(|it| (it, if it.id.bold { "bold" } else { "safe" }));
        let mut rules: Vec<_> = trusted
            .chain(searched.into_iter().map(|it| (it, "searched")))
            .collect();
        rules.sort_by_key(|(rule, trust)| (*trust == "searched", rule.id));
        all.extend(rules.into_iter().map(|(rule, trust)| Listed {
            rule,
            language,
            trust,
        }));
    }
    all
}

/// A language, and what tells whether its programs compile.
pub struct Workbench<'a> {
    pub language: Box<dyn Language + 'a>,
    pub compiler: Compiler<'a>,
}

pub enum Compiler<'a> {
    Python(&'a toolchain::Python),
    Rust(Rustc),
    /// Only a run can tell.
    Unknown,
}

impl Compiler<'_> {
    pub fn takes(&self, code: &[u8]) -> Result<bool> {
        Ok(match self {
            Self::Python(python) => python.syntax_error(code)?.is_none(),
            Self::Rust(rustc) => rustc.build(code)?.is_ok(),
            Self::Unknown => true,
        })
    }

    /// Our parser lets some things through that CPython does not, so it has the last word.
    pub fn syntax_error(&self, source: &[u8]) -> Result<Option<SourceError>> {
        match self {
            Self::Python(python) => python.syntax_error(source),
            _ => Ok(None),
        }
    }
}

impl Interpreter for toolchain::Python {
    fn hands_to_exec(&self, packed: &[u8], payload: &[u8]) -> Result<bool> {
        Self::hands_to_exec(self, packed, payload)
    }
}

impl<'a> Workbench<'a> {
    /// For programs that `judge` will run.
    pub fn new(judge: Judge<'a>, wishes: Wishes) -> Result<Self> {
        Ok(match judge.lang {
            Lang::Py => Self::python(judge, wishes, false)?,
            Lang::Rs => Self::rust(judge, Some(judge.rustc()?)),
            Lang::Other(_) => Self {
                language: Box::new(Unparsed),
                compiler: Compiler::Unknown,
            },
        })
    }

    /// For a user's file, of which `options` are told. One that needs other files is refused,
    /// unless a test builds it and no case runs it.
    pub fn for_file(
        judge: Judge<'a>,
        wishes: Wishes,
        file: &SourceFile,
        options: &mut Options,
        (has_cases, has_test): (bool, bool),
    ) -> Result<Self> {
        match judge.lang {
            Lang::Other(_) => Self::new(judge, wishes),
            Lang::Py => {
                (judge.toolchains.python()?).describe_file(&file.path, &file.code, options)?;
                let installed = judge.toolchains.python()?.version;
                let is_too_new = || target::oldest(&file.code).is_some_and(|it| it > installed);
                match wishes.python.filter(|&it| it > installed && is_too_new()) {
                    // Only our own checks can vouch for it, so nothing is packed.
                    Some(version) => Ok(Self {
                        language: Box::new(Python {
                            version,
                            packers: Vec::new(),
                            interpreter: None,
                        }),
                        compiler: Compiler::Unknown,
                    }),
                    None => Self::python(judge, wishes, true),
                }
            }
            Lang::Rs => {
                let (is_library, has_own_build) =
                    (options.library && !has_cases, has_test && !has_cases);
                let rustc = judge.rustc()?;
                let rustc = if is_library {
                    rustc.for_library()
                } else {
                    rustc
                };
                Ok(Self::rust(judge, builder_of(file, rustc, has_own_build)?))
            }
        }
    }

    fn python(judge: Judge<'a>, wishes: Wishes, checks_packing: bool) -> Result<Self> {
        let python = judge.toolchains.python()?;
        let language = Python {
            version: python.version.min(wishes.python.unwrap_or(python.version)),
            packers: packers(judge, wishes),
            interpreter: checks_packing.then_some(python as _),
        };
        Ok(Self {
            language: Box::new(language),
            compiler: Compiler::Python(python),
        })
    }

    fn rust(judge: Judge, rustc: Option<Rustc>) -> Self {
        let language = Rust {
            edition: judge.rules.edition,
            compiler: rustc.clone().map(|rustc| Box::new(rustc) as _),
        };
        Self {
            language: Box::new(language),
            compiler: rustc.map_or(Compiler::Unknown, Compiler::Rust),
        }
    }
}

/// The packers that were asked for and that can be of use under this judge.
fn packers(judge: Judge, wishes: Wishes) -> Vec<Packer> {
    let has_zlib = !judge.rules.judge.hidden_modules().contains(&"zlib")
        && judge.objection(b"import zlib").is_none();
    let takes_any_byte = judge.objection(b"\xff").is_none();
    let wanted = |packer: &Packer| match wishes.pack {
        Pack::None => false,
        Pack::Only(only) => only == *packer,
        Pack::Auto => match packer {
            Packer::Format => true,
            Packer::Deflate => takes_any_byte,
            Packer::Base85 => !takes_any_byte,
            Packer::Chars2 | Packer::Chars3 => wishes.score == Score::Chars,
        },
    };
    let possible =
        |packer: &Packer| (has_zlib || !packer.deflates()) && wishes.python != Some(Version::MICRO);
    let packers = Packer::ALL.into_iter();
    packers.filter(wanted).filter(possible).collect()
}

/// Builds the original. `None` for one that only the user's test can build.
fn builder_of(file: &SourceFile, rustc: Rustc, has_own_build: bool) -> Result<Option<Rustc>> {
    let name = file.path.display();
    // Refuses nesting that is too deep before rustc spends its time on it.
    rust::check_limits(&file.code).map_err(|error| error.in_file(&file.path))?;
    let Err(message) = rustc.build(&file.code)? else {
        return Ok(Some(rustc));
    };
    let message = anyhow!(message.replace("--> main.rs:", &format!("--> {name}:")));
    match rust::needs_other_files(&file.code, rustc.edition) {
        _ if has_own_build => Ok(None),
        Some(reason) => Err(message).context(format!(
            "{name}: {reason}; give --test a command that builds and checks `{{}}`"
        )),
        None => Err(message).context(format!("{name} does not compile")),
    }
}

/// A file unpacked and laid out for reading, with `brackets` where precedence is hard to read.
pub fn readable(
    file: &SourceFile,
    toolchains: &toolchain::Toolchains,
    edition: rust::Edition,
    brackets: bool,
) -> Result<String> {
    let source = match file.lang {
        Lang::Py => {
            let source = toolchains.python_in_utf8(&file.path, &file.code)?;
            crate::lang::python::pack::unpack(&source, brackets)
        }
        Lang::Rs if !brackets => rust::pretty(&file.code, edition),
        Lang::Rs => anyhow::bail!("--brackets is only for Python"),
        Lang::Other(extension) => anyhow::bail!(".{extension} files cannot be parsed"),
    };
    source.map_err(|error| error.in_file(&file.path))
}
