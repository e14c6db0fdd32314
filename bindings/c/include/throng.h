// Throng: very large crowds of navigation agents. Metres and seconds, Y up, right-handed.
//
// - A call that fails changes no object, and `throng_last_error` says why.
// - Each kind of handle is a struct of its own: compare their `bits`, which are never 0 for a live one. A
//   stale one is refused; destroying a zeroed one does nothing.
// - Set a struct's `size` to its `sizeof`, also where a call fills it. The `_init` calls do that and set the
//   defaults, which each field gives after a semicolon. Flags are 0 or 1.
// - A call with `buffer`, `capacity` and `count` sets the count and copies every item or none. A null buffer
//   of capacity 0 asks for the count alone.
// - No pointer is kept after a call. Any thread may make any call; those that change one object take turns.

#ifndef THRONG_H
#define THRONG_H

// Generated. To renew it: THRONG_WRITE_HEADER=1 cargo test -p throng-c header

#include <stddef.h>
#include <stdint.h>

// Keeps to one side, gives way in narrow places, arrives as a group and goes round jams.
#define THRONG_PRESET_DEFAULT 0

// The same, and slows down in a crowd as people do.
#define THRONG_PRESET_PEDESTRIAN 1

// Plain ORCA, which can deadlock.
#define THRONG_PRESET_ORCA 2

// On the mesh.
#define THRONG_MOVEMENT_WALK 0

// Straight to its destination at its own height.
#define THRONG_MOVEMENT_FREE 1

// Straight to its destination in three dimensions.
#define THRONG_MOVEMENT_FLY 2

// Each step moves the agent.
#define THRONG_BODY_CROWD 0

// The host moves it by its velocity and writes its position back.
#define THRONG_BODY_HOST 1

// It is steered on every step.
#define THRONG_DETAIL_FULL 0

// On one step in two.
#define THRONG_DETAIL_HALF 1

// On one in four.
#define THRONG_DETAIL_QUARTER 2

// On one in eight.
#define THRONG_DETAIL_EIGHTH 3

// It has no destination and no velocity from the host.
#define THRONG_STATUS_IDLE 0

// It waits for its route.
#define THRONG_STATUS_PENDING 1

// It follows a route, or a velocity from the host.
#define THRONG_STATUS_MOVING 2

// It has made no progress for three seconds, and keeps trying.
#define THRONG_STATUS_BLOCKED 3

// It is crossing a link.
#define THRONG_STATUS_ON_LINK 4

// It was halted or paused before it arrived.
#define THRONG_STATUS_STOPPED 5

// It is at its destination, or as near as the crowd there allows.
#define THRONG_STATUS_ARRIVED 6

// It is at the end of a route that falls short of its destination.
#define THRONG_STATUS_PARTIAL 7

// A box.
#define THRONG_CARVER_BOX 0

// A cylinder about its own Y axis.
#define THRONG_CARVER_CYLINDER 1

// The widest instruction set that the CPU has.
#define THRONG_SIMD_BEST 0

// One lane.
#define THRONG_SIMD_SCALAR 1

// Four lanes: SSE2 or NEON.
#define THRONG_SIMD_PORTABLE 2

// Eight lanes.
#define THRONG_SIMD_AVX2 3

// Sixteen lanes.
#define THRONG_SIMD_AVX512 4

// It has a new route, complete or partial.
#define THRONG_EVENT_ROUTE_READY 0

// It has lost its route or found none, and has given its destination up.
#define THRONG_EVENT_ROUTE_FAILED 1

// It has passed a corner of its route.
#define THRONG_EVENT_CORNER_REACHED 2

// It has started to cross a link.
#define THRONG_EVENT_LINK_ENTERED 3

// It is off the link, at either end.
#define THRONG_EVENT_LINK_LEFT 4

// It is at its destination, or as near as the crowd there allows.
#define THRONG_EVENT_ARRIVED 5

// It is at the end of a route that falls short of its destination.
#define THRONG_EVENT_PARTIAL_ROUTE_ENDED 6

// It has made no progress for three seconds.
#define THRONG_EVENT_BLOCKED 7

// It is no longer blocked.
#define THRONG_EVENT_UNBLOCKED 8

// The agent that it follows has come within its range.
#define THRONG_EVENT_TARGET_IN_RANGE 9

// That agent is no longer its target within range, whatever the reason.
#define THRONG_EVENT_TARGET_OUT_OF_RANGE 10

// The agent that it followed was removed. It goes on to where that was.
#define THRONG_EVENT_TARGET_LOST 11

// A spawn or new settings have made it wider than the radius that its surface was baked for.
#define THRONG_EVENT_WIDER_THAN_MESH 12

// It has passed a point of its order.
#define THRONG_EVENT_WAYPOINT_PASSED 13

// It cannot reach a point of its order, and goes on to the next.
#define THRONG_EVENT_WAYPOINT_MISSED 14

// A round cluster.
#define THRONG_FORMATION_LOOSE 0

// Ranks and files.
#define THRONG_FORMATION_GRID 1

// All abreast.
#define THRONG_FORMATION_LINE 2

// Single file.
#define THRONG_FORMATION_COLUMN 3

// A triangle with its point in front.
#define THRONG_FORMATION_WEDGE 4

// As they stand when they set off.
#define THRONG_FORMATION_KEEP 5

// Your own slots.
#define THRONG_FORMATION_OFFSETS 6

// It has no order.
#define THRONG_GROUP_STATUS_IDLE 0

// It waits for its route.
#define THRONG_GROUP_STATUS_PENDING 1

// It marches along its route.
#define THRONG_GROUP_STATUS_MOVING 2

// Its members are going to their slots.
#define THRONG_GROUP_STATUS_FORMING 3

// It stands in formation at its destination.
#define THRONG_GROUP_STATUS_ARRIVED 4

// It has got as near as it can, and some or all of it falls short.
#define THRONG_GROUP_STATUS_PARTIAL 5

// Its members go for its target.
#define THRONG_GROUP_STATUS_ATTACKING 6

// It holds its position.
#define THRONG_GROUP_STATUS_HOLDING 7

// It waits for some seconds.
#define THRONG_GROUP_STATUS_WAITING 8

// The value was passed on as it came.
#define THRONG_WITHHELD_NONE 0

// There is no destination, and no velocity from the host.
#define THRONG_WITHHELD_NO_ORDER 1

// The last destination was refused.
#define THRONG_WITHHELD_REFUSED 2

// The route was lost or not found.
#define THRONG_WITHHELD_ROUTE_FAILED 3

// The search is not done yet.
#define THRONG_WITHHELD_PENDING 4

// The route has ended, or ends within this step.
#define THRONG_WITHHELD_AT_ROUTE_END 5

// The host's velocity takes the place of the route's.
#define THRONG_WITHHELD_OVERRIDDEN 6

// The agent was halted or paused.
#define THRONG_WITHHELD_STOPPED 7

// The agent is disabled.
#define THRONG_WITHHELD_DISABLED 8

// A link carries the agent.
#define THRONG_WITHHELD_ON_LINK 9

// The agent backs away from one that has right of way.
#define THRONG_WITHHELD_GIVING_WAY 10

// The host asked for more than the top speed, or for a direction that leaves the mesh.
#define THRONG_WITHHELD_LIMITED 11

// The velocity can change only so fast.
#define THRONG_WITHHELD_ACCELERATING 12

// Agents, obstacles or walls are in the way.
#define THRONG_WITHHELD_AVOIDING 13

// The host moves this body.
#define THRONG_WITHHELD_HOST_BODY 14

// A wall cut the move short.
#define THRONG_WITHHELD_WALL 15

// The ground under the agent is gone.
#define THRONG_WITHHELD_OFF_MESH 16

// Ordinary ground. Areas 3 to 31 are free for the game's own use.
#define THRONG_AREA_WALKABLE 0

// Ground that is left out of the mesh.
#define THRONG_AREA_NOT_WALKABLE 1

// The default area of links.
#define THRONG_AREA_JUMP 2

// Opens a link to every agent type.
#define THRONG_ANY_AGENT_TYPE 4294967295

// An upright cylinder that walkers steer round.
#define THRONG_OBSTACLE_DISC 0

// A ball that flyers steer round.
#define THRONG_OBSTACLE_SPHERE 1

// Pass the points in order without braking, and stop at the last.
#define THRONG_ORDER_MOVE 0

// Go round two or more points again and again.
#define THRONG_ORDER_PATROL 1

// Get within `range` of `target` and stay there, until that is removed.
#define THRONG_ORDER_ATTACK 2

// The same, but the target is in range only while a straight walk on the mesh leads to it.
#define THRONG_ORDER_ATTACK_IN_SIGHT 3

// Stop, and make way for nobody until there is another order.
#define THRONG_ORDER_HOLD 4

// Stand for `seconds` before the next order.
#define THRONG_ORDER_WAIT 5

// The way that it goes.
#define THRONG_FACING_TRAVEL 0

// A point.
#define THRONG_FACING_POINT 1

// Along a direction.
#define THRONG_FACING_DIRECTION 2

// The agent that it follows or attacks.
#define THRONG_FACING_TARGET 3

