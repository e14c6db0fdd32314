//! The instrumented build.

use std::io::{Read, Write};
use std::net::{TcpListener, TcpStream};
use std::process::Stdio;
use std::time::Duration;

use crate::support::Folder;

/// The wire protocol of Tracy 0.13.1.
const PROTOCOL_VERSION: u32 = 76;
const WELCOME: u8 = 1;

#[test]
fn answers_the_handshake_on_localhost() {
    let address = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap();
    let folder = Folder::with(&[]);
    let mut command = folder.command("run yard --ticks 10");
    // The run waits at its end for a profiler, so there is no race with it.
    command.env("TRACY_PORT", address.port().to_string()).env("TRACY_NO_EXIT", "1");
    let mut child = command.stdout(Stdio::null()).spawn().unwrap();
    let handshake = || {
        let mut stream = TcpStream::connect(address)?;
        stream.set_read_timeout(Some(Duration::from_secs(60)))?;
        stream.write_all(&[b"TracyPrf".as_slice(), &PROTOCOL_VERSION.to_le_bytes()].concat())?;
        let mut answer = [0];
        stream.read_exact(&mut answer).map(|()| answer[0])
    };
    let answer = (0..600)
        .find_map(|_| handshake().inspect_err(|_| std::thread::sleep(Duration::from_millis(100))).ok());
    child.kill().unwrap();
    child.wait().unwrap();
    assert_eq!(answer, Some(WELCOME));
}
