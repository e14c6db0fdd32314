// Generated from throng.h. To renew it: python3 bindings/unity/tools/generate.py
using System;
using System.Runtime.InteropServices;

namespace Throng
{
    internal static unsafe class Native
    {
        [DllImport("throng_c", CallingConvention = CallingConvention.Cdecl)]
        internal static extern byte* throng_last_error();

        [DllImport("throng_c", CallingConvention = CallingConvention.Cdecl)]
        internal static extern Result throng_agent_spawn(Handle crowd, Vec3 position, AgentSettings* settings, Filter* filter, AgentId* agent);

        [DllImport("throng_c", CallingConvention = CallingConvention.Cdecl)]
        internal static extern Result throng_agent_spawn_fitting(Handle crowd, Vec3 position, AgentSettings* settings, Filter* filter, AgentId* agent);

        [DllImport("throng_c", CallingConvention = CallingConvention.Cdecl)]
        internal static extern Result throng_crowd_spawn_many(Handle crowd, Vec3* positions, UIntPtr count, AgentSettings* settings, Filter* filter, AgentId* agents);

        [DllImport("throng_c", CallingConvention = CallingConvention.Cdecl)]
        internal static extern Result throng_crowd_remove_many(Handle crowd, AgentId* agents, UIntPtr count);

        [DllImport("throng_c", CallingConvention = CallingConvention.Cdecl)]
        internal static extern Result throng_agent_set_tags(Handle crowd, AgentId agent, uint tags);

        [DllImport("throng_c", CallingConvention = CallingConvention.Cdecl)]
        internal static extern Result throng_agent_set_user_data(Handle crowd, AgentId agent, ulong data);

        [DllImport("throng_c", CallingConvention = CallingConvention.Cdecl)]
        internal static extern Result throng_agent_remove(Handle crowd, AgentId agent);

        [DllImport("throng_c", CallingConvention = CallingConvention.Cdecl)]
        internal static extern Result throng_agent_set_destination(Handle crowd, AgentId agent, Vec3 point);

        [DllImport("throng_c", CallingConvention = CallingConvention.Cdecl)]
        internal static extern Result throng_strict_route_init(StrictRoute* options, UIntPtr size);

        [DllImport("throng_c", CallingConvention = CallingConvention.Cdecl)]
        internal static extern Result throng_agent_set_destination_strict(Handle crowd, AgentId agent, Vec3 point, StrictRoute* options);

        [DllImport("throng_c", CallingConvention = CallingConvention.Cdecl)]
        internal static extern Result throng_crowd_set_destinations(Handle crowd, AgentId* agents, Vec3* points, UIntPtr count);

        [DllImport("throng_c", CallingConvention = CallingConvention.Cdecl)]
        internal static extern Result throng_crowd_send_group(Handle crowd, AgentId* agents, UIntPtr count, Vec3 point, UIntPtr* sent);

        [DllImport("throng_c", CallingConvention = CallingConvention.Cdecl)]
        internal static extern Result throng_crowd_set_velocities(Handle crowd, AgentId* agents, Vec3* velocities, UIntPtr count);

        [DllImport("throng_c", CallingConvention = CallingConvention.Cdecl)]
        internal static extern Result throng_agent_follow(Handle crowd, AgentId agent, AgentId target);

        [DllImport("throng_c", CallingConvention = CallingConvention.Cdecl)]
        internal static extern Result throng_agent_follow_within(Handle crowd, AgentId agent, AgentId target, float range);

        [DllImport("throng_c", CallingConvention = CallingConvention.Cdecl)]
        internal static extern Result throng_agent_reset_path(Handle crowd, AgentId agent);

        [DllImport("throng_c", CallingConvention = CallingConvention.Cdecl)]
        internal static extern Result throng_agent_set_velocity(Handle crowd, AgentId agent, Vec3 velocity);

        [DllImport("throng_c", CallingConvention = CallingConvention.Cdecl)]
        internal static extern Result throng_agent_clear_velocity(Handle crowd, AgentId agent);

        [DllImport("throng_c", CallingConvention = CallingConvention.Cdecl)]
        internal static extern Result throng_agent_force_velocity(Handle crowd, AgentId agent, Vec3 velocity);

