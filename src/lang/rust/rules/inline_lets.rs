//! Bindings that are shorter where they are used.

use super::bindings::suffixed;
use super::punctuation::is_place;
use super::record::{Rule, Stage::*, safe};
use crate::lang::rust::analysis::effects::{Effects, RECEIVER, may_write};
use crate::lang::rust::analysis::types::Type;
use crate::lang::rust::edit::{Context, Edit, code, placed, wrapped};
use crate::lang::rust::syntax::Kind::*;
use crate::lang::rust::syntax::{Node, literal};

pub const RULES: &[Rule] = &[safe(
    "inlined-lets",
    "Writes a value where it is used, if it passes nothing whose effects could tell.",
    &[("let a=n.abs();a+1", "n.abs()+1")],
    &[
        SameTypes.on(&[LET_STMT], inline_literal),
        SameTypes.on(&[LET_STMT], inline_alias),
        SameTypes.on(&[LET_STMT], inline_single_use),
    ],
)];

/// How many statements a value may move past.
const MAX_DISTANCE: usize = 64;

/// The binding, the value and the uses of `let a=b;`.
fn plain_let<'t>(
    cx: &Context<'t>,
    statement: Node<'t>,
) -> Option<(Node<'t>, Node<'t>, Vec<Node<'t>>)> {
    let [binding, value] = statement.split()?;
    let is_plain =
        binding.kind() == IDENT_PAT && !binding.has(REF_KW) && !binding.has(AT) && value.is_expr();
    let uses = cx
        .names()
        .uses(binding)
        .filter(|uses| is_plain && !uses.is_empty())?;
    Some((binding, value, uses))
}

/// A literal of type `ty`, with a suffix unless it would have that type in `slot` anyway.
fn typed_literal<'t>(
    cx: &Context<'t>,
    value: Node<'t>,
    ty: &Type,
    slot: Node<'t>,
    sets_type: bool,
) -> Option<Vec<crate::lang::rust::syntax::Token>> {
    let number = if value.kind() == PREFIX_EXPR {
        value.expr()?
    } else {
        value
    };
    if literal::number(number).is_none() {
        return Some(placed(value, slot));
    }
    let holder = slot
        .ancestors()
        .find(|it| !matches!(it.kind(), PAREN_EXPR | PREFIX_EXPR | REF_EXPR))?;
    // A cast gives its own type to a bare literal, which is harmless only for a small one.
    let is_cast_alike = holder == slot.parent()
        && number == value
        && literal::integer(number).is_some_and(|(value, _)| value < 128)
        && holder
            .ty()
            .is_some_and(|target| literal::is_number_type(target.word()));
    let is_bare = match holder.kind() {
        METHOD_CALL_EXPR => false,
        _ if sets_type => false,
        CAST_EXPR => is_cast_alike,
        _ => ty.has_default_numbers() || cx.is_moored(slot),
    };
    let is_float = ty.is_float();
    let digits = literal::split_suffix(literal::number(number)?).0;
    let digits = match is_bare {
        true if is_float => code![literal::spell_float(digits, false)?],
        true => code![digits],
        false => suffixed(number, ty.std_name())?,
    };
    let code = code![cx.slice(value.start()..number.start()), digits];
    Some(wrapped(
        code,
        !crate::lang::rust::syntax::precedence::fits(value, slot),
    ))
}

pub fn is_literal(value: Node) -> bool {
    value.kind() == LITERAL
        || value.operator() == MINUS && value.split().is_some_and(|[it]| it.kind() == LITERAL)
}

/// Whether `slot` is the whole of a plain `{}`, where a literal becomes part of the string.
fn is_shown(slot: Node) -> bool {
    slot.parent()
        .parent()
        .parent()
        .std_macro()
        .is_some_and(|name| name.contains("print") || name == "format")
}

