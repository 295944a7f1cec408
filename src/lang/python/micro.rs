//! What MicroPython lacks, and what its compiler needs spelt in one way.
//!
//! A program may use whatever its port has. A rewrite may only add what every port has.

use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};

use super::Version;
use super::analysis::stdlib::builtins;
use super::analysis::{Facts, is_dunder};
use super::syntax::ast::{
    Block, Expr, Ident, Name, Part, Slot, Stmt, StmtKind, VarId, intern, walk_exprs,
    walk_names_mut, walk_stmts,
};
use super::syntax::parse;
use super::syntax::print::{Style, print};
use crate::core::shrink::Options;

const BUILTINS: &str = "abs all any bin bool bytes callable chr divmod enumerate filter float \
    getattr hasattr hex id int isinstance issubclass iter len list map max min next object oct \
    ord print range repr reversed round setattr sorted str sum super tuple type zip";
const METHODS: &str = "add append clear copy count endswith extend find format get index insert \
    isalpha isdigit islower isspace isupper items join keys lower lstrip pop remove replace \
    reverse rfind rstrip setdefault sort split startswith strip update upper values write read";

fn is_listed(list: &str, word: &str) -> bool {
    list.split_whitespace().any(|listed| listed == word)
}

/// The name of the feature, if this node is one that MicroPython lacks or treats in its own way.
pub fn doubt(expr: &Expr) -> Option<Ident> {
    match expr {
        Expr::Tuple(items) | Expr::List(items) | Expr::Set(items)
            if items.iter().any(Expr::is_starred) =>
        {
            Some("a star in a display")
        }
        Expr::Set(items) if items.is_empty() => Some("a star in a display"),
        Expr::Dict(entries) if entries.iter().any(|it| it.0.is_none()) => {
            Some("a star in a display")
        }
        Expr::Slice(bounds) if bounds[2].is_some() => Some("a slice with a step"),
        Expr::FString(parts) if !parts.iter().all(is_plain) => Some("an intricate f-string"),
        Expr::Name(name) if name.id == VarId::BUILTIN => {
            let is_rare = !is_listed(BUILTINS, name.text) && builtins().may_export(name.text);
            (is_rare && name.text.starts_with(char::is_lowercase)).then_some(name.text)
        }
        Expr::Attribute(_, name) => {
            let is_builtin = builtins().members.contains(name) || is_dunder(name);
            (is_builtin && !is_listed(METHODS, name)).then_some(name)
        }
        _ => None,
    }
}

/// Its lexer turns an f-string into a call of `format`, without parsing the fields.
fn is_plain(part: &Part) -> bool {
    let Part::Field(field) = part else {
        return true;
    };
    let is_simple = |expr: &Expr| {
        use Expr::*;
        matches!(
            expr,
            Name(_)
                | Int(_)
                | Float(_)
                | Attribute(..)
                | Subscript(..)
                | Call(..)
                | Unary(..)
                | Binary(..)
        )
    };
    field.conversion.is_none()
        && field.spec.iter().all(|part| matches!(part, Part::Text(_)))
        && !field.value.any(&mut |expr| !is_simple(expr))
}

/// The name and the value of `NAME=const(value)`.
fn declaration(stmt: &Stmt) -> Option<(Name, &Expr)> {
    let (name, value) = match &stmt.kind {
        StmtKind::Assign(targets, value) if targets.len() == 1 => (targets[0].as_name()?, value),
        StmtKind::AnnAssign(target, _, Some(value)) => (target.as_name()?, value),
        _ => return None,
    };
    match value.as_call()? {
        (Expr::Name(callee), [value]) if callee.text == "const" => Some((name, value)),
        _ => None,
    }
}

/// The names that its parser acts on, wherever they stand and whatever they are bound to.
pub fn reserved_names(module: &[Stmt]) -> Vec<Ident> {
    let mut names = Vec::new();
    walk_stmts(module, &mut |stmt| {
        names.extend(declaration(stmt).map(|it| it.0.text))
    });
    names.extend((!names.is_empty()).then_some("const"));
    names
}

/// Such functions are compiled from their spelling: names, annotations and all.
pub fn has_machine_code(module: &[Stmt]) -> bool {
    let is_emitter = |name: &str| matches!(name, "native" | "viper") || name.starts_with("asm_");
    let mut found = false;
    walk_stmts(module, &mut |stmt| {
        if let StmtKind::Def(def) = &stmt.kind {
            found |= def.decorators.iter().any(|decorator| {
                decorator.any(&mut |part| match part {
                    Expr::Name(name) => is_emitter(name.text),
                    Expr::Attribute(_, name) => is_emitter(name),
                    _ => false,
                })
            });
        }
    });
    found
}

