//! Shorter ways to bind names.

use super::record::{Rule, Stage::*, safe};
use crate::lang::rust::analysis::effects::may_write;
use crate::lang::rust::analysis::types::Type;
use crate::lang::rust::edit::{Code, Context, Edit, code, joined};
use crate::lang::rust::syntax::Kind::*;
use crate::lang::rust::syntax::{Node, literal};

pub const RULES: &[Rule] = &[
    safe(
        "needless-mut",
        "Drops `mut` from a binding that nothing changes.",
        &[("let mut a=v;a.len()", "let a=v;a.len()")],
        &[Tidy.on(&[IDENT_PAT], needless_mut)],
    ),
    safe(
        "patterns",
        "Writes `..` or `_` for the unused parts of a pattern, whichever is shorter.",
        &[(
            "match(n,u,Some(b)){(1,_,_)=>1,(_,_,Some(..))=>2,_=>3}",
            "match(n,u,Some(b)){(1,..)=>1,(..,Some(_))=>2,_=>3}",
        )],
        &[
            Tidy.on(&[RECORD_PAT_FIELD_LIST], unused_fields),
            Tidy.on(&[TUPLE_PAT, TUPLE_STRUCT_PAT], wildcards_to_rest),
            Tidy.on(&[REST_PAT], rest_to_wildcard),
        ],
    ),
    safe(
        "joined-lets",
        "Binds several values in one `let`, if none needs another.",
        &[
            ("let a=n+1;let c=u*2;(a,c)", "let(a,c)=(n+1,u*2);(a,c)"),
            (
                "let a=0u8;let c=0u8;let d=0u8;a+c+d",
                "let[a,c,d]=[0u8;3];a+c+d",
            ),
        ],
        &[Join.on(&[LET_STMT], join_lets)],
    ),
    safe(
        "short-self",
        "Gives `self` a short name in a method that uses it often.",
        &[(
            "struct A(u8);impl A{fn b(&self)->u8{self.0+self.0*self.0*self.0}}A(2).b()",
            "struct A(u8);impl A{fn b(&self)->u8{let this=self;this.0+this.0*this.0*this.0}}\
             A(2).b()",
        )],
        &[Join.on(&[FN], short_self)],
    ),
];

/// `let mut a=1;f(a)` → `let a=1;f(a)`
fn needless_mut<'t>(cx: &Context<'t>, binding: Node<'t>) -> Option<Edit> {
    let keyword = binding.child(MUT_KW).filter(|_| !binding.has(REF_KW))?;
    // Inside a pattern, `mut` also makes the binding a copy where it would be a reference.
    let owner = binding.parent();
    let is_whole = owner.kind() == PARAM || owner.kind() == LET_STMT && owner.expr().is_some();
    let uses = cx.names().uses(binding).filter(|_| is_whole)?;
    uses.into_iter()
        .all(|path| {
            !may_write(path, !cx.program.uses_other_code)
                && (!cx.program.uses_other_code || path.parent().kind() == BIN_EXPR)
        })
        .then(|| Edit::remove(keyword))
}

/// `P{a:x,b:_,c:_}` → `P{a:x,..}`
fn unused_fields(_: &Context, list: Node) -> Option<Edit> {
    let is_wild = |field: &Node| {
        field.kind() == REST_PAT || field.pattern().is_some_and(|it| it.kind() == WILDCARD_PAT)
    };
    list.children()
        .find(is_wild)
        .filter(|_| !list.holds(&[ATTR]))?;
    let kept = list
        .children()
        .filter(|field| !is_wild(field))
        .map(|field| code![field]);
    Some(Edit::splice(
        list.inside(),
        joined(kept.chain([code![".."]]), ","),
    ))
}

/// `A(x,_,_)` → `A(x,..)`
fn wildcards_to_rest(_: &Context, pattern: Node) -> Option<Edit> {
    let parts: Vec<Node> = pattern.children().filter(|it| it.is_pattern()).collect();
    // With `..` a tuple no longer tells the compiler its length.
    let tells_length =
        pattern.kind() == TUPLE_PAT && !matches!(pattern.parent().kind(), MATCH_ARM | FOR_EXPR);
    let runs = parts.chunk_by(|one, other| one.kind() == other.kind());
    let run = runs
        .filter(|run| run[0].kind() == WILDCARD_PAT)
        .max_by_key(|run| run.len())?;
    (!pattern.has(REST_PAT) && !tells_length).then(|| {
        Edit::splice(run[0].start()..run[run.len() - 1].end(), code![".."])
            .claiming(pattern.range())
    })
}

/// `Some(..)` → `Some(_)`
fn rest_to_wildcard(cx: &Context, rest: Node) -> Option<Edit> {
    let pattern = rest.parent().of(TUPLE_STRUCT_PAT)?;
    let fields = match cx.names().definition(pattern) {
        Some(definition) => definition.child(TUPLE_FIELD_LIST)?.children().count(),
        None => usize::from(matches!(
            &*pattern.child(PATH)?.text(),
            "Some" | "Ok" | "Err"
        )),
    };
    (fields == pattern.children().count() - 1).then(|| Edit::replace(rest, code!["_"]))
}

/// `let a:u8=1` → `let a=1u8`
pub fn annotation_to_suffix<'t>(cx: &Context<'t>, statement: Node<'t>) -> Option<Edit> {
    let ty = statement.ty()?;
    let name = cx.declared(ty).filter(Type::is_number)?;
    let value = statement.expr()?;
    let number = if value.operator() == MINUS && value.kind() == PREFIX_EXPR {
        value.expr()?
    } else {
        value
    };
    let edit = Edit::delete(ty.start() - 1..ty.end()).claiming(value.range());
    Some(edit.and_replace(number, suffixed(number, name.std_name())?))
}