        [DllImport("throng_c", CallingConvention = CallingConvention.Cdecl)]
        internal static extern Result throng_agent_pause(Handle crowd, AgentId agent);

        [DllImport("throng_c", CallingConvention = CallingConvention.Cdecl)]
        internal static extern Result throng_agent_halt(Handle crowd, AgentId agent);

        [DllImport("throng_c", CallingConvention = CallingConvention.Cdecl)]
        internal static extern Result throng_agent_resume(Handle crowd, AgentId agent);

        [DllImport("throng_c", CallingConvention = CallingConvention.Cdecl)]
        internal static extern Result throng_agent_warp(Handle crowd, AgentId agent, Vec3 point);

        [DllImport("throng_c", CallingConvention = CallingConvention.Cdecl)]
        internal static extern Result throng_agent_move_by(Handle crowd, AgentId agent, Vec3 offset);

        [DllImport("throng_c", CallingConvention = CallingConvention.Cdecl)]
        internal static extern Result throng_agent_set_position(Handle crowd, AgentId agent, Vec3 position);

        [DllImport("throng_c", CallingConvention = CallingConvention.Cdecl)]
        internal static extern Result throng_agent_set_heading(Handle crowd, AgentId agent, float radians);

        [DllImport("throng_c", CallingConvention = CallingConvention.Cdecl)]
        internal static extern Result throng_agent_set_enabled(Handle crowd, AgentId agent, uint enabled);

        [DllImport("throng_c", CallingConvention = CallingConvention.Cdecl)]
        internal static extern Result throng_agent_repath(Handle crowd, AgentId agent);

        [DllImport("throng_c", CallingConvention = CallingConvention.Cdecl)]
        internal static extern Result throng_agent_begin_link(Handle crowd, AgentId agent);

        [DllImport("throng_c", CallingConvention = CallingConvention.Cdecl)]
        internal static extern Result throng_agent_get_link_ends(Handle crowd, AgentId agent, Vec3* from, Vec3* to);

        [DllImport("throng_c", CallingConvention = CallingConvention.Cdecl)]
        internal static extern Result throng_agent_complete_link(Handle crowd, AgentId agent);

        [DllImport("throng_c", CallingConvention = CallingConvention.Cdecl)]
        internal static extern Result throng_agent_abort_link(Handle crowd, AgentId agent);

        [DllImport("throng_c", CallingConvention = CallingConvention.Cdecl)]
        internal static extern Result throng_agent_settings_init(AgentSettings* settings, UIntPtr size, Preset preset);

        [DllImport("throng_c", CallingConvention = CallingConvention.Cdecl)]
        internal static extern Result throng_agent_get_settings(Handle crowd, AgentId agent, AgentSettings* settings);

        [DllImport("throng_c", CallingConvention = CallingConvention.Cdecl)]
        internal static extern Result throng_agent_set_settings(Handle crowd, AgentId agent, AgentSettings* settings);

        [DllImport("throng_c", CallingConvention = CallingConvention.Cdecl)]
        internal static extern Result throng_agent_set_detail(Handle crowd, AgentId agent, Detail detail);

        [DllImport("throng_c", CallingConvention = CallingConvention.Cdecl)]
        internal static extern Result throng_agent_get_detail(Handle crowd, AgentId agent, Detail* detail);

        [DllImport("throng_c", CallingConvention = CallingConvention.Cdecl)]
        internal static extern Result throng_agent_set_vehicle(Handle crowd, AgentId agent, uint vehicle, float turningRadius);

        [DllImport("throng_c", CallingConvention = CallingConvention.Cdecl)]
        internal static extern Result throng_agent_get_vehicle(Handle crowd, AgentId agent, uint* vehicle, float* turningRadius);

        [DllImport("throng_c", CallingConvention = CallingConvention.Cdecl)]
        internal static extern Result throng_agent_set_filter(Handle crowd, AgentId agent, Filter* filter);

        [DllImport("throng_c", CallingConvention = CallingConvention.Cdecl)]
        internal static extern Result throng_agent_get_state(Handle crowd, AgentId agent, AgentState* state);

        [DllImport("throng_c", CallingConvention = CallingConvention.Cdecl)]
        internal static extern Result throng_agent_get_target_in_range(Handle crowd, AgentId agent, uint* inRange);

