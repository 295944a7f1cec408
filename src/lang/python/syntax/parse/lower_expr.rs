//! Turns ruff's expressions into ours.

use num_bigint::BigUint;
use ruff_python_ast as ruff;

use super::lower_stmt::Lowering;
use crate::lang::python::syntax::ast::{
    BinOp, Clause, CmpOp, Comp, CompKind, Expr, Float, Keyword, LogicOp, Param, ParamKind, UnaryOp,
};

impl Lowering<'_> {
    pub(super) fn expr(&mut self, expr: &ruff::Expr) -> Expr {
        self.nested(expr, |this| this.node(expr))
            .flatten()
            .unwrap_or(Expr::None)
    }

    pub(super) fn boxed(&mut self, expr: &ruff::Expr) -> Box<Expr> {
        Box::new(self.expr(expr))
    }

    pub(super) fn maybe(&mut self, expr: &Option<Box<ruff::Expr>>) -> Option<Expr> {
        expr.as_ref().map(|expr| self.expr(expr))
    }

    pub(super) fn exprs(&mut self, exprs: &[ruff::Expr]) -> Vec<Expr> {
        exprs.iter().map(|expr| self.expr(expr)).collect()
    }

    fn node(&mut self, expr: &ruff::Expr) -> Option<Expr> {
        use ruff::Expr as E;
        Some(match expr {
            E::Name(e) => Expr::Name(self.name(&e.id)),
            E::NoneLiteral(_) => Expr::None,
            E::EllipsisLiteral(_) => Expr::Ellipsis,
            E::BooleanLiteral(e) => Expr::Bool(e.value),
            E::NumberLiteral(e) => match &e.value {
                ruff::Number::Int(value) => Expr::Int(integer(value)?),
                ruff::Number::Float(value) => Expr::Float(Float(*value)),
                ruff::Number::Complex { imag, .. } => Expr::Imaginary(Float(*imag)),
            },
            E::StringLiteral(e) => {
                let parts = e.value.iter().map(|part| self.literal(part));
                Expr::Str(parts.reduce(|mut text, part| {
                    text.extend(part);
                    text
                })?)
            }
            E::BytesLiteral(e) => Expr::Bytes(e.value.bytes().collect()),
            E::FString(e) => self.fstring(e),
            E::TString(e) => self.template(e),
            E::IpyEscapeCommand(_) => return None,
            E::List(e) if e.ctx.is_load() => Expr::List(self.exprs(&e.elts)),
            E::List(ruff::ExprList { elts, .. }) | E::Tuple(ruff::ExprTuple { elts, .. }) => {
                Expr::Tuple(self.exprs(elts))
            }
            E::Set(e) => Expr::Set(self.exprs(&e.elts)),
            E::Dict(e) => Expr::Dict(
                e.items
                    .iter()
                    .map(|item| {
                        (
                            item.key.as_ref().map(|key| self.expr(key)),
                            self.expr(&item.value),
                        )
                    })
                    .collect(),
            ),
            E::ListComp(e) => self.comp(CompKind::List, &e.elt, None, &e.generators),
            E::SetComp(e) => self.comp(CompKind::Set, &e.elt, None, &e.generators),
            E::Generator(e) => self.comp(CompKind::Generator, &e.elt, None, &e.generators),
            E::DictComp(e) => {
                let Some(key) = &e.key else {
                    self.refuse(expr, "`**` in a comprehension is not supported");
                    return None;
                };
                self.comp(CompKind::Dict, key, Some(&e.value), &e.generators)
            }
            E::Starred(e) => Expr::Starred(self.boxed(&e.value)),
            E::Attribute(e) => Expr::Attribute(self.boxed(&e.value), self.ident(&e.attr)),
            E::Subscript(e) => {
                let (object, index) = (self.expr(&e.value), self.expr(&e.slice));
                Expr::subscript(
                    object,
                    if index.is_starred() {
                        Expr::Tuple(vec![index])
                    } else {
                        index
                    },
                )
            }
            E::Slice(e) => Expr::Slice(Box::new(
                [&e.lower, &e.upper, &e.step].map(|bound| self.maybe(bound)),
            )),
            E::Call(e) => {
                let callee = self.boxed(&e.func);
                let (args, keywords) = self.arguments(&e.arguments);
                Expr::Call(callee, args, keywords)
            }
            E::UnaryOp(e) => {
                let op = match e.op {
                    ruff::UnaryOp::Invert => UnaryOp::Invert,
                    ruff::UnaryOp::Not => UnaryOp::Not,
                    ruff::UnaryOp::UAdd => UnaryOp::Pos,
                    ruff::UnaryOp::USub => UnaryOp::Neg,
                };
                Expr::Unary(op, self.boxed(&e.operand))
            }
            E::BinOp(e) => Expr::Binary(self.boxed(&e.left), operator(e.op), self.boxed(&e.right)),
            E::Compare(e) => Expr::Compare(
                self.boxed(&e.left),
                e.ops
                    .iter()
                    .map(|&op| comparison(op))
                    .zip(self.exprs(&e.comparators))
                    .collect(),
            ),
            E::BoolOp(e) => {
                let op = if e.op.is_and() {
                    LogicOp::And
                } else {
                    LogicOp::Or
                };
                Expr::logic(op, self.exprs(&e.values))
            }
            E::If(e) => Expr::If(
                self.boxed(&e.test),
                self.boxed(&e.body),
                self.boxed(&e.orelse),
            ),
            E::Lambda(e) => Expr::Lambda(
                e.parameters
                    .as_ref()
                    .map(|params| self.params(params))
                    .unwrap_or_default(),
                self.boxed(&e.body),
            ),
            E::Named(e) => Expr::Walrus(self.expr(&e.target).as_name()?, self.boxed(&e.value)),
            E::Await(e) => Expr::Await(self.boxed(&e.value)),
            E::Yield(e) => Expr::Yield(self.maybe(&e.value).map(Box::new)),
            E::YieldFrom(e) => Expr::YieldFrom(self.boxed(&e.value)),
        })
    }

    fn comp(
        &mut self,
        kind: CompKind,
        element: &ruff::Expr,
        value: Option<&ruff::Expr>,
        clauses: &[ruff::Comprehension],
    ) -> Expr {
        Expr::Comp(Box::new(Comp {
            kind,
            element: self.expr(element),
            value: value.map(|value| self.expr(value)),
            clauses: clauses
                .iter()
                .map(|clause| Clause {
                    target: self.expr(&clause.target),
                    iter: self.expr(&clause.iter),
                    ifs: self.exprs(&clause.ifs),
                    is_async: clause.is_async,
                })
                .collect(),
        }))
    }

    pub(super) fn arguments(&mut self, arguments: &ruff::Arguments) -> (Vec<Expr>, Vec<Keyword>) {
        let args = self.exprs(&arguments.args);
        let keywords = arguments.keywords.iter().map(|keyword| Keyword {
            name: keyword.arg.as_ref().map(|name| self.ident(name)),
            value: self.expr(&keyword.value),
        });
        (args, keywords.collect())
    }

    pub(super) fn params(&mut self, params: &ruff::Parameters) -> Vec<Param> {
        fn listed(
            params: &[ruff::ParameterWithDefault],
            kind: ParamKind,
        ) -> impl Iterator<Item = (&ruff::Parameter, &Option<Box<ruff::Expr>>, ParamKind)> {
            params
                .iter()
                .map(move |param| (&param.parameter, &param.default, kind))
        }
        let mut lowered: Vec<Param> = Vec::with_capacity(params.len());
        let mut seen = rustc_hash::FxHashSet::default();
        for (param, default, kind) in listed(&params.posonlyargs, ParamKind::PositionalOnly)
            .chain(listed(&params.args, ParamKind::Plain))
            .chain(
                params
                    .vararg
                    .as_deref()
                    .map(|param| (param, &None, ParamKind::Star)),
            )
            .chain(listed(&params.kwonlyargs, ParamKind::KeywordOnly))
            .chain(
                params
                    .kwarg
                    .as_deref()
                    .map(|param| (param, &None, ParamKind::DoubleStar)),
            )
        {
            let name = self.name(&param.name);
            if !seen.insert(name.text) {
                self.refuse(
                    param,
                    format!("syntax error: the parameter `{}` is repeated", name.text),
                );
            }
            lowered.push(Param {
                name,
                kind,
                annotation: self.maybe(&param.annotation),
                default: self.maybe(default),
            });
        }
        lowered
    }
}

