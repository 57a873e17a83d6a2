//! Many calls on real threads and loopback sockets.

mod crowd;
mod memory;
mod service;
