//! A language model chooses between retrying, degrading and stopping, by what the person needs.
//!
//! Set `OPENAI_BASE_URL`, `OPENAI_MODEL` and, if it needs one, `OPENAI_API_KEY` to use a real model.
//! For an `https` endpoint, add `--features reqwest/rustls` to `cargo run`.

use toolwright_examples::advisor::{self, Model};
use toolwright_examples::story::show;

#[tokio::main]
async fn main() -> anyhow::Result<()> {
    let model = Model::from_environment().await?;
    for situation in advisor::SITUATIONS {
        show(situation, &advisor::ask(model.clone(), situation).await?);
    }
    Ok(())
}
