//! What the builtins and the plainest standard modules define.
//!
//! Importing one of these modules has no effect, and it looks at a program's objects only through
//! special methods and the attributes listed here. Every other module is foreign.

use std::ops::RangeInclusive;
use std::sync::LazyLock;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::core::shrink::Options;
use crate::lang::python::Version;
use crate::lang::python::syntax::ast::Ident;

/// The versions that the table describes.
pub const VERSIONS: RangeInclusive<Version> = Version(8)..=Version(14);

#[derive(Default)]
pub struct Module {
    /// What a star import binds in every supported version.
    pub always: FxHashSet<Ident>,
    sometimes: FxHashSet<Ident>,
    pub members: FxHashSet<Ident>,
}

impl Module {
    pub fn may_export(&self, name: &str) -> bool {
        self.always.contains(name) || self.sometimes.contains(name)
    }
}

static MODULES: LazyLock<FxHashMap<Ident, Module>> = LazyLock::new(|| {
    let sections = include_str!("stdlib.txt").split("\n[").skip(1);
    sections
        .filter_map(|section| section.split_once(']'))
        .map(|(name, lists)| {
            let mut module = Module::default();
            let mut list = &mut module.always;
            for word in lists.split_ascii_whitespace() {
                match word {
                    "always:" => {}
                    "sometimes:" => list = &mut module.sometimes,
                    "members:" => list = &mut module.members,
                    _ => _ = list.insert(word),
                }
            }
            (name, module)
        })
        .collect()
});

/// The standard library as one program finds it.
#[derive(Clone, Default)]
pub struct Stdlib {
    /// Of another version nothing is known, so all its modules are foreign.
    pub is_known: bool,
    pub version: Version,
    /// The modules in the program's folder, which Python finds first.
    local: Vec<String>,
    pub prying: Vec<String>,
}

impl Stdlib {
    pub fn new(version: Version, options: &Options) -> Self {
        Self {
            version,
            is_known: VERSIONS.contains(&version),
            local: options.local_modules.clone(),
            prying: options.prying_modules.clone(),
        }
    }

    pub fn is_local(&self, path: &str) -> bool {
        self.local.iter().any(|local| local == root(path))
    }

    pub fn module(&self, path: &str) -> Option<&'static Module> {
        let is_standard = self.is_known && path != "builtins" && !self.is_local(path);
        MODULES.get(path).filter(|_| is_standard)
    }

    /// Whether `from path import*` may bind the name.
    pub fn may_export(&self, path: &str, name: &str) -> bool {
        self.module(path).is_none_or(|known| known.may_export(name))
    }

    /// Whether every CPython has the module, and its import alone does nothing.
    pub fn imports_quietly(&self, path: &str) -> bool {
        const QUIET: &str = "argparse ast codecs contextlib csv doctest gc glob inspect logging \
            pickle shutil subprocess tempfile threading traceback types unittest uuid warnings \
            weakref";
        self.module(path).is_some()
            || !self.is_local(path) && QUIET.split(' ').any(|quiet| quiet == path)
    }
}

/// `a` of `a.b.c`.
pub fn root(path: &str) -> &str {
    path.split('.').next().unwrap_or(path)
}

pub fn builtins() -> &'static Module {
    &MODULES["builtins"]
}

/// Whether builtins and the known modules look up this attribute on any object that they are given.
pub fn is_protocol(name: &str) -> bool {
    const PROTOCOLS: &str = "write flush read readline readinto close closed fileno isatty encoding \
        errors buffer keys items send throw mro numerator denominator \
        as_integer_ratio _fields _asdict _replace _make _field_defaults \
        _from_iterable _hash";
    PROTOCOLS.split(' ').any(|protocol| protocol == name)
}

#[cfg(test)]
mod tests {
    use std::fmt::Write;

    use crate::lang::python::tests::interpreters;

    #[test]
    fn the_table_agrees_with_the_interpreter() {
        let mut script = String::from("import sys\nif sys.version_info >= (3, 15): sys.exit()\n");
        for (name, module) in super::MODULES
            .iter()
            .filter(|(name, _)| **name != "builtins")
        {
            let (always, sometimes) = (&module.always, &module.sometimes);
            writeln!(
                script,
                "n = {{}}; exec('from {name} import *', n); n = set(n) - {{'__builtins__'}}\n\
                 assert set({always:?}) <= n <= set({always:?}) | set({sometimes:?}), '{name}'"
            )
            .unwrap();
        }
        for python in interpreters() {
            assert_eq!(python.run(script.as_bytes()), "");
        }
    }
}
