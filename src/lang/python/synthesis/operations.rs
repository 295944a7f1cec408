//! Python's operators, builtins and methods. `None` is an exception, or a value too large to keep.

use std::cmp::Ordering;

use super::heap::*;

/// Applies an operator on integers.
#[inline]
pub fn whole(left: Word, right: Word, apply: impl FnOnce(i64, i64) -> Option<i64>) -> Option<Word> {
    Word::int(apply(left.whole()?, right.whole()?)?)
}

/// The same for `&`, `|` and `^`, which keep booleans.
#[inline]
pub fn bitwise(left: Word, right: Word, apply: impl FnOnce(i64, i64) -> i64) -> Option<Word> {
    let bits = apply(left.whole()?, right.whole()?);
    if left.is(BOOL) && right.is(BOOL) {
        Some(Word::bool(bits != 0))
    } else {
        Word::int(bits)
    }
}

pub fn modulo(left: i64, right: i64) -> Option<i64> {
    let rest = left.checked_rem(right)?;
    Some(
        rest + if rest != 0 && rest ^ right < 0 {
            right
        } else {
            0
        },
    )
}

pub fn floor_divide(left: i64, right: i64) -> Option<i64> {
    Some(left.checked_div(right)? - i64::from(left % right != 0 && left ^ right < 0))
}

pub fn shift_left(left: i64, right: i64) -> Option<i64> {
    (0..62)
        .contains(&right)
        .then(|| left.checked_mul(1 << right))?
}

pub fn shift_right(left: i64, right: i64) -> Option<i64> {
    (right >= 0).then(|| left >> right.min(63))
}

pub fn power(left: i64, right: i64) -> Option<i64> {
    left.checked_pow(right.try_into().ok()?)
}

fn count(number: usize) -> Option<Word> {
    Word::int(number as i64)
}

/// Where `needle` starts in `text`.
fn find(text: &[Word], needle: &[Word]) -> Option<usize> {
    (0..=text.len().checked_sub(needle.len())?).find(|start| text[*start..].starts_with(needle))
}

fn is_space(code: &Word) -> bool {
    let letter = char::from_u32(code.bits() as u32);
    letter.is_some_and(|letter| letter.is_whitespace() || ('\x1c'..='\x1f').contains(&letter))
}

impl Heap {
    /// Applies an operator where the result is a float.
    pub fn real(&mut self, left: Word, right: Word, apply: fn(f64, f64) -> f64) -> Option<Word> {
        self.float(apply(self.number(left)?, self.number(right)?))
    }

    pub fn join(&mut self, left: Word, right: Word) -> Option<Word> {
        let parts = [self.parts(left), self.parts(right)].concat();
        (left.kind() == right.kind() && left.is(JOINABLE) && parts.len() <= LONGEST)
            .then(|| self.make(left.kind(), &parts))
    }

    pub fn repeat(&mut self, sequence: Word, times: Word) -> Option<Word> {
        let times = times.whole()?.max(0) as usize;
        let parts = self.parts(sequence);
        let parts = (parts.len().checked_mul(times)? <= LONGEST).then(|| parts.repeat(times))?;
        Some(self.make(sequence.kind(), &parts))
    }

    /// The set of the items for which `keep(in left, in right)` holds.
    pub fn merge(&mut self, left: Word, right: Word, keep: fn(bool, bool) -> bool) -> Option<Word> {
        let (left, right) = (self.parts(left), self.parts(right));
        let mut items = [left, right].concat();
        let has = |set: &[Word], item: &Word| set.binary_search(item).is_ok();
        items.retain(|item| keep(has(left, item), has(right, item)));
        self.set(&items)
    }

    pub fn length(&self, sized: Word) -> Option<Word> {
        count(self.parts(sized).len() >> usize::from(sized.is(DICT)))
    }

    pub fn at(&mut self, sequence: Word, index: i64) -> Option<Word> {
        let parts = self.parts(sequence);
        let index = index + if index < 0 { parts.len() as i64 } else { 0 };
        let item = *parts.get(usize::try_from(index).ok()?)?;
        Some(match sequence.kind() {
            STR => self.make(STR, &[item]),
            _ => item,
        })
    }

    /// The inner `None` is a missing key.
    pub fn look_up(&mut self, dict: Word, key: Word) -> Option<Option<Word>> {
        let parts = self.shared_parts(dict, DICT)?;
        let pair = parts.chunks(2).find(|pair| self.equal(pair[0], key));
        self.is_hashable(key).then(|| pair.map(|pair| pair[1]))
    }

