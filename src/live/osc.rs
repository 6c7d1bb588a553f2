//! Listens for Open Sound Control packets, and holds their messages for a session to take.

use std::collections::VecDeque;
use std::io::{self, ErrorKind};
use std::net::{SocketAddr, UdpSocket};
use std::sync::{Arc, Mutex, Weak};
use std::time::Duration;

use rosc::decoder::decode_udp;
use rosc::encoder::encode;
use rosc::{OscMessage, OscPacket, OscType};

use crate::effect::{Value, bytes_of_message};
use crate::limits::MIB;
use crate::lock::lock;
use crate::math::color::from_srgb_bytes;

const MAX_VALUES: usize = 1024;
/// Past either of these, the oldest messages that wait are dropped.
const MOST_WAITING: usize = 4096;
const MOST_WAITING_BYTES: usize = 4 * MIB;
/// `rosc` recurses into bundles and arrays, which one packet can nest 32,000 deep.
const STACK_BYTES: usize = 64 * MIB;
/// How often the thread looks whether anyone still listens.
const PATIENCE: Duration = Duration::from_millis(250);

#[derive(Debug, PartialEq)]
pub(crate) struct OscInput {
    /// The address, without its first slash.
    pub name: String,
    pub values: Vec<Value>,
}

impl OscInput {
    fn bytes(&self) -> usize {
        bytes_of_message(&self.name, &self.values)
    }

    /// Its values as one, for a parameter whose default is `like`.
    pub fn as_parameter(&self, like: &Value) -> Value {
        match (&self.values[..], like) {
            ([Value::Number(number)], Value::Bool(_)) => Value::Bool(*number != 0.0),
            ([Value::Bool(flag)], Value::Number(_)) => Value::Number(f64::from(*flag)),
            ([value], Value::Text(_)) => value.to_string().into(),
            ([value], _) => value.clone(),
            ([red, green, blue, intensity], Value::Bright(..)) => {
                format!("{red},{green},{blue}*{intensity}").into()
            }
            // Several are read as `--set` reads them.
            (values, _) => {
                let separator = if matches!(like, Value::Curve(_)) { ";" } else { "," };
                values.iter().map(Value::to_string).collect::<Vec<_>>().join(separator).into()
            }
        }
    }
}

#[derive(Default)]
struct Inbox {
    messages: VecDeque<OscInput>,
    bytes: usize,
}

impl Inbox {
    fn push(&mut self, message: OscInput) {
        self.bytes += message.bytes();
        self.messages.push_back(message);
        while self.messages.len() > MOST_WAITING || self.bytes > MOST_WAITING_BYTES {
            self.bytes -= self.messages.pop_front().map_or(0, |oldest| oldest.bytes());
        }
    }
}

/// The port closes once every clone is dropped.
#[derive(Clone)]
pub(crate) struct Osc {
    pub address: SocketAddr,
    inbox: Arc<Mutex<Inbox>>,
}

impl Osc {
    pub fn listen(address: SocketAddr) -> io::Result<Osc> {
        let socket = UdpSocket::bind(address)?;
        socket.set_read_timeout(Some(PATIENCE))?;
        let osc = Osc { address: socket.local_addr()?, inbox: Arc::default() };
        let inbox = Arc::downgrade(&osc.inbox);
        std::thread::Builder::new()
            .name("osc".into())
            .stack_size(STACK_BYTES)
            .spawn(move || receive(&socket, &inbox))?;
        Ok(osc)
    }

    /// All that has arrived, oldest first. A bundle is never split between two calls.
    pub fn take(&self) -> VecDeque<OscInput> {
        std::mem::take(&mut *lock(&self.inbox)).messages
    }
}

fn receive(socket: &UdpSocket, inbox: &Weak<Mutex<Inbox>>) {
    let mut packet = vec![0; 1 << 16];
    while let Some(inbox) = inbox.upgrade() {
        match socket.recv(&mut packet) {
            Ok(length) => {
                let (messages, inbox) = (decode(&packet[..length]), &mut lock(&inbox));
                messages.into_iter().for_each(|message| inbox.push(message));
            }
            Err(error) if matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::TimedOut) => {}
            Err(_) => std::thread::sleep(PATIENCE / 10),
        }
    }
}

/// A damaged packet has no messages.
fn decode(bytes: &[u8]) -> Vec<OscInput> {
    // `rosc` silently leaves out a bundle's elements from the first that is damaged, and the arguments
    // before an array that is not closed.
    let is_whole =
        |(_, packet): &(_, OscPacket)| encode(packet).is_ok_and(|again| again.len() == bytes.len());
    let Some((_, packet)) = decode_udp(bytes).ok().filter(is_whole) else { return Vec::new() };
    let (mut messages, mut pending) = (Vec::new(), vec![packet]);
    while let Some(packet) = pending.pop() {
        match packet {
            OscPacket::Bundle(bundle) => pending.extend(bundle.content.into_iter().rev()),
            OscPacket::Message(OscMessage { addr, args }) => {
                messages.extend(values(args).map(|values| OscInput { name: addr[1..].to_owned(), values }))
            }
        }
    }
    messages
}

