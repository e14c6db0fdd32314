using System;
using UnityEngine;

namespace Throng.AI
{
    /// <summary>Walks its <c>GameObject</c> to a destination, round walls and other agents.</summary>
    [DisallowMultipleComponent, AddComponentMenu("Throng/Nav Mesh Agent")]
    public sealed class NavMeshAgent : NavMeshComponent
    {
        /// <summary>It walks on the surfaces that were baked for this number.</summary>
        public int agentTypeID;

        /// <summary>In metres.</summary>
        public float radius = 0.5f, height = 2, baseOffset, stoppingDistance;

        /// <summary>In metres per second, and per second squared.</summary>
        public float speed = 3.5f, acceleration = 8;

        /// <summary>In degrees per second.</summary>
        public float angularSpeed = 120;

        /// <summary>As in Unity.</summary>
        public bool autoBraking = true, autoRepath = true, autoTraverseOffMeshLink = true;

        /// <summary>Whether the transform follows it.</summary>
        public bool updatePosition = true, updateRotation = true;

        /// <summary>Whether it avoids others, and they it.</summary>
        public bool obstacleAvoidance = true;

        /// <summary>The higher number makes way.</summary>
        [Range(0, 99)] public int avoidancePriority = 50;

        /// <summary>A bit for each area that it may use.</summary>
        public int areaMask = -1;

        /// <summary>How often it is steered. Lower it for those who are far from the camera.</summary>
        public Detail detail;

        private AgentSettings applied;
        private Detail appliedDetail;
        private (int, int) appliedFilter;

        // As they were last written, relative to the parent, whose own moves are no order.
        private Vector3 shown;
        private Quaternion shownRotation;

        /// <summary>Its id in the crowd, or none while it has no ground.</summary>
        public AgentId Id { get; private set; }

        /// <summary>All that the crowd knows of it.</summary>
        public AgentState State => Id == default ? default : World.Crowd.GetState(Id);

        /// <summary>Whether it stands on the mesh.</summary>
        public bool isOnNavMesh => Joins() && State.OnMesh;

        /// <summary>Whether it is crossing a link.</summary>
        public bool isOnOffMeshLink => State.Status == AgentStatus.OnLink;

        /// <summary>Whether it waits for its route.</summary>
        public bool pathPending => State.Status == AgentStatus.Pending;

        /// <summary>Whether it has a route that it has not finished.</summary>
        public bool hasPath => Id != default && World.Crowd.GetCorners(Id, default) > 0;

        /// <summary>Whether it is at its destination, or as near as the crowd there allows.</summary>
        public bool hasArrived => State.Status == AgentStatus.Arrived;

        /// <summary>Whether its route leads all the way.</summary>
        public NavMeshPathStatus pathStatus => NavMesh.StatusOf(State.PathStatus);

        /// <summary>Metres along the whole rest of its route. It is infinite while that is pending.</summary>
        public float remainingDistance => pathPending ? float.PositiveInfinity : Mathf.Max(State.RemainingDistance, 0);

        /// <summary>What it asks for before avoidance.</summary>
        public Vector3 desiredVelocity => State.DesiredVelocity.ToUnity();

        /// <summary>Where it is bound, or else where it is.</summary>
        public Vector3 destination
        {
            get => State.HasDestination ? State.Destination.ToUnity() : nextPosition;
            set => SetDestination(value);
        }

        /// <summary>In metres per second.</summary>
        public Vector3 velocity
        {
            get => State.Velocity.ToUnity();
            set => Try(value, (crowd, id, v) => crowd.ForceVelocity(id, v.ToThrong()));
        }

        /// <summary>Where the crowd has it. Setting that moves it there along the mesh.</summary>
        public Vector3 nextPosition
        {
            get => Id == default ? transform.position : State.Position.ToUnity();
            set => Move(value - nextPosition);
        }

        /// <summary>Whether it brakes to rest and keeps its route.</summary>
        public bool isStopped
        {
            get => State.Status == AgentStatus.Stopped;
            set => _ = value ? Try(0, (crowd, id, _) => crowd.Pause(id)) : Try(0, (crowd, id, _) => crowd.Resume(id));
        }

        /// <summary>Sends it to a point near the mesh.</summary>
        public bool SetDestination(Vector3 target) => Try(target, (crowd, id, v) => crowd.SetDestination(id, v.ToThrong()));

