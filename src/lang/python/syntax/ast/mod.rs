//! The syntax tree. It keeps meaning and drops spelling, so two trees are equal when they differ
//! only in brackets, quotes, `pass` or layout.

mod build;
mod names;
mod operators;
mod slot;
mod walk;

use std::hash::{Hash, Hasher};

use num_bigint::BigUint;

pub use names::{Ident, Name, VarId, intern};
pub use operators::{BinOp, CmpOp, LogicOp, Prec, UnaryOp, Word};
pub use slot::{Fit, Slot, Use};
pub use walk::{walk_exprs, walk_exprs_mut, walk_names_mut, walk_stmts, walk_stmts_mut};

/// Code points, since a Python string may hold lone surrogates.
pub type Text = Vec<u32>;

/// An empty block is `pass`.
pub type Block = Vec<Stmt>;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Expr {
    Name(Name),
    None,
    Ellipsis,
    Bool(bool),
    /// A negative number is a `Unary` around its magnitude.
    Int(BigUint),
    Float(Float),
    Imaginary(Float),
    Str(Text),
    Bytes(Vec<u8>),
    FString(Vec<Part>),
    /// A template string as it was written, since it holds the text of its fields, and their values.
    Template(Ident, Vec<Expr>),
    /// The simple statements in a string that the module runs with `exec`. If the string is
    /// repeated with `*`, it ends in `;`.
    Code {
        body: Block,
        repeated: bool,
    },
    /// Also every target list, however it was bracketed.
    Tuple(Vec<Expr>),
    List(Vec<Expr>),
    Set(Vec<Expr>),
    /// An entry with no key is `**value`.
    Dict(Vec<(Option<Expr>, Expr)>),
    Comp(Box<Comp>),
    Starred(Box<Expr>),
    Attribute(Box<Expr>, Ident),
    Subscript(Box<Expr>, Box<Expr>),
    /// Start, stop and step.
    Slice(Box<[Option<Expr>; 3]>),
    Call(Box<Expr>, Vec<Expr>, Vec<Keyword>),
    Unary(UnaryOp, Box<Expr>),
    Binary(Box<Expr>, BinOp, Box<Expr>),
    Compare(Box<Expr>, Vec<(CmpOp, Expr)>),
    /// Two operands or more. [`Expr::logic`] builds it flat.
    Logic(LogicOp, Vec<Expr>),
    /// Test, then the value if true, then the value if false.
    If(Box<Expr>, Box<Expr>, Box<Expr>),
    Lambda(Vec<Param>, Box<Expr>),
    Walrus(Name, Box<Expr>),
    Await(Box<Expr>),
    Yield(Option<Box<Expr>>),
    YieldFrom(Box<Expr>),
}

/// Never negative or NaN, and compared by its bits.
#[derive(Clone, Copy, Debug)]
pub struct Float(pub f64);

impl PartialEq for Float {
    fn eq(&self, other: &Self) -> bool {
        self.0.to_bits() == other.0.to_bits()
    }
}

impl Eq for Float {}

impl Hash for Float {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.0.to_bits().hash(state);
    }
}

/// A piece of an f-string. `{x=}` is the text `x=` and a field.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Part {
    Text(Text),
    Field(Field),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Field {
    pub value: Expr,
    /// The `r`, `s` or `a` after `!`.
    pub conversion: Option<char>,
    pub spec: Vec<Part>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Comp {
    pub kind: CompKind,
    /// The key, in a dict comprehension.
    pub element: Expr,
    /// Only in a dict comprehension.
    pub value: Option<Expr>,
    pub clauses: Vec<Clause>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum CompKind {
    List,
    Set,
    Dict,
    Generator,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Clause {
    pub target: Expr,
    pub iter: Expr,
    pub ifs: Vec<Expr>,
    pub is_async: bool,
}

/// `name=value`, or `**value`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Keyword {
    pub name: Option<Ident>,
    pub value: Expr,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Param {
    pub name: Name,
    pub kind: ParamKind,
    pub annotation: Option<Expr>,
    pub default: Option<Expr>,
}

/// In the order that a signature lists them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum ParamKind {
    PositionalOnly,
    Plain,
    Star,
    KeywordOnly,
    DoubleStar,
}

#[derive(Clone, Debug, Eq)]
pub struct Stmt {
    /// Where it began in the input. Comparison ignores it.
    pub at: u32,
    pub kind: StmtKind,
}

impl PartialEq for Stmt {
    fn eq(&self, other: &Self) -> bool {
        self.kind == other.kind
    }
}

impl Hash for Stmt {
    fn hash<H: Hasher>(&self, state: &mut H) {
        std::mem::discriminant(&self.kind).hash(state);
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum StmtKind {
    Expr(Expr),
    /// Targets, then the value.
    Assign(Vec<Expr>, Expr),
    AugAssign(Expr, BinOp, Expr),
    /// Target, annotation and value.
    AnnAssign(Expr, Box<Expr>, Option<Expr>),
    Delete(Vec<Expr>),
    Return(Option<Expr>),
    /// The exception and its cause.
    Raise(Option<Expr>, Option<Expr>),
    Assert(Expr, Option<Expr>),
    Break,
    Continue,
    Global(Vec<Name>),
    Nonlocal(Vec<Name>),
    Import(Vec<Alias>),
    /// The module's name includes its leading dots.
    ImportFrom(Ident, Vec<Alias>),
    ImportStar(Ident),
    TypeAlias(Name, Vec<TypeParam>, Expr),
    /// `elif` is an `If` alone in the second block.
    If(Expr, Block, Block),
    While(Expr, Block, Block),
    For(Box<For>),
    With(With),
    Try(Try),
    Match(Expr, Vec<Case>),
    Def(Box<Def>),
    Class(Box<Class>),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Alias {
    pub path: Ident,
    pub name: Name,
    /// `import a.b` with no `as`, which binds `a`.
    pub binds_root: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct For {
    pub target: Expr,
    pub iter: Expr,
    pub body: Block,
    pub orelse: Block,
    pub is_async: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct With {
    /// Each context manager and its target.
    pub items: Vec<(Expr, Option<Expr>)>,
    pub body: Block,
    pub is_async: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Try {
    pub body: Block,
    pub handlers: Vec<Handler>,
    pub orelse: Block,
    pub finally: Block,
    /// `except*`.
    pub is_star: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Handler {
    pub class: Option<Expr>,
    pub name: Option<Name>,
    pub body: Block,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Case {
    pub pattern: Pattern,
    pub guard: Option<Expr>,
    pub body: Block,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Pattern {
    Value(Expr),
    Sequence(Vec<Pattern>),
    /// The entries and the name after `**`.
    Mapping(Vec<(Expr, Pattern)>, Option<Name>),
    Class(Expr, Vec<Pattern>, Vec<(Ident, Pattern)>),
    Star(Option<Name>),
    /// A capture has no pattern, and the wildcard has no name either.
    As(Option<Box<Pattern>>, Option<Name>),
    Or(Vec<Pattern>),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Def {
    pub decorators: Vec<Expr>,
    pub name: Name,
    pub type_params: Vec<TypeParam>,
    pub params: Vec<Param>,
    pub returns: Option<Expr>,
    pub body: Block,
    pub is_async: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Class {
    pub decorators: Vec<Expr>,
    pub name: Name,
    pub type_params: Vec<TypeParam>,
    pub bases: Vec<Expr>,
    pub keywords: Vec<Keyword>,
    pub body: Block,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TypeParam {
    /// Nothing, `*` or `**`.
    pub stars: &'static str,
    pub name: Ident,
    pub bound: Option<Expr>,
    pub default: Option<Expr>,
}
