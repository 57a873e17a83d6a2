//! Makes each page of the manual the doc of a module, so that `cargo test` compiles every snippet in it.

use std::fmt::Write;
use std::path::PathBuf;
use std::{env, fs};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    println!("cargo::rerun-if-changed=../docs");
    let mut modules = String::new();
    for entry in fs::read_dir("../docs")? {
        let path = entry?.path().canonicalize()?;
        if let Some(name) = path.file_name().and_then(|name| name.to_str()?.strip_suffix(".md")) {
            writeln!(modules, "#[doc = include_str!({path:?})] mod r#{} {{}}", name.replace('-', "_"))?;
        }
    }
    Ok(fs::write(PathBuf::from(env::var("OUT_DIR")?).join("pages.rs"), modules)?)
}
