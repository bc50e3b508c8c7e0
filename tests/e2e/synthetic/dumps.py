"""Writes exception dumps, without the schema that the reader uses."""

import struct
from dataclasses import dataclass

# For each role, in the order of the payloads: its field in the header, and the field of its size.
FIELDS = {"input": (4, 5), "output": (3, 6), "buffer": (5, 3), "workspace": (8, 3)}


def varint(value):
    value %= 1 << 64
    return bytes([value]) if value < 0x80 else bytes([value & 0x7F | 0x80]) + varint(value >> 7)


def field(number, value):
    if isinstance(value, int):
        return varint(number << 3) + varint(value) if value else b""
    return varint(number << 3 | 2) + varint(len(value)) + value


@dataclass
class Tensor:
    data: bytes
    data_type: int = 0
    shape: tuple = ()
    role: str = "input"
    more: bytes = b""  # Further fields.
    size: int = -1  # What the header claims, if not the truth.

    def described(self):
        place, size = FIELDS[self.role]
        shape = field(3, field(1, b"".join(map(varint, self.shape)))) if self.shape else b""
        claimed = len(self.data) if self.size < 0 else self.size
        return field(place, field(1, self.data_type) + shape + field(size, claimed) + self.more)


def write_dump(path, tensors):
    in_header = sorted(tensors, key=lambda tensor: FIELDS[tensor.role][0])
    header = field(1, b"2.0") + field(2, 1717489251810963) + b"".join(t.described() for t in in_header)
    with path.open("wb") as file:
        file.write(struct.pack("<Q", len(header)) + header)
        for tensor in sorted(tensors, key=lambda tensor: list(FIELDS).index(tensor.role)):
            file.write(tensor.data)
    return path
