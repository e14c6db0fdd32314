//! One tile through Recast alone, with the stages and the default settings of its demo.
#![allow(unsafe_code)]

use glam::Vec3;
use recastnavigation_sys::*;
use throng_nav::{Bounds, NavMeshBuildSettings};

/// The number of polygons. Voxels, tiles and the agent are those of `settings`.
pub fn bake(triangles: &[[Vec3; 3]], cell: [i32; 2], settings: &NavMeshBuildSettings) -> usize {
    let (width, height, tile) = (settings.voxel_width(), settings.voxel_height(), settings.tile_width());
    let radius = (settings.radius / width).round() as i32;
    let [headroom, climb] = [settings.height, settings.climb].map(|metres| (metres / height).round() as i32);
    let (border, corner) = (radius + 3, Vec3::new(cell[0] as f32, 0.0, cell[1] as f32) * tile);
    let side = (tile / width).round() as i32 + 2 * border;
    let margin = border as f32 * width;
    let reach = Bounds::new((corner - margin).with_y(-20.0), (corner + tile + margin).with_y(20.0));
    let touches = |&&[a, b, c]: &&[Vec3; 3]| Bounds::new(a.min(b).min(c), a.max(b).max(c)).intersects(&reach);
    let vertices: Vec<f32> = triangles.iter().filter(touches).flatten().flat_map(Vec3::to_array).collect();
    let (count, low, high) = (vertices.len() as i32 / 9, reach.min.to_array(), reach.max.to_array());
    let (indices, mut areas) = (Vec::from_iter(0..3 * count), vec![0; count as usize]);
    // SAFETY: the arrays hold `count` triangles. Each object is fresh from its allocator and is freed once, and
    // each stage reads only the output of a stage that succeeded.
    unsafe {
        let (context, field, open) =
            (CreateContext(false), rcAllocHeightfield(), rcAllocCompactHeightfield());
        let (contours, mesh, detail) = (rcAllocContourSet(), rcAllocPolyMesh(), rcAllocPolyMeshDetail());
        let (points, corners, areas) = (vertices.as_ptr(), indices.as_ptr(), areas.as_mut_ptr());
        assert!(rcCreateHeightfield(context, field, side, side, low.as_ptr(), high.as_ptr(), width, height));
        rcMarkWalkableTriangles(context, settings.slope, points, 3 * count, corners, count, areas);
        assert!(rcRasterizeTriangles2(context, points, areas, count, field, climb));
        rcFilterLowHangingWalkableObstacles(context, climb, field);
        rcFilterLedgeSpans(context, headroom, climb, field);
        rcFilterWalkableLowHeightSpans(context, headroom, field);
        assert!(rcBuildCompactHeightfield(context, headroom, climb, field, open));
        assert!(rcErodeWalkableArea(context, radius, open));
        assert!(rcBuildDistanceField(context, open));
        assert!(rcBuildRegions(context, open, border, 8 * 8, 20 * 20));
        assert!(rcBuildContours(context, open, 1.3, (12.0 / width) as i32, contours, 1));
        assert!(rcBuildPolyMesh(context, contours, 6, mesh));
        assert!(rcBuildPolyMeshDetail(context, mesh, open, 6.0 * width, height, detail));
        let polygons = (*mesh).npolys as usize;
        rcFreePolyMeshDetail(detail);
        rcFreePolyMesh(mesh);
        rcFreeContourSet(contours);
        rcFreeCompactHeightfield(open);
        rcFreeHeightField(field);
        DeleteContext(context);
        polygons
    }
}
