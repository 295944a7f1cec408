//! When code may be moved, repeated or dropped, given what is known of its types.

use super::shapes::rebinds;
use crate::lang::python::analysis::types::{Kinds, kind};
use crate::lang::python::analysis::{Effects, Var};
use crate::lang::python::rules::Cx;
use crate::lang::python::rules::local::is_towering;
use crate::lang::python::syntax::ast::{
    BinOp, CmpOp, Comp, CompKind, Expr, Field, Name, Part, Stmt, UnaryOp, Use, VarId, walk_exprs,
};

/// Methods of a string that take no argument and never fail.
const TOTAL_METHODS: &[&str] = &[
    "upper", "lower", "title", "strip", "split", "isdigit", "isalpha", "isupper", "islower",
];

pub fn is_pause(expr: &Expr) -> bool {
    matches!(expr, Expr::Yield(_) | Expr::YieldFrom(_) | Expr::Await(_))
}

/// Its own scope may bind it again while a generator waits.
fn changes_meanwhile(variable: &Var) -> bool {
    variable.captured && (variable.writes > 1 || variable.repeated)
}

impl Cx<'_> {
    pub fn is(&self, expr: &Expr, kinds: Kinds) -> bool {
        self.types.of(expr).is(kinds)
    }

    pub fn are(&self, exprs: [&Expr; 2], kinds: Kinds) -> bool {
        exprs.iter().all(|expr| self.is(expr, kinds))
    }

    /// Every object takes operators as the standard ones do.
    pub fn is_ordinary(&self) -> bool {
        self.facts.plain_objects && !self.facts.observed.foreign && !self.options.library
    }

    pub fn is_bound(&self, name: Name) -> bool {
        let variable = self.facts.var(name);
        // A function that is defined before a variable is bound may also be called before.
        let is_early =
            variable.dominated && (!variable.captured || variable.binding == Some(variable.first));
        name.fact != 0 || name.id == VarId::BUILTIN || is_early
    }

    /// Only its own scope, by name, can see or change the variable.
    pub fn is_private(&self, name: Name) -> bool {
        let variable = self.facts.var(name);
        variable.is_private()
    }

    /// `str` and `format` agree on it, and neither prints or fails.
    pub fn formats_plainly(&self, expr: &Expr) -> bool {
        self.types.surface.formats_plainly || self.is(expr, kind::SCALAR)
    }

    /// Evaluating it can't fail and changes nothing.
    pub fn is_harmless(&self, expr: &Expr) -> bool {
        (self.facts.effects(expr).is_droppable()
            || self.typed_effects(expr, Use::Value).is_droppable())
            && !expr.any(&mut |part| part.as_name().is_some_and(|name| !self.is_bound(name)))
    }

    /// Evaluating it changes nothing, though it may fail.
    pub fn is_quiet(&self, expr: &Expr) -> bool {
        self.facts.effects(expr).is_pure() || self.typed_effects(expr, Use::Value).is_pure()
    }

    /// The same, for a generator that is also run to its end.
    pub fn runs_quietly(&self, expr: &Expr) -> bool {
        match expr {
            Expr::Comp(comp) if comp.kind == CompKind::Generator => {
                self.is_quiet(&Expr::Comp(Box::new(Comp {
                    kind: CompKind::List,
                    ..(**comp).clone()
                })))
            }
            _ => self.is_quiet(expr),
        }
    }

    /// Another operator may take these operands, and no message that the program reads will change.
    pub fn may_reword(&self, operands: [&Expr; 2]) -> bool {
        !self.facts.observed.messages.types
            || self.are(operands, kind::NUMBER)
            || self.are(operands, kind::STR)
    }

    /// The same for a `*` before an iterable.
    pub fn may_spread(&self, iterable: &Expr) -> bool {
        !self.facts.observed.messages.types || self.is(iterable, kind::SIZED | kind::ITERATOR)
    }

    /// A string or a list may be multiplied by it, where `range` took it.
    pub fn is_count(&self, count: &Expr) -> bool {
        self.is(count, kind::INTEGER) || self.is_ordinary() && !self.facts.observed.messages.types
    }

    /// Reaching the end of the module does what `exit()` does: no importer goes on.
    pub fn ends_with_module(&self) -> bool {
        !self.options.library && self.options.entry_points.is_empty()
    }

    /// The effects of evaluating an expression, given what is known of its types.
    pub fn effects(&self, expr: &Expr) -> Effects {
        self.effects_as(expr, Use::Value)
    }

    pub fn effects_as(&self, expr: &Expr, usage: Use) -> Effects {
        let mut effects = self.typed_effects(expr, usage);
        let is_fixed = |name: Name| {
            name.id == VarId::BUILTIN
                || !self.facts.var(name).volatile && self.is(&Expr::Name(name), kind::SCALAR)
        };
        if effects.is_pure() && effects.reads {
            effects.reads =
                expr.any(&mut |part| part.as_name().is_some_and(|name| !is_fixed(name)));
        }
        effects
    }

    fn typed_effects(&self, expr: &Expr, usage: Use) -> Effects {
        // The type of each node is worked out from all that is under it.
        if is_towering(expr) {
            return self.facts.effects_as(expr, usage);
        }
        let only_reads = Effects {
            reads: true,
            ..Effects::NONE
        };
        self.facts
            .effects_knowing(expr, usage, &|node, usage, own, used| {
                let own = match () {
                    () if own.is_droppable() || own.binds || usage.is_target() => own,
                    () if self.is_total(node, usage) => only_reads,
                    () if own.writes && self.only_fails(node) => Effects::PURE,
                    () => own,
                };
                let plain = match usage {
                    Use::Test => kind::KNOWN,
                    Use::Iterated => kind::STR,
                    _ => 0,
                };
                own | if !used.is_droppable() && self.is(node, plain) {
                    only_reads
                } else {
                    used
                }
            })
    }

    /// Once its parts have their values, the node can't fail and changes nothing.
    fn is_total(&self, node: &Expr, usage: Use) -> bool {
        match node {
            Expr::Name(name) => self.is_bound(*name),
            Expr::Unary(UnaryOp::Invert, operand) => self.is(operand, kind::INTEGER),
            Expr::Unary(_, operand) => self.is(operand, kind::NUMBER),
            Expr::Binary(left, op, right) => self.never_fails(left, *op, right),
            Expr::Compare(first, links) => {
                let lefts = std::iter::once(&**first).chain(links.iter().map(|link| &link.1));
                lefts
                    .zip(links)
                    .all(|(left, (op, right))| self.are_comparable(left, *op, right))
            }
            Expr::Logic(_, operands) => operands.iter().all(|it| self.is(it, kind::KNOWN)),
            Expr::FString(parts) => parts.iter().all(|part| match part {
                Part::Text(_) => true,
                Part::Field(field) => self.always_formats(field),
            }),
            Expr::Attribute(text, name) => {
                usage == Use::Callee && TOTAL_METHODS.contains(name) && self.is(text, kind::STR)
            }
            Expr::Subscript(object, index) => self.is_in_range(object, index),
            Expr::Call(..) => self.calm_call_operands(node).is_some(),
            _ => false,
        }
    }

    /// It may fail, but changes nothing.
    fn only_fails(&self, node: &Expr) -> bool {
        match node {
            Expr::Binary(left, _, right) => self.are([left, right], kind::SCALAR),
            Expr::Attribute(object, _) => self.is(object, kind::OBJECT | kind::NONE),
            Expr::Subscript(object, index) => {
                self.is(object, kind::SEQUENCE | kind::DICT) && self.is(index, kind::KNOWN)
            }
            _ => false,
        }
    }

    /// It may be an integer too large to be a float, and the program could catch that.
    fn may_overflow(&self, number: &Expr) -> bool {
        let value = self.types.of(number);
        let fits = value.is(kind::FLOAT) || value.range.low > -1e300 && value.range.high < 1e300;
        self.facts.observed.overflows && value.is(kind::NUMBER) && !fits
    }

    fn never_fails(&self, left: &Expr, op: BinOp, right: &Expr) -> bool {
        let makes_float = op == BinOp::Div || !self.are([left, right], kind::INTEGER);
        if makes_float
            && self.are([left, right], kind::NUMBER)
            && (self.may_overflow(left) || self.may_overflow(right))
        {
            return false;
        }
        let (left, right) = (self.types.of(left), self.types.of(right));
        let both = |kinds| left.is(kinds) && right.is(kinds);
        let small = right.is_integer_within(0.0, 64.0);
        match op {
            BinOp::Add => both(kind::NUMBER) || both(kind::STR) || both(kind::LIST),
            BinOp::Sub => both(kind::NUMBER),
            BinOp::Mul => {
                both(kind::NUMBER) || left.is(kind::STR) && right.is_integer_within(-1e3, 1e3)
            }
            BinOp::Div | BinOp::FloorDiv | BinOp::Mod => {
                left.is(kind::NUMBER) && right.is(kind::INTEGER) && !right.range.contains(0.0)
            }
            BinOp::BitAnd | BinOp::BitOr | BinOp::BitXor => both(kind::INTEGER),
            BinOp::Shl | BinOp::Shr | BinOp::Pow => left.is(kind::INTEGER) && small,
            BinOp::MatMul => false,
        }
    }

    fn are_comparable(&self, left: &Expr, op: CmpOp, right: &Expr) -> bool {
        match op {
            CmpOp::Is | CmpOp::IsNot => true,
            CmpOp::Eq | CmpOp::Ne => {
                self.are([left, right], kind::KNOWN)
                    && (self.is(left, kind::SCALAR) || self.is(right, kind::SCALAR))
            }
            CmpOp::In | CmpOp::NotIn => {
                self.are([left, right], kind::STR)
                    || self.is(left, kind::SCALAR)
                        && self.is(right, kind::LIST | kind::TUPLE | kind::SET | kind::DICT)
                        && self.types.of_items(right).is(kind::KNOWN)
            }
            _ => self.are([left, right], kind::NUMBER) || self.are([left, right], kind::STR),
        }
    }

    /// Turning the value into text can't fail.
    pub fn always_formats(&self, field: &Field) -> bool {
        let [Part::Text(spec)] = &field.spec[..] else {
            return field.spec.is_empty() && self.formats_plainly(&field.value);
        };
        let spec: String = spec
            .iter()
            .filter_map(|&point| char::from_u32(point))
            .collect();
        let after_width = spec
            .strip_prefix(['<', '>', '^'])
            .unwrap_or(&spec)
            .trim_start_matches(|c: char| c.is_ascii_digit());
        let kinds = match after_width.as_bytes() {
            _ if field.conversion.is_some() || spec.len() > 6 => 0,
            [] if !spec.starts_with('0') => kind::NUMBER | kind::STR,
            [] | [b'f'] | [b'.', b'0'..=b'9', b'f'] => kind::NUMBER,
            [b'd' | b'b' | b'o' | b'x' | b'X'] => kind::INTEGER,
            _ => 0,
        };
        self.is(&field.value, kinds)
    }

    fn is_in_range(&self, object: &Expr, index: &Expr) -> bool {
        if let Expr::Slice(bounds) = index {
            let whole = |bound: &Expr| self.is(bound, kind::INTEGER);
            let steps = bounds[2]
                .as_ref()
                .is_none_or(|step| step.as_i64().is_some_and(|step| step != 0));
            return self.is(object, kind::SEQUENCE) && bounds.iter().flatten().all(whole) && steps;
        }
        let (container, key) = (self.types.of(object), self.types.of(index));
        let length = object
            .as_items()
            .map_or(container.length.low, |items| items.len() as f64);
        container.is(kind::STR | kind::LIST | kind::TUPLE)
            && key.is_integer_within(-length, length - 1.0)
    }

    /// The operands of a call that does nothing and can't fail once they have their values.
    fn calm_call_operands<'e>(&self, call: &'e Expr) -> Option<Vec<&'e Expr>> {
        if let Some((text, name, [])) = call.as_method_call() {
            return (TOTAL_METHODS.contains(&name) && self.is(text, kind::STR)).then(|| vec![text]);
        }
        let (name, args) = call.as_builtin_call()?;
        let total = match (name, args) {
            ("len", [sized]) => self.is(sized, kind::SIZED),
            ("float", [number]) if self.may_overflow(number) => false,
            ("abs" | "float", [number]) => self.is(number, kind::NUMBER),
            ("int" | "range", [number]) => self.is(number, kind::INTEGER),
            ("range", [start, stop]) => self.are([start, stop], kind::INTEGER),
            ("ord", [text]) => self.types.of(text).is_character(),
            ("str" | "repr", [value]) => self.formats_plainly(value),
            ("min" | "max", [left, right]) => self.are([left, right], kind::NUMBER),
            // The answer is known only when the classes are builtin types.
            ("isinstance", [_, _]) => self.types.of(call).truth().is_some(),
            _ => false,
        };
        total.then(|| args.iter().collect())
    }

    /// The two may be evaluated in either order.
    pub fn commute(&self, first: &Expr, second: &Expr) -> bool {
        let one_way = |first: &Expr, second: &Expr| {
            self.is_harmless(first) && (self.is_quiet(second) || self.is_steady(first, second))
        };
        self.facts.can_swap(first, second) || one_way(first, second) || one_way(second, first)
    }

    /// The same for a test, whose truth may change though it stays the same object.
    pub fn commutes_with_test(&self, value: &Expr, test: &Expr) -> bool {
        if self.is(test, kind::SCALAR | kind::TUPLE | kind::OBJECT) {
            self.commute(value, test)
        } else {
            self.commute(value, &test.clone().not())
        }
    }

    /// The comparison with its operands swapped, if that means the same.
    pub fn mirrored(&self, left: &Expr, op: CmpOp, right: &Expr) -> Option<CmpOp> {
        let swaps = left.is_literal()
            || right.is_literal()
            || self.are([left, right], kind::SCALAR) && self.commute(left, right);
        op.mirrored()
            .filter(|&mirrored| swaps && (mirrored == op || self.may_reword([left, right])))
    }

    /// The variable stands for the same object all through `block`.
    pub fn stays_put(&self, name: Name, block: &[Stmt]) -> bool {
        let mut pauses = false;
        walk_exprs(block, &mut |expr, _| pauses |= is_pause(expr));
        let variable = self.facts.var(name);
        !(variable.volatile || rebinds(block, name) || pauses && changes_meanwhile(variable))
    }

    /// Nothing that `other` does can change the value of `expr`.
    pub fn is_steady(&self, expr: &Expr, other: &Expr) -> bool {
        let rebinds =
            |name| other.any(&mut |part| matches!(part, Expr::Walrus(bound, _) if *bound == name));
        let pauses = || other.any(&mut |part| is_pause(part));
        !expr.any(&mut |part| match part {
            Expr::Name(name) if name.id == VarId::BUILTIN => false,
            Expr::Name(name) => {
                let variable = self.facts.var(*name);
                let immutable = expr.as_name().is_some() || self.is(part, kind::SCALAR);
                let outside = variable.volatile || changes_meanwhile(variable) && pauses();
                outside || rebinds(*name) || !immutable
            }
            _ => false,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::super::testing::*;

    #[test]
    fn a_message_that_is_read_keeps_its_words() {
        let caught = |code: &str, class: &str| format!("try:{code}\nexcept {class} as e:u(e)");
        block_keeps(ITERABLE, &caught("u(list(v),[*map(v,a)])", "TypeError"));
        block_keeps(ASSIGNMENT, &caught("s=s+1", "TypeError"));
        block_keeps(ITERABLE, &caught("u(list(v))", "Exception"));
        block_keeps(
            COMPARISON,
            &caught("u(1if i<'a'else 2,not u>'a')", "TypeError"),
        );
        block_keeps(ARITHMETIC, &caught("u(1./(i%9))", "ZeroDivisionError"));
        block_shortens(
            ITERABLE,
            &caught("u(list(d))", "TypeError"),
            &caught("u([*d])", "TypeError"),
        );
    }
}
