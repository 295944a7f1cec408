//! `golf min`.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail, ensure};
use rayon::prelude::*;

use super::args::Min;
use super::oracle::{CaseOracle, TestOracle};
use super::progress::Progress;
use super::{Status, explain, output};
use crate::core::search::{Memo, Polished, Shrinker, Target};
use crate::core::shrink::Options;
use crate::core::source::Lang;
use crate::core::text::counted;
use crate::host::files;
use crate::host::hole::{Rules, SourceFile};
use crate::host::judge::Judge;
use crate::host::toolchain::{Rustc, Toolchains};
use crate::lang::python::pack::Packed;
use crate::lang::rust;

/// A source, and where its result goes: `None` is standard output.
type Task = (PathBuf, Option<PathBuf>);

struct Minimised {
    polished: Polished,
    /// How many it was verified on.
    cases: Option<usize>,
}

pub fn run(args: &Min, toolchains: &Toolchains) -> Result<Status> {
    ensure!(
        !args.bold || is_verified(args),
        "--bold needs --cases or --test, since nothing else can vouch for its rewrites"
    );
    let mut rules = Rules::of(args.judge);
    args.running.adjust(&mut rules);
    let tasks = plan(args)?;
    let progress = Progress::start("shrinking", tasks.len());
    let run_task = |(path, destination): &Task| -> Result<(SourceFile, Minimised)> {
        let file = output::read_source(path, args.lang)?;
        let judge = Judge {
            rules: &rules,
            toolchains,
            lang: file.lang,
            cold: args.running.cold,
        };
        let offer = |code: &[u8]| {
            let (code, destination) = (code.to_vec(), destination.clone());
            if tasks.len() == 1 {
                progress.offer(args.search.score.of(&code), move || {
                    output::emit_code(&code, destination.as_deref())
                });
            }
        };
        let minimised = minimise(args, judge, &file, destination.as_deref(), &offer)?;
        destination
            .as_deref()
            .map_or(Ok(()), |path| files::write(path, minimised.polished.code()))?;
        progress.tick();
        Ok((file, minimised))
    };
    // The largest go first, so that no core is left with one at the end.
    let mut queue: Vec<_> = tasks.iter().enumerate().collect();
    queue
        .sort_by_cached_key(|(_, (path, _))| Reverse(path.metadata().map_or(0, |file| file.len())));
    let results: BTreeMap<_, _> = (queue.into_iter().par_bridge())
        .map(|(index, task)| (index, run_task(task)))
        .collect();
    drop(progress);

    let mut status = Status::Good;
    for (result, (_, destination)) in results.into_values().zip(&tasks) {
        match result {
            Ok((file, Minimised { polished, cases })) => {
                destination
                    .as_ref()
                    .map_or_else(|| output::emit_code(polished.code(), None), |_| Ok(()))?;
                summarise(args, &file, &polished, cases);
            }
            Err(error) => status = output::report_error(&error),
        }
    }
    Ok(status)
}

fn is_verified(args: &Min) -> bool {
    args.cases.is_some() || args.test.is_some()
}

