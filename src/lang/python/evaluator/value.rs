//! The values that a packer's stub computes with, and the budget that making them draws on.

use std::cell::RefCell;
use std::rc::Rc;

use num_bigint::BigInt;

/// Of any one string or list.
pub const MAX_SIZE: usize = 4 << 20;
/// In characters made or compared.
const MAX_WORK: usize = 64 << 20;
/// What a list's item or one step of evaluation costs, in characters.
pub const ITEM: usize = 8;
const MAX_NESTING: usize = 16;

/// Why an expression has no value.
#[derive(Clone, Debug)]
pub enum Stuck {
    /// It depends on the world, or on Python that is not modelled here.
    Unknown,
    TooBig,
    /// Python would fail too, for this reason.
    Broken(String),
}

pub type Outcome<T> = Result<T, Stuck>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Str,
    Bytes,
}

#[derive(Clone, Debug)]
pub enum Value {
    Int(Rc<BigInt>),
    Float(f64),
    /// Code points or bytes.
    Text(Kind, Rc<[u32]>),
    Sequence(Rc<Sequence>),
    Dict(Rc<[(Value, Value)]>),
    /// A builtin, a module or a module's function, by its dotted name.
    Known(Rc<str>),
}

#[derive(Debug)]
pub struct Sequence {
    pub items: RefCell<Vec<Value>>,
    pub is_tuple: bool,
    nesting: usize,
}

impl Value {
    pub fn int(value: impl Into<BigInt>) -> Self {
        Self::Int(Rc::new(value.into()))
    }

    pub fn small<T: for<'a> TryFrom<&'a BigInt>>(&self) -> Outcome<T> {
        match self {
            Self::Int(value) => T::try_from(&**value).map_err(|_| Stuck::Unknown),
            _ => Err(Stuck::Unknown),
        }
    }

    /// A float, or an integer that a float holds exactly.
    pub fn float(&self) -> Outcome<f64> {
        match self {
            Self::Float(value) => Ok(*value),
            Self::Int(value) if value.bits() <= 53 => Ok(self.small::<i64>()? as f64),
            _ => Err(Stuck::Unknown),
        }
    }

    pub fn units(&self, wanted: Kind) -> Outcome<&[u32]> {
        match self {
            Self::Text(kind, units) if *kind == wanted => Ok(units),
            _ => Err(Stuck::Unknown),
        }
    }

    pub fn bytes(&self) -> Outcome<Vec<u8>> {
        Ok(self
            .units(Kind::Bytes)?
            .iter()
            .map(|&unit| unit as u8)
            .collect())
    }

    pub fn string(&self) -> Outcome<String> {
        let characters = self
            .units(Kind::Str)?
            .iter()
            .map(|&unit| char::from_u32(unit));
        characters
            .collect::<Option<_>>()
            .ok_or_else(|| Stuck::Broken("a string holds a lone surrogate".into()))
    }

    pub fn size(&self) -> Outcome<usize> {
        match self {
            Self::Text(_, units) => Ok(units.len()),
            Self::Sequence(sequence) => Ok(sequence.items.borrow().len()),
            _ => Err(Stuck::Unknown),
        }
    }

    pub fn is_true(&self) -> Outcome<bool> {
        match self {
            Self::Int(value) => Ok(**value != BigInt::ZERO),
            _ => Ok(self.size()? > 0),
        }
    }

    pub fn item(&self, index: usize) -> Value {
        match self {
            Self::Text(Kind::Str, units) => Self::Text(Kind::Str, [units[index]].into()),
            Self::Text(Kind::Bytes, units) => Self::int(units[index]),
            Self::Sequence(sequence) => sequence.items.borrow()[index].clone(),
            _ => unreachable!("only what has a size is indexed"),
        }
    }

    pub fn is_container(&self) -> bool {
        matches!(self, Self::Sequence(_) | Self::Dict(_))
    }
}

pub struct Budget {
    left: usize,
    /// What the present statement may not touch.
    reserve: usize,
}

impl Budget {
    pub fn new() -> Self {
        Self::of(MAX_WORK)
    }

    pub fn of(left: usize) -> Self {
        Self { left, reserve: 0 }
    }

    /// A costly statement may have nothing to do with the packing, so it cannot spend everything.
    pub fn start_statement(&mut self) {
        self.reserve = self.left / 4;
    }

    pub fn spend(&mut self, work: usize) -> Outcome<()> {
        self.left = self
            .left
            .checked_sub(work)
            .filter(|&left| left >= self.reserve)
            .ok_or(Stuck::TooBig)?;
        Ok(())
    }

    /// Pays for something of `size` items before it is made.
    pub fn allow(&mut self, size: usize, item_cost: usize) -> Outcome<()> {
        if size > MAX_SIZE {
            Err(Stuck::TooBig)
        } else {
            self.spend(size * item_cost)
        }
    }

    pub fn append(&mut self, text: &mut Vec<u32>, more: &[u32]) -> Outcome<()> {
        if text.len() + more.len() > MAX_SIZE {
            return Err(Stuck::TooBig);
        }
        self.spend(more.len() + 1)?;
        text.extend(more);
        Ok(())
    }

    pub fn text(
        &mut self,
        kind: Kind,
        units: impl IntoIterator<Item = impl Into<u32>>,
    ) -> Outcome<Value> {
        let units: Rc<[u32]> = units.into_iter().map(Into::into).collect();
        self.allow(units.len(), 1)?;
        Ok(Value::Text(kind, units))
    }

    pub fn sequence(&mut self, items: Vec<Value>, is_tuple: bool) -> Outcome<Value> {
        self.allow(items.len(), ITEM)?;
        let nesting = |item: &Value| {
            if let Value::Sequence(inner) = item {
                inner.nesting
            } else {
                0
            }
        };
        let nesting = 1 + items.iter().map(nesting).max().unwrap_or(0);
        if nesting > MAX_NESTING {
            return Err(Stuck::TooBig);
        }
        Ok(Value::Sequence(Rc::new(Sequence {
            items: RefCell::new(items),
            is_tuple,
            nesting,
        })))
    }

    pub fn items(&mut self, value: &Value) -> Outcome<Vec<Value>> {
        self.allow(value.size()?, ITEM)?;
        Ok((0..value.size()?).map(|index| value.item(index)).collect())
    }
}
