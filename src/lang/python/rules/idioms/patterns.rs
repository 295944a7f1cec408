//! The patterns of `%` and `format`.

use super::text::{field, spec_of, text};
use crate::lang::python::analysis::types::kind;
use crate::lang::python::rules::Cx;
use crate::lang::python::syntax::ast::{Expr, Field, Part};

/// What follows the `%` that formats as this field does.
pub fn percent_code(field: &Field, cx: &Cx) -> Option<String> {
    let spec = spec_of(field)?;
    if spec.is_empty() {
        return field
            .conversion
            .or(cx.formats_plainly(&field.value).then_some('s'))
            .map(String::from);
    }
    let known = cx.types.of(&field.value);
    let is_width = |text: &str| text.chars().all(|digit| digit.is_ascii_digit());
    let code = match (
        spec.strip_prefix('>'),
        spec.strip_suffix('f')
            .and_then(|number| number.split_once('.')),
    ) {
        _ if field.conversion.is_some() => return None,
        (Some(width), _) if known.is(kind::STR) && is_width(width) && !width.starts_with('0') => {
            format!("{width}s")
        }
        (_, Some((width, digits)))
            if known.is(kind::NUMBER)
                && is_width(width)
                && is_width(digits)
                && !digits.is_empty() =>
        {
            spec
        }
        _ if known.is(kind::INT) && is_width(&spec) => spec + "d",
        _ if known.is(kind::INT) && spec.strip_suffix(['o', 'x', 'X']).is_some_and(is_width) => {
            spec
        }
        _ => return None,
    };
    Some(code)
}

/// The parts of `pattern.format(*args)`, if it takes each argument once and in order.
pub fn parse_braces(pattern: &str, args: &[Expr]) -> Option<Vec<Part>> {
    let (mut parts, mut rest, mut used, mut numbered) = (Vec::new(), pattern, 0, None);
    while let Some(at) = rest.find(['{', '}']) {
        parts.push(text(&rest[..at]));
        rest = &rest[at..];
        if rest.starts_with("{{") || rest.starts_with("}}") {
            parts.push(text(&rest[..1]));
            rest = &rest[2..];
            continue;
        }
        let (inside, after) = rest.strip_prefix('{')?.split_once('}')?;
        let (head, spec) = inside.split_once(':').unwrap_or((inside, ""));
        let (number, conversion) = match head.split_once('!') {
            Some((number, code @ ("r" | "s" | "a"))) => (number, code.chars().next()),
            _ => (head, None),
        };
        let in_order = number.is_empty() || number == used.to_string();
        if !in_order
            || *numbered.get_or_insert(number.is_empty()) != number.is_empty()
            || spec.contains('{')
        {
            return None;
        }
        parts.push(field(args.get(used)?, conversion, spec));
        (rest, used) = (after, used + 1);
    }
    parts.push(text(rest));
    Some(parts)
}

/// The parts of `pattern % args`, if `format` has an equal for each of its codes.
pub fn parse_percent(pattern: &str, args: &[Expr], cx: &Cx) -> Option<Vec<Part>> {
    let (mut parts, mut rest, mut args) = (Vec::new(), pattern, args.iter());
    while let Some((before, after)) = rest.split_once('%') {
        parts.push(text(before));
        let end = after.find(|character: char| !character.is_ascii_digit() && character != '.')?;
        let (size, code) = (&after[..end], after[end..].chars().next()?);
        rest = &after[end + code.len_utf8()..];
        if (size, code) == ("", '%') {
            parts.push(text("%"));
            continue;
        }
        let value = args.next()?;
        let is_width = !size.contains('.') && !size.starts_with("00");
        parts.push(match code {
            's' | 'r' | 'a' if size.is_empty() => field(value, Some(code), ""),
            's' if is_width && !size.starts_with('0') && cx.is(value, kind::STR) => {
                field(value, None, &format!(">{size}"))
            }
            'd' | 'i' if is_width && cx.is(value, kind::INT) => field(value, None, size),
            'f' if size.matches('.').count() == 1
                && !size.ends_with('.')
                && !size.starts_with("00")
                && cx.is(value, kind::NUMBER) =>
            {
                field(value, None, &format!("{size}f"))
            }
            _ => return None,
        });
    }
    parts.push(text(rest));
    Some(parts)
}
