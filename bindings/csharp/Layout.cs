// Describes a struct's fields by reflection. It generates no code, so it works ahead of time.
using System;
using System.Collections.Generic;
using System.Reflection;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;

namespace Retick
{
    internal sealed class Layout<TRow> where TRow : struct
    {
        private const BindingFlags Instance =
            BindingFlags.Instance | BindingFlags.Public | BindingFlags.NonPublic;
        private const string BackingSuffix = ">k__BackingField";

        private readonly List<Native.Field> fields = new List<Native.Field>();
        private readonly List<FieldInfo> path = new List<FieldInfo>(); // from the row inwards
        private readonly Pins pins;

        // What the fields around a field pass on to it.
        private struct Marks
        {
            public string Name;
            public Native.FieldFlags Flags;
            public RetickFixedAttribute Fixed;
        }

        private Layout(Pins pins)
        {
            this.pins = pins;
        }

        // Names stay valid for as long as `pins` does.
        public static Native.Field[] Describe(Pins pins, string givenKey)
        {
            var layout = new Layout<TRow>(pins);
            if (givenKey != null)
            {
                layout.fields.Add(new Native.Field
                {
                    Name = pins.Text(givenKey),
                    Type = Native.FieldType.U64,
                    Flags = Native.FieldFlags.Key | Native.FieldFlags.Given,
                });
            }
            RefuseReferences(typeof(TRow), typeof(TRow).Name);
            if (typeof(TRow).IsPrimitive || typeof(TRow).IsEnum)
            {
                layout.AddValue(typeof(TRow), new Marks { Name = "value" });
            }
            else
            {
                layout.AddMembers(typeof(TRow), new Marks());
            }
            return layout.fields.ToArray();
        }

        // Even an ignored one, since the rows are handed over as bytes.
        private static void RefuseReferences(Type type, string name)
        {
            if (type.IsPrimitive || type.IsEnum || type.IsPointer)
            {
                return;
            }
            if (!type.IsValueType)
            {
                throw new ArgumentException("retick: " + name + " is a reference (" + type.Name +
                    "); a row holds values only, so store an id in its place");
            }
            foreach (FieldInfo field in type.GetFields(Instance))
            {
                RefuseReferences(field.FieldType, name + "." + NameOf(field));
            }
        }

        // An auto-property goes by its own name.
        private static string NameOf(FieldInfo field)
        {
            string name = field.Name;
            return name.EndsWith(BackingSuffix, StringComparison.Ordinal)
                ? name.Substring(1, name.Length - 1 - BackingSuffix.Length)
                : name;
        }

        private static TMark MarkOn<TMark>(FieldInfo field) where TMark : Attribute
        {
            PropertyInfo property = NameOf(field) == field.Name
                ? null
                : field.DeclaringType.GetProperty(NameOf(field), Instance);
            return field.GetCustomAttribute<TMark>() ?? property?.GetCustomAttribute<TMark>();
        }

        private static Native.FieldFlags FlagsOn(FieldInfo field)
        {
            return (MarkOn<RetickKeyAttribute>(field) != null ? Native.FieldFlags.Key : 0) |
                (MarkOn<RetickCosmeticAttribute>(field) != null ? Native.FieldFlags.Cosmetic : 0) |
                (MarkOn<RetickRngAttribute>(field) != null ? Native.FieldFlags.Rng : 0);
        }

        private void AddMembers(Type type, Marks outer)
        {
            foreach (FieldInfo field in type.GetFields(Instance))
            {
                if (MarkOn<RetickIgnoreAttribute>(field) != null)
                {
                    continue;
                }
                var marks = new Marks
                {
                    Name = (outer.Name == null ? "" : outer.Name + ".") + NameOf(field),
                    Flags = outer.Flags | FlagsOn(field),
                    Fixed = MarkOn<RetickFixedAttribute>(field) ?? outer.Fixed,
                };
                path.Add(field);
                AddMember(field, marks);
                path.RemoveAt(path.Count - 1);
            }
        }

        private void AddMember(FieldInfo field, Marks marks)
        {
            Type type = field.FieldType;
            var buffer = field.GetCustomAttribute<FixedBufferAttribute>();
            if (buffer != null)
            {
                AddBuffer(field, buffer, marks);
            }
            else if (type.IsPrimitive || type.IsEnum || type.IsPointer)
            {
                AddValue(type, marks);
            }
            else if (type.Assembly == typeof(int).Assembly &&
                !type.Name.StartsWith("ValueTuple", StringComparison.Ordinal) &&
                type.Namespace != "System.Numerics")
            {
                throw Refusal(marks, type, "whose private fields differ between runtimes");
            }
            else if (IsInlineArray(type))
            {
                throw Refusal(marks, type, "an inline array, of which reflection sees one element");
            }
            else
            {
                AddMembers(type, marks);
            }
        }