pub fn suffixed(number: Node, ty: &str) -> Option<Code> {
    let token = literal::number(number)?;
    let (digits, _) = literal::split_suffix(token);
    Some(code![format!("{}{ty}", digits.trim_end_matches('.'))])
}

/// A `let` that can be one member of a tuple, as its pattern and its value.
pub fn joinable<'t>(cx: &Context<'t>, statement: Node<'t>) -> Option<[Node<'t>; 2]> {
    let [pattern, value] = statement.of(LET_STMT)?.split()?;
    let binds_whole = pattern.kind() == IDENT_PAT && !pattern.has(REF_KW) && !pattern.has(AT);
    let is_spread = value.kind() == TUPLE_EXPR && pattern.kind() == TUPLE_PAT
        || !super::punctuation::is_place(value) && !pattern.holds(&[REF_KW]);
    let has_no_drop = value.descendants().all(|it| {
        it.is_leaf() || matches!(it.kind(), LITERAL | PREFIX_EXPR | ARRAY_EXPR | TUPLE_EXPR)
    });
    let is_readable = pattern
        .find(IDENT_PAT)
        .all(|it| cx.names().uses(it).is_some())
        && !value.holds(&[TOKEN_TREE]);
    (value.is_expr()
        && (binds_whole || is_spread)
        && is_readable
        && (has_no_drop || cx.drops_unseen(value)))
    .then_some([pattern, value])
}

/// `let a=1;let b=2;` → `let(a,b)=(1,2);`, `let a=0;let b=0;let c=0;` → `let[a,b,c]=[0;3];`
fn join_lets<'t>(cx: &Context<'t>, first: Node<'t>) -> Option<Edit> {
    let mut members = vec![joinable(cx, first)?];
    let mut edit = Edit::default();
    let mut is_adjacent = true;
    for statement in first.following().take(64) {
        let is_fixed = |value: Node| {
            !value.holds(&[
                PATH_EXPR,
                MACRO_EXPR,
                INDEX_EXPR,
                METHOD_CALL_EXPR,
                BLOCK_EXPR,
                TRY_EXPR,
                MATCH_EXPR,
                RETURN_EXPR,
                BREAK_EXPR,
                CONTINUE_EXPR,
            ]) && (value.kind() != BIN_EXPR || cx.is_constant(value))
                || value.text() == "vec![]"
        };
        let is_independent = |value: Node| {
            let mut bindings = value
                .find(PATH_EXPR)
                .filter_map(|path| cx.names().definition(path));
            !bindings.any(|binding| members.iter().any(|[pattern, _]| pattern.contains(binding)))
        };
        match joinable(cx, statement) {
            Some([pattern, value]) if is_fixed(value) || is_adjacent && is_independent(value) => {
                members.push([pattern, value]);
                edit = edit.and_remove(statement);
            }
            _ if statement.holds(&[TOKEN_TREE]) => break,
            _ => is_adjacent = false,
        }
    }
    if members.len() < 2 && members[0][1].kind() != TUPLE_EXPR {
        return None;
    }
    let mut patterns = Vec::new();
    let mut values = Vec::new();
    for [pattern, value] in members {
        let is_tuple =
            pattern.kind() == TUPLE_PAT && value.kind() == TUPLE_EXPR && !pattern.has(REST_PAT);
        patterns.extend(if is_tuple {
            pattern.children().collect()
        } else {
            vec![pattern]
        });
        values.extend(if is_tuple {
            value.exprs().collect()
        } else {
            vec![value]
        });
    }
    let types: Vec<Option<Type>> = patterns
        .iter()
        .map(|&it| it.of(IDENT_PAT).and_then(|it| cx.binding_type(it)))
        .collect();
    let are_alike = values
        .iter()
        .all(|value| value.kind() == LITERAL && value.word() == values[0].word())
        && types
            .iter()
            .all(|ty| ty.as_ref().is_some_and(Type::is_primitive) && *ty == types[0]);
    let list = |nodes: &[Node]| joined(nodes.iter().map(|node| code![node]), ",");
    let statement = if patterns.len() < 2 {
        return None;
    } else if are_alike && (values.len() > 2 || values[0].word().len() > 1) {
        code![
            "let[",
            list(&patterns),
            "]=[",
            values[0],
            format!(";{}];", values.len())
        ]
    } else {
        code!["let(", list(&patterns), ")=(", list(&values), ");"]
    };
    Some(edit.and_replace(first, statement))
}

/// `{self.a+self.b+self.c+self.d}` → `{let s=self;s.a+s.b+s.c+s.d}`
fn short_self<'t>(cx: &Context<'t>, method: Node<'t>) -> Option<Edit> {
    let receiver = method.child(PARAM_LIST)?.child(SELF_PARAM)?;
    let body = method.child(BLOCK_EXPR)?.plain_block()?;
    let is_borrowed = receiver.has(AMP);
    let is_hidden = body
        .descendants()
        .any(|it| it.is_item() || it.kind() == TOKEN_TREE)
        || cx.names().is_hidden_from_us("self");
    if is_hidden || !is_borrowed && (!cx.drops_unseen(body) || receiver.has(COLON)) {
        return None;
    }
    let name = cx.fresh_name("self", method);
    let uses = body.find(PATH_EXPR).filter(|path| path.text() == "self");
    let edit = uses.fold(Edit::default(), |edit, path| {
        edit.and_replace(path, code![name])
    });
    let keyword = receiver.child(MUT_KW).filter(|_| !is_borrowed);
    let unique = keyword.map_or(code![], |it| code![it]);
    let edit = keyword.into_iter().fold(edit, Edit::and_remove);
    Some(edit.and_insert(body.start() + 1, code!["let", unique, name, "=self;"]))
}
