//! What a program as a whole can notice about itself.

use rustc_hash::{FxHashMap, FxHashSet};

use super::other_code::{other_code, other_file};
use super::standard::{self, Sight};
use crate::core::shrink::Options;

use crate::lang::rust::bundle::interface;
use crate::lang::rust::syntax::Kind::*;
use crate::lang::rust::syntax::token::{VERBATIM, listed, unmarked, words};
use crate::lang::rust::syntax::{Node, Tree, literal, macros};

/// The parts of the language and the prelude by which the time of a drop can be seen, or a value
/// can change behind a `&`. `standard` has those that take a path.
const UNQUIET: &str = "Drop unsafe async thread_local size_of_val align_of_val cfg cfg_attr";

/// The same for functions of a type, which an alias would hide from `standard`.
const UNQUIET_TOGETHER: [(&str, &str); 2] = [
    ("File", "create create_new options"),
    (
        "Rc Arc",
        "get_mut make_mut downgrade strong_count try_unwrap unwrap_or_clone into_inner",
    ),
];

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
    /// All the names that others can use, if they reach a library only through its entry points.
    interface: Option<FxHashSet<String>>,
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
    /// Where in the input each flag above that costs much was set, and why.
    pub cautions: Vec<(u32, String)>,
    /// Each word, with the offset in the input of its first use.
    words: FxHashMap<String, u32>,
}

