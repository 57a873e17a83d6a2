//! A page on loopback to try tools, inject faults, and watch the component, the breakers and the call tree.

mod api;
mod bench;
mod gate;
mod tree;

use std::net::Ipv4Addr;
use std::pin::pin;
use std::sync::Arc;
use std::{fmt, io};

use axum::middleware::from_fn_with_state;
use tokio::net::TcpListener;

use self::bench::Bench;
use self::gate::Token;
use crate::{Language, Toolbox};

/// The developer's console. Its calls run the real functions, under their real policies.
///
/// It listens on loopback alone, and answers only requests that hold the token in its [`url`](Self::url), name a
/// loopback host and come from no other site's page.
pub struct Console {
    listener: TcpListener,
    url: String,
    token: Token,
    bench: Arc<Bench>,
}

impl Console {
    /// Listens on `port` of 127.0.0.1, or with 0 on a free one. Faults injected here meet only calls made here.
    pub async fn bind(toolbox: &Toolbox, language: Language, port: u16) -> io::Result<Self> {
        let (listener, token) = (TcpListener::bind((Ipv4Addr::LOCALHOST, port)).await?, Token::new()?);
        let url = format!("http://{}{}", listener.local_addr()?, token.path());
        Ok(Self { listener, url, token, bench: Arc::new(Bench::new(toolbox, language)) })
    }

    /// The address to open. Whoever has it can call every tool.
    pub fn url(&self) -> &str {
        &self.url
    }

    /// Serves until `stop` is ready, and then cancels its calls. Await [`Toolbox::writes_ended`] after it.
    pub async fn serve(self, stop: impl Future) -> io::Result<()> {
        let Self { listener, token, bench, .. } = self;
        let app = axum::Router::new().nest(token.path(), api::routes(&bench));
        let app = app.layer(from_fn_with_state(token, gate::admit));
        let served = tokio::select! {
            served = axum::serve(listener, app).into_future() => served,
            _ = pin!(stop) => Ok(()),
        };
        bench.close().await;
        served
    }
}

/// Leaves the token out.
impl fmt::Debug for Console {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Console").field("listener", &self.listener).finish_non_exhaustive()
    }
}
