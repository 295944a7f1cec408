//! Classes and attributes. Only a class with no base and no magic is followed.

use super::calls::Arguments;
use super::heap::{Exposure, Part, Shape};
use super::machine::{Machine, place};
use super::value::{ObjectId, Value};
use super::{Range, kind};
use crate::lang::python::syntax::ast::{Class, Expr, Ident, Stmt, StmtKind, intern};

/// Attributes that a boolean or 0 has, and `None` lacks.
const OF_INTEGERS: &[&str] = &[
    "real",
    "imag",
    "numerator",
    "denominator",
    "conjugate",
    "bit_length",
    "bit_count",
    "to_bytes",
    "from_bytes",
    "as_integer_ratio",
    "is_integer",
];

/// Special names, and private ones, which Python spells differently outside their class.
fn is_magic(name: &str) -> bool {
    name.starts_with('_') && name.contains("__")
}

/// The fields of a dataclass, if they are simply its annotated names in order.
fn plain_fields(class: &Class) -> Option<Vec<Ident>> {
    let mut fields = Vec::new();
    for stmt in &class.body {
        match &stmt.kind {
            StmtKind::AnnAssign(Expr::Name(name), annotation, default) => {
                let special = annotation.any(&mut |part| match part {
                    Expr::Name(crate::lang::python::syntax::ast::Name { text, .. })
                    | Expr::Attribute(_, text) => {
                        matches!(*text, "ClassVar" | "InitVar" | "KW_ONLY")
                    }
                    _ => part.as_string().is_some_and(|text| text.contains("Var")),
                });
                if special
                    || fields.contains(&name.text)
                    || default.as_ref().is_some_and(|value| !value.is_literal())
                {
                    return None;
                }
                fields.push(name.text);
            }
            StmtKind::Def(_) | StmtKind::Expr(_) | StmtKind::Assign(..) => {}
            _ => return None,
        }
    }
    Some(fields)
}

impl<'t> Machine<'t> {
    pub fn class(&mut self, stmt: &'t Stmt, class: &'t Class) -> Value {
        let decorators: Vec<Value> = class
            .decorators
            .iter()
            .map(|each| self.eval(each))
            .collect();
        let bases = class
            .bases
            .iter()
            .chain(class.keywords.iter().map(|keyword| &keyword.value));
        let mut inherits = false;
        for base in bases.filter(|base| base.as_builtin() != Some("object")) {
            self.eval_and_lose(base);
            inherits = true;
        }
        let id = self.heap.make(place(stmt), Shape::Class);
        self.heap.make(0, Shape::Instance(id));
        let members = self.in_frame(None, |machine| {
            machine.block(&class.body);
            std::mem::take(&mut machine.frame.written)
        });
        for member in members {
            let value = self.heap.variable(member.id);
            self.heap.put(id, Part::Attribute(member.text), &value);
            if is_magic(member.text) {
                self.special_method(id, member.text, &value);
            }
        }
        if !inherits
            && decorators == [self.native("dataclasses.dataclass")]
            && let Some(fields) = plain_fields(class)
        {
            self.dataclass_fields.insert(id, fields);
            return Value::object(id);
        }
        let value = if inherits {
            self.heap.lose(id)
        } else {
            Value::object(id)
        };
        self.decorated(stmt, value, &decorators)
    }

    /// Python calls these with no call in sight, so each is taken to be called.
    fn special_method(&mut self, class: ObjectId, name: Ident, method: &Value) {
        let id = self.heap.make(0, Shape::Instance(class));
        let mut arguments = Arguments::of([Value::object(id)]);
        match name {
            "__init__" => return,
            "__str__" | "__repr__" | "__hash__" | "__iter__" | "__post_init__" => {}
            "__len__" | "__bool__" => self.heap.overload(id),
            "__eq__" | "__ne__" | "__lt__" | "__le__" | "__gt__" | "__ge__" => {
                self.heap.overload(id);
                arguments
                    .positional
                    .push(Value::object(id).or(&Value::unknown()));
            }
            _ => return self.heap.escape(&Value::object(class)),
        }
        let result = self.call(0, method, &arguments);
        if name == "__iter__" {
            let items = self.heap.items(&result);
            self.heap.put(id, Part::Item, &items);
        } else {
            self.heap.escape(&result);
        }
    }

