//! Makes one file of a crate and the crates that it uses.

use super::Edition;
use super::syntax::Kind::*;

/// The names of the items in `source`, at any depth. `None` if it does not parse.
pub fn item_names(source: &[u8], edition: Edition) -> Option<Vec<String>> {
    let tree = super::parse(source, edition).ok()?;
    let items = tree.root().descendants().filter(|it| it.is_item());
    let names = items.filter_map(|item| item.child(NAME));
    Some(names.map(|name| name.word().to_owned()).collect())
}
