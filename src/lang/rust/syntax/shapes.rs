//! The parts of each kind of node.

use super::Kind::*;
use super::{Node, Token};

impl<'t> Node<'t> {
    /// The name that it declares, or the field or method that it names.
    pub fn name(self) -> Option<Self> {
        self.parts()
            .find(|node| matches!(node.kind(), NAME | NAME_REF))
    }

    pub fn is_named(self, name: &str) -> bool {
        self.name().is_some_and(|own| own.word() == name)
    }

    pub fn is_expr(self) -> bool {
        matches!(
            self.kind(),
            ARRAY_EXPR
                | AWAIT_EXPR
                | BIN_EXPR
                | BLOCK_EXPR
                | BREAK_EXPR
                | CALL_EXPR
                | CAST_EXPR
                | CLOSURE_EXPR
                | CONTINUE_EXPR
                | FIELD_EXPR
                | FOR_EXPR
                | IF_EXPR
                | INDEX_EXPR
                | LET_EXPR
                | LITERAL
                | LOOP_EXPR
                | MACRO_EXPR
                | MATCH_EXPR
                | METHOD_CALL_EXPR
                | PAREN_EXPR
                | PATH_EXPR
                | PREFIX_EXPR
                | RANGE_EXPR
                | RECORD_EXPR
                | REF_EXPR
                | RETURN_EXPR
                | TRY_EXPR
                | TUPLE_EXPR
                | UNDERSCORE_EXPR
                | WHILE_EXPR
        )
    }

    pub fn is_pattern(self) -> bool {
        matches!(
            self.kind(),
            IDENT_PAT
                | LITERAL_PAT
                | MACRO_PAT
                | OR_PAT
                | PAREN_PAT
                | PATH_PAT
                | RANGE_PAT
                | RECORD_PAT
                | REF_PAT
                | REST_PAT
                | SLICE_PAT
                | TUPLE_PAT
                | TUPLE_STRUCT_PAT
                | WILDCARD_PAT
        )
    }

    pub fn is_type(self) -> bool {
        matches!(
            self.kind(),
            ARRAY_TYPE
                | DYN_TRAIT_TYPE
                | FN_PTR_TYPE
                | FOR_TYPE
                | IMPL_TRAIT_TYPE
                | INFER_TYPE
                | MACRO_TYPE
                | NEVER_TYPE
                | PAREN_TYPE
                | PATH_TYPE
                | PTR_TYPE
                | REF_TYPE
                | SLICE_TYPE
                | TUPLE_TYPE
        )
    }

    pub fn is_item(self) -> bool {
        matches!(
            self.kind(),
            CONST
                | ENUM
                | EXTERN_BLOCK
                | EXTERN_CRATE
                | FN
                | IMPL
                | MACRO_RULES
                | MODULE
                | STATIC
                | STRUCT
                | TRAIT
                | TYPE_ALIAS
                | UNION
                | USE
        )
    }

    pub fn exprs(self) -> impl Iterator<Item = Self> + Clone {
        self.children().filter(|node| node.is_expr())
    }

    /// Its first expression: an operand, a receiver, a condition or an initial value.
    pub fn expr(self) -> Option<Self> {
        self.exprs().next()
    }

    pub fn pattern(self) -> Option<Self> {
        self.children().find(|node| node.is_pattern())
    }

    pub fn ty(self) -> Option<Self> {
        self.children().find(|node| node.is_type())
    }

    pub fn return_type(self) -> Option<Self> {
        self.child(RET_TYPE)?.ty()
    }

    /// The parameters of a function or closure, other than `self`.
    pub fn parameters(self) -> Vec<Self> {
        let all = self.child(PARAM_LIST).into_iter().flat_map(Node::children);
        all.filter(|node| node.kind() == PARAM).collect()
    }

    pub fn without_parentheses(self) -> Self {
        match self.of(PAREN_EXPR).and_then(Node::expr) {
            Some(inner) => inner.without_parentheses(),
            None => self,
        }
    }

    /// The list of arguments of a call, a method call or a standard macro.
    pub fn argument_list(self) -> Option<Self> {
        self.child(MACRO_CALL).unwrap_or(self).child(ARG_LIST)
    }

    pub fn arguments(self) -> Vec<Self> {
        self.argument_list()
            .into_iter()
            .flat_map(Node::exprs)
            .collect()
    }

    /// The standard macro that this expression calls, by its own name.
    pub fn std_macro(self) -> Option<&'static str> {
        let call = self.of(MACRO_EXPR)?.child(MACRO_CALL)?;
        call.child(ARG_LIST)?;
        self.tree.macros.get(call.child(PATH)?.word()).copied()
    }

    /// The receiver, if this calls the method of that name without arguments.
    pub fn receiver_of(self, method: &str) -> Option<Self> {
        self.of(METHOD_CALL_EXPR)
            .filter(|call| call.is_named(method) && call.arguments().is_empty())?
            .expr()
    }

    /// The statements of a block that has no label, keyword or attribute.
    pub fn plain_block(self) -> Option<Self> {
        let list = self.of(BLOCK_EXPR)?.child(STMT_LIST)?;
        (list.start() == self.start() && !list.has(ATTR)).then_some(list)
    }

    /// The expression of a plain block that holds nothing else.
    pub fn only_expr(self) -> Option<Self> {
        let list = self.plain_block()?;
        list.split()
            .map(|[only]| only)
            .filter(|only| only.is_expr() && !only.has(ATTR))
    }

    /// The operands of a binary operation.
    pub fn operands(self) -> Option<[Self; 2]> {
        self.of(BIN_EXPR)?.split()
    }

    pub fn is_assignment(self) -> bool {
        self.kind() == BIN_EXPR
            && matches!(
                self.operator(),
                EQ | PLUSEQ
                    | MINUSEQ
                    | STAREQ
                    | SLASHEQ
                    | PERCENTEQ
                    | AMPEQ
                    | PIPEEQ
                    | CARETEQ
                    | SHLEQ
                    | SHREQ
            )
    }

    /// The trait of an `impl` that has one.
    pub fn implemented_trait(self) -> Option<Self> {
        self.of(IMPL).filter(|node| node.has(FOR_KW))?.ty()
    }

    pub fn self_type(self) -> Option<Self> {
        self.children().filter(|node| node.is_type()).last()
    }

    /// The segments of a path, or of the path that this node holds.
    pub fn segments(self) -> Vec<Self> {
        let path = self.of(PATH).or_else(|| self.child(PATH));
        let paths = std::iter::successors(path, |path| path.child(PATH));
        let mut segments: Vec<_> = paths.filter_map(|path| path.child(PATH_SEGMENT)).collect();
        segments.reverse();
        segments
    }

    /// The name of an attribute.
    pub fn attribute_name(self) -> &'t str {
        let mut tokens = self
            .tokens()
            .iter()
            .skip_while(|token| token.kind != L_BRACK);
        tokens.nth(1).map_or("", Token::name)
    }

    pub fn attributes(self) -> impl Iterator<Item = Self> {
        self.children().filter(|node| node.kind() == ATTR)
    }
}
