//! Types, as the program writes them or the compiler reports them, less their paths and lifetimes.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::lang::rust::syntax::Kind::{self, *};
use crate::lang::rust::syntax::Token;
use crate::lang::rust::syntax::literal::{is_integer_type, is_number_type};
use crate::lang::rust::syntax::token::{listed, unmarked};

/// Types by marked name.
pub type Bindings = FxHashMap<String, Type>;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Type {
    /// Built in, as `u8` and `str` are, or from the standard library.
    Std(String, Vec<Type>),
    /// The program declares something of this name.
    Own(String, Vec<Type>),
    Shared(Box<Type>),
    Unique(Box<Type>),
    Slice(Box<Type>),
    Array(Box<Type>, String),
    Tuple(Vec<Type>),
    /// A closure or a named function, by its result.
    Function(Box<Type>),
    /// Each type that a macro gives to one name.
    Several(Vec<Type>),
    /// A pointer, a trait object or anything else, by its words.
    Opaque(Vec<String>),
}

/// What the names in a type mean.
#[derive(Clone, Copy)]
pub struct Scope<'a> {
    /// The names that the program may declare itself.
    pub own: &'a FxHashSet<String>,
    /// The result of each closure, by the text that the compiler gives for its type.
    pub closures: &'a FxHashMap<String, Vec<Token>>,
}

impl Type {
    pub fn std(name: &str) -> Self {
        Self::Std(name.to_owned(), Vec::new())
    }

    pub fn shared(self) -> Self {
        Self::Shared(self.into())
    }

    pub fn read(tokens: &[Token], scope: Scope) -> Self {
        let read = |tokens| Self::read(tokens, scope);
        let list = |tokens| {
            let is_type = |it: &&[Token]| it.first().is_some_and(|it| it.kind != LIFETIME_IDENT);
            let members = divided(tokens, COMMA).into_iter();
            members.filter(is_type).map(read).collect()
        };
        let [first, rest @ ..] = tokens else {
            return Self::Tuple(Vec::new());
        };
        let inside = &rest[..rest.len().saturating_sub(1)];
        match (first.kind, rest.last().map(|last| last.kind)) {
            (AMP, _) => match &rest[usize::from(rest[0].kind == LIFETIME_IDENT)..] {
                [unique, target @ ..] if unique.kind == MUT_KW => Self::Unique(read(target).into()),
                target => read(target).shared(),
            },
            (L_BRACK, Some(R_BRACK)) => match divided(inside, SEMICOLON)[..] {
                [element, length] => Self::Array(read(element).into(), spelling(length)),
                _ => Self::Slice(read(inside).into()),
            },
            (L_PAREN, Some(R_PAREN)) if divided(inside, COMMA).len() == 1 => read(inside),
            (L_PAREN, Some(R_PAREN)) => Self::Tuple(list(inside)),
            (L_CURLY, _) => match scope.closures.get(&spelling(tokens)) {
                Some(result) => Self::Function(read(result).into()),
                None => Self::Opaque(vec![inside.first().map_or("", Token::name).to_owned()]),
            },
            // `fn(u8) -> u8 {name}`
            (FN_KW | FOR_KW | UNSAFE_KW, Some(R_CURLY)) => {
                let signature = divided(tokens, L_CURLY)[0];
                let result = divided(signature, MINUS).get(1).map(|it| &it[1..]);
                Self::Function(read(result.unwrap_or_default()).into())
            }
            _ => match divided(tokens, L_ANGLE)[..] {
                [path] if is_path(path) => Self::named(path, Vec::new(), scope),
                [path, arguments @ [.., last]] if is_path(path) && last.kind == R_ANGLE => {
                    Self::named(path, list(&arguments[..arguments.len() - 1]), scope)
                }
                _ => Self::opaque(tokens),
            },
        }
    }

