//! Names the phrases that many strings share.

use std::collections::BinaryHeap;

use crate::core::rule::RuleId;
use crate::core::source::Score;
use crate::lang::python::analysis::trace::MODULE;
use crate::lang::python::rename::LETTERS;
use crate::lang::python::rules::Cx;
use crate::lang::python::syntax::ast::{
    Block, Expr, Field, Name, Part, Slot, Stmt, StmtKind, Use, walk_stmts_mut,
};

pub const PHRASES: RuleId = RuleId::safe("shared-phrase");

/// Stands between texts. It is not a code point.
const BREAK: u32 = u32::MAX;
/// Repeats are followed no further, which bounds the cost of sorting.
const LONGEST_PHRASE: usize = 120;
/// `='';` around a phrase, and `{}` around its name.
const DEFINITION: usize = 4;
const FIELD: usize = 2;
/// Letters that are left to local variables.
const LOCALS: usize = 6;

/// Every string of a program, end to end.
#[derive(Default)]
struct Corpus {
    text: Vec<u32>,
    /// For each character, the index of its literal.
    owners: Vec<usize>,
    /// For each literal, what making an f-string of it would cost.
    surcharges: Vec<usize>,
    /// The characters that a phrase stands for.
    taken: Vec<bool>,
}

/// A phrase, as its length and the places where it starts.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Phrase(usize, Vec<usize>);

impl Corpus {
    fn add(&mut self, parts: &[Part], surcharge: usize) {
        for part in parts {
            if let Part::Text(text) = part {
                self.text.extend(text.iter().chain([&BREAK]));
            }
        }
        self.owners.resize(self.text.len(), self.surcharges.len());
        self.taken.resize(self.text.len(), false);
        self.surcharges.push(surcharge);
    }

    /// Every phrase that occurs twice or more and can't be lengthened without losing a place.
    fn repeats(&self) -> Vec<Phrase> {
        let suffix = |at: usize| &self.text[at..self.text.len().min(at + LONGEST_PHRASE)];
        let mut order: Vec<usize> = (0..self.text.len()).collect();
        order.sort_by_key(|&at| suffix(at));
        let (mut found, mut open) = (Vec::new(), Vec::<(usize, usize)>::new());
        for end in 1..=order.len() {
            let pairs = order
                .get(end)
                .into_iter()
                .flat_map(|&next| suffix(order[end - 1]).iter().zip(suffix(next)));
            let shared = pairs.take_while(|(a, b)| a == b && **a != BREAK).count();
            let mut start = end - 1;
            while let Some((length, first)) = open.pop_if(|top| top.0 > shared) {
                let mut places = order[first..end].to_vec();
                places.sort_unstable();
                found.push(Phrase(length, places));
                start = first;
            }
            if shared > FIELD + 1 && open.last().is_none_or(|top| top.0 < shared) {
                open.push((shared, start));
            }
        }
        found
    }

    /// Drops the places that are no longer free, and gives what the phrase would then save.
    fn gain(&self, Phrase(length, places): &mut Phrase, name: usize, score: Score) -> isize {
        let width = |&point: &u32| {
            if score == Score::Chars {
                1
            } else {
                char::from_u32(point).map_or(6, char::len_utf8)
            }
        };
        let Some(&first) = places.first() else {
            return 0;
        };
        let text = &self.text[first..first + *length];
        let size: usize = text.iter().map(width).sum();
        let escapes = text
            .iter()
            .filter(|&&point| point == u32::from('\n'))
            .count();
        let (mut free_from, mut last_owner, mut cost) =
            (0, usize::MAX, size + escapes + DEFINITION + name);
        places.retain(|&at| {
            let owner = self.owners[at];
            let own_cost = FIELD
                + name
                + if owner == last_owner {
                    0
                } else {
                    self.surcharges[owner]
                };
            let pays =
                at >= free_from && own_cost < size && !self.taken[at..at + *length].contains(&true);
            if pays {
                (free_from, last_owner, cost) = (at + *length, owner, cost + own_cost);
            }
            pays
        });
        (size * places.len()).cast_signed() - cost.cast_signed()
    }

    /// The phrases that pay, the best first.
    fn choose(&mut self, short_names: usize, score: Score) -> Vec<Phrase> {
        let rated = self
            .repeats()
            .into_iter()
            .map(|mut phrase| (self.gain(&mut phrase, 1, score), phrase));
        let mut queue: BinaryHeap<_> = rated.filter(|(gain, _)| *gain > 0).collect();
        let mut chosen = Vec::new();
        while let Some((hoped, mut phrase)) = queue.pop() {
            let gain = self.gain(
                &mut phrase,
                1 + usize::from(chosen.len() >= short_names),
                score,
            );
            if gain >= hoped {
                for &at in &phrase.1 {
                    self.taken[at..at + phrase.0].fill(true);
                    self.surcharges[self.owners[at]] = 0;
                }
                chosen.push(phrase);
            } else if gain > 0 {
                queue.push((gain, phrase));
            }
        }
        chosen
    }
}

