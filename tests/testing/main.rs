//! Fault injection, expectations and drills.

mod faults;
