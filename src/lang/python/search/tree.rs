//! Python text as the golfer's tree.

use std::ops::Range;

use ruff_python_ast::visitor::source_order::{self as walk, SourceOrderVisitor, TraversalSignal};
use ruff_python_ast::{self as ast, AnyNodeRef as Any, Expr, ExprContext};
use ruff_text_size::Ranged;

use crate::core::golfer::Fragment;
use crate::core::golfer::tree::{Role, Tree};

pub fn tree(text: &str) -> Option<Tree> {
    let parsed = ruff_python_parser::parse_module(text).ok()?;
    let mut builder = Builder {
        tree: Tree::over(text),
        entered: Vec::new(),
    };
    builder.tree.enter("block", Role::Block, 0..text.len());
    walk::walk_body(&mut builder, parsed.suite());
    builder.tree.leave();
    Some(builder.tree)
}

/// An expression, statements, or clauses of a comprehension. `;` makes an expression a statement.
pub fn fragment(text: &str) -> Option<Fragment> {
    let (tree, roots) = match tree(text) {
        Some(tree) => {
            let roots = match &tree[0].children[..] {
                &[only] if tree[only].kind == "effect" && !text.ends_with(';') => {
                    &tree[only].children
                }
                statements => statements,
            };
            let roots = roots.to_vec();
            (tree, roots)
        }
        None => {
            let tree = tree(&format!("[0 for _ in _ {text}]"))?;
            let roots = tree[2].children[2..].to_vec();
            (tree, roots)
        }
    };
    // `A and B` also matches in the middle of a longer chain.
    let (roots, within) = match roots[..] {
        [only] if tree[only].kind == "logic" => {
            (tree[only].children.clone(), Some(tree[only].label))
        }
        _ => (roots, None),
    };
    Some(Fragment {
        tree,
        roots,
        within,
    })
}

struct Builder {
    tree: Tree,
    /// For each node that is being visited, whether it is one of ours.
    entered: Vec<bool>,
}

fn range_of(node: &impl Ranged) -> Range<usize> {
    node.range().into()
}

impl Builder {
    /// `range` with the brackets that only group it.
    fn grouped(&self, mut range: Range<usize>) -> Range<usize> {
        let text = &self.tree.text;
        let call = self.tree.current().filter(|it| it.kind == "arguments");
        let room = call.map_or(0..text.len(), |it| it.range.start + 1..it.range.end - 1);
        range = range.start.max(room.start)..range.end.min(room.end);
        while let Some(before) = text[room.start..range.start].trim_end().strip_suffix('(')
            && let Some(after) = text[range.end..room.end].trim_start().strip_prefix(')')
        {
            range = room.start + before.len()..room.end - after.len();
        }
        range
    }

    /// From the keyword before `start` to the end of `last`.
    fn clause(&self, keyword: &str, start: usize, last: &Expr) -> Range<usize> {
        let start = self.tree.text[..start].rfind(keyword).unwrap_or(start);
        start..self.grouped(range_of(last)).end
    }

    fn head(&mut self, target: &Expr, iter: &Expr) {
        let range = self.clause("for", target.start().into(), iter);
        self.tree.enter("head", Role::Head, range);
        self.visit_expr(target);
        self.visit_expr(iter);
        self.tree.leave();
    }

