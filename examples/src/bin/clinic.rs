//! Critical tools, which never guess or answer in part, and a privacy breach that ends the conversation.

use toolwright_examples::clinic;
use toolwright_examples::story::show;

#[tokio::main(flavor = "current_thread", start_paused = true)]
async fn main() -> anyhow::Result<()> {
    let consultation = clinic::consult().await?;
    show("The drug database is down", &consultation.leaflet);
    show("One of two analyses times out", &consultation.analysis);
    show("The model asks for another patient's record", &consultation.breach);
    show("The conversation is over", &consultation.afterwards);
    for event in &consultation.security_events {
        println!("== Security event\n  {}", serde_json::to_string(event)?);
    }
    Ok(())
}
