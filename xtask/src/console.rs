//! Printing that, unlike `println!`, does not panic when the reader has gone away.

macro_rules! say {
    ($($text:tt)*) => {{
        use std::io::Write;
        _ = writeln!(std::io::stdout(), $($text)*);
    }};
}

macro_rules! complain {
    ($($text:tt)*) => {{
        use std::io::Write;
        _ = writeln!(std::io::stderr(), $($text)*);
    }};
}

pub(crate) use {complain, say};
