//! `golf gen`.

use std::path::PathBuf;
use std::sync::atomic::AtomicUsize;

use anyhow::{Result, bail, ensure};
use rayon::prelude::*;

use super::args::Generate;
use super::progress::Progress;
use super::{Status, explain, output};
use crate::hole::{Case, Hole, Project, SourceFile, Suite};
use crate::judge::{Judge, Verdict};
use crate::report::{describe_failure, render_table};
use crate::search::{Entrant, Memo, Shrinker, Standings, Target, Tournament, Winner};
use crate::shrink::Options;
use crate::source::{Lang, decode_text};
use crate::template::Template;
use crate::text::{counted, visible};
use crate::toolchain::Toolchains;

/// How many fresh cases, which the search never saw, a winner must pass.
const UNSEEN_CASES: usize = 30;
/// Far from the seeds that `check --fresh` starts with.
const FIRST_UNSEEN_SEED: u64 = 1_000_000;
/// Each winner that fails late adds its case to the suite, and the search runs again.
const ROUNDS: usize = 20;

pub fn run(args: &Generate, toolchains: &Toolchains) -> Result<Status> {
    let project = Project::find()?;
    let holes = match args.shard {
        Some(shard) => project.holes(args.hole.as_slice(), Some(shard))?,
        None => vec![project.hole_or_default(args.hole.as_deref())?],
    };
    let mut status = Status::Good;
    for mut hole in holes {
        if args.hole.is_none() && project.names().all(|name| name != hole.name) {
            output::warn("no hole was named, so this is the built-in 2048");
        }
        args.running.adjust(&mut hole.manifest.rules);
        let templates = hole.templates()?;
        for lang in languages(args, &hole, &templates)? {
            let templates: Vec<&SourceFile> =
                templates.iter().filter(|file| file.lang == lang).collect();
            let job = Job {
                args,
                suite: Suite {
                    hole: &hole,
                    toolchains,
                },
                lang,
            };
            status = status.max(
                job.run(&templates)
                    .unwrap_or_else(|error| output::report_error(&error)),
            );
        }
    }
    Ok(status)
}

/// A shard passes over holes with nothing to generate; a hole asked for by itself must have something.
fn languages(args: &Generate, hole: &Hole, templates: &[SourceFile]) -> Result<Vec<Lang>> {
    let has = |lang: &Lang| {
        args.lang.is_none_or(|wanted| wanted == *lang)
            && templates.iter().any(|file| file.lang == *lang)
    };
    let languages: Vec<Lang> = [Lang::Py, Lang::Rs].into_iter().filter(has).collect();
    let kind = args
        .lang
        .map_or(".py or .rs".to_owned(), |lang| format!(".{lang}"));
    ensure!(
        !languages.is_empty() || args.shard.is_some(),
        "hole `{}` has no {kind} file in its templates/ folder",
        hole.name
    );
    ensure!(
        languages.len() < 2 || args.write && args.output.is_none(),
        "hole `{}` has templates in two languages; choose with --lang py or --lang rs",
        hole.name
    );
    Ok(languages)
}

/// One hole in one language.
struct Job<'a> {
    args: &'a Generate,
    suite: Suite<'a>,
    lang: Lang,
}