/// How often a program does each doubtful thing.
#[derive(Default)]
pub struct Doubts {
    counts: BTreeMap<Ident, usize>,
    constants: usize,
}

impl Doubts {
    pub fn of(source: &[u8]) -> Option<Self> {
        let text = parse::decode(source, None).ok()?.text;
        parse::with_stack(text.len(), || {
            let mut module = parse::parse(&text, Version::MICRO).ok()?;
            Facts::resolving(&mut module, Version::MICRO, &Options::default());
            let mut doubts = Self::default();
            walk_exprs(&module, &mut |expr, slot: Slot| {
                if let Some(doubt) = doubt(expr).filter(|_| !slot.usage.is_target()) {
                    *doubts.counts.entry(doubt).or_default() += 1;
                }
            });
            let mut constants = FxHashSet::default();
            walk_stmts(&module, &mut |stmt| {
                let mut varies = |part: &Expr| match part {
                    Expr::Name(name) => !constants.contains(name.text),
                    Expr::Tuple(_) | Expr::Unary(..) | Expr::Binary(..) => false,
                    _ => !part.is_literal(),
                };
                if let Some((name, _)) = declaration(stmt).filter(|it| !it.1.any(&mut varies)) {
                    constants.insert(name.text);
                }
            });
            doubts.constants = constants.len();
            Some(doubts)
        })
    }

    /// Whether a rewritten form of the program adds no doubt, and loses no constant.
    pub fn allow(&self, rewritten: &Self) -> bool {
        let own = |doubt| self.counts.get(doubt).copied().unwrap_or(0);
        rewritten.constants >= self.constants
            && rewritten
                .counts
                .iter()
                .all(|(doubt, &count)| count <= own(doubt))
    }
}

/// The program with a short name for each constant that nothing else has, since the shrinker
/// leaves them be. A leading `_` stays, as it keeps a constant out of memory.
pub fn with_short_constants(source: &[u8], options: &Options) -> Option<Vec<u8>> {
    let text = parse::decode(source, None).ok()?.text;
    parse::with_stack(text.len(), || {
        let mut module: Block = parse::parse(&text, Version::MICRO).ok()?;
        let (mut facts, _) = Facts::resolving(&mut module, Version::MICRO, options);
        facts.reflect(&mut module, options);
        let observed = &facts.observed;
        if observed.sees_lines() || observed.globals || observed.variables || facts.reflective {
            return None;
        }
        let words: FxHashSet<&str> = text
            .split(|it: char| !it.is_alphanumeric() && it != '_')
            .collect();
        let mut names = FxHashMap::default();
        let mut count = 0;
        walk_stmts(&module, &mut |stmt| {
            let Some((name, _)) = declaration(stmt) else {
                return;
            };
            let is_private = name.text.starts_with('_');
            if facts.scope_kind(name) == super::analysis::trace::ScopeKind::Class
                || options.exports_everything() && !is_private
                || options.entry_points.iter().any(|entry| entry == name.text)
            {
                return;
            }
            while !names.contains_key(&name.id) {
                let (letter, round) = (char::from(b'A' + (count % 26) as u8), count / 26);
                let round = if round == 0 {
                    String::new()
                } else {
                    (round - 1).to_string()
                };
                let short = match is_private {
                    true => format!("_{letter}{round}"),
                    false => format!("{letter}_{round}"),
                };
                if !words.contains(short.as_str()) {
                    names.insert(name.id, intern(&short));
                }
                count += 1;
            }
        });
        walk_names_mut(&mut module, &mut |name| {
            name.text = names.get(&name.id).copied().unwrap_or(name.text)
        });
        (!names.is_empty()).then(|| print(&module, Version::MICRO, Style::default()).into())
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_rewrite_may_keep_a_doubt_and_may_not_add_one() {
        let allows = |before: &str, after: &str| {
            let [before, after] = [before, after].map(|it| Doubts::of(it.as_bytes()).unwrap());
            before.allow(&after)
        };
        assert!(allows("print(a[::-1])", "a[::-1]"));
        assert!(allows("a=list(b)", "*a,=b"));
        assert!(!allows("list(a)", "[*a]"));
        assert!(!allows("sys.exit()", "exit()"));
        assert!(!allows("A=const(99)", "b=99;A=const(b)"));
        assert!(!allows("A=const(1);f(A)", "f(A:=const(1))"));
    }

    #[test]
    fn constants_get_names_that_no_variable_has() {
        let source = b"_SIZE=const(1)\nLIMIT=const(_SIZE)\ndef f(LIMIT,_A):return _SIZE";
        let short = with_short_constants(source, &Options::default()).unwrap();
        assert_eq!(
            short,
            b"_B=const(1)\nC_=const(_B)\ndef f(LIMIT,_A):return _B"
        );
    }
}
