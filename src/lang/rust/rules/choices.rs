//! Chains of `if`s whose branches differ only in a value, and pairs of assignments.

use super::chains::{expr_of, statement_of};
use super::formats::{print_arguments, printed, render};
use super::idioms::std_method;
use super::record::{Rule, Stage::*, bold, safe};
use crate::lang::rust::analysis::types::Type;
use crate::lang::rust::edit::{Code, Context, Edit, code, joined, operand};
use crate::lang::rust::syntax::Kind::*;
use crate::lang::rust::syntax::format::Piece;
use crate::lang::rust::syntax::precedence::Precedence;
use crate::lang::rust::syntax::{Node, literal};

pub const RULES: &[Rule] = &[
    bold(
        "indexed-choices",
        "Indexes an array in the place of `if`s on remainders; wrong if the number is negative, or \
         a value that is not chosen panics.",
        &[
            (
                r#"if u%2==0{"even"}else{"odd"}"#,
                r#"["odd","even"][1>>u%2]"#,
            ),
            (
                r#"if u%6<1{print!("ab")}else if u%2<1{print!("a")}else if u%3<1{print!("b")}else{print!("{}",u)}"#,
                r#"print!("{}",[&*format!("{}",u),"a","b","ab"][1>>u%2|2>>u%3*2])"#,
            ),
        ],
        &[Compiles.on(&[IF_EXPR], indexed_choice)],
    ),
    safe(
        "shared-calls",
        "Chooses only the value, where every branch prints a text, pushes to one vector or adds to \
         one variable.",
        &[
            (
                r#"if b{print!("yes")}else if n>1{print!("no")}else{print!("?")}"#,
                r#"print!("{}",if b{"yes"}else if n>1{"no"}else{"?"})"#,
            ),
            (
                "let mut a=v;if b{a.push(1)}else{a.push(u)}a",
                "let mut a=v;a.push(if b{1}else{u});a",
            ),
        ],
        &[SameTypes.on(&[IF_EXPR], shared_call)],
    ),
    safe(
        "swaps",
        "Assigns two variables at once in the place of a third.",
        &[(
            "let mut a=n;let mut c=n;let d=a+c;a=c;c=d;(a,c)",
            "let mut a=n;let mut c=n;(c,a)=(a+c,c);(a,c)",
        )],
        &[SameTypes.on(&[LET_STMT], swap)],
    ),
];

/// The conditions of a whole chain that ends in `else`, and the one expression of each branch.
fn chain(head: Node<'_>) -> Option<(Vec<Node<'_>>, Vec<Node<'_>>)> {
    let (mut conditions, mut blocks, mut rest) = (Vec::new(), Vec::new(), head);
    while rest.kind() == IF_EXPR && !head.is_after(&[ELSE_KW]) {
        let [condition, then, other] = rest.split()?;
        conditions.push(condition);
        blocks.push(then);
        rest = other;
    }
    let only = |block: Node<'_>| Some(block.only_expr()?.id);
    let values: Vec<_> = blocks
        .into_iter()
        .chain([rest])
        .map(only)
        .collect::<Option<_>>()?;
    let values = values.into_iter().map(|id| head.tree.node(id)).collect();
    conditions
        .iter()
        .all(|it| !it.holds(&[LET_EXPR]))
        .then_some((conditions, values))
}

