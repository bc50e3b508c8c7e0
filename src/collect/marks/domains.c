#include "collect/marks/domains.h"

#include "collect/dictionary.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

struct mark_domain default_domain = {.name = "default", .is_chosen = true};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct mark_domain *domains = &default_domain;
static char *listed;
static bool only_listed;

static void hold(void)
{
    pthread_mutex_lock(&lock);
}

static void let_go(void)
{
    pthread_mutex_unlock(&lock);
}

__attribute__((constructor)) static void watch_forks(void)
{
    pthread_atfork(hold, let_go, let_go);
}

static bool is_listed(const char *name)
{
    for (const char *at = listed; at && *at;) {
        at += strspn(at, ", ");
        size_t span = strcspn(at, ","), size = span;
        while (size && at[size - 1] == ' ')
            size--;
        if (size == strlen(name) && memcmp(at, name, size) == 0)
            return true;
        at += span;
    }
    return false;
}

struct mark_domain *mark_domain_named(const char *name)
{
    hold();
    struct mark_domain *domain = domains;
    while (domain && strcmp(domain->name, name) != 0)
        domain = domain->next;
    size_t size = strlen(name) + 1;
    if (!domain && (domain = malloc(sizeof *domain + size))) {
        *domain = (struct mark_domain){domains, memcpy(domain + 1, name, size),
                                       .is_chosen = is_listed(name) == only_listed};
        domains = domain;
    }
    let_go();
    if (domain) /* For whoever reads our events after we have died. */
        dictionary_define(DICTIONARY_DOMAINS, (uintptr_t)domain, name);
    return domain;
}

void mark_domains_choose(const char *list, bool only_those)
{
    hold();
    free(listed);
    only_listed = only_those;
    listed = strdup(list);
    for (struct mark_domain *domain = domains; domain; domain = domain->next)
        domain->is_chosen = is_listed(domain->name) == only_listed;
    let_go();
}
