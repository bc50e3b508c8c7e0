/* Text from logs reaches a case only as a string literal. Its files and its script have fixed names. */
#include "fault/report/case.h"

#include "base/file.h"
#include "fault/kernel_files.h"
#include "fault/report/layout.h"
#include "fault/report/output.h"

#include <ctype.h>
#include <inttypes.h>
#include <sys/stat.h>

static const unsigned char common_text[] = {
#include "common.h.inc"
};
static const unsigned char replay_text[] = {
#include "replay.c.inc"
};
static const unsigned char sample_text[] = {
#include "sample.c.inc"
};
static const unsigned char script_text[] = {
#include "run.sh.inc"
};

static void write_template(struct findings *findings, const char *path, const unsigned char *text)
{
    FILE *out = create_text(findings, path);
    if (!out)
        return;
    fputs((const char *)text, out);
    if (text == script_text)
        fchmod(fileno(out), FOLDER_MODE);
    close_text(findings, out, path);
}

static void write_program(struct findings *findings, struct arena *arena, const char *folder,
                          const unsigned char *text)
{
    write_template(findings, arena_text(arena, "%s/case.c", folder), text);
    write_template(findings, arena_text(arena, "%s/common.h", folder), common_text);
    write_template(findings, arena_text(arena, "%s/run.sh", folder), script_text);
}

void write_sample(struct findings *findings, struct arena *arena, const char *folder)
{
    write_program(findings, arena, folder, sample_text);
}

static void put_literal(FILE *out, struct text text)
{
    fputc('"', out);
    for (size_t i = 0; i < text.size; i++) {
        unsigned char byte = text.data[i];
        fprintf(out, byte == '_' || (byte < 0x80 && isalnum(byte)) ? "%c" : "\\%03o", byte);
    }
    fputc('"', out);
}

static const char *magic_of(const struct analysis *analysis)
{
    const char *magic = json_string_value(json_object_get(analysis->json, "magic"));
    magic = magic ? magic : analysis->fault->kernel.magic;
    if (!magic)
        return analysis->fault->class == FAULT_AIVEC ? "VECTOR_CORE" : "AICORE";
    return strstr(magic, "AIVEC") || strstr(magic, "_MIX_") ? "VECTOR_CORE"
           : strstr(magic, "AICUBE")                        ? "CUBE_CORE"
                                                            : "AICORE";
}

/* 0 if nothing says it. */
static uint32_t blocks_of(const struct analysis *analysis)
{
    int64_t logged = analysis->fault->kernel.block_dim;
    double compiled = json_number_value(json_object_get(analysis->json, "blockDim"));
    if (logged > 0 && logged <= UINT16_MAX)
        return logged;
    return compiled >= 1 && compiled <= UINT16_MAX ? (uint32_t)compiled : 0;
}

static void put_kernel(FILE *out, const struct analysis *analysis)
{
    const struct faulting_kernel *kernel = &analysis->fault->kernel;
    const char *name = analysis->symbol ? analysis->symbol : kernel->name ? kernel->name : kernel->binary;
    fputs("/* The launch that faulted. Change it to narrow the cause down. */\n\n#define KERNEL_NAME ", out);
    put_literal(out, without_mix_suffix(name ? name : ""));
    fprintf(out, "\n#define TILING_KEY %lluULL\n",
            kernel->tiling_key ? strtoull(kernel->tiling_key, NULL, 10) : 0);
    fprintf(out, "#define MAGIC ACL_RT_BINARY_MAGIC_ELF_%s\n", magic_of(analysis));
    fprintf(out, "#define BLOCKS %" PRIu32 "%s\n", MAX(blocks_of(analysis), 1),
            blocks_of(analysis) ? "" : " /* The logs do not say. */");
}

