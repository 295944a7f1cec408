//! The part of Go's templates that code.golf writes its rules in: `if`, `range` and fields.

use std::sync::LazyLock;

use anyhow::{Context, Result, bail};
use regex::Regex;
use yaml_rust2::Yaml;
use yaml_rust2::yaml::Hash;

static ACTION: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?s)(?:\s*\{\{-\s|\{\{)(.*?)(?:\s-\}\}\s*|\}\})").expect("a valid pattern")
});
static WORD: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r#""[^"]*"|[()]|[^\s()]+"#).expect("a valid pattern"));

enum Node<'a> {
    Text(&'a str),
    Value(&'a str),
    If(&'a str, Vec<Node<'a>>, Vec<Node<'a>>),
    Range(&'a str, Vec<Node<'a>>),
}

pub fn fields<const N: usize>(fields: [(&str, Yaml); N]) -> Yaml {
    let named = fields.map(|(name, value)| (Yaml::String(name.to_owned()), value));
    Yaml::Hash(Hash::from_iter(named))
}

/// The values are escaped for HTML.
pub fn render(template: &str, dot: &Yaml) -> Result<String> {
    let mut html = String::new();
    write(&parse(&mut { template })?.0, dot, &mut html)?;
    Ok(html)
}

/// The nodes up to an `else`, an `end` or the end, and whether it was an `else`.
fn parse<'a>(rest: &mut &'a str) -> Result<(Vec<Node<'a>>, bool)> {
    let mut nodes = Vec::new();
    while let Some(found) = ACTION.captures(rest) {
        let (whole, action) = (
            found.get_match(),
            found.get(1).context("no action")?.as_str().trim(),
        );
        nodes.push(Node::Text(&rest[..whole.start()]));
        *rest = &rest[whole.end()..];
        nodes.push(match action.split_once(char::is_whitespace) {
            None if matches!(action, "else" | "end") => return Ok((nodes, action == "else")),
            Some(("if", test)) => match parse(rest)? {
                (then, true) => Node::If(test, then, parse(rest)?.0),
                (then, false) => Node::If(test, then, Vec::new()),
            },
            Some(("range", items)) => Node::Range(items, parse(rest)?.0),
            _ => Node::Value(action),
        });
    }
    nodes.push(Node::Text(std::mem::take(rest)));
    Ok((nodes, false))
}

fn write(nodes: &[Node], dot: &Yaml, html: &mut String) -> Result<()> {
    let value = |action: &str| call(&mut WORD.find_iter(action).map(|word| word.as_str()), dot);
    for node in nodes {
        match node {
            Node::Text(text) => html.push_str(text),
            Node::Value(action) => {
                let text = value(action)?
                    .into_string()
                    .with_context(|| format!("`{action}` is not text"))?;
                html.push_str(
                    &text
                        .replace('&', "&amp;")
                        .replace('<', "&lt;")
                        .replace('>', "&gt;"),
                );
            }
            Node::If(test, then, _) if value(test)? == Yaml::Boolean(true) => {
                write(then, dot, html)?
            }
            Node::If(_, _, otherwise) => write(otherwise, dot, html)?,
            Node::Range(items, body) => {
                for (key, value) in value(items)?.into_hash().unwrap_or_default() {
                    write(body, &fields([("Key", key), ("Value", value)]), html)?;
                }
            }
        }
    }
    Ok(())
}

/// The value of the words up to a closing bracket or the end.
fn call(words: &mut dyn Iterator<Item = &str>, dot: &Yaml) -> Result<Yaml> {
    let (mut function, mut values) = ("", Vec::new());
    while let Some(word) = words.next().filter(|word| *word != ")") {
        match word.as_bytes()[0] {
            b'(' => values.push(call(words, dot)?),
            b'.' => values.push(dot[&word[1..]].clone()),
            b'"' => values.push(Yaml::String(word.trim_matches('"').to_owned())),
            b'0'..=b'9' => values.push(Yaml::Integer(word.parse()?)),
            _ => function = word,
        }
    }
    Ok(match (function, &values[..]) {
        ("", [value]) => value.clone(),
        ("eq", [first, rest @ ..]) => Yaml::Boolean(rest.contains(first)),
        ("or", _) => Yaml::Boolean(values.contains(&Yaml::Boolean(true))),
        ("hasPrefix", [Yaml::String(text), Yaml::String(part)]) => {
            Yaml::Boolean(text.starts_with(part))
        }
        ("hasSuffix", [Yaml::String(text), Yaml::String(part)]) => {
            Yaml::Boolean(text.ends_with(part))
        }
        ("index", [list, Yaml::Integer(index)]) => list[*index as usize].clone(),
        _ => bail!("`{function}` is not known"),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn conditions_loops_and_trimming() {
        let data = yaml_rust2::YamlLoader::load_from_str(r#"{"b": ["<"], "a": ["2"]}"#)
            .unwrap()
            .remove(0);
        let dot = fields([("Name", Yaml::String("X (Long)".into())), ("DataMap", data)]);
        let template = "{{ if or (eq .Name \"X\") (hasSuffix .Name \"(Long)\") }}long {{- else }}short{{ end -}} :\
            {{ range .DataMap }}{{ if eq .Key \"a\" }},{{ end }}{{ .Key }}{{ index .Value 0 }}{{ end }}.";
        assert_eq!(render(template, &dot).unwrap(), "long:b&lt;,a2.");
        assert!(render("{{ printf .Name }}", &dot).is_err());
    }
}
