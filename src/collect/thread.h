/* Threads of ours inside the application. */
#pragma once

#include <pthread.h>
#include <stdbool.h>

/* Starts a named thread that takes none of the application's signals. False with errno set. */
bool thread_start(pthread_t *thread, const char *name, void *(*run)(void *), void *argument);