// Another agent.
#define THRONG_FACING_AGENT 4

// Throng's own search, which has no limits.
#define THRONG_PLANNER_THRONG 0

// Detour's `findPath`, on the same tiles.
#define THRONG_PLANNER_DETOUR 1

// The search met no limit of its planner.
#define THRONG_PLANNER_LIMIT_NONE 0

// It needed more than Detour's 65,535 nodes.
#define THRONG_PLANNER_LIMIT_NODE_POOL 1

// A tile is too large for Detour, which leaves it out.
#define THRONG_PLANNER_LIMIT_TILE_SIZE 2

// The links have more than 32 different costs, and one was rounded up.
#define THRONG_PLANNER_LIMIT_LINK_COST 3

// The only way leads through a gap between tiles that is too narrow for Detour.
#define THRONG_PLANNER_LIMIT_NARROW_GAP 4

// A limit that has no constant of its own.
#define THRONG_PLANNER_LIMIT_OTHER 255

// There is no route yet.
#define THRONG_PATH_NONE 0

// The route ends at its target.
#define THRONG_PATH_COMPLETE 1

// The target cannot be reached, and the route ends at the nearest point that can.
#define THRONG_PATH_PARTIAL 2

// No route was found.
#define THRONG_PATH_INVALID 3

// It was put on ground more than its radius from where it had stood.
#define THRONG_MISFIT_MOVED 0

// It found no ground near it, and waits off the mesh.
#define THRONG_MISFIT_OFF_MESH 1

// Its destination is no longer on the mesh.
#define THRONG_MISFIT_LOST_DESTINATION 2

// How a call went. Later releases may add codes.
enum ThrongResult
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
  // It worked.
  THRONG_RESULT_OK = 0,
  // A pointer that is needed is null.
  THRONG_RESULT_NULL_POINTER = 1,
  // A value is out of range.
  THRONG_RESULT_INVALID_ARGUMENT = 2,
  // A handle names something that is gone or never was.
  THRONG_RESULT_STALE_HANDLE = 3,
  // A struct's `size` is not set, or the struct uses fields of a later release.
  THRONG_RESULT_STRUCT_SIZE = 4,
  // The array is too short. The count has been set to what is needed.
  THRONG_RESULT_BUFFER_TOO_SMALL = 5,
  // A point is too far from the mesh.
  THRONG_RESULT_OFF_MESH = 6,
  // No complete route exists within the limits.
  THRONG_RESULT_UNREACHABLE = 7,
  // The call does not fit what the agent is or is doing.
  THRONG_RESULT_WRONG_STATE = 8,
  // The level gives no mesh.
  THRONG_RESULT_BAKE_FAILED = 9,
  // The bytes are damaged, from a later release, or for another mesh.
  THRONG_RESULT_BAD_DATA = 10,
  // The system refused a resource, such as threads or a file.
  THRONG_RESULT_SYSTEM = 11,
  // A bug in Throng. An object that was being changed can now only be destroyed.
  THRONG_RESULT_PANIC = 12,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum ThrongResult ThrongResult;
#else
typedef uint32_t ThrongResult;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// Agents with their mesh and obstacles.
typedef struct ThrongCrowd {
  // Opaque; 0 for none.
  uint64_t bits;
} ThrongCrowd;

// A point or a direction. Y is up.
typedef struct ThrongVec3 {
  // Along the ground.
  float x;
  // Up.
  float y;
  // Along the ground.
  float z;
} ThrongVec3;

// What an agent is like. All but `movement` can change while it walks.
typedef struct ThrongAgentSettings {
  // `sizeof` this struct.
  uint32_t size;
  // Metres; 0.5.
  float radius;
  // Metres; 2.
  float height;
  // How far its position is above the mesh, in metres; 0.
  float base_offset;
  // The top speed, in metres per second; 3.5.
  float speed;
  // Metres per second squared; 8. With 0 there is no limit.
  float acceleration;
  // Degrees per second; 120. With 0, turning is left to the host.
  float angular_speed;
  // It arrives this many metres before the end of its route; 0.
  float stopping_distance;
  // Whether it slows down before it arrives; 1.
  uint32_t auto_brake;
  // Whether it searches again when the mesh changes under its route; 1.
  uint32_t auto_repath;
  // Whether the crowd carries it over links; 1.
  uint32_t auto_traverse_links;
  // Whether it heeds traffic: takes the quickest way through the crowd, keeps to lanes and waits its turn; 1.
  uint32_t reroute_round_jams;
  // Whether it walks back to where it stood after making way; 1.
  uint32_t holds_post;
  // A `THRONG_MOVEMENT_` constant.
  uint32_t movement;
  // A `THRONG_BODY_` constant.
  uint32_t body;
  // A `THRONG_PRESET_` constant.
  uint32_t preset;
  // Whether it avoids others, and they it; 1.
  uint32_t avoidance;
  // Whether it never gives way; 0.
  uint32_t immovable;
  // From 0 to 99; 50. It avoids only agents whose number is the same or lower.
  uint32_t priority;
  // The avoidance layers that it is on; 1.
  uint32_t avoidance_layers;
  // The avoidance layers that it steers round; all.
  uint32_t avoidance_mask;
  // How many of the nearest agents it avoids, up to 64; 10.
  uint32_t neighbours;
  // How far it looks for them, in metres; 5.
  float neighbour_range;
  // How far it looks ahead for agents, in seconds; 2.
  float time_horizon;
  // How far it looks ahead for walls, in seconds; 0.25.
  float wall_time_horizon;
} ThrongAgentSettings;

// The surfaces and areas that a route may use, and their costs. Null stands for the defaults everywhere.
typedef struct ThrongFilter {
  // `sizeof` this struct.
  uint32_t size;
  // Only surfaces baked for this type; 0.
  uint32_t agent_type;
  // One bit for each area that may be used; all.
  uint32_t area_mask;
  // Only surfaces and links that share a bit; all.
  uint32_t route_layers;
  // How far beside the mesh a point may be, in metres. With both -1, the default, the bake decides.
  float snap_horizontal;
  // How far above or below the mesh a point may be, in metres; -1. Set both distances or neither.
  float snap_vertical;
  // What a metre of each area costs, from 1 to a million; 0, for the crowd's cost.
  float area_costs[32];
} ThrongFilter;

// An agent of one crowd.
typedef struct ThrongAgentId {
  // Opaque; 0 for none.
  uint64_t bits;
} ThrongAgentId;

// Options for `throng_agent_set_destination_strict`.
typedef struct ThrongStrictRoute {
  // `sizeof` this struct.
  uint32_t size;
  // A route with more corners than this, its end included, is refused; 0, for no limit.
  uint32_t max_corners;
  // Whether success also zeroes the velocity; 0.
  uint32_t from_rest;
} ThrongStrictRoute;

// A link of one crowd.
typedef struct ThrongLinkId {
  // Opaque; 0 for none.
  uint64_t bits;
} ThrongLinkId;

// A group of one crowd.
typedef struct ThrongGroupId {
  // Opaque; 0 for none.
  uint64_t bits;
} ThrongGroupId;

// An agent as it is now.
typedef struct ThrongAgentState {
  // `sizeof` this struct.
  uint32_t size;
  // A `THRONG_STATUS_` constant.
  uint32_t status;
  // The link that it is crossing, or 0.
  struct ThrongLinkId link;
  // Metres.
  struct ThrongVec3 position;
  // What the next step applies, or the host should, in metres per second.
  struct ThrongVec3 velocity;
  // What it asked for before acceleration and avoidance, in metres per second.
  struct ThrongVec3 desired_velocity;
  // Its destination on the mesh, in metres, if `has_destination`.
  struct ThrongVec3 destination;
  // Whether it has a destination. Arriving keeps it.
  uint32_t has_destination;
  // A `THRONG_PATH_` constant.
  uint32_t path_status;
  // Metres along the rest of its route; -1 without a destination or while it is pending.
  float remaining_distance;
  // Radians from +Z towards +X.
  float heading;
  // Whether it takes part at all.
  uint32_t enabled;
  // Whether it stands on the mesh.
  uint32_t on_mesh;
  // Whether it has arrived at the destination itself, and not just as near as the crowd there allows.
  uint32_t at_destination;
  // Whether its radius is larger than the one that its surface was baked for.
  uint32_t wider_than_mesh;
  // The group that it is in, or 0.
  struct ThrongGroupId group;
  // As `throng_agent_set_user_data` has set it.
  uint64_t user_data;
  // As `throng_agent_set_tags` has set them.
  uint32_t tags;
  // How many orders of its own it has left, the present one included.
  uint32_t orders_left;
  // Whether it has come to rest under an order to hold.
  uint32_t holding;
  // Whether it follows its group's orders, and has not been given one of its own since.
  uint32_t follows_group;
  // Its slot on the ground, in metres, if `has_slot`.
  struct ThrongVec3 slot;
  // Whether its group is forming or has arrived.
  uint32_t has_slot;
} ThrongAgentState;

