//! Works out values without running anything: for folding constants, and for unpacking.

mod calls;
mod codecs;
mod operators;
mod strings;
mod value;

use std::collections::{HashMap, HashSet};

use self::calls::FUNCTIONS;
pub use self::calls::MODULES;
use self::operators::{binary, compare, place, slice};
use self::value::ITEM;
pub use self::value::{Budget, Kind, MAX_SIZE, Outcome, Stuck, Value};
use crate::lang::python::syntax::ast::{
    Clause, CompKind, Expr, Ident, Keyword, LogicOp, Part, Stmt, StmtKind, UnaryOp,
};

pub struct Evaluator {
    /// A name that is not here is a builtin.
    pub variables: HashMap<Ident, Outcome<Value>>,
    /// Those that have been bound, or changed in place, since this was last emptied.
    pub changes: HashSet<Ident>,
    pub budget: Budget,
}

impl Evaluator {
    pub fn new() -> Self {
        Self {
            variables: HashMap::new(),
            changes: HashSet::new(),
            budget: Budget::new(),
        }
    }

    /// Succeeds only for a statement whose whole effect is on `variables`, or that imports.
    pub fn run(&mut self, stmt: &Stmt) -> Outcome<()> {
        self.budget.spend(ITEM)?;
        match &stmt.kind {
            StmtKind::Assign(targets, value) => {
                let value = self.value(value)?;
                targets
                    .iter()
                    .try_for_each(|target| self.assign(target, value.clone()))
            }
            StmtKind::AugAssign(target, op, value) => {
                let (old, operand) = (self.value(target)?, self.value(value)?);
                // A list would change in place.
                let new = if old.is_container() {
                    Err(Stuck::Unknown)
                } else {
                    binary(&old, *op, &operand, &mut self.budget)
                };
                self.assign(target, new?)
            }
            StmtKind::For(each) if each.orelse.is_empty() => {
                for item in self.items(&each.iter)? {
                    self.assign(&each.target, item)?;
                    each.body.iter().try_for_each(|stmt| self.run(stmt))?;
                }
                Ok(())
            }
            StmtKind::While(test, body, orelse) if orelse.is_empty() && !test.is_literal() => {
                while self.holds(test)? {
                    body.iter().try_for_each(|stmt| self.run(stmt))?;
                }
                Ok(())
            }
            StmtKind::Import(aliases) => {
                aliases
                    .iter()
                    .for_each(|alias| self.import(alias.name.text, alias.path));
                Ok(())
            }
            StmtKind::ImportFrom(module, aliases) => {
                aliases.iter().for_each(|alias| {
                    self.import(alias.name.text, &format!("{module}.{}", alias.path))
                });
                Ok(())
            }
            StmtKind::ImportStar(module) if MODULES.contains(module) => {
                exports(module).for_each(|name| self.import(name, &format!("{module}.{name}")));
                Ok(())
            }
            _ => Err(Stuck::Unknown),
        }
    }

    fn bind(&mut self, name: Ident, value: Outcome<Value>) {
        self.variables.insert(name, value);
        self.changes.insert(name);
    }

    fn import(&mut self, name: Ident, path: &str) {
        let is_known = MODULES.contains(&path) || FUNCTIONS.contains(&path);
        self.bind(
            name,
            is_known
                .then(|| Value::Known(path.into()))
                .ok_or(Stuck::Unknown),
        );
    }

    fn assign(&mut self, target: &Expr, value: Value) -> Outcome<()> {
        match target {
            Expr::Name(name) => self.bind(name.text, Ok(value)),
            Expr::Starred(target) => self.assign(target, value)?,
            Expr::Tuple(targets) => {
                let mut items = self.budget.items(&value)?;
                if let Some(star) = targets.iter().position(Expr::is_starred) {
                    let taken = (items.len() + 1)
                        .checked_sub(targets.len())
                        .ok_or(Stuck::Unknown)?;
                    let rest = self
                        .budget
                        .sequence(items.drain(star..star + taken).collect(), false)?;
                    items.insert(star, rest);
                }
                if items.len() != targets.len() {
                    return Err(Stuck::Unknown);
                }
                targets
                    .iter()
                    .zip(items)
                    .try_for_each(|(target, item)| self.assign(target, item))?;
            }
            _ => return Err(Stuck::Unknown),
        }
        Ok(())
    }

