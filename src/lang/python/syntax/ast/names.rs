//! Identifiers, and the variables that they stand for.

use std::hash::{Hash, Hasher};
use std::sync::{LazyLock, Mutex};

use rustc_hash::FxHashSet;

/// An interned identifier, which is free to copy and can be matched against a literal.
pub type Ident = &'static str;

pub fn intern(text: &str) -> Ident {
    static KNOWN: LazyLock<Mutex<FxHashSet<Ident>>> = LazyLock::new(Mutex::default);
    let mut known = KNOWN.lock().expect("no holder panics");
    if let Some(ident) = known.get(text) {
        return ident;
    }
    let ident = String::leak(text.to_owned());
    known.insert(ident);
    ident
}

/// One variable of the program, whatever its name and wherever its code is moved.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct VarId(pub u32);

impl VarId {
    /// A builtin; also any name in a tree that has not been resolved.
    pub const BUILTIN: Self = Self(0);

    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// A use or a binding of a variable.
#[derive(Clone, Copy, Debug, Eq)]
pub struct Name {
    pub text: Ident,
    pub id: VarId,
    /// The variable will be renamed, so it is priced as one character.
    pub short: bool,
    /// Nothing reads the variable's value after this. Valid only right after liveness is marked.
    pub last: bool,
    /// What type inference knows at this read; 0 for nothing.
    pub fact: u32,
}

impl Name {
    /// A builtin, or a name that is yet to be resolved.
    pub fn plain(text: Ident) -> Self {
        Self {
            text,
            id: VarId::BUILTIN,
            short: false,
            last: false,
            fact: 0,
        }
    }
}

impl PartialEq for Name {
    fn eq(&self, other: &Self) -> bool {
        self.id == other.id && self.text == other.text
    }
}

impl Hash for Name {
    // Without the id, a hash names the same place when another rewrite is switched off.
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.text.hash(state);
    }
}
