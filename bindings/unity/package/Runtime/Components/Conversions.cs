using System;
using System.Runtime.InteropServices;
using UnityEngine;

namespace Throng.AI
{
    /// <summary>
    /// Unity's numbers pass unchanged. Its axes and its winding are both the mirror of Throng's, so floors face up and a heading
    /// is a yaw. Only left and right swap, which <see cref="NavMeshWorld"/> allows for.
    /// </summary>
    public static class Conversions
    {
        /// <summary>The same point for Throng.</summary>
        public static Vec3 ToThrong(this Vector3 v) => new Vec3(v.x, v.y, v.z);

        /// <summary>The same rotation for Throng.</summary>
        public static Quat ToThrong(this Quaternion q) => new Quat { X = q.x, Y = q.y, Z = q.z, W = q.w };

        /// <summary>The same points, without a copy.</summary>
        public static Span<Vec3> ToThrong(this Vector3[] points) => MemoryMarshal.Cast<Vector3, Vec3>(points.AsSpan());

        /// <summary>The same point for Unity.</summary>
        public static Vector3 ToUnity(this Vec3 v) => new Vector3(v.X, v.Y, v.Z);

        /// <summary>Stores <c>now</c> in <c>last</c>, and returns whether it differed.</summary>
        internal static bool Changed<T>(ref T last, T now) where T : unmanaged
        {
            bool differs = !Bytes(ref last).SequenceEqual(Bytes(ref now));
            last = now;
            return differs;
        }

        private static ReadOnlySpan<byte> Bytes<T>(ref T value) where T : unmanaged =>
            MemoryMarshal.AsBytes(MemoryMarshal.CreateReadOnlySpan(ref value, 1));
    }
}
