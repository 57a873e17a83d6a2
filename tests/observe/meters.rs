//! Metrics as the Prometheus exporter renders them.

use std::time::Duration;

use metrics_exporter_prometheus::PrometheusBuilder;
use tokio::time::sleep;
use toolwright::observe;

use crate::shop;

#[tokio::test(start_paused = true)]
async fn calls_retries_fallbacks_and_breakers_are_counted() {
    let recorder = PrometheusBuilder::new().build_recorder();
    let (_installed, toolbox) = (metrics::set_default_local_recorder(&recorder), shop::toolbox());
    observe::metrics(&toolbox);
    let (_, during) = tokio::join!(toolbox.call("price", r#"{"failures":"1"}"#), async {
        sleep(Duration::from_millis(10)).await;
        recorder.handle().render()
    });
    let _ = (toolbox.call("stock", "{}").await, toolbox.call("pay", "{}").await);
    toolbox.writes_ended().await;

    assert!(during.contains("toolwright_calls_in_flight{tool=\"price\"} 1\n"), "{during}");
    let page = recorder.handle().render();
    for line in [
        r#"toolwright_calls_total{tool="price",status="success",error_type="none"} 1"#,
        r#"toolwright_calls_total{tool="stock",status="degraded",error_type="network"} 1"#,
        r#"toolwright_calls_total{tool="pay",status="failed",error_type="timeout"} 1"#,
        r#"toolwright_call_duration_seconds_sum{tool="price"} 1.2"#,
        r#"toolwright_calls_in_flight{tool="price"} 0"#,
        r#"toolwright_failed_attempts_total{tool="price",error_type="unavailable"} 1"#,
        r#"toolwright_retries_total{tool="price"} 1"#,
        r#"toolwright_repaired_calls_total{tool="price"} 1"#,
        r#"toolwright_fallbacks_total{tool="stock",fallback="backup"} 1"#,
        r#"toolwright_breaker_changes_total{tool="stock",state="open"} 1"#,
        r#"toolwright_late_results_total{tool="pay",result="success"} 1"#,
    ] {
        assert!(page.lines().any(|each| each == line), "no `{line}` in\n{page}");
    }
}

#[tokio::test]
async fn invented_names_users_and_error_texts_make_no_series() {
    let recorder = PrometheusBuilder::new().build_recorder();
    let (_installed, toolbox) = (metrics::set_default_local_recorder(&recorder), shop::toolbox());
    observe::metrics(&toolbox);
    let mut sizes = Vec::new();
    for number in 0..50 {
        let chat = toolbox.conversation().tenant(format!("t{number}")).user(format!("u{number}"));
        let _ = chat.call(&format!("made_up_{number}"), "{}").await;
        let _ = chat.call("raise", &format!(r#"{{"text":"error {number}"}}"#)).await;
        sizes.push(recorder.handle().render().lines().count());
    }
    assert_eq!(sizes[0], sizes[49]);
    assert!(recorder.handle().render().contains(r#"{tool="(unknown)",status="failed",error_type="unknown_tool"} 50"#));
}
