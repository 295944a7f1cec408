//! The types of expressions, as far as the compiler's list of bindings and the syntax tell them.

use super::types::{Scope, Type};
use crate::lang::rust::edit::Context;
use crate::lang::rust::syntax::Kind::*;
use crate::lang::rust::syntax::Node;
use crate::lang::rust::syntax::literal;
use crate::lang::rust::syntax::precedence::Precedence;
use crate::lang::rust::syntax::token::{MARK, listed};

const MAX_DEPTH: usize = 12;

/// The standard types that hold only what their parameters say.
pub(super) const PLAIN_TYPES: &str = "str String Vec Option Result Box HashMap HashSet BTreeMap \
    BTreeSet VecDeque BinaryHeap Ordering Range RangeInclusive Reverse Rc ParseIntError";

/// Methods of numbers that give a number of the same type.
const CLOSED_METHODS: &str = "abs pow powi powf sqrt min max clamp signum floor ceil round rem_euclid \
    wrapping_add wrapping_sub wrapping_mul saturating_add saturating_sub saturating_mul sin cos ln exp";

impl<'t> Context<'t> {
    /// The type that an expression has wherever it stands.
    pub fn type_of(&self, expr: Node<'t>) -> Option<Type> {
        self.infer(expr, MAX_DEPTH)
    }

    pub fn type_is(&self, expr: Node<'t>, test: impl Fn(&Type) -> bool) -> bool {
        self.type_of(expr).is_some_and(|ty| test(&ty))
    }

    pub fn binding_type(&self, pattern: Node<'t>) -> Option<Type> {
        self.infer_binding(pattern, MAX_DEPTH)
    }

    fn infer_binding(&self, pattern: Node<'t>, depth: usize) -> Option<Type> {
        if let Some(known) = self.bindings.get(pattern.name()?.word()) {
            return Some(known.clone());
        }
        let owner = pattern.parent();
        match (owner.kind(), owner.ty()) {
            _ if pattern.has(REF_KW) => None,
            (LET_STMT | PARAM, Some(ty)) => self.declared(ty),
            (LET_STMT, None) => self.infer(owner.expr()?, depth),
            (FOR_EXPR, _) => owner
                .expr()?
                .of(RANGE_EXPR)?
                .exprs()
                .find_map(|end| self.infer(end, depth)),
            _ => None,
        }
    }

    /// A type by the names that it is written with, whatever they stand for.
    pub fn written(&self, ty: Node) -> Type {
        let (own, closures) = (&self.program.own_types, &Default::default());
        Type::read(ty.tokens(), Scope { own, closures })
    }

    /// A type as it is written, unless something in it stands for another type.
    pub fn declared(&self, ty: Node<'t>) -> Option<Type> {
        let is_stand_in = |path: Node| {
            path.word() == "Self"
                || path.segments().len() > 1 && !self.names().is_foreign(path)
                || self
                    .names()
                    .definition(path)
                    .is_some_and(|it| matches!(it.kind(), TYPE_PARAM | TYPE_ALIAS | USE_TREE))
        };
        (!ty.holds(&[INFER_TYPE, IMPL_TRAIT_TYPE, MACRO_TYPE])
            && !ty.find(PATH_TYPE).any(is_stand_in))
        .then(|| self.written(ty))
    }

