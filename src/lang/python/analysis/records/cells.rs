//! Sets of values that may be found in the same places, merged as the program moves them.

/// What can be taken out of a value, or used to do so.
#[derive(Clone, Copy)]
pub enum Part {
    /// What iterating it gives.
    Item,
    /// What a subscript gives.
    Entry,
    Index,
}

pub const PARTS: [Part; 3] = [Part::Item, Part::Entry, Part::Index];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Cell(usize);

/// The values with which anything may be done. So it may with their parts.
pub const LOOSE: Cell = Cell(0);

pub struct Cells {
    parents: Vec<Cell>,
    parts: Vec<[Option<Cell>; 3]>,
}

impl Cells {
    pub fn new() -> Self {
        Self {
            parents: vec![LOOSE],
            parts: vec![[Some(LOOSE); 3]],
        }
    }

    pub fn fresh(&mut self) -> Cell {
        let cell = Cell(self.parents.len());
        self.parents.push(cell);
        self.parts.push([None; 3]);
        cell
    }

    fn root(&mut self, mut cell: Cell) -> Cell {
        while self.parents[cell.0] != cell {
            self.parents[cell.0] = self.parents[self.parents[cell.0].0];
            cell = self.parents[cell.0];
        }
        cell
    }

    pub fn same(&mut self, a: Cell, b: Cell) -> bool {
        self.root(a) == self.root(b)
    }

    pub fn merge(&mut self, a: Cell, b: Cell) -> Cell {
        let mut pending = vec![(a, b)];
        while let Some((a, b)) = pending.pop() {
            let (a, b) = (self.root(a).0, self.root(b).0);
            let (kept, gone) = (a.min(b), a.max(b));
            if kept == gone {
                continue;
            }
            self.parents[gone] = Cell(kept);
            for (index, moved) in self.parts[gone].into_iter().enumerate() {
                let own = &mut self.parts[kept][index];
                pending.extend(own.zip(moved));
                *own = own.or(moved);
            }
        }
        a
    }

    /// Returns whether it was not loose before.
    pub fn loosen(&mut self, cell: Cell) -> bool {
        let changes = !self.same(cell, LOOSE);
        self.merge(cell, LOOSE);
        changes
    }

    pub fn part(&mut self, whole: Cell, part: Part) -> Cell {
        let whole = self.root(whole).0;
        let cell = self.parts[whole][part as usize].unwrap_or_else(|| self.fresh());
        self.parts[whole][part as usize] = Some(cell);
        cell
    }

    /// Merges `cell` with a part of `whole`.
    pub fn put(&mut self, whole: Cell, part: Part, cell: Cell) -> Cell {
        let part = self.part(whole, part);
        self.merge(part, cell)
    }

    /// A list, a tuple, a set or an iterator.
    pub fn sequence(&mut self, item: Cell) -> Cell {
        let cell = self.fresh();
        self.parts[cell.0] = [Some(item), Some(item), None];
        cell
    }

    pub fn mapping(&mut self, key: Cell, value: Cell) -> Cell {
        let cell = self.fresh();
        self.parts[cell.0] = [Some(key), Some(value), Some(key)];
        cell
    }
}
