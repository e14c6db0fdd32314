// Generated from throng.h. To renew it: python3 bindings/unity/tools/generate.py
using System;
using System.Runtime.InteropServices;

namespace Throng
{
    /// <summary>Agents with their mesh and obstacles.</summary>
    public sealed unsafe partial class Crowd : NativeObject
    {
        private protected override void Destroy() => Native.throng_crowd_destroy(Handle);

        internal Crowd(Handle handle) : base(handle) { }

        /// <summary>Adds an agent at rest, on the mesh near <c>position</c>. Null settings stand for the defaults.</summary>
        public AgentId SpawnAgent(Vec3 position, AgentSettings? settings = null, Filter? filter = null)
        {
            AgentSettings settingsCopy = settings.GetValueOrDefault();
            settingsCopy.Size = (uint)sizeof(AgentSettings);
            Filter filterCopy = filter.GetValueOrDefault();
            filterCopy.Size = (uint)sizeof(Filter);
            AgentId agentOut = default;
            Interop.Check(Native.throng_agent_spawn(Handle, position, settings.HasValue ? &settingsCopy : null, filter.HasValue ? &filterCopy : null, &agentOut));
            GC.KeepAlive(this);
            return agentOut;
        }

        /// <summary>The same, with the agent type of the narrowest bake that is wide and high enough and has ground at <c>position</c>.</summary>
        public AgentId SpawnAgentFitting(Vec3 position, in AgentSettings settings, Filter? filter = null)
        {
            AgentSettings settingsCopy = settings;
            settingsCopy.Size = (uint)sizeof(AgentSettings);
            Filter filterCopy = filter.GetValueOrDefault();
            filterCopy.Size = (uint)sizeof(Filter);
            AgentId agentOut = default;
            Interop.Check(Native.throng_agent_spawn_fitting(Handle, position, &settingsCopy, filter.HasValue ? &filterCopy : null, &agentOut));
            GC.KeepAlive(this);
            return agentOut;
        }

        /// <summary>Takes <c>count</c> agents out for good. If one is not in the crowd, none is removed.</summary>
        public void RemoveMany(ReadOnlySpan<AgentId> agents)
        {
            fixed (AgentId* agentsPointer = &MemoryMarshal.GetReference(agents))
                Interop.Check(Native.throng_crowd_remove_many(Handle, agentsPointer, (UIntPtr)agents.Length));
            GC.KeepAlive(this);
        }

        /// <summary>Replaces its 32 flags of your own, by which queries choose agents.</summary>
        public void SetTags(AgentId agent, uint tags)
        {
            Interop.Check(Native.throng_agent_set_tags(Handle, agent, tags));
            GC.KeepAlive(this);
        }

        /// <summary>Replaces its 64 bits of your own. Snapshots keep them.</summary>
        public void SetUserData(AgentId agent, ulong data)
        {
            Interop.Check(Native.throng_agent_set_user_data(Handle, agent, data));
            GC.KeepAlive(this);
        }

        /// <summary>Takes an agent out for good.</summary>
        public void Remove(AgentId agent)
        {
            Interop.Check(Native.throng_agent_remove(Handle, agent));
            GC.KeepAlive(this);
        }

        /// <summary>Sends it to a point. It is pending until its search is done. An unreachable point gives a partial route.</summary>
        public void SetDestination(AgentId agent, Vec3 point)
        {
            Interop.Check(Native.throng_agent_set_destination(Handle, agent, point));
            GC.KeepAlive(this);
        }

        /// <summary>Searches at once, and accepts only a complete route. Null options stand for the defaults.</summary>
        public void SetDestinationStrict(AgentId agent, Vec3 point, StrictRoute? options = null)
        {
            StrictRoute optionsCopy = options.GetValueOrDefault();
            optionsCopy.Size = (uint)sizeof(StrictRoute);
            Interop.Check(Native.throng_agent_set_destination_strict(Handle, agent, point, options.HasValue ? &optionsCopy : null));
            GC.KeepAlive(this);
        }

        /// <summary>Sends each of <c>count</c> agents to its point. If one order is refused, none is given.</summary>
        public void SetDestinations(ReadOnlySpan<AgentId> agents, ReadOnlySpan<Vec3> points)
        {
            Interop.SameLength(agents.Length, points.Length, nameof(points));
            fixed (AgentId* agentsPointer = &MemoryMarshal.GetReference(agents))
            fixed (Vec3* pointsPointer = &MemoryMarshal.GetReference(points))
                Interop.Check(Native.throng_crowd_set_destinations(Handle, agentsPointer, pointsPointer, (UIntPtr)agents.Length));
            GC.KeepAlive(this);
        }

        /// <summary>A player's order to <c>count</c> agents. Sends them to <c>point</c>, or to the nearest ground if it is in a wall, and resumes those that were stopped. <c>sent</c> does not count those that are removed, disabled or have no ground at all, which are left out.</summary>
        public int SendGroup(ReadOnlySpan<AgentId> agents, Vec3 point)
        {
            UIntPtr sentOut = default;
            fixed (AgentId* agentsPointer = &MemoryMarshal.GetReference(agents))
                Interop.Check(Native.throng_crowd_send_group(Handle, agentsPointer, (UIntPtr)agents.Length, point, &sentOut));
            GC.KeepAlive(this);
            return checked((int)sentOut);
        }

        /// <summary><c>throng_agent_set_velocity</c> for each of <c>count</c> agents. If one is refused, none is set.</summary>
        public void SetVelocities(ReadOnlySpan<AgentId> agents, ReadOnlySpan<Vec3> velocities)
        {
            Interop.SameLength(agents.Length, velocities.Length, nameof(velocities));
            fixed (AgentId* agentsPointer = &MemoryMarshal.GetReference(agents))
            fixed (Vec3* velocitiesPointer = &MemoryMarshal.GetReference(velocities))
                Interop.Check(Native.throng_crowd_set_velocities(Handle, agentsPointer, velocitiesPointer, (UIntPtr)agents.Length));
            GC.KeepAlive(this);
        }

        /// <summary>Makes another agent its destination, until it is given a new one.</summary>
        public void Follow(AgentId agent, AgentId target)
        {
            Interop.Check(Native.throng_agent_follow(Handle, agent, target));
            GC.KeepAlive(this);
        }

        /// <summary>Follows for an attack: it gets within <c>range</c> metres of the other, centre to centre, also while that moves. <c>THRONG_EVENT_TARGET_IN_RANGE</c> tells when; arriving does not.</summary>
        public void FollowWithin(AgentId agent, AgentId target, float range)
        {
            Interop.Check(Native.throng_agent_follow_within(Handle, agent, target, range));
            GC.KeepAlive(this);
        }

        /// <summary>Drops its destination and route. It brakes to rest.</summary>
        public void ResetPath(AgentId agent)
        {
            Interop.Check(Native.throng_agent_reset_path(Handle, agent));
            GC.KeepAlive(this);
        }

        /// <summary>Sets the velocity that it desires in place of its route's, in metres per second. Avoidance still applies. It holds until it is changed or cleared, or until a new destination, a halt or a pause.</summary>
        public void SetVelocity(AgentId agent, Vec3 velocity)
        {
            Interop.Check(Native.throng_agent_set_velocity(Handle, agent, velocity));
            GC.KeepAlive(this);
        }

        /// <summary>Lets its route steer it again.</summary>
        public void ClearVelocity(AgentId agent)
        {
            Interop.Check(Native.throng_agent_clear_velocity(Handle, agent));
            GC.KeepAlive(this);
        }

        /// <summary>Replaces the velocity that it has, in metres per second and up to its top speed, as after a teleport. The next step applies it as it is.</summary>
        public void ForceVelocity(AgentId agent, Vec3 velocity)
        {
            Interop.Check(Native.throng_agent_force_velocity(Handle, agent, velocity));
            GC.KeepAlive(this);
        }

        /// <summary>Brakes to rest and keeps the route.</summary>
        public void Pause(AgentId agent)
        {
            Interop.Check(Native.throng_agent_pause(Handle, agent));
            GC.KeepAlive(this);
        }

        /// <summary>Stops at once and keeps the route.</summary>
        public void Halt(AgentId agent)
        {
            Interop.Check(Native.throng_agent_halt(Handle, agent));
            GC.KeepAlive(this);
        }

