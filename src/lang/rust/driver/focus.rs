//! A copy of a large candidate without the bodies that are not in doubt, which is far quicker to
//! compile. It only finds faults: nothing is accepted until the whole has been compiled.

use rustc_hash::FxHashSet;

use super::blame::Fault;
use crate::lang::rust::edit::{apply, code};
use crate::lang::rust::mir::STUB;
use crate::lang::rust::syntax::Kind::*;
use crate::lang::rust::syntax::{Node, Tree};

/// Below this many tokens, starting the compiler is most of its time.
pub const SMALLEST: usize = 2000;
const SMALLEST_BODY: usize = 24;

/// The texts of the functions in which no compilation has found a fault.
#[derive(Default)]
pub struct Focus(FxHashSet<String>);

/// Those whose bodies nothing outside them depends on.
fn functions(tree: &Tree) -> impl Iterator<Item = (Node<'_>, Node<'_>)> {
    tree.all(FN).filter_map(|function| {
        let body = function.child(BLOCK_EXPR)?;
        let is_closed = function.enclosing(FN).is_none()
            && !function.has(CONST_KW)
            && !function.has(ASYNC_KW)
            && !function
                .child(RET_TYPE)
                .is_some_and(|it| it.holds(&[IMPL_KW]))
            && !body.holds(&[IMPL_KW, MACRO_RULES]);
        (is_closed && body.range().len() >= SMALLEST_BODY).then_some((function, body))
    })
}

impl Focus {
    pub fn after(mut self, tree: &Tree, faults: &[Fault]) -> Self {
        let items = faults.iter().flat_map(|fault| &fault.items);
        let faulty: FxHashSet<usize> = items.map(|item| item.start).collect();
        let is_placed = !faults.is_empty() && faults.iter().all(|it| !it.items.is_empty());
        if tree.tokens.len() < SMALLEST || !is_placed {
            return Self::default();
        }
        let is_faulty = |function: &Node| faulty.contains(&function.start());
        for (function, _) in functions(tree).filter(|(it, _)| is_faulty(it)) {
            self.0.remove(&function.text());
        }
        let sound = functions(tree).filter(|(it, _)| !is_faulty(it));
        self.0.extend(sound.map(|(function, _)| function.text()));
        self
    }

    /// `None` if that would save little.
    pub fn narrowed(&self, tree: &Tree) -> Option<Tree> {
        let stub = code![format!("{{::core::hint::black_box({STUB});loop{{}}}}")];
        let sound =
            functions(tree).filter(|(it, _)| !self.0.is_empty() && self.0.contains(&it.text()));
        let changes: Vec<_> = sound
            .map(|(_, body)| (body.range(), stub.clone()))
            .collect();
        let left_out: usize = changes.iter().map(|(body, _)| body.len()).sum();
        let tokens = (left_out * 3 > tree.tokens.len()).then(|| apply(&tree.tokens, changes))?;
        Tree::parse(tokens, tree.edition).ok()
    }
}
