#include "fault/bundle/secrets.h"

#include "base/file.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

/* A shorter one, such as "1" or "true", would be found all over a task's output. */
enum { SHORTEST_SECRET = 6, SHORTEST_TOKEN = 16 };

#define WORD_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-"
#define VALUE_ENDS " \t\r\n;&|<>\"'"

static bool ends_in(struct text name, const char *word)
{
    size_t size = strlen(word);
    return name.size >= size && strncasecmp(name.data + name.size - size, word, size) == 0;
}

/* As in DB_PASSWORD_2 or --secret-id, but not --password-file. */
static bool has_secret_inside(struct text name)
{
    if (ends_in(name, "file") || ends_in(name, "path") || ends_in(name, "dir"))
        return false;
    for (struct text front = name; front.size; front.size--)
        if ((ends_in(front, "password") || ends_in(front, "passwd") || ends_in(front, "secret")) &&
            strchr("_-0123456789", front.data[front.size]))
            return true;
    return false;
}

/* By its end, so that --max-tokens and --tokenizer stay readable. */
static bool is_secret_name(struct text name)
{
    static const char *const endings[] = {
        "token", "secret", "password",   "passwd",      "passphrase",    "key",    "key_id",   "key-id",
        "keys",  "cookie", "credential", "credentials", "authorization", "bearer", "signature"};
    static const char *const words[] = {"pass", "pwd", "pw", "auth", "ak", "sk", "pat", "sig", "secrets"};
    for (size_t i = 0; i < COUNT_OF(endings); i++)
        if (ends_in(name, endings[i]))
            return true;
    for (size_t i = 0; i < COUNT_OF(words); i++) {
        size_t before = name.size - strlen(words[i]);
        if (ends_in(name, words[i]) && (!before || strchr("_-", name.data[before - 1])))
            return !text_is(name, "PWD");
    }
    return has_secret_inside(name);
}

static bool is_token(struct text word)
{
    static const char *const prefixes[] = {"hf_",         "sk-",    "ghp_",  "gho_",  "ghs_",
                                           "github_pat_", "glpat-", "xoxb-", "xoxp-", "AKIA"};
    for (size_t i = 0; i < COUNT_OF(prefixes); i++)
        if (word.size >= SHORTEST_TOKEN && text_starts(word, prefixes[i]))
            return true;
    return false;
}

/* Up to the closing quote, which in a nested command is \". */
static struct text value_at(const char *at)
{
    bool is_nested = at[0] == '\\' && at[1] == '"';
    at += is_nested;
    bool is_quoted = *at == '"' || *at == '\'';
    const char *start = at + is_quoted, *end = start;
    for (; *end && (is_quoted ? *end != *at : !strchr(VALUE_ENDS, *end)); end++)
        if (*end == '\\' && end[1]) {
            if (is_nested && end[1] == '"')
                break;
            end++;
        }
    return (struct text){start, end - start};
}

static struct text value_after(struct text name)
{
    const char *at = name.data + name.size, *sign = at + strspn(at, "\\\"' \t");
    if (*sign == '=' || *sign == ':')
        at = sign + 1;
    else if (*name.data != '-' && !ends_in(name, "bearer"))
        return (struct text){0};
    const char *value = at;
    while (isspace((unsigned char)*value) || (value[0] == '\\' && value[1] == '\n'))
        value++;
    if (strncmp(value, "--", 2) == 0 || (value > at && at[-1] == '=' && sign == name.data + name.size))
        return (struct text){0}; /* A switch, or an empty variable. */
    if (ends_in(name, "authorization") && !strchr("\\\"'", *value))
        return (struct text){value, strcspn(value, "\\\"'\n")}; /* A scheme, then the secret. */
    return value_at(value);
}

/* The password of scheme://user:password@host, or a lone user, which is a token. */
static struct text url_secret(const char *authority)
{
    const char *end = memrchr(authority, '@', strcspn(authority, "/ \t\r\n\"'"));
    if (!end)
        return (struct text){0};
    const char *colon = memchr(authority, ':', end - authority), *start = colon ? colon + 1 : authority;
    return (struct text){start, end - start};
}

/* As in curl -u user:password. */
static struct text login_secret(const char *at)
{
    struct text login = value_at(at + strspn(at, " ="));
    text_cut(&login, ':');
    return login;
}

/* Commands whose next word is a secret. */
static struct text command_secret(struct text word)
{
    static const char *const commands[] = {"sshpass -p", "wandb login "};
    for (size_t i = 0; i < COUNT_OF(commands); i++)
        if (strncmp(word.data, commands[i], strlen(commands[i])) == 0) {
            const char *at = word.data + strlen(commands[i]);
            at += strspn(at, " ");
            if (strncmp(at, "--relogin ", strlen("--relogin ")) == 0)
                at += strlen("--relogin ");
            return strncmp(at, "--", 2) ? value_at(at) : (struct text){0};
        }
    return (struct text){0};
}

