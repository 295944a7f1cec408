//! Recognises code so ordinary that CPython need not be asked whether it compiles.
//!
//! Whatever CPython has rules for beyond its grammar is either checked here or not ordinary.

use rustc_hash::FxHashSet;

use super::analysis::trace::{Access, Occurrence, ScopeKind, Trace};
use super::syntax::ast::{Expr, Ident, Keyword, Param, Part, Slot, Stmt, StmtKind, Use};
use super::{Version, verify};

/// The versions whose compilers these rules were checked against.
const VERSIONS: std::ops::RangeInclusive<Version> = Version(9)..=Version(13);
/// Far within CPython's limits on its parser's and its compiler's recursion.
const MAX_DEPTH: usize = 60;
/// CPython takes 20, and uses one itself in a generator.
const MAX_BLOCKS: usize = 19;
/// A named handler under `finally` is this many blocks deep.
const BLOCKS_OF_TRY: usize = 3;
const MAX_TARGETS: usize = 255;

/// Whether CPython is sure to compile a freshly parsed module, of which `trace` is the trace.
pub fn is_ordinary(module: &[Stmt], trace: &Trace, version: Version) -> bool {
    let declared: FxHashSet<Ident> = (trace.occurrences.iter())
        .filter(|found| found.access.is_declaration())
        .map(|found| found.name.text)
        .collect();
    let place = Place {
        scope: ScopeKind::Module,
        is_async: false,
        depth: 0,
        blocks: 0,
        declared: &declared,
    };
    VERSIONS.contains(&version)
        && place.block(after_future(module))
        && has_ordinary_names(trace, &declared)
}

/// What follows a leading `from __future__ import annotations`.
fn after_future(module: &[Stmt]) -> &[Stmt] {
    let is_docstring = |stmt: &Stmt| matches!(stmt.kind, StmtKind::Expr(Expr::Str(_)));
    let start = usize::from(module.first().is_some_and(is_docstring));
    match module.get(start).map(|stmt| &stmt.kind) {
        Some(StmtKind::ImportFrom("__future__", aliases))
            if aliases.iter().all(|alias| alias.path == "annotations") =>
        {
            &module[start + 1..]
        }
        _ => module,
    }
}

#[derive(Clone, Copy)]
struct Place<'a> {
    scope: ScopeKind,
    /// Directly in an `async def`.
    is_async: bool,
    depth: usize,
    blocks: usize,
    /// The names in any `global` or `nonlocal` of the module.
    declared: &'a FxHashSet<Ident>,
}

impl Place<'_> {
    fn deeper(mut self) -> Self {
        self.depth += 1;
        self
    }

    fn enter(&mut self, scope: ScopeKind, is_async: bool) {
        (self.scope, self.is_async, self.blocks) = (scope, is_async, 0);
    }

    fn block(self, block: &[Stmt]) -> bool {
        self.depth <= MAX_DEPTH
            && self.blocks <= MAX_BLOCKS
            && block.iter().all(|stmt| self.stmt(stmt))
    }

    fn stmt(self, stmt: &Stmt) -> bool {
        let mut inner = self.deeper();
        let mut ordinary = match &stmt.kind {
            StmtKind::Match(..)
            | StmtKind::TypeAlias(..)
            | StmtKind::ImportFrom("__future__", _)
            | StmtKind::ImportStar("__future__") => false,
            StmtKind::ImportStar(_) => self.scope == ScopeKind::Module,
            StmtKind::AnnAssign(Expr::Name(name), ..) => !self.declared.contains(name.text),
            StmtKind::While(..) => {
                inner.blocks += 1;
                true
            }
            StmtKind::For(each) => {
                inner.blocks += 1;
                self.is_async || !each.is_async
            }
            StmtKind::With(with) => {
                inner.blocks += with.items.len();
                self.is_async || !with.is_async
            }
            StmtKind::Try(attempt) => {
                inner.blocks += BLOCKS_OF_TRY;
                let mut before_last = attempt.handlers.iter().rev().skip(1);
                !attempt.is_star && before_last.all(|handler| handler.class.is_some())
            }
            StmtKind::Def(def) => {
                inner.enter(ScopeKind::Function, def.is_async);
                def.type_params.is_empty() && are_unmangled(&def.params)
            }
            StmtKind::Class(class) => {
                inner.enter(ScopeKind::Class, false);
                class.type_params.is_empty() && are_distinct(&class.keywords)
            }
            _ => true,
        };
        stmt.exprs(&mut |expr, slot| {
            ordinary = ordinary && !expr.is_starred() && self.expr(expr, slot);
        });
        stmt.blocks(&mut |block| ordinary = ordinary && inner.block(block));
        ordinary
    }

    fn expr(self, expr: &Expr, slot: Slot) -> bool {
        let mut inner = self.deeper();
        let is_annotation = slot.usage == Use::Fixed;
        let mut ordinary = match expr {
            _ if self.depth > MAX_DEPTH => false,
            Expr::Await(_) => self.is_async && !is_annotation,
            Expr::Yield(_) | Expr::YieldFrom(_) => {
                self.scope == ScopeKind::Function && !self.is_async && !is_annotation
            }
            Expr::Walrus(..) => self.scope != ScopeKind::Comprehension && !is_annotation,
            Expr::Starred(_) => slot.usage != Use::Delete,
            Expr::Attribute(_, name) => is_plain(name),
            Expr::Lambda(params, _) => {
                inner.is_async = false;
                are_unmangled(params)
            }
            Expr::Call(_, _, keywords) => are_distinct(keywords),
            Expr::FString(parts) => are_shallow(parts, 2),
            Expr::Comp(comp) => {
                inner.enter(ScopeKind::Comprehension, false);
                !is_annotation && comp.clauses.iter().all(|clause| !clause.is_async)
            }
            Expr::Tuple(items) if slot.usage.is_target() => {
                items.len() <= MAX_TARGETS
                    && items.iter().filter(|item| item.is_starred()).count() < 2
            }
            _ => true,
        };
        let takes_stars = match expr {
            Expr::Call(callee, ..) => !callee.is_starred(),
            _ => matches!(expr, Expr::Tuple(_) | Expr::List(_) | Expr::Set(_)),
        };
        expr.children(slot, &mut |child, slot| {
            ordinary = ordinary && (takes_stars || !child.is_starred()) && inner.expr(child, slot);
        });
        ordinary
    }
}

