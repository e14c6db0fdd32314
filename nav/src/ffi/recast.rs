//! Recast: triangles to voxels to polygons.

use recastnavigation_sys::*;

use super::Owned;
use crate::data::MAX_CORNERS;

/// Recast keeps the top of a span in 13 bits.
pub(crate) const MAX_SPAN_HEIGHT: i32 = (1 << 13) - 1;
/// How far a wall may stray from its voxels, in voxels. Below 1, diagonal walls keep their stairs.
const WALL_ERROR: f32 = 1.1;
/// Regions of fewer voxels than this join a neighbour.
const MERGED_REGION: i32 = 400;
/// The spacing of height samples, in voxels.
const DETAIL_SPACING: f32 = 6.0;

/// The area of ground that is not walkable whatever its shape. Where spans merge, the highest wins.
pub(crate) const FORBIDDEN: u8 = 63;
/// Added to the areas of every other square of a chequerboard, to keep polygons from crossing squares.
const DARK_SQUARE: u8 = 31;
/// The side of those squares, in voxels. Each holds fewer height samples than a polygon can.
const SQUARE: usize = 60;
/// Recast stops refining a polygon's heights at 127 points, or about this many triangles.
const FULL_DETAIL: usize = 150;

/// A square field with its low corner at the origin. Whole numbers count voxels.
#[derive(Clone, Copy)]
pub(crate) struct VoxelConfig {
    /// Borders included.
    pub side: i32,
    pub levels: i32,
    pub border: i32,
    pub width: f32,
    pub height: f32,
    pub radius: i32,
    pub headroom: i32,
    pub climb: i32,
}

pub(crate) struct VoxelPolygon {
    /// In voxels from the field's low corner.
    pub corners: Vec<[i32; 3]>,
    pub area: u8,
    /// In metres from the field's low corner.
    pub detail: Vec<[[f32; 3]; 3]>,
}

pub(crate) struct HeightField {
    context: Owned<rcContext>,
    field: Owned<rcHeightfield>,
    config: VoxelConfig,
}

fn succeeded(done: bool, stage: &str) -> Result<(), String> {
    if done {
        Ok(())
    } else {
        Err(format!("Recast could not build its {stage}; lower tile_size or raise cell_size"))
    }
}

/// # Safety
/// If `count` is positive, `items` must point to that many initialised values that outlive `'a`.
unsafe fn slice<'a, T>(items: *const T, count: i32) -> &'a [T] {
    // SAFETY: the caller's promise.
    if count > 0 { unsafe { std::slice::from_raw_parts(items, count as usize) } } else { &[] }
}

impl HeightField {
    pub fn new(config: VoxelConfig) -> Result<Self, String> {
        let VoxelConfig { side, levels, border, width, height, .. } = config;
        assert!((1..=2048).contains(&side) && (0..side / 2).contains(&border) && width > 0.0 && height > 0.0);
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
            succeeded(created, "voxels")?;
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
        succeeded(done, "voxels")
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
        succeeded(done, "voxels")
    }

    /// [`FORBIDDEN`] ground is dropped before the rest shrinks by the radius.
    pub fn into_polygons(self) -> Result<Vec<VoxelPolygon>, String> {
        let Self { context, field, config } = self;
        let VoxelConfig { radius, headroom, climb, .. } = config;
        let context = context.as_ptr();
        // SAFETY: each object is fresh from its allocator, and each stage reads only the output of a
        // stage that succeeded. Recast allocates `spanCount` areas, and a cell for each column.
        unsafe {
            rcFilterLowHangingWalkableObstacles(context, climb, field.as_ptr());
            rcFilterLedgeSpans(context, headroom, climb, field.as_ptr());
            rcFilterWalkableLowHeightSpans(context, headroom, field.as_ptr());
            check_span_counts(&*field.as_ptr())?;
            let open = Owned::new(rcAllocCompactHeightfield(), rcFreeCompactHeightfield)?;
            succeeded(
                rcBuildCompactHeightfield(context, headroom, climb, field.as_ptr(), open.as_ptr()),
                "open space",
            )?;
            drop(field);
            let (areas, count) = ((*open.as_ptr()).areas, (*open.as_ptr()).spanCount);
            if count == 0 {
                return Ok(Vec::new());
            }
            for area in std::slice::from_raw_parts_mut(areas, count as usize) {
                *area = if *area == FORBIDDEN { 0 } else { *area };
            }
            succeeded(rcErodeWalkableArea(context, radius, open.as_ptr()), "margins")?;
            let polygons = build_polygons(context, open.as_ptr(), config)?;
            if polygons.iter().all(|polygon| polygon.detail.len() < FULL_DETAIL) {
                return Ok(polygons);
            }
            // Rolling ground needs smaller polygons, or they would cut through its hills.
            let cells = slice((*open.as_ptr()).cells, config.side * config.side);
            let areas = std::slice::from_raw_parts_mut(areas, count as usize);
            let square = |at: usize| (at + SQUARE - config.border as usize % SQUARE) / SQUARE;
            for (index, cell) in cells.iter().enumerate() {
                let is_dark =
                    (square(index % config.side as usize) + square(index / config.side as usize)) % 2 == 1;
                let column = &mut areas[cell.index() as usize..][..cell.count() as usize];
                column.iter_mut().filter(|area| is_dark && **area != 0).for_each(|area| *area += DARK_SQUARE);
            }
            build_polygons(context, open.as_ptr(), config)
        }
    }
}

