//! Serves the modules that stay real from strings, through an import hook.

use std::collections::BTreeSet;

use anyhow::Result;
use rayon::prelude::*;

use super::project::{MAIN, ModuleId, Project};
use super::{Request, preamble, snippet};
use crate::core::shrink::{Gate, Options, Site};
use crate::core::source::UTF8_BOM;
use crate::lang::python::syntax::ast::{Block, Expr, walk_exprs_mut};
use crate::lang::python::{shrink, target};

/// `compile` is told not to pass on the program's own imports from `__future__`. `ModuleSpec` comes
/// from its home, since a program that imports `importlib` is taken to look at its own globals.
const HOOK: &str = "
def _install_bundle():
    import sys
    from _frozen_importlib import ModuleSpec
    sources = __sources
    class Loader:
        def find_spec(name, *rest):
            if name in sources:
                spec = ModuleSpec(name, Loader, is_package=name in __packages)
                #FILE
                return spec
        def create_module(spec):
            pass
        def exec_module(module):
            name = module.__name__
            exec(compile(sources[name], name, 'exec', 0, 1), vars(module))
    sys.meta_path.insert(0, Loader)
_install_bundle()
del _install_bundle
";

/// Says where the module would lie, so that data files beside the bundle are found.
const FILE: &str = "spec.has_location = True; spec.origin = '/'.join([FOLDER or '.', \
    *name.split('.')]) + ('/__init__.py' if name in __packages else '.py')";

/// The program as it was written, with every module real.
pub fn all_real(project: &Project, request: &Request) -> Result<Block> {
    let main = &project.modules[MAIN];
    let mut real: BTreeSet<ModuleId> = (1..project.modules.len()).collect();
    let mut tree = main.tree.clone();
    let package = main.package;
    if main.is_package {
        real.insert(MAIN);
        let code = format!(
            "import sys\ndel sys.modules[__name__]\nsys.modules[__name__]=__import__('{package}',fromlist='_')"
        );
        tree = snippet(&code, 0);
    } else if !package.is_empty() {
        let start = preamble(&tree);
        let code = format!("__package__='{package}'\n__import__(__package__)");
        tree.splice(start..start, snippet(&code, 0));
    }
    install(&mut tree, project, &real, request)?;
    Ok(tree)
}

pub fn install(
    tree: &mut Block,
    project: &Project,
    real: &BTreeSet<ModuleId>,
    request: &Request,
) -> Result<()> {
    if real.is_empty() {
        return Ok(());
    }
    let name = |id: &ModuleId| Expr::str(project.modules[*id].name);
    let entry = |id: &ModuleId| Ok((Some(name(id)), Expr::str(&code(project, *id, request)?)));
    let sources = Expr::Dict(real.par_iter().map(entry).collect::<Result<_>>()?);
    let packages = real.iter().filter(|&&id| project.modules[id].is_package);
    let packages = Expr::Tuple(packages.map(name).collect());
    let needs_file = real.iter().any(|&id| project.text(id).contains("__file__"))
        || project.mentions(&[".__file__"]);
    let folder = match request.options.library {
        true => "__file__.rpartition('/')[0]",
        false => "sys.path[0]",
    };
    let file = FILE.replace("FOLDER", folder);
    let hook = HOOK.replace("#FILE", if needs_file { &file } else { "" });
    let mut hook = snippet(&hook, 0);
    walk_exprs_mut(
        &mut hook,
        &mut |expr, _| match expr.as_name().map(|name| name.text) {
            Some("__sources") => *expr = sources.clone(),
            Some("__packages") => *expr = packages.clone(),
            _ => {}
        },
    );
    let start = preamble(tree);
    tree.splice(start..start, hook);
    Ok(())
}

/// A module, shrunk as a library. What any other module may read of it stays.
fn code(project: &Project, id: ModuleId, request: &Request) -> Result<String> {
    let Some(start) = project.modules[id].start else {
        return Ok(String::new());
    };
    let source = project.sources.holding(start);
    let mut skipped = request.options.skipped.clone();
    if project.mentions(&["__doc__", "getdoc", "pydoc", "help("])
        || project.text(MAIN).contains("doctest")
    {
        skipped.push("docstrings".to_owned());
    }
    let readers = [
        "__annotations__",
        "get_type_hints",
        "get_annotations",
        "signature(",
    ];
    if project.mentions(&readers) {
        skipped.push("annotations".to_owned());
    }
    let is_on = |site: Site| skipped.iter().all(|rule| rule != site.rewrite.name);
    let options = Options {
        effort: request.options.effort.min(1),
        library: true,
        unexplained: true,
        no_warnings: true,
        runs_on_later_versions: true,
        skipped: skipped.clone(),
        local_modules: Vec::from_iter(project.modules.iter().map(|it| it.top().to_owned())),
        ..Options::default()
    };
    // The mark says that it is UTF-8 by now, whatever it declares.
    let text = [UTF8_BOM, source.text.as_bytes()].concat();
    let shrunk = target::respelt_for(request.version, &text).and_then(|older| {
        let gate = Gate::filtered(false, &is_on);
        shrink(&older.unwrap_or(text), request.version, &options, &gate)
    });
    let code = shrunk.map_err(|error| error.in_file(&source.path))?.code;
    let code = target::without_warnings(code.strip_prefix(UTF8_BOM).unwrap_or(&code));
    Ok(String::from_utf8(code)?)
}
