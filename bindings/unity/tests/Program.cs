// Tests of the C# layer against the real library. It prints the hashes of the crossing, which must be Rust's.
using System;
using System.Linq;
using System.Runtime.CompilerServices;
using Throng;

internal static class Program
{
    private const float Dt = 1f / 32;

    private static void Main()
    {
        Crossing();
        ASteadyFrameAllocatesNothing();
        GroupsQueriesAndSaves();
        WrongCallsThrowWithTheirCause();
    }

    private static void Check(bool holds, [CallerLineNumber] int line = 0)
    {
        if (!holds)
            throw new InvalidOperationException($"the check in line {line} fails");
    }

    private static void Throws<T>(string part, Action call, [CallerLineNumber] int line = 0) where T : Exception
    {
        string message = null;
        try
        {
            call();
        }
        catch (T refusal)
        {
            message = refusal.Message;
        }
        Check(message != null && message.Contains(part), line);
    }

    private static Crowd On(Level level)
    {
        using (level)
        using (MeshData data = level.Bake())
        {
            Crowd crowd = Crowd.Create();
            crowd.AddSurface(data, 1);
            return crowd;
        }
    }

    private static Crowd Yard(out AgentId[] agents)
    {
        Crowd crowd = On(Level.FromWkt("POLYGON ((0 0, 60 0, 60 60, 0 60, 0 0))"));
        agents = new AgentId[25];
        crowd.SpawnAgents(Enumerable.Range(0, 25).Select(index => new Vec3(2 + index % 5 * 2, 0, 2 + index / 5 * 2)).ToArray(), agents);
        return crowd;
    }

    private static void Crossing()
    {
        Level level = Level.Create();
        level.AddBox(new Vec3(-20, -1, -10), new Vec3(-1, 0, 10), Constants.AreaWalkable);
        level.AddBox(new Vec3(1, -1, -10), new Vec3(20, 0, 10), Constants.AreaWalkable);
        Check(level.GetWarnings().Length == 0);
        using Crowd crowd = On(level);
        Link link = Link.Default();
        (link.From, link.To, link.Width) = (new Vec3(-2, 0, 0), new Vec3(2, 0, 0), 12);
        LinkId jump = crowd.AddLink(link);
        Carver wall = Carver.Default();
        (wall.Center, wall.Dimensions) = (new Vec3(8, 1, 0), new Vec3(1, 2, 4));
        crowd.AddCarver(wall);
        Obstacle pillar = Obstacle.Default();
        (pillar.Center, pillar.Radius) = (new Vec3(-8, 0, 1), 1);
        crowd.AddObstacle(pillar);
        AgentSettings settings = AgentSettings.Default();
        settings.Speed = 4;
        for (int z = -7; z <= 7; z += 2)
            crowd.SetDestination(crowd.SpawnAgent(new Vec3(-15, 0, z), settings), new Vec3(15, 0, -(float)z));
        int jumps = 0;
        for (int step = 0; step < 800; step++)
        {
            crowd.Step(Dt);
            Console.Write($"{crowd.GetStateHash():x16}\n");
            jumps += Enumerable.Range(0, crowd.GetEventCount()).Select(crowd.GetEvent).Count(e => e.Kind == EventKind.LinkEntered && e.Link == jump);
        }
        Check(jumps == 8);
    }

    private static void ASteadyFrameAllocatesNothing()
    {
        using Crowd crowd = Yard(out AgentId[] agents);
        var (ids, positions, transforms) = (new AgentId[25], new Vec3[25], new Matrix3x4[25]);
        var (goals, lengths, near) = (agents.Select(_ => new Vec3(50, 0, 50)).ToArray(), new uint[25], new AgentId[600]);
        Filter filter = Filter.Default();
        long before = 0;
        for (int frame = 0; frame < 60; frame++)
        {
            before = frame == 10 ? GC.GetAllocatedBytesForCurrentThread() : before;
            crowd.SetDestinations(agents, goals);
            crowd.Step(Dt);
            Check(crowd.ReadFrame(1, ids, positions, transforms: transforms) == 25);
            Check(crowd.GetState(ids[3]).Position.X == positions[3].X && transforms[3].M23 == positions[3].Z);
            Check(crowd.FindAgentsForAll(AgentQuery.Default(), lengths, near) == 600 && lengths[0] == 24);
            Check(!crowd.QueryRaycast(positions[0], goals[0], filter).Blocked);
            for (int index = 0; index < crowd.GetEventCount(); index++)
                Check(crowd.GetEvent(index).Agent != default);
        }
        Check(before > 0 && GC.GetAllocatedBytesForCurrentThread() == before && positions[0].X > 3);
    }

    private static void GroupsQueriesAndSaves()
    {
        using Crowd crowd = Yard(out AgentId[] agents);
        GroupSettings settings = GroupSettings.Default();
        settings.Formation = Formation.Grid;
        Check(settings.KeepPace);
        GroupId group = crowd.AddGroup(agents, settings, default);
        crowd.GiveOrder(group, null, new[] { new Vec3(30, 0, 30) });
        crowd.SetWatched(agents[0], true);
        using Snapshot saved = crowd.CreateSnapshot();
        var bytes = new byte[saved.ToBytes(default)];
        saved.ToBytes(bytes);
        ulong Play()
        {
            for (int step = 0; step < 800; step++)
                crowd.Step(Dt);
            return crowd.GetStateHash();
        }
        ulong hash = Play();
        Check(crowd.GetState(group).Status == GroupStatus.Arrived && crowd.GetState(agents[0]).Group == group);
        Check(crowd.GetHandOff(agents[0]).DesiredVelocity.Withheld == Withheld.AtRouteEnd);
        using (Snapshot loaded = Snapshot.FromBytes(bytes))
            crowd.Restore(loaded);
        Check(Play() == hash);

        Filter filter = Filter.Default();
        filter.SetAreaCost(0, 2);
        Check(crowd.QueryPath(new Vec3(5, 0, 5), new Vec3(9, 0, 5), filter, new Vec3[2], out PathStatus status) == 2 && status == PathStatus.Complete);
        using NavPath path = crowd.FindPath(new Vec3(5, 0, 5), new Vec3(9, 0, 5));
        Check(path.GetLength() == 4 && filter.GetAreaCost(0) == 2);
    }

    private static void WrongCallsThrowWithTheirCause()
    {
        Crowd crowd = Yard(out AgentId[] agents);
        Throws<ThrongException>("mesh", () => crowd.SetDestination(agents[0], new Vec3(500, 0, 0)));
        Throws<ThrongException>("radius", () => crowd.SpawnAgent(new Vec3(5, 0, 5), new AgentSettings()));
        Throws<ThrongException>("25", () => crowd.GetPositions(new Vec3[3]));
        Throws<ThrongException>("25", () => crowd.ReadFrame(1, new AgentId[30], new Vec3[3]));
        Throws<ThrongException>("größe.obj", () => Level.Load("größe.obj"));
        Throws<ArgumentException>("points", () => crowd.SetDestinations(agents, new Vec3[1]));
        Throws<ArgumentException>("zero", () => Level.Load("a\0.obj"));
        Throws<ArgumentNullException>("data", () => crowd.AddSurface(null, 1));
        Throws<ArgumentOutOfRangeException>("index", () => Filter.Default().GetAreaCost(32));
        crowd.Dispose();
        crowd.Dispose();
        Throws<ThrongException>("not a live crowd", () => crowd.Step(Dt));
    }
}
