//! Builtin functions and the commonest ones of the standard library.

use super::calls::Arguments;
use super::heap::{Exposure, Shape};
use super::machine::Machine;
use super::value::Value;
use super::{Range, kind};
use crate::lang::python::syntax::ast::{BinOp, Ident};

/// The result of a function that only looks at its arguments, and how closely it looks.
fn inspection(name: &str, arguments: &Arguments) -> Option<(Value, Exposure)> {
    use Exposure::{Compared, Hidden, Shown};
    let natural = || Value::int(Range::NATURAL);
    Some(match name {
        "print"
            if arguments
                .keywords
                .iter()
                .all(|keyword| matches!(keyword.0, Some("end" | "sep" | "flush"))) =>
        {
            (Value::of(kind::NONE), Shown)
        }
        "time.sleep" | "random.seed" | "sys.stdout.flush" => (Value::of(kind::NONE), Shown),
        "input" | "str" | "repr" | "ascii" | "format" | "sys.stdin.read" | "sys.stdin.readline" => {
            (Value::of(kind::STR), Shown)
        }
        "bin" | "hex" | "oct" => (Value::str(Range::at_least(3.0)), Compared),
        "chr" => (Value::character(), Compared),
        "bool" => (Value::of(kind::BOOL), Hidden),
        "ord" | "math.gcd" | "math.isqrt" | "math.comb" | "math.lcm" | "random.getrandbits" => {
            (natural(), Compared)
        }
        "math.factorial" => (Value::int(Range::at_least(1.0)), Compared),
        "hash" | "id" => (Value::of(kind::INT), Shown),
        "callable" | "math.isclose" | "math.isnan" | "math.isinf" | "math.isfinite" => {
            (Value::of(kind::BOOL), Compared)
        }
        "float" | "time.time" | "random.random" | "random.gauss" | "math.sqrt" | "math.pow"
        | "math.exp" | "math.log" | "math.log2" | "math.log10" | "math.sin" | "math.cos"
        | "math.tan" | "math.asin" | "math.acos" | "math.atan" | "math.atan2" | "math.hypot"
        | "math.fabs" | "math.radians" | "math.degrees" => (Value::of(kind::FLOAT), Compared),
        _ => return None,
    })
}

