// A nested value on its way into or out of the library. Generated code calls this; a game need not.
using System;
using System.Collections.Generic;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Text;

namespace Retick
{
    public delegate void Writer<T>(Tree tree, T value);

    /// <summary>Returns the value of an item. It reuses the objects of the old value.</summary>
    public delegate T Reader<T>(Tree tree, uint item, T old);

    /// <summary>The types of retick.h that a nested value can have.</summary>
    public enum Shape : uint
    {
        Any = 0, I8, U8, I16, U16, I32, U32, I64, U64, F32, F64,
        Bool = 14, Enum, String, Blob, Struct = 19, Null = 32, List, Map, Set, Choice, Link,
    }

    [StructLayout(LayoutKind.Sequential)]
    public struct Item
    {
        public ulong Bits;
        public Shape Shape;
        public uint Count, Next, Shared;
        internal IntPtr Bytes;
        internal UIntPtr Size;
        internal IntPtr Name;
        internal UIntPtr NameSize;
    }

    /// <summary>Stops a walk through the game's objects once the recorder has failed.</summary>
    internal sealed class StoppedException : Exception { }

    public sealed class Tree
    {
        private const uint Reads = 1, Cosmetic = 4;
        private const int MostBeingMade = 512;

        private readonly Dictionary<object, int> numbers = new Dictionary<object, int>(new ByReference());
        private readonly List<KeyValuePair<object, Writer<object>>> objects =
            new List<KeyValuePair<object, Writer<object>>>();
        private readonly Dictionary<uint, object> loaded = new Dictionary<uint, object>();
        private readonly Queue<Action> unfilled = new Queue<Action>();
        private readonly Queue<Action> unkeyed = new Queue<Action>();
        private byte[] text = new byte[256];
        private IntPtr handle;
        private int making;

        internal Tree() { }

        public bool WantsCosmetic { get; private set; }

        internal bool IsReading { get; private set; }

        internal void Begin(IntPtr opened)
        {
            uint wants = Native.retick_tree_wants(opened);
            handle = opened;
            WantsCosmetic = (wants & Cosmetic) != 0;
            IsReading = (wants & Reads) != 0;
        }

        internal bool End()
        {
            IntPtr ending = handle;
            handle = IntPtr.Zero;
            making = 0;
            numbers.Clear();
            objects.Clear();
            loaded.Clear();
            unfilled.Clear();
            unkeyed.Clear();
            return Native.retick_tree_end(ending) != 0;
        }

        /// <summary>Stops the recorder, and names the place. Throw what it returns.</summary>
        public Exception Fail(string message)
        {
            Native.retick_tree_fail(handle, Native.ToUtf8(message));
            return new StoppedException();
        }

        public static byte[] Utf8(string name)
        {
            return Encoding.UTF8.GetBytes(name);
        }

        // ---- Writing ----

        /// <summary>A value, and then each object that it leads to.</summary>
        internal void PutWhole<T>(T value, Writer<T> write)
        {
            write(this, value);
            IntPtr number, type;
            while (Native.retick_put_next(handle, out number, out type) != 0)
            {
                KeyValuePair<object, Writer<object>> next = objects[number.ToInt32()];
                next.Value(this, next.Key);
            }
        }

        public void Put(Shape shape, long bits)
        {
            Native.retick_put_bits(handle, shape, bits);
        }

        public void Put(float value)
        {
            Put(Shape.F32, BitConverter.SingleToInt32Bits(value));
        }

        public void Put(double value)
        {
            Put(Shape.F64, BitConverter.DoubleToInt64Bits(value));
        }

        public void Put(string value)
        {
            if (value == null)
            {
                Put(Shape.Null, 0);
                return;
            }
            if (text.Length < Encoding.UTF8.GetMaxByteCount(value.Length))
            {
                text = new byte[2 * Encoding.UTF8.GetMaxByteCount(value.Length)];
            }
            int size = Encoding.UTF8.GetBytes(value, 0, value.Length, text, 0);
            Native.retick_put_value(handle, Shape.String, text, new UIntPtr((uint)size));
        }

        public void PutEnum(int value, byte[] name)
        {
            Native.retick_put_enum(handle, value, name, new UIntPtr((uint)name.Length));
        }

        public void Name(byte[] name, uint flags)
        {
            Native.retick_put_name(handle, name, new UIntPtr((uint)name.Length), flags);
        }

