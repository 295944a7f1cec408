//! What the golfer needs of a language. The defaults need no parser.

use anyhow::Result;

use super::tree::Tree;
use crate::core::rule::{Move, Rule};
use crate::core::shrink::Options;

/// A program in the two ways that a search needs it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Form {
    /// What moves edit: one spelling for each program, with a statement on a line.
    pub text: String,
    /// What runs, and is measured.
    pub code: String,
}

/// The spellings that moves which know no language put into a program.
pub struct Vocabulary {
    /// What stands in a block that has lost its last statement.
    pub nothing: &'static str,
    /// Families of binary operators that may stand for one another.
    pub operators: &'static [&'static [&'static str]],
    pub prefixes: &'static [&'static str],
    /// Small values, beside the numbers.
    pub constants: &'static [&'static str],
    /// Names that are not the program's own, and may stand for one another.
    pub functions: &'static [&'static [&'static str]],
    /// Gives the name `X` to the value `E`.
    pub binding: Option<&'static str>,
    /// The same, as an expression.
    pub inline_binding: Option<&'static str>,
    pub recitals: Recitals,
}

pub const C_LIKE: Vocabulary = Vocabulary {
    nothing: "",
    operators: &[
        &["+", "-", "*", "/", "%", "&", "|", "^", ">>", "<<"],
        &["<", ">", "==", "!=", "<=", ">=", "-", "^"],
        &["&&", "||", "&", "|", "*"],
        &["=", "+=", "-=", "*=", "|=", "^=", "&=", "/=", "%="],
    ],
    prefixes: &["-", "!"],
    constants: &[],
    functions: &[],
    binding: None,
    inline_binding: None,
    recitals: Recitals {
        text: &[],
        numbers: &[],
        sums: &[],
    },
};

/// Programs that print what the string with the body `$S` holds.
pub struct Recitals {
    pub text: &'static [&'static str],
    /// A line for each character: its code, after the arithmetic in `$E`.
    pub numbers: &'static [&'static str],
    /// The same, with the running sum that starts at `$N`.
    pub sums: &'static [&'static str],
}

/// Runs a program with a language's own instruments in it, and gives back what they report.
pub type Probe<'a> = &'a dyn Fn(&serde_json::Value) -> Result<Option<serde_json::Value>>;

/// A call for moves that are found by watching the program run.
pub struct Inquiry<'a> {
    pub probe: Probe<'a>,
    /// How often a question had been put, before this many more times were counted.
    pub times_asked: &'a dyn Fn(u64, u32) -> u32,
    pub seed: u64,
}

pub trait Dialect: Sync {
    /// The program that `source` is or unpacks to, with as much structure showing as may be.
    fn open(&self, source: &[u8], _: &Options) -> Option<Form> {
        self.read(source)
    }

    /// The same with its own names, which may have been chosen to pack well.
    fn unpacked(&self, source: &[u8]) -> Option<Form> {
        self.read(source)
    }

    /// The program as it is.
    fn read(&self, code: &[u8]) -> Option<Form> {
        self.settle(std::str::from_utf8(code).ok()?)
    }

    /// `None` if `text` is plainly no program.
    fn settle(&self, text: &str) -> Option<Form> {
        let (text, code) = (text.to_owned(), text.to_owned());
        Some(Form { text, code })
    }

    /// `None` where there is no parser, and only tokens are edited.
    fn tree(&self, _text: &str) -> Option<Tree> {
        None
    }

    fn vocabulary(&self) -> &'static Vocabulary {
        &C_LIKE
    }

    /// The safe and bold rules, so that those which hide structure can wait.
    fn rules(&self) -> Vec<Rule> {
        Vec::new()
    }

    /// Ideas that may well be wrong, or lose a little.
    fn ideas(&self, _: &Tree) -> Vec<Move> {
        Vec::new()
    }

    /// Also tells `options` what was seen of the variables.
    fn observed_ideas(&self, _: &Tree, _: &Inquiry, _options: &mut Options) -> Result<Vec<Move>> {
        Ok(Vec::new())
    }
}
