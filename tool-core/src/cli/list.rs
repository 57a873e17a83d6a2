//! The `list` command.

use crate::{ToolInfo, Toolbox};

pub fn render(toolbox: &Toolbox) -> String {
    toolbox.tools().map(describe).collect::<Vec<_>>().join("\n")
}

fn describe(tool: &ToolInfo) -> String {
    let fallbacks: Vec<_> = tool.fallbacks.iter().map(|fallback| fallback.name.as_str()).collect();
    let links = [
        ("fallback", fallbacks.join(", ")),
        ("reconcile", tool.reconcile.clone().unwrap_or_default()),
        ("optional_fields", tool.optional_fields.join(", ")),
    ];
    let links: String = links
        .iter()
        .filter(|(_, names)| !names.is_empty())
        .map(|(option, names)| format!(", {option} [{names}]"))
        .collect();
    format!("{}\n  {}\n  {}{links}", tool.name, tool.description.lines().next().unwrap_or_default(), tool.policy)
}
