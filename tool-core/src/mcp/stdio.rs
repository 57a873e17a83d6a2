//! Gives the protocol the standard streams to itself.
//!
//! One stray `println!`, in a tool or a library, would corrupt the stream, and a child process that reads its input
//! would swallow requests. So the protocol moves to copies, and the originals are pointed elsewhere.

use std::io;

use tokio::io::{AsyncRead, AsyncWrite};

#[cfg(unix)]
pub fn take() -> io::Result<(impl AsyncRead + Send + Unpin, impl AsyncWrite + Send + Unpin)> {
    use std::fs::File;
    use std::os::fd::AsFd;
    use std::os::unix::fs::FileTypeExt;

    use tokio::net::unix::pipe::{Receiver, Sender};
    use tokio_util::either::Either;

    let mut input = File::from(io::stdin().as_fd().try_clone_to_owned()?);
    let output = File::from(io::stdout().as_fd().try_clone_to_owned()?);
    rustix::stdio::dup2_stdin(File::open("/dev/null")?)?;
    rustix::stdio::dup2_stdout(io::stderr())?;

    let is_pipe = |file: &File| file.metadata().is_ok_and(|metadata| metadata.file_type().is_fifo());
    let input = if is_pipe(&input) {
        Receiver::from_file(input)?
    } else {
        // A read that waits on one of tokio's own threads would keep the runtime from ending.
        let (reader, mut writer) = io::pipe()?;
        // `dyn` keeps `copy` from using Linux's `splice`, which locks the pipe for as long as it waits for input.
        std::thread::spawn(move || io::copy(&mut input as &mut dyn io::Read, &mut writer));
        Receiver::from_owned_fd(reader.into())?
    };
    let output = if is_pipe(&output) {
        Either::Left(Sender::from_file(output)?)
    } else {
        Either::Right(tokio::fs::File::from_std(output))
    };
    Ok((input, output))
}

#[cfg(not(unix))]
pub fn take() -> io::Result<(impl AsyncRead + Send + Unpin, impl AsyncWrite + Send + Unpin)> {
    Ok(rmcp::transport::stdio())
}
