// The two ways to run the generator: inside the compiler, and as a program that writes a file.
using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.CSharp;

namespace Retick.Generator;

[Generator]
public sealed class Generator : IIncrementalGenerator
{
    public void Initialize(IncrementalGeneratorInitializationContext context)
    {
        context.RegisterSourceOutput(context.CompilationProvider, (output, compilation) =>
        {
            var catalog = new Catalog(compilation);
            string source = Source.Write(catalog);
            catalog.Faults.ForEach(output.ReportDiagnostic);
            if (catalog.Faults.Count == 0 && catalog.Roots.Count > 0)
            {
                output.AddSource("Retick.g.cs", source);
            }
        });
    }

    private static int Main(string[] arguments)
    {
        if (arguments.Length < 2)
        {
            Console.Error.WriteLine("Usage: dotnet Retick.Generator.dll OUTPUT.cs (FILE.cs | FILE.dll | FOLDER)...");
            return 2;
        }
        try
        {
            var catalog = new Catalog(Compile(arguments[1..], Path.GetFullPath(arguments[0])));
            string source = Source.Write(catalog);
            catalog.Faults.ForEach(Console.Error.WriteLine);
            if (catalog.Faults.Count == 0)
            {
                File.WriteAllText(arguments[0], source);
            }
            return catalog.Faults.Count == 0 ? 0 : 1;
        }
        catch (Exception exception) when (exception is IOException or UnauthorizedAccessException)
        {
            Console.Error.WriteLine(exception.Message);
            return 2;
        }
    }

    private static CSharpCompilation Compile(string[] paths, string output)
    {
        string[] files = paths
            .SelectMany(path => Directory.Exists(path) ? Directory.GetFiles(path, "*", SearchOption.AllDirectories) : [path])
            .Select(Path.GetFullPath).Where(file => file != output).Distinct().Order(StringComparer.Ordinal).ToArray();
        string[] system = Directory.GetFiles(Path.GetDirectoryName(typeof(object).Assembly.Location)!, "*.dll");
        return CSharpCompilation.Create(
            "Game",
            files.Where(file => file.EndsWith(".cs", StringComparison.Ordinal))
                .Select(file => CSharpSyntaxTree.ParseText(File.ReadAllText(file), path: file)),
            files.Where(file => file.EndsWith(".dll", StringComparison.Ordinal)).Concat(system)
                .Select(file => MetadataReference.CreateFromFile(file)),
            new CSharpCompilationOptions(OutputKind.DynamicallyLinkedLibrary, allowUnsafe: true));
    }
}