        /// <summary>Goes on after a halt or a pause.</summary>
        public void Resume(AgentId agent)
        {
            Interop.Check(Native.throng_agent_resume(Handle, agent));
            GC.KeepAlive(this);
        }

        /// <summary>Puts it at rest on the mesh at a point, and drops its destination.</summary>
        public void Warp(AgentId agent, Vec3 point)
        {
            Interop.Check(Native.throng_agent_warp(Handle, agent, point));
            GC.KeepAlive(this);
        }

        /// <summary>Moves it by <c>offset</c> metres, sliding along walls, and keeps its route.</summary>
        public void MoveBy(AgentId agent, Vec3 offset)
        {
            Interop.Check(Native.throng_agent_move_by(Handle, agent, offset));
            GC.KeepAlive(this);
        }

        /// <summary>Tells it where its body is now, in metres, and keeps its destination.</summary>
        public void SetPosition(AgentId agent, Vec3 position)
        {
            Interop.Check(Native.throng_agent_set_position(Handle, agent, position));
            GC.KeepAlive(this);
        }

        /// <summary>Turns it to face <c>radians</c> from +Z towards +X.</summary>
        public void SetHeading(AgentId agent, float radians)
        {
            Interop.Check(Native.throng_agent_set_heading(Handle, agent, radians));
            GC.KeepAlive(this);
        }

        /// <summary>Disabling stops it, drops its destination and takes it out of avoidance.</summary>
        public void SetEnabled(AgentId agent, bool enabled)
        {
            Interop.Check(Native.throng_agent_set_enabled(Handle, agent, enabled ? 1u : 0u));
            GC.KeepAlive(this);
        }

        /// <summary>Searches again for its destination.</summary>
        public void Repath(AgentId agent)
        {
            Interop.Check(Native.throng_agent_repath(Handle, agent));
            GC.KeepAlive(this);
        }

        /// <summary>Starts over the link at its next corner now, from where it stands. Left alone, it starts on reaching it.</summary>
        public void BeginLink(AgentId agent)
        {
            Interop.Check(Native.throng_agent_begin_link(Handle, agent));
            GC.KeepAlive(this);
        }

        /// <summary>Where it has left the mesh and where it lands, in metres, on the link that it is crossing.</summary>
        public void GetLinkEnds(AgentId agent, out Vec3 from, out Vec3 to)
        {
            Vec3 fromOut = default;
            Vec3 toOut = default;
            Interop.Check(Native.throng_agent_get_link_ends(Handle, agent, &fromOut, &toOut));
            GC.KeepAlive(this);
            from = fromOut;
            to = toOut;
        }

        /// <summary>Puts it at the far end of the link that it is on, to go on with its route.</summary>
        public void CompleteLink(AgentId agent)
        {
            Interop.Check(Native.throng_agent_complete_link(Handle, agent));
            GC.KeepAlive(this);
        }

        /// <summary>Puts it back where it entered its link, and drops its destination.</summary>
        public void AbortLink(AgentId agent)
        {
            Interop.Check(Native.throng_agent_abort_link(Handle, agent));
            GC.KeepAlive(this);
        }

        /// <summary>Reads an agent's settings.</summary>
        public AgentSettings GetSettings(AgentId agent)
        {
            AgentSettings settingsOut = default;
            settingsOut.Size = (uint)sizeof(AgentSettings);
            Interop.Check(Native.throng_agent_get_settings(Handle, agent, &settingsOut));
            GC.KeepAlive(this);
            return settingsOut;
        }

        /// <summary>Replaces an agent's settings, and keeps its filter and whether it is a vehicle.</summary>
        public void SetSettings(AgentId agent, in AgentSettings settings)
        {
            AgentSettings settingsCopy = settings;
            settingsCopy.Size = (uint)sizeof(AgentSettings);
            Interop.Check(Native.throng_agent_set_settings(Handle, agent, &settingsCopy));
            GC.KeepAlive(this);
        }

        /// <summary>Has an agent steered less often, which suits those who are far from the camera. It still moves on every step and stays off walls. <c>detail</c> is a <c>THRONG_DETAIL_</c> constant.</summary>
        public void SetDetail(AgentId agent, Detail detail)
        {
            Interop.Check(Native.throng_agent_set_detail(Handle, agent, detail));
            GC.KeepAlive(this);
        }

        /// <summary>Reads what <c>throng_agent_set_detail</c> has set.</summary>
        public Detail GetDetail(AgentId agent)
        {
            Detail detailOut = default;
            Interop.Check(Native.throng_agent_get_detail(Handle, agent, &detailOut));
            GC.KeepAlive(this);
            return detailOut;
        }

        /// <summary>Sets whether an agent moves only along its heading. <c>turning_radius</c> is that of its tightest circle in metres, or 0 to turn on the spot.</summary>
        public void SetVehicle(AgentId agent, bool vehicle, float turningRadius)
        {
            Interop.Check(Native.throng_agent_set_vehicle(Handle, agent, vehicle ? 1u : 0u, turningRadius));
            GC.KeepAlive(this);
        }

        /// <summary>Reads what <c>throng_agent_set_vehicle</c> has set.</summary>
        public void GetVehicle(AgentId agent, out bool vehicle, out float turningRadius)
        {
            uint vehicleOut = default;
            float turningRadiusOut = default;
            Interop.Check(Native.throng_agent_get_vehicle(Handle, agent, &vehicleOut, &turningRadiusOut));
            GC.KeepAlive(this);
            vehicle = vehicleOut != 0;
            turningRadius = turningRadiusOut;
        }

        /// <summary>Replaces an agent's filter. It is put on the mesh that the filter allows, and searches again.</summary>
        public void SetFilter(AgentId agent, Filter? filter = null)
        {
            Filter filterCopy = filter.GetValueOrDefault();
            filterCopy.Size = (uint)sizeof(Filter);
            Interop.Check(Native.throng_agent_set_filter(Handle, agent, filter.HasValue ? &filterCopy : null));
            GC.KeepAlive(this);
        }

        /// <summary>Reads an agent.</summary>
        public AgentState GetState(AgentId agent)
        {
            AgentState stateOut = default;
            stateOut.Size = (uint)sizeof(AgentState);
            Interop.Check(Native.throng_agent_get_state(Handle, agent, &stateOut));
            GC.KeepAlive(this);
            return stateOut;
        }

        /// <summary>Whether the agent that it follows was within its range at the last step or order, in a straight line.</summary>
        public bool GetTargetInRange(AgentId agent)
        {
            uint inRangeOut = default;
            Interop.Check(Native.throng_agent_get_target_in_range(Handle, agent, &inRangeOut));
            GC.KeepAlive(this);
            return inRangeOut != 0;
        }

        /// <summary>Copies out the corners still to come, in metres, the route's end last.</summary>
        public int GetCorners(AgentId agent, Span<Vec3> buffer)
        {
            UIntPtr countOut = default;
            fixed (Vec3* bufferPointer = buffer)
                Interop.Check(Native.throng_agent_get_corners(Handle, agent, bufferPointer, (UIntPtr)buffer.Length, &countOut));
            GC.KeepAlive(this);
            return checked((int)countOut);
        }

        /// <summary>Adds a carver. The steps that follow cut its hole, a few tiles in each.</summary>
        public CarverId AddCarver(in Carver carver)
        {
            Carver carverCopy = carver;
            carverCopy.Size = (uint)sizeof(Carver);
            CarverId idOut = default;
            Interop.Check(Native.throng_carver_add(Handle, &carverCopy, &idOut));
            GC.KeepAlive(this);
            return idOut;
        }

        /// <summary>Adds a carver that is given in a platform's space. It cuts that alone, and moves with it.</summary>
        public CarverId AddCarverOnPlatform(in Carver carver, SurfaceId platform)
        {
            Carver carverCopy = carver;
            carverCopy.Size = (uint)sizeof(Carver);
            CarverId idOut = default;
            Interop.Check(Native.throng_carver_add_on_platform(Handle, &carverCopy, platform, &idOut));
            GC.KeepAlive(this);
            return idOut;
        }

