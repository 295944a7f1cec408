//! Readable source with choice points, and the variants that it stands for.

mod parse;

use crate::core::source::SourceError;

/// The alternative taken at each choice, by the choice's index. One that is not reached is 0.
pub type Picks = Vec<usize>;

#[derive(Debug)]
pub struct Template {
    text: String,
    parts: Vec<Part>,
    choices: Vec<Choice>,
}

/// One decision: a lone choice point, or all the points of one name.
#[derive(Debug)]
pub struct Choice {
    pub name: Option<String>,
    /// Where it first appears.
    pub line: usize,
    pub alternatives: usize,
}

#[derive(Debug)]
enum Part {
    Text(std::ops::Range<usize>),
    Point {
        choice: usize,
        alternatives: Vec<Vec<Part>>,
    },
}

impl Template {
    pub fn parse(text: String) -> Result<Self, SourceError> {
        let (parts, choices) = parse::parse(&text)?;
        Ok(Self {
            text,
            parts,
            choices,
        })
    }

    pub fn choices(&self) -> &[Choice] {
        &self.choices
    }

    /// The first alternative everywhere.
    pub fn first(&self) -> Picks {
        vec![0; self.choices.len()]
    }

    pub fn render(&self, picks: &[usize]) -> String {
        self.pieces(picks)
            .into_iter()
            .map(|piece| &self.text[piece])
            .collect()
    }

    /// The choices that `picks` comes to, in order. Others lie in alternatives not taken.
    pub fn reached(&self, picks: &[usize]) -> Vec<usize> {
        let mut reached = Vec::new();
        visit(&self.parts, picks, &mut |part| match part {
            Part::Point { choice, .. } if !reached.contains(choice) => reached.push(*choice),
            _ => {}
        });
        reached
    }

    /// The same variant with 0 for each choice that is not reached.
    pub fn normalised(&self, picks: &[usize]) -> Picks {
        let mut normal = self.first();
        for choice in self.reached(picks) {
            normal[choice] = picks[choice];
        }
        normal
    }

    /// Every variant, once.
    pub fn variants(&self) -> impl Iterator<Item = Picks> {
        std::iter::successors(Some(self.first()), |picks| {
            let mut next = picks.clone();
            for choice in self.reached(picks).into_iter().rev() {
                next[choice] = (next[choice] + 1) % self.choices[choice].alternatives;
                if next[choice] > 0 {
                    return Some(next);
                }
            }
            None
        })
    }

    /// The text taken at the first point of `choice`, with nested choices made.
    pub fn taken(&self, picks: &[usize], choice: usize) -> String {
        let mut first_point = None;
        visit(&self.parts, picks, &mut |part| match part {
            Part::Point {
                choice: here,
                alternatives,
            } if *here == choice => _ = first_point.get_or_insert(&alternatives[picks[choice]]),
            _ => {}
        });
        first_point
            .into_iter()
            .flat_map(|parts| pieces(parts, picks))
            .map(|piece| &self.text[piece])
            .collect()
    }

    /// Moves an error in a rendered variant to its place in the template.
    pub fn locate(&self, picks: &[usize], error: SourceError) -> SourceError {
        let rendered = self.render(picks);
        let line_start: usize = rendered
            .split_inclusive('\n')
            .take(error.line.saturating_sub(1))
            .map(str::len)
            .sum();
        let in_line: usize = rendered[line_start..]
            .chars()
            .take(error.column.saturating_sub(1))
            .map(char::len_utf8)
            .sum();
        let mut offset = line_start + in_line;
        for piece in self.pieces(picks) {
            if offset < piece.len() {
                return SourceError::at(self.text.as_bytes(), piece.start + offset, error.message);
            }
            offset -= piece.len();
        }
        SourceError::at(
            self.text.as_bytes(),
            self.text.trim_end().len(),
            error.message,
        )
    }

    fn pieces(&self, picks: &[usize]) -> Vec<std::ops::Range<usize>> {
        pieces(&self.parts, picks)
    }
}

