//! Strings that are put together, whether by f-string, `%`, `format` or `+`.

use super::fold::Constant;
use super::patterns::{parse_braces, parse_percent, percent_code};
use super::shapes::{binary, builtin_call};
use crate::lang::python::analysis::types::kind;
use crate::lang::python::rules::Cx;
use crate::lang::python::syntax::ast::{BinOp, Expr, Field, Part, Slot, Text};

/// A shorter run of one character can't pay for `+'c'*n+`.
const SHORTEST_RUN: usize = 7;

/// A string as the parts of an f-string, with every constant worked into its text.
#[derive(Clone)]
pub struct Template(pub Vec<Part>);

pub fn text(text: &str) -> Part {
    Part::Text(text.chars().map(u32::from).collect())
}

pub fn field(value: &Expr, conversion: Option<char>, spec: &str) -> Part {
    Part::Field(Field {
        value: value.clone(),
        conversion,
        spec: Part::joined(vec![text(spec)]),
    })
}

pub fn spec_of(field: &Field) -> Option<String> {
    match &field.spec[..] {
        [] => Some(String::new()),
        [Part::Text(spec)] => Expr::Str(spec.clone()).as_string(),
        _ => None,
    }
}

impl Template {
    pub fn new(parts: Vec<Part>) -> Self {
        Self(Part::joined(parts))
    }

    /// `None` if `expr` may not be a string.
    pub fn of(expr: &Expr, cx: &Cx) -> Option<Self> {
        let parts = match expr {
            Expr::Str(text) => vec![Part::Text(text.clone())],
            Expr::FString(parts) => parts.clone(),
            Expr::Binary(left, BinOp::Add, right) => {
                [Self::of(left, cx)?.0, Self::of(right, cx)?.0].concat()
            }
            _ => match Self::of_call(expr, cx) {
                Some(parts) => parts,
                None if cx.is(expr, kind::STR) => {
                    return Some(Self::new(vec![Self::whole(expr, cx)]));
                }
                None => return None,
            },
        };
        Some(Self::new(
            parts
                .into_iter()
                .flat_map(|part| Self::simplified(part, cx))
                .collect(),
        ))
    }

    /// What `str` makes of `expr`.
    pub fn shown(expr: &Expr, cx: &Cx) -> Self {
        Self::new(Self::simplified(field(expr, Some('s'), ""), cx))
    }

    fn whole(expr: &Expr, cx: &Cx) -> Part {
        Constant::of(expr, cx)
            .and_then(|constant| constant.text())
            .map_or_else(|| field(expr, None, ""), Part::Text)
    }

    fn of_call(expr: &Expr, cx: &Cx) -> Option<Vec<Part>> {
        let (parts, args) = match (expr, expr.as_builtin_call(), expr.as_method_call()) {
            (_, Some(("str", [value])), _) => return Some(vec![field(value, Some('s'), "")]),
            (_, Some(("repr", [value])), _) => return Some(vec![field(value, Some('r'), "")]),
            (_, Some(("format", [value, spec])), _) => {
                return Some(vec![field(value, None, &spec.as_string()?)]);
            }
            (.., Some((pattern, "format", args))) => {
                (parse_braces(&pattern.as_string()?, args)?, args)
            }
            (.., Some((padded, side @ ("ljust" | "rjust"), [width, fill @ ..]))) => {
                let spec = format!(
                    "{}{}",
                    if side == "ljust" { '<' } else { '>' },
                    width.as_i64().filter(|width| *width > 0)?
                );
                let fits =
                    (fill.is_empty() || fill == [Expr::str(" ")]) && cx.is(padded, kind::STR);
                return fits.then(|| vec![field(padded, None, &spec)]);
            }
            (.., Some((digits, "zfill", [width]))) => {
                let width = width.as_i64().filter(|width| *width > 0)?;
                let [Part::Field(own)] = &Self::of(digits, cx)?.0[..] else {
                    return None;
                };
                let base = spec_of(own).filter(|spec| matches!(&spec[..], "" | "b" | "o" | "x"))?;
                let fits = own.conversion.is_none() && cx.is(&own.value, kind::INT);
                return fits.then(|| vec![field(&own.value, None, &format!("0{width}{base}"))]);
            }
            (Expr::Subscript(..), ..) => return bare_digits(expr, cx).map(|digits| vec![digits]),
            (Expr::Binary(pattern, BinOp::Mod, values), ..) => {
                let pattern = pattern.as_string()?;
                let args = match &**values {
                    Expr::Tuple(_) => values.as_items()?,
                    _ if cx.is(values, kind::KNOWN & !kind::TUPLE) => {
                        std::slice::from_ref(&**values)
                    }
                    _ => return None,
                };
                (parse_percent(&pattern, args, cx)?, args)
            }
            _ => return None,
        };
        let template = Self(parts);
        (template.fields().count() == args.len() && template.can_convert_late(cx))
            .then_some(template.0)
    }

