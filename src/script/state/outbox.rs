//! What a script asks of its instances and tells its host, until the runtime takes it.

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex};

use crate::effect::{Steering, Value, bytes_of_values};
use crate::error::{Fault, FaultKind, Result};
use crate::limits::MIB;
use crate::lock::lock;

const MAX_BYTES: usize = 16 * MIB;

/// What an instance and its handle have in common.
pub(crate) struct Remote {
    /// 0 until the runtime has taken it on.
    pub number: AtomicU64,
    pub is_finished: AtomicBool,
    steering: Mutex<Steering>,
    /// An order tells of a change to that already.
    is_announced: AtomicBool,
}

impl Remote {
    pub fn new(steering: Steering) -> Arc<Remote> {
        let (number, is_finished, is_announced) = Default::default();
        Arc::new(Remote { number, is_finished, steering: Mutex::new(steering), is_announced })
    }

    pub fn steering(&self) -> Steering {
        *lock(&self.steering)
    }

    /// Says whether the runtime has yet to be told.
    pub fn steer(&self, steering: Steering) -> bool {
        *lock(&self.steering) = steering;
        !self.is_announced.swap(true, Relaxed)
    }

    pub fn take_steering(&self) -> Steering {
        self.is_announced.store(false, Relaxed);
        self.steering()
    }
}

pub(crate) enum Command {
    /// Its [`Remote`] has another steering.
    Steer,
    Set(String, Value),
    Send(String, Vec<(String, Value)>),
    Stop,
    Kill,
}

pub(crate) enum Order {
    ToInstance(Arc<Remote>, Command),
    /// `fx.send`.
    ToHost(String, Vec<(String, Value)>),
    /// The top level of an instance that it played has failed.
    Failure(Fault),
}

#[derive(Default)]
pub struct Outbox {
    orders: Vec<Order>,
    bytes: usize,
}

impl Outbox {
    pub fn push(&mut self, order: Order) -> Result<()> {
        self.bytes += size_of::<Order>()
            + match &order {
                Order::ToHost(name, values) | Order::ToInstance(_, Command::Send(name, values)) => {
                    name.len() + bytes_of_values(values)
                }
                Order::ToInstance(_, Command::Set(name, value)) => name.len() + value.bytes(),
                Order::Failure(fault) => fault.message().len(),
                Order::ToInstance(..) => 0,
            };
        if self.bytes > MAX_BYTES {
            let message = "too much is sent in one step: the limit is 16 MiB, or about 100,000 small events";
            return Err(Fault::new(FaultKind::Limit, message));
        }
        self.orders.push(order);
        Ok(())
    }

    pub fn is_empty(&self) -> bool {
        self.orders.is_empty()
    }

    pub fn take(&mut self) -> Vec<Order> {
        std::mem::take(self).orders
    }
}
