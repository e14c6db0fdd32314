// Generated from throng.h. To renew it: python3 bindings/unity/tools/generate.py
using System;
using System.Runtime.InteropServices;

namespace Throng
{
    /// <summary>How a call went.</summary>
    public enum Result : uint
    {
        /// <summary>It worked.</summary>
        Ok = 0,

        /// <summary>A pointer that is needed is null.</summary>
        NullPointer = 1,

        /// <summary>A value is out of range.</summary>
        InvalidArgument = 2,

        /// <summary>A handle names something that is gone or never was.</summary>
        StaleHandle = 3,

        /// <summary>A struct's <c>size</c> is not set, or the struct uses fields of a later release.</summary>
        StructSize = 4,

        /// <summary>The array is too short. The count has been set to what is needed.</summary>
        BufferTooSmall = 5,

        /// <summary>A point is too far from the mesh.</summary>
        OffMesh = 6,

        /// <summary>No complete route exists within the limits.</summary>
        Unreachable = 7,

        /// <summary>The call does not fit what the agent is or is doing.</summary>
        WrongState = 8,

        /// <summary>The level gives no mesh.</summary>
        BakeFailed = 9,

        /// <summary>The bytes are damaged, from a later release, or for another mesh.</summary>
        BadData = 10,

        /// <summary>The system refused a resource, such as threads or a file.</summary>
        System = 11,

        /// <summary>A bug in Throng. An object that was being changed can now only be destroyed.</summary>
        Panic = 12,
    }

    /// <summary>The <c>THRONG_PRESET_</c> constants.</summary>
    public enum Preset : uint
    {
        /// <summary>Keeps to one side, gives way in narrow places, arrives as a group and goes round jams.</summary>
        Default = 0,

        /// <summary>The same, and slows down in a crowd as people do.</summary>
        Pedestrian = 1,

        /// <summary>Plain ORCA, which can deadlock.</summary>
        Orca = 2,
    }

    /// <summary>The <c>THRONG_MOVEMENT_</c> constants.</summary>
    public enum Movement : uint
    {
        /// <summary>On the mesh.</summary>
        Walk = 0,

        /// <summary>Straight to its destination at its own height.</summary>
        Free = 1,

        /// <summary>Straight to its destination in three dimensions.</summary>
        Fly = 2,
    }

    /// <summary>The <c>THRONG_BODY_</c> constants.</summary>
    public enum Body : uint
    {
        /// <summary>Each step moves the agent.</summary>
        Crowd = 0,

        /// <summary>The host moves it by its velocity and writes its position back.</summary>
        Host = 1,
    }

    /// <summary>The <c>THRONG_STATUS_</c> constants.</summary>
    public enum AgentStatus : uint
    {
        /// <summary>It has no destination and no velocity from the host.</summary>
        Idle = 0,

        /// <summary>It waits for its route.</summary>
        Pending = 1,

        /// <summary>It follows a route, or a velocity from the host.</summary>
        Moving = 2,

        /// <summary>It has made no progress for three seconds, and keeps trying.</summary>
        Blocked = 3,

        /// <summary>It is crossing a link.</summary>
        OnLink = 4,

        /// <summary>It was halted or paused before it arrived.</summary>
        Stopped = 5,

        /// <summary>It is at its destination, or as near as the crowd there allows.</summary>
        Arrived = 6,

        /// <summary>It is at the end of a route that falls short of its destination.</summary>
        Partial = 7,
    }

    /// <summary>The <c>THRONG_DETAIL_</c> constants.</summary>
    public enum Detail : uint
    {
        /// <summary>It is steered on every step.</summary>
        Full = 0,

        /// <summary>On one step in two.</summary>
        Half = 1,

        /// <summary>On one in four.</summary>
        Quarter = 2,

        /// <summary>On one in eight.</summary>
        Eighth = 3,
    }

    /// <summary>The <c>THRONG_CARVER_</c> constants.</summary>
    public enum CarverShape : uint
    {
        /// <summary>A box.</summary>
        Box = 0,

        /// <summary>A cylinder about its own Y axis.</summary>
        Cylinder = 1,
    }

    /// <summary>The <c>THRONG_SIMD_</c> constants.</summary>
    public enum Simd : uint
    {
        /// <summary>The widest instruction set that the CPU has.</summary>
        Best = 0,

        /// <summary>One lane.</summary>
        Scalar = 1,

        /// <summary>Four lanes: SSE2 or NEON.</summary>
        Portable = 2,

        /// <summary>Eight lanes.</summary>
        Avx2 = 3,

        /// <summary>Sixteen lanes.</summary>
        Avx512 = 4,
    }

    /// <summary>The <c>THRONG_EVENT_</c> constants.</summary>
    public enum EventKind : uint
    {
        /// <summary>It has a new route, complete or partial.</summary>
        RouteReady = 0,

        /// <summary>It has lost its route or found none, and has given its destination up.</summary>
        RouteFailed = 1,

        /// <summary>It has passed a corner of its route.</summary>
        CornerReached = 2,

        /// <summary>It has started to cross a link.</summary>
        LinkEntered = 3,

        /// <summary>It is off the link, at either end.</summary>
        LinkLeft = 4,

        /// <summary>It is at its destination, or as near as the crowd there allows.</summary>
        Arrived = 5,

        /// <summary>It is at the end of a route that falls short of its destination.</summary>
        PartialRouteEnded = 6,

        /// <summary>It has made no progress for three seconds.</summary>
        Blocked = 7,

        /// <summary>It is no longer blocked.</summary>
        Unblocked = 8,

        /// <summary>The agent that it follows has come within its range.</summary>
        TargetInRange = 9,

        /// <summary>That agent is no longer its target within range, whatever the reason.</summary>
        TargetOutOfRange = 10,

        /// <summary>The agent that it followed was removed. It goes on to where that was.</summary>
        TargetLost = 11,

