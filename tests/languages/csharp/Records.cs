// Types that cannot be changed once they are made, as inputs and in snapshots. They need a newer C#
// than Mono's compiler has.
using System.Collections.Generic;
using Retick;

namespace Records;

internal readonly partial struct Fixed
{
    private readonly long m_rawValue;

    private Fixed(long rawValue) => m_rawValue = rawValue;

    public Fixed(int whole) : this((long)whole << 16) { }

    public static Fixed operator +(Fixed one, Fixed other) => new(one.m_rawValue + other.m_rawValue);
}

internal readonly record struct Place(Fixed X, Fixed Y);

[RetickDescribe]
internal abstract record Order(int Player);

internal sealed record March(int Player, IReadOnlyList<Place> Route) : Order(Player);

internal sealed record Name(int Player) : Order(Player)
{
    public required string Text { get; init; }
}

internal sealed class Scout(int id)
{
    [RetickKey] public int Id { get; } = id;
    public Place At;
    public Scout Leader;
    public readonly Dictionary<Place, int> Seen = [];
}

[RetickDescribe]
internal sealed class Camp
{
    public int Frame;
    public List<Scout> Scouts = [];
    public IList<Order> Obeyed = new List<Order>();

    private void Step(List<Order> orders)
    {
        Scouts.Insert(0, new Scout(Frame + 1));
        foreach (Scout scout in Scouts)
        {
            scout.Leader = Scouts[0];
            scout.At = scout.At with { X = scout.At.X + new Fixed(scout.Id) };
            scout.Seen[scout.At] = Frame;
        }
        orders.ForEach(Obeyed.Add);
    }

    public static void Play()
    {
        var camp = new Camp();
        Recorder recorder = null;
        recorder = new Recorder(new Options
        {
            Capture = into => into.State("camp", camp),
            Save = () => recorder.Save(camp),
            Load = (_, bytes) => recorder.Load(bytes, ref camp),
        });
        while (camp.Frame < 6 && recorder.Begin(camp.Frame))
        {
            List<Order> orders = recorder.Replaying ? [] :
                [new March(camp.Frame, [new(new Fixed(1), new Fixed(2))]), new Name(2) { Text = "north" }];
            recorder.Input("orders", orders);
            camp.Step(orders);
            camp.Frame++;
            recorder.End();
        }
        recorder.Close();
    }
}
