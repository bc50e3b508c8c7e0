/* What device.c, which decides who gets which channel, shares with device_channel.c, which works them. */
#pragma once

#include "collect/agent.h"
#include "collect/device.h"

#include <pthread.h>

enum { READ_SIZE = 256 << 10, RECORD_LIMIT = 2048 };

enum channel_state { CLOSED, WANTED, MISSING, OPEN };

struct channel {
    struct channel_plan plan; /* As it was started. */
    struct channel_plan capture_plan, reader_plan;
    bool capture_has_plan, reader_has_plan;
    bool feeds_capture, feeds_reader;
    enum channel_state state;
    struct slice_stream *stream;
    size_t carried; /* The start of a record whose rest has not come. */
    char carry[RECORD_LIMIT];
};

struct device {
    pthread_mutex_t switching; /* Held through a start or a stop. */
    pthread_mutex_t lock;      /* Over all below, but never held while the driver waits for a reader. */
    uint32_t id;
    struct device_capture {
        bool is_open;    /* The application has it open. */
        bool is_sampled; /* System data is wanted whether it is open or not. */
        bool sampling_is_over;
        const struct settings *settings;
        struct agent agent;
        struct board *board;
        struct slice_set *slices;
    } capture;
    struct ledger *ledger; /* The capture's, or else the spoken one. */
    const struct second_reader *reader;
    struct taps *taps;
    size_t channel_count;
    char buffer[RECORD_LIMIT + READ_SIZE];
    struct channel channels[CHANNEL_LIMIT]; /* In the order of first need. */
};

/* These are for an open channel, and take the lock themselves. */
void channel_flush(struct device *device, struct channel *channel);
void channel_stop(struct device *device, struct channel *channel);

/* Finds the capture's stream for it. Hold the lock. False without memory. */
bool channel_find_stream(struct device *device, struct channel *channel);
