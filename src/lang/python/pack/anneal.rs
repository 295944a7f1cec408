//! The schedule that the packers' searches share.

use fastrand::Rng;

pub struct Annealing {
    pub rng: Rng,
    steps: usize,
    done: usize,
    /// The first temperature, in the units of the cost. It falls in a line to 0.
    heat: f64,
}

impl Annealing {
    pub fn new(seed: u64, steps: usize, heat: f64) -> Self {
        Self {
            rng: Rng::with_seed(seed),
            steps,
            done: 0,
            heat,
        }
    }

    /// Starts a step, if any is left.
    pub fn advance(&mut self) -> bool {
        self.done += 1;
        self.done <= self.steps
    }

    pub fn accepts(&mut self, old_cost: u32, new_cost: u32) -> bool {
        let temperature = self.heat * (1.0 - self.done as f64 / self.steps as f64);
        // Integer logarithms give the same search on every platform.
        let luck = f64::from((32 << 8) - log2(self.rng.u32(1..))) / 256.0;
        f64::from(new_cost) <= f64::from(old_cost) + temperature * luck
    }
}

/// In 256ths, to within 1%. `value` is not 0.
pub fn log2(value: u32) -> u32 {
    let whole = value.ilog2();
    let fraction = (value << (31 - whole) >> 23) & 255;
    (whole << 8) + fraction + fraction * (256 - fraction) / 740
}

/// An index below `len`. Drawing a `usize` would depend on the platform's width.
pub fn below(rng: &mut Rng, len: usize) -> usize {
    rng.u32(..len as u32) as usize
}
