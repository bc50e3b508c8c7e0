#include "fault/incident.h"

struct operand_type operand_type(const struct sim_operand *operand)
{
    static const struct operand_type types[] = {
        [ACL_FLOAT] = {1, "DT_FLOAT", "float32"},  [ACL_FLOAT16] = {2, "DT_FLOAT16", "float16"},
        [ACL_INT8] = {3, "DT_INT8", "int8"},       [ACL_UINT8] = {4, "DT_UINT8", "uint8"},
        [ACL_INT16] = {5, "DT_INT16", "int16"},    [ACL_UINT16] = {6, "DT_UINT16", "uint16"},
        [ACL_INT32] = {7, "DT_INT32", "int32"},    [ACL_INT64] = {8, "DT_INT64", "int64"},
        [ACL_UINT32] = {9, "DT_UINT32", "uint32"}, [ACL_UINT64] = {10, "DT_UINT64", "uint64"},
        [ACL_BOOL] = {11, "DT_BOOL", "bool"},      [ACL_DOUBLE] = {12, "DT_DOUBLE", "float64"},
        [ACL_BF16] = {27, "DT_BF16", "bfloat16"},
    };
    size_t type = (size_t)operand->type;
    return type < COUNT_OF(types) && types[type].name ? types[type]
                                                      : (struct operand_type){0, "DT_UNDEFINED", "undefined"};
}

/* ACL and the dump number formats alike. */
struct operand_format operand_format(const struct sim_operand *operand)
{
    static const char *const names[] = {
        [ACL_FORMAT_NCHW] = "NCHW",
        [ACL_FORMAT_NHWC] = "NHWC",
        [ACL_FORMAT_NC1HWC0] = "NC1HWC0",
        [ACL_FORMAT_FRACTAL_Z] = "FRACTAL_Z",
        [ACL_FORMAT_FRACTAL_NZ] = "FRACTAL_NZ",
    };
    size_t format = (size_t)operand->format;
    return format < COUNT_OF(names) && names[format]
               ? (struct operand_format){(uint32_t)format, names[format]}
               : (struct operand_format){ACL_FORMAT_ND, "ND"};
}
