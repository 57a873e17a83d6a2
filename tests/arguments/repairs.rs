//! A form with exactly one lossless reading gives the same result as the clean form, at any depth and for any type.

use serde_json::{Value, json};
use toolwright::policy::Effect;
use toolwright::{Toolbox, tools};

use crate::book::book;
use crate::types::echo;
use crate::{paths, toolbox, verdict};

#[tokio::test]
async fn each_lossless_form_gives_the_clean_result() {
    let toolbox = toolbox(tools![echo]);
    for (sent, clean) in [
        (r#"{"points":[{"lat":" -1.5","isExact":"TRUE"}]}"#, json!({"points": [{"lat": -1.5, "is_exact": true}]})),
        (r#"{"points":["{\"lat\":1}"]}"#, json!({"points": [{"lat": 1}]})),
        (r#"{"point":{"lat":1,"is_exact":null},"points":""}"#, json!({"point": {"lat": 1}})),
        (r#"{"internal":{"steps":3.0,"OP":"Move"}}"#, json!({"internal": {"op": "move", "steps": 3}})),
        (r#"{"internal":"{'op':'goTo','lat':'2'}"}"#, json!({"internal": {"op": "go_to", "lat": 2}})),
        (r#"{"external":"NOWHERE"}"#, json!({"external": "nowhere"})),
        (r#"{"external":{"Between":"[1,\"-2\"]"}}"#, json!({"external": {"between": [1, -2]}})),
        (r#"{"adjacent":{"data":7,"kind":"name"}}"#, json!({"adjacent": {"kind": "name", "data": "7"}})),
        (
            r#"{"untagged":{"name":123456789012345678901234567890}}"#,
            json!({"untagged": {"name": "123456789012345678901234567890"}}),
        ),
        (r#"{"untagged":"true"}"#, json!({"untagged": true})),
        (r#"{"untagged":"7"}"#, json!({"untagged": [7]})),
        (r#"{"flat":{"id":"1","op":"stop"}}"#, json!({"flat": {"id": 1, "op": "stop"}})),
        (r#"{"tree":{"size":1,"children":[{"Size":2e0}]}}"#, json!({"tree": {"size": 1, "children": [{"size": 2}]}})),
        (
            r#"{"pair":["1",2],"byName":{"A":"1","a":2},"by_id":{"7":"false"}}"#,
            json!({"pair": [1, "2"], "by_name": {"A": 1, "a": 2}, "by_id": {"7": false}}),
        ),
        (
            r#"{"big":9007199254740992.0,"set":3,"blood":"a-"}"#,
            json!({"big": 9_007_199_254_740_992_i64, "set": [3], "blood": "A-"}),
        ),
        (r#"{"big":-0,"big":"0"}"#, json!({"big": 0})),
        (
            "\u{feff} ```JSON\r\n{big: 1, free: [True, None, 'it\\'s',],}\r\n```\n",
            json!({"big": 1, "free": [true, null, "it's"]}),
        ),
        (r#"{"parameters":"{\"big\":1}"}"#, json!({"big": 1})),
        ("", json!({})),
        (" null ", json!({})),
    ] {
        let (repaired, clean) = (toolbox.call("echo", sent).await, toolbox.call_value("echo", &clean).await);
        assert_eq!((verdict(&repaired), clean.repairs()), (Ok(verdict(&clean).unwrap()), &[][..]), "{sent}");
        assert!(!repaired.repairs().is_empty(), "{sent}");
    }
}

#[tokio::test]
async fn anything_lossy_or_ambiguous_is_refused() {
    let toolbox = toolbox(tools![echo]);
    for (sent, path) in [
        (r#"{"big":9007199254740993.0}"#, "/big"),
        (r#"{"big":1.0000000000000000001}"#, "/big"),
        (r#"{"big":9223372036854775808}"#, "/big"),
        (r#"{"big":"1.000"}"#, "/big"),
        (r#"{"big":"+1"}"#, "/big"),
        (r#"{"big":true}"#, "/big"),
        (r#"{"small":1e300}"#, "/small"),
        (r#"{"small":"NaN"}"#, "/small"),
        (r#"{"free":1e999}"#, "/free"),
        (r#"{"blood":"A"}"#, "/blood"),
        (r#"{"blood":"Mb"}"#, "/blood"),
        (r#"{"pair":[1,1.5]}"#, "/pair/1"),
        (r#"{"point":{"lat":1,"is_exact":1}}"#, "/point/is_exact"),
        (r#"{"by_name":{"a":1,"a":2}}"#, "/by_name/a"),
        (r#"{"free":[{"a":1,"a":2}]}"#, "/free/0/a"),
        (r#"{"by_id":{"1":true,"01":false}}"#, "/by_id/01"),
        (r#"{"open":{"ID":1}}"#, "/open/id"),
        (r#"{"few":"1，2"}"#, "/few"),
        (r#"{"big":"","big":1}"#, "/big"),
        (r#"{"piont":{"big":1}}"#, "/piont"),
        (r#"{"filter":{"colour":"red"}}"#, "/filter"),
        (r#"{"code":"\d"}"#, ""),
        (r#"{"code":"\ud800"}"#, ""),
    ] {
        assert_eq!(paths(&toolbox.call("echo", sent).await), [path], "{sent}");
    }
}

#[tokio::test]
async fn repairs_are_recorded_with_their_paths() {
    let outcome =
        toolbox(tools![book]).call("book", r#"{input: {"City":"Porto","nights":"3","pets":null,"nights":3}}"#).await;
    let repairs: Vec<_> = outcome.repairs().iter().map(ToString::to_string).collect();
    assert_eq!(
        repairs,
        ["syntax", "wrapper", "spelling at /city", "type at /nights", "absence at /pets", "duplicate at /nights"]
    );
}

#[tokio::test]
async fn an_empty_text_never_means_absent_for_a_declared_write() {
    for (effect, refused) in
        [(Effect::Write, vec!["/budget"]), (Effect::Idempotent, vec!["/budget"]), (Effect::Read, vec![])]
    {
        let toolbox =
            Toolbox::builder().tools(tools![book]).tune("book", move |policy| policy.effect = effect).build().unwrap();
        assert_eq!(
            paths(&toolbox.call("book", r#"{"city":"Porto","nights":3,"budget":"","pets":null}"#).await),
            refused
        );
    }
}

#[tokio::test]
async fn with_repair_off_only_what_needs_none_is_accepted() {
    let (lenient, strict) =
        (toolbox(tools![book]), Toolbox::builder().tools(tools![book]).repair(false).build().unwrap());
    for case in crate::book::cases() {
        let outcome = lenient.call("book", &case.arguments).await;
        let clean: Option<Value> = verdict(&outcome).ok().filter(|_| outcome.repairs().is_empty());
        assert_eq!(verdict(&strict.call("book", &case.arguments).await).ok(), clean, "{}", case.arguments);
    }
}