    pub fn value(&mut self, expr: &Expr) -> Outcome<Value> {
        self.budget.spend(ITEM / 2)?;
        match expr {
            Expr::Name(name) => self
                .variables
                .get(name.text)
                .cloned()
                .unwrap_or(Ok(Value::Known(name.text.into()))),
            Expr::Int(number) => self
                .budget
                .spend(number.bits() as usize / 32)
                .map(|()| Value::int(number.clone())),
            Expr::Float(number) => Ok(Value::Float(number.0)),
            Expr::Str(text) => self.budget.text(Kind::Str, text.iter().copied()),
            Expr::Bytes(bytes) => self.budget.text(Kind::Bytes, bytes.iter().copied()),
            Expr::FString(parts) => self.fstring(parts),
            Expr::Tuple(items) | Expr::List(items) => {
                let items = self.values(items)?;
                self.budget.sequence(items, matches!(expr, Expr::Tuple(_)))
            }
            Expr::Dict(entries) => {
                let mut flat =
                    |expr: Option<&Expr>| match self.value(expr.ok_or(Stuck::Unknown)?)? {
                        value if value.is_container() => Err(Stuck::Unknown),
                        value => Ok(value),
                    };
                entries
                    .iter()
                    .map(|(key, value)| Ok((flat(key.as_ref())?, flat(Some(value))?)))
                    .collect::<Outcome<_>>()
                    .map(Value::Dict)
            }
            Expr::Comp(comp) if matches!(comp.kind, CompKind::List | CompKind::Generator) => {
                // Its variables are its own.
                self.budget.spend(self.variables.len())?;
                let outer = (self.variables.clone(), self.changes.clone());
                let reaches_out = expr.any(&mut |inner| {
                    matches!(inner, Expr::Walrus(..) | Expr::Attribute(_, "pop"))
                });
                let mut items = Vec::new();
                let outcome = if reaches_out {
                    Err(Stuck::Unknown)
                } else {
                    self.comprehend(&comp.element, &comp.clauses, &mut items)
                };
                (self.variables, self.changes) = outer;
                outcome.and_then(|()| self.budget.sequence(items, false))
            }
            Expr::Walrus(name, value) => {
                let value = self.value(value)?;
                self.bind(name.text, Ok(value.clone()));
                Ok(value)
            }
            Expr::Subscript(object, index) => self.subscript(object, index),
            Expr::Call(callee, args, keywords) => self.call(callee, args, keywords),
            Expr::Unary(op, operand) => match (op, self.value(operand)?) {
                (UnaryOp::Neg, Value::Int(number)) => Ok(Value::int(-&*number)),
                (UnaryOp::Invert, Value::Int(number)) => Ok(Value::int(!&*number)),
                (UnaryOp::Neg, Value::Float(number)) => Ok(Value::Float(-number)),
                (UnaryOp::Pos, number @ (Value::Int(_) | Value::Float(_))) => Ok(number),
                _ => Err(Stuck::Unknown),
            },
            Expr::Binary(left, op, right) => binary(
                &self.value(left)?,
                *op,
                &self.value(right)?,
                &mut self.budget,
            ),
            Expr::Logic(op, operands) => {
                let mut value = self.value(&operands[0])?;
                for operand in &operands[1..] {
                    if value.is_true()? == (*op == LogicOp::And) {
                        value = self.value(operand)?;
                    }
                }
                Ok(value)
            }
            Expr::If(test, then, otherwise) => {
                let holds = self.holds(test)?;
                self.value(if holds { then } else { otherwise })
            }
            _ => Err(Stuck::Unknown),
        }
    }

