//! Passes arguments by position, so that their parameters can be renamed.

use rustc_hash::FxHashMap;

use super::Cx;
use super::classes::{Classes, Openness};
use crate::core::rule::RuleId;
use crate::lang::python::analysis::Facts;
use crate::lang::python::analysis::trace::ScopeKind;
use crate::lang::python::syntax::ast::{
    Block, Class, Def, Expr, Ident, Keyword, Param, ParamKind, Slot, StmtKind, VarId, walk_exprs,
    walk_stmts, walk_stmts_mut,
};

pub const POSITIONAL: RuleId = RuleId::safe("positional");

/// The parameters that a call may fill by position.
type Signature = Vec<Param>;

#[derive(Default)]
struct Signatures {
    functions: FxHashMap<VarId, Signature>,
    /// By name; `None` if classes disagree.
    methods: FxHashMap<Ident, Option<Signature>>,
    /// A class may be reached other than by its name, through `type` or as `cls`.
    has_loose_classes: bool,
}

/// `f(b=2,a=1)` → `f(1,2)`, and `def f(a,/,*,b)` → `def f(a,b)`
pub fn positional(module: &mut Block, cx: &mut Cx) {
    let fired = cx.fired;
    let mut has_keywords = false;
    let uses = Uses::of(module);
    walk_stmts_mut(module, &mut |stmt| {
        let at = stmt.at;
        if let StmtKind::Def(def) = &mut stmt.kind {
            relax(def, at, &uses, cx);
        }
        stmt.exprs(&mut |expr, _| has_keywords = has_keywords || expr.any(&mut |part| matches!(part, Expr::Call(callee, _, keywords) if !keywords.is_empty() && callee.as_builtin().is_none())));
    });
    if has_keywords {
        let signatures = Signatures::of(module, cx);
        walk_stmts_mut(module, &mut |stmt| {
            let at = stmt.at;
            stmt.exprs_mut(&mut |expr, _| {
                expr.walk_mut(Slot::VALUE, &mut |part, _| {
                    if let Expr::Call(callee, args, keywords) = part
                        && !keywords.is_empty()
                        && let Some(signature) = signatures.of_callee(callee, args, &cx.facts)
                        && let Some((more, rest)) = by_position(signature, args, keywords, cx)
                        && cx.admits(POSITIONAL, at)
                    {
                        args.extend(more);
                        *keywords = rest;
                    }
                });
            });
        });
    }
    if cx.fired > fired && !cx.options.library {
        cx.reflect(module);
    }
}

/// How each name and attribute is used.
#[derive(Default)]
struct Uses {
    /// It stands somewhere other than in a call whose arguments are all spelt out.
    is_loose: bool,
    most_positions: usize,
    keywords: Vec<Ident>,
}

impl Uses {
    fn of(module: &Block) -> FxHashMap<Ident, Self> {
        let named = |expr: &Expr| match expr {
            Expr::Name(name) => Some((name.text, 0)),
            Expr::Attribute(_, name) => Some((*name, 1)),
            _ => None,
        };
        let mut all = FxHashMap::<Ident, Self>::default();
        let mut uncalled = FxHashMap::<Ident, isize>::default();
        walk_exprs(module, &mut |expr, _| {
            if let Some((name, _)) = named(expr) {
                *uncalled.entry(name).or_default() += 1;
            } else if let Expr::Call(callee, args, keywords) = expr
                && let Some((name, receivers)) = named(callee)
                && !args.iter().any(|arg| matches!(arg, Expr::Starred(_)))
                && keywords.iter().all(|keyword| keyword.name.is_some())
            {
                *uncalled.entry(name).or_default() -= 1;
                let uses = all.entry(name).or_default();
                uses.most_positions = uses.most_positions.max(args.len() + receivers);
                uses.keywords
                    .extend(keywords.iter().filter_map(|it| it.name));
            }
        });
        for (name, count) in uncalled {
            all.entry(name).or_default().is_loose = count > 0;
        }
        all
    }

    /// Whether no call fails because of a `/` or a `*` in `def`.
    fn all_suit(&self, def: &Def) -> bool {
        let is_closed = |it: &Param| {
            it.kind == ParamKind::PositionalOnly && self.keywords.contains(&it.name.text)
        };
        let takes_any = def.params.iter().any(|it| it.kind == ParamKind::Star);
        !self.is_loose
            && def.decorators.is_empty()
            && (takes_any || self.most_positions <= signature(def, 0).len())
            && !def.params.iter().any(is_closed)
    }
}