        /// <summary>A spawn or new settings have made it wider than the radius that its surface was baked for.</summary>
        WiderThanMesh = 12,

        /// <summary>It has passed a point of its order.</summary>
        WaypointPassed = 13,

        /// <summary>It cannot reach a point of its order, and goes on to the next.</summary>
        WaypointMissed = 14,
    }

    /// <summary>The <c>THRONG_FORMATION_</c> constants.</summary>
    public enum Formation : uint
    {
        /// <summary>A round cluster.</summary>
        Loose = 0,

        /// <summary>Ranks and files.</summary>
        Grid = 1,

        /// <summary>All abreast.</summary>
        Line = 2,

        /// <summary>Single file.</summary>
        Column = 3,

        /// <summary>A triangle with its point in front.</summary>
        Wedge = 4,

        /// <summary>As they stand when they set off.</summary>
        Keep = 5,

        /// <summary>Your own slots.</summary>
        Offsets = 6,
    }

    /// <summary>The <c>THRONG_GROUP_STATUS_</c> constants.</summary>
    public enum GroupStatus : uint
    {
        /// <summary>It has no order.</summary>
        Idle = 0,

        /// <summary>It waits for its route.</summary>
        Pending = 1,

        /// <summary>It marches along its route.</summary>
        Moving = 2,

        /// <summary>Its members are going to their slots.</summary>
        Forming = 3,

        /// <summary>It stands in formation at its destination.</summary>
        Arrived = 4,

        /// <summary>It has got as near as it can, and some or all of it falls short.</summary>
        Partial = 5,

        /// <summary>Its members go for its target.</summary>
        Attacking = 6,

        /// <summary>It holds its position.</summary>
        Holding = 7,

        /// <summary>It waits for some seconds.</summary>
        Waiting = 8,
    }

    /// <summary>The <c>THRONG_OBSTACLE_</c> constants.</summary>
    public enum ObstacleShape : uint
    {
        /// <summary>An upright cylinder that walkers steer round.</summary>
        Disc = 0,

        /// <summary>A ball that flyers steer round.</summary>
        Sphere = 1,
    }

    /// <summary>The <c>THRONG_ORDER_</c> constants.</summary>
    public enum OrderKind : uint
    {
        /// <summary>Pass the points in order without braking, and stop at the last.</summary>
        Move = 0,

        /// <summary>Go round two or more points again and again.</summary>
        Patrol = 1,

        /// <summary>Get within <c>range</c> of <c>target</c> and stay there, until that is removed.</summary>
        Attack = 2,

        /// <summary>The same, but the target is in range only while a straight walk on the mesh leads to it.</summary>
        AttackInSight = 3,

        /// <summary>Stop, and make way for nobody until there is another order.</summary>
        Hold = 4,

        /// <summary>Stand for <c>seconds</c> before the next order.</summary>
        Wait = 5,
    }

    /// <summary>The <c>THRONG_FACING_</c> constants.</summary>
    public enum Facing : uint
    {
        /// <summary>The way that it goes.</summary>
        Travel = 0,

        /// <summary>A point.</summary>
        Point = 1,

        /// <summary>Along a direction.</summary>
        Direction = 2,

        /// <summary>The agent that it follows or attacks.</summary>
        Target = 3,

        /// <summary>Another agent.</summary>
        Agent = 4,
    }

    /// <summary>The <c>THRONG_PLANNER_LIMIT_</c> constants.</summary>
    public enum PlannerLimit : uint
    {
        /// <summary>The search met no limit of its planner.</summary>
        None = 0,

        /// <summary>It needed more than Detour's 65,535 nodes.</summary>
        NodePool = 1,

        /// <summary>A tile is too large for Detour, which leaves it out.</summary>
        TileSize = 2,

        /// <summary>The links have more than 32 different costs, and one was rounded up.</summary>
        LinkCost = 3,

        /// <summary>The only way leads through a gap between tiles that is too narrow for Detour.</summary>
        NarrowGap = 4,

        /// <summary>A limit that has no constant of its own.</summary>
        Other = 255,
    }

    /// <summary>The <c>THRONG_PLANNER_</c> constants.</summary>
    public enum Planner : uint
    {
        /// <summary>Throng's own search, which has no limits.</summary>
        Throng = 0,

        /// <summary>Detour's <c>findPath</c>, on the same tiles.</summary>
        Detour = 1,
    }

    /// <summary>The <c>THRONG_PATH_</c> constants.</summary>
    public enum PathStatus : uint
    {
        /// <summary>There is no route yet.</summary>
        None = 0,

        /// <summary>The route ends at its target.</summary>
        Complete = 1,

        /// <summary>The target cannot be reached, and the route ends at the nearest point that can.</summary>
        Partial = 2,

        /// <summary>No route was found.</summary>
        Invalid = 3,
    }

    /// <summary>The <c>THRONG_MISFIT_</c> constants.</summary>
    public enum MisfitKind : uint
    {
        /// <summary>It was put on ground more than its radius from where it had stood.</summary>
        Moved = 0,

        /// <summary>It found no ground near it, and waits off the mesh.</summary>
        OffMesh = 1,

        /// <summary>Its destination is no longer on the mesh.</summary>
        LostDestination = 2,
    }

    /// <summary>The <c>THRONG_WITHHELD_</c> constants.</summary>
    public enum Withheld : uint
    {
        /// <summary>The value was passed on as it came.</summary>
        None = 0,

        /// <summary>There is no destination, and no velocity from the host.</summary>
        NoOrder = 1,

        /// <summary>The last destination was refused.</summary>
        Refused = 2,

        /// <summary>The route was lost or not found.</summary>
        RouteFailed = 3,

        /// <summary>The search is not done yet.</summary>
        Pending = 4,

        /// <summary>The route has ended, or ends within this step.</summary>
        AtRouteEnd = 5,

        /// <summary>The host's velocity takes the place of the route's.</summary>
        Overridden = 6,

