/* A system layer for Doom that shows nothing and plays nothing. No caller is harmed by these taking
 * no arguments, so Doom's own declarations are not included. */
#include <stddef.h>

#define DO_NOTHING(name)                                                                           \
    long name(void)                                                                                \
    {                                                                                              \
        return 0;                                                                                  \
    }

void *I_VideoBuffer = NULL;
int snd_musicdevice = 0;
int snd_pitchshift = 0;

DO_NOTHING(I_GetSfxLumpNum)
DO_NOTHING(I_GetTime)
DO_NOTHING(I_PauseSong)
DO_NOTHING(I_PlaySong)
DO_NOTHING(I_PrecacheSounds)
DO_NOTHING(I_RegisterSong)
DO_NOTHING(I_ResumeSong)
DO_NOTHING(I_SetMusicVolume)
DO_NOTHING(I_SetOPLDriverVer)
DO_NOTHING(I_SetPalette)
DO_NOTHING(I_ShutdownMusic)
DO_NOTHING(I_ShutdownSound)
DO_NOTHING(I_SoundIsPlaying)
DO_NOTHING(I_StartSound)
DO_NOTHING(I_StopSong)
DO_NOTHING(I_StopSound)
DO_NOTHING(I_UnRegisterSong)
DO_NOTHING(V_BeginRead)
