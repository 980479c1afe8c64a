/* It prints whether it ignores SIGPIPE, and then each signal that it gets with its value, until SIGUSR2 comes. */

#include <signal.h>
#include <stdio.h>

int main(void) {
    sigset_t all;
    siginfo_t sent;
    setvbuf(stdout, NULL, _IONBF, 0);
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, NULL);
    printf("%d\n", signal(SIGPIPE, SIG_DFL) == SIG_IGN);
    while (sigwaitinfo(&all, &sent) != SIGUSR2) printf("%d %d\n", sent.si_signo, sent.si_code == SI_QUEUE ? sent.si_value.sival_int : 0);
}
