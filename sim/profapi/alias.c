/* libprofapi.so has no code: the collector, on which it depends, answers for it. */
typedef int nothing;