/// Drops `/` and a bare `*`, which only make some calls fail, where no call is one of those.
fn relax(def: &mut Def, at: u32, uses: &FxHashMap<Ident, Uses>, cx: &mut Cx) {
    let has = |kind| def.params.iter().any(|param| param.kind == kind);
    let named = || {
        def.params
            .iter()
            .filter(|param| param.kind != ParamKind::DoubleStar)
    };
    let defaults_trail = named()
        .skip_while(|param| param.default.is_none())
        .all(|param| param.default.is_some());
    let opens_positions = has(ParamKind::KeywordOnly) && !has(ParamKind::Star) && defaults_trail;
    let opens_keywords = has(ParamKind::PositionalOnly) && !has(ParamKind::DoubleStar);
    let is_observed = cx.options.library
        || cx.facts.observed.signatures
        || cx.facts.catches
        || cx.facts.var(def.name).named
        || def.name.text.starts_with("__")
        || !uses
            .get(def.name.text)
            .is_none_or(|uses| uses.all_suit(def));
    if (opens_positions || opens_keywords) && !is_observed && cx.admits(POSITIONAL, at) {
        for param in &mut def.params {
            if param.kind == ParamKind::KeywordOnly && opens_positions
                || param.kind == ParamKind::PositionalOnly && opens_keywords
            {
                param.kind = ParamKind::Plain;
            }
        }
    }
}

fn signature(def: &Def, skipped: usize) -> Signature {
    def.params
        .iter()
        .take_while(|param| param.kind <= ParamKind::Plain)
        .skip(skipped)
        .cloned()
        .collect()
}

impl Signatures {
    fn of(module: &Block, cx: &Cx) -> Self {
        let facts = &cx.facts;
        let classes = Classes::of(module, facts, None);
        let mut signatures = Self::default();
        let is_steady = |name| facts.is_definition(name) && !facts.var(name).volatile;
        walk_stmts(module, &mut |stmt| match &stmt.kind {
            StmtKind::Def(def) if facts.scope_kind(def.name) == ScopeKind::Class => {
                let name = def.name.text;
                let skipped = match def
                    .decorators
                    .iter()
                    .map(Expr::as_builtin)
                    .collect::<Vec<_>>()[..]
                {
                    [] | [Some("classmethod")] => Some(1),
                    [Some("staticmethod")] => Some(0),
                    _ => None,
                };
                let is_known = !cx.options.library
                    && classes.is_private(name)
                    && !facts.observed.changing_members.contains(name);
                let own = skipped
                    .filter(|_| is_known)
                    .map(|skipped| signature(def, skipped));
                let label = |param: &Param| (param.name.text, param.kind, param.default.clone());
                signatures
                    .methods
                    .entry(name)
                    .and_modify(|known| {
                        known.take_if(|known| {
                            own.as_ref().is_none_or(|own| {
                                !known.iter().map(label).eq(own.iter().map(label))
                            })
                        });
                    })
                    .or_insert(own);
            }
            StmtKind::Def(def) if def.decorators.is_empty() && is_steady(def.name) => {
                signatures.functions.insert(def.name.id, signature(def, 0));
            }
            StmtKind::Class(class)
                if is_steady(class.name)
                    && !facts.observed.changing_members.contains("__init__") =>
            {
                let openness = classes.by_name.get(&class.name.id).map(|known| known.1);
                signatures.functions.extend(
                    openness
                        .and_then(|openness| constructor(class, openness, facts))
                        .map(|found| (class.name.id, found)),
                );
            }
            _ => {}
        });
        walk_stmts(module, &mut |stmt| {
            if let StmtKind::Class(class) = &stmt.kind {
                signatures.has_loose_classes |= facts.observed.escaping.contains(&class.name.id)
                    || facts.scope_kind(class.name) == ScopeKind::Class;
            }
            // A member that is not a `def` may be called in any way.
            if let Some((name, _)) = stmt.as_definition()
                && facts.scope_kind(name) == ScopeKind::Class
            {
                signatures.methods.insert(name.text, None);
            }
        });
        signatures
    }

    fn of_callee(&self, callee: &Expr, args: &[Expr], facts: &Facts) -> Option<&Signature> {
        match callee {
            Expr::Name(name) => self.functions.get(&name.id),
            // Through its class, a method takes its object as an argument.
            Expr::Attribute(object, _) if !args.is_empty() && self.may_be_class(object, facts) => {
                None
            }
            Expr::Attribute(object, name) if !super::classes::is_of_module(object, facts) => {
                self.methods.get(name)?.as_ref()
            }
            _ => None,
        }
    }

    fn may_be_class(&self, object: &Expr, facts: &Facts) -> bool {
        let is_plainly = match object {
            Expr::Name(name) => {
                facts.is_definition(*name) || facts.observed.class_receivers.contains(&name.id)
            }
            Expr::Attribute(_, name) => *name == "__class__",
            Expr::Call(callee, ..) => callee.as_builtin() == Some("type"),
            _ => false,
        };
        is_plainly || self.has_loose_classes || facts.observed.class_names
    }
}