    fn classify(&self, node: Any) -> Option<(&'static str, Role)> {
        let parent = self.tree.current().map_or("", |it| it.kind);
        let expression = |kind| (kind, Role::Expression);
        Some(match node {
            Any::ExprName(_) => ("name", Role::Name),
            Any::Identifier(_)
                if ["def", "parameters", "default", "rest", "scope"].contains(&parent) =>
            {
                ("name", Role::Name)
            }
            Any::ExprNumberLiteral(_) => ("number", Role::Number),
            Any::ExprStringLiteral(_) | Any::ExprBytesLiteral(_) => ("string", Role::Text),
            Any::ExprBoolOp(_) => expression("logic"),
            Any::ExprBinOp(_) => expression("binary"),
            Any::ExprUnaryOp(_) => expression("unary"),
            Any::ExprCompare(_) => expression("comparison"),
            Any::ExprIf(_) => expression("choice"),
            Any::ExprCall(_) => expression("call"),
            Any::ExprNamed(_) => expression("walrus"),
            Any::ExprLambda(_) => expression("lambda"),
            Any::ExprAttribute(_) => expression("attribute"),
            Any::ExprSubscript(_) => expression("subscript"),
            Any::ExprSlice(_) => expression("slice"),
            Any::ExprStarred(_) => expression("starred"),
            Any::ExprTuple(_) => expression("tuple"),
            Any::ExprList(_) | Any::ExprSet(_) => expression("display"),
            Any::ExprListComp(_)
            | Any::ExprSetComp(_)
            | Any::ExprDictComp(_)
            | Any::ExprGenerator(_) => expression("comprehension"),
            Any::StmtFunctionDef(_) => ("def", Role::Statement),
            Any::StmtExpr(_) => ("effect", Role::Statement),
            Any::StmtIf(_) | Any::StmtWhile(_) => ("test", Role::Statement),
            Any::StmtAssign(_) | Any::StmtAugAssign(_) => ("assignment", Role::Statement),
            Any::StmtGlobal(_) | Any::StmtNonlocal(_) => ("scope", Role::Statement),
            Any::Arguments(_) => ("arguments", Role::Other),
            Any::Parameters(_) => ("parameters", Role::Other),
            Any::ParameterWithDefault(it) if it.default.is_some() => ("default", Role::Other),
            Any::Parameter(it) if it.start() < it.name.start() => ("rest", Role::Other),
            Any::ParameterWithDefault(_)
            | Any::Parameter(_)
            | Any::FString(_)
            | Any::StringLiteral(_)
            | Any::BytesLiteral(_) => return None,
            _ if node.is_expression() => expression("expression"),
            _ if node.is_statement() => ("statement", Role::Statement),
            _ => ("part", Role::Other),
        })
    }
}

impl<'a> SourceOrderVisitor<'a> for Builder {
    fn enter_node(&mut self, node: Any<'a>) -> TraversalSignal {
        let class = self.classify(node);
        self.entered.push(class.is_some());
        if let Some((kind, role)) = class {
            let range = match node.is_expression() {
                true => self.grouped(range_of(&node)),
                false => range_of(&node),
            };
            let ours = self.tree.enter(kind, role, range);
            ours.is_list = [
                "logic",
                "tuple",
                "display",
                "comprehension",
                "arguments",
                "parameters",
            ]
            .contains(&kind);
            ours.is_scope = ["def", "lambda", "comprehension"].contains(&kind);
            ours.takes_brackets = role == Role::Expression && !["slice", "starred"].contains(&kind);
            ours.is_target = match node {
                Any::ExprName(ast::ExprName { ctx, .. })
                | Any::ExprSubscript(ast::ExprSubscript { ctx, .. })
                | Any::ExprAttribute(ast::ExprAttribute { ctx, .. })
                | Any::ExprStarred(ast::ExprStarred { ctx, .. })
                | Any::ExprTuple(ast::ExprTuple { ctx, .. })
                | Any::ExprList(ast::ExprList { ctx, .. }) => *ctx != ExprContext::Load,
                _ => role == Role::Name,
            };
        }
        TraversalSignal::Traverse
    }

    fn leave_node(&mut self, _: Any<'a>) {
        if self.entered.pop() == Some(true) {
            self.tree.leave();
        }
    }

    fn visit_body(&mut self, body: &'a [ast::Stmt]) {
        if let [first, .., last] | [first @ last] = body {
            (self.tree).enter(
                "block",
                Role::Block,
                first.start().into()..last.end().into(),
            );
            walk::walk_body(self, body);
            self.tree.leave();
        }
    }

    fn visit_stmt(&mut self, stmt: &'a ast::Stmt) {
        let ast::Stmt::For(each) = stmt else {
            return walk::walk_stmt(self, stmt);
        };
        self.tree.enter("for", Role::Statement, range_of(stmt));
        self.head(&each.target, &each.iter);
        self.visit_body(&each.body);
        self.visit_body(&each.orelse);
        self.tree.leave();
    }

    fn visit_comprehension(&mut self, clause: &'a ast::Comprehension) {
        self.head(&clause.target, &clause.iter);
        for test in &clause.ifs {
            let range = self.clause("if", test.start().into(), test);
            self.tree.enter("filter", Role::Other, range);
            self.visit_expr(test);
            self.tree.leave();
        }
    }
}
