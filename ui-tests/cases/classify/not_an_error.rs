use toolwright::Classify;

#[derive(Debug, Classify)]
#[classify(not_found)]
struct ShopError;

fn main() {}
