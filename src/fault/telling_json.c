#include "base/utf8.h"
#include "fault/telling.h"
#include "fault/telling_parts.h"

#include <jansson.h>

/* Logs and file names need not be UTF-8, and Jansson refuses what is not. */
static json_t *string(const char *text)
{
    if (!text)
        return json_null();
    bytes valid = {0};
    append_utf8(&valid, text_of(text));
    json_t *value = json_stringn(valid.count ? valid.items : "", valid.count);
    vec_free(&valid);
    return value;
}

static json_t *number(int64_t value)
{
    return value == UNSAID ? json_null() : json_integer(value);
}

static json_t *core_list(const struct fault *fault, const struct cause *cause)
{
    numbers ids = core_ids(fault, cause, CORES_ALL);
    json_t *list = ids.count ? json_array() : json_null();
    vec_each (id, &ids)
        json_array_append_new(list, json_integer(*id));
    vec_free(&ids);
    return list;
}

static json_t *cause_list(const struct fault *fault, const struct diagnosis *diagnosis)
{
    json_t *list = json_array();
    vec_each (cause, &diagnosis->causes) {
        json_t *object = json_object();
        if (cause->bit != UNSAID)
            json_object_set_new(object, "bit", number(cause->bit));
        else
            json_object_set_new(object, "code", number(cause->code));
        json_object_set_new(object, "unit", string(cause->unit));
        json_object_set_new(object, "text", string(cause->text));
        json_object_set_new(object, "detail", string(cause->detail));
        json_object_set_new(object, "cores", core_list(fault, cause));
        json_array_append_new(list, object);
    }
    return list;
}

static json_t *advice_text(struct diagnosis *diagnosis)
{
    const char *text = "";
    vec_each (advice, &diagnosis->advice)
        text = arena_text(&diagnosis->arena, "%s%s%s", text, *text ? "\n" : "", *advice);
    return string(text);
}

static json_t *fault_object(const struct fault *fault)
{
    struct diagnosis diagnosis;
    diagnose(fault, &diagnosis);
    const struct {
        const char *key;
        json_t *value;
    } members[] = {
        {"class", string(class_name(fault->class))},
        {"device", number(fault->device)},
        {"chip", number(fault->chip)},
        {"die", number(fault->die)},
        {"stream", number(fault->stream)},
        {"task", number(fault->task)},
        {"cores", core_list(fault, NULL)},
        {"error_code", string(fault->error_code)},
        {"causes", cause_list(fault, &diagnosis)},
        {"kernel", string(fault->kernel.name)},
        {"advice", advice_text(&diagnosis)},
        {"summary", string(diagnosis.summary)},
        {"verdict", string(verdict_name(diagnosis.verdict))},
        {"reason", string(diagnosis.reason)},
        {"offset", number(diagnosis.offset)},
        {"offset_exact", diagnosis.offset == UNSAID ? json_null() : json_boolean(diagnosis.is_offset_exact)},
        {"binary", string(fault->kernel.binary)},
        {"noticed_by", string(fault->blamed)},
        {"assertion", string(fault->assertion)},
        {"hardware_event", string(fault->hardware)},
        {"message", string(fault->message)},
        {"status", number(fault->status)},
        {"ret_code", number(fault->ret_code)},
        {"dump", string(fault->kernel.dump)},
        {"host", string(fault->host)},
        {"rank", number(fault->rank)},
        {"physical_id", number(fault->physical_id)},
        {"pid", number(fault->pid)},
        {"time", string(fault->time)},
        {"file", string(fault->file)},
        {"line", fault->line ? number((int64_t)fault->line) : json_null()},
        {"repeats", number((int64_t)fault->repeats)},
        {"stale", json_boolean(fault->is_stale)},
        {"victim", json_boolean(fault->is_victim)},
    };
    json_t *object = json_object();
    for (size_t i = 0; i < COUNT_OF(members); i++)
        json_object_set_new(object, members[i].key, members[i].value);
    diagnosis_free(&diagnosis);
    return object;
}

/* A fault at a time and on a line of its own, so that a long list is never held twice. */
void tell_json(FILE *out, const struct faults *faults)
{
    fputs("{\"faults\": [", out);
    vec_each (fault, &faults->list) {
        fputs(fault == faults->list.items ? "\n" : ",\n", out);
        json_t *object = fault_object(fault);
        json_dumpf(object, out, 0);
        json_decref(object);
    }
    fputs(faults->list.count ? "\n]" : "]", out);
    struct arena arena = {0};
    json_t *notes = json_array();
    vec_each (loss, &faults->findings.losses)
        json_array_append_new(notes, string(loss_text(&arena, loss)));
    vec_each (note, &faults->findings.notes)
        json_array_append_new(notes, string(*note));
    arena_free(&arena);
    if (json_array_size(notes)) {
        fputs(", \"notes\": ", out);
        json_dumpf(notes, out, 0);
    }
    json_decref(notes);
    fputs("}\n", out);
}
