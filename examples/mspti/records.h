/* The buffer handling that activity.c spells out, for the other examples. Each defines on_record(). */
#pragma once

#include "../example.h"

#include <mspti.h>

static void on_record(const msptiActivity *record);

static inline void lend_buffer(uint8_t **buffer, size_t *size, size_t *most_records)
{
    *size = 1 << 20;
    *buffer = malloc(*size);
    *most_records = 0;
}

static inline void read_buffer(uint8_t *buffer, size_t size, size_t valid)
{
    (void)size;
    msptiActivity *record = NULL;
    while (msptiActivityGetNextRecord(buffer, valid, &record) == MSPTI_SUCCESS)
        on_record(record);
    free(buffer);
}

static inline msptiSubscriberHandle start_reading(void)
{
    msptiSubscriberHandle subscriber = NULL;
    CHECK(msptiSubscribe(&subscriber, NULL, NULL));
    CHECK(msptiActivityRegisterCallbacks(lend_buffer, read_buffer));
    return subscriber;
}

static inline void stop_reading(msptiSubscriberHandle subscriber)
{
    CHECK(msptiActivityFlushAll(1));
    CHECK(msptiUnsubscribe(subscriber));
}
