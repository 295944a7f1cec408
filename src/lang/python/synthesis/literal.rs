//! Constants as source.

use super::heap::*;
use crate::lang::python::syntax::literals;

/// `None` if that would take `limit` bytes or more, or there is no such literal.
pub fn literal(heap: &Heap, word: Word, limit: usize) -> Option<String> {
    let parts = heap.parts(word);
    if word.is(ITERABLE & !RANGE) && parts.len() >= limit {
        return None;
    }
    let each = || parts.iter().map(|part| literal(heap, *part, limit));
    let listed = || Some(each().collect::<Option<Vec<_>>>()?.join(","));
    let sign = |is_negative| if is_negative { "-" } else { "" };
    let within = literals::Within::default();
    let text = match word.kind() {
        NONE => "None".into(),
        BOOL => if word == Word::TRUE { "1>0" } else { "0>1" }.into(),
        INT => {
            let digits = literals::int(&word.bits().unsigned_abs().into());
            format!("{}{digits}", sign(word.bits() < 0))
        }
        FLOAT => {
            let value = heap.number(word)?;
            format!("{}{}", sign(value < 0.0), literals::float(value.abs()))
        }
        STR => {
            let codes: Vec<_> = parts.iter().map(|code| code.bits() as u32).collect();
            literals::string(&codes, within)?
        }
        BYTES => {
            let bytes: Vec<_> = parts.iter().map(|code| code.bits() as u8).collect();
            literals::bytes(&bytes, within)?
        }
        LIST => format!("[{}]", listed()?),
        TUPLE if parts.len() == 1 => format!("({},)", listed()?),
        TUPLE => format!("({})", listed()?),
        SET if parts.is_empty() => "set()".into(),
        SET => format!("{{{}}}", listed()?),
        DICT => {
            let parts: Vec<_> = each().collect::<Option<_>>()?;
            let pairs: Vec<_> = parts.chunks(2).map(|pair| pair.join(":")).collect();
            format!("{{{}}}", pairs.join(","))
        }
        _ => return None,
    };
    (text.len() < limit).then_some(text)
}

/// Constants from which a short expression may build `word`: its items as bytes or as a string,
/// its words, what it repeats, and its length.
pub fn ingredients(heap: &mut Heap, word: Word) -> Vec<Word> {
    let Some(parts) = heap.shared_parts(word, SEQUENCE | SET) else {
        return Vec::new();
    };
    let mut found = vec![Word::small(parts.len() as i32)];
    if !word.is(STR) {
        if parts.iter().all(|part| (0..256).contains(&part.bits())) {
            let bytes: Vec<_> = parts.iter().map(|part| part.plain()).collect();
            found.push(heap.make(BYTES, &bytes));
        }
        found.extend(heap.join_with("", word));
        found.extend(heap.join_with(" ", word));
        found.extend(parts.first());
        found.extend(parts.last().and_then(|last| Word::int(last.whole()? + 1)));
    }
    let repeats = |period: &usize| {
        parts.len() % period == 0 && parts[*period..] == parts[..parts.len() - period]
    };
    if let Some(period) = (1..=parts.len() / 2)
        .find(repeats)
        .filter(|_| word.is(JOINABLE))
    {
        found.push(heap.make(word.kind(), &parts[..period]));
        found.push(Word::small((parts.len() / period) as i32));
    }
    found
}
