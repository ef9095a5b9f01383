//! Standard output and standard error, either of which a reader may close early.

use std::io::{self, BufWriter, Write};

use anyhow::Context;

const BUFFER_SIZE: usize = 64 << 10;

pub fn choose_color(choice: clap::ColorChoice) {
    let choice = match choice {
        clap::ColorChoice::Auto => anstream::ColorChoice::Auto,
        clap::ColorChoice::Always => anstream::ColorChoice::AlwaysAnsi,
        clap::ColorChoice::Never => anstream::ColorChoice::Never,
    };
    choice.write_global();
}

/// A closed pipe is no failure: `head` has all that it wants.
pub fn to_stdout(write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> anyhow::Result<()> {
    match buffered(io::stdout().lock(), write) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        result => result.context("cannot write the results"),
    }
}

/// There is nowhere left to report a failure of this.
pub fn to_stderr(write: impl FnOnce(&mut dyn Write) -> io::Result<()>) {
    buffered(io::stderr().lock(), write).ok();
}

fn buffered(
    stream: impl Write,
    write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> io::Result<()> {
    let mut out = BufWriter::with_capacity(BUFFER_SIZE, stream);
    write(&mut out)?;
    out.flush()
}
