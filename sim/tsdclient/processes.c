/* Starts programs on the device. It has one: the agent. */
#include "driver/hardware.h"
#include "format/agent_abi.h"

#include <stdlib.h>
#include <string.h>

enum { TSD_OK, TSD_REFUSED, AGENT_PID = 2207 };

uint32_t TsdCapabilityGet(uint32_t device, int32_t capability, uint64_t answer)
{
    if (device >= cairn_sim_card()->devices || capability != TSD_CAPABILITY_AGENT || !answer)
        return TSD_REFUSED;
    *(bool *)(uintptr_t)answer = true; /* NOLINT(performance-no-int-to-ptr) */
    return TSD_OK;
}

static uint32_t number_after(const struct tsd_launch *launch, const char *key)
{
    for (uint64_t i = 0; i < launch->argument_count; i++)
        if (strncmp(launch->arguments[i].text, key, strlen(key)) == 0)
            return strtoul(launch->arguments[i].text + strlen(key), NULL, 10);
    return 0;
}

uint32_t TsdProcessOpen(uint32_t device, struct tsd_launch *launch)
{
    if (device >= cairn_sim_card()->devices || !launch || launch->kind != TSD_PROCESS_AGENT || !launch->pid)
        return TSD_REFUSED;
    cairn_sim_set_agent(device, (struct sim_agent){number_after(launch, "sys_sampling_interval:"),
                                                   number_after(launch, "pid_sampling_interval:"),
                                                   number_after(launch, "cpu_sampling_interval:")});
    *launch->pid = AGENT_PID;
    return TSD_OK;
}

uint32_t ProcessCloseSubProcList(uint32_t device, const struct tsd_process *processes, uint32_t count)
{
    if (device >= cairn_sim_card()->devices || count != 1 || processes->pid != AGENT_PID)
        return TSD_REFUSED;
    cairn_sim_set_agent(device, (struct sim_agent){0});
    return TSD_OK;
}