/// The start of one print that serves for all of these, and what each gives it, as a `&str`.
fn as_one_print(calls: &[Node]) -> Option<(Code, Vec<Code>)> {
    let formats: Vec<_> = calls.iter().map(|&it| printed(it)).collect::<Option<_>>()?;
    let are_lines = formats
        .iter()
        .all(|it| print_arguments(it.clone(), true).is_some());
    let mut texts = Vec::new();
    for mut format in formats {
        format
            .pieces
            .retain(|piece| *piece != Piece::Text(String::new()));
        if let Some(Piece::Text(last)) = format.pieces.last_mut().filter(|_| are_lines) {
            last.pop();
        }
        let plain = format.pieces.iter().map(|piece| match piece {
            Piece::Text(text) => Some(&**text),
            Piece::Hole(_) => None,
        });
        texts.push(match plain.collect::<Option<String>>() {
            Some(text) => code![literal::string_token(&text)],
            None => code!["&*format!(", render(&format, false), ")"],
        });
    }
    let name = if are_lines { "println" } else { "print" };
    calls[0]
        .tree
        .is_std_macro(name)
        .then(|| (code![name, r#"!("{}","#], texts))
}

/// The start of one assignment that serves for all of these, and what each would assign.
fn as_one_assignment<'t>(
    all: &[Node<'t>],
    is_value: impl Fn(&Node<'t>) -> bool,
) -> Option<(Code, Vec<Code>)> {
    let target = all[0].expr()?.of(PATH_EXPR)?;
    let assigned = |it: &Node<'t>| {
        let [own, value] = it.operands().filter(|_| it.is_assignment())?;
        let operator = it.parts().find(|it| it.is_leaf())?.text();
        (own.text() == target.text() && is_value(&value)).then(|| {
            match operator.trim_end_matches('=') {
                "" => code![value],
                operator => code![own, operator, operand(value, Precedence::Cast)],
            }
        })
    };
    Some((
        code![target, "="],
        all.iter().map(assigned).collect::<Option<_>>()?,
    ))
}

/// Puts an expression in the place of an `if` that may have been a statement.
fn replace_branch(branch: Node, code: Code) -> Edit {
    let needs_end = branch.parent().kind() == EXPR_STMT && !branch.parent().has(SEMICOLON);
    let needs_comma = branch.parent().kind() == MATCH_ARM && !branch.is_before(&[COMMA, R_CURLY]);
    let end = if needs_end {
        ";"
    } else if needs_comma {
        ","
    } else {
        ""
    };
    Edit::replace(branch, code![code, end]).claiming(statement_of(branch).range())
}

/// `if a{b.push(c)}else{b.push(d)}` → `b.push(if a{c}else{d})`
fn shared_call<'t>(cx: &Context<'t>, branch: Node<'t>) -> Option<Edit> {
    let (conditions, calls) = chain(branch).filter(|_| cx.drops_unseen(branch))?;
    let value_of = |call: Node<'t>| match (call.operands(), std_method(cx, call)) {
        (Some([target, value]), _) if call.is_assignment() && call.operator() != EQ => {
            let is_plain = |ty: &Type| ty.is_primitive() || ty.is("String");
            let is_alike =
                matches!(call.operator(), SHLEQ | SHREQ) || cx.program.overloads_operators;
            (cx.type_is(target, is_plain) && !is_alike).then_some(value)
        }
        (_, Some("push" | "push_str")) => call.arguments().pop(),
        _ => None,
    };
    let (start, values, end) = match as_one_print(&calls) {
        Some((start, texts)) if texts.iter().all(|it| it.len() == 1) => (start, texts, code![")"]),
        _ => {
            let values: Vec<Node> = calls
                .iter()
                .map(|&it| value_of(it))
                .collect::<Option<_>>()?;
            let start = |at: usize| cx.slice(calls[at].start()..values[at].start());
            let is_same = |at| {
                start(at)
                    .iter()
                    .map(|it| &it.text)
                    .eq(start(0).iter().map(|it| &it.text))
            };
            let target = cx.names().local(calls[0].expr()?)?.definition;
            let changes_target = |it: &Node<'t>| cx.effects(*it).writes.contains(&target);
            ((1..calls.len()).all(is_same) && !conditions.iter().any(changes_target))
                .then_some(())?;
            let end = code![cx.slice(values[0].end()..calls[0].end())];
            (
                code![start(0)],
                values.iter().map(|it| code![it]).collect(),
                end,
            )
        }
    };
    let arms = values
        .iter()
        .enumerate()
        .map(|(at, value)| match conditions.get(at) {
            Some(condition) => code!["if", condition, "{", value, "}"],
            None => code!["{", value, "}"],
        });
    Some(replace_branch(
        branch,
        code![start, joined(arms, "else"), end],
    ))
}

/// The number and the divisor of `a%3==0` or `a%3<1`.
fn divisibility(condition: Node<'_>) -> Option<(Node<'_>, u128)> {
    let [left, right] = condition.operands()?;
    let [number, divisor] = left.operands().filter(|_| left.operator() == PERCENT)?;
    let is_zero = matches!(
        (condition.operator(), &*right.text()),
        (EQ2, "0") | (L_ANGLE, "1")
    );
    Some((number, literal::integer(divisor)?.0)).filter(|it| is_zero && it.1 > 1)
}

/// `if a%15<1{b}else if a%3<1{c}else if a%5<1{d}else{e}` → `[e,c,d,b][1>>a%3|2>>a%5*2]`
fn indexed_choice<'t>(cx: &Context<'t>, branch: Node<'t>) -> Option<Edit> {
    const SHIFTS: u128 = usize::BITS as u128;
    let (conditions, branches) = chain(branch)?;
    let tests: Vec<_> = conditions
        .into_iter()
        .map(divisibility)
        .collect::<Option<_>>()?;
    let number = tests[0].0;
    // Each divisor that no other divides gets a bit of the index.
    let mut bits: Vec<u128> = tests.iter().map(|it| it.1).collect();
    bits.retain(|&own| {
        !tests
            .iter()
            .any(|&(_, other)| other < own && own % other == 0)
    });
    let factors = |divisor: u128| {
        bits.iter()
            .enumerate()
            .filter(move |(_, bit)| divisor.is_multiple_of(**bit))
    };
    let is_product = |&(own, divisor): &(Node, u128)| {
        own.text() == number.text() && factors(divisor).map(|it| it.1).product::<u128>() == divisor
    };
    let fits = bits.len() < 4 && bits.iter().zip(1..).all(|(bit, step)| bit * step <= SHIFTS);
    (fits && tests.iter().all(is_product)).then_some(())?;
    let is_value =
        |it: &Node<'t>| !cx.is_unit(*it) && cx.effects(*it).is_pure() && !it.holds(&[CALL_EXPR]);
    let print = as_one_print(&branches);
    let is_print = print.is_some();
    let (start, values) = match print.or_else(|| as_one_assignment(&branches, is_value)) {
        Some(both) => both,
        None => (
            code![],
            branches
                .iter()
                .map(|it| is_value(it).then(|| code![it]))
                .collect::<Option<_>>()?,
        ),
    };
    let chosen = |index: usize| {
        let holds = |test: &(Node, u128)| factors(test.1).all(|(at, _)| index >> at & 1 > 0);
        values[tests.iter().position(holds).unwrap_or(tests.len())].clone()
    };
    let terms = bits.iter().enumerate().map(|(at, bit)| {
        let step = if at > 0 {
            format!("*{}", at + 1)
        } else {
            String::new()
        };
        code![
            format!("{}>>", 1 << at),
            operand(number, Precedence::Product),
            format!("%{bit}{step}")
        ]
    });
    let entry = code![
        "[",
        joined((0..1 << bits.len()).map(chosen), ","),
        "][",
        joined(terms, "|"),
        "]"
    ];
    Some(replace_branch(
        branch,
        code![start, entry, if is_print { ")" } else { "" }],
    ))
}