        /// <summary>Whether the carver would cut one of <c>count</c> points off from another that it can reach now, or bury it. Nothing is changed. A null <c>filter</c> stands for the default.</summary>
        public bool WouldCutOff(in Carver carver, ReadOnlySpan<Vec3> points, Filter? filter = null)
        {
            Carver carverCopy = carver;
            carverCopy.Size = (uint)sizeof(Carver);
            Filter filterCopy = filter.GetValueOrDefault();
            filterCopy.Size = (uint)sizeof(Filter);
            uint wouldCutOffOut = default;
            fixed (Vec3* pointsPointer = &MemoryMarshal.GetReference(points))
                Interop.Check(Native.throng_carver_would_cut_off(Handle, &carverCopy, pointsPointer, (UIntPtr)points.Length, filter.HasValue ? &filterCopy : null, &wouldCutOffOut));
            GC.KeepAlive(this);
            return wouldCutOffOut != 0;
        }

        /// <summary>Moves a carver, or changes anything else about it. It stays on its platform.</summary>
        public void Set(CarverId id, in Carver carver)
        {
            Carver carverCopy = carver;
            carverCopy.Size = (uint)sizeof(Carver);
            Interop.Check(Native.throng_carver_set(Handle, id, &carverCopy));
            GC.KeepAlive(this);
        }

        /// <summary>Switches a carver's hole on or off, as when a door shuts or opens. The steps that follow change the mesh.</summary>
        public void SetEnabled(CarverId id, bool enabled)
        {
            Interop.Check(Native.throng_carver_set_enabled(Handle, id, enabled ? 1u : 0u));
            GC.KeepAlive(this);
        }

        /// <summary>Reads a carver's switch.</summary>
        public bool GetEnabled(CarverId id)
        {
            uint enabledOut = default;
            Interop.Check(Native.throng_carver_get_enabled(Handle, id, &enabledOut));
            GC.KeepAlive(this);
            return enabledOut != 0;
        }

        /// <summary>Takes a carver out for good. The steps that follow close its hole.</summary>
        public void Remove(CarverId id)
        {
            Interop.Check(Native.throng_carver_remove(Handle, id));
            GC.KeepAlive(this);
        }

        /// <summary>Does all outstanding carving now, so that queries see it without a step.</summary>
        public void FlushCarving()
        {
            Interop.Check(Native.throng_crowd_flush_carving(Handle));
            GC.KeepAlive(this);
        }

        /// <summary>Makes an empty crowd. Give it a mesh with <c>throng_surface_add</c>.</summary>
        public static Crowd Create()
        {
            Handle crowdOut = default;
            Interop.Check(Native.throng_crowd_create(&crowdOut));
            return new Crowd(crowdOut);
        }

        /// <summary>Makes an empty crowd on an endless plane. Its agents ignore any surface that is added.</summary>
        public static Crowd CreateWithoutMesh()
        {
            Handle crowdOut = default;
            Interop.Check(Native.throng_crowd_create_without_mesh(&crowdOut));
            return new Crowd(crowdOut);
        }

        /// <summary>Changes how it does its work, from the next step on.</summary>
        public void Configure(in CrowdSettings settings)
        {
            CrowdSettings settingsCopy = settings;
            settingsCopy.Size = (uint)sizeof(CrowdSettings);
            Interop.Check(Native.throng_crowd_configure(Handle, &settingsCopy));
            GC.KeepAlive(this);
        }

        /// <summary>Advances every agent by <c>dt</c> seconds, from 0.000001 to 1000.</summary>
        public void Step(float dt)
        {
            Interop.Check(Native.throng_crowd_step(Handle, dt));
            GC.KeepAlive(this);
        }

        /// <summary>The number of steps taken.</summary>
        public ulong GetStepCount()
        {
            ulong countOut = default;
            Interop.Check(Native.throng_crowd_get_step_count(Handle, &countOut));
            GC.KeepAlive(this);
            return countOut;
        }

        /// <summary>Counts the searches that have met a limit of the planner, and gives the last such limit as a <c>THRONG_PLANNER_LIMIT_</c> constant. It looks at every agent.</summary>
        public void GetLimitedSearches(out ulong count, out PlannerLimit lastLimit)
        {
            ulong countOut = default;
            PlannerLimit lastLimitOut = default;
            Interop.Check(Native.throng_crowd_get_limited_searches(Handle, &countOut, &lastLimitOut));
            GC.KeepAlive(this);
            count = countOut;
            lastLimit = lastLimitOut;
        }

        /// <summary>A hash of every agent. Two runs that agree on it after each step have not diverged.</summary>
        public ulong GetStateHash()
        {
            ulong hashOut = default;
            Interop.Check(Native.throng_crowd_get_state_hash(Handle, &hashOut));
            GC.KeepAlive(this);
            return hashOut;
        }

        /// <summary>Copies out every agent's handle. Steps and removals change the order, in the same way on every run.</summary>
        public int GetIds(Span<AgentId> buffer)
        {
            UIntPtr countOut = default;
            fixed (AgentId* bufferPointer = buffer)
                Interop.Check(Native.throng_crowd_get_ids(Handle, bufferPointer, (UIntPtr)buffer.Length, &countOut));
            GC.KeepAlive(this);
            return checked((int)countOut);
        }

        /// <summary>Copies out every position, in metres, in the order of <c>throng_crowd_get_ids</c>.</summary>
        public int GetPositions(Span<Vec3> buffer)
        {
            UIntPtr countOut = default;
            fixed (Vec3* bufferPointer = buffer)
                Interop.Check(Native.throng_crowd_get_positions(Handle, bufferPointer, (UIntPtr)buffer.Length, &countOut));
            GC.KeepAlive(this);
            return checked((int)countOut);
        }

        /// <summary>Copies out every velocity, in metres per second, in the order of <c>throng_crowd_get_ids</c>.</summary>
        public int GetVelocities(Span<Vec3> buffer)
        {
            UIntPtr countOut = default;
            fixed (Vec3* bufferPointer = buffer)
                Interop.Check(Native.throng_crowd_get_velocities(Handle, bufferPointer, (UIntPtr)buffer.Length, &countOut));
            GC.KeepAlive(this);
            return checked((int)countOut);
        }

        /// <summary>Copies out every heading, in radians from +Z towards +X, in the order of <c>throng_crowd_get_ids</c>.</summary>
        public int GetHeadings(Span<float> buffer)
        {
            UIntPtr countOut = default;
            fixed (float* bufferPointer = buffer)
                Interop.Check(Native.throng_crowd_get_headings(Handle, bufferPointer, (UIntPtr)buffer.Length, &countOut));
            GC.KeepAlive(this);
            return checked((int)countOut);
        }

        /// <summary>How many events the last step, and the calls before it, gave.</summary>
        public int GetEventCount()
        {
            UIntPtr countOut = default;
            Interop.Check(Native.throng_crowd_get_event_count(Handle, &countOut));
            GC.KeepAlive(this);
            return checked((int)countOut);
        }

        /// <summary>Reads one of them. They are sorted by agent and then by time.</summary>
        public AgentEvent GetEvent(int index)
        {
            AgentEvent eventOut = default;
            eventOut.Size = (uint)sizeof(AgentEvent);
            Interop.Check(Native.throng_crowd_get_event(Handle, (UIntPtr)(uint)index, &eventOut));
            GC.KeepAlive(this);
            return eventOut;
        }

        /// <summary>Makes a group of <c>members</c>, who leave any other. It lasts until it is removed. Null settings stand for the defaults.</summary>
        public GroupId AddGroup(ReadOnlySpan<AgentId> members, GroupSettings? settings, ReadOnlySpan<Offset> offsets)
        {
            GroupSettings settingsCopy = settings.GetValueOrDefault();
            settingsCopy.Size = (uint)sizeof(GroupSettings);
            GroupId groupOut = default;
            fixed (AgentId* membersPointer = &MemoryMarshal.GetReference(members))
            fixed (Offset* offsetsPointer = &MemoryMarshal.GetReference(offsets))
                Interop.Check(Native.throng_group_add(Handle, membersPointer, (UIntPtr)members.Length, settings.HasValue ? &settingsCopy : null, offsetsPointer, (UIntPtr)offsets.Length, &groupOut));
            GC.KeepAlive(this);
            return groupOut;
        }

