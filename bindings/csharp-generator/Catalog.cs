// What the compiler knows of the game's types: which are described, their members and their
// subclasses, and what of them cannot be recorded.
using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.CSharp;
using Microsoft.CodeAnalysis.CSharp.Syntax;

namespace Retick.Generator;

/// <summary>A field or a property. One that cannot be set is worked out by the game, or is loaded by
/// making its object anew.</summary>
internal sealed record Member(ISymbol Symbol, ITypeSymbol Type, string Name, uint Flags, bool CanSet, bool IsComputed)
{
    public const uint Key = 1;
    public const uint Cosmetic = 2;

    public bool IsRequired => Symbol is IPropertySymbol { IsRequired: true } or IFieldSymbol { IsRequired: true };

    public bool IsInitOnly => Symbol is IPropertySymbol { SetMethod.IsInitOnly: true };

    /// <summary>`rawValue` stands for `RawValue`, `_rawValue` and `m_rawValue`.</summary>
    public bool IsGivenBy(IParameterSymbol parameter)
    {
        string name = Symbol.Name.StartsWith("m_", StringComparison.Ordinal) ? Symbol.Name[2..] : Symbol.Name.TrimStart('_');
        return !IsComputed && parameter.RefKind is RefKind.None or RefKind.In &&
            name.Equals(parameter.Name, StringComparison.OrdinalIgnoreCase) && SymbolEqualityComparer.Default.Equals(Type, parameter.Type);
    }
}

internal sealed class Catalog
{
    private static readonly DiagnosticDescriptor CannotRecord =
        new("RETICK1", "A type cannot be recorded", "{0} cannot be recorded: {1}", "Retick", DiagnosticSeverity.Error, true);

    private readonly Compilation compilation;
    private readonly List<INamedTypeSymbol> ownTypes;
    private readonly Dictionary<ITypeSymbol, string[]> listedMembers = new(SymbolEqualityComparer.Default);

    public Catalog(Compilation compilation)
    {
        this.compilation = compilation;
        ownTypes = TypesIn(compilation.Assembly.GlobalNamespace).ToList();
        Roots = ownTypes.Where(type => Find(type, "RetickDescribe") != null && !type.IsGenericType).ToList();
        foreach (AttributeData listed in compilation.Assembly.GetAttributes().Where(each => Is(each, "RetickDescribeType")))
        {
            if (listed.ConstructorArguments is [{ Value: INamedTypeSymbol type }, var members])
            {
                listedMembers[type] = members.Values.Select(name => name.Value as string ?? "").ToArray();
                Roots.Add(type);
            }
        }
    }

    /// <summary>The types that get State, Input, Save and Load.</summary>
    public List<INamedTypeSymbol> Roots { get; }

    public List<Diagnostic> Faults { get; } = [];

    public void Refuse(ISymbol where, string why)
    {
        Faults.Add(Diagnostic.Create(CannotRecord, where.Locations.FirstOrDefault(place => place.IsInSource), where.ToDisplayString(), why));
    }

    public bool IsOwn(ISymbol symbol) => SymbolEqualityComparer.Default.Equals(symbol.ContainingAssembly, compilation.Assembly);

    public bool IsListed(ITypeSymbol type) => listedMembers.ContainsKey(type);

    public bool CanReach(ISymbol symbol) => compilation.IsSymbolAccessibleWithin(symbol, compilation.Assembly);

    /// <summary>Whether code can be added inside the type, where its private members are in reach.</summary>
    public static bool IsOpen(INamedTypeSymbol? type)
    {
        return type == null || (!type.IsGenericType && IsOpen(type.ContainingType) && type.DeclaringSyntaxReferences.Any(
            each => each.GetSyntax() is TypeDeclarationSyntax declared && declared.Modifiers.Any(SyntaxKind.PartialKeyword)));
    }

    public static string NameOf(ISymbol symbol) => Find(symbol, "RetickName")?.ConstructorArguments[0].Value as string ?? symbol.Name;

    /// <summary>The type that an object is linked as: its topmost base class in the game's own code.</summary>
    public INamedTypeSymbol TopOf(INamedTypeSymbol type) => type.BaseType is { } parent && IsOwn(parent) ? TopOf(parent) : type;