/// `let a=b;c=d;e=a` → `(e,c)=(b,d)`
fn swap<'t>(cx: &Context<'t>, statement: Node<'t>) -> Option<Edit> {
    let [binding, value] = statement.split()?;
    let [kept] = cx
        .names()
        .uses(binding.of(IDENT_PAT).filter(|it| !it.has(REF_KW))?)?[..]
    else {
        return None;
    };
    let mut next = statement.following().map(expr_of);
    let (first, second) = (next.next()?, next.next()?);
    let assigned = |it: Node<'t>| {
        let [target, value] = it.operands().filter(|_| it.operator() == EQ)?;
        Some((cx.names().local(target)?.definition, target, value))
    };
    let ((one, target, other_value), (other, last_target, last)) =
        (assigned(first)?, assigned(second)?);
    // An assignment coerces its value, and one of a tuple does not.
    let is_owned = |it| {
        cx.type_is(it, |ty| {
            cx.is_plain_data(ty) && !ty.holds(&Type::is_reference)
        })
    };
    let is_plain = one != other && last == kept && is_owned(kept);
    (is_plain && cx.drops_unseen(statement.parent())).then(|| {
        let code = code![
            "(",
            last_target,
            ",",
            target,
            ")=(",
            value,
            ",",
            other_value,
            ")"
        ];
        Edit::splice(statement.start()..second.end(), code)
    })
}