        /// <summary>Breaks a group up. Its members stay in the crowd, and those who were carrying out its orders brake to rest.</summary>
        public void Remove(GroupId group)
        {
            Interop.Check(Native.throng_group_remove(Handle, group));
            GC.KeepAlive(this);
        }

        /// <summary>Changes how it moves. On the way it takes the new shape at once; at rest, with its next move.</summary>
        public void SetSettings(GroupId group, in GroupSettings settings, ReadOnlySpan<Offset> offsets)
        {
            GroupSettings settingsCopy = settings;
            settingsCopy.Size = (uint)sizeof(GroupSettings);
            fixed (Offset* offsetsPointer = &MemoryMarshal.GetReference(offsets))
                Interop.Check(Native.throng_group_set_settings(Handle, group, &settingsCopy, offsetsPointer, (UIntPtr)offsets.Length));
            GC.KeepAlive(this);
        }

        /// <summary>Gives a group an order with <c>count</c> points. A null order is a plain move. A member that is given a destination or an order of its own afterwards goes its own way until the group's orders are next replaced.</summary>
        public void GiveOrder(GroupId group, Order? order, ReadOnlySpan<Vec3> points)
        {
            Order orderCopy = order.GetValueOrDefault();
            orderCopy.Size = (uint)sizeof(Order);
            fixed (Vec3* pointsPointer = &MemoryMarshal.GetReference(points))
                Interop.Check(Native.throng_group_give_order(Handle, group, order.HasValue ? &orderCopy : null, pointsPointer, (UIntPtr)points.Length));
            GC.KeepAlive(this);
        }

        /// <summary>Drops its orders. Those who were carrying them out brake to rest.</summary>
        public void Stop(GroupId group)
        {
            Interop.Check(Native.throng_group_stop(Handle, group));
            GC.KeepAlive(this);
        }

        /// <summary>Takes an agent in, out of any other group. If this one has orders, the agent drops its own and joins in.</summary>
        public void AddMember(GroupId group, AgentId agent)
        {
            Interop.Check(Native.throng_group_add_member(Handle, group, agent));
            GC.KeepAlive(this);
        }

        /// <summary>Lets an agent go. If it was carrying out the group's orders, it brakes to rest.</summary>
        public void RemoveMember(GroupId group, AgentId agent)
        {
            Interop.Check(Native.throng_group_remove_member(Handle, group, agent));
            GC.KeepAlive(this);
        }

        /// <summary>Reads a group.</summary>
        public GroupState GetState(GroupId group)
        {
            GroupState stateOut = default;
            stateOut.Size = (uint)sizeof(GroupState);
            Interop.Check(Native.throng_group_get_state(Handle, group, &stateOut));
            GC.KeepAlive(this);
            return stateOut;
        }

        /// <summary>Copies out its members.</summary>
        public int GetMembers(GroupId group, Span<AgentId> buffer)
        {
            UIntPtr countOut = default;
            fixed (AgentId* bufferPointer = buffer)
                Interop.Check(Native.throng_group_get_members(Handle, group, bufferPointer, (UIntPtr)buffer.Length, &countOut));
            GC.KeepAlive(this);
            return checked((int)countOut);
        }

        /// <summary>Copies out the corners of the route that it marches along, in metres.</summary>
        public int GetCorners(GroupId group, Span<Vec3> buffer)
        {
            UIntPtr countOut = default;
            fixed (Vec3* bufferPointer = buffer)
                Interop.Check(Native.throng_group_get_corners(Handle, group, bufferPointer, (UIntPtr)buffer.Length, &countOut));
            GC.KeepAlive(this);
            return checked((int)countOut);
        }

        /// <summary>Copies out the points that its orders have yet to take it to, in metres.</summary>
        public int GetWaypoints(GroupId group, Span<Vec3> buffer)
        {
            UIntPtr countOut = default;
            fixed (Vec3* bufferPointer = buffer)
                Interop.Check(Native.throng_group_get_waypoints(Handle, group, bufferPointer, (UIntPtr)buffer.Length, &countOut));
            GC.KeepAlive(this);
            return checked((int)countOut);
        }

        /// <summary>Copies out the handle of every group.</summary>
        public int GetGroups(Span<GroupId> buffer)
        {
            UIntPtr countOut = default;
            fixed (GroupId* bufferPointer = buffer)
                Interop.Check(Native.throng_crowd_get_groups(Handle, bufferPointer, (UIntPtr)buffer.Length, &countOut));
            GC.KeepAlive(this);
            return checked((int)countOut);
        }

        /// <summary>How many events the last step gave for groups.</summary>
        public int GetGroupEventCount()
        {
            UIntPtr countOut = default;
            Interop.Check(Native.throng_crowd_get_group_event_count(Handle, &countOut));
            GC.KeepAlive(this);
            return checked((int)countOut);
        }

        /// <summary>Reads one of them.</summary>
        public GroupEvent GetGroupEvent(int index)
        {
            GroupEvent eventOut = default;
            eventOut.Size = (uint)sizeof(GroupEvent);
            Interop.Check(Native.throng_crowd_get_group_event(Handle, (UIntPtr)(uint)index, &eventOut));
            GC.KeepAlive(this);
            return eventOut;
        }

        /// <summary>Starts or stops recording what <c>throng_agent_get_hand_off</c> reads. It changes no result.</summary>
        public void SetWatched(AgentId agent, bool watched)
        {
            Interop.Check(Native.throng_agent_set_watched(Handle, agent, watched ? 1u : 0u));
            GC.KeepAlive(this);
        }

        /// <summary>Tells why a watched agent moves as it does, or stands still.</summary>
        public HandOff GetHandOff(AgentId agent)
        {
            HandOff handOffOut = default;
            handOffOut.Size = (uint)sizeof(HandOff);
            Interop.Check(Native.throng_agent_get_hand_off(Handle, agent, &handOffOut));
            GC.KeepAlive(this);
            return handOffOut;
        }

        /// <summary>Adds a link.</summary>
        public LinkId AddLink(in Link link)
        {
            Link linkCopy = link;
            linkCopy.Size = (uint)sizeof(Link);
            LinkId idOut = default;
            Interop.Check(Native.throng_link_add(Handle, &linkCopy, &idOut));
            GC.KeepAlive(this);
            return idOut;
        }

        /// <summary>Adds a link whose start, end or both lie on platforms, and are given in their spaces. A handle of 0 is for an end in world space.</summary>
        public LinkId AddLinkOnPlatforms(in Link link, SurfaceId fromPlatform, SurfaceId toPlatform)
        {
            Link linkCopy = link;
            linkCopy.Size = (uint)sizeof(Link);
            LinkId idOut = default;
            Interop.Check(Native.throng_link_add_on_platforms(Handle, &linkCopy, fromPlatform, toPlatform, &idOut));
            GC.KeepAlive(this);
            return idOut;
        }

        /// <summary>Moves a link, switches it, or changes anything else about it. Its ends stay on their platforms.</summary>
        public void Set(LinkId id, in Link link)
        {
            Link linkCopy = link;
            linkCopy.Size = (uint)sizeof(Link);
            Interop.Check(Native.throng_link_set(Handle, id, &linkCopy));
            GC.KeepAlive(this);
        }

        /// <summary>Takes a link out for good.</summary>
        public void Remove(LinkId id)
        {
            Interop.Check(Native.throng_link_remove(Handle, id));
            GC.KeepAlive(this);
        }

        /// <summary>Copies out the agents round <c>point</c> that <c>query</c> asks for.</summary>
        public int FindAgents(Vec3 point, in AgentQuery query, Span<AgentId> buffer)
        {
            AgentQuery queryCopy = query;
            queryCopy.Size = (uint)sizeof(AgentQuery);
            UIntPtr countOut = default;
            fixed (AgentId* bufferPointer = buffer)
                Interop.Check(Native.throng_crowd_find_agents(Handle, point, &queryCopy, bufferPointer, (UIntPtr)buffer.Length, &countOut));
            GC.KeepAlive(this);
            return checked((int)countOut);
        }

        /// <summary>Adds a disc or a sphere.</summary>
        public ObstacleId AddObstacle(in Obstacle obstacle)
        {
            Obstacle obstacleCopy = obstacle;
            obstacleCopy.Size = (uint)sizeof(Obstacle);
            ObstacleId idOut = default;
            Interop.Check(Native.throng_obstacle_add(Handle, &obstacleCopy, &idOut));
            GC.KeepAlive(this);
            return idOut;
        }

