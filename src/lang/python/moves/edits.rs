//! Turns the difference between two trees into edits of the first one's source.

use std::cell::Cell;
use std::ops::Range;

use rustc_hash::FxHashMap;

use super::places::{Parts, Place, Places, parts_of_expr, parts_of_stmt};
use crate::lang::python::Version;
use crate::lang::python::syntax::ast::{
    Block, CompKind, Expr, Fit, Slot, Stmt, StmtKind, intern, walk_stmts, walk_stmts_mut,
};
use crate::lang::python::syntax::print::{Style, is_word_byte, print, print_in_slot};

pub type Edits = Vec<(Range<usize>, String)>;

pub struct Editor<'a> {
    source: &'a str,
    places: Places,
    /// The shortest text that the source has for each expression, by the printer's spelling.
    spellings: FxHashMap<String, &'a str>,
    version: Version,
    style: Style,
    /// What the source adds for each level of indentation.
    indent: &'a str,
    /// How many levels of the tree an edit may lie below the module, and how many one did.
    limit: Cell<usize>,
    reached: Cell<usize>,
}

impl<'a> Editor<'a> {
    pub fn new(
        source: &'a str,
        module: &[Stmt],
        version: Version,
        spaced_numbers: bool,
    ) -> Option<Self> {
        let places = Places::of(source)?;
        let mut after_headers = source
            .match_indices(":\n")
            .map(|(at, _)| indentation(&source[at + 2..]));
        let mut editor = Self {
            source,
            spellings: FxHashMap::default(),
            places,
            version,
            style: Style {
                double_quotes: source.matches('"').count() > source.matches('\'').count(),
                tabs: true,
                spaced_numbers,
                ..Style::default()
            },
            indent: after_headers
                .find(|indent| !indent.is_empty())
                .unwrap_or(" "),
            limit: Cell::new(0),
            reached: Cell::new(0),
        };
        let mut spellings = FxHashMap::default();
        walk_stmts(module, &mut |stmt| {
            if let Some(place) = editor.places.statement(stmt) {
                editor.note_spellings(&parts_of_stmt(stmt), place, &mut spellings);
            }
        });
        spellings.retain(|printed: &String, text| printed != text);
        editor.spellings = spellings;
        Some(editor)
    }

    /// The smallest edits that `spell` the new tree. Those that fail are tried again a level up.
    pub fn edits(
        &self,
        old: &[Stmt],
        new: &[Stmt],
        spell: impl Fn(&Edits) -> bool,
    ) -> Option<Edits> {
        self.limit.set(usize::MAX);
        loop {
            self.reached.set(0);
            let mut edits = self.block(old, new, 0)?;
            edits.sort_by_key(|edit| (edit.0.start, edit.0.end));
            if edits.is_sorted_by(|first, second| first.0.end <= second.0.start) && spell(&edits) {
                return Some(edits);
            }
            self.limit.set(self.reached.get().checked_sub(1)?);
        }
    }

    /// For each statement and header that the printer spells shorter, that spelling.
    pub fn layouts(&self, block: &[Stmt], found: &mut Vec<Edits>) {
        for stmt in block {
            let (count, Some(place)) = (found.len(), self.places.statement(stmt)) else {
                continue;
            };
            let shorter =
                |edit: (Range<usize>, String)| (edit.1.len() < edit.0.len()).then(|| vec![edit]);
            if stmt.is_compound() {
                let parts = parts_of_stmt(stmt);
                for (&(part, slot), place) in parts
                    .iter()
                    .zip(place.parts(parts.len()).unwrap_or_default())
                {
                    found.extend(shorter(self.replaced(part, part, slot, place, true)));
                }
                stmt.blocks(&mut |inner| self.layouts(inner, found));
            }
            if found.len() == count {
                let text = self.lines(std::slice::from_ref(stmt), place.range.clone());
                found.extend(shorter((place.range.clone(), text)));
            }
        }
    }

    fn descend(&self, level: usize) -> Option<usize> {
        (level < self.limit.get()).then(|| {
            self.reached.set(self.reached.get().max(level + 1));
            level + 1
        })
    }

    fn block(&self, old: &[Stmt], new: &[Stmt], level: usize) -> Option<Edits> {
        let is_simple = |block: &[Stmt]| !block.iter().any(Stmt::is_compound);
        if old == new {
            return Some(vec![]);
        }
        let whole = self.range(old)?;
        let before = self.source[..whole.start].trim_end();
        let is_inner = level > 0 && before.ends_with(':');
        let is_tight = new.len() == 1 || self.indent == " ";
        if level > 0 && (new.is_empty() || is_tight && is_simple(new) && !is_simple(old)) {
            // It now fits on its header's line, unless that is an `elif` which would need `else`.
            return is_inner.then(|| {
                vec![(
                    before.len()..whole.end,
                    self.run(new, before.len()..whole.end),
                )]
            });
        }
        // Statements that keep their place in the source anchor the runs that have changed.
        let (mut edits, mut old_start, mut new_start) = (Vec::new(), 0, 0);
        for (index, stmt) in old.iter().enumerate() {
            let is_same = |other: &Stmt| other.at == stmt.at && is_same_statement(stmt, other);
            let Some(skipped) = new[new_start..].iter().position(is_same) else {
                continue;
            };
            if let Some(inner) = self.statement(stmt, &new[new_start + skipped], level) {
                edits.extend(self.changed(old, old_start..index, &new[new_start..][..skipped])?);
                edits.extend(inner);
                (old_start, new_start) = (index + 1, new_start + skipped + 1);
            }
        }
        edits.extend(self.changed(old, old_start..old.len(), &new[new_start..])?);
        Some(edits)
    }