    /// <summary>The types that a value of this type may really have.</summary>
    public List<INamedTypeSymbol> ClassesOf(INamedTypeSymbol type)
    {
        return ownTypes.Where(each => !each.IsGenericType).Prepend(type).Distinct<INamedTypeSymbol>(SymbolEqualityComparer.Default)
            .Where(each => !each.IsAbstract && !each.IsStatic && each.TypeKind is TypeKind.Class or TypeKind.Struct)
            .Where(each => compilation.HasImplicitConversion(each, type) && !compilation.ClassifyCommonConversion(each, type).IsUserDefined)
            .ToList();
    }

    /// <summary>Those of base classes first. A base class in another assembly, such as MonoBehaviour, adds none unless it is listed.</summary>
    public List<Member> MembersOf(INamedTypeSymbol type)
    {
        if (listedMembers.TryGetValue(type, out string[]? names))
        {
            return names.Select(name => Listed(type, name)).OfType<Member>().ToList();
        }
        List<Member> members = type.BaseType is { } parent && (IsOwn(parent) || IsListed(parent)) ? MembersOf(parent) : [];
        foreach (ISymbol symbol in type.GetMembers().Where(each => !each.IsStatic))
        {
            ISymbol shown = (symbol as IFieldSymbol)?.AssociatedSymbol ?? symbol;
            bool isStored = symbol is IFieldSymbol && shown is not IEventSymbol;
            bool isComputed = symbol is IPropertySymbol && Find(symbol, "RetickName") != null && !IsAutomatic(symbol);
            if ((isStored || isComputed) && Find(shown, "RetickIgnore") == null && Find(symbol, "RetickIgnore") == null)
            {
                members.Add(Describe(shown, isComputed));
            }
        }
        foreach (Member twice in members.GroupBy(each => each.Name).SelectMany(group => group.Skip(1)))
        {
            Refuse(twice.Symbol, "another member has its name; give one a [RetickName]");
        }
        return members;
    }

    private static bool IsAutomatic(ISymbol property)
    {
        return property.ContainingType.GetMembers().OfType<IFieldSymbol>()
            .Any(field => SymbolEqualityComparer.Default.Equals(field.AssociatedSymbol, property));
    }

    private Member? Listed(INamedTypeSymbol type, string name)
    {
        for (INamedTypeSymbol? owner = type; owner != null; owner = owner.BaseType)
        {
            if (owner.GetMembers(name).FirstOrDefault(each => each is IFieldSymbol or IPropertySymbol) is { } symbol)
            {
                return Describe(symbol, false);
            }
        }
        Refuse(type, $"it has no field or property '{name}'");
        return null;
    }

    private Member Describe(ISymbol symbol, bool isComputed)
    {
        uint flags = (Find(symbol, "RetickKey") != null ? Member.Key : 0) | (Find(symbol, "RetickCosmetic") != null ? Member.Cosmetic : 0);
        bool isOpen = IsOpen(symbol.ContainingType);
        if (symbol is IFieldSymbol { IsImplicitlyDeclared: true })
        {
            Refuse(symbol.ContainingType, "it keeps a parameter of its primary constructor; copy that into a field");
        }
        else if (!isOpen && !CanReach(symbol))
        {
            Refuse(symbol, "it is out of reach; make its type partial, and not generic, or mark it [RetickIgnore]");
        }
        return symbol switch
        {
            IFieldSymbol field => new(symbol, field.Type, NameOf(symbol), flags, !field.IsReadOnly, false),
            IPropertySymbol property => new(symbol, property.Type, NameOf(symbol), flags,
                property.SetMethod is { IsInitOnly: false } setter && (isOpen || CanReach(setter)), isComputed),
            _ => throw new ArgumentException("not a member", nameof(symbol)),
        };
    }

    private static bool Is(AttributeData attribute, string name)
    {
        return attribute.AttributeClass?.Name is { } found && (found == name || found == name + "Attribute");
    }

    private static AttributeData? Find(ISymbol symbol, string name) => symbol.GetAttributes().FirstOrDefault(each => Is(each, name));

    private static IEnumerable<INamedTypeSymbol> TypesIn(INamespaceOrTypeSymbol scope)
    {
        return scope.GetMembers().OfType<INamespaceOrTypeSymbol>()
            .SelectMany(inner => inner is INamedTypeSymbol type ? TypesIn(type).Prepend(type) : TypesIn(inner));
    }
}