        /// <summary>Adds a static outline that rises <c>height</c> metres. Walkers stay outside it, or with <c>keep_in</c> inside.</summary>
        public ObstacleId AddObstacleOutline(ReadOnlySpan<Vec3> points, float height, bool keepIn, uint avoidanceLayers)
        {
            ObstacleId idOut = default;
            fixed (Vec3* pointsPointer = &MemoryMarshal.GetReference(points))
                Interop.Check(Native.throng_obstacle_add_outline(Handle, pointsPointer, (UIntPtr)points.Length, height, keepIn ? 1u : 0u, avoidanceLayers, &idOut));
            GC.KeepAlive(this);
            return idOut;
        }

        /// <summary>Moves an obstacle, or changes anything else about it.</summary>
        public void Set(ObstacleId id, in Obstacle obstacle)
        {
            Obstacle obstacleCopy = obstacle;
            obstacleCopy.Size = (uint)sizeof(Obstacle);
            Interop.Check(Native.throng_obstacle_set(Handle, id, &obstacleCopy));
            GC.KeepAlive(this);
        }

        /// <summary>Takes an obstacle out for good.</summary>
        public void Remove(ObstacleId id)
        {
            Interop.Check(Native.throng_obstacle_remove(Handle, id));
            GC.KeepAlive(this);
        }

        /// <summary>Gives an agent an order with <c>count</c> points. A null order is a plain move. Any call that gives or drops a destination ends its orders.</summary>
        public void GiveOrder(AgentId agent, Order? order, ReadOnlySpan<Vec3> points)
        {
            Order orderCopy = order.GetValueOrDefault();
            orderCopy.Size = (uint)sizeof(Order);
            fixed (Vec3* pointsPointer = &MemoryMarshal.GetReference(points))
                Interop.Check(Native.throng_agent_give_order(Handle, agent, order.HasValue ? &orderCopy : null, pointsPointer, (UIntPtr)points.Length));
            GC.KeepAlive(this);
        }

        /// <summary>Copies out the points that its own orders have yet to take it to, in metres.</summary>
        public int GetWaypoints(AgentId agent, Span<Vec3> buffer)
        {
            UIntPtr countOut = default;
            fixed (Vec3* bufferPointer = buffer)
                Interop.Check(Native.throng_agent_get_waypoints(Handle, agent, bufferPointer, (UIntPtr)buffer.Length, &countOut));
            GC.KeepAlive(this);
            return checked((int)countOut);
        }

        /// <summary>Has it turn towards what a <c>THRONG_FACING_</c> constant says, until this is changed. <c>vector</c> is the point or the direction, and <c>other</c> the agent, where the constant needs one.</summary>
        public void SetFacing(AgentId agent, Facing facing, Vec3 vector, AgentId other)
        {
            Interop.Check(Native.throng_agent_set_facing(Handle, agent, facing, vector, other));
            GC.KeepAlive(this);
        }

        /// <summary>Finds a path and keeps it, for <c>throng_agent_set_path</c>. Searches on several threads run side by side.</summary>
        public NavPath FindPath(Vec3 from, Vec3 to, Filter? filter = null)
        {
            Filter filterCopy = filter.GetValueOrDefault();
            filterCopy.Size = (uint)sizeof(Filter);
            Handle pathOut = default;
            Interop.Check(Native.throng_crowd_find_path(Handle, from, to, filter.HasValue ? &filterCopy : null, &pathOut));
            GC.KeepAlive(this);
            return new NavPath(pathOut);
        }

        /// <summary>Has it follow a path, which traffic leaves as it is. If it is not at the start, it finds its own way there.</summary>
        public void SetPath(AgentId agent, NavPath path)
        {
            Interop.Check(Native.throng_agent_set_path(Handle, agent, (path ?? throw new ArgumentNullException(nameof(path))).Handle));
            GC.KeepAlive(this);
            GC.KeepAlive(path);
        }

        /// <summary>Finds a path and copies out its corners, both ends included. <c>status</c> gets a <c>THRONG_PATH_</c> constant.</summary>
        public int QueryPath(Vec3 from, Vec3 to, Filter? filter, Span<Vec3> buffer, out PathStatus status)
        {
            Filter filterCopy = filter.GetValueOrDefault();
            filterCopy.Size = (uint)sizeof(Filter);
            UIntPtr countOut = default;
            PathStatus statusOut = default;
            fixed (Vec3* bufferPointer = buffer)
                Interop.Check(Native.throng_query_path(Handle, from, to, filter.HasValue ? &filterCopy : null, bufferPointer, (UIntPtr)buffer.Length, &countOut, &statusOut));
            GC.KeepAlive(this);
            status = statusOut;
            return checked((int)countOut);
        }

        /// <summary>As <c>throng_query_path</c>, by the planner that a <c>THRONG_PLANNER_</c> constant names. <c>limit</c> gets a <c>THRONG_PLANNER_LIMIT_</c> constant.</summary>
        public int QueryPathWith(Planner planner, Vec3 from, Vec3 to, Filter? filter, Span<Vec3> buffer, out PathStatus status, out PlannerLimit limit)
        {
            Filter filterCopy = filter.GetValueOrDefault();
            filterCopy.Size = (uint)sizeof(Filter);
            UIntPtr countOut = default;
            PathStatus statusOut = default;
            PlannerLimit limitOut = default;
            fixed (Vec3* bufferPointer = buffer)
                Interop.Check(Native.throng_query_path_with(Handle, planner, from, to, filter.HasValue ? &filterCopy : null, bufferPointer, (UIntPtr)buffer.Length, &countOut, &statusOut, &limitOut));
            GC.KeepAlive(this);
            status = statusOut;
            limit = limitOut;
            return checked((int)countOut);
        }

        /// <summary>Finds the nearest point of the mesh within <c>max_distance</c> metres, or fails with <c>THRONG_RESULT_OFF_MESH</c>.</summary>
        public Hit QuerySample(Vec3 point, float maxDistance, Filter? filter = null)
        {
            Filter filterCopy = filter.GetValueOrDefault();
            filterCopy.Size = (uint)sizeof(Filter);
            Hit hitOut = default;
            hitOut.Size = (uint)sizeof(Hit);
            Interop.Check(Native.throng_query_sample(Handle, point, maxDistance, filter.HasValue ? &filterCopy : null, &hitOut));
            GC.KeepAlive(this);
            return hitOut;
        }

        /// <summary>Finds the first point at which a ray in three dimensions, such as a click from a camera, meets the mesh within <c>max_distance</c> metres, which may be infinite. A miss fails with <c>THRONG_RESULT_OFF_MESH</c>.</summary>
        public Hit QueryPick(Vec3 origin, Vec3 direction, float maxDistance, Filter? filter = null)
        {
            Filter filterCopy = filter.GetValueOrDefault();
            filterCopy.Size = (uint)sizeof(Filter);
            Hit hitOut = default;
            hitOut.Size = (uint)sizeof(Hit);
            Interop.Check(Native.throng_query_pick(Handle, origin, direction, maxDistance, filter.HasValue ? &filterCopy : null, &hitOut));
            GC.KeepAlive(this);
            return hitOut;
        }

        /// <summary>Finds where a straight walk along the ground ends. For a ray from a camera, use <c>throng_query_pick</c>.</summary>
        public Hit QueryRaycast(Vec3 from, Vec3 to, Filter? filter = null)
        {
            Filter filterCopy = filter.GetValueOrDefault();
            filterCopy.Size = (uint)sizeof(Filter);
            Hit hitOut = default;
            hitOut.Size = (uint)sizeof(Hit);
            Interop.Check(Native.throng_query_raycast(Handle, from, to, filter.HasValue ? &filterCopy : null, &hitOut));
            GC.KeepAlive(this);
            return hitOut;
        }

        /// <summary>Finds the nearest wall of the floor that <c>point</c> is on.</summary>
        public Hit QueryNearestEdge(Vec3 point, Filter? filter = null)
        {
            Filter filterCopy = filter.GetValueOrDefault();
            filterCopy.Size = (uint)sizeof(Filter);
            Hit hitOut = default;
            hitOut.Size = (uint)sizeof(Hit);
            Interop.Check(Native.throng_query_nearest_edge(Handle, point, filter.HasValue ? &filterCopy : null, &hitOut));
            GC.KeepAlive(this);
            return hitOut;
        }

