//! `golf gen`.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Result, ensure};

use super::args::Generate;
use super::progress::Progress;
use super::{Status, explain, output};
use crate::core::problem::{Best, ROUNDS};
use crate::core::search::{Standings, Winner};
use crate::core::source::{Lang, Score};
use crate::core::text::{counted, visible};
use crate::host::files;
use crate::host::generate::{Generation, Shelf, Stored};
use crate::host::hole::{Hole, Project, SourceFile, Suite};
use crate::host::judge::{Judge, Verdict};
use crate::host::minimise::Evidence;
use crate::host::report::{describe_failure, render_table};
use crate::host::toolchain::Toolchains;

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
    let languages: BTreeSet<Lang> = templates.iter().map(|file| file.lang).collect();
    let is_wanted = |lang: &Lang| args.lang.is_none_or(|wanted| wanted == *lang);
    let languages: Vec<Lang> = languages.into_iter().filter(is_wanted).collect();
    let kind = args
        .lang
        .map_or(".py or .rs".to_owned(), |lang| format!(".{lang}"));
    let flags: Vec<String> = languages.iter().map(|it| format!("--lang {it}")).collect();
    ensure!(
        !languages.is_empty() || args.shard.is_some(),
        "hole `{}` has no {kind} file in its templates/ folder",
        hole.name
    );
    ensure!(
        languages.len() < 2 || args.write && args.output.is_none(),
        "hole `{}` has templates in several languages; choose with {}",
        hole.name,
        flags.join(" or ")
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
        let folder = args.write.then(|| hole.writable_folder()).transpose()?;
        let judge = Judge {
            rules: &hole.manifest.rules,
            toolchains,
            lang: self.lang,
            cold: args.running.cold,
        };
        let (search, score) = (&args.search, self.score());
        let progress = Progress::start(&self.title(), 0);
        let generation = Generation::prepare(
            judge,
            self.suite,
            templates,
            search.request(score),
            &progress,
        )?;
        output::warn_once_if_unconfined();
        let shelf = folder.map(|folder| generation.shelf(hole, folder));
        let outlet = Outlet {
            shelf: shelf.transpose()?,
            file: args.output.clone(),
            prints: !args.write && !args.all && args.output.is_none(),
        };
        let rescue = outlet.clone();
        let is_live = search.search && args.output.as_deref().is_some_and(files::is_replaceable);
        progress.follow(
            score,
            Arc::new(move |best| rescue.emit_unfinished(best)),
            is_live,
        );

        let (standings, winner, evidence) = generation.run(&progress)?;
        let verdicts = args.all.then(|| generation.verdicts(&standings, &progress));
        drop(progress);
        if let Some(verdicts) = verdicts {
            output::print_styled(&listing(&standings, &verdicts?))?;
        }
        let Some(winner) = winner else {
            return self.explain_defeat(&standings, &generation);
        };
        let written = outlet.emit(winner.polished.code())?;
        self.summarise(&winner, standings.len(), evidence, &written);
        Ok(self.hold_to_budget(winner.polished.code()))
    }

    fn title(&self) -> String {
        format!("{} {}", self.suite.hole.name, self.lang)
    }

    fn score(&self) -> Score {
        self.args
            .search
            .score
            .unwrap_or(self.suite.hole.manifest.score)
    }

    fn budget(&self) -> Option<usize> {
        let file = PathBuf::from(format!("generated.{}", self.lang));
        self.suite.hole.budget_for(&file, self.lang)
    }

    fn summarise(&self, winner: &Winner, variants: usize, evidence: Evidence, written: &str) {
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
        output::say(format!(
            "{title}: {sizes}{}, the best of {variants}{written}",
            explain::evidence(&Evidence {
                tested: true,
                ..evidence
            })
        ));
    }

    fn hold_to_budget(&self, code: &[u8]) -> Status {
        let counted_by = self.suite.hole.manifest.score;
        let Some(budget) = self.budget().filter(|&budget| counted_by.of(code) > budget) else {
            return Status::Good;
        };
        output::say(format!(
            "{}: that is over the budget of {budget}",
            self.title()
        ));
        // A search that was cut short, or that counts something else, is not expected to reach it.
        let search = &self.args.search;
        let is_full_search = search.effort > 0 && self.score() == counted_by;
        if self.args.write || is_full_search {
            Status::Failed
        } else {
            Status::Good
        }
    }

    fn explain_defeat(&self, standings: &Standings, generation: &Generation) -> Result<Status> {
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
            && let Some(failure) = generation.failure_of(&first.code)?
        {
            let name = format!("the first variant of {}", entrant.path.display());
            let hole = self.suite.hole;
            let detail = failure.detail(&hole.manifest.rules, hole.game());
            output::say_styled(&describe_failure(&name, failure.verdict, &detail));
        }
        Ok(Status::Failed)
    }
}

/// Where the program goes.
#[derive(Clone)]
struct Outlet {
    shelf: Option<Shelf>,
    file: Option<PathBuf>,
    prints: bool,
}

impl Outlet {
    /// Returns what the summary says of the hole's solutions.
    fn emit(&self, code: &[u8]) -> Result<String> {
        if self.prints || self.file.is_some() {
            output::emit_code(code, self.file.as_deref())?;
        }
        let Some(shelf) = &self.shelf else {
            return Ok(String::new());
        };
        let written = format!(", written to {}", shelf.generated.display());
        Ok(match shelf.store(code)? {
            Stored::OverBudget => ", not written".to_owned(),
            Stored::Written => written,
            Stored::Displaced(best) => format!(
                "{written}; the solution there was shorter, and the shortest is kept as {}",
                best.display()
            ),
        })
    }

    /// An interrupted search stores only what is confirmed, and better than what is there.
    fn emit_unfinished(&self, best: &Best) -> Result<()> {
        let mut outlet = self.clone();
        (outlet.shelf).take_if(|shelf| !best.is_confirmed || !shelf.is_bettered_by(&best.code));
        outlet.emit(&best.code).map(drop)
    }
}

fn listing(standings: &Standings, verdicts: &[Verdict]) -> String {
    let rows = standings.iter().zip(verdicts);
    let rows = rows.map(|((entrant, trial), verdict)| {
        let picks: Vec<String> = entrant
            .template
            .reached(&trial.picks)
            .iter()
            .map(|&choice| (trial.picks[choice] + 1).to_string())
            .collect();
        vec![
            trial.size.to_string(),
            verdict.to_string(),
            visible(files::name_of(&entrant.path)),
            picks.join(" "),
        ]
    });
    render_table(
        &["size", "verdict", "template", "choices"].map(str::to_owned),
        &rows.collect::<Vec<_>>(),
    )
}
