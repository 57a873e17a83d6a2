use toolwright::tools;

async fn backup(city: String) -> String {
    city
}

fn main() {
    let _ = tools![backup];
}
