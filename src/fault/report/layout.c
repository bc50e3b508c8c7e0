#include "fault/report/layout.h"

#include "base/sort.h"
#include "fault/kernel_files.h"

enum { WORD = 8, MOST_TENSORS = 4096, MOST_WORDS = 8192, STAND_IN_SIZE = 1 << 20 };

/* Device addresses lie between these. Sizes and counts among the arguments are smaller. */
static const uint64_t LOWEST_ADDRESS = UINT64_C(1) << 40, ADDRESS_END = UINT64_C(1) << 48;

DEFINE_SORT(sort_regions, struct region, a->address < b->address)

/* Without logged arguments, each tensor gets its place and an address that no other has. */
static void invent_arguments(struct layout *layout, const struct dump *dump, bool has_places,
                             uint64_t *addresses)
{
    uint64_t next = LOWEST_ADDRESS;
    size_t place = layout->has_sync_address;
    for (int tiling = 0; tiling < 2; tiling++)
        vec_each (tensor, &dump->tensors) {
            if (tensor->is_tiling != tiling)
                continue;
            size_t word = has_places ? tensor->arg_index : place++;
            while (layout->words.count <= word)
                vec_push(&layout->words, 0);
            layout->words.items[word] = addresses[tensor - dump->tensors.items] = next;
            next += (tensor->size / STAND_IN_SIZE + 1) * STAND_IN_SIZE;
        }
}

/* The dumper logs tensors in the order in which it writes them. An argument is the tensor's address, unless
 * it points to a list of tensors. */
static uint64_t address_of(const struct layout *layout, const struct faulting_kernel *kernel,
                           const struct dump_tensor *tensor, bool has_places, bool *is_taken)
{
    if (tensor->address)
        return tensor->address;
    uint64_t passed =
        has_places && tensor->arg_index < layout->words.count ? layout->words.items[tensor->arg_index] : 0;
    for (int any = 0; any < 2; any++)
        for (size_t i = 0; i < kernel->tensors.count; i++) {
            const struct logged_tensor *logged = &kernel->tensors.items[i];
            bool fits = any ? !is_taken[i] && logged->size == tensor->size && !tensor->is_tiling
                            : logged->address == passed;
            if (logged->address && fits) {
                is_taken[i] = true;
                return logged->address;
            }
        }
    size_t place = layout->has_sync_address + tensor->index;
    bool is_in_order = !has_places && tensor->role == ROLE_INPUT && place < layout->words.count;
    return is_in_order ? layout->words.items[place] : passed;
}

static bool find_spot(const struct layout *layout, uint64_t address, struct spot *spot)
{
    for (size_t i = 0; i < layout->regions.count; i++) {
        const struct region *region = &layout->regions.items[i];
        if (region->address && address - region->address < region->size) {
            *spot = (struct spot){i, address - region->address};
            return true;
        }
    }
    return false;
}

static void place_tensors(struct layout *layout, const struct dump *dump, const uint64_t *addresses)
{
    VEC(struct region) apart = {0};
    struct spot spot;
    for (size_t i = 0; i < dump->tensors.count; i++) {
        uint64_t size = MAX(dump->tensors.items[i].size, 1);
        if (find_spot(layout, addresses[i], &spot))
            layout->regions.items[0].size = MAX(layout->regions.items[0].size, spot.offset + size);
        else if (addresses[i] && addresses[i] + size > addresses[i])
            vec_push(&apart, (struct region){addresses[i], size});
    }
    sort_regions(apart.items, apart.count, NULL);
    vec_each (region, &apart) {
        struct region *last = vec_last(&layout->regions);
        if (layout->regions.count > 1 && region->address - last->address < last->size)
            last->size = MAX(last->size, region->address - last->address + region->size);
        else
            vec_push(&layout->regions, *region);
    }
    vec_free(&apart);
    for (size_t i = 0; i < dump->tensors.count; i++) {
        const struct dump_tensor *tensor = &dump->tensors.items[i];
        if (!tensor->size || !find_spot(layout, addresses[i], &spot))
            continue;
        struct region *region = &layout->regions.items[spot.region];
        region->size = MAX(region->size, spot.offset + tensor->size);
        vec_push(&layout->loads, (struct load){tensor, spot});
    }
}

/* Pointers come first. From the first word that one of them points to, the block holds data, in which only
 * a tensor's very address is taken for a pointer. */
static void find_pointers(struct layout *layout, const uint64_t *addresses, size_t count)
{
    size_t data = layout->words.count;
    for (size_t i = layout->has_sync_address; i < layout->words.count; i++) {
        uint64_t word = layout->words.items[i];
        bool is_tensor = false;
        for (size_t t = 0; t < count; t++)
            is_tensor |= word == addresses[t];
        if (i >= data && !is_tensor)
            continue;
        struct spot spot;
        if (!find_spot(layout, word, &spot)) {
            if (word < LOWEST_ADDRESS || word >= ADDRESS_END)
                continue;
            spot = (struct spot){layout->regions.count, 0};
            vec_push(&layout->regions, (struct region){0, STAND_IN_SIZE});
            layout->stand_ins++;
        }
        if (spot.region == 0)
            data = MIN(data, spot.offset / WORD);
        vec_push(&layout->pointers, (struct pointer){i, spot});
    }
}

static bool takes_sync_address(const struct analysis *analysis, bool has_places)
{
    if (has_places && analysis->dump.tensors.items[0].arg_index == 0)
        return false;
    const char *name = analysis->fault->kernel.name;
    return (name && without_mix_suffix(name).size < strlen(name)) ||
           json_number_value(json_object_get(analysis->json, "intercoreSync")) == 1;
}

const char *layout_make(struct layout *layout, const struct analysis *analysis)
{
    const struct dump *dump = &analysis->dump;
    const struct fault *fault = analysis->fault;
    const arguments *logged = launch_arguments(&fault->kernel);
    bool has_places = false, is_large = dump->tensors.count > MOST_TENSORS || logged->count > MOST_WORDS;
    vec_each (tensor, &dump->tensors) {
        if (!tensor->is_whole)
            return "the dump is cut";
        has_places |= tensor->arg_index != 0;
        is_large |= tensor->arg_index >= MOST_WORDS;
    }
    if (is_large)
        return "the kernel has over 4,096 tensors or 8,192 arguments";
    layout->has_sync_address = takes_sync_address(analysis, has_places);
    uint64_t *addresses = zeroed(dump->tensors.count + 1, sizeof *addresses);
    bool *is_taken = zeroed(fault->kernel.tensors.count + 1, sizeof *is_taken);
    vec_append(&layout->words, logged->items, logged->count);
    if (!logged->count)
        invent_arguments(layout, dump, has_places, addresses);
    for (size_t i = 0; logged->count && i < dump->tensors.count; i++)
        addresses[i] = address_of(layout, &fault->kernel, &dump->tensors.items[i], has_places, is_taken);
    if (!layout->words.count)
        vec_push(&layout->words, 0);

    const struct field *base = fault->cores.count ? core_field(fault->cores.items, "para base") : NULL;
    vec_push(&layout->regions,
             (struct region){base && logged->count ? base->values[0] : 0, layout->words.count * WORD});
    place_tensors(layout, dump, addresses);
    find_pointers(layout, addresses, dump->tensors.count);
    free(addresses);
    free(is_taken);
    return NULL;
}

void layout_free(struct layout *layout)
{
    vec_free(&layout->words);
    vec_free(&layout->regions);
    vec_free(&layout->loads);
    vec_free(&layout->pointers);
}