    fn named(path: &[Token], arguments: Vec<Self>, scope: Scope) -> Self {
        let last = path.iter().rfind(|it| it.kind != COLON);
        let name = last.map_or("", Token::name);
        let is_from_std = path.len() > 1 && listed("std core alloc", path[0].name());
        let is_own = |token: &Token| scope.own.contains(unmarked(token.name()));
        match !is_from_std && path.iter().any(is_own) {
            true => Self::Own(name.to_owned(), arguments),
            false => Self::Std(name.to_owned(), arguments),
        }
    }

    fn opaque(tokens: &[Token]) -> Self {
        let is_qualifier = |at: usize| tokens.get(at + 1).is_some_and(|it| it.kind == COLON);
        let kept = tokens.iter().enumerate().filter(|(at, token)| {
            !matches!(token.kind, LIFETIME_IDENT | COLON | PLUS) && !is_qualifier(*at)
        });
        Self::Opaque(kept.map(|(_, it)| unmarked(it.name()).to_owned()).collect())
    }

    /// Its name, if it is built in or standard.
    pub fn std_name(&self) -> &str {
        match self {
            Self::Std(name, _) => name,
            _ => "",
        }
    }

    /// Whether it is one of these built-in or standard types.
    pub fn is(&self, names: &str) -> bool {
        listed(names, self.std_name())
    }

    pub fn is_integer(&self) -> bool {
        is_integer_type(self.std_name())
    }

    pub fn is_unsigned(&self) -> bool {
        self.is_integer() && self.std_name().starts_with('u')
    }

    pub fn is_float(&self) -> bool {
        self.is("f32 f64")
    }

    pub fn is_number(&self) -> bool {
        is_number_type(self.std_name())
    }

    pub fn is_primitive(&self) -> bool {
        self.is_number() || self.is("bool char")
    }

    /// `&str`
    pub fn is_str(&self) -> bool {
        self.lent().is_some_and(|it| it.is("str"))
    }

    /// A `str` or a `String`, behind any number of references.
    pub fn is_text(&self) -> bool {
        self.peeled().is("str String")
    }

    pub fn is_reference(&self) -> bool {
        self.target().is_some()
    }

    pub fn is_unique(&self) -> bool {
        matches!(self, Self::Unique(_))
    }

    /// What a reference refers to.
    pub fn target(&self) -> Option<&Self> {
        match self {
            Self::Shared(target) | Self::Unique(target) => Some(target),
            _ => None,
        }
    }

    /// What a shared reference refers to.
    pub fn lent(&self) -> Option<&Self> {
        self.target().filter(|_| !self.is_unique())
    }

    /// Without any references around it.
    pub fn peeled(&self) -> &Self {
        self.target().map_or(self, Self::peeled)
    }

    /// The element of a vector, an array or a slice, behind any number of references.
    pub fn element(&self) -> Option<&Self> {
        match self.peeled() {
            Self::Slice(element) | Self::Array(element, _) => Some(element),
            list => list.members().first().filter(|_| list.is("Vec")),
        }
    }

    /// The types that it is made of.
    pub fn members(&self) -> &[Self] {
        match self {
            Self::Std(_, all) | Self::Own(_, all) | Self::Tuple(all) | Self::Several(all) => all,
            Self::Shared(only)
            | Self::Unique(only)
            | Self::Slice(only)
            | Self::Array(only, _)
            | Self::Function(only) => std::slice::from_ref(only),
            Self::Opaque(_) => &[],
        }
    }

    /// Whether it, or any type inside it, passes the test.
    pub fn holds(&self, test: &dyn Fn(&Self) -> bool) -> bool {
        test(self) || self.members().iter().any(|it| it.holds(test))
    }

    /// The number types in it.
    pub fn numbers(&self) -> Vec<&str> {
        let mut names = match self {
            Self::Opaque(words) => words.iter().map(String::as_str).collect(),
            _ => vec![self.std_name()],
        };
        names.retain(|name| is_number_type(name));
        names.extend(self.members().iter().flat_map(Self::numbers));
        names
    }

    /// Its numbers are those that literals fall back on when nothing else decides.
    pub fn has_default_numbers(&self) -> bool {
        self.numbers().iter().all(|name| listed("i32 f64", name))
    }

