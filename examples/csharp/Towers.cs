// A small game in C# with one real desync: it reads an upgrade's "1.5" in the player's own culture,
// and a German machine takes that for 15.
//
//     make towers
//     cd build/examples
//     export LD_LIBRARY_PATH=..
//     ../retick record -o run.rtk -- mono towers.exe
//     ../retick bisect run.rtk --left 'LC_ALL=en_US mono towers.exe' \
//                              --right 'LC_ALL=de_DE mono towers.exe'
using System;
using System.Collections.Generic;
using Retick;

internal enum Kind : byte { Arrow, Cannon }

internal struct Tower
{
    [RetickKey] public int Id;
    public Kind Kind;
    public bool Upgraded;
    public float Damage;
    [RetickCosmetic] public float Glow;
}

internal struct Wave
{
    [RetickRng] public uint Random;
    public double Health;
}

internal struct Upgrade
{
    public int Tower;
}

internal sealed class Game
{
    private const int FrameCount = 200;
    private const string UpgradeFactor = "1.5"; // as if from a file of settings

    private readonly List<Tower> towers = new List<Tower>();
    private readonly Upgrade[] upgrades = new Upgrade[4];
    private readonly Recorder recorder;
    private readonly Table<Tower> towerTable;
    private readonly Table<Wave> waveTable;
    private readonly Table<Upgrade> upgradeTable;
    private Wave wave = new Wave { Random = (uint)Environment.TickCount, Health = 100000 };

    private Game()
    {
        recorder = new Recorder(new Options { Program = "towers", Capture = Capture });
        towerTable = recorder.DefineState<Tower>("towers");
        waveTable = recorder.DefineState<Wave>("wave");
        upgradeTable = recorder.DefineInput<Upgrade>("upgrades");

        // The seed is the set-up, so a replay gets it from the log.
        recorder.Input(recorder.DefineInput<uint>("seed"), ref wave.Random);
        for (int id = 0; id < 6; id++)
        {
            towers.Add(new Tower { Id = id, Kind = (Kind)(id % 2), Damage = 4 + id });
        }
    }

    private void Capture(Recorder into)
    {
        into.Rows(towerTable, towers);
        into.Row(waveTable, wave);
    }

    // Stands in for a player.
    private int PollUpgrades(long frame)
    {
        upgrades[0].Tower = (int)(frame / 30);
        return frame % 60 == 59 ? 1 : 0;
    }

    private void Apply(Upgrade upgrade)
    {
        Tower tower = towers[upgrade.Tower];
        tower.Upgraded = true;
        tower.Damage *= float.Parse(UpgradeFactor); // the bug: no CultureInfo.InvariantCulture
        tower.Glow = 1;
        towers[upgrade.Tower] = tower;
    }

    private void Shoot()
    {
        wave.Random = wave.Random * 1664525 + 1013904223;
        recorder.Trace("shooter", wave.Random);
        wave.Health -= towers[(int)(wave.Random >> 16) % towers.Count].Damage;
    }

    private void Play()
    {
        for (long frame = 0; frame < FrameCount && recorder.Begin(frame); frame++)
        {
            int count = recorder.Input(upgradeTable, upgrades, PollUpgrades(frame));
            recorder.Phase("upgrade");
            for (int i = 0; i < count; i++)
            {
                Apply(upgrades[i]);
            }
            recorder.Phase("shoot");
            Shoot();
            recorder.End();
        }
    }

    private static void Main()
    {
        var game = new Game();
        using (game.recorder)
        {
            game.Play();
        }
        Console.WriteLine("the wave has {0:F0} health left", game.wave.Health);
    }
}
