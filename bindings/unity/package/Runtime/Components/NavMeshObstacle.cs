using UnityEngine;

namespace Throng.AI
{
    /// <summary>The shape of an obstacle.</summary>
    public enum NavMeshObstacleShape
    {
        /// <summary>An upright cylinder.</summary>
        Capsule,

        /// <summary>A box. Unless it carves, agents dodge the cylinder round it.</summary>
        Box,
    }

    /// <summary>Something in the agents' way, which moves with its transform.</summary>
    [AddComponentMenu("Throng/Nav Mesh Obstacle")]
    public sealed class NavMeshObstacle : NavMeshComponent
    {
        /// <summary>What it is.</summary>
        public NavMeshObstacleShape shape = NavMeshObstacleShape.Box;

        /// <summary>Its middle, and a box's size, relative to its transform.</summary>
        public Vector3 center, size = new Vector3(1, 1, 1);

        /// <summary>A capsule's, in metres.</summary>
        public float radius = 0.5f, height = 2;

        /// <summary>Whether it cuts a hole in the mesh, so that routes go round it. If not, agents only dodge it.</summary>
        public bool carving;

        /// <summary>Whether there is no hole while it moves.</summary>
        public bool carveOnlyStationary = true;

        /// <summary>How far it must move to count as moved, in metres, and how many seconds it must stand.</summary>
        public float carvingMoveThreshold = 0.1f, carvingTimeToStationary = 0.5f;

        private CarverId carverId;
        private ObstacleId obstacleId;
        private Carver applied;

        /// <summary>How the game is moving it, so that agents dodge it in time.</summary>
        public Vector3 velocity { get; set; }

        internal override void Sync()
        {
            if (carving ? obstacleId != default : carverId != default)
                Leave();
            bool isBox = shape == NavMeshObstacleShape.Box;
            Vector3 middle = transform.TransformPoint(center);
            Vector3 scaled = Vector3.Scale(isBox ? size : new Vector3(radius * 2, height, radius * 2), transform.lossyScale);
            var whole = new Vec3(Mathf.Abs(scaled.x), Mathf.Abs(scaled.y), Mathf.Abs(scaled.z));
            if (carving)
                Carve(middle, whole, isBox);
            else
                Obstruct(middle, whole, isBox);
        }

        internal override void Leave()
        {
            if (carverId != default)
                World.Crowd.Remove(carverId);
            if (obstacleId != default)
                World.Crowd.Remove(obstacleId);
            (carverId, obstacleId) = (default, default);
        }

        private void Carve(Vector3 middle, Vec3 whole, bool isBox)
        {
            Carver carver = Carver.Default();
            (carver.Center, carver.Rotation, carver.Dimensions) = (middle.ToThrong(), transform.rotation.ToThrong(), whole);
            (carver.Shape, carver.OnlyWhenStationary) = (isBox ? CarverShape.Box : CarverShape.Cylinder, carveOnlyStationary);
            (carver.MoveThreshold, carver.StationaryTime) = (carvingMoveThreshold, carvingTimeToStationary);
            if (Conversions.Changed(ref applied, carver) && carverId != default)
                World.Crowd.Set(carverId, carver);
            if (carverId == default)
                carverId = World.Crowd.AddCarver(carver);
        }

        private void Obstruct(Vector3 middle, Vec3 whole, bool isBox)
        {
            Obstacle disc = Obstacle.Default();
            disc.Center = new Vec3(middle.x, middle.y - whole.Y / 2, middle.z);
            disc.Radius = (isBox ? Mathf.Sqrt(whole.X * whole.X + whole.Z * whole.Z) : whole.X) / 2;
            (disc.Height, disc.Velocity) = (whole.Y, velocity.ToThrong());
            if (obstacleId == default)
                obstacleId = World.Crowd.AddObstacle(disc);
            else
                World.Crowd.Set(obstacleId, disc);
        }
    }
}
