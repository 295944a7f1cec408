//! Prints the patterns of `match`.

use super::Printer;
use crate::lang::python::syntax::ast::{Fit, Name, Pattern};

impl Printer {
    pub(super) fn case_pattern(&mut self, pattern: &Pattern) {
        match pattern {
            Pattern::Sequence(items) if !items.is_empty() => {
                self.commas(items, Self::pattern);
                if items.len() == 1 {
                    self.push(",");
                }
            }
            _ => self.pattern(pattern),
        }
    }

    fn capture(&mut self, name: Option<Name>) {
        self.name(name.unwrap_or(Name::plain("_")));
    }

    fn pattern(&mut self, pattern: &Pattern) {
        match pattern {
            Pattern::Value(value) => self.expr(value, Fit::TEST),
            Pattern::Sequence(items) => {
                self.enclosed("[", "]", |this| this.commas(items, Self::pattern))
            }
            Pattern::Mapping(entries, rest) => self.enclosed("{", "}", |this| {
                this.commas(entries, |this, (key, value)| {
                    this.expr(key, Fit::TEST);
                    this.separator(":");
                    this.pattern(value);
                });
                if let Some(rest) = rest {
                    this.push(if entries.is_empty() { "**" } else { ",**" });
                    this.name(*rest);
                }
            }),
            Pattern::Class(class, positional, named) => {
                self.expr(class, Fit::TEST);
                let positional = positional.iter().map(|pattern| (None, pattern));
                let named = named.iter().map(|(name, pattern)| (Some(name), pattern));
                self.enclosed("(", ")", |this| {
                    this.commas(positional.chain(named), |this, (name, pattern)| {
                        if let Some(name) = name {
                            this.push(name);
                            this.push("=");
                        }
                        this.pattern(pattern);
                    });
                });
            }
            Pattern::Star(name) => {
                self.push("*");
                self.capture(*name);
            }
            Pattern::As(inner, name) => {
                if let Some(inner) = inner {
                    self.subpattern(inner, matches!(**inner, Pattern::As(Some(_), _)));
                    self.spaced("as");
                }
                self.capture(*name);
            }
            Pattern::Or(choices) => {
                for (index, choice) in choices.iter().enumerate() {
                    if index > 0 {
                        self.spaced("|");
                    }
                    self.subpattern(
                        choice,
                        matches!(choice, Pattern::As(Some(_), _) | Pattern::Or(_)),
                    );
                }
            }
        }
    }

    fn subpattern(&mut self, pattern: &Pattern, bracketed: bool) {
        if bracketed {
            self.enclosed("(", ")", |this| this.pattern(pattern));
        } else {
            self.pattern(pattern);
        }
    }
}
