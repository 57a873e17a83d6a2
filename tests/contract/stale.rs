//! The cache of last good results.

use futures_util::future::join_all;
use toolwright::policy::{Breaker, Policy, Rate, Stale};
use toolwright::{Conversation, ErrorKind, Status, Toolbox, tool, tools};

use crate::support::*;

/// Quotes.
#[tool(stale = "1h")]
async fn price(
    _id: u32,
    #[arg(default = 1.0)] _count: f64,
    _note: Option<String>,
    #[state] service: &Service,
) -> Reply {
    service.answer().await
}

const ONE: &str = r#"{"_id":1}"#;

fn cached(change: impl FnOnce(&mut Stale)) -> Policy {
    let mut stale = Stale::max_age(seconds(3_600));
    change(&mut stale);
    Policy { stale: Some(stale), ..read() }
}

async fn result(chat: &Conversation, tool: &str) -> Option<String> {
    chat.call(tool, "{}").await.result().map(|json| json.trim_matches('"').to_owned())
}

#[tokio::test(start_paused = true)]
async fn the_last_good_result_is_served_with_its_age_until_max_age() {
    let service = Service::new([ok("9"), ok("10"), down()]);
    let toolbox = service.serving(tools![price]);
    assert_eq!([toolbox.call("price", ONE).await.text(), toolbox.call("price", ONE).await.text()], ["9", "10"]);
    wait(3_600).await;
    let outcome = toolbox.call("price", ONE).await;
    let notice = "This was saved 60 min ago and may have changed.";
    assert_eq!(
        outcome.text(),
        format!(r#"{{"status":"degraded","source":"cache","age_s":3600,"notice":"{notice}","result":"10"}}"#)
    );
    assert_eq!(outcome.user_message(), Some(notice));
    wait(1).await;
    assert_failed(&toolbox.call("price", ONE).await, ErrorKind::Unavailable);
}

#[tokio::test]
async fn arguments_that_mean_the_same_share_an_entry_and_no_others_do() {
    let toolbox = Service::new([ok("9"), down()]).serving(tools![price]);
    let _ = toolbox.call("price", ONE).await;
    for same in [r#"{ "_count": 1, "_id": 1 }"#, r#"{"_id":"1","_note":null,"_count":1.0}"#] {
        assert_eq!(toolbox.call("price", same).await.status(), Status::Degraded, "{same}");
    }
    for other in [r#"{"_id":2}"#, r#"{"_id":1,"_count":2}"#, r#"{"_id":1,"_note":""}"#] {
        assert_eq!(toolbox.call("price", other).await.status(), Status::Failed, "{other}");
    }
}

#[tokio::test]
async fn it_is_served_only_after_an_outage_and_a_denial_or_not_found_evicts_it() {
    for kind in ErrorKind::ALL {
        let toolbox = Service::new([ok("9"), fail(*kind), down()]).serving(tools![price]);
        let _ = toolbox.call("price", ONE).await;
        let is_served =
            [toolbox.call("price", ONE).await, toolbox.call("price", ONE).await].map(|outcome| !outcome.is_failed());
        let is_outage = kind.is_transient() || matches!(kind, ErrorKind::CircuitOpen | ErrorKind::BadResponse);
        let evicts = matches!(kind, ErrorKind::PermissionDenied | ErrorKind::NotFound | ErrorKind::Privacy);
        assert_eq!(is_served, [is_outage, !evicts], "{kind}");
    }
}

#[tokio::test]
async fn tenants_share_entries_only_when_the_tool_says_so() {
    for shared in [false, true] {
        let toolbox = toolbox([Service::new([ok("acme's"), down()]).tool("t", cached(|stale| stale.shared = shared))]);
        result(&toolbox.conversation().tenant("acme").user("a"), "t").await;
        assert!(result(&toolbox.conversation().tenant("acme").user("b"), "t").await.is_some());
        assert_eq!(result(&toolbox.conversation().tenant("globex"), "t").await.is_some(), shared);
        assert_eq!(result(&toolbox.conversation(), "t").await.is_some(), shared);
    }
}

#[tokio::test]
async fn a_personal_result_is_kept_for_its_user_alone_and_not_at_all_without_one() {
    /// Reads the inbox.
    #[tool(stale(max_age = "1h", shared))]
    async fn inbox(#[context] _account: &u32, #[state] service: &Service) -> Reply {
        service.answer().await
    }
    let toolbox = Service::new([ok("a's"), ok("anyone's"), down()]).serving(tools![inbox]);
    let anonymous = || toolbox.conversation().context(7_u32).tenant("acme");
    result(&anonymous().user("a"), "inbox").await;
    result(&anonymous(), "inbox").await;
    assert_eq!(result(&anonymous().user("a"), "inbox").await.as_deref(), Some("a's"));
    for other in [anonymous().user("b"), anonymous(), anonymous().tenant("globex").user("a")] {
        assert_eq!(result(&other, "inbox").await, None);
    }
}

#[tokio::test]
async fn it_comes_after_the_fallbacks_and_holds_only_the_tools_own_whole_results() {
    let (service, backup) = (Service::new([ok("own"), ok("too long"), down()]), Service::new([ok("other"), down()]));
    let policy = Policy { max_output: 5, ..cached(|stale| stale.notice = Some("Old.".into())) };
    let chat = toolbox([service.tool("t", policy).fallback(backup.tool("backup", read()))]).conversation();
    for expected in [Some("own"), None, Some("other"), Some("own")] {
        assert_eq!(result(&chat, "t").await.as_deref(), expected);
    }
    assert_eq!(chat.call("t", "{}").await.user_message(), Some("Old."));
}

#[tokio::test]
async fn a_partial_result_is_not_kept() {
    /// Lists.
    #[tool(stale = "1h")]
    async fn list(#[state] service: &Service) -> Vec<toolwright::Part<String>> {
        vec![service.answer().await.into(), service.answer().await.into()]
    }
    let toolbox = Service::new([ok("a"), down()]).serving(tools![list]);
    assert_eq!(
        [toolbox.call("list", "{}").await.status(), toolbox.call("list", "{}").await.status()],
        [Status::Partial, Status::Failed]
    );
}

#[tokio::test(start_paused = true)]
async fn refresh_renews_it_in_the_background_once_per_key() {
    let (service, backup) = (Service::new([ok("old"), down()]), Service::new([down()]));
    let toolbox =
        toolbox([service.tool("t", cached(|stale| stale.refresh = true)).fallback(backup.tool("backup", read()))]);
    let (chat, mut events) = (toolbox.conversation(), toolbox.events());
    result(&chat, "t").await;
    join_all((0..5).map(|_| result(&chat, "t"))).await;
    service.now(ok("new"));
    wait(100).await;
    assert_eq!(service.runs(), 1 + 5 + 1);
    assert!(events.drain().any(|event| event.call.is_background && event.call.parent.is_some()));
    service.now(down());
    assert_eq!(result(&chat, "t").await.as_deref(), Some("new"));
    wait(100).await;
    assert_eq!((service.runs(), backup.runs()), (9, 6), "a refresh that fails starts no other, and no fallback");
}

#[tokio::test(start_paused = true)]
async fn a_refresh_waits_for_the_breaker() {
    let service = Service::new([ok("old"), down(), ok("new")]);
    let policy = Policy { breaker: Some(Breaker::after(Rate::per_minute(1))), ..cached(|stale| stale.refresh = true) };
    let chat = toolbox([service.tool("t", policy)]).conversation();
    join_all((0..3).map(|_| result(&chat, "t"))).await;
    wait(100).await;
    assert_eq!(service.starts(), [0.0, 0.0, 30.0]);
}

#[tokio::test(start_paused = true)]
async fn a_slow_or_broken_store_never_fails_or_stalls_a_read() {
    for health in [Health::Broken, Health::Frozen, Health::Panicking] {
        let (store, start) = (FlakyStore::default(), tokio::time::Instant::now());
        store.set_health(health);
        let toolbox = Toolbox::builder()
            .tool(Service::new([ok("9"), down()]).tool("t", cached(|_| {})))
            .store(store)
            .build()
            .unwrap();
        assert_eq!((toolbox.call("t", "{}").await.text(), start.elapsed()), ("9", seconds(0)));
        assert_failed(&toolbox.call("t", "{}").await, ErrorKind::Unavailable);
        assert!(start.elapsed() < seconds(1));
    }
}
