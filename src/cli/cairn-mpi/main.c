/* Carries frames between the cairn processes of one mpirun or srun. MPI's default handler ends the job on any
 * error, so no call's result is checked. */
#include "base/frames.h"
#include "cli/relay.h"

#include <mpi.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

enum { PARENT = STDIN_FILENO, LARGEST_MESSAGE = 1 << 30, POLLS_PER_NAP = 64, NAP_US = 500 };

/* MPI_Wait would spin, on a core that another process needs for its ranks. */
static void nap_until_done(MPI_Request request)
{
    for (int polls = 1, done = 0; !done; polls = (polls + 1) % POLLS_PER_NAP) {
        MPI_Request_get_status(request, &done, MPI_STATUS_IGNORE);
        if (!done && !polls)
            usleep(NAP_US);
    }
}

static void transfer(void *data, size_t size, int peer, bool sends)
{
    for (size_t done = 0; done < size; done += LARGEST_MESSAGE) {
        int part = (int)MIN(size - done, LARGEST_MESSAGE);
        MPI_Request request;
        if (sends)
            MPI_Isend((char *)data + done, part, MPI_BYTE, peer, 0, MPI_COMM_WORLD, &request);
        else
            MPI_Irecv((char *)data + done, part, MPI_BYTE, peer, 0, MPI_COMM_WORLD, &request);
        nap_until_done(request);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
    }
}

/* Takes a frame from the parent of process `from` to the parent of process `to`. */
static bool carry(int own, int from, int to)
{
    bytes frame = {0};
    bool is_carried = own != from || frame_receive(PARENT, &frame);
    if (is_carried && from != to) {
        int peer = own == from ? to : from;
        uint64_t size = frame.count;
        transfer(&size, sizeof size, peer, own == from);
        vec_reserve(&frame, size - frame.count);
        frame.count = size;
        transfer(frame.items, size, peer, own == from);
    }
    is_carried = is_carried && (own != to || frame_send(PARENT, frame.items, frame.count));
    vec_free(&frame);
    return is_carried;
}

static bool serve(struct relay_place place)
{
    bytes request = {0};
    bool is_sound = frame_send(PARENT, &place, sizeof place);
    while (is_sound) {
        is_sound = frame_receive(PARENT, &request) && request.count == 1;
        if (!is_sound || request.items[0] == RELAY_FINISH)
            break;
        bool gathers = request.items[0] == RELAY_GATHER;
        for (int other = 0; other < place.processes && is_sound; other++)
            if (place.process == 0 || place.process == other)
                is_sound = carry(place.process, gathers ? other : 0, gathers ? 0 : other);
    }
    vec_free(&request);
    return is_sound;
}

int main(int argc, char **argv)
{
    struct stat status;
    if (fstat(PARENT, &status) != 0 || !S_ISSOCK(status.st_mode)) {
        fputs("cairn-mpi is started by cairn. Run: mpirun -n N cairn cluster DIR\n", stderr);
        return 2;
    }
    struct relay_place place;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &place.process);
    MPI_Comm_size(MPI_COMM_WORLD, &place.processes);
    if (!serve(place))
        MPI_Abort(MPI_COMM_WORLD, 1);
    MPI_Request all_done;
    MPI_Ibarrier(MPI_COMM_WORLD, &all_done);
    nap_until_done(all_done);
    MPI_Test(&all_done, &(int){0}, MPI_STATUS_IGNORE);
    MPI_Finalize();
    _exit(0); /* MPI does not free all of its memory, which a leak check at exit would report. */
}