        /// <summary>The agent was halted or paused.</summary>
        Stopped = 7,

        /// <summary>The agent is disabled.</summary>
        Disabled = 8,

        /// <summary>A link carries the agent.</summary>
        OnLink = 9,

        /// <summary>The agent backs away from one that has right of way.</summary>
        GivingWay = 10,

        /// <summary>The host asked for more than the top speed, or for a direction that leaves the mesh.</summary>
        Limited = 11,

        /// <summary>The velocity can change only so fast.</summary>
        Accelerating = 12,

        /// <summary>Agents, obstacles or walls are in the way.</summary>
        Avoiding = 13,

        /// <summary>The host moves this body.</summary>
        HostBody = 14,

        /// <summary>A wall cut the move short.</summary>
        Wall = 15,

        /// <summary>The ground under the agent is gone.</summary>
        OffMesh = 16,
    }

    /// <summary>Areas and other plain numbers.</summary>
    public static class Constants
    {
        /// <summary>Ordinary ground. Areas 3 to 31 are free for the game's own use.</summary>
        public const uint AreaWalkable = 0;

        /// <summary>Ground that is left out of the mesh.</summary>
        public const uint AreaNotWalkable = 1;

        /// <summary>The default area of links.</summary>
        public const uint AreaJump = 2;

        /// <summary>Opens a link to every agent type.</summary>
        public const uint AnyAgentType = 4294967295;
    }

    /// <summary>A point or a direction. Y is up.</summary>
    [StructLayout(LayoutKind.Sequential)]
    public unsafe partial struct Vec3
    {
        /// <summary>Along the ground.</summary>
        public float X;

        /// <summary>Up.</summary>
        public float Y;

        /// <summary>Along the ground.</summary>
        public float Z;
    }

    /// <summary>What an agent is like. All but <c>movement</c> can change while it walks.</summary>
    [StructLayout(LayoutKind.Sequential)]
    public unsafe partial struct AgentSettings
    {
        internal uint Size;

        /// <summary>Metres; 0.5.</summary>
        public float Radius;

        /// <summary>Metres; 2.</summary>
        public float Height;

        /// <summary>How far its position is above the mesh, in metres; 0.</summary>
        public float BaseOffset;

        /// <summary>The top speed, in metres per second; 3.5.</summary>
        public float Speed;

        /// <summary>Metres per second squared; 8. With 0 there is no limit.</summary>
        public float Acceleration;

        /// <summary>Degrees per second; 120. With 0, turning is left to the host.</summary>
        public float AngularSpeed;

        /// <summary>It arrives this many metres before the end of its route; 0.</summary>
        public float StoppingDistance;

        private uint autoBrake;
        /// <summary>Whether it slows down before it arrives; 1.</summary>
        public bool AutoBrake { readonly get => autoBrake != 0; set => autoBrake = value ? 1u : 0u; }

        private uint autoRepath;
        /// <summary>Whether it searches again when the mesh changes under its route; 1.</summary>
        public bool AutoRepath { readonly get => autoRepath != 0; set => autoRepath = value ? 1u : 0u; }

        private uint autoTraverseLinks;
        /// <summary>Whether the crowd carries it over links; 1.</summary>
        public bool AutoTraverseLinks { readonly get => autoTraverseLinks != 0; set => autoTraverseLinks = value ? 1u : 0u; }

        private uint rerouteRoundJams;
        /// <summary>Whether it heeds traffic: takes the quickest way through the crowd, keeps to lanes and waits its turn; 1.</summary>
        public bool RerouteRoundJams { readonly get => rerouteRoundJams != 0; set => rerouteRoundJams = value ? 1u : 0u; }

        private uint holdsPost;
        /// <summary>Whether it walks back to where it stood after making way; 1.</summary>
        public bool HoldsPost { readonly get => holdsPost != 0; set => holdsPost = value ? 1u : 0u; }

        /// <summary>A <c>THRONG_MOVEMENT_</c> constant.</summary>
        public Movement Movement;

        /// <summary>A <c>THRONG_BODY_</c> constant.</summary>
        public Body Body;

        /// <summary>A <c>THRONG_PRESET_</c> constant.</summary>
        public Preset Preset;

        private uint avoidance;
        /// <summary>Whether it avoids others, and they it; 1.</summary>
        public bool Avoidance { readonly get => avoidance != 0; set => avoidance = value ? 1u : 0u; }

        private uint immovable;
        /// <summary>Whether it never gives way; 0.</summary>
        public bool Immovable { readonly get => immovable != 0; set => immovable = value ? 1u : 0u; }

        /// <summary>From 0 to 99; 50. It avoids only agents whose number is the same or lower.</summary>
        public uint Priority;

        /// <summary>The avoidance layers that it is on; 1.</summary>
        public uint AvoidanceLayers;

        /// <summary>The avoidance layers that it steers round; all.</summary>
        public uint AvoidanceMask;

        /// <summary>How many of the nearest agents it avoids, up to 64; 10.</summary>
        public uint Neighbours;

        /// <summary>How far it looks for them, in metres; 5.</summary>
        public float NeighbourRange;

        /// <summary>How far it looks ahead for agents, in seconds; 2.</summary>
        public float TimeHorizon;

        /// <summary>How far it looks ahead for walls, in seconds; 0.25.</summary>
        public float WallTimeHorizon;

        /// <summary>With the default of every field, which <c>new</c> does not give.</summary>
        public static AgentSettings Default(Preset preset = Preset.Default)
        {
            AgentSettings value = default;
            Interop.Check(Native.throng_agent_settings_init(&value, (UIntPtr)sizeof(AgentSettings), preset));
            return value;
        }
    }

    /// <summary>The surfaces and areas that a route may use, and their costs. Null stands for the defaults everywhere.</summary>
    [StructLayout(LayoutKind.Sequential)]
    public unsafe partial struct Filter
    {
        internal uint Size;

