/* The faulting instruction in the kernel's .o. */
#include "base/file.h"
#include "fault/kernel_files.h"
#include "fault/report/analysis.h"
#include "fault/report/output.h"

#include <gelf.h>
#include <inttypes.h>
#include <unistd.h>

enum { INSTRUCTION_SIZE = 4, SHOWN = 10, LISTING_LIMIT = 256 << 20 };

struct function {
    const char *name;
    GElf_Sym symbol;
};

/* 0 if the symbol is not the kernel. A mixed kernel has one for each half, and the faulting core's is best.
 */
static int fit(const struct fault *fault, const char *symbol, const char *wanted)
{
    struct text name = without_mix_suffix(symbol), plain = without_mix_suffix(wanted);
    if (name.size < plain.size || memcmp(name.data, plain.data, plain.size) != 0)
        return 0;
    struct text rest = {name.data + plain.size, name.size - plain.size};
    const char *key = fault->kernel.tiling_key;
    bool has_key = key && text_starts(rest, "_") && text_is((struct text){rest.data + 1, rest.size - 1}, key);
    if (rest.size && !has_key && !text_is(rest, "__kernel0"))
        return 0;
    return 1 + (text_ends(text_of(symbol), "_mix_aiv") == (fault->class == FAULT_AIVEC));
}

static struct function find_function(Elf *elf, const struct fault *fault)
{
    const char *wanted[] = {fault->kernel.name, fault->kernel.binary};
    struct function best = {0};
    int best_fit = 0;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
        GElf_Shdr header;
        if (!gelf_getshdr(section, &header) || header.sh_type != SHT_SYMTAB)
            continue;
        Elf_Data *data = elf_getdata(section, NULL);
        GElf_Sym symbol;
        for (int i = 0; data && gelf_getsym(data, i, &symbol); i++) {
            const char *name = elf_strptr(elf, header.sh_link, symbol.st_name);
            for (size_t w = 0; name && GELF_ST_TYPE(symbol.st_info) == STT_FUNC && w < COUNT_OF(wanted);
                 w++) {
                int this_fit = wanted[w] ? fit(fault, name, wanted[w]) : 0;
                if (this_fit > best_fit) {
                    best = (struct function){name, symbol};
                    best_fit = this_fit;
                }
            }
        }
    }
    return best;
}

static void show_words(struct analysis *analysis, Elf *elf, const GElf_Sym *symbol, uint64_t address)
{
    Elf_Scn *section = elf_getscn(elf, symbol->st_shndx);
    Elf_Data *code = section ? elf_rawdata(section, NULL) : NULL;
    GElf_Shdr header;
    if (!code || !code->d_buf || !gelf_getshdr(section, &header))
        return;
    uint64_t before = MIN((address - symbol->st_value) / INSTRUCTION_SIZE, SHOWN - 1);
    for (uint64_t i = 0; i <= before; i++) {
        uint64_t at = address - (before - i) * INSTRUCTION_SIZE, offset = at - header.sh_addr;
        uint32_t word = 0;
        if (offset > code->d_size || code->d_size - offset < sizeof word)
            return;
        memcpy(&word, (const char *)code->d_buf + offset, sizeof word);
        add_line(analysis, place, "%c %8" PRIx64 ": %08" PRIx32, i == before ? '*' : ' ', at, word);
    }
}

/* The listing's lines up to the instruction. Source lines, which start with ';', are among them. */
static bool show_listing(struct analysis *analysis, struct text listing, uint64_t address)
{
    const char *label = arena_text(&analysis->arena, "%" PRIx64 ":", address);
    struct text recent[SHOWN] = {0}, source = {0};
    for (size_t count = 0; listing.size; count++) {
        struct text line = recent[count % SHOWN] = text_line(&listing);
        if (text_starts(line, "; ") && !text_ends(line, ":"))
            source = line;
        if (*line.data != ' ' || strncmp(line.data + strspn(line.data, " "), label, strlen(label)) != 0)
            continue;
        if (source.size)
            add_line(analysis, place, "source line       : %.*s", (int)source.size - 2, source.data + 2);
        for (size_t i = count - MIN(count, SHOWN - 1); i <= count; i++) {
            add_line(analysis, place, "%c%.*s", i == count ? '*' : ' ', (int)recent[i % SHOWN].size,
                     recent[i % SHOWN].data);
            for (char *tab; (tab = strchr(*vec_last(&analysis->place), '\t'));)
                *tab = ' ';
        }
        return true;
    }
    return false;
}

