//! Shortens the names of methods and attributes, and removes those that are never read.

use rustc_hash::{FxHashMap, FxHashSet};

use super::classes::Classes;
use super::local::each_block;
use super::{Cx, Edit, Spot, unused};
use crate::core::rule::RuleId;
use crate::lang::python::analysis::stdlib;
use crate::lang::python::analysis::trace::ScopeKind;
use crate::lang::python::rename::{is_keyword, nth_name};
use crate::lang::python::syntax::ast::{
    Block, Class, Expr, Ident, Name, Slot, Stmt, StmtKind, walk_exprs, walk_exprs_mut,
    walk_names_mut, walk_stmts,
};

pub const RENAME_MEMBER: RuleId = RuleId::safe("rename-member");
pub const UNUSED_MEMBER: RuleId = RuleId::safe("unused-member");
pub const CLASS_SYNTAX: RuleId = RuleId::safe("class-syntax");

fn applies(cx: &Cx) -> bool {
    let observed = &cx.facts.observed;
    let has_members = !observed.class_members.is_empty() || !observed.changing_members.is_empty();
    has_members && !cx.options.library && !observed.members
}

/// The names that no code can load from any object.
fn unread(classes: &Classes) -> FxHashSet<Ident> {
    let unread = classes
        .members
        .iter()
        .filter(|(name, member)| member.loads == 0 && !member.is_field && classes.is_private(name));
    unread.map(|(name, _)| *name).collect()
}

pub fn remove_unused(module: &mut Block, cx: &mut Cx) {
    for _ in 0..6 {
        if !applies(cx) || cx.facts.observed.metaclasses {
            return;
        }
        let classes = Classes::of(module, &cx.facts, None);
        let (mut unread, receivers) = (unread(&classes), classes.receivers);
        // A store may run a property, and a missing method may make a class abstract.
        let mut computed = FxHashSet::default();
        walk_stmts(module, &mut |stmt| {
            if let StmtKind::Def(def) = &stmt.kind {
                computed.insert(def.name.text);
                if def
                    .decorators
                    .iter()
                    .any(|decorator| decorator.as_builtin().is_none())
                {
                    unread.remove(def.name.text);
                }
            }
        });
        let fired = cx.fired;
        each_block(module, &mut |block, spot| {
            block.retain_mut(|stmt| {
                let at = stmt.at;
                let member = match &stmt.kind {
                    StmtKind::Def(def) => Some(def.name),
                    _ => stmt.as_definition().map(|(name, _)| name),
                };
                let is_unread = |name: Name| {
                    unread.contains(name.text) && cx.facts.scope_kind(name) == ScopeKind::Class
                };
                let is_stored = |name: Name| {
                    cx.facts.observed.changing_members.contains(name.text)
                        && matches!(stmt.kind, StmtKind::Def(_))
                };
                if spot.in_class
                    && member.is_some_and(|name| is_unread(name) && !is_stored(name))
                    && unused::is_inert(stmt, &cx.facts)
                {
                    return !cx.admits(UNUSED_MEMBER, at);
                }
                if let StmtKind::Assign(targets, value) = &mut stmt.kind
                    && let [Expr::Attribute(object, name)] = &targets[..]
                    && unread.contains(name)
                    && !computed.contains(name)
                    && !cx.facts.observed.class_members.contains(name)
                    && object
                        .as_name()
                        .is_some_and(|object| receivers.contains(&object.id))
                    && !cx.facts.observed.lifetimes
                    && !cx.facts.observed.files
                    && !cx.facts.observed.class_members.contains("__slots__")
                    && cx.admits(UNUSED_MEMBER, at)
                {
                    let matters = !value.is_literal();
                    stmt.kind = StmtKind::Expr(value.take());
                    return matters;
                }
                true
            });
        });
        if cx.fired == fired {
            return;
        }
        cx.refresh(module);
        unused::remove(module, cx);
        cx.reflect(module);
    }
}

