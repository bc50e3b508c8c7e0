/* Reads the records of one file in FRAMEWORK through a window, and reports its damage. */
#pragma once

#include "base/text.h"
#include "capture/torch.h"
#include "format/torch_records.h"

struct torch_reader {
    /* The caller counts here the records that it cannot use. */
    uint64_t malformed, untimely;

    const char *file, *effect;
    struct findings *findings;
    int fd, error;
    uint64_t size, offset; /* Of the file, and of the window in it. */
    bytes window;
    size_t at;
    uint16_t type;         /* Of the file's records, which differs between releases. */
    uint64_t skipped, cut; /* Bytes between records, and behind the last. */
};

/* Opens FRAMEWORK/<file>. One that is missing has no records. `effect` is what the user lacks if some are
 * lost. */
void torch_reader_open(struct torch_reader *reader, const struct torch_directory *directory, const char *file,
                       const char *effect, struct findings *findings);
void torch_reader_close(struct torch_reader *reader);

/* What these two give lasts until the next call. This one copies the fixed part of a TLV, and gives the rest.
 */
bool torch_next_record(struct torch_reader *reader, void *fixed, size_t size, struct text *rest);

/* For a file of bare records. Null at its end. */
const void *torch_next_fixed(struct torch_reader *reader, size_t size);

/* Takes a TLV from the front of `rest`. False if none fits. */
static inline bool torch_next_text(struct text *rest, uint16_t *type, struct text *text)
{
    struct torch_tlv head;
    if (rest->size < sizeof head)
        return false;
    memcpy(&head, rest->data, sizeof head);
    if (head.length > rest->size - sizeof head)
        return false;
    *type = head.type;
    *text = (struct text){rest->data + sizeof head, head.length};
    *rest = (struct text){text->data + text->size, rest->size - sizeof head - text->size};
    return true;
}
