/* Stands in for Chocolate Doom's config.h and for the headers of SDL, on little-endian Linux. */
#ifndef DOOM_CONFIG_H
#define DOOM_CONFIG_H

#define PACKAGE_NAME "Doom"
#define PACKAGE_TARNAME "doom"
#define PACKAGE_STRING "Doom"
#define PROGRAM_PREFIX ""
#define HAVE_DECL_STRCASECMP 1
#define HAVE_DECL_STRNCASECMP 1
#define HAVE_MMAP 1

#define SDL_BYTEORDER 1234
#define SDL_BIG_ENDIAN 4321
#define SDL_SwapLE16(value) (value)
#define SDL_SwapLE32(value) (value)
#define SDL_Quit() ((void)0)
#define SDL_ShowSimpleMessageBox(...) ((void)0)

typedef union SDL_Event SDL_Event;

#endif
