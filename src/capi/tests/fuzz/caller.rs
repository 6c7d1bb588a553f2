//! Chooses arguments, notes whether any was bad, and holds each call to the status that follows from that.

use std::ffi::{CStr, c_char};
use std::fmt::Debug;
use std::mem::MaybeUninit;

use rand::rngs::Xoshiro256PlusPlus as Random;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};

use crate::capi::errors::*;
use crate::capi::tests::host::{last_error, slice, string};

/// The statuses that a call may give, if its arguments are good.
pub type Forecast = &'static [ennead_status];

pub const SUCCEEDS: Forecast = &[ENNEAD_OK];
pub const FAILS: Forecast = &[ENNEAD_ERROR_SCRIPT, ENNEAD_ERROR_FILE, ENNEAD_ERROR_LIMIT];
pub const MAY_FAIL: Forecast = &[ENNEAD_OK, ENNEAD_ERROR_SCRIPT, ENNEAD_ERROR_FILE, ENNEAD_ERROR_LIMIT];
pub const MAY_BE_REFUSED: Forecast =
    &[ENNEAD_OK, ENNEAD_ERROR_SCRIPT, ENNEAD_ERROR_FILE, ENNEAD_ERROR_LIMIT, ENNEAD_ERROR_ARGUMENT];

/// The share of arguments that are bad.
const BAD: f64 = 0.03;

pub struct Caller {
    random: Random,
    /// Every id that has been given out, of any sort and any stage, and a few that never are.
    ids: Vec<u64>,
    /// An argument of the coming call is bad.
    pub is_bad: bool,
    /// Each call's arguments, and then its name and status.
    pub log: String,
    /// Each call's name, and whether it succeeded.
    pub outcomes: Vec<(&'static str, bool)>,
}

impl Caller {
    pub fn new(seed: u64) -> Self {
        let (random, ids) = (Random::seed_from_u64(seed), vec![0, 1, u64::MAX]);
        Self { random, ids, is_bad: false, log: String::new(), outcomes: Vec::new() }
    }

    pub fn chance(&mut self, share: f64) -> bool {
        self.random.random_bool(share)
    }

    pub fn below(&mut self, end: usize) -> usize {
        self.random.random_range(0..end)
    }

    pub fn any<T: Copy + Debug>(&mut self, items: &[T]) -> T {
        let item = *items.choose(&mut self.random).unwrap();
        self.log += &format!("{item:?} ");
        item
    }

    pub fn either<T: Copy + Debug>(&mut self, good: &[T], bad: &[T]) -> T {
        let is_bad = self.chance(BAD);
        self.is_bad |= is_bad;
        self.any(if is_bad { bad } else { good })
    }

    /// `text`, or now and then what is no string.
    pub fn text(&mut self, text: &'static CStr) -> *const c_char {
        let is_utf8 = self.either(&[true], &[false]);
        self.pointer(if is_utf8 { text } else { c"a\xff\xc3" }.as_ptr())
    }

    pub fn pointer<T>(&mut self, pointer: *const T) -> *const T {
        self.either(&[Some(())], &[None]).map_or(std::ptr::null(), |()| pointer)
    }

    /// An array with no items may be null.
    pub fn array<T>(&mut self, items: &[T]) -> *const T {
        if items.is_empty() { std::ptr::null() } else { self.pointer(items.as_ptr()) }
    }

    pub fn reserved(&mut self) -> [u64; 8] {
        let mut words = [0; 8];
        words[self.below(8)] = self.either(&[0], &[1, 1 << 63]);
        words
    }

    /// Mostly one of `live`, and otherwise one that is dead, foreign or of another sort.
    pub fn id(&mut self, live: &[u64]) -> u64 {
        let id = if live.is_empty() || self.chance(2.0 * BAD) {
            self.any(&self.ids.clone())
        } else {
            self.any(live)
        };
        self.is_bad |= !live.contains(&id);
        id
    }

    pub fn note_new_id(&mut self, id: u64) {
        assert!(!self.ids.contains(&id), "{id:#x} is not new");
        self.ids.push(id);
    }

    /// Returns whether the call succeeded.
    pub fn expect(&mut self, function: &'static str, forecast: Forecast, status: ennead_status) -> bool {
        let text = if status < 0 { string(last_error().text) } else { String::new() };
        self.log += &format!("to {function}: {status} {text}\n");
        self.outcomes.push((function, status == ENNEAD_OK));
        let is_right = match std::mem::take(&mut self.is_bad) {
            true => status == ENNEAD_ERROR_ARGUMENT || (forecast == FAILS && FAILS.contains(&status)),
            false => forecast.contains(&status),
        };
        assert!(is_right, "{function} gave {status}: {text}");
        if status < 0 {
            assert_eq!(last_error().status, status);
            super::lent::read_error(last_error());
        }
        status == ENNEAD_OK
    }

    /// The same for a call with an output, which must be zero unless it succeeds.
    pub fn output<T>(
        &mut self,
        function: &'static str,
        forecast: Forecast,
        call: impl FnOnce(*mut T) -> ennead_status,
    ) -> Option<T> {
        let mut place = MaybeUninit::<T>::uninit();
        unsafe { place.as_mut_ptr().write_bytes(0xAA, 1) };
        let pointer = self.pointer(place.as_mut_ptr()).cast_mut();
        if self.expect(function, forecast, call(pointer)) {
            return Some(unsafe { place.assume_init() });
        }
        let bytes = slice(place.as_ptr().cast::<u8>(), size_of::<T>());
        assert!(pointer.is_null() || bytes.iter().all(|byte| *byte == 0), "{function} left {bytes:?}");
        None
    }

    /// The same for a call that lends an array.
    pub fn array_output<T>(
        &mut self,
        function: &'static str,
        call: impl FnOnce(*mut *const T, *mut usize) -> ennead_status,
    ) -> Option<&'static [T]> {
        let mut count = usize::MAX;
        let start = self.output(function, SUCCEEDS, |start| call(start, &mut count));
        assert!(start.is_some() || count == 0, "{function} left a count");
        start.map(|start| slice(start, count))
    }
}
