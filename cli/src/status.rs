//! Exit statuses, other than a guest's own.

/// `--timeout` ran out, or every thread waits for ever.
pub const STUCK: u8 = 124;
/// xgkick could not do the job: a bad file, say.
pub const CANNOT: u8 = 125;
pub const CRASHED: u8 = 126;
