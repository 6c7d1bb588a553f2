//! Faults and panics, as the host sees them: a status, and an error for each thread.

use std::any::Any;
use std::cell::RefCell;
use std::ffi::c_char;
use std::panic::{AssertUnwindSafe, catch_unwind};

use super::texts::Texts;
use crate::error::{Fault, FaultKind};

pub type ennead_status = i32;
pub const ENNEAD_OK: ennead_status = 0;
pub const ENNEAD_NO_EVENT: ennead_status = 1;
pub const ENNEAD_ERROR_ARGUMENT: ennead_status = -1;
pub const ENNEAD_ERROR_SCRIPT: ennead_status = -2;
pub const ENNEAD_ERROR_FILE: ennead_status = -3;
pub const ENNEAD_ERROR_LIMIT: ennead_status = -4;
pub const ENNEAD_ERROR_INTERNAL: ennead_status = -5;

#[repr(C)]
pub struct ennead_error {
    pub status: ennead_status,
    pub line: u32,
    pub text: *const c_char,
    pub message: *const c_char,
    pub file: *const c_char,
    pub source_line: *const c_char,
    pub reserved: [u64; 4],
}

/// Why a call failed.
pub enum Failure {
    Fault(Fault),
    /// A bug of ours, with its message.
    Internal(String),
}

pub type Outcome<T = ()> = Result<T, Failure>;

impl From<Fault> for Failure {
    fn from(fault: Fault) -> Self {
        Failure::Fault(fault)
    }
}

impl Failure {
    pub fn argument(message: String) -> Self {
        Fault::new(FaultKind::Argument, message).into()
    }

    fn of_panic(payload: Box<dyn Any + Send>) -> Self {
        let text = payload.downcast_ref::<String>().map(String::as_str);
        let text = text.or(payload.downcast_ref::<&str>().copied()).unwrap_or("no message");
        Failure::Internal(format!("a bug in Ennead: {text}"))
    }

    fn status(&self) -> ennead_status {
        let Failure::Fault(fault) = self else { return ENNEAD_ERROR_INTERNAL };
        match fault.kind() {
            FaultKind::Argument => ENNEAD_ERROR_ARGUMENT,
            FaultKind::Script => ENNEAD_ERROR_SCRIPT,
            FaultKind::File => ENNEAD_ERROR_FILE,
            FaultKind::Limit => ENNEAD_ERROR_LIMIT,
            // Nothing in the header can cancel.
            FaultKind::Cancelled => ENNEAD_ERROR_INTERNAL,
        }
    }

    pub fn lend(&self, texts: &mut Texts) -> ennead_error {
        let mut error = ennead_error { status: self.status(), ..NO_ERROR };
        match self {
            Failure::Fault(fault) => {
                error.line = fault.line().unwrap_or(0);
                error.text = texts.lend(&fault.to_string());
                error.message = texts.lend(fault.message());
                error.file = texts.lend(fault.file().unwrap_or(""));
                error.source_line = texts.lend(fault.source_line().unwrap_or(""));
            }
            Failure::Internal(message) => [error.text, error.message] = [texts.lend(message); 2],
        }
        error
    }
}

const EMPTY: *const c_char = c"".as_ptr();
const NO_ERROR: ennead_error = ennead_error {
    status: ENNEAD_OK,
    line: 0,
    text: EMPTY,
    message: EMPTY,
    file: EMPTY,
    source_line: EMPTY,
    reserved: [0; 4],
};

thread_local! {
    static LAST: RefCell<(ennead_error, Texts)> = RefCell::new((NO_ERROR, Texts::default()));
}

/// Runs the body of one of the header's functions, so that neither a failure nor a panic gets past.
pub fn report(call: impl FnOnce() -> Outcome) -> ennead_status {
    // A stage that a panic has left half changed is poisoned, and so is never used again.
    let outcome = catch_unwind(AssertUnwindSafe(call)).unwrap_or_else(|panic| Err(Failure::of_panic(panic)));
    let Err(failure) = outcome else { return ENNEAD_OK };
    let mut texts = Texts::default();
    // A host's own destructors may call after this thread's storage has gone.
    let _ = LAST.try_with(|last| last.replace((failure.lend(&mut texts), texts)));
    failure.status()
}

#[unsafe(no_mangle)]
pub extern "C" fn ennead_last_error() -> *const ennead_error {
    let none: &'static ennead_error = &NO_ERROR;
    LAST.try_with(|last| &raw const last.borrow().0).unwrap_or(none)
}
