use toolwright::tool;

struct Oops;

type Fallible<T> = Result<T, Oops>;

/// The weather in a city.
#[tool]
async fn subject() -> Fallible<String> {
    Err(Oops)
}

include!("../uses.rs");