    /// Puts `new` for a run of `block`.
    fn changed(&self, block: &[Stmt], run: Range<usize>, new: &[Stmt]) -> Option<Edits> {
        if run.is_empty() && new.is_empty() {
            return Some(vec![]);
        }
        if run.is_empty() {
            let near = self.range(&block[run.start.min(block.len() - 1)..][..1])?;
            let gap = if self.starts_line(near.start) {
                format!("\n{}", self.margin(near.start))
            } else {
                ";".to_owned()
            };
            let text = self.run(new, near.start..near.start);
            return Some(vec![if run.start < block.len() {
                (near.start..near.start, text + &gap)
            } else {
                (near.end..near.end, gap + &text)
            }]);
        }
        let Range { mut start, mut end } = self.range(&block[run.clone()])?;
        if !new.is_empty() {
            return Some(vec![(start..end, self.run(new, start..end))]);
        }
        let is_separator = |letter: char| letter.is_whitespace() || letter == ';';
        let before = &self.source[..start];
        if run.start > 0 && (run.end == block.len() || before.trim_end_matches(' ').ends_with(';'))
        {
            start = before.trim_end_matches(is_separator).len();
        } else {
            end = self.source.len() - self.source[end..].trim_start_matches(is_separator).len();
        }
        Some(vec![(start..end, String::new())])
    }

    /// Edits within a statement that keeps its shape.
    fn statement(&self, old: &Stmt, new: &Stmt, level: usize) -> Option<Edits> {
        if old == new {
            return Some(vec![]);
        }
        let (level, place) = (self.descend(level)?, self.places.statement(old)?);
        let mut edits = self.parts(&parts_of_stmt(old), &parts_of_stmt(new), place, level)?;
        for (old, new) in blocks(old).into_iter().zip(blocks(new)) {
            edits.extend(self.block(old, new, level)?);
        }
        Some(edits)
    }

    fn parts(&self, old: &Parts, new: &Parts, place: &Place, level: usize) -> Option<Edits> {
        let mut edits = Vec::new();
        for (index, (&(before, slot), &(after, _))) in old.iter().zip(new).enumerate() {
            if before != after {
                edits.extend(self.expr(
                    before,
                    after,
                    slot,
                    &place.parts(old.len())?[index],
                    level,
                ));
            }
        }
        Some(edits)
    }

    fn expr(&self, old: &Expr, new: &Expr, slot: Slot, place: &Place, level: usize) -> Edits {
        let inner = || {
            let (before, after) = (parts_of_expr(old, slot), parts_of_expr(new, slot));
            let changes = before
                .iter()
                .zip(&after)
                .filter(|(old, new)| old.0 != new.0);
            let is_operator = matches!(
                old,
                Expr::Binary(..) | Expr::Compare(..) | Expr::Subscript(..)
            );
            if is_quoted(old) || is_operator && changes.count() > 1 || hollow(old) != hollow(new) {
                return None;
            }
            self.parts(&before, &after, place, self.descend(level)?)
        };
        inner().unwrap_or_else(|| vec![self.replaced(old, new, slot, place, false)])
    }

    /// Puts `new` for `old`, with the brackets and spaces that only `old` needed.
    fn replaced(
        &self,
        old: &Expr,
        new: &Expr,
        slot: Slot,
        place: &Place,
        anew: bool,
    ) -> (Range<usize>, String) {
        let Range { mut start, mut end } = place.range;
        let (before, after) = (
            self.source[..start].trim_end(),
            self.source[end..].trim_start(),
        );
        let owns_brackets = matches!(old, Expr::Tuple(_))
            || matches!(old, Expr::Comp(comp) if comp.kind == CompKind::Generator);
        if (anew || slot.fit.needs_brackets(old) && !owns_brackets)
            && before.ends_with('(')
            && after.starts_with(')')
        {
            (start, end) = (before.len() - 1, self.source.len() - after.len() + 1);
        }
        let mut new = new.clone();
        if !anew {
            self.respell(&mut new, slot);
        }
        let printed = print_in_slot(&new, slot, self.version, self.style);
        let mut text = printed.trim_matches(' ').to_owned();
        let (before, after) = (
            self.source[..start].trim_end_matches(' '),
            self.source[end..].trim_start_matches(' '),
        );
        if slot.after_keyword && before.bytes().next_back().is_some_and(is_word_byte) {
            match (printed.starts_with(' '), before.len() < start) {
                (true, false) => text.insert(0, ' '),
                (false, _) => start = before.len(),
                _ => {}
            }
        }
        if slot.before_keyword.is_some() && after.bytes().next().is_some_and(is_word_byte) {
            let word = self.source.len() - after.len();
            match (printed.ends_with(' '), end < word) {
                (true, false) => text.push(' '),
                (false, _) => end = word,
                _ => {}
            }
        }
        (start..end, text)
    }

