//! Turns ruff's statements into ours.

use ruff_python_ast as ruff;
use ruff_text_size::Ranged;
use rustc_hash::FxHashSet;

use super::limits::{MAX_DEPTH, too_deep};
use super::lower_expr::operator;
use super::{MATCH_IN_DISGUISE, RAISE_IN_DISGUISE};
use crate::core::source::SourceError;
use crate::lang::python::syntax::ast::{
    Alias, Block, Case, Class, Def, Expr, For, Handler, Ident, Name, Pattern, Stmt, StmtKind, Try,
    TypeParam, With, intern,
};

pub struct Lowering<'a> {
    pub(super) text: &'a str,
    /// Spares the shared interner's lock.
    idents: FxHashSet<Ident>,
    depth: usize,
    in_function: bool,
    in_loop: bool,
    error: Option<SourceError>,
}

impl<'a> Lowering<'a> {
    pub fn new(text: &'a str) -> Self {
        Self {
            text,
            idents: FxHashSet::default(),
            depth: 0,
            in_function: false,
            in_loop: false,
            error: None,
        }
    }

    pub fn module(mut self, body: &[ruff::Stmt]) -> Result<Block, SourceError> {
        let block = self.block(body);
        self.error.map_or(Ok(block), Err)
    }

    /// Notes the first error. Lowering goes on, and its result is dropped.
    pub(super) fn refuse(&mut self, node: &impl Ranged, message: impl Into<String>) {
        if self.error.is_none() {
            self.error = Some(SourceError::at(
                self.text.as_bytes(),
                node.start().to_usize(),
                message,
            ));
        }
    }

    /// Runs `lower` one level down, unless that is too deep.
    pub(super) fn nested<T>(
        &mut self,
        node: &impl Ranged,
        lower: impl FnOnce(&mut Self) -> T,
    ) -> Option<T> {
        if self.depth >= MAX_DEPTH {
            self.refuse(node, too_deep());
            return None;
        }
        self.depth += 1;
        let lowered = lower(self);
        self.depth -= 1;
        Some(lowered)
    }

    pub(super) fn ident(&mut self, text: &str) -> Ident {
        self.idents.get(text).copied().unwrap_or_else(|| {
            let ident = intern(text);
            self.idents.insert(ident);
            ident
        })
    }

    pub(super) fn name(&mut self, text: &str) -> Name {
        if text == MATCH_IN_DISGUISE && !self.text.contains(text) {
            return Name::plain("match");
        }
        Name::plain(self.ident(text))
    }

    fn maybe_name(&mut self, name: &Option<ruff::Identifier>) -> Option<Name> {
        name.as_ref().map(|name| self.name(name))
    }

    fn block(&mut self, body: &[ruff::Stmt]) -> Block {
        let mut block = Vec::with_capacity(body.len());
        for (index, stmt) in body.iter().enumerate() {
            match self.nested(stmt, |this| this.stmt(stmt)).flatten() {
                // Only a leading string can be a docstring.
                Some(StmtKind::Expr(value))
                    if value.is_literal() && !(index == 0 && matches!(value, Expr::Str(_))) => {}
                Some(kind) => block.push(Stmt {
                    at: stmt.start().to_u32(),
                    kind,
                }),
                None => {}
            }
        }
        block
    }

    fn block_in(&mut self, body: &[ruff::Stmt], in_function: bool, in_loop: bool) -> Block {
        let outer = (self.in_function, self.in_loop);
        (self.in_function, self.in_loop) = (in_function, in_loop);
        let block = self.block(body);
        (self.in_function, self.in_loop) = outer;
        block
    }

    fn loop_body(&mut self, body: &[ruff::Stmt]) -> Block {
        self.block_in(body, self.in_function, true)
    }

