/* Numbers for people. */
#pragma once

enum shown_as {
    SHOW_TEXT,
    SHOW_NAME,   /* Text that gives up its middle where a terminal is too narrow. */
    SHOW_ID,     /* A whole number. */
    SHOW_COUNT,  /* The same, in text with commas. */
    SHOW_REAL,   /* Three decimals in text. */
    SHOW_TIME,   /* Nanoseconds. Text picks a unit. JSON has microseconds, so end the key in _us. */
    SHOW_BYTES,  /* Text picks a unit. */
    SHOW_SHARE,  /* A percentage. */
    SHOW_CHANGE, /* The same with a sign: more is red, and less green. */
    SHOW_BAR,    /* A percentage with a bar. */
};

/* A number as a text table shows it, for use in sentences: shown(SHOW_TIME, 1500).text is "1.50 us". */
struct shown {
    char text[64];
};
struct shown shown(enum shown_as as, double number);