// The agent that a mesh is baked for, and how finely.
typedef struct ThrongBakeSettings {
  // `sizeof` this struct.
  uint32_t size;
  // The number under which filters find the mesh, up to 65535; 0.
  uint32_t agent_type;
  // How far the mesh keeps from walls and drops, in metres; 0.5.
  float radius;
  // The headroom needed, in metres; 2.
  float height;
  // The highest step, in metres; 0.75.
  float climb;
  // The steepest ground, in degrees; 45.
  float slope;
  // Smaller islands are left out, in square metres; 2.
  float min_region_area;
  // The width of a voxel, in metres; 0, for a third of the radius.
  float cell_size;
  // The height of a voxel, in metres; 0, to derive it from the width.
  float cell_height;
  // The side of a tile, in voxels; 0, for 256.
  uint32_t tile_size;
  // Whether heights follow the true ground, stair by stair; 0.
  uint32_t height_mesh;
  // One-way links are made down from ledges up to this high, in metres; 0, for none.
  float drop_height;
  // Two-way links are made across gaps up to this wide, in metres; 0, for none.
  float jump_distance;
  // The area of those drops; 31.
  uint32_t drop_area;
  // The area of those jumps; 2.
  uint32_t jump_area;
  // Whether the bake notes where the ground ends, so that no thin wall is lost when the surface is joined; 0.
  uint32_t joinable;
} ThrongBakeSettings;

// Geometry to bake.
typedef struct ThrongLevel {
  // Opaque; 0 for none.
  uint64_t bits;
} ThrongLevel;

// A baked mesh, which any number of crowds can use as a surface.
typedef struct ThrongMeshData {
  // Opaque; 0 for none.
  uint64_t bits;
} ThrongMeshData;

// A rotation as a quaternion; (0, 0, 0, 1) is none.
typedef struct ThrongQuat {
  // The vector part's x.
  float x;
  // The vector part's y.
  float y;
  // The vector part's z.
  float z;
  // The scalar part.
  float w;
} ThrongQuat;

// A solid that cuts a hole in every surface it touches, grown by that surface's agent radius.
typedef struct ThrongCarver {
  // `sizeof` this struct.
  uint32_t size;
  // A `THRONG_CARVER_` constant; a box.
  uint32_t shape;
  // Its middle, in metres.
  struct ThrongVec3 center;
  // About its middle; none.
  struct ThrongQuat rotation;
  // Its full size, in metres; 1. A cylinder's diameter is x, and z is not used.
  struct ThrongVec3 dimensions;
  // Whether there is no hole until it has stood for `stationary_time`; 0.
  uint32_t only_when_stationary;
  // How far it must move to count as moved, in metres; 0.1.
  float move_threshold;
  // Seconds; 0.5.
  float stationary_time;
  // Whether it cuts at all; 1.
  uint32_t enabled;
} ThrongCarver;

// A carver of one crowd.
typedef struct ThrongCarverId {
  // Opaque; 0 for none.
  uint64_t bits;
} ThrongCarverId;

// A surface of one crowd.
typedef struct ThrongSurfaceId {
  // Opaque; 0 for none.
  uint64_t bits;
} ThrongSurfaceId;

// How a crowd does its work. Every default is 0.
typedef struct ThrongCrowdSettings {
  // `sizeof` this struct.
  uint32_t size;
  // 0 shares one pool over all cores, 1 stays on the calling thread, more starts a pool of its own.
  uint32_t threads;
  // A `THRONG_SIMD_` constant. Like `threads`, it never changes a result.
  uint32_t simd;
  // The most search work in one step, in node expansions. With 0 it grows with the queue.
  uint32_t search_budget;
  // A `THRONG_PLANNER_` constant: who searches for the agents' routes.
  uint32_t planner;
  // Whether agents keep left and not right when they meet.
  uint32_t keep_left;
} ThrongCrowdSettings;

// Something that happened to one agent.
typedef struct ThrongEvent {
  // `sizeof` this struct.
  uint32_t size;
  // A `THRONG_EVENT_` constant. Skip those that you do not know.
  uint32_t kind;
  // To whom.
  struct ThrongAgentId agent;
  // In a `THRONG_EVENT_TARGET_` event the agent that it follows or followed, or else 0.
  struct ThrongAgentId target;
  // The link that it entered or left, or 0.
  struct ThrongLinkId link;
  // On entering a link, where it leaves the mesh, in metres.
  struct ThrongVec3 from;
  // On entering a link, where it lands, in metres.
  struct ThrongVec3 to;
  // In a `THRONG_EVENT_WAYPOINT_` event, the index of the point in its order.
  uint64_t waypoint;
} ThrongEvent;

// How a group moves. The slots of `THRONG_FORMATION_OFFSETS` are passed beside it.
typedef struct ThrongGroupSettings {
  // `sizeof` this struct.
  uint32_t size;
  // A `THRONG_FORMATION_` constant; loose.
  uint32_t formation;
  // Metres between the centres of its smallest members; 0, for 2.8 radii.
  float spacing;
  // How many stand abreast in a grid; 0, for a square.
  uint32_t files;
  // Whether all keep to the pace of the slowest and stay in rank; 1.
  uint32_t keep_pace;
} ThrongGroupSettings;

// A slot of your own formation.
typedef struct ThrongOffset {
  // Metres to the right of the destination.
  float right;
  // Metres ahead of it.
  float ahead;
} ThrongOffset;

// Something for an agent or a group to do. Its points are passed beside it. Every default is 0.
typedef struct ThrongOrder {
  // `sizeof` this struct.
  uint32_t size;
  // A `THRONG_ORDER_` constant.
  uint32_t kind;
  // Whom to attack.
  struct ThrongAgentId target;
  // Metres between centres, for an attack.
  float range;
  // For a wait.
  float seconds;
  // The direction to face when standing, or all 0 for none.
  struct ThrongVec3 facing;
  // Whether it comes after the orders that there are, and does not replace them.
  uint32_t queued;
} ThrongOrder;

// A group as it is now.
typedef struct ThrongGroupState {
  // `sizeof` this struct.
  uint32_t size;
  // A `THRONG_GROUP_STATUS_` constant.
  uint32_t status;
  // How many members it has.
  uint32_t members;
  // How many orders it has left, the present one included.
  uint32_t orders_left;
  // The mean of where its members stand, in metres.
  struct ThrongVec3 position;
  // The direction in which it last set off or formed.
  struct ThrongVec3 forward;
} ThrongGroupState;

// Something that happened to one group.
typedef struct ThrongGroupEvent {
  // `sizeof` this struct.
  uint32_t size;
  // `THRONG_EVENT_ARRIVED`, `THRONG_EVENT_PARTIAL_ROUTE_ENDED` or a `THRONG_EVENT_WAYPOINT_` constant. Skip others.
  uint32_t kind;
  // To whom.
  struct ThrongGroupId group;
  // In a `THRONG_EVENT_WAYPOINT_` event, the index of the point in its order.
  uint64_t waypoint;
} ThrongGroupEvent;

// What came out of one stage, and why that is not what went in.
typedef struct ThrongBoundary {
  // The value, if `has_value`.
  struct ThrongVec3 value;
  // Whether there is one.
  uint32_t has_value;
  // A `THRONG_WITHHELD_` constant.
  uint32_t withheld;
} ThrongBoundary;

// The way from an order to a movement, for one agent and one step.
typedef struct ThrongHandOff {
  // `sizeof` this struct.
  uint32_t size;
  // The destination as it was submitted, in metres.
  struct ThrongBoundary target;
  // What the route or the host asked for, in metres per second.
  struct ThrongBoundary desired_velocity;
  // What acceleration and avoidance made of that, in metres per second. The next step applies it.
  struct ThrongBoundary safe_velocity;
  // How far the last step moved the agent, in metres.
  struct ThrongBoundary movement;
} ThrongHandOff;

// Ground on which an agent can walk from anywhere to anywhere without a link.
typedef struct ThrongIsland {
  // In square metres, seen from above.
  float area;
  // A point on it, in metres.
  struct ThrongVec3 point;
  // The lowest corner of the box round it.
  struct ThrongVec3 min;
  // The highest.
  struct ThrongVec3 max;
} ThrongIsland;

// A straight way between two points of the mesh. While an end is not near the mesh, it is not used.
typedef struct ThrongLink {
  // `sizeof` this struct.
  uint32_t size;
  // Where it starts, in metres.
  struct ThrongVec3 from;
  // Where it ends, in metres.
  struct ThrongVec3 to;
  // Metres; 0.
  float width;
  // Whether it can also be crossed from its end; 1.
  uint32_t two_way;
  // Its area, which filters can forbid; `THRONG_AREA_JUMP`.
  uint32_t area;
  // What a metre of it costs, at least 1; 0, for what its area costs.
  float cost;
  // Whether routes may use it; 1.
  uint32_t enabled;
  // The one agent type that may use it; `THRONG_ANY_AGENT_TYPE`.
  uint32_t agent_type;
  // A filter uses it if it shares one of these bits; all.
  uint32_t route_layers;
  // How many agents may be on it at once; 0, for any number.
  uint32_t capacity;
  // How long a crossing takes, in seconds; -1, for the agent's own speed.
  float duration;
  // Agents enter it only while its ends are at most this many metres apart, and wait for that; 0, for no limit.
  float max_length;
} ThrongLink;