/// Visits each string that could be an f-string, with the parts that it would have.
fn each_literal(module: &mut Block, visit: &mut dyn FnMut(&mut Expr, Vec<Part>)) {
    fn within(expr: &mut Expr, slot: Slot, visit: &mut dyn FnMut(&mut Expr, Vec<Part>)) {
        let parts = match &*expr {
            _ if slot.usage == Use::Fixed => return,
            // A string with no space may be a name, and a lone one a docstring.
            Expr::Str(text) if text.contains(&u32::from(' ')) && slot.usage != Use::Discarded => {
                vec![Part::Text(text.clone())]
            }
            Expr::FString(parts) => parts.clone(),
            Expr::Code { .. } => return,
            _ => return expr.children_mut(slot, &mut |child, slot| within(child, slot, visit)),
        };
        visit(expr, parts);
    }
    walk_stmts_mut(module, &mut |stmt| {
        stmt.exprs_mut(&mut |expr, slot| within(expr, slot, visit))
    });
}

/// `'you have won'`, `'you have lost'`, … → `a='you have '`, `f'{a}won'`, `f'{a}lost'`, …
pub fn shared_phrases(module: &mut Block, cx: &mut Cx) {
    if !cx.facts.can_add_variable(MODULE)
        || cx.facts.reflective
        || cx.facts.observed.identities
        || cx.options.library
    {
        return;
    }
    let mut corpus = Corpus::default();
    each_literal(module, &mut |literal, parts| {
        let braces = |text: &[u32]| {
            text.iter()
                .filter(|&&point| point == u32::from('{') || point == u32::from('}'))
                .count()
        };
        corpus.add(
            &parts,
            if let Expr::Str(text) = literal {
                1 + braces(text)
            } else {
                0
            },
        );
    });
    let globals = cx
        .facts
        .vars()
        .filter(|(_, variable)| variable.scope == MODULE && !variable.pinned);
    let (captured, others): (Vec<_>, Vec<_>) = globals.partition(|(_, variable)| variable.captured);
    // Variables that no function uses often share a name.
    let crowd = captured.len() + others.len() * 2 / 3 + LOCALS;
    let phrases = corpus.choose(LETTERS.len().saturating_sub(crowd), cx.options.score);
    if phrases.is_empty() || !cx.admits(PHRASES, 0u32) {
        return;
    }
    let mut starts: Vec<Option<(Name, usize)>> = vec![None; corpus.text.len()];
    let mut definitions = Vec::new();
    for Phrase(length, places) in phrases {
        let (name, text) = (
            cx.fresh("phrase"),
            corpus.text[places[0]..][..length].to_vec(),
        );
        places
            .iter()
            .for_each(|&at| starts[at] = Some((name, length)));
        definitions.push(Stmt {
            at: 0,
            kind: StmtKind::Assign(vec![Expr::Name(name)], Expr::Str(text)),
        });
    }
    let mut at = 0;
    each_literal(module, &mut |literal, parts| {
        let mut pieces = Vec::new();
        for part in parts {
            if matches!(part, Part::Field(_)) {
                pieces.push(part);
                continue;
            }
            while corpus.text[at] != BREAK {
                let (piece, length) = match starts[at] {
                    Some((name, length)) => (
                        Part::Field(Field {
                            value: Expr::Name(name),
                            conversion: None,
                            spec: vec![],
                        }),
                        length,
                    ),
                    None => (Part::Text(vec![corpus.text[at]]), 1),
                };
                pieces.push(piece);
                at += length;
            }
            at += 1;
        }
        *literal = Expr::fstring(pieces);
    });
    let preamble = module
        .iter()
        .take_while(|stmt| crate::lang::python::analysis::is_preamble(stmt))
        .count();
    module.splice(preamble..preamble, definitions);
}

#[cfg(test)]
mod tests {
    use super::super::testing::*;

    #[test]
    fn a_phrase_that_pays_is_named() {
        let source = "print('the final answer is one',f'the final answer is {len}','so the final answer is {}')";
        let expected = "phrase='the final answer is '\nprint(f'{phrase}one',f'{phrase}{len}',f'so {phrase}{{}}')";
        assert_eq!(Check::of(&[PHRASES]).run(source), expected);
    }

    #[test]
    fn a_phrase_stays_where_a_name_would_cost_or_show() {
        let check = Check::of(&[PHRASES]);
        check.stays("print('the answer','the other answer')");
        check.stays("print('the final answer is one','the final answer is two','the final answer is six',globals())");
    }
}