    pub fn construct(&mut self, here: usize, class: ObjectId, arguments: &Arguments) -> Value {
        let id = self.heap.make(0, Shape::Instance(class));
        let instance = Value::object(id);
        if let Some(fields) = self.dataclass_fields.get(&class).cloned() {
            let positional = fields
                .iter()
                .map(|&field| Some(field))
                .zip(&arguments.positional);
            for (name, value) in positional.chain(
                arguments
                    .keywords
                    .iter()
                    .map(|(name, value)| (*name, value)),
            ) {
                name.iter()
                    .for_each(|name| self.heap.put(id, Part::Attribute(name), value));
            }
            if !arguments.are_plain() {
                self.heap.lose(class);
            }
        }
        // An escaped class has an unknown `__init__`, to which the arguments escape.
        let initializer = self.heap.get(class, Part::Attribute("__init__"));
        let result = self.call(here, &initializer, &arguments.after(instance.clone()));
        self.heap.expose(&result, Exposure::Shown);
        instance.or(&Value::of(initializer.kinds & kind::UNKNOWN))
    }

    pub fn attribute(&mut self, object: &Value, name: Ident) -> Value {
        let has_attributes = object.kinds & !kind::NONE != 0 || object.kinds != 0 && is_magic(name);
        let mut result = Value::of(if has_attributes { kind::UNKNOWN } else { 0 });
        for &id in object.objects() {
            result.add(&match self.heap[id].shape {
                _ if is_magic(name) => self.heap.lose(id),
                Shape::Literal(_) => {
                    if OF_INTEGERS.contains(&name) {
                        self.heap.expose(&Value::object(id), Exposure::Shown);
                    }
                    continue;
                }
                Shape::Native(path) if !self.heap[id].escaped => self.member(path, name),
                Shape::Instance(class) => self
                    .heap
                    .get(id, Part::Attribute(name))
                    .or(&self.bound(class, id, name)),
                Shape::Class if name != "mro" => self.class_attribute(id, name),
                _ => self.heap.lose(id),
            });
        }
        result
    }

    fn class_attribute(&mut self, class: ObjectId, name: Ident) -> Value {
        let value = self.heap.get(class, Part::Attribute(name));
        // It may be a descriptor, which is handed the instance or the class.
        if self.heap.kinds(&value) & kind::UNKNOWN != 0 {
            value.or(&self.heap.lose(class))
        } else {
            value
        }
    }

    fn bound(&mut self, class: ObjectId, instance: ObjectId, name: Ident) -> Value {
        let shared = self.class_attribute(class, name);
        let mut result = shared.clone().with_objects(Vec::new());
        for &id in shared.objects() {
            result.add(&Value::object(match self.heap[id].shape {
                Shape::Function => self.heap.make(0, Shape::Method(id, instance)),
                _ => id,
            }));
        }
        result
    }

    fn member(&mut self, module: Ident, name: Ident) -> Value {
        match (module, name) {
            ("math", "pi" | "e" | "tau" | "inf" | "nan") => Value::of(kind::FLOAT),
            ("sys", "maxsize") => Value::int(Range::at_least(i32::MAX.into())),
            (
                "string",
                "digits" | "punctuation" | "ascii_letters" | "ascii_lowercase" | "ascii_uppercase",
            ) => Value::str(Range::at_least(1.0)),
            (
                "math" | "random" | "sys" | "sys.stdin" | "sys.stdout" | "dataclasses" | "heapq"
                | "time" | "itertools" | "collections" | "str",
                _,
            ) => self.native(intern(&format!("{module}.{name}"))),
            _ => Value::unknown(),
        }
    }

    pub fn set_attribute(&mut self, object: &Value, name: Ident, value: &Value) {
        if object.may_be(kind::UNKNOWN) {
            self.heap.escape(value);
        }
        for &id in object.objects() {
            match self.heap[id].shape {
                Shape::Literal(_) => continue,
                Shape::Instance(class) if !is_magic(name) => _ = self.class_attribute(class, name),
                Shape::Class if !is_magic(name) => {}
                _ => _ = self.heap.lose(id),
            }
            self.heap.put(id, Part::Attribute(name), value);
        }
    }
}