// Which agents to find. Distances are straight lines between positions, whatever is in between.
typedef struct ThrongAgentQuery {
  // `sizeof` this struct.
  uint32_t size;
  // Metres; infinite.
  float max_distance;
  // Only so many of the nearest, which then come nearest first; 0, for all.
  uint32_t max_count;
  // Only agents with at least one of these tags; 0, for any agent.
  uint32_t tags;
  // In `throng_crowd_find_agents_for_all`, only agents with at least one of these tags ask; 0, for all.
  uint32_t askers;
} ThrongAgentQuery;

// Something to steer round. It never changes a route: carve the mesh for whatever must block.
typedef struct ThrongObstacle {
  // `sizeof` this struct.
  uint32_t size;
  // A `THRONG_OBSTACLE_` constant; a disc.
  uint32_t shape;
  // The middle of a disc's base, or of a sphere, in metres.
  struct ThrongVec3 center;
  // Metres; 0.5.
  float radius;
  // A disc's height, in metres; 2.
  float height;
  // Each step moves it by this, in metres per second; 0.
  struct ThrongVec3 velocity;
  // The avoidance layers that it is on; 1.
  uint32_t avoidance_layers;
} ThrongObstacle;

// An obstacle of one crowd.
typedef struct ThrongObstacleId {
  // Opaque; 0 for none.
  uint64_t bits;
} ThrongObstacleId;

// A route that was found ahead of its use.
typedef struct ThrongPath {
  // Opaque; 0 for none.
  uint64_t bits;
} ThrongPath;

// A point that a query found on the mesh.
typedef struct ThrongHit {
  // `sizeof` this struct.
  uint32_t size;
  // Metres.
  struct ThrongVec3 position;
  // The wall's normal, if it is on one.
  struct ThrongVec3 normal;
  // Metres from the point that was given.
  float distance;
  // The area there.
  uint32_t area;
  // Whether a wall stopped the ray.
  uint32_t blocked;
} ThrongHit;

// How full a disc is, and how those on it move. All is 0 where there is nobody.
typedef struct ThrongTraffic {
  // `sizeof` this struct.
  uint32_t size;
  // Agents per square metre of the whole disc, walkable or not.
  float density;
  // The density times the mean velocity, in agents per metre per second. Opposite streams cancel.
  struct ThrongVec3 flow;
  // The mean speed, in metres per second. It tells opposite streams from a standing crowd.
  float speed;
} ThrongTraffic;

// A crowd at one moment.
typedef struct ThrongSnapshot {
  // Opaque; 0 for none.
  uint64_t bits;
} ThrongSnapshot;

// An agent that did not fit an edited level.
typedef struct ThrongMisfit {
  // Who.
  struct ThrongAgentId agent;
  // A `THRONG_MISFIT_` constant.
  uint32_t kind;
  // 0.
  uint32_t reserved;
} ThrongMisfit;

// Counts as of the last step.
typedef struct ThrongStats {
  // `sizeof` this struct.
  uint32_t size;
  // Its wall time, in seconds.
  float step_seconds;
  // Agents in the crowd.
  uint64_t agents;
  // Route searches that wait or are under way.
  uint64_t pending_searches;
  // Route searches finished since the crowd was made.
  uint64_t searches;
  // How often traffic has sent an agent another way, since the crowd was made.
  uint64_t reroutes;
  // Tiles that wait to be carved.
  uint64_t pending_tiles;
  // Heap bytes of agents, routes and avoidance.
  uint64_t memory_bytes;
} ThrongStats;

// A tile's place in the grid of its surface.
typedef struct ThrongTileCell {
  // Its column.
  int32_t x;
  // Its row.
  int32_t z;
} ThrongTileCell;

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

// Adds an agent at rest, on the mesh near `position`. Null settings stand for the defaults.
ThrongResult throng_agent_spawn(struct ThrongCrowd crowd,
                                struct ThrongVec3 position,
                                const struct ThrongAgentSettings *settings,
                                const struct ThrongFilter *filter,
                                struct ThrongAgentId *agent);

// The same, with the agent type of the narrowest bake that is wide and high enough and has ground at `position`.
ThrongResult throng_agent_spawn_fitting(struct ThrongCrowd crowd,
                                        struct ThrongVec3 position,
                                        const struct ThrongAgentSettings *settings,
                                        const struct ThrongFilter *filter,
                                        struct ThrongAgentId *agent);

// `throng_agent_spawn` at each of `count` positions, with the handles in `agents`. If one is refused, none is added.
ThrongResult throng_crowd_spawn_many(struct ThrongCrowd crowd,
                                     const struct ThrongVec3 *positions,
                                     size_t count,
                                     const struct ThrongAgentSettings *settings,
                                     const struct ThrongFilter *filter,
                                     struct ThrongAgentId *agents);

// Takes `count` agents out for good. If one is not in the crowd, none is removed.
ThrongResult throng_crowd_remove_many(struct ThrongCrowd crowd,
                                      const struct ThrongAgentId *agents,
                                      size_t count);

// Replaces its 32 flags of your own, by which queries choose agents.
ThrongResult throng_agent_set_tags(struct ThrongCrowd crowd, struct ThrongAgentId agent, uint32_t tags);

// Replaces its 64 bits of your own. Snapshots keep them.
ThrongResult throng_agent_set_user_data(struct ThrongCrowd crowd, struct ThrongAgentId agent, uint64_t data);

// Takes an agent out for good.
ThrongResult throng_agent_remove(struct ThrongCrowd crowd, struct ThrongAgentId agent);

// Sends it to a point. It is pending until its search is done. An unreachable point gives a partial route.
ThrongResult throng_agent_set_destination(struct ThrongCrowd crowd,
                                          struct ThrongAgentId agent,
                                          struct ThrongVec3 point);

// Sets the defaults. `size` is the struct's `sizeof`.
ThrongResult throng_strict_route_init(struct ThrongStrictRoute *options, size_t size);

// Searches at once, and accepts only a complete route. Null options stand for the defaults.
ThrongResult throng_agent_set_destination_strict(struct ThrongCrowd crowd,
                                                 struct ThrongAgentId agent,
                                                 struct ThrongVec3 point,
                                                 const struct ThrongStrictRoute *options);

// Sends each of `count` agents to its point. If one order is refused, none is given.
ThrongResult throng_crowd_set_destinations(struct ThrongCrowd crowd,
                                           const struct ThrongAgentId *agents,
                                           const struct ThrongVec3 *points,
                                           size_t count);

// A player's order to `count` agents. Sends them to `point`, or to the nearest ground if it is in a wall,
// and resumes those that were stopped. `sent` does not count those that are removed, disabled or have no
// ground at all, which are left out.
ThrongResult throng_crowd_send_group(struct ThrongCrowd crowd,
                                     const struct ThrongAgentId *agents,
                                     size_t count,
                                     struct ThrongVec3 point,
                                     size_t *sent);

// `throng_agent_set_velocity` for each of `count` agents. If one is refused, none is set.
ThrongResult throng_crowd_set_velocities(struct ThrongCrowd crowd,
                                         const struct ThrongAgentId *agents,
                                         const struct ThrongVec3 *velocities,
                                         size_t count);

// Makes another agent its destination, until it is given a new one.
ThrongResult throng_agent_follow(struct ThrongCrowd crowd,
                                 struct ThrongAgentId agent,
                                 struct ThrongAgentId target);

// Follows for an attack: it gets within `range` metres of the other, centre to centre, also while that
// moves. `THRONG_EVENT_TARGET_IN_RANGE` tells when; arriving does not.
ThrongResult throng_agent_follow_within(struct ThrongCrowd crowd,
                                        struct ThrongAgentId agent,
                                        struct ThrongAgentId target,
                                        float range);

// Drops its destination and route. It brakes to rest.
ThrongResult throng_agent_reset_path(struct ThrongCrowd crowd, struct ThrongAgentId agent);

// Sets the velocity that it desires in place of its route's, in metres per second. Avoidance still applies.
// It holds until it is changed or cleared, or until a new destination, a halt or a pause.
ThrongResult throng_agent_set_velocity(struct ThrongCrowd crowd,
                                       struct ThrongAgentId agent,
                                       struct ThrongVec3 velocity);

// Lets its route steer it again.
ThrongResult throng_agent_clear_velocity(struct ThrongCrowd crowd, struct ThrongAgentId agent);

// Replaces the velocity that it has, in metres per second and up to its top speed, as after a teleport.
// The next step applies it as it is.
ThrongResult throng_agent_force_velocity(struct ThrongCrowd crowd,
                                         struct ThrongAgentId agent,
                                         struct ThrongVec3 velocity);

// Brakes to rest and keeps the route.
ThrongResult throng_agent_pause(struct ThrongCrowd crowd, struct ThrongAgentId agent);

// Stops at once and keeps the route.
ThrongResult throng_agent_halt(struct ThrongCrowd crowd, struct ThrongAgentId agent);

// Goes on after a halt or a pause.
ThrongResult throng_agent_resume(struct ThrongCrowd crowd, struct ThrongAgentId agent);