    fn infer(&self, expr: Node<'t>, depth: usize) -> Option<Type> {
        let depth = depth.checked_sub(1)?;
        let infer = |inner: Node<'t>| self.infer(inner, depth);
        let primitive = |inner: Node<'t>| {
            infer(inner)
                .map(|ty| ty.peeled().clone())
                .filter(Type::is_primitive)
        };
        let named = |name: &str| Some(Type::std(name));
        match expr.kind() {
            LITERAL => match expr.operator() {
                STRING => Some(Type::std("str").shared()),
                CHAR => named("char"),
                BYTE => named("u8"),
                TRUE_KW | FALSE_KW => named("bool"),
                _ => named(literal::split_suffix(literal::number(expr)?).1).filter(Type::is_number),
            },
            PAREN_EXPR => infer(expr.expr()?),
            BLOCK_EXPR => infer(expr.plain_block()?.expr()?),
            CAST_EXPR => self.declared(expr.ty()?),
            ARRAY_EXPR if !expr.has(SEMICOLON) => {
                let first = expr.expr()?.of(LITERAL).and_then(infer)?;
                Some(Type::Array(first.into(), expr.exprs().count().to_string()))
            }
            PATH_EXPR if expr.text() == "self" => self.receiver_type(expr),
            PATH_EXPR => {
                let definition = self.names().definition(expr)?;
                match definition.kind() {
                    IDENT_PAT => self.infer_binding(definition, depth),
                    CONST | STATIC => self.declared(definition.ty()?),
                    _ => None,
                }
            }
            REF_EXPR if !expr.has(RAW_KW) => Some(borrowed(infer(expr.expr()?)?, expr)),
            PREFIX_EXPR if expr.operator() == STAR => infer(expr.expr()?)?.target().cloned(),
            PREFIX_EXPR => primitive(expr.expr()?),
            BIN_EXPR => {
                let [left, right] = expr.operands()?;
                match Precedence::of(expr) {
                    Precedence::Assign => None,
                    Precedence::Or | Precedence::And | Precedence::Compare => named("bool"),
                    _ if self.program.overloads_operators => {
                        let is_builtin = primitive(right).is_some() || self.is_constant(right);
                        primitive(left).filter(|_| is_builtin)
                    }
                    Precedence::Shift => primitive(left),
                    // A `u32` times a `Duration` is a `Duration`.
                    Precedence::Product if self.program.mentions("Duration Instant SystemTime") => {
                        let is_number = primitive(right).is_some() || self.is_constant(right);
                        primitive(left)
                            .filter(|ty| !ty.is("u32") || is_number)
                            .or_else(|| primitive(right).filter(|_| self.is_constant(left)))
                    }
                    _ => primitive(left)
                        .or_else(|| primitive(right).filter(|_| self.is_constant(left))),
                }
            }
            INDEX_EXPR => {
                let [base, index] = expr.split()?;
                let is_position = index.kind() != RANGE_EXPR
                    && (self.is_constant(index) || infer(index).is_some_and(|ty| ty.is("usize")));
                infer(base)?.element().filter(|_| is_position).cloned()
            }
            FIELD_EXPR => match expr.name()?.word().parse() {
                Ok(position) => self.member_type(infer(expr.expr()?)?.peeled(), position),
                Err(_) => self.field_type(expr),
            },
            CALL_EXPR => self.declared(self.callee(expr)?.return_type()?),
            METHOD_CALL_EXPR => {
                let name = expr.name()?.word();
                match self.methods_named(name)[..] {
                    [] if self.program.uses_other_code || self.may_hide_method(name) => None,
                    [] if listed("trim trim_start trim_end", name) => {
                        Some(Type::std("str").shared())
                    }
                    [] if name == "unwrap" => {
                        let parsed = expr.expr().filter(|it| it.is_named("parse"))?;
                        let ty = parsed.child(GENERIC_ARG_LIST)?.child(TYPE_ARG)?.ty()?;
                        self.declared(ty)
                            .filter(|_| self.methods_named("parse").is_empty())
                    }
                    [] if listed("len count capacity", name) => named("usize"),
                    [] if listed(
                        "is_empty contains contains_key is_some is_none any all",
                        name,
                    ) =>
                    {
                        named("bool")
                    }
                    [] if name == "to_string" => named("String"),
                    [] if listed("count_ones count_zeros leading_zeros trailing_zeros", name) => {
                        named("u32")
                    }
                    [] if listed("repeat to_lowercase to_uppercase replace", name) => {
                        named("String")
                            .filter(|_| expr.expr().and_then(infer).is_some_and(|it| it.is_text()))
                    }
                    [] if listed(CLOSED_METHODS, name) => primitive(expr.expr()?),
                    [only] if name.contains(MARK) => self.declared(only.return_type()?),
                    _ => None,
                }
            }
            MACRO_EXPR if expr.std_macro() == Some("format") => named("String"),
            _ => None,
        }
    }

    fn receiver_type(&self, path: Node<'t>) -> Option<Type> {
        let method = path.enclosing(FN)?;
        let receiver = method
            .child(PARAM_LIST)?
            .child(SELF_PARAM)
            .filter(|it| !it.has(COLON))?;
        let ty = self.declared(method.parent().parent().of(IMPL)?.self_type()?)?;
        Some(if receiver.has(AMP) {
            borrowed(ty, receiver)
        } else {
            ty
        })
    }

    /// The type at a position of a tuple, or of a tuple struct of ours.
    fn member_type(&self, ty: &Type, position: usize) -> Option<Type> {
        let name = match ty {
            Type::Tuple(members) => return members.get(position).cloned(),
            Type::Own(name, _) if name.contains(MARK) => name,
            _ => return None,
        };
        let owner = self.struct_named(name)?;
        self.declared(
            owner
                .child(TUPLE_FIELD_LIST)?
                .children()
                .nth(position)?
                .ty()?,
        )
    }

    fn field_type(&self, access: Node<'t>) -> Option<Type> {
        let symbol = self.names().symbol(access).filter(|symbol| {
            symbol.name.contains(MARK)
                || !self.program.uses_other_code
                    && !self.has_hidden_impls()
                    && !listed("start end status", &symbol.name)
        })?;
        let find = || {
            let names = symbol.tokens.iter().map(|&at| self.tree.leaf(at));
            let fields = names.filter_map(|name| name.parent().parent().of(RECORD_FIELD));
            let mut types = fields.map(|field| self.declared(field.ty()?));
            let first = types.next()?;
            types.all(|ty| ty == first).then_some(first)?
        };
        let mut known = self.facts.field_types.borrow_mut();
        known.entry(symbol.definition).or_insert_with(find).clone()
    }

    /// The name of the type whose fields and methods a value has.
    pub fn owner_name(&self, value: Node<'t>) -> Option<String> {
        if value.text() == "self" {
            return Some(
                value
                    .enclosing(IMPL)?
                    .self_type()?
                    .of(PATH_TYPE)?
                    .segments()
                    .pop()?
                    .word()
                    .to_owned(),
            );
        }
        let ty = self.type_of(value)?;
        let Type::Own(name, _) = ty.peeled() else {
            return None;
        };
        self.struct_named(name).map(|_| name.to_owned())
    }

    /// The free function of ours that a call calls.
    pub fn callee(&self, call: Node<'t>) -> Option<Node<'t>> {
        let function = self
            .names()
            .definition(call.of(CALL_EXPR)?.expr()?.of(PATH_EXPR)?)?;
        function
            .of(FN)
            .filter(|it| !self.may_be_made_by_macro(it.name().map_or("", Node::word)))
    }

    /// Numbers and arithmetic on them, which the compiler works out and checks.
    pub fn is_constant(&self, expr: Node) -> bool {
        match expr.kind() {
            LITERAL => literal::number(expr).is_some(),
            _ if self.program.silences_checks => false,
            PAREN_EXPR | PREFIX_EXPR | BIN_EXPR => {
                expr.exprs().all(|inner| self.is_constant(inner))
            }
            _ => false,
        }
    }

    /// Data that runs no code of ours when used, and that nothing can change through.
    pub fn is_plain_data(&self, ty: &Type) -> bool {
        is_made_of(ty, PLAIN_TYPES, &|name| self.is_plain_struct(name))
    }

    pub fn is_never_negative(&self, expr: Node<'t>) -> bool {
        let expr = expr.without_parentheses();
        if literal::integer(expr).is_some() || self.type_is(expr, Type::is_unsigned) {
            return true;
        }
        if let Some([left, right]) = expr
            .operands()
            .filter(|_| !self.program.overloads_operators)
        {
            return match expr.operator() {
                PERCENT | SHR => self.is_never_negative(left),
                SLASH => self.is_never_negative(left) && self.is_never_negative(right),
                AMP => literal::integer(right).is_some() || self.is_never_negative(left),
                _ => false,
            };
        }
        let counter = expr
            .of(PATH_EXPR)
            .and_then(|path| self.names().definition(path));
        let range = counter
            .filter(|it| !it.has(MUT_KW))
            .and_then(|it| it.parent().of(FOR_EXPR)?.expr()?.of(RANGE_EXPR));
        range
            .and_then(Node::expr)
            .is_some_and(|start| literal::integer(start).is_some())
    }

    /// A call of `std`'s that writes to a stream, and gives `Ok(())` or an error.
    pub fn is_output(&self, call: Node<'t>) -> bool {
        let method = match call.std_macro() {
            Some("write" | "writeln") => Some("write_fmt"),
            _ => call
                .of(METHOD_CALL_EXPR)
                .and_then(Node::name)
                .map(Node::word),
        };
        !self.program.uses_other_code
            && !self.has_hidden_impls()
            && method.is_some_and(|name| {
                listed("write_fmt write_str write_all flush", name)
                    && self.methods_named(name).is_empty()
            })
    }

    /// Whether an expression is sure to be `()`, or never to give a value.
    pub fn is_unit(&self, expr: Node<'t>) -> bool {
        const UNIT_METHODS: &str = "push push_str push_back push_front sort sort_by sort_by_key \
            sort_unstable sort_unstable_by reverse clear extend extend_from_slice truncate for_each retain dedup \
            fill resize append copy_from_slice insert_str sort_unstable_by_key dedup_by_key";
        let returns_nothing = |function: Node| !function.has(RET_TYPE) && !function.has(ASYNC_KW);
        match expr.kind() {
            TRY_EXPR => expr.expr().is_some_and(|it| self.is_output(it)),
            _ if expr
                .receiver_of("unwrap")
                .is_some_and(|it| self.is_output(it)) =>
            {
                true
            }
            FOR_EXPR | WHILE_EXPR | BREAK_EXPR | CONTINUE_EXPR | RETURN_EXPR => true,
            LOOP_EXPR => expr.find(BREAK_EXPR).all(|jump| jump.expr().is_none()),
            BIN_EXPR => expr.is_assignment(),
            TUPLE_EXPR => expr.expr().is_none(),
            IF_EXPR => {
                !expr.has(ELSE_KW) || expr.exprs().skip(1).all(|branch| self.is_unit(branch))
            }
            MATCH_EXPR => expr.child(MATCH_ARM_LIST).is_some_and(|arms| {
                arms.children()
                    .all(|arm| arm.expr().is_some_and(|body| self.is_unit(body)))
            }),
            BLOCK_EXPR => {
                !expr.has(LABEL)
                    && !expr.has(ASYNC_KW)
                    && expr
                        .child(STMT_LIST)
                        .and_then(Node::expr)
                        .is_none_or(|tail| self.is_unit(tail))
            }
            MACRO_EXPR => expr.std_macro().is_some_and(|name| {
                name.contains("print") || crate::lang::rust::syntax::macros::is_panicking(name)
            }),
            CALL_EXPR => {
                let callee = expr.expr().and_then(|it| it.of(PATH_EXPR));
                let name = callee
                    .and_then(|it| it.segments().pop())
                    .map_or("", Node::word);
                match callee.and_then(|it| self.names().definition(it)) {
                    Some(function) if function.kind() == FN => returns_nothing(function),
                    Some(binding) if binding.parent().kind() == PARAM => is_unit_callback(binding),
                    Some(alias) if alias.kind() == USE_TREE => false,
                    Some(binding) => binding
                        .parent()
                        .of(LET_STMT)
                        .and_then(Node::expr)
                        .and_then(|it| it.of(CLOSURE_EXPR))
                        .is_some_and(|closure| {
                            !closure.holds(&[RETURN_EXPR])
                                && closure.expr().is_some_and(|body| self.is_unit(body))
                        }),
                    None if name.contains(MARK) => {
                        self.methods_named(name).into_iter().all(returns_nothing)
                    }
                    None => {
                        listed("drop exit sleep", name)
                            && !self.program.uses_other_code
                            && self.methods_named(name).is_empty()
                    }
                }
            }
            METHOD_CALL_EXPR => {
                let name = expr.name().map_or("", Node::word);
                let is_on_list = || {
                    expr.expr()
                        .is_some_and(|it| self.type_is(it, |ty| ty.element().is_some()))
                };
                let is_standard = listed(UNIT_METHODS, name)
                    || listed("swap insert rotate_left rotate_right", name) && is_on_list();
                (name.contains(MARK) || is_standard && !self.program.uses_other_code)
                    && self.methods_named(name).into_iter().all(returns_nothing)
            }
            _ => false,
        }
    }
}