        /// <summary>Picks a point of the mesh, evenly by area. The same seed gives the same point.</summary>
        public Vec3 QueryRandomPoint(ulong seed, Filter? filter = null)
        {
            Filter filterCopy = filter.GetValueOrDefault();
            filterCopy.Size = (uint)sizeof(Filter);
            Vec3 pointOut = default;
            Interop.Check(Native.throng_query_random_point(Handle, seed, filter.HasValue ? &filterCopy : null, &pointOut));
            GC.KeepAlive(this);
            return pointOut;
        }

        /// <summary>Copies out the whole mesh for drawing: three vertices for each triangle, in metres.</summary>
        public int QueryTriangles(Span<Vec3> buffer)
        {
            UIntPtr countOut = default;
            fixed (Vec3* bufferPointer = buffer)
                Interop.Check(Native.throng_query_triangles(Handle, bufferPointer, (UIntPtr)buffer.Length, &countOut));
            GC.KeepAlive(this);
            return checked((int)countOut);
        }

        /// <summary>Copies out the agents whose positions are within <c>distance</c> metres of <c>point</c>, in the order of <c>throng_crowd_get_ids</c>.</summary>
        public int GetAgentsNear(Vec3 point, float distance, Span<AgentId> buffer)
        {
            UIntPtr countOut = default;
            fixed (AgentId* bufferPointer = buffer)
                Interop.Check(Native.throng_crowd_get_agents_near(Handle, point, distance, bufferPointer, (UIntPtr)buffer.Length, &countOut));
            GC.KeepAlive(this);
            return checked((int)countOut);
        }

        /// <summary>Copies out the agents whose positions are in the box from <c>min</c> to <c>max</c>, in metres, in the order of <c>throng_crowd_get_ids</c>.</summary>
        public int GetAgentsIn(Vec3 min, Vec3 max, Span<AgentId> buffer)
        {
            UIntPtr countOut = default;
            fixed (AgentId* bufferPointer = buffer)
                Interop.Check(Native.throng_crowd_get_agents_in(Handle, min, max, bufferPointer, (UIntPtr)buffer.Length, &countOut));
            GC.KeepAlive(this);
            return checked((int)countOut);
        }

        /// <summary>Finds the first agent that a ray, such as a click from a camera, meets within <c>max_distance</c> metres, and the metres to it. Walls do not stop the ray. If it meets nobody, the handle is 0 and the distance -1.</summary>
        public void Pick(Vec3 origin, Vec3 direction, float maxDistance, out AgentId agent, out float distance)
        {
            AgentId agentOut = default;
            float distanceOut = default;
            Interop.Check(Native.throng_crowd_pick(Handle, origin, direction, maxDistance, &agentOut, &distanceOut));
            GC.KeepAlive(this);
            agent = agentOut;
            distance = distanceOut;
        }

        /// <summary>As <c>throng_crowd_pick</c>, but copies out every agent that the ray meets, nearest first.</summary>
        public int GetAgentsAlong(Vec3 origin, Vec3 direction, float maxDistance, Span<AgentId> buffer)
        {
            UIntPtr countOut = default;
            fixed (AgentId* bufferPointer = buffer)
                Interop.Check(Native.throng_crowd_get_agents_along(Handle, origin, direction, maxDistance, bufferPointer, (UIntPtr)buffer.Length, &countOut));
            GC.KeepAlive(this);
            return checked((int)countOut);
        }

        /// <summary>Measures the traffic on the level disc of <c>radius</c> metres, at least 0.001, round <c>point</c>. An agent counts if its feet are less than its own height above or below <c>point</c>, unless it flies, is disabled or has avoidance off.</summary>
        public Traffic GetTrafficAt(Vec3 point, float radius)
        {
            Traffic trafficOut = default;
            trafficOut.Size = (uint)sizeof(Traffic);
            Interop.Check(Native.throng_crowd_get_traffic_at(Handle, point, radius, &trafficOut));
            GC.KeepAlive(this);
            return trafficOut;
        }

        /// <summary>Copies a crowd's agents, routes, obstacles, links and carving, but not its baked data or settings.</summary>
        public Snapshot CreateSnapshot()
        {
            Handle snapshotOut = default;
            Interop.Check(Native.throng_snapshot_create(Handle, &snapshotOut));
            GC.KeepAlive(this);
            return new Snapshot(snapshotOut);
        }

        /// <summary>Takes a new snapshot in the memory of an old one, which is faster.</summary>
        public void Update(Snapshot snapshot)
        {
            Interop.Check(Native.throng_snapshot_update(Handle, (snapshot ?? throw new ArgumentNullException(nameof(snapshot))).Handle));
            GC.KeepAlive(this);
            GC.KeepAlive(snapshot);
        }

        /// <summary>Goes back to a snapshot. Handles that were valid then are valid again; those made since may come to name something else. The crowd must hold the same level, and goes on bit for bit if it holds the same bake.</summary>
        public void Restore(Snapshot snapshot)
        {
            Interop.Check(Native.throng_snapshot_restore(Handle, (snapshot ?? throw new ArgumentNullException(nameof(snapshot))).Handle));
            GC.KeepAlive(this);
            GC.KeepAlive(snapshot);
        }

        /// <summary>As <c>throng_snapshot_restore</c>, also if the level has been edited since. It copies out the agents that did not fit, at most two entries for each; a null buffer of capacity 0 restores and only counts them. A wholly different level is refused, and so is a buffer that is too short.</summary>
        public int RestoreOntoEditedLevel(Snapshot snapshot, Span<Misfit> buffer)
        {
            UIntPtr countOut = default;
            fixed (Misfit* bufferPointer = buffer)
                Interop.Check(Native.throng_snapshot_restore_onto_edited_level(Handle, (snapshot ?? throw new ArgumentNullException(nameof(snapshot))).Handle, bufferPointer, (UIntPtr)buffer.Length, &countOut));
            GC.KeepAlive(this);
            GC.KeepAlive(snapshot);
            return checked((int)countOut);
        }

        /// <summary>Sets <c>is_same</c> to whether the crowd holds the very baked data that the snapshot's did.</summary>
        public bool HasSameBake(Snapshot snapshot)
        {
            uint isSameOut = default;
            Interop.Check(Native.throng_snapshot_has_same_bake(Handle, (snapshot ?? throw new ArgumentNullException(nameof(snapshot))).Handle, &isSameOut));
            GC.KeepAlive(this);
            GC.KeepAlive(snapshot);
            return isSameOut != 0;
        }

        /// <summary>Reads the counts. It looks at every agent.</summary>
        public Stats GetStats()
        {
            Stats statsOut = default;
            statsOut.Size = (uint)sizeof(Stats);
            Interop.Check(Native.throng_crowd_get_stats(Handle, &statsOut));
            GC.KeepAlive(this);
            return statsOut;
        }

        /// <summary>Sends it to whichever of <c>count</c> points it gets to soonest. It sets off on the quickest walk, and changes over when queues or a closed way make another point quicker. Any call that gives or drops a destination ends that.</summary>
        public void SetQuickestDestination(AgentId agent, ReadOnlySpan<Vec3> points)
        {
            fixed (Vec3* pointsPointer = &MemoryMarshal.GetReference(points))
                Interop.Check(Native.throng_agent_set_quickest_destination(Handle, agent, pointsPointer, (UIntPtr)points.Length));
            GC.KeepAlive(this);
        }

        /// <summary>Copies out the points that it chooses among. There are none once it has arrived or been sent elsewhere.</summary>
        public int GetDestinationChoices(AgentId agent, Span<Vec3> buffer)
        {
            UIntPtr countOut = default;
            fixed (Vec3* bufferPointer = buffer)
                Interop.Check(Native.throng_agent_get_destination_choices(Handle, agent, bufferPointer, (UIntPtr)buffer.Length, &countOut));
            GC.KeepAlive(this);
            return checked((int)countOut);
        }