        [DllImport("throng_c", CallingConvention = CallingConvention.Cdecl)]
        internal static extern Result throng_agent_get_corners(Handle crowd, AgentId agent, Vec3* buffer, UIntPtr capacity, UIntPtr* count);

        [DllImport("throng_c", CallingConvention = CallingConvention.Cdecl)]
        internal static extern Result throng_bake_settings_init(BakeSettings* settings, UIntPtr size);

        [DllImport("throng_c", CallingConvention = CallingConvention.Cdecl)]
        internal static extern Result throng_level_bake(Handle level, BakeSettings* settings, Handle* data);

        [DllImport("throng_c", CallingConvention = CallingConvention.Cdecl)]
        internal static extern Result throng_level_rebake(Handle level, Handle previous, BakeSettings* settings, Handle* data);

        [DllImport("throng_c", CallingConvention = CallingConvention.Cdecl)]
        internal static extern Result throng_mesh_data_from_triangles(Vec3* vertices, UIntPtr vertexCount, uint* indices, UIntPtr indexCount, byte* areas, UIntPtr areaCount, BakeSettings* settings, Handle* data);

        [DllImport("throng_c", CallingConvention = CallingConvention.Cdecl)]
        internal static extern Result throng_level_get_warnings(Handle level, BakeSettings* settings, byte* buffer, UIntPtr capacity, UIntPtr* count);

        [DllImport("throng_c", CallingConvention = CallingConvention.Cdecl)]
        internal static extern Result throng_mesh_data_destroy(Handle data);

        [DllImport("throng_c", CallingConvention = CallingConvention.Cdecl)]
        internal static extern Result throng_mesh_data_to_bytes(Handle data, byte* buffer, UIntPtr capacity, UIntPtr* count);

        [DllImport("throng_c", CallingConvention = CallingConvention.Cdecl)]
        internal static extern Result throng_mesh_data_from_bytes(byte* bytes, UIntPtr count, Handle* data);

        [DllImport("throng_c", CallingConvention = CallingConvention.Cdecl)]
        internal static extern Result throng_carver_init(Carver* carver, UIntPtr size);

        [DllImport("throng_c", CallingConvention = CallingConvention.Cdecl)]
        internal static extern Result throng_carver_add(Handle crowd, Carver* carver, CarverId* id);

        [DllImport("throng_c", CallingConvention = CallingConvention.Cdecl)]
        internal static extern Result throng_carver_add_on_platform(Handle crowd, Carver* carver, SurfaceId platform, CarverId* id);

        [DllImport("throng_c", CallingConvention = CallingConvention.Cdecl)]
        internal static extern Result throng_carver_would_cut_off(Handle crowd, Carver* carver, Vec3* points, UIntPtr count, Filter* filter, uint* wouldCutOff);

        [DllImport("throng_c", CallingConvention = CallingConvention.Cdecl)]
        internal static extern Result throng_carver_set(Handle crowd, CarverId id, Carver* carver);

        [DllImport("throng_c", CallingConvention = CallingConvention.Cdecl)]
        internal static extern Result throng_carver_set_enabled(Handle crowd, CarverId id, uint enabled);

        [DllImport("throng_c", CallingConvention = CallingConvention.Cdecl)]
        internal static extern Result throng_carver_get_enabled(Handle crowd, CarverId id, uint* enabled);

        [DllImport("throng_c", CallingConvention = CallingConvention.Cdecl)]
        internal static extern Result throng_carver_remove(Handle crowd, CarverId id);

        [DllImport("throng_c", CallingConvention = CallingConvention.Cdecl)]
        internal static extern Result throng_crowd_flush_carving(Handle crowd);

        [DllImport("throng_c", CallingConvention = CallingConvention.Cdecl)]
        internal static extern Result throng_crowd_settings_init(CrowdSettings* settings, UIntPtr size);

        [DllImport("throng_c", CallingConvention = CallingConvention.Cdecl)]
        internal static extern Result throng_crowd_create(Handle* crowd);

        [DllImport("throng_c", CallingConvention = CallingConvention.Cdecl)]
        internal static extern Result throng_crowd_create_without_mesh(Handle* crowd);

        [DllImport("throng_c", CallingConvention = CallingConvention.Cdecl)]
        internal static extern Result throng_crowd_destroy(Handle crowd);

