//! Error rules: what they change in a failure, and how a mistake in their file is reported.

mod matching;
mod mistakes;

use std::io::Write;

use tempfile::NamedTempFile;
use toolwright::testing::Faults;
use toolwright::{BuildError, Toolbox, tool, tools};

/// Reads a balance.
#[tool(read, retry = 2)]
async fn balance(#[arg(secret)] pin: Option<String>) -> usize {
    pin.map_or(0, |pin| pin.len())
}

/// Moves money.
#[tool(write, retry = 2)]
async fn transfer() {}

fn with_rules(files: &[&[u8]]) -> Result<(Toolbox, Faults), BuildError> {
    let files = files.iter().map(|bytes| {
        let mut file = NamedTempFile::new().unwrap();
        file.write_all(bytes).unwrap();
        file
    });
    let (files, faults) = (Vec::from_iter(files), Faults::new());
    let builder = Toolbox::builder().tools(tools![balance, transfer]).faults(&faults);
    Ok((files.iter().fold(builder, |builder, file| builder.rules(file.path())).build()?, faults))
}
