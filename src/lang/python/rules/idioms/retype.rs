//! Gives values a cheaper type where the program can't tell.

use super::{shortest, tables};
use crate::core::rule::RuleId;
use crate::lang::python::analysis::types::Exposure;
use crate::lang::python::rules::Cx;
use crate::lang::python::syntax::ast::{Block, Expr, Slot, Use, walk_stmts_mut};

pub const RETYPE: RuleId = RuleId::safe("cheaper-type");

/// `True` → `1`, `None` → `0`, `['a','b']` → `'ab'`, `a=[x,y]` → `a=x,y`
pub fn cheaper_types(module: &mut Block, cx: &mut Cx) {
    cx.infer_types(module);
    walk_stmts_mut(module, &mut |stmt| {
        let at = stmt.at;
        stmt.exprs_mut(&mut |expr, slot| retype(expr, slot, at, cx));
    });
}

/// Parts go first, so that each node is asked about before it moves.
fn retype(expr: &mut Expr, slot: Slot, at: u32, cx: &mut Cx) {
    if slot.usage == Use::Fixed {
        return;
    }
    expr.children_mut(slot, &mut |child, slot| retype(child, slot, at, cx));
    if !matches!(expr, Expr::Bool(_) | Expr::None | Expr::List(_)) {
        return;
    }
    let shows_iterators = cx.facts.observed.lazy_types && cx.facts.observed.sequence_iterators;
    // An error's message names the type of the value at fault.
    let exposure = match slot.usage {
        Use::Test => Exposure::Hidden,
        _ if cx.facts.observed.messages.any => Exposure::Shown,
        _ if shows_iterators && matches!(expr, Expr::List(_)) => Exposure::Shown,
        _ => cx.types.exposure(expr),
    };
    let forms = match (&*expr, exposure) {
        (Expr::Bool(truth), _) if exposure < Exposure::Shown => vec![Expr::int(u8::from(*truth))],
        (Expr::None, Exposure::Hidden) => vec![Expr::int(0)],
        (Expr::List(items), Exposure::Searched) => vec![Expr::Tuple(items.clone())],
        (Expr::List(items), Exposure::Hidden) => tables::sequences(items, cx)
            .into_iter()
            .chain([Expr::Tuple(items.clone())])
            .collect(),
        _ => return,
    };
    if let Some(form) = shortest(forms, slot, cx)
        && cx.size.expr(&form, slot) < cx.size.expr(expr, slot)
        && cx.admits(RETYPE, at)
    {
        *expr = form;
    }
}

#[cfg(test)]
mod tests {
    use super::super::testing::*;

    #[test]
    fn a_flag_that_never_shows_is_a_number() {
        block_shortens(
            RETYPE,
            "def f(k):return k or True\nm=None\nif f(False)or m:u()",
            "def f(k):return k or 1\nm=0\nif f(0)or m:u()",
        );
        block_keeps(
            RETYPE,
            "k=True;print([k]);m=False;u(m);t=True;print(t&p);w=None;print(w==0)",
        );
        block_keeps(RETYPE, "k=True\nif k is True:u()");
    }

    #[test]
    fn a_table_that_is_only_read_is_any_sequence() {
        block_shortens(
            RETYPE,
            "k=['a','b'];m=[x,y];print(k[i],m[i],x in m)",
            "k='ab';m=x,y;print(k[i],m[i],x in m)",
        );
        block_shortens(
            RETYPE,
            "k=['a','b'];print(s in k)",
            "k='a','b';print(s in k)",
        );
        block_keeps(
            RETYPE,
            "k=[x,y];k[0]=1;m=[x,y];print(m);t=[x,y];print(t==a);w=[x,y];print(w[1:])",
        );
        block_keeps(RETYPE, "k=[x,y]\ntry:k[i]\nexcept IndexError as e:print(e)");
    }
}
