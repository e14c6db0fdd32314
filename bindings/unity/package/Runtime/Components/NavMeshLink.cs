using UnityEngine;

namespace Throng.AI
{
    /// <summary>A jump, a ladder or a door: a straight way between two points of the mesh.</summary>
    [AddComponentMenu("Throng/Nav Mesh Link")]
    public sealed class NavMeshLink : NavMeshComponent
    {
        /// <summary>Its ends, relative to its transform.</summary>
        public Vector3 startPoint = new Vector3(0, 0, -2.5f), endPoint = new Vector3(0, 0, 2.5f);

        /// <summary>In metres.</summary>
        public float width;

        /// <summary>What a metre of it costs, from 1. Below that, its area's cost applies.</summary>
        public float costModifier = -1;

        /// <summary>Whether it can also be crossed from its end to its start.</summary>
        public bool bidirectional = true;

        /// <summary>Its area, which agents can forbid.</summary>
        [Range(0, 31)] public int area = 2;

        /// <summary>The platform that it leads onto, in whose space <c>endPoint</c> then is.</summary>
        public NavMeshSurface endPlatform;

        /// <summary>Agents wait while its ends are more than this many metres apart. With 0 they never do.</summary>
        public float maxLength;

        private Link applied;
        private SurfaceId appliedPlatform;

        /// <summary>Its id in the crowd, or none.</summary>
        public LinkId Id { get; private set; }

        internal override void Sync()
        {
            SurfaceId platform = endPlatform == null ? default : endPlatform.Id;
            if (Conversions.Changed(ref appliedPlatform, platform))
                Leave();
            // A platform that has been destroyed equals null, and is not.
            if (endPlatform is not null && endPlatform.GetInstanceID() != 0 && platform == default)
                return;
            Link link = Link.Default();
            link.From = transform.TransformPoint(startPoint).ToThrong();
            link.To = (platform == default ? transform.TransformPoint(endPoint) : endPoint).ToThrong();
            (link.Width, link.TwoWay, link.Area, link.MaxLength) = (width, bidirectional, (uint)area, maxLength);
            link.Cost = costModifier >= 1 ? costModifier : 0;
            if (Conversions.Changed(ref applied, link) && Id != default)
                World.Crowd.Set(Id, link);
            if (Id == default)
                Id = World.Crowd.AddLinkOnPlatforms(link, default, platform);
        }

        internal override void Leave()
        {
            if (Id != default)
                World.Crowd.Remove(Id);
            Id = default;
        }
    }
}
