//! The objects that callers hold by number.

use std::collections::BTreeMap;
use std::marker::PhantomData;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, PoisonError, RwLock};

use crate::error::{Failure, Outcome, ThrongResult};

/// Shared by all kinds, so that a handle of one kind is never taken for another.
static NEXT_HANDLE: AtomicU64 = AtomicU64::new(1);

/// Each object has its own lock, so a long step holds up no other crowd.
pub struct Registry<H, T> {
    handle: PhantomData<H>,
    kind: &'static str,
    objects: RwLock<BTreeMap<u64, Arc<RwLock<T>>>>,
}

impl<H: From<u64> + Into<u64>, T> Registry<H, T> {
    pub const fn new(kind: &'static str) -> Self {
        Self { handle: PhantomData, kind, objects: RwLock::new(BTreeMap::new()) }
    }

    pub fn insert(&self, object: T) -> H {
        let handle = NEXT_HANDLE.fetch_add(1, Ordering::Relaxed);
        self.objects
            .write()
            .unwrap_or_else(PoisonError::into_inner)
            .insert(handle, Arc::new(RwLock::new(object)));
        handle.into()
    }

    /// Like `free`, it accepts 0.
    pub fn remove(&self, handle: H) -> Outcome {
        let handle = handle.into();
        let removed = self.objects.write().unwrap_or_else(PoisonError::into_inner).remove(&handle);
        if removed.is_some() || handle == 0 { Ok(()) } else { Err(self.stale(handle)) }
    }

    pub fn read<R>(&self, handle: H, call: impl FnOnce(&T) -> Outcome<R>) -> Outcome<R> {
        call(&*self.find(handle.into())?.read().map_err(|_| self.poisoned())?)
    }

    pub fn write<R>(&self, handle: H, call: impl FnOnce(&mut T) -> Outcome<R>) -> Outcome<R> {
        call(&mut *self.find(handle.into())?.write().map_err(|_| self.poisoned())?)
    }

    fn find(&self, handle: u64) -> Outcome<Arc<RwLock<T>>> {
        let objects = self.objects.read().unwrap_or_else(PoisonError::into_inner);
        objects.get(&handle).cloned().ok_or_else(|| self.stale(handle))
    }

    fn stale(&self, handle: u64) -> Failure {
        ThrongResult::StaleHandle.because(format_args!("{handle} is not a live {}", self.kind))
    }

    fn poisoned(&self) -> Failure {
        ThrongResult::Panic.because(format_args!("an earlier bug left this {} unusable", self.kind))
    }
}

#[cfg(test)]
mod tests {
    use std::ffi::CStr;

    use super::*;
    use crate::error::{guard, throng_last_error};

    #[test]
    fn a_panic_becomes_a_code_and_retires_only_its_object() {
        let numbers = Registry::<u64, _>::new("number");
        let (broken, sound) = (numbers.insert(1), numbers.insert(2));
        assert_eq!(guard(|| numbers.write(broken, |number| panic!("at {number}"))), ThrongResult::Panic);
        // SAFETY: the message is never null, and lasts until the next call fails.
        assert_eq!(unsafe { CStr::from_ptr(throng_last_error()) }, c"a bug in Throng: at 1");
        assert_eq!(guard(|| numbers.read(broken, |_| Ok(()))), ThrongResult::Panic);
        assert_eq!(guard(|| numbers.read(sound, |_| Ok(()))), ThrongResult::Ok);
        assert_eq!(guard(|| numbers.remove(broken)), ThrongResult::Ok);
    }
}