    /// Whether a binding of this type may come to have the other. A function that has become a
    /// closure is a new type, but not one that can be told.
    pub fn stands_for(&self, new: &Self) -> bool {
        let is_callable = |ty: &Self| ty.holds(&|it| matches!(it, Self::Function(_)));
        self.is_like(new) || is_callable(self) && is_callable(new) && self.keeps_numbers_in(new)
    }

    pub fn keeps_numbers_in(&self, new: &Self) -> bool {
        self.numbers().iter().all(|it| new.numbers().contains(it))
    }

    /// Equal, though a name may have been marked in only one of them.
    fn is_like(&self, other: &Self) -> bool {
        let is_same_shape = match (self, other) {
            // A name of `std`'s is written in full, or not, by what the file declares.
            (
                Self::Std(name, _) | Self::Own(name, _),
                Self::Std(other, _) | Self::Own(other, _),
            ) => unmarked(name) == unmarked(other),
            (Self::Array(_, length), Self::Array(_, other)) => length == other,
            (Self::Opaque(_), _) => self == other,
            _ => std::mem::discriminant(self) == std::mem::discriminant(other),
        };
        let (ours, theirs) = (self.members(), other.members());
        is_same_shape
            && ours.len() == theirs.len()
            && ours.iter().zip(theirs).all(|(it, other)| it.is_like(other))
    }
}

pub fn spelling(tokens: &[Token]) -> String {
    tokens.iter().map(|it| unmarked(it.name())).collect()
}

fn is_path(tokens: &[Token]) -> bool {
    let is_part = |it: &Token| {
        matches!(
            it.kind,
            IDENT | COLON | CRATE_KW | SELF_KW | SUPER_KW | SELF_TYPE_KW
        )
    };
    let is_divided = |pair: &[Token]| pair[0].kind == COLON || pair[1].kind == COLON;
    !tokens.is_empty() && tokens.iter().all(is_part) && tokens.windows(2).all(is_divided)
}

/// The stretches between the separators that are outside all brackets.
fn divided(tokens: &[Token], separator: Kind) -> Vec<&[Token]> {
    let (mut depth, mut previous) = (0, EOF);
    let divides = |token: &Token| {
        let is_separator = depth == 0 && token.kind == separator;
        depth += i32::from(token.opens() || token.kind == L_ANGLE);
        depth -= i32::from(token.closes() || token.kind == R_ANGLE && previous != MINUS);
        previous = token.kind;
        is_separator
    };
    tokens.split(divides).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::lang::rust::syntax::token::snippet;

    fn read(text: &str) -> Type {
        let own = ["Box".to_owned()].into_iter().collect();
        let closure = "{closure@main.rs:1:2: 1:4}";
        let closures = [(spelling(&snippet(closure)), snippet("u64"))];
        let closures = &closures.into_iter().collect();
        Type::read(
            &snippet(text),
            Scope {
                own: &own,
                closures,
            },
        )
    }

    #[test]
    fn paths_and_lifetimes_make_no_difference() {
        assert_eq!(
            read("&'a mut std::vec::Vec<(u8, core::str::Chars<'_>)>"),
            read("&mut Vec<(u8,Chars)>")
        );
        assert_eq!(read("&&[[u8; 2]]").element(), Some(&read("[u8;2]")));
        assert_eq!(read("(u8)"), Type::std("u8"));
        assert_eq!(read("(u8,)"), Type::Tuple(vec![Type::std("u8")]));
    }

    #[test]
    fn a_name_that_the_program_declares_is_not_the_standard_one() {
        assert!(read("std::boxed::Box<u8>").is("Box"));
        assert!(!read("Box<u8>").is("Box"));
    }

    #[test]
    fn a_function_is_known_by_its_result() {
        let function = read("for<'a> fn(&'a u8, fn() -> i8) -> u64 {f::<u8>}");
        assert_eq!(function, read("{closure@main.rs:1:2: 1:4}"));
        assert_eq!(function.numbers(), ["u64"]);
        assert!(!read("for<'a> fn(&'a str)").is_like(&read("fn(&str)")));
    }
}
