//! Writes the file's imports afresh, with every path in its shortest form.

mod plan;

use std::collections::BTreeMap;
use std::ops::Range;

use self::plan::{Path, Problem, Way};
use super::Edition;
use super::edit::{Context, Edit, code};
use super::names::{PRELUDE, import_path, module_of, segment_name};
use super::syntax::Kind::*;
use super::syntax::token::{MARK, listed};
use super::syntax::{Node, literal};

/// How much may change. The compiler checks the result, and each step down asks less of luck.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Freedom {
    KeepImports,
    NoNewGlobs,
    Globs,
}

/// Traits whose methods are not named after them.
const TRAIT_METHODS: [(&str, &str); 10] = [
    ("Read", "read read_exact read_to_end read_to_string bytes"),
    ("BufRead", "lines read_line read_until split"),
    (
        "Write",
        "write write_all write_fmt write_str write_char flush writeln",
    ),
    ("Seek", "seek rewind"),
    (
        "Hasher",
        "finish write write_u8 write_u32 write_u64 write_usize",
    ),
    ("BuildHasher", "build_hasher hash_one"),
    ("Error", "source cause description"),
    ("Any", "type_id"),
    ("Display", "fmt"),
    ("Debug", "fmt"),
];

fn is_primitive(name: &str) -> bool {
    literal::is_number_type(name) || listed("bool char str", name)
}

/// Whether the program may call a method of the trait of this name.
fn is_called(cx: &Context, name: &str) -> bool {
    let methods = TRAIT_METHODS
        .iter()
        .find(|(known, _)| *known == name)
        .map_or("", |(_, methods)| methods);
    cx.tree.tokens.windows(3).any(|it| {
        let is_call = matches!(it[0].kind, DOT | COLON) && matches!(it[2].kind, L_PAREN | R_PAREN)
            || it[2].kind == BANG;
        is_call
            && it[1].kind == IDENT
            && (listed(methods, &it[1].text) || it[1].text.replace('_', "") == name.to_lowercase())
    })
}

/// `std::string::String` is `String`.
fn without_needless_modules(path: Path, edition: Edition) -> Path {
    let is_in_prelude = |name: &str| {
        listed(PRELUDE, name)
            && !listed("Future IntoFuture", name)
            && (edition >= Edition::E2021 || !listed("TryFrom TryInto FromIterator", name))
    };
    match &path[..] {
        [root, module, name, ..]
            if listed("std core", root)
                && !listed("io fmt thread", module)
                && is_in_prelude(name) =>
        {
            path[2..].to_vec()
        }
        _ => path,
    }
}

struct Reader<'a, 't> {
    cx: &'a Context<'t>,
    /// The imports that will be replaced.
    statements: Vec<Node<'t>>,
    /// What each name that they bring stands for.
    meanings: BTreeMap<&'t str, Path>,
    problem: Problem,
    /// The tokens that spell each path, from its start to the last segment that can be imported.
    written: Vec<(Range<usize>, Path)>,
}

pub fn rewrite(cx: &Context, freedom: Freedom) -> Option<Edit> {
    let tree = cx.tree;
    if tree.edition == Edition::E2015 || cx.program.is_library || cx.program.has_other_files {
        return None;
    }
    let mut reader = Reader {
        cx,
        statements: Vec::new(),
        meanings: BTreeMap::new(),
        problem: Problem::default(),
        written: Vec::new(),
    };
    reader.read_imports()?;
    reader.read_paths(freedom);
    reader.keep_what_is_needed(freedom)?;
    let Reader {
        statements,
        problem,
        written,
        ..
    } = reader;
    let plan = problem.solve();
    let alias = |path: &Path| {
        format!(
            "alias{MARK}0_{}",
            plan.iter()
                .position(|(known, _)| known == path)
                .unwrap_or(0)
        )
    };
    let mut edit = statements
        .into_iter()
        .fold(Edit::default(), Edit::and_remove);
    for (range, path) in written {
        let (length, is_alias) = problem.start(&plan, &path);
        let first = if is_alias {
            alias(&path[..length].to_vec())
        } else {
            path[length - 1].clone()
        };
        let text = [&[first], &path[length..]].concat().join("::");
        edit = edit.and_splice(range, code![text]);
    }
    let first_item = tree.root().children().find(|it| it.kind() != ATTR)?;
    Some(edit.and_insert(first_item.start(), code![plan::statement(&plan, &alias)]))
}

