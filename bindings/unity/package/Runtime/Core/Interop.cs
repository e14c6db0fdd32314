using System;
using System.Runtime.InteropServices;
using System.Text;

namespace Throng
{
    /// <summary>A call was refused, and has changed nothing. The message names the cause.</summary>
    public sealed class ThrongException : Exception
    {
        internal ThrongException(Result result, string message) : base(message) => Result = result;

        /// <summary>The kind of cause.</summary>
        public Result Result { get; }
    }

    /// <summary>Owns an object of the native library. After it is disposed, calls on it are refused.</summary>
    public abstract class NativeObject : IDisposable
    {
        internal readonly Handle Handle;

        private protected NativeObject(Handle handle) => Handle = handle;

        /// <summary>Frees what was never disposed.</summary>
        ~NativeObject() => Destroy();

        /// <summary>Frees it now. A second call does nothing.</summary>
        public void Dispose()
        {
            Destroy();
            GC.SuppressFinalize(this);
        }

        private protected abstract void Destroy();
    }

    [StructLayout(LayoutKind.Sequential)]
    internal readonly struct Handle
    {
        private readonly ulong bits;
    }

    public partial struct Vec3
    {
        /// <summary>From its parts.</summary>
        public Vec3(float x, float y, float z) => (X, Y, Z) = (x, y, z);

        /// <inheritdoc/>
        public override string ToString() => FormattableString.Invariant($"({X}, {Y}, {Z})");
    }

    internal static unsafe class Interop
    {
        internal static void Check(Result result)
        {
            if (result != Result.Ok)
                throw new ThrongException(result, Marshal.PtrToStringUTF8((IntPtr)Native.throng_last_error()));
        }

        internal static void SameLength(int wanted, int given, string name)
        {
            if (wanted != given)
                throw new ArgumentException($"It has {given} items, where {wanted} are needed.", name);
        }

        internal static int Within(int index, int length) =>
            (uint)index < length ? index : throw new ArgumentOutOfRangeException(nameof(index));

        internal static byte[] Utf8(string text, string name)
        {
            if ((text ?? throw new ArgumentNullException(name)).IndexOf('\0') >= 0)
                throw new ArgumentException("It holds a zero character.", name);
            return Encoding.UTF8.GetBytes(text + "\0");
        }
    }
}
