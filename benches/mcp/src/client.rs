//! A client that does as little as it can, so that the server is what is measured. It checks every answer.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::{Child, ChildStdout, Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, ensure};
use serde_json::{Value, json};

const REVISION: &str = "2026-07-28";

pub struct Case {
    pub label: &'static str,
    pub tool: &'static str,
    pub arguments: Value,
    /// What the answer must contain.
    pub expected: &'static str,
}

/// A server in a process of its own.
pub struct Target {
    child: Child,
    output: BufReader<ChildStdout>,
    connection: Option<BufReader<TcpStream>>,
    next_id: u64,
}

impl Target {
    pub fn start(server: &str, transport: &str) -> anyhow::Result<Self> {
        let mut command = Command::new(std::env::current_exe()?);
        let mut child = command.args([server, transport]).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
        let output = BufReader::new(child.stdout.take().context("no pipe")?);
        let mut target = Self { child, output, connection: None, next_id: 0 };
        if transport == "http" {
            let mut address = String::new();
            target.output.read_line(&mut address)?;
            let stream = TcpStream::connect(address.trim())?;
            stream.set_nodelay(true)?;
            target.connection = Some(BufReader::new(stream));
        }
        Ok(target)
    }

    /// Calls for `length`, one call after another, and adds each one's time to `latencies`.
    pub fn drive(&mut self, case: &Case, length: Duration, latencies: &mut Vec<Duration>) -> anyhow::Result<()> {
        let meta = json!({"io.modelcontextprotocol/protocolVersion": REVISION, "io.modelcontextprotocol/clientCapabilities": {}});
        let params = json!({"name": case.tool, "arguments": case.arguments, "_meta": meta}).to_string();
        let began = Instant::now();
        while began.elapsed() < length {
            self.next_id += 1;
            let body = format!(
                "{{\"jsonrpc\":\"2.0\",\"id\":{},\"method\":\"tools/call\",\"params\":{params}}}\n",
                self.next_id
            );
            let sent = Instant::now();
            let answer = self.exchange(case.tool, &body)?;
            latencies.push(sent.elapsed());
            ensure!(answer.contains(case.expected), "unexpected answer: {answer}");
        }
        Ok(())
    }

    fn exchange(&mut self, tool: &str, body: &str) -> anyhow::Result<String> {
        let mut answer = String::new();
        let Some(connection) = &mut self.connection else {
            self.child.stdin.as_mut().context("no pipe")?.write_all(body.as_bytes())?;
            self.output.read_line(&mut answer)?;
            return Ok(answer);
        };
        let request = format!(
            "POST /mcp HTTP/1.1\r\nhost: localhost\r\naccept: application/json, text/event-stream\r\n\
             content-type: application/json\r\nmcp-protocol-version: {REVISION}\r\nmcp-method: tools/call\r\n\
             mcp-name: {tool}\r\ncontent-length: {}\r\n\r\n{body}",
            body.len()
        );
        connection.get_mut().write_all(request.as_bytes())?;
        let mut length = 0;
        while connection.read_line(&mut answer)? > "\r\n".len() {
            length = answer.strip_prefix("content-length: ").map_or(Ok(length), |count| count.trim().parse())?;
            answer.clear();
        }
        connection.take(length).read_to_string(&mut answer)?;
        Ok(answer)
    }
}

impl Drop for Target {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
