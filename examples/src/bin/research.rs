//! Four tools in one turn: one fails, one answers in part, and one banner tells the person.

#[tokio::main(flavor = "current_thread", start_paused = true)]
async fn main() -> anyhow::Result<()> {
    let turn = toolwright_examples::research::turn().await?;
    for call in &turn.calls {
        println!("== {}\n  {}", call.name, call.outcome.text());
    }
    println!("== The banner\n  {}", turn.notice().unwrap_or("(none)").replace('\n', "\n  "));
    Ok(())
}
