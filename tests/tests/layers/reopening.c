/* Opens each loader that is named and counts its platforms. The argument `close` closes the last one. */
#include <dlfcn.h>
#include <stdio.h>
#include <string.h>

int main(int count, char **arguments) {
    void *loader = NULL;
    setbuf(stdout, NULL);
    for (int at = 1; at < count; at++) {
        if (!strcmp(arguments[at], "close")) {
            dlclose(loader);
            continue;
        }
        loader = dlopen(arguments[at], RTLD_NOW);
        int (*get_platform_ids)(unsigned, void *, unsigned *) = dlsym(loader, "clGetPlatformIDs");
        unsigned platforms = 0;
        get_platform_ids(0, NULL, &platforms);
        printf("%u\n", platforms);
    }
}
