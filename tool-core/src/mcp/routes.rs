//! A toolbox's tools as routes of someone else's rmcp server.

use axum::http::request::Parts;
use rmcp::ErrorData;
use rmcp::handler::server::router::tool::{ToolRoute, ToolRouter};
use rmcp::handler::server::tool::ToolCallContext;
use rmcp::model::CallToolResponse;

use super::handler::Handler;
use super::{ServeError, call, web};

pub fn add<S: Send + Sync + 'static>(handler: &Handler, router: &mut ToolRouter<S>) -> Result<(), ServeError> {
    let definitions = &handler.service.definitions;
    // rmcp would replace the older tool without a word.
    if let Some(name) = definitions.keys().filter(|name| router.map.contains_key(name.as_str())).min() {
        return Err(ServeError::NameTaken(name.clone()));
    }
    for definition in definitions.values() {
        let handler = handler.clone();
        router.add_route(ToolRoute::new_dyn(definition.clone(), move |call| Box::pin(answer(handler.clone(), call))));
    }
    Ok(())
}

async fn answer<S: Sync>(handler: Handler, call: ToolCallContext<'_, S>) -> Result<CallToolResponse, ErrorData> {
    let (service, context) = (&handler.service, &call.request_context);
    let chat = match context.extensions.get::<Parts>() {
        Some(head) => {
            let (caller, key) = web::identify(service, head)
                .await
                .map_err(|refusal| ErrorData::invalid_request(format!("refused: {}", refusal.status()), None))?;
            caller.equip(web::conversation(service, key).0)
        }
        None => handler.conversation(context)?.clone(),
    };
    call::answer(service, &chat, &call.name, call.arguments, context).await
}
