//! The 4×4 board and the four moves.

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Move {
    Up,
    Left,
    Down,
    Right,
}

impl Move {
    pub const ALL: [Self; 4] = [Self::Up, Self::Left, Self::Down, Self::Right];

    pub fn from_key(key: char) -> Option<Self> {
        let key = key.to_ascii_lowercase();
        Self::ALL.into_iter().find(|known| known.key() == key)
    }

    pub fn key(self) -> char {
        ['w', 'a', 's', 'd'][self as usize]
    }

    pub fn is_sideways(self) -> bool {
        matches!(self, Self::Left | Self::Right)
    }

    /// The cells of each line, starting at the wall that its tiles move to.
    pub fn lines(self) -> &'static [[usize; 4]; 4] {
        match self {
            Self::Up => &[[0, 4, 8, 12], [1, 5, 9, 13], [2, 6, 10, 14], [3, 7, 11, 15]],
            Self::Left => &[[0, 1, 2, 3], [4, 5, 6, 7], [8, 9, 10, 11], [12, 13, 14, 15]],
            Self::Down => &[[12, 8, 4, 0], [13, 9, 5, 1], [14, 10, 6, 2], [15, 11, 7, 3]],
            Self::Right => &[[3, 2, 1, 0], [7, 6, 5, 4], [11, 10, 9, 8], [15, 14, 13, 12]],
        }
    }
}

/// The exponents of four tiles, starting at the wall.
pub type Line = [u8; 4];

/// The exponent of each tile in reading order, with 0 for an empty cell.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Board(pub [u8; 16]);

impl Board {
    pub fn line(&self, cells: &[usize; 4]) -> Line {
        let tiles = &self.0;
        [
            tiles[cells[0]],
            tiles[cells[1]],
            tiles[cells[2]],
            tiles[cells[3]],
        ]
    }

    pub fn slid(&self, direction: Move, mut slide: impl FnMut(Line) -> Line) -> Self {
        let mut tiles = [0; 16];
        for cells in direction.lines() {
            [
                tiles[cells[0]],
                tiles[cells[1]],
                tiles[cells[2]],
                tiles[cells[3]],
            ] = slide(self.line(cells));
        }
        Self(tiles)
    }

    /// A bit for each empty cell, with the first cell lowest.
    pub fn empty_mask(&self) -> u16 {
        let mut mask = 0;
        for &tile in self.0.iter().rev() {
            mask = mask << 1 | u16::from(tile == 0);
        }
        mask
    }

    pub fn empties(&self) -> u32 {
        self.empty_mask().count_ones()
    }

    /// Neighbouring cells that hold equal tiles.
    pub fn pairs(&self) -> impl Iterator<Item = (usize, usize)> {
        let lines = Move::Left.lines().iter().chain(Move::Up.lines());
        lines
            .flat_map(|cells| cells.windows(2))
            .map(|pair| (pair[0], pair[1]))
            .filter(|&(a, b)| self.0[a] != 0 && self.0[a] == self.0[b])
    }

    pub fn is_stuck(&self) -> bool {
        !self.0.contains(&0) && self.pairs().next().is_none()
    }

    /// The numbers on the tiles, row by row.
    pub fn rows(&self) -> [[u32; 4]; 4] {
        let number = |exponent: u8| if exponent == 0 { 0 } else { 1 << exponent };
        Move::Left
            .lines()
            .map(|cells| self.line(&cells).map(number))
    }
}
