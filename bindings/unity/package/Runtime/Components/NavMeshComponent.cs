using UnityEngine;

namespace Throng.AI
{
    /// <summary>Something that the crowd knows of while it is enabled. What is refused goes to the console.</summary>
    public abstract class NavMeshComponent : MonoBehaviour
    {
        [System.NonSerialized] private string lastRefusal;

        /// <summary>The world that it is in, or null.</summary>
        [field: System.NonSerialized]
        protected NavMeshWorld World { get; private set; }

        /// <summary>Tells the crowd of any change. That is done before each step.</summary>
        internal abstract void Sync();

        /// <summary>Takes it out of the crowd.</summary>
        internal abstract void Leave();

        /// <summary>Its world is being destroyed. It joins the next.</summary>
        internal void Evict()
        {
            Leave();
            World = null;
        }

        internal void Enter(NavMeshWorld world) => World = world;

        /// <summary>The same cause is logged once, and not on every step.</summary>
        internal bool TrySync()
        {
            try
            {
                Sync();
                lastRefusal = null;
            }
            catch (ThrongException refusal)
            {
                if (lastRefusal != refusal.Message)
                    Refuse(refusal);
                lastRefusal = refusal.Message;
            }
            return lastRefusal == null;
        }

        private protected bool Refuse(ThrongException refusal)
        {
            Debug.LogError($"Throng: {name}: {refusal.Message}", this);
            return false;
        }

        /// <summary>Joins the world.</summary>
        protected virtual void OnEnable() => NavMeshWorld.Add(this);

        /// <summary>Leaves it.</summary>
        protected virtual void OnDisable()
        {
            if (World != null)
                Evict();
            NavMeshWorld.Remove(this);
        }
    }
}