    fn note_spellings(&self, parts: &Parts, whole: &Place, found: &mut FxHashMap<String, &'a str>) {
        for (&(part, slot), place) in parts
            .iter()
            .zip(whole.parts(parts.len()).unwrap_or_default())
        {
            let text = &self.source[place.range.clone()];
            // These have their brackets in their text, or can't stand alone.
            let is_loose =
                matches!(part, Expr::Starred(_) | Expr::Slice(_)) || Fit::TEST.needs_brackets(part);
            if !is_loose && !text.contains('\n') {
                let known = found.entry(self.bare(part)).or_insert(text);
                *known = std::cmp::min_by_key(*known, text, |it| it.len());
            }
            if !is_quoted(part) {
                self.note_spellings(&parts_of_expr(part, slot), place, found);
            }
        }
    }

    fn bare(&self, expr: &Expr) -> String {
        print_in_slot(expr, Slot::VALUE, self.version, self.style)
    }

    /// Puts the source's text, disguised as a name, for each part that it spells.
    fn respell(&self, expr: &mut Expr, slot: Slot) {
        if self.spellings.is_empty() {
            return;
        }
        match self.spellings.get(&self.bare(expr)) {
            Some(text) if slot.fit.needs_brackets(expr) => {
                *expr = Expr::builtin(intern(&format!("({text})")))
            }
            Some(text) => *expr = Expr::builtin(intern(text)),
            None if is_quoted(expr) => {}
            None => expr.children_mut(slot, &mut |part, slot| self.respell(part, slot)),
        }
    }

    /// The text of `new` at `range`, with its expressions as the source has them.
    fn run(&self, new: &[Stmt], range: Range<usize>) -> String {
        let mut new = new.to_vec();
        walk_stmts_mut(&mut new, &mut |stmt| {
            stmt.exprs_mut(&mut |expr, slot| self.respell(expr, slot))
        });
        self.lines(&new, range)
    }

    /// Statements that stand at `range`, indented as the source is.
    fn lines(&self, new: &[Stmt], range: Range<usize>) -> String {
        let (margin, old) = (self.margin(range.start), &self.source[range.clone()]);
        let semicolons = !margin.is_empty() || !self.starts_line(range.start) || old.contains(';');
        let printed = print(
            new,
            self.version,
            Style {
                semicolons,
                ..self.style
            },
        );
        let mut lines = printed.split('\n');
        let first = lines
            .next()
            .filter(|first| !first.is_empty())
            .unwrap_or("0");
        let continues = old.starts_with("elif")
            && matches!(
                new,
                [Stmt {
                    kind: StmtKind::If(..),
                    ..
                }]
            );
        lines.fold(
            if continues {
                format!("el{first}")
            } else {
                first.to_owned()
            },
            |text, line| {
                let code = line.trim_start_matches('\t');
                format!(
                    "{text}\n{margin}{}{code}",
                    self.indent.repeat(line.len() - code.len())
                )
            },
        )
    }

    fn starts_line(&self, offset: usize) -> bool {
        let before = self.source[..offset].trim_end_matches([' ', '\t']);
        before.is_empty() || before.ends_with('\n')
    }

    /// The indentation of the line that holds `offset`.
    fn margin(&self, offset: usize) -> &'a str {
        indentation(&self.source[self.source[..offset].rfind('\n').map_or(0, |at| at + 1)..])
    }

    fn range(&self, run: &[Stmt]) -> Option<Range<usize>> {
        let [first, last] = [run.first()?, run.last()?].map(|it| self.places.statement(it));
        Some(first?.range.start..last?.range.end)
    }
}

fn indentation(line: &str) -> &str {
    &line[..line.len() - line.trim_start_matches([' ', '\t']).len()]
}

/// Its parts stand inside a string, where their spelling depends on its quotes.
fn is_quoted(expr: &Expr) -> bool {
    matches!(
        expr,
        Expr::FString(_) | Expr::Template(..) | Expr::Code { .. }
    )
}

fn hollow(expr: &Expr) -> Expr {
    let mut shell = expr.clone();
    shell.children_mut(Slot::VALUE, &mut |part, _| *part = Expr::None);
    shell
}

fn blocks(stmt: &Stmt) -> Vec<&Block> {
    let mut blocks = Vec::new();
    stmt.blocks(&mut |block| blocks.push(block));
    blocks
}

/// They differ at most in their expressions and in what their blocks hold.
fn is_same_statement(old: &Stmt, new: &Stmt) -> bool {
    let shell = |stmt: &Stmt| {
        let mut shell = stmt.clone();
        shell.exprs_mut(&mut |part, _| *part = Expr::None);
        shell.blocks_mut(&mut Vec::clear);
        shell
    };
    old == new || shell(old) == shell(new)
}
