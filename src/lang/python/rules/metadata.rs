//! Removes docstrings and annotations that nothing reads.

use rustc_hash::FxHashSet;

use super::Cx;
use super::local::each_block;
use crate::core::rule::RuleId;
use crate::lang::python::Version;
use crate::lang::python::analysis::Facts;
use crate::lang::python::analysis::trace::ScopeKind;
use crate::lang::python::syntax::ast::{
    Block, Class, Def, Expr, Stmt, StmtKind, Use, VarId, walk_exprs, walk_stmts, walk_stmts_mut,
};

pub const DOCSTRINGS: RuleId = RuleId::safe("docstrings");
pub const ANNOTATIONS: RuleId = RuleId::safe("annotations");

/// Whether a foreign decorator or base class may read what the definition says of itself.
fn is_inspected(stmt: &Stmt, cx: &Cx) -> bool {
    let facts = &cx.facts;
    let is_foreign = |expr: &Expr| {
        expr.any(&mut |part| {
            part.as_name().is_some_and(|name| {
                let var = facts.var(name);
                name.id != VarId::BUILTIN
                    && var
                        .origin
                        .is_none_or(|(module, _)| !facts.observed.modules.contains(module))
                    && !facts.is_definition(name)
            })
        })
    };
    let is_standard = |decorator: &Expr| {
        matches!(decorator, Expr::Attribute(_, "setter" | "deleter"))
            || facts
                .imported(decorator)
                .is_some_and(|(module, _)| facts.stdlib.imports_quietly(module))
    };
    let reads = |decorator: &Expr| is_foreign(decorator) && !is_standard(decorator);
    // A library answers only for what it does as it is imported.
    let library = cx.options.library;
    (facts.observed.third_party || facts.observed.foreign && !library)
        && match &stmt.kind {
            StmtKind::Def(def) => {
                def.decorators.iter().any(reads)
                    || !library && facts.observed.escaping.contains(&def.name.id)
            }
            StmtKind::Class(class) => {
                class.decorators.iter().any(reads) || !library && class.bases.iter().any(is_foreign)
            }
            _ => false,
        }
}

/// Whether code of the program's own may be handed the namespace of the class.
fn has_metaclass(class: &Class, cx: &Cx) -> bool {
    cx.facts.observed.metaclasses && !class.keywords.is_empty() && !cx.options.library
}

pub fn docstrings(module: &mut Block, cx: &mut Cx) {
    fn drop_first(block: &mut Block, cx: &mut Cx) {
        if let Some(Stmt {
            at,
            kind: StmtKind::Expr(Expr::Str(_)),
        }) = block.first()
            && cx.admits(DOCSTRINGS, *at)
        {
            block.remove(0);
        }
    }
    let observed = &cx.facts.observed;
    let kept = observed.docstrings || observed.unknown_code;
    if !(observed.module_docstring || observed.unknown_code || kept && observed.globals) {
        drop_first(module, cx);
    }
    walk_stmts_mut(module, &mut |stmt| {
        let name = match &stmt.kind {
            StmtKind::Def(def) => Some(def.name),
            StmtKind::Class(class) => Some(class.name),
            _ => None,
        };
        let is_read = name.is_some_and(|name| {
            let is_class = matches!(stmt.kind, StmtKind::Class(_));
            let (observed, var) = (&cx.facts.observed, cx.facts.var(name));
            let is_decorated =
                matches!(&stmt.kind, StmtKind::Def(def) if !def.decorators.is_empty());
            let can_be_reached = is_class || is_decorated || var.exposed || var.reads > var.calls;
            kept && can_be_reached
                || observed.documented.contains(&name.id)
                || is_class && observed.module_docstring
                || is_inspected(stmt, cx)
                || matches!(&stmt.kind, StmtKind::Class(class) if has_metaclass(class, cx))
        });
        if !is_read {
            stmt.blocks_mut(&mut |block| drop_first(block, cx));
        }
    });
}

