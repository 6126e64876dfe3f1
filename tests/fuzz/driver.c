/* Stands in for libFuzzer: runs a target on each file that is named, and prints how many. */
#include "tests/fuzz/harness.h"

#include <stdio.h>
#include <stdlib.h>

static void run_file(const char *path)
{
    FILE *file = fopen(path, "rb");
    fuzz_require(file != NULL && fseek(file, 0, SEEK_END) == 0, "an input can be opened");
    const size_t size = (size_t)ftell(file);
    uint8_t *bytes = malloc(size);
    rewind(file);
    fuzz_require(bytes != NULL && fread(bytes, 1, size, file) == size, "an input can be read");
    fclose(file);
    fprintf(stderr, "%s\n", path);
    LLVMFuzzerTestOneInput(bytes, size);
    free(bytes);
}

int main(int count, char **words)
{
    LLVMFuzzerInitialize(&count, &words);
    for (int i = 1; i < count; i++) {
        run_file(words[i]);
    }
    printf("%d inputs\n", count - 1);
    return 0;
}