/// Puts a literal in every one of `uses`. Two of them in one operation would leave it untyped.
pub fn spread_literal<'t>(
    cx: &Context<'t>,
    owner: Node<'t>,
    value: Node<'t>,
    ty: &Type,
    uses: &[Node<'t>],
) -> Option<Edit> {
    let mut edit = Edit::remove(owner);
    let mut is_folded = true;
    let mut may_set_type =
        !ty.has_default_numbers() && (owner.is_item() || cx.type_of(value).is_some());
    // A suffix that a later stage will most likely drop.
    let mut spare = 0;
    for &slot in uses {
        let whole = slot
            .ancestors()
            .take_while(|it| matches!(it.kind(), BIN_EXPR | PAREN_EXPR | PREFIX_EXPR | RANGE_EXPR))
            .last()
            .unwrap_or(slot);
        let is_alone = uses.iter().filter(|other| whole.contains(**other)).count() == 1;
        (is_alone
            || ty.has_default_numbers()
            || cx.is_moored(whole)
                && !whole
                    .descendants()
                    .any(|it| matches!(it.kind(), EQ2 | NEQ | L_ANGLE | R_ANGLE | LTEQ | GTEQ)))
        .then_some(())?;
        // The declaration may be what gave its type to the counter or binding that the slot feeds.
        let feeds_binding = matches!(
            whole.parent().kind(),
            FOR_EXPR | LET_STMT | METHOD_CALL_EXPR
        );
        let sets_type = may_set_type && feeds_binding;
        may_set_type &= !sets_type;
        spare += if sets_type { ty.std_name().len() } else { 0 };
        edit = edit
            .and_replace(slot, typed_literal(cx, value, ty, slot, sets_type)?)
            .claiming(whole.range());
        is_folded &= is_shown(slot);
    }
    // In a string it needs no quotes, suffix, braces or comma.
    let pays = is_folded
        && uses.len() * value.word().len() < value.word().len() + 7 + uses.len() * 4
        || edit.gain(cx.tree) + spare as isize > 0;
    Some(edit.forced_if(pays))
}

/// `let a=1;f(a,a)` → `f(1,1)`
fn inline_literal<'t>(cx: &Context<'t>, statement: Node<'t>) -> Option<Edit> {
    let (binding, value, uses) = plain_let(cx, statement)
        .filter(|(binding, value, _)| is_literal(*value) && !binding.has(MUT_KW))?;
    let ty = cx.type_of(value).or_else(|| cx.binding_type(binding))?;
    let is_located = cx.program.sees_addresses;
    spread_literal(cx, statement, value, &ty, &uses).filter(|_| !is_located)
}

