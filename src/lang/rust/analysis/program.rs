//! What a program as a whole can notice about itself.

use rustc_hash::FxHashSet;

use crate::core::shrink::Options;
use crate::lang::rust::names::{import_path, segment_name};
use crate::lang::rust::syntax::Kind::*;
use crate::lang::rust::syntax::token::{VERBATIM, listed, unmarked, words};
use crate::lang::rust::syntax::{Node, Tree, literal, macros};

/// With any of these, the time of a drop can be seen or a value can change behind a `&`.
const UNQUIET: &str = "Drop unsafe async RefCell OnceCell LazyCell UnsafeCell Mutex RwLock Once \
    OnceLock LazyLock Condvar Barrier atomic mpsc thread_local Weak downgrade strong_count \
    try_unwrap unwrap_or_clone into_inner make_mut OpenOptions LineWriter net pipe catch_unwind \
    size_of_val align_of_val Any cfg cfg_attr ptr as_ptr ptr_eq set_var remove_var set_current_dir";

/// The same, for a program that has a word from each list.
const UNQUIET_TOGETHER: [(&str, &str); 4] = [
    ("thread", "spawn"),
    ("cell", "Cell"),
    ("process", "Command"),
    ("Rc Arc", "get_mut"),
];

/// These change what a later read of a file finds.
const FILE_CHANGES: &str = "write create create_new options copy rename remove_file remove_dir \
    remove_dir_all create_dir create_dir_all hard_link symlink set_permissions DirBuilder";

const OPERATOR_TRAITS: &str = "Add Sub Mul Div Rem Neg Not BitAnd BitOr BitXor Shl Shr Index IndexMut \
    Deref AddAssign SubAssign MulAssign DivAssign RemAssign BitAndAssign BitOrAssign BitXorAssign \
    ShlAssign ShrAssign";

#[derive(Clone, Default)]
pub struct Program {
    /// Others call it: by `--library`, or because it has no `main`.
    pub is_library: bool,
    /// A module in another file can see every item.
    pub has_other_files: bool,
    /// It uses other files or other crates, whose names we do not know.
    pub uses_other_code: bool,
    pub entry_points: Vec<String>,
    /// It can print the names of its types and modules.
    pub names_types: bool,
    /// It can print where in the file its code is.
    pub reads_positions: bool,
    /// What a derived `Debug` writes can be seen other than in a panic.
    pub prints_debug: bool,
    /// It can read the message of a panic.
    pub reads_panics: bool,
    /// Dropping a value only frees memory, and nothing changes behind a shared reference.
    pub is_quiet: bool,
    /// Holding the lock on standard input for longer could make it wait for itself.
    pub may_lock_twice: bool,
    /// An operator may call code of ours or of another crate's.
    pub overloads_operators: bool,
    /// It turns off the lints that refuse an overflow among constants.
    pub silences_checks: bool,
    /// It can tell one place in memory from another.
    pub sees_addresses: bool,
    /// The names of the types that it declares, or that its macros may, without their marks.
    pub own_types: FxHashSet<String>,
    words: FxHashSet<String>,
}

impl Program {
    pub fn of(tree: &Tree, options: &Options) -> Self {
        let mut program = Self::default();
        for token in &tree.tokens {
            match token.kind {
                VERBATIM => program.words.extend(words(&token.text).map(str::to_owned)),
                IDENT | UNSAFE_KW | ASYNC_KW if !program.words.contains(token.name()) => {
                    program.words.insert(token.name().to_owned());
                }
                _ => {}
            }
        }
        let calls = |name: &str| {
            let quoted = format!("{name}!");
            tree.tokens
                .iter()
                .enumerate()
                .any(|(at, token)| match token.kind {
                    VERBATIM => token.text.contains(&quoted),
                    _ => &*token.text == name && macros::is_call(&tree.tokens, at),
                })
        };
        program.own_types = own_types(tree);
        let has_main = tree.root().children().any(|item| item.is_named("main"));
        program.is_library = options.library || !has_main && !program.mentions("main");
        program.has_other_files = other_file(tree).is_some();
        program.uses_other_code = other_code(tree).is_some();
        program.entry_points = options
            .entry_points
            .iter()
            .cloned()
            .chain(["main".to_owned()])
            .collect();
        program.names_types = program.mentions("type_name type_name_of_val module_path Backtrace");
        program.reads_panics = program.is_library
            || program.uses_other_code
            || program.mentions("catch_unwind set_hook take_hook spawn");
        program.reads_positions = calls("line")
            || calls("column")
            || program.mentions("Location") && program.mentions("caller")
            || program.mentions("set_hook");
        program.prints_debug = program.reads_panics || prints_debug(tree);
        program.sees_addresses = program.mentions("unsafe ptr")
            || tree
                .tokens
                .iter()
                .any(|token| token.kind == STRING && token.text.contains("p}"));
        program.may_lock_twice = program.mentions("stdin") && !locks_once(tree);
        let changes_files = program.mentions("fs")
            && tree.tokens.iter().enumerate().any(|(at, token)| {
                listed(FILE_CHANGES, &token.text) && !macros::is_call(&tree.tokens, at)
            });
        let has_pair =
            |(one, other): &(&str, &str)| program.mentions(one) && program.mentions(other);
        program.is_quiet = !(program.mentions(UNQUIET)
            || UNQUIET_TOGETHER.iter().any(has_pair)
            || changes_files
            || program.mentions("StdinLock") && program.may_lock_twice
            || program.mentions("BufWriter") && !program.writes_through_one_buffer(tree)
            || program.uses_other_code
            || program.names_types
            || options.library
            || program.sees_addresses
            || program.is_library);
        program.silences_checks =
            program.mentions("arithmetic_overflow overflowing_literals unconditional_panic");
        let implements_comparison = tree.tokens.windows(2).any(|pair| {
            listed("PartialEq PartialOrd", &pair[0].text)
                && matches!(pair[1].kind, FOR_KW | L_ANGLE)
        });
        program.overloads_operators = program.uses_other_code
            || implements_comparison
            || program.mentions("ops")
                && program.mentions(OPERATOR_TRAITS)
                && may_implement_operator(tree);
        program
    }