        [DllImport("throng_c", CallingConvention = CallingConvention.Cdecl)]
        internal static extern Result throng_crowd_configure(Handle crowd, CrowdSettings* settings);

        [DllImport("throng_c", CallingConvention = CallingConvention.Cdecl)]
        internal static extern Result throng_crowd_step(Handle crowd, float dt);

        [DllImport("throng_c", CallingConvention = CallingConvention.Cdecl)]
        internal static extern Result throng_crowd_get_step_count(Handle crowd, ulong* count);

        [DllImport("throng_c", CallingConvention = CallingConvention.Cdecl)]
        internal static extern Result throng_crowd_get_limited_searches(Handle crowd, ulong* count, PlannerLimit* lastLimit);

        [DllImport("throng_c", CallingConvention = CallingConvention.Cdecl)]
        internal static extern Result throng_crowd_get_state_hash(Handle crowd, ulong* hash);

        [DllImport("throng_c", CallingConvention = CallingConvention.Cdecl)]
        internal static extern Result throng_crowd_get_ids(Handle crowd, AgentId* buffer, UIntPtr capacity, UIntPtr* count);

        [DllImport("throng_c", CallingConvention = CallingConvention.Cdecl)]
        internal static extern Result throng_crowd_get_positions(Handle crowd, Vec3* buffer, UIntPtr capacity, UIntPtr* count);

        [DllImport("throng_c", CallingConvention = CallingConvention.Cdecl)]
        internal static extern Result throng_crowd_get_velocities(Handle crowd, Vec3* buffer, UIntPtr capacity, UIntPtr* count);

        [DllImport("throng_c", CallingConvention = CallingConvention.Cdecl)]
        internal static extern Result throng_crowd_get_headings(Handle crowd, float* buffer, UIntPtr capacity, UIntPtr* count);

        [DllImport("throng_c", CallingConvention = CallingConvention.Cdecl)]
        internal static extern Result throng_crowd_get_event_count(Handle crowd, UIntPtr* count);

        [DllImport("throng_c", CallingConvention = CallingConvention.Cdecl)]
        internal static extern Result throng_crowd_get_event(Handle crowd, UIntPtr index, AgentEvent* @event);

        [DllImport("throng_c", CallingConvention = CallingConvention.Cdecl)]
        internal static extern Result throng_level_load(byte* path, Handle* level);

        [DllImport("throng_c", CallingConvention = CallingConvention.Cdecl)]
        internal static extern Result throng_level_from_wkt(byte* wkt, Handle* level);

        [DllImport("throng_c", CallingConvention = CallingConvention.Cdecl)]
        internal static extern Result throng_level_convert(Handle level, float scale, uint zUp, uint flip);

        [DllImport("throng_c", CallingConvention = CallingConvention.Cdecl)]
        internal static extern Result throng_mesh_data_load(byte* path, Handle* data);

        [DllImport("throng_c", CallingConvention = CallingConvention.Cdecl)]
        internal static extern Result throng_mesh_data_save(Handle data, byte* path);

        [DllImport("throng_c", CallingConvention = CallingConvention.Cdecl)]
        internal static extern Result throng_filter_init(Filter* filter, UIntPtr size);

        [DllImport("throng_c", CallingConvention = CallingConvention.Cdecl)]
        internal static extern Result throng_crowd_read_frame(Handle crowd, float blend, AgentId* ids, Vec3* positions, float* headings, float* speeds, uint* statuses, float* transforms, UIntPtr capacity, UIntPtr* count);

        [DllImport("throng_c", CallingConvention = CallingConvention.Cdecl)]
        internal static extern Result throng_group_settings_init(GroupSettings* settings, UIntPtr size);

        [DllImport("throng_c", CallingConvention = CallingConvention.Cdecl)]
        internal static extern Result throng_group_add(Handle crowd, AgentId* members, UIntPtr memberCount, GroupSettings* settings, Offset* offsets, UIntPtr offsetCount, GroupId* group);

        [DllImport("throng_c", CallingConvention = CallingConvention.Cdecl)]
        internal static extern Result throng_group_remove(Handle crowd, GroupId group);

        [DllImport("throng_c", CallingConvention = CallingConvention.Cdecl)]
        internal static extern Result throng_group_set_settings(Handle crowd, GroupId group, GroupSettings* settings, Offset* offsets, UIntPtr offsetCount);

