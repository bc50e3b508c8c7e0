/* What `cairn stats` prints. */
#pragma once

#include "analysis/statistics.h"
#include "sinks/sheet.h"

struct statistics_page {
    struct sheet *sheet;
    const struct statistics *statistics;
    size_t top;     /* The most rows of a ranking. With 0, what suits a screen, or in JSON all. */
    bool is_chosen; /* The sections were asked for by name, so each says why it is empty. */
    int64_t origin; /* What times count from. */
};

void print_statistics(const struct statistics_page *page);

/* statistics_time.c */
void print_breakdowns(const struct statistics_page *page);
void print_steps(const struct statistics_page *page);

static inline size_t rows_shown(const struct statistics_page *page, size_t count, size_t on_a_screen)
{
    enum { WHEN_CHOSEN = 20 };
    size_t usual = page->sheet->is_json ? count : page->is_chosen ? WHEN_CHOSEN : on_a_screen;
    return MIN(count, page->top ? page->top : usual);
}

static inline struct sheet_value sheet_share(double part, double whole)
{
    return sheet_number(whole > 0 ? 100 * part / whole : __builtin_nan(""));
}

/* clang-format off */
#define SPREAD_COLUMNS \
    {"mean_us", NULL, SHOW_TIME}, {"stddev_us", NULL, SHOW_TIME}, {"min_us", NULL, SHOW_TIME}, \
    {"p50_us", "p50", SHOW_TIME}, {"p90_us", "p90", SHOW_TIME}, {"p99_us", "p99", SHOW_TIME}, \
    {"max_us", "Max", SHOW_TIME}
#define SPREAD_VALUES(spread) \
    sheet_number((spread).mean), sheet_number((spread).deviation), sheet_number((double)(spread).least), \
    sheet_number((double)(spread).p50), sheet_number((double)(spread).p90), \
    sheet_number((double)(spread).p99), sheet_number((double)(spread).most)
/* clang-format on */