fn integer(value: &ruff::Int) -> Option<BigUint> {
    if let Some(small) = value.as_u64() {
        return Some(small.into());
    }
    // Ruff keeps a large number as it was written.
    let token = value.to_string().to_ascii_lowercase().replace('_', "");
    let (radix, digits) = match token.split_at(2) {
        ("0x", digits) => (16, digits),
        ("0o", digits) => (8, digits),
        ("0b", digits) => (2, digits),
        _ => (10, token.as_str()),
    };
    BigUint::parse_bytes(digits.as_bytes(), radix)
}

pub(super) fn operator(op: ruff::Operator) -> BinOp {
    use ruff::Operator as O;
    match op {
        O::Add => BinOp::Add,
        O::Sub => BinOp::Sub,
        O::Mult => BinOp::Mul,
        O::MatMult => BinOp::MatMul,
        O::Div => BinOp::Div,
        O::FloorDiv => BinOp::FloorDiv,
        O::Mod => BinOp::Mod,
        O::Pow => BinOp::Pow,
        O::LShift => BinOp::Shl,
        O::RShift => BinOp::Shr,
        O::BitOr => BinOp::BitOr,
        O::BitXor => BinOp::BitXor,
        O::BitAnd => BinOp::BitAnd,
    }
}

fn comparison(op: ruff::CmpOp) -> CmpOp {
    use ruff::CmpOp as O;
    match op {
        O::Eq => CmpOp::Eq,
        O::NotEq => CmpOp::Ne,
        O::Lt => CmpOp::Lt,
        O::LtE => CmpOp::Le,
        O::Gt => CmpOp::Gt,
        O::GtE => CmpOp::Ge,
        O::Is => CmpOp::Is,
        O::IsNot => CmpOp::IsNot,
        O::In => CmpOp::In,
        O::NotIn => CmpOp::NotIn,
    }
}