pub fn rename(module: &mut Block, cx: &mut Cx) {
    if !applies(cx) {
        return;
    }
    let is_typed = cx.options.effort > 0
        && cx
            .facts
            .observed
            .class_members
            .iter()
            .any(|name| stdlib::builtins().members.contains(name));
    if is_typed {
        cx.infer_types(module);
    }
    let classes = Classes::of(module, &cx.facts, is_typed.then_some(cx));
    let ambiguous = mangled_differently(module);
    let renameable = classes
        .members
        .iter()
        .filter(|(name, _)| classes.is_private(name) && !ambiguous.contains(*name));
    let mut order: Vec<(usize, Ident)> = renameable
        .map(|(name, member)| (member.uses, *name))
        .collect();
    order.sort_by_key(|&(uses, name)| (std::cmp::Reverse(uses), name));
    let is_free = |name: &Ident| {
        let observed = &cx.facts.observed;
        !is_keyword(name)
            && *name != "_"
            && !classes.members.contains_key(name)
            && !classes.is_outside(name)
            && !cx.facts.is_taken(name)
            && !cx.facts.is_reserved(name)
            && !observed.member_words.contains(name)
            && *name != "id"
    };
    // Variables are named from the other end, so that a class body seldom hides one.
    let letters = (0..52).rev().chain(53..);
    let names: Vec<Ident> = letters
        .map(|nth| nth_name(nth, cx.options.score))
        .filter(is_free)
        .take(order.len())
        .collect();
    let skipped = classes.skipped;
    let mut names = names.into_iter().peekable();
    let mut renamed = FxHashMap::default();
    for (_, old) in order {
        let place = std::hash::BuildHasher::hash_one(&rustc_hash::FxBuildHasher, old);
        renamed.extend(
            names
                .next_if(|new| new.chars().count() < old.len() && cx.admits(RENAME_MEMBER, place))
                .map(|new| (old, new)),
        );
    }
    if renamed.is_empty() {
        return;
    }
    walk_exprs_mut(module, &mut |expr, _| {
        if !skipped.contains(&std::ptr::from_ref(expr))
            && let Expr::Attribute(_, name) = expr
        {
            *name = renamed.get(name).unwrap_or(name);
        }
        if let Expr::Call(callee, _, keywords) = expr
            && callee
                .as_name()
                .is_some_and(|name| cx.facts.observed.unshown.contains(&name.id))
        {
            for label in keywords.iter_mut().flat_map(|keyword| &mut keyword.name) {
                *label = renamed.get(label).unwrap_or(label);
            }
        }
    });
    walk_names_mut(module, &mut |name| {
        if cx.facts.scope_kind(*name) == ScopeKind::Class {
            name.text = renamed.get(name.text).unwrap_or(&name.text);
        }
    });
    cx.reflect(module);
    if is_typed {
        cx.infer_types(module);
    }
}

/// The `__private` names that do not all stand in one class, or that are also spelt out mangled.
fn mangled_differently(module: &[Stmt]) -> FxHashSet<Ident> {
    fn visit(block: &[Stmt], class: Ident, owners: &mut FxHashMap<Ident, FxHashSet<Ident>>) {
        for stmt in block {
            let mut note = |name: Ident| {
                if let Some(at) = name.find("__").filter(|_| name.starts_with('_')) {
                    owners
                        .entry(&name[at..])
                        .or_default()
                        .insert(if at == 0 { class } else { "" });
                }
            };
            stmt.binds(&mut |name| note(name.text));
            stmt.exprs(&mut |expr, slot| {
                expr.walk(slot, &mut |part, _| match part {
                    Expr::Attribute(_, name) | Expr::Name(Name { text: name, .. }) => note(name),
                    _ => {}
                });
            });
            let inner = if let StmtKind::Class(inner) = &stmt.kind {
                inner.name.text
            } else {
                class
            };
            stmt.blocks(&mut |block| visit(block, inner, owners));
        }
    }
    let mut owners = FxHashMap::default();
    visit(module, "", &mut owners);
    owners
        .into_iter()
        .filter(|(_, classes)| classes.len() > 1)
        .map(|(name, _)| name)
        .collect()
}

/// `class A(object)` → `class A`, `Generic[T]` where nothing subscripts the class, and
/// `super(A,self)` → `super()`
pub fn class_syntax(stmts: &[Stmt], _: &Spot, cx: &Cx) -> Vec<Edit> {
    let StmtKind::Class(class) = &stmts[0].kind else {
        return Vec::new();
    };
    let is_idle = |base: &Expr| {
        let is_generic = matches!(base, Expr::Subscript(head, _) if cx.facts.imported(head) == Some(("typing", "Generic")));
        let var = cx.facts.var(class.name);
        base.as_builtin() == Some("object")
            || is_generic && var.reads == var.calls && !var.exposed && !var.named
    };
    let mut names_itself = false;
    if cx.facts.is_definition(class.name)
        && class.decorators.is_empty()
        && cx.facts.var(class.name).reads > cx.facts.var(class.name).calls
    {
        walk_exprs(
            &class.body,
            &mut |expr, _| names_itself |= matches!(expr.as_call(), Some((callee, [_, _])) if callee.as_builtin() == Some("super")),
        );
    }
    if !names_itself && !class.bases.last().is_some_and(is_idle) {
        return Vec::new();
    }
    let mut shorter = Class::clone(class);
    shorter.bases.pop_if(|base| is_idle(base));
    for stmt in shorter.body.iter_mut().filter(|_| names_itself) {
        if let StmtKind::Def(def) = &mut stmt.kind
            && let Some(receiver) = super::classes::receiver(def, &cx.facts)
        {
            let own = [Expr::Name(class.name), Expr::Name(receiver)];
            def.body
                .iter_mut()
                .for_each(|inner| drop_super_arguments(inner, &own));
        }
    }
    vec![Edit {
        replaces: 1,
        with: vec![stmts[0].with(StmtKind::Class(Box::new(shorter)))],
    }]
}

