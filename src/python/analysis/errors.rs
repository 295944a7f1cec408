//! What a program learns of itself from the errors that it catches.

use super::reflection::Finder;
use crate::python::ast::{Expr, Handler, Ident, Slot, Stmt, Use, VarId, walk_exprs};

impl Finder<'_> {
    pub(super) fn handler(&mut self, handler: &Handler, body: &[Stmt]) {
        let mut classes = Vec::new();
        if let Some(class) = &handler.class {
            class.walk(Slot::VALUE, &mut |part, _| match part.as_name() {
                Some(name) if name.id == VarId::BUILTIN => classes.push(name.text),
                // A variable may hold any class.
                Some(name) if self.facts.var(name).is_param => classes.push("Exception"),
                _ => {}
            });
        }
        self.caught.extend(handler.name.map(|name| name.id));
        let shown = handler
            .name
            .is_some_and(|name| self.facts.var(name).reads > 0);
        if shown {
            self.shows_errors(&classes);
        }
        self.sight.missing_attributes |= classes.contains(&"AttributeError");
        let catches_all =
            handler.class.is_none() || classes.iter().any(|class| class.ends_with("Exception"));
        let by_name = classes
            .iter()
            .any(|class| matches!(*class, "NameError" | "UnboundLocalError"));
        if !by_name && !catches_all {
            return;
        }
        walk_exprs(body, &mut |expr, slot| {
            if let Expr::Name(name) = expr
                && slot.usage != Use::Store
            {
                let var = self.facts.var(*name);
                if !var.dominated || by_name && !var.is_param {
                    self.sight.tried.insert(name.id);
                } else if shown && slot.usage == Use::Callee && !self.library {
                    self.sight.named.insert(name.id);
                }
            }
        });
    }

    pub(super) fn shows_errors(&mut self, classes: &[Ident]) {
        let catches = |class| {
            classes
                .iter()
                .any(|caught| [class, "Exception", "BaseException"].contains(caught))
        };
        if self.library {
            return;
        }
        let sight = &mut self.sight;
        sight.class_names |= catches("TypeError") || catches("AttributeError");
        sight.members |= catches("AttributeError");
        sight.function_names |= classes.contains(&"TypeError");
        sight.signatures |= classes.contains(&"TypeError");
        sight.variables |= classes.contains(&"NameError") || classes.contains(&"UnboundLocalError");
    }
}