        /// <summary>Only surfaces baked for this type; 0.</summary>
        public uint AgentType;

        /// <summary>One bit for each area that may be used; all.</summary>
        public uint AreaMask;

        /// <summary>Only surfaces and links that share a bit; all.</summary>
        public uint RouteLayers;

        /// <summary>How far beside the mesh a point may be, in metres. With both -1, the default, the bake decides.</summary>
        public float SnapHorizontal;

        /// <summary>How far above or below the mesh a point may be, in metres; -1. Set both distances or neither.</summary>
        public float SnapVertical;

        private fixed float areaCosts[32];
        /// <summary>What a metre of each area costs, from 1 to a million; 0, for the crowd's cost.</summary>
        public float GetAreaCost(int index) => areaCosts[Interop.Within(index, 32)];
        /// <summary>What a metre of each area costs, from 1 to a million; 0, for the crowd's cost.</summary>
        public void SetAreaCost(int index, float value) => areaCosts[Interop.Within(index, 32)] = value;

        /// <summary>With the default of every field, which <c>new</c> does not give.</summary>
        public static Filter Default()
        {
            Filter value = default;
            Interop.Check(Native.throng_filter_init(&value, (UIntPtr)sizeof(Filter)));
            return value;
        }
    }

    /// <summary>An agent of one crowd.</summary>
    [StructLayout(LayoutKind.Sequential)]
    public unsafe partial struct AgentId : IEquatable<AgentId>
    {
        /// <summary>Opaque; 0 for none.</summary>
        public ulong Bits;

        /// <inheritdoc/>
        public bool Equals(AgentId other) => Bits == other.Bits;

        /// <inheritdoc/>
        public override bool Equals(object obj) => obj is AgentId other && Equals(other);

        /// <inheritdoc/>
        public override int GetHashCode() => Bits.GetHashCode();

        /// <inheritdoc/>
        public static bool operator ==(AgentId a, AgentId b) => a.Bits == b.Bits;

        /// <inheritdoc/>
        public static bool operator !=(AgentId a, AgentId b) => a.Bits != b.Bits;
    }

    /// <summary>Options for <c>throng_agent_set_destination_strict</c>.</summary>
    [StructLayout(LayoutKind.Sequential)]
    public unsafe partial struct StrictRoute
    {
        internal uint Size;

        /// <summary>A route with more corners than this, its end included, is refused; 0, for no limit.</summary>
        public uint MaxCorners;

        private uint fromRest;
        /// <summary>Whether success also zeroes the velocity; 0.</summary>
        public bool FromRest { readonly get => fromRest != 0; set => fromRest = value ? 1u : 0u; }

        /// <summary>With the default of every field, which <c>new</c> does not give.</summary>
        public static StrictRoute Default()
        {
            StrictRoute value = default;
            Interop.Check(Native.throng_strict_route_init(&value, (UIntPtr)sizeof(StrictRoute)));
            return value;
        }
    }

    /// <summary>A link of one crowd.</summary>
    [StructLayout(LayoutKind.Sequential)]
    public unsafe partial struct LinkId : IEquatable<LinkId>
    {
        /// <summary>Opaque; 0 for none.</summary>
        public ulong Bits;

        /// <inheritdoc/>
        public bool Equals(LinkId other) => Bits == other.Bits;

        /// <inheritdoc/>
        public override bool Equals(object obj) => obj is LinkId other && Equals(other);

        /// <inheritdoc/>
        public override int GetHashCode() => Bits.GetHashCode();

        /// <inheritdoc/>
        public static bool operator ==(LinkId a, LinkId b) => a.Bits == b.Bits;

        /// <inheritdoc/>
        public static bool operator !=(LinkId a, LinkId b) => a.Bits != b.Bits;
    }

    /// <summary>A group of one crowd.</summary>
    [StructLayout(LayoutKind.Sequential)]
    public unsafe partial struct GroupId : IEquatable<GroupId>
    {
        /// <summary>Opaque; 0 for none.</summary>
        public ulong Bits;

        /// <inheritdoc/>
        public bool Equals(GroupId other) => Bits == other.Bits;

        /// <inheritdoc/>
        public override bool Equals(object obj) => obj is GroupId other && Equals(other);

        /// <inheritdoc/>
        public override int GetHashCode() => Bits.GetHashCode();

        /// <inheritdoc/>
        public static bool operator ==(GroupId a, GroupId b) => a.Bits == b.Bits;

        /// <inheritdoc/>
        public static bool operator !=(GroupId a, GroupId b) => a.Bits != b.Bits;
    }

    /// <summary>An agent as it is now.</summary>
    [StructLayout(LayoutKind.Sequential)]
    public unsafe partial struct AgentState
    {
        internal uint Size;

        /// <summary>A <c>THRONG_STATUS_</c> constant.</summary>
        public AgentStatus Status;

        /// <summary>The link that it is crossing, or 0.</summary>
        public LinkId Link;

        /// <summary>Metres.</summary>
        public Vec3 Position;

        /// <summary>What the next step applies, or the host should, in metres per second.</summary>
        public Vec3 Velocity;

        /// <summary>What it asked for before acceleration and avoidance, in metres per second.</summary>
        public Vec3 DesiredVelocity;

        /// <summary>Its destination on the mesh, in metres, if <c>has_destination</c>.</summary>
        public Vec3 Destination;

        private uint hasDestination;
        /// <summary>Whether it has a destination. Arriving keeps it.</summary>
        public bool HasDestination { readonly get => hasDestination != 0; set => hasDestination = value ? 1u : 0u; }

        /// <summary>A <c>THRONG_PATH_</c> constant.</summary>
        public PathStatus PathStatus;

        /// <summary>Metres along the rest of its route; -1 without a destination or while it is pending.</summary>
        public float RemainingDistance;

