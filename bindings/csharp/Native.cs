// retick.h as P/Invoke. Every argument is blittable, so no runtime needs to marshal anything.
using System;
using System.Runtime.InteropServices;
using System.Text;

namespace Retick
{
    // IL2CPP makes a native entry point for each static method with an attribute of this name.
    [AttributeUsage(AttributeTargets.Method)]
    internal sealed class MonoPInvokeCallbackAttribute : Attribute
    {
        public MonoPInvokeCallbackAttribute(Type type) { }
    }

    internal static class Native
    {
        // Where the library is linked into the player itself.
#if RETICK_STATIC || ((UNITY_IOS || UNITY_TVOS || UNITY_WEBGL) && !UNITY_EDITOR)
        private const string Library = "__Internal";
#else
        private const string Library = "retick";
#endif
        private const CallingConvention Cdecl = CallingConvention.Cdecl;

        internal enum FieldType : uint
        {
            I8 = 1, U8, I16, U16, I32, U32, I64, U64, F32, F64,
            Fix16, Fixed32, Fixed64, Bool, Enum, String, Blob,
        }

        [Flags]
        internal enum FieldFlags : uint { None = 0, Key = 1, Cosmetic = 2, Rng = 4, Given = 8 }

        [Flags]
        internal enum TableFlags : uint { State = 1, Input = 2, Unordered = 4, Copies = 8 }

        [StructLayout(LayoutKind.Sequential)]
        internal struct EnumName
        {
            public int Value;
            public IntPtr Name;
        }

        [StructLayout(LayoutKind.Sequential)]
        internal struct Field
        {
            public IntPtr Name;
            public FieldType Type;
            public FieldFlags Flags;
            public uint Offset, Size, Count, Detail;
            public IntPtr Names, Members, Read;
            public IntPtr Reserved0, Reserved1, Reserved2, Reserved3;
        }

        [StructLayout(LayoutKind.Sequential)]
        internal struct Desc
        {
            public UIntPtr Size;
            public IntPtr Program, Build, Match, Peer, Path, ReplayPath;
            public uint Level, Flags, Every, MaxRollback, SnapshotEvery, HistoryFrames;
            public ulong HistoryBytes;
            public IntPtr User, Capture, Save, Load, Desync, Log;
            public IntPtr Allocate, Release, AllocatorUser;
            public IntPtr Write, Read;
            public ulong ReadSize;
            public IntPtr IoUser;
        }

        [StructLayout(LayoutKind.Sequential)]
        internal struct ReportDesc
        {
            public UIntPtr Size;
            public IntPtr Output, Path, Files;
            public UIntPtr FileCount;
            public ulong MaxBytes;
            public uint Flags;
        }

        [UnmanagedFunctionPointer(Cdecl)]
        internal delegate void CaptureCallback(IntPtr recorder, IntPtr user);
        [UnmanagedFunctionPointer(Cdecl)]
        internal delegate int SaveCallback(IntPtr recorder, IntPtr user);
        [UnmanagedFunctionPointer(Cdecl)]
        internal delegate int LoadCallback(long frame, IntPtr bytes, UIntPtr size, IntPtr user);
        [UnmanagedFunctionPointer(Cdecl)]
        internal delegate void DesyncCallback(ref Desync desync, IntPtr user);
        [UnmanagedFunctionPointer(Cdecl)]
        internal delegate void LogCallback(int result, IntPtr message, IntPtr user);

        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern IntPtr retick_version();
        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern IntPtr retick_open(ref Desc desc);
        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern int retick_close(IntPtr recorder);
        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern int retick_status(IntPtr recorder, out IntPtr message);
        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern void retick_crash(IntPtr recorder);
        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern uint retick_define(IntPtr recorder, byte[] name, TableFlags flags,
            Field[] fields, UIntPtr count);
        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern void retick_rows(IntPtr recorder, uint table, ref byte rows,
            UIntPtr count, UIntPtr stride);
        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern void retick_row(IntPtr recorder, uint table, ulong key,
            ref byte row);
        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern int retick_wants_state(IntPtr recorder);
        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern int retick_begin(IntPtr recorder, long frame);
        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern UIntPtr retick_input(IntPtr recorder, uint table, ref byte rows,
            UIntPtr count, UIntPtr capacity, UIntPtr stride);
        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern void retick_phase(IntPtr recorder, byte[] name);
        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern void retick_trace(IntPtr recorder, byte[] label, long value,
            byte[] file, int line);
        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern void retick_end(IntPtr recorder);
        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern int retick_replaying(IntPtr recorder);
        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern void retick_save_bytes(IntPtr recorder, byte[] bytes, UIntPtr size);
        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern void retick_confirm(IntPtr recorder, long frame);
        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern int retick_checksum(IntPtr recorder, long frame, out ulong checksum);
        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern void retick_peer_checksum(IntPtr recorder, uint peer, long frame,
            ulong checksum);
        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern void retick_write_history(IntPtr recorder);
        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern int retick_report(IntPtr recorder, ref ReportDesc desc, IntPtr result);

        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern void retick_language(IntPtr recorder, byte[] name);
        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern void retick_fail(IntPtr recorder, byte[] message);
        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern IntPtr retick_state_begin(IntPtr recorder, byte[] name);
        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern IntPtr retick_input_begin(IntPtr recorder, byte[] name);
        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern IntPtr retick_save_begin(IntPtr recorder);
        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern IntPtr retick_load_begin(IntPtr recorder, IntPtr bytes, UIntPtr size);
        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern uint retick_tree_wants(IntPtr tree);
        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern int retick_tree_end(IntPtr tree);
        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern void retick_tree_fail(IntPtr tree, byte[] message);
        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern void retick_put_value(IntPtr tree, Shape type, byte[] bytes,
            UIntPtr size);
        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern void retick_put_bits(IntPtr tree, Shape type, long bits);
        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern void retick_put_enum(IntPtr tree, int value, byte[] name, UIntPtr size);
        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern int retick_put_open(IntPtr tree, Shape shape);
        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern void retick_put_close(IntPtr tree);
        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern void retick_put_name(IntPtr tree, byte[] name, UIntPtr size, uint flags);
        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern void retick_put_link(IntPtr tree, IntPtr number, IntPtr type);
        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern int retick_put_next(IntPtr tree, out IntPtr number, out IntPtr type);
        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern int retick_get(IntPtr tree, uint index, Shape type, out Item item);
        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern uint retick_get_member(IntPtr tree, uint index, byte[] name,
            UIntPtr size);

        internal static byte[] ToUtf8(string text)
        {
            return Encoding.UTF8.GetBytes(text + "\0");
        }

        internal static string FromUtf8(IntPtr text)
        {
            int length = 0;
            while (text != IntPtr.Zero && Marshal.ReadByte(text, length) != 0)
            {
                length++;
            }
            return Encoding.UTF8.GetString(Copy(text, length));
        }

        internal static byte[] Copy(IntPtr bytes, int length)
        {
            var copy = new byte[length];
            if (length > 0)
            {
                Marshal.Copy(bytes, copy, 0, length);
            }
            return copy;
        }
    }
}
