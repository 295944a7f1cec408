//! Follows the path of the program's own file, which is taken to be read wherever it is lost.

use rustc_hash::FxHashMap;

use super::doubts::Reach;
use super::reflection::Finder;
use crate::lang::python::syntax::ast::{
    Expr, Ident, Param, ParamKind, Slot, Stmt, StmtKind, Use, VarId, walk_stmts,
};

/// What a value may be, and where that came from.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Holds {
    /// A list that starts with the path.
    Arguments,
    Path(Ident),
}

impl Holds {
    fn cause(self) -> Ident {
        match self {
            Self::Arguments => "sys.argv",
            Self::Path(cause) => cause,
        }
    }
}

/// These give the path again, in another form.
const RESPELL: &str = "Path PurePath absolute abspath as_posix basename format fspath join name \
    normpath realpath relpath replace resolve rsplit split splitext str strip";
/// These give something else, or only show it.
const FORGET: &str = "ArgumentParser OptionParser SystemExit bool count critical debug dirname \
    endswith error exists exit getLogger getopt index info isfile len parent parents parse_args \
    parse_known_args print remove startswith stem suffix warning with_name write";

fn is_in(list: &str, word: Option<Ident>) -> bool {
    list.split(' ').any(|known| Some(known) == word)
}

struct Follower<'a> {
    finder: &'a Finder<'a>,
    functions: FxHashMap<VarId, &'a [Param]>,
    held: FxHashMap<VarId, Holds>,
    has_grown: bool,
    at: u32,
    lost: Option<(u32, Ident)>,
}

impl Finder<'_> {
    pub(super) fn follow_own_path(&mut self, module: &[Stmt]) {
        let observed = &self.observed;
        let can_read = self.opens
            || observed.foreign
            || observed.variables
            || !self.facts.trace.probes.is_empty()
            || ["io", "os", "pathlib"]
                .iter()
                .any(|name| observed.modules.contains(name));
        if !can_read || !self.names_own_path {
            return;
        }
        let mut follower = Follower {
            finder: self,
            functions: FxHashMap::default(),
            held: FxHashMap::default(),
            has_grown: true,
            at: 0,
            lost: None,
        };
        walk_stmts(module, &mut |stmt| {
            if let StmtKind::Def(def) = &stmt.kind
                && def.decorators.is_empty()
                && self.facts.is_definition(def.name)
            {
                follower.functions.insert(def.name.id, &def.params);
            }
        });
        while std::mem::take(&mut follower.has_grown) && follower.lost.is_none() {
            walk_stmts(module, &mut |stmt| follower.stmt(stmt));
        }
        if let Some((at, cause)) = follower.lost {
            self.at = at;
            self.doubt(Reach::Source, cause);
        }
    }
}

