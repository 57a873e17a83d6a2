//! What an operator sees: spans, records, metrics, health, the log and its report.

mod health;
mod html;
mod log;
mod meters;
mod records;
mod report;
mod rules;
mod shop;
mod spans;
