//! What a person is shown of calls: updates, the panel and its routes, and the adapters.
//!
//! The component, the console's page, the terminal and the adapters' own clients are checked by `.ci/checks/web.sh`.

mod actions;
mod adapters;
mod console;
mod panel;
mod tools;
mod updates;
