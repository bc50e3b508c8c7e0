#include "sinks/receipt.h"

#include "base/bulk_file.h"
#include "base/utf8.h"

#include <errno.h>

/* Paths and file names may hold any bytes. */
static json_t *string_of(const char *text)
{
    bytes valid = {0};
    vec_reserve(&valid, 0);
    append_utf8(&valid, text_of(text));
    json_t *string = json_stringn(valid.items, valid.count);
    vec_free(&valid);
    return string;
}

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

static json_t *receipt_of(const struct exporting *export)
{
    static const char *const outcomes[] = {"complete", "partial", "no_kernels", "failed"};
    const struct profile *profile = export->catalog->profile;
    json_t *files = json_array(), *absent = json_array(), *losses = json_array(), *notes = json_array();
    vec_each (file, &export->files)
        json_array_append_new(files,
                              json_pack("{s:s,s:I}", "name", file->name, "rows", (json_int_t)file->rows));
    vec_each (absence, &export->findings->absences)
        json_array_append_new(absent,
                              json_pack("{s:s,s:s}", "report", absence->report, "reason", absence->reason));
    vec_each (loss, &export->findings->losses)
        json_array_append_new(
            losses,
            json_pack("{s:o,s:o,s:o,s:o}", "file", string_of(loss->file), "records",
                      loss->records == UNKNOWN_COUNT ? json_null() : json_integer((json_int_t)loss->records),
                      "cause", string_of(loss->cause), "effect", string_of(loss->effect)));
    vec_each (note, &export->findings->notes)
        json_array_append_new(notes, string_of(*note));
    return json_pack("{s:i,s:s,s:o,s:s,s:o*,s:b,s:I,s:o,s:o,s:o,s:o,s:o}", "version", 1, "stamp",
                     export->stamp, "capture", string_of(profile->capture->title), "status",
                     outcomes[export->outcome], "error", export->failure ? string_of(export->failure) : NULL,
                     "simulated", profile->capture->simulated, "kernels",
                     (json_int_t)count_operators(profile), "files", files, "absent", absent, "losses", losses,
                     "notes", notes, "devices", devices_of(profile->capture));
}

static int stage_text(struct staging *staging, const char *text, const char *stamp)
{
    char *path = staging_scratch(staging);
    struct bulk_file file = bulk_create(path);
    bulk_write(&file, text, strlen(text));
    int error = bulk_close(&file);
    staging_keep(staging, path, REPORT_DIRECTORY "/export_report%s%s.json", *stamp ? "_" : "", stamp);
    free(path);
    return error;
}

/* Each export keeps its own, and the one without a stamp is the latest. */
int stage_receipt(const struct exporting *export, struct staging *staging)
{
    json_t *receipt = receipt_of(export);
    char *json = json_dumps(receipt, JSON_INDENT(2));
    json_decref(receipt);
    if (!json)
        return -ENOMEM;
    char *text = formatted("%s\n", json);
    int error = stage_text(staging, text, export->stamp);
    error = error ? error : stage_text(staging, text, "");
    free(text);
    free(json);
    return error;
}
