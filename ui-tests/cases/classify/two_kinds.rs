use toolwright::{Classify, ToolError};

#[derive(Debug, thiserror::Error, Classify)]
enum ShopError {
    #[error("no such product")]
    #[classify(not_found, rejected)]
    NoProduct,
}

fn main() {
    let _ = |error: ShopError| ToolError::from(error);
}