        [DllImport("throng_c", CallingConvention = CallingConvention.Cdecl)]
        internal static extern Result throng_group_give_order(Handle crowd, GroupId group, Order* order, Vec3* points, UIntPtr count);

        [DllImport("throng_c", CallingConvention = CallingConvention.Cdecl)]
        internal static extern Result throng_group_stop(Handle crowd, GroupId group);

        [DllImport("throng_c", CallingConvention = CallingConvention.Cdecl)]
        internal static extern Result throng_group_add_member(Handle crowd, GroupId group, AgentId agent);

        [DllImport("throng_c", CallingConvention = CallingConvention.Cdecl)]
        internal static extern Result throng_group_remove_member(Handle crowd, GroupId group, AgentId agent);

        [DllImport("throng_c", CallingConvention = CallingConvention.Cdecl)]
        internal static extern Result throng_group_get_state(Handle crowd, GroupId group, GroupState* state);

        [DllImport("throng_c", CallingConvention = CallingConvention.Cdecl)]
        internal static extern Result throng_group_get_members(Handle crowd, GroupId group, AgentId* buffer, UIntPtr capacity, UIntPtr* count);

        [DllImport("throng_c", CallingConvention = CallingConvention.Cdecl)]
        internal static extern Result throng_group_get_corners(Handle crowd, GroupId group, Vec3* buffer, UIntPtr capacity, UIntPtr* count);

        [DllImport("throng_c", CallingConvention = CallingConvention.Cdecl)]
        internal static extern Result throng_group_get_waypoints(Handle crowd, GroupId group, Vec3* buffer, UIntPtr capacity, UIntPtr* count);

        [DllImport("throng_c", CallingConvention = CallingConvention.Cdecl)]
        internal static extern Result throng_crowd_get_groups(Handle crowd, GroupId* buffer, UIntPtr capacity, UIntPtr* count);

        [DllImport("throng_c", CallingConvention = CallingConvention.Cdecl)]
        internal static extern Result throng_crowd_get_group_event_count(Handle crowd, UIntPtr* count);

        [DllImport("throng_c", CallingConvention = CallingConvention.Cdecl)]
        internal static extern Result throng_crowd_get_group_event(Handle crowd, UIntPtr index, GroupEvent* @event);

        [DllImport("throng_c", CallingConvention = CallingConvention.Cdecl)]
        internal static extern Result throng_agent_set_watched(Handle crowd, AgentId agent, uint watched);

        [DllImport("throng_c", CallingConvention = CallingConvention.Cdecl)]
        internal static extern Result throng_agent_get_hand_off(Handle crowd, AgentId agent, HandOff* handOff);

        [DllImport("throng_c", CallingConvention = CallingConvention.Cdecl)]
        internal static extern Result throng_mesh_data_get_islands(Handle data, Island* buffer, UIntPtr capacity, UIntPtr* count);

        [DllImport("throng_c", CallingConvention = CallingConvention.Cdecl)]
        internal static extern Result throng_mesh_data_reachable_from(Handle data, Vec3* points, UIntPtr count, Handle* kept);

        [DllImport("throng_c", CallingConvention = CallingConvention.Cdecl)]
        internal static extern Result throng_level_create(Handle* level);

        [DllImport("throng_c", CallingConvention = CallingConvention.Cdecl)]
        internal static extern Result throng_level_destroy(Handle level);

        [DllImport("throng_c", CallingConvention = CallingConvention.Cdecl)]
        internal static extern Result throng_level_add_box(Handle level, Vec3 min, Vec3 max, uint area);

        [DllImport("throng_c", CallingConvention = CallingConvention.Cdecl)]
        internal static extern Result throng_level_add_triangles(Handle level, Vec3* vertices, UIntPtr vertexCount, uint* indices, UIntPtr indexCount, uint area);

        [DllImport("throng_c", CallingConvention = CallingConvention.Cdecl)]
        internal static extern Result throng_level_add_height_field(Handle level, float* heights, UIntPtr count, uint columns, Vec3 origin, float spacingX, float spacingZ, uint area);

        [DllImport("throng_c", CallingConvention = CallingConvention.Cdecl)]
        internal static extern Result throng_level_mark_area(Handle level, Vec3 min, Vec3 max, uint area);

