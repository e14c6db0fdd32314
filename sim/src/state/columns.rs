//! The agents: one row each, in dense columns.

use glam::Vec3;
use throng_nav::Corner;

use super::{AgentId, Deference, Footing, Heading, Order, Request, Walker, Wish};
use crate::snapshot::record;

/// Rows in one task.
pub(crate) const CHUNK: usize = 256;

/// From this count of ticks at rest, an agent's input to avoidance is the same as a tick before.
pub(crate) const ASLEEP: u8 = 2;

macro_rules! columns {
    ($($(#[$doc:meta])* $column:ident / $cell:ident: $kind:ty,)+) => {
        #[derive(Default)]
        pub(crate) struct Columns {
            $($(#[$doc])* pub $column: Vec<$kind>,)+
        }

        record!(Columns { $($column),+ });

        pub(crate) struct NewRow {
            $(pub $cell: $kind,)+
        }

        pub(crate) struct Row<'a> {
            $(pub $cell: &'a mut $kind,)+
        }

        /// Consecutive rows.
        pub(crate) struct Rows<'a> {
            $(pub $column: &'a mut [$kind],)+
        }

        impl Columns {
            pub fn push(&mut self, row: NewRow) {
                $(self.$column.push(row.$cell);)+
            }

            pub fn swap_remove(&mut self, row: usize) {
                $(self.$column.swap_remove(row);)+
            }

            #[inline]
            pub fn row(&mut self, row: usize) -> Row<'_> {
                Row { $($cell: &mut self.$column[row],)+ }
            }

            /// Starts to bring a row into the cache.
            #[inline]
            pub fn prepare(&self, row: usize) {
                $(prefetch_index::prefetch_index(&self.$column, row);)+
            }

            pub fn rows(&mut self) -> Rows<'_> {
                Rows { $($column: &mut self.$column,)+ }
            }

            /// Makes each swap in every column, a column to a task.
            pub fn swap_rows(&mut self, swaps: &[u32], parallel: bool) {
                fn apply<T>(column: &mut [T], swaps: &[u32]) {
                    swaps.iter().enumerate().for_each(|(row, &other)| column.swap(row, other as usize));
                }
                let tasks: &mut [&mut (dyn FnMut() + Send)] = &mut [$(&mut || apply(&mut self.$column, swaps),)+];
                if parallel {
                    rayon::iter::ParallelIterator::for_each(rayon::iter::IntoParallelIterator::into_par_iter(tasks), |task| task());
                } else {
                    tasks.iter_mut().for_each(|task| task());
                }
            }

            /// Copies every column but the routes, whose rows own memory.
            pub fn copy_plain_from(&mut self, source: &Self) {
                $(if !std::mem::needs_drop::<$kind>() {
                    self.$column.clone_from(&source.$column);
                })+
            }

            pub fn is_rectangular(&self) -> bool {
                $(self.$column.len() == self.len())&&+
            }

            pub fn memory_bytes(&self) -> usize {
                let corners: usize = self.routes.iter().map(Vec::capacity).sum();
                corners * size_of::<Corner>() $(+ self.$column.capacity() * size_of::<$kind>())+
            }
        }

        impl<'a> Rows<'a> {
            #[inline(always)]
            pub fn row(&mut self, row: usize) -> Row<'_> {
                Row { $($cell: &mut self.$column[row],)+ }
            }

            /// The same rows, cut to one length so that one bounds check serves every column.
            #[inline(always)]
            pub fn squared(self) -> Self {
                let len = self.ids.len();
                Self { $($column: &mut self.$column[..len],)+ }
            }

            pub fn split_at(self, row: usize) -> (Self, Self) {
                $(let $column = self.$column.split_at_mut(row);)+
                (Self { $($column: $column.0,)+ }, Self { $($column: $column.1,)+ })
            }
        }
    };
}

columns! {
    ids / id: AgentId,
    positions / position: Vec3,
    /// What the next step applies.
    velocities / velocity: Vec3,
    footings / footing: Footing,
    walkers / walker: Walker,
    wishes / wish: Wish,
    headings / heading: Heading,
    /// Ticks at rest, up to [`ASLEEP`]. Whatever touches an agent sets it to 0.
    calms / calm: u8,
    /// The corners still to come, the next one last.
    routes / route: Vec<Corner>,
    deferences / deference: Deference,
    requests / request: Request,
    orders / order: Order,
}

impl Columns {
    #[inline]
    pub fn len(&self) -> usize {
        self.ids.len()
    }
}
