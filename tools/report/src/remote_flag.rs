//! A flag by which a layer, in any process of a run, tells the command `clbind` that something has happened.
//!
//! Setting it sends a datagram to a socket in Linux's abstract namespace. Unlike a file, that still works after a
//! program has dropped its privileges, or the temporary folder is gone. Each flag has its own socket, so none can crowd
//! another out.

use serde::{Deserialize, Serialize};
#[cfg(target_os = "linux")]
use std::{
    hash::{BuildHasher, RandomState},
    io,
    os::{
        linux::net::SocketAddrExt,
        unix::net::{SocketAddr, UnixDatagram},
    },
};

/// The layer's end of a flag, which can set it.
#[derive(Clone, Serialize, Deserialize)]
pub struct RemoteFlag {
    socket: String,
    /// Any user can send to the socket, but only the run knows this.
    secret: u64,
}

#[cfg(not(target_os = "linux"))]
impl RemoteFlag {
    /// Does nothing, since the command runs only on Linux.
    pub fn set(&self) {}
}

#[cfg(target_os = "linux")]
impl RemoteFlag {
    /// Sets the flag without blocking. If the socket is full, the flag has been set already.
    pub fn set(&self) {
        _ = UnixDatagram::unbound().and_then(|socket| {
            socket.set_nonblocking(true)?;
            socket.send_to_addr(&self.secret.to_ne_bytes(), &self.address()?)
        });
    }

    fn address(&self) -> io::Result<SocketAddr> {
        SocketAddr::from_abstract_name(&self.socket)
    }
}

/// The command's end of a flag, which can read it.
#[cfg(target_os = "linux")]
pub struct FlagListener {
    pub flag: RemoteFlag,
    socket: UnixDatagram,
    is_set: bool,
}

#[cfg(target_os = "linux")]
impl FlagListener {
    pub fn new() -> io::Result<Self> {
        let [name, secret] = [(); 2].map(|()| RandomState::new().hash_one(()));
        let flag = RemoteFlag { socket: format!("clbind-{name:x}"), secret };
        let socket = UnixDatagram::bind_addr(&flag.address()?)?;
        socket.set_nonblocking(true)?;
        Ok(Self { flag, socket, is_set: false })
    }

    pub fn is_set(&mut self) -> bool {
        let mut sent = [0; 8];
        while !self.is_set && self.socket.recv(&mut sent).is_ok() {
            self.is_set = sent == self.flag.secret.to_ne_bytes();
        }
        self.is_set
    }
}
