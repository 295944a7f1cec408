//! Finds a Python program's own modules, as the interpreter would.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use anyhow::Result;

use crate::core::bundle::Bundle;
use crate::host::files;
use crate::host::hole::SourceFile;
use crate::host::toolchain::Toolchains;
use crate::lang::python::Version;
use crate::lang::python::bundle::{self, Entry, Finder, Found, Request};

/// What MicroPython's ports have built in, besides standard modules with or without a `u`.
const MICROPYTHON: &str = "micropython machine network bluetooth framebuf neopixel deflate vfs \
    btree cryptolib esp esp32 espnow rp2 pyb stm mimxrt ntptime onewire dht ds18x20 uctypes";

pub fn of(
    file: &SourceFile,
    request: &Request,
    toolchains: &Toolchains,
) -> Result<(Bundle, Option<Vec<String>>)> {
    let listed = toolchains.python()?.standard_modules()?;
    let (built_in, standard) = listed.split_once('\n').unwrap_or_default();
    let mut folders = Folders {
        toolchains,
        roots: Vec::new(),
        built_in: built_in.split_whitespace().collect(),
        standard: standard.split_whitespace().collect(),
        is_micropython: request.version == Version::MICRO,
    };
    let text = folders.text(&file.path, &file.code)?;

    // Python follows a link to the script before it takes the folder.
    let is_link = file.path.is_symlink();
    let script = if is_link {
        file.path.canonicalize()?
    } else {
        file.path.clone()
    };
    let folder = script.parent().unwrap_or(Path::new("")).to_owned();
    let (above, packages) = packages_around(&folder)?;
    let is_package = script.ends_with("__init__.py");
    let is_module = !packages.is_empty()
        && (is_package || script.ends_with("__main__.py") || bundle::imports_relatively(&text));
    folders.roots.extend((!is_module).then_some(folder));
    folders.roots.extend(is_module.then(|| above.clone()));
    let paths = std::env::var_os("PYTHONPATH").unwrap_or_default();
    let paths = std::env::split_paths(&paths).filter(|path| path.is_dir());
    folders.roots.extend(paths);
    folders.roots.push(above);
    if folders.is_micropython {
        folders.roots.push(folders.roots[0].join("lib"));
    }
    let entry = Entry {
        path: file.path.clone(),
        text,
        package: is_module.then(|| packages.join(".")),
        is_package,
    };
    bundle::bundle(entry, &folders, request)
}

/// The folder that holds the outermost package around `folder`, and the packages from there in.
fn packages_around(folder: &Path) -> Result<(PathBuf, Vec<String>)> {
    let mut above = folder.to_owned();
    let mut packages = Vec::new();
    while above.join("__init__.py").is_file() {
        if above.file_name().is_none() {
            above = above.join(".").canonicalize()?;
        }
        let name = files::name_of(&above);
        let is_name = |letter: char| letter.is_alphanumeric() || letter == '_';
        if !name.chars().all(is_name) || name.starts_with(char::is_numeric) || !above.pop() {
            break;
        }
        packages.insert(0, name);
    }
    Ok((above, packages))
}

struct Folders<'a> {
    toolchains: &'a Toolchains,
    roots: Vec<PathBuf>,
    built_in: HashSet<&'a str>,
    standard: HashSet<&'a str>,
    is_micropython: bool,
}

impl Folders<'_> {
    fn text(&self, path: &Path, source: &[u8]) -> Result<String> {
        let source = self.toolchains.python_in_utf8(path, source)?;
        bundle::text_of(&source).map_err(|error| error.in_file(path))
    }

    /// The folders that hold the modules of a package; the roots, for none.
    fn inside(&self, package: &str) -> Vec<PathBuf> {
        let mut folders = self.roots.clone();
        for name in package.split('.').filter(|name| !name.is_empty()) {
            let all = folders.iter().map(|folder| folder.join(name));
            let all: Vec<_> = all.filter(|folder| folder.is_dir()).collect();
            let regular = all.iter().find(|it| it.join("__init__.py").is_file());
            folders = regular.map_or_else(|| all.clone(), |folder| vec![folder.clone()]);
        }
        folders
    }

    fn is_standard(&self, name: &str) -> bool {
        let is_listed = |name| self.standard.contains(name) || self.built_in.contains(name);
        is_listed(name)
            || self.is_micropython
                && (name.strip_prefix('u').is_some_and(is_listed)
                    || MICROPYTHON.split_whitespace().any(|known| known == name))
    }
}

fn listing(folder: &Path) -> Vec<PathBuf> {
    let here = folder.as_os_str().is_empty();
    files::entries(if here { Path::new(".") } else { folder }).unwrap_or_default()
}

fn is_compiled(path: &Path, name: &str) -> bool {
    files::name_of(path).split('.').next() == Some(name)
        && ["so", "pyd", "pyc", "pyx", "mpy"].contains(&files::extension_of(path).as_str())
}

impl Finder for Folders<'_> {
    fn find(&self, module: &str) -> Result<Found> {
        if self.built_in.contains(module) {
            return Ok(Found::Standard);
        }
        let (package, name) = module.rsplit_once('.').unwrap_or(("", module));
        let folders = self.inside(package);
        for folder in &folders {
            // A compiled twin of a source file does the same, only faster.
            for (path, is_package) in [
                (format!("{name}/__init__.py"), true),
                (format!("{name}.py"), false),
            ] {
                let path = folder.join(path);
                if path.is_file() {
                    let text = self.text(&path, &files::read(&path)?)?;
                    return Ok(Found::Source {
                        path,
                        text,
                        is_package,
                    });
                }
            }
            let own = listing(folder).into_iter().find(|it| is_compiled(it, name));
            let inner = || {
                listing(&folder.join(name))
                    .into_iter()
                    .find(|it| is_compiled(it, "__init__"))
            };
            if let Some(path) = own.or_else(inner) {
                return Ok(Found::Compiled(path));
            }
        }
        let has_code = |folder: &PathBuf| {
            let all = files::walk(&folder.join(name)).unwrap_or_default();
            all.iter().any(|path| files::extension_of(path) == "py")
        };
        Ok(if self.is_standard(module) {
            Found::Standard
        } else if folders.iter().any(has_code) {
            Found::Namespace
        } else {
            Found::Missing
        })
    }

    fn children(&self, package: &str) -> Vec<String> {
        let entries = self.inside(package).into_iter().flat_map(|it| listing(&it));
        let modules = entries
            .filter(|it| files::extension_of(it) == "py" || it.join("__init__.py").is_file());
        let names = modules.filter_map(|path| Some(path.file_stem()?.to_str()?.to_owned()));
        let names = names.filter(|name| !name.starts_with("__") && !name.contains('.'));
        names.map(|name| format!("{package}.{name}")).collect()
    }
}