    fn simplified(part: Part, cx: &Cx) -> Vec<Part> {
        let Part::Field(mut own) = part else {
            return vec![part];
        };
        let Some(mut spec) = spec_of(&own) else {
            return vec![Part::Field(own)];
        };
        let known = cx.types.of(&own.value);
        let same_as_str = own.conversion == Some('s')
            || own.conversion == Some('r')
                && known.is(kind::NUMBER
                    | kind::NONE
                    | kind::LIST
                    | kind::TUPLE
                    | kind::DICT
                    | kind::SET);
        if same_as_str && (known.is(kind::STR) || spec.is_empty() && cx.formats_plainly(&own.value))
        {
            own.conversion = None;
        }
        if own.conversion.is_some() {
            return vec![Part::Field(own)];
        }
        let (idle_type, idle_alignment) = match () {
            () if known.is(kind::INT) => ('d', '>'),
            () if known.is(kind::STR) => ('s', '<'),
            () => ('\0', if known.is(kind::FLOAT) { '>' } else { '\0' }),
        };
        let width = spec.strip_suffix(idle_type).unwrap_or(&spec);
        let width = width
            .strip_prefix(idle_alignment)
            .filter(|rest| rest.starts_with(|digit| ('1'..='9').contains(&digit)))
            .unwrap_or(width);
        if width
            .trim_start_matches(['<', '>', '^'])
            .chars()
            .all(|digit| digit.is_ascii_digit())
        {
            spec = width.to_owned();
        }
        if let Some(padded) =
            Constant::of(&own.value, cx).and_then(|constant| pad(&constant, &spec))
        {
            return vec![Part::Text(padded)];
        }
        match Self::of(&own.value, cx) {
            Some(inner) if spec.is_empty() => inner.0,
            _ => vec![field(&own.value, None, &spec)],
        }
    }

    pub fn fields(&self) -> impl Iterator<Item = &Field> {
        self.0.iter().filter_map(|part| match part {
            Part::Field(field) => Some(field),
            Part::Text(_) => None,
        })
    }

    /// Turning all values into text at the end does what turning each in its turn does.
    pub fn can_convert_late(&self, cx: &Cx) -> bool {
        let fields: Vec<&Field> = self.fields().collect();
        let last_loud = fields
            .iter()
            .rposition(|field| !cx.is_quiet(&field.value))
            .unwrap_or(0);
        fields[..last_loud]
            .iter()
            .all(|field| cx.is(&field.value, kind::SCALAR) && cx.always_formats(field))
    }

    pub fn is_harmless(&self, cx: &Cx) -> bool {
        self.fields()
            .all(|field| cx.is_harmless(&field.value) && cx.always_formats(field))
    }

    pub fn spellings(&self, cx: &Cx) -> Vec<Expr> {
        let mut spellings = vec![Expr::fstring(self.0.clone())];
        if self.fields().next().is_some() {
            spellings.extend(self.with_percent(cx));
            spellings.extend(self.with_plus(cx));
        }
        let repeated = Self(self.0.iter().flat_map(split_runs).collect());
        if repeated.0 != self.0 {
            spellings.extend(repeated.with_plus(cx));
            spellings.push(Expr::fstring(
                repeated.0.into_iter().map(as_padding).collect(),
            ));
        }
        spellings
    }

    pub fn shortest(&self, slot: Slot, cx: &Cx) -> Expr {
        super::shortest(self.spellings(cx), slot, cx).expect("an f-string is always offered")
    }