        /// <summary>Radians from +Z towards +X.</summary>
        public float Heading;

        private uint enabled;
        /// <summary>Whether it takes part at all.</summary>
        public bool Enabled { readonly get => enabled != 0; set => enabled = value ? 1u : 0u; }

        private uint onMesh;
        /// <summary>Whether it stands on the mesh.</summary>
        public bool OnMesh { readonly get => onMesh != 0; set => onMesh = value ? 1u : 0u; }

        private uint atDestination;
        /// <summary>Whether it has arrived at the destination itself, and not just as near as the crowd there allows.</summary>
        public bool AtDestination { readonly get => atDestination != 0; set => atDestination = value ? 1u : 0u; }

        private uint widerThanMesh;
        /// <summary>Whether its radius is larger than the one that its surface was baked for.</summary>
        public bool WiderThanMesh { readonly get => widerThanMesh != 0; set => widerThanMesh = value ? 1u : 0u; }

        /// <summary>The group that it is in, or 0.</summary>
        public GroupId Group;

        /// <summary>As <c>throng_agent_set_user_data</c> has set it.</summary>
        public ulong UserData;

        /// <summary>As <c>throng_agent_set_tags</c> has set them.</summary>
        public uint Tags;

        /// <summary>How many orders of its own it has left, the present one included.</summary>
        public uint OrdersLeft;

        private uint holding;
        /// <summary>Whether it has come to rest under an order to hold.</summary>
        public bool Holding { readonly get => holding != 0; set => holding = value ? 1u : 0u; }

        private uint followsGroup;
        /// <summary>Whether it follows its group's orders, and has not been given one of its own since.</summary>
        public bool FollowsGroup { readonly get => followsGroup != 0; set => followsGroup = value ? 1u : 0u; }

        /// <summary>Its slot on the ground, in metres, if <c>has_slot</c>.</summary>
        public Vec3 Slot;

        private uint hasSlot;
        /// <summary>Whether its group is forming or has arrived.</summary>
        public bool HasSlot { readonly get => hasSlot != 0; set => hasSlot = value ? 1u : 0u; }
    }

    /// <summary>The agent that a mesh is baked for, and how finely.</summary>
    [StructLayout(LayoutKind.Sequential)]
    public unsafe partial struct BakeSettings
    {
        internal uint Size;

        /// <summary>The number under which filters find the mesh, up to 65535; 0.</summary>
        public uint AgentType;

        /// <summary>How far the mesh keeps from walls and drops, in metres; 0.5.</summary>
        public float Radius;

        /// <summary>The headroom needed, in metres; 2.</summary>
        public float Height;

        /// <summary>The highest step, in metres; 0.75.</summary>
        public float Climb;

        /// <summary>The steepest ground, in degrees; 45.</summary>
        public float Slope;

        /// <summary>Smaller islands are left out, in square metres; 2.</summary>
        public float MinRegionArea;

        /// <summary>The width of a voxel, in metres; 0, for a third of the radius.</summary>
        public float CellSize;

        /// <summary>The height of a voxel, in metres; 0, to derive it from the width.</summary>
        public float CellHeight;

        /// <summary>The side of a tile, in voxels; 0, for 256.</summary>
        public uint TileSize;

        private uint heightMesh;
        /// <summary>Whether heights follow the true ground, stair by stair; 0.</summary>
        public bool HeightMesh { readonly get => heightMesh != 0; set => heightMesh = value ? 1u : 0u; }

        /// <summary>One-way links are made down from ledges up to this high, in metres; 0, for none.</summary>
        public float DropHeight;

        /// <summary>Two-way links are made across gaps up to this wide, in metres; 0, for none.</summary>
        public float JumpDistance;

        /// <summary>The area of those drops; 31.</summary>
        public uint DropArea;

        /// <summary>The area of those jumps; 2.</summary>
        public uint JumpArea;

        private uint joinable;
        /// <summary>Whether the bake notes where the ground ends, so that no thin wall is lost when the surface is joined; 0.</summary>
        public bool Joinable { readonly get => joinable != 0; set => joinable = value ? 1u : 0u; }

        /// <summary>With the default of every field, which <c>new</c> does not give.</summary>
        public static BakeSettings Default()
        {
            BakeSettings value = default;
            Interop.Check(Native.throng_bake_settings_init(&value, (UIntPtr)sizeof(BakeSettings)));
            return value;
        }
    }

    /// <summary>A rotation as a quaternion; (0, 0, 0, 1) is none.</summary>
    [StructLayout(LayoutKind.Sequential)]
    public unsafe partial struct Quat
    {
        /// <summary>The vector part's x.</summary>
        public float X;

        /// <summary>The vector part's y.</summary>
        public float Y;

        /// <summary>The vector part's z.</summary>
        public float Z;

        /// <summary>The scalar part.</summary>
        public float W;
    }

    /// <summary>A solid that cuts a hole in every surface it touches, grown by that surface's agent radius.</summary>
    [StructLayout(LayoutKind.Sequential)]
    public unsafe partial struct Carver
    {
        internal uint Size;

        /// <summary>A <c>THRONG_CARVER_</c> constant; a box.</summary>
        public CarverShape Shape;

        /// <summary>Its middle, in metres.</summary>
        public Vec3 Center;

        /// <summary>About its middle; none.</summary>
        public Quat Rotation;

        /// <summary>Its full size, in metres; 1. A cylinder's diameter is x, and z is not used.</summary>
        public Vec3 Dimensions;

        private uint onlyWhenStationary;
        /// <summary>Whether there is no hole until it has stood for <c>stationary_time</c>; 0.</summary>
        public bool OnlyWhenStationary { readonly get => onlyWhenStationary != 0; set => onlyWhenStationary = value ? 1u : 0u; }

        /// <summary>How far it must move to count as moved, in metres; 0.1.</summary>
        public float MoveThreshold;

        /// <summary>Seconds; 0.5.</summary>
        public float StationaryTime;

