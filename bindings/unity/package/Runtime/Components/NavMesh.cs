using System;
using UnityEngine;

namespace Throng.AI
{
    /// <summary>Whether a path leads all the way.</summary>
    public enum NavMeshPathStatus
    {
        /// <summary>It does.</summary>
        PathComplete,

        /// <summary>It ends as near as it can.</summary>
        PathPartial,

        /// <summary>There is none.</summary>
        PathInvalid,
    }

    /// <summary>A point that a query has found.</summary>
    public struct NavMeshHit
    {
        /// <summary>The point, and the normal of its wall if it is on one.</summary>
        public Vector3 position, normal;

        /// <summary>Metres from the point that was given.</summary>
        public float distance;

        /// <summary>The bit of the area there.</summary>
        public int mask;

        /// <summary>Whether anything was found.</summary>
        public bool hit;
    }

    /// <summary>A path that was found ahead of its use.</summary>
    public sealed class NavMeshPath
    {
        internal NavPath Found;

        /// <summary>Whether it leads all the way.</summary>
        public NavMeshPathStatus status => NavMesh.StatusOf(Found?.GetStatus() ?? PathStatus.Invalid);

        /// <summary>A new array of its corners, both ends included.</summary>
        public Vector3[] corners
        {
            get
            {
                var all = new Vector3[Found?.GetCorners(default) ?? 0];
                Found?.GetCorners(all.ToThrong());
                return all;
            }
        }
    }

    /// <summary>Questions to the mesh of agent type 0. A point that is off the mesh gives false.</summary>
    public static class NavMesh
    {
        /// <summary>The mask of every area.</summary>
        public const int AllAreas = -1;

        private static Crowd Crowd
        {
            get
            {
                NavMeshWorld.Instance.SyncMesh();
                return NavMeshWorld.Instance.Crowd;
            }
        }

        /// <summary>Finds a path now.</summary>
        public static bool CalculatePath(Vector3 source, Vector3 target, int areaMask, NavMeshPath path)
        {
            path.Found?.Dispose();
            path.Found = Ask((source, target, areaMask), a => Crowd.FindPath(a.source.ToThrong(), a.target.ToThrong(), FilterOf(a.areaMask)));
            return path.status != NavMeshPathStatus.PathInvalid;
        }

        /// <summary>Finds the nearest point of the mesh.</summary>
        public static bool SamplePosition(Vector3 source, out NavMeshHit hit, float maxDistance, int areaMask) =>
            (hit = Ask((source, maxDistance, areaMask), a => HitOf(Crowd.QuerySample(a.source.ToThrong(), a.maxDistance, FilterOf(a.areaMask))))).hit;

        /// <summary>Finds the nearest wall.</summary>
        public static bool FindClosestEdge(Vector3 source, out NavMeshHit hit, int areaMask) =>
            (hit = Ask((source, areaMask), a => HitOf(Crowd.QueryNearestEdge(a.source.ToThrong(), FilterOf(a.areaMask))))).hit;

        /// <summary>Whether a wall stops a straight walk.</summary>
        public static bool Raycast(Vector3 source, Vector3 target, out NavMeshHit hit, int areaMask) =>
            (hit = Ask((source, target, areaMask), a => HitOf(Crowd.QueryRaycast(a.source.ToThrong(), a.target.ToThrong(), FilterOf(a.areaMask)), true))).hit;

        /// <summary>Sets what a metre of an area costs, from 1.</summary>
        public static void SetAreaCost(int areaIndex, float cost) => Crowd.SetAreaCost((uint)areaIndex, cost);

        internal static Filter FilterOf(int areaMask, int agentType = 0)
        {
            Filter filter = Filter.Default();
            (filter.AreaMask, filter.AgentType) = ((uint)areaMask, (uint)agentType);
            return filter;
        }

        internal static NavMeshPathStatus StatusOf(PathStatus status) => status switch
        {
            PathStatus.Partial => NavMeshPathStatus.PathPartial,
            PathStatus.Invalid => NavMeshPathStatus.PathInvalid,
            _ => NavMeshPathStatus.PathComplete,
        };

        private static NavMeshHit HitOf(Hit found, bool isRay = false) => new NavMeshHit
        {
            position = found.Position.ToUnity(),
            normal = found.Normal.ToUnity(),
            distance = found.Distance,
            mask = 1 << (int)found.Area,
            hit = found.Blocked || !isRay,
        };

        private static TAnswer Ask<T, TAnswer>(T arguments, Func<T, TAnswer> query)
        {
            try
            {
                return query(arguments);
            }
            catch (ThrongException refusal) when (refusal.Result == Result.OffMesh)
            {
                return default;
            }
        }
    }
}