// Puts it at rest on the mesh at a point, and drops its destination.
ThrongResult throng_agent_warp(struct ThrongCrowd crowd, struct ThrongAgentId agent, struct ThrongVec3 point);

// Moves it by `offset` metres, sliding along walls, and keeps its route.
ThrongResult throng_agent_move_by(struct ThrongCrowd crowd,
                                  struct ThrongAgentId agent,
                                  struct ThrongVec3 offset);

// Tells it where its body is now, in metres, and keeps its destination.
ThrongResult throng_agent_set_position(struct ThrongCrowd crowd,
                                       struct ThrongAgentId agent,
                                       struct ThrongVec3 position);

// Turns it to face `radians` from +Z towards +X.
ThrongResult throng_agent_set_heading(struct ThrongCrowd crowd, struct ThrongAgentId agent, float radians);

// Disabling stops it, drops its destination and takes it out of avoidance.
ThrongResult throng_agent_set_enabled(struct ThrongCrowd crowd, struct ThrongAgentId agent, uint32_t enabled);

// Searches again for its destination.
ThrongResult throng_agent_repath(struct ThrongCrowd crowd, struct ThrongAgentId agent);

// Starts over the link at its next corner now, from where it stands. Left alone, it starts on reaching it.
ThrongResult throng_agent_begin_link(struct ThrongCrowd crowd, struct ThrongAgentId agent);

// Where it has left the mesh and where it lands, in metres, on the link that it is crossing.
ThrongResult throng_agent_get_link_ends(struct ThrongCrowd crowd,
                                        struct ThrongAgentId agent,
                                        struct ThrongVec3 *from,
                                        struct ThrongVec3 *to);

// Puts it at the far end of the link that it is on, to go on with its route.
ThrongResult throng_agent_complete_link(struct ThrongCrowd crowd, struct ThrongAgentId agent);

// Puts it back where it entered its link, and drops its destination.
ThrongResult throng_agent_abort_link(struct ThrongCrowd crowd, struct ThrongAgentId agent);

// Sets the defaults of a `THRONG_PRESET_` constant. `size` is the struct's `sizeof`.
ThrongResult throng_agent_settings_init(struct ThrongAgentSettings *settings, size_t size, uint32_t preset);

// Reads an agent's settings.
ThrongResult throng_agent_get_settings(struct ThrongCrowd crowd,
                                       struct ThrongAgentId agent,
                                       struct ThrongAgentSettings *settings);

// Replaces an agent's settings, and keeps its filter and whether it is a vehicle.
ThrongResult throng_agent_set_settings(struct ThrongCrowd crowd,
                                       struct ThrongAgentId agent,
                                       const struct ThrongAgentSettings *settings);

// Has an agent steered less often, which suits those who are far from the camera. It still moves on every step and stays
// off walls. `detail` is a `THRONG_DETAIL_` constant.
ThrongResult throng_agent_set_detail(struct ThrongCrowd crowd,
                                     struct ThrongAgentId agent,
                                     uint32_t detail);

// Reads what `throng_agent_set_detail` has set.
ThrongResult throng_agent_get_detail(struct ThrongCrowd crowd, struct ThrongAgentId agent, uint32_t *detail);

// Sets whether an agent moves only along its heading. `turning_radius` is that of its tightest circle in metres, or 0 to
// turn on the spot.
ThrongResult throng_agent_set_vehicle(struct ThrongCrowd crowd,
                                      struct ThrongAgentId agent,
                                      uint32_t vehicle,
                                      float turning_radius);

// Reads what `throng_agent_set_vehicle` has set.
ThrongResult throng_agent_get_vehicle(struct ThrongCrowd crowd,
                                      struct ThrongAgentId agent,
                                      uint32_t *vehicle,
                                      float *turning_radius);

// Replaces an agent's filter. It is put on the mesh that the filter allows, and searches again.
ThrongResult throng_agent_set_filter(struct ThrongCrowd crowd,
                                     struct ThrongAgentId agent,
                                     const struct ThrongFilter *filter);

// Reads an agent.
ThrongResult throng_agent_get_state(struct ThrongCrowd crowd,
                                    struct ThrongAgentId agent,
                                    struct ThrongAgentState *state);

// Whether the agent that it follows was within its range at the last step or order, in a straight line.
ThrongResult throng_agent_get_target_in_range(struct ThrongCrowd crowd,
                                              struct ThrongAgentId agent,
                                              uint32_t *in_range);

// Copies out the corners still to come, in metres, the route's end last.
ThrongResult throng_agent_get_corners(struct ThrongCrowd crowd,
                                      struct ThrongAgentId agent,
                                      struct ThrongVec3 *buffer,
                                      size_t capacity,
                                      size_t *count);

// Sets the defaults. `size` is the struct's `sizeof`.
ThrongResult throng_bake_settings_init(struct ThrongBakeSettings *settings, size_t size);

// Bakes a level on all cores. Null settings stand for the defaults.
ThrongResult throng_level_bake(struct ThrongLevel level,
                               const struct ThrongBakeSettings *settings,
                               struct ThrongMeshData *data);

// As `throng_level_bake`, but takes each tile whose geometry is the same from an earlier bake with the same settings.
// Null settings stand for the defaults.
ThrongResult throng_level_rebake(struct ThrongLevel level,
                                 struct ThrongMeshData previous,
                                 const struct ThrongBakeSettings *settings,
                                 struct ThrongMeshData *data);

// Takes a finished mesh, such as an engine's own, as it is: three indices for each triangle, in either winding. `areas`
// has one for each triangle, or none. The settings tell what it was baked for, and null stands for the defaults.
ThrongResult throng_mesh_data_from_triangles(const struct ThrongVec3 *vertices,
                                             size_t vertex_count,
                                             const uint32_t *indices,
                                             size_t index_count,
                                             const uint8_t *areas,
                                             size_t area_count,
                                             const struct ThrongBakeSettings *settings,
                                             struct ThrongMeshData *data);

// Copies out likely mistakes in a level that bakes all the same, such as a closed mesh that is inside out:
// UTF-8, one to a line, with a zero at the end. `count` includes the zero, so it is 1 if there are none.
ThrongResult throng_level_get_warnings(struct ThrongLevel level,
                                       const struct ThrongBakeSettings *settings,
                                       char *buffer,
                                       size_t capacity,
                                       size_t *count);

// Frees baked data. Surfaces made from them stay.
ThrongResult throng_mesh_data_destroy(struct ThrongMeshData data);

// Copies out baked data as the bytes of a `.navmesh` file.
ThrongResult throng_mesh_data_to_bytes(struct ThrongMeshData data,
                                       uint8_t *buffer,
                                       size_t capacity,
                                       size_t *count);

// Reads the bytes of a `.navmesh` file.
ThrongResult throng_mesh_data_from_bytes(const uint8_t *bytes, size_t count, struct ThrongMeshData *data);

// Sets the defaults. `size` is the struct's `sizeof`.
ThrongResult throng_carver_init(struct ThrongCarver *carver, size_t size);

// Adds a carver. The steps that follow cut its hole, a few tiles in each.
ThrongResult throng_carver_add(struct ThrongCrowd crowd,
                               const struct ThrongCarver *carver,
                               struct ThrongCarverId *id);

// Adds a carver that is given in a platform's space. It cuts that alone, and moves with it.
ThrongResult throng_carver_add_on_platform(struct ThrongCrowd crowd,
                                           const struct ThrongCarver *carver,
                                           struct ThrongSurfaceId platform,
                                           struct ThrongCarverId *id);

// Whether the carver would cut one of `count` points off from another that it can reach now, or bury it. Nothing is
// changed. A null `filter` stands for the default.
ThrongResult throng_carver_would_cut_off(struct ThrongCrowd crowd,
                                         const struct ThrongCarver *carver,
                                         const struct ThrongVec3 *points,
                                         size_t count,
                                         const struct ThrongFilter *filter,
                                         uint32_t *would_cut_off);

// Moves a carver, or changes anything else about it. It stays on its platform.
ThrongResult throng_carver_set(struct ThrongCrowd crowd,
                               struct ThrongCarverId id,
                               const struct ThrongCarver *carver);

// Switches a carver's hole on or off, as when a door shuts or opens. The steps that follow change the mesh.
ThrongResult throng_carver_set_enabled(struct ThrongCrowd crowd, struct ThrongCarverId id, uint32_t enabled);

// Reads a carver's switch.
ThrongResult throng_carver_get_enabled(struct ThrongCrowd crowd, struct ThrongCarverId id, uint32_t *enabled);

// Takes a carver out for good. The steps that follow close its hole.
ThrongResult throng_carver_remove(struct ThrongCrowd crowd, struct ThrongCarverId id);

// Does all outstanding carving now, so that queries see it without a step.
ThrongResult throng_crowd_flush_carving(struct ThrongCrowd crowd);

// Sets the defaults. `size` is the struct's `sizeof`.
ThrongResult throng_crowd_settings_init(struct ThrongCrowdSettings *settings, size_t size);

// Makes an empty crowd. Give it a mesh with `throng_surface_add`.
ThrongResult throng_crowd_create(struct ThrongCrowd *crowd);

