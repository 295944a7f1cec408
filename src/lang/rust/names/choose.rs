//! Gives the marked names their final spellings: the shortest that hide nothing.

use std::cmp::Reverse;

use rustc_hash::{FxHashMap, FxHashSet};

use super::{FIELDS, MEMBERS, Names, Role, TYPES, VALUES};
use crate::lang::rust::Edition;
use crate::lang::rust::analysis::types::{Bindings, Type};
use crate::lang::rust::syntax::Kind::*;
use crate::lang::rust::syntax::token::{VERBATIM, listed, words};
use crate::lang::rust::syntax::{Kind, Node, Token, Tree};

const LETTERS: &str = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";
const LATER_LETTERS: &str = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_";
/// Short names that `std` gives to methods, constants, types and crates.
const TAKEN: &str = "eq ne lt le gt ge ln or id ok ip to Ok Eq Fn PI V4 V6 u8 i8 br cr Err any all abs add sub mul div rem neg not map max min len get pop sum zip rev nth cmp fmt new pow exp log sin cos tan and xor shl shr std str f32 f64 i16 i32 i64 u16 u32 u64 Vec Box Ord MAX MIN NAN";

/// All that is spelled with one marked name.
#[derive(Default)]
struct Group<'t> {
    count: usize,
    /// Where it must differ from every other name of the same kind.
    namespaces: u8,
    is_binding: bool,
    bars_bindings: bool,
    /// rustc refuses a binding that is named as a unit variant of its own type is.
    may_hold_enum: bool,
    is_unit_variant: bool,
    is_lifetime: bool,
    is_metavariable: bool,
    conflicts: Vec<usize>,
    /// The fields that it stands beside, where `x: x` could be `x`.
    fields: Vec<&'t Token>,
    name: Option<String>,
}

impl Group<'_> {
    fn excludes(&self, other: &Self) -> bool {
        self.namespaces & other.namespaces != 0
            || self.is_binding && other.bars_bindings
            || self.bars_bindings && other.is_binding
            || self.may_hold_enum && other.is_unit_variant
            || self.is_unit_variant && other.may_hold_enum
    }
}

fn nth_name(mut number: usize) -> String {
    let mut name = String::from(&LETTERS[number % LETTERS.len()..][..1]);
    number /= LETTERS.len();
    while number > 0 {
        number -= 1;
        name += &LATER_LETTERS[number % LATER_LETTERS.len()..][..1];
        number /= LATER_LETTERS.len();
    }
    name
}

/// Every name that can be given out, the shortest first.
pub fn short_names() -> impl Iterator<Item = String> {
    let is_keyword = |name: &str| Kind::from_keyword(name, Edition::E2024.into()).is_some();
    (0..)
        .map(nth_name)
        .filter(move |name| !listed(TAKEN, name) && !is_keyword(name))
}

/// The names that stay, among fields and among all else.
fn fixed_names<'t>(tree: &'t Tree, names: &Names) -> [FxHashSet<&'t str>; 2] {
    let [mut fields, mut others] = [FxHashSet::default(), FxHashSet::default()];
    for (at, token) in tree
        .tokens
        .iter()
        .enumerate()
        .filter(|(_, token)| !token.marked)
    {
        let owner = || tree.leaf(at).parent().parent().kind();
        match token.kind {
            IDENT
                if matches!(
                    owner(),
                    RECORD_FIELD | FIELD_EXPR | RECORD_EXPR_FIELD | RECORD_PAT_FIELD
                ) =>
            {
                fields.insert(token.name());
            }
            IDENT | LIFETIME_IDENT => drop(others.insert(token.name())),
            VERBATIM => others.extend(words(&token.text)),
            _ => {}
        }
    }
    // `std::f64::consts::E`
    others.extend(names.has_foreign_glob.then_some("E"));
    [fields, others]
}

