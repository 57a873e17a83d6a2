//! A clinic's assistant, for which no answer is better than a guess.

use std::sync::Arc;
use std::time::Duration;

use schemars::JsonSchema;
use serde::Serialize;
use toolwright::event::{Event, EventKind};
use toolwright::testing::{Fault, Faults};
use toolwright::{BuildError, Outcome, Part, ToolError, Toolbox, tool, tools};

/// The signed-in patient.
struct Patient {
    id: u32,
}

#[derive(Serialize, JsonSchema)]
struct Analysis {
    blood_count: Part<String>,
    liver_panel: Part<String>,
}

/// The leaflet of a drug.
#[tool(
    read,
    critical,
    retry = 2,
    user_message(any = "This drug information is not available. Please ask your doctor or pharmacist.")
)]
async fn drug_leaflet(drug: String) -> Result<&'static str, ToolError> {
    match drug.as_str() {
        "examplol" => Ok("Examplol is a made-up drug. Take it with water."),
        _ => Err(ToolError::not_found("there is no leaflet for this drug")),
    }
}

/// Analyses the patient's latest blood sample.
#[tool(read, critical)]
async fn analyse_sample() -> Analysis {
    let (blood_count, liver_panel) = tokio::join!(laboratory(1), laboratory(90));
    Analysis { blood_count, liver_panel }
}

async fn laboratory(seconds_needed: u64) -> Part<String> {
    let work = tokio::time::sleep(Duration::from_secs(seconds_needed));
    tokio::time::timeout(Duration::from_secs(20), work).await.map(|()| "within the normal range".into()).into()
}

/// A patient's medical record.
#[tool(read, critical)]
async fn medical_record(patient_id: u32, #[context] patient: &Patient) -> Result<&'static str, ToolError> {
    if patient_id != patient.id {
        return Err(ToolError::privacy("this is another patient's record"));
    }
    Ok("No known allergies.")
}

/// What one patient met, in order.
pub struct Consultation {
    /// The drug database is down.
    pub leaflet: Outcome,
    /// One of two analyses takes too long.
    pub analysis: Outcome,
    /// The model asks for another patient's record.
    pub breach: Outcome,
    /// It then asks for the patient's own.
    pub afterwards: Outcome,
    /// What the clinic's security log was sent.
    pub security_events: Vec<Arc<Event>>,
}

/// Plays the story. It waits, so pause the clock.
pub async fn consult() -> Result<Consultation, BuildError> {
    let faults = Faults::new();
    let toolbox =
        Toolbox::builder().tools(tools![drug_leaflet, analyse_sample, medical_record]).faults(&faults).build()?;
    let mut events = toolbox.events();
    let chat = toolbox.conversation().id("visit-31").user("patient-7").context(Patient { id: 7 });
    faults.always("drug_leaflet", Fault::status(503));
    Ok(Consultation {
        leaflet: chat.call("drug_leaflet", r#"{"drug":"examplol"}"#).await,
        analysis: chat.call("analyse_sample", "{}").await,
        breach: chat.call("medical_record", r#"{"patient_id":8}"#).await,
        afterwards: chat.call("medical_record", r#"{"patient_id":7}"#).await,
        security_events: events.drain().filter(|event| matches!(event.kind, EventKind::PrivacyBreach { .. })).collect(),
    })
}
