use toolwright::Classify;

#[derive(Classify)]
union ShopError {
    code: u8,
}

fn main() {}