        [DllImport("throng_c", CallingConvention = CallingConvention.Cdecl)]
        internal static extern Result throng_link_init(Link* link, UIntPtr size);

        [DllImport("throng_c", CallingConvention = CallingConvention.Cdecl)]
        internal static extern Result throng_link_add(Handle crowd, Link* link, LinkId* id);

        [DllImport("throng_c", CallingConvention = CallingConvention.Cdecl)]
        internal static extern Result throng_link_add_on_platforms(Handle crowd, Link* link, SurfaceId fromPlatform, SurfaceId toPlatform, LinkId* id);

        [DllImport("throng_c", CallingConvention = CallingConvention.Cdecl)]
        internal static extern Result throng_link_set(Handle crowd, LinkId id, Link* link);

        [DllImport("throng_c", CallingConvention = CallingConvention.Cdecl)]
        internal static extern Result throng_link_remove(Handle crowd, LinkId id);

        [DllImport("throng_c", CallingConvention = CallingConvention.Cdecl)]
        internal static extern Result throng_agent_query_init(AgentQuery* query, UIntPtr size);

        [DllImport("throng_c", CallingConvention = CallingConvention.Cdecl)]
        internal static extern Result throng_crowd_find_agents(Handle crowd, Vec3 point, AgentQuery* query, AgentId* buffer, UIntPtr capacity, UIntPtr* count);

        [DllImport("throng_c", CallingConvention = CallingConvention.Cdecl)]
        internal static extern Result throng_crowd_find_agents_for_all(Handle crowd, AgentQuery* query, uint* lengths, UIntPtr lengthCapacity, AgentId* buffer, UIntPtr capacity, UIntPtr* count);

        [DllImport("throng_c", CallingConvention = CallingConvention.Cdecl)]
        internal static extern Result throng_obstacle_init(Obstacle* obstacle, UIntPtr size);

        [DllImport("throng_c", CallingConvention = CallingConvention.Cdecl)]
        internal static extern Result throng_obstacle_add(Handle crowd, Obstacle* obstacle, ObstacleId* id);

        [DllImport("throng_c", CallingConvention = CallingConvention.Cdecl)]
        internal static extern Result throng_obstacle_add_outline(Handle crowd, Vec3* points, UIntPtr count, float height, uint keepIn, uint avoidanceLayers, ObstacleId* id);

        [DllImport("throng_c", CallingConvention = CallingConvention.Cdecl)]
        internal static extern Result throng_obstacle_set(Handle crowd, ObstacleId id, Obstacle* obstacle);

        [DllImport("throng_c", CallingConvention = CallingConvention.Cdecl)]
        internal static extern Result throng_obstacle_remove(Handle crowd, ObstacleId id);

        [DllImport("throng_c", CallingConvention = CallingConvention.Cdecl)]
        internal static extern Result throng_order_init(Order* order, UIntPtr size);

        [DllImport("throng_c", CallingConvention = CallingConvention.Cdecl)]
        internal static extern Result throng_agent_give_order(Handle crowd, AgentId agent, Order* order, Vec3* points, UIntPtr count);

        [DllImport("throng_c", CallingConvention = CallingConvention.Cdecl)]
        internal static extern Result throng_agent_get_waypoints(Handle crowd, AgentId agent, Vec3* buffer, UIntPtr capacity, UIntPtr* count);

        [DllImport("throng_c", CallingConvention = CallingConvention.Cdecl)]
        internal static extern Result throng_agent_set_facing(Handle crowd, AgentId agent, Facing facing, Vec3 vector, AgentId other);

        [DllImport("throng_c", CallingConvention = CallingConvention.Cdecl)]
        internal static extern Result throng_crowd_find_path(Handle crowd, Vec3 from, Vec3 to, Filter* filter, Handle* path);

        [DllImport("throng_c", CallingConvention = CallingConvention.Cdecl)]
        internal static extern Result throng_path_destroy(Handle path);

        [DllImport("throng_c", CallingConvention = CallingConvention.Cdecl)]
        internal static extern Result throng_path_get_status(Handle path, PathStatus* status);

        [DllImport("throng_c", CallingConvention = CallingConvention.Cdecl)]
        internal static extern Result throng_path_get_length(Handle path, float* length);