/* Only CANN's disassemblers know the instruction set. */
static bool disassemble(struct analysis *analysis, const char *object, uint64_t address)
{
    static const char *const programs[] = {"cce-objdump", "llvm-objdump"};
    const char *path = arena_text(&analysis->arena, "%s/kernel.o.txt", analysis->folder);
    const char *operand = arena_text(&analysis->arena, "%s%s", *object == '/' ? "" : "./", object);
    bool is_shown = false;
    for (size_t i = 0; i < COUNT_OF(programs) && !is_shown; i++) {
        bytes listing = {0};
        is_shown =
            run_program((const char *[]){programs[i], "-d", "--line-numbers", operand, NULL}, path) == 0 &&
            read_file(path, LISTING_LIMIT, &listing) == 0 &&
            show_listing(analysis, text_of(listing.items), address);
        vec_free(&listing);
    }
    if (is_shown)
        add_line(analysis, place, "The whole listing is in %s", path);
    else
        unlink(path);
    return is_shown;
}

static void locate_in(struct analysis *analysis, Elf *elf, const char *object)
{
    struct function function = find_function(elf, analysis->fault);
    if (!function.name) {
        add_line(analysis, place, "%s has no function of the kernel's name: it may be of another build.",
                 object);
        return;
    }
    analysis->symbol = arena_text(&analysis->arena, "%s", function.name);
    const GElf_Sym *symbol = &function.symbol;
    add_line(analysis, place, "function          : %s, %" PRIu64 " bytes at 0x%" PRIx64, function.name,
             symbol->st_size, symbol->st_value);
    if (analysis->diagnosis.offset == UNSAID)
        return;
    uint64_t offset = analysis->diagnosis.offset, address = symbol->st_value + offset;
    add_line(analysis, place, "address in the .o : 0x%" PRIx64, address);
    if (symbol->st_size && offset >= symbol->st_size)
        add_line(analysis, place, "That is past the function's end: in code that it calls, or a wild jump.");
    if (disassemble(analysis, object, address))
        return;
    show_words(analysis, elf, symbol, address);
    add_line(analysis, place,
             "With CANN's cce-objdump or llvm-objdump on PATH, instructions and source lines show.");
}

static void compare_objects(struct analysis *analysis)
{
    bytes installed = {0}, loaded = {0};
    if (analysis->object_file && analysis->loaded_file &&
        read_file(analysis->object_file, LISTING_LIMIT, &installed) == 0 &&
        read_file(analysis->loaded_file, LISTING_LIMIT, &loaded) == 0 &&
        (installed.count != loaded.count || memcmp(installed.items, loaded.items, loaded.count) != 0))
        add_line(analysis, place,
                 "The binary that was loaded (%s) differs from the installed one, and is used here.",
                 basename(analysis->loaded_file));
    vec_free(&installed);
    vec_free(&loaded);
}

void locate_instruction(struct analysis *analysis)
{
    const char *object = analysis->loaded_file ? analysis->loaded_file : analysis->object_file;
    if (!object) {
        add_line(analysis, place, "The kernel's .o is not in the folder. `asys collect` looks for it.");
        return;
    }
    compare_objects(analysis);
    elf_version(EV_CURRENT);
    int fd = open_regular(object);
    Elf *elf = fd < 0 ? NULL : elf_begin(fd, ELF_C_READ, NULL);
    if (elf && elf_kind(elf) == ELF_K_ELF)
        locate_in(analysis, elf, object);
    else
        add_line(analysis, place, "%s cannot be read: %s.", object,
                 fd < 0 ? strerror(-fd) : "it is no ELF file");
    elf_end(elf);
    if (fd >= 0)
        close(fd);
}
