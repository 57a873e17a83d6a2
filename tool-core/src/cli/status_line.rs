//! A call's status on standard error: one live line on a terminal, and plain lines anywhere else.

use std::time::{Duration, Instant};

use console::{Style, style};
use indicatif::{ProgressBar, ProgressFinish, ProgressState, ProgressStyle};

use crate::Conversation;
use crate::status::{Severity, State, Update};
use crate::wording::StatusPhrase;

pub struct StatusLine {
    chat: Conversation,
    /// Hidden where standard error is no terminal.
    bar: ProgressBar,
    last_plain: String,
}

impl StatusLine {
    pub fn new(chat: &Conversation) -> Self {
        let bar = ProgressBar::new_spinner().with_finish(ProgressFinish::AndClear);
        Self { chat: chat.clone(), bar, last_plain: String::new() }
    }

    /// Prints remarks that stay above the live line.
    pub fn notes(&self) -> impl Fn(&str) + Send + Sync + use<> {
        let bar = self.bar.clone();
        move |note| bar.suspend(|| eprintln!("{}", style(note.replace(char::is_control, " ")).for_stderr().dim()))
    }

    pub fn show(&mut self, update: &Update) {
        if self.bar.is_hidden() {
            self.show_plain(update);
        } else if update.state.is_active() || update.state == State::Untracked {
            self.show_live(update);
        } else {
            self.bar.finish_and_clear();
            let (mark, colour) = look(update.severity);
            eprintln!("{}", Style::from_dotted_str(colour).for_stderr().apply_to(format!("{mark} {update}")));
        }
    }

    /// A call with nothing to tell prints nothing, so that scripts and logs stay quiet.
    fn show_plain(&mut self, update: &Update) {
        let is_routine = match update.state {
            State::Running => update.message.is_none(),
            State::Done => update.title == self.chat.words().say(StatusPhrase::Done.into(), &[("tool", &update.tool)]),
            state => state == State::Untracked,
        };
        let line = update.to_string();
        if !is_routine && line != self.last_plain {
            eprintln!("{line}");
            self.last_plain = line;
        }
    }

    fn show_live(&self, update: &Update) {
        // An approver may be asking on this same terminal, and a redraw would wipe its question.
        if update.state == State::AwaitingApproval {
            self.bar.disable_steady_tick();
            self.bar.set_style(ProgressStyle::with_template("").expect("an empty template is valid"));
            self.bar.force_draw();
            return eprintln!("{update}");
        }
        let (chat, shown, progress) = (self.chat.clone(), Instant::now(), update.progress);
        let wait = Duration::from_millis(update.wait_ms.unwrap_or(0));
        let gauge = move |_: &ProgressState, out: &mut dyn std::fmt::Write| {
            let (words, left) = (chat.words(), wait.saturating_sub(shown.elapsed()));
            let _ = match progress {
                Some(share) => write!(out, "{:.0}% ", share * 100.0),
                None if left.is_zero() => Ok(()),
                None => {
                    write!(out, "{} · ", words.say(StatusPhrase::Countdown.into(), &[("wait", &words.duration(left))]))
                }
            };
        };
        let (_, colour) = look(update.severity);
        let template = format!("{{spinner:.{colour}}} {{gauge:.{colour}}}{{wide_msg:.{colour}}}");
        let style = ProgressStyle::with_template(&template).expect("the template is valid");
        self.bar.set_style(style.tick_chars("⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏ ").with_key("gauge", gauge));
        self.bar.set_message(update.to_string());
        self.bar.enable_steady_tick(Duration::from_millis(80));
    }
}

/// The mark of an ended call, and the name of its colour.
fn look(severity: Severity) -> (char, &'static str) {
    match severity {
        Severity::Info => ('•', "cyan"),
        Severity::Success => ('✓', "green"),
        Severity::Warning => ('!', "yellow"),
        Severity::Error => ('✗', "red"),
    }
}
