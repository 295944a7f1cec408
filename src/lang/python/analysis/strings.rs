//! The strings through which a program names its own attributes.

use rustc_hash::FxHashMap;

use super::doubts::Reach;
use super::observed::{is_dunder, is_mangled, words};
use super::reflection::Finder;
use crate::lang::python::syntax::ast::{
    BinOp, Expr, Ident, Part, Stmt, StmtKind, VarId, walk_stmts,
};

/// The values that plain assignments give to each variable.
#[derive(Default)]
pub(super) struct Assigned<'a>(FxHashMap<VarId, Vec<&'a Expr>>);

impl<'a> Assigned<'a> {
    pub fn of(module: &'a [Stmt]) -> Self {
        let mut assigned = Self::default();
        walk_stmts(module, &mut |stmt| {
            let (targets, value) = match &stmt.kind {
                StmtKind::Assign(targets, value) => (&targets[..], value),
                StmtKind::AnnAssign(target, _, Some(value))
                | StmtKind::AugAssign(target, BinOp::Add, value) => {
                    (std::slice::from_ref(target), value)
                }
                _ => return,
            };
            for name in targets.iter().filter_map(Expr::as_name) {
                assigned.0.entry(name.id).or_default().push(value);
            }
        });
        assigned
    }
}

impl Finder<'_> {
    /// Whether the value is pieced together from literals, each of which is looked at where it stands.
    pub(super) fn is_written(&self, text: &Expr) -> bool {
        self.is_written_within(text, 3)
    }

    fn is_written_within(&self, text: &Expr, hops: usize) -> bool {
        let is_written = |part: &Expr| self.is_written_within(part, hops);
        match text {
            Expr::Name(name) if hops > 0 => self.assigned.0.get(&name.id).is_some_and(|values| {
                values.len() == self.facts.var(*name).writes as usize
                    && values.len() <= 8
                    && values.iter().all(|value| self.is_written_within(value, hops - 1))
            }),
            Expr::Binary(left, BinOp::Add, right) | Expr::If(_, left, right) => is_written(left) && is_written(right),
            Expr::Binary(left, BinOp::Mul, right) => matches!(**left, Expr::Str(_)) || matches!(**right, Expr::Str(_)),
            // No number spells a name.
            Expr::Call(callee, args, _) if callee.as_builtin() == Some("str") => {
                args.iter().all(|arg| matches!(arg.as_call(), Some((inner, _)) if matches!(inner.as_builtin(), Some("len" | "int"))))
            }
            _ => text.is_literal(),
        }
    }

    /// `format` reads the attributes that its template names.
    pub(super) fn formats(&mut self, template: &Expr, values: Option<&[&Expr]>) {
        let is_plain = |value: &&Expr| {
            value.is_literal()
                || matches!(value, Expr::FString(_) | Expr::Compare(..))
                || matches!(value.as_call(), Some((callee, _)) if matches!(callee.as_builtin(), Some("len" | "int" | "float" | "str" | "round")))
        };
        if !self.is_written(template) && !values.is_some_and(|values| values.iter().all(is_plain)) {
            // From a builtin value, no field leads to a function of the program's.
            let is_own = |value: &&Expr| {
                value
                    .as_name()
                    .is_some_and(|name| self.facts.is_definition(name))
            };
            if !self.classes.is_empty() || values.is_none_or(|values| values.iter().any(is_own)) {
                self.computed_member("format");
            } else {
                self.doubt(Reach::Members, "format");
            }
        }
    }

    /// An attribute is looked up by a name that is made at run time.
    pub(super) fn computed_member(&mut self, cause: Ident) {
        self.doubt(Reach::Members, cause);
        if !self.facts.trusted.contains(&Reach::Members) && !self.library {
            (self.observed.function_names, self.observed.class_names) = (true, true);
        }
    }

    /// Notes the attribute names that a string, or a display of strings, spells.
    pub(super) fn member_strings(&mut self, names: &Expr, cause: Ident) {
        match names {
            Expr::Tuple(items) | Expr::List(items) | Expr::Set(items) => items
                .iter()
                .for_each(|item| self.member_strings(item, cause)),
            _ => match names.as_string() {
                Some(text) => words(&text).for_each(|word| {
                    self.named_member(word);
                    self.observed.member_words.insert(word);
                    self.observed.changing_members.insert(word);
                }),
                None => self.doubt(Reach::Members, cause),
            },
        }
    }

    /// An attribute that is named by a string, on an object that is not known.
    fn named_member(&mut self, word: Ident) {
        self.word(word);
        let observed = &mut self.observed;
        observed.docstrings |= word == "__doc__";
        observed.function_names |= matches!(word, "__name__" | "__qualname__");
        observed.class_names |= matches!(word, "__name__" | "__qualname__" | "__class__");
    }

    pub(super) fn string(&mut self, text: &[u32]) {
        if !text
            .iter()
            .any(|&point| matches!(char::from_u32(point), Some('_' | '{' | '%' | '.')))
        {
            return;
        }
        let text: String = text
            .iter()
            .filter_map(|&point| char::from_u32(point))
            .collect();
        if text.contains("__") {
            for word in words(&text) {
                // It may reach `getattr`, or a namespace, by any way.
                if is_dunder(word) && word == text && !self.library {
                    self.observed.module_docstring |= word == "__doc__";
                    self.named_member(word);
                } else if is_mangled(word) || word == text && word == "__annotations__" {
                    self.word(word);
                }
            }
        }
        if text.contains("__main__") && text != "__main__" {
            self.doubt(Reach::Globals, "__main__");
        }
        self.observed.docstrings |= text == "__doc__";
        self.observed.exception_names |= text.contains("%r") || text.contains("!r");
        self.observed.patches_builtins |= text.starts_with("builtins.");
        let logs = |field| {
            ["%(", "{", "$"]
                .iter()
                .any(|opening| text.contains(&format!("{opening}{field}")))
        };
        if self.logs || self.observed.third_party {
            self.observed.file_name |= ["filename", "pathname", "module"].into_iter().any(logs);
            for (field, reach) in [("lineno", Reach::Lines), ("funcName", Reach::Names)] {
                match logs(field) {
                    true if self.observed.third_party => self.introspects(reach, field),
                    true => self.doubt_if_kept(reach, field),
                    false => {}
                }
            }
        }
        self.format_fields(&text);
    }

    /// `str.format` reads the attributes of `{0.name}`.
    pub(super) fn format_fields(&mut self, text: &str) {
        for rest in text.split('{').skip(1) {
            let field = rest.split(['}', ':', '!']).next().unwrap_or(rest);
            if let Some((argument, attributes)) = field.split_once('.') {
                let is_unfinished = rest.ends_with('.') && rest == field || attributes == "%s";
                if is_unfinished && argument.chars().all(char::is_alphanumeric) {
                    self.doubt(Reach::Members, "format");
                }
                self.member_strings(&Expr::str(attributes), "format");
            }
        }
    }
}

/// The text of an f-string, with `%s` for each field.
pub(super) fn as_template(parts: &[Part]) -> String {
    let pieces = parts.iter().map(|part| match part {
        Part::Text(text) => text
            .iter()
            .filter_map(|&point| char::from_u32(point))
            .collect(),
        Part::Field(_) => "%s".to_owned(),
    });
    pieces.collect()
}
