//! CLUSTER SLOTS. Each entry is `first last`, its primary, then its replicas, and each node is
//! `[endpoint] port id`, then pairs of a name and a value.

use super::saved::Primary;
use super::words::{Word, host};
use super::{TopologyError, excerpt};

pub(super) fn read(mut words: &[Word]) -> Result<Vec<Primary>, TopologyError> {
    let mut primaries = Vec::new();
    while let [word, rest @ ..] = words {
        match rest {
            [last, rest @ ..] if word.is_number() && (last.is_number() || primaries.is_empty()) => {
                let ranges = vec![word.range_to(last)?];
                words = rest;
                primaries.push(Primary { ranges, ..take_node(&mut words, last)? });
            }
            _ => {
                let _replica = take_node(&mut words, word)?;
            }
        }
    }
    Ok(primaries)
}

/// `near` places the error if there are no words left.
fn take_node(words: &mut &[Word], near: &Word) -> Result<Primary, TopologyError> {
    let endpoint = words.split_first().filter(|(word, _)| !word.is_number()).map(|(word, rest)| {
        *words = rest;
        word
    });
    let port = (words.split_off_first())
        .ok_or_else(|| endpoint.unwrap_or(near).error("the reply ends before a node's port"))?;
    let port_number = port.port()?;
    let id =
        words.split_off_first().ok_or_else(|| port.error("the reply ends before a node's ID"))?;
    if id.is_number() || id.text.contains(['.', ':']) {
        return Err(id.error(format!("{} is not a node ID", excerpt(&id.text))));
    }
    let mut ip = None;
    while let [name, value, rest @ ..] = words
        && !name.is_number()
        && (!value.is_number() || name.text == "availability-zone")
    {
        ip = ip.or((name.text == "ip").then_some(value));
        *words = rest;
    }
    let host = host(endpoint, ip);
    Ok(Primary { id: id.text.clone(), host, port: port_number, ..Primary::default() })
}
