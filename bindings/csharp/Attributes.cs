// What reflection cannot see about a field. On a nested struct, a mark covers all of its fields.
using System;

namespace Retick
{
    /// <summary>Identifies the row; several key fields form one key.</summary>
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
