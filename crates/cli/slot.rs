//! `slotlint slot`: where keys go, and why.

use std::ffi::OsString;
use std::fs::File;
use std::io::{self, IsTerminal, Read};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use encoding_rs_io::DecodeReaderBytesBuilder;
use slotlint_keyspace::key_list::{KeyList, lines, unquote};
use slotlint_keyspace::{Rebalance, SLOT_COUNT, Topology};
use slotlint_report::text::one_line;
use slotlint_report::{SlotOptions, SlotWriter, TableFormat, Terminal};

use crate::output::{to_stderr, to_stdout};

/// A reply that gives every slot a range of its own, with replicas, is well under this.
const MAX_TOPOLOGY_BYTES: u64 = 16 << 20;
const LINES_CHECKED_FOR_SLIPS: u64 = 10_000;

#[derive(clap::Args)]
#[command(group(clap::ArgGroup::new("cluster").multiple(true)))]
pub struct Arguments {
    /// With no keys and no --file, keys are read from standard input
    #[arg(value_name = "KEY")]
    keys: Vec<OsString>,
    /// Read keys from a file, one a line; `-` is standard input
    #[arg(long)]
    file: Option<PathBuf>,
    /// Keys are in redis-cli's quoted form, such as "a\xff\n"
    #[arg(long)]
    quoted: bool,
    /// Illustrate a cluster of N primaries, split as `redis-cli --cluster create` would
    #[arg(long, value_name = "N", group = "cluster", value_parser = node_count())]
    nodes: Option<u16>,
    /// Illustrate a cluster whose primaries have these relative strengths, such as 2,1,1
    #[arg(long, value_name = "W,W,...", group = "cluster", value_delimiter = ',')]
    weights: Vec<f32>,
    /// Saved output of CLUSTER NODES, CLUSTER SLOTS or CLUSTER SHARDS, or a nodes.conf
    #[arg(long, value_name = "FILE", group = "cluster", conflicts_with_all = ["nodes", "weights"])]
    topology: Option<PathBuf>,
    /// Show what would move if N primaries joined
    #[arg(long, value_name = "N", requires = "cluster", value_parser = node_count())]
    add_nodes: Option<u16>,
    /// Show what would move if this primary left; give its name, address or ID
    #[arg(long, value_name = "NODE", requires = "cluster")]
    remove_node: Vec<String>,
    /// Print no row for each key
    #[arg(long)]
    summary: bool,
    /// How many of the heaviest slots and tags to list
    #[arg(long, value_name = "N", default_value_t = 5)]
    top: usize,
    /// How to write the result
    #[arg(long, value_enum, default_value_t)]
    format: TableFormat,
}

fn node_count() -> clap::builder::RangedI64ValueParser<u16> {
    clap::value_parser!(u16).range(1..=i64::from(SLOT_COUNT))
}