    pub fn slice(
        &mut self,
        sequence: Word,
        start: Option<i64>,
        stop: Option<i64>,
        step: i64,
    ) -> Option<Word> {
        let parts = self.parts(sequence);
        let length = parts.len() as i64;
        let (low, high) = if step < 0 {
            (-1, length - 1)
        } else {
            (0, length)
        };
        let place = |index: i64| (index + if index < 0 { length } else { 0 }).clamp(low, high);
        let stride = Some(step.unsigned_abs() as usize).filter(|stride| *stride > 0)?;
        let items: Vec<Word> = if step > 0 {
            let (start, stop) = (start.map_or(low, place), stop.map_or(high, place));
            let span = &parts[start as usize..stop.max(start) as usize];
            span.iter().step_by(stride).copied().collect()
        } else {
            let (start, stop) = (start.map_or(high, place), stop.map_or(low, place));
            let span = &parts[(stop.min(start) + 1) as usize..(start + 1) as usize];
            span.iter().rev().step_by(stride).copied().collect()
        };
        Some(self.make(sequence.kind(), &items))
    }

    pub fn contains(&mut self, container: Word, item: Word) -> Option<bool> {
        if container.is(SET | DICT) && !self.is_hashable(item) {
            return None;
        }
        if container.is(STR) {
            let text = self.shared_parts(container, STR)?;
            return (item.is(STR)).then(|| find(&text, self.parts(item)).is_some());
        }
        if container.is(BYTES) {
            u8::try_from(item.whole()?).ok()?;
        }
        let members = self.members(container)?;
        Some(members.iter().any(|member| self.equal(*member, item)))
    }

    pub fn count(&mut self, sequence: Word, item: Word) -> Option<Word> {
        let parts = self.shared_parts(sequence, STR | LIST | TUPLE)?;
        if sequence.is(STR) {
            return count(self.text(sequence)?.matches(&self.text(item)?).count());
        }
        count(parts.iter().filter(|part| self.equal(**part, item)).count())
    }

    pub fn index(&mut self, sequence: Word, item: Word) -> Option<Word> {
        let parts = self.shared_parts(sequence, LIST | TUPLE)?;
        count(parts.iter().position(|part| self.equal(*part, item))?)
    }

    pub fn find(&mut self, text: Word, needle: Word) -> Option<Word> {
        let (text, needle) = (
            self.shared_parts(text, STR)?,
            self.shared_parts(needle, STR)?,
        );
        find(&text, &needle).map_or(Word::int(-1), count)
    }

    /// `[*iterable]`, or the like for another kind.
    pub fn collect(&mut self, kind: Kinds, iterable: Word) -> Option<Word> {
        if kind == SET {
            let members = self.members(iterable)?;
            return self.set(&members);
        }
        let items = self.items(iterable)?;
        Some(self.make(kind, &items))
    }

    /// The first of `items` that no other is `beyond`.
    pub fn extreme_of(&self, items: &[Word], beyond: Ordering) -> Option<Word> {
        let (first, rest) = items.split_first()?;
        rest.iter().try_fold(*first, |best, item| {
            Some(if self.order(*item, best)? == beyond {
                *item
            } else {
                best
            })
        })
    }

    pub fn extreme(&mut self, iterable: Word, beyond: Ordering) -> Option<Word> {
        let members = self.members(iterable)?;
        self.extreme_of(&members, beyond)
    }

    /// `max` or `min` with a key.
    pub fn extreme_by(
        &mut self,
        iterable: Word,
        beyond: Ordering,
        mut key: impl FnMut(&mut Self, Word) -> Option<Word>,
    ) -> Option<Word> {
        let items = self.items(iterable)?;
        let keys = items.iter().map(|item| key(self, *item));
        let keys: Vec<_> = keys.collect::<Option<_>>()?;
        let best = self.extreme_of(&keys, beyond)?;
        Some(items[keys.iter().position(|key| *key == best)?])
    }

    /// `max` or `min` with `key=sequence.count`.
    pub fn commonest(&mut self, sequence: Word, beyond: Ordering) -> Option<Word> {
        let mut counts = rustc_hash::FxHashMap::<_, usize>::default();
        for item in self.items(sequence)?.iter() {
            *counts.entry(item.bits()).or_default() += 1;
            self.work += 2;
        }
        self.extreme_by(sequence, beyond, |_, item| count(counts[&item.bits()]))
    }

    pub fn sum(&mut self, iterable: Word) -> Option<Word> {
        let members = self.members(iterable)?;
        let add = |sum: i64, item: &Word| sum.checked_add(item.whole()?);
        Word::int(members.iter().try_fold(0, add)?)
    }

    /// `sum(rows, [])`, or the same for tuples.
    pub fn flatten(&mut self, kind: Kinds, rows: Word) -> Option<Word> {
        let mut items = Vec::new();
        for row in self.items(rows)?.iter() {
            items.extend_from_slice(&self.shared_parts(*row, kind)?);
        }
        (items.len() <= LONGEST).then(|| self.make(kind, &items))
    }