        [DllImport("throng_c", CallingConvention = CallingConvention.Cdecl)]
        internal static extern Result throng_path_get_corners(Handle path, Vec3* buffer, UIntPtr capacity, UIntPtr* count);

        [DllImport("throng_c", CallingConvention = CallingConvention.Cdecl)]
        internal static extern Result throng_agent_set_path(Handle crowd, AgentId agent, Handle path);

        [DllImport("throng_c", CallingConvention = CallingConvention.Cdecl)]
        internal static extern Result throng_query_path(Handle crowd, Vec3 from, Vec3 to, Filter* filter, Vec3* buffer, UIntPtr capacity, UIntPtr* count, PathStatus* status);

        [DllImport("throng_c", CallingConvention = CallingConvention.Cdecl)]
        internal static extern Result throng_query_path_with(Handle crowd, Planner planner, Vec3 from, Vec3 to, Filter* filter, Vec3* buffer, UIntPtr capacity, UIntPtr* count, PathStatus* status, PlannerLimit* limit);

        [DllImport("throng_c", CallingConvention = CallingConvention.Cdecl)]
        internal static extern Result throng_query_sample(Handle crowd, Vec3 point, float maxDistance, Filter* filter, Hit* hit);

        [DllImport("throng_c", CallingConvention = CallingConvention.Cdecl)]
        internal static extern Result throng_query_pick(Handle crowd, Vec3 origin, Vec3 direction, float maxDistance, Filter* filter, Hit* hit);

        [DllImport("throng_c", CallingConvention = CallingConvention.Cdecl)]
        internal static extern Result throng_query_raycast(Handle crowd, Vec3 from, Vec3 to, Filter* filter, Hit* hit);

        [DllImport("throng_c", CallingConvention = CallingConvention.Cdecl)]
        internal static extern Result throng_query_nearest_edge(Handle crowd, Vec3 point, Filter* filter, Hit* hit);

        [DllImport("throng_c", CallingConvention = CallingConvention.Cdecl)]
        internal static extern Result throng_query_random_point(Handle crowd, ulong seed, Filter* filter, Vec3* point);

        [DllImport("throng_c", CallingConvention = CallingConvention.Cdecl)]
        internal static extern Result throng_query_triangles(Handle crowd, Vec3* buffer, UIntPtr capacity, UIntPtr* count);

        [DllImport("throng_c", CallingConvention = CallingConvention.Cdecl)]
        internal static extern Result throng_crowd_get_agents_near(Handle crowd, Vec3 point, float distance, AgentId* buffer, UIntPtr capacity, UIntPtr* count);

        [DllImport("throng_c", CallingConvention = CallingConvention.Cdecl)]
        internal static extern Result throng_crowd_get_agents_in(Handle crowd, Vec3 min, Vec3 max, AgentId* buffer, UIntPtr capacity, UIntPtr* count);

        [DllImport("throng_c", CallingConvention = CallingConvention.Cdecl)]
        internal static extern Result throng_crowd_pick(Handle crowd, Vec3 origin, Vec3 direction, float maxDistance, AgentId* agent, float* distance);

        [DllImport("throng_c", CallingConvention = CallingConvention.Cdecl)]
        internal static extern Result throng_crowd_get_agents_along(Handle crowd, Vec3 origin, Vec3 direction, float maxDistance, AgentId* buffer, UIntPtr capacity, UIntPtr* count);

        [DllImport("throng_c", CallingConvention = CallingConvention.Cdecl)]
        internal static extern Result throng_crowd_get_traffic_at(Handle crowd, Vec3 point, float radius, Traffic* traffic);

        [DllImport("throng_c", CallingConvention = CallingConvention.Cdecl)]
        internal static extern Result throng_snapshot_create(Handle crowd, Handle* snapshot);

        [DllImport("throng_c", CallingConvention = CallingConvention.Cdecl)]
        internal static extern Result throng_snapshot_update(Handle crowd, Handle snapshot);

        [DllImport("throng_c", CallingConvention = CallingConvention.Cdecl)]
        internal static extern Result throng_snapshot_restore(Handle crowd, Handle snapshot);

        [DllImport("throng_c", CallingConvention = CallingConvention.Cdecl)]
        internal static extern Result throng_snapshot_restore_onto_edited_level(Handle crowd, Handle snapshot, Misfit* buffer, UIntPtr capacity, UIntPtr* count);

