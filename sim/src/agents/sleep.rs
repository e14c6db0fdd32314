//! Agents at rest are skipped, and wake exactly as if they had been stepped.

/// From this count of ticks at rest, an agent's input to avoidance is the same as a tick before.
const ASLEEP: u8 = 2;

/// Ticks at rest, up to [`ASLEEP`]. Whatever touches an agent wakes it.
#[derive(Clone, Copy, Default)]
pub(crate) struct Sleep(u8);

impl Sleep {
    #[inline(always)]
    pub fn wake(&mut self) {
        self.0 = 0;
    }

    /// Counts a tick.
    #[inline(always)]
    pub fn count(&mut self, is_at_rest: bool) {
        self.0 = if is_at_rest { ASLEEP.min(self.0 + 1) } else { 0 };
    }

    /// Whether it has not even begun to rest.
    #[inline(always)]
    pub fn is_active(self) -> bool {
        self.0 == 0
    }

    #[inline(always)]
    pub fn is_asleep(self) -> bool {
        self.0 >= ASLEEP
    }

    #[inline]
    pub fn are_all_asleep(sleeps: &[Self]) -> bool {
        sleeps.iter().fold(ASLEEP, |least, sleep| least.min(sleep.0)) >= ASLEEP
    }
}
