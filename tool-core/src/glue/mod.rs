//! All that generated code calls. The macros emit tables and a closure; every decision is made here or below.

mod checks;
mod errors;
mod inputs;
mod parameter;
mod returns;
mod signature;

use std::any::TypeId;

pub use checks::*;
pub use errors::*;
pub use inputs::{Flattened, Inputs, This, call, context, flattened, state};
pub use inventory;
pub use parameter::{HasLength, HasRange, IsText, Param, Parameter, constraints, param};
pub use returns::{Reply, ladder, output_schema};
pub use serde_json::Value;
use tokio_util::task::AbortOnDropHandle;
pub use toolwright_macros::list_tools;

pub use crate::failure::Registered;
use crate::failure::{ErrorKind, ToolError, panic};
pub use crate::output::MayFailAlone;
use crate::output::ToolOutput;
use crate::policy::Policy;
pub use crate::tool::Tool;
use crate::tool::{Body, Env, Execution, OutputSchema};

/// What `#[tool(..)]` says, apart from links to other tools.
pub struct Declared {
    pub name: &'static str,
    pub description: &'static str,
    pub function: Option<TypeId>,
    pub policy: Policy,
    pub optional_fields: &'static [&'static str],
    pub output: fn() -> Value,
}

type Returned = Result<ToolOutput, ToolError>;

pub fn asynchronous<I: Inputs, F>(
    declared: Declared,
    inputs: I,
    run: impl Fn(Reply, I::Values) -> F + Send + Sync + 'static,
) -> Tool
where
    F: Future<Output = Returned> + Send + 'static,
{
    assemble(declared, inputs, move |values, env| Box::pin(run(Reply::new(env), values)))
}

/// Runs off the async threads, where it cannot stall other calls or its own timeout.
pub fn blocking<I: Inputs>(
    declared: Declared,
    inputs: I,
    run: impl Fn(Reply, I::Values) -> Returned + Copy + Send + Sync + 'static,
) -> Tool {
    let mut tool = assemble(declared, inputs, move |values, env| {
        let (reply, discretion) = (Reply::new(env), env.discretion);
        Box::pin(async move {
            // Aborting keeps a function that is still queued from starting after its call has ended.
            let thread = AbortOnDropHandle::new(tokio::task::spawn_blocking(move || {
                panic::contain(discretion, || run(reply, values))
            }));
            thread.await.map_err(|error| ToolError::from(ErrorKind::Internal).with_source(error))??
        })
    });
    tool.needs.is_blocking = true;
    tool
}

fn assemble<I: Inputs>(
    declared: Declared,
    inputs: I,
    start: impl Fn(I::Values, &Env<'_>) -> Execution + Send + Sync + 'static,
) -> Tool {
    let mut signature = signature::Signature::default();
    inputs.describe(&mut signature);
    let body = Body::new(move |arguments, env| Ok(start(inputs::decode(&inputs, arguments, env)?, env)));
    declared.into_tool(signature, body)
}

impl Declared {
    fn into_tool(self, signature: signature::Signature, body: Body) -> Tool {
        let (parameters, needs) = signature.finish();
        let tool = Tool::assemble(self.name.into(), signature::undent(self.description), parameters, body);
        let tool = tool.policy(self.policy).optional_fields(self.optional_fields.iter().copied());
        Tool {
            origin: crate::schema::Origin::Derived,
            output: OutputSchema::Derived(self.output),
            needs,
            function: self.function,
            ..tool
        }
    }
}
