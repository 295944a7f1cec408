//! Prints statements, joining lines wherever Python lets them be joined.

use super::Printer;
use crate::lang::python::Version;
use crate::lang::python::syntax::ast::{
    Alias, Class, Def, Expr, Fit, Name, Stmt, StmtKind, Try, TypeParam, With,
};

impl Printer {
    pub(super) fn lines(&mut self, block: &[Stmt]) {
        let joins = !self.style.readable && (self.depth > 0 || self.style.semicolons);
        for (index, stmt) in block.iter().enumerate() {
            match index {
                0 => {}
                _ if joins && !stmt.is_compound() && !block[index - 1].is_compound() => {
                    self.push(";")
                }
                _ => self.new_line(),
            }
            self.stmt(stmt);
        }
    }

    fn new_line(&mut self) {
        let indent = match (self.style.readable, self.style.tabs) {
            (true, _) => "    ",
            (false, true) => "\t",
            (false, false) => " ",
        };
        self.push("\n");
        (0..self.depth).for_each(|_| self.push(indent));
    }

    fn colon(&mut self) {
        if self.style.readable {
            self.out.truncate(self.out.trim_end_matches(' ').len());
        }
        self.push(":");
    }

    fn suite(&mut self, block: &[Stmt]) {
        self.colon();
        self.depth += 1;
        if self.style.readable || block.iter().any(Stmt::is_compound) {
            self.new_line();
        }
        if block.is_empty() {
            self.push(if self.style.readable { "pass" } else { "0" });
        }
        self.lines(block);
        self.depth -= 1;
    }

    /// A later part of a compound statement, if its block is not empty.
    fn clause(&mut self, keyword: &str, block: &[Stmt]) {
        if !block.is_empty() {
            self.new_line();
            self.push(keyword);
            self.suite(block);
        }
    }

    fn maybe_after(&mut self, word: &str, expr: Option<&Expr>, fit: Fit) {
        expr.into_iter()
            .for_each(|expr| self.after(word, expr, fit));
    }

    fn keyword_and(&mut self, word: &str, expr: Option<&Expr>, fit: Fit) {
        match expr {
            Some(expr) => self.after(word, expr, fit),
            None => self.push(word),
        }
    }

    pub(super) fn stmt(&mut self, stmt: &Stmt) {
        match &stmt.kind {
            StmtKind::Expr(value) => self.expr(value, Fit::STATEMENT),
            StmtKind::Assign(targets, value) => {
                for target in targets {
                    self.target(target, Fit::TUPLE);
                    self.spaced("=");
                }
                self.expr(value, Fit::STATEMENT);
            }
            StmtKind::AugAssign(target, op, value) => {
                self.expr(target, Fit::TEST);
                self.space_if_readable();
                self.push(op.text());
                self.separator("=");
                self.expr(value, self.starred_since(Version(9), value, Fit::STATEMENT));
            }
            StmtKind::AnnAssign(target, annotation, value) => {
                self.expr(target, Fit::TEST);
                self.separator(":");
                self.expr(annotation, Fit::TEST);
                self.maybe_after("=", value.as_ref(), Fit::STATEMENT);
            }
            StmtKind::Delete(targets) => {
                self.spaced("del");
                self.commas(targets, |this, target| this.target(target, Fit::TEST));
            }
            StmtKind::Return(value) => self.keyword_and("return", value.as_ref(), Fit::TUPLE),
            StmtKind::Raise(error, cause) => {
                self.keyword_and("raise", error.as_ref(), Fit::TEST);
                self.maybe_after("from", cause.as_ref(), Fit::TEST);
            }
            StmtKind::Assert(test, message) => {
                self.spaced("assert");
                self.commas([test].into_iter().chain(message), |this, part| {
                    this.expr(part, Fit::TEST)
                });
            }
            StmtKind::Break => self.push("break"),
            StmtKind::Continue => self.push("continue"),
            StmtKind::Global(names) => self.declaration("global", names),
            StmtKind::Nonlocal(names) => self.declaration("nonlocal", names),
            StmtKind::Import(aliases) => self.import(aliases),
            StmtKind::ImportFrom(module, aliases) => {
                self.source_module(module);
                self.import(aliases);
            }
            StmtKind::ImportStar(module) => {
                self.source_module(module);
                self.spaced("import");
                self.push("*");
            }
            StmtKind::TypeAlias(name, generics, value) => {
                self.heading("type", *name, generics);
                self.after("=", value, Fit::TEST);
            }
            StmtKind::If(test, body, orelse) => self.branches(test, body, orelse),
            StmtKind::While(test, body, orelse) => {
                self.after("while", test, Fit::NAMED);
                self.suite(body);
                self.clause("else", orelse);
            }
            StmtKind::For(each) => {
                self.loop_head(each.is_async, &each.target);
                self.after(
                    "in",
                    &each.iter,
                    self.starred_since(Version(9), &each.iter, Fit::TUPLE),
                );
                self.suite(&each.body);
                self.clause("else", &each.orelse);
            }
            StmtKind::With(with) => self.with(with),
            StmtKind::Try(attempt) => self.attempt(attempt),
            StmtKind::Match(subject, cases) => {
                self.after(
                    "match",
                    subject,
                    Fit {
                        walrus: true,
                        ..Fit::TUPLE
                    },
                );
                self.colon();
                self.depth += 1;
                for case in cases {
                    self.new_line();
                    self.spaced("case");
                    self.case_pattern(&case.pattern);
                    self.maybe_after("if", case.guard.as_ref(), Fit::NAMED);
                    self.suite(&case.body);
                }
                self.depth -= 1;
            }
            StmtKind::Def(def) => self.def(def),
            StmtKind::Class(class) => self.class(class),
        }
    }

