//! Times argument text in and result text out, for each stack on each size, in one run.

mod by_hand;
mod ours;
mod rig;
mod rmcp;
mod timing;
mod work;

use timing::Contender;

fn main() {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_time().build().expect("a runtime");
    let _inside = runtime.enter();
    let (toolbox, by_hand, rig, rmcp) = (ours::toolbox(), by_hand::Stack::new(), rig::Stack::new(), rmcp::Stack::new());
    let chat = toolbox.conversation().tenant("acme").user("u_42");
    let names = ["floor", "toolwright", "in a conversation", "rmcp", "rig", "by hand"];
    println!("| ns per call | {} | ours ÷ floor | rmcp ÷ ours | rig ÷ ours | by hand ÷ ours |", names.join(" | "));
    println!("|---|{}", "--:|".repeat(names.len() + 4));
    for work::Case { label, tool, arguments } in &work::cases() {
        let contenders = [
            Contender::new(&runtime, async || work::floor(tool, arguments)),
            Contender::new(&runtime, async || toolbox.call(tool, arguments).await.into_text()),
            Contender::new(&runtime, async || chat.call(tool, arguments).await.into_text()),
            Contender::new(&runtime, async || rmcp.call(tool, arguments).await),
            Contender::new(&runtime, async || rig.call(tool, arguments).await),
            Contender::new(&runtime, async || by_hand.call(tool, arguments).await),
        ];
        for (name, contender) in names.iter().zip(&contenders) {
            assert_eq!(contender.result, contenders[0].result, "{name} gives another result on {label}");
        }
        let times @ [floor, ours, _, rmcp, rig, by_hand] = timing::race(&contenders);
        let ratios = [ours / floor, rmcp / ours, rig / ours, by_hand / ours].map(|ratio| format!("{ratio:.2}"));
        let times = times.map(|time| format!("{time:.0}"));
        println!("| {label} ({} B) | {} | {} |", arguments.len(), times.join(" | "), ratios.join(" | "));
    }

    println!("\n| Other paths, ordinary call | ns per call | ÷ the clean call by hand |\n|---|--:|--:|");
    let clean = work::ORDINARY;
    let (value, repairable) = (serde_json::from_str(clean).expect("JSON"), clean.replace(":3,", ":\"3\","));
    let refusable = clean.replace(":3,", ":99,");
    let paths = [
        ("by hand, clean", "\"city\"", Contender::new(&runtime, async || by_hand.call("book", clean).await)),
        (
            "from a `Value`",
            "\"city\"",
            Contender::new(&runtime, async || toolbox.call_value("book", &value).await.into_text()),
        ),
        (
            "repaired",
            "\"nights\":3",
            Contender::new(&runtime, async || toolbox.call("book", &repairable).await.into_text()),
        ),
        (
            "refused",
            "invalid_arguments",
            Contender::new(&runtime, async || toolbox.call("book", &refusable).await.into_text()),
        ),
        ("partial", "_error", Contender::new(&runtime, async || toolbox.call("book_in_part", clean).await.into_text())),
        (
            "fallback",
            "degraded",
            Contender::new(&runtime, async || toolbox.call("book_elsewhere", clean).await.into_text()),
        ),
        (
            "open breaker",
            "\"failed\"",
            Contender::new(&runtime, async || toolbox.call("book_down", clean).await.into_text()),
        ),
        (
            "cached for later",
            "\"city\"",
            Contender::new(&runtime, async || toolbox.call("book_cached", clean).await.into_text()),
        ),
        (
            "sync function",
            "\"city\"",
            Contender::new(&runtime, async || toolbox.call("book_sync", clean).await.into_text()),
        ),
    ];
    let labels = paths.each_ref().map(|(label, mark, contender)| {
        assert!(contender.result.contains(mark), "{label} took another path: {}", contender.result);
        *label
    });
    let times = timing::race(&paths.map(|(.., contender)| contender));
    for (label, time) in labels.iter().zip(times) {
        println!("| {label} | {time:.0} | {:.2} |", time / times[0]);
    }
}
