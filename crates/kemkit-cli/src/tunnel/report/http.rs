//! Answering `/metrics` and `/healthz`.

use std::convert::Infallible;
use std::future::ready;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use hyper::header::{ALLOW, CONTENT_TYPE, HeaderValue};
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper::{Method, Request, Response, StatusCode};
use hyper_util::rt::TokioIo;
use tokio::time::timeout;

use super::metrics::Metrics;
use crate::tunnel::net::socket::Socket;

/// Anyone who reaches the listener can use it, so each socket gets little time and little memory.
const TIME_ALLOWED: Duration = Duration::from_secs(5);
const MAX_REQUEST_LEN: usize = 16 << 10;

pub struct Status {
    pub metrics: Metrics,
    is_stopping: AtomicBool,
}

impl Status {
    pub fn new() -> prometheus::Result<Self> {
        Ok(Self { metrics: Metrics::new()?, is_stopping: AtomicBool::new(false) })
    }

    pub fn set_stopping(&self) {
        self.is_stopping.store(true, Ordering::Relaxed);
    }

    /// Answers one request. A failure is the asker's affair, and is not logged.
    pub async fn answer(&self, socket: &Socket) {
        let service = service_fn(|request| ready(Ok::<_, Infallible>(self.respond(&request))));
        let mut server = http1::Builder::new();
        server.keep_alive(false).half_close(true).max_buf_size(MAX_REQUEST_LEN);
        let _ = timeout(TIME_ALLOWED, server.serve_connection(TokioIo::new(socket), service)).await;
    }

    fn respond<B>(&self, request: &Request<B>) -> Response<String> {
        // HAProxy's checks use OPTIONS unless they are told otherwise.
        let is_allowed = [Method::GET, Method::HEAD, Method::OPTIONS].contains(request.method());
        let (status, body) = match request.uri().path() {
            _ if !is_allowed => (StatusCode::METHOD_NOT_ALLOWED, "use GET\n".into()),
            "/metrics" => match self.metrics.to_text() {
                Ok(text) => (StatusCode::OK, text),
                Err(error) => (StatusCode::INTERNAL_SERVER_ERROR, error.to_string()),
            },
            "/healthz" if self.is_stopping.load(Ordering::Relaxed) => {
                (StatusCode::SERVICE_UNAVAILABLE, "stopping\n".into())
            }
            "/healthz" => (StatusCode::OK, "ok\n".into()),
            _ => (StatusCode::NOT_FOUND, "try /metrics or /healthz\n".into()),
        };
        let mut response = Response::new(body);
        *response.status_mut() = status;
        let headers = response.headers_mut();
        headers.insert(CONTENT_TYPE, HeaderValue::from_static(prometheus::TEXT_FORMAT));
        headers.insert(ALLOW, HeaderValue::from_static("GET, HEAD, OPTIONS"));
        response
    }
}
