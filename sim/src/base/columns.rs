//! Tables with one row for each agent. Every system has its own, and all keep their rows in the same order.

use prefetch_index::prefetch_index;

use super::sparse::{Blank, Sparse};

/// How far ahead of a swap its row is asked into the cache. A first sort reaches all over a column.
const SWAPS_AHEAD: usize = 32;

/// What adding, removing and sorting agents does to a column of any type.
pub(crate) trait Column: Send {
    fn swap_remove(&mut self, row: usize);

    /// Swaps each row in turn with the one that `swaps` names.
    fn swap_rows(&mut self, swaps: &[u32]);
}

impl<T: Send> Column for Vec<T> {
    fn swap_remove(&mut self, row: usize) {
        Vec::swap_remove(self, row);
    }

    fn swap_rows(&mut self, swaps: &[u32]) {
        for (row, &other) in swaps.iter().enumerate() {
            if let Some(&later) = swaps.get(row + SWAPS_AHEAD) {
                // A row can lie across two cache lines.
                prefetch_index(&self[..], later as usize);
                prefetch_index(&self[..], later as usize + 1);
            }
            self.swap(row, other as usize);
        }
    }
}

impl<T: Blank> Column for Sparse<T> {
    fn swap_remove(&mut self, row: usize) {
        self.remove(row);
    }

    fn swap_rows(&mut self, swaps: &[u32]) {
        if self.values().next().is_some() {
            swaps.iter().enumerate().for_each(|(row, &other)| self.swap(row, other as usize));
        }
    }
}

/// Declares a table of columns, a borrowed run of its rows, and one borrowed row. Each column gives the value of a
/// new row, which is also what a snapshot leaves out. The `sparse` ones have that from their type.
macro_rules! columns {
    (
        $(#[$table_doc:meta])*
        $table:ident, $rows:ident, $row:ident {
            $($(#[$doc:meta])* $column:ident / $cell:ident: $kind:ty = $blank:expr,)*
        }
        sparse {
            $($(#[$sparse_doc:meta])* $sparse:ident / $sparse_cell:ident: $sparse_kind:ty,)*
        }
    ) => {
        $(#[$table_doc])*
        #[derive(Default)]
        pub(crate) struct $table {
            $($(#[$doc])* pub $column: Vec<$kind>,)*
            $($(#[$sparse_doc])* pub $sparse: $crate::base::sparse::Sparse<$sparse_kind>,)*
        }

        pub(crate) struct $rows<'a> {
            $(pub $column: &'a mut [$kind],)*
            $(pub $sparse: $crate::base::sparse::SparseRows<'a, $sparse_kind>,)*
        }

        pub(crate) struct $row<'a> {
            $(pub $cell: &'a mut $kind,)*
            $(pub $sparse_cell: $crate::base::sparse::Cell<'a, $sparse_kind>,)*
        }

        impl $table {
            /// Makes room for `len` rows in all.
            pub fn reserve(&mut self, len: usize) -> Result<(), std::collections::TryReserveError> {
                $(self.$column.try_reserve_exact(len.saturating_sub(self.$column.len()))?;)*
                $(self.$sparse.reserve(len)?;)*
                Ok(())
            }

            /// Adds blank rows.
            pub fn grow_to(&mut self, len: usize) {
                $(
                    throng_nav::internal::make_room(&mut self.$column, len);
                    self.$column.resize_with(len, || $blank);
                )*
                $(self.$sparse.grow_to(len);)*
            }

            #[inline(always)]
            pub fn row(&mut self, row: usize) -> $row<'_> {
                $row { $($cell: &mut self.$column[row],)* $($sparse_cell: self.$sparse.cell(row),)* }
            }

            pub fn rows(&mut self) -> $rows<'_> {
                $rows { $($column: &mut self.$column,)* $($sparse: self.$sparse.rows(),)* }
            }

            pub fn columns(&mut self) -> impl Iterator<Item = &mut dyn $crate::base::columns::Column> {
                [
                    $(&mut self.$column as &mut dyn $crate::base::columns::Column,)*
                    $(&mut self.$sparse as &mut dyn $crate::base::columns::Column,)*
                ]
                .into_iter()
            }

            /// Copies every column whose rows own no memory.
            pub fn copy_plain_from(&mut self, source: &Self) {
                $(if !std::mem::needs_drop::<$kind>() {
                    self.$column.clone_from(&source.$column);
                })*
                $(self.$sparse.copy_from(&source.$sparse);)*
            }

            pub fn memory_bytes(&self) -> usize {
                0 $(+ self.$column.capacity() * size_of::<$kind>())* $(+ self.$sparse.memory_bytes())*
            }
        }

        impl $rows<'_> {
            #[inline(always)]
            pub fn row(&mut self, row: usize) -> $row<'_> {
                $row { $($cell: &mut self.$column[row],)* $($sparse_cell: self.$sparse.cell(row),)* }
            }
        }

        impl $crate::base::chunks::Split for $rows<'_> {
            #[inline(always)]
            fn split_at(self, row: usize) -> (Self, Self) {
                $(let $column = self.$column.split_at_mut(row);)*
                $(let $sparse = $crate::base::chunks::Split::split_at(self.$sparse, row);)*
                (
                    Self { $($column: $column.0,)* $($sparse: $sparse.0,)* },
                    Self { $($column: $column.1,)* $($sparse: $sparse.1,)* },
                )
            }
        }
    };
}

/// Lets other systems read fields that only their own system can write.
macro_rules! getters {
    ($name:ty { $($field:ident: $kind:ty),+ $(,)? }) => {
        impl $name {
            $(
                #[inline(always)]
                pub fn $field(&self) -> $kind {
                    self.$field
                }
            )+
        }
    };
}

pub(crate) use {columns, getters};
