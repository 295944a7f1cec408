//! What the builtins and the plainest standard modules define.
//!
//! Importing one of these modules has no effect, and it looks at a program's objects only through
//! special methods and the attributes listed here. Every other module is foreign.

use std::sync::LazyLock;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::lang::python::syntax::ast::Ident;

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

pub fn module(name: &str) -> Option<&'static Module> {
    MODULES.get(name).filter(|_| name != "builtins")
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

/// Foreign modules that every CPython has, and whose import alone does nothing.
pub fn imports_quietly(name: &str) -> bool {
    const QUIET: &str = "argparse ast codecs contextlib csv doctest gc glob inspect logging pickle \
        shutil subprocess tempfile threading traceback types unittest uuid warnings weakref";
    module(name).is_some() || QUIET.split(' ').any(|quiet| quiet == name)
}

#[cfg(test)]
mod tests {
    use std::fmt::Write;
    use std::process::Command;

    #[test]
    fn the_table_agrees_with_the_interpreter() {
        let mut script = String::from("import sys\nif sys.version_info >= (3, 14): sys.exit()\n");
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
        let output = Command::new("python3")
            .args(["-c", &script])
            .output()
            .unwrap();
        assert!(
            output.status.success(),
            "{}",
            String::from_utf8_lossy(&output.stderr)
        );
    }
}
