/* Runs a command with system calls forbidden to it, as containers and sandboxes do.
 * Usage: forbid perf,ptrace,personality COMMAND... */
#include <errno.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

static int forbid(const char *list, const char *name, uint32_t call)
{
    struct sock_filter rules[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, call, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EPERM),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
    };
    const struct sock_fprog filter = {sizeof rules / sizeof rules[0], rules};
    return strstr(list, name) ? prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter) : 0;
}

int main(int count, char **arguments)
{
    if (count > 2 && prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
        forbid(arguments[1], "perf", SYS_perf_event_open) == 0 &&
        forbid(arguments[1], "ptrace", SYS_ptrace) == 0 &&
        forbid(arguments[1], "personality", SYS_personality) == 0) {
        execvp(arguments[2], arguments + 2);
    }
    perror("forbid");
    return 1;
}
