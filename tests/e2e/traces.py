"""Three readings of one timeline in the same terms: the JSON export, the trace's bytes, and Perfetto's."""

import json
import struct
import subprocess
import zlib
from collections import Counter, defaultdict
from typing import NamedTuple

from reports import ns

BEGIN, END, INSTANT, COUNTER = 1, 2, 3, 4


class Reading(NamedTuple):
    """A slice is (process, thread, start, duration, name, category), and a flow joins two of them."""

    slices: Counter
    flows: Counter
    samples: Counter
    args: Counter


def plain(value):
    return value if isinstance(value, (str, int)) else float(value)


def of_json(export, label=None):
    titles, labels = export.metadata("process_name", "name"), export.metadata("process_labels", "labels")
    threads = export.metadata("thread_name", "name")
    processes = {
        pid: f"{titles[pid, 0]} ({', '.join(filter(None, (own, label)))})" for (pid, _), own in labels.items()
    }
    reading, on_thread = Reading(Counter(), Counter(), Counter(), Counter()), defaultdict(dict)
    for event in export.timeline:
        process, place = processes[event["pid"]], (event["pid"], event["tid"])
        if event["ph"] == "X":
            thread = threads.get(place, f"Thread {event['tid']}")
            one = process, thread, ns(event["ts"]), ns(event["dur"]), event["name"], event.get("cat")
            reading.slices[one] += 1
            reading.args.update((one, key, plain(value)) for key, value in event["args"].items())
            on_thread[place][id(event)] = one
        elif event["ph"] == "C":
            for key, value in event["args"].items():
                if value != "N/A":
                    reading.samples[process, f"{event['name']} {key}", ns(event["ts"]), float(value)] += 1
    reading.flows.update(json_flows(export.timeline, on_thread))
    return reading


def json_flows(timeline, on_thread):
    starts, ends, last = {}, [], None
    for event in timeline:
        if event["ph"] == "X":
            last = event
        if event["ph"] not in "stf":
            continue
        slices, time = on_thread[event["pid"], event["tid"]], ns(event["ts"])
        one = slices.get(id(last))
        if not one or one[2] != time:
            around = (s for s in slices.values() if s[2] <= time <= s[2] + s[3])
            one = max(around, key=lambda s: (s[2], -s[3]), default=None)
        key = event["cat"], event["id"], event["name"] if "args" in event else None
        if one and event["ph"] == "s":
            starts.setdefault(key, one)
        elif one:
            ends.append((key, one))
    return [(starts[key], one) for key, one in ends if key in starts]


def varint(data, at):
    value = shift = 0
    while data[at] & 128:
        value, shift, at = value | (data[at] & 127) << shift, shift + 7, at + 1
    return value | data[at] << shift, at + 1


def message(data):
    """The values of each field number."""
    fields, at = defaultdict(list), 0
    while at < len(data):
        tag, at = varint(data, at)
        if tag & 7 == 0:
            value, at = varint(data, at)
        else:
            size, at = {1: lambda at: (8, at), 2: lambda at: varint(data, at)}[tag & 7](at)
            value, at = data[at : at + size], at + size
        fields[tag >> 3].append(value)
    assert at == len(data)
    return fields


def packets(path):
    for outer in message(path.read_bytes())[1]:
        assert len(outer) < 512_000 - 4
        yield from map(message, message(zlib.decompress(message(outer)[50][0]))[1])


def annotation(data, strings):
    fields = message(data)
    (key,) = fields.pop(1)
    ((kind, (value,)),) = fields.items()
    read = {
        3: lambda: value,
        4: lambda: value - (value >> 63 << 64),
        5: lambda: struct.unpack("<d", value)[0],
        17: lambda: strings[29, value],
    }
    return strings[3, key], read[kind]()


def events(path, tracks):
    """(time, track, fields, strings) in the file's order. Fills `tracks` with (process, name)."""
    for packet in packets(path):
        if packet[13] == [1]:
            strings, defaults = {}, message(packet[59][0])
            clocks = {clock[1][0]: clock for clock in map(message, message(packet[6][0])[1])}
            assert clocks[defaults[58][0]][3] == [1]
            time, usual = clocks[defaults[58][0]][2][0], message(defaults[11][0])[11]
        for track in map(message, packet[60]):
            name = message(track[3][0])[6] if track[3] else track[2]
            tracks[track[1][0]] = tracks[track[5][0]][1] if track[5] else None, name[0].decode()
        for kind, entries in message(b"".join(packet[12])).items():
            strings.update({(kind, entry[1][0]): entry[2][0].decode() for entry in map(message, entries)})
        for event in map(message, packet[11]):
            time += packet[8][0]
            yield time, (event[11] or usual)[0], event, strings


def of_bytes(path):
    """Also returns the names of the tracks."""
    reading, tracks = Reading(Counter(), Counter(), Counter(), Counter()), {}
    stacks, joined = defaultdict(list), defaultdict(list)
    for order, (time, track, event, strings) in enumerate(sorted(events(path, tracks), key=lambda e: e[0])):
        (kind,) = event[9]
        if kind == COUNTER:
            reading.samples[(*tracks[track], time, *struct.unpack("<d", event[44][0]))] += 1
        if kind in (BEGIN, INSTANT):
            stacks[track].append((order, time, event, strings))
        if kind in (END, INSTANT):
            begun, start, first, names = stacks[track].pop()
            category = names[1, first[3][0]] if first[3] else None
            one = *tracks[track], start, time - start, names[2, first[10][0]], category
            reading.slices[one] += 1
            reading.args.update((one, *annotation(data, names)) for data in first[4])
            for flow in first[47]:
                joined[flow].append((begun, one))
    assert not any(stacks.values())
    reading.flows.update(tuple(one for _, one in sorted(pair)) for pair in joined.values())
    return reading, list(tracks.values())


SLICES = """SELECT s.id, p.name, t.name, s.ts, s.dur, s.name, s.category
    FROM slice s JOIN process_track t ON s.track_id = t.id JOIN process p USING (upid)"""
SAMPLES = """SELECT p.name, t.name, c.ts, c.value
    FROM counter c JOIN process_counter_track t ON c.track_id = t.id JOIN process p USING (upid)"""
ARGS = """SELECT s.id, substr(a.key, 7), coalesce(a.string_value, a.real_value, a.int_value)
    FROM slice s JOIN args a USING (arg_set_id)"""
ERRORS = "SELECT name, value FROM stats WHERE value AND severity != 'info'"


def of_processor(command, path):
    queries = SLICES, "SELECT slice_out, slice_in FROM flow", SAMPLES, ARGS, ERRORS
    run = subprocess.run([*command, path, *queries], capture_output=True, timeout=300, check=True)
    slices, flows, samples, args, errors = map(json.loads, run.stdout.splitlines())
    assert errors == []
    by_id = {row[0]: tuple(row[1:]) for row in slices}
    return Reading(
        Counter(by_id.values()),
        Counter((by_id[start], by_id[end]) for start, end in flows),
        Counter(map(tuple, samples)),
        Counter((by_id[one], key, value) for one, key, value in args),
    )
