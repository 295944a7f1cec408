//! The edits that rules propose, and what they may look at.

use std::cell::OnceCell;
use std::ops::Range;

use super::analysis::Program;
use super::analysis::effects::Summaries;
use super::analysis::facts::Facts;
use super::analysis::types::Bindings;
use super::names::Names;
use super::syntax::precedence::{self, Precedence};
use super::syntax::{Kind, Node, Token, Tree, literal, print, token};

pub struct Context<'t> {
    pub tree: &'t Tree,
    pub program: &'t Program,
    /// The types of bindings, as the compiler last gave them.
    pub bindings: &'t Bindings,
    /// The compiler has seen this very tree, so no edit has yet loosened what infers its types.
    pub is_screened: bool,
    pub summaries: Summaries,
    pub facts: Facts,
    names: OnceCell<Names>,
}

impl<'t> Context<'t> {
    pub fn new(
        tree: &'t Tree,
        program: &'t Program,
        bindings: &'t Bindings,
        is_screened: bool,
    ) -> Self {
        Self {
            tree,
            program,
            bindings,
            is_screened,
            summaries: Summaries::default(),
            facts: Facts::default(),
            names: OnceCell::new(),
        }
    }

    pub fn names(&self) -> &Names {
        self.names.get_or_init(|| Names::of(self.tree))
    }

    /// A marked name that nothing else has, for something that an edit of `node` introduces.
    pub fn fresh_name(&self, stem: &str, node: Node) -> Token {
        let origin = node.tokens().first().map_or(0, |token| token.origin);
        let text = format!("{stem}{}0_{origin}_{}", token::MARK, node.id);
        Token {
            marked: true,
            ..Token::new(Kind::IDENT, &text)
        }
    }

    pub fn size(&self, tokens: &[Token]) -> usize {
        print::size(tokens, self.tree.edition)
    }

    pub fn slice(&self, range: Range<usize>) -> &'t [Token] {
        &self.tree.tokens[range]
    }
}

pub type Code = Vec<Token>;

/// Something that `code!` can splice in.
pub trait Part {
    fn append_to(&self, code: &mut Code);
}

impl Part for str {
    fn append_to(&self, code: &mut Code) {
        code.extend(token::snippet(self));
    }
}

impl Part for Node<'_> {
    fn append_to(&self, code: &mut Code) {
        code.extend_from_slice(self.tokens());
    }
}

impl Part for Token {
    fn append_to(&self, code: &mut Code) {
        code.push(self.clone());
    }
}

impl Part for [Token] {
    fn append_to(&self, code: &mut Code) {
        code.extend_from_slice(self);
    }
}

/// Tokens from snippets of text, nodes and other tokens: `code![left, "<1"]`.
macro_rules! code {
    () => {
        $crate::lang::rust::edit::Code::new()
    };
    ($($part:expr),+ $(,)?) => {{
        use $crate::lang::rust::edit::Part as _;
        let mut code = $crate::lang::rust::edit::Code::new();
        $($part.append_to(&mut code);)*
        code
    }};
}
pub(crate) use code;

pub fn joined(parts: impl IntoIterator<Item = Code>, separator: &str) -> Code {
    parts
        .into_iter()
        .collect::<Vec<_>>()
        .join(&token::snippet(separator)[..])
}

pub fn wrapped(code: Code, needs_parentheses: bool) -> Code {
    if needs_parentheses {
        code!["(", code, ")"]
    } else {
        code
    }
}

/// `expr` as it can stand in the place of `slot`.
pub fn placed(expr: Node, slot: Node) -> Code {
    wrapped(code![expr], !precedence::fits(expr, slot))
}

/// `expr` as an operand that must bind at least so tightly, wherever that operation stands.
pub fn operand(expr: Node, least: Precedence) -> Code {
    let expr = expr.without_parentheses();
    let is_risky = precedence::is_block_like(expr)
        || precedence::starts_with_block(expr)
        || precedence::exposes_struct(expr);
    wrapped(code![expr], Precedence::of(expr) < least || is_risky)
}

#[derive(Default)]
pub struct Edit {
    /// Ranges of tokens, and what each becomes.
    pub changes: Vec<(Range<usize>, Code)>,
    /// What no other edit of the same round may touch.
    pub claims: Vec<Range<usize>>,
    /// Where an error that it causes would point, besides its claims.
    pub zones: Vec<Range<usize>>,
    /// An error that it causes far from itself has a word from each of these lists.
    pub hints: Vec<String>,
    /// The bindings whose types it changes on purpose.
    pub retypes: Vec<String>,
    /// It opens the way for other edits, and is made even if it saves nothing itself.
    pub is_forced: bool,
    /// The part of its gain that a later rewrite would have made anyway.
    pub overestimate: usize,
}

impl Edit {
    pub fn replace(node: Node, code: Code) -> Self {
        Self::splice(node.range(), code)
    }

