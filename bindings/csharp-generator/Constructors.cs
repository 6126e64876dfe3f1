// How an object or a struct comes to be when it is loaded. The old one is kept if it can take the
// logged values. Otherwise, as for a record or a readonly struct, a constructor is called whose
// parameters have the names and types of members. GetBody then sets and checks all the members.
using Microsoft.CodeAnalysis;

namespace Retick.Generator;

internal sealed partial class Source
{
    /// <summary>The members that a constructor takes, and those that its initializer sets.</summary>
    private sealed record Creation(IMethodSymbol Constructor, List<Member> Passed, List<Member> Initialized)
    {
        public List<Member> Given => [.. Passed, .. Initialized];
    }

    /// <summary>The constructor that leaves the fewest read-only members out, and of those the shortest.</summary>
    private Creation? ChooseCreation(INamedTypeSymbol type, List<Member> members)
    {
        bool CanCall(ISymbol symbol) => catalog.CanReach(symbol) || Catalog.IsOpen(type);
        Creation Plan(IMethodSymbol constructor)
        {
            List<Member> passed = constructor.Parameters.Select(each => members.First(member => member.IsGivenBy(each))).ToList();
            return new(constructor, passed, members.Where(
                each => (each.IsRequired || (each.IsInitOnly && !passed.Contains(each))) && catalog.CanReach(each.Symbol)).ToList());
        }
        return type.InstanceConstructors
            .Where(each => CanCall(each) && each.Parameters.All(parameter => members.Any(member => member.IsGivenBy(parameter))))
            .Select(Plan)
            .OrderByDescending(each => each.Given.Distinct().Count(member => !member.CanSet)).ThenBy(each => each.Passed.Count)
            .FirstOrDefault();
    }

    /// <summary>Returns `value`, which may be null, or else a new one.</summary>
    private string MakeBody(INamedTypeSymbol type, List<Member> members, int n)
    {
        string isOld = type.IsValueType ? "true" : "(object)value != null";
        Creation? creation = ChooseCreation(type, members);
        if (creation == null)
        {
            return $"if ({isOld}) return value; throw tree.Fail(\"{type.Name} cannot be loaded: give it a constructor that takes " +
                "nothing, or whose parameters have the names and types of its members\");";
        }
        List<Member> given = creation.Given;
        string Each(Func<Member, int, string> text) => string.Concat(given.Select(text));
        string read = Each((each, i) => $"var given{i} = Get{Number(each.Type, each.Symbol)}(tree, tree.Member(item, {Name(each.Name)}), " +
            $"{isOld} ? {Access(each)} : default({Spell(each.Type)}));");
        string isRight = Each((each, i) => each.CanSet ? "" : $" && Tree.Same(given{i}, {Access(each)})");
        return $"tree.Get(item, Shape.Struct); {read} return {isOld}{isRight} ? value : {Create(type, creation, n)};";
    }

    private string Create(INamedTypeSymbol type, Creation creation, int n)
    {
        int passed = creation.Passed.Count;
        string Names(int count) => string.Join(",", Enumerable.Range(0, count).Select(i => $"given{i}"));
        string initializer = string.Concat(creation.Initialized.Select((each, i) => $"@{each.Symbol.Name} = given{passed + i},"));
        string create = $"new {Spell(type)}({Names(passed)}) {{ {initializer} }}";
        if (catalog.CanReach(creation.Constructor))
        {
            return create;
        }
        string parameters = string.Join(",", creation.Given.Select((each, i) => $"{Spell(each.Type)} given{i}"));
        AddInside(type, $"internal static {Spell(type)} RetickCreate{n}({parameters}) {{ return {create}; }}");
        return $"{Spell(type)}.RetickCreate{n}({Names(creation.Given.Count)})";
    }
}
