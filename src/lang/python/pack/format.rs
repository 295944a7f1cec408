//! Packs with no import: repeated substrings are written once, and a string method puts them back.

use fastrand::Rng;

use super::dictionary::{Costs, best_phrase};
use super::literal::{self, Quote};
use super::{Packed, Program};
use crate::core::source::Score;

/// Each phrase costs a sort of the whole text.
const MAX_BYTES: usize = 64 << 10;
/// Past this, triple quotes always pay.
const SMALL: usize = 2 << 10;
/// The bytes of text that each unit of effort packs again with other choices.
const RETRY_BYTES: usize = 60_000;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Form {
    /// `'a%sb%s'%(('x',)*2)`
    Percent,
    /// `'aXbX'.replace('X','x')`
    Replace,
    /// `'a{0}b{1}'.format('x','y')`
    Fields,
    /// `'a\1b\2'.translate([0,'x','y'])`, with the control characters themselves.
    Translate,
    /// `for c in'XY':a,*s=s.split(c);s=a.join(s)`, whose phrases can hold each other.
    Loop,
}

const FORMS: [Form; 5] = [
    Form::Percent,
    Form::Replace,
    Form::Fields,
    Form::Translate,
    Form::Loop,
];

pub fn pack(program: &Program) -> Option<Packed> {
    let code = program.text().filter(|code| code.len() <= MAX_BYTES)?;
    let letters = || ('a'..='z').chain('A'..='Z').chain(['_']);
    let names = letters()
        .map(String::from)
        .chain(letters().map(|letter| format!("_{letter}")));
    // Text that reaches `eval` could name anything.
    let mut spare = names.filter(|name| program.ignores_global(name) && !program.says("eval"));
    let spare_names = (|| Some([spare.next()?, spare.next()?, spare.next()?]))();
    let job = Job {
        code,
        score: program.options.score,
        spare_names,
    };
    let packed = job.shortest(program.options.effort as usize)?;
    Some(Packed {
        code: packed.into_bytes(),
        payload: code.into(),
    })
}

/// The size from one pass of the two forms that usually win.
pub fn estimate(code: &[u8]) -> Option<usize> {
    let code = std::str::from_utf8(code)
        .ok()
        .filter(|code| code.len() <= MAX_BYTES)?;
    let job = Job {
        code,
        score: Score::Bytes,
        spare_names: Some(["s", "c", "a"].map(String::from)),
    };
    let packs = [Form::Replace, Form::Loop]
        .into_iter()
        .filter_map(|form| job.packed(form, Quote::ALL[2], None));
    packs.map(|packed| packed.len()).min()
}

struct Job<'a> {
    code: &'a str,
    score: Score,
    /// Three globals that the program cannot notice, shortest first.
    spare_names: Option<[String; 3]>,
}

