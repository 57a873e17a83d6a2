//! The `call` command.

use std::pin::pin;
use std::process::ExitCode;

use super::{Exit, print, read_input};
use crate::event::{Event, EventKind};
use crate::policy::Policy;
use crate::wording::{Phrase, Words};
use crate::{Conversation, Toolbox};

#[derive(clap::Args)]
pub struct Options {
    /// The tool's name.
    name: String,
    /// Its arguments as a JSON object, or `-` to read them from standard input.
    #[arg(default_value = "{}")]
    arguments: String,
}

pub async fn run(toolbox: &Toolbox, chat: &Conversation, options: Options) -> Exit {
    let arguments = if options.arguments == "-" { read_input()? } else { options.arguments };
    let mut events = chat.events();
    let mut call = pin!(chat.call(&options.name, &arguments));
    let outcome = loop {
        tokio::select! {
            biased;
            Some(event) = events.next() => show(&event, chat.words()),
            outcome = &mut call => break outcome,
        }
    };
    events.drain().for_each(|event| show(&event, chat.words()));
    print(outcome.text())?;
    if let Some(message) = outcome.user_message() {
        eprintln!("{message}");
    }
    // Leaving now would drop a write half way.
    let _ = tokio::time::timeout(Policy::WRITE_GRACE, toolbox.writes_ended()).await;
    events.drain().for_each(|event| show(&event, chat.words()));
    Ok(if outcome.is_failed() { ExitCode::FAILURE } else { ExitCode::SUCCESS })
}

fn show(event: &Event, words: Words<'_>) {
    let line = match &event.kind {
        EventKind::Retrying { source, retry, limit, .. } => {
            words.say(Phrase::StatusRetrying, &[("tool", source), ("retry", retry), ("limit", limit)])
        }
        EventKind::FallingBack { source, .. } => words.say(Phrase::StatusFallingBack, &[("tool", source)]),
        EventKind::LateResult { source, cause: None } => words.say(Phrase::StatusLateSuccess, &[("tool", source)]),
        // Whoever runs a command line is the operator too.
        EventKind::AttemptFailed { source, cause, .. } => {
            [format!("{source}: {}", cause.kind)].iter().chain(&cause.chain).cloned().collect::<Vec<_>>().join(": ")
        }
        _ => return,
    };
    eprintln!("{}", line.replace(char::is_control, " "));
}