/// Pairs each source with its destination, and refuses any that would lose a file.
fn plan(args: &Min) -> Result<Vec<Task>> {
    let names_folder =
        |path: &Path| path.is_dir() || path.as_os_str().as_encoded_bytes().ends_with(b"/");
    let folder = match (&args.files[..], &args.output) {
        ([file], output) if !file.is_dir() && !output.as_deref().is_some_and(names_folder) => {
            return Ok(vec![(file.clone(), output.clone())]);
        }
        (_, Some(folder)) => folder,
        (_, None) => bail!("several files or a folder need `-o DIR`"),
    };
    ensure!(
        !folder.is_file(),
        "-o {}: several files or a folder need a folder to go to",
        folder.display()
    );
    let real = |path: &Path| path.canonicalize().ok();
    let mut tasks: Vec<Task> = Vec::new();
    let mut in_place = Vec::new();
    for input in &args.files {
        if !input.is_dir() {
            tasks.push((
                input.clone(),
                Some(folder.join(input.file_name().unwrap_or_default())),
            ));
            continue;
        }
        let is_named_as_output = real(input) == real(folder);
        // An output folder inside the input holds the results of an earlier run.
        let is_result = |path: &Path| {
            !is_named_as_output
                && path
                    .ancestors()
                    .take_while(|above| above != input)
                    .any(|above| real(above) == real(folder))
        };
        let sources: Vec<PathBuf> = files::walk(input)?
            .into_iter()
            .filter(|path| Lang::of(path).is_some() && !is_result(path))
            .collect();
        ensure!(
            !sources.is_empty(),
            "{}: there are no .py or .rs files in it",
            input.display()
        );
        in_place.extend(sources.iter().filter(|_| is_named_as_output).cloned());
        tasks.extend(sources.into_iter().map(|path| {
            (
                path.clone(),
                path.strip_prefix(input)
                    .ok()
                    .map(|inside| folder.join(inside)),
            )
        }));
    }
    let inputs: HashMap<PathBuf, &PathBuf> = tasks
        .iter()
        .filter_map(|(path, _)| Some((real(path)?, path)))
        .collect();
    let mut taken = HashMap::new();
    for (path, destination) in tasks
        .iter()
        .filter_map(|(path, destination)| Some((path, destination.as_ref()?)))
    {
        if let Some(input) = real(destination)
            .and_then(|real| inputs.get(&real))
            .filter(|_| !in_place.contains(path))
        {
            bail!(
                "-o {} would overwrite the input {}; choose another folder",
                folder.display(),
                input.display()
            );
        }
        if let Some(other) = taken.insert(destination, path) {
            bail!(
                "{} and {} would both be written to {}",
                other.display(),
                path.display(),
                destination.display()
            );
        }
    }
    Ok(tasks)
}

