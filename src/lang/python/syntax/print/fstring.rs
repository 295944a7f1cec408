//! Prints f-strings, whose fields and quotes constrain each other before Python 3.12.

use super::Printer;
use crate::lang::python::Version;
use crate::lang::python::syntax::ast::{Expr, Field, Fit, Part, Prec, Stmt};
use crate::lang::python::syntax::literals::{self, Piece, Style, Within};

impl Printer {
    pub(super) fn quoted(&mut self, literal: Option<String>) {
        let Some(literal) = literal else {
            self.impossible += 1;
            return;
        };
        if self.style.double_quotes
            && self.within == Within::default()
            && literal.matches('\'').count() == 2
            && !literal.contains('"')
        {
            self.token(&literal.replace('\'', "\""));
        } else {
            self.token(&literal);
        }
    }

    pub(super) fn code(&mut self, body: &[Stmt], repeated: bool) {
        let spellings = [true, false].into_iter().filter_map(|double_quotes| {
            let style = super::Style {
                double_quotes,
                semicolons: true,
                spaced_numbers: self.style.spaced_numbers,
                ..super::Style::default()
            };
            let mut inner = Printer {
                measuring: self.measuring,
                ..Printer::new(self.version, style)
            };
            inner.lines(body);
            inner.push(if repeated { ";" } else { "" });
            let text: Vec<u32> = inner.out.chars().map(u32::from).collect();
            literals::string(&text, self.within).filter(|_| inner.impossible == 0)
        });
        self.quoted(spellings.min_by_key(String::len));
    }

    pub(super) fn fstring(&mut self, parts: &[Part]) {
        let mut literal = self.best_fstring(parts, self.version);
        if literal.is_none() {
            self.impossible += 1;
            literal = self.best_fstring(parts, Version(12).max(self.version));
        }
        self.token(&literal.unwrap_or_default());
    }

    fn best_fstring(&self, parts: &[Part], version: Version) -> Option<String> {
        let mut styles: Vec<Style> = self.within.styles().collect();
        if self.style.double_quotes {
            styles.sort_by_key(|style| (style.quote().len(), style.prefix(), style.quote()));
        }
        let mut best: Option<String> = None;
        let mut printed: Vec<(Within, Option<Vec<String>>)> = Vec::new();
        for style in styles {
            let inside = self.within.field_of(style, version);
            if !printed.iter().any(|(within, _)| *within == inside) {
                let mut fields = Vec::new();
                let spelt = self.fields(parts, inside, version, &mut fields);
                printed.push((inside, spelt.map(|()| fields)));
            }
            let Some((_, Some(fields))) = printed.iter().find(|(within, _)| *within == inside)
            else {
                continue;
            };
            let mut literal = [style.prefix(), "f", style.quote()].concat();
            if self
                .body(parts, style, false, &mut fields.iter(), &mut literal)
                .is_none()
            {
                continue;
            }
            literal += style.quote();
            let has_escapes = literal[2..literal.len() - 1].contains(['\\', '\'', '"']);
            if best.as_ref().is_none_or(|best| literal.len() < best.len()) {
                best = Some(literal);
            }
            if !has_escapes {
                break;
            }
        }
        best
    }

    /// The code of every field in order, those in format specifications included.
    fn fields(
        &self,
        parts: &[Part],
        within: Within,
        version: Version,
        fields: &mut Vec<String>,
    ) -> Option<()> {
        for part in parts {
            if let Part::Field(field) = part {
                let mut inner = Printer {
                    within,
                    measuring: self.measuring,
                    ..Printer::new(version, self.style)
                };
                let exposed = has_bare_colon(&field.value);
                inner.expr(
                    &field.value,
                    if exposed {
                        Fit::at(Prec::Or)
                    } else {
                        Fit::TUPLE
                    },
                );
                if inner.impossible > 0 {
                    return None;
                }
                fields.push(inner.out);
                self.fields(&field.spec, within, version, fields)?;
            }
        }
        Some(())
    }

    fn body(
        &self,
        parts: &[Part],
        style: Style,
        in_spec: bool,
        fields: &mut std::slice::Iter<String>,
        out: &mut String,
    ) -> Option<()> {
        // The length of the text just printed, in which `x=` may be the label of `{x=}`.
        let mut label_room = 0;
        for (index, part) in parts.iter().enumerate() {
            let Field {
                conversion, spec, ..
            } = match part {
                Part::Field(field) => field,
                Part::Text(text) => {
                    let piece = match (in_spec, index + 1 == parts.len()) {
                        (true, _) => Piece::Spec,
                        (false, true) => Piece::Last,
                        (false, false) => Piece::Inner,
                    };
                    let spelt = literals::fstring_text(text, piece, style, self.within)?;
                    label_room = if in_spec || spelt.contains('\\') {
                        0
                    } else {
                        spelt.len()
                    };
                    *out += &spelt;
                    continue;
                }
            };
            let code = fields.next()?;
            let labelled = code.len() < std::mem::take(&mut label_room)
                && !code.contains(['{', '}'])
                && (conversion.is_some() || !spec.is_empty())
                && out
                    .strip_suffix('=')
                    .is_some_and(|text| text.ends_with(code));
            if labelled {
                out.insert(out.len() - code.len() - 1, '{');
            } else {
                *out += if code.starts_with('{') { "{ " } else { "{" };
                *out += code;
            }
            let implied = labelled && spec.is_empty() && *conversion == Some('r');
            out.extend(
                conversion
                    .filter(|_| !implied)
                    .into_iter()
                    .flat_map(|letter| ['!', letter]),
            );
            if !spec.is_empty() {
                out.push(':');
                self.body(spec, style, true, fields, out)?;
            }
            out.push('}');
        }
        Some(())
    }
}

/// Whether a lambda's colon would be taken for the start of a format specification.
fn has_bare_colon(expr: &Expr) -> bool {
    match expr {
        Expr::Lambda(..) => true,
        Expr::If(_, _, otherwise) => has_bare_colon(otherwise),
        Expr::Tuple(items) => items.iter().any(has_bare_colon),
        _ => false,
    }
}
