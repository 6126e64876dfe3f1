/* Loads plugin.c and plays 120 frames with it:  host exit|unload|reload PLUGIN [REBUILT_PLUGIN]
 * With `exit` and `unload` the plugin closes the recorder from its own exit handler. With `reload`
 * the host keeps the recorder, and plays 120 more with the rebuilt plugin. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#if defined(_WIN32)
#include <windows.h>
#define load_library(path) LoadLibraryA(path)
#define find_symbol(library, name) GetProcAddress(library, name)
#define unload_library(library) FreeLibrary(library)
#define rest() Sleep(300)
#else
#include <dlfcn.h>
#include <unistd.h>
#define load_library(path) dlopen(path, RTLD_NOW)
#define find_symbol(library, name) dlsym(library, name)
#define unload_library(library) dlclose(library)
#define rest() usleep(300000)
#endif

enum { FRAMES = 120 };

typedef struct plugin {
    void *library;
    void *(*open)(int closes_at_exit);
    int (*play)(void *recorder, int first, int end);
    int (*close)(void *recorder);
} plugin;

static plugin load_plugin(const char *path)
{
    plugin loaded = {.library = load_library(path)};
    if (loaded.library == NULL) {
        abort();
    }
    void *const slots[] = {(void *)&loaded.open, (void *)&loaded.play, (void *)&loaded.close};
    const char *const names[] = {"plugin_open", "plugin_play", "plugin_close"};
    for (int i = 0; i < 3; i++) {
        const __typeof__(find_symbol(loaded.library, "")) symbol =
            find_symbol(loaded.library, names[i]);
        memcpy(slots[i], (const void *)&symbol, sizeof symbol);
    }
    return loaded;
}

int main(int count, char **words)
{
    const int reloads = count > 3;
    const plugin first = load_plugin(words[2]);
    void *recorder = first.open(!reloads);
    int checksums = first.play(recorder, 0, FRAMES);
    if (strcmp(words[1], "exit") == 0) {
        rest(); /* wine can abort a process whose thread it ended inside a call to its server */
        return 0;
    }
    unload_library(first.library);
    rest(); /* a thread that was left behind would wake in code that is gone */
    int result = 0;
    if (reloads) {
        const plugin second = load_plugin(words[3]);
        checksums += second.play(recorder, FRAMES, 2 * FRAMES);
        result = second.close(recorder);
    }
    printf("%d checksums, result %d\n", checksums, result);
    return 0;
}
