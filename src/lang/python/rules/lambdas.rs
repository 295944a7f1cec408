//! Turns a function that only returns a value into a lambda.

use super::variables::first_use;
use super::{Cx, Edit, Spot};
use crate::core::rule::RuleId;
use crate::lang::python::analysis::trace::ScopeKind;
use crate::lang::python::syntax::ast::{Expr, Stmt, StmtKind};

pub const LAMBDA: RuleId = RuleId::safe("lambda");

/// Longer bodies would nest too deeply to gain.
const LONGEST_BODY: usize = 6;

/// `def f(x):y=x*2;return g(y,y)` → `f=lambda x:g(y:=x*2,y)`
pub fn from_def(stmts: &[Stmt], _: &Spot, cx: &Cx) -> Vec<Edit> {
    let offer = || {
        let StmtKind::Def(def) = &stmts[0].kind else {
            return None;
        };
        let is_annotated =
            def.returns.is_some() || def.params.iter().any(|param| param.annotation.is_some());
        let observed = &cx.facts.observed;
        let is_named = cx.facts.var(def.name).named
            || observed.frames
            || observed.foreign && cx.facts.scope_kind(def.name) == ScopeKind::Class;
        if is_named
            || is_annotated
            || def.is_async
            || !def.type_params.is_empty()
            || def.body.len() > LONGEST_BODY
        {
            return None;
        }
        let (last, before) = def.body.split_last()?;
        if !matches!(last.kind, StmtKind::Return(Some(_)))
            || before.iter().any(|stmt| stmt.as_definition().is_none())
        {
            return None;
        }
        let mut last = [last.clone()];
        for stmt in before.iter().rev() {
            let (name, value) = stmt.as_definition()?;
            let (_, place) = first_use(name, value, &last, true, cx)?;
            let mut moved = Expr::Walrus(name, Box::new(value.clone()));
            place.swap(&mut last[0], &mut moved);
            moved.as_name()?;
        }
        let [
            Stmt {
                kind: StmtKind::Return(Some(value)),
                ..
            },
        ] = last
        else {
            return None;
        };
        let lambda = Expr::Lambda(def.params.clone(), Box::new(value));
        let decorated = def
            .decorators
            .iter()
            .rev()
            .fold(lambda, |inner, decorator| {
                Expr::call(decorator.clone(), vec![inner])
            });
        let with = vec![stmts[0].with(StmtKind::Assign(vec![Expr::Name(def.name)], decorated))];
        Some(Edit { replaces: 1, with })
    };
    offer().into_iter().collect()
}

#[cfg(test)]
mod tests {
    use super::super::testing::{Check, becomes, stays};
    use super::LAMBDA;

    #[test]
    fn functions_become_lambdas() {
        becomes(LAMBDA, "def f(x,*r):return x", "f=lambda x,*r:x");
        becomes(LAMBDA, "def f(x):y=x*2;return y+y", "f=lambda x:(y:=x*2)+y");
        becomes(
            LAMBDA,
            "class A:\n @property\n def f(s):return 1",
            "class A:f=property(lambda s:1)",
        );
    }

    #[test]
    fn a_function_whose_name_is_seen_stays() {
        stays(LAMBDA, "def f():return 1\nprint(f.__name__)");
        stays(
            LAMBDA,
            "import multiprocessing as m\ndef f(x):return x\nm.Pool().map(f,[])",
        );
        stays(LAMBDA, "def f():global y;y=1;return y");
        Check::of(&[LAMBDA]).library().stays("def f():return 1");
    }
}
