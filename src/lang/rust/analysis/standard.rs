//! What the parts of the standard library that a program names let it see of itself.
//!
//! Only what is listed here is known to be blind. Anything else is taken to see everything.

use rustc_hash::FxHashSet;

use crate::lang::rust::names::PRELUDE;
use crate::lang::rust::syntax::Kind::*;
use crate::lang::rust::syntax::token::{closing, listed};
use crate::lang::rust::syntax::{Node, Tree, literal, macros};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Sight {
    /// Values, and what goes in and out through streams.
    Values,
    /// Also when code runs and values are dropped, and changes behind shared references.
    Timing,
    /// Also the names, the layouts and the identities of types.
    Everything,
}

/// Modules that only compute with values.
const BLIND_MODULES: &str = "array ascii binary_heap borrow boxed btree_map btree_set char clone cmp \
    collections consts convert default error fmt hash hash_map hash_set hint iter linked_list num ops \
    option prelude primitive result slice str string time vec vec_deque";

/// Their best-known items, which a glob of another module need not be suspected of.
const BLIND_ITEMS: &str = "HashMap HashSet BTreeMap BTreeSet VecDeque BinaryHeap LinkedList Entry Hash \
    Hasher Ordering Reverse Less Equal Greater max min once repeat successors from_fn zip Peekable Display \
    Debug Formatter FromStr Chars from_utf8 Add Sub Mul Div Neg Range Wrapping Duration Instant PI Self";

/// Other modules, and types that act as such: the items that see only values, and what the rest see.
const MIXED: [(&str, &str, Sight); 15] = [
    (
        "io",
        "prelude stdin stdout stderr Stdin Stdout Stderr StdinLock StdoutLock StderrLock Read Write \
         BufRead Seek SeekFrom BufReader BufWriter Cursor Lines Bytes Split Take Chain Error \
         ErrorKind Result read_to_string empty repeat sink",
        Sight::Timing,
    ),
    (
        "env",
        "args args_os Args var var_os vars VarError consts",
        Sight::Timing,
    ),
    ("process", "exit abort ExitCode Termination", Sight::Timing),
    ("fs", "File read read_to_string", Sight::Timing),
    ("File", "open", Sight::Timing),
    ("path ffi", "Path PathBuf OsStr OsString", Sight::Timing),
    ("thread", "sleep", Sight::Timing),
    ("rc", "Rc", Sight::Timing),
    ("sync", "Arc", Sight::Timing),
    ("Rc Arc", "new clone from default", Sight::Timing),
    (
        "alloc arch atomic cell future mpsc net os panic pin ptr task",
        "",
        Sight::Timing,
    ),
    (
        "mem",
        "swap replace take drop forget discriminant size_of align_of",
        Sight::Everything,
    ),
    (
        "marker",
        "Copy Send Sync Sized Unpin PhantomData",
        Sight::Everything,
    ),
    ("any", "", Sight::Everything),
    ("backtrace", "", Sight::Everything),
];

/// Items of the modules that may see everything, which themselves see no names.
const NAMELESS: &str = "Any ManuallyDrop PhantomPinned align_of_val needs_drop size_of_val transmute \
    transmute_copy zeroed";

pub fn is_module(name: &str) -> bool {
    listed(BLIND_MODULES, name) || MIXED.iter().any(|(modules, ..)| listed(modules, name))
}

fn sight(module: &str, item: &str) -> Sight {
    match MIXED.iter().find(|(modules, ..)| listed(modules, module)) {
        _ if item == "self" => Sight::Values,
        _ if listed("std core", module) || module == "alloc" && is_module(item) => {
            let is_known = is_module(item) || literal::is_number_type(item) || macros::is_std(item);
            if is_known {
                Sight::Values
            } else {
                Sight::Everything
            }
        }
        Some((_, blind, _)) if listed(blind, item) => Sight::Values,
        Some(_) if listed(NAMELESS, item) => Sight::Timing,
        Some((.., rest)) => *rest,
        None => Sight::Values,
    }
}

