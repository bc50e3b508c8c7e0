#include "collect/output.h"

#include "base/plain.h"
#include "collect/files.h"

#include <stdlib.h>
#include <string.h>

bool output_check(const char *path, struct refusal *refusal)
{
    for (const unsigned char *at = (const unsigned char *)path; *at; at++) {
        if (*at < ' ' || *at == 0x7F)
            return settings_refuse(
                refusal, "the output path may not contain the control character 0x%02X; choose another", *at);
        if (strchr("\"'\\%><|&$;`", *at))
            return settings_refuse(refusal,
                                   "the output path may not contain the character %c; choose another than %s",
                                   *at, path);
    }
    return true;
}

bool output_make(const char *path, char made[PATH_MAX], struct refusal *refusal)
{
    /* With the slash, a file in the way is no directory, whatever its permissions. */
    return (make_directories(path, CAPTURE_DIRECTORY_MODE) == 0 && format_path(made, "%s/", path) &&
            access(made, W_OK | X_OK) == 0 && realpath(path, made)) ||
           settings_refuse(refusal, "cannot write captures to %s: %m", path);
}

bool output_is_interpreter(const char *name)
{
    static const char *const interpreters[] = {"python", "pypy",    "bash",    "sh",     "dash",     "zsh",
                                               "perl",   "java",    "node",    "env",    "torchrun", "msrun",
                                               "mpirun", "mpiexec", "numactl", "taskset"};
    for (size_t i = 0; i < sizeof interpreters / sizeof *interpreters; i++) {
        size_t length = strlen(interpreters[i]);
        if (strncmp(name, interpreters[i], length) == 0 &&
            !name[length + strspn(name + length, "0123456789.")])
            return true;
    }
    return false;
}
