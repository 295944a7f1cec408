//! Folds two pieces of code that differ in a few places into a loop or a function.

use crate::core::golfer::tree::{NodeId, Role, Tree, indented};
use crate::core::rule::{Move, Phase, Rule, RuleId};

pub const RULE: Rule = Rule {
    id: RuleId::bold("fold-similar"),
    phase: Phase::Simplify,
    summary: "Folds statements or expressions that differ in a few places into a loop, a comprehension or a lambda.",
    examples: &[(
        "print(len(input()) * 2 + 7)\nprint(len(input()) * 3 + 7)",
        "for a in 2,3:print(len(input())*a+7)",
    )],
    action: (),
};

const MOST_DIFFERENCES: usize = 3;
/// Folding never pays for less, in characters as the text is laid out.
const SHORTEST: usize = 12;

/// The places where two nodes differ, in groups that differ in the same way.
type Holes = Vec<Vec<(NodeId, NodeId)>>;

pub fn moves(tree: &Tree) -> Vec<Move> {
    let spare = tree.spare_names();
    let is_piece = |&id: &NodeId| {
        let node = &tree[id];
        (node.is_value() || node.role == Role::Statement) && node.range.len() >= SHORTEST
    };
    let pieces: Vec<NodeId> = tree.ids().filter(is_piece).collect();
    let mut moves = Vec::new();
    for (index, &first) in pieces.iter().enumerate() {
        let later = pieces[index + 1..]
            .iter()
            .filter(|it| !tree.subtree(first).contains(it));
        for &second in later.filter(|&&it| tree[it].label == tree[first].label) {
            let mut holes = Holes::new();
            if differ(tree, first, second, &mut holes).is_some()
                && !holes.is_empty()
                && spare.len() > holes.len()
            {
                let pair = Pair {
                    tree,
                    first,
                    second,
                    holes,
                    spare: &spare,
                };
                moves.extend(pair.folds().into_iter().map(|edits| Move {
                    rule: RULE.id,
                    edits,
                }));
            }
        }
    }
    moves
}

/// `None` if they differ in more than a few values.
fn differ(tree: &Tree, one: NodeId, other: NodeId, holes: &mut Holes) -> Option<()> {
    let (left, right) = (&tree[one], &tree[other]);
    if left.shape == right.shape {
        return Some(());
    }
    if left.label == right.label && left.children.len() == right.children.len() {
        let mut pairs = left.children.iter().zip(&right.children);
        return pairs.try_for_each(|(&one, &other)| differ(tree, one, other, holes));
    }
    let is_alike = |hole: &&mut Vec<(NodeId, NodeId)>| {
        (tree[hole[0].0].shape, tree[hole[0].1].shape) == (left.shape, right.shape)
    };
    match holes.iter_mut().find(is_alike) {
        Some(hole) => hole.push((one, other)),
        None => holes.push(vec![(one, other)]),
    }
    (left.is_expression() && right.is_expression() && holes.len() <= MOST_DIFFERENCES + 2)
        .then_some(())
}

struct Pair<'a> {
    tree: &'a Tree,
    first: NodeId,
    second: NodeId,
    holes: Holes,
    spare: &'a [String],
}

impl Pair<'_> {
    fn folds(mut self) -> Vec<Vec<(std::ops::Range<usize>, String)>> {
        let (tree, first, second) = (self.tree, self.first, self.second);
        let assigned = (tree[first].kind == "assignment")
            .then(|| [first, second].map(|it| tree[it].children[0]));
        // Each piece binds variables of its own, whose names do not matter.
        self.holes
            .retain(|hole| hole.iter().all(|&(it, _)| !tree[it].is_target));
        if !(1..=MOST_DIFFERENCES).contains(&self.holes.len()) {
            return Vec::new();
        }
        let names = self.spare[..self.holes.len()].join(",");
        let values = |side: fn(&(NodeId, NodeId)) -> NodeId| {
            let values: Vec<String> = self
                .holes
                .iter()
                .map(|hole| tree.operand(side(&hole[0])))
                .collect();
            format!("({})", values.join(","))
        };
        let (left, right) = (values(|it| it.0), values(|it| it.1));
        let head = format!("for {names} in({left},{right})");
        let siblings = &tree[tree[first].parent].children;
        let are_neighbours = siblings.windows(2).any(|pair| pair == [first, second]);
        let both = tree[first].range.start..tree[second].range.end;
        let body = self.with_holes(first);

        let mut folds = Vec::new();
        if tree[first].role == Role::Statement {
            let gone = (tree[second].range.clone(), "pass".to_owned());
            let here =
                |text: String| vec![tree.edit(tree[first].range.clone(), &text), gone.clone()];
            if tree[first].parent == tree[second].parent {
                folds.push(here(format!("{head}:\n {}", indented(&body, 1))));
            }
            if let Some([one, other]) = assigned.map(|both| both.map(|it| tree.text_of(it))) {
                let value = self.with_holes(tree[first].children[1]);
                folds.push(here(format!("{one},{other}=[({value}){head}]")));
            }
            return folds;
        }
        if are_neighbours {
            let texts = ["*[E]", "sum(E)", "any(E)", "all(E)"]
                .map(|it| it.replace('E', &format!("({body}){head}")));
            folds.extend(texts.map(|text| vec![(both.clone(), text)]));
        }
        let (name, lambda) = (
            &self.spare[self.holes.len()],
            format!("lambda {names}:({body})"),
        );
        let call = |id: NodeId, function: &str, arguments: &str| {
            (tree[id].range.clone(), format!("({function}{arguments})"))
        };
        let last = call(second, name, &right);
        folds.push(vec![
            call(first, &format!("({name}:={lambda})"), &left),
            last.clone(),
        ]);
        for statement in tree
            .ancestors(first)
            .filter(|&id| tree[id].role == Role::Statement)
        {
            let start = tree[statement].range.start;
            let definition = tree.edit(start..start, &format!("{name}={lambda}\n"));
            folds.push(vec![definition, call(first, name, &left), last.clone()]);
        }
        folds
    }

    /// A part of the first piece, with a variable wherever the second differs.
    fn with_holes(&self, id: NodeId) -> String {
        let (tree, range) = (self.tree, &self.tree[id].range);
        let named = self.holes.iter().zip(self.spare);
        let mut places: Vec<_> = named
            .flat_map(|(hole, name)| hole.iter().map(move |it| (it.0, name)))
            .collect();
        places.retain(|(place, _)| tree.subtree(id).contains(place));
        places.sort();
        let mut text = tree.text_of(id).to_owned();
        for (place, name) in places.into_iter().rev() {
            let place = &tree[place].range;
            text.replace_range(place.start - range.start..place.end - range.start, name);
        }
        text.replace(
            &format!("\n{}", " ".repeat(tree.indent_at(range.start))),
            "\n",
        )
    }
}
