// The code for structs, classes and interfaces. An object of a class is a link, so it may be shared
// and in a cycle. Where its class has relatives, it is a choice among them, whichever of their types
// the reference to it has.
using Microsoft.CodeAnalysis;

namespace Retick.Generator;

internal sealed partial class Source
{
    private readonly Dictionary<ITypeSymbol, int> bodies = new(SymbolEqualityComparer.Default);
    private readonly Dictionary<ISymbol, string> accessors = new(SymbolEqualityComparer.Default);
    private readonly HashSet<string> added = [];

    private Code? Composite(ITypeSymbol type, int n)
    {
        if (type is not INamedTypeSymbol { TypeKind: TypeKind.Struct or TypeKind.Class or TypeKind.Interface, IsRefLikeType: false } named ||
            !(catalog.IsOwn(type) || catalog.IsListed(type) || IsPlainStruct(named)))
        {
            return null;
        }
        if (named.IsValueType)
        {
            int body = Body(named);
            return new($"PutBody{body}(tree, value);", $"value = New{body}(tree, item, value); GetBody{body}(tree, item, ref value); return value;");
        }
        List<INamedTypeSymbol> classes = catalog.ClassesOf(named);
        foreach (INamedTypeSymbol twice in classes.GroupBy(Catalog.NameOf).SelectMany(group => group.Skip(1)))
        {
            catalog.Refuse(twice, "another subclass has its name; give one a [RetickName]");
        }
        bool isChoice = classes.Any(IsAmongOthers);
        string Each(Func<INamedTypeSymbol, int, string> text) => string.Concat(classes.Select(each => text(each, Body(each))));
        string put = Each((each, body) => $"if (value.GetType() == typeof({Spell(each)})) {{ {PutAs(each, body)} return; }}");
        string make = Each((each, body) => $"if ({(IsAmongOthers(each) ? $"held == \"{Catalog.NameOf(each)}\"" : "held == null")}) " +
            $"return New{body}(tree, item{(IsAmongOthers(each) ? " + 1" : "")}, " +
            $"old != null && old.GetType() == typeof({Spell(each)}) ? ({Spell(each)})old : default({Spell(each)}));");
        string fill = Each((each, body) => $"if (value.GetType() == typeof({Spell(each)})) {{ var real = ({Spell(each)})value; " +
            $"GetBody{body}(tree, item{(IsAmongOthers(each) ? " + 1" : "")}, ref real); }}");
        foreach (INamedTypeSymbol boxed in classes.Where(each => each.IsValueType))
        {
            catalog.Refuse(boxed, $"it is a struct that would be boxed as {named.Name}; make it a class");
        }
        methods.Append($$"""
            private static readonly Writer<object> Object{{n}} = (tree, value) =>
            {
                {{put}}
                throw tree.Fail("it is a " + value.GetType().FullName + ", which is not a class of this assembly, or is generic");
            };
            private static object Make{{n}}(Tree tree, uint item, object old)
            {
                string held = {{(isChoice ? "tree.Get(item).Shape == Shape.Choice ? tree.GetAlternative(item) : null" : "null")}};
                {{make}}
                throw tree.Fail("the log has a class that the program has not");
            }
            private static void Fill{{n}}(Tree tree, uint item, object value) { {{fill}} }
            """);
        return new($"tree.Link(value, Object{n});", $"return tree.GetObject(item, value, Make{n}, Fill{n});");
    }

    /// <summary>A struct of another assembly, such as a vector, is taken if all that can be seen of it is public fields. Reference
    /// assemblies hide the private fields of the system's own structs, so those are not.</summary>
    private static bool IsPlainStruct(INamedTypeSymbol type)
    {
        string space = type.ContainingNamespace.ToDisplayString();
        IFieldSymbol[] fields = type.GetMembers().OfType<IFieldSymbol>().Where(field => !field.IsStatic).ToArray();
        return type.IsValueType && (space == "System.Numerics" || space.Split('.')[0] != "System") &&
            fields.Length > 0 && fields.All(field => field.DeclaredAccessibility == Accessibility.Public);
    }

    private bool IsAmongOthers(INamedTypeSymbol type)
    {
        return catalog.ClassesOf(catalog.TopOf(type)).Count > 1 ||
            type.AllInterfaces.Any(each => catalog.IsOwn(each) && catalog.ClassesOf(each).Count > 1);
    }

    private string PutAs(INamedTypeSymbol type, int body)
    {
        string put = $"PutBody{body}(tree, ({Spell(type)})value);";
        return IsAmongOthers(type) ? $"tree.Open(Shape.Choice); tree.Name({Name(Catalog.NameOf(type))}, 0); {put} tree.Close();" : put;
    }

    /// <summary>The number of the methods that put and get the members of exactly this type.</summary>
    private int Body(INamedTypeSymbol type)
    {
        if (bodies.TryGetValue(type, out int known))
        {
            return known;
        }
        int n = bodies[type] = bodies.Count;
        List<Member> members = catalog.MembersOf(type).OrderBy(each => each.Name, StringComparer.Ordinal).ToList();
        string put = string.Concat(members.Select(PutMember));
        string get = string.Concat(members.Select(GetMember));
        string make = MakeBody(type, members, n);
        methods.Append($$"""
            private static void PutBody{{n}}(Tree tree, {{Spell(type)}} value) { tree.Open(Shape.Struct); {{put}} tree.Close(); }
            private static void GetBody{{n}}(Tree tree, uint item, ref {{Spell(type)}} value) { tree.Get(item, Shape.Struct); {{get}} }
            private static {{Spell(type)}} New{{n}}(Tree tree, uint item, {{Spell(type)}} value) { {{make}} }
            """);
        return n;
    }

    private string PutMember(Member member)
    {
        string put = $"tree.Name({Name(member.Name)}, {member.Flags}); Put{Number(member.Type, member.Symbol)}(tree, {Access(member)});";
        return (member.Flags & Member.Cosmetic) != 0 ? $"if (tree.WantsCosmetic) {{ {put} }}" : put;
    }

    /// <summary>A member that cannot be set must be right already, or hold an object that can be reused.</summary>
    private string GetMember(Member member)
    {
        string item = $"tree.Member(item, {Name(member.Name)})";
        string get = $"Get{Number(member.Type, member.Symbol)}(tree, {item}, {Access(member)})";
        if (member.CanSet)
        {
            return $"{Access(member)} = {get};";
        }
        return member.IsComputed
            ? $"tree.Skip({item});"
            : $"if (!Tree.Same({get}, {Access(member)})) throw tree.Fail(\"{member.Symbol.Name} is read-only, and no constructor takes it, so it cannot be loaded\");";
    }

    /// <summary>A private member is reached through a property that is added to its type.</summary>
    private string Access(Member member)
    {
        ISymbol symbol = member.Symbol;
        bool inReach = catalog.CanReach(symbol) && (symbol is not IPropertySymbol { SetMethod: { } setter } || catalog.CanReach(setter));
        string owner = symbol.ContainingType.IsValueType ? "value" : $"(({Spell(symbol.ContainingType)})value)";
        if (inReach || !Catalog.IsOpen(symbol.ContainingType))
        {
            return $"{owner}.@{symbol.Name}";
        }
        if (accessors.TryAdd(symbol, $"RetickMember{accessors.Count}"))
        {
            string set = member.CanSet ? $"set {{ this.@{symbol.Name} = value; }}" : "";
            AddInside(symbol.ContainingType, $"internal {Spell(member.Type)} {accessors[symbol]} {{ get {{ return this.@{symbol.Name}; }} {set} }}");
        }
        return $"{owner}.{accessors[symbol]}";
    }

    private void AddInside(INamedTypeSymbol type, string code)
    {
        for (INamedTypeSymbol? outer = type; outer != null; outer = outer.ContainingType)
        {
            string kind = (outer.IsRecord ? "record " : "") + (outer.IsValueType ? "struct" : "class");
            code = $"partial {kind} @{outer.Name} {{ {code} }}";
        }
        code = type.ContainingNamespace.IsGlobalNamespace ? code : $"namespace {type.ContainingNamespace.ToDisplayString()} {{ {code} }}";
        if (added.Add(code))
        {
            partials.AppendLine(code);
        }
    }
}