impl<'t> Reader<'_, 't> {
    /// `None` if one name is imported with two meanings.
    fn read_imports(&mut self) -> Option<()> {
        let cx = self.cx;
        for import in cx.tree.all(USE).filter(|it| module_of(*it).id == 0) {
            let leaves: Vec<Node> = import
                .find(USE_TREE)
                .filter(|it| !it.has(USE_TREE_LIST))
                .collect();
            let is_movable = |leaf: &Node<'t>| {
                let first = import_path(*leaf).first().copied();
                first.is_some_and(|first| {
                    !first.has(COLON2)
                        && first.operator() != SELF_KW
                        && self.is_known_at_root(first)
                })
            };
            if import.has(ATTR) || import.has(VISIBILITY) || !leaves.iter().all(is_movable) {
                continue;
            }
            self.statements.push(import);
            for leaf in leaves {
                let path = self.full_path(&import_path(leaf));
                let name = match leaf.child(RENAME) {
                    _ if path == ["std", "io", "prelude"] && leaf.has(STAR) => {
                        for name in ["Read", "BufRead", "Write", "Seek"] {
                            self.meanings
                                .entry(name)
                                .or_insert(["std", "io", name].map(String::from).to_vec());
                        }
                        continue;
                    }
                    _ if leaf.has(STAR) => {
                        self.problem.fixed.insert((path, Way::Glob));
                        continue;
                    }
                    Some(rename) => rename.name().map(Node::word),
                    None => import_path(leaf).pop().map(segment_name),
                };
                match name {
                    Some(name)
                        if self
                            .meanings
                            .insert(name, path.clone())
                            .is_some_and(|other| other != path) =>
                    {
                        return None;
                    }
                    Some(_) => {}
                    None => drop(self.problem.traits.insert(path)),
                }
            }
        }
        Some(())
    }

    /// It is from outside the file, or is declared at its top level.
    fn is_known_at_root(&self, segment: Node<'t>) -> bool {
        segment.name().is_some_and(|name| name.operator() == IDENT)
            && self
                .cx
                .names()
                .definition(segment)
                .is_none_or(|it| it.parent().kind() == SOURCE_FILE || it.kind() == USE_TREE)
    }

    fn full_path(&self, segments: &[Node<'t>]) -> Path {
        let spelled = |segment: &Node| segment.name().map_or(String::new(), Node::text);
        let mut path: Path = segments.iter().map(spelled).collect();
        if let Some(meaning) = self.meanings.get(&*path[0]) {
            path.splice(..1, meaning.clone());
        }
        without_needless_modules(path, self.cx.tree.edition)
    }

    fn read_paths(&mut self, freedom: Freedom) {
        let cx = self.cx;
        let is_whole = |path: &Node| {
            !matches!(path.parent().kind(), PATH | USE_TREE | VISIBILITY_INNER)
                && path.enclosing(ATTR).is_none()
        };
        for whole in cx
            .tree
            .all(PATH)
            .filter(is_whole)
            .filter(|it| module_of(*it).id == 0)
        {
            let mut segments = whole.segments();
            let first = segments[0];
            let name = segment_name(first);
            let definition = cx.names().definition(first);
            let is_imported = self.meanings.contains_key(name)
                && definition.is_none_or(|it| it.kind() != IDENT_PAT && it.kind() != TYPE_PARAM);
            let is_ours = definition.is_some_and(|it| {
                matches!(it.kind(), STRUCT | ENUM | MODULE) && it.parent().kind() == SOURCE_FILE
            });
            let is_macro = whole.parent().kind() == MACRO_CALL;
            let is_foreign = cx.names().is_foreign(whole)
                && (!is_macro || whole.parent().parent().std_macro().is_some());
            if !(is_imported || is_ours || is_foreign)
                || first.has(COLON2)
                || is_primitive(name)
                || self.is_imported_elsewhere(name)
            {
                continue;
            }
            // Only modules and enums have members that can be imported.
            let has_members = |segment: &Node<'t>| match cx.names().definition(*segment) {
                _ if segment.has(GENERIC_ARG_LIST) => false,
                Some(it) if it.kind() != USE_TREE => matches!(it.kind(), MODULE | ENUM),
                _ => self
                    .full_path(&[*segment])
                    .last()
                    .is_some_and(|it| it.starts_with(char::is_lowercase) || it == "Ordering"),
            };
            let mut length = segments
                .iter()
                .position(|it| !has_members(it))
                .map_or(segments.len(), |at| at + 1);
            let is_variant = |at: usize| {
                cx.names().definition(segments[at]).is_some()
                    || !is_ours && segments[at].word().starts_with(char::is_uppercase)
            };
            let is_in_enum = |at: usize| {
                cx.names()
                    .definition(segments[at - 1])
                    .is_some_and(|it| it.kind() == ENUM)
                    || segments[at - 1].word() == "Ordering"
            };
            if length > 1 && is_in_enum(length - 1) && !is_variant(length - 1) {
                length -= 1;
            }
            segments.truncate(length);
            let path = self.full_path(&segments);
            let Some(last) = segments[length - 1].name() else {
                continue;
            };
            if freedom == Freedom::Globs {
                self.problem
                    .globbable
                    .extend((1..path.len()).map(|length| path[..length].to_vec()));
            }
            if !is_macro && !path[0].contains(MARK) {
                self.problem.taken.insert(path[0].clone());
            }
            *self.problem.uses.entry(path.clone()).or_default() += 1;
            self.written.push((whole.start()..last.end(), path));
        }
    }

    /// An import that stays brings this name, perhaps only inside some block.
    fn is_imported_elsewhere(&self, name: &str) -> bool {
        let mut others = self
            .cx
            .tree
            .all(USE)
            .filter(|it| module_of(*it).id == 0 && !self.statements.contains(it));
        others.any(|import| {
            import
                .tokens()
                .iter()
                .any(|it| it.name() == name || it.kind == STAR && import.parent().id != 0)
        })
    }

    /// `None` if an alias is used where we cannot rewrite it.
    fn keep_what_is_needed(&mut self, freedom: Freedom) -> Option<()> {
        let cx = self.cx;
        let mut is_rewritten = vec![false; cx.tree.tokens.len()];
        let ranges = self
            .written
            .iter()
            .map(|(range, _)| range.clone())
            .chain(self.statements.iter().map(|it| it.range()));
        ranges.for_each(|range| is_rewritten[range].fill(true));
        let is_left = |leaf: &Node| {
            !is_rewritten[leaf.start()]
                && !leaf.is_after(&[DOT, FN_KW])
                && leaf.enclosing(ATTR).is_none()
                && !matches!(
                    leaf.parent().parent().kind(),
                    RECORD_FIELD | RECORD_EXPR_FIELD | RECORD_PAT_FIELD
                )
        };
        let left: Vec<Node> = cx.tree.all(IDENT).filter(is_left).collect();
        let is_bare =
            |leaf: &&Node| !leaf.is_after(&[COLON2]) && leaf.parent().parent().kind() != VARIANT;
        self.problem.taken.extend(
            left.iter()
                .filter(is_bare)
                .filter(|it| !it.tokens()[0].marked)
                .map(|it| it.word().to_owned()),
        );
        let has_modules = cx.tree.all(MODULE).next().is_some();
        for (&name, path) in &self.meanings {
            let is_still_named = left
                .iter()
                .any(|it| it.word() == name && (has_modules || !it.is_after(&[COLON2])))
                || cx.names().is_hidden_from_us(name) && cx.count(name) > 1;
            let is_renamed = path.last().is_some_and(|last| last != name);
            if is_renamed && is_still_named {
                return None;
            }
            if path.len() == 1 {
                continue;
            }
            let is_our_trait = cx
                .tree
                .all(TRAIT)
                .any(|it| it.is_named(&path[path.len() - 1]));
            if is_still_named || !is_renamed && (freedom == Freedom::KeepImports || has_modules) {
                self.problem.fixed.insert((path.clone(), Way::Named));
            } else if is_our_trait
                || is_called(cx, &path[path.len() - 1])
                    && path[path.len() - 1].starts_with(char::is_uppercase)
            {
                self.problem.traits.insert(path.clone());
                if freedom == Freedom::Globs {
                    self.problem
                        .globbable
                        .extend((1..path.len()).map(|length| path[..length].to_vec()));
                }
            }
        }
        Some(())
    }
}

