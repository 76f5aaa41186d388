//! The syntax tree. It knows no names: a constructor is a call, and `T[2]` an index.
//!
//! What real shaders make long, sums and chains of `else if`, is a list and not a deep tree.

use crate::language::{Intrinsic, Keyword};
use crate::names::{Identifier, Name};
use crate::preprocess::Punctuation;
use crate::program::{Scalar, Type};
use crate::source::Span;

pub struct Expression {
    pub kind: ExpressionKind,
    pub span: Span,
}

pub enum ExpressionKind {
    Name(Name),
    Literal(Scalar, u64),
    Text(Name),
    /// A type that starts with a keyword.
    Type(Box<TypeSpecifier>),
    Prefix(Punctuation, Box<Expression>),
    Postfix(Punctuation, Box<Expression>),
    /// Binary operators, applied from the left.
    Chain(Box<Expression>, Vec<(Punctuation, Span, Expression)>),
    /// With the operator of a compound assignment.
    Assign(Option<Punctuation>, Box<[Expression; 2]>),
    Conditional(Box<[Expression; 3]>),
    Sequence(Vec<Expression>),
    Index(Box<Expression>, Option<Box<Expression>>),
    Field(Box<Expression>, Identifier),
    Call(Box<Expression>, Vec<Expression>),
    NonUniform(Box<Expression>),
    /// An initialiser in braces.
    List(Vec<Expression>),
}

pub struct TypeSpecifier {
    pub base: BaseType,
    pub sizes: Vec<ArraySize>,
    pub span: Span,
}

pub enum BaseType {
    BuiltIn(Type),
    Named(Name),
    Struct(Option<Identifier>, Vec<Variables>),
    /// The component type, then the scope, the rows, the columns and the use.
    CooperativeMatrix(Vec<Expression>),
    Intrinsic(Vec<Argument>),
}

pub struct ArraySize {
    pub length: Option<Expression>,
    pub span: Span,
}

/// `name`, `name = value`, `name = [values]` or `value`, as far as the place allows.
pub struct Argument {
    pub name: Option<Identifier>,
    pub values: Vec<Expression>,
}

pub struct Qualifier {
    pub kind: QualifierKind,
    /// Its first word.
    pub word: Identifier,
}

pub enum QualifierKind {
    Simple(Keyword),
    Layout(Vec<Argument>),
    Intrinsic(Intrinsic, Vec<Argument>),
}

pub struct Declarator {
    pub name: Identifier,
    pub sizes: Vec<ArraySize>,
    pub initializer: Option<Expression>,
}

/// Also members, and a parameter, which has at most one declarator.
pub struct Variables {
    pub qualifiers: Vec<Qualifier>,
    pub ty: TypeSpecifier,
    pub declarators: Vec<Declarator>,
}

pub struct Block {
    pub qualifiers: Vec<Qualifier>,
    pub name: Identifier,
    pub members: Vec<Variables>,
    pub instance: Option<Declarator>,
}

pub struct Function {
    pub attributes: Vec<Argument>,
    pub qualifiers: Vec<Qualifier>,
    pub result: TypeSpecifier,
    pub name: Identifier,
    pub parameters: Vec<Variables>,
    pub body: Option<Vec<Statement>>,
}

pub enum Declaration {
    Variables(Variables),
    Block(Block),
    Function(Function),
    /// Qualifiers with no type: for the shader, or for the names that follow.
    Qualifiers(Vec<Qualifier>, Vec<Identifier>),
    /// A default precision. Which one it is makes no difference.
    Precision(TypeSpecifier),
}

pub struct Statement {
    pub kind: StatementKind,
    pub attributes: Vec<Argument>,
    /// Its first token.
    pub span: Span,
}

pub enum StatementKind {
    Empty,
    Declaration(Box<Declaration>),
    Expression(Expression),
    Compound(Vec<Statement>),
    If(Vec<(Expression, Statement)>, Option<Box<Statement>>),
    Switch(Expression, Vec<Statement>),
    /// With no value for `default`.
    Case(Option<Expression>),
    Loop(Box<Loop>),
    Return(Option<Expression>),
    /// `break`, `discard` and the like.
    Jump(Keyword),
}

pub struct Loop {
    pub start: Option<Statement>,
    pub condition: Option<Condition>,
    pub step: Option<Expression>,
    pub body: Statement,
    pub tests_first: bool,
}

pub enum Condition {
    Expression(Expression),
    Declaration(Variables),
}
