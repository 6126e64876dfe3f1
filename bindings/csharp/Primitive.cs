// How each of C#'s primitive types is logged.
using System;

namespace Retick
{
    internal sealed class Primitive
    {
        private const long Ones = 0x0101010101010101;

        private static readonly Primitive[] All =
        {
            new Primitive(true, Native.FieldType.Bool, 1),
            new Primitive('\u0101', Native.FieldType.U16, 2),
            new Primitive((sbyte)1, Native.FieldType.I8, 1),
            new Primitive((byte)1, Native.FieldType.U8, 1),
            new Primitive((short)0x0101, Native.FieldType.I16, 2),
            new Primitive((ushort)0x0101, Native.FieldType.U16, 2),
            new Primitive(0x01010101, Native.FieldType.I32, 4),
            new Primitive(0x01010101U, Native.FieldType.U32, 4),
            new Primitive(Ones, Native.FieldType.I64, 8),
            new Primitive((ulong)Ones, Native.FieldType.U64, 8),
            new Primitive(BitConverter.ToSingle(BitConverter.GetBytes(Ones), 0),
                Native.FieldType.F32, 4),
            new Primitive(BitConverter.Int64BitsToDouble(Ones), Native.FieldType.F64, 8),
        };

        public readonly object Probe; // a value with no byte of zero
        public readonly Native.FieldType Type;
        public readonly uint Size;

        private Primitive(object probe, Native.FieldType type, uint size)
        {
            Probe = probe;
            Type = type;
            Size = size;
        }

        public bool IsSignedInteger =>
            Probe is sbyte || Probe is short || Probe is int || Probe is long;

        // Null for a pointer or a native integer.
        public static Primitive Of(Type type)
        {
            return Array.Find(All, each => each.Probe.GetType() == type);
        }
    }
}
