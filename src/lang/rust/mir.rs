//! Reads the compiler's MIR: what each function does, and the type of each binding.
//!
//! The format is not stable, but little depends on it: bodies are only compared with each other,
//! and text in which no function is recognised is not trusted at all.

use std::borrow::Cow;
use std::sync::LazyLock;

use regex::Regex;
use rustc_hash::{FxHashMap, FxHashSet};

use super::analysis::types::{Bindings, Scope, Type, spelling};
use super::syntax::Token;
use super::syntax::token::{MARK, snippet};

/// A body with this literal only stands in for a function's own, and is left out.
pub const STUB: &str = "\"golf: stub\"";

#[derive(Clone)]
pub struct Mir {
    pub bodies: Vec<Body>,
    pub bindings: Bindings,
    /// For each name that is not ours to change, the types of all the bindings that have it.
    unmarked: FxHashMap<String, FxHashSet<Type>>,
}

#[derive(Clone)]
pub struct Body {
    /// The function, constant or static that it is or is part of.
    pub owner: String,
    /// With no trace of names that we choose, or of places in the source.
    pub text: String,
}

fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("a valid pattern")
}

pub fn without_marks(text: &str) -> String {
    static MARKS: LazyLock<Regex> = LazyLock::new(|| pattern(&format!("{MARK}[0-9_]+")));
    MARKS.replace_all(text, "").into_owned()
}

/// rustc leaves the modules and the enum out of a path, or not, by what the file imports, but always writes the
/// types of locals in full.
fn without_modules(line: &str) -> Cow<'_, str> {
    static MODULES: LazyLock<Regex> = LazyLock::new(|| {
        pattern(
            r"(?-u:\b)(?:std|core|alloc)::(?:[a-z_0-9]+::)*|(?-u:\b)[A-Z][A-Za-z_0-9]*::([A-Z])",
        )
    });
    match line.starts_with("let ") {
        true => line.into(),
        false => MODULES.replace_all(line, "$1"),
    }
}

impl Mir {
    /// `own` has the names of the types that the program declares.
    pub fn read(text: &str, own: &FxHashSet<String>) -> Option<Self> {
        static PLACES: LazyLock<Regex> =
            LazyLock::new(|| pattern(r"[^ @]*:[0-9]+:[0-9]+: [0-9]+:[0-9]+"));
        // Whether a value is moved or copied, what is `mut`, and the message of an `assert!`.
        static NOISE: LazyLock<Regex> = LazyLock::new(|| {
            pattern(
                r#"(?-u:\b)(?:move |copy |let mut |let |alloc[0-9]+)|"assertion failed: .*"|for<[^>]*> |'[_a-z0-9]+ "#,
            )
        });
        let mut mir = Self {
            bodies: Vec::new(),
            bindings: Bindings::default(),
            unmarked: FxHashMap::default(),
        };
        let closures = &text.lines().filter_map(closure_result).collect();
        let mut lines = text.lines();
        while let Some(header) = lines.next() {
            if header.is_empty() || header.starts_with("//") {
                continue;
            }
            let mut body = vec![header];
            if header.ends_with('{') {
                body.extend(
                    lines
                        .by_ref()
                        .take_while(|line| *line != "}")
                        .map(str::trim),
                );
            }
            if !header.starts_with("alloc") && !body.iter().any(|line| line.contains(STUB)) {
                mir.read_bindings(&body, Scope { own, closures });
                body.retain(|line| {
                    !line.starts_with("debug ") && !line.starts_with("scope ") && *line != "}"
                });
                let lines: Vec<_> = body.into_iter().map(without_modules).collect();
                let text = lines.join("\n");
                let text = without_marks(&NOISE.replace_all(&PLACES.replace_all(&text, ""), ""));
                mir.bodies.push(Body {
                    owner: owner(&PLACES.replace_all(header, "")),
                    text,
                });
            }
        }
        mir.bodies
            .iter()
            .any(|body| body.text.starts_with("fn "))
            .then_some(mir)
    }