pub fn choose(tree: &Tree, types: &Bindings) -> Vec<Token> {
    let names = Names::with_conflicts(tree);
    let enums = tree.all(ENUM).filter_map(Node::name);
    let enums: FxHashSet<&str> = enums.map(Node::word).collect();
    let is_enum = |ty: &Type| match ty.peeled() {
        Type::Own(name, _) => enums.contains(&**name),
        other => matches!(other, Type::Several(_)),
    };
    let mut index: FxHashMap<&str, usize> = FxHashMap::default();
    let mut groups: Vec<Group> = Vec::new();
    for (at, token) in tree
        .tokens
        .iter()
        .enumerate()
        .filter(|(_, token)| token.marked)
    {
        let id = *index.entry(&token.text).or_insert(groups.len());
        groups.resize_with(groups.len().max(id + 1), Group::default);
        let group = &mut groups[id];
        group.count += 1;
        group.is_lifetime = token.kind == LIFETIME_IDENT;
        let Some(symbol) = names.at(at) else {
            let is_loose = names.loose.contains_key(&token.text);
            group.namespaces |= if is_loose { u8::MAX } else { MEMBERS };
            group.bars_bindings |= is_loose;
            continue;
        };
        group.bars_bindings |= symbol.bars_bindings;
        let definition = tree.node(symbol.definition);
        group.is_unit_variant |= definition.kind() == VARIANT
            && !definition.holds(&[TUPLE_FIELD_LIST, RECORD_FIELD_LIST]);
        group.may_hold_enum |= symbol.role == Role::Local
            && !definition.has(MUT_KW)
            && types.get(&*token.text).is_none_or(is_enum);
        match symbol.role {
            Role::Local | Role::Generic => group.is_binding = true,
            Role::Lifetime => {}
            Role::Metavariable => group.is_metavariable = true,
            Role::Variant if symbol.bars_bindings => group.namespaces |= MEMBERS | TYPES | VALUES,
            Role::Variant => group.namespaces |= MEMBERS,
            Role::Item | Role::Macro | Role::Field => group.namespaces |= symbol.namespaces,
        }
        if symbol.role == Role::Generic && symbol.bars_bindings {
            group.namespaces |= TYPES | VALUES;
        }
        group
            .fields
            .extend(field_beside(tree.leaf(at)).filter(|_| symbol.role == Role::Local));
    }
    for &(one, other) in &names.conflicts {
        let group = |symbol: usize| index.get(&*names.symbols[symbol].name).copied();
        if let (Some(one), Some(other)) = (group(one), group(other)) {
            groups[one].conflicts.push(other);
            groups[other].conflicts.push(one);
        }
    }
    assign(&mut groups, &index, tree, &names);
    let renamed = |token: &Token| match index
        .get(&*token.text)
        .and_then(|&id| groups[id].name.as_deref())
    {
        Some(name) if token.marked => Token {
            text: name.into(),
            marked: false,
            ..token.clone()
        },
        _ => token.clone(),
    };
    tree.tokens.iter().map(renamed).collect()
}

/// The field of `field: name`, in a struct literal or pattern.
fn field_beside(leaf: Node<'_>) -> Option<&Token> {
    let value = leaf
        .ancestors()
        .find(|it| matches!(it.kind(), PATH_EXPR | IDENT_PAT))?;
    let is_field = matches!(value.parent().kind(), RECORD_EXPR_FIELD | RECORD_PAT_FIELD);
    value
        .parent()
        .name()
        .filter(|_| is_field)?
        .tokens()
        .first()
        .filter(|it| it.kind == IDENT)
}

fn assign(groups: &mut [Group], index: &FxHashMap<&str, usize>, tree: &Tree, names: &Names) {
    let [fixed_fields, fixed] = fixed_names(tree, names);
    let mut order: Vec<usize> = (0..groups.len()).collect();
    order.sort_by_key(|&id| {
        let group = &groups[id];
        (
            group.namespaces & FIELDS == 0,
            Reverse(group.fields.len()),
            Reverse(group.count),
        )
    });
    let mut holders: FxHashMap<String, Vec<usize>> = FxHashMap::default();
    let (mut supply, mut pool) = (short_names(), Vec::new());
    for id in order {
        let group = &groups[id];
        let hidden: FxHashSet<&str> = group
            .conflicts
            .iter()
            .filter_map(|&other| groups[other].name.as_deref())
            .collect();
        let is_free = |name: &String| {
            let is_fixed = fixed.contains(&**name)
                || names.pinned.contains(&**name)
                || group.namespaces & FIELDS != 0 && fixed_fields.contains(&**name);
            !(is_fixed
                || hidden.contains(&**name)
                || holders
                    .get(name)
                    .is_some_and(|all| all.iter().any(|&other| group.excludes(&groups[other]))))
        };
        // Each `x:` that goes must pay for the length of `x` in every other place.
        let beside = group.fields.iter().filter_map(|field| {
            let name = match index.get(&*field.text) {
                Some(&field) => groups[field].name.clone()?,
                None => field.text.to_string(),
            };
            let times = group
                .fields
                .iter()
                .filter(|other| other.text == field.text)
                .count();
            let gain = (times * (name.len() + 1)).checked_sub(group.count * (name.len() - 1))?;
            Some((gain, name)).filter(|(gain, name)| {
                *gain > 0 && is_free(name) && !names.foreign.contains(&**name)
            })
        });
        let prefix = if group.is_lifetime { "'" } else { "" };
        let name = beside.max().map(|(_, name)| name).or_else(|| {
            let mut at = 0;
            loop {
                pool.extend(supply.by_ref().take(usize::from(at == pool.len())));
                let name = [prefix, &pool[at]].concat();
                if is_free(&name) {
                    break Some(name);
                }
                at += 1;
            }
        });
        if let Some(name) = name.clone().filter(|_| !group.is_metavariable) {
            holders.entry(name).or_default().push(id);
        }
        groups[id].name = name;
    }
}
