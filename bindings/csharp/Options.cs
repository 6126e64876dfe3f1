// retick_desc and its constants. retick.h has the contract of each.
using System;
using System.Runtime.InteropServices;

namespace Retick
{
    public enum Level : uint { Default = 0, Inputs = 1, Checksums = 2, Dumps = 3 }

    [Flags]
    public enum RecorderFlags : uint
    {
        None = 0,
        IgnoreEnvironment = 1,
        NoThreads = 2,
        NoSimd = 4,
        Rollback = 8,
        LateJoin = 16,
        FullHashes = 32,
        Live = 64,
        Overwrite = 128,
    }

    public enum Result { Ok = 0, Misuse, Memory, Io, Limit, Foreign, Damaged, TooNew, Replay }

    [StructLayout(LayoutKind.Sequential)]
    public struct Desync
    {
        public long Frame;
        public ulong LocalChecksum;
        public ulong PeerChecksum;
        public uint Peer;
    }

    /// <summary>Null and zero mean the default. Callbacks run on the calling thread; an exception
    /// in Capture stops the recorder, and one in another is thrown again by the call that led to it.</summary>
    public struct Options
    {
        public string Program, Build, Match, Peer;
        /// <summary>Where to record, and a log whose inputs to hand back.</summary>
        public string Path, ReplayPath;
        public Level Level;
        public RecorderFlags Flags;
        public uint Every, MaxRollback, SnapshotEvery, HistoryFrames;
        public ulong HistoryBytes;

        /// <summary>Hands over all state with State, Rows and Row, without changing the game.</summary>
        public Action<Recorder> Capture;
        /// <summary>Returns the state before the frame now beginning; null on failure.</summary>
        public Func<byte[]> Save;
        /// <summary>Restores the state before that frame; true on success.</summary>
        public Func<long, byte[], bool> Load;
        /// <summary>A peer's checksum differs from ours. Called once.</summary>
        public Action<Desync> Desync;
        /// <summary>Hears why the recorder failed. Default: standard error.</summary>
        public Action<Result, string> Log;
    }
}