/// `let a=b;f(a,a)` → `f(b,b)`, where neither ever changes or `b` is not used again.
fn inline_alias<'t>(cx: &Context<'t>, statement: Node<'t>) -> Option<Edit> {
    let (binding, value, uses) = plain_let(cx, statement).filter(|_| cx.drops_unseen(statement))?;
    let borrowed = value
        .of(REF_EXPR)
        .filter(|it| !it.has(RAW_KW))
        .and_then(Node::expr);
    let source = cx
        .names()
        .definition(borrowed.unwrap_or(value).of(PATH_EXPR)?)?
        .of(IDENT_PAT)?;
    let others = cx.names().uses(source)?;
    let is_written = |paths: &[Node<'t>]| {
        paths
            .iter()
            .any(|path| path.start() >= statement.end() && may_write(*path, true))
    };
    // The target of an assignment is worked out after its value.
    let comes_later = |other: &Node| {
        other.start() > value.start()
            || statement.ancestors().any(|it| {
                it.is_assignment() && it.expr().is_some_and(|target| target.contains(*other))
            })
    };
    let is_last_use = !others.iter().any(comes_later) && !repeats_between(source, statement);
    let is_lent = || {
        let mut others = statement
            .enclosing(FN)
            .into_iter()
            .flat_map(|it| it.find(IDENT_PAT));
        others.any(|other| {
            other != source && other != binding && cx.lenders(other).contains(&source.id)
        })
    };
    // Inside a pattern, `mut` also makes the binding a copy where it would be a reference.
    let may_be_mut =
        matches!(source.parent().kind(), FOR_EXPR | PARAM) && source.range().len() == 1;
    let is_steady = match borrowed {
        // While the borrow lasts nothing else can change its source.
        Some(_) => {
            !binding.has(MUT_KW)
                && uses
                    .iter()
                    .all(|path| path.enclosing(CLOSURE_EXPR) == statement.enclosing(CLOSURE_EXPR))
        }
        None if binding.has(MUT_KW) => {
            is_last_use && (source.has(MUT_KW) || may_be_mut) && !is_lent()
        }
        None => {
            !source.has(MUT_KW)
                || !is_written(&others)
                    && uses.iter().all(|path| {
                        path.enclosing(CLOSURE_EXPR) == statement.enclosing(CLOSURE_EXPR)
                    })
        }
    };
    let is_accessed = |path: &Node| {
        matches!(
            path.parent().kind(),
            INDEX_EXPR | FIELD_EXPR | METHOD_CALL_EXPR
        ) && path.parent().expr() == Some(*path)
    };
    let cost: usize = uses
        .iter()
        .filter(|path| borrowed.is_some() && !is_accessed(path))
        .count()
        * if value.has(MUT_KW) { 5 } else { 1 };
    // The source will now change, so in the same round it may not lose its `mut`, and no earlier
    // use of it may move later.
    let earlier = others
        .iter()
        .chain([&source])
        .filter(|_| binding.has(MUT_KW));
    let edit = earlier.fold(Edit::remove(statement), |edit, path| {
        edit.claiming(path.range())
    });
    let edit = match borrowed.is_none() && binding.has(MUT_KW) && !source.has(MUT_KW) {
        true => edit.and_replace(source, code!["mut", source]),
        false => edit,
    };
    is_steady.then(|| {
        uses.iter()
            .fold(edit, |edit, &slot| {
                edit.and_replace(slot, placed(value, slot))
            })
            .forced_if(cost < 8)
    })
}

/// Whether `inner` can run more than once for each time that `outer` does.
fn repeats_between(outer: Node, inner: Node) -> bool {
    let mut child = inner;
    inner
        .ancestors()
        .take_while(|it| !it.contains(outer))
        .any(|parent| {
            let is_source = parent.kind() == FOR_EXPR && parent.expr() == Some(child);
            child = parent;
            matches!(
                parent.kind(),
                LOOP_EXPR | WHILE_EXPR | FOR_EXPR | CLOSURE_EXPR | FN
            ) && !is_source
        })
}

/// What runs in `statement` before `slot`, and whether `slot` is then sure to run, once.
pub fn path_to<'t>(statement: Node<'t>, slot: Node<'t>) -> (Vec<Node<'t>>, bool) {
    let mut before = Vec::new();
    let mut is_sure = true;
    let mut child = slot;
    for parent in slot.ancestors().take_while(|it| statement.contains(*it)) {
        let is_first = parent.expr() == Some(child);
        is_sure &= match parent.kind() {
            IF_EXPR | MATCH_EXPR | FOR_EXPR => is_first,
            BIN_EXPR => is_first || !matches!(parent.operator(), AMP2 | PIPE2),
            LOOP_EXPR | WHILE_EXPR | CLOSURE_EXPR | LET_ELSE | MATCH_GUARD => false,
            BLOCK_EXPR => parent.plain_block().is_some(),
            ARG_LIST => parent
                .parent()
                .parent()
                .std_macro()
                .is_none_or(|name| !name.contains("assert") || is_first && name == "assert"),
            // `[a;0]` drops its element, and the last fields of a struct literal come from its base.
            _ => true,
        };
        let runs_before = |other: &Node| match parent.is_assignment() {
            true => {
                *other != child
                    && (is_first || other.kind() != PATH_EXPR || parent.operator() != EQ)
            }
            false => {
                other.start() < child.start()
                    && !other.is_pattern()
                    && !other.is_type()
                    && !other.is_item()
            }
        };
        // Naming a function runs nothing yet.
        before.extend(
            parent
                .children()
                .filter(runs_before)
                .filter(|other| parent.kind() != CALL_EXPR || other.kind() != PATH_EXPR),
        );
        child = parent;
    }
    (before, is_sure)
}