    fn declaration(&mut self, keyword: &str, names: &[Name]) {
        self.spaced(keyword);
        self.commas(names, |this, name| this.name(*name));
    }

    fn source_module(&mut self, module: &str) {
        self.spaced("from");
        self.token(module);
    }

    fn import(&mut self, aliases: &[Alias]) {
        self.spaced("import");
        self.commas(aliases, |this, alias| {
            this.token(alias.path);
            let renamed = alias.name.text != alias.path || this.measuring && alias.name.short;
            if renamed && !alias.binds_root {
                this.spaced("as");
                this.name(alias.name);
            }
        });
    }

    fn branches(&mut self, test: &Expr, body: &[Stmt], mut orelse: &[Stmt]) {
        self.after("if", test, Fit::NAMED);
        self.suite(body);
        while let [
            Stmt {
                kind: StmtKind::If(test, body, rest),
                ..
            },
        ] = orelse
            && !self.style.nested_else
        {
            self.new_line();
            self.after("elif", test, Fit::NAMED);
            self.suite(body);
            orelse = rest;
        }
        self.clause("else", orelse);
    }

    fn with(&mut self, with: &With) {
        self.spaced(if with.is_async { "async with" } else { "with" });
        self.commas(&with.items, |this, (manager, target)| {
            // One pair of brackets would make the tuple a list of managers.
            if matches!(manager, Expr::Tuple(_)) {
                this.enclosed("(", ")", |this| this.expr(manager, Fit::TEST));
            } else {
                this.expr(manager, Fit::TEST);
            }
            if let Some(target) = target {
                this.spaced("as");
                this.target(target, Fit::TEST);
            }
        });
        self.suite(&with.body);
    }

    fn attempt(&mut self, attempt: &Try) {
        self.push("try");
        self.suite(&attempt.body);
        for handler in &attempt.handlers {
            self.new_line();
            let keyword = if attempt.is_star { "except*" } else { "except" };
            self.keyword_and(keyword, handler.class.as_ref(), Fit::TEST);
            if let Some(name) = handler.name {
                self.spaced("as");
                self.name(name);
            }
            self.suite(&handler.body);
        }
        self.clause("else", &attempt.orelse);
        if attempt.handlers.is_empty() || !attempt.finally.is_empty() {
            self.new_line();
            self.push("finally");
            self.suite(&attempt.finally);
        }
    }

    fn decorators(&mut self, decorators: &[Expr]) {
        for decorator in decorators {
            self.push("@");
            self.expr(decorator, Fit::NAMED);
            self.new_line();
        }
    }

    fn heading(&mut self, keyword: &str, name: Name, generics: &[TypeParam]) {
        self.spaced(keyword);
        self.name(name);
        if generics.is_empty() {
            return;
        }
        self.enclosed("[", "]", |this| {
            this.commas(generics, |this, param| {
                this.push(param.stars);
                this.push(param.name);
                this.maybe_after(":", param.bound.as_ref(), Fit::TEST);
                this.maybe_after("=", param.default.as_ref(), Fit::TEST);
            });
        });
    }

    fn def(&mut self, def: &Def) {
        self.decorators(&def.decorators);
        self.heading(
            if def.is_async { "async def" } else { "def" },
            def.name,
            &def.type_params,
        );
        self.enclosed("(", ")", |this| this.params(&def.params));
        self.maybe_after("->", def.returns.as_ref(), Fit::TEST);
        self.suite(&def.body);
    }

    fn class(&mut self, class: &Class) {
        self.decorators(&class.decorators);
        self.heading("class", class.name, &class.type_params);
        if !class.bases.is_empty() || !class.keywords.is_empty() {
            self.arguments(&class.bases, &class.keywords, Fit::NAMED);
        }
        self.suite(&class.body);
    }
}
