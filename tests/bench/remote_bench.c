/* What a slow link adds to a bisect. The far side is a real sshd, which ssh starts through two
 * copies of this program that hold back each block of bytes. */
#include "tests/bench/measure.h"

#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { BLOCK_SIZE = 1 << 16, BLOCKS = 256, MILLISECONDS = 1000 };

typedef struct held_block {
    double due;
    size_t size;
    char bytes[BLOCK_SIZE];
} held_block;

/* Copies standard input to standard output, each block so many seconds after it came. */
static int delay(double seconds)
{
    static held_block blocks[BLOCKS];
    size_t first = 0;
    size_t count = 0;
    struct pollfd input = {.fd = STDIN_FILENO, .events = POLLIN};
    while (input.fd >= 0 || count > 0) {
        const double wait = count > 0 ? blocks[first].due - bench_wall_seconds() : 1;
        if (wait <= 0) {
            if (fwrite(blocks[first].bytes, 1, blocks[first].size, stdout) == 0 ||
                fflush(stdout) != 0) {
                return 1;
            }
            first = (first + 1) % BLOCKS;
            count--;
        } else if (poll(&input, count < BLOCKS, (int)(wait * MILLISECONDS) + 1) > 0) {
            held_block *block = &blocks[(first + count) % BLOCKS];
            const ssize_t size = read(input.fd, block->bytes, sizeof block->bytes);
            block->due = bench_wall_seconds() + seconds;
            block->size = size > 0 ? (size_t)size : 0;
            count += size > 0;
            input.fd = size > 0 ? input.fd : -1;
        }
    }
    return 0;
}

/* The first pause stands for TCP's handshake. */
static void configure_ssh(double one_way)
{
    bench_run("printf '%%s\\n' \"HostKey $PWD/host-key\" \"AuthorizedKeysFile $PWD/user-key.pub\" "
              "'StrictModes no' 'UsePAM yes' 'LogLevel error' >sshd.conf");
    bench_run("d=\"$BUILD/bench/remote --delay %g\"; printf '%%s\\n' "
              "\"ProxyCommand sh -c 'sleep %g; $d | /usr/sbin/sshd -i -f $PWD/sshd.conf | $d'\" "
              "\"IdentityFile $PWD/user-key\" 'BatchMode yes' 'StrictHostKeyChecking no' "
              "'UserKnownHostsFile /dev/null' 'LogLevel error' 'KexAlgorithms curve25519-sha256' "
              ">ssh.conf",
              one_way, 2 * one_way);
}

static double time_bisect(const char *launcher)
{
    const double start = bench_wall_seconds();
    bench_run("game=\"$BUILD/bench/bisect --game 100000\"; retick bisect run.rtk --root-time 0 "
              "--left \"$game -1 plain\" --right \"%s $game $(cat bad) plain\" | grep '^Line'",
              launcher);
    return bench_wall_seconds() - start;
}

static void measure(long frames, const char *work)
{
    bench_run(
        "echo %ld >bad; retick record -o run.rtk -- \"$BUILD/bench/bisect\" --game %ld -1 plain",
        frames * 3 / 5, frames);
    bench_ratio(work, time_bisect("retick remote --via 'ssh -T -F ssh.conf far' --"),
                time_bisect(""), "s", BENCH_AT_MOST, 2);
}

int main(int argc, char **argv)
{
    if (argc == 3 && strcmp(argv[1], "--delay") == 0) {
        return delay(strtod(argv[2], NULL));
    }
    bench_enter_folder(argc > 1 ? argv[1] : "build", "remote");
    bench_run("for key in host user; do ssh-keygen -q -t ed25519 -N '' -f $key-key; done; "
              "[ $(id -u) != 0 ] || mkdir -p /run/sshd");
    bench_heading(
        "bisect to the line over ssh with a round trip of 50 ms, against both sides here");
    configure_ssh(0.025);
    measure(100000, "100,000 frames");
    measure(20000, "20,000 frames");
    measure(1000, "1,000 frames");
    return 0;
}
