//! Spells each import of a known module in its cheapest form.

use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};

use super::Cx;
use super::imports::{
    IMPORTS, Source, applies, changing_modules, remove_imports, steady_imports, top,
};
use crate::lang::python::analysis::stdlib::Stdlib;
use crate::lang::python::syntax::ast::{
    Alias, Block, Expr, Ident, Name, Stmt, StmtKind, Use, VarId, intern, walk_exprs, walk_exprs_mut,
};

#[derive(Default)]
struct Usage {
    items: BTreeMap<Ident, usize>,
    /// Uses of the module that must go through the module.
    whole: usize,
    /// Uses of items that are spelt `module.item` so far.
    qualified: usize,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Form {
    Plain,
    Renamed,
    Listed,
    Star,
}

/// The cost of `uses` uses of something that is `size` long, with an alias if that pays.
fn with_alias(size: usize, uses: usize) -> usize {
    (size * uses).min(size + "a=;".len() + uses)
}

impl Usage {
    /// Whether an item in a list is better imported `as` a letter.
    fn renames(item: &str, uses: usize) -> bool {
        " as a".len() + uses < item.len() * uses
    }

    /// Without the `import ` that plain and renamed modules share.
    fn cost(&self, module: &str, form: Form) -> usize {
        let through = |prefix: usize| {
            self.items
                .iter()
                .map(|(item, &uses)| with_alias(prefix + item.len(), uses))
                .sum::<usize>()
        };
        let listed = |(item, &uses): (&Ident, &usize)| {
            item.len()
                + 1
                + if Self::renames(item, uses) {
                    " as a".len() + uses
                } else {
                    item.len() * uses
                }
        };
        module.len()
            + match form {
                Form::Plain => 1 + through(module.len() + 1) + self.whole * module.len(),
                Form::Renamed => " as a,".len() + through(2) + self.whole,
                Form::Listed => {
                    "from  import ".len() + self.items.iter().map(listed).sum::<usize>()
                }
                Form::Star => "from  import*;".len() + through(0),
            }
    }
}

/// `import math;math.sqrt(x)` → `from math import*;sqrt(x)`, or whichever form is shortest.
pub fn choose(module: &mut Block, cx: &mut Cx) {
    if !applies(cx) {
        return;
    }
    let mut imports = steady_imports(module, cx);
    let changing = changing_modules(module, &imports, cx);
    imports.retain(|_, source| source.1.is_none() || !changing.contains(source.0));
    let stdlib = cx.facts.stdlib.clone();
    let source_of = |expr: &Expr| -> Option<Source> {
        let Expr::Attribute(object, item) = expr else {
            return imports.get(&expr.as_name()?.id).copied();
        };
        let &(from, None) = imports.get(&object.as_name()?.id)? else {
            return None;
        };
        (!changing.contains(from) && stdlib.module(from)?.always.contains(item))
            .then_some((from, Some(*item)))
    };
    let mut usages: BTreeMap<Ident, Usage> = BTreeMap::new();
    let mut is_spelt_out = false;
    walk_exprs(module, &mut |expr, slot| {
        let Some((from, item)) = source_of(expr) else {
            return;
        };
        // A pattern tells `m.x` from `x`, and a postponed annotation is looked up by its text.
        is_spelt_out |= slot.usage == Use::Fixed;
        let usage = usages.entry(from).or_default();
        match item {
            Some(item) => *usage.items.entry(item).or_default() += 1,
            None => usage.whole += 1,
        }
        usage.qualified += usize::from(matches!(expr, Expr::Attribute(..)));
    });
    usages
        .values_mut()
        .for_each(|usage| usage.whole -= usage.qualified);
    if is_spelt_out || usages.is_empty() {
        return;
    }
    let others = cx
        .facts
        .trace
        .occurrences
        .iter()
        .map(|found| found.name)
        .filter(|name| !name.short && !imports.contains_key(&name.id));
    let others: FxHashSet<Ident> = others
        .map(|name| name.text)
        .chain(cx.facts.spelt())
        .collect();
    let forms = cheapest_forms(&usages, &others, module, &imports, &stdlib);
    let Some(forms) = forms.filter(|_| cx.admits(IMPORTS, 2u32)) else {
        return;
    };

    let (mut stars, mut listed, mut plain) = (Vec::new(), Vec::new(), Vec::new());
    let mut spellings: FxHashMap<Source, Expr> = FxHashMap::default();
    for ((&from, usage), form) in usages.iter().zip(forms) {
        let alias = |path: Ident, renamed: bool| {
            let name = cx.fresh(if renamed {
                intern(&format!("{}_", path.replace('.', "_")))
            } else {
                path
            });
            Alias {
                path,
                name: Name {
                    short: renamed,
                    ..name
                },
                binds_root: false,
            }
        };
        if let Form::Plain | Form::Renamed = form {
            let whole = alias(from, form == Form::Renamed);
            spellings.insert((from, None), Expr::Name(whole.name));
            spellings.extend(usage.items.keys().map(|&item| {
                (
                    (from, Some(item)),
                    Expr::attribute(Expr::Name(whole.name), item),
                )
            }));
            plain.push(whole);
            continue;
        }
        let items = usage
            .items
            .iter()
            .map(|(&item, &uses)| alias(item, form == Form::Listed && Usage::renames(item, uses)));
        let items: Vec<Alias> = items.collect();
        spellings.extend(
            items
                .iter()
                .map(|item| ((from, Some(item.path)), Expr::Name(item.name))),
        );
        match form {
            Form::Star => stars.push(StmtKind::ImportStar(from)),
            _ => listed.push(StmtKind::ImportFrom(from, items)),
        }
    }
    remove_imports(module, &|name| imports.contains_key(&name.id));
    walk_exprs_mut(module, &mut |expr, _| {
        if let Some(source) = source_of(expr) {
            *expr = spellings[&source].clone();
        }
    });
    let heading = stars
        .into_iter()
        .chain(listed)
        .chain((!plain.is_empty()).then_some(StmtKind::Import(plain)));
    let start = top(module);
    module.splice(start..start, heading.map(|kind| Stmt { at: 0, kind }));
}

/// A form for each module. `others` are the fixed names that no import may bind.
fn cheapest_forms(
    usages: &BTreeMap<Ident, Usage>,
    others: &FxHashSet<Ident>,
    module: &[Stmt],
    imports: &FxHashMap<VarId, Source>,
    stdlib: &Stdlib,
) -> Option<Vec<Form>> {
    let is_allowed = |from: Ident, usage: &Usage, form| {
        let rivals = || {
            usages
                .iter()
                .filter(move |(other, _)| **other != from)
                .flat_map(|(other, usage)| usage.items.keys().chain([other]))
        };
        let is_free = |name: &Ident| !others.contains(name) && !rivals().any(|rival| rival == name);
        match form {
            Form::Plain => !from.contains('.') && !others.contains(from),
            Form::Renamed => true,
            Form::Listed => {
                usage.whole == 0
                    && usage
                        .items
                        .iter()
                        .all(|(item, &uses)| Usage::renames(item, uses) || is_free(item))
            }
            Form::Star => {
                usage.whole == 0
                    && stdlib.module(from).is_some_and(|known| {
                        !others
                            .iter()
                            .chain(rivals())
                            .any(|name| known.may_export(name))
                    })
            }
        }
    };
    let has_statement = module.iter().any(|stmt| matches!(&stmt.kind, StmtKind::Import(aliases) if aliases.iter().any(|alias| !imports.contains_key(&alias.name.id))));
    let plan = |forms: &[Form], overhead: usize| {
        let best = usages.iter().map(|(&from, usage)| {
            let allowed = forms.iter().filter(|&&form| is_allowed(from, usage, form));
            allowed
                .map(|&form| (usage.cost(from, form), form))
                .min_by_key(|(cost, _)| *cost)
        });
        let (costs, forms): (Vec<usize>, Vec<Form>) =
            best.collect::<Option<Vec<_>>>()?.into_iter().unzip();
        Some((costs.iter().sum::<usize>() + overhead, forms))
    };
    let shared = plan(
        &[Form::Plain, Form::Renamed, Form::Listed, Form::Star],
        if has_statement { 0 } else { "import ".len() },
    );
    shared
        .into_iter()
        .chain(plan(&[Form::Listed, Form::Star], 0))
        .min_by_key(|(cost, _)| *cost)
        .map(|(_, forms)| forms)
}

#[cfg(test)]
mod tests {
    use super::super::testing::{Check, becomes, stays};
    use super::IMPORTS;