    /// There is no `bool` among the values, so a comparison can only be a test.
    fn holds(&mut self, test: &Expr) -> Outcome<bool> {
        match test {
            Expr::Compare(left, links) if links.len() == 1 => compare(
                &self.value(left)?,
                links[0].0,
                &self.value(&links[0].1)?,
                &mut self.budget,
            ),
            _ => self.value(test)?.is_true(),
        }
    }

    fn items(&mut self, expr: &Expr) -> Outcome<Vec<Value>> {
        let value = self.value(expr)?;
        self.budget.items(&value)
    }

    fn values(&mut self, exprs: &[Expr]) -> Outcome<Vec<Value>> {
        let mut values = Vec::new();
        for expr in exprs {
            match expr {
                Expr::Starred(inner) => values.extend(self.items(inner)?),
                _ => values.push(self.value(expr)?),
            }
        }
        Ok(values)
    }

    fn fstring(&mut self, parts: &[Part]) -> Outcome<Value> {
        let mut text = Vec::new();
        for part in parts {
            match part {
                Part::Text(units) => self.budget.append(&mut text, units)?,
                Part::Field(field) if field.spec.is_empty() && field.conversion.is_none() => {
                    strings::show(
                        &self.value(&field.value)?,
                        Kind::Str,
                        &mut text,
                        &mut self.budget,
                    )?;
                }
                Part::Field(_) => return Err(Stuck::Unknown),
            }
        }
        Ok(Value::Text(Kind::Str, text.into()))
    }

    fn comprehend(
        &mut self,
        element: &Expr,
        clauses: &[Clause],
        items: &mut Vec<Value>,
    ) -> Outcome<()> {
        let [clause, inner @ ..] = clauses else {
            items.push(self.value(element)?);
            return Ok(());
        };
        if inner.len() > 20 {
            return Err(Stuck::Unknown);
        }
        for item in self.items(&clause.iter)? {
            self.assign(&clause.target, item)?;
            if clause
                .ifs
                .iter()
                .try_fold(true, |all, test| Ok(all && self.holds(test)?))?
            {
                self.comprehend(element, inner, items)?;
            }
        }
        Ok(())
    }

    fn subscript(&mut self, object: &Expr, index: &Expr) -> Outcome<Value> {
        let object = self.value(object)?;
        let Expr::Slice(bounds) = index else {
            return Ok(object.item(place(self.value(index)?.small()?, object.size()?)?));
        };
        let mut numbers = [None; 3];
        for (number, bound) in numbers.iter_mut().zip(bounds.iter()) {
            *number = bound
                .as_ref()
                .map(|bound| self.value(bound)?.small())
                .transpose()?;
        }
        slice(&object, numbers, &mut self.budget)
    }

    fn call(&mut self, callee: &Expr, args: &[Expr], keywords: &[Keyword]) -> Outcome<Value> {
        let (object, method) = match callee {
            Expr::Attribute(object, name) => (self.value(object)?, Some(*name)),
            _ => (self.value(callee)?, None),
        };
        if method == Some("pop") {
            self.budget.spend(self.variables.len())?;
            let lists = self
                .variables
                .iter()
                .filter(|(_, value)| value.as_ref().is_ok_and(Value::is_container));
            self.changes.extend(lists.map(|(name, _)| *name));
        }
        let args = self.values(args)?;
        let keywords = keywords.iter().map(|keyword| {
            Ok((
                keyword.name.ok_or(Stuck::Unknown)?,
                self.value(&keyword.value)?,
            ))
        });
        let keywords: Vec<_> = keywords.collect::<Outcome<_>>()?;
        match (&object, method) {
            (_, Some(name)) => calls::method(&object, name, &args, &keywords, &mut self.budget),
            (Value::Known(name), None) if keywords.is_empty() => {
                calls::function(name, &args, &mut self.budget)
            }
            _ => Err(Stuck::Unknown),
        }
    }
}

/// The modelled functions that `from module import *` binds.
fn exports(module: &str) -> impl Iterator<Item = Ident> {
    FUNCTIONS
        .into_iter()
        .filter_map(move |function| function.strip_prefix(module)?.strip_prefix('.'))
}
