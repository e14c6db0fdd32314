using System;
using System.Collections.Generic;
using UnityEngine;

namespace Throng.AI
{
    /// <summary>Steps the crowd in <c>FixedUpdate</c>, and places its agents between steps. One is made when it is needed.</summary>
    [DefaultExecutionOrder(1000), DisallowMultipleComponent]
    public sealed class NavMeshWorld : MonoBehaviour
    {
        /// <summary>Whether agents keep left when they meet.</summary>
        public bool keepLeft;

        /// <summary>How many threads step the crowd, or 0 for all cores.</summary>
        [Min(0)] public int threads;

        internal readonly Dictionary<AgentId, NavMeshAgent> Agents = new Dictionary<AgentId, NavMeshAgent>();

        private static NavMeshWorld instance;

        // The enabled surfaces, links and obstacles, and agents, in the order in which the crowd must hear of them.
        private static readonly List<NavMeshComponent>[] components = { new(), new(), new() };
        private Crowd crowd;
        private (int, int) applied;
        private AgentId[] ids = new AgentId[1];
        private Vec3[] positions = new Vec3[1];
        private float[] headings = new float[1];

        /// <summary>After each step, when the crowd's events can be read.</summary>
        public event Action Stepped;

        /// <summary>The one that the scene has, or else a new one that outlives it.</summary>
        public static NavMeshWorld Instance
        {
            get
            {
                if (instance == null)
                    instance = FindAnyObjectByType<NavMeshWorld>();
                if (instance == null)
                {
                    instance = new GameObject("Throng").AddComponent<NavMeshWorld>();
                    DontDestroyOnLoad(instance.gameObject);
                }
                return instance;
            }
        }

        /// <summary>The crowd, for queries, groups and agents without a <c>GameObject</c>.</summary>
        public Crowd Crowd
        {
            get
            {
                bool isNew = crowd == null;
                crowd ??= Crowd.Create();
                // In Unity's axes, Throng's left is the player's right.
                if (Conversions.Changed(ref applied, (keepLeft ? 1 : 0, threads)) || isNew)
                    crowd.Configure(new CrowdSettings { Threads = (uint)Math.Clamp(threads, 0, 1024), KeepLeft = !keepLeft });
                return crowd;
            }
        }

        internal static void Add(NavMeshComponent component)
        {
            ListOf(component).Add(component);
            component.Enter(Instance);
        }

        internal static void Remove(NavMeshComponent component) => ListOf(component).Remove(component);

        internal void SyncMesh()
        {
            Sync(components[0]);
            Sync(components[1]);
        }

        private static List<NavMeshComponent> ListOf(NavMeshComponent component) =>
            components[component is NavMeshSurface ? 0 : component is NavMeshAgent ? 2 : 1];

        private void Sync(List<NavMeshComponent> list)
        {
            foreach (NavMeshComponent component in list)
            {
                component.Enter(this);
                component.TrySync();
            }
        }

        private void FixedUpdate()
        {
            if (Instance != this)
                return;
            SyncMesh();
            Sync(components[2]);
            Crowd.Step(Time.fixedDeltaTime);
            Stepped?.Invoke();
        }

        private void Update()
        {
            float blend = Mathf.Clamp01((Time.time - Time.fixedTime) / Time.fixedDeltaTime);
            int count = Crowd.ReadFrame(blend);
            if (count > ids.Length)
                (ids, positions, headings) = (new AgentId[count * 2], new Vec3[count * 2], new float[count * 2]);
            Crowd.ReadFrame(blend, ids, positions, headings);
            for (int entry = 0; entry < count; entry++)
                if (Agents.TryGetValue(ids[entry], out NavMeshAgent agent))
                    agent.Show(positions[entry].ToUnity(), headings[entry]);
        }

        private void OnDestroy()
        {
            if (instance == this)
                foreach (List<NavMeshComponent> list in components)
                    foreach (NavMeshComponent component in list)
                    {
                        component.Enter(this);
                        component.Evict();
                    }
            crowd?.Dispose();
        }
    }
}
