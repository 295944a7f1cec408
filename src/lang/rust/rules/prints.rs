//! Printing text as it comes, in the place of building it first.

use super::chains::{collected, statement_of};
use super::formats::{open_format, print_arguments, printed, render};
use super::idioms::std_method;
use super::record::{Rule, Stage::*, bold, safe};
use crate::lang::rust::edit::{Code, Context, Edit, code, operand};
use crate::lang::rust::syntax::Kind::*;
use crate::lang::rust::syntax::format::{Format, Piece, Setting, Value};
use crate::lang::rust::syntax::precedence::Precedence;
use crate::lang::rust::syntax::{Node, literal};

pub const RULES: &[Rule] = &[
    safe(
        "direct-prints",
        "Writes `print!` for a `write!` to standard output that panics on an error.",
        &[(
            r#"write!(std::io::stdout(),"a{}",n).unwrap()"#,
            r#"print!("a{}",n)"#,
        )],
        &[SameTypes.on(&[MACRO_EXPR], direct_print)],
    ),
    bold(
        "unbuffered-prints",
        "Writes `print!` for every use of a lock or a buffer on standard output; wrong if that is \
         too slow, or changes the order of what is printed.",
        &[(
            r#"let mut a=BufWriter::new(stdout());write!(a,"{}",n).unwrap();a.flush().unwrap();u"#,
            r#"print!("{}",n);();u"#,
        )],
        &[Compiles.on(&[LET_STMT], unbuffered)],
    ),
    bold(
        "printed-joins",
        "Prints in a loop what is joined only to be printed; wrong if the last separator shows.",
        &[(
            r#"println!("{}",[s,s].join("\n"))"#,
            "for it in&[s,s]{print!(\"{}\n\",it)}",
        )],
        &[Compiles.on(&[MACRO_EXPR], printed_join)],
    ),
    bold(
        "printed-strings",
        "Prints each piece of a string that is built only to be printed; wrong if anything else \
         prints or panics in between.",
        &[(
            r#"let mut a=String::new();for c in v{a+=&c.to_string()}print!("{}!",a)"#,
            r#"for c in v{print!("{}",c)}print!("!")"#,
        )],
        &[Compiles.on(&[LET_STMT], printed_string)],
    ),
    bold(
        "padding",
        "Pads an empty string in the place of repeating a character; wrong from 65,536 of them.",
        &[(
            r#"format!("{}!","*".repeat(v.len()))"#,
            r#"format!("{:*<1$}!","",v.len())"#,
        )],
        &[Compiles.on(&[MACRO_EXPR], padding)],
    ),
];

/// `stdout()`, with any lock or buffer around it if `may_wrap`.
fn is_stdout<'t>(cx: &Context<'t>, value: Node<'t>, may_wrap: bool) -> bool {
    let callee = value
        .of(CALL_EXPR)
        .and_then(Node::expr)
        .filter(|&it| cx.names().is_foreign(it));
    let words: Vec<&str> = callee
        .iter()
        .flat_map(|it| it.segments())
        .map(Node::word)
        .collect();
    let inner = match (value.kind(), &words[..]) {
        (_, [.., "stdout"]) => return true,
        (_, [.., "BufWriter", _]) if may_wrap => value.arguments().pop(),
        (REF_EXPR, _) => value.expr(),
        (PATH_EXPR, _) if may_wrap => cx
            .names()
            .definition(value)
            .and_then(|it| it.parent().of(LET_STMT)?.expr()),
        _ => value.receiver_of("lock"),
    };
    inner.is_some_and(|it| is_stdout(cx, it, may_wrap))
}

/// The `print!` that does what a `write!` does.
fn as_print(call: Node) -> Option<Code> {
    let name = call
        .std_macro()?
        .strip_prefix("write")
        .map(|ln| format!("print{ln}"))?;
    let (list, arguments) = (call.argument_list()?, call.arguments());
    let start = arguments.get(1).map_or(list.end() - 1, |it| it.start());
    let rest = &call.tree.tokens[start..list.end() - 1];
    call.tree
        .is_std_macro(&name)
        .then(|| code![name, "!(", rest, ")"])
}

/// `write!(stdout(),"a").unwrap()` → `print!("a")`
fn direct_print<'t>(cx: &Context<'t>, call: Node<'t>) -> Option<Edit> {
    let print = as_print(call).filter(|_| cx.is_output(call) && !cx.program.reads_panics)?;
    let whole = call.parent().receiver_of("unwrap").map(Node::parent)?;
    // As a statement, `print!` drops its temporaries sooner.
    (is_stdout(cx, *call.arguments().first()?, false) && cx.drops_unseen(call))
        .then(|| Edit::replace(whole, print))
}

/// `let mut a=BufWriter::new(stdout());write!(a,"b").unwrap()` → `print!("b")`
fn unbuffered<'t>(cx: &Context<'t>, statement: Node<'t>) -> Option<Edit> {
    statement.expr().filter(|&it| is_stdout(cx, it, true))?;
    let mut edit = Edit::remove(statement);
    for path in cx.names().uses(statement.pattern()?)? {
        let holder = path.parent().of(REF_EXPR).unwrap_or(path).parent();
        let (call, code) = match std_method(cx, holder) {
            Some("flush") => (holder, code!["()"]),
            _ => (
                holder.parent().parent(),
                as_print(holder.parent().parent())?,
            ),
        };
        let outer = call.parent();
        let is_checked = outer.kind() == TRY_EXPR
            || matches!(std_method(cx, outer), Some("unwrap" | "expect" | "ok"));
        edit = edit.and_replace(if is_checked { outer } else { call }, code);
    }
    Some(edit)
}

