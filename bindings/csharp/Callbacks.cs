// How the library calls back. The entry points are static and find their recorder through `user`,
// since IL2CPP cannot hand a closure to native code; and no exception may pass through the library.
using System;
using System.Runtime.ExceptionServices;
using System.Runtime.InteropServices;

namespace Retick
{
    public sealed partial class Recorder
    {
        // In static fields, so that the collector leaves them alone.
        private static readonly Native.CaptureCallback CaptureEntry = OnCapture;
        private static readonly Native.SaveCallback SaveEntry = OnSave;
        private static readonly Native.LoadCallback LoadEntry = OnLoad;
        private static readonly Native.DesyncCallback DesyncEntry = OnDesync;
        private static readonly Native.LogCallback LogEntry = OnLog;

        private ExceptionDispatchInfo pending;

        private void SetCallbacks(ref Native.Desc desc)
        {
            desc.User = GCHandle.ToIntPtr(self);
            desc.Capture = EntryIf(options.Capture, CaptureEntry);
            desc.Save = EntryIf(options.Save, SaveEntry);
            desc.Load = EntryIf(options.Load, LoadEntry);
            desc.Desync = EntryIf(options.Desync, DesyncEntry);
            desc.Log = EntryIf(options.Log, LogEntry);
        }

        private static IntPtr EntryIf<TEntry>(Delegate wanted, TEntry entry)
        {
            return wanted == null ? IntPtr.Zero : Marshal.GetFunctionPointerForDelegate(entry);
        }

        private static Recorder Of(IntPtr user)
        {
            return (Recorder)GCHandle.FromIntPtr(user).Target;
        }

        private void Defer(Exception exception)
        {
            pending = pending ?? ExceptionDispatchInfo.Capture(exception);
        }

        private void ThrowDeferred()
        {
            ExceptionDispatchInfo deferred = pending;
            pending = null;
            deferred?.Throw();
        }

        [MonoPInvokeCallback(typeof(Native.CaptureCallback))]
        private static void OnCapture(IntPtr handle, IntPtr user)
        {
            try
            {
                Of(user).options.Capture(Of(user));
            }
            catch (Exception exception)
            {
                Of(user).Fail(exception);
            }
        }

        [MonoPInvokeCallback(typeof(Native.SaveCallback))]
        private static int OnSave(IntPtr handle, IntPtr user)
        {
            try
            {
                byte[] bytes = Of(user).options.Save();
                if (bytes != null)
                {
                    Native.retick_save_bytes(handle, bytes, Size(bytes.Length));
                    return 0;
                }
            }
            catch (Exception exception)
            {
                Of(user).Defer(exception);
            }
            return 1;
        }

        [MonoPInvokeCallback(typeof(Native.LoadCallback))]
        private static int OnLoad(long frame, IntPtr bytes, UIntPtr size, IntPtr user)
        {
            try
            {
                byte[] saved = Native.Copy(bytes, (int)size.ToUInt32());
                return Of(user).options.Load(frame, saved) ? 0 : 1;
            }
            catch (Exception exception)
            {
                Of(user).Defer(exception);
                return 1;
            }
        }

        [MonoPInvokeCallback(typeof(Native.DesyncCallback))]
        private static void OnDesync(ref Desync desync, IntPtr user)
        {
            try
            {
                Of(user).options.Desync(desync);
            }
            catch (Exception exception)
            {
                Of(user).Defer(exception);
            }
        }

        [MonoPInvokeCallback(typeof(Native.LogCallback))]
        private static void OnLog(int result, IntPtr message, IntPtr user)
        {
            try
            {
                Of(user).options.Log((Result)result, Native.FromUtf8(message));
            }
            catch (Exception exception)
            {
                Of(user).Defer(exception);
            }
        }
    }
}