    /// Then the output is the same whenever that buffer is dropped, even by a panic.
    fn writes_through_one_buffer(&self, tree: &Tree) -> bool {
        let is_buffered = |handle: Node| {
            let locked = handle.parent().receiver_of("lock").map(Node::parent);
            let list = locked.map_or(Some(handle), only_use).map(Node::parent);
            let callee = list.and_then(|it| it.of(ARG_LIST)?.parent().of(CALL_EXPR)?.expr());
            callee.is_some_and(|it| it.segments().iter().any(|it| it.word() == "BufWriter"))
        };
        !self.mentions("print println stderr exit abort forget ManuallyDrop leak")
            && only_handle(tree, "stdout").is_some_and(is_buffered)
    }

    /// Whether any of these words is in the program.
    pub fn mentions(&self, list: &str) -> bool {
        list.split_whitespace()
            .any(|word| self.words.contains(word))
    }

    /// Whether code in another file or crate may use this item, variant, field or member.
    pub fn is_seen_outside(&self, definition: Node) -> bool {
        if definition.enclosing(STMT_LIST).is_some() && !self.is_library {
            return false;
        }
        let owner = definition.parent().parent();
        let is_public = definition.has(VISIBILITY)
            || match definition.kind() {
                USE_TREE => definition
                    .enclosing(USE)
                    .is_some_and(|import| import.has(VISIBILITY)),
                VARIANT | RECORD_FIELD => definition
                    .enclosing(ENUM)
                    .is_some_and(|it| it.has(VISIBILITY)),
                MACRO_RULES => true,
                _ => {
                    owner.kind() == TRAIT && owner.has(VISIBILITY)
                        || owner.implemented_trait().is_some()
                }
            };
        self.has_other_files || self.is_library && is_public
    }
}

fn own_types(tree: &Tree) -> FxHashSet<String> {
    let kinds = [STRUCT, ENUM, UNION, TYPE_ALIAS, TYPE_PARAM, RENAME];
    let declared = kinds.into_iter().flat_map(|kind| tree.all(kind));
    let names = declared.filter_map(Node::name).map(Node::word);
    let made = macros::made_names(tree, &[STRUCT_KW, ENUM_KW, TYPE_KW]);
    let all = names.chain(made).chain(["Self"]);
    all.map(|name| unmarked(name).to_owned()).collect()
}

fn may_implement_operator(tree: &Tree) -> bool {
    let has_aliases = tree.all(RENAME).next().is_some();
    tree.all(IMPL_KW).map(Node::parent).any(|owner| {
        let name = owner.implemented_trait().and_then(|it| it.segments().pop());
        owner.kind() == TOKEN_TREE
            || name.is_some_and(|it| has_aliases || listed(OPERATOR_TRAITS, it.word()))
    })
}

fn prints_debug(tree: &Tree) -> bool {
    tree.tokens
        .iter()
        .enumerate()
        .any(|(at, token)| match token.kind {
            STRING if token.text.contains(['?', '\\']) => {
                let call = tree.leaf(at).parent().parent().parent().parent();
                let asks = |text: String| {
                    let mut holes = text
                        .split('{')
                        .skip(1)
                        .filter_map(|rest| rest.split_once('}'));
                    holes.any(|(inside, _)| inside.contains('?'))
                };
                let is_piece =
                    tree.leaf(at).parent().kind() == TOKEN_TREE && token.text.contains('?');
                (is_piece || literal::text(token).is_some_and(asks))
                    && !call.std_macro().is_some_and(macros::is_panicking)
            }
            VERBATIM => token.text.contains('?'),
            IDENT => {
                listed(
                    "dbg debug_struct debug_tuple debug_list debug_set debug_map",
                    &token.text,
                ) || &*token.text == "fmt"
                    && at > 0
                    && tree.tokens[at - 1].kind != FN_KW
                    && tree
                        .tokens
                        .get(at + 1)
                        .is_some_and(|next| matches!(next.kind, L_PAREN | R_PAREN))
            }
            _ => false,
        })
}