/* Elsewhere these options mean a port, a path or a switch. MySQL's clients take only an attached value: a
 * separate word is the database. */
static const struct password_option {
    const char *program, *option;
    bool is_attached;
} password_options[] = {
    {"mysql", "-p", true},         {"mysqldump", "-p", true},     {"mysqladmin", "-p", true},
    {"mariadb", "-p", true},       {"mariadb-dump", "-p", true},  {"mongo", "-p", false},
    {"mongosh", "-p", false},      {"mongodump", "-p", false},    {"mongorestore", "-p", false},
    {"redis-cli", "-a", false},    {"ipmitool", "-P", false},     {"ldapsearch", "-w", false},
    {"docker login", "-p", false}, {"podman login", "-p", false}, {"twine upload", "-p", false}};

/* The option that holds a password from this word on, given the one that held before it. */
static const struct password_option *option_from(struct text word, const struct password_option *before)
{
    for (size_t i = 0; i < COUNT_OF(password_options); i++) {
        size_t size = strlen(password_options[i].program);
        if (strncmp(word.data, password_options[i].program, size) == 0 &&
            isblank((unsigned char)word.data[size]))
            return &password_options[i];
    }
    return before;
}

static struct text option_secret(struct text word, const struct password_option *option)
{
    if (!option || !text_starts(word, option->option))
        return (struct text){0};
    const char *at = word.data + strlen(option->option);
    return value_at(option->is_attached ? at : at + strspn(at, " \t="));
}

static struct text secret_at(struct text word)
{
    if (strncmp(word.data + word.size, "://", 3) == 0)
        return url_secret(word.data + word.size + 3);
    if (text_is(word, "-u") || text_is(word, "--user"))
        return login_secret(word.data + word.size);
    struct text value = is_secret_name(word) ? value_after(word) : command_secret(word);
    return !value.size && is_token(word) ? word : value;
}

static void remember(struct intern *secrets, struct text secret)
{
    if (secret.size >= SHORTEST_SECRET)
        intern(secrets, secret.data, secret.size);
}

char *mask_command(const char *command, struct intern *secrets)
{
    bytes masked = {0};
    const struct password_option *option = NULL;
    for (const char *at = command; *at;) {
        struct text word = {at, MAX(strspn(at, WORD_CHARACTERS), 1)}, secret = option_secret(word, option);
        secret = secret.size ? secret : secret_at(word);
        bool ends_command = strchr(";&|\n", *at) && (at == command || at[-1] != '\\');
        option = ends_command ? NULL : option_from(word, option);
        vec_append(&masked, at, secret.size ? (size_t)(secret.data - at) : word.size);
        vec_append(&masked, "***", secret.size ? 3 : 0);
        remember(secrets, secret);
        at = secret.size ? secret.data + secret.size : at + word.size;
    }
    vec_push(&masked, '\0');
    return masked.items;
}

void add_environment_secrets(struct intern *secrets)
{
    for (char **variable = environ; *variable; variable++) {
        struct text value = text_of(*variable);
        if (is_secret_name(text_cut(&value, '=')))
            remember(secrets, value);
        else if (strstr(value.data, "://")) /* A proxy's password. */
            free(mask_command(value.data, secrets));
    }
}

/* The search is in the original, as one secret may hold another. */
void mask_secrets(struct text text, size_t limit, const struct intern *secrets, char *masked)
{
    memcpy(masked, text.data, text.size);
    const char *end = text.data + text.size;
    for (uint32_t id = 0; id < intern_count(secrets); id++) {
        struct text secret = interned_text(secrets, id);
        for (const char *at = text.data; (at = memmem(at, end - at, secret.data, secret.size)); at++)
            if ((size_t)(at - text.data) < limit)
                memset(masked + (at - text.data), '*', secret.size);
    }
}

int mask_file(const char *path, const struct intern *secrets)
{
    enum { STEP = 1 << 20 };
    size_t overlap = secrets->data.count;
    if (!overlap)
        return 0;
    int fd = open(path, O_RDWR | O_CLOEXEC | O_NOFOLLOW);
    if (fd < 0)
        return -errno;
    char *text = resize(NULL, STEP + overlap, 1), *masked = resize(NULL, STEP + overlap, 1);
    ssize_t size = 0;
    for (off_t offset = 0; (size = read_at(fd, text, STEP + overlap, offset)) > 0; offset += STEP) {
        mask_secrets((struct text){text, size}, STEP, secrets, masked);
        errno = EIO;
        if (memcmp(masked, text, size) != 0 && pwrite(fd, masked, size, offset) != size) {
            size = -errno;
            break;
        }
    }
    free(text);
    free(masked);
    close(fd);
    return (int)size;
}