/// CPython normalises other names, by a version of Unicode of its own.
fn is_plain(name: &str) -> bool {
    name.is_ascii() && name != "__debug__"
}

/// In a class, `__a` may be the same variable as one that is spelt otherwise.
fn is_private(name: &str) -> bool {
    name.contains("__") && !name.ends_with("__")
}

fn are_unmangled(params: &[Param]) -> bool {
    params.iter().all(|param| !is_private(param.name.text))
}

fn are_distinct(keywords: &[Keyword]) -> bool {
    let mut seen = FxHashSet::default();
    keywords.iter().all(|Keyword { name, value }| {
        !value.is_starred() && name.is_none_or(|name| is_plain(name) && seen.insert(name))
    })
}

fn are_shallow(parts: &[Part], levels: usize) -> bool {
    parts.iter().all(|part| match part {
        Part::Text(_) => true,
        Part::Field(field) => levels > 0 && are_shallow(&field.spec, levels - 1),
    })
}

fn has_ordinary_names(trace: &Trace, declared: &FxHashSet<Ident>) -> bool {
    let uses = || trace.occurrences.iter();
    let scopes_that = |test: fn(Access) -> bool| -> FxHashSet<_> {
        uses()
            .filter(|found| test(found.access) && declared.contains(found.name.text))
            .map(|found| (found.scope, found.name.text))
            .collect()
    };
    let global = scopes_that(|access| access == Access::Global);
    let binding = scopes_that(Access::writes);
    let has_outer_binding = |found: &Occurrence| {
        let key = |scope| (scope, found.name.text);
        let mut around = trace.outward(found.scope);
        around.all(|scope| !global.contains(&key(scope)))
            && trace.outward(found.scope).skip(1).any(|scope| {
                trace.scopes[scope].kind == ScopeKind::Function && binding.contains(&key(scope))
            })
    };
    uses().all(|found| is_plain(found.name.text))
        && declared
            .iter()
            .all(|name| !is_private(name) && *name != "__class__")
        && uses()
            .filter(|found| found.access == Access::Nonlocal)
            .all(has_outer_binding)
        && verify::has_legal_bindings(trace)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::lang::python::syntax::parse;

    fn ordinary(code: &str) -> bool {
        parse::with_stack(code.len(), || {
            parse::parse(code, Version(11)).is_ok_and(|mut module| {
                let trace = Trace::of(&mut module, &mut |_, _| {});
                is_ordinary(&module, &trace, Version(11))
            })
        })
    }

    #[test]
    fn everyday_code_is_ordinary() {
        let sources = [
            "#!/usr/bin/python3\nfrom os import*\na,*b=[*c,f'{d:{e}}é']",
            "'Doc'\nfrom __future__ import annotations\nasync def f():\n async with a:b:C=await c",
            "def f(a):\n def g():nonlocal a;global b;a=b=yield\n return g(*a,k=1,**a)",
            "class A(B,k=1):\n a:int\n def f(s):\n  try:[x for x in s]\n  except E:0\n  except:raise",
        ];
        for source in sources {
            assert!(ordinary(source), "{source}");
        }
    }

    #[test]
    fn what_only_the_compiler_refuses_is_not() {
        let sources = [
            "yield",
            "class A:yield",
            "def f(a=(yield)):0",
            "def f():[(yield)for a in b]",
            "await a",
            "async def f():lambda:await a",
            "a\nfrom __future__ import annotations",
            "def f():[a async for a in b]",
            "def f():\n async with a:0",
            "async def f():yield;return 1",
            "*a",
            "*a=b",
            "a=*b",
            "*a,*b=c",
            "(*a)()",
            "for*a in b:0",
            "f(a=1,a=2)",
            "class A(a=1,a=2):0",
            "f(\u{210c}=1,H=2)",
            "class A:\n def f(__a,_A__a):0",
            "__debug__=1",
            "from __future__ import braces",
            "def f():from a import*",
            "try:a\nexcept:b\nexcept E:c",
            "nonlocal a",
            "def f():nonlocal a",
            "a=1\ndef f():nonlocal a",
            "def f():\n global a;a=1\n def g():nonlocal a",
            "def f(a):\n def g():global a;nonlocal a",
            "def f(a):global a",
            "def f():a=1;global a",
            "def f():global a;a:int",
            "[a:=1for a in b]",
            "f'{a:{b:{c:{d}}}}'",
            "match a:\n case b:0\n case c:0",
        ];
        for source in sources {
            assert!(!ordinary(source), "{source}");
        }
    }

    #[test]
    fn nor_is_code_near_the_compilers_limits() {
        let loops: String = (0..21)
            .map(|depth| " ".repeat(depth) + "while a:\n")
            .collect();
        assert!(!ordinary(&(loops + &" ".repeat(21) + "b")));
        assert!(!ordinary(&("a,".repeat(256) + "*b=c")));
        assert!(!ordinary(&("-".repeat(2000) + "a")));
    }
}