    fn read_bindings(&mut self, body: &[&str], scope: Scope) {
        static PARAMETER: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?:\(|, )_[0-9]+: "));
        let mut locals: FxHashMap<String, &str> = FxHashMap::default();
        let signature = body[0]
            .strip_suffix(" {")
            .and_then(before_return_type)
            .unwrap_or_default();
        locals.extend(
            PARAMETER
                .split(signature)
                .enumerate()
                .skip(1)
                .map(|(at, ty)| (format!("_{at}"), ty)),
        );
        for line in body {
            let declaration = line
                .strip_prefix("let ")
                .map(|rest| rest.trim_start_matches("mut "));
            let local = declaration.and_then(|rest| rest.strip_suffix(';')?.split_once(": "));
            locals.extend(local.map(|(local, ty)| (local.to_owned(), ty)));
        }
        for line in body {
            let Some((name, place)) = line
                .strip_prefix("debug ")
                .and_then(|rest| rest.strip_suffix(';')?.split_once(" => "))
            else {
                continue;
            };
            let ty = locals
                .get(place)
                .copied()
                .or_else(|| constant_type(place.strip_prefix("const ")?));
            let Some(ty) = ty.map(|ty| Type::read(&snippet(ty), scope)) else {
                continue;
            };
            if !name.contains(MARK) {
                let types = self.unmarked.entry(name.to_owned()).or_default();
                types.insert(ty);
            } else {
                let known = self
                    .bindings
                    .entry(name.to_owned())
                    .or_insert_with(|| ty.clone());
                // A macro can bind one name at several types.
                if *known != ty {
                    *known = Type::Several(vec![known.clone(), ty]);
                }
            }
        }
    }

    /// Whether a binding with this unmarked name has a type that none with that name had.
    pub fn has_new_type(&self, name: &str, before: &Self) -> bool {
        let types = self.unmarked.get(name).zip(before.unmarked.get(name));
        types.is_some_and(|(new, old)| !new.iter().all(|ty| old.iter().any(|it| it.stands_for(ty))))
    }

    /// The bodies that are not among those of `before`.
    pub fn changed_since<'a>(&'a self, before: &'a Self) -> impl Iterator<Item = &'a Body> {
        let mut old: FxHashMap<&str, usize> = FxHashMap::default();
        before
            .bodies
            .iter()
            .for_each(|body| *old.entry(&body.text).or_default() += 1);
        self.bodies.iter().filter(move |body| {
            let left = old.entry(&body.text).or_default();
            left.checked_sub(1).map(|fewer| *left = fewer).is_none()
        })
    }

    /// The digits of the numbers that `body` has at a type which its owner did not have them at.
    pub fn retyped_numbers(&self, body: &Body) -> Vec<String> {
        static NUMBER: LazyLock<Regex> =
            LazyLock::new(|| pattern(r"const -?([0-9.]+)_?[iuf][0-9a-z]+"));
        let old = self
            .bodies
            .iter()
            .filter(|old| without_marks(&old.owner) == without_marks(&body.owner));
        let known: FxHashSet<&str> = old
            .flat_map(|old| NUMBER.find_iter(&old.text))
            .map(|found| found.as_str())
            .collect();
        let numbers = NUMBER
            .captures_iter(&body.text)
            .filter(|found| !known.contains(&found[0]));
        numbers.map(|found| found[1].to_owned()).collect()
    }
}

/// The type and the result of the closure whose body this line starts.
fn closure_result(header: &str) -> Option<(String, Vec<Token>)> {
    let before = before_return_type(header.starts_with("fn ").then_some(header)?)?;
    let (name, parameters) = before.split_once("(_1: ")?;
    let own = parameters.get(parameters.find("{closure@")?..=parameters.find('}')?)?;
    let result = header[before.len()..]
        .strip_prefix(") -> ")?
        .strip_suffix(" {")?;
    name.ends_with('}')
        .then(|| (spelling(&snippet(own)), snippet(result)))
}

/// `fn f(_1: u8` from `fn f(_1: u8) -> u8`.
fn before_return_type(header: &str) -> Option<&str> {
    let open = header.find("(_1: ")?;
    let mut depth = 0;
    let close = header[open..].find(|letter| {
        depth += i32::from(letter == '(') - i32::from(letter == ')');
        depth == 0
    })?;
    Some(&header[..open + close])
}

fn owner(header: &str) -> String {
    let path = header
        .split(['('])
        .next()
        .unwrap_or_default()
        .split(": ")
        .next()
        .unwrap_or_default();
    let mut segments = path.rsplit([':', ' ']);
    segments
        .find(|segment| !segment.is_empty() && !segment.contains(['{', '[', '#']))
        .unwrap_or_default()
        .to_owned()
}

fn constant_type(value: &str) -> Option<&str> {
    match value.chars().next()? {
        'Z' => value.strip_prefix("ZeroSized: "),
        '"' => Some("&str"),
        '\'' => Some("char"),
        't' | 'f' if matches!(value, "true" | "false") => Some("bool"),
        '-' | '0'..='9' => Some(&value[value.rfind(['u', 'f']).or(value.find('i'))?..]),
        _ => value
            .trim_start_matches("core::num::<impl ")
            .split(['>', ':'])
            .next()
            .filter(|it| super::syntax::literal::is_number_type(it)),
    }
}