/// Evaluating it does nothing but look up types.
fn is_inert(annotation: &Expr) -> bool {
    !annotation.any(&mut |part| {
        matches!(
            part,
            Expr::Call(..) | Expr::Walrus(..) | Expr::Yield(_) | Expr::Await(_)
        )
    })
}

/// What the annotations in a class body are for.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Fields {
    Nothing,
    /// They list fields, and their values do not matter.
    Listed,
    Read,
}

fn fields_of(class: &Class, plain: &FxHashSet<VarId>, facts: &Facts) -> Fields {
    let role = |expr: &Expr| {
        let head = match expr {
            Expr::Call(head, ..) | Expr::Subscript(head, _) => head,
            _ => expr,
        };
        match facts.imported(head) {
            Some(("dataclasses", "dataclass") | ("typing", "NamedTuple" | "TypedDict")) => {
                Fields::Listed
            }
            Some(
                ("typing", "Generic")
                | ("abc" | "enum" | "collections" | "collections.abc" | "functools", _),
            ) => Fields::Nothing,
            _ if head
                .as_name()
                .is_some_and(|name| name.id == VarId::BUILTIN || plain.contains(&name.id)) =>
            {
                Fields::Nothing
            }
            _ => Fields::Read,
        }
    };
    let roles: Vec<Fields> = class
        .decorators
        .iter()
        .chain(&class.bases)
        .chain(class.keywords.iter().map(|keyword| &keyword.value))
        .map(role)
        .collect();
    [Fields::Read, Fields::Listed]
        .into_iter()
        .find(|role| roles.contains(role))
        .unwrap_or(Fields::Nothing)
}

pub fn annotations(module: &mut Block, cx: &mut Cx) {
    let observed = &cx.facts.observed;
    let read =
        observed.annotations || observed.unknown_code || observed.signatures && observed.variables;
    let mut plain = FxHashSet::default();
    let postponed = module.iter().any(|stmt| matches!(&stmt.kind, StmtKind::ImportFrom("__future__", names) if names.iter().any(|name| name.path == "annotations")));
    if !read {
        variables(module, Fields::Nothing, postponed, cx);
    }
    walk_stmts_mut(module, &mut |stmt| {
        let (at, inspected) = (stmt.at, read || is_inspected(stmt, cx));
        match &mut stmt.kind {
            StmtKind::Def(def) => {
                variables(&mut def.body, Fields::Nothing, true, cx);
                if !inspected {
                    signature(def, at, postponed, cx);
                }
            }
            StmtKind::Class(class) => {
                // A dataclass lists them in its docstring.
                let is_listed = has_metaclass(class, cx)
                    || cx.facts.observed.documented.contains(&class.name.id);
                let fields = if read || is_listed {
                    Fields::Read
                } else {
                    fields_of(class, &plain, &cx.facts)
                };
                // Those of a dataclass say nothing of a subclass that is not one.
                plain.extend(
                    (fields == Fields::Nothing
                        || fields == Fields::Listed && class.bases.is_empty())
                    .then_some(class.name.id),
                );
                variables(&mut class.body, fields, postponed, cx);
            }
            _ => {}
        }
    });
    drop_unused_generics(module, cx);
    drop_futures(module, cx);
}

fn signature(def: &mut Def, at: u32, postponed: bool, cx: &mut Cx) {
    let annotations = def
        .params
        .iter_mut()
        .map(|param| &mut param.annotation)
        .chain([&mut def.returns]);
    for annotation in annotations {
        annotation.take_if(|annotation| {
            (postponed || is_inert(annotation)) && cx.admits(ANNOTATIONS, at)
        });
    }
}