        /// <summary>Gives agents in <c>area</c> these shares of their top speed, each from 0.01 to 10: <c>up</c> while they climb, <c>down</c> while they descend, and the mean on level ground.</summary>
        public void SetAreaSpeed(uint area, float up, float down)
        {
            Interop.Check(Native.throng_crowd_set_area_speed(Handle, area, up, down));
            GC.KeepAlive(this);
        }

        /// <summary>Reads those shares, which are 1 unless they were set.</summary>
        public void GetAreaSpeed(uint area, out float up, out float down)
        {
            float upOut = default;
            float downOut = default;
            Interop.Check(Native.throng_crowd_get_area_speed(Handle, area, &upOut, &downOut));
            GC.KeepAlive(this);
            up = upOut;
            down = downOut;
        }

        /// <summary>Adds baked data, where they were baked. Filters that share a bit with <c>route_layers</c> use them; pass 1.</summary>
        public SurfaceId AddSurface(MeshData data, uint routeLayers)
        {
            SurfaceId surfaceOut = default;
            Interop.Check(Native.throng_surface_add(Handle, (data ?? throw new ArgumentNullException(nameof(data))).Handle, routeLayers, &surfaceOut));
            GC.KeepAlive(this);
            GC.KeepAlive(data);
            return surfaceOut;
        }

        /// <summary>Gives a surface other baked data, as after <c>throng_level_rebake</c>. It keeps its pose, and only the tiles that differ are replaced.</summary>
        public void SetData(SurfaceId surface, MeshData data)
        {
            Interop.Check(Native.throng_surface_set_data(Handle, surface, (data ?? throw new ArgumentNullException(nameof(data))).Handle));
            GC.KeepAlive(this);
            GC.KeepAlive(data);
        }

        /// <summary>Moves and turns a surface. The position is in metres. Unless it is a platform, its agents are not carried along: they take the nearest ground.</summary>
        public void SetPose(SurfaceId surface, Vec3 position, Quat rotation)
        {
            Interop.Check(Native.throng_surface_set_pose(Handle, surface, position, rotation));
            GC.KeepAlive(this);
        }

        /// <summary>Makes a surface a platform, which carries those on it when it moves, or an ordinary one again. Only the links and carvers that were added on a platform apply to it.</summary>
        public void SetPlatform(SurfaceId surface, bool isPlatform)
        {
            Interop.Check(Native.throng_surface_set_platform(Handle, surface, isPlatform ? 1u : 0u));
            GC.KeepAlive(this);
        }

        /// <summary>Makes a surface walkable across the edges that it shares with other joined ones, or an ordinary one again. <c>margin</c> is the widest crack that is closed, from 0 to 10 metres; pass 0.05. A platform or a tilted surface cannot be joined.</summary>
        public void SetJoin(SurfaceId surface, bool join, float margin)
        {
            Interop.Check(Native.throng_surface_set_join(Handle, surface, join ? 1u : 0u, margin));
            GC.KeepAlive(this);
        }

        /// <summary>Shows a surface to agents and queries, or hides it.</summary>
        public void SetEnabled(SurfaceId surface, bool enabled)
        {
            Interop.Check(Native.throng_surface_set_enabled(Handle, surface, enabled ? 1u : 0u));
            GC.KeepAlive(this);
        }

        /// <summary>Takes a surface out for good.</summary>
        public void Remove(SurfaceId surface)
        {
            Interop.Check(Native.throng_surface_remove(Handle, surface));
            GC.KeepAlive(this);
        }

        /// <summary>Sets what a metre of an area costs on every surface, from 1 to a million.</summary>
        public void SetAreaCost(uint area, float cost)
        {
            Interop.Check(Native.throng_crowd_set_area_cost(Handle, area, cost));
            GC.KeepAlive(this);
        }

        /// <summary>The cell that a point lies in, whether or not there is a tile.</summary>
        public TileCell GetTileCell(SurfaceId surface, Vec3 point)
        {
            TileCell cellOut = default;
            Interop.Check(Native.throng_surface_get_tile_cell(Handle, surface, point, &cellOut));
            GC.KeepAlive(this);
            return cellOut;
        }

        /// <summary>Unloads a tile, which frees all but its baked data, or loads it again. Agents on it wait until it is back.</summary>
        public void SetTileLoaded(SurfaceId surface, TileCell cell, bool loaded)
        {
            Interop.Check(Native.throng_surface_set_tile_loaded(Handle, surface, cell, loaded ? 1u : 0u));
            GC.KeepAlive(this);
        }

        /// <summary>Sets how many tiles a step carves at the most.</summary>
        public void SetRebuildBudget(uint tiles)
        {
            Interop.Check(Native.throng_crowd_set_rebuild_budget(Handle, tiles));
            GC.KeepAlive(this);
        }
    }

    /// <summary>Geometry to bake.</summary>
    public sealed unsafe partial class Level : NativeObject
    {
        private protected override void Destroy() => Native.throng_level_destroy(Handle);

        internal Level(Handle handle) : base(handle) { }

        /// <summary>Bakes a level on all cores. Null settings stand for the defaults.</summary>
        public MeshData Bake(BakeSettings? settings = null)
        {
            BakeSettings settingsCopy = settings.GetValueOrDefault();
            settingsCopy.Size = (uint)sizeof(BakeSettings);
            Handle dataOut = default;
            Interop.Check(Native.throng_level_bake(Handle, settings.HasValue ? &settingsCopy : null, &dataOut));
            GC.KeepAlive(this);
            return new MeshData(dataOut);
        }

        /// <summary>As <c>throng_level_bake</c>, but takes each tile whose geometry is the same from an earlier bake with the same settings. Null settings stand for the defaults.</summary>
        public MeshData Rebake(MeshData previous, BakeSettings? settings = null)
        {
            BakeSettings settingsCopy = settings.GetValueOrDefault();
            settingsCopy.Size = (uint)sizeof(BakeSettings);
            Handle dataOut = default;
            Interop.Check(Native.throng_level_rebake(Handle, (previous ?? throw new ArgumentNullException(nameof(previous))).Handle, settings.HasValue ? &settingsCopy : null, &dataOut));
            GC.KeepAlive(this);
            GC.KeepAlive(previous);
            return new MeshData(dataOut);
        }

        /// <summary>Reads an <c>.obj</c>, <c>.gltf</c>, <c>.glb</c>, <c>.map</c> or <c>.wkt</c> file into a new level. The path is UTF-8.</summary>
        public static Level Load(string path)
        {
            Handle levelOut = default;
            fixed (byte* pathPointer = Interop.Utf8(path, nameof(path)))
                Interop.Check(Native.throng_level_load(pathPointer, &levelOut));
            return new Level(levelOut);
        }

        /// <summary>Makes a level of a walkable polygon in well-known text, whose (x, y) is our (x, z).</summary>
        public static Level FromWkt(string wkt)
        {
            Handle levelOut = default;
            fixed (byte* wktPointer = Interop.Utf8(wkt, nameof(wkt)))
                Interop.Check(Native.throng_level_from_wkt(wktPointer, &levelOut));
            return new Level(levelOut);
        }

        /// <summary>Mends what a level holds so far, if its file had other conventions: multiplies it by <c>scale</c>, with <c>z_up</c> turns its Z to Y, and with <c>flip</c> reverses its winding.</summary>
        public void Convert(float scale, bool zUp, bool flip)
        {
            Interop.Check(Native.throng_level_convert(Handle, scale, zUp ? 1u : 0u, flip ? 1u : 0u));
            GC.KeepAlive(this);
        }

        /// <summary>Makes an empty level. What is added to it is checked when it is baked.</summary>
        public static Level Create()
        {
            Handle levelOut = default;
            Interop.Check(Native.throng_level_create(&levelOut));
            return new Level(levelOut);
        }

        /// <summary>Adds a solid box from its lowest and highest corners, in metres.</summary>
        public void AddBox(Vec3 min, Vec3 max, uint area)
        {
            Interop.Check(Native.throng_level_add_box(Handle, min, max, area));
            GC.KeepAlive(this);
        }

        /// <summary>Adds triangles in world space, three indices each. For a floor, <c>(b - a) x (c - a)</c> points up.</summary>
        public void AddTriangles(ReadOnlySpan<Vec3> vertices, ReadOnlySpan<uint> indices, uint area)
        {
            fixed (Vec3* verticesPointer = &MemoryMarshal.GetReference(vertices))
            fixed (uint* indicesPointer = &MemoryMarshal.GetReference(indices))
                Interop.Check(Native.throng_level_add_triangles(Handle, verticesPointer, (UIntPtr)vertices.Length, indicesPointer, (UIntPtr)indices.Length, area));
            GC.KeepAlive(this);
        }