/// The value in the plain hole that a print starts with, and the format of the rest.
fn split_first(call: Node<'_>) -> Option<(Node<'_>, Format<'_>)> {
    let mut format = printed(call)?;
    format.pieces.retain(|it| *it != Piece::Text(String::new()));
    let Some(Piece::Hole(hole)) = format.pieces.first().cloned() else {
        return None;
    };
    format.pieces.remove(0);
    let is_once = hole.options.is_empty()
        && format
            .holes()
            .all(|it| it.values().all(|it| it != hole.value));
    match format.values[hole.value] {
        Value::Given(value) if is_once => Some((value, format)),
        _ => None,
    }
}

/// The shorter of the calls that print this, or nothing.
fn print_of(format: Format) -> Code {
    match print_arguments(format.clone(), true) {
        _ if format.pieces.is_empty() => Code::new(),
        Some(arguments) => code!["println!(", arguments, ")"],
        None => code!["print!(", render(&format, false), ")"],
    }
}

/// `println!("{}",a.join(" "))` → `for b in&a{print!("{} ",b)}println!()`
fn printed_join<'t>(cx: &Context<'t>, call: Node<'t>) -> Option<Edit> {
    let (value, mut rest) = split_first(call)?;
    let list = value
        .expr()
        .filter(|_| std_method(cx, value) == Some("join"))?;
    let separator = literal::string(value.arguments().pop()?).filter(|it| it.trim().is_empty())?;
    let ends_line = matches!(&rest.pieces[..], [Piece::Text(text)] if text == "\n");
    (separator.is_empty() || ends_line || rest.pieces.is_empty()).then_some(())?;
    if separator == "\n" && ends_line {
        rest.pieces.clear();
    }
    let source = collected(cx, list);
    let walked = source.map_or(code!["&", list], |it| operand(it, Precedence::Open));
    let (name, format) = (
        cx.fresh_name("it", call),
        literal::string_token(&format!("{{}}{separator}")),
    );
    let pays = source.is_some() || rest.pieces.is_empty();
    let code = code![
        "for",
        name,
        "in",
        walked,
        "{print!(",
        format,
        ",",
        name,
        ")}",
        print_of(rest)
    ];
    let is_statement = statement_of(call).parent().kind() == STMT_LIST;
    (pays && is_statement).then(|| Edit::replace(call, code).forced())
}

/// The call that prints a piece of text.
fn print_piece<'t>(cx: &Context<'t>, text: Node<'t>) -> Code {
    let text = text.of(REF_EXPR).and_then(Node::expr).unwrap_or(text);
    let text = text.receiver_of("to_string").unwrap_or(text);
    match (text.argument_list(), literal::string(text)) {
        (Some(list), _) if text.std_macro() == Some("format") => {
            code!["print!(", cx.slice(list.inside()), ")"]
        }
        (_, Some(plain)) if !plain.contains(['{', '}']) => code!["print!(", text, ")"],
        _ => code![r#"print!("{}","#, text, ")"],
    }
}

/// `let mut a=String::new();a+=b;print!("{}!",a)` → `print!("{}",b);print!("!")`
fn printed_string<'t>(cx: &Context<'t>, statement: Node<'t>) -> Option<Edit> {
    let (binding, start) = (
        statement.pattern().filter(|it| it.has(MUT_KW))?,
        statement.expr()?,
    );
    let mut uses = cx.names().uses(binding)?;
    let last = uses.pop()?;
    let call = last
        .enclosing(MACRO_EXPR)
        .filter(|&it| statement_of(it).parent() == statement.parent())?;
    let (shown, rest) = split_first(call)?;
    (shown.receiver_of("trim_end").unwrap_or(shown) == last).then_some(())?;
    let is_empty = matches!(&*start.text(), "String::new()" | r#"format!("")"#);
    let first = if is_empty {
        code![]
    } else {
        code![print_piece(cx, start), ";"]
    };
    let mut edit = Edit::replace(statement, first).and_replace(call, print_of(rest));
    for holder in uses.into_iter().map(Node::parent) {
        let piece = match (holder.operands(), std_method(cx, holder)) {
            (Some([_, piece]), _) if holder.operator() == PLUSEQ => piece,
            (_, Some("push" | "push_str")) => holder.arguments().pop()?,
            _ => return None,
        };
        edit = edit.and_replace(holder, print_piece(cx, piece));
    }
    Some(edit)
}

/// `"{}"," ".repeat(a)` → `"{:1$}","",a`
fn padding<'t>(cx: &Context<'t>, call: Node<'t>) -> Option<Edit> {
    let mut format = open_format(call)?;
    let uses: Vec<usize> = format.holes().flat_map(|hole| hole.values()).collect();
    let mut empty = None;
    for piece in &mut format.pieces {
        let Piece::Hole(hole) = piece else { continue };
        let Value::Given(value) = format.values[hole.value] else {
            continue;
        };
        let is_once = uses.iter().filter(|&&it| it == hole.value).count() == 1;
        let text = value
            .expr()
            .filter(|_| std_method(cx, value) == Some("repeat"));
        let fill = text
            .and_then(literal::string)
            .and_then(|it| it.parse::<char>().ok());
        let Some(fill) =
            fill.filter(|it| is_once && hole.options.is_empty() && !"{}".contains(*it))
        else {
            continue;
        };
        let count = format.values.len();
        format.values.push(Value::Given(value.arguments().pop()?));
        format.values[hole.value] = Value::Captured(r#""""#.to_owned());
        hole.value = *empty.get_or_insert(hole.value);
        hole.options.extend(
            [fill, '<']
                .map(Setting::Letter)
                .into_iter()
                .filter(|_| fill != ' '),
        );
        hole.options.push(Setting::Count(count));
    }
    Some(Edit::splice(format.range.clone(), render(&format, false)))
}