fn constructor(class: &Class, openness: Openness, facts: &Facts) -> Option<Signature> {
    if facts.observed.class_members.contains("__new__") || facts.observed.metaclasses {
        return None;
    }
    let mut inits = class.body.iter().filter_map(|stmt| match &stmt.kind {
        StmtKind::Def(def) if def.name.text == "__init__" => Some(def),
        _ => None,
    });
    if let Some(init) = inits.next() {
        return (openness == Openness::Closed
            && init.decorators.is_empty()
            && inits.next().is_none())
        .then(|| signature(init, 1));
    }
    let lists_fields = match (&class.decorators[..], &class.bases[..]) {
        ([decorator], []) => facts.imported(decorator) == Some(("dataclasses", "dataclass")),
        ([], [base]) => facts.imported(base) == Some(("typing", "NamedTuple")),
        _ => false,
    };
    let mut fields = Vec::new();
    for stmt in class
        .body
        .iter()
        .filter(|stmt| !matches!(stmt.kind, StmtKind::Def(_) | StmtKind::Assign(..)))
    {
        match &stmt.kind {
            // Only a plain field has lost its annotation, and `field(...)` may keep one out.
            StmtKind::AnnAssign(Expr::Name(name), annotation, default)
                if matches!(**annotation, Expr::Int(_))
                    && facts.var(*name).writes == 1
                    && !matches!(default, Some(Expr::Call(..) | Expr::Name(_))) =>
            {
                fields.push(Param {
                    default: default.clone(),
                    ..Param::plain(*name)
                });
            }
            _ => break,
        }
    }
    lists_fields.then_some(fields)
}

/// The further positional arguments and the keywords that are left, if any keyword can go.
fn by_position(
    signature: &Signature,
    args: &[Expr],
    keywords: &[Keyword],
    cx: &Cx,
) -> Option<(Vec<Expr>, Vec<Keyword>)> {
    if args.iter().any(Expr::is_starred) {
        return None;
    }
    let (mut more, mut rest) = (Vec::new(), keywords.to_vec());
    // The defaults that would have to be spelt out to reach the next keyword.
    let mut gap: Vec<Expr> = Vec::new();
    for param in signature
        .get(args.len()..)?
        .iter()
        .take_while(|param| param.kind == ParamKind::Plain)
    {
        let Some(index) = rest
            .iter()
            .position(|keyword| keyword.name == Some(param.name.text))
        else {
            let is_spread = rest.iter().any(|keyword| keyword.name.is_none());
            match param
                .default
                .as_ref()
                .filter(|default| default.is_literal() && !is_spread)
            {
                Some(default) => gap.push(default.clone()),
                None => break,
            }
            continue;
        };
        let gap_size: usize = gap
            .iter()
            .map(|default| cx.size.expr(default, Slot::VALUE) + 1)
            .sum();
        let overtakes = rest[..index].iter().all(|earlier| {
            earlier.name.is_some() && cx.facts.can_swap(&earlier.value, &rest[index].value)
        });
        let unpins = if cx.options.library { 1 } else { 3 };
        if !overtakes || gap_size > unpins * param.name.text.len() {
            break;
        }
        more.append(&mut gap);
        more.push(rest.remove(index).value);
    }
    (!more.is_empty()).then_some((more, rest))
}

#[cfg(test)]
mod tests {
    use super::super::testing::{becomes, stays};
    use super::POSITIONAL as RULE;

    #[test]
    fn keywords_become_positions() {
        becomes(
            RULE,
            "def f(a,b=0,*,c=1):0\nf(c=2,a=input())",
            "def f(a,b=0,c=1):0\nf(input(),0,2)",
        );
        becomes(
            RULE,
            "class K:\n def __init__(s,a):0\n def go(s,b):0\nK(a=1).go(b=2)",
            "class K:\n def __init__(s,a):0\n def go(s,b):0\nK(1).go(2)",
        );
    }

    #[test]
    fn keywords_stay_if_order_or_callee_is_unsure() {
        stays(RULE, "def f(a,b):0\nf(b=input(),a=input())");
        stays(RULE, "def f(a,b):0\nf(*input(),b=1)");
        stays(RULE, "def f(a,/,**k):0\nf(1,a=1)");
        stays(RULE, "def f(a,*,b=1):0\nf(*input())");
        stays(RULE, "def f(a,*,b=1):0\nf(1,2)");
        stays(RULE, "def f(a,*,b=1):0\nprint(*map(f,input(),input()))");
        stays(RULE, "def f(a):0\nf=print;f(a=1)");
        stays(
            RULE,
            "class K:\n def go(s,a,b):0\nclass L:\n def go(s,b,a):0\nK().go(a=1,b=2)",
        );
        stays(RULE, "class K:\n def go(s,a,b=0):0\nK.go(K(),b=2,a=1)");
    }
}