    /// Whether some item's truth is `truth`.
    pub fn has_truth(&mut self, iterable: Word, truth: bool) -> Option<bool> {
        let members = self.members(iterable)?;
        Some(members.iter().any(|item| self.truth(*item) == truth))
    }

    pub fn sorted(&mut self, iterable: Word) -> Option<Word> {
        let mut items = self.members(iterable)?.to_vec();
        self.work += 4 * items.len();
        // Sorting needs a total order, which a mixture of types does not have.
        let is_flat = |item: &Word| self.parts(*item).iter().all(|part| part.is(WHOLE));
        let is_like_first = |item: &Word| item.is(JOINABLE & items[0].kind()) && is_flat(item);
        if !items.iter().all(|item| item.is(WHOLE)) && !items.iter().all(is_like_first) {
            return None;
        }
        items.sort_by(|a, b| self.order(*a, *b).unwrap_or(Ordering::Equal));
        Some(self.make(LIST, &items))
    }

    pub fn zip(&mut self, rows: &[Word]) -> Option<Word> {
        let rows = rows.iter().map(|row| self.items(*row));
        let rows: Vec<_> = rows.collect::<Option<_>>()?;
        let width = rows.iter().map(|row| row.len()).min().unwrap_or(0);
        let mut column = Vec::new();
        let columns = (0..width).map(|index| {
            column.clear();
            column.extend(rows.iter().map(|row| row[index]));
            self.make(TUPLE, &column)
        });
        let columns: Vec<_> = columns.collect();
        Some(self.make(ITERATOR, &columns))
    }

    pub fn transpose(&mut self, grid: Word) -> Option<Word> {
        let rows = self.items(grid)?;
        self.zip(&rows)
    }

    pub fn map(
        &mut self,
        iterable: Word,
        mut function: impl FnMut(&mut Self, Word) -> Option<Word>,
    ) -> Option<Word> {
        let items = self.items(iterable)?;
        self.work += items.len();
        let items = items.iter().map(|item| function(self, *item));
        let items: Vec<_> = items.collect::<Option<_>>()?;
        Some(self.make(ITERATOR, &items))
    }

    pub fn filter(
        &mut self,
        iterable: Word,
        test: fn(&mut Self, Word) -> Option<bool>,
    ) -> Option<Word> {
        let mut kept = Vec::new();
        for item in self.items(iterable)?.iter() {
            if test(self, *item)? {
                kept.push(*item);
            }
        }
        Some(self.make(ITERATOR, &kept))
    }

    pub fn split(&mut self, text: Word) -> Option<Word> {
        let text = self.shared_parts(text, STR)?;
        let words = text.split(is_space).filter(|word| !word.is_empty());
        let words: Vec<_> = words.map(|word| self.make(STR, word)).collect();
        Some(self.make(LIST, &words))
    }

    pub fn strip(&mut self, text: Word) -> Option<Word> {
        let text = self.shared_parts(text, STR)?;
        let start = text.iter().take_while(|code| is_space(code)).count();
        let spaces = text[start..].iter().rev().take_while(|code| is_space(code));
        Some(self.make(STR, &text[start..text.len() - spaces.count()]))
    }

    /// `separator.join(iterable)`.
    pub fn join_with(&mut self, separator: &str, iterable: Word) -> Option<Word> {
        let items = self.items(iterable)?;
        let texts: Vec<_> = items
            .iter()
            .map(|item| self.text(*item))
            .collect::<Option<_>>()?;
        self.work += 8 * texts.len();
        Some(self.string(&texts.join(separator)))
    }

    /// Changes the case of ASCII text.
    pub fn recase(&mut self, text: Word, change: fn(&str) -> String) -> Option<Word> {
        let text = self.text(text).filter(|text| text.is_ascii())?;
        Some(self.string(&change(&text)))
    }

    pub fn ord(&self, text: Word) -> Option<Word> {
        match self.parts(text) {
            [code] if text.is(STR) => Some(*code),
            _ => None,
        }
    }

    pub fn chr(&mut self, code: Word) -> Option<Word> {
        char::from_u32(code.whole()?.try_into().ok()?)?;
        Some(self.make(STR, &[code.plain()]))
    }

    pub fn int(&mut self, value: Word) -> Option<Word> {
        self.work += 4;
        Word::int(match value.kind() {
            STR => self.text(value)?.trim_ascii().parse().ok()?,
            _ => self.number(value)? as i64,
        })
    }

    pub fn str(&mut self, value: Word) -> Option<Word> {
        self.work += 8;
        let text = (value.is(INT)).then(|| value.bits().to_string())?;
        Some(self.string(&text))
    }
}
