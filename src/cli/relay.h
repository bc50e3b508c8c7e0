/* What cairn and its child cairn-mpi say to each other, in frames on the child's standard input. Only the
 * child links MPI, so that cairn depends on no MPI's ABI.
 *
 * The child first sends its `struct relay_place`. It then serves requests, each a frame of one byte, which
 * all processes make in the same order. */
#pragma once

struct relay_place {
    int process, processes;
};

enum relay_request {
    RELAY_GATHER,  /* Each process sends a frame. The first receives them all, in order. */
    RELAY_SCATTER, /* The first sends a frame for each process, in order. Each receives its own. */
    RELAY_FINISH,  /* The child ends once all have asked for this. */
};
