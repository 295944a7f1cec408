//! Runs the rewrites until none fires.

use super::ast::Block;
use super::rewrites::{Cx, PASSES, local};

pub fn rewrite(module: &mut Block, cx: &mut Cx) {
    for _ in 0..8 {
        let fired = cx.fired;
        for (_, pass) in PASSES {
            cx.refresh(module);
            pass(module, cx);
        }
        cx.refresh(module);
        local::run(module, cx);
        if cx.fired == fired {
            break;
        }
    }
}