/// The one place where a stream is used, if it is asked for in one place and both are in `main`.
fn only_handle<'t>(tree: &'t Tree, stream: &str) -> Option<Node<'t>> {
    let is_said = |leaf: &Node| {
        leaf.word() == stream && (leaf.enclosing(USE).is_none() || leaf.is_before(&[AS_KW]))
    };
    let [only] = tree.all(IDENT).filter(is_said).collect::<Vec<_>>()[..] else {
        return None;
    };
    only_use(only.enclosing(PATH_EXPR)?.parent().of(CALL_EXPR)?)
}

/// A value in `main`, or the one mention of the binding that it is given to.
fn only_use(value: Node<'_>) -> Option<Node<'_>> {
    let mut place = value;
    if let Some(statement) = value.parent().of(LET_STMT) {
        let name = statement.pattern()?.name()?.word();
        let mentions = value.tree.all(IDENT).filter(|it| it.word() == name);
        let [_, only] = mentions.collect::<Vec<_>>()[..] else {
            return None;
        };
        place = only.parent().of(NAME_REF)?.enclosing(PATH_EXPR)?;
    }
    let is_in_main =
        place.enclosing(FN)?.is_named("main") && place.enclosing(CLOSURE_EXPR).is_none();
    is_in_main.then_some(place)
}

/// `main` asks for standard input in one place, and calls one method of it.
fn locks_once(tree: &Tree) -> bool {
    only_handle(tree, "stdin").is_some_and(|it| it.parent().kind() == METHOD_CALL_EXPR)
}

fn other_file(tree: &Tree) -> Option<String> {
    let module = tree
        .all(MODULE)
        .find(|module| module.has(SEMICOLON))
        .and_then(Node::name);
    let included = || tree.all(MACRO_CALL).find(|call| call.word() == "include");
    module
        .map(|name| format!("module `{}` is in another file", name.word()))
        .or_else(|| included().map(|_| "`include!` reads another file".to_owned()))
}

/// Why the file cannot be built alone, if it uses code from elsewhere.
pub fn other_code(tree: &Tree) -> Option<String> {
    const BUILT_IN: &str = "std core alloc self super crate Self proc_macro test bool char str \
        rustfmt clippy diagnostic";
    let imported = tree
        .all(USE_TREE)
        .filter(|branch| !branch.has(USE_TREE_LIST))
        .map(import_path);
    let imported = imported
        .filter(|path| path.len() > 1)
        .filter_map(|mut path| path.pop());
    let named = tree
        .all(NAME)
        .filter(|name| name.parent().kind() != IDENT_PAT);
    let known: FxHashSet<&str> = named
        .map(Node::word)
        .chain(imported.map(segment_name))
        .collect();
    let is_crate = |name: &str| {
        name.starts_with(char::is_lowercase)
            && !listed(BUILT_IN, name)
            && !literal::is_number_type(name)
            && !macros::is_std(name)
            && !known.contains(name)
    };
    let has_glob = tree.all(USE_TREE).any(|branch| branch.has(STAR));
    let is_std_module = |name: &str| has_glob && listed(STD_MODULES, name);
    let crates = tree
        .root()
        .descendants()
        .filter_map(|node| match node.kind() {
            EXTERN_CRATE => node
                .name()
                .map(Node::word)
                .filter(|name| !listed(BUILT_IN, name)),
            USE_TREE => import_path(node)
                .first()
                .map(|&first| segment_name(first))
                .filter(|name| is_crate(name)),
            PATH if node.parent().kind() == PATH
                && !node.has(PATH)
                && node.enclosing(USE).is_none() =>
            {
                Some(node.word()).filter(|name| is_crate(name))
            }
            _ => None,
        });
    let is_in_macro = |name: &str| {
        tree.tokens
            .windows(2)
            .any(|pair| pair[0].kind == MOD_KW && pair[1].name() == name)
    };
    let outside = crates
        .filter(|name| !is_std_module(name))
        .find(|name| !is_in_macro(name));
    let parent = || {
        let is_super =
            |leaf: &Node| leaf.enclosing(MODULE).is_none() && leaf.parent().kind() == NAME_REF;
        tree.all(SUPER_KW)
            .find(is_super)
            .map(|_| "`super` is in another file".to_owned())
    };
    other_file(tree)
        .or_else(|| outside.map(|name| format!("it uses the crate `{name}`")))
        .or_else(parent)
}

/// The modules that a glob from `std` can bring.
const STD_MODULES: &str = "any arch array ascii atomic backtrace borrow boxed btree_map btree_set cell \
    clone cmp collections consts convert default env error ffi fmt fs future hash hash_map hash_set \
    hint io iter marker mem mpsc net num ops option os panic path pin prelude primitive process ptr rc \
    result slice string sync task thread time vec";
