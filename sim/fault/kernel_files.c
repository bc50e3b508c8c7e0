/* A failed kernel's .o and .json. The .o has no instructions: it describes the kernel to the simulator. */
#include "fault/incident.h"
#include "fault/plog.h"

#include <elf.h>
#include <inttypes.h>
#include <jansson.h>
#include <stddef.h>
#include <string.h>

enum { EM_ASCEND = 0x1029 };
enum { TEXT = 1, SYMBOLS, STRINGS, KERNELS, SECTIONS };

/* The strings and the list of kernels follow it. */
struct object {
    Elf64_Ehdr head;
    Elf64_Shdr sections[SECTIONS];
    Elf64_Sym symbols[2];
    uint8_t text[KERNEL_SIZE];
};

static const char section_names[] = "\0.text\0.symtab\0.strtab\0.cairn.kernels";

static Elf64_Word name_of(const char *name)
{
    return (Elf64_Word)((const char *)memmem(section_names, sizeof section_names, name, strlen(name)) -
                        section_names);
}

static const char *kernel_list(struct incident *incident)
{
    enum { RERUN_NS = 5000 };
    const struct sim_kernel *kernel = incident->kernel;
    return arena_text(&incident->arena, KERNEL_LIST_MARK "%s %s %d %s\n", kernel->name,
                      kernel_kind_word(kernel->work.kind), RERUN_NS,
                      kernel->fault->is_hardware ? "" : kernel->fault->name);
}

static void write_object(struct incident *incident, FILE *file)
{
    const char *name = incident->kernel->name, *list = kernel_list(incident);
    size_t strings_size = sizeof section_names + strlen(name) + 1;
    struct object object = {
        .head = {.e_ident = {ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64, ELFDATA2LSB, EV_CURRENT},
                 .e_type = ET_EXEC,
                 .e_machine = EM_ASCEND,
                 .e_version = EV_CURRENT,
                 .e_shoff = offsetof(struct object, sections),
                 .e_ehsize = sizeof(Elf64_Ehdr),
                 .e_shentsize = sizeof(Elf64_Shdr),
                 .e_shnum = SECTIONS,
                 .e_shstrndx = STRINGS},
        .sections[TEXT] = {name_of(".text"), SHT_PROGBITS, SHF_ALLOC | SHF_EXECINSTR,
                           .sh_offset = offsetof(struct object, text), .sh_size = sizeof object.text,
                           .sh_addralign = 4},
        .sections[SYMBOLS] = {name_of(".symtab"), SHT_SYMTAB, .sh_offset = offsetof(struct object, symbols),
                              .sh_size = sizeof object.symbols, .sh_link = STRINGS, .sh_info = 1,
                              .sh_addralign = 8, .sh_entsize = sizeof(Elf64_Sym)},
        .sections[STRINGS] = {name_of(".strtab"), SHT_STRTAB, .sh_offset = sizeof object,
                              .sh_size = strings_size},
        .sections[KERNELS] = {name_of(".cairn"), SHT_PROGBITS, .sh_offset = sizeof object + strings_size,
                              .sh_size = strlen(list)},
        .symbols[1] = {sizeof section_names, ELF64_ST_INFO(STB_GLOBAL, STT_FUNC), .st_shndx = TEXT,
                       .st_size = sizeof object.text},
    };
    (void)fwrite(&object, sizeof object, 1, file);
    (void)fwrite(section_names, sizeof section_names, 1, file);
    (void)fprintf(file, "%s%c%s", name, 0, list);
}

struct core_type {
    const char *name, *magic;
};

static struct core_type core_type(const struct incident *incident)
{
    if (!cairn_sim_chip()->split_cores)
        return (struct core_type){"AiCore", "RT_DEV_BINARY_MAGIC_ELF"};
    if (incident->task->work.kind == TASK_MIXED)
        return (struct core_type){"MIX", "RT_DEV_BINARY_MAGIC_ELF"};
    return incident->on_vector_core ? (struct core_type){"VectorCore", "RT_DEV_BINARY_MAGIC_ELF_AIVEC"}
                                    : (struct core_type){"AiCore", "RT_DEV_BINARY_MAGIC_ELF_AICUBE"};
}

const char *kernel_magic(const struct incident *incident)
{
    return core_type(incident).magic;
}

/* A shape of [-2] means any rank. */
static json_t *describe_operands(struct incident *incident, const char *prefix, size_t first, size_t end)
{
    json_t *list = json_array();
    for (size_t i = first; i < end; i++) {
        const struct sim_operand *operand = &incident->kernel->op->operands[i];
        json_array_append_new(list,
                              json_pack("{ss si ss ss ss s[i]}", "name",
                                        arena_text(&incident->arena, "%s%zu", prefix, i - first), "index",
                                        (int)(i - first), "dtype", operand_type(operand).name, "format",
                                        operand_format(operand).name, "paramType", "required", "shape", -2));
    }
    return list;
}

static void write_description(struct incident *incident, FILE *file)
{
    const struct sim_operator *op = incident->kernel->op;
    json_t *parameters = json_array();
    for (size_t i = 0; i < op->operand_count; i++)
        json_array_append_new(parameters, json_null());
    json_t *description = json_pack(
        "{ss ss si ss ss ss si so s[{ss}] s{} s{ss so so}}", "binFileName", op->binary, "binFileSuffix", ".o",
        "blockDim", -1, "coreType", core_type(incident).name, "kernelName", op->binary, "magic",
        kernel_magic(incident), "opParaSize", (int)op->tiling_size, "parameters", parameters, "kernelList",
        "kernelName", arena_text(&incident->arena, "%s_%" PRIu64, op->binary, op->tiling_key), "compileInfo",
        "supportInfo", "implMode", "high_performance", "inputs",
        describe_operands(incident, "x", 0, op->input_count), "outputs",
        describe_operands(incident, "y", op->input_count, op->operand_count));
    json_dumpf(description, file, JSON_INDENT(1));
    json_decref(description);
}

static void save(struct incident *incident, const char *directory, const char *what, const char *name,
                 void (*write)(struct incident *, FILE *))
{
    FILE *file = create_file(directory, name);
    if (!file)
        return;
    write(incident, file);
    if (finish_file(file, name))
        plog(LOG_DUMPER, NULL, "[Dump][Exception] dump %s to file, file: %s/%s", what, directory, name);
}

void write_kernel_files(struct incident *incident, const char *directory)
{
    struct arena *arena = &incident->arena;
    const struct sim_kernel *kernel = incident->kernel;
    save(incident, directory, "host kernel", arena_text(arena, "%s_host.o", kernel->name), write_object);
    if (!kernel->op)
        return;
    const char *binary = kernel->op->binary;
    save(incident, directory, "kernel json", arena_text(arena, "%s.json", binary), write_description);
    save(incident, directory, "kernel", arena_text(arena, "%s.o", binary), write_object);
}
