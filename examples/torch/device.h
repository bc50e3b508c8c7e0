/* torch_npu's task queue, and the kernels that its thread launches. */
#pragma once

enum kernel { MATMUL, RMS_NORM, ATTENTION, GELU, ADD, MUL, MULTINOMIAL, ALL_REDUCE, ALL_GATHER, KERNELS };

/* Every activation is TOKENS by HIDDEN halves. */
enum { TOKENS = 512, HIDDEN = 1024 };

/* Opens the device of the job's rank. The other ranks are threads that only take part in collectives. */
void device_open(void);
void device_close(void);

/* Records the operator named after the kernel, and in it the enqueue. */
void launch(enum kernel kernel);
/* Waits for the queue and then for the device. */
void synchronize(void);
