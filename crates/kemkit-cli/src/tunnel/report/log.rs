//! The tunnel's log: one line for each event, as text or as JSON.

use std::fmt::Display;
use std::sync::Arc;
use std::time::{SystemTime, UNIX_EPOCH};

use anyhow::Result;
use clap::ValueEnum;
use serde_json::{Value, json};

use crate::arguments::hide_keys;
use crate::{output, server};

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Format {
    Text,
    Json,
}

#[derive(Clone, Copy)]
pub enum Level {
    Info,
    Warning,
    Error,
}

#[derive(Clone)]
struct Layout {
    format: Format,
    /// The tunnel that the lines are about, if it has a name.
    tunnel: Option<Arc<str>>,
}

impl Layout {
    fn line(
        &self,
        level: Level,
        event: &str,
        message: impl Display,
        fields: impl FnOnce() -> Value,
    ) -> String {
        let time = humantime::format_rfc3339_millis(SystemTime::now().max(UNIX_EPOCH));
        let tunnel = self.tunnel.as_deref();
        if self.format == Format::Text {
            return output::shown(&match tunnel {
                Some(name) => format!("{time} [{name}] {message}"),
                None => format!("{time} {message}"),
            });
        }
        let level = match level {
            Level::Info => "info",
            Level::Warning => "warning",
            Level::Error => "error",
        };
        let mut line = json!({ "time": time.to_string(), "level": level, "event": event });
        if let Some(name) = tunnel {
            line["tunnel"] = name.into();
        }
        line["message"] = message.to_string().into();
        if let (Value::Object(line), Value::Object(fields)) = (&mut line, fields()) {
            line.extend(fields);
        }
        hide_keys(&output::json_text(&line))
    }
}

#[derive(Clone)]
pub struct Log {
    queue: server::Log,
    layout: Layout,
}

impl Log {
    pub fn start(format: Format) -> Result<Self> {
        let layout = Layout { format, tunnel: None };
        let own = layout.clone();
        let note_of_dropped = move |lines| {
            let note = server::Log::note_of_dropped(lines);
            own.line(Level::Warning, "dropped", note, || json!({ "lines": lines }))
        };
        Ok(Self { queue: server::Log::of_escaped_lines(note_of_dropped)?, layout })
    }

    pub fn about(&self, tunnel: Option<&str>) -> Self {
        let layout = Layout { format: self.layout.format, tunnel: tunnel.map(Arc::from) };
        Self { queue: self.queue.clone(), layout }
    }

    /// The `fields` are those that JSON has besides the message. Text does not pay for them.
    pub fn event(
        &self,
        level: Level,
        event: &str,
        message: impl Display,
        fields: impl FnOnce() -> Value,
    ) {
        self.queue.line(self.layout.line(level, event, message, fields));
    }

    pub fn info(&self, event: &str, message: impl Display, fields: impl FnOnce() -> Value) {
        self.event(Level::Info, event, message, fields);
    }

    pub fn warning(&self, message: impl Display) {
        self.event(Level::Warning, "warning", format_args!("warning: {message}"), Value::default);
    }

    pub fn flush(&self) {
        self.queue.flush();
    }
}
