using System.Linq;
using System.Runtime.InteropServices;
using UnityEngine;

namespace Throng.AI
{
    /// <summary>Ground to walk on, baked from the readable meshes and the terrains below it.</summary>
    [AddComponentMenu("Throng/Nav Mesh Surface")]
    public sealed class NavMeshSurface : NavMeshComponent
    {
        /// <summary>The number by which agents of one size choose their surface.</summary>
        public int agentTypeID;

        /// <summary>In metres, and the slope in degrees.</summary>
        public float agentRadius = 0.5f, agentHeight = 2, agentClimb = 0.75f, agentSlope = 45;

        /// <summary>Links are made down from ledges this high and across gaps this wide, in metres.</summary>
        public float dropHeight, jumpDistance;

        /// <summary>The layers whose objects are baked.</summary>
        public LayerMask layerMask = -1;

        /// <summary>Whether mesh and box colliders are baked, and not the meshes that are drawn.</summary>
        public bool usePhysicsColliders;

        /// <summary>Whether it carries those on it when it moves.</summary>
        public bool isPlatform;

        /// <summary>A <c>.bytes</c> file from <see cref="MeshData.Save"/>, to use in place of a bake at the start.</summary>
        public TextAsset navMeshData;

        private (Vector3, Quaternion) appliedPose;
        [System.NonSerialized] private bool wasPlatform, hasTried;

        /// <summary>What was baked or loaded, or null.</summary>
        public MeshData Data { get; private set; }

        /// <summary>Its id in the crowd, or none.</summary>
        public SurfaceId Id { get; private set; }

        /// <summary>Bakes the tiles that have changed, now. If that fails, the old mesh stays.</summary>
        public bool BuildNavMesh()
        {
            BakeSettings settings = BakeSettings.Default();
            (settings.Radius, settings.Height, settings.Climb, settings.Slope) = (agentRadius, agentHeight, agentClimb, agentSlope);
            (settings.AgentType, settings.DropHeight, settings.JumpDistance) = ((uint)agentTypeID, dropHeight, jumpDistance);
            hasTried = true;
            try
            {
                using Level level = Level.Create();
                Collect(level);
                foreach (string warning in level.GetWarnings(settings))
                    Debug.LogWarning($"Throng: {name}: {warning}", this);
                MeshData baked = Data == null ? level.Bake(settings) : level.Rebake(Data, settings);
                Data?.Dispose();
                Data = baked;
                if (Id != default)
                    World.Crowd.SetData(Id, Data);
                return true;
            }
            catch (ThrongException refusal)
            {
                return Refuse(refusal);
            }
        }

        internal override void Sync()
        {
            if (!hasTried && navMeshData != null)
                (Data, hasTried) = (MeshData.FromBytes(navMeshData.bytes), true);
            if (!hasTried)
                BuildNavMesh();
            if (Data == null)
                return;
            bool isNew = Id == default;
            if (isNew)
                (Id, wasPlatform) = (World.Crowd.AddSurface(Data, 1), false);
            if (Conversions.Changed(ref appliedPose, (transform.position, transform.rotation)) || isNew)
                World.Crowd.SetPose(Id, transform.position.ToThrong(), transform.rotation.ToThrong());
            if (Conversions.Changed(ref wasPlatform, isPlatform))
                World.Crowd.SetPlatform(Id, isPlatform);
        }

        internal override void Leave()
        {
            if (Id != default)
                World.Crowd.Remove(Id);
            Id = default;
        }

        private T[] Sources<T>() where T : Component => GetComponentsInChildren<T>()
            .Where(source => (layerMask >> source.gameObject.layer & 1) != 0 && source.GetComponentInParent<NavMeshAgent>() == null
                && source.GetComponentInParent<NavMeshObstacle>() == null)
            .ToArray();

        private void Collect(Level level)
        {
            if (usePhysicsColliders)
            {
                foreach (MeshCollider shape in Sources<MeshCollider>().Where(shape => shape.enabled && !shape.isTrigger))
                    AddMesh(level, shape, shape.sharedMesh);
                foreach (BoxCollider box in Sources<BoxCollider>().Where(box => box.enabled && !box.isTrigger))
                    AddBox(level, box);
                foreach (Collider other in Sources<Collider>().Where(shape => shape is SphereCollider or CapsuleCollider && !shape.isTrigger))
                    Debug.LogWarning($"Throng: {other.name} is left out of the bake: give it a box, a mesh or a carving obstacle", other);
            }
            else
            {
                foreach (MeshFilter filter in Sources<MeshFilter>())
                    if (filter.TryGetComponent(out Renderer drawn) && drawn.isPartOfStaticBatch)
                        Debug.LogError($"Throng: {filter.name} is left out of the bake, as it is batched: tick usePhysicsColliders", filter);
                    else
                        AddMesh(level, filter, filter.sharedMesh);
            }
            foreach (Terrain terrain in Sources<Terrain>())
            {
                TerrainData data = terrain.terrainData;
                int side = data.heightmapResolution;
                float[] heights = data.GetHeights(0, 0, side, side).Cast<float>().Select(share => share * data.size.y).ToArray();
                Vector3 origin = terrain.transform.position - transform.position;
                level.AddHeightField(heights, (uint)side, origin.ToThrong(), data.size.x / (side - 1), data.size.z / (side - 1), 0);
            }
        }

        private void AddMesh(Level level, Component source, Mesh mesh)
        {
            if (mesh != null && !mesh.isReadable)
                Debug.LogError($"Throng: {source.name} is left out of the bake: turn on Read/Write for its mesh", source);
            else if (mesh != null)
                AddTriangles(level, source, mesh.vertices, mesh.triangles);
        }

        private void AddBox(Level level, BoxCollider box)
        {
            Vector3 Corner(int bits) => box.center + Vector3.Scale(box.size, new Vector3((bits & 1) - 0.5f, (bits >> 1 & 1) - 0.5f, (bits >> 2) - 0.5f));
            int[] sides = { 2, 6, 7, 2, 7, 3, 0, 1, 5, 0, 5, 4, 0, 4, 6, 0, 6, 2, 1, 3, 7, 1, 7, 5, 0, 2, 3, 0, 3, 1, 4, 5, 7, 4, 7, 6 };
            AddTriangles(level, box, Enumerable.Range(0, 8).Select(Corner).ToArray(), sides);
        }

        private void AddTriangles(Level level, Component source, Vector3[] vertices, int[] indices)
        {
            Matrix4x4 place = Matrix4x4.TRS(transform.position, transform.rotation, new Vector3(1, 1, 1)).inverse * source.transform.localToWorldMatrix;
            // A mirror would turn floors into ceilings.
            if (place.determinant < 0)
                System.Array.Reverse(indices);
            level.AddTriangles(vertices.Select(place.MultiplyPoint3x4).ToArray().ToThrong(), MemoryMarshal.Cast<int, uint>(indices), 0);
        }

        private void OnDestroy() => Data?.Dispose();
    }
}
