use toolwright::tools;

struct Weather;

fn main() {
    let _ = tools![Weather];
}
