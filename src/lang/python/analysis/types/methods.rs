//! Methods of strings, lists, sets and dicts.

use super::calls::Arguments;
use super::heap::{Exposure, Part};
use super::machine::Machine;
use super::value::{ObjectId, Value};
use super::{Range, kind};
use crate::lang::python::syntax::ast::Ident;

const COLLECTIONS: super::Kinds = kind::LIST | kind::TUPLE | kind::SET | kind::DICT | kind::DEQUE;

impl Machine<'_> {
    pub fn call_method(
        &mut self,
        here: usize,
        receiver: &Value,
        name: Ident,
        arguments: &Arguments,
    ) -> Value {
        let others = self.heap.only(receiver, !(COLLECTIONS | kind::STR));
        let callee = self.attribute(&others, name);
        let mut result = self.call(here, &callee, arguments);
        if receiver.may_be(kind::STR) {
            let known = self.string_method(here, receiver, name, arguments);
            result.add(&known.unwrap_or_else(|| self.call_unknown(arguments)));
        }
        for &id in self.heap.only(receiver, COLLECTIONS).objects() {
            let known = self.collection_method(here, id, name, arguments);
            result.add(
                &known.unwrap_or_else(|| self.heap.lose(id).or(&self.call_unknown(arguments))),
            );
        }
        result
    }

    pub fn string_method(
        &mut self,
        here: usize,
        text: &Value,
        name: &str,
        arguments: &Arguments,
    ) -> Option<Value> {
        let any = Value::of(kind::STR);
        let result = match name {
            "join" => {
                let items = self.heap.items(arguments.positional.first()?);
                self.heap.expose(&items, Exposure::Compared);
                return Some(any);
            }
            // A change of case never shortens, but `ß` becomes `SS`.
            "upper" | "lower" | "title" | "capitalize" | "swapcase" | "casefold" | "center"
            | "ljust" | "rjust" | "zfill" => Value::str(Range::at_least(text.length.low)),
            "strip" | "lstrip" | "rstrip" | "replace" | "format" | "translate" | "expandtabs"
            | "removeprefix" | "removesuffix" => any,
            "split" | "rsplit" if arguments.all().next().is_none() => {
                self.heap
                    .collection(here, kind::LIST, &Value::str(Range::at_least(1.0)))
            }
            "split" | "rsplit" | "splitlines" => self.heap.collection(here, kind::LIST, &any),
            "partition" | "rpartition" => self.heap.collection(here, kind::TUPLE, &any),
            "count" | "index" | "rindex" => Value::int(Range::NATURAL),
            "find" | "rfind" => Value::int(Range::at_least(-1.0)),
            "encode" => Value::of(kind::BYTES),
            "startswith" | "endswith" | "isdigit" | "isalpha" | "isalnum" | "isspace"
            | "isupper" | "islower" | "isnumeric" | "isdecimal" => Value::of(kind::BOOL),
            _ => return None,
        };
        arguments
            .all()
            .for_each(|argument| self.heap.expose(argument, Exposure::Shown));
        Some(result)
    }

    fn collection_method(
        &mut self,
        here: usize,
        id: ObjectId,
        name: &str,
        arguments: &Arguments,
    ) -> Option<Value> {
        use kind::{DEQUE, DICT, LIST, SET, TUPLE};
        if !arguments.are_plain() || !arguments.keywords.is_empty() && name != "sort" {
            return None;
        }
        let (whole, kind, args) = (
            Value::object(id),
            self.heap[id].kind(),
            &arguments.positional[..],
        );
        let items = match name {
            "add" | "update" | "discard" | "remove" | "clear" => self.heap.unordered_items(&whole),
            _ => self.heap.items(&whole),
        };
        self.heap
            .expose_apart(&whole, Exposure::Shown, Exposure::Hidden);
        // The first argument of most methods is a position, a key or something to look for.
        if !matches!(name, "append" | "extend") {
            args.iter()
                .take(1)
                .for_each(|arg| self.heap.expose(arg, Exposure::Compared));
        }
        if let ("count" | "index" | "remove", [sought]) = (name, args) {
            self.compare_among(&items.clone().or(sought));
        }
        let entries = self.heap.get(id, Part::Entry);
        let none = Value::of(kind::NONE);
        let unchanged = match (kind, name, args) {
            (LIST | TUPLE, "count" | "index", [_]) => {
                self.heap.expose(&items, Exposure::Compared);
                Some(Value::int(Range::NATURAL))
            }
            (LIST | SET, "copy", []) => Some(self.heap.collection(here, kind, &items)),
            (DICT, "copy", []) => Some(self.heap.dict(here, &items, &entries)),
            (SET, "union" | "intersection" | "difference" | "symmetric_difference", [other]) => {
                let all = self.heap.items(other).or(&items);
                Some(self.heap.collection(here, SET, &all))
            }
            (SET, "issubset" | "issuperset" | "isdisjoint", [_]) => Some(Value::of(kind::BOOL)),
            (DICT, "get", [_, default @ ..]) => {
                Some(entries.clone().or(default.first().unwrap_or(&none)))
            }
            (DICT, "keys", []) => Some(self.heap.collection(here, kind::VIEW, &items)),
            (DICT, "values", []) => Some(self.heap.collection(here, kind::VIEW, &entries)),
            (DICT, "items", []) => {
                let pair = self.heap.record(here, &[items.clone(), entries.clone()]);
                Some(self.heap.collection(here, kind::VIEW, &pair))
            }
            _ => None,
        };
        if unchanged.is_some() {
            return unchanged;
        }
        // A loop over a deque fails if it is reversed, as if it were resized.
        self.heap
            .mutate(id, kind != LIST || !matches!(name, "sort" | "reverse"));
        match (kind, name, args) {
            (LIST | DEQUE, "append", [item])
            | (DEQUE, "appendleft", [item])
            | (LIST, "insert", [_, item])
            | (SET, "add", [item]) => self.add_items(id, item),
            (LIST | DEQUE, "extend", [more]) | (SET, "update", [more]) => {
                let more = self.heap.items(more);
                self.add_items(id, &more);
            }
            (LIST | SET, "remove" | "discard", [_]) => self.heap.expose(&items, Exposure::Compared),
            (LIST, "sort", []) => self.sort(here, &items, arguments),
            (_, "clear" | "reverse", []) => {}
            (LIST | SET | DEQUE, "pop" | "popleft", [] | [_]) => return Some(items),
            (DICT, "pop", [_, default @ ..]) => {
                return Some(default.iter().fold(entries, Value::or));
            }
            (DICT, "setdefault", [key, default]) => {
                self.add_items(id, key);
                self.heap.put(id, Part::Entry, default);
                return Some(entries.or(default));
            }
            _ => return None,
        }
        Some(none)
    }
}