/// A reference to `target`, which is unique if `borrow` has a `mut`.
fn borrowed(target: Type, borrow: Node) -> Type {
    match borrow.has(MUT_KW) {
        true => Type::Unique(target.into()),
        false => target.shared(),
    }
}

/// Whether it has only primitives, shared references, these standard types and plain ones of ours.
pub(super) fn is_made_of(ty: &Type, standard: &str, is_plain: &dyn Fn(&str) -> bool) -> bool {
    !ty.holds(&|part| match part {
        Type::Std(..) => !part.is_primitive() && !part.is(standard),
        Type::Own(name, _) => !is_plain(name),
        Type::Unique(_) | Type::Function(_) | Type::Opaque(_) => true,
        _ => false,
    })
}

/// Whether a parameter that is called is of a function whose callbacks all return nothing.
fn is_unit_callback(parameter: Node) -> bool {
    let function = parameter.parent().parent().parent();
    let signature = || {
        function
            .children()
            .filter(|it| !matches!(it.kind(), BLOCK_EXPR | RET_TYPE))
    };
    function.kind() == FN
        && parameter.parent().ty().is_some_and(|ty| {
            let mut bounds = function
                .child(GENERIC_PARAM_LIST)
                .into_iter()
                .flat_map(Node::children);
            ty.holds(&[PARENTHESIZED_ARG_LIST, FN_PTR_TYPE])
                || bounds.any(|it| {
                    it.holds(&[PARENTHESIZED_ARG_LIST])
                        && ty
                            .tokens()
                            .last()
                            .is_some_and(|last| last.name() == it.word())
                })
        })
        && !signature().any(|it| it.holds(&[RET_TYPE]))
}
