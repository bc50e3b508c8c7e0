/* The calls to the driver. A call that a driver lacks or refuses leaves its reading unsaid. */
#include "fault/machine/cards.h"

#include <dlfcn.h>

/* Calls a function of a library that may be null, or lack it. */
#define CALL(library, name, ...) \
    ((library) && dlsym(library, #name) ? ((__typeof__(name) *)dlsym(library, #name))(__VA_ARGS__) \
                                        : DRIVER_UNSUPPORTED)

static void *load(const char *name)
{
    void *library = dlopen(name, RTLD_LAZY);
    if (library)
        return library;
    char *path = formatted(DRIVER_DIRECTORY "%s", name);
    library = dlopen(path, RTLD_LAZY);
    free(path);
    return library;
}

static void *load_management(void)
{
    void *library = load("libdrvdsmi_host.so");
    return library ? library : load("libdrvdsmi.so");
}

void ask_for_devices(struct cards *cards)
{
    void *dsmi = load_management();
    if (!dsmi) {
        (void)dlopen("libdrvdsmi_host.so", RTLD_LAZY); /* For its message. */
        snprintf(cards->trouble, sizeof cards->trouble,
                 "no driver (%s); in a container, mount /usr/local/Ascend/driver and the devices", dlerror());
        return;
    }
    int count = 0, ids[DEVICE_LIMIT] = {0}, result = CALL(dsmi, dsmi_get_device_count, &count);
    if (result != DRIVER_OK || count <= 0 || count > DEVICE_LIMIT) {
        snprintf(cards->trouble, sizeof cards->trouble,
                 "the driver counts %d devices, with result %d; check that this user may open /dev/davinci*",
                 count, result);
        return;
    }
    /* A container's devices need not be numbered from 0. */
    bool is_listed = CALL(dsmi, dsmi_list_device, ids, count) == DRIVER_OK;
    for (int i = 0; i < count; i++)
        cards->list[i].id = is_listed ? ids[i] : i;
    cards->trouble[0] = '\0';
    cards->count = count;
}

static void ask_health(void *dsmi, struct card *card)
{
    unsigned health = 0, codes[ERROR_CODE_LIMIT] = {0};
    card->health_result = CALL(dsmi, dsmi_get_device_health, card->id, &health);
    if (card->health_result == DRIVER_OK && health <= HEALTH_CRITICAL)
        card->readings[READ_HEALTH] = health;
    int count = 0;
    card->alarm_result = CALL(dsmi, dsmi_get_device_errorcode, card->id, &count, codes);
    if (card->alarm_result != DRIVER_OK)
        return;
    count = MAX(0, MIN(count, ERROR_CODE_LIMIT));
    for (int i = 0; i < count; i++)
        card->alarms[i].code = codes[i];
    card->alarm_count = count;
    for (struct alarm *alarm = card->alarms; alarm < card->alarms + count; alarm++)
        if (CALL(dsmi, dsmi_query_errorstring, card->id, alarm->code, alarm->text, ERROR_TEXT_SIZE))
            alarm->text[0] = '\0';
}

struct question {
    enum reading reading;
    int subject;
};

static void ask_chip(struct card *card)
{
    static const struct question counts[] = {{READ_AI_CPUS, DRIVER_AI_CPU},
                                             {READ_CONTROL_CPUS, DRIVER_CONTROL_CPU},
                                             {READ_CORES, DRIVER_CUBE},
                                             {READ_VECTOR_CORES, DRIVER_VECTOR}};
    void *hal = load("libascend_hal.so");
    struct chip_label label = {0};
    if (CALL(hal, halGetChipInfo, card->id, &label) == DRIVER_OK)
        snprintf(card->chip, sizeof card->chip, "%.32s %.32s %.32s", label.type, label.name, label.version);
    for (size_t i = 0; i < COUNT_OF(counts); i++) {
        int64_t count = 0;
        if (CALL(hal, halGetDeviceInfo, card->id, counts[i].subject, INFO_CORE_COUNT, &count) == DRIVER_OK)
            card->readings[counts[i].reading] = count;
    }
}

static void ask_sensors(void *dsmi, struct card *card)
{
    uint16_t deciwatts = 0;
    if (CALL(dsmi, dsmi_get_device_power_info, card->id, &deciwatts) == DRIVER_OK)
        card->readings[READ_DECIWATTS] = deciwatts;
    union sensor sensor = {0};
    if (CALL(dsmi, dsmi_get_device_temperature, card->id, &sensor.celsius) == DRIVER_OK ||
        CALL(dsmi, dsmi_get_soc_sensor_info, card->id, SENSOR_OF_SOC, &sensor) == DRIVER_OK)
        card->readings[READ_CELSIUS] = sensor.celsius;
    unsigned centivolts = 0;
    if (CALL(dsmi, dsmi_get_device_voltage, card->id, &centivolts) == DRIVER_OK)
        card->readings[READ_CORE_MV] = centivolts * INT64_C(10);
}

static void ask_rates(void *dsmi, struct card *card)
{
    static const struct question clocks[] = {{READ_CORE_MHZ, CLOCK_OF_CORES},
                                             {READ_CONTROL_CPU_MHZ, CLOCK_OF_CONTROL_CPU},
                                             {READ_DDR_MHZ, CLOCK_OF_DDR},
                                             {READ_HBM_MHZ, CLOCK_OF_HBM}};
    static const struct question loads[] = {{READ_CORE_LOAD, LOAD_OF_CORES},
                                            {READ_AI_CPU_LOAD, LOAD_OF_AI_CPU},
                                            {READ_CONTROL_CPU_LOAD, LOAD_OF_CONTROL_CPU},
                                            {READ_DDR_LOAD, LOAD_OF_DDR},
                                            {READ_HBM_LOAD, LOAD_OF_HBM}};
    unsigned value = 0;
    for (size_t i = 0; i < COUNT_OF(clocks); i++)
        if (CALL(dsmi, dsmi_get_device_frequency, card->id, clocks[i].subject, &value) == DRIVER_OK)
            card->readings[clocks[i].reading] = value;
    for (size_t i = 0; i < COUNT_OF(loads); i++)
        if (CALL(dsmi, dsmi_get_device_utilization_rate, card->id, loads[i].subject, &value) == DRIVER_OK)
            card->readings[loads[i].reading] = value;
}

static void ask_memory(void *dsmi, struct card *card)
{
    struct ddr_state ddr = {0};
    if (CALL(dsmi, dsmi_get_memory_info, card->id, &ddr) == DRIVER_OK && ddr.size) {
        /* No device has less than 1 GiB or as much as 1 TiB, so the number tells its unit. */
        int64_t kib = (int64_t)(ddr.size < 1 << 20 ? ddr.size << 10 : ddr.size);
        card->readings[READ_DDR_KIB] = kib;
        card->readings[READ_DDR_USED_KIB] = kib * ddr.percent_used / 100;
    }
    struct hbm_state hbm = {0};
    struct hbm_use use = {0};
    unsigned size = sizeof use;
    if (CALL(dsmi, dsmi_get_hbm_info, card->id, &hbm) == DRIVER_OK && hbm.size_kib) {
        card->readings[READ_HBM_KIB] = (int64_t)hbm.size_kib;
        card->readings[READ_HBM_USED_KIB] = (int64_t)hbm.used_kib;
        card->readings[READ_HBM_LOAD] = hbm.percent_busy;
    } else if (!CALL(dsmi, dsmi_get_device_info, card->id, SUBJECT_MEMORY, SUBJECT_MEMORY_HBM, &use, &size) &&
               use.size_kib) {
        card->readings[READ_HBM_KIB] = use.size_kib;
        card->readings[READ_HBM_USED_KIB] = use.used_kib;
    }
}

/* CANN's libascend_ml.so adds voltages and the bus's clocks. Each call fills a row of 16-bit numbers. */
static void ask_toolkit(struct card *card)
{
    static const struct {
        const char *call;
        int count;
        enum reading readings[5];
    } rows[] = {
        {"AmlDeviceGetCpuInfo",
         4,
         {READ_AI_CPUS, READ_CONTROL_CPUS, READ_CONTROL_CPU_MV, READ_CONTROL_CPU_MHZ}},
        {"AmlDeviceGetAicoreInfo", 3, {READ_CORES, READ_CORE_MV, READ_CORE_MHZ}},
        {"AmlDeviceGetBusInfo", 5, {READ_BUS_MV, READ_RING_MHZ, READ_CPU_MHZ, READ_MATA_MHZ, READ_L2_MHZ}},
        {"AmlDeviceGetHbmInfo", 2, {READ_HBM_MV, READ_HBM_MHZ}},
    };
    void *library = dlopen("libascend_ml.so", RTLD_LAZY);
    for (size_t row = 0; library && row < COUNT_OF(rows); row++) {
        int (*call)(int, uint16_t *) = dlsym(library, rows[row].call);
        uint16_t values[32] = {0};
        if (call && call(card->id, values) == DRIVER_OK)
            for (int i = 0; i < rows[row].count; i++)
                card->readings[rows[row].readings[i]] = values[i];
    }
}

void ask_device(struct card *card)
{
    void *dsmi = load_management();
    ask_health(dsmi, card);
    ask_chip(card);
    ask_sensors(dsmi, card);
    ask_rates(dsmi, card);
    ask_memory(dsmi, card);
    ask_toolkit(card);
}
