//! The tools of someone else's MCP server, as tools of ours.

use std::error::Error;
use std::sync::Arc;
use std::time::Duration;
use std::{fmt, io};

use futures_util::future::BoxFuture;
use rmcp::model::{self, CallToolRequestParams, CallToolResult, JsonObject, ProtocolVersion};
use rmcp::service::{ClientLifecycleMode, ClientServiceExt, RunningService};
use rmcp::transport::{IntoTransport, TokioChildProcess};
use rmcp::{Peer, RoleClient};
use serde_json::Value;
use tokio::process::Command;
use tokio::sync::Mutex;

use super::reply::{self, Classifier, Reader};
use crate::policy::{Effect, Policy};
use crate::{ErrorKind, Tool, ToolError};

type AnyError = Box<dyn Error + Send + Sync>;
type Client = RunningService<RoleClient, ()>;

const PATIENCE: Duration = Duration::from_secs(60);
const MAX_PAGES: usize = 100;

/// A connection to an MCP server, which is made again when it breaks. It ends with the last of its tools.
///
/// Its tools' arguments and results are held to the server's own schemas. Each is a `write` until the host says
/// otherwise, since a server's annotations are only its own word.
///
/// ```no_run
/// # async fn run() -> anyhow::Result<()> {
/// use toolwright::Toolbox;
/// use toolwright::mcp::Upstream;
/// use toolwright::policy::{Effect, Retry};
///
/// let stocks = Upstream::spawn("python3", ["stocks.py"]).await?;
/// let toolbox = Toolbox::builder()
///     .tools(stocks.tools())
///     .tune("quote", |policy| (policy.effect, policy.retry) = (Effect::Read, Retry::times(2)))
///     .build()?;
/// # Ok(()) }
/// ```
#[derive(Clone)]
#[must_use]
pub struct Upstream {
    link: Arc<Link>,
    definitions: Vec<model::Tool>,
    trusts_annotations: bool,
    classifier: Option<Classifier>,
}

/// Why a server's tools cannot be had.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum UpstreamError {
    /// It could not be started or reached, or does not speak MCP.
    #[error("cannot list the MCP server's tools")]
    Connect(#[source] AnyError),
    /// It has no such tool.
    #[error("the MCP server has no tool `{name}`; it has: {}", available.join(", "))]
    NoSuchTool {
        /// The name that was asked for.
        name: String,
        /// The names that it has.
        available: Vec<String>,
    },
}

impl Upstream {
    /// Starts `program` and talks to it over stdio. It inherits this process's environment.
    pub async fn spawn(
        program: impl Into<String>,
        arguments: impl IntoIterator<Item = impl Into<String>>,
    ) -> Result<Self, UpstreamError> {
        let (program, arguments): (_, Vec<String>) = (program.into(), arguments.into_iter().map(Into::into).collect());
        Self::connect(move || {
            let mut command = Command::new(&program);
            command.args(&arguments);
            TokioChildProcess::new(command)
                .map_err(|error| io::Error::other(format!("cannot start `{program}`: {error}")))
        })
        .await
    }

    /// Talks streamable HTTP to `url`. Credentials go in the default headers of `client`.
    #[cfg(feature = "reqwest")]
    pub async fn http(client: reqwest::Client, url: impl Into<String>) -> Result<Self, UpstreamError> {
        use rmcp::transport::streamable_http_client::{
            StreamableHttpClientTransport, StreamableHttpClientTransportConfig,
        };

        let config = StreamableHttpClientTransportConfig::with_uri(url.into());
        Self::connect(move || Ok(StreamableHttpClientTransport::with_client(client.clone(), config.clone()))).await
    }

