use toolwright::{Classify, ToolError};

#[derive(Debug, thiserror::Error, Classify)]
enum ShopError {
    #[error("no such product")]
    #[classify(rate_limited, retry_after = 0)]
    NoProduct(u64),
}

fn main() {
    let _ = |error: ShopError| ToolError::from(error);
}
