/* Appends the packets of trace.proto to a buffer. */
#pragma once

#include "base/text.h"
#include "base/vec.h"
#include "trace.pb-c.h"

/* All packets are on this one, which each chunk starts afresh. Sequence 1 is the tracing service's. */
enum { SEQUENCE = 2 };

static inline ProtobufCBinaryData binary(struct text text)
{
    return (ProtobufCBinaryData){text.size, (uint8_t *)text.data};
}

/* `room` is at least the message's packed size. */
static inline void append_message(bytes *out, const ProtobufCMessage *message, size_t room)
{
    vec_reserve(out, room);
    out->count += protobuf_c_message_pack(message, (uint8_t *)out->items + out->count);
}

static inline void append_packet(bytes *out, Pf__Packet *packet)
{
    Pf__Trace trace = PF__TRACE__INIT;
    trace.packet = packet;
    packet->has_sequence = !packet->has_compressed_packets;
    packet->sequence = SEQUENCE;
    append_message(out, &trace.base, pf__trace__get_packed_size(&trace));
}
