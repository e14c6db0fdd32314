// Declarations of the few Unity types that the components use, so that they can be compiled. Nothing here runs.
using System;

namespace UnityEngine
{
    public struct Vector3
    {
        public float x, y, z;
        public Vector3(float x, float y, float z) => throw null;
        public static Vector3 Scale(Vector3 a, Vector3 b) => throw null;
        public static Vector3 operator +(Vector3 a, Vector3 b) => throw null;
        public static Vector3 operator -(Vector3 a, Vector3 b) => throw null;
        public bool Equals(Vector3 other) => throw null;
    }

    public struct Quaternion
    {
        public float x, y, z, w;
        public bool Equals(Quaternion other) => throw null;
        public static Quaternion Euler(float x, float y, float z) => throw null;
    }

    public struct Matrix4x4
    {
        public float determinant => throw null;
        public Matrix4x4 inverse => throw null;
        public static Matrix4x4 TRS(Vector3 pos, Quaternion q, Vector3 s) => throw null;
        public Vector3 MultiplyPoint3x4(Vector3 point) => throw null;
        public static Matrix4x4 operator *(Matrix4x4 a, Matrix4x4 b) => throw null;
    }

    public struct LayerMask
    {
        public static implicit operator int(LayerMask mask) => throw null;
        public static implicit operator LayerMask(int bits) => throw null;
    }

    public struct Mathf
    {
        public const float Deg2Rad = 0.017453292f, Rad2Deg = 57.29578f;
        public static float Abs(float value) => throw null;
        public static float Clamp01(float value) => throw null;
        public static float Max(float a, float b) => throw null;
        public static float Sqrt(float value) => throw null;
    }

    public class Time
    {
        public static float time => throw null;
        public static float fixedTime => throw null;
        public static float fixedDeltaTime => throw null;
    }

    public class Debug
    {
        public static void LogError(object message, Object context) => throw null;
        public static void LogWarning(object message, Object context) => throw null;
    }

    public class Object
    {
        public string name => throw null;
        public int GetInstanceID() => throw null;
        public static void DontDestroyOnLoad(Object target) => throw null;
        public static T FindAnyObjectByType<T>() where T : Object => throw null;
    }

    public sealed class GameObject : Object
    {
        public GameObject(string name) => throw null;
        public int layer => throw null;
        public T AddComponent<T>() where T : Component => throw null;
    }

    public class Component : Object
    {
        public GameObject gameObject => throw null;
        public Transform transform => throw null;
        public bool TryGetComponent<T>(out T component) => throw null;
        public T GetComponentInParent<T>() => throw null;
        public T[] GetComponentsInChildren<T>() => throw null;
    }

    public class Transform : Component
    {
        public Vector3 position { get; set; }
        public Quaternion rotation { get; set; }
        public Vector3 localPosition => throw null;
        public Quaternion localRotation => throw null;
        public Vector3 eulerAngles => throw null;
        public Vector3 lossyScale => throw null;
        public Matrix4x4 localToWorldMatrix => throw null;
        public Vector3 TransformPoint(Vector3 position) => throw null;
    }

    public class Behaviour : Component
    {
        public bool isActiveAndEnabled => throw null;
    }

    public class Renderer : Component
    {
        public bool isPartOfStaticBatch => throw null;
    }

    public class MonoBehaviour : Behaviour { }

    public sealed class Mesh : Object
    {
        public bool isReadable => throw null;
        public Vector3[] vertices => throw null;
        public int[] triangles => throw null;
    }

    public sealed class MeshFilter : Component
    {
        public Mesh sharedMesh => throw null;
    }

    public class Collider : Component
    {
        public bool enabled => throw null;
        public bool isTrigger => throw null;
    }

    public class SphereCollider : Collider { }

    public class CapsuleCollider : Collider { }

    public class MeshCollider : Collider
    {
        public Mesh sharedMesh => throw null;
    }

    public class BoxCollider : Collider
    {
        public Vector3 center => throw null;
        public Vector3 size => throw null;
    }

    public sealed class Terrain : Behaviour
    {
        public TerrainData terrainData => throw null;
    }

    public sealed class TerrainData : Object
    {
        public int heightmapResolution => throw null;
        public Vector3 size => throw null;
        public float[,] GetHeights(int xBase, int yBase, int width, int height) => throw null;
    }

    public class TextAsset : Object
    {
        public byte[] bytes => throw null;
    }

    public sealed class AddComponentMenu : Attribute
    {
        public AddComponentMenu(string menuName) { }
    }

    public class DefaultExecutionOrder : Attribute
    {
        public DefaultExecutionOrder(int order) { }
    }

    public sealed class DisallowMultipleComponent : Attribute { }

    public sealed class MinAttribute : Attribute
    {
        public MinAttribute(float min) { }
    }

    public sealed class RangeAttribute : Attribute
    {
        public RangeAttribute(float min, float max) { }
    }
}
