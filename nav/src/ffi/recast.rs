//! Recast: triangles to voxels.
//!
//! These stages log only when memory runs out, and then also return false. Recast's later ones can lose
//! ground and say so only in the log, or not at all, which is why they are not used.

use recastnavigation_sys::*;

use super::Owned;

/// Recast keeps the top of a span in 13 bits.
pub(crate) const MAX_SPAN_HEIGHT: i32 = (1 << 13) - 1;
/// The area of ground that is not walkable whatever its shape. Where spans merge, the highest wins.
pub(crate) const FORBIDDEN: u8 = 63;

/// A square field with its low corner at the origin. Whole numbers count voxels.
#[derive(Clone, Copy)]
pub(crate) struct VoxelConfig {
    /// Borders included.
    pub side: i32,
    pub levels: i32,
    pub width: f32,
    pub height: f32,
    pub climb: i32,
}

/// A solid stretch of a column, in voxels, with the area of its top.
#[derive(Clone, Copy)]
pub(crate) struct Span {
    pub bottom: u16,
    pub top: u16,
    pub area: u8,
}

/// The spans of a field, row by row, and in each column from the lowest up.
pub(crate) struct Columns {
    /// Where each column's spans start, and then where the last ends.
    pub starts: Vec<u32>,
    pub spans: Vec<Span>,
}

impl Columns {
    pub fn column(&self, column: usize) -> &[Span] {
        &self.spans[self.starts[column] as usize..self.starts[column + 1] as usize]
    }
}

pub(crate) struct HeightField {
    context: Owned<rcContext>,
    field: Owned<rcHeightfield>,
    config: VoxelConfig,
}

fn succeeded(done: bool) -> Result<(), String> {
    if done { Ok(()) } else { Err("Recast ran out of memory; lower tile_size or raise cell_size".into()) }
}

impl HeightField {
    pub fn new(config: VoxelConfig) -> Result<Self, String> {
        let VoxelConfig { side, levels, width, height, .. } = config;
        assert!((1..=2048).contains(&side) && width > 0.0 && height > 0.0);
        let high = [side as f32 * width, levels as f32 * height, side as f32 * width];
        // SAFETY: each object is fresh from its allocator, and both corners hold three floats.
        unsafe {
            let context = Owned::new(CreateContext(false), DeleteContext)?;
            let field = Owned::new(rcAllocHeightfield(), rcFreeHeightField)?;
            let low = [0.0; 3];
            let created = rcCreateHeightfield(
                context.as_ptr(),
                field.as_ptr(),
                side,
                side,
                low.as_ptr(),
                high.as_ptr(),
                width,
                height,
            );
            succeeded(created)?;
            Ok(Self { context, field, config })
        }
    }

    pub fn config(&self) -> VoxelConfig {
        self.config
    }

    /// Area 0 is an obstacle; 1 to 31 and [`FORBIDDEN`] are ground.
    pub fn rasterize(&mut self, triangles: &[[[f32; 3]; 3]], areas: &[u8]) -> Result<(), String> {
        assert!(triangles.len() == areas.len() && triangles.len() < i32::MAX as usize / 9);
        // Recast turns coordinates into voxel numbers without a check.
        let limit = self.config.width.min(self.config.height) * 1e9;
        if !triangles.as_flattened().as_flattened().iter().all(|value| value.abs() < limit) {
            return Err(
                "a triangle is too large for voxels this small; raise cell_size and cell_height".into()
            );
        }
        let (context, field, count) = (self.context.as_ptr(), self.field.as_ptr(), triangles.len() as i32);
        // SAFETY: there are nine floats and one area for each of `count` triangles, all in range.
        let done = unsafe {
            rcRasterizeTriangles2(
                context,
                triangles.as_ptr().cast(),
                areas.as_ptr(),
                count,
                field,
                self.config.climb,
            )
        };
        succeeded(done)
    }

    /// Fills part of a column without changing the area of the span that it ends in.
    pub fn add_solid(&mut self, x: i32, z: i32, bottom: i32, top: i32) -> Result<(), String> {
        let VoxelConfig { side, climb, .. } = self.config;
        assert!(
            (0..side).contains(&x)
                && (0..side).contains(&z)
                && 0 <= bottom
                && bottom < top
                && top <= MAX_SPAN_HEIGHT
        );
        // SAFETY: the column is inside the field, and the span fits its bits.
        let done = unsafe {
            rcAddSpan(self.context.as_ptr(), self.field.as_ptr(), x, z, bottom as u16, top as u16, 0, climb)
        };
        succeeded(done)
    }

    pub fn into_columns(self) -> Result<Columns, String> {
        let count = (self.config.side * self.config.side) as usize;
        // SAFETY: a created field has one list head for each column.
        let heads = unsafe { std::slice::from_raw_parts((*self.field.as_ptr()).spans, count) };
        let (mut starts, mut spans) = (Vec::with_capacity(count + 1), Vec::with_capacity(count));
        for &head in heads {
            starts.push(spans.len() as u32);
            // SAFETY: the heads and links are null or point into the field's own pools.
            let column =
                std::iter::successors(unsafe { head.as_ref() }, |span| unsafe { span.next.as_ref() });
            for span in column {
                spans.push(Span {
                    bottom: span.smin() as u16,
                    top: span.smax() as u16,
                    area: span.area() as u8,
                });
            }
        }
        succeeded(spans.len() < u32::MAX as usize)?;
        starts.push(spans.len() as u32);
        Ok(Columns { starts, spans })
    }
}
