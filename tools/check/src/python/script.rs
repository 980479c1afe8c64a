//! The Python part of a place.

use clbind_report::frames::Frame;
use std::sync::Arc;

/// The frames of a thread's Python code, innermost first.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub struct Script {
    pub frames: Vec<Frame>,
    /// Whether any of them is in the program's own source.
    pub has_own_source: bool,
}

impl Script {
    pub fn new(frames: Vec<Frame>) -> Arc<Self> {
        Arc::new(Self { has_own_source: frames.iter().any(Frame::is_in_own_source), frames })
    }
}
