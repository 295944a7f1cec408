//! Prints expressions.

use super::Printer;
use crate::lang::python::syntax::ast::{
    Comp, CompKind, Expr, Fit, Keyword, Param, ParamKind, Prec, UnaryOp,
};
use crate::lang::python::syntax::literals;
use crate::lang::python::{Version, micro};

impl Printer {
    pub(super) fn expr(&mut self, expr: &Expr, fit: Fit) {
        if self.measuring && self.version == Version::MICRO {
            self.impossible += usize::from(micro::doubt(expr).is_some());
        }
        let bracketed = fit.needs_brackets(expr);
        if bracketed {
            self.push("(");
        }
        self.bare(expr, if bracketed { Fit::NAMED } else { Fit::TEST });
        if bracketed {
            self.push(")");
        }
    }

    /// `item` is the fit of the items, if `expr` is a tuple.
    fn bare(&mut self, expr: &Expr, item: Fit) {
        match expr {
            Expr::Name(name) => self.name(*name),
            Expr::None => self.token("None"),
            Expr::Ellipsis => self.push("..."),
            Expr::Bool(value) => self.token(if *value { "True" } else { "False" }),
            Expr::Int(value) => self.number(&literals::int(value)),
            Expr::Float(value) => self.number(&literals::float(value.0)),
            Expr::Imaginary(value) => self.number(&literals::imaginary(value.0)),
            Expr::Str(text) => self.quoted(literals::string(text, self.within)),
            Expr::Bytes(data) => self.quoted(literals::bytes(data, self.within)),
            Expr::FString(parts) => self.fstring(parts),
            Expr::Template(written, _) => self.token(written),
            Expr::Code { body, repeated } => self.code(body, *repeated),
            Expr::Tuple(items) => {
                self.items(items, item);
                if items.len() == 1 {
                    self.push(",");
                }
            }
            Expr::List(items) => self.enclosed("[", "]", |this| this.items(items, Fit::NAMED)),
            Expr::Set(items) if items.is_empty() => self.push("{*()}"),
            Expr::Set(items) => {
                self.enclosed("{", "}", |this| this.items(items, this.late_walrus()))
            }
            Expr::Dict(entries) => self.enclosed("{", "}", |this| {
                this.commas(entries, |this, (key, value)| {
                    this.entry(key.as_ref(), value)
                });
            }),
            Expr::Comp(comp) => match comp.kind {
                CompKind::Generator => self.comp(comp, Fit::NAMED),
                CompKind::List => self.enclosed("[", "]", |this| this.comp(comp, Fit::NAMED)),
                _ => self.enclosed("{", "}", |this| this.comp(comp, this.late_walrus())),
            },
            Expr::Starred(value) => self.prefixed("*", value, Prec::BitOr),
            Expr::Attribute(object, name) => {
                self.expr(object, Fit::at(Prec::Atom));
                if self
                    .last_number()
                    .is_some_and(|number| number.bytes().all(|byte| byte.is_ascii_digit()))
                {
                    self.push(" ");
                }
                self.push(".");
                self.push(name);
            }
            Expr::Subscript(object, index) => {
                self.expr(object, Fit::at(Prec::Atom));
                self.enclosed("[", "]", |this| this.index(index));
            }
            Expr::Slice(bounds) => {
                for (index, bound) in bounds.iter().enumerate() {
                    if index == 1 || index == 2 && bound.is_some() {
                        self.push(":");
                    }
                    bound.iter().for_each(|bound| self.expr(bound, Fit::TEST));
                }
            }
            Expr::Call(callee, args, keywords) => {
                self.expr(callee, Fit::at(Prec::Atom));
                let sole = args.len() == 1 && keywords.is_empty();
                self.arguments(
                    args,
                    keywords,
                    if sole { Fit::SOLE_ARGUMENT } else { Fit::NAMED },
                );
            }
            Expr::Unary(UnaryOp::Not, operand) => {
                self.after("not", operand, self.operand(expr, operand, Prec::Not))
            }
            Expr::Unary(op, operand) => self.prefixed(
                op.text(),
                operand,
                self.operand(expr, operand, Prec::Unary).prec,
            ),
            Expr::Binary(left, op, right) => {
                let precs = op.operand_precs();
                self.expr(left, self.operand(expr, left, precs.0));
                self.after(op.text(), right, self.operand(expr, right, precs.1));
            }
            Expr::Compare(left, links) => {
                self.expr(left, self.operand(expr, left, Prec::BitOr));
                for (op, right) in links {
                    self.after(op.text(), right, self.operand(expr, right, Prec::BitOr));
                }
            }
            Expr::Logic(op, operands) => {
                for (index, operand) in operands.iter().enumerate() {
                    if index > 0 {
                        self.spaced(op.text());
                    }
                    self.expr(operand, self.operand(expr, operand, op.prec()));
                }
            }
            Expr::If(test, then, otherwise) => {
                self.expr(then, Fit::at(Prec::Or));
                self.after("if", test, Fit::at(Prec::Or));
                self.after("else", otherwise, self.operand(expr, otherwise, Prec::Test));
            }
            Expr::Lambda(params, body) => {
                self.token("lambda");
                if !params.is_empty() {
                    self.space_if_readable();
                }
                self.params(params);
                self.separator(":");
                self.expr(body, Fit::TEST);
            }
            Expr::Walrus(name, value) => {
                self.name(*name);
                self.after(":=", value, Fit::TEST);
            }
            Expr::Await(value) => self.after("await", value, Fit::at(Prec::Atom)),
            Expr::Yield(None) => self.token("yield"),
            Expr::Yield(Some(value)) => self.after("yield", value, Fit::TUPLE),
            Expr::YieldFrom(value) => self.after("yield from", value, Fit::TEST),
        }
    }

