using System;
using System.Runtime.InteropServices;
using System.Text;

namespace Throng
{
    /// <summary>An instance transform for a model that faces +Z: three rows of a matrix, with the position last in each.</summary>
    [StructLayout(LayoutKind.Sequential)]
    public struct Matrix3x4
    {
        /// <summary>The entry in this row and column.</summary>
        public float M00, M01, M02, M03, M10, M11, M12, M13, M20, M21, M22, M23;
    }

    public sealed unsafe partial class Crowd
    {
        /// <summary>Adds an agent at each position, and puts their ids in <c>agents</c>. If one is refused, none is added.</summary>
        public void SpawnAgents(ReadOnlySpan<Vec3> positions, Span<AgentId> agents, AgentSettings? settings = null, Filter? filter = null)
        {
            Interop.SameLength(positions.Length, agents.Length, nameof(agents));
            AgentSettings ownSettings = settings ?? AgentSettings.Default();
            Filter ownFilter = filter ?? Filter.Default();
            (ownSettings.Size, ownFilter.Size) = ((uint)sizeof(AgentSettings), (uint)sizeof(Filter));
            fixed (Vec3* from = &MemoryMarshal.GetReference(positions))
            fixed (AgentId* ids = agents)
                Interop.Check(Native.throng_crowd_spawn_many(Handle, from, (UIntPtr)positions.Length, &ownSettings, &ownFilter, ids));
            GC.KeepAlive(this);
        }

        /// <summary>
        /// Fills the spans that are given with the agents as they were <c>blend</c> of the way from the step before the last
        /// to the last, and returns the number of entries. An agent keeps its entry while it lives; the others are zeros.
        /// </summary>
        public int ReadFrame(float blend, Span<AgentId> ids = default, Span<Vec3> positions = default, Span<float> headings = default,
            Span<float> speeds = default, Span<AgentStatus> statuses = default, Span<Matrix3x4> transforms = default)
        {
            int capacity = 0;
            foreach (int length in stackalloc[] { ids.Length, positions.Length, headings.Length, speeds.Length, statuses.Length, transforms.Length })
                capacity = length > 0 && (capacity == 0 || length < capacity) ? length : capacity;
            UIntPtr count;
            fixed (AgentId* a = ids)
            fixed (Vec3* b = positions)
            fixed (float* c = headings, d = speeds)
            fixed (AgentStatus* e = statuses)
            fixed (Matrix3x4* f = transforms)
                Interop.Check(Native.throng_crowd_read_frame(Handle, blend, a, b, c, d, (uint*)e, (float*)f, (UIntPtr)capacity, &count));
            GC.KeepAlive(this);
            return checked((int)count);
        }

        /// <summary>
        /// Finds for every agent the others that <c>query</c> asks for, and returns how many that is in all. The lists go end to
        /// end into <c>buffer</c>, in the order of <see cref="GetIds"/>, and their lengths into <c>lengths</c>.
        /// </summary>
        public int FindAgentsForAll(AgentQuery query, Span<uint> lengths, Span<AgentId> buffer)
        {
            query.Size = (uint)sizeof(AgentQuery);
            UIntPtr count;
            fixed (uint* each = lengths)
            fixed (AgentId* found = buffer)
                Interop.Check(Native.throng_crowd_find_agents_for_all(Handle, &query, each, (UIntPtr)lengths.Length, found, (UIntPtr)buffer.Length, &count));
            GC.KeepAlive(this);
            return checked((int)count);
        }
    }

    public sealed unsafe partial class Level
    {
        /// <summary>Likely mistakes in a level that bakes all the same, such as a closed mesh that is inside out.</summary>
        public string[] GetWarnings(BakeSettings? settings = null)
        {
            BakeSettings own = settings ?? BakeSettings.Default();
            own.Size = (uint)sizeof(BakeSettings);
            UIntPtr count;
            Interop.Check(Native.throng_level_get_warnings(Handle, &own, null, UIntPtr.Zero, &count));
            var text = new byte[(int)count];
            fixed (byte* buffer = text)
                Interop.Check(Native.throng_level_get_warnings(Handle, &own, buffer, count, &count));
            GC.KeepAlive(this);
            return Encoding.UTF8.GetString(text, 0, (int)count - 1).Split(new[] { '\n' }, StringSplitOptions.RemoveEmptyEntries);
        }
    }
}
