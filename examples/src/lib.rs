//! What the example programs in `src/bin` are made of, so that tests can run it too.

pub mod agent;
pub mod weather;