        private static bool IsInlineArray(Type type)
        {
            return Array.Exists(type.GetCustomAttributes(false),
                mark => mark.GetType().Name == "InlineArrayAttribute");
        }

        // The compiler makes a fixed buffer a struct whose one field is its first element.
        private void AddBuffer(FieldInfo field, FixedBufferAttribute buffer, Marks marks)
        {
            path.Add(field.FieldType.GetFields(Instance)[0]);
            Native.Field described = DescribeValue(buffer.ElementType, marks);
            path.RemoveAt(path.Count - 1);
            if (MarkOn<RetickTextAttribute>(field) == null)
            {
                described.Count = (uint)buffer.Length;
            }
            else if (described.Size == 1)
            {
                described.Type = Native.FieldType.String;
                described.Size = (uint)buffer.Length;
            }
            else
            {
                throw Refusal(marks, buffer.ElementType, "but [RetickText] is for bytes");
            }
            fields.Add(described);
        }

        private void AddValue(Type type, Marks marks)
        {
            fields.Add(DescribeValue(type, marks));
        }

        private Native.Field DescribeValue(Type type, Marks marks)
        {
            Primitive primitive = Primitive.Of(type.IsEnum ? Enum.GetUnderlyingType(type) : type);
            if (primitive == null)
            {
                throw Refusal(marks, type, "whose size and value differ between machines");
            }
            object probe = type.IsEnum ? Enum.ToObject(type, primitive.Probe) : primitive.Probe;
            var field = new Native.Field
            {
                Name = pins.Text(marks.Name),
                Type = primitive.Type,
                Flags = marks.Flags,
                Size = primitive.Size,
                Offset = FindOffset(probe),
            };
            if (marks.Fixed != null)
            {
                if (!primitive.IsSignedInteger || type.IsEnum)
                {
                    throw Refusal(marks, type, "but [RetickFixed] is for signed integers");
                }
                field.Type =
                    primitive.Size == 8 ? Native.FieldType.Fixed64 : Native.FieldType.Fixed32;
                field.Detail = marks.Fixed.FractionBits;
            }
            else if (type.IsEnum && primitive.Size <= 4)
            {
                NameValues(type, primitive.Size, ref field);
            }
            return field;
        }

        // The library widens a narrow enum with its sign, so the names' values are widened alike.
        private void NameValues(Type type, uint size, ref Native.Field field)
        {
            var names = new List<Native.EnumName>();
            var seen = new HashSet<int>();
            int spareBits = 32 - 8 * (int)size;
            foreach (FieldInfo member in type.GetFields(BindingFlags.Public | BindingFlags.Static))
            {
                int value = unchecked((int)Convert.ToInt64(member.GetValue(null)));
                value = value << spareBits >> spareBits;
                if (seen.Add(value))
                {
                    names.Add(new Native.EnumName { Value = value, Name = pins.Text(member.Name) });
                }
            }
            field.Type = Native.FieldType.Enum;
            field.Detail = (uint)names.Count;
            field.Names = names.Count > 0 ? pins.Pin(names.ToArray()) : IntPtr.Zero;
        }

        // Marshal.OffsetOf gives the marshalled layout, in which a bool takes four bytes. The real
        // one is found by setting the field in a row of zeros and looking for it.
        private uint FindOffset(object probe)
        {
            var row = new[] { (TRow)WithProbe(default(TRow), 0, probe) };
            Span<byte> bytes = MemoryMarshal.AsBytes(new Span<TRow>(row));
            uint offset = 0;
            while (bytes[(int)offset] == 0)
            {
                offset++;
            }
            return offset;
        }

        private object WithProbe(object box, int depth, object probe)
        {
            if (depth == path.Count)
            {
                return probe;
            }
            path[depth].SetValue(box, WithProbe(path[depth].GetValue(box), depth + 1, probe));
            return box;
        }

        private static ArgumentException Refusal(Marks marks, Type type, string reason)
        {
            return new ArgumentException("retick: " + typeof(TRow).Name + "." + marks.Name +
                " is " + type.Name + ", " + reason + "; change it, or mark it [RetickIgnore]");
        }
    }
}
