//! The functions and methods that stubs call. All are pure, but for `list.pop`.

use super::codecs;
use super::operators::{place, range, slice};
use super::strings;
use super::value::{Budget, ITEM, Kind, Outcome, Stuck, Value};

/// Those that are known to have no effect when they are imported.
pub const MODULES: [&str; 3] = ["base64", "gzip", "zlib"];
/// Their functions that are modelled.
pub const FUNCTIONS: [&str; 4] = [
    "base64.b64decode",
    "base64.b85decode",
    "gzip.decompress",
    "zlib.decompress",
];

pub fn function(name: &str, args: &[Value], budget: &mut Budget) -> Outcome<Value> {
    match (name, args) {
        ("__import__", [module]) => {
            let module = module.string()?;
            MODULES
                .contains(&module.as_str())
                .then(|| Value::Known(module.into()))
                .ok_or(Stuck::Unknown)
        }
        ("zlib.decompress", [stream]) => codecs::decompress(stream, 15, budget),
        ("zlib.decompress", [stream, window]) => {
            codecs::decompress(stream, window.small()?, budget)
        }
        ("gzip.decompress", [stream]) => codecs::decompress(stream, 31, budget),
        ("base64.b64decode", [text]) => codecs::from_base_64(text, budget),
        ("base64.b85decode", [text]) => codecs::from_base_85(text, budget),
        ("bytes.fromhex", [text]) => codecs::from_base_16(text, budget),
        ("bytes" | "bytearray", [text, encoding]) => codecs::encode(text, Some(encoding), budget),
        ("bytes" | "bytearray", [numbers]) => {
            let bytes: Vec<u8> = budget
                .items(numbers)?
                .iter()
                .map(Value::small)
                .collect::<Outcome<_>>()?;
            budget.text(Kind::Bytes, bytes)
        }
        ("str", [bytes, encoding]) => codecs::decode(bytes, Some(encoding), budget),
        ("str", [value]) => {
            let mut text = Vec::new();
            strings::show(value, Kind::Str, &mut text, budget)?;
            Ok(Value::Text(Kind::Str, text.into()))
        }
        ("compile", [code, _, mode]) if mode.string()? == "exec" => Ok(code.clone()),
        ("ord", [Value::Text(_, units)]) if units.len() == 1 => Ok(Value::int(units[0])),
        ("chr", [point]) if point.small::<u32>()? <= char::MAX.into() => {
            budget.text(Kind::Str, [point.small::<u32>()?])
        }
        ("str", []) => Ok(Value::Text(Kind::Str, [].into())),
        ("int", [Value::Float(number)]) if number.abs() < 1e18 => Ok(Value::int(*number as i64)),
        ("float", [text @ Value::Text(..)]) => match &text.string()?[..] {
            "inf" => Ok(Value::Float(f64::INFINITY)),
            "-inf" => Ok(Value::Float(f64::NEG_INFINITY)),
            _ => Err(Stuck::Unknown),
        },
        ("float", [number]) => number.float().map(Value::Float),
        ("min", [Value::Int(left), Value::Int(right)]) => Ok(Value::Int(left.min(right).clone())),
        ("max", [Value::Int(left), Value::Int(right)]) => Ok(Value::Int(left.max(right).clone())),
        ("len", [value]) => value.size().map(Value::int),
        ("reversed", [value]) => {
            let backwards = slice(value, [None, None, Some(-1)], budget)?;
            function("list", &[backwards], budget)
        }
        ("list" | "tuple", [value]) => {
            let items = budget.items(value)?;
            budget.sequence(items, name == "tuple")
        }
        ("range", [stop]) => function(name, &[Value::int(0), stop.clone()], budget),
        ("range", [start, stop, step @ ..]) => {
            let numbers = range(
                start.small()?,
                stop.small()?,
                step.first().map_or(Ok(1), Value::small)?,
            )?;
            budget.allow(numbers.len(), ITEM)?;
            budget.sequence(numbers.map(Value::int).collect(), false)
        }
        ("map", [Value::Known(each), values]) if &**each != "map" => {
            let items = budget
                .items(values)?
                .into_iter()
                .map(|item| function(each, &[item], budget));
            let items = items.collect::<Outcome<_>>()?;
            budget.sequence(items, false)
        }
        ("enumerate", [values]) => {
            let numbers = function("range", &[Value::int(values.size()?)], budget)?;
            function("zip", &[numbers, values.clone()], budget)
        }
        ("zip", [_, ..]) => {
            let size = args
                .iter()
                .try_fold(usize::MAX, |least, values| Ok(least.min(values.size()?)))?;
            let rows = (0..size).map(|index| {
                budget.sequence(args.iter().map(|values| values.item(index)).collect(), true)
            });
            let rows = rows.collect::<Outcome<_>>()?;
            budget.sequence(rows, false)
        }
        _ => Err(Stuck::Unknown),
    }
}

pub fn method(
    object: &Value,
    name: &str,
    args: &[Value],
    keywords: &[(&str, Value)],
    budget: &mut Budget,
) -> Outcome<Value> {
    match (object, name, args, keywords) {
        (Value::Known(module), _, _, []) => function(&format!("{module}.{name}"), args, budget),
        (_, "encode", [] | [_], []) => codecs::encode(object, args.first(), budget),
        (_, "decode", [] | [_], []) => codecs::decode(object, args.first(), budget),
        (Value::Text(kind, text), ..) => strings::method(*kind, text, name, args, keywords, budget),
        (Value::Sequence(sequence), "pop", [] | [_], []) => {
            let mut items = sequence.items.borrow_mut();
            let index = place(args.first().map_or(Ok(-1), Value::small)?, items.len())?;
            budget.spend(items.len() - index)?;
            Ok(items.remove(index))
        }
        _ => Err(Stuck::Unknown),
    }
}
