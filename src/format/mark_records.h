/* The application's own marks and ranges. Defined by pkg_inc/profiling/prof_common.h of hicann/runtime. */
#pragma once

#include "format/host_records.h"

enum mark_kind { MARK_INSTANT, MARK_PUSHED, MARK_RANGE, MARK_ON_STREAM, MARK_KINDS };

/* A stamp has a category and a payload. The other form has an id and a domain, and may be on a device too. */
enum mark_form { FORM_STAMP, FORM_NUMBERED };

enum { MARK_TEXT_SIZE = 156 };

/* additional.msproftx. The texts of numbered records with one id continue each other. */
struct PACKED mark_record {
    struct info_head info; /* Without a thread or a time. */
    uint16_t form, segment;
    uint32_t unused[2];
    uint32_t pid, thread;
    uint32_t category;
    uint32_t kind;
    int32_t payload_type;
    uint64_t payload;
    uint64_t start, end;
    uint64_t id;
    uint64_t domain; /* Key of hash_dic. */
    int32_t message_type;
    char text[MARK_TEXT_SIZE];
};

static_assert(sizeof(struct mark_record) == ADDITIONAL_SIZE, "msproftx");

/* On a stream a mark is a step point whose index is the mark's id. Before CANN 9.1 a range's two points had
 * the first tag too. */
enum { POINT_MARK = 11, POINT_RANGE = 12 };

/* A point carries nothing but an id, so the ids that we make say whom they are for. Below these bits is a
 * count. A capture shows no point whose id has MARK_ID_MSPTI and MARK_ID_UNCAPTURED. */
#define MARK_ID_UNCAPTURED (UINT64_C(1) << 44)
#define MARK_ID_MSPTI (UINT64_C(1) << 45)
#define MARK_ID_MSPTI_ONLY (MARK_ID_MSPTI | MARK_ID_UNCAPTURED)
