//! The `--log` option, which any command takes.

use std::path::PathBuf;

use crate::Toolbox;
use crate::observe::{Log, LogError};

#[derive(clap::Args)]
#[group(skip)]
pub struct Options {
    /// Logs each call to this SQLite file.
    #[arg(long, global = true, value_name = "FILE")]
    log: Option<PathBuf>,
}

impl Options {
    /// The log is flushed when it is dropped.
    pub fn attach(&self, toolbox: &Toolbox) -> Result<Option<Log>, LogError> {
        self.log.as_ref().map(|path| Log::open(path).inspect(|log| log.attach(toolbox))).transpose()
    }
}
