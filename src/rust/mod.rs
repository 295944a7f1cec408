//! Shrinks Rust source.