fn drop_super_arguments(stmt: &mut Stmt, own: &[Expr]) {
    fn edit(expr: &mut Expr, own: &[Expr]) {
        match expr {
            Expr::Call(callee, args, _) if callee.as_builtin() == Some("super") && args == own => {
                args.clear()
            }
            Expr::Lambda(..) | Expr::Comp(_) => {}
            _ => expr.children_mut(Slot::VALUE, &mut |child, _| edit(child, own)),
        }
    }
    if !matches!(stmt.kind, StmtKind::Def(_) | StmtKind::Class(_)) {
        stmt.exprs_mut(&mut |expr, _| edit(expr, own));
        stmt.blocks_mut(&mut |block| {
            block
                .iter_mut()
                .for_each(|inner| drop_super_arguments(inner, own))
        });
    }
}

#[cfg(test)]
mod tests {
    use super::super::testing::{Check, becomes, stays};
    use super::*;

    #[test]
    fn the_programs_own_members_are_renamed() {
        becomes(
            RENAME_MEMBER,
            "class K:\n def pop(s):[1].pop()\nk=K();k.pop()",
            "class K:\n def Z(s):[1].pop()\nk=K();k.Z()",
        );
        becomes(
            RENAME_MEMBER,
            "class K:\n def grow(s):s.size=s.size\nK().grow()",
            "class K:\n def Z(s):s.Y=s.Y\nK().Z()",
        );
        becomes(
            RENAME_MEMBER,
            "class K:\n def f(s):s.count=1;s.count",
            "class K:\n def f(s):s.Z=1;s.Z",
        );
        becomes(
            RENAME_MEMBER,
            "import math\nclass K:tau=math.tau\nK.tau",
            "import math\nclass K:Z=math.tau\nK.Z",
        );
    }

    #[test]
    fn fields_that_nothing_shows_are_renamed() {
        let record = |field, rest| {
            format!("import dataclasses as d\n@d.dataclass\nclass K:{field}:0\n{rest}")
        };
        becomes(
            RENAME_MEMBER,
            &record("total", "print(K(total=1).total)"),
            &record("Z", "print(K(Z=1).Z)"),
        );
        stays(RENAME_MEMBER, &record("total", "print(K(total=1))"));
        stays(
            UNUSED_MEMBER,
            "import enum\nclass K(enum.Enum):RED=1\nprint(len(K))",
        );
    }

    #[test]
    fn members_that_others_know_stay() {
        stays(
            RENAME_MEMBER,
            "import report\nclass K:\n def __init__(s):s.size=1\nreport.show(K())",
        );
        stays(
            RENAME_MEMBER,
            "class K:\n def count(s):0\nfor x in K(),[]:x.count()",
        );
        stays(
            RENAME_MEMBER,
            "class K:\n def write(s,t):0\nprint(file=K())",
        );
        stays(RENAME_MEMBER, "class K:size=1\nprint(getattr(K,'size'))");
        stays(RENAME_MEMBER, "class K:size=1\nprint(getattr(K,input()))");
        stays(RENAME_MEMBER, "class K:size=1\nprint('{0.size}'.format(K))");
        stays(RENAME_MEMBER, "class K:size=1\nprint(vars(K))");
        stays(
            RENAME_MEMBER,
            "class K:size=1\ntry:K().size\nexcept AttributeError as e:print(e)",
        );
        stays(
            RENAME_MEMBER,
            "import enum\nclass K(enum.Enum):RED=1\nprint(K.RED)",
        );
        stays(
            RENAME_MEMBER,
            "import ast\nclass M:\n def visit_Name(s,n):0\nclass K(M,ast.NodeVisitor):0",
        );
        stays(
            RENAME_MEMBER,
            "import json\nclass K(json.JSONEncoder):\n def default(s,o):0",
        );
        stays(
            RENAME_MEMBER,
            "class K:__hid=1\nclass L(K):__hid=2\nK._K__hid",
        );
        stays(
            RENAME_MEMBER,
            "class K:size=1\nmatch K():\n case K(size=1):0",
        );
        Check::of(&[RENAME_MEMBER])
            .library()
            .stays("class K:size=1");
    }

    #[test]
    fn unread_members_go() {
        becomes(
            UNUSED_MEMBER,
            "class K:\n def __init__(s):s.a=input()\n def f(s):s.g()\n def g(s):0\nK()",
            "class K:\n def __init__(s):input()\nK()",
        );
        stays(
            UNUSED_MEMBER,
            "import abc\nclass K(abc.ABC):\n @abc.abstractmethod\n def f(s):0\nclass L(K):\n def f(s):0\nL()",
        );
    }

    #[test]
    fn classes_lose_needless_syntax() {
        becomes(
            CLASS_SYNTAX,
            "class K(object):\n def f(s):super(K,s).f()",
            "class K:\n def f(s):super().f()",
        );
        stays(
            CLASS_SYNTAX,
            "class K:\n def f(s):return[super(K,s).f()for _ in'a']",
        );
    }
}
