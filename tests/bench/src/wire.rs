//! Servers on loopback, and a lean HTTP client.

use std::net::SocketAddr;

use anyhow::{Result, ensure};
use http_body_util::{BodyExt, Full};
use hyper::Request;
use hyper::body::Bytes;
use hyper::client::conn::http1::{SendRequest, handshake};
use hyper_util::rt::TokioIo;

pub fn free_address() -> Result<SocketAddr> {
    Ok(std::net::TcpListener::bind("127.0.0.1:0")?.local_addr()?)
}

/// Runs a server as if it had a process of its own: it shares no scheduler with its clients.
pub fn on_its_own_runtime(serve: impl AsyncFnOnce() -> Result<()> + Send + 'static) {
    std::thread::spawn(move || {
        let tokio = tokio::runtime::Runtime::new().expect("a runtime");
        tokio.block_on(serve()).expect("a server");
    });
}

pub struct Connection(SendRequest<Full<Bytes>>, Option<String>);

impl Connection {
    pub async fn to(address: SocketAddr) -> Result<Self> {
        let stream = tokio::net::TcpStream::connect(address).await?;
        stream.set_nodelay(true)?;
        let (sender, connection) = handshake(TokioIo::new(stream)).await?;
        tokio::spawn(connection);
        Ok(Self(sender, None))
    }

    pub fn bearing(self, token: &str) -> Self {
        Self(self.0, Some(format!("Bearer {token}")))
    }

    pub async fn many<C>(
        address: SocketAddr,
        count: u64,
        wrap: impl Fn(Self) -> C,
    ) -> Result<Vec<C>> {
        let connect = |_| async { Self::to(address).await.map(&wrap) };
        futures_util::future::try_join_all((0..count).map(connect)).await
    }

    pub async fn get(&mut self, path: &str) -> Result<Bytes> {
        self.send(Request::get(path), Vec::new()).await
    }

    pub async fn post(&mut self, path: &str, kind: &'static str, body: Vec<u8>) -> Result<Bytes> {
        self.send(Request::post(path).header("content-type", kind), body).await
    }

    async fn send(
        &mut self,
        request: hyper::http::request::Builder,
        body: Vec<u8>,
    ) -> Result<Bytes> {
        self.0.ready().await?;
        let request = self.1.iter().fold(request, |it, value| it.header("authorization", value));
        let request = request.header("host", "localhost").body(body.into())?;
        let response = self.0.send_request(request).await?;
        let (status, body) = (response.status(), response.into_body().collect().await?.to_bytes());
        ensure!(status.is_success(), "{status}: {}", String::from_utf8_lossy(&body));
        Ok(body)
    }
}