/// Whether `node` means the same wherever in its function it stands.
pub fn can_move<'t>(cx: &Context<'t>, node: Node<'t>) -> bool {
    !node
        .descendants()
        .any(|it| it.kind() == TOKEN_TREE || it.is_item())
        && node
            .find(PATH_EXPR)
            .all(|path| match cx.names().local(path) {
                Some(symbol) => cx.names().is_plain(symbol, cx.tree),
                None => path.segments().len() > 1 || !cx.is_unmarked_binding(path.word()),
            })
        && node.find(MACRO_EXPR).all(|call| {
            crate::lang::rust::syntax::format::Format::of(call).is_none_or(|it| !it.has_names)
        })
}

/// Whether no block around `inner` but not around `outer` brings names of its own.
pub fn sees_same_items(outer: Node, inner: Node) -> bool {
    let hides = |item: Node| {
        item.kind() == USE
            || item
                .name()
                .is_some_and(|name| item.is_item() && !name.tokens()[0].marked)
    };
    inner
        .ancestors()
        .take_while(|it| !it.contains(outer))
        .all(|it| it.kind() != MODULE && (it.kind() != STMT_LIST || !it.children().any(hides)))
}

/// `let a=f();g(a)` → `g(f())`
fn inline_single_use<'t>(cx: &Context<'t>, statement: Node<'t>) -> Option<Edit> {
    let (binding, value, uses) =
        plain_let(cx, statement).filter(|(_, value, _)| !is_literal(*value))?;
    let [slot] = uses[..] else { return None };
    let skipped: Vec<Node> = statement
        .following()
        .take(MAX_DISTANCE)
        .take_while(|it| !it.contains(slot))
        .collect();
    let home = skipped
        .last()
        .unwrap_or(&statement)
        .following()
        .next()
        .filter(|it| it.contains(slot))?;
    if !cx.drops_unseen(value)
        || !can_move(cx, value)
        || !sees_same_items(statement, slot)
        || !keeps_meaning(cx, binding, value, slot)
    {
        return None;
    }
    let (before, is_sure) = path_to(home, slot);
    let own = match value.kind() {
        // Making a closure runs nothing, though a `move` one reads what it captures.
        CLOSURE_EXPR => Effects {
            reads: cx.effects(value).reads,
            ..Effects::default()
        },
        _ => cx.effects(value),
    };
    let passed: Vec<Node> = skipped
        .into_iter()
        .chain(before)
        .chain(
            before_place_is_read(slot)
                .filter(|&it| is_place(value) && !cx.effects(it).writes.is_empty()),
        )
        .filter(|it| !it.is_item())
        .collect();
    let is_repeated = repeats_between(statement, slot);
    let is_cheap = || {
        value.kind() == CLOSURE_EXPR
            || !value.holds(&[CALL_EXPR, METHOD_CALL_EXPR, MACRO_EXPR, SEMICOLON])
                && !value.find(REF_EXPR).any(|it| lends_temporary(cx, it))
    };
    let is_steady = || {
        let is_fixed = |&id: &usize| {
            id != RECEIVER
                && !cx.tree.node(id).has(MUT_KW)
                && cx
                    .binding_type(cx.tree.node(id))
                    .is_some_and(|ty| cx.is_plain_data(&ty))
        };
        own.reads.iter().all(is_fixed)
            || slot.enclosing(CLOSURE_EXPR) == statement.enclosing(CLOSURE_EXPR)
                && own.commutes_with(&cx.effects(home))
    };
    let is_safe = (is_sure || own.is_idle())
        && (!is_repeated || !binding.has(MUT_KW) && is_cheap() && is_steady())
        && (!own.jumps || !value.holds(&[BREAK_EXPR, CONTINUE_EXPR]))
        && passed
            .into_iter()
            .all(|other| own.commutes_with(&cx.effects(other)));
    is_safe.then(|| {
        Edit::remove(statement)
            .and_replace(slot, placed(value, slot))
            .claiming(slot.start() - 1..slot.end() + 1)
    })
}