/// `None` if there are too many, or a number is not finite.
fn values(mut pending: Vec<OscType>) -> Option<Vec<Value>> {
    let (mut values, byte) = (Vec::new(), |byte: u8| Value::Number(byte.into()));
    pending.reverse();
    while let Some(argument) = pending.pop().filter(|_| values.len() <= MAX_VALUES) {
        match argument {
            OscType::Int(whole) => values.push(whole.into()),
            OscType::Long(whole) => values.push((whole as f64).into()),
            // The sender meant 0.1, and not 0.10000000149.
            OscType::Float(number) => values.push(Value::Number(number.to_string().parse().ok()?)),
            OscType::Double(number) => values.push(number.into()),
            OscType::String(text) => values.push(text.into()),
            OscType::Char(letter) => values.push(letter.to_string().into()),
            OscType::Bool(flag) => values.push(flag.into()),
            OscType::Nil => values.push(false.into()),
            OscType::Inf => values.push(true.into()),
            OscType::Time(time) => {
                values.push((f64::from(time.seconds) + f64::from(time.fractional) / 2f64.powi(32)).into())
            }
            OscType::Color(color) => {
                values.push(Value::Color(from_srgb_bytes([color.red, color.green, color.blue])))
            }
            OscType::Midi(midi) => values.extend([midi.port, midi.status, midi.data1, midi.data2].map(byte)),
            OscType::Blob(bytes) => values.extend(bytes.into_iter().take(MAX_VALUES + 1).map(byte)),
            OscType::Array(array) => pending.extend(array.content.into_iter().rev()),
        }
    }
    let is_finite = |value: &Value| !matches!(value, Value::Number(number) if !number.is_finite());
    (values.len() <= MAX_VALUES && values.iter().all(is_finite)).then_some(values)
}

#[cfg(test)]
mod tests {
    use super::*;

    const MESSAGE: &[u8] = b"/a/b\0\0\0\0,ifsT\0\0\0\0\0\0\x07\x3d\xcc\xcc\xcdhi\0\0";

    fn bundle(elements: &[&[u8]]) -> Vec<u8> {
        let sized =
            elements.iter().flat_map(|element| [&(element.len() as u32).to_be_bytes(), *element].concat());
        b"#bundle\0\0\0\0\0\0\0\0\x01".iter().copied().chain(sized).collect()
    }

    #[test]
    fn bundles_give_their_messages_in_order() {
        let expected = [
            OscInput { name: "a/b".into(), values: vec![7.into(), 0.1.into(), "hi".into(), true.into()] },
            OscInput { name: "go".into(), values: Vec::new() },
        ];
        assert_eq!(decode(&bundle(&[&bundle(&[MESSAGE]), b"/go\0,\0\0\0"])), expected);
    }

    #[test]
    fn a_packet_that_is_cut_short_gives_nothing() {
        let (whole, first) = (bundle(&[MESSAGE, MESSAGE]), bundle(&[MESSAGE]));
        for length in (0..whole.len()).filter(|length| *length != first.len()) {
            assert_eq!(decode(&whole[..length]), [], "{length}");
        }
        assert_eq!(decode(b"/a\0\0,f\0\0\x7f\xc0\0\0"), [], "NaN");
        assert_eq!(decode(&bundle(&[&bundle(&[MESSAGE, &MESSAGE[..20]]), MESSAGE])), [], "an inner bundle");
        assert_eq!(decode(b"/a\0\0,i[T\0\0\0\0\0\0\0\x01"), [], "an array");
    }

    #[test]
    fn the_deepest_packets_are_survived() {
        let bundles = (0..3200).fold(MESSAGE.to_vec(), |inner, _| bundle(&[&inner]));
        let arrays = [&b"/deep\0\0\0,"[..], &[b'['; 32_000], b"T", &[b']'; 32_000], b"\0\0"].concat();
        // They are not sent, since macOS sends at most 9,216 bytes unless it is told otherwise.
        let names = move || [bundles, arrays].map(|packet| decode(&packet).remove(0).name);
        let thread = std::thread::Builder::new().stack_size(STACK_BYTES).spawn(names).unwrap();
        assert_eq!(thread.join().unwrap(), ["a/b", "deep"]);
    }

    #[test]
    fn a_flood_leaves_only_its_newest_messages() {
        for (text, kept) in [(String::new(), MOST_WAITING), ("x".repeat(MIB - 100), 4)] {
            let mut inbox = Inbox::default();
            for number in 0..2 * kept {
                inbox.push(OscInput { name: number.to_string(), values: vec![text.as_str().into()] });
            }
            assert_eq!((inbox.messages.len(), &inbox.messages[0].name), (kept, &kept.to_string()));
        }
    }
}
