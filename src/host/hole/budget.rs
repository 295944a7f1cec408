//! Budgets, and lowering them in `hole.toml` without disturbing the rest of the file.

use std::collections::BTreeMap;
use std::path::Path;

use super::rules::Rules;
use crate::core::source::{Lang, UTF8_BOM};
use crate::core::text::suggestion;

/// By language (`py`) or by a solution's file name.
#[derive(Clone, Debug, Default)]
pub struct Budgets(BTreeMap<String, usize>);

#[derive(Debug, PartialEq, Eq)]
pub struct Lowered {
    pub key: String,
    pub from: usize,
    pub to: usize,
}

impl Budgets {
    pub(super) fn add(
        &mut self,
        key: String,
        value: toml::Value,
        rules: &Rules,
    ) -> Result<(), String> {
        // TOML reads an unquoted `mine.py = 1` as a table `mine`.
        if let toml::Value::Table(table) = value {
            return table
                .into_iter()
                .try_for_each(|(rest, value)| self.add(format!("{key}.{rest}"), value, rules));
        }
        if rules.languages().all(|lang| lang != key) && rules.language_of(Path::new(&key)).is_none()
        {
            return Err(format!(
                "unknown key `{key}`, expected a language's extension or a solution's file name{}",
                nearest_language(&key, rules)
            ));
        }
        let bytes = value
            .as_integer()
            .and_then(|bytes| usize::try_from(bytes).ok());
        self.0
            .insert(key, bytes.ok_or("a budget is a whole number")?);
        Ok(())
    }

    /// The budget that a file has under its own name.
    pub fn own(&self, file_name: &str) -> Option<usize> {
        self.0.get(file_name).copied()
    }

    pub fn of(&self, file_name: &str, lang: Lang) -> Option<usize> {
        self.0.get(self.key_for(file_name, lang)).copied()
    }

    /// The solutions that have a budget of their own.
    pub fn file_names(&self) -> impl Iterator<Item = &str> {
        self.0
            .keys()
            .map(String::as_str)
            .filter(|key| key.contains('.'))
    }

    fn key_for<'a>(&self, file_name: &'a str, lang: Lang) -> &'a str {
        if self.0.contains_key(file_name) {
            file_name
        } else {
            lang.extension()
        }
    }

    /// Each budget that is above the largest solution under it, given as (name, language, bytes).
    pub fn slack(&self, solutions: &[(String, Lang, usize)]) -> Vec<Lowered> {
        let lowered = |(key, &from): (&String, &usize)| {
            let governed = solutions
                .iter()
                .filter(|(name, lang, _)| self.key_for(name, *lang) == key);
            let to = governed.map(|&(_, _, bytes)| bytes).max()?;
            (to < from).then(|| Lowered {
                key: key.clone(),
                from,
                to,
            })
        };
        self.0.iter().filter_map(lowered).collect()
    }
}

/// Advice for a word that was meant to be a language's extension.
pub(super) fn nearest_language(word: &str, rules: &Rules) -> String {
    let named = word.parse().map_or(word, |lang: Lang| lang.extension());
    suggestion(named, rules.languages())
}

/// The manifest with only the digits of these budgets changed. `None` if it is not UTF-8 TOML.
pub fn lower_in(manifest: &[u8], lowered: &[Lowered]) -> Option<Vec<u8>> {
    fn collect(
        prefix: &str,
        table: &dyn toml_edit::TableLike,
        spans: &mut Vec<(String, std::ops::Range<usize>)>,
    ) {
        for (key, item) in table.iter() {
            match item.as_table_like() {
                Some(inner) => collect(&format!("{prefix}{key}."), inner, spans),
                None => spans.extend(item.span().map(|span| (format!("{prefix}{key}"), span))),
            }
        }
    }
    let body = manifest.strip_prefix(UTF8_BOM).unwrap_or(manifest);
    let mut text = std::str::from_utf8(body).ok()?.to_owned();
    let mut spans = Vec::new();
    collect(
        "",
        toml_edit::Document::parse(&text)
            .ok()?
            .get("budget")?
            .as_table_like()?,
        &mut spans,
    );
    spans.sort_by_key(|(_, span)| std::cmp::Reverse(span.start));
    for (key, span) in spans {
        if let Some(budget) = lowered.iter().find(|budget| budget.key == key) {
            text.replace_range(span, &budget.to.to_string());
        }
    }
    Some([&manifest[..manifest.len() - body.len()], text.as_bytes()].concat())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::host::hole::manifest::Manifest;

    #[test]
    fn lowering_keeps_everything_else_and_never_raises() {
        let before = "\u{feff}# Par\r\n[budget]\r\npy = 1_000  # tight\r\nrs = 5\r\nmine.py = 70\r\n\"gone.py\" = 9\r\n";
        let budgets = Manifest::parse(&before[3..]).unwrap().budgets;
        assert_eq!(
            (
                budgets.of("mine.py", Lang::Py),
                budgets.of("a.py", Lang::Py)
            ),
            (Some(70), Some(1000))
        );
        let sizes = [
            ("a.py", Lang::Py, 40),
            ("b.py", Lang::Py, 50),
            ("mine.py", Lang::Py, 60),
            ("a.rs", Lang::Rs, 6),
        ];
        let slack = budgets.slack(&sizes.map(|(name, lang, bytes)| (name.to_owned(), lang, bytes)));
        let after = lower_in(before.as_bytes(), &slack).unwrap();
        assert_eq!(
            String::from_utf8(after).unwrap(),
            before.replace("1_000", "50").replace("70", "60")
        );
    }
}
