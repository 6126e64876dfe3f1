// The zip that a player attaches to a bug report. retick.h has the contract of each member.
using System;
using System.Runtime.InteropServices;

namespace Retick
{
    public enum ReportKind : uint { None = 0, Match, Crash, Desync }

    [Flags]
    public enum ReportFlags : uint { None = 0, Latest = 1, OnlyTrouble = 2 }

    /// <summary>Null and zero mean the default.</summary>
    public struct ReportOptions
    {
        public string Output, Path;
        public string[] Files;
        public ulong MaxBytes;
        public ReportFlags Flags;
    }

    public struct ReportResult
    {
        public Result Result;
        public ReportKind Kind;
        public string Message;
    }

    public sealed partial class Recorder
    {
        private const int ReportResultSize = 512;

        /// <summary>Writes the zip. Pass the recorder if one is open, and otherwise null.</summary>
        public static ReportResult Report(Recorder open, ReportOptions chosen)
        {
            using (var pins = new Pins())
            {
                IntPtr[] files = Array.ConvertAll(chosen.Files ?? new string[0], pins.Text);
                var desc = new Native.ReportDesc
                {
                    Size = Size(Marshal.SizeOf<Native.ReportDesc>()),
                    Output = pins.Text(chosen.Output),
                    Path = pins.Text(chosen.Path),
                    Files = pins.Pin(files),
                    FileCount = Size(files.Length),
                    MaxBytes = chosen.MaxBytes,
                    Flags = (uint)chosen.Flags,
                };
                IntPtr answer = pins.Pin(new byte[ReportResultSize]);
                int result = Native.retick_report(open?.handle ?? IntPtr.Zero, ref desc, answer);
                open?.ThrowDeferred();
                return new ReportResult
                {
                    Result = (Result)result,
                    Kind = (ReportKind)Marshal.ReadInt32(answer),
                    Message = Native.FromUtf8(answer + sizeof(uint)),
                };
            }
        }
    }
}