    /// Puts in the place of `slot` an expression that binds so tightly.
    pub fn expression(slot: Node, binds: Precedence, code: Code) -> Self {
        let slot = slot
            .ancestors()
            .take_while(|it| it.kind() == Kind::PAREN_EXPR)
            .last()
            .unwrap_or(slot);
        let opens_generics = code.iter().any(|token| token.kind == Kind::AS_KW)
            && slot.is_before(&[Kind::L_ANGLE, Kind::SHL]);
        Self::replace(slot, wrapped(code, !binds.suits(slot) || opens_generics))
    }

    pub fn remove(node: Node) -> Self {
        Self::delete(node.range())
    }

    pub fn delete(range: Range<usize>) -> Self {
        Self::splice(range, Code::new())
    }

    pub fn splice(range: Range<usize>, code: Code) -> Self {
        Self::default().and_splice(range, code)
    }

    /// Removes a member of a list together with a comma.
    pub fn remove_listed(node: Node) -> Self {
        let range = node.range();
        if node.is_before(&[Kind::COMMA]) {
            Self::delete(range.start..range.end + 1)
        } else {
            Self::delete(range)
        }
    }

    pub fn and_splice(mut self, range: Range<usize>, code: Code) -> Self {
        self.claims.push(range.clone());
        self.changes.push((range, code));
        self
    }

    pub fn and_replace(self, node: Node, code: Code) -> Self {
        self.and_splice(node.range(), code)
    }

    pub fn and_remove(self, node: Node) -> Self {
        self.and_replace(node, Code::new())
    }

    pub fn and_insert(self, at: usize, code: Code) -> Self {
        self.and_splice(at..at, code)
    }

    pub fn claiming(mut self, range: Range<usize>) -> Self {
        self.claims.push(range);
        self
    }

    pub fn blamed_for(mut self, node: Node) -> Self {
        self.zones.push(node.range());
        self
    }

    pub fn hinted(mut self, word: &str) -> Self {
        self.hints.push(word.to_owned());
        self
    }

    pub fn blamed_for_all(self, nodes: &[Node]) -> Self {
        nodes.iter().copied().fold(self, Self::blamed_for)
    }

    /// Lets the bindings that `node` makes change their types.
    pub fn retyping(mut self, node: Node) -> Self {
        let names = node.find(Kind::IDENT_PAT).filter_map(Node::name);
        self.retypes
            .extend(names.map(|name| name.word().to_owned()));
        self
    }

    pub fn forced(self) -> Self {
        self.forced_if(true)
    }

    pub fn forced_if(mut self, is_forced: bool) -> Self {
        self.is_forced = is_forced;
        self
    }

    /// One of its changes lies inside another, as when a call is among its own arguments.
    pub fn overlaps_itself(&self) -> bool {
        let mut ranges: Vec<&Range<usize>> = self.changes.iter().map(|(range, _)| range).collect();
        ranges.sort_by_key(|range| (range.start, range.end));
        ranges.windows(2).any(|pair| pair[0].end > pair[1].start)
    }

    pub fn drops_number_type(&self, tree: &Tree) -> bool {
        let says_type = |token: &&Token| match token.kind {
            Kind::INT_NUMBER | Kind::FLOAT_NUMBER => !literal::split_suffix(token).1.is_empty(),
            _ => literal::is_number_type(&token.text),
        };
        let old = self
            .changes
            .iter()
            .flat_map(|(range, _)| &tree.tokens[range.clone()]);
        let new = self.changes.iter().flat_map(|(_, code)| code);
        new.filter(says_type).count() < old.filter(says_type).count()
    }

    pub fn changes_anything(&self, tree: &Tree) -> bool {
        let is_same = |(range, code): &(Range<usize>, Code)| {
            let old = tree.tokens[range.clone()].iter().map(|it| &it.text);
            old.eq(code.iter().map(|it| &it.text))
        };
        !self.changes.iter().all(is_same)
    }

    /// The bytes that it saves.
    pub fn gain(&self, tree: &Tree) -> isize {
        let size = |tokens: &[Token]| print::size(tokens, tree.edition) as isize;
        let tokens = &tree.tokens;
        let gains = self.changes.iter().map(|(range, code)| {
            let around = range.start.saturating_sub(2)..tokens.len().min(range.end + 2);
            let after = [
                &tokens[around.start..range.start],
                code,
                &tokens[range.end..around.end],
            ];
            size(&tokens[around]) - size(&after.concat())
        });
        gains.sum()
    }
}

/// The tokens with all the changes made. They must not overlap.
pub fn apply(tokens: &[Token], mut changes: Vec<(Range<usize>, Code)>) -> Vec<Token> {
    changes.sort_by_key(|(range, _)| (range.start, range.end));
    let mut edited = Vec::with_capacity(tokens.len());
    let mut at = 0;
    for (range, code) in changes {
        edited.extend_from_slice(&tokens[at.min(range.start)..range.start]);
        let origin = tokens
            .get(range.start)
            .or(tokens.last())
            .map_or(0, |token| token.origin);
        edited.extend(code.into_iter().map(|token| match token.origin {
            u32::MAX => Token { origin, ..token },
            _ => token,
        }));
        at = at.max(range.end);
    }
    edited.extend_from_slice(&tokens[at..]);
    edited
}
