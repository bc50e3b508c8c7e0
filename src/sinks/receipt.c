#include "sinks/receipt.h"

#include "base/bulk_file.h"
#include "sinks/advice.h"
#include "sinks/json_text.h"

#include <errno.h>

/* Only our collector records a device's other numbers. */
static json_t *number_of(const struct side *side, const char *key)
{
    int64_t number = meta_integer(side_device_info(side), key, -1);
    return number < 0 ? json_null() : json_integer(number);
}

static json_t *devices_of(const struct capture *capture)
{
    json_t *devices = json_array();
    vec_each (side, &capture->devices)
        json_array_append_new(devices, json_pack("{s:i,s:o,s:o}", "id", side->device, "logical",
                                                 number_of(side, "logical_id"), "physical",
                                                 number_of(side, "physical_id")));
    return devices;
}

const char *outcome_name(enum outcome outcome)
{
    static const char *const outcomes[] = {"complete", "partial", "no_kernels", "failed"};
    return outcomes[outcome];
}

void add_findings_to(json_t *receipt, const struct findings *findings)
{
    json_t *absent = json_array(), *losses = json_array(), *notes = json_array();
    vec_each (absence, &findings->absences)
        json_array_append_new(absent,
                              json_pack("{s:s,s:s}", "report", absence->report, "reason", absence->reason));
    vec_each (loss, &findings->losses)
        json_array_append_new(
            losses,
            json_pack("{s:o,s:o,s:o,s:o}", "file", json_of_text(loss->file), "records",
                      loss->records == UNKNOWN_COUNT ? json_null() : json_integer((json_int_t)loss->records),
                      "cause", json_of_text(loss->cause), "effect", json_of_text(loss->effect)));
    vec_each (note, &findings->notes)
        json_array_append_new(notes, json_of_text(*note));
    json_object_set_new(receipt, "absent", absent);
    json_object_set_new(receipt, "losses", losses);
    json_object_set_new(receipt, "notes", notes);
}

static json_t *receipt_of(const struct exporting *export)
{
    const struct profile *profile = export->catalog->profile;
    json_t *files = json_array(), *advice = json_array();
    vec_each (title, &export->advice_files)
        json_array_append_new(advice, json_of_text(*title));
    vec_each (file, &export->files)
        json_array_append_new(files,
                              json_pack("{s:s,s:I}", "name", file->name, "rows", (json_int_t)file->rows));
    json_t *receipt = json_pack(
        "{s:i,s:s,s:o,s:s,s:o*,s:b,s:I,s:o}", "version", 1, "stamp", export->stamp, "capture",
        json_of_text(profile->capture->title), "status", outcome_name(export->outcome), "error",
        export->failure ? json_of_text(export->failure) : NULL, "simulated", profile->capture->simulated,
        "kernels", (json_int_t)count_operators(profile), "files", files);
    add_findings_to(receipt, export->findings);
    json_object_set_new(receipt, "devices", devices_of(profile->capture));
    json_object_set_new(receipt, "advice", advice);
    return receipt;
}

/* Takes `value`. */
static int stage_json(struct staging *staging, json_t *value, const char *title)
{
    char *json = json_dumps(value, JSON_INDENT(2) | JSON_REAL_PRECISION(15));
    json_decref(value);
    if (!json)
        return -ENOMEM;
    char *path = staging_scratch(staging);
    struct bulk_file file = bulk_create(path);
    bulk_write(&file, json, strlen(json));
    bulk_write(&file, "\n", 1);
    int error = bulk_close(&file);
    staging_keep(staging, path, "%s", title);
    free(path);
    free(json);
    return error;
}

/* Each export keeps its own, and the one without a stamp is the latest. */
int stage_receipt(struct exporting *export, struct staging *staging)
{
    json_t *receipt = receipt_of(export);
    int error =
        stage_json(staging, json_incref(receipt),
                   arena_text(&export->arena, REPORT_DIRECTORY "/export_report_%s.json", export->stamp));
    int later = stage_json(staging, receipt, REPORT_DIRECTORY "/export_report.json");
    return error ? error : later;
}

/* The vendor's file in summary/ had no stamp, and its copy in the merged layout had one. */
int stage_advice(struct exporting *export, struct staging *staging)
{
    const struct profile *profile = export->catalog->profile;
    int error = 0;
    vec_each (device, &profile->devices) {
        const char *title =
            export->choice.split
                ? arena_text(&export->arena, "%s/summary/prof_rule_%d.json", device->side->name, device->id)
                : arena_text(&export->arena, REPORT_DIRECTORY "/prof_rule_%d_%s.json", device->id,
                             export->stamp);
        vec_push(&export->advice_files, title);
        error =
            error ? error : stage_json(staging, prof_rule_of(profile, &export->advice, device->id), title);
    }
    return error;
}