        /// <summary>Has it follow a path from <see cref="NavMesh.CalculatePath"/>.</summary>
        public bool SetPath(NavMeshPath path) => path.Found != null && Try(path.Found, (crowd, id, found) => crowd.SetPath(id, found));

        /// <summary>Drops its destination.</summary>
        public void ResetPath() => Try(0, (crowd, id, _) => crowd.ResetPath(id));

        /// <summary>Moves it, sliding along walls.</summary>
        public void Move(Vector3 offset) => Try(offset, (crowd, id, v) => crowd.MoveBy(id, v.ToThrong()));

        /// <summary>Puts it at the far end of its link.</summary>
        public void CompleteOffMeshLink() => Try(0, (crowd, id, _) => crowd.CompleteLink(id));

        /// <summary>Puts it at rest at a point, and drops its destination.</summary>
        public bool Warp(Vector3 position)
        {
            if (Id == default)
                transform.position = position;
            bool isThere = Try(position, (crowd, id, v) => crowd.Warp(id, v.ToThrong()));
            if (isThere)
            {
                transform.position = nextPosition;
                shown = transform.localPosition;
            }
            return isThere;
        }

        internal override void Sync()
        {
            AgentSettings settings = Id == default ? AgentSettings.Default() : applied;
            (settings.Radius, settings.Height, settings.BaseOffset, settings.StoppingDistance) = (radius, height, baseOffset, stoppingDistance);
            (settings.Speed, settings.Acceleration, settings.AngularSpeed) = (speed, acceleration, updateRotation ? angularSpeed : 0);
            (settings.AutoBrake, settings.AutoRepath, settings.AutoTraverseLinks) = (autoBraking, autoRepath, autoTraverseOffMeshLink);
            (settings.Avoidance, settings.Priority) = (obstacleAvoidance, (uint)avoidancePriority);
            if (Id == default)
            {
                Id = World.Crowd.SpawnAgent(transform.position.ToThrong(), settings, NavMesh.FilterOf(areaMask, agentTypeID));
                World.Agents[Id] = this;
                (applied, appliedFilter, shown, shownRotation) = (settings, (agentTypeID, areaMask), transform.localPosition, default);
                appliedDetail = Detail.Full;
            }
            // Each is marked only as its turn comes, so one that is refused holds the others up by a step at the most.
            if (Conversions.Changed(ref applied, settings))
                World.Crowd.SetSettings(Id, settings);
            if (Conversions.Changed(ref appliedFilter, (agentTypeID, areaMask)))
                World.Crowd.SetFilter(Id, NavMesh.FilterOf(areaMask, agentTypeID));
            if (Conversions.Changed(ref appliedDetail, detail))
                World.Crowd.SetDetail(Id, detail);
            if (Conversions.Changed(ref shownRotation, transform.localRotation))
                World.Crowd.SetHeading(Id, transform.eulerAngles.y * Mathf.Deg2Rad);
            if (Conversions.Changed(ref shown, transform.localPosition) && updatePosition)
                World.Crowd.SetPosition(Id, transform.position.ToThrong());
        }

        internal override void Leave()
        {
            if (World.Agents.Remove(Id))
                World.Crowd.Remove(Id);
            Id = default;
        }

        /// <summary>A transform that the game has moved is left as it is, for the next step to take over.</summary>
        internal void Show(Vector3 position, float heading)
        {
            if (updatePosition && transform.localPosition.Equals(shown))
            {
                transform.position = position;
                shown = transform.localPosition;
            }
            if (updateRotation && transform.localRotation.Equals(shownRotation))
            {
                transform.rotation = Quaternion.Euler(0, heading * Mathf.Rad2Deg, 0);
                shownRotation = transform.localRotation;
            }
        }

        /// <summary>Also brings its settings up to date.</summary>
        private bool Joins()
        {
            if (!isActiveAndEnabled)
                return false;
            Enter(NavMeshWorld.Instance);
            if (Id == default)
                World.SyncMesh();
            TrySync();
            return Id != default;
        }

        /// <summary>The calls capture nothing, so they allocate nothing.</summary>
        private bool Try<T>(T argument, Action<Crowd, AgentId, T> call)
        {
            if (!Joins())
            {
                Debug.LogError($"Throng: {name}: the agent is not active on a mesh", this);
                return false;
            }
            try
            {
                call(World.Crowd, Id, argument);
                return true;
            }
            catch (ThrongException refusal)
            {
                return Refuse(refusal);
            }
        }
    }
}