/// The tokens that name something which sees more than values. Those in macros count too.
pub fn observers(tree: &Tree) -> Vec<(usize, Sight)> {
    let tokens = &tree.tokens;
    let declared: FxHashSet<&str> = tree.all(NAME).map(Node::word).collect();
    let own_modules = tree.all(MODULE).filter_map(Node::name);
    let own_modules: FxHashSet<&str> = own_modules.map(Node::word).collect();
    let (mut found, mut globs) = (Vec::new(), Vec::new());
    for leaf in tree.all(IDENT) {
        let (module, at) = (leaf.word(), leaf.start());
        match &tokens[at + 1..] {
            [colon, _, _, ..] if colon.kind == COLON && colon.joint => {
                for member in members(tree, at + 3) {
                    let item = tokens[member].name();
                    let is_renamed = item == "self" && tokens[member + 1].kind == AS_KW;
                    if item == "*" {
                        globs.push(module);
                    } else if is_renamed {
                        found.push((at, sight(module, "")));
                    } else if !(declared.contains(item) && own_modules.contains(module)) {
                        found.push((member, sight(module, item)));
                    }
                }
            }
            // Under another name its items could be anywhere.
            [word, ..] if word.kind == AS_KW && leaf.enclosing(USE).is_some() => {
                found.push((at, sight(module, "")));
            }
            _ => {}
        }
    }
    globs.retain(|module| !listed("std core", module) && sight(module, "") > Sight::Values);
    if !globs.is_empty() {
        let imported = tree.all(USE).flat_map(|it| it.find(IDENT)).map(Node::word);
        let known: FxHashSet<&str> = imported.chain(declared).collect();
        for leaf in tree.all(IDENT).filter(|it| may_come_by_glob(*it, &known)) {
            let sights = globs.iter().map(|module| sight(module, leaf.word()));
            found.extend(sights.max().map(|sight| (leaf.start(), sight)));
        }
    }
    found.retain(|(_, sight)| *sight > Sight::Values);
    found.sort_unstable();
    found
}

/// The first token of each item that follows a `::`.
fn members(tree: &Tree, at: usize) -> Vec<usize> {
    let tokens = &tree.tokens;
    let mut starts = Vec::new();
    if tokens[at].kind == L_CURLY {
        let (mut next, end) = (at + 1, closing(tokens, at));
        while next < end {
            if matches!(tokens[next - 1].kind, L_CURLY | COMMA) {
                starts.extend(members(tree, next));
            }
            next = if tokens[next].opens() {
                closing(tokens, next)
            } else {
                next
            } + 1;
        }
    } else if tokens[at].kind != L_ANGLE {
        starts.push(at);
    }
    starts
}

fn may_come_by_glob(leaf: Node, known: &FxHashSet<&str>) -> bool {
    let name = leaf.word();
    let before = &leaf.tree.tokens[leaf.start().saturating_sub(2)..leaf.start()];
    let is_member = match before {
        [first, last] if last.kind == DOT => first.kind != DOT,
        [first, last] if last.kind == COLON => first.kind == COLON,
        [.., last] => last.kind == DOLLAR,
        [] => false,
    };
    let is_item = leaf.parent().kind() != TOKEN_TREE
        || name.starts_with(char::is_uppercase)
        || leaf.is_before(&[L_PAREN, COLON]);
    is_item
        && !is_member
        && !known.contains(name)
        && !leaf.is_before(&[BANG])
        && leaf.enclosing(ATTR).is_none()
        && !is_module(name)
        && ![PRELUDE, BLIND_ITEMS].iter().any(|list| listed(list, name))
        && !MIXED.iter().any(|(_, blind, _)| listed(blind, name))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::lang::rust::{Edition, parse};

    #[test]
    fn what_is_not_listed_sees_however_it_is_reached() {
        use Sight::*;
        for (source, wanted) in [
            (
                "use std::{io::{self,Read},mem::swap,collections::*};",
                Values,
            ),
            (
                "use std::{*,io::*};fn f(){stdin().lines();HashMap::new()}",
                Values,
            ),
            ("mod cell{pub struct Grid;}use cell::Grid;", Values),
            ("use std::{cmp::{max},io::{Read,LineWriter}};", Timing),
            ("use std::*;fn f(){cell::Cell::new(1)}", Timing),
            ("use std::io::*;fn f(){pipe()}", Timing),
            ("use std::cell as c;", Timing),
            ("use std::rc::Rc;fn f(){Rc::weak_count(a)}", Timing),
            (
                "macro_rules!m{()=>{::core::mem::needs_drop::<A>()}}",
                Timing,
            ),
            ("use std::mem::*;fn f(a:MaybeUninit<A>){}", Everything),
            (
                "use std::mem::{self as m};fn f(){m::variant_count()}",
                Everything,
            ),
            ("fn f(){std::mem::not_yet_written()}", Everything),
            ("use std::reflection::Type;", Everything),
        ] {
            let tree = parse(source.as_bytes(), Edition::E2021).unwrap();
            let seen = observers(&tree).into_iter().map(|(_, sight)| sight).max();
            assert_eq!(seen.unwrap_or(Values), wanted, "{source}");
        }
    }
}
