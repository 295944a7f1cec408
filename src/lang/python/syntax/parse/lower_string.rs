//! Turns ruff's strings into ours, with the lone surrogates that ruff replaces put back.

use ruff_python_ast as ruff;
use ruff_text_size::{Ranged, TextRange};

use super::lower_stmt::Lowering;
use crate::lang::python::syntax::ast::{Expr, Field, Part, Slot, Text};

const REPLACEMENT: u32 = 0xfffd;

impl Lowering<'_> {
    pub(super) fn literal(&self, literal: &ruff::StringLiteral) -> Text {
        self.code_points(
            &literal.value,
            literal.range(),
            literal.flags.prefix().is_raw(),
        )
    }

    fn code_points(&self, value: &str, range: TextRange, is_raw: bool) -> Text {
        if value.is_ascii() {
            return value.bytes().map(u32::from).collect();
        }
        let mut text: Text = value.chars().map(u32::from).collect();
        if !is_raw && text.contains(&REPLACEMENT) {
            let replaced = text.iter_mut().filter(|point| **point == REPLACEMENT);
            for (point, written) in replaced.zip(replaced_points(&self.text[range])) {
                *point = written;
            }
        }
        text
    }

    pub(super) fn fstring(&mut self, fstring: &ruff::ExprFString) -> Expr {
        let mut parts = Vec::new();
        for part in fstring.value.iter() {
            match part {
                ruff::FStringPart::Literal(literal) => {
                    parts.push(Part::Text(self.literal(literal)))
                }
                ruff::FStringPart::FString(inner) => {
                    self.elements(&inner.elements, inner.flags.prefix().is_raw(), &mut parts);
                }
            }
        }
        Expr::fstring(parts)
    }

    pub(super) fn template(&mut self, template: &ruff::ExprTString) -> Expr {
        let (mut written, mut parts) = (String::new(), Vec::new());
        for piece in template.value.iter() {
            written += &self.text[piece.range()];
            self.elements(&piece.elements, false, &mut parts);
        }
        let mut values = Vec::new();
        Expr::FString(parts).children(Slot::VALUE, &mut |value, _| values.push(value.clone()));
        Expr::Template(self.ident(&written), values)
    }

    fn elements(
        &mut self,
        elements: &ruff::InterpolatedStringElements,
        is_raw: bool,
        parts: &mut Vec<Part>,
    ) {
        for element in elements.iter() {
            let field = match element {
                ruff::InterpolatedStringElement::Interpolation(field) => field,
                ruff::InterpolatedStringElement::Literal(literal) => {
                    parts.push(Part::Text(self.code_points(
                        &literal.value,
                        literal.range(),
                        is_raw,
                    )));
                    continue;
                }
            };
            let mut conversion = field.conversion.to_char();
            if let Some(debug) = &field.debug_text {
                parts.push(Part::Text(debug.as_str().chars().map(u32::from).collect()));
                conversion = conversion.or(field.format_spec.is_none().then_some('r'));
            }
            let mut spec = Vec::new();
            if let Some(inner) = &field.format_spec {
                self.nested(field, |this| {
                    this.elements(&inner.elements, is_raw, &mut spec)
                });
            }
            parts.push(Part::Field(Field {
                value: self.expr(&field.expression),
                conversion,
                spec: Part::joined(spec),
            }));
        }
    }
}

/// In order, what the source spells at each place where ruff reads U+FFFD.
fn replaced_points(source: &str) -> Vec<u32> {
    let mut points = Vec::new();
    let mut chars = source.chars();
    while let Some(next) = chars.next() {
        let point = if next == '\\' {
            let letter = chars.next();
            let rest = chars.as_str();
            let hex = |digits| {
                rest.get(..digits)
                    .and_then(|hex| u32::from_str_radix(hex, 16).ok())
            };
            let named = "{REPLACEMENT CHARACTER}";
            match letter {
                Some('u') => hex(4),
                Some('U') => hex(8),
                Some('N') => rest
                    .get(..named.len())
                    .filter(|name| name.eq_ignore_ascii_case(named))
                    .map(|_| REPLACEMENT),
                other => other.map(u32::from),
            }
        } else {
            Some(next.into())
        };
        points.extend(point.filter(|point| matches!(*point, 0xd800..=0xdfff | REPLACEMENT)));
    }
    points
}