    #[test]
    fn each_import_takes_its_cheapest_form() {
        becomes(
            IMPORTS,
            "import math\nprint(math.sin(1),math.cos(math.tau))",
            "from math import*\nprint(sin(1),cos(tau))",
        );
        becomes(
            IMPORTS,
            "from sys import argv\nimport os.path\nprint(argv,os.sep)",
            "import os,sys\nprint(sys.argv,os.sep)",
        );
        becomes(
            IMPORTS,
            "def f():\n import re\n return re.sub",
            "import re\ndef f():return re.sub",
        );
        Check::of(&[IMPORTS]).library().becomes(
            "import math\nimport os\nmath.sin;math.cos",
            "import math,os\nmath.sin;math.cos",
        );
    }

    #[test]
    fn a_star_hides_nothing_that_is_used() {
        stays(
            IMPORTS,
            "import math as math_\nprint(math_.sin(1),math_.cos(1),pow(2,3,5))",
        );
        stays(
            IMPORTS,
            "import sys as sys_\nsys_.stdout=sys_.stderr;sys_.stdout.write('')",
        );
        stays(
            IMPORTS,
            "import math\nmatch 1:\n case math.pi|math.tau|math.inf:0",
        );
        stays(
            IMPORTS,
            "from unknown import*\nimport math\nprint(math.sin(1),math.cos(math.tau))",
        );
    }
}
