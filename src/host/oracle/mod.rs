//! Ways to tell whether a candidate behaves as it must: cases, or a user's test.

mod cases;
mod original;
mod test_command;

pub use cases::{CaseOracle, Supply, batched, unbatched};
pub use original::{Original, questions_for};
pub use test_command::TestOracle;
