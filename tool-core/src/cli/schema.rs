//! The `schema` command.

use super::{Exit, print};
use crate::{Conversation, Provider};

#[derive(clap::Args)]
pub struct Options {
    /// The format to print them in.
    #[arg(long, value_enum)]
    provider: Provider,
    /// Use the provider's strict mode.
    #[arg(long)]
    strict: bool,
}

pub fn run(chat: &Conversation, options: &Options) -> Exit {
    let tools = if options.strict { chat.export_strict(options.provider) } else { chat.export(options.provider) }?;
    print(&format!("{tools:#}"))
}