/// What runs after `slot` but before a place that stands there is read: guards, or an index.
fn before_place_is_read(slot: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    let is_in_base = move |outer: &Node| outer.expr().is_some_and(|it| it.contains(slot));
    let places = slot
        .ancestors()
        .take_while(move |it| (is_place(*it) || it.kind() == MATCH_EXPR) && is_in_base(it));
    places.flat_map(|it| {
        let arms = it
            .child(MATCH_ARM_LIST)
            .into_iter()
            .flat_map(Node::children);
        it.exprs()
            .skip(1)
            .chain(arms.filter_map(|arm| arm.child(MATCH_GUARD)))
    })
}

/// `&mut(0..9)`: a value that can change with no `mut` binding, and that each run makes afresh.
fn lends_temporary<'t>(cx: &Context<'t>, borrow: Node<'t>) -> bool {
    let parts = std::iter::successors(borrow.expr(), |it| it.expr().filter(|_| is_place(*it)));
    let is_binding = |root: Node<'t>| root.text() == "self" || cx.names().local(root).is_some();
    borrow.has(MUT_KW) && !parts.last().is_some_and(is_binding)
}

/// Whether `value` in `slot` has the type that the binding had, and lives long enough.
fn keeps_meaning<'t>(cx: &Context<'t>, binding: Node<'t>, value: Node<'t>, slot: Node<'t>) -> bool {
    let ty = cx.binding_type(binding);
    let holder = slot
        .ancestors()
        .find(|it| !matches!(it.kind(), PAREN_EXPR | PREFIX_EXPR))
        .unwrap_or(slot);
    let keeps_type = !cx.is_adrift(value)
        || holder.kind() != CAST_EXPR
            && (cx.is_screened
                || cx.is_moored(slot)
                || ty.as_ref().is_some_and(Type::has_default_numbers));
    let is_assigned = slot.ancestors().any(|it| {
        it.is_assignment()
            && it
                .expr()
                .is_some_and(|target| target.start() == slot.start())
    });
    // A place would be changed itself where the binding changed a copy.
    let changes_source = binding.has(MUT_KW) && (is_place(value) || is_assigned);
    let is_borrowed = matches!(holder.kind(), METHOD_CALL_EXPR | REF_EXPR | INDEX_EXPR);
    let is_owned = !is_place(value)
        && value.kind() != REF_EXPR
        && ty
            .as_ref()
            .is_none_or(|ty| !ty.is_reference() && !ty.is_primitive());
    let keeper = slot
        .ancestors()
        .find(|it| !it.is_expr() && it.kind() != ARG_LIST)
        .and_then(|it| it.of(LET_STMT));
    let is_borrow = |ty: &Type| {
        ty.is_reference()
            || ["Iter", "Chars", "Split"]
                .iter()
                .any(|it| ty.std_name().contains(it))
    };
    let keeps_borrow = keeper.is_some_and(|it| {
        it.expr() != Some(holder).filter(|it| it.kind() == REF_EXPR)
            && it.pattern().is_some_and(|pattern| {
                pattern
                    .find(IDENT_PAT)
                    .any(|it| cx.binding_type(it).is_some_and(|ty| ty.holds(&is_borrow)))
            })
    });
    keeps_type && !changes_source && !(is_borrowed && is_owned && keeps_borrow)
}
