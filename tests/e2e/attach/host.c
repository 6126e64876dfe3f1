/* Plays rules.c on a thread of its own, with a key of standard input for each frame, while another
 * thread keeps the heap busy. With PLUGIN it loads the rules from its argument. The variable STATUS
 * is its exit status. */
#include <dlfcn.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { FRAMES = 20 };

#ifdef PLUGIN
static void (*advance)(void);
static void (*press)(int key);
#else
void advance(void);
void press(int key);
#endif

static atomic_bool is_over;

static void *play(void *unused)
{
    for (int frame = 0; frame < FRAMES; frame++) {
        const int key = getchar();
        press(key != EOF ? key : frame);
        advance();
    }
    is_over = 1;
    return unused;
}

int main(int argc, char **argv)
{
#ifdef PLUGIN
    void *rules = argc > 1 ? dlopen(argv[1], RTLD_NOW) : NULL;
    if (rules == NULL) {
        return EXIT_FAILURE;
    }
    *(void **)&advance = dlsym(rules, "advance");
    *(void **)&press = dlsym(rules, "press");
#else
    (void)argc;
    (void)argv;
#endif
    pthread_t thread;
    pthread_create(&thread, NULL, play, NULL);
    while (!is_over) {
        void *volatile block = malloc(100);
        free(block);
        nanosleep(&(struct timespec){.tv_nsec = 100000}, NULL);
    }
    pthread_join(thread, NULL);
    const char *status = getenv("STATUS");
    return status != NULL ? (int)strtol(status, NULL, 10) : 0;
}
