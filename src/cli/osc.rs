//! `--osc`, for the commands that run in real time.

use std::io::Write;
use std::net::{Ipv4Addr, SocketAddr};

use anyhow::{Context, Result};

use crate::live::Osc;

#[derive(clap::Args)]
pub(super) struct OscFlag {
    /// Take parameters and events over OSC, on the loopback address unless another is given. Anyone who can reach
    /// that address can send
    #[arg(long, value_name = "[ADDRESS:]PORT", value_parser = address)]
    pub osc: Option<SocketAddr>,
}

impl OscFlag {
    pub fn listen(&self) -> Result<Option<Osc>> {
        let Some(address) = self.osc else { return Ok(None) };
        let osc = Osc::listen(address).with_context(|| format!("cannot listen for OSC on {address}"))?;
        let _ = writeln!(std::io::stderr(), "listening for OSC on {}", osc.address);
        Ok(Some(osc))
    }
}

fn address(text: &str) -> Result<SocketAddr, &'static str> {
    let port = text.trim().trim_start_matches("localhost:").parse::<u16>();
    let address = port.map(|port| (Ipv4Addr::LOCALHOST, port).into()).or_else(|_| text.trim().parse());
    address
        .map_err(|_| "expected a port up to 65535, or an IP address and a port, such as 9000 or 0.0.0.0:9000")
}