impl Job<'_> {
    fn run(&self, templates: &[&SourceFile]) -> Result<Status> {
        let (args, Suite { hole, toolchains }) = (self.args, self.suite);
        let generated = args
            .write
            .then(|| hole.writable_folder())
            .transpose()?
            .map(|folder| folder.join(self.file_name()));
        let judge = Judge {
            rules: &hole.manifest.rules,
            toolchains,
            lang: self.lang,
            cold: args.running.cold,
        };
        let rustc = (self.lang == Lang::Rs).then(|| judge.rustc()).transpose()?;
        let target = match &rustc {
            Some(rustc) => Target::Rust(rustc.edition, Some(rustc)),
            None => Target::Python(
                hole.manifest
                    .python
                    .into_iter()
                    .fold(toolchains.python()?.version, Ord::min),
            ),
        };
        let mut cases = self.suite.cases(0, 1)?;
        let shrinker = self.shrinker(target, &judge, &cases);
        let entrants: Vec<Entrant> = templates
            .iter()
            .map(|file| entrant(file, &shrinker))
            .collect::<Result<_>>()?;
        output::warn_once_if_unconfined();

        let title = format!("{} {}", hole.name, self.lang);
        let variants = entrants
            .iter()
            .map(|entrant| entrant.variants_tried(&shrinker))
            .sum();
        let progress = Progress::start(&title, variants);
        let (verdicts, suspect) = (Memo::default(), AtomicUsize::new(0));
        for round in 0..ROUNDS {
            let screen = |code: &[u8]| {
                let verdict = verdicts.recall_or(code, || judge.screen(code, &cases, &suspect))?;
                if verdict == Verdict::Pass {
                    progress.offer(
                        shrinker.size(code),
                        self.emit_if_interrupted(code.to_vec(), generated.clone()),
                    );
                }
                Ok(verdict)
            };
            let tournament = Tournament {
                entrants: &entrants,
                shrinker: &shrinker,
                judge: &screen,
                tick: &|| progress.tick(),
            };
            let mut standings = tournament.heats()?;
            let winner = tournament.finals(&standings)?;
            if let Some(winner) = &winner {
                let unseen = if self.suite.makes_fresh_cases() {
                    UNSEEN_CASES
                } else {
                    0
                };
                let unseen = self
                    .suite
                    .fresh(unseen, FIRST_UNSEEN_SEED + (round * UNSEEN_CASES) as u64)?;
                // The search ran the suite warm, so one of its cases is left to run cold.
                let last_test = [&cases[..1], &unseen].concat();
                if let Some(failure) = judge.check(winner.polished.code(), &last_test)? {
                    progress.retract();
                    verdicts.forget(|verdict| verdict == Verdict::Pass);
                    verdicts.recall_or(winner.polished.code(), || Ok(failure.verdict))?;
                    cases.extend(failure.run.map(|run| run.case));
                    continue;
                }
            }
            if args.all {
                standings
                    .par_iter_mut()
                    .filter(|(_, trial)| trial.verdict.is_none())
                    .try_for_each(|(_, trial)| {
                        verdicts
                            .recall_or(&trial.code, || judge.screen(&trial.code, &cases, &suspect))
                            .map(|verdict| trial.verdict = Some(verdict))
                    })?;
            }
            drop(progress);
            if args.all {
                output::print_styled(&listing(&standings))?;
            }
            return match winner {
                Some(winner) => self.deliver(&title, &winner, standings.len(), generated),
                None => self.explain_defeat(&title, &standings, &judge, &cases),
            };
        }
        output::say(format!(
            "{title}: {ROUNDS} winners in a row failed fresh cases; add cases that tell the variants apart"
        ));
        Ok(Status::Failed)
    }

    fn file_name(&self) -> PathBuf {
        format!("solutions/generated.{}", self.lang).into()
    }

    fn shrinker<'t>(&self, target: Target<'t>, judge: &Judge, cases: &[Case]) -> Shrinker<'t> {
        let (search, name) = (&self.args.search, judge.rules.judge);
        let options = Options {
            effort: search.effort,
            score: search.score,
            entry_points: name.entry_points(),
            may_crash: name.ignores_exit_status(),
            verified: true,
            ..Options::default()
        };
        // A few fixed inputs cannot vouch for a bold rewrite, unless they are the only input there is.
        let bold = self.suite.makes_fresh_cases()
            || cases.iter().all(|case| case.input == Default::default());
        Shrinker {
            target,
            options,
            bold,
            packers: search.packers(judge),
        }
    }

    fn emit(&self) -> impl Fn(&[u8], Option<PathBuf>) -> Result<()> + Send + use<> {
        let (output, prints) = (self.args.output.clone(), !self.args.write && !self.args.all);
        move |code, generated| {
            generated.map_or(Ok(()), |path| output::emit_code(code, Some(&path)))?;
            if prints || output.is_some() {
                output::emit_code(code, output.as_deref())
            } else {
                Ok(())
            }
        }
    }

    /// An unfinished search does not replace a smaller solution.
    fn emit_if_interrupted(
        &self,
        code: Vec<u8>,
        generated: Option<PathBuf>,
    ) -> impl FnOnce() -> Result<()> + Send + use<> {
        let emit = self.emit();
        move || {
            emit(
                &code,
                generated.filter(|path| {
                    !path
                        .metadata()
                        .is_ok_and(|old| old.len() <= code.len() as u64)
                }),
            )
        }
    }

    fn deliver(
        &self,
        title: &str,
        winner: &Winner,
        variants: usize,
        generated: Option<PathBuf>,
    ) -> Result<Status> {
        let code = winner.polished.code();
        self.emit()(code, generated.clone())?;
        if self.args.search.explain {
            output::say(explain::choices(winner));
            output::say(explain::savings(
                winner.entrant.template.render(&winner.picks).as_bytes(),
                &winner.polished,
            ));
        }
        explain::remarks(title, &winner.polished, &self.args.search);
        let written = generated
            .map(|path| format!(", written to {}", path.display()))
            .unwrap_or_default();
        output::say(format!(
            "{title}: {}, verified, the best of {}{written}",
            explain::sizes(code),
            counted(variants, "variant")
        ));
        let Some(budget) = self
            .suite
            .hole
            .budget_for(&self.file_name(), self.lang)
            .filter(|&budget| code.len() > budget)
        else {
            return Ok(Status::Good);
        };
        output::say(format!("{title}: that is over the budget of {budget}"));
        // Budgets are set by the default search for bytes, which a quicker or another one need not reach.
        let search = &self.args.search;
        Ok(
            if self.args.write || search.effort > 0 && search.score == Default::default() {
                Status::Failed
            } else {
                Status::Good
            },
        )
    }

    fn explain_defeat(
        &self,
        title: &str,
        standings: &Standings,
        judge: &Judge,
        cases: &[Case],
    ) -> Result<Status> {
        output::say(format!(
            "{title}: no variant passes, of {} tried",
            standings.len()
        ));
        let Some((entrant, first)) = standings
            .iter()
            .find(|(entrant, trial)| trial.picks == entrant.template.first())
        else {
            bail!("nothing was tried")
        };
        if let Some(failure) = judge.check(&first.code, cases)? {
            let name = format!("the first variant of {}", entrant.path.display());
            output::say_styled(&describe_failure(
                &name,
                failure.verdict,
                &failure.detail(judge.rules, self.suite.hole.game()),
            ));
        }
        Ok(Status::Failed)
    }
}