    /// Adds up the fields that are strings already, and the pieces between them.
    fn with_plus(&self, cx: &Cx) -> Option<Expr> {
        let is_string = |part: &Part| matches!(part, Part::Field(Field { value, conversion: None, spec }) if spec.is_empty() && cx.is(value, kind::STR));
        let pieces = self
            .0
            .chunk_by(|first, second| !is_string(first) && !is_string(second))
            .map(|chunk| match chunk {
                [part @ Part::Field(field)] if is_string(part) => field.value.clone(),
                _ => {
                    let piece = Self(chunk.to_vec());
                    let lone = match chunk {
                        [
                            Part::Field(Field {
                                value,
                                conversion: Some('s'),
                                spec,
                            }),
                        ] if spec.is_empty() => builtin_call("str", vec![value.clone()], cx),
                        _ => None,
                    };
                    let forms = [
                        Some(Expr::fstring(chunk.to_vec())),
                        piece.with_percent(cx),
                        lone,
                    ];
                    super::shortest(
                        forms.into_iter().flatten(),
                        Slot::value(crate::lang::python::syntax::ast::Prec::Term),
                        cx,
                    )
                    .expect("an f-string is there")
                }
            });
        // A long sum is a deep tree.
        pieces
            .reduce(|left, right| Expr::binary(left, BinOp::Add, right))
            .filter(|_| self.0.len() < 64)
    }

    fn with_percent(&self, cx: &Cx) -> Option<Expr> {
        let (mut pattern, mut values) = (Text::new(), Vec::new());
        for part in &self.0 {
            match part {
                Part::Text(text) => pattern.extend(
                    text.iter()
                        .flat_map(|&point| vec![point; 1 + usize::from(point == u32::from('%'))]),
                ),
                Part::Field(field) => {
                    pattern.extend(
                        format!("%{}", percent_code(field, cx)?)
                            .chars()
                            .map(u32::from),
                    );
                    values.push(field.value.clone());
                }
            }
        }
        let values = match &values[..] {
            [] => return None,
            [only] if cx.is(only, kind::KNOWN & !kind::TUPLE) => only.clone(),
            _ => Expr::Tuple(values),
        };
        self.can_convert_late(cx)
            .then(|| Expr::binary(Expr::Str(pattern), BinOp::Mod, values))
    }
}

/// `bin(n)[2:]` as `{n:b}`, which differs for a negative number.
fn bare_digits(expr: &Expr, cx: &Cx) -> Option<Part> {
    let Expr::Subscript(prefixed, _) = expr else {
        return None;
    };
    let (base, number) = match prefixed.as_builtin_call()? {
        ("bin", [number]) => ("b", number),
        ("oct", [number]) => ("o", number),
        ("hex", [number]) => ("x", number),
        _ => return None,
    };
    let known = cx.types.of(number);
    let fits = known.is(kind::INT)
        && (known.range.low >= 0.0 || cx.types.is_guessing())
        && *expr == (**prefixed).clone().slice(Some(Expr::int(2)), None, None);
    fits.then(|| field(number, None, base))
}

/// What `format` gives for a constant and a spec that is at most an alignment and a width.
fn pad(constant: &Constant, spec: &str) -> Option<Text> {
    let text = constant.text()?;
    let width = spec.strip_prefix(['<', '>', '^']).unwrap_or(spec);
    if spec.is_empty() {
        return Some(text);
    }
    let gap = usize::from(
        width
            .parse::<u8>()
            .ok()
            .filter(|_| !width.starts_with(['0', '+']))?,
    )
    .saturating_sub(text.len());
    let before = match spec.as_bytes()[0] {
        b'^' => gap / 2,
        b'<' => 0,
        first => gap * usize::from(first == b'>' || matches!(constant, Constant::Int(_))),
    };
    let spaces = |count| vec![u32::from(' '); count];
    Some([spaces(before), text, spaces(gap - before)].concat())
}

