//! Runs work over the rows, a chunk to a task.

use rayon::prelude::*;

use super::profiler;

/// Rows in one task.
pub(crate) const CHUNK: usize = 256;

/// How far ahead a pass over the rows asks them into the cache. That goes past the end of its chunk, into the next.
pub(crate) const ROWS_AHEAD: usize = 32;

/// Borrowed rows that can be shared out among tasks.
pub(crate) trait Split: Sized {
    fn split_at(self, row: usize) -> (Self, Self);

    /// The first `len` rows. With every column cut to one length, one bounds check serves them all.
    #[inline(always)]
    fn take(self, len: usize) -> Self {
        self.split_at(len).0
    }
}

impl<T> Split for &[T] {
    #[inline(always)]
    fn split_at(self, row: usize) -> (Self, Self) {
        <[T]>::split_at(self, row)
    }
}

impl<T> Split for &mut [T] {
    #[inline(always)]
    fn split_at(self, row: usize) -> (Self, Self) {
        self.split_at_mut(row)
    }
}

macro_rules! split_tuple {
    ($($part:ident: $kind:ident),+) => {
        impl<$($kind: Split),+> Split for ($($kind,)+) {
            #[inline(always)]
            fn split_at(self, row: usize) -> (Self, Self) {
                let ($($part,)+) = self;
                $(let $part = $part.split_at(row);)+
                (($($part.0,)+), ($($part.1,)+))
            }
        }
    };
}

split_tuple!(a: A, b: B);
split_tuple!(a: A, b: B, c: C);
split_tuple!(a: A, b: B, c: C, d: D);

/// One value for each chunk, which its task writes besides its rows.
pub(crate) struct PerChunk<'a, T>(&'a mut [T]);

impl<'a, T: Default> PerChunk<'a, T> {
    pub fn new(values: &'a mut Vec<T>, rows: usize) -> Self {
        values.resize_with(rows.div_ceil(CHUNK), T::default);
        Self(values)
    }

    /// For a number of rows that goes up and down. The values of further chunks are kept.
    pub fn at_least(values: &'a mut Vec<T>, rows: usize) -> Self {
        let most = rows.max(values.len() * CHUNK);
        Self::new(values, most)
    }

    /// Within a task, that of its chunk.
    #[inline]
    pub fn own(self) -> &'a mut T {
        &mut self.0[0]
    }
}

impl<T> Split for PerChunk<'_, T> {
    fn split_at(self, row: usize) -> (Self, Self) {
        let (first, others) = self.0.split_at_mut(row / CHUNK);
        (Self(first), Self(others))
    }
}

/// Calls `work` with each chunk of `len` rows, and the number of its first row.
pub(crate) fn for_each<R: Split + Send>(len: usize, rows: R, parallel: bool, work: impl Fn(usize, R) + Sync) {
    share_out(0, len.div_ceil(CHUNK), rows, parallel, &work);
}

fn share_out<R: Split + Send>(
    first: usize,
    chunks: usize,
    rows: R,
    parallel: bool,
    work: &(impl Fn(usize, R) + Sync),
) {
    match chunks {
        0 => {}
        1 => {
            profiler::name_thread();
            work(first, rows);
        }
        _ => {
            let half = chunks / 2;
            let (lower_rows, upper_rows) = rows.split_at(half * CHUNK);
            let lower = || share_out(first, half, lower_rows, parallel, work);
            let upper = || share_out(first + half * CHUNK, chunks - half, upper_rows, parallel, work);
            if parallel {
                rayon::join(lower, upper);
            } else {
                lower();
                upper();
            }
        }
    }
}

/// What `work` makes of each of `items`, in their order.
pub(crate) fn flat_map<'a, T: Sync, U: Send, I: IntoIterator<Item = U>>(
    items: &'a [T],
    parallel: bool,
    work: impl Fn(usize, &'a T) -> I + Sync,
) -> Vec<U> {
    let work = |(index, item)| work(index, item);
    if parallel && items.len() > CHUNK {
        items.par_iter().enumerate().with_min_len(CHUNK).flat_map_iter(work).collect()
    } else {
        let mut results = Vec::with_capacity(items.len());
        items.iter().enumerate().flat_map(work).for_each(|result| results.push(result));
        results
    }
}

/// Some rows of one chunk, chosen without a branch.
pub(crate) struct Shortlist {
    /// With room to write four at the end.
    indices: [u8; CHUNK + 4],
    len: usize,
}

impl Shortlist {
    pub fn new() -> Self {
        Self { indices: [0; _], len: 0 }
    }

    /// Each index may be offered once.
    #[inline(always)]
    pub fn push_if(&mut self, index: usize, is_wanted: bool) {
        self.indices[self.len % CHUNK] = index as u8;
        self.len += usize::from(is_wanted);
    }

    /// Offers four indices from `first` on, which is a multiple of four, with a bit for each that is wanted.
    #[inline(always)]
    pub fn push_four(&mut self, first: usize, wanted: u32) {
        /// For each set of bits, their numbers, a byte each.
        const NUMBERS: [u32; 16] = {
            let (mut table, mut bits) = ([0; 16], 1_usize);
            while bits < 16 {
                table[bits] = table[bits & (bits - 1)] << 8 | bits.trailing_zeros();
                bits += 1;
            }
            table
        };
        let indices = NUMBERS[wanted as usize % 16] | u32::from_le_bytes([first as u8; 4]);
        self.indices[self.len % CHUNK..][..4].copy_from_slice(&indices.to_le_bytes());
        self.len += (wanted % 16).count_ones() as usize;
    }

    #[inline(always)]
    pub fn retain(&mut self, is_wanted: impl Fn(usize) -> bool) {
        for place in 0..std::mem::take(&mut self.len) {
            let index = usize::from(self.indices[place]);
            self.push_if(index, is_wanted(index));
        }
    }

    #[inline(always)]
    pub fn iter(&self) -> impl Iterator<Item = usize> + Clone {
        self.indices[..self.len].iter().map(|&index| usize::from(index))
    }

    /// Four at a time, with how many of those count. The last four are filled up with their last.
    #[inline(always)]
    pub fn by_four(&self) -> impl Iterator<Item = ([usize; 4], usize)> {
        self.indices[..self.len].chunks(4).map(|four| {
            let index = |lane: usize| usize::from(four[lane.min(four.len() - 1)]);
            ([index(0), index(1), index(2), index(3)], four.len())
        })
    }
}
