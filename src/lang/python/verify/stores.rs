//! Checks that no rewrite has left a read without its store, and that no name is shared wrongly.

use rustc_hash::{FxHashMap, FxHashSet};

use super::flow::{Frame, MODULE_FRAME, Question, follow};
use crate::lang::python::syntax::ast::{Block, Stmt, VarId, walk_names_mut};

/// How the variables of the input were bound.
#[derive(Default)]
pub struct Bindings {
    ids: u32,
    /// Some path reads these before it binds them.
    doubtful: FxHashSet<VarId>,
    /// Functions bind these, and the module does not.
    locals: FxHashSet<VarId>,
}

impl Bindings {
    pub fn of(module: &[Stmt], ids: u32) -> Self {
        let found = follow(module, Question::Unbound(ids..ids));
        let stored = found.stores.iter().map(|&(id, _)| id);
        Self {
            ids,
            doubtful: found.marked_reads.iter().map(|&(id, _)| id).collect(),
            locals: stored
                .filter(|&id| !found.stores.contains(&(id, MODULE_FRAME)))
                .collect(),
        }
    }

    /// Whether each variable is bound before every read, unless the input left that in doubt.
    pub fn are_kept_in(&self, module: &mut Block) -> bool {
        let (mut ids, mut new) = (self.ids, FxHashSet::default());
        walk_names_mut(module, &mut |name| {
            ids = ids.max(name.id.0 + 1);
            // A new name that is not short comes from a star import.
            new.extend((name.id.0 >= self.ids && name.short).then_some(name.id));
        });
        let found = follow(module, Question::Unbound(self.ids..ids));
        let stored: FxHashSet<VarId> = found.stores.iter().map(|&(id, _)| id).collect();
        found.marked_reads.iter().all(|read @ (id, _)| {
            if stored.contains(id) {
                // A function may be called long after it is defined.
                self.doubtful.contains(id) || !found.stores.contains(read)
            } else {
                !self.locals.contains(id) && !new.contains(id)
            }
        })
    }
}

/// Whether each read of `module` is reached by the same stores once its variables are renamed.
///
/// `meant` lists the variable at each name, and `found` what Python would take it for.
pub fn survive_renaming(module: &[Stmt], meant: &[VarId], found: &[VarId]) -> bool {
    let mut meanings = FxHashMap::default();
    let mut sharers: FxHashMap<VarId, Vec<VarId>> = FxHashMap::default();
    for (&meant, &found) in meant.iter().zip(found) {
        match meanings.insert(meant, found) {
            // No variable may be split, and no builtin may be bound.
            Some(before) if before != found => return false,
            _ if meant == VarId::BUILTIN && found != VarId::BUILTIN => return false,
            None if found != VarId::BUILTIN => sharers.entry(found).or_default().push(meant),
            _ => {}
        }
    }
    let groups = sharers.values().filter(|group| group.len() > 1);
    let rivals: FxHashMap<VarId, &[VarId]> =
        (groups.flat_map(|group| group.iter().map(|&id| (id, &group[..])))).collect();
    if rivals.is_empty() {
        return meant.len() == found.len();
    }
    let flow = follow(module, Question::Overwritten(&rivals));
    // Code in another frame may run at any time.
    let mut frames: FxHashMap<VarId, Frame> = FxHashMap::default();
    let mut uses =
        (flow.reads.iter().chain(&flow.stores)).filter(|(id, _)| rivals.contains_key(id));
    meant.len() == found.len()
        && flow.marked_reads.is_empty()
        && uses.all(|(id, frame)| frames.entry(meanings[id]).or_insert(*frame) == frame)
}

#[cfg(test)]
mod tests {
    use super::super::is_renaming;
    use crate::core::shrink::Options;
    use crate::lang::python::Version;
    use crate::lang::python::analysis::Facts;
    use crate::lang::python::syntax::parse;

    fn may_share(code: &str) -> bool {
        is_renaming(
            code,
            &code.replace('B', "A"),
            Version(12),
            &Options::default(),
        )
    }

    #[test]
    fn variables_may_share_a_name_once_one_is_done_with() {
        for code in [
            "A=1;print(A);B=2;print(B)",
            "A=1;B=A+1;print(B)",
            "while x:A=1;print(A);B=2;print(B)",
            "if x:A=1;print(A)\nelse:B=2;print(B)",
            "[B for A in x for B in A]",
            "A=1\ndef f(B):return B\nprint(A)",
            "def f(A):\n if A:B=2;return B\n return A",
        ] {
            assert!(may_share(code), "{code}");
        }
    }

    #[test]
    fn no_store_may_reach_the_read_of_another_variable() {
        for code in [
            "A=1;B=2;print(A,B)",
            "A=1\nwhile x:print(A);B=2",
            "A=1\nfor B in x:0\nprint(A)",
            "[B for A in x for c in y for B in A]",
            "[c for A in x for c in y if A for B in z]",
            "A=1;x and(B:=2);print(A)",
            "A=1;A+=(B:=2);B=3;print(A)",
            "A=1\ntry:B=2;f();A=3\nexcept:print(A)",
            "A=1\nwith x:B=2;f();A=3\nprint(A)",
            "while x:\n try:A=1;break\n finally:B=2\nelse:A=1\nprint(A)",
            "A=1\ntry:f()\nexcept E as B:0\nprint(A)",
            "A=1\nmatch x:\n case[B]if B:0\n case _:print(A)",
            "A=1;f=lambda:A;B=2;f()",
            "A=1;g=(A for c in x);B=2;print(*g)",
            "A=1\ndef f(B):return A",
            "A=1;print([A for B in x])",
            "B=2\nif x:A=1\nprint(A)",
        ] {
            assert!(!may_share(code), "{code}");
        }
    }

    /// Whether the program is still sound without its first statement, whose variable is `A`.
    fn can_lose_its_first_store(code: &str) -> bool {
        let mut module = parse::parse(code, Version(12)).unwrap();
        let (facts, _) = Facts::resolving(&mut module, Version(12), &Options::default());
        assert!(facts.bindings.are_kept_in(&mut module));
        module.remove(0);
        facts.bindings.are_kept_in(&mut module)
    }

    #[test]
    fn a_variable_stays_bound_on_every_path() {
        for code in [
            "A=0\nif x:A=1\nelse:A=2\nprint(A)",
            "A=0\nif x and(A:=1):print(A)",
            "A=0\nwhile 1:\n if x:A=1;break\nprint(A)",
            "A=0\ntry:A=f()\nexcept:exit()\nprint(A)",
        ] {
            assert!(can_lose_its_first_store(code), "{code}");
        }
        for code in [
            "A=0\nif x:A=1\nprint(A)",
            "A=0\nif x or(A:=1):print(A)",
            "A=0\nfor A in x:0\nprint(A)",
            "A=0\ntry:A=f()\nexcept:0\nprint(A)",
            "A=0\ntry:A\nexcept:0\nA=1",
            "A=0\nx<y<(A:=1);print(A)",
        ] {
            assert!(!can_lose_its_first_store(code), "{code}");
        }
    }
}
