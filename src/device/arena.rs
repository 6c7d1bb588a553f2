//! One array with a copy of all that passes fetch from, since a shader may be given only a few. What never changes is
//! sent once, and stays for as long as it lives.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::Arc;

use super::{Array, Device};
use crate::error::Result;

pub(crate) enum Contents<'a> {
    Words(Cow<'a, [u32]>),
    Array(&'a Array),
}

/// Something that never changes, in one of its forms.
pub(crate) struct Tenant {
    identity: (usize, u8),
    /// It also keeps the address from being given to another.
    is_alive: Box<dyn Fn() -> bool + Send>,
}

impl Tenant {
    pub fn of<T: ?Sized + Send + Sync + 'static>(owner: &Arc<T>, form: u8) -> Tenant {
        let weak = Arc::downgrade(owner);
        Tenant {
            identity: (Arc::as_ptr(owner).addr(), form),
            is_alive: Box::new(move || weak.strong_count() > 0),
        }
    }
}

struct Tenancy {
    tenant: Tenant,
    words: Range<usize>,
    is_needed: bool,
}

pub(crate) struct Arena {
    device: Device,
    array: Option<Array>,
    /// In order of place.
    tenancies: Vec<Tenancy>,
}

impl Arena {
    pub fn new(device: &Device) -> Arena {
        Arena { device: device.clone(), array: None, tenancies: Vec::new() }
    }

    /// Starts on what another pass needs.
    pub fn begin(&mut self) {
        self.tenancies.retain(|tenancy| (tenancy.tenant.is_alive)());
        self.tenancies.iter_mut().for_each(|tenancy| tenancy.is_needed = false);
    }

    pub fn array(&mut self) -> Result<&Array> {
        self.grow_to(1)
    }

    fn grow_to(&mut self, words: usize) -> Result<&Array> {
        if self.array.as_ref().is_none_or(|array| array.len() < words) {
            let larger = self.device.array((words + words / 4).min(self.device.most_words()))?;
            self.array.iter().for_each(|old| larger.copy_from(0, old, 0..old.len()));
            self.array = Some(larger);
        }
        Ok(self.array.as_ref().expect("it has just been made"))
    }

    /// The place of a new tenancy among the others, and its first word.
    fn find_gap(&self, words: usize) -> Option<(usize, usize)> {
        let starts = std::iter::once(0).chain(self.tenancies.iter().map(|tenancy| tenancy.words.end));
        let ends = self.tenancies.iter().map(|tenancy| tenancy.words.start).chain([self.device.most_words()]);
        starts
            .zip(ends)
            .enumerate()
            .find(|(_, (start, end))| end - start >= words)
            .map(|(at, gap)| (at, gap.0))
    }

    /// Where it lies, which is at least one word; `None` if it does not fit beside the rest of what the pass needs.
    pub fn place<'a>(
        &mut self,
        tenant: Tenant,
        contents: impl FnOnce() -> Contents<'a>,
    ) -> Result<Option<Range<usize>>> {
        if let Some(known) = self.tenancies.iter_mut().find(|known| known.tenant.identity == tenant.identity)
        {
            known.is_needed = true;
            return Ok(Some(known.words.clone()));
        }
        let contents = contents();
        let len = match &contents {
            Contents::Words(words) => words.len(),
            Contents::Array(array) => array.len(),
        };
        if self.find_gap(len.max(1)).is_none() {
            self.tenancies.retain(|tenancy| tenancy.is_needed);
        }
        let Some((at, start)) = self.find_gap(len.max(1)) else { return Ok(None) };
        let (words, array) = (start..start + len.max(1), self.grow_to(start + len.max(1))?);
        match contents {
            _ if len == 0 => array.write(start, &[0]),
            Contents::Words(words) => array.write(start, &words),
            Contents::Array(source) => array.copy_from(start, source, 0..len),
        }
        self.tenancies.insert(at, Tenancy { tenant, words: words.clone(), is_needed: true });
        Ok(Some(words))
    }
}