// Makes an empty crowd on an endless plane. Its agents ignore any surface that is added.
ThrongResult throng_crowd_create_without_mesh(struct ThrongCrowd *crowd);

// Frees a crowd and all that is in it.
ThrongResult throng_crowd_destroy(struct ThrongCrowd crowd);

// Changes how it does its work, from the next step on.
ThrongResult throng_crowd_configure(struct ThrongCrowd crowd, const struct ThrongCrowdSettings *settings);

// Advances every agent by `dt` seconds, from 0.000001 to 1000.
ThrongResult throng_crowd_step(struct ThrongCrowd crowd, float dt);

// The number of steps taken.
ThrongResult throng_crowd_get_step_count(struct ThrongCrowd crowd, uint64_t *count);

// Counts the searches that have met a limit of the planner, and gives the last such limit as a
// `THRONG_PLANNER_LIMIT_` constant. It looks at every agent.
ThrongResult throng_crowd_get_limited_searches(struct ThrongCrowd crowd,
                                               uint64_t *count,
                                               uint32_t *last_limit);

// A hash of every agent. Two runs that agree on it after each step have not diverged.
ThrongResult throng_crowd_get_state_hash(struct ThrongCrowd crowd, uint64_t *hash);

// Copies out every agent's handle. Steps and removals change the order, in the same way on every run.
ThrongResult throng_crowd_get_ids(struct ThrongCrowd crowd,
                                  struct ThrongAgentId *buffer,
                                  size_t capacity,
                                  size_t *count);

// Copies out every position, in metres, in the order of `throng_crowd_get_ids`.
ThrongResult throng_crowd_get_positions(struct ThrongCrowd crowd,
                                        struct ThrongVec3 *buffer,
                                        size_t capacity,
                                        size_t *count);

// Copies out every velocity, in metres per second, in the order of `throng_crowd_get_ids`.
ThrongResult throng_crowd_get_velocities(struct ThrongCrowd crowd,
                                         struct ThrongVec3 *buffer,
                                         size_t capacity,
                                         size_t *count);

// Copies out every heading, in radians from +Z towards +X, in the order of `throng_crowd_get_ids`.
ThrongResult throng_crowd_get_headings(struct ThrongCrowd crowd,
                                       float *buffer,
                                       size_t capacity,
                                       size_t *count);

// Why the last call that failed on this thread did, in UTF-8. Never null. Valid until the next one fails.
const char *throng_last_error(void);

// How many events the last step, and the calls before it, gave.
ThrongResult throng_crowd_get_event_count(struct ThrongCrowd crowd, size_t *count);

// Reads one of them. They are sorted by agent and then by time.
ThrongResult throng_crowd_get_event(struct ThrongCrowd crowd, size_t index, struct ThrongEvent *event);

// Reads an `.obj`, `.gltf`, `.glb`, `.map` or `.wkt` file into a new level. The path is UTF-8.
ThrongResult throng_level_load(const char *path, struct ThrongLevel *level);

// Makes a level of a walkable polygon in well-known text, whose (x, y) is our (x, z).
ThrongResult throng_level_from_wkt(const char *wkt, struct ThrongLevel *level);

// Mends what a level holds so far, if its file had other conventions: multiplies it by `scale`, with `z_up` turns its Z
// to Y, and with `flip` reverses its winding.
ThrongResult throng_level_convert(struct ThrongLevel level,
                                  float scale,
                                  uint32_t z_up,
                                  uint32_t flip);

// Reads a `.navmesh` file, or a tile set from Recast's demo. The path is UTF-8.
ThrongResult throng_mesh_data_load(const char *path, struct ThrongMeshData *data);

// Writes a `.navmesh` file. The path is UTF-8.
ThrongResult throng_mesh_data_save(struct ThrongMeshData data, const char *path);

// Sets the defaults. `size` is the struct's `sizeof`.
ThrongResult throng_filter_init(struct ThrongFilter *filter, size_t size);

// Copies out the agents as they were `blend` of the way from the step before the last, at 0, to the last, at 1.
//
// Each array is null or has room for `capacity` entries, and `count` gets the number of entries. An agent keeps its entry
// for as long as it lives. Entries that are nobody's are all zeros. `headings` are radians from +Z towards +X, `speeds`
// metres per second and `statuses` `THRONG_STATUS_` constants. `transforms` has 12 floats for each entry: the rows of a
// 3 by 4 matrix for a model that faces +Z. With a `capacity` of 0, only `count` is set.
ThrongResult throng_crowd_read_frame(struct ThrongCrowd crowd,
                                     float blend,
                                     struct ThrongAgentId *ids,
                                     struct ThrongVec3 *positions,
                                     float *headings,
                                     float *speeds,
                                     uint32_t *statuses,
                                     float *transforms,
                                     size_t capacity,
                                     size_t *count);

// Sets the defaults. `size` is the struct's `sizeof`.
ThrongResult throng_group_settings_init(struct ThrongGroupSettings *settings, size_t size);

// Makes a group of `members`, who leave any other. It lasts until it is removed. Null settings stand for the defaults.
ThrongResult throng_group_add(struct ThrongCrowd crowd,
                              const struct ThrongAgentId *members,
                              size_t member_count,
                              const struct ThrongGroupSettings *settings,
                              const struct ThrongOffset *offsets,
                              size_t offset_count,
                              struct ThrongGroupId *group);

// Breaks a group up. Its members stay in the crowd, and those who were carrying out its orders brake to rest.
ThrongResult throng_group_remove(struct ThrongCrowd crowd, struct ThrongGroupId group);

// Changes how it moves. On the way it takes the new shape at once; at rest, with its next move.
ThrongResult throng_group_set_settings(struct ThrongCrowd crowd,
                                       struct ThrongGroupId group,
                                       const struct ThrongGroupSettings *settings,
                                       const struct ThrongOffset *offsets,
                                       size_t offset_count);

// Gives a group an order with `count` points. A null order is a plain move. A member that is given a destination or an
// order of its own afterwards goes its own way until the group's orders are next replaced.
ThrongResult throng_group_give_order(struct ThrongCrowd crowd,
                                     struct ThrongGroupId group,
                                     const struct ThrongOrder *order,
                                     const struct ThrongVec3 *points,
                                     size_t count);

// Drops its orders. Those who were carrying them out brake to rest.
ThrongResult throng_group_stop(struct ThrongCrowd crowd, struct ThrongGroupId group);

// Takes an agent in, out of any other group. If this one has orders, the agent drops its own and joins in.
ThrongResult throng_group_add_member(struct ThrongCrowd crowd,
                                     struct ThrongGroupId group,
                                     struct ThrongAgentId agent);

// Lets an agent go. If it was carrying out the group's orders, it brakes to rest.
ThrongResult throng_group_remove_member(struct ThrongCrowd crowd,
                                        struct ThrongGroupId group,
                                        struct ThrongAgentId agent);

// Reads a group.
ThrongResult throng_group_get_state(struct ThrongCrowd crowd,
                                    struct ThrongGroupId group,
                                    struct ThrongGroupState *state);

// Copies out its members.
ThrongResult throng_group_get_members(struct ThrongCrowd crowd,
                                      struct ThrongGroupId group,
                                      struct ThrongAgentId *buffer,
                                      size_t capacity,
                                      size_t *count);

// Copies out the corners of the route that it marches along, in metres.
ThrongResult throng_group_get_corners(struct ThrongCrowd crowd,
                                      struct ThrongGroupId group,
                                      struct ThrongVec3 *buffer,
                                      size_t capacity,
                                      size_t *count);

// Copies out the points that its orders have yet to take it to, in metres.
ThrongResult throng_group_get_waypoints(struct ThrongCrowd crowd,
                                        struct ThrongGroupId group,
                                        struct ThrongVec3 *buffer,
                                        size_t capacity,
                                        size_t *count);

// Copies out the handle of every group.
ThrongResult throng_crowd_get_groups(struct ThrongCrowd crowd,
                                     struct ThrongGroupId *buffer,
                                     size_t capacity,
                                     size_t *count);

// How many events the last step gave for groups.
ThrongResult throng_crowd_get_group_event_count(struct ThrongCrowd crowd, size_t *count);

// Reads one of them.
ThrongResult throng_crowd_get_group_event(struct ThrongCrowd crowd,
                                          size_t index,
                                          struct ThrongGroupEvent *event);

// Starts or stops recording what `throng_agent_get_hand_off` reads. It changes no result.
ThrongResult throng_agent_set_watched(struct ThrongCrowd crowd, struct ThrongAgentId agent, uint32_t watched);

// Tells why a watched agent moves as it does, or stands still.
ThrongResult throng_agent_get_hand_off(struct ThrongCrowd crowd,
                                       struct ThrongAgentId agent,
                                       struct ThrongHandOff *hand_off);

// Copies out the islands, from the largest to the smallest.
ThrongResult throng_mesh_data_get_islands(struct ThrongMeshData data,
                                          struct ThrongIsland *buffer,
                                          size_t capacity,
                                          size_t *count);

// Makes new data with only the ground that can be reached from one of `count` points, which takes roofs away.
ThrongResult throng_mesh_data_reachable_from(struct ThrongMeshData data,
                                             const struct ThrongVec3 *points,
                                             size_t count,
                                             struct ThrongMeshData *kept);