/// Edits the annotated assignments of one scope.
fn variables(block: &mut Block, fields: Fields, unevaluated: bool, cx: &mut Cx) {
    block.retain_mut(|stmt| {
        let at = stmt.at;
        let (target, annotation, value) = match &mut stmt.kind {
            StmtKind::AnnAssign(target, annotation, value) => (target, annotation, value),
            StmtKind::Def(_) | StmtKind::Class(_) => return true,
            _ => {
                stmt.blocks_mut(&mut |inner| variables(inner, fields, unevaluated, cx));
                return true;
            }
        };
        if fields == Fields::Read || !unevaluated && !is_inert(annotation) {
            return true;
        }
        if fields == Fields::Listed {
            // Before 3.11 a named tuple wants a callable.
            let filler = if cx.version >= Version(11) {
                Expr::int(0)
            } else {
                Expr::builtin("id")
            };
            let is_marker = annotation.any(&mut |part| {
                let text = part.as_string().unwrap_or_default();
                let word = cx
                    .facts
                    .imported(part)
                    .map_or(text.as_str(), |(_, item)| item);
                ["ClassVar", "InitVar", "KW_ONLY", "Required"]
                    .iter()
                    .any(|marker| word.contains(marker))
                    || part.as_name().is_some_and(|name| {
                        name.id != VarId::BUILTIN
                            && cx.facts.var(name).origin.is_none()
                            && !cx.facts.is_definition(name)
                    })
            });
            if !is_marker
                && !cx.options.library
                && **annotation != filler
                && cx.facts.can_use_builtin("id")
                && cx.admits(ANNOTATIONS, at)
            {
                **annotation = filler;
            }
            return true;
        }
        // With no value it may be all that makes a name local.
        let is_needed = value.is_none()
            && match target.as_name() {
                Some(name) => {
                    let var = cx.facts.var(name);
                    var.writes == 1
                        && (var.reads > 0 || var.captured)
                        && cx.facts.scope_kind(name) != ScopeKind::Module
                        || var.written_remotely && cx.facts.scope_kind(name) == ScopeKind::Function
                }
                None => !matches!(target, Expr::Attribute(object, _) if object.as_name().is_some()),
            };
        if is_needed || !cx.admits(ANNOTATIONS, at) {
            return true;
        }
        value
            .take()
            .map(|value| (vec![target.take()], value))
            .map(|(targets, value)| stmt.kind = StmtKind::Assign(targets, value))
            .is_some()
    });
}

/// `def f[T](x)` → `def f(x)`, and likewise a class that is only ever called or looked into.
fn drop_unused_generics(module: &mut Block, cx: &mut Cx) {
    let mut subscripted = FxHashSet::default();
    walk_exprs(module, &mut |expr, _| {
        if let Expr::Subscript(generic, _) = expr {
            subscripted.extend(generic.as_name().map(|name| name.id));
        }
    });
    let mut bases = FxHashSet::default();
    walk_stmts(module, &mut |stmt| {
        if let StmtKind::Class(class) = &stmt.kind {
            bases.extend(
                class
                    .bases
                    .iter()
                    .filter_map(Expr::as_name)
                    .map(|name| name.id),
            );
        }
    });
    let is_plain = |class: &Class, facts: &Facts| {
        let (var, id) = (facts.var(class.name), class.name.id);
        class.bases.is_empty()
            && class.decorators.is_empty()
            && class.keywords.is_empty()
            && !var.exposed
            && !var.named
            && !subscripted.contains(&id)
            && !bases.contains(&id)
            && !facts
                .observed
                .class_receivers
                .iter()
                .any(|id| subscripted.contains(id))
    };
    walk_stmts_mut(module, &mut |stmt| {
        let params = match &stmt.kind {
            StmtKind::Def(def) => &def.type_params[..],
            StmtKind::Class(class) if is_plain(class, &cx.facts) => &class.type_params,
            _ => &[],
        };
        if params.is_empty() || cx.facts.observed.annotations || cx.facts.reflective {
            return;
        }
        let mut used = false;
        walk_exprs(std::slice::from_ref(stmt), &mut |expr, _| {
            used |= expr
                .as_name()
                .is_some_and(|name| params.iter().any(|param| param.name == name.text));
        });
        if !used && cx.admits(ANNOTATIONS, stmt.at) {
            match &mut stmt.kind {
                StmtKind::Def(def) => def.type_params.clear(),
                StmtKind::Class(class) => class.type_params.clear(),
                _ => {}
            }
        }
    });
}