        private uint enabled;
        /// <summary>Whether it cuts at all; 1.</summary>
        public bool Enabled { readonly get => enabled != 0; set => enabled = value ? 1u : 0u; }

        /// <summary>With the default of every field, which <c>new</c> does not give.</summary>
        public static Carver Default()
        {
            Carver value = default;
            Interop.Check(Native.throng_carver_init(&value, (UIntPtr)sizeof(Carver)));
            return value;
        }
    }

    /// <summary>A carver of one crowd.</summary>
    [StructLayout(LayoutKind.Sequential)]
    public unsafe partial struct CarverId : IEquatable<CarverId>
    {
        /// <summary>Opaque; 0 for none.</summary>
        public ulong Bits;

        /// <inheritdoc/>
        public bool Equals(CarverId other) => Bits == other.Bits;

        /// <inheritdoc/>
        public override bool Equals(object obj) => obj is CarverId other && Equals(other);

        /// <inheritdoc/>
        public override int GetHashCode() => Bits.GetHashCode();

        /// <inheritdoc/>
        public static bool operator ==(CarverId a, CarverId b) => a.Bits == b.Bits;

        /// <inheritdoc/>
        public static bool operator !=(CarverId a, CarverId b) => a.Bits != b.Bits;
    }

    /// <summary>A surface of one crowd.</summary>
    [StructLayout(LayoutKind.Sequential)]
    public unsafe partial struct SurfaceId : IEquatable<SurfaceId>
    {
        /// <summary>Opaque; 0 for none.</summary>
        public ulong Bits;

        /// <inheritdoc/>
        public bool Equals(SurfaceId other) => Bits == other.Bits;

        /// <inheritdoc/>
        public override bool Equals(object obj) => obj is SurfaceId other && Equals(other);

        /// <inheritdoc/>
        public override int GetHashCode() => Bits.GetHashCode();

        /// <inheritdoc/>
        public static bool operator ==(SurfaceId a, SurfaceId b) => a.Bits == b.Bits;

        /// <inheritdoc/>
        public static bool operator !=(SurfaceId a, SurfaceId b) => a.Bits != b.Bits;
    }

    /// <summary>How a crowd does its work. Every default is 0.</summary>
    [StructLayout(LayoutKind.Sequential)]
    public unsafe partial struct CrowdSettings
    {
        internal uint Size;

        /// <summary>0 shares one pool over all cores, 1 stays on the calling thread, more starts a pool of its own.</summary>
        public uint Threads;

        /// <summary>A <c>THRONG_SIMD_</c> constant. Like <c>threads</c>, it never changes a result.</summary>
        public Simd Simd;

        /// <summary>The most search work in one step, in node expansions. With 0 it grows with the queue.</summary>
        public uint SearchBudget;

        /// <summary>A <c>THRONG_PLANNER_</c> constant: who searches for the agents' routes.</summary>
        public Planner Planner;

        private uint keepLeft;
        /// <summary>Whether agents keep left and not right when they meet.</summary>
        public bool KeepLeft { readonly get => keepLeft != 0; set => keepLeft = value ? 1u : 0u; }

        /// <summary>With the default of every field, which <c>new</c> does not give.</summary>
        public static CrowdSettings Default()
        {
            CrowdSettings value = default;
            Interop.Check(Native.throng_crowd_settings_init(&value, (UIntPtr)sizeof(CrowdSettings)));
            return value;
        }
    }

    /// <summary>Something that happened to one agent.</summary>
    [StructLayout(LayoutKind.Sequential)]
    public unsafe partial struct AgentEvent
    {
        internal uint Size;

        /// <summary>A <c>THRONG_EVENT_</c> constant. Skip those that you do not know.</summary>
        public EventKind Kind;

        /// <summary>To whom.</summary>
        public AgentId Agent;

        /// <summary>In a <c>THRONG_EVENT_TARGET_</c> event the agent that it follows or followed, or else 0.</summary>
        public AgentId Target;

        /// <summary>The link that it entered or left, or 0.</summary>
        public LinkId Link;

        /// <summary>On entering a link, where it leaves the mesh, in metres.</summary>
        public Vec3 From;

        /// <summary>On entering a link, where it lands, in metres.</summary>
        public Vec3 To;

        /// <summary>In a <c>THRONG_EVENT_WAYPOINT_</c> event, the index of the point in its order.</summary>
        public ulong Waypoint;
    }

    /// <summary>How a group moves. The slots of <c>THRONG_FORMATION_OFFSETS</c> are passed beside it.</summary>
    [StructLayout(LayoutKind.Sequential)]
    public unsafe partial struct GroupSettings
    {
        internal uint Size;

        /// <summary>A <c>THRONG_FORMATION_</c> constant; loose.</summary>
        public Formation Formation;

        /// <summary>Metres between the centres of its smallest members; 0, for 2.8 radii.</summary>
        public float Spacing;

        /// <summary>How many stand abreast in a grid; 0, for a square.</summary>
        public uint Files;

        private uint keepPace;
        /// <summary>Whether all keep to the pace of the slowest and stay in rank; 1.</summary>
        public bool KeepPace { readonly get => keepPace != 0; set => keepPace = value ? 1u : 0u; }

        /// <summary>With the default of every field, which <c>new</c> does not give.</summary>
        public static GroupSettings Default()
        {
            GroupSettings value = default;
            Interop.Check(Native.throng_group_settings_init(&value, (UIntPtr)sizeof(GroupSettings)));
            return value;
        }
    }

    /// <summary>A slot of your own formation.</summary>
    [StructLayout(LayoutKind.Sequential)]
    public unsafe partial struct Offset
    {
        /// <summary>Metres to the right of the destination.</summary>
        public float Right;

        /// <summary>Metres ahead of it.</summary>
        public float Ahead;
    }

