#include "base/print.h"
#include "cli/msaicerr/options.h"

int main(int argc, char **argv)
{
    struct options options = {0};
    int status = options_read(&options, argc, argv) ? 0 : MSAICERR_BAD_ARGUMENT;
    if (!status && !options.is_answered)
        status = options.data ? convert_run(&options) : report_run(&options);
    options_free(&options);
    end_answer();
    return status;
}
