/* The aclmdlRI* calls: capturing a stream's tasks as a graph, and replaying it. */
#include "acl/calls.h"
#include "runtime/rt.h"

#include <acl/acl_rt.h>

aclError aclmdlRICaptureBegin(aclrtStream stream, aclmdlRICaptureMode mode)
{
    API_SPAN(CALL_aclmdlRICaptureBegin);
    return rtStreamBeginCapture(stream, (int32_t)mode);
}

aclError aclmdlRICaptureEnd(aclrtStream stream, aclmdlRI *graph)
{
    API_SPAN(CALL_aclmdlRICaptureEnd);
    return rtStreamEndCapture(stream, graph);
}

aclError aclmdlRIExecuteAsync(aclmdlRI graph, aclrtStream stream)
{
    API_SPAN(CALL_aclmdlRIExecuteAsync);
    return rtModelExecute(graph, stream, 0);
}

aclError aclmdlRIDestroy(aclmdlRI graph)
{
    API_SPAN(CALL_aclmdlRIDestroy);
    return rtModelDestroy(graph);
}
