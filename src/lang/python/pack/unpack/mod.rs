//! Turns a packed program back into readable source. Nothing is run: a small evaluator works out
//! what each top-level `exec` is given, and that code takes the call's place.

mod repeats;
mod scaffold;
#[cfg(test)]
mod tests;

use crate::core::source::SourceError;
use crate::lang::python::Version;
use crate::lang::python::evaluator::{Evaluator, Kind, MAX_SIZE, Outcome, Stuck, Value};
use crate::lang::python::syntax::ast::{Block, Expr, Stmt, StmtKind, walk_stmts};
use crate::lang::python::syntax::{parse, print};
use scaffold::{Names, Step, is_dynamic, reads_and_binds, without_scaffold};

/// Input may be as new as this. Output is spelt for the oldest version that can spell it.
const NEWEST: Version = Version(14);
const OLDEST: Version = Version(8);
const MAX_LAYERS: usize = 64;

/// `brackets` adds those that make precedence plain.
pub fn unpack(source: &[u8], brackets: bool) -> Result<String, SourceError> {
    let text = parse::decode(source, None)?.text;
    // What is unpacked can be far deeper than the stub.
    parse::with_stack(text.len().max(1 << 16), || {
        let mut unpacker = Unpacker {
            evaluator: Evaluator::new(),
            steps: Vec::new(),
            unstable: Names::new(),
            seen: text.to_string(),
        };
        for stmt in parse::parse(&text, NEWEST)? {
            let at = stmt.at as usize;
            unpacker.take(stmt, 0).map_err(|cause| {
                SourceError::at(text.as_bytes(), at, format!("cannot unpack this: {cause}"))
            })?;
        }
        let shebang = text
            .split_inclusive('\n')
            .next()
            .filter(|line| line.starts_with("#!") && line.ends_with('\n'));
        let style = print::Style {
            readable: true,
            brackets,
            ..print::Style::default()
        };
        Ok(shebang.unwrap_or_default().to_owned()
            + &print::print(&without_scaffold(unpacker.steps), OLDEST, style))
    })
}

struct Unpacker {
    evaluator: Evaluator,
    steps: Vec<Step>,
    /// Globals that a function can change behind the evaluator's back.
    unstable: Names,
    /// The text of every layer so far, whose names a loop's counter must not take.
    seen: String,
}

impl Unpacker {
    fn take(&mut self, stmt: Stmt, layer: usize) -> Result<(), String> {
        self.evaluator.budget.start_statement();
        let Some(argument) = self.exec_argument(&stmt) else {
            let outcome = self.evaluator.run(&stmt);
            self.keep(stmt, outcome);
            return Ok(());
        };
        let code = match self.as_loops(&stmt, argument, layer) {
            Some(loops) => Ok(loops),
            None => (self.evaluator.value(argument)).and_then(|code| self.parsed(&code)),
        };
        let code = match code {
            Ok(_) if layer == MAX_LAYERS => {
                return Err(format!("it is packed more than {MAX_LAYERS} times over"));
            }
            Ok(code) => code,
            Err(Stuck::Broken(cause)) => return Err(cause),
            Err(Stuck::TooBig) => {
                return Err(format!(
                    "it decodes to more than {} MiB, or takes too much work",
                    MAX_SIZE >> 20
                ));
            }
            Err(Stuck::Unknown)
                if argument.any(&mut |expr| {
                    matches!(expr, Expr::Attribute(_, "decompress" | "loads"))
                }) =>
            {
                return Err(
                    "its decoder is not one that can be followed without running it".into(),
                );
            }
            Err(Stuck::Unknown) => {
                self.keep(stmt, Err(Stuck::Unknown));
                return Ok(());
            }
        };
        let changes = Some(std::mem::take(&mut self.evaluator.changes));
        self.steps.push(Step {
            stmt,
            changes,
            is_unpacked: true,
        });
        code.into_iter()
            .try_for_each(|stmt| self.take(stmt, layer + 1))
    }

    fn exec_argument<'a>(&mut self, stmt: &'a Stmt) -> Option<&'a Expr> {
        let StmtKind::Expr(call) = &stmt.kind else {
            return None;
        };
        let (callee @ Expr::Name(_), [argument]) = call.as_call()? else {
            return None;
        };
        matches!(self.evaluator.value(callee), Ok(Value::Known(name)) if &*name == "exec")
            .then_some(argument)
    }

    fn parsed(&mut self, code: &Value) -> Outcome<Block> {
        let broken = |error| Stuck::Broken(format!("in the unpacked code, at {error}"));
        self.evaluator.budget.spend(code.size()? * 4)?;
        let text = match code {
            Value::Text(Kind::Bytes, _) => {
                parse::decode(&code.bytes()?, None).map_err(broken)?.text
            }
            _ => code.string()?.replace("\r\n", "\n").replace('\r', "\n"),
        };
        self.seen.extend(["\n", &text]);
        parse::parse(&text, NEWEST).map_err(broken)
    }

    /// Records a statement that stays. If it could not be followed, neither can what it may change.
    fn keep(&mut self, stmt: Stmt, outcome: Outcome<()>) {
        walk_stmts(std::slice::from_ref(&stmt), &mut |inner| {
            if let StmtKind::Global(names) = &inner.kind {
                self.unstable.extend(names.iter().map(|name| name.text));
            }
        });
        let changes = std::mem::take(&mut self.evaluator.changes);
        if let Err(stuck) = &outcome {
            self.forget(&stmt, stuck);
        }
        self.steps.push(Step {
            stmt,
            changes: outcome.ok().map(|()| changes),
            is_unpacked: false,
        });
    }

    fn forget(&mut self, stmt: &Stmt, stuck: &Stuck) {
        let (reads, binds) = reads_and_binds(stmt);
        let reaches_all = is_dynamic(&reads);
        for (name, value) in &mut self.evaluator.variables {
            if value.as_ref().is_ok_and(|value| {
                reaches_all || value.is_container() || self.unstable.contains(name)
            }) {
                *value = Err(Stuck::Unknown);
            }
        }
        self.evaluator
            .variables
            .extend(binds.into_iter().map(|name| (name, Err(stuck.clone()))));
    }
}