        /// <summary>Adds terrain: rows of <c>columns</c> heights above <c>origin</c>. Columns lie <c>spacing_x</c> metres apart along x, and rows <c>spacing_z</c> along z.</summary>
        public void AddHeightField(ReadOnlySpan<float> heights, uint columns, Vec3 origin, float spacingX, float spacingZ, uint area)
        {
            fixed (float* heightsPointer = &MemoryMarshal.GetReference(heights))
                Interop.Check(Native.throng_level_add_height_field(Handle, heightsPointer, (UIntPtr)heights.Length, columns, origin, spacingX, spacingZ, area));
            GC.KeepAlive(this);
        }

        /// <summary>Gives the ground inside a box this area. The corners are in metres.</summary>
        public void MarkArea(Vec3 min, Vec3 max, uint area)
        {
            Interop.Check(Native.throng_level_mark_area(Handle, min, max, area));
            GC.KeepAlive(this);
        }
    }

    /// <summary>A baked mesh, which any number of crowds can use as a surface.</summary>
    public sealed unsafe partial class MeshData : NativeObject
    {
        private protected override void Destroy() => Native.throng_mesh_data_destroy(Handle);

        internal MeshData(Handle handle) : base(handle) { }

        /// <summary>Takes a finished mesh, such as an engine's own, as it is: three indices for each triangle, in either winding. <c>areas</c> has one for each triangle, or none. The settings tell what it was baked for, and null stands for the defaults.</summary>
        public static MeshData FromTriangles(ReadOnlySpan<Vec3> vertices, ReadOnlySpan<uint> indices, ReadOnlySpan<byte> areas, BakeSettings? settings = null)
        {
            BakeSettings settingsCopy = settings.GetValueOrDefault();
            settingsCopy.Size = (uint)sizeof(BakeSettings);
            Handle dataOut = default;
            fixed (Vec3* verticesPointer = &MemoryMarshal.GetReference(vertices))
            fixed (uint* indicesPointer = &MemoryMarshal.GetReference(indices))
            fixed (byte* areasPointer = &MemoryMarshal.GetReference(areas))
                Interop.Check(Native.throng_mesh_data_from_triangles(verticesPointer, (UIntPtr)vertices.Length, indicesPointer, (UIntPtr)indices.Length, areasPointer, (UIntPtr)areas.Length, settings.HasValue ? &settingsCopy : null, &dataOut));
            return new MeshData(dataOut);
        }

        /// <summary>Copies out baked data as the bytes of a <c>.navmesh</c> file.</summary>
        public int ToBytes(Span<byte> buffer)
        {
            UIntPtr countOut = default;
            fixed (byte* bufferPointer = buffer)
                Interop.Check(Native.throng_mesh_data_to_bytes(Handle, bufferPointer, (UIntPtr)buffer.Length, &countOut));
            GC.KeepAlive(this);
            return checked((int)countOut);
        }

        /// <summary>Reads the bytes of a <c>.navmesh</c> file.</summary>
        public static MeshData FromBytes(ReadOnlySpan<byte> bytes)
        {
            Handle dataOut = default;
            fixed (byte* bytesPointer = &MemoryMarshal.GetReference(bytes))
                Interop.Check(Native.throng_mesh_data_from_bytes(bytesPointer, (UIntPtr)bytes.Length, &dataOut));
            return new MeshData(dataOut);
        }

        /// <summary>Reads a <c>.navmesh</c> file, or a tile set from Recast's demo. The path is UTF-8.</summary>
        public static MeshData Load(string path)
        {
            Handle dataOut = default;
            fixed (byte* pathPointer = Interop.Utf8(path, nameof(path)))
                Interop.Check(Native.throng_mesh_data_load(pathPointer, &dataOut));
            return new MeshData(dataOut);
        }

        /// <summary>Writes a <c>.navmesh</c> file. The path is UTF-8.</summary>
        public void Save(string path)
        {
            fixed (byte* pathPointer = Interop.Utf8(path, nameof(path)))
                Interop.Check(Native.throng_mesh_data_save(Handle, pathPointer));
            GC.KeepAlive(this);
        }

        /// <summary>Copies out the islands, from the largest to the smallest.</summary>
        public int GetIslands(Span<Island> buffer)
        {
            UIntPtr countOut = default;
            fixed (Island* bufferPointer = buffer)
                Interop.Check(Native.throng_mesh_data_get_islands(Handle, bufferPointer, (UIntPtr)buffer.Length, &countOut));
            GC.KeepAlive(this);
            return checked((int)countOut);
        }

        /// <summary>Makes new data with only the ground that can be reached from one of <c>count</c> points, which takes roofs away.</summary>
        public MeshData ReachableFrom(ReadOnlySpan<Vec3> points)
        {
            Handle keptOut = default;
            fixed (Vec3* pointsPointer = &MemoryMarshal.GetReference(points))
                Interop.Check(Native.throng_mesh_data_reachable_from(Handle, pointsPointer, (UIntPtr)points.Length, &keptOut));
            GC.KeepAlive(this);
            return new MeshData(keptOut);
        }

        /// <summary>Copies out the cell of each tile that has ground.</summary>
        public int GetTileCells(Span<TileCell> buffer)
        {
            UIntPtr countOut = default;
            fixed (TileCell* bufferPointer = buffer)
                Interop.Check(Native.throng_mesh_data_get_tile_cells(Handle, bufferPointer, (UIntPtr)buffer.Length, &countOut));
            GC.KeepAlive(this);
            return checked((int)countOut);
        }
    }

    /// <summary>A route that was found ahead of its use.</summary>
    public sealed unsafe partial class NavPath : NativeObject
    {
        private protected override void Destroy() => Native.throng_path_destroy(Handle);

        internal NavPath(Handle handle) : base(handle) { }

        /// <summary>Gives <c>status</c> a <c>THRONG_PATH_</c> constant.</summary>
        public PathStatus GetStatus()
        {
            PathStatus statusOut = default;
            Interop.Check(Native.throng_path_get_status(Handle, &statusOut));
            GC.KeepAlive(this);
            return statusOut;
        }

        /// <summary>Its length, in metres.</summary>
        public float GetLength()
        {
            float lengthOut = default;
            Interop.Check(Native.throng_path_get_length(Handle, &lengthOut));
            GC.KeepAlive(this);
            return lengthOut;
        }

        /// <summary>Copies out its corners, both ends included, in metres.</summary>
        public int GetCorners(Span<Vec3> buffer)
        {
            UIntPtr countOut = default;
            fixed (Vec3* bufferPointer = buffer)
                Interop.Check(Native.throng_path_get_corners(Handle, bufferPointer, (UIntPtr)buffer.Length, &countOut));
            GC.KeepAlive(this);
            return checked((int)countOut);
        }
    }

    /// <summary>A crowd at one moment.</summary>
    public sealed unsafe partial class Snapshot : NativeObject
    {
        private protected override void Destroy() => Native.throng_snapshot_destroy(Handle);

        internal Snapshot(Handle handle) : base(handle) { }

        /// <summary>Copies out a snapshot in a versioned, checksummed format that is the same on every platform.</summary>
        public int ToBytes(Span<byte> buffer)
        {
            UIntPtr countOut = default;
            fixed (byte* bufferPointer = buffer)
                Interop.Check(Native.throng_snapshot_to_bytes(Handle, bufferPointer, (UIntPtr)buffer.Length, &countOut));
            GC.KeepAlive(this);
            return checked((int)countOut);
        }

        /// <summary>Reads what <c>throng_snapshot_to_bytes</c> wrote, in this release or an earlier one.</summary>
        public static Snapshot FromBytes(ReadOnlySpan<byte> bytes)
        {
            Handle snapshotOut = default;
            fixed (byte* bytesPointer = &MemoryMarshal.GetReference(bytes))
                Interop.Check(Native.throng_snapshot_from_bytes(bytesPointer, (UIntPtr)bytes.Length, &snapshotOut));
            return new Snapshot(snapshotOut);
        }
    }
}
