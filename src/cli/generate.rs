//! `golf gen`.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use rayon::prelude::*;

use super::args::Generate;
use super::progress::Progress;
use super::{Status, explain, output};
use crate::core::search::{
    Entrant, Examiner, Shrinker, Standings, Target, Tournament, Trial, Winner,
};
use crate::core::shrink::Options;
use crate::core::source::{Lang, Score, decode_text};
use crate::core::template::Template;
use crate::core::text::{counted, visible};
use crate::host::files;
use crate::host::hole::{Hole, Project, SourceFile, Suite};
use crate::host::judge::{Judge, Verdict};
use crate::host::report::{describe_failure, render_table};
use crate::host::toolchain::Toolchains;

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
            ensure!(
                !args.write,
                "name the hole to write (there {})",
                project.summary()
            );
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
        let outlet = Outlet {
            generated: if args.write {
                Some(hole.writable_folder()?.join(self.file_name()))
            } else {
                None
            },
            file: args.output.clone(),
            prints: !args.write && !args.all && args.output.is_none(),
        };
        let judge = Judge {
            rules: &hole.manifest.rules,
            toolchains,
            lang: self.lang,
            cold: args.running.cold,
        };
        let rustc = (self.lang == Lang::Rs).then(|| judge.rustc()).transpose()?;
        let target = match (&rustc, hole.manifest.python) {
            (Some(rustc), _) => Target::Rust(rustc.edition, Some(rustc)),
            (None, Some(newest)) => Target::Python(toolchains.python()?.version.min(newest)),
            (None, None) => Target::Python(toolchains.python()?.version),
        };
        let mut examiner = Examiner::new(judge, self.suite)?;
        let shrinker = self.shrinker(target, &examiner);
        let entrants: Vec<Entrant> = templates
            .iter()
            .map(|file| entrant(file, &shrinker))
            .collect::<Result<_>>()?;
        output::warn_once_if_unconfined();

        let (standings, winner) = self.search(&entrants, &shrinker, &mut examiner, &outlet)?;
        if args.all {
            output::print_styled(&listing(&standings))?;
        }
        let Some(winner) = winner else {
            return self.explain_defeat(&standings, &examiner);
        };
        outlet.emit(winner.polished.code())?;
        self.summarise(&winner, standings.len(), &outlet);
        Ok(self.hold_to_budget(winner.polished.code()))
    }

    fn search<'e>(
        &self,
        entrants: &'e [Entrant],
        shrinker: &Shrinker,
        examiner: &mut Examiner,
        outlet: &Outlet,
    ) -> Result<(Standings<'e>, Option<Winner<'e>>)> {
        let variants = entrants
            .iter()
            .map(|entrant| entrant.variants_tried(shrinker))
            .sum();
        let (mut standings, mut winner) = (Standings::new(), None);
        for _ in 0..ROUNDS {
            let progress = Progress::start(&self.title(), variants);
            let judge = |code: &[u8]| {
                let verdict = examiner.screen(code)?;
                if verdict == Verdict::Pass {
                    let (outlet, code) = (outlet.clone(), code.to_vec());
                    progress.offer(shrinker.size(&code), move || outlet.emit_unfinished(&code));
                }
                Ok(verdict)
            };
            let tournament = Tournament {
                entrants,
                shrinker,
                judge: &judge,
                tick: &|| progress.tick(),
            };
            standings = tournament.heats()?;
            let Some(finalist) = tournament.finals(&standings)? else {
                break;
            };
            if examiner.confirms(finalist.polished.code())? {
                winner = Some(finalist);
                break;
            }
        }
        if self.args.all {
            let _progress = Progress::start("judging the rest", 1);
            let judge = |(_, trial): &mut (_, Trial)| {
                examiner
                    .screen(&trial.code)
                    .map(|verdict| trial.verdict = Some(verdict))
            };
            standings.par_iter_mut().try_for_each(judge)?;
        }
        Ok((standings, winner))
    }

    fn title(&self) -> String {
        format!("{} {}", self.suite.hole.name, self.lang)
    }

    fn file_name(&self) -> PathBuf {
        format!("solutions/generated.{}", self.lang).into()
    }

    fn shrinker<'t>(&self, target: Target<'t>, examiner: &Examiner) -> Shrinker<'t> {
        let (search, judge) = (&self.args.search, examiner.judge.rules.judge);
        let options = Options {
            effort: search.effort,
            score: search.score,
            library: false,
            entry_points: judge.entry_points(),
            may_crash: judge.ignores_exit_status(),
            verified: true,
            unexplained: !self.args.search.explain,
            ..Options::default()
        };
        Shrinker {
            target,
            options,
            bold: examiner.can_vouch_for_bold(),
            packers: search.packers(&examiner.judge),
        }
    }

    fn summarise(&self, winner: &Winner, variants: usize, outlet: &Outlet) {
        let (title, polished) = (self.title(), &winner.polished);
        if self.args.search.explain {
            output::say(explain::choices(winner));
            output::say(explain::savings(
                winner.entrant.template.render(&winner.picks).as_bytes(),
                polished,
            ));
        }
        explain::remarks(&title, polished, &self.args.search);
        let (sizes, variants) = (
            explain::sizes(polished.code()),
            counted(variants, "variant"),
        );
        let written = outlet
            .generated
            .as_ref()
            .map(|path| format!(", written to {}", path.display()));
        output::say(format!(
            "{title}: {sizes}, verified, the best of {variants}{}",
            written.unwrap_or_default()
        ));
    }

    fn hold_to_budget(&self, code: &[u8]) -> Status {
        let budget = self.suite.hole.budget_for(&self.file_name(), self.lang);
        let Some(budget) = budget.filter(|&budget| code.len() > budget) else {
            return Status::Good;
        };
        output::say(format!(
            "{}: that is over the budget of {budget}",
            self.title()
        ));
        // A search that was cut short, or that counts characters, is not expected to reach it.
        let search = &self.args.search;
        let is_full_search = search.effort > 0 && search.score == Score::Bytes;
        if self.args.write || is_full_search {
            Status::Failed
        } else {
            Status::Good
        }
    }

    fn explain_defeat(
        &self,
        standings: &Standings,
        Examiner { judge, cases, .. }: &Examiner,
    ) -> Result<Status> {
        let title = self.title();
        if standings.iter().any(|(_, trial)| trial.passed()) {
            output::say(format!(
                "{title}: {ROUNDS} winners in a row failed fresh cases; add cases that tell the variants apart"
            ));
            return Ok(Status::Failed);
        }
        output::say(format!(
            "{title}: no variant passes, of {} tried",
            standings.len()
        ));
        let first = standings
            .iter()
            .find(|(entrant, trial)| trial.picks == entrant.template.first());
        if let Some((entrant, first)) = first
            && let Some(failure) = judge.check(&first.code, cases)?
        {
            let name = format!("the first variant of {}", entrant.path.display());
            let detail = failure.detail(judge.rules, self.suite.hole.game());
            output::say_styled(&describe_failure(&name, failure.verdict, &detail));
        }
        Ok(Status::Failed)
    }
}

/// Where the program goes.
#[derive(Clone)]
struct Outlet {
    generated: Option<PathBuf>,
    file: Option<PathBuf>,
    prints: bool,
}

impl Outlet {
    fn emit(&self, code: &[u8]) -> Result<()> {
        self.generated
            .iter()
            .chain(&self.file)
            .try_for_each(|path| files::write(path, code))?;
        if self.prints {
            output::emit_code(code, None)
        } else {
            Ok(())
        }
    }

    /// An interrupted search does not replace a solution that is as small.
    fn emit_unfinished(mut self, code: &[u8]) -> Result<()> {
        self.generated.take_if(|path| {
            path.metadata()
                .is_ok_and(|old| old.len() <= code.len() as u64)
        });
        self.emit(code)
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
    let row = |(entrant, trial): &(&Entrant, Trial)| {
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
            visible(files::name_of(&entrant.path)),
            picks.join(" "),
        ]
    };
    render_table(
        &["size", "verdict", "template", "choices"].map(str::to_owned),
        &standings.iter().map(row).collect::<Vec<_>>(),
    )
}