    /// <summary>Something for an agent or a group to do. Its points are passed beside it. Every default is 0.</summary>
    [StructLayout(LayoutKind.Sequential)]
    public unsafe partial struct Order
    {
        internal uint Size;

        /// <summary>A <c>THRONG_ORDER_</c> constant.</summary>
        public OrderKind Kind;

        /// <summary>Whom to attack.</summary>
        public AgentId Target;

        /// <summary>Metres between centres, for an attack.</summary>
        public float Range;

        /// <summary>For a wait.</summary>
        public float Seconds;

        /// <summary>The direction to face when standing, or all 0 for none.</summary>
        public Vec3 Facing;

        private uint queued;
        /// <summary>Whether it comes after the orders that there are, and does not replace them.</summary>
        public bool Queued { readonly get => queued != 0; set => queued = value ? 1u : 0u; }

        /// <summary>With the default of every field, which <c>new</c> does not give.</summary>
        public static Order Default()
        {
            Order value = default;
            Interop.Check(Native.throng_order_init(&value, (UIntPtr)sizeof(Order)));
            return value;
        }
    }

    /// <summary>A group as it is now.</summary>
    [StructLayout(LayoutKind.Sequential)]
    public unsafe partial struct GroupState
    {
        internal uint Size;

        /// <summary>A <c>THRONG_GROUP_STATUS_</c> constant.</summary>
        public GroupStatus Status;

        /// <summary>How many members it has.</summary>
        public uint Members;

        /// <summary>How many orders it has left, the present one included.</summary>
        public uint OrdersLeft;

        /// <summary>The mean of where its members stand, in metres.</summary>
        public Vec3 Position;

        /// <summary>The direction in which it last set off or formed.</summary>
        public Vec3 Forward;
    }

    /// <summary>Something that happened to one group.</summary>
    [StructLayout(LayoutKind.Sequential)]
    public unsafe partial struct GroupEvent
    {
        internal uint Size;

        /// <summary><c>THRONG_EVENT_ARRIVED</c>, <c>THRONG_EVENT_PARTIAL_ROUTE_ENDED</c> or a <c>THRONG_EVENT_WAYPOINT_</c> constant. Skip others.</summary>
        public EventKind Kind;

        /// <summary>To whom.</summary>
        public GroupId Group;

        /// <summary>In a <c>THRONG_EVENT_WAYPOINT_</c> event, the index of the point in its order.</summary>
        public ulong Waypoint;
    }

    /// <summary>What came out of one stage, and why that is not what went in.</summary>
    [StructLayout(LayoutKind.Sequential)]
    public unsafe partial struct Boundary
    {
        /// <summary>The value, if <c>has_value</c>.</summary>
        public Vec3 Value;

        private uint hasValue;
        /// <summary>Whether there is one.</summary>
        public bool HasValue { readonly get => hasValue != 0; set => hasValue = value ? 1u : 0u; }

        /// <summary>A <c>THRONG_WITHHELD_</c> constant.</summary>
        public Withheld Withheld;
    }

    /// <summary>The way from an order to a movement, for one agent and one step.</summary>
    [StructLayout(LayoutKind.Sequential)]
    public unsafe partial struct HandOff
    {
        internal uint Size;

        /// <summary>The destination as it was submitted, in metres.</summary>
        public Boundary Target;

        /// <summary>What the route or the host asked for, in metres per second.</summary>
        public Boundary DesiredVelocity;

        /// <summary>What acceleration and avoidance made of that, in metres per second. The next step applies it.</summary>
        public Boundary SafeVelocity;

        /// <summary>How far the last step moved the agent, in metres.</summary>
        public Boundary Movement;
    }

    /// <summary>Ground on which an agent can walk from anywhere to anywhere without a link.</summary>
    [StructLayout(LayoutKind.Sequential)]
    public unsafe partial struct Island
    {
        /// <summary>In square metres, seen from above.</summary>
        public float Area;

        /// <summary>A point on it, in metres.</summary>
        public Vec3 Point;

        /// <summary>The lowest corner of the box round it.</summary>
        public Vec3 Min;

        /// <summary>The highest.</summary>
        public Vec3 Max;
    }

    /// <summary>A straight way between two points of the mesh. While an end is not near the mesh, it is not used.</summary>
    [StructLayout(LayoutKind.Sequential)]
    public unsafe partial struct Link
    {
        internal uint Size;

        /// <summary>Where it starts, in metres.</summary>
        public Vec3 From;

        /// <summary>Where it ends, in metres.</summary>
        public Vec3 To;

        /// <summary>Metres; 0.</summary>
        public float Width;

        private uint twoWay;
        /// <summary>Whether it can also be crossed from its end; 1.</summary>
        public bool TwoWay { readonly get => twoWay != 0; set => twoWay = value ? 1u : 0u; }

        /// <summary>Its area, which filters can forbid; <c>THRONG_AREA_JUMP</c>.</summary>
        public uint Area;

        /// <summary>What a metre of it costs, at least 1; 0, for what its area costs.</summary>
        public float Cost;

        private uint enabled;
        /// <summary>Whether routes may use it; 1.</summary>
        public bool Enabled { readonly get => enabled != 0; set => enabled = value ? 1u : 0u; }

        /// <summary>The one agent type that may use it; <c>THRONG_ANY_AGENT_TYPE</c>.</summary>
        public uint AgentType;

        /// <summary>A filter uses it if it shares one of these bits; all.</summary>
        public uint RouteLayers;

        /// <summary>How many agents may be on it at once; 0, for any number.</summary>
        public uint Capacity;

        /// <summary>How long a crossing takes, in seconds; -1, for the agent's own speed.</summary>
        public float Duration;

        /// <summary>Agents enter it only while its ends are at most this many metres apart, and wait for that; 0, for no limit.</summary>
        public float MaxLength;

