//! Which actions a person is offered.

use toolwright::status::ActionKind::{self, GoOn, Reconnect, Rephrase, TryAgain};
use toolwright::status::{State, Update, Updates};
use toolwright::testing::Fault;
use toolwright::{ErrorKind, ToolError};

use crate::updates::{QUERY, ending, start};

fn kinds(update: &Update) -> Vec<ActionKind> {
    update.actions.iter().map(|action| action.kind).collect()
}

#[tokio::test(start_paused = true)]
async fn the_actions_fit_the_failure() {
    for (kind, expected) in [
        (ErrorKind::Network, &[TryAgain, GoOn][..]),
        (ErrorKind::Internal, &[TryAgain, GoOn]),
        (ErrorKind::Unauthenticated, &[Reconnect, TryAgain, GoOn]),
        (ErrorKind::NotFound, &[Rephrase, GoOn]),
        (ErrorKind::InvalidArguments, &[Rephrase, GoOn]),
        (ErrorKind::PermissionDenied, &[GoOn]),
        (ErrorKind::Cancelled, &[TryAgain]),
        (ErrorKind::Privacy, &[]),
    ] {
        let (chat, faults) = start();
        faults.always("search", kind);
        assert_eq!(kinds(&ending(&chat, "search", QUERY).await), expected, "{kind}");
    }
}

#[tokio::test(start_paused = true)]
async fn nothing_that_may_write_is_offered_again() {
    let errors = ErrorKind::ALL.iter().flat_map(|&kind| [ToolError::from(kind), ToolError::from(kind).not_applied()]);
    for fault in errors.map(Fault::Error).chain([Fault::Hang, Fault::Panic, Fault::LostReply]) {
        for (tool, failing) in [("pay", "pay"), ("plain", "plain"), ("basket", "pay")] {
            let (chat, faults) = start();
            faults.always(failing, fault.clone());
            let update = ending(&chat, tool, "{}").await;
            assert!(!update.state.has_result() && !update.offers(TryAgain), "{tool} after {fault}: {update:?}");
        }
    }
}

#[tokio::test(start_paused = true)]
async fn a_nested_write_in_doubt_leaves_its_caller_unconfirmed() {
    let (chat, faults) = start();
    faults.always("pay", Fault::LostReply);
    let update = ending(&chat, "basket", "{}").await;
    assert_eq!((update.state, kinds(&update)), (State::Unconfirmed, vec![]));
    assert!(update.message.unwrap().ends_with("Please check before you try again."));
}

#[tokio::test(start_paused = true)]
async fn a_fallback_does_not_hide_a_nested_write_in_doubt() {
    let (chat, faults) = start();
    faults.always("pay", Fault::LostReply);
    let update = ending(&chat, "quote", "{}").await;
    assert_eq!((update.state, kinds(&update)), (State::Fallback, vec![GoOn]));
    assert!(update.message.unwrap().ends_with("Please check before you try again."));
}

#[tokio::test(start_paused = true)]
async fn a_critical_result_cannot_be_gone_without() {
    let (chat, faults) = start();
    faults.always("dose", ErrorKind::Timeout);
    assert_eq!(kinds(&ending(&chat, "dose", "{}").await), [TryAgain]);
}

#[tokio::test(start_paused = true)]
async fn an_expired_account_behind_a_fallback_can_be_reconnected() {
    let (chat, faults) = start();
    faults.always("rate", Fault::status(401));
    let update = ending(&chat, "rate", "{}").await;
    assert_eq!((update.state, update.actions[0].url.as_deref()), (State::Fallback, Some("/connect/rate")));
}

#[tokio::test(start_paused = true)]
async fn without_a_link_there_is_no_reconnect() {
    let (chat, faults) = start();
    faults.always("mail", Fault::status(401));
    let mut updates = Updates::of(&chat);
    assert!(chat.call("mail", "{}").await.is_failed());
    assert_eq!(kinds(&updates.drain().last().unwrap()), [TryAgain, GoOn]);
}