    /// Talks over any rmcp transport. `open` is called now, and again after the connection has broken.
    pub async fn connect<T, E, A>(
        open: impl Fn() -> io::Result<T> + Send + Sync + 'static,
    ) -> Result<Self, UpstreamError>
    where
        T: IntoTransport<RoleClient, E, A>,
        E: Error + Send + Sync + 'static,
        A: 'static,
    {
        let open = move || -> BoxFuture<'static, _> {
            let preferred_versions = vec![ProtocolVersion::V_2026_07_28];
            let lifecycle = ClientLifecycleMode::Auto { preferred_versions, legacy_version: None };
            let opening = open().map(|transport| ().serve_with_lifecycle(transport, lifecycle));
            Box::pin(async move { Ok(opening?.await?) })
        };
        let link = Arc::new(Link { open: Box::new(open), client: Mutex::default() });
        let list = async { Ok(link.peer().await?.list_all_tools_with_max_pages(MAX_PAGES).await?.items) };
        let listed = tokio::time::timeout(PATIENCE, list).await.unwrap_or_else(|_| Err("no answer in 60 s".into()));
        Ok(Self {
            definitions: listed.map_err(UpstreamError::Connect)?,
            link,
            trusts_annotations: false,
            classifier: None,
        })
    }

    /// Takes the server's word on which tools only read, and which may run twice.
    pub fn trust_annotations(mut self) -> Self {
        self.trusts_annotations = true;
        self
    }

    /// Says what kind of failure the text of an `isError` result is. MCP does not, so it is `internal` otherwise.
    pub fn classify(mut self, kind_of: impl Fn(&str) -> Option<ErrorKind> + Send + Sync + 'static) -> Self {
        self.classifier = Some(Arc::new(kind_of));
        self
    }

    /// All its tools. In a name, a character that providers refuse becomes `_`.
    pub fn tools(&self) -> impl Iterator<Item = Tool> {
        self.definitions.iter().map(|definition| self.import(definition, portable(&definition.name)))
    }

    /// The tool that the server calls `name`.
    pub fn tool(&self, name: &str) -> Result<Tool, UpstreamError> {
        self.tool_as(name, portable(name))
    }

    /// The tool that the server calls `name`, under another name.
    pub fn tool_as(&self, name: &str, own_name: impl Into<String>) -> Result<Tool, UpstreamError> {
        match self.definitions.iter().find(|definition| definition.name == name) {
            Some(definition) => Ok(self.import(definition, own_name.into())),
            None => Err(UpstreamError::NoSuchTool { name: name.into(), available: self.names() }),
        }
    }

    fn names(&self) -> Vec<String> {
        self.definitions.iter().map(|definition| definition.name.to_string()).collect()
    }

    fn import(&self, definition: &model::Tool, name: String) -> Tool {
        let mut texts = [definition.description.as_deref(), definition.title.as_deref()].into_iter().flatten();
        let description = texts.find(|text| !text.trim().is_empty()).unwrap_or(&definition.name);
        let output_schema = definition.output_schema.as_deref().cloned().map(Value::Object);
        let reader = Arc::new(Reader::new(output_schema.as_ref(), self.classifier.clone()));
        let published = output_schema.filter(|_| reader.checks_results());
        let (link, remote_name) = (Arc::clone(&self.link), definition.name.clone());
        let run = move |arguments: JsonObject| {
            let request = CallToolRequestParams::new(remote_name.clone()).with_arguments(arguments);
            let (link, reader) = (Arc::clone(&link), Arc::clone(&reader));
            async move { reader.read(link.call(request).await?) }
        };
        let tool = Tool::new(name, description, definition.schema_as_json_value(), run)
            .policy(Policy { effect: self.effect(definition), ..Policy::default() });
        published.into_iter().fold(tool, Tool::output_schema)
    }

    fn effect(&self, definition: &model::Tool) -> Effect {
        match definition.annotations.as_ref().filter(|_| self.trusts_annotations) {
            Some(hints) if hints.read_only_hint == Some(true) => Effect::Read,
            Some(hints) if hints.idempotent_hint == Some(true) => Effect::Idempotent,
            _ => Effect::Write,
        }
    }
}

impl fmt::Debug for Upstream {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Upstream").field(&self.names()).finish()
    }
}

fn portable(name: &str) -> String {
    let lead = if name.starts_with(|first: char| first.is_ascii_digit() || first == '-') { "_" } else { "" };
    lead.to_owned() + &name.replace(|letter: char| !letter.is_ascii_alphanumeric() && letter != '-', "_")
}

struct Link {
    open: Box<dyn Fn() -> BoxFuture<'static, Result<Client, AnyError>> + Send + Sync>,
    client: Mutex<Option<Client>>,
}

impl Link {
    async fn peer(&self) -> Result<Peer<RoleClient>, AnyError> {
        let mut client = self.client.lock().await;
        match client.as_ref().filter(|client| !client.is_transport_closed()) {
            Some(client) => Ok(client.peer().clone()),
            None => Ok(client.insert((self.open)().await?).peer().clone()),
        }
    }

    /// rmcp tells the server to cancel when this is dropped.
    async fn call(&self, request: CallToolRequestParams) -> Result<CallToolResult, ToolError> {
        let never_sent = |error| ToolError::from(ErrorKind::Network).with_source(error).not_applied();
        self.peer().await.map_err(never_sent)?.call_tool(request).await.map_err(reply::protocol_failure)
    }
}
