use toolwright::testing::Expect;
use toolwright::{ErrorKind, Outcome, ToolError};

use crate::with_rules;

const BANK: &str = include_str!("bank.toml");

async fn fail(rules: &str, tool: &str, error: ToolError) -> Outcome {
    let (toolbox, faults) = with_rules(&[rules.as_bytes()]).unwrap();
    faults.always(tool, error);
    toolbox.call(tool, "{}").await
}

fn frozen() -> ToolError {
    ToolError::from(ErrorKind::Unavailable).with_code("ACCT_FROZEN")
}

#[tokio::test(start_paused = true)]
async fn a_rule_sets_the_kind_the_advice_and_the_persons_sentence() {
    let outcome = fail(BANK, "balance", frozen()).await;
    Expect::failed(ErrorKind::PermissionDenied).attempts(1).assert(&outcome);
    assert_eq!(outcome.failure().unwrap().next, "Do not try another account.\nTell the person to call the bank.");
    assert_eq!(outcome.user_message(), Some("Your account is frozen. Please call the café branch."));
}

#[tokio::test(start_paused = true)]
async fn a_rule_applies_only_when_all_of_its_conditions_hold() {
    let error = |status, body: &str| ToolError::from_status(status).with_source(body.to_owned());
    Expect::failed(ErrorKind::Unavailable).attempts(3).assert(&fail(BANK, "balance", error(409, "End of day")).await);
    for (tool, error) in [
        ("transfer", error(409, "End of day")),
        ("balance", error(402, "End of day")),
        ("balance", error(409, "Version conflict")),
    ] {
        Expect::failed(ErrorKind::Rejected).attempts(1).assert(&fail(BANK, tool, error).await);
    }
}

#[tokio::test(start_paused = true)]
async fn a_pattern_reads_the_message_and_the_cause_chain_without_showing_the_chain() {
    let foreign = ToolError::from(anyhow::anyhow!("row 17: over daily limit").context("posting"));
    for error in [ToolError::rejected("over monthly limit"), foreign] {
        let kind = error.kind();
        let outcome = fail(BANK, "balance", error).await;
        Expect::failed(kind).model_reads("Offer a smaller amount.").assert(&outcome);
        assert!(!outcome.text().contains("row 17"));
    }
}

#[tokio::test(start_paused = true)]
async fn the_first_match_applies_and_an_earlier_file_overrides_a_later_one() {
    let outcome = fail(BANK, "balance", frozen().with_source("over daily limit")).await;
    assert!(outcome.text().contains("call the bank") && !outcome.text().contains("smaller"));
    let (toolbox, faults) =
        with_rules(&[b"[[rule]]\ncode = 'ACCT_FROZEN'\nkind = 'not_found'", BANK.as_bytes()]).unwrap();
    faults.always("balance", frozen());
    Expect::failed(ErrorKind::NotFound).assert(&toolbox.call("balance", "{}").await);
}

#[tokio::test(start_paused = true)]
async fn a_rule_can_report_a_privacy_breach_but_never_talk_one_down() {
    let (toolbox, faults) = with_rules(&[BANK.as_bytes()]).unwrap();
    for error in [ToolError::from_status(451), ToolError::privacy("over daily limit").with_code("ACCT_FROZEN")] {
        let chat = toolbox.conversation();
        faults.always("balance", error);
        Expect::failed(ErrorKind::Privacy).attempts(1).assert(&chat.call("balance", "{}").await);
        assert!(chat.is_halted());
    }
}

#[tokio::test(start_paused = true)]
async fn a_rule_cannot_make_a_write_run_twice() {
    let rules = "[[rule]]\ncode = 409\nkind = 'unavailable'\nadvice = 'Just try again.'";
    let outcome = fail(rules, "transfer", ToolError::from_status(409)).await;
    Expect::failed(ErrorKind::Unavailable).attempts(1).outcome_unknown(true).assert(&outcome);
}

#[tokio::test(start_paused = true)]
async fn line_endings_and_a_byte_order_mark_change_nothing() {
    let clean = fail(BANK, "balance", frozen()).await;
    for variant in [BANK.replace('\n', "\r\n"), format!("\u{feff}{BANK}"), format!("{BANK}\n \n"), BANK.trim().into()] {
        assert_eq!(fail(&variant, "balance", frozen()).await.text(), clean.text());
    }
}
