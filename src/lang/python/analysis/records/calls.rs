//! Follows values through calls.

use super::cells::{Cell, LOOSE, Part};
use super::{Flow, Kind, Role, role};
use crate::lang::python::syntax::ast::{Def, Expr, Ident, Keyword, Name, ParamKind};

/// The cells of a call's arguments, with the labels of those that have one.
type Arguments = [(Option<Ident>, Cell)];

impl Flow<'_> {
    pub(super) fn call(&mut self, callee: &Expr, args: &[Expr], keywords: &[Keyword]) -> Cell {
        let is_spread = args.iter().any(Expr::is_starred)
            || keywords.iter().any(|keyword| keyword.name.is_none());
        let known = match callee {
            _ if callee.as_builtin() == Some("print") => {
                keywords
                    .iter()
                    .for_each(|keyword| self.leak(&keyword.value));
                Some(self.print(args))
            }
            _ if is_spread => None,
            _ => self
                .standard(callee, args, keywords)
                .or_else(|| self.own(callee, args, keywords)),
        };
        known.unwrap_or_else(|| {
            let function = callee
                .as_name()
                .and_then(|name| self.functions.get(&name.id));
            if let Some(&def) = function {
                self.loosen_function(def);
            }
            let cell = match callee {
                Expr::Attribute(object, name) if self.facts.imported(callee).is_none() => {
                    self.member(object, name, true)
                }
                _ => self.value(callee),
            };
            self.cells.loosen(cell);
            let values = keywords.iter().map(|keyword| &keyword.value);
            args.iter().chain(values).for_each(|arg| self.leak(arg));
            LOOSE
        })
    }

    fn print(&mut self, args: &[Expr]) -> Cell {
        for arg in args {
            let cell = self.value(arg);
            self.printed.push(cell);
        }
        LOOSE
    }

    fn arguments(&mut self, args: &[Expr], keywords: &[Keyword]) -> Vec<(Option<Ident>, Cell)> {
        let labelled = keywords
            .iter()
            .map(|keyword| (keyword.name, &keyword.value));
        let all = args.iter().map(|arg| (None, arg)).chain(labelled);
        all.map(|(label, value)| (label, self.value(value)))
            .collect()
    }

    /// `positions` of the parameters may be filled by position.
    fn pass(&mut self, arguments: &Arguments, params: &[Name], positions: usize) {
        for (index, &(label, cell)) in arguments.iter().enumerate() {
            let param = match label {
                Some(label) => params.iter().find(|param| param.text == label),
                None => params[..positions].get(index),
            };
            let param = param.map_or(LOOSE, |&param| self.variable(param));
            self.cells.merge(param, cell);
        }
    }

    fn enter(&mut self, def: &Def, is_bound: bool, arguments: &Arguments) -> Cell {
        let params = &def.params[usize::from(is_bound)..];
        let positions = params
            .iter()
            .filter(|param| param.kind <= ParamKind::Plain)
            .count();
        // A keyword of that name would go elsewhere.
        if params
            .iter()
            .any(|param| param.kind == ParamKind::DoubleStar)
        {
            self.loosen_function(def);
        }
        let names: Vec<Name> = params.iter().map(|param| param.name).collect();
        self.pass(arguments, &names, positions);
        self.result_of(def)
    }

    /// A call of a function, a class or a method of the program's.
    fn own(&mut self, callee: &Expr, args: &[Expr], keywords: &[Keyword]) -> Option<Cell> {
        if let Some(index) = self.class_of(callee) {
            let shape = &self.shapes[index];
            let (kind, instances, fields, init) = (
                shape.kind,
                shape.instances,
                shape.fields.clone(),
                shape.method("__init__"),
            );
            // The error for a value that is no member names the enum.
            if kind == Kind::Other || kind == Kind::Enum && (self.reads_errors || args.len() != 1) {
                return None;
            }
            let arguments = self.arguments(args, keywords);
            match (kind, init) {
                (Kind::Dataclass | Kind::Tuple, _) => self.pass(&arguments, &fields, fields.len()),
                (_, Some(init)) if role(init) == Role::Method => {
                    _ = self.enter(init, true, &arguments)
                }
                _ => self.pass(&arguments, &[], 0),
            }
            return Some(instances);
        }
        let Expr::Attribute(object, name) = callee else {
            let def = *self.functions.get(&callee.as_name()?.id)?;
            let arguments = self.arguments(args, keywords);
            return Some(self.enter(def, false, &arguments));
        };
        let methods = self.methods.get(name)?.clone();
        if self.class_of(object).is_none() {
            self.looked_at(object);
        } else if methods.iter().any(|def| role(def) == Role::Method) {
            return None;
        }
        let (arguments, result) = (self.arguments(args, keywords), self.cells.fresh());
        for def in methods {
            let own = self.enter(def, role(def) != Role::Static, &arguments);
            self.cells.merge(result, own);
        }
        Some(result)
    }

    /// Passes the items to a `key`, if the keywords are those of a sort.
    fn sort_by(&mut self, item: Cell, keywords: &[Keyword]) {
        for keyword in keywords {
            match (keyword.name, &keyword.value) {
                (Some("key"), Expr::Lambda(params, body)) if matches!(&params[..], [only] if only.kind == ParamKind::Plain && only.default.is_none()) =>
                {
                    let param = self.variable(params[0].name);
                    self.cells.merge(param, item);
                    self.value(body);
                }
                (label, value) => {
                    self.leak(value);
                    if label != Some("reverse") {
                        self.cells.loosen(item);
                    }
                }
            }
        }
    }

    /// A call of a builtin, of a standard function, or of a method of a container.
    fn standard(&mut self, callee: &Expr, args: &[Expr], keywords: &[Keyword]) -> Option<Cell> {
        let Some(function) = callee
            .as_builtin()
            .map(|name| ("", name))
            .or(self.facts.imported(callee))
        else {
            return match callee {
                Expr::Attribute(object, name)
                    if !self.is_defined(name) && !self.observed.member_words.contains(name) =>
                {
                    self.container_method(object, name, args, keywords)
                }
                _ => None,
            };
        };
        let cell = match (function, args, keywords) {
            (("", "str"), [_], []) => self.print(args),
            (
                ("", "len" | "bool" | "any" | "all") | ("random", "shuffle") | ("heapq", "heapify"),
                [whole],
                [],
            ) => {
                self.item(whole);
                LOOSE
            }
            (("", "isinstance"), [object, class], []) if self.class_of(class).is_some() => {
                self.looked_at(object);
                LOOSE
            }
            (("", "dict"), [], []) => {
                let (key, value) = (self.cells.fresh(), self.cells.fresh());
                self.cells.mapping(key, value)
            }
            (("", "list" | "set" | "tuple") | ("collections", "deque"), [], []) => {
                let item = self.cells.fresh();
                self.cells.sequence(item)
            }
            (
                ("", "iter" | "list" | "reversed" | "set" | "tuple") | ("collections", "deque"),
                [items],
                [],
            )
            | (("", "sorted"), [items], _) => {
                let item = self.item(items);
                self.sort_by(item, keywords);
                self.cells.sequence(item)
            }
            (("", "next") | ("heapq", "heappop"), [items], [])
            | (("", "max" | "min"), [items], _) => {
                let item = self.item(items);
                self.sort_by(item, keywords);
                item
            }
            (("random", "choice"), [items], []) if self.class_of(items).is_none() => {
                let items = self.value(items);
                self.cells.part(items, Part::Entry)
            }
            (("heapq", "heappush"), [heap, item], []) => {
                let (held, item) = (self.item(heap), self.value(item));
                self.cells.merge(held, item);
                LOOSE
            }
            (("copy", "copy" | "deepcopy"), [original], []) => self.value(original),
            _ => return None,
        };
        Some(cell)
    }

    fn container_method(
        &mut self,
        object: &Expr,
        name: Ident,
        args: &[Expr],
        keywords: &[Keyword],
    ) -> Option<Cell> {
        let is_known = match name {
            "sort" => args.is_empty(),
            _ if !keywords.is_empty() => false,
            "add" | "append" | "appendleft" | "count" | "discard" | "extend" | "index"
            | "remove" => args.len() == 1,
            "insert" | "setdefault" => args.len() == 2,
            "get" | "pop" => args.len() <= 2,
            "clear" | "copy" | "keys" | "popleft" | "reverse" | "values" => args.is_empty(),
            _ => false,
        };
        if !is_known {
            return None;
        }
        let whole = self.value(object);
        let (item, entry) = (
            self.cells.part(whole, Part::Item),
            self.cells.part(whole, Part::Entry),
        );
        let added = match (name, args) {
            ("copy", _) => return Some(whole),
            ("keys", _) => return Some(self.cells.sequence(item)),
            ("values", _) => return Some(self.cells.sequence(entry)),
            ("get" | "pop" | "popleft" | "setdefault", _) => {
                if let [key, default @ ..] = args {
                    let (key, default) = (self.sought(key), self.any_of(default));
                    self.cells.put(whole, Part::Index, key);
                    self.cells.merge(entry, default);
                }
                return Some(entry);
            }
            ("extend", [more]) => self.item(more),
            ("index" | "remove", [sought]) => self.sought(sought),
            ("insert", [place, new]) => {
                self.leak(place);
                self.value(new)
            }
            _ => self.any_of(args),
        };
        self.cells.merge(item, added);
        self.sort_by(item, keywords);
        Some(LOOSE)
    }
}