impl Follower<'_> {
    fn lose(&mut self, value: Option<Holds>) {
        self.lost = self.lost.or(value.map(|value| (self.at, value.cause())));
    }

    fn hold(&mut self, id: VarId, value: Option<Holds>) {
        if let Some(value) = value.filter(|_| value > self.held.get(&id).copied()) {
            self.held.insert(id, value);
            self.has_grown = true;
        }
    }

    fn store(&mut self, target: &Expr, value: Option<Holds>) {
        match (target, value) {
            (_, None) => self.used(target, Use::Store),
            (Expr::Name(name), _)
                if self.finder.facts.scope_kind(*name) != super::ScopeKind::Class =>
            {
                self.hold(name.id, value)
            }
            (Expr::Tuple(items), Some(Holds::Arguments)) => items
                .iter()
                .take(1)
                .for_each(|first| self.store(first, Some(Holds::Path("sys.argv")))),
            (Expr::Tuple(items), _) => items.iter().for_each(|item| self.store(item, value)),
            _ => self.lose(value),
        }
    }

    fn stmt(&mut self, stmt: &Stmt) {
        self.at = stmt.at;
        match &stmt.kind {
            StmtKind::Assign(targets, value) => {
                let value = self.value(value);
                targets.iter().for_each(|target| self.store(target, value));
            }
            StmtKind::For(each) => {
                let item = self
                    .value(&each.iter)
                    .map(|value| Holds::Path(value.cause()));
                self.store(&each.target, item);
            }
            StmtKind::Def(def) => {
                for param in &def.params {
                    let value = param
                        .default
                        .as_ref()
                        .and_then(|default| self.value(default));
                    self.hold(param.name.id, value);
                }
            }
            StmtKind::Raise(Some(Expr::Call(_, args, _)), _) => {
                args.iter().for_each(|arg| _ = self.value(arg))
            }
            _ => stmt.exprs(&mut |expr, slot| self.used(expr, slot.usage)),
        }
    }

    fn used(&mut self, expr: &Expr, usage: Use) {
        let value = self.value(expr);
        if !matches!(usage, Use::Test | Use::Discarded | Use::Store | Use::Delete) {
            self.lose(value);
        }
    }

    fn value(&mut self, expr: &Expr) -> Option<Holds> {
        let finder = self.finder;
        if !finder.library
            && ["argv", "orig_argv"]
                .iter()
                .any(|item| finder.is_item(expr, "sys", item))
        {
            return Some(Holds::Arguments);
        }
        match expr {
            Expr::Name(name) if leads_to_file(name.text) => Some(Holds::Path(name.text)),
            Expr::Name(name) => self.held.get(&name.id).copied(),
            Expr::Str(_) if !finder.library && *expr == Expr::str("__file__") => {
                Some(Holds::Path("__file__"))
            }
            Expr::Attribute(object, name) => match self.value(object) {
                None => {
                    let is_other = |source: &(Ident, _)| source.0 != "__main__";
                    let is_own = !finder.library && !finder.sources(object).iter().any(is_other);
                    (is_own && leads_to_file(name)).then_some(Holds::Path(name))
                }
                Some(_) if is_in(FORGET, Some(name)) => None,
                Some(Holds::Arguments) => (!matches!(*name, "append" | "extend" | "insert"))
                    .then_some(Holds::Path("sys.argv")),
                path if is_in(RESPELL, Some(name)) => path,
                path => {
                    self.lose(path);
                    None
                }
            },
            Expr::Subscript(object, index) => {
                self.used(index, Use::Value);
                let is_past = |start: &Expr| start.as_i64() != Some(0);
                match (self.value(object)?, &**index) {
                    (Holds::Arguments, Expr::Slice(bounds)) => {
                        (!bounds[0].as_ref().is_some_and(is_past)).then_some(Holds::Arguments)
                    }
                    (Holds::Arguments, _) => (!is_past(index)).then_some(Holds::Path("sys.argv")),
                    (path, _) => Some(path),
                }
            }
            Expr::Call(callee, args, keywords) => {
                let method = self.value(callee);
                let function = callee
                    .as_name()
                    .and_then(|name| self.functions.get(&name.id).copied());
                let (mut result, name) = (None, finder.name_of(callee));
                for (index, arg) in args
                    .iter()
                    .chain(keywords.iter().map(|keyword| &keyword.value))
                    .enumerate()
                {
                    let value = self.value(arg);
                    let param = function.and_then(|params| params.get(index));
                    match param.filter(|param| index < args.len() && param.kind <= ParamKind::Plain)
                    {
                        Some(param) if !args.iter().any(Expr::is_starred) => {
                            self.hold(param.name.id, value)
                        }
                        _ => result = result.max(value),
                    }
                }
                let is_own = callee
                    .as_name()
                    .is_some_and(|name| finder.facts.is_definition(name));
                let extends_path = matches!(&**callee, Expr::Attribute(list, _) if finder.is_item(list, "sys", "path"));
                if name == Some("pop") && args.first().and_then(Expr::as_i64) != Some(0) {
                    return None;
                } else if !is_own && is_in(RESPELL, name) {
                    return method.or(result.map(|value| Holds::Path(value.cause())));
                } else if is_own || !is_in(FORGET, name) && !extends_path {
                    self.lose(result);
                }
                method
            }
            Expr::Compare(..) | Expr::Unary(..) => {
                expr.children(Slot::VALUE, &mut |part, _| _ = self.value(part));
                None
            }
            Expr::FString(_)
            | Expr::Binary(..)
            | Expr::If(..)
            | Expr::Logic(..)
            | Expr::Starred(_)
            | Expr::Tuple(_) => {
                let mut value = None;
                expr.children(Slot::VALUE, &mut |part, _| {
                    value = value.max(self.value(part))
                });
                value
            }
            _ => {
                expr.children(Slot::VALUE, &mut |part, slot| self.used(part, slot.usage));
                None
            }
        }
    }
}

pub(super) fn leads_to_file(name: &str) -> bool {
    matches!(name, "__file__" | "__loader__" | "__spec__" | "co_filename")
}
