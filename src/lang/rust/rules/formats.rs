//! Format strings, and the macros that print them.

use super::punctuation::is_place;
use super::record::{Rule, Stage::*, bold, safe};
use crate::lang::rust::analysis::types::Type;
use crate::lang::rust::edit::{Code, Context, Edit, code};
use crate::lang::rust::syntax::Kind::*;
use crate::lang::rust::syntax::format::{Format, Hole, Piece, Setting, Value};
use crate::lang::rust::syntax::precedence::Precedence;
use crate::lang::rust::syntax::token::listed;
use crate::lang::rust::syntax::{Node, Token, literal};

pub const RULES: &[Rule] = &[
    safe(
        "format-arguments",
        "Puts literals and names into a format string, and drops what formatting does anyway.",
        &[(r#"print!("{} {}","a",&n)"#, r#"print!("a {n}")"#)],
        &[
            Open.on(&[MACRO_EXPR], spell_out_captures),
            Tidy.on(&[MACRO_EXPR], fold_literals),
            Tidy.on(&[REF_EXPR], needless_borrow),
            SameTypes.on(&[MACRO_EXPR], plainer_holes),
            SameTypes.on(&[PREFIX_EXPR, METHOD_CALL_EXPR], needless_conversion),
            SameTypes.on(&[MACRO_EXPR], to_string),
            Close.on(&[MACRO_EXPR], capture_names),
        ],
    ),
    safe(
        "joined-prints",
        "Joins two prints, if the second's values can neither print nor panic.",
        &[(r#"println!("a");print!("{}",n)"#, "print!(\"a\n{}\",n)")],
        &[
            Tidy.on(&[EXPR_STMT], |cx, node| join_prints(cx, node, None)),
            SameTypes.on(&[EXPR_STMT], |cx, node| join_prints(cx, node, Some(false))),
        ],
    ),
    bold(
        "joined-prints-that-may-panic",
        "Joins two prints; wrong if a value of the second panics, since the first's text is \
         then lost.",
        &[(r#"print!("a");print!("{}",v[0])"#, r#"print!("a{}",v[0])"#)],
        &[SameTypes.on(&[EXPR_STMT], |cx, node| join_prints(cx, node, Some(true)))],
    ),
    safe(
        "raw-newlines",
        "Writes `print!` with a line break for `println!`.",
        &[(
            r#"println!("a");println!("")"#,
            "print!(\"a\n\");println!()",
        )],
        &[Close.on(&[MACRO_EXPR], raw_newline)],
    ),
];

/// The string and its arguments, without those that nothing reads and with those captured that
/// `may_capture` allows. A binding that is given twice is given once.
pub fn render(format: &Format, may_capture: bool) -> Code {
    let mut names: Vec<String> = Vec::new();
    let mut arguments: Vec<Code> = Vec::new();
    for (at, value) in format.values.iter().enumerate() {
        let uses = format
            .holes()
            .flat_map(Hole::values)
            .filter(|&used| used == at)
            .count();
        let code = match value {
            Value::Given(node) => code![node],
            Value::Captured(name) => code![name],
        };
        let name = match &code[..] {
            [name] if matches!(name.kind, IDENT | SELF_KW) && !name.text.starts_with("r#") => {
                Some(&*name.text)
            }
            _ => None,
        };
        let earlier = name.and_then(|name| {
            arguments
                .iter()
                .position(|it| it.len() == 1 && &*it[0].text == name)
        });
        names.push(match (name, earlier) {
            _ if uses == 0 => String::new(),
            (_, Some(position)) => position.to_string(),
            (Some(name), _) if may_capture && (uses == 1 || name.len() < 3) => name.to_owned(),
            _ => {
                arguments.push(code);
                (arguments.len() - 1).to_string()
            }
        });
    }
    let mut code = code![literal::string_token(&format.spell(&names))];
    for argument in arguments {
        code.extend(code![",", argument]);
    }
    code
}

/// A format whose values are all arguments, and so can be taken apart.
pub fn open_format(call: Node<'_>) -> Option<Format<'_>> {
    Format::of(call).filter(|format| !format.has_names)
}

/// `"{a}{b}",b=1+c` → `"{1}{}",1+c,a`
fn spell_out_captures(_: &Context, call: Node) -> Option<Edit> {
    let format = Format::of(call).filter(|format| format.has_names)?;
    // A keyword such as `type` is captured bare, but is given as `r#type`.
    let is_keyword = |name: &str| {
        !matches!(
            code![name][..],
            [Token {
                kind: IDENT | SELF_KW,
                ..
            }]
        )
    };
    let is_odd = format
        .values
        .iter()
        .any(|value| matches!(value, Value::Captured(name) if is_keyword(name)));
    let is_assignment = format.given().any(Node::is_assignment);
    (!is_odd && !is_assignment)
        .then(|| Edit::splice(format.range.clone(), render(&format, false)).forced())
}

/// `"{}",a` → `"{a}"`
fn capture_names(_: &Context, call: Node) -> Option<Edit> {
    let format = Format::of(call).filter(|format| !format.given().any(Node::is_assignment))?;
    Some(Edit::splice(format.range.clone(), render(&format, true)))
}

/// `"{}{}","a",1` → `"a1"`, `"<{}>",format!("{}!",a)` → `"<{}!>",a`
fn fold_literals<'t>(cx: &Context<'t>, call: Node<'t>) -> Option<Edit> {
    let mut format = open_format(call)?;
    let uses = |value: usize| {
        format
            .holes()
            .flat_map(Hole::values)
            .filter(|&used| used == value)
            .count()
    };
    let mut pieces = Vec::new();
    let mut values = format.values.clone();
    for piece in &format.pieces {
        let argument = match piece {
            Piece::Hole(hole) if hole.options.is_empty() && uses(hole.value) == 1 => {
                match format.values[hole.value] {
                    Value::Given(argument) => Some(argument),
                    Value::Captured(_) => None,
                }
            }
            _ => None,
        };
        let nested = argument
            .filter(|it| it.std_macro() == Some("format"))
            .and_then(open_format);
        // The inner values are now written as the output goes, not before it.
        let is_plain = |value: Node<'t>| {
            is_mere_name(cx, value)
                && cx.type_is(value, |ty| ty.peeled().is_primitive() || ty.is_text())
        };
        if let Some(text) = argument
            .filter(|_| !cx.program.silences_checks)
            .and_then(displayed)
        {
            pieces.push(Piece::Text(text));
        } else if let Some(mut inner) =
            nested.filter(|inner| inner.given().all(is_plain) && format.values.len() == 1)
        {
            let first = values.len();
            inner.renumber(|value| value + first);
            values.extend(inner.values);
            pieces.extend(inner.pieces);
        } else {
            pieces.push(piece.clone());
        }
    }
    (format.pieces, format.values) = (pieces, values);
    Some(Edit::splice(format.range.clone(), render(&format, false)))
}

/// What `{}` makes of a literal.
fn displayed(node: Node) -> Option<String> {
    let token = node.of(LITERAL)?.tokens().first()?;
    match token.kind {
        STRING | CHAR => literal::text(token),
        TRUE_KW | FALSE_KW => Some(token.text.to_string()),
        _ => literal::integer(node).map(|(value, _)| value.to_string()),
    }
}

/// The holes that show `argument`, if it is a value of a format.
fn holes_of(argument: Node) -> Option<Vec<Hole>> {
    let format = open_format(argument.parent().of(ARG_LIST)?.parent().parent())?;
    let value = format
        .values
        .iter()
        .position(|value| *value == Value::Given(argument))?;
    let is_count = format
        .holes()
        .any(|hole| hole.options.contains(&Setting::Count(value)));
    let is_pointer = |hole: &Hole| hole.options.last() == Some(&Setting::Letter('p'));
    let holes: Vec<Hole> = format
        .holes()
        .filter(|hole| hole.value == value)
        .cloned()
        .collect();
    (!is_count && !holes.iter().any(is_pointer)).then_some(holes)
}

/// `"{}",&a` → `"{}",a`
fn needless_borrow(_: &Context, borrow: Node) -> Option<Edit> {
    let inner = borrow.expr().filter(|inner| {
        matches!(
            inner.kind(),
            PATH_EXPR | METHOD_CALL_EXPR | CALL_EXPR | LITERAL
        )
    })?;
    holes_of(borrow).filter(|_| borrow.range().len() == inner.range().len() + 1)?;
    Some(Edit::replace(borrow, code![inner]))
}

/// `"{}",*a` → `"{}",a`, `"{}",a.to_string()` → `"{}",a`
fn needless_conversion<'t>(cx: &Context<'t>, argument: Node<'t>) -> Option<Edit> {
    let holes = holes_of(argument)?;
    let inner = argument.expr().filter(|&it| !cx.may_change_unseen(it))?;
    let ty = cx.type_of(inner)?;
    let is_text = ty.is_text();
    let name = argument.name().map_or("", Node::word);
    let is_needless = match argument.operator() {
        STAR => ty.is_reference(),
        DOT if cx.methods_named(name).is_empty() => {
            is_text && listed("to_string to_owned clone as_str", name)
                || name == "to_string"
                    && ty.peeled().is_primitive()
                    && holes.iter().all(|hole| hole.options.is_empty())
        }
        _ => false,
    };
    is_needless.then(|| Edit::replace(argument, code![inner]))
}

/// `{:?}` → `{}` for an integer, `{:>4}` → `{:4}` for a number, `{:<4}` → `{:4}` for text
fn plainer_holes<'t>(cx: &Context<'t>, call: Node<'t>) -> Option<Edit> {
    let mut format = open_format(call)?;
    for piece in &mut format.pieces {
        let Piece::Hole(hole) = piece else { continue };
        let Value::Given(value) = format.values[hole.value] else {
            continue;
        };
        let Some(ty) = cx.type_of(value) else {
            continue;
        };
        let ty = ty.peeled();
        let letter = |at: usize| match hole.options.get(at) {
            Some(Setting::Letter(letter)) => *letter,
            _ => ' ',
        };
        let has_fill = matches!(letter(1), '<' | '^' | '>');
        let is_default_side = match letter(0) {
            '>' => ty.is_number(),
            '<' => ty.is("str String char"),
            _ => false,
        };
        if hole.options == [Setting::Letter('?')] && (ty.is_integer() || ty.is("bool"))
            || is_default_side && !has_fill
        {
            hole.options.remove(0);
        }
    }
    Some(Edit::splice(format.range.clone(), render(&format, false)))
}

/// `format!("{}",a.b)` → `a.b.to_string()`
fn to_string<'t>(cx: &Context<'t>, call: Node<'t>) -> Option<Edit> {
    let format = open_format(call).filter(|_| call.std_macro() == Some("format"))?;
    let [value] = format.given().collect::<Vec<_>>()[..] else {
        return None;
    };
    let is_alone =
        format.spell(&["0".to_owned()]) == "{}" && cx.methods_named("to_string").is_empty();
    (is_alone
        && value.kind() != PATH_EXPR
        && !cx.is_adrift(value)
        && !cx.program.mentions("ToString"))
    .then(|| {
        Edit::replace(
            call,
            code![
                crate::lang::rust::edit::operand(value, Precedence::Postfix),
                ".to_string()"
            ],
        )
    })
}

/// A value that is only borrowed, and so is read when its turn in the text comes.
fn is_mere_name(_: &Context, value: Node) -> bool {
    value.kind() == LITERAL || value.kind() == PATH_EXPR && value.range().len() == 1
}

/// What a call of `print!` or `println!` writes.
pub fn printed(call: Node<'_>) -> Option<Format<'_>> {
    let name = call
        .std_macro()
        .filter(|name| listed("print println", name))?;
    let list = call.argument_list()?;
    let mut format = match list.expr() {
        Some(_) => open_format(call)?,
        None => Format {
            pieces: Vec::new(),
            values: Vec::new(),
            range: list.inside(),
            has_names: false,
        },
    };
    format
        .pieces
        .extend((name == "println").then(|| Piece::Text("\n".to_owned())));
    Some(format)
}

/// The arguments that make `print!`, or else `println!`, write this.
pub fn print_arguments(mut format: Format, adds_newline: bool) -> Option<Code> {
    if adds_newline {
        format
            .pieces
            .retain(|piece| *piece != Piece::Text(String::new()));
        let Some(Piece::Text(last)) = format.pieces.last_mut() else {
            return None;
        };
        last.pop().filter(|&letter| letter == '\n')?;
    }
    let code = render(&format, false);
    Some(if adds_newline && &*code[0].text == "\"\"" {
        Code::new()
    } else {
        code
    })
}

/// `println!("a");print!("{}",b)` → `print!("a⏎{}",b)`
///
/// The second call's values are worked out before the first's text is written. `may_fail` says
/// whether they may panic; with `None` there is no compiler to check that the borrows agree.
fn join_prints<'t>(cx: &Context<'t>, statement: Node<'t>, may_fail: Option<bool>) -> Option<Edit> {
    let call_of = |node: Node<'t>| {
        node.of(EXPR_STMT)
            .map_or(Some(node), Node::expr)
            .filter(|it| it.start() == node.start() && !it.has(ATTR))
    };
    let (first, second) = (call_of(statement)?, call_of(statement.following().next()?)?);
    let (mut format, mut later) = (printed(first)?, printed(second)?);
    let is_binding = |value: Node<'t>| value.kind() == LITERAL || cx.names().local(value).is_some();
    let is_number = |value: Node<'t>| {
        value.kind() == LITERAL || is_binding(value) && cx.type_is(value, Type::is_primitive)
    };
    let can_wait = |value: Node<'t>| is_binding(value) || cx.drops_unseen(value);
    let can_hurry = |value: Node<'t>| match may_fail {
        None => {
            format.values.is_empty() && is_binding(value)
                || is_number(value) && format.given().all(is_number)
        }
        Some(may_fail) => {
            let effects = cx.effects(value);
            let disturbs = |earlier: Node<'t>| {
                is_place(earlier)
                    && cx
                        .effects(earlier)
                        .reads
                        .iter()
                        .any(|it| effects.writes.contains(it))
            };
            is_binding(value)
                || cx.drops_unseen(value)
                    && !effects.talks
                    && !effects.jumps
                    && (may_fail || !effects.fails)
                    && !format.given().any(disturbs)
        }
    };
    // A width or a precision that is too large panics before anything is written.
    let is_count = |setting: &Setting| matches!(setting, Setting::Count(_));
    let has_counts = later.holes().any(|hole| hole.options.iter().any(is_count));
    if has_counts && may_fail != Some(true)
        || !format.given().all(can_wait)
        || !later.given().all(can_hurry)
    {
        return None;
    }
    let earlier = format.values.len();
    later.renumber(|value| value + earlier);
    format.values.extend(later.values);
    format.pieces.extend(later.pieces);
    let arguments = print_arguments(format, second.std_macro() == Some("println"))?;
    Some(Edit::splice(
        first.start()..second.end(),
        code![second.tokens()[..2], "(", arguments, ")"],
    ))
}

/// `println!("a")` → `print!("a⏎")`, `println!("")` → `println!()`
fn raw_newline<'t>(cx: &Context<'t>, call: Node<'t>) -> Option<Edit> {
    let name = call.std_macro().filter(|name| name.ends_with("ln"))?;
    let string = cx.tree.leaf(Format::of(call)?.range.start).parent();
    let text = literal::string(string)?;
    if text.is_empty() {
        return Some(Edit::delete(
            string.start() - usize::from(name == "writeln")..call.end() - 1,
        ));
    }
    let shorter = name
        .strip_suffix("ln")
        .filter(|shorter| call.word() == name && cx.tree.is_std_macro(shorter))?;
    let edit = Edit::splice(call.start()..call.start() + 1, code![shorter]);
    Some(edit.and_replace(string, code![literal::string_token(&(text + "\n"))]))
}