        [DllImport("throng_c", CallingConvention = CallingConvention.Cdecl)]
        internal static extern Result throng_snapshot_has_same_bake(Handle crowd, Handle snapshot, uint* isSame);

        [DllImport("throng_c", CallingConvention = CallingConvention.Cdecl)]
        internal static extern Result throng_snapshot_destroy(Handle snapshot);

        [DllImport("throng_c", CallingConvention = CallingConvention.Cdecl)]
        internal static extern Result throng_snapshot_to_bytes(Handle snapshot, byte* buffer, UIntPtr capacity, UIntPtr* count);

        [DllImport("throng_c", CallingConvention = CallingConvention.Cdecl)]
        internal static extern Result throng_snapshot_from_bytes(byte* bytes, UIntPtr count, Handle* snapshot);

        [DllImport("throng_c", CallingConvention = CallingConvention.Cdecl)]
        internal static extern Result throng_crowd_get_stats(Handle crowd, Stats* stats);

        [DllImport("throng_c", CallingConvention = CallingConvention.Cdecl)]
        internal static extern Result throng_agent_set_quickest_destination(Handle crowd, AgentId agent, Vec3* points, UIntPtr count);

        [DllImport("throng_c", CallingConvention = CallingConvention.Cdecl)]
        internal static extern Result throng_agent_get_destination_choices(Handle crowd, AgentId agent, Vec3* buffer, UIntPtr capacity, UIntPtr* count);

        [DllImport("throng_c", CallingConvention = CallingConvention.Cdecl)]
        internal static extern Result throng_crowd_set_area_speed(Handle crowd, uint area, float up, float down);

        [DllImport("throng_c", CallingConvention = CallingConvention.Cdecl)]
        internal static extern Result throng_crowd_get_area_speed(Handle crowd, uint area, float* up, float* down);

        [DllImport("throng_c", CallingConvention = CallingConvention.Cdecl)]
        internal static extern Result throng_surface_add(Handle crowd, Handle data, uint routeLayers, SurfaceId* surface);

        [DllImport("throng_c", CallingConvention = CallingConvention.Cdecl)]
        internal static extern Result throng_surface_set_data(Handle crowd, SurfaceId surface, Handle data);

        [DllImport("throng_c", CallingConvention = CallingConvention.Cdecl)]
        internal static extern Result throng_surface_set_pose(Handle crowd, SurfaceId surface, Vec3 position, Quat rotation);

        [DllImport("throng_c", CallingConvention = CallingConvention.Cdecl)]
        internal static extern Result throng_surface_set_platform(Handle crowd, SurfaceId surface, uint isPlatform);

        [DllImport("throng_c", CallingConvention = CallingConvention.Cdecl)]
        internal static extern Result throng_surface_set_join(Handle crowd, SurfaceId surface, uint join, float margin);

        [DllImport("throng_c", CallingConvention = CallingConvention.Cdecl)]
        internal static extern Result throng_surface_set_enabled(Handle crowd, SurfaceId surface, uint enabled);

        [DllImport("throng_c", CallingConvention = CallingConvention.Cdecl)]
        internal static extern Result throng_surface_remove(Handle crowd, SurfaceId surface);

        [DllImport("throng_c", CallingConvention = CallingConvention.Cdecl)]
        internal static extern Result throng_crowd_set_area_cost(Handle crowd, uint area, float cost);

        [DllImport("throng_c", CallingConvention = CallingConvention.Cdecl)]
        internal static extern Result throng_mesh_data_get_tile_cells(Handle data, TileCell* buffer, UIntPtr capacity, UIntPtr* count);

        [DllImport("throng_c", CallingConvention = CallingConvention.Cdecl)]
        internal static extern Result throng_surface_get_tile_cell(Handle crowd, SurfaceId surface, Vec3 point, TileCell* cell);

        [DllImport("throng_c", CallingConvention = CallingConvention.Cdecl)]
        internal static extern Result throng_surface_set_tile_loaded(Handle crowd, SurfaceId surface, TileCell cell, uint loaded);

        [DllImport("throng_c", CallingConvention = CallingConvention.Cdecl)]
        internal static extern Result throng_crowd_set_rebuild_budget(Handle crowd, uint tiles);
    }
}
