"""A bare op_summary.csv or kernel_details.csv, of any release and however it was saved."""

import json
from decimal import Decimal

import pytest

from kernel_tables import OP_SUMMARY, as_text, cairn, diff_json, rows_of

RUNS = [("矩阵乘", "32,3;4", 50.621), ("Add", "8", 1892.92), ("Cast", "", 2.5)] * 4
ROWS = rows_of(RUNS)
TABLE = [OP_SUMMARY, *ROWS]
CLEAN = as_text(TABLE)
START, DURATION, WAIT = 3, 4, 5
DETAILS = ["Name", "Type", "Accelerator Core", "Start Time(us)", "Duration(us)", "Wait Time(us)", "Block Dim"]
UNITLESS = [title.replace("Start Time(us)", "Start Time") for title in OP_SUMMARY]


def changed(columns, change, header=OP_SUMMARY):
    return [header] + [[change(c.strip()) if i in columns else c for i, c in enumerate(row)] for row in ROWS]


def german(cell):
    return f"{Decimal(cell):,}".translate(str.maketrans(",.", ".,"))


SAVED = {
    "clean": CLEAN.encode(),
    "kernel_details": as_text([[*DETAILS, "Input Shapes"], *ROWS]).encode(),
    "old_nanoseconds": as_text(
        changed([START], lambda c: int(Decimal(c) * 1000) % 10**13, UNITLESS)
    ).encode(),
    "old_microseconds": as_text(changed([START], lambda c: Decimal(c) % 10**10, UNITLESS)).encode(),
    "bom_crlf": CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
    "utf16_tabs": as_text(TABLE, delimiter="\t").encode("utf-16"),
    "gbk": CLEAN.encode("gbk"),
    "decimal_commas": as_text(changed([DURATION, WAIT], german), delimiter=";").encode(),
    "quoted_commas": as_text(changed([START, DURATION, WAIT], lambda c: c.replace(".", ","))).encode(),
    "thousands": as_text(changed([DURATION], lambda c: f"{Decimal(c):,}")).encode(),
    "scientific": as_text(changed([DURATION], lambda c: f"{float(c):.5E}")).encode(),
    "title_and_blanks": ("sep=,\nMy run\n\n" + CLEAN + ",,,,\n\n").encode(),
    "other_case": as_text([[t.upper().replace("(US)", "（μs）") for t in OP_SUMMARY], *ROWS]).encode(),
    "joined_slices": as_text([*TABLE[:5], OP_SUMMARY, *TABLE[5:]]).encode(),
    "sorted_by_name": as_text([OP_SUMMARY, *sorted(ROWS)]).encode(),
    "no_last_newline": CLEAN.rstrip("\n").encode(),
}


@pytest.fixture
def table(tmp_path):
    def write(content):
        path = tmp_path / "op_summary.csv"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return write


@pytest.mark.parametrize("form", SAVED)
def test_every_form_gives_the_same_figures(build, table, form):
    path = table(SAVED[form])
    done = cairn(build, "diff", path, path, "--all", "--json")
    result = json.loads(done.stdout)
    assert sorted((c["name"], c["shapes"], c["before_us"]) for c in result["changes"]) == sorted(RUNS[:3])
    assert (result["inputs"][0]["kernels"], result["inputs"][0]["idle_us"]) == (12, 11 * 3.25)
    assert done.stderr == ""


@pytest.mark.parametrize(
    ("rounding", "said"),
    [
        (lambda c: f"{float(c):.5E}", "1.7E+15"),
        (lambda c: c[:15] + "0", "below 10 us"),
        (lambda c: "", "no start times"),
    ],
)
def test_lost_digits_are_said_and_gaps_come_from_the_waits(build, table, rounding, said):
    path = table(as_text(changed([START], rounding)))
    done = cairn(build, "diff", path, path, "--json")
    assert said in done.stderr
    first = json.loads(done.stdout)["inputs"][0]
    assert first["idle_us"] == pytest.approx(11 * 3.25, abs=0.5)
    assert first["kernel_time_us"] == pytest.approx(sum(us for _, _, us in RUNS))
    assert said in cairn(build, "stats", path).stderr


def test_rounded_durations_are_said(build, table):
    path = table(as_text(changed([DURATION], lambda c: round(float(c)))))
    assert "durations have no digits below 1 us" in cairn(build, "stats", path).stderr


@pytest.mark.parametrize(
    ("content", "kernels", "said"),
    [
        (CLEAN[:-25], 11, "ends in the middle of a row"),
        (CLEAN + "Total,,,,7784.164,,,\n", 12, "without a start time"),
        (CLEAN.replace(",50.621,", ",N/A,", 1), 11, "without a duration"),
    ],
    ids=["cut", "sum", "untimed"],
)
def test_rows_that_are_left_out_are_said(build, table, content, kernels, said):
    path = table(content)
    assert said in cairn(build, "stats", path).stderr
    assert diff_json(build, path, path)["inputs"][0]["kernels"] == kernels


REFUSED = {
    "the file is empty": "",
    "no row below the header": as_text([OP_SUMMARY]),
    "no row has the columns": "OP Type,Count,Total Time(us)\nAdd,1,2\n",
    "it is a workbook": b"PK\3\4" + bytes(40),
    'line 3, column 5: "1.892.920" is not a number': CLEAN.replace("1892.920", "1.892.920"),
    '"-2.500" is not a possible time': CLEAN.replace(",2.500", ",-2.500"),
    "line 2 has 9 cells": CLEAN.replace("50.621", "50,621"),
    "line 2 opens a quote": 'Name,Duration(us)\n"Add,1\nAdd,2\n',
}


@pytest.mark.parametrize("cause", REFUSED)
def test_a_refusal_names_its_cause(build, table, cause):
    path = table(REFUSED[cause])
    said = cairn(build, "diff", path, path, status=2).stderr
    assert cause in said
    assert said.count(str(path)) == 1
