//! What a user can rely on when a call fails.
