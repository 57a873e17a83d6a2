//! The clauses say what the policy does and nothing else, in the conversation's language.

use toolwright::hooks::Approval;
use toolwright::policy::{Breaker, Effect, Policy, Rate, Retry, Stale};
use toolwright::wording::Phrase;
use toolwright::{ErrorKind, Language, Provider, Tool, Toolbox};

use crate::support::*;

fn scripted(name: &str, policy: Policy) -> Tool {
    Service::new([down()]).tool(name, policy)
}

fn clauses_of(tool: Tool) -> String {
    let toolbox = Toolbox::builder()
        .tools([tool, scripted("other", read())])
        .approver(async |_| Approval::Denied)
        .build()
        .unwrap();
    toolbox.system_prompt().split("### ").nth(1).unwrap().to_owned()
}

#[test]
fn each_promise_is_made_by_exactly_the_tools_that_keep_it() {
    let mut worded = read();
    worded.model_message.set(ErrorKind::NotFound, "Offer a search.");
    let tools = [
        ("retries are automatic", scripted("t", Policy { retry: Retry::times(1), ..read() })),
        ("circuit_open", scripted("t", Policy { breaker: Some(Breaker::after(Rate::per_minute(5))), ..read() })),
        ("degraded\" from backup", scripted("t", read()).fallback(scripted("backup", read()))),
        ("cache", scripted("t", Policy { stale: Some(Stale::max_age(seconds(9))), ..read() })),
        ("forecast missing", scripted("t", read()).optional_fields(["forecast"])),
        ("outcome_unknown", scripted("t", Policy { retry: Retry::times(1), ..policy(Effect::Write) })),
        ("Not approved", scripted("t", Policy { approval: true, ..read() })),
        ("never guess", scripted("t", Policy { critical: true, ..read() })),
        ("try other", scripted("t", Policy { alternatives: vec!["other".into()], ..read() })),
        ("not_found: Offer a search.", scripted("t", worded)),
    ];
    for (own, tool) in tools.clone() {
        let clauses = clauses_of(tool);
        assert!((3..=4).contains(&clauses.matches("\n- ").count()), "{clauses}");
        for (promise, _) in &tools {
            assert_eq!(clauses.contains(promise), *promise == own, "{promise} in {clauses}");
        }
    }
}

#[test]
fn shared_rules_stand_once_and_everything_is_byte_stable() {
    let build = || toolbox((0..20).map(|number| scripted(&format!("t{}", number * 7 % 20), read())));
    let shown =
        |toolbox: Toolbox| format!("{}{}", toolbox.system_prompt(), toolbox.export(Provider::OpenAiChat).unwrap());
    assert_eq!(shown(build()).matches("Never invent").count(), 1);
    assert_eq!(shown(build()), shown(build()));
    assert_eq!(toolbox([]).system_prompt(), "");
}

#[tokio::test]
async fn each_conversation_has_its_language_and_any_phrase_can_be_replaced() {
    let builder = Toolbox::builder().tool(scripted("t", read())).wording(
        Language::English,
        Phrase::NoSuchTool,
        "kein Werkzeug {name}",
    );
    let toolbox = builder.build().unwrap();
    let chinese = toolbox.conversation().language(Language::Chinese);
    assert!(chinese.system_prompt().starts_with("## 工具失败时的处理"));
    assert_eq!(chinese.call("t", "{}").await.user_message(), Some("服务暂时不可用。请稍后再试。"));
    assert_eq!(seen(&chinese.call("t", r#"{"id":"x"}"#).await)["problems"][0]["message"], "应为整数，实际为字符串");
    assert_eq!(seen(&toolbox.call("xyz", "{}").await)["message"], "kein Werkzeug xyz");
    assert_eq!(seen(&chinese.call("xyz", "{}").await)["message"], "没有名为 xyz 的工具");
    let stray = Toolbox::builder().wording(Language::English, Phrase::NoSuchTool, "{nmae}").build().unwrap_err();
    assert_eq!(stray.to_string(), "the wording of NoSuchTool has no placeholder {nmae}");
}
