//! Answers MCP's requests from a client's conversation.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use axum::http::request::Parts;
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, DiscoverResult, InitializeRequestParams, InitializeResult,
    ListToolsResult, PaginatedRequestParams, ServerCapabilities, ServerConfig, Tool,
};
use rmcp::service::RequestContext;
use rmcp::{ErrorData, RoleServer, ServerHandler};
use tokio_util::task::TaskTracker;

use super::clients::Clients;
use super::{ServeError, Server, call};
use crate::policy::Policy;
use crate::{Conversation, ExportError, Provider};

/// What all the clients of a running server share.
pub struct Service {
    pub settings: Server,
    pub definitions: HashMap<String, Tool>,
    /// The tools whose arguments rmcp has to see, to compare them with the HTTP headers that repeat them.
    pub mirrored: HashSet<String>,
    pub clients: Clients,
    pub calls: TaskTracker,
}

impl Service {
    pub fn new(settings: Server) -> Result<Arc<Self>, ServeError> {
        let definitions = definitions(&settings.new_conversation())?;
        let is_mirrored = |tool: &&Tool| tool.schema_as_json_value().to_string().contains("\"x-mcp-header\"");
        let mirrored = definitions.iter().filter(is_mirrored).map(|tool| tool.name.to_string()).collect();
        let definitions = definitions.into_iter().map(|tool| (tool.name.to_string(), tool)).collect();
        Ok(Arc::new(Self {
            clients: Clients::new(settings.max_clients),
            settings,
            definitions,
            mirrored,
            calls: TaskTracker::new(),
        }))
    }

    /// A cancelled call hands its write to the toolbox as it ends, so the calls are awaited first.
    pub async fn wind_down(&self) {
        self.calls.close();
        let ended = async {
            self.calls.wait().await;
            self.settings.toolbox.writes_ended().await;
        };
        let _ = tokio::time::timeout(Policy::WRITE_GRACE, ended).await;
    }
}

fn definitions(chat: &Conversation) -> Result<Vec<Tool>, ExportError> {
    Ok(serde_json::from_value(chat.export(Provider::Mcp)?).expect("the MCP export is a list of tools"))
}

#[derive(Clone)]
pub struct Handler {
    pub service: Arc<Service>,
    /// Over HTTP there is none: each request brings its conversation along.
    pub only_client: Option<Conversation>,
}

impl Handler {
    pub fn conversation<'a>(&'a self, context: &'a RequestContext<RoleServer>) -> Result<&'a Conversation, ErrorData> {
        let brought = || context.extensions.get::<Parts>()?.extensions.get();
        self.only_client.as_ref().or_else(brought).ok_or_else(|| ErrorData::internal_error("unknown client", None))
    }

    fn info_for(&self, context: &RequestContext<RoleServer>) -> Result<ServerConfig, ErrorData> {
        Ok(self.get_info().with_instructions(self.conversation(context)?.system_prompt()))
    }
}

impl ServerHandler for Handler {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(self.service.settings.implementation.clone())
    }

    async fn initialize(
        &self,
        request: InitializeRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<InitializeResult, ErrorData> {
        let mut info = self.info_for(&context)?;
        context.peer.set_peer_info(request.clone());
        info.protocol_version = self.negotiate_initialize(&request)?.protocol_version;
        Ok(info)
    }

    async fn discover(&self, context: RequestContext<RoleServer>) -> Result<DiscoverResult, ErrorData> {
        Ok(DiscoverResult::from_server_info(self.supported_protocol_versions().into(), self.info_for(&context)?))
    }

    async fn list_tools(
        &self,
        page: Option<PaginatedRequestParams>,
        context: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        if page.is_some_and(|page| page.cursor.is_some_and(|cursor| !cursor.is_empty())) {
            return Err(ErrorData::invalid_params("unknown cursor: all tools are on the first page", None));
        }
        let tools = definitions(self.conversation(&context)?);
        tools.map(ListToolsResult::with_all_items).map_err(|error| ErrorData::internal_error(error.to_string(), None))
    }

    fn get_tool(&self, name: &str) -> Option<Tool> {
        self.service.definitions.get(self.service.mirrored.get(name)?).cloned()
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        call::answer(&self.service, self.conversation(&context)?, &request.name, request.arguments, &context).await
    }
}