impl Program {
    /// If it `is_trusted`, it is taken not to look at itself with whatever means it has.
    pub fn of(tree: &Tree, options: &Options, is_trusted: bool) -> Self {
        let mut program = Self::default();
        for token in tree.tokens.iter().rev() {
            if matches!(token.kind, VERBATIM | IDENT | UNSAFE_KW | ASYNC_KW) {
                let found = words(token.name()).map(|word| (word.to_owned(), token.origin));
                program.words.extend(found);
            }
        }
        program.own_types = own_types(tree);
        let has_main = tree.root().children().any(|item| item.is_named("main"));
        program.is_library = options.library || !has_main && !program.mentions("main");
        program.has_other_files = other_file(tree).is_some();
        if let Some((place, reason)) = other_code(tree) {
            program.uses_other_code = true;
            let message = format!("{reason}, so only rules that need no compiler apply");
            program.cautions.push((place.tokens()[0].origin, message));
        }
        program.entry_points = options
            .entry_points
            .iter()
            .cloned()
            .chain(["main".to_owned()])
            .collect();
        program.interface =
            (options.exports_only_entry_points).then(|| interface::of(tree, &options.entry_points));
        program.may_lock_twice = program.mentions("stdin") && !locks_once(tree);
        program.reads_panics = program.is_library
            || program.uses_other_code
            || program.mentions("catch_unwind set_hook take_hook spawn spawn_scoped");
        program.prints_debug = program.reads_panics || prints_debug(tree);
        program.is_quiet = !program.is_library && !program.uses_other_code;
        if !is_trusted {
            program.find_observers(tree);
        }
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

    fn find_observers(&mut self, tree: &Tree) {
        let named = |at: usize| (tree.tokens[at].origin, tree.tokens[at].name().to_owned());
        let observers = standard::observers(tree);
        let seeing = |least| {
            observers
                .iter()
                .find(|it| it.1 >= least)
                .map(|it| named(it.0))
        };
        let position = [
            position_macro(tree).map(named),
            self.first("caller").and(self.first("Location")),
            self.first("set_hook"),
        ];
        let name = [
            seeing(Sight::Everything),
            self.first("module_path type_id"),
            // Its `Debug` writes the name of its parameter.
            self.first("PhantomData")
                .filter(|_| self.prints_debug && shows_phantom(tree)),
        ];
        let address = [self.first("unsafe"), pointer(tree).map(named)];
        let has_own_buffer = self.writes_through_one_buffer(tree);
        let timing = [
            seeing(Sight::Timing),
            self.first(UNQUIET),
            self.first("StdinLock").filter(|_| self.may_lock_twice),
            self.first("BufWriter").filter(|_| !has_own_buffer),
        ];
        let pairs = UNQUIET_TOGETHER.map(|(one, other)| self.first(one).and(self.first(other)));
        self.sees_addresses = address.iter().any(Option::is_some);
        let timing = [&timing[..], &pairs, &address].concat();
        self.reads_positions = self.note(
            &position,
            "can print a place in the file, so the file stays as it is",
        );
        self.names_types = self.note(
            &name,
            "may see the names of types, so items keep their names and nothing moves",
        );
        // One reason is enough.
        self.is_quiet = self.is_quiet
            && !self.reads_positions
            && !self.names_types
            && !self.note(
                &timing,
                "may show when code runs or a value is dropped, so nothing moves",
            );
    }

    /// Whether there is any of these causes. The first becomes a caution.
    fn note(&mut self, causes: &[Option<(u32, String)>], effect: &str) -> bool {
        let first = causes.iter().flatten().min();
        let caution = first.map(|(origin, word)| (*origin, format!("`{word}` {effect}")));
        self.cautions.extend(caution);
        first.is_some()
    }

    /// The compiler vouches for nothing in code that its configuration leaves out.
    pub fn hides_code(&self) -> Option<(u32, String)> {
        let in_library = self.first("cfg cfg_attr").filter(|_| self.is_library);
        self.first("debug_assertions").or(in_library)
    }

    /// The first use of any of these words.
    fn first(&self, list: &str) -> Option<(u32, String)> {
        let uses = list.split_whitespace();
        uses.filter_map(|word| Some((*self.words.get(word)?, word.to_owned())))
            .min()
    }

    /// Whether it can ask how much room a collection has.
    pub fn sees_capacity(&self) -> bool {
        let asks = |word: &String| word.contains("capacity") && word != "with_capacity";
        self.sees_addresses || self.words.keys().any(asks)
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
            .any(|word| self.words.contains_key(word))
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
        let name = match definition.kind() {
            USE_TREE => definition.tokens().last().filter(|it| it.kind == IDENT),
            _ => definition.child(NAME).map(|name| &name.tokens()[0]),
        };
        let is_reached = (self.interface.as_ref().zip(name))
            .is_none_or(|(interface, name)| interface.contains(unmarked(name.name())));
        self.has_other_files
            || self.is_library && is_public && is_reached
            || self.interface.is_some() && self.is_kept_by_name(definition)
    }

    /// An entry point, or a type that one takes or gives, need not be `pub` in a file that is pasted.
    fn is_kept_by_name(&self, definition: Node) -> bool {
        let name = definition.child(NAME).map_or("", Node::word);
        let is_type = matches!(
            definition.kind(),
            STRUCT | ENUM | TRAIT | TYPE_ALIAS | MODULE
        );
        name != "main" && self.entry_points.iter().any(|entry| entry == name)
            || is_type && self.interface.as_ref().is_some_and(|it| it.contains(name))
    }

    /// Whether a binding is a parameter of a function that the user asked to keep.
    pub fn is_kept_parameter(&self, binding: Node) -> bool {
        let function = binding.enclosing(PARAM_LIST).map(Node::parent);
        function.is_some_and(|it| it.kind() == FN && self.is_kept_by_name(it))
    }
}

/// Whether a `PhantomData` may be anywhere but in a field that nothing reads or prints.
fn shows_phantom(tree: &Tree) -> bool {
    let is_hidden = |leaf: Node| {
        let field = (leaf.enclosing(RECORD_FIELD)).or(leaf.enclosing(TUPLE_FIELD));
        let Some((field, owner)) = field.and_then(|it| Some((it, it.enclosing(STRUCT)?))) else {
            let path = leaf.enclosing(PATH_EXPR).map(Node::parent);
            let is_initial = |it: Node| {
                let field = it
                    .of(RECORD_EXPR_FIELD)
                    .and_then(Node::name)
                    .map(Node::word);
                let mut fields = tree
                    .all(RECORD_FIELD)
                    .filter(|it| Some(it.word()) == field || it.name().map(Node::word) == field);
                fields.all(|it| it.text().contains("PhantomData")) && field.is_some()
            };
            return leaf.enclosing(USE).is_some() && !leaf.is_before(&[AS_KW])
                || path.is_some_and(is_initial);
        };
        let is_read = match field.name() {
            Some(name) => tree.tokens.iter().enumerate().any(|(at, token)| {
                let holder = || tree.leaf(at).parent().parent().kind();
                token.name() == name.word() && !matches!(holder(), RECORD_FIELD | RECORD_EXPR_FIELD)
            }),
            // A struct of which no value can be made.
            None => !owner.text().contains("(Infallible,"),
        };
        !is_read && !owner.attributes().any(|it| it.text().contains("Debug"))
    };
    !tree
        .all(IDENT)
        .filter(|it| it.word() == "PhantomData")
        .all(is_hidden)
}

/// A `line!` or `column!` that could not be settled.
fn position_macro(tree: &Tree) -> Option<usize> {
    (0..tree.tokens.len()).find(|&at| match &tree.tokens[at] {
        token if token.kind == VERBATIM => ["line!", "column!"]
            .iter()
            .any(|it| token.text.contains(it)),
        token => matches!(&*token.text, "line" | "column") && macros::is_call(&tree.tokens, at),
    })
}

/// A token that makes or shows a raw pointer. Every function of `std`'s that does says so.
fn pointer(tree: &Tree) -> Option<usize> {
    let shows_one = |text: String| {
        let mut holes = text.split('{').skip(1).filter_map(|it| it.split_once('}'));
        holes.any(|(hole, _)| hole.contains(':') && hole.trim_end().ends_with('p'))
    };
    let declared: FxHashSet<&str> = tree.all(NAME).map(Node::word).collect();
    let is_ours = |at: usize| {
        declared.contains(tree.tokens[at].name()) && !tree.leaf(at).is_after(&[DOT, COLON2, COLON])
    };
    (1..tree.tokens.len()).find(|&at| match &tree.tokens[at] {
        token if token.kind == STRING => literal::text(token).is_some_and(shows_one),
        token if matches!(token.kind, CONST_KW | MUT_KW) => {
            matches!(tree.tokens[at - 1].name(), "*" | "raw")
        }
        token if matches!(token.kind, IDENT | VERBATIM) && !token.marked => {
            let mut parts = words(&token.text).flat_map(|word| word.split('_'));
            parts.any(|part| matches!(part, "ptr" | "raw" | "addr" | "Pointer")) && !is_ours(at)
        }
        _ => false,
    })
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
