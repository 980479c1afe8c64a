//! Where the lines go.

use std::{
    env,
    fs::File,
    io::{self, Write},
};

pub struct Log {
    /// There is none after a failure.
    sink: Option<Box<dyn Write + Send>>,
    name: String,
}

impl Log {
    /// It appends, since a program's children inherit the variable.
    pub fn open() -> Self {
        let Some(path) = env::var_os("CLBIND_TRACE").filter(|path| !path.is_empty()) else {
            return Self { sink: Some(Box::new(io::stderr())), name: "standard error".to_owned() };
        };
        let mut log = Self { sink: None, name: format!("{path:?}") };
        match File::options().create(true).append(true).open(path) {
            Ok(file) => log.sink = Some(Box::new(file)),
            Err(error) => log.give_up(&error),
        }
        log
    }

    /// One write and no buffer: lines of several processes do not mix, and a crash loses none.
    pub fn write(&mut self, text: &str) {
        if let Some(Err(error)) =
            self.sink.as_mut().map(|sink| harmlessly(|| sink.write_all(text.as_bytes())))
        {
            self.give_up(&error);
        }
    }

    fn give_up(&mut self, error: &io::Error) {
        self.sink = None;
        let message =
            format!("clbind-trace: cannot write to {}, so the log ends here: {error}\n", self.name);
        _ = harmlessly(|| io::stderr().write_all(message.as_bytes()));
    }
}

/// Writes without the signals of a closed pipe and of a file that is too large, which end most programs.
#[cfg(unix)]
fn harmlessly(write: impl FnOnce() -> io::Result<()>) -> io::Result<()> {
    use std::mem::zeroed;
    let set_of = |signals: &[i32]| unsafe {
        let mut set = zeroed();
        libc::sigemptyset(&mut set);
        signals.iter().for_each(|signal| _ = libc::sigaddset(&mut set, *signal));
        set
    };
    let signals = [libc::SIGPIPE, libc::SIGXFSZ];
    unsafe {
        let (mut before, mut pending) = (zeroed(), set_of(&[]));
        libc::pthread_sigmask(libc::SIG_BLOCK, &set_of(&signals), &mut before);
        let outcome = write();
        if outcome.is_err() {
            libc::sigpending(&mut pending);
        }
        for signal in signals.into_iter().filter(|signal| libc::sigismember(&pending, *signal) == 1)
        {
            libc::sigwait(&set_of(&[signal]), &mut 0);
        }
        libc::pthread_sigmask(libc::SIG_SETMASK, &before, std::ptr::null_mut());
        outcome
    }
}

#[cfg(not(unix))]
fn harmlessly(write: impl FnOnce() -> io::Result<()>) -> io::Result<()> {
    write()
}