    /// An expression after a keyword or an operator.
    pub(super) fn after(&mut self, word: &str, expr: &Expr, fit: Fit) {
        self.spaced(word);
        self.expr(expr, fit);
    }

    fn prefixed(&mut self, sign: &str, operand: &Expr, prec: Prec) {
        self.push(sign);
        self.expr(operand, Fit::at(prec));
    }

    pub(super) fn enclosed(&mut self, open: &str, close: &str, print: impl FnOnce(&mut Self)) {
        self.push(open);
        print(self);
        self.push(close);
    }

    fn number(&mut self, text: &str) {
        self.token(text);
        self.number = (self.out.len() - text.len(), self.out.len());
    }

    fn items(&mut self, items: &[Expr], fit: Fit) {
        self.commas(items, |this, item| this.expr(item, fit));
    }

    /// Sets and subscripts took a bare `:=` later than the rest.
    fn late_walrus(&self) -> Fit {
        Fit {
            walrus: self.version >= Version(10),
            ..Fit::TEST
        }
    }

    /// A tuple that holds a star needs brackets in some places before `since`.
    pub(super) fn starred_since(&self, since: Version, expr: &Expr, fit: Fit) -> Fit {
        let starred = matches!(expr, Expr::Tuple(items) if items.iter().any(Expr::is_starred));
        Fit {
            tuple: !starred || self.version >= since,
            ..fit
        }
    }

    fn index(&mut self, index: &Expr) {
        let fit = self.starred_since(Version(11), index, self.late_walrus());
        match index {
            Expr::Tuple(items) if fit.tuple && matches!(items[..], [Expr::Starred(_)]) => {
                self.items(items, fit)
            }
            Expr::Tuple(items) if fit.tuple && !items.is_empty() => {
                self.bare(index, self.late_walrus())
            }
            _ => self.expr(index, fit),
        }
    }

    fn entry(&mut self, key: Option<&Expr>, value: &Expr) {
        let Some(key) = key else {
            return self.prefixed("**", value, Prec::BitOr);
        };
        self.expr(key, Fit::TEST);
        self.separator(":");
        self.expr(value, Fit::TEST);
    }

    fn comp(&mut self, comp: &Comp, element: Fit) {
        match &comp.value {
            Some(value) => self.entry(Some(&comp.element), value),
            None => self.expr(&comp.element, element),
        }
        for clause in &comp.clauses {
            self.loop_head(clause.is_async, &clause.target);
            self.after("in", &clause.iter, Fit::at(Prec::Or));
            for test in &clause.ifs {
                self.after("if", test, Fit::at(Prec::Or));
            }
        }
    }

    pub(super) fn loop_head(&mut self, is_async: bool, target: &Expr) {
        self.spaced(if is_async { "async for" } else { "for" });
        self.target(target, Fit::TUPLE);
    }

    pub(super) fn target(&mut self, target: &Expr, fit: Fit) {
        let items = |this: &mut Self, items: &[Expr]| {
            this.commas(items, |this, item| this.target(item, Fit::TEST))
        };
        match target {
            Expr::Tuple(inner) if fit.needs_brackets(target) => {
                let (open, close) = if inner.len() == 1 {
                    ("[", "]")
                } else {
                    ("(", ")")
                };
                self.enclosed(open, close, |this| items(this, inner));
            }
            Expr::Tuple(inner) => {
                items(self, inner);
                if inner.len() == 1 {
                    self.push(",");
                }
            }
            Expr::Starred(inner) => {
                self.push("*");
                self.target(inner, Fit::TEST);
            }
            _ => self.expr(target, fit),
        }
    }

    pub(super) fn arguments(&mut self, args: &[Expr], keywords: &[Keyword], fit: Fit) {
        self.push("(");
        self.commas(args, |this, arg| match arg {
            Expr::Starred(value) => this.prefixed("*", value, Prec::Test),
            _ => this.expr(arg, fit),
        });
        if !args.is_empty() && !keywords.is_empty() {
            self.separator(",");
        }
        self.commas(keywords, |this, keyword| {
            this.push(keyword.name.unwrap_or(""));
            this.prefixed(
                if keyword.name.is_some() { "=" } else { "**" },
                &keyword.value,
                Prec::Test,
            );
        });
        self.push(")");
    }

    pub(super) fn params(&mut self, params: &[Param]) {
        self.commas(params.iter().enumerate(), |this, (index, param)| {
            let starred = index > 0 && params[index - 1].kind >= ParamKind::Star;
            match param.kind {
                ParamKind::Star => this.push("*"),
                ParamKind::DoubleStar => this.push("**"),
                ParamKind::KeywordOnly if !starred => this.separator("*,"),
                _ => {}
            }
            this.name(param.name);
            if let Some(annotation) = &param.annotation {
                this.separator(":");
                this.expr(annotation, Fit::TEST);
            }
            if let Some(default) = &param.default {
                this.prefixed("=", default, Prec::Test);
            }
            let next = params.get(index + 1).map(|next| next.kind);
            if param.kind == ParamKind::PositionalOnly && next != Some(param.kind) {
                this.separator(",");
                this.push("/");
            }
        });
    }
}