        /// <summary>With the default of every field, which <c>new</c> does not give.</summary>
        public static Link Default()
        {
            Link value = default;
            Interop.Check(Native.throng_link_init(&value, (UIntPtr)sizeof(Link)));
            return value;
        }
    }

    /// <summary>Which agents to find. Distances are straight lines between positions, whatever is in between.</summary>
    [StructLayout(LayoutKind.Sequential)]
    public unsafe partial struct AgentQuery
    {
        internal uint Size;

        /// <summary>Metres; infinite.</summary>
        public float MaxDistance;

        /// <summary>Only so many of the nearest, which then come nearest first; 0, for all.</summary>
        public uint MaxCount;

        /// <summary>Only agents with at least one of these tags; 0, for any agent.</summary>
        public uint Tags;

        /// <summary>In <c>throng_crowd_find_agents_for_all</c>, only agents with at least one of these tags ask; 0, for all.</summary>
        public uint Askers;

        /// <summary>With the default of every field, which <c>new</c> does not give.</summary>
        public static AgentQuery Default()
        {
            AgentQuery value = default;
            Interop.Check(Native.throng_agent_query_init(&value, (UIntPtr)sizeof(AgentQuery)));
            return value;
        }
    }

    /// <summary>Something to steer round. It never changes a route: carve the mesh for whatever must block.</summary>
    [StructLayout(LayoutKind.Sequential)]
    public unsafe partial struct Obstacle
    {
        internal uint Size;

        /// <summary>A <c>THRONG_OBSTACLE_</c> constant; a disc.</summary>
        public ObstacleShape Shape;

        /// <summary>The middle of a disc's base, or of a sphere, in metres.</summary>
        public Vec3 Center;

        /// <summary>Metres; 0.5.</summary>
        public float Radius;

        /// <summary>A disc's height, in metres; 2.</summary>
        public float Height;

        /// <summary>Each step moves it by this, in metres per second; 0.</summary>
        public Vec3 Velocity;

        /// <summary>The avoidance layers that it is on; 1.</summary>
        public uint AvoidanceLayers;

        /// <summary>With the default of every field, which <c>new</c> does not give.</summary>
        public static Obstacle Default()
        {
            Obstacle value = default;
            Interop.Check(Native.throng_obstacle_init(&value, (UIntPtr)sizeof(Obstacle)));
            return value;
        }
    }

    /// <summary>An obstacle of one crowd.</summary>
    [StructLayout(LayoutKind.Sequential)]
    public unsafe partial struct ObstacleId : IEquatable<ObstacleId>
    {
        /// <summary>Opaque; 0 for none.</summary>
        public ulong Bits;

        /// <inheritdoc/>
        public bool Equals(ObstacleId other) => Bits == other.Bits;

        /// <inheritdoc/>
        public override bool Equals(object obj) => obj is ObstacleId other && Equals(other);

        /// <inheritdoc/>
        public override int GetHashCode() => Bits.GetHashCode();

        /// <inheritdoc/>
        public static bool operator ==(ObstacleId a, ObstacleId b) => a.Bits == b.Bits;

        /// <inheritdoc/>
        public static bool operator !=(ObstacleId a, ObstacleId b) => a.Bits != b.Bits;
    }

    /// <summary>A point that a query found on the mesh.</summary>
    [StructLayout(LayoutKind.Sequential)]
    public unsafe partial struct Hit
    {
        internal uint Size;

        /// <summary>Metres.</summary>
        public Vec3 Position;

        /// <summary>The wall's normal, if it is on one.</summary>
        public Vec3 Normal;

        /// <summary>Metres from the point that was given.</summary>
        public float Distance;

        /// <summary>The area there.</summary>
        public uint Area;

        private uint blocked;
        /// <summary>Whether a wall stopped the ray.</summary>
        public bool Blocked { readonly get => blocked != 0; set => blocked = value ? 1u : 0u; }
    }

    /// <summary>How full a disc is, and how those on it move. All is 0 where there is nobody.</summary>
    [StructLayout(LayoutKind.Sequential)]
    public unsafe partial struct Traffic
    {
        internal uint Size;

        /// <summary>Agents per square metre of the whole disc, walkable or not.</summary>
        public float Density;

        /// <summary>The density times the mean velocity, in agents per metre per second. Opposite streams cancel.</summary>
        public Vec3 Flow;

        /// <summary>The mean speed, in metres per second. It tells opposite streams from a standing crowd.</summary>
        public float Speed;
    }

    /// <summary>An agent that did not fit an edited level.</summary>
    [StructLayout(LayoutKind.Sequential)]
    public unsafe partial struct Misfit
    {
        /// <summary>Who.</summary>
        public AgentId Agent;

        /// <summary>A <c>THRONG_MISFIT_</c> constant.</summary>
        public MisfitKind Kind;

        /// <summary>0.</summary>
        public uint Reserved;
    }

    /// <summary>Counts as of the last step.</summary>
    [StructLayout(LayoutKind.Sequential)]
    public unsafe partial struct Stats
    {
        internal uint Size;

        /// <summary>Its wall time, in seconds.</summary>
        public float StepSeconds;

        /// <summary>Agents in the crowd.</summary>
        public ulong Agents;

        /// <summary>Route searches that wait or are under way.</summary>
        public ulong PendingSearches;

        /// <summary>Route searches finished since the crowd was made.</summary>
        public ulong Searches;

        /// <summary>How often traffic has sent an agent another way, since the crowd was made.</summary>
        public ulong Reroutes;

        /// <summary>Tiles that wait to be carved.</summary>
        public ulong PendingTiles;

        /// <summary>Heap bytes of agents, routes and avoidance.</summary>
        public ulong MemoryBytes;
    }

    /// <summary>A tile's place in the grid of its surface.</summary>
    [StructLayout(LayoutKind.Sequential)]
    public unsafe partial struct TileCell
    {
        /// <summary>Its column.</summary>
        public int X;

        /// <summary>Its row.</summary>
        public int Z;
    }
}