/// `offer` hears of each program that has been accepted on the way.
fn minimise(
    args: &Min,
    judge: Judge,
    file: &SourceFile,
    destination: Option<&Path>,
    offer: &(dyn Fn(&[u8]) + Sync),
) -> Result<Minimised> {
    let (path, source) = (&file.path, &file.code);
    let python = (file.lang == Lang::Py)
        .then(|| judge.toolchains.python())
        .transpose()?;
    let rustc = (file.lang == Lang::Rs)
        .then(|| compiler_for(args, judge, file))
        .transpose()?
        .flatten();
    let target = match python {
        Some(python) => Target::Python(python.version),
        None => Target::Rust(judge.rules.edition, rustc.as_ref().map(|rustc| rustc as _)),
    };
    let mut options = Options {
        effort: args.search.effort,
        score: args.search.score,
        library: args.library,
        entry_points: args.judge.entry_points(),
        may_crash: false,
        verified: is_verified(args),
        unexplained: !args.search.explain,
        ..Options::default()
    };
    if let Some(python) = python {
        python.describe_file(path, source, &mut options)?;
    }
    let mut shrinker = Shrinker {
        target,
        options,
        bold: args.bold,
        packers: args.search.packers(&judge),
    };
    if let Some(polished) = shrinker.unaided(source)
        && judge.objection(polished.code()).is_none()
    {
        return Ok(Minimised {
            polished,
            cases: None,
        });
    }
    // Our parser lets some things through that CPython does not, so it has the last word.
    let syntax_error = |code: &[u8]| python.map_or(Ok(None), |python| python.syntax_error(code));
    if let Some(error) = syntax_error(source)? {
        return Err(shrinker.sketch(source).err().unwrap_or(error).in_file(path));
    }

    let cases = args
        .cases
        .as_deref()
        .map(|folder| CaseOracle::record(judge, file, folder))
        .transpose()?;
    let test = args
        .test
        .as_deref()
        .map(|command| TestOracle::record(command, file))
        .transpose()?;
    let needs_shebang = source.starts_with(b"#!/") && destination.is_some_and(files::is_executable);
    let judge_anew = |code: &[u8]| -> Result<bool> {
        if needs_shebang && !code.starts_with(b"#!") {
            return Ok(false);
        }
        let runs = match (&cases, &rustc) {
            (Some(cases), _) => cases.accepts(code)?,
            (None, Some(rustc)) => rustc.build(code)?.is_ok(),
            (None, None) => syntax_error(code)?.is_none(),
        };
        let accepted = runs
            && judge.objection(code).is_none()
            && test.as_ref().map_or(Ok(true), |test| test.accepts(code))?;
        if accepted {
            offer(code);
        }
        Ok(accepted)
    };
    let answers = Memo::default();
    let accept = |code: &[u8]| answers.recall_or(code, || judge_anew(code));
    let unpacks = |packed: &Packed| {
        python.map_or(Ok(false), |python| {
            python.hands_to_exec(&packed.code, &packed.payload)
        })
    };

    // A long search climbs to its effort, so that there is a result to give on Ctrl-C.
    let mut best: Option<Polished> = None;
    let efforts = std::iter::successors(Some(args.search.effort), |effort| {
        (*effort > 1).then(|| effort.div_ceil(4))
    });
    for effort in efforts.collect::<Vec<_>>().into_iter().rev() {
        shrinker.options.effort = effort;
        let polished = shrinker.polish(path, source, &accept, &unpacks)?;
        best = best
            .into_iter()
            .chain(polished)
            .min_by_key(|polished| shrinker.size(polished.code()));
    }
    match (best, judge.objection(source)) {
        (Some(polished), _) => Ok(Minimised {
            polished,
            cases: cases.as_ref().map(|oracle| oracle.cases.len()),
        }),
        (None, Some(objection)) => bail!("{}: {objection}", path.display()),
        (None, None) => bail!(
            "{}: the original is not deterministic: it passed at first, and then failed",
            path.display()
        ),
    }
}

/// Builds the original. `None` for one that only the user's test can build.
fn compiler_for(args: &Min, judge: Judge, file: &SourceFile) -> Result<Option<Rustc>> {
    let (name, edition) = (file.path.display(), judge.rules.edition);
    let rustc = if args.library && args.cases.is_none() {
        judge.rustc()?.for_library()
    } else {
        judge.rustc()?
    };
    // Refuses nesting that is too deep before rustc spends its time on it.
    rust::check_limits(&file.code).map_err(|error| error.in_file(&file.path))?;
    let Err(message) = rustc.build(&file.code)? else {
        return Ok(Some(rustc));
    };
    let message = anyhow!(
        "{}",
        message.replace("--> main.rs:", &format!("--> {name}:"))
    );
    match rust::needs_other_files(&file.code, edition) {
        _ if args.test.is_some() && args.cases.is_none() => Ok(None),
        Some(reason) => Err(message).context(format!(
            "{name}: {reason}; give --test a command that builds and checks `{{}}`"
        )),
        None => Err(message).context(format!("{name} does not compile")),
    }
}

fn summarise(args: &Min, file: &SourceFile, polished: &Polished, cases: Option<usize>) {
    let name = file.path.display().to_string();
    if args.search.explain {
        output::say(explain::savings(&file.code, polished));
    }
    explain::remarks(&name, polished, &args.search);
    if args.bold
        && !polished
            .shrunk
            .savings
            .iter()
            .any(|(rewrite, _)| rewrite.bold)
    {
        output::say(format!("{name}: no bold rewrite was used"));
    }
    let verified = match cases {
        Some(count) => format!(", verified on {}", counted(count, "case")),
        None if is_verified(args) => ", verified".to_owned(),
        None => String::new(),
    };
    output::say(format!(
        "{name}: {} → {}{verified}",
        file.code.len(),
        explain::sizes(polished.code())
    ));
}