// Makes an empty level. What is added to it is checked when it is baked.
ThrongResult throng_level_create(struct ThrongLevel *level);

// Frees a level. What was baked from it stays.
ThrongResult throng_level_destroy(struct ThrongLevel level);

// Adds a solid box from its lowest and highest corners, in metres.
ThrongResult throng_level_add_box(struct ThrongLevel level,
                                  struct ThrongVec3 min,
                                  struct ThrongVec3 max,
                                  uint32_t area);

// Adds triangles in world space, three indices each. For a floor, `(b - a) x (c - a)` points up.
ThrongResult throng_level_add_triangles(struct ThrongLevel level,
                                        const struct ThrongVec3 *vertices,
                                        size_t vertex_count,
                                        const uint32_t *indices,
                                        size_t index_count,
                                        uint32_t area);

// Adds terrain: rows of `columns` heights above `origin`. Columns lie `spacing_x` metres apart along x, and rows
// `spacing_z` along z.
ThrongResult throng_level_add_height_field(struct ThrongLevel level,
                                           const float *heights,
                                           size_t count,
                                           uint32_t columns,
                                           struct ThrongVec3 origin,
                                           float spacing_x,
                                           float spacing_z,
                                           uint32_t area);

// Gives the ground inside a box this area. The corners are in metres.
ThrongResult throng_level_mark_area(struct ThrongLevel level,
                                    struct ThrongVec3 min,
                                    struct ThrongVec3 max,
                                    uint32_t area);

// Sets the defaults. `size` is the struct's `sizeof`.
ThrongResult throng_link_init(struct ThrongLink *link, size_t size);

// Adds a link.
ThrongResult throng_link_add(struct ThrongCrowd crowd,
                             const struct ThrongLink *link,
                             struct ThrongLinkId *id);

// Adds a link whose start, end or both lie on platforms, and are given in their spaces. A handle of 0 is for an end
// in world space.
ThrongResult throng_link_add_on_platforms(struct ThrongCrowd crowd,
                                          const struct ThrongLink *link,
                                          struct ThrongSurfaceId from_platform,
                                          struct ThrongSurfaceId to_platform,
                                          struct ThrongLinkId *id);

// Moves a link, switches it, or changes anything else about it. Its ends stay on their platforms.
ThrongResult throng_link_set(struct ThrongCrowd crowd, struct ThrongLinkId id, const struct ThrongLink *link);

// Takes a link out for good.
ThrongResult throng_link_remove(struct ThrongCrowd crowd, struct ThrongLinkId id);

// Sets the defaults. `size` is the struct's `sizeof`.
ThrongResult throng_agent_query_init(struct ThrongAgentQuery *query, size_t size);

// Copies out the agents round `point` that `query` asks for.
ThrongResult throng_crowd_find_agents(struct ThrongCrowd crowd,
                                      struct ThrongVec3 point,
                                      const struct ThrongAgentQuery *query,
                                      struct ThrongAgentId *buffer,
                                      size_t capacity,
                                      size_t *count);

// Finds for every agent the others round it that `query` asks for, on the crowd's threads. Their lists are copied out end
// to end, in the order of `throng_crowd_get_ids`. `lengths` has room for `length_capacity` values, and gets the length of
// each agent's list.
ThrongResult throng_crowd_find_agents_for_all(struct ThrongCrowd crowd,
                                              const struct ThrongAgentQuery *query,
                                              uint32_t *lengths,
                                              size_t length_capacity,
                                              struct ThrongAgentId *buffer,
                                              size_t capacity,
                                              size_t *count);

// Sets the defaults. `size` is the struct's `sizeof`.
ThrongResult throng_obstacle_init(struct ThrongObstacle *obstacle, size_t size);

// Adds a disc or a sphere.
ThrongResult throng_obstacle_add(struct ThrongCrowd crowd,
                                 const struct ThrongObstacle *obstacle,
                                 struct ThrongObstacleId *id);

// Adds a static outline that rises `height` metres. Walkers stay outside it, or with `keep_in` inside.
ThrongResult throng_obstacle_add_outline(struct ThrongCrowd crowd,
                                         const struct ThrongVec3 *points,
                                         size_t count,
                                         float height,
                                         uint32_t keep_in,
                                         uint32_t avoidance_layers,
                                         struct ThrongObstacleId *id);

// Moves an obstacle, or changes anything else about it.
ThrongResult throng_obstacle_set(struct ThrongCrowd crowd,
                                 struct ThrongObstacleId id,
                                 const struct ThrongObstacle *obstacle);

// Takes an obstacle out for good.
ThrongResult throng_obstacle_remove(struct ThrongCrowd crowd, struct ThrongObstacleId id);

// Sets the defaults. `size` is the struct's `sizeof`.
ThrongResult throng_order_init(struct ThrongOrder *order, size_t size);

// Gives an agent an order with `count` points. A null order is a plain move. Any call that gives or drops a destination
// ends its orders.
ThrongResult throng_agent_give_order(struct ThrongCrowd crowd,
                                     struct ThrongAgentId agent,
                                     const struct ThrongOrder *order,
                                     const struct ThrongVec3 *points,
                                     size_t count);

// Copies out the points that its own orders have yet to take it to, in metres.
ThrongResult throng_agent_get_waypoints(struct ThrongCrowd crowd,
                                        struct ThrongAgentId agent,
                                        struct ThrongVec3 *buffer,
                                        size_t capacity,
                                        size_t *count);

// Has it turn towards what a `THRONG_FACING_` constant says, until this is changed. `vector` is the point or the
// direction, and `other` the agent, where the constant needs one.
ThrongResult throng_agent_set_facing(struct ThrongCrowd crowd,
                                     struct ThrongAgentId agent,
                                     uint32_t facing,
                                     struct ThrongVec3 vector,
                                     struct ThrongAgentId other);

// Finds a path and keeps it, for `throng_agent_set_path`. Searches on several threads run side by side.
ThrongResult throng_crowd_find_path(struct ThrongCrowd crowd,
                                    struct ThrongVec3 from,
                                    struct ThrongVec3 to,
                                    const struct ThrongFilter *filter,
                                    struct ThrongPath *path);

// Frees a path. Agents that were given it keep their routes.
ThrongResult throng_path_destroy(struct ThrongPath path);

// Gives `status` a `THRONG_PATH_` constant.
ThrongResult throng_path_get_status(struct ThrongPath path, uint32_t *status);

// Its length, in metres.
ThrongResult throng_path_get_length(struct ThrongPath path, float *length);

// Copies out its corners, both ends included, in metres.
ThrongResult throng_path_get_corners(struct ThrongPath path,
                                     struct ThrongVec3 *buffer,
                                     size_t capacity,
                                     size_t *count);

// Has it follow a path, which traffic leaves as it is. If it is not at the start, it finds its own way there.
ThrongResult throng_agent_set_path(struct ThrongCrowd crowd,
                                   struct ThrongAgentId agent,
                                   struct ThrongPath path);

// Finds a path and copies out its corners, both ends included. `status` gets a `THRONG_PATH_` constant.
ThrongResult throng_query_path(struct ThrongCrowd crowd,
                               struct ThrongVec3 from,
                               struct ThrongVec3 to,
                               const struct ThrongFilter *filter,
                               struct ThrongVec3 *buffer,
                               size_t capacity,
                               size_t *count,
                               uint32_t *status);

// As `throng_query_path`, by the planner that a `THRONG_PLANNER_` constant names. `limit` gets a
// `THRONG_PLANNER_LIMIT_` constant.
ThrongResult throng_query_path_with(struct ThrongCrowd crowd,
                                    uint32_t planner,
                                    struct ThrongVec3 from,
                                    struct ThrongVec3 to,
                                    const struct ThrongFilter *filter,
                                    struct ThrongVec3 *buffer,
                                    size_t capacity,
                                    size_t *count,
                                    uint32_t *status,
                                    uint32_t *limit);

// Finds the nearest point of the mesh within `max_distance` metres, or fails with `THRONG_RESULT_OFF_MESH`.
ThrongResult throng_query_sample(struct ThrongCrowd crowd,
                                 struct ThrongVec3 point,
                                 float max_distance,
                                 const struct ThrongFilter *filter,
                                 struct ThrongHit *hit);

// Finds the first point at which a ray in three dimensions, such as a click from a camera, meets the mesh
// within `max_distance` metres, which may be infinite. A miss fails with `THRONG_RESULT_OFF_MESH`.
ThrongResult throng_query_pick(struct ThrongCrowd crowd,
                               struct ThrongVec3 origin,
                               struct ThrongVec3 direction,
                               float max_distance,
                               const struct ThrongFilter *filter,
                               struct ThrongHit *hit);

// Finds where a straight walk along the ground ends. For a ray from a camera, use `throng_query_pick`.
ThrongResult throng_query_raycast(struct ThrongCrowd crowd,
                                  struct ThrongVec3 from,
                                  struct ThrongVec3 to,
                                  const struct ThrongFilter *filter,
                                  struct ThrongHit *hit);

