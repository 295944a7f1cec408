//! The methods of `str` and `bytes` that build a text out of pieces.

use super::operators::place;
use super::value::{Budget, Kind, Outcome, Stuck, Value};

pub fn method(
    kind: Kind,
    text: &[u32],
    name: &str,
    args: &[Value],
    keywords: &[(&str, Value)],
    budget: &mut Budget,
) -> Outcome<Value> {
    let units = match (name, args, keywords) {
        ("format", ..) => format(text, args, keywords, budget)?,
        ("replace", [old, new], []) => join(
            new.units(kind)?,
            split(text, old.units(kind)?, budget)?,
            budget,
        )?,
        ("join", [items], []) => {
            let items = budget.items(items)?;
            join(
                text,
                items
                    .iter()
                    .map(|item| item.units(kind))
                    .collect::<Outcome<_>>()?,
                budget,
            )?
        }
        ("split", [] | [_], []) => {
            budget.spend(text.len())?;
            let parts = match args {
                [separator] => split(text, separator.units(kind)?, budget)?,
                _ => text
                    .split(|&unit| is_space(kind, unit))
                    .filter(|word| !word.is_empty())
                    .collect(),
            };
            let parts = parts
                .into_iter()
                .map(|part| budget.text(kind, part.iter().copied()))
                .collect::<Outcome<_>>()?;
            return budget.sequence(parts, false);
        }
        ("translate", [table], []) => translate(kind, text, table, budget)?,
        _ => return Err(Stuck::Unknown),
    };
    Ok(Value::Text(kind, units.into()))
}

fn is_space(kind: Kind, unit: u32) -> bool {
    let is_unicode_space =
        matches!(unit, 0x1c..=0x1f) || char::from_u32(unit).is_some_and(char::is_whitespace);
    matches!(unit, 9..=13 | 32) || kind == Kind::Str && is_unicode_space
}

fn split<'a>(text: &'a [u32], separator: &[u32], budget: &mut Budget) -> Outcome<Vec<&'a [u32]>> {
    let first = *separator.first().ok_or(Stuck::Unknown)?;
    budget.spend(text.len())?;
    let (mut parts, mut start) = (Vec::new(), 0);
    for at in 0..text.len() {
        if at >= start && text[at] == first {
            budget.spend(separator.len())?;
            if text[at..].starts_with(separator) {
                parts.push(&text[start..at]);
                start = at + separator.len();
            }
        }
    }
    parts.push(&text[start..]);
    Ok(parts)
}

fn join(separator: &[u32], parts: Vec<&[u32]>, budget: &mut Budget) -> Outcome<Vec<u32>> {
    let mut text = Vec::new();
    for (index, part) in parts.into_iter().enumerate() {
        budget.append(&mut text, if index > 0 { separator } else { &[] })?;
        budget.append(&mut text, part)?;
    }
    Ok(text)
}

fn translate(kind: Kind, text: &[u32], table: &Value, budget: &mut Budget) -> Outcome<Vec<u32>> {
    let mut translated = Vec::new();
    for &unit in text {
        let entry = match table {
            Value::Dict(entries) => {
                budget.spend(entries.len())?;
                let entry = entries
                    .iter()
                    .rfind(|(key, _)| key.small().is_ok_and(|key: u32| key == unit));
                entry.map(|(_, value)| value.clone())
            }
            _ => place(unit.into(), table.size()?)
                .ok()
                .map(|place| table.item(place)),
        };
        match entry {
            None => budget.append(&mut translated, &[unit])?,
            Some(number @ Value::Int(_)) => budget.append(&mut translated, &[number.small()?])?,
            Some(other) => budget.append(&mut translated, other.units(kind)?)?,
        }
    }
    Ok(translated)
}

/// Appends the value as `str` would show it.
pub fn show(value: &Value, kind: Kind, text: &mut Vec<u32>, budget: &mut Budget) -> Outcome<()> {
    match value {
        Value::Int(number) if number.bits() > 1 << 14 => Err(Stuck::TooBig),
        Value::Int(number) => budget.append(
            text,
            &number
                .to_string()
                .chars()
                .map(u32::from)
                .collect::<Vec<_>>(),
        ),
        _ => budget.append(text, value.units(kind)?),
    }
}

fn is(unit: Option<&u32>, character: char) -> bool {
    unit == Some(&character.into())
}

fn format(
    template: &[u32],
    args: &[Value],
    keywords: &[(&str, Value)],
    budget: &mut Budget,
) -> Outcome<Vec<u32>> {
    let mut text = Vec::new();
    let mut automatic = args.iter();
    let mut units = template.iter().peekable();
    while let Some(unit) = units.next() {
        let is_brace = is(Some(unit), '{') || is(Some(unit), '}');
        if !is_brace || units.next_if_eq(&unit).is_some() {
            budget.append(&mut text, &[*unit])?;
            continue;
        }
        let field: String = units
            .by_ref()
            .take_while(|unit| !is(Some(unit), '}'))
            .filter_map(|&unit| char::from_u32(unit))
            .collect();
        budget.spend(field.len() + keywords.len())?;
        let value = match field.parse::<usize>() {
            _ if field.is_empty() => automatic.next(),
            Ok(index) => args.get(index),
            Err(_) => keywords
                .iter()
                .find(|(name, _)| *name == field)
                .map(|(_, value)| value),
        };
        show(value.ok_or(Stuck::Unknown)?, Kind::Str, &mut text, budget)?;
    }
    Ok(text)
}

pub fn percent(kind: Kind, template: &[u32], args: &Value, budget: &mut Budget) -> Outcome<Value> {
    let mut args = match args {
        Value::Sequence(sequence) if sequence.is_tuple => budget.items(args)?,
        _ => vec![args.clone()],
    }
    .into_iter();
    let mut text = Vec::new();
    let mut units = template.iter();
    while let Some(unit) = units.next() {
        if !is(Some(unit), '%') {
            budget.append(&mut text, &[*unit])?;
            continue;
        }
        match units.next().and_then(|&unit| char::from_u32(unit)) {
            Some('%') => budget.append(&mut text, &[*unit])?,
            Some(conversion @ ('s' | 'd' | 'i' | 'c')) => {
                match args.next().ok_or(Stuck::Unknown)? {
                    number @ Value::Int(_) if conversion == 'c' => {
                        budget.append(&mut text, &[number.small()?])?
                    }
                    value => show(&value, kind, &mut text, budget)?,
                }
            }
            _ => return Err(Stuck::Unknown),
        }
    }
    args.next()
        .map_or(Ok(Value::Text(kind, text.into())), |_| Err(Stuck::Unknown))
}
