/* Calls a wrapper with ACL outside the global scope, as Python has it. The argument is a library to load. */
#include <acl/acl.h>
#include <dlfcn.h>
#include <mspti.h>
#include <stdio.h>

static void count(void *seen, msptiCallbackDomain domain, msptiCallbackId id, const msptiCallbackData *data)
{
    (void)domain, (void)id, (void)data;
    ++*(int *)seen;
}

int main(int argc, char **argv)
{
    int seen = 0;
    char byte = 0;
    msptiSubscriberHandle subscriber = NULL;
    if ((argc > 1 && !dlopen(argv[1], RTLD_NOW | RTLD_LOCAL)) || msptiSubscribe(&subscriber, count, &seen) ||
        msptiEnableDomain(1, subscriber, MSPTI_CB_DOMAIN_RUNTIME))
        return 1;
    int result = aclrtMemset(&byte, 1, 7, 1);
    printf("result %d, %d callbacks\n", result, seen);
    return byte != 7 || msptiUnsubscribe(subscriber);
}
