// The world of ../cpp/world.cpp. With the argument "garbage", it says what its frames allocate.
using System;
using System.Collections.Generic;
using Retick;

internal enum Job { Idle, Hauling }

internal struct Point
{
    public float x;
    public double y;
}

internal sealed partial class Unit
{
    [RetickKey] private readonly int id;
    public Job doing;
    public Point[] path = new Point[0];
    [RetickName("bag")] public Dictionary<string, int> Bag { get; } = new Dictionary<string, int>();
    public float? aim;
    [RetickCosmetic] public float glow = 6;
    [RetickIgnore] public object sprite = new object();

    public Unit(int id)
    {
        this.id = id;
    }
}

internal abstract class Order { }

[RetickName("wait")]
internal sealed class Wait : Order { }

[RetickName("say")]
internal sealed class Say : Order
{
    public string text;
}

internal sealed class Room
{
    public bool lit;
    public Room door;
}

[RetickDescribe]
internal sealed class World
{
    public long tick = -(1L << 40);
    public List<Unit> units = new List<Unit>
    {
        new Unit(9) { aim = 0.5f },
        new Unit(5)
        {
            doing = Job.Hauling,
            path = new[] { new Point { x = 1.5f, y = 0.1 }, new Point { x = -2, y = 3 } },
            Bag = { ["rope"] = 1, ["tin cup"] = 2 },
        },
    };
    public Dictionary<byte, string> names = new Dictionary<byte, string> { [2] = "", [1] = "één" };
    public Dictionary<int, bool> signs = new Dictionary<int, bool> { [40] = true, [-7] = false };
    public HashSet<string> tags = new HashSet<string> { "north", "cold" };
    public Order order = new Say { text = "hold" };
    public Room[] rooms = { new Room { lit = true }, new Room() };

    public static void Play(bool countsGarbage)
    {
        var world = new World();
        world.rooms[0].door = world.rooms[1];
        world.rooms[1].door = world.rooms[0];
        int ropes = Environment.GetEnvironmentVariable("BUG") != null ? 2 : 0;
        long whenWarm = 0;
        using (var recorder = new Recorder(new Options { Program = "world" }))
        {
            for (int frame = 0; frame < 5 && recorder.Begin(frame); frame++)
            {
                whenWarm = frame == 2 ? GC.GetAllocatedBytesForCurrentThread() : whenWarm;
                world.tick++;
                world.units[1].Bag["rope"] += frame == 3 ? ropes : 0;
                recorder.State("world", world);
                recorder.End();
            }
            long garbage = GC.GetAllocatedBytesForCurrentThread() - whenWarm;
            Console.Write(countsGarbage ? garbage + " bytes\n" : "");
        }
    }
}
