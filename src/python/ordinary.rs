//! Recognises code so ordinary that CPython need not be asked whether it compiles.
//!
//! Whatever CPython has rules for beyond its grammar is either checked here or not ordinary.

use rustc_hash::FxHashSet;

use super::analysis::trace::{Access, Occurrence, ScopeKind, Trace};
use super::ast::{Block, Expr, Keyword, Param, Part, Slot, Stmt, StmtKind, Use};
use super::{Version, parse, verify};

/// The versions whose compilers these rules were checked against.
const VERSIONS: std::ops::RangeInclusive<Version> = Version(9)..=Version(13);
/// Far within CPython's limits on its parser's and its compiler's recursion.
const MAX_DEPTH: usize = 60;
/// CPython takes 20, and uses one itself in a generator.
const MAX_BLOCKS: usize = 19;
/// A named handler under `finally` is this many blocks deep.
const BLOCKS_OF_TRY: usize = 3;
const MAX_TARGETS: usize = 255;

/// Whether CPython is sure to compile `code`, which must be as our printer spelt it.
pub fn is_ordinary(code: &[u8], version: Version) -> bool {
    let Ok(text) = std::str::from_utf8(code) else {
        return false;
    };
    VERSIONS.contains(&version)
        && !text.starts_with("#coding")
        && !text.contains("__debug__")
        && parse::with_stack(text.len(), || {
            parse::parse_strictly(text, version).is_ok_and(|mut module| {
                Place::MODULE.block(&module) && has_ordinary_names(&mut module)
            })
        })
}

#[derive(Clone, Copy)]
struct Place {
    scope: ScopeKind,
    depth: usize,
    blocks: usize,
}

impl Place {
    const MODULE: Self = Self {
        scope: ScopeKind::Module,
        depth: 0,
        blocks: 0,
    };

    fn deeper(mut self) -> Self {
        self.depth += 1;
        self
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
            // A declaration of the name, which a class rarely has, would be an error.
            StmtKind::AnnAssign(..) => self.scope == ScopeKind::Class,
            StmtKind::Global(_) | StmtKind::Nonlocal(_) => self.scope == ScopeKind::Function,
            StmtKind::While(..) => {
                inner.blocks += 1;
                true
            }
            StmtKind::For(each) => {
                inner.blocks += 1;
                !each.is_async
            }
            StmtKind::With(with) => {
                inner.blocks += with.items.len();
                !with.is_async
            }
            StmtKind::Try(attempt) => {
                inner.blocks += BLOCKS_OF_TRY;
                let mut before_last = attempt.handlers.iter().rev().skip(1);
                !attempt.is_star && before_last.all(|handler| handler.class.is_some())
            }
            StmtKind::Def(def) => {
                (inner.scope, inner.blocks) = (ScopeKind::Function, 0);
                !def.is_async && def.type_params.is_empty() && are_unmangled(&def.params)
            }
            StmtKind::Class(class) => {
                (inner.scope, inner.blocks) = (ScopeKind::Class, 0);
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
        let mut ordinary = match expr {
            _ if self.depth > MAX_DEPTH => false,
            Expr::Await(_) => false,
            Expr::Yield(_) | Expr::YieldFrom(_) => self.scope == ScopeKind::Function,
            Expr::Walrus(..) => self.scope != ScopeKind::Comprehension,
            Expr::Starred(value) => {
                slot.usage != Use::Delete && !(slot.usage.is_target() && value.is_starred())
            }
            Expr::Attribute(_, name) => name.is_ascii(),
            Expr::Lambda(params, _) => are_unmangled(params),
            Expr::Call(_, _, keywords) => are_distinct(keywords),
            Expr::FString(parts) => are_shallow(parts, 2),
            Expr::Comp(comp) => {
                inner.scope = ScopeKind::Comprehension;
                comp.clauses.iter().all(|clause| !clause.is_async)
            }
            Expr::Tuple(items) if slot.usage.is_target() => {
                items.len() <= MAX_TARGETS
                    && items.iter().filter(|item| item.is_starred()).count() < 2
            }
            _ => true,
        };
        let takes_stars = matches!(
            expr,
            Expr::Tuple(_) | Expr::List(_) | Expr::Set(_) | Expr::Call(..)
        );
        expr.children(slot, &mut |child, slot| {
            let is_misplaced = child.is_starred() && (!takes_stars || slot.usage == Use::Callee);
            ordinary = ordinary && !is_misplaced && inner.expr(child, slot);
        });
        ordinary
    }
}

/// In a class, `__a` may be the same parameter as another.
fn are_unmangled(params: &[Param]) -> bool {
    params
        .iter()
        .all(|param| !param.name.text.starts_with("__"))
}

fn are_distinct(keywords: &[Keyword]) -> bool {
    let mut seen = FxHashSet::default();
    keywords
        .iter()
        .filter_map(|keyword| keyword.name)
        .all(|name| name.is_ascii() && seen.insert(name))
}

fn are_shallow(parts: &[Part], levels: usize) -> bool {
    parts.iter().all(|part| match part {
        Part::Text(_) => true,
        Part::Field(field) => levels > 0 && are_shallow(&field.spec, levels - 1),
    })
}

fn has_ordinary_names(module: &mut Block) -> bool {
    let trace = Trace::of(module, &mut |_, _| {});
    let uses = || trace.occurrences.iter();
    let declared: FxHashSet<&str> = uses()
        .filter(|found| found.access.is_declaration())
        .map(|found| found.name.text)
        .collect();
    let scopes_that = |test: fn(Access) -> bool| -> FxHashSet<_> {
        uses()
            .filter(|found| test(found.access) && declared.contains(found.name.text))
            .map(|found| (found.scope, found.name.text))
            .collect()
    };
    let global = scopes_that(|access| access == Access::Global);
    let binding = scopes_that(|access| access.writes());
    let has_outer_binding = |found: &Occurrence| {
        let key = |scope| (scope, found.name.text);
        let mut around = trace.outward(found.scope);
        around.all(|scope| !global.contains(&key(scope)))
            && trace.outward(found.scope).skip(1).any(|scope| {
                trace.scopes[scope].kind == ScopeKind::Function && binding.contains(&key(scope))
            })
    };
    // CPython normalises other names, by a version of Unicode of its own.
    uses().all(|found| found.name.text.is_ascii())
        && declared.iter().all(|name| !name.contains("__"))
        && uses()
            .filter(|found| found.access == Access::Nonlocal)
            .all(has_outer_binding)
        && verify::has_legal_bindings(&trace)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn ordinary(code: &str) -> bool {
        is_ordinary(code.as_bytes(), Version(11))
    }

    #[test]
    fn everyday_code_is_ordinary() {
        let sources = [
            "#!/usr/bin/python3\nfrom os import*\na,*b=[*c,f'{d:{e}}é']",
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
        assert!(!is_ordinary(b"a", Version(8)));
    }
}