/// Some variants may fail to parse, but a template in which none does has a mistake.
fn entrant(file: &SourceFile, shrinker: &Shrinker) -> Result<Entrant> {
    let template = decode_text(&file.code)
        .and_then(Template::parse)
        .map_err(|error| error.in_file(&file.path))?;
    let entrant = Entrant {
        path: file.path.clone(),
        template,
    };
    let template = &entrant.template;
    let sketch = |picks: &[usize]| shrinker.sketch(template.render(picks).as_bytes());
    if let Err(error) = sketch(&template.first()) {
        let error = template
            .locate(&template.first(), error)
            .in_file(&file.path);
        ensure!(
            template
                .variants()
                .take(entrant.variants_tried(shrinker))
                .any(|picks| sketch(&picks).is_ok()),
            error
        );
    }
    Ok(entrant)
}

fn listing(standings: &Standings) -> String {
    let row = |(entrant, trial): &(&Entrant, crate::search::Trial)| {
        let picks: Vec<String> = entrant
            .template
            .reached(&trial.picks)
            .iter()
            .map(|&choice| (trial.picks[choice] + 1).to_string())
            .collect();
        let verdict = trial
            .verdict
            .map(|verdict| verdict.to_string())
            .unwrap_or_default();
        vec![
            trial.size.to_string(),
            verdict,
            visible(crate::files::name_of(&entrant.path)),
            picks.join(" "),
        ]
    };
    render_table(
        &["size", "verdict", "template", "choices"].map(str::to_owned),
        &standings.iter().map(row).collect::<Vec<_>>(),
    )
}