fn drop_futures(module: &mut Block, cx: &mut Cx) {
    if !module
        .iter()
        .take(3)
        .any(|stmt| matches!(stmt.kind, StmtKind::ImportFrom("__future__", _)))
    {
        return;
    }
    let mut annotated = cx.facts.reflective;
    walk_stmts(module, &mut |stmt| {
        if matches!(stmt.kind, StmtKind::Def(_) | StmtKind::AnnAssign(..)) {
            let is_filler =
                |expr: &Expr| matches!(expr, Expr::Int(_)) || expr.as_builtin() == Some("id");
            stmt.exprs(&mut |expr, slot| annotated |= slot.usage == Use::Fixed && !is_filler(expr));
        }
    });
    each_block(module, &mut |block, _| {
        block.retain_mut(|stmt| {
            let StmtKind::ImportFrom("__future__", features) = &mut stmt.kind else {
                return true;
            };
            features.retain(|feature| {
                let matters = feature.path == "barry_as_FLUFL"
                    || feature.path == "annotations" && annotated
                    || cx.facts.var(feature.name).reads > 0;
                matters || !cx.admits(ANNOTATIONS, stmt.at)
            });
            !features.is_empty()
        });
    });
}

#[cfg(test)]
mod tests {
    use super::super::testing::{Check, becomes, stays};
    use super::*;

    #[test]
    fn docstrings_go_unless_they_are_read() {
        becomes(
            DOCSTRINGS,
            "'m'\nclass A:\n 'a'\n def f(s):'f'",
            "class A:\n def f(s):0",
        );
        becomes(
            DOCSTRINGS,
            "def f():'f'\ndef g():'g'\nprint(f.__doc__)",
            "def f():'f'\ndef g():0\nprint(f.__doc__)",
        );
        stays(DOCSTRINGS, "'m'\nprint(__doc__)");
        stays(DOCSTRINGS, "def f():'f'\nfor g in[f]:print(g.__doc__)");
        stays(DOCSTRINGS, "import click\n@click.command()\ndef f():'f'");
    }

    #[test]
    fn annotations_go_unless_they_are_read() {
        becomes(
            ANNOTATIONS,
            "from __future__ import annotations\ndef f(a:int=1)->A:b:int=a;c:int",
            "def f(a=1):b=a",
        );
        becomes(ANNOTATIONS, "class A:a:int=1;b:str", "class A:a=1");
        stays(ANNOTATIONS, "def f(a:int):0\nprint(f.__annotations__)");
        stays(ANNOTATIONS, "def f(a:print(1)):0");
        stays(
            ANNOTATIONS,
            "from pydantic import BaseModel\nclass A(BaseModel):a:int",
        );
    }

    #[test]
    fn a_library_keeps_what_a_foreign_decorator_reads() {
        let library = Check::of(&[ANNOTATIONS, DOCSTRINGS]).library();
        library.stays("import web\napp=web.App()\n@app.get('/')\ndef f(n:int):'Doc'");
        library.becomes(
            "import web,contextlib\n@contextlib.contextmanager\ndef f(n:int):'Doc'",
            "import web,contextlib\n@contextlib.contextmanager\ndef f(n):0",
        );
    }

    #[test]
    fn unused_type_parameters_go() {
        let mut check = Check::of(&[ANNOTATIONS]);
        check.version = Version(12);
        check.becomes(
            "class A[T:int]:\n def f[U](s,a:T,b:U):0\nA()",
            "class A:\n def f(s,a,b):0\nA()",
        );
        check.stays("class A[T]:0\nA[int]()");
        check.stays("class A[T]:0\nB=A;B[int]()");
        check.stays("class A[T]:x=T");
    }

    #[test]
    fn fields_keep_their_names() {
        let class = |fields| {
            format!("from dataclasses import dataclass as d,InitVar\n@d\nclass A:{fields}")
        };
        becomes(
            ANNOTATIONS,
            &class("a:int=1;b:InitVar[int]=2"),
            &class("a:0=1;b:InitVar[int]=2"),
        );
        stays(
            ANNOTATIONS,
            "import dataclasses\nclass A:a:int\nA=dataclasses.dataclass(A)",
        );
    }
}
