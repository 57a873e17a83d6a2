use toolwright::toolset;

#[toolset]
fn weather() {}

fn main() {
    weather();
}