impl Job<'_> {
    fn shortest(&self, effort: usize) -> Option<String> {
        let quotes = &Quote::ALL[if self.code.len() <= SMALL { 0..3 } else { 2..3 }];
        let size = |packed: &String| self.score.of(packed.as_bytes());
        let plans = FORMS
            .into_iter()
            .flat_map(|form| quotes.iter().map(move |&quote| (form, quote)));
        let packs =
            plans.filter_map(|(form, quote)| Some((self.packed(form, quote, None)?, form, quote)));
        let (greedy, form, quote) = packs.min_by_key(|pack| size(&pack.0))?;
        let rng = &mut Rng::with_seed(0);
        let retries = (0..effort * RETRY_BYTES / (self.code.len() + 100))
            .filter_map(|_| self.packed(form, quote, Some(rng)));
        [greedy].into_iter().chain(retries).min_by_key(size)
    }

    fn packed(&self, form: Form, quote: Quote, mut rng: Option<&mut Rng>) -> Option<String> {
        let character = |character: char| match u8::try_from(character) {
            Ok(byte @ ..128) => 1 + usize::from(quote.escapes(byte) || byte == b'\\'),
            _ => self.score.of(character.encode_utf8(&mut [0; 4]).as_bytes()),
        };
        let (reference, entry, most) = match form {
            Form::Percent => (2, 0, 1),
            Form::Replace => (1, 0, 1),
            Form::Fields => (3, 3, 10),
            Form::Translate => (1, 1, 29),
            Form::Loop => (1, 2, usize::MAX),
        };
        let costs = Costs {
            character: &character,
            reference,
            entry,
        };
        let mut text = self.code.to_owned();
        let (mut marks, mut phrases) = (Vec::new(), Vec::new());
        for mark in self.unused().take(most) {
            let barriers = if form == Form::Loop { &[] } else { &marks[..] };
            let Some(phrase) = best_phrase(&text, barriers, &costs, rng.as_deref_mut()) else {
                break;
            };
            text = text.replace(&phrase, &mark.to_string());
            if form == Form::Loop {
                text = format!("{phrase}{mark}{text}");
            }
            marks.push(mark);
            phrases.push(phrase);
        }
        let (mark, phrase) = (*marks.first()?, quoted(phrases.first()?));
        let expanded = match form {
            Form::Percent => {
                let template = text.replace('%', "%%").replace(mark, "%s");
                format!(
                    "{}%(({phrase},)*{})",
                    quoted(&template),
                    text.matches(mark).count()
                )
            }
            Form::Replace => format!(
                "{}.replace({},{phrase})",
                quoted(&text),
                quoted(&mark.to_string())
            ),
            Form::Fields => {
                let mut template = text.replace('{', "{{").replace('}', "}}");
                for (index, &mark) in marks.iter().enumerate() {
                    template = template.replace(mark, &format!("{{{index}}}"));
                }
                let arguments = [listed(&phrases), format!("*{}", self.split(&phrases)?)];
                format!(
                    "{}.format({})",
                    quoted(&template),
                    arguments.into_iter().min_by_key(String::len)?
                )
            }
            Form::Translate => format!(
                "{}.translate({})",
                quoted(&text),
                self.table(&marks, &phrases)?
            ),
            Form::Loop => {
                let [s, c, a] = self.spare_names.as_ref()?;
                let marks: String = marks.iter().rev().collect();
                let (text, marks) = (quoted(&text), quoted(&marks));
                let gap = if marks.starts_with('r') { " " } else { "" };
                return Some(format!(
                    "{s}={text}\nfor {c} in{gap}{marks}:{a},*{s}={s}.split({c});{s}={a}.join({s})\nexec({s})"
                ));
            }
        };
        Some(format!("exec({expanded})"))
    }

    /// The characters that can stand for phrases, lowest first.
    fn unused(&self) -> impl Iterator<Item = char> {
        let wide = if self.score == Score::Chars {
            '\u{c0}'..'\u{2b0}'
        } else {
            '\0'..'\0'
        };
        // Windows takes Ctrl-Z for the end of a file.
        ('\x01'..='\x7f')
            .chain(wide)
            .filter(|&mark| !"\n\r\x1a'\"\\".contains(mark) && !self.code.contains(mark))
    }

    /// A list with each phrase at its mark's index. `translate` leaves alone what is past the end.
    fn table(&self, marks: &[char], phrases: &[String]) -> Option<String> {
        let last = *marks.last().filter(|&&last| last < ' ')?;
        let entry = |character: char| match marks.iter().position(|&mark| mark == character) {
            Some(index) => phrases[index].clone(),
            None if self.code.contains(character) => character.to_string(),
            None => String::new(),
        };
        let entries: Vec<String> = ('\0'..=last).map(entry).collect();
        let tables = [
            Some(format!("[0,{}]", listed(&entries[1..]))),
            self.split(&entries),
        ];
        tables.into_iter().flatten().min_by_key(String::len)
    }

    fn split(&self, entries: &[String]) -> Option<String> {
        let separator = self.unused().last()?.to_string();
        Some(format!(
            "{}.split({})",
            quoted(&entries.join(&separator)),
            quoted(&separator)
        ))
    }
}

fn listed(entries: &[String]) -> String {
    entries
        .iter()
        .map(|entry| quoted(entry))
        .collect::<Vec<_>>()
        .join(",")
}

fn quoted(text: &str) -> String {
    String::from_utf8(literal::shortest(text.as_bytes())).expect("escapes are ASCII")
}