/// # Safety
/// Both pointers must be live, and `open` the result of a successful build.
unsafe fn build_polygons(
    context: *mut rcContext,
    open: *mut rcCompactHeightfield,
    config: VoxelConfig,
) -> Result<Vec<VoxelPolygon>, String> {
    // SAFETY: each object is fresh from its allocator, and each stage reads only the output of a
    // stage that succeeded.
    unsafe {
        succeeded(rcBuildDistanceField(context, open), "distances")?;
        succeeded(rcBuildRegions(context, open, config.border, 0, MERGED_REGION), "regions")?;
        let contours = Owned::new(rcAllocContourSet(), rcFreeContourSet)?;
        succeeded(rcBuildContours(context, open, WALL_ERROR, 0, contours.as_ptr(), 0), "contours")?;
        if (*contours.as_ptr()).nconts == 0 {
            return Ok(Vec::new());
        }
        let mesh = Owned::new(rcAllocPolyMesh(), rcFreePolyMesh)?;
        succeeded(
            rcBuildPolyMesh(context, contours.as_ptr(), MAX_CORNERS as i32, mesh.as_ptr()),
            "polygons",
        )?;
        let detail = Owned::new(rcAllocPolyMeshDetail(), rcFreePolyMeshDetail)?;
        let spacing = DETAIL_SPACING * config.width;
        let done =
            rcBuildPolyMeshDetail(context, mesh.as_ptr(), open, spacing, config.height, detail.as_ptr());
        succeeded(done, "heights")?;
        Ok(read_polygons(&*mesh.as_ptr(), &*detail.as_ptr(), config.border))
    }
}

/// Recast counts the floors of a column in 6 bits and those of a tile in 24, and checks neither.
///
/// # Safety
/// `field` must have been created by Recast.
unsafe fn check_span_counts(field: &rcHeightfield) -> Result<(), String> {
    let mut total = 0;
    // SAFETY: Recast keeps one list head for each column.
    for &head in unsafe { slice(field.spans, field.width * field.height) } {
        // SAFETY: the heads and links are null or point into the field's own pools.
        let spans = std::iter::successors(unsafe { head.as_ref() }, |span| unsafe { span.next.as_ref() });
        let floors = spans.filter(|span| span.area() != 0).count();
        if floors > 62 {
            return Err("it has more than 62 floors above one another; bake them as separate surfaces".into());
        }
        total += floors;
    }
    succeeded(total < 1 << 24, "open space")
}

/// # Safety
/// Both must be the results of successful builds, `detail` that for `mesh`.
unsafe fn read_polygons(mesh: &rcPolyMesh, detail: &rcPolyMeshDetail, border: i32) -> Vec<VoxelPolygon> {
    // SAFETY: these are the lengths that Recast.h documents for each array.
    let (vertices, polygons, areas, patches, points, triangles) = unsafe {
        (
            slice(mesh.verts.cast::<[u16; 3]>(), mesh.nverts),
            slice(mesh.polys.cast::<[u16; 2 * MAX_CORNERS]>(), mesh.npolys),
            slice(mesh.areas, mesh.npolys),
            slice(detail.meshes.cast::<[u32; 4]>(), detail.nmeshes),
            slice(detail.verts.cast::<[f32; 3]>(), detail.nverts),
            slice(detail.tris.cast::<[u8; 4]>(), detail.ntris),
        )
    };
    let read = |((polygon, &area), patch): ((&[u16; 2 * MAX_CORNERS], &u8), &[u32; 4])| {
        let [first_point, _, first_triangle, triangle_count] = patch.map(|value| value as usize);
        let corners = polygon[..MAX_CORNERS].iter().take_while(|&&index| index != u16::MAX).map(|&index| {
            let [x, y, z] = vertices[usize::from(index)].map(i32::from);
            [x + border, y, z + border]
        });
        let detail = triangles[first_triangle..][..triangle_count].iter().filter_map(|&[a, b, c, _]| {
            let point = |index: u8| points.get(first_point + usize::from(index)).copied();
            Some([point(a)?, point(b)?, point(c)?])
        });
        let area = if area > DARK_SQUARE { area - DARK_SQUARE } else { area };
        VoxelPolygon { corners: corners.collect(), area, detail: detail.collect() }
    };
    polygons.iter().zip(areas).zip(patches).map(read).filter(|polygon| polygon.area != 0).collect()
}
