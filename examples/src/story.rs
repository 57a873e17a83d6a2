//! Prints a step of a story.

use toolwright::Outcome;

/// Prints what the model and the person read of `outcome`.
pub fn show(title: &str, outcome: &Outcome) {
    let person = outcome.user_message().unwrap_or("(nothing: it worked)");
    println!("== {title}\n  model   {}\n  person  {person}", outcome.text());
}