static void put_layout(FILE *out, const struct layout *layout)
{
    fprintf(out, "#define HAS_SYNC_ADDRESS %d\n\nstatic uint64_t arguments[] = {", layout->has_sync_address);
    for (size_t i = 0; i < layout->words.count; i++)
        fprintf(out, "%s0x%" PRIx64 ",", i % 6 ? " " : "\n    ", layout->words.items[i]);
    fputs("\n};\n\n/* The first holds the arguments. */\nstatic const struct region regions[] = {\n", out);
    vec_each (region, &layout->regions)
        fprintf(out, "    {.was_at = 0x%" PRIx64 ", .size = %" PRIu64 "},\n", region->address, region->size);
    fputs("};\n\nstatic const struct load loads[] = {\n", out);
    vec_each (load, &layout->loads)
        fprintf(out,
                "    {.region = %zu, .offset = %" PRIu64 ", .in_dump = %" PRIu64 ", .size = %" PRIu64
                "}, /* %s %" PRIu32 " */\n",
                load->to.region, load->to.offset, load->tensor->offset, load->tensor->size,
                role_name(load->tensor->role), load->tensor->index);
    fputs("    {.region = END},\n};\n\nstatic const struct pointer pointers[] = {\n", out);
    vec_each (pointer, &layout->pointers)
        fprintf(out, "    {.argument = %zu, .region = %zu, .offset = %" PRIu64 "},\n", pointer->word,
                pointer->to.region, pointer->to.offset);
    fputs("    {.region = END},\n};\n", out);
}

static void write_files(struct analysis *analysis, const struct layout *layout, const char *object)
{
    struct arena *arena = &analysis->arena;
    const char *folder = analysis->case_folder = arena_text(arena, "%s/single_op", analysis->folder);
    write_program(analysis->findings, arena, folder, replay_text);
    copy_to(analysis->findings, object, arena_text(arena, "%s/kernel.o", folder));
    copy_to(analysis->findings, analysis->dump.path, arena_text(arena, "%s/tensors.dump", folder));
    const char *path = arena_text(arena, "%s/launch.h", folder);
    FILE *out = create_text(analysis->findings, path);
    if (!out)
        return;
    put_kernel(out, analysis);
    put_layout(out, layout);
    close_text(analysis->findings, out, path);
}

void write_case(struct analysis *analysis)
{
    const char *object = analysis->loaded_file ? analysis->loaded_file : analysis->object_file;
    struct layout layout = {0};
    const char *obstacle = !analysis->has_dump ? "there is no dump"
                           : !object           ? "the kernel's .o is missing"
                                               : layout_make(&layout, analysis);
    if (obstacle)
        analysis->rerun.said = arena_text(&analysis->arena, "No case was made: %s.", obstacle);
    else
        write_files(analysis, &layout, object);
    if (!obstacle && !blocks_of(analysis))
        add_line(analysis, case_notes, "The logs do not give the number of blocks, so it runs one.");
    if (layout.stand_ins)
        add_line(analysis, case_notes, "Zeros stand in for the memory of %zu pointer%s that the dump lacks.",
                 layout.stand_ins, plural(layout.stand_ins));
    layout_free(&layout);
}

struct run run_case(struct arena *arena, const char *folder, uint32_t device)
{
    enum { LOG_LIMIT = 64 << 20 };
    const char *log = arena_text(arena, "%s/run.log", folder);
    int code = run_program((const char *[]){"/bin/sh", arena_text(arena, "%s/run.sh", folder),
                                            arena_text(arena, "%" PRIu32, device), NULL},
                           log);
    /* A crash or the loader can end it with any code, so only a run that gives its result counts. */
    static const char prefix[] = "result: ";
    struct run run = {RUN_IMPOSSIBLE, "It ended without a result; see its run.log."};
    bytes output = {0};
    if (read_file(log, LOG_LIMIT, &output) == 0 && code >= RUN_PASSED && code <= RUN_NO_DEVICE)
        for (struct text rest = text_of(output.items); rest.size;) {
            struct text line = text_line(&rest);
            if (text_starts(line, prefix))
                run = (struct run){code, arena_text(arena, "%.*s", (int)(line.size - strlen(prefix)),
                                                    line.data + strlen(prefix))};
        }
    vec_free(&output);
    return run;
}