    fn stmt(&mut self, stmt: &ruff::Stmt) -> Option<StmtKind> {
        use ruff::Stmt as S;
        match stmt {
            S::Return(_) if !self.in_function => {
                self.refuse(stmt, "syntax error: `return` outside a function")
            }
            S::Break(_) if !self.in_loop => {
                self.refuse(stmt, "syntax error: `break` outside a loop")
            }
            S::Continue(_) if !self.in_loop => {
                self.refuse(stmt, "syntax error: `continue` outside a loop")
            }
            S::Import(ruff::StmtImport { is_lazy: true, .. })
            | S::ImportFrom(ruff::StmtImportFrom { is_lazy: true, .. }) => {
                self.refuse(stmt, "lazy imports are not supported");
            }
            _ => {}
        }
        Some(match stmt {
            S::Pass(_) | S::IpyEscapeCommand(_) => return None,
            S::Break(_) => StmtKind::Break,
            S::Continue(_) => StmtKind::Continue,
            S::Expr(s)
                if s.value
                    .as_name_expr()
                    .is_some_and(|name| name.id == RAISE_IN_DISGUISE)
                    && &self.text[s.range()] == "raise" =>
            {
                StmtKind::Raise(None, None)
            }
            S::Expr(s) => StmtKind::Expr(self.expr(&s.value)),
            S::Assign(s) => StmtKind::Assign(self.exprs(&s.targets), self.expr(&s.value)),
            S::AugAssign(s) => {
                StmtKind::AugAssign(self.expr(&s.target), operator(s.op), self.expr(&s.value))
            }
            S::AnnAssign(s) => StmtKind::AnnAssign(
                self.expr(&s.target),
                self.boxed(&s.annotation),
                self.maybe(&s.value),
            ),
            S::Delete(s) => {
                let mut targets = self.exprs(&s.targets);
                if let [Expr::Tuple(inner)] = &mut targets[..]
                    && !inner.is_empty()
                {
                    targets = std::mem::take(inner);
                }
                StmtKind::Delete(targets)
            }
            S::Return(s) => StmtKind::Return(self.maybe(&s.value)),
            S::Raise(s) => StmtKind::Raise(self.maybe(&s.exc), self.maybe(&s.cause)),
            S::Assert(s) => StmtKind::Assert(self.expr(&s.test), self.maybe(&s.msg)),
            S::Global(s) => StmtKind::Global(s.names.iter().map(|name| self.name(name)).collect()),
            S::Nonlocal(s) => {
                StmtKind::Nonlocal(s.names.iter().map(|name| self.name(name)).collect())
            }
            S::Import(s) => StmtKind::Import(self.aliases(&s.names)),
            S::ImportFrom(s) => {
                let module = ".".repeat(s.level as usize)
                    + s.module.as_ref().map_or("", |name| name.as_str());
                let module = self.ident(&module);
                if s.names.iter().any(|alias| alias.name.as_str() == "*") {
                    StmtKind::ImportStar(module)
                } else {
                    StmtKind::ImportFrom(module, self.aliases(&s.names))
                }
            }
            S::TypeAlias(s) => StmtKind::TypeAlias(
                self.expr(&s.name).as_name()?,
                self.type_params(&s.type_params),
                self.expr(&s.value),
            ),
            S::If(s) => StmtKind::If(
                self.expr(&s.test),
                self.block(&s.body),
                self.clauses(&s.elif_else_clauses),
            ),
            S::While(s) => StmtKind::While(
                self.expr(&s.test),
                self.loop_body(&s.body),
                self.block(&s.orelse),
            ),
            S::For(s) => StmtKind::For(Box::new(For {
                target: self.expr(&s.target),
                iter: self.expr(&s.iter),
                body: self.loop_body(&s.body),
                orelse: self.block(&s.orelse),
                is_async: s.is_async,
            })),
            S::With(s) => StmtKind::With(With {
                items: s
                    .items
                    .iter()
                    .map(|item| {
                        (
                            self.expr(&item.context_expr),
                            self.maybe(&item.optional_vars),
                        )
                    })
                    .collect(),
                body: self.block(&s.body),
                is_async: s.is_async,
            }),
            S::Try(s) => StmtKind::Try(self.attempt(s)),
            S::Match(s) => StmtKind::Match(
                self.expr(&s.subject),
                s.cases.iter().map(|case| self.case(case)).collect(),
            ),
            S::FunctionDef(s) => StmtKind::Def(self.def(s)),
            S::ClassDef(s) => StmtKind::Class(self.class(s)),
        })
    }

    fn clauses(&mut self, clauses: &[ruff::ElifElseClause]) -> Block {
        let Some((clause, rest)) = clauses.split_first() else {
            return Vec::new();
        };
        let Some(test) = &clause.test else {
            return self.block(&clause.body);
        };
        self.nested(clause, |this| Stmt {
            at: clause.start().to_u32(),
            kind: StmtKind::If(
                this.expr(test),
                this.block(&clause.body),
                this.clauses(rest),
            ),
        })
        .into_iter()
        .collect()
    }

    fn aliases(&mut self, aliases: &[ruff::Alias]) -> Vec<Alias> {
        aliases
            .iter()
            .map(|alias| {
                let path = self.ident(&alias.name);
                let root = path.split('.').next().unwrap_or(path);
                Alias {
                    path,
                    name: self.name(alias.asname.as_ref().map_or(root, |name| name.as_str())),
                    binds_root: alias.asname.is_none() && root != path,
                }
            })
            .collect()
    }