impl Machine<'_> {
    /// `None` for a function, or a form of call, that is not modelled.
    pub fn call_native(
        &mut self,
        here: usize,
        name: Ident,
        arguments: &Arguments,
    ) -> Option<Value> {
        if let Some((result, level)) = inspection(name, arguments) {
            arguments
                .all()
                .for_each(|argument| self.heap.expose(argument, level));
            return Some(result);
        }
        if let Some(method) = name.strip_prefix("str.") {
            let after_text = Arguments {
                positional: arguments.positional.get(1..)?.to_vec(),
                ..arguments.clone()
            };
            return self.string_method(here, &Value::of(kind::STR), method, &after_text);
        }
        if !arguments.are_plain() {
            return None;
        }
        let args = &arguments.positional[..];
        match name {
            "sorted" | "min" | "max" => self.ordering(here, name, arguments),
            "itertools.product" | "itertools.permutations" | "itertools.combinations" => {
                let pools = if name == "itertools.product" {
                    args
                } else {
                    args.get(..1)?
                };
                let items = pools
                    .iter()
                    .fold(Value::default(), |all, pool| all.or(&self.heap.items(pool)));
                arguments
                    .all()
                    .skip(pools.len())
                    .for_each(|count| _ = self.as_index(count));
                let tuple = self.heap.collection(here, kind::TUPLE, &items);
                Some(self.heap.collection(here, kind::ITERATOR, &tuple))
            }
            "enumerate" => {
                let start = args.get(1).or(arguments.keyword("start"));
                let start = start.cloned().unwrap_or(Value::int(Range::only(0.0)));
                let count = Value::int(Range::at_least(self.as_index(&start).low));
                let item = self.heap.items(args.first()?);
                let pair = self.heap.record(here, &[count, item]);
                Some(self.heap.collection(here, kind::ITERATOR, &pair))
            }
            _ if !arguments.keywords.is_empty() => None,
            _ => self
                .on_iterables(here, name, args)
                .or_else(|| self.on_scalars(here, name, args)),
        }
    }

    /// The integers that a value may stand for.
    fn as_index(&mut self, value: &Value) -> Range {
        self.heap.expose(value, Exposure::Compared);
        if self.heap.kinds(value) & !(kind::INTEGER | kind::NONE) == 0 {
            value.range
        } else {
            Range::ALL
        }
    }

    fn on_scalars(&mut self, here: usize, name: &str, args: &[Value]) -> Option<Value> {
        let numbers = |machine: &mut Self, result: Value| {
            args.iter()
                .for_each(|arg| machine.heap.expose(arg, Exposure::Compared));
            result.or(&machine.overloaded(&args.iter().collect::<Vec<_>>()))
        };
        Some(match (name, args) {
            // One character has no room for a sign.
            ("int", [text]) if self.heap.kinds(text) == kind::STR && text.length.high <= 1.0 => {
                Value::int(Range::new(0.0, 9.0))
            }
            ("len", [sized]) => Value::int(self.heap.length(sized)),
            ("int", [value]) => Value::int(self.as_index(value)),
            ("int", [_, _]) => {
                args.iter()
                    .for_each(|arg| self.heap.expose(arg, Exposure::Compared));
                Value::of(kind::INT)
            }
            ("round" | "math.floor" | "math.ceil" | "math.trunc", [value]) => {
                let result = Value::int(self.as_index(value));
                numbers(self, result)
            }
            ("round", [value, digits]) => {
                let whole =
                    value.may_be(kind::INTEGER) || digits.may_be(kind::NONE | kind::UNKNOWN);
                numbers(
                    self,
                    Value::of(value.kinds & kind::FLOAT | if whole { kind::INT } else { 0 }),
                )
            }
            ("abs", [value]) => numbers(
                self,
                Value::int(value.range.magnitude()).or(&Value::of(value.kinds & kind::FLOAT)),
            ),
            ("random.uniform", [_, _]) => numbers(self, Value::of(kind::FLOAT)),
            ("pow", [base, power]) => self.binary(here, base, BinOp::Pow, power),
            ("pow", [_, _, modulus]) if self.heap.kinds(modulus) & kind::NONE == 0 => numbers(
                self,
                Value::int(Range::ALL.apply(BinOp::Mod, modulus.range)),
            ),
            ("divmod", [left, right]) => {
                let parts =
                    [BinOp::FloorDiv, BinOp::Mod].map(|op| self.binary(here, left, op, right));
                let pair = self.heap.record(here, &parts);
                let other = self.overloaded(&[left, right]);
                pair.or(&other)
            }
            // The class of an instance could be used to make or to change others.
            ("type", [value]) if self.heap.kinds(value) & (kind::OBJECT | kind::UNKNOWN) == 0 => {
                self.heap
                    .expose_apart(value, Exposure::Shown, Exposure::Hidden);
                Value::unknown()
            }
            ("isinstance", [value, classes]) => {
                self.heap
                    .expose_apart(value, Exposure::Shown, Exposure::Hidden);
                self.is_instance(value, classes)
            }
            ("random.randint", [low, high]) => Value::int(self.span(low, high, 0.0)),
            ("random.randrange", [stop]) => {
                Value::int(Range::new(0.0, self.as_index(stop).high - 1.0))
            }
            ("random.randrange", [start, stop]) => Value::int(self.span(start, stop, 1.0)),
            ("range", [_] | [_, _] | [_, _, _]) => {
                let zero = Value::int(Range::only(0.0));
                let (start, stop) = if let [stop] = args {
                    (&zero, stop)
                } else {
                    (&args[0], &args[1])
                };
                let step = args
                    .get(2)
                    .map_or(Range::only(1.0), |step| self.as_index(step));
                let rising = if step.high > 0.0 {
                    self.span(start, stop, 1.0)
                } else {
                    Range::EMPTY
                };
                let (start, stop) = (self.as_index(start), self.as_index(stop));
                let falling = if step.low < 0.0 {
                    Range::new(stop.low + 1.0, start.high)
                } else {
                    Range::EMPTY
                };
                let range =
                    self.heap
                        .collection(here, kind::RANGE, &Value::int(rising.join(falling)));
                let count = stop.apply(BinOp::Sub, start);
                let length = if step.single() == Some(1) {
                    Range::new(count.low.max(0.0), count.high.max(0.0))
                } else {
                    Range::NATURAL
                };
                self.heap.sized(range, length)
            }
            _ => return None,
        })
    }

    fn span(&mut self, start: &Value, stop: &Value, short_by: f64) -> Range {
        Range::new(
            self.as_index(start).low,
            self.as_index(stop).high - short_by,
        )
    }

    fn on_iterables(&mut self, here: usize, name: &str, args: &[Value]) -> Option<Value> {
        let items = |machine: &mut Self, args: &[Value]| -> Vec<Value> {
            args.iter().map(|arg| machine.heap.items(arg)).collect()
        };
        let (kind, item) = match (name, args) {
            ("list" | "tuple" | "set" | "iter" | "reversed", [] | [_]) => {
                let kind = match name {
                    "list" => kind::LIST,
                    "tuple" => kind::TUPLE,
                    "set" => kind::SET,
                    _ => kind::ITERATOR,
                };
                // An unknown iterable may make an iterator of any class.
                if kind == kind::ITERATOR
                    && args
                        .iter()
                        .any(|arg| self.heap.kinds(arg) & !kind::SIZED & !kind::ITERATOR != 0)
                {
                    return None;
                }
                (kind, items(self, args).pop().unwrap_or_default())
            }
            ("collections.deque", [] | [_]) => {
                (kind::DEQUE, items(self, args).pop().unwrap_or_default())
            }
            ("itertools.chain", _) => (
                kind::ITERATOR,
                items(self, args).iter().fold(Value::default(), Value::or),
            ),
            ("itertools.count", [] | [_])
                if args
                    .iter()
                    .all(|start| self.heap.kinds(start) & !kind::INT == 0) =>
            {
                (
                    kind::ITERATOR,
                    Value::int(Range::at_least(
                        args.first().map_or(0.0, |start| start.range.low),
                    )),
                )
            }
            ("dict", []) => (kind::DICT, Value::default()),
            ("zip", _) => {
                let items = items(self, args);
                (kind::ITERATOR, self.heap.record(here, &items))
            }
            ("map", [function, iterables @ ..]) => {
                let items = items(self, iterables);
                (
                    kind::ITERATOR,
                    self.call(here + 1, function, &Arguments::of(items)),
                )
            }
            ("filter", [function, iterable]) => {
                let item = self.heap.items(iterable);
                self.heap
                    .expose_apart(function, Exposure::Compared, Exposure::Hidden);
                self.call(here + 1, function, &Arguments::of([item.clone()]));
                (kind::ITERATOR, item)
            }
            ("random.sample", [population, count]) => {
                self.as_index(count);
                (kind::LIST, self.heap.items(population))
            }
            ("any" | "all", [iterable]) => {
                self.heap.items(iterable);
                return Some(Value::of(kind::BOOL));
            }
            ("next", [iterator, default @ ..]) => {
                return Some(default.iter().fold(self.heap.items(iterator), Value::or));
            }
            ("random.choice", [options]) if self.heap.kinds(options) & !kind::SEQUENCE == 0 => {
                return Some(self.heap.items(options));
            }
            ("sum", [iterable, start @ ..]) => {
                return Some(self.sum(here, iterable, start.first()));
            }
            (
                "random.shuffle" | "heapq.heapify" | "heapq.heappush" | "heapq.heappop",
                [list, pushed @ ..],
            ) if list.kinds == 0
                && list
                    .objects()
                    .iter()
                    .all(|&id| self.heap[id].shape == Shape::Items(kind::LIST)) =>
            {
                let items = pushed.iter().fold(self.heap.items(list), Value::or);
                self.compare_among(&items);
                self.heap.expose(list, Exposure::Compared);
                for &id in list.objects() {
                    self.heap.mutate(id, name != "random.shuffle");
                    pushed.iter().for_each(|item| self.add_items(id, item));
                }
                return Some(if name == "heapq.heappop" {
                    self.heap.items(list)
                } else {
                    Value::of(kind::NONE)
                });
            }
            _ => return None,
        };
        Some(self.heap.collection(here, kind, &item))
    }

    fn sum(&mut self, here: usize, iterable: &Value, start: Option<&Value>) -> Value {
        let start = start.cloned().unwrap_or(Value::int(Range::only(0.0)));
        let items = self.heap.items(iterable);
        let once = self.binary(here, &start, BinOp::Add, &items);
        // Lists and tuples grow with each item.
        for &id in once.objects() {
            self.heap.sized(Value::object(id), Range::NATURAL);
        }
        let many = start
            .range
            .apply(BinOp::Add, items.range.apply(BinOp::Mul, Range::NATURAL));
        let range = once.range.join(if once.may_be(kind::INT) {
            many
        } else {
            Range::EMPTY
        });
        once.with_range(range).or(&start)
    }

    fn ordering(&mut self, here: usize, name: &str, arguments: &Arguments) -> Option<Value> {
        let mut items = match &arguments.positional[..] {
            [iterable] => {
                // Ties would show the order in which the items came.
                let items = self.heap.unordered_items(iterable);
                if arguments.keyword("key").is_some()
                    || self.heap.kinds(&items) & !(kind::INT | kind::STR) != 0
                {
                    self.heap.items(iterable);
                }
                items
            }
            several => several.iter().fold(Value::default(), Value::or),
        };
        self.sort(here, &items, arguments);
        if name == "sorted" {
            return Some(self.heap.collection(here, kind::LIST, &items));
        }
        if arguments.keywords.is_empty()
            && arguments.positional.len() > 1
            && self.heap.kinds(&items) & !kind::INTEGER == 0
        {
            let ranges = arguments.positional.iter().map(|argument| argument.range);
            let bound = |range: Range| match name {
                "max" => Range::at_least(range.low),
                _ => Range::at_least(-range.high).negated(),
            };
            let range = ranges.map(bound).fold(items.range, Range::meet);
            items = items.with_range(range);
        }
        Some(
            arguments
                .keyword("default")
                .into_iter()
                .fold(items, Value::or),
        )
    }

    /// Compares items, by the `key` among the arguments if there is one.
    pub fn sort(&mut self, here: usize, items: &Value, arguments: &Arguments) {
        self.heap.expose(items, Exposure::Compared);
        if arguments.keyword("key").is_none() {
            self.compare_among(items);
        }
        arguments
            .keywords
            .iter()
            .for_each(|keyword| self.heap.expose(&keyword.1, Exposure::Compared));
        if let Some(key) = arguments.keyword("key") {
            let keys = self.call(here + 1, key, &Arguments::of([items.clone()]));
            self.compare_among(&keys);
            self.heap.expose(&keys, Exposure::Compared);
        }
    }
}