/// Cuts long runs of one character out of a text, as fields like `'-'*9`.
fn split_runs(part: &Part) -> Vec<Part> {
    let Part::Text(text) = part else {
        return vec![part.clone()];
    };
    let runs = text.chunk_by(|first, second| first == second).map(|run| {
        let escaped = usize::from(run[0] == u32::from('\n'));
        let at_edge = run.as_ptr_range().start == text.as_ptr_range().start
            || run.as_ptr_range().end == text.as_ptr_range().end;
        if run.len() << escaped
            < SHORTEST_RUN + 3 * usize::from(!at_edge) - 3 * usize::from(run.len() == text.len())
        {
            return Part::Text(run.to_vec());
        }
        field(
            &binary(
                &Expr::Str(run[..1].to_vec()),
                BinOp::Mul,
                &Expr::int(run.len()),
            ),
            None,
            "",
        )
    });
    Part::joined(runs.collect())
}

/// `{' '*9}` as `{'':9}`
fn as_padding(part: Part) -> Part {
    match &part {
        Part::Field(Field {
            value: Expr::Binary(space, BinOp::Mul, count),
            conversion: None,
            spec,
        }) if spec.is_empty() && **space == Expr::str(" ") => count
            .as_i64()
            .filter(|&count| count > 0)
            .map_or(part.clone(), |count| {
                field(&Expr::str(""), None, &count.to_string())
            }),
        _ => part,
    }
}

/// `'a'+str(n)` → `'a%s'%n` or `f'a{n}'`, `f'{s}!'` → `s+'!'`, `'--------'` → `'-'*8`
pub fn formatting(expr: &Expr, slot: Slot, cx: &Cx) -> Vec<Expr> {
    let is_built = match expr {
        // A lone string may be a docstring.
        Expr::Str(text) => {
            text.len() > 3
                && cx.is_finishing()
                && slot.usage != crate::lang::python::syntax::ast::Use::Discarded
        }
        Expr::FString(_) | Expr::Binary(_, BinOp::Add | BinOp::Mod, _) => true,
        Expr::Subscript(..) => bare_digits(expr, cx).is_some(),
        _ => {
            matches!(expr.as_builtin_call(), Some(("str" | "repr" | "format", _)))
                || matches!(
                    expr.as_method_call(),
                    Some((_, "format" | "ljust" | "rjust" | "zfill", _))
                )
        }
    };
    let template = is_built.then(|| Template::of(expr, cx)).flatten();
    // The shortest form of `str(x)` is a field, which an f-string around it may not be able to hold.
    template
        .filter(|template| !template.fields().any(|field| field.value == *expr))
        .map(|template| template.spellings(cx))
        .unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::super::testing::*;

    #[test]
    fn the_shortest_way_to_format_wins() {
        shortens(
            TEXT,
            "'a'+str(i)+'b',f'{s}!',f'{s}','{} {}'.format(i,x),'%d,%s'%(i,s)",
            "f'a{i}b',s+'!',s,f'{i} {x}',f'{i},'+s",
        );
        shortens(
            TEXT,
            "f'a{str(i)}{1+2}',f'{i:>4d}{s:<3}',f'{x:.2f}','{:>4}'.format('ab')",
            "f'a{i}3',f'{i:4}{s:3}','%.2f'%x,'  ab'",
        );
        keeps(
            TEXT,
            "'a'+u,'%s'%u,'%d'%x,f'{p:d}',f'{i:>04}','{1}{0}'.format(u(),v())",
        );
    }

    #[test]
    fn a_value_is_shown_as_it_was_at_its_turn() {
        keeps(TEXT, "'{} {}'.format(a,a.pop())");
    }

    #[test]
    fn runs_are_multiplied() {
        shortens(
            TEXT,
            "'----------','            title'",
            "'-'*10,' '*12+'title'",
        );
        shortens(TEXT, "s.ljust(9),'a'.rjust(3,' ')", "f'{s:9}','  a'");
        keeps(TEXT, "s.ljust(9,'.'),'---','a     b'");
    }

    #[test]
    fn digits_come_from_a_format() {
        shortens(
            TEXT,
            "bin(n)[2:],hex(n)[2:],str(i).zfill(3),bin(n)[2:].zfill(8)",
            "f'{n:b}','%x'%n,'%03d'%i,f'{n:08b}'",
        );
        keeps(TEXT, "bin(i)[2:],bin(n)[3:],s.zfill(3),str(x).zfill(3)");
    }
}