fn pieces(parts: &[Part], picks: &[usize]) -> Vec<std::ops::Range<usize>> {
    let mut pieces = Vec::new();
    visit(parts, picks, &mut |part| {
        if let Part::Text(range) = part {
            pieces.push(range.clone());
        }
    });
    pieces
}

fn visit<'a>(parts: &'a [Part], picks: &[usize], see: &mut impl FnMut(&'a Part)) {
    for part in parts {
        see(part);
        if let Part::Point {
            choice,
            alternatives,
        } = part
        {
            visit(&alternatives[picks[*choice]], picks, see);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn variants(text: &str) -> Vec<String> {
        let template = Template::parse(text.to_owned()).unwrap();
        template
            .variants()
            .map(|picks| template.render(&picks))
            .collect()
    }

    fn error(text: &str) -> String {
        Template::parse(text.to_owned()).unwrap_err().to_string()
    }

    #[test]
    fn ordinary_code_has_no_choices() {
        for text in [
            "f'{a}@{b} {{x}} {:@>5}' #@title",
            "{% x %} {# y #} /// {@link z} a@|b @}",
            "//@ run-pass\n",
            "",
        ] {
            assert_eq!(variants(text), [text]);
        }
    }

    #[test]
    fn inline_choices_are_trimmed_and_may_be_empty() {
        assert_eq!(variants("a{@ b @|  c d @| @}e"), ["abe", "ac de", "ae"]);
        assert_eq!(variants("{{@ @}@ x"), ["{@ x"]);
    }

    #[test]
    fn block_choices_keep_whole_lines() {
        assert_eq!(
            variants("a\n  #@ choose\n  b\n  #@ or\n  c\n  d\n  #@ end\ne"),
            ["a\n  b\ne", "a\n  c\n  d\ne"]
        );
        assert_eq!(
            variants("//@choose\nb\n//@ OR\n//@ end // why"),
            ["b\n", ""]
        );
    }

    #[test]
    fn nested_choices_count_only_where_they_are_reached() {
        assert_eq!(
            variants("{@ a @| b{@ 1 @| 2 @} @}{@ x @| y @}"),
            ["ax", "ay", "b1x", "b1y", "b2x", "b2y"]
        );
    }

    #[test]
    fn a_name_links_choices() {
        assert_eq!(
            variants("{@n: a @| b @}\n#@ choose n\n1\n#@ or\n2\n#@ end"),
            ["a\n1\n", "b\n2\n"]
        );
        assert_eq!(
            variants("{@ {@n: a @| b @} @| c @}{@n: 1 @| 2 @}"),
            ["a1", "b2", "c1", "c2"]
        );
    }

    #[test]
    fn errors_name_their_line() {
        assert_eq!(
            error("a\nb {@ c"),
            "2:3: this choice is never closed with `@}`"
        );
        assert_eq!(
            error("#@ choose\n"),
            "1:1: this choice is never closed with `end`"
        );
        assert_eq!(error("\n #@ or"), "2:2: `or` has no `choose` before it");
        assert_eq!(
            error("#@ choose\n{@ a\n#@ end"),
            "2:1: this choice is never closed with `@}`"
        );
        assert_eq!(
            error("#@ choose\n#@ ed\n"),
            "2:1: expected `choose`, `or` or `end`; did you mean `end`?"
        );
        assert_eq!(
            error("#@ choose a b\n"),
            "1:1: unexpected `b`; start a remark with `#` or `//`"
        );
        assert_eq!(
            error("{@n: a @| b @}\n{@n: c @}"),
            "2:1: `n` has 1 alternative here, but 2 on line 1"
        );
        assert_eq!(
            error(&"{@ ".repeat(100)),
            "1:193: choices nest more than 64 deep"
        );
    }

    #[test]
    fn an_error_in_a_variant_is_moved_to_the_template() {
        let template =
            Template::parse("#@ choose\na\n#@ or\nb{@ c @| é! @}\n#@ end\n".to_owned()).unwrap();
        let located = template.locate(
            &[1, 1],
            SourceError {
                line: 1,
                column: 3,
                message: "bad".into(),
            },
        );
        assert_eq!(located.to_string(), "4:11: bad");
    }
}