    fn attempt(&mut self, attempt: &ruff::StmtTry) -> Try {
        Try {
            body: self.block(&attempt.body),
            handlers: attempt
                .handlers
                .iter()
                .map(|ruff::ExceptHandler::ExceptHandler(handler)| Handler {
                    class: self.maybe(&handler.type_),
                    name: self.maybe_name(&handler.name),
                    body: self.block(&handler.body),
                })
                .collect(),
            orelse: self.block(&attempt.orelse),
            finally: self.block(&attempt.finalbody),
            is_star: attempt.is_star,
        }
    }

    fn decorators(&mut self, decorators: &[ruff::Decorator]) -> Vec<Expr> {
        decorators
            .iter()
            .map(|decorator| self.expr(&decorator.expression))
            .collect()
    }

    fn def(&mut self, def: &ruff::StmtFunctionDef) -> Box<Def> {
        Box::new(Def {
            decorators: self.decorators(&def.decorator_list),
            name: self.name(&def.name),
            type_params: self.type_params(&def.type_params),
            params: self.params(&def.parameters),
            returns: self.maybe(&def.returns),
            body: self.block_in(&def.body, true, false),
            is_async: def.is_async,
        })
    }

    fn class(&mut self, class: &ruff::StmtClassDef) -> Box<Class> {
        let (bases, keywords) = class
            .arguments
            .as_ref()
            .map(|arguments| self.arguments(arguments))
            .unwrap_or_default();
        Box::new(Class {
            decorators: self.decorators(&class.decorator_list),
            name: self.name(&class.name),
            type_params: self.type_params(&class.type_params),
            bases,
            keywords,
            body: self.block_in(&class.body, false, false),
        })
    }

    fn type_params(&mut self, params: &Option<Box<ruff::TypeParams>>) -> Vec<TypeParam> {
        let lower = |param: &ruff::TypeParam| {
            let (stars, name, bound, default) = match param {
                ruff::TypeParam::TypeVar(p) => ("", &p.name, &p.bound, &p.default),
                ruff::TypeParam::TypeVarTuple(p) => ("*", &p.name, &None, &p.default),
                ruff::TypeParam::ParamSpec(p) => ("**", &p.name, &None, &p.default),
            };
            TypeParam {
                stars,
                name: self.ident(name),
                bound: self.maybe(bound),
                default: self.maybe(default),
            }
        };
        params
            .iter()
            .flat_map(|params| &params.type_params)
            .map(lower)
            .collect()
    }

    fn case(&mut self, case: &ruff::MatchCase) -> Case {
        Case {
            pattern: self.pattern(&case.pattern),
            guard: self.maybe(&case.guard),
            body: self.block(&case.body),
        }
    }

    fn patterns(&mut self, patterns: &[ruff::Pattern]) -> Vec<Pattern> {
        patterns
            .iter()
            .map(|pattern| self.pattern(pattern))
            .collect()
    }

    fn pattern(&mut self, pattern: &ruff::Pattern) -> Pattern {
        use ruff::Pattern as P;
        match pattern {
            P::MatchValue(p) => Pattern::Value(self.expr(&p.value)),
            P::MatchSingleton(p) => Pattern::Value(match p.value {
                ruff::Singleton::None => Expr::None,
                ruff::Singleton::True => Expr::Bool(true),
                ruff::Singleton::False => Expr::Bool(false),
            }),
            P::MatchSequence(p) => Pattern::Sequence(self.patterns(&p.patterns)),
            P::MatchMapping(p) => Pattern::Mapping(
                self.exprs(&p.keys)
                    .into_iter()
                    .zip(self.patterns(&p.patterns))
                    .collect(),
                self.maybe_name(&p.rest),
            ),
            P::MatchClass(p) => Pattern::Class(
                self.expr(&p.cls),
                self.patterns(&p.arguments.patterns),
                p.arguments
                    .keywords
                    .iter()
                    .map(|keyword| (self.ident(&keyword.attr), self.pattern(&keyword.pattern)))
                    .collect(),
            ),
            P::MatchStar(p) => Pattern::Star(self.maybe_name(&p.name)),
            P::MatchAs(p) => Pattern::As(
                p.pattern
                    .as_ref()
                    .map(|inner| Box::new(self.pattern(inner))),
                self.maybe_name(&p.name),
            ),
            P::MatchOr(p) => Pattern::Or(self.patterns(&p.patterns)),
        }
    }
}