/// `use a::b;use a::c;` → `use a::{b,c};`
pub fn join_imports(_: &Context, first: Node) -> Option<Edit> {
    let is_plain = |it: &Node| {
        it.kind() == USE
            && it.operator() == USE_KW
            && it.start() + 1 == it.child(USE_TREE).map_or(0, Node::start)
            && !it.find(PATH_SEGMENT).any(|it| it.has(COLON2))
    };
    let imports: Vec<Node> = first.parent().children().filter(is_plain).collect();
    let mut plan = plan::Plan::new();
    let mut aliases: BTreeMap<Path, String> = BTreeMap::new();
    let leaves = imports
        .iter()
        .filter(|_| imports[0] == first)
        .flat_map(|it| it.find(USE_TREE));
    for leaf in leaves.filter(|it| !it.has(USE_TREE_LIST)) {
        let path: Path = import_path(leaf).into_iter().map(Node::text).collect();
        let alias = leaf.child(RENAME).map(|it| it.tokens()[1].text.to_string());
        let way = if leaf.has(STAR) {
            Way::Glob
        } else if alias.is_some() {
            Way::Aliased
        } else {
            Way::Named
        };
        // `a::{self}` brings only a module, where `a` would bring a function or macro too.
        let is_module_only = leaf.word() == "self" && path.first()? != "std";
        if path.is_empty()
            || is_module_only
            || alias.is_some_and(|alias| aliases.insert(path.clone(), alias).is_some())
        {
            return None;
        }
        plan.insert((path, way));
    }
    let edit = Edit::replace(
        first,
        code![plan::statement(&plan, &|path| aliases[path].clone())],
    );
    (!plan.is_empty()).then(|| imports[1..].iter().copied().fold(edit, Edit::and_remove))
}
