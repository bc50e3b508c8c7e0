#include "base/frames.h"

#include <errno.h>
#include <sys/socket.h>

static bool send_whole(int socket, const char *data, size_t size)
{
    for (size_t done = 0; done < size;) {
        ssize_t sent = send(socket, data + done, size - done, MSG_NOSIGNAL);
        if (sent < 0 && errno != EINTR)
            return false;
        done += MAX(sent, 0);
    }
    return true;
}

static bool receive_whole(int socket, char *data, size_t size)
{
    for (size_t done = 0; done < size;) {
        ssize_t got = recv(socket, data + done, size - done, MSG_WAITALL);
        if (got == 0 || (got < 0 && errno != EINTR))
            return false;
        done += MAX(got, 0);
    }
    return true;
}

bool frame_send(int socket, const void *data, uint64_t size)
{
    return send_whole(socket, (const char *)&size, sizeof size) && send_whole(socket, data, size);
}

bool frame_receive(int socket, bytes *frame)
{
    uint64_t size = 0;
    frame->count = 0;
    if (!receive_whole(socket, (char *)&size, sizeof size))
        return false;
    vec_reserve(frame, size);
    frame->count = size;
    return receive_whole(socket, frame->items, size);
}