// Finds the nearest wall of the floor that `point` is on.
ThrongResult throng_query_nearest_edge(struct ThrongCrowd crowd,
                                       struct ThrongVec3 point,
                                       const struct ThrongFilter *filter,
                                       struct ThrongHit *hit);

// Picks a point of the mesh, evenly by area. The same seed gives the same point.
ThrongResult throng_query_random_point(struct ThrongCrowd crowd,
                                       uint64_t seed,
                                       const struct ThrongFilter *filter,
                                       struct ThrongVec3 *point);

// Copies out the whole mesh for drawing: three vertices for each triangle, in metres.
ThrongResult throng_query_triangles(struct ThrongCrowd crowd,
                                    struct ThrongVec3 *buffer,
                                    size_t capacity,
                                    size_t *count);

// Copies out the agents whose positions are within `distance` metres of `point`, in the order of
// `throng_crowd_get_ids`.
ThrongResult throng_crowd_get_agents_near(struct ThrongCrowd crowd,
                                          struct ThrongVec3 point,
                                          float distance,
                                          struct ThrongAgentId *buffer,
                                          size_t capacity,
                                          size_t *count);

// Copies out the agents whose positions are in the box from `min` to `max`, in metres, in the order of
// `throng_crowd_get_ids`.
ThrongResult throng_crowd_get_agents_in(struct ThrongCrowd crowd,
                                        struct ThrongVec3 min,
                                        struct ThrongVec3 max,
                                        struct ThrongAgentId *buffer,
                                        size_t capacity,
                                        size_t *count);

// Finds the first agent that a ray, such as a click from a camera, meets within `max_distance` metres, and
// the metres to it. Walls do not stop the ray. If it meets nobody, the handle is 0 and the distance -1.
ThrongResult throng_crowd_pick(struct ThrongCrowd crowd,
                               struct ThrongVec3 origin,
                               struct ThrongVec3 direction,
                               float max_distance,
                               struct ThrongAgentId *agent,
                               float *distance);

// As `throng_crowd_pick`, but copies out every agent that the ray meets, nearest first.
ThrongResult throng_crowd_get_agents_along(struct ThrongCrowd crowd,
                                           struct ThrongVec3 origin,
                                           struct ThrongVec3 direction,
                                           float max_distance,
                                           struct ThrongAgentId *buffer,
                                           size_t capacity,
                                           size_t *count);

// Measures the traffic on the level disc of `radius` metres, at least 0.001, round `point`. An agent counts
// if its feet are less than its own height above or below `point`, unless it flies, is disabled or has
// avoidance off.
ThrongResult throng_crowd_get_traffic_at(struct ThrongCrowd crowd,
                                         struct ThrongVec3 point,
                                         float radius,
                                         struct ThrongTraffic *traffic);

// Copies a crowd's agents, routes, obstacles, links and carving, but not its baked data or settings.
ThrongResult throng_snapshot_create(struct ThrongCrowd crowd, struct ThrongSnapshot *snapshot);

// Takes a new snapshot in the memory of an old one, which is faster.
ThrongResult throng_snapshot_update(struct ThrongCrowd crowd, struct ThrongSnapshot snapshot);

// Goes back to a snapshot. Handles that were valid then are valid again; those made since may come to name
// something else. The crowd must hold the same level, and goes on bit for bit if it holds the same bake.
ThrongResult throng_snapshot_restore(struct ThrongCrowd crowd, struct ThrongSnapshot snapshot);

// As `throng_snapshot_restore`, also if the level has been edited since. It copies out the agents that did not fit,
// at most two entries for each; a null buffer of capacity 0 restores and only counts them. A wholly different level
// is refused, and so is a buffer that is too short.
ThrongResult throng_snapshot_restore_onto_edited_level(struct ThrongCrowd crowd,
                                                       struct ThrongSnapshot snapshot,
                                                       struct ThrongMisfit *buffer,
                                                       size_t capacity,
                                                       size_t *count);

// Sets `is_same` to whether the crowd holds the very baked data that the snapshot's did.
ThrongResult throng_snapshot_has_same_bake(struct ThrongCrowd crowd,
                                           struct ThrongSnapshot snapshot,
                                           uint32_t *is_same);

// Frees a snapshot.
ThrongResult throng_snapshot_destroy(struct ThrongSnapshot snapshot);

// Copies out a snapshot in a versioned, checksummed format that is the same on every platform.
ThrongResult throng_snapshot_to_bytes(struct ThrongSnapshot snapshot,
                                      uint8_t *buffer,
                                      size_t capacity,
                                      size_t *count);

// Reads what `throng_snapshot_to_bytes` wrote, in this release or an earlier one.
ThrongResult throng_snapshot_from_bytes(const uint8_t *bytes, size_t count, struct ThrongSnapshot *snapshot);

// Reads the counts. It looks at every agent.
ThrongResult throng_crowd_get_stats(struct ThrongCrowd crowd, struct ThrongStats *stats);

// Sends it to whichever of `count` points it gets to soonest. It sets off on the quickest walk, and changes over when
// queues or a closed way make another point quicker. Any call that gives or drops a destination ends that.
ThrongResult throng_agent_set_quickest_destination(struct ThrongCrowd crowd,
                                                   struct ThrongAgentId agent,
                                                   const struct ThrongVec3 *points,
                                                   size_t count);

// Copies out the points that it chooses among. There are none once it has arrived or been sent elsewhere.
ThrongResult throng_agent_get_destination_choices(struct ThrongCrowd crowd,
                                                  struct ThrongAgentId agent,
                                                  struct ThrongVec3 *buffer,
                                                  size_t capacity,
                                                  size_t *count);

// Gives agents in `area` these shares of their top speed, each from 0.01 to 10: `up` while they climb, `down` while
// they descend, and the mean on level ground.
ThrongResult throng_crowd_set_area_speed(struct ThrongCrowd crowd,
                                         uint32_t area,
                                         float up,
                                         float down);

// Reads those shares, which are 1 unless they were set.
ThrongResult throng_crowd_get_area_speed(struct ThrongCrowd crowd, uint32_t area, float *up, float *down);

// Adds baked data, where they were baked. Filters that share a bit with `route_layers` use them; pass 1.
ThrongResult throng_surface_add(struct ThrongCrowd crowd,
                                struct ThrongMeshData data,
                                uint32_t route_layers,
                                struct ThrongSurfaceId *surface);

// Gives a surface other baked data, as after `throng_level_rebake`. It keeps its pose, and only the tiles that differ
// are replaced.
ThrongResult throng_surface_set_data(struct ThrongCrowd crowd,
                                     struct ThrongSurfaceId surface,
                                     struct ThrongMeshData data);

// Moves and turns a surface. The position is in metres.
// Unless it is a platform, its agents are not carried along: they take the nearest ground.
ThrongResult throng_surface_set_pose(struct ThrongCrowd crowd,
                                     struct ThrongSurfaceId surface,
                                     struct ThrongVec3 position,
                                     struct ThrongQuat rotation);

// Makes a surface a platform, which carries those on it when it moves, or an ordinary one again. Only the links and
// carvers that were added on a platform apply to it.
ThrongResult throng_surface_set_platform(struct ThrongCrowd crowd,
                                         struct ThrongSurfaceId surface,
                                         uint32_t is_platform);

// Makes a surface walkable across the edges that it shares with other joined ones, or an ordinary one again. `margin` is
// the widest crack that is closed, from 0 to 10 metres; pass 0.05. A platform or a tilted surface cannot be joined.
ThrongResult throng_surface_set_join(struct ThrongCrowd crowd,
                                     struct ThrongSurfaceId surface,
                                     uint32_t join,
                                     float margin);

// Shows a surface to agents and queries, or hides it.
ThrongResult throng_surface_set_enabled(struct ThrongCrowd crowd,
                                        struct ThrongSurfaceId surface,
                                        uint32_t enabled);

// Takes a surface out for good.
ThrongResult throng_surface_remove(struct ThrongCrowd crowd, struct ThrongSurfaceId surface);

// Sets what a metre of an area costs on every surface, from 1 to a million.
ThrongResult throng_crowd_set_area_cost(struct ThrongCrowd crowd, uint32_t area, float cost);

// Copies out the cell of each tile that has ground.
ThrongResult throng_mesh_data_get_tile_cells(struct ThrongMeshData data,
                                             struct ThrongTileCell *buffer,
                                             size_t capacity,
                                             size_t *count);

// The cell that a point lies in, whether or not there is a tile.
ThrongResult throng_surface_get_tile_cell(struct ThrongCrowd crowd,
                                          struct ThrongSurfaceId surface,
                                          struct ThrongVec3 point,
                                          struct ThrongTileCell *cell);

// Unloads a tile, which frees all but its baked data, or loads it again. Agents on it wait until it is back.
ThrongResult throng_surface_set_tile_loaded(struct ThrongCrowd crowd,
                                            struct ThrongSurfaceId surface,
                                            struct ThrongTileCell cell,
                                            uint32_t loaded);

// Sets how many tiles a step carves at the most.
ThrongResult throng_crowd_set_rebuild_budget(struct ThrongCrowd crowd, uint32_t tiles);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif  /* THRONG_H */
