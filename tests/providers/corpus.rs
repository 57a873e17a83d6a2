//! Writes our exports and messages out for the vendors' SDKs to judge. `.ci/checks/providers-sdks.sh` runs this.

use std::{env, fs};

use serde_json::{Value, json};
use toolwright::Provider;

use crate::support::{MODELS, chat, response};
use crate::{mcp, stream, zoo};

#[tokio::test]
#[ignore = "writes a file for the SDK checks"]
async fn the_corpus_covers_every_type_and_every_form_of_result() {
    let (mut exports, mut histories) = (Vec::new(), Vec::new());
    for provider in Provider::ALL.into_iter().filter(|provider| *provider != Provider::Json) {
        let alone = zoo::calls().into_iter().map(|(name, _)| zoo::toolbox().conversation().allow([name]));
        for chat in alone.chain([mcp::reports().conversation()]) {
            // Which of these are errors is pinned by the tests of exports.
            for (is_strict, tools) in [(false, chat.export(provider)), (true, chat.export_strict(provider))] {
                exports.extend(
                    tools.map(|tools| json!({"provider": provider.as_str(), "strict": is_strict, "tools": tools})),
                );
            }
        }
    }
    let odd = [
        ("lost", json!({})),
        ("chart", json!({})),
        ("silent", json!("")),
        ("no.such", json!("{\"cut")),
        ("double", json!({})),
    ];
    let ways = mcp::WAYS.map(|(way, _)| ("report", json!({"way": way})));
    for (chat, calls) in [
        (zoo::toolbox().conversation(), zoo::calls()),
        (chat(), odd.into()),
        (mcp::reports().conversation(), ways.into()),
    ] {
        let bodies = MODELS.map(|provider| (provider, response(provider, &calls, false)));
        let requests =
            calls.iter().map(|(name, arguments)| (Provider::Mcp, json!({"name": name, "arguments": arguments})));
        for (provider, body) in bodies.into_iter().chain(requests) {
            let turn = chat.respond(provider, &body).await.unwrap();
            assert!(!turn.calls.is_empty());
            histories.push(json!({"provider": provider.as_str(), "messages": turn.messages}));
        }
    }
    for provider in MODELS {
        let messages = stream::turn(provider, &stream::events(provider)).await.messages;
        histories.push(json!({"provider": provider.as_str(), "messages": messages}));
    }
    let corpus: Value = json!({"exports": exports, "histories": histories});
    fs::write(env::var("TOOLWRIGHT_CORPUS").unwrap(), corpus.to_string()).unwrap();
}
