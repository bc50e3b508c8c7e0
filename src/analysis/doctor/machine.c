#include "analysis/doctor/machine.h"

#include "analysis/doctor/space.h"
#include "capture/libarchive.h"

#include <limits.h>
#include <strings.h>

static void check_cards(struct diagnoses *all, const struct machine_facts *facts)
{
    if (!facts->cards.count) {
        add_diagnosis(all, SEVERITY_PROBLEM, "card", NULL, "No Ascend card can be reached");
        add_evidence(all, "%s", facts->driver_trouble);
        prescribe(all,
                  "Install the driver and join its group, usually HwHiAiUser. A container needs "
                  "/dev/davinci* and the driver's libraries. Reading captures and msprof --simulate need "
                  "no card.");
    }
    vec_each (card, &facts->cards) {
        bool is_fine = card->has_answered && !card->is_unwell;
        add_diagnosis(all, is_fine ? SEVERITY_OK : SEVERITY_PROBLEM, "card", NULL, "Device %d (%s) %s",
                      card->id, *card->chip ? card->chip : "unknown chip",
                      is_fine              ? "answers"
                      : card->has_answered ? "is not healthy"
                                           : "does not answer");
        if (!is_fine)
            prescribe(all, "See its error codes with asys health -d %d", card->id);
    }
}

static void check_cann(struct diagnoses *all, const struct machine_facts *facts)
{
    const char *version = *facts->cann_version ? facts->cann_version : "of no stated version";
    if (!*facts->cann_home) {
        add_diagnosis(all, SEVERITY_PROBLEM, "cann", NULL, "No CANN was found");
        prescribe(all, "Source the toolkit's set_env.sh, which sets ASCEND_HOME_PATH. Reading captures needs "
                       "no CANN.");
    } else if (facts->known_versions) {
        add_diagnosis(all, SEVERITY_NOTE, "cann", NULL, "CANN %s is in %s", version, facts->cann_home);
        add_evidence(all, "Cairn's collector follows CANN %s.", facts->known_versions);
        prescribe(all, "Collect with CANN's own collector. Cairn reads its captures.");
    } else {
        add_diagnosis(all, SEVERITY_OK, "cann", NULL, "CANN %s is in %s", version, facts->cann_home);
    }
}

static void check_environment(struct diagnoses *all)
{
    const char *mode = getenv("PROFILING_MODE"), *blocking = getenv("ASCEND_LAUNCH_BLOCKING");
    if (mode && (strcasecmp(mode, "true") == 0 || strcasecmp(mode, "dynamic") == 0)) {
        add_diagnosis(all, SEVERITY_NOTE, "profiling-mode", NULL,
                      "PROFILING_MODE=%s puts every program here under the profiler", mode);
        prescribe(all, "Unset it before using torch_npu.profiler or aclprofInit.");
    }
    if (blocking && strcmp(blocking, "1") == 0) {
        add_diagnosis(
            all, SEVERITY_NOTE, "launch-blocking", NULL,
            "ASCEND_LAUNCH_BLOCKING=1 makes PyTorch wait for each kernel, which distorts a profile");
        prescribe(all, "Unset it.");
    }
    if (!libarchive_load()) {
        add_diagnosis(all, SEVERITY_NOTE, "libarchive", NULL, LIBARCHIVE_FILE " is missing");
        prescribe(all, "Install libarchive to read and write archives.");
    }
}

/* cmake --install refuses such a place, but a tarball can be unpacked anywhere. */
static void check_own_place(struct diagnoses *all)
{
    char directory[PATH_MAX];
    if (!realpath("/proc/self/exe", directory))
        return;
    *strrchr(directory, '/') = '\0';
    if (strstr(directory, "tools")) {
        add_diagnosis(all, SEVERITY_NOTE, "install-path", NULL,
                      "torch_npu and MindSpore would fail with this msprof on PATH");
        add_evidence(all, "They cut its path at the first \"tools\", and Cairn is in %s", directory);
        prescribe(all, "Move Cairn to a path without that word, such as /opt/cairn.");
    }
}

void diagnose_machine(struct diagnoses *all, const struct machine_facts *facts)
{
    check_cards(all, facts);
    check_cann(all, facts);
    diagnose_directories(all);
    check_environment(all);
    check_own_place(all);
}
