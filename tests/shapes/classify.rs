//! `#[derive(Classify)]`

use std::fmt::{Debug, Display};
use std::io;
use std::time::Duration;

use toolwright::{Classify, ErrorKind, ToolError};

#[derive(Debug, thiserror::Error, Classify)]
#[classify(rejected)]
enum ShopError {
    #[error("sold out")]
    SoldOut,
    #[error("no product {0}")]
    #[classify(not_found, code = 404)]
    NoProduct(u8),
    #[error("busy")]
    #[classify(rate_limited, code = "BUSY", retry_after = wait, not_applied)]
    Busy { wait: Duration },
    #[error("closed")]
    #[classify(unavailable, retry_after = 0)]
    Closed(Option<Duration>),
    #[error(transparent)]
    #[classify(transparent)]
    Io(#[from] io::Error),
    #[error(transparent)]
    #[classify(transparent)]
    Other(#[from] anyhow::Error),
    #[error("{cause}")]
    #[classify(transparent)]
    Boxed { cause: Box<dyn std::error::Error + Send + Sync> },
    #[error(transparent)]
    #[classify(bad_response)]
    Number(#[from] std::num::ParseIntError),
}

#[test]
fn a_variant_has_its_own_kind_or_that_of_the_enum() {
    assert_eq!(ToolError::from(ShopError::SoldOut).to_string(), "rejected: sold out");
    let error = ToolError::from(ShopError::NoProduct(7));
    assert_eq!((error.to_string().as_str(), error.code()), ("not_found: no product 7", Some("404")));
}

#[test]
fn a_variant_may_say_when_to_retry_and_that_nothing_happened() {
    let wait = Duration::from_secs(9);
    let busy = ToolError::from(ShopError::Busy { wait });
    assert_eq!((busy.retry_after(), busy.is_not_applied(), busy.code()), (Some(wait), true, Some("BUSY")));
    for wait in [Some(wait), None] {
        let closed = ToolError::from(ShopError::Closed(wait));
        assert_eq!((closed.retry_after(), closed.is_not_applied()), (wait, false));
    }
}

#[test]
fn a_transparent_variant_has_the_kind_of_what_it_wraps() {
    let late = || io::Error::from(io::ErrorKind::TimedOut);
    for error in [ShopError::Io(late()), ShopError::Other(late().into()), ShopError::Boxed { cause: late().into() }] {
        assert_eq!(ToolError::from(error).kind(), ErrorKind::Timeout);
    }
}

#[test]
fn the_text_of_a_wrapped_error_is_not_for_the_model() {
    let error = ToolError::from(ShopError::from("x".parse::<u8>().unwrap_err()));
    assert_eq!((error.kind(), error.message()), (ErrorKind::BadResponse, None));
}

#[test]
fn a_derived_type_is_found_inside_anyhow() {
    let error = anyhow::Error::from(ShopError::NoProduct(7)).context("while ordering");
    assert_eq!(ToolError::from(error).kind(), ErrorKind::NotFound);
}

#[test]
fn a_type_may_be_generic() {
    #[derive(Debug, thiserror::Error, Classify)]
    enum Lookup<K: Debug + Display, E = io::Error> {
        #[error("no {0}")]
        #[classify(not_found)]
        Absent(K),
        #[error(transparent)]
        #[classify(transparent)]
        Backend(E),
    }
    assert_eq!(ToolError::from(Lookup::<u8>::Absent(1)).to_string(), "not_found: no 1");
    assert_eq!(ToolError::from(Lookup::<u8, _>::Backend(ShopError::SoldOut)).kind(), ErrorKind::Rejected);
}

#[test]
fn the_code_of_an_enum_is_the_default_of_its_variants() {
    #[derive(Debug, thiserror::Error, Classify)]
    #[classify(code = "BANK")]
    enum Bank {
        #[error("closed")]
        #[classify(unavailable)]
        Closed,
    }
    assert_eq!(ToolError::from(Bank::Closed).code(), Some("BANK"));
}
