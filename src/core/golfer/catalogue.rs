//! A language's file of patterns. Each section is a rule:
//!
//! ```text
//! [rule-id] One sentence.
//! example: before => after
//! A if C else B => [B,A][C]
//! ```

use super::pattern::{Grammar, Pattern};
use super::tree::Tree;
use crate::core::rule::{Move, Phase, Rule, RuleId};

pub struct Catalogue {
    pub rules: Vec<Rule>,
    patterns: Vec<Pattern>,
}

impl Catalogue {
    /// Panics on a mistake, since the file is part of the program.
    pub fn parse(text: &'static str, grammar: Grammar) -> Self {
        let (mut rules, mut patterns) = (Vec::<Rule>::new(), Vec::new());
        let lines = text
            .lines()
            .filter(|it| !it.is_empty() && !it.starts_with('#'));
        for line in lines {
            let heading = line.strip_prefix('[').and_then(|it| it.split_once("] "));
            if let Some((id, summary)) = heading.filter(|_| !line.contains("=>")) {
                rules.push(Rule {
                    id: RuleId::bold(id),
                    phase: Phase::Simplify,
                    summary,
                    examples: &[],
                    action: (),
                });
                continue;
            }
            let rule = rules.last_mut().expect("a heading comes first");
            if let Some(example) = line.strip_prefix("example: ") {
                let example: &str = example.replace('¶', "\n").leak();
                let example = example.split_once(" => ").expect("before and after");
                rule.examples = vec![example].leak();
                continue;
            }
            let parsed = Pattern::parse(rule.id, line, grammar);
            patterns.extend(parsed.unwrap_or_else(|part| panic!("`{part}` in `{line}`")));
        }
        Self { rules, patterns }
    }

    pub fn moves(&self, tree: &Tree) -> Vec<Move> {
        let (spare_names, mut moves) = (tree.spare_names(), Vec::new());
        for pattern in &self.patterns {
            pattern.moves(tree, &spare_names, &mut moves);
        }
        moves
    }
}