/// Reading and writing are interleaved, and only a failure to write may be a harmless closed pipe.
#[derive(Debug, thiserror::Error)]
enum Stop {
    #[error(transparent)]
    Reading(#[from] anyhow::Error),
    #[error(transparent)]
    Writing(#[from] io::Error),
}

pub fn run(arguments: &Arguments) -> Result<()> {
    let Arguments { keys, add_nodes, remove_node, .. } = arguments;
    let topology = arguments.topology()?;
    ensure!(
        !keys.is_empty() || arguments.key_list().is_some() || topology.is_some(),
        "no keys were given; pass them as arguments, with `--file`, or on standard input"
    );
    let has_change = add_nodes.is_some() || !remove_node.is_empty();
    let plan = |topology| Rebalance::plan(topology, add_nodes.unwrap_or(0), remove_node);
    let rebalance = topology.as_ref().filter(|_| has_change).map(plan).transpose()?;
    let options = SlotOptions {
        topology: topology.as_ref(),
        rebalance: rebalance.as_ref(),
        summary_only: arguments.summary,
        top: arguments.top,
    };
    let mut reading = Ok(());
    to_stdout(|out| {
        let mut writer = SlotWriter::new(options, arguments.format, Terminal::stdout(), out);
        match add_keys(arguments, &mut writer) {
            Ok(()) => writer.finish(),
            Err(Stop::Writing(error)) => Err(error),
            Err(Stop::Reading(error)) => {
                reading = Err(error);
                Ok(())
            }
        }
    })?;
    reading
}

impl Arguments {
    fn topology(&self) -> Result<Option<Topology>> {
        if let Some(path) = &self.topology {
            ensure!(
                !(is_stdin(path) && self.file.as_deref().is_some_and(is_stdin)),
                "standard input can hold the keys or the topology, but not both"
            );
            let context = || format!("cannot read the topology in {}", name(path));
            return read_topology(path).with_context(context).map(Some);
        }
        let weights = match (self.nodes.map(usize::from), self.weights.len()) {
            (None, 0) => return Ok(None),
            (Some(nodes), 0) => vec![1.0; nodes],
            (Some(nodes), weights) if nodes != weights => {
                bail!("--nodes is {nodes}, but --weights gives {weights}; give one for each node")
            }
            _ => self.weights.clone(),
        };
        Ok(Some(Topology::split(&weights)?))
    }

    fn key_list(&self) -> Option<&Path> {
        let keys_are_piped = self.keys.is_empty()
            && !io::stdin().is_terminal()
            && !self.topology.as_deref().is_some_and(is_stdin);
        self.file.as_deref().or(keys_are_piped.then_some(Path::new("-")))
    }
}

fn read_topology(path: &Path) -> Result<Topology> {
    let mut bytes = Vec::new();
    let size = open(path)?.take(MAX_TOPOLOGY_BYTES + 1).read_to_end(&mut bytes)?;
    ensure!(size as u64 <= MAX_TOPOLOGY_BYTES, "it is larger than 16 MiB");
    let (topology, warnings) = Topology::parse(&String::from_utf8_lossy(&bytes))?;
    for warning in warnings {
        warn(path, warning);
    }
    Ok(topology)
}

fn add_keys(arguments: &Arguments, writer: &mut SlotWriter) -> Result<(), Stop> {
    for key in &arguments.keys {
        let bytes = key.as_encoded_bytes();
        if arguments.quoted {
            let context = || format!("cannot read the key `{}`", key.display());
            writer.add(&unquote(bytes).with_context(context)?)?;
        } else {
            writer.add(bytes)?;
        }
    }
    arguments.key_list().map_or(Ok(()), |path| add_list(path, arguments.quoted, writer))
}

fn add_list(path: &Path, is_quoted: bool, writer: &mut SlotWriter) -> Result<(), Stop> {
    let context = || format!("cannot read keys from {}", name(path));
    let mut list = KeyList::new(open(path).with_context(context)?);
    let (mut number, mut has_warned) = (0_u64, false);
    while let Some(block) = list.next_block().with_context(context)? {
        if is_quoted {
            for line in lines(block) {
                number += 1;
                if !line.trim_ascii().is_empty() {
                    let key = unquote(line).with_context(|| format!("line {number}"));
                    writer.add(&key.with_context(context)?)?;
                }
            }
        } else {
            for line in lines(block).take((LINES_CHECKED_FOR_SLIPS - number) as usize) {
                number += 1;
                if !has_warned && let Some(slip) = likely_slip(line) {
                    warn(path, format!("line {number}: {slip}"));
                    has_warned = true;
                }
            }
            writer.add_lines(block)?;
        }
        writer.flush()?;
    }
    Ok(())
}

/// A line is a key whatever it holds, but some are likelier to be a slip in saving the list.
fn likely_slip(line: &[u8]) -> Option<&'static str> {
    if line.contains(&b'\r') {
        Some("a carriage return is taken as part of the key; lines must end with LF or CRLF")
    } else if unquote(line).is_ok() {
        Some("the quotes are taken as part of the key; if they are not, pass `--quoted`")
    } else if line.trim_ascii() != line {
        Some("a space at the start or end is taken as part of the key")
    } else {
        None
    }
}

/// Bytes pass through as they are, unless a byte order mark says that they are UTF-16.
fn open(path: &Path) -> io::Result<impl Read> {
    let input: Box<dyn Read> =
        if is_stdin(path) { Box::new(io::stdin().lock()) } else { Box::new(File::open(path)?) };
    Ok(DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(input))
}

fn is_stdin(path: &Path) -> bool {
    path == Path::new("-")
}

fn name(path: &Path) -> String {
    if is_stdin(path) { "standard input".to_owned() } else { path.display().to_string() }
}

fn warn(path: &Path, warning: impl std::fmt::Display) {
    let warning = format!("{}: {warning}", name(path));
    to_stderr(|out| writeln!(out, "warning: {}", one_line(&warning)));
}