        public void Open(Shape shape)
        {
            if (Native.retick_put_open(handle, shape) == 0)
            {
                throw new StoppedException();
            }
        }

        public void Close()
        {
            Native.retick_put_close(handle);
        }

        /// <summary>An object of a class, which is put once however many references lead to it.</summary>
        public void Link(object value, Writer<object> write)
        {
            int number;
            if (value == null)
            {
                Put(Shape.Null, 0);
                return;
            }
            if (!numbers.TryGetValue(value, out number))
            {
                numbers.Add(value, number = objects.Count);
                objects.Add(new KeyValuePair<object, Writer<object>>(value, write));
            }
            Native.retick_put_link(handle, new IntPtr(number), IntPtr.Zero);
        }

        // ---- Reading ----

        /// <summary>Objects are filled after what leads to them, and sets and maps after those, whose
        /// contents may decide where they go.</summary>
        internal T GetWhole<T>(uint item, T old, Reader<T> read)
        {
            T value = read(this, item, old);
            while (unfilled.Count + unkeyed.Count > 0)
            {
                (unfilled.Count > 0 ? unfilled : unkeyed).Dequeue()();
            }
            return value;
        }

        public Item Get(uint item, Shape shape = Shape.Any)
        {
            Item got;
            if (Native.retick_get(handle, item, shape, out got) == 0)
            {
                throw new StoppedException();
            }
            return got;
        }

        public bool IsNull(uint item)
        {
            return Get(item).Shape == Shape.Null;
        }

        public string GetString(uint item)
        {
            if (IsNull(item))
            {
                return null;
            }
            Item got = Get(item, Shape.String);
            return Encoding.UTF8.GetString(Native.Copy(got.Bytes, (int)got.Size.ToUInt32()));
        }

        /// <summary>The name of what a choice holds, which is the next item.</summary>
        public string GetAlternative(uint item)
        {
            Item held = Get(Get(item, Shape.Choice).Count == 1 ? item + 1 : 0);
            return Encoding.UTF8.GetString(Native.Copy(held.Name, (int)held.NameSize.ToUInt32()));
        }

        public uint Member(uint item, byte[] name)
        {
            return Native.retick_get_member(handle, item, name, new UIntPtr((uint)name.Length));
        }

        /// <summary>For a member that the program works out by itself.</summary>
        public void Skip(uint item)
        {
            for (uint end = Get(item).Next; item < end; item++)
            {
                Get(item);
            }
        }

        /// <summary>The object that an item is or links to. `make` is given the old object, unless
        /// that has been reused already, and `fill` then runs later.</summary>
        public T GetObject<T>(uint item, T old, Func<Tree, uint, object, object> make,
            Action<Tree, uint, object> fill) where T : class
        {
            Item got = Get(item);
            if (got.Shape == Shape.Null)
            {
                return null;
            }
            uint home = got.Shape == Shape.Link ? (uint)got.Bits : item;
            object value;
            if (!loaded.TryGetValue(home, out value))
            {
                bool reuses = old != null && !numbers.ContainsKey(old);
                if (reuses)
                {
                    numbers[old] = 0;
                }
                loaded.Add(home, null);
                if (++making > MostBeingMade)
                {
                    throw Fail("constructors need each other's objects, past the limit of 512 levels");
                }
                object made = value = loaded[home] = make(this, home, reuses ? old : null);
                making--;
                numbers[made] = 0;
                unfilled.Enqueue(() => fill(this, home, made));
            }
            if (value == null)
            {
                throw Fail("it is in a cycle through its own constructor; give its class one that takes nothing");
            }
            return value as T ?? throw Fail("the log has an object of another class");
        }

        /// <summary>Objects go by identity, since one that is being loaded may not be filled yet.</summary>
        public static bool Same<T>(T one, T other)
        {
            return one is string || one is ValueType ? Equals(one, other) : ReferenceEquals(one, other);
        }

        /// <summary>Runs an insertion into a set or a map once its keys are filled in.</summary>
        public void WhenFilled(Action insert)
        {
            unkeyed.Enqueue(insert);
        }

        private sealed class ByReference : IEqualityComparer<object>
        {
            bool IEqualityComparer<object>.Equals(object one, object other)
            {
                return ReferenceEquals(one, other);
            }

            int IEqualityComparer<object>.GetHashCode(object value)
            {
                return RuntimeHelpers.GetHashCode(value);
            }
        }
    }
}
