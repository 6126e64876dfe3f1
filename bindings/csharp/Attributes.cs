// What cannot be seen of a type or a field. In a row, a mark on a struct covers all of its fields.
using System;

namespace Retick
{
    /// <summary>Has the generator write State, Input, Save and Load for this type. They record every
    /// field, of this type and of those that it leads to. A type with private fields must be partial.</summary>
    [AttributeUsage(AttributeTargets.Class | AttributeTargets.Struct | AttributeTargets.Interface, Inherited = false)]
    public sealed class RetickDescribeAttribute : Attribute { }

    /// <summary>Describes a type that cannot be edited, by its accessible fields and properties.</summary>
    [AttributeUsage(AttributeTargets.Assembly, AllowMultiple = true)]
    public sealed class RetickDescribeTypeAttribute : Attribute
    {
        public RetickDescribeTypeAttribute(Type type, params string[] members) { }
    }

    /// <summary>In nested state: records a field, a subclass or a computed property under this name.</summary>
    [AttributeUsage(AttributeTargets.Field | AttributeTargets.Property | AttributeTargets.Class | AttributeTargets.Struct, Inherited = false)]
    public sealed class RetickNameAttribute : Attribute
    {
        public RetickNameAttribute(string name) { }
    }

    /// <summary>Identifies a row, or an element of a list; several key fields form one key.</summary>
    [AttributeUsage(AttributeTargets.Field | AttributeTargets.Property)]
    public sealed class RetickKeyAttribute : Attribute { }

    /// <summary>Shown, but never hashed and never a difference.</summary>
    [AttributeUsage(AttributeTargets.Field | AttributeTargets.Property)]
    public sealed class RetickCosmeticAttribute : Attribute { }

    /// <summary>A random generator's state or draw count.</summary>
    [AttributeUsage(AttributeTargets.Field | AttributeTargets.Property)]
    public sealed class RetickRngAttribute : Attribute { }

    /// <summary>Not logged at all, and left untouched by a replay.</summary>
    [AttributeUsage(AttributeTargets.Field | AttributeTargets.Property)]
    public sealed class RetickIgnoreAttribute : Attribute { }

    /// <summary>A signed integer that is fixed point, with this many fraction bits.</summary>
    [AttributeUsage(AttributeTargets.Field | AttributeTargets.Property)]
    public sealed class RetickFixedAttribute : Attribute
    {
        public readonly uint FractionBits;

        public RetickFixedAttribute(uint fractionBits)
        {
            FractionBits = fractionBits;
        }
    }

    /// <summary>A fixed buffer of bytes that holds UTF-8, up to its first zero.</summary>
    [AttributeUsage(AttributeTargets.Field)]
    public sealed class RetickTextAttribute : Attribute { }
}
