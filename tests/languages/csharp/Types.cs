// Uses each part of the C# binding. The argument chooses what to try.
using System;
using Retick;

internal enum Narrow : byte { Low = 1, High = 200, Alias = 200 }
internal enum Wide : long { Far = 1L << 40 }

internal struct Point
{
    public int X;
    private readonly int y;

    public Point(int x, int y)
    {
        X = x;
        this.y = y;
    }

    public int Sum => X + y;
}

// Bools and chars come first, since they move the marshalled layout away from the real one.
internal unsafe struct Thing
{
    public bool Flag;
    public char Letter;
    public sbyte Tiny;
    [RetickCosmetic] public ushort Half;
    [RetickKey] public int Id { get; set; }
    [RetickIgnore] public IntPtr Handle;
    public long Debt;
    [RetickRng] public ulong Seed;
    public float Single;
    public double Double;
    public Narrow Narrow;
    public Wide Wide;
    [RetickFixed(16)] public Point At;
    [RetickText] public fixed byte Name[4];
    public fixed short Pair[2];
}

internal struct Order
{
    public bool Urgent;
    [RetickIgnore] public byte Local;
    public int Amount;
}

internal struct WithString { public string Name { get; set; } }
internal struct WithPointer { public IntPtr Handle { get; set; } }
internal struct WithDate { public DateTime When { get; set; } }

internal static class Types
{
    private static unsafe Thing MakeThing()
    {
        var thing = new Thing
        {
            Flag = true,
            Letter = 'é',
            Tiny = -3,
            Half = 65535,
            Id = 7,
            Handle = new IntPtr(99),
            Debt = -9,
            Seed = ulong.MaxValue,
            Single = 0.5f,
            Double = 0.25,
            Narrow = Narrow.High,
            Wide = Wide.Far,
            At = new Point(32768, -65536),
        };
        thing.Name[0] = (byte)'a';
        thing.Pair[0] = -1;
        thing.Pair[1] = 2;
        return thing;
    }

    private static void Play()
    {
        Thing[] things = { MakeThing() };
        Table<Thing> thingTable = null;
        Table<int> totalTable = null;
        int total = 0;
        long frame = 0;
        var options = new Options
        {
            Program = "types",
            Build = "bü1",
            Match = "m",
            Peer = "p",
            MaxRollback = 9,
            Capture = into =>
            {
                into.Rows(thingTable, things);
                into.Row(totalTable, 42, total);
            },
            Save = () => BitConverter.GetBytes(total),
            Load = (loaded, bytes) =>
            {
                frame = loaded;
                total = BitConverter.ToInt32(bytes, 0);
                return true;
            },
            Desync = found => Console.WriteLine("desync {0} {1}", found.Peer, found.Frame),
        };
        using (var recorder = new Recorder(options))
        {
            thingTable = recorder.DefineState<Thing>("things");
            totalTable = recorder.DefineState<int>("total", unordered: true, givenKey: "owner");
            Table<Order> orderTable = recorder.DefineInput<Order>("orders");
            var orders = new Order[2];
            for (; frame < 10 && recorder.Begin(frame); frame++)
            {
                orders[0] = orders[1] = new Order { Urgent = true, Local = 1, Amount = 5 };
                orders[1].Amount = recorder.Replaying ? 0 : 6;
                int live = recorder.Replaying ? 0 : (int)frame % 3;
                int count = recorder.Input(orderTable, orders, live);
                for (int i = 0; i < count; i++)
                {
                    total += orders[i].Amount * orders[i].Local;
                }
                recorder.Trace("total", total);
                recorder.End();
                recorder.Confirm(frame);
                GC.Collect(0);
            }
            ulong checksum;
            if (recorder.TryGetChecksum(9, out checksum))
            {
                recorder.PeerChecksum(2, 9, checksum);
                recorder.PeerChecksum(3, 9, ~checksum);
            }
        }
    }

    private static void Try(Action action)
    {
        try
        {
            action();
        }
        catch (Exception exception)
            when (exception is ArgumentException || exception is FormatException)
        {
            Console.WriteLine(exception.Message);
        }
    }

    private static void Fail()
    {
        var recorder = new Recorder(new Options
        {
            Flags = RecorderFlags.Live,
            Capture = into => { throw new FormatException("thrown in Capture"); },
            Log = (result, reason) => Console.WriteLine("logged {0}: {1}", result, reason),
        });
        Try(() => recorder.DefineState<WithString>("a"));
        Try(() => recorder.DefineState<WithPointer>("b"));
        Try(() => recorder.DefineState<WithDate>("c"));
        Table<Order> orders = recorder.DefineInput<Order>("orders");
        recorder.Begin(0);
        Try(() => recorder.Input(orders, new Order[1], 2));
        Try(recorder.End);
        recorder.End();
        string message;
        Console.WriteLine("status {0} {1}", recorder.Status(out message), message.Length > 0);
        Console.WriteLine("closed {0} {1} {2}", recorder.Close(), recorder.Close(),
            recorder.Begin(1));
    }

    private static void CountGarbage()
    {
        var things = new System.Collections.Generic.List<Thing> { MakeThing() };
        var orders = new Order[2];
        using (var recorder = new Recorder(new Options { Flags = RecorderFlags.Live }))
        {
            Table<Thing> thingTable = recorder.DefineState<Thing>("things");
            Table<Order> orderTable = recorder.DefineInput<Order>("orders");
            long before = 0;
            for (long frame = 0; frame < 1000; frame++)
            {
                before = frame == 10 ? GC.GetAllocatedBytesForCurrentThread() : before;
                recorder.Begin(frame);
                recorder.Input(orderTable, orders, 1);
                recorder.Phase("move");
                recorder.Trace("frame", frame);
                recorder.Rows(thingTable, things);
                recorder.End();
            }
            long garbage = GC.GetAllocatedBytesForCurrentThread() - before;
            GC.KeepAlive(new byte[100]);
            bool counterWorks = GC.GetAllocatedBytesForCurrentThread() > before + garbage;
            Console.WriteLine("{0} bytes, {1}, {2}", garbage, counterWorks, recorder.Close());
        }
    }

    private static void Main(string[] arguments)
    {
        switch (arguments.Length > 0 ? arguments[0] : "")
        {
            case "fail":
                Fail();
                break;
            case "garbage":
                CountGarbage();
                break;
            default:
                Play();
                break;
        }
    }
}
