"""cairn sql, against the export of the same capture and against SQLite's own tables."""

import csv
import io
import json
import math
import random
import sqlite3
from collections import Counter
from contextlib import closing

import pytest

from asking import cairn, query
from reports import read_csv
from simulated import Run
from synthetic import Capture
from synthetic.workloads import model


def results(build, path, queries):
    text, decoder, found = (
        cairn(build, "sql", "--json", path, ";".join(queries)).stdout,
        json.JSONDecoder(),
        [],
    )
    while text:
        answer, end = decoder.raw_decode(text)
        found.append([tuple(row.values()) for row in answer["rows"]])
        text = text[end:].lstrip()
    assert len(found) == len(queries)
    return found


def assert_cell(value, text):
    if value is None:
        assert text == "N/A"
    elif isinstance(value, str):
        assert value == text
    else:
        assert math.isclose(value, float(text), rel_tol=1e-14)


def assert_tables(build, path, exported):
    files = sorted(exported.directory.glob("*.csv"))
    titles = [file.stem.rsplit("_", 1)[0] for file in files]
    assert "op_summary" in titles
    for file, rows in zip(files, results(build, path, [f"SELECT * FROM {title}" for title in titles])):
        with file.open(newline="") as text:
            expected = list(csv.reader(text))[1:]
        assert [len(row) for row in rows] == [len(row) for row in expected], file.name
        for row, texts in zip(rows, expected):
            for value, text in zip(row, texts):
                assert_cell(value, text)

    strings = dict(exported.sql("SELECT id, value FROM STRING_IDS"))
    titles = [title for (title,) in exported.sql("SELECT name FROM sqlite_master WHERE type = 'table'")]
    titles.remove("STRING_IDS")
    *tables, ids = results(build, path, [f"SELECT * FROM db.{title}" for title in [*titles, "STRING_IDS"]])
    assert set(strings.values()) - {"release", "allocate"} <= {value for _, value in ids}
    for title, rows in zip(titles, tables):
        expected = exported.sql(f"SELECT * FROM {title} ORDER BY rowid")
        if title.startswith("ENUM") or title == "OVERLAP_ANALYSIS":
            rows.sort()
            expected.sort()
        assert len(rows) == len(expected), title
        for row, stored in zip(rows, expected):
            texts = [
                strings[b] if isinstance(a, str) and isinstance(b, int) else b for a, b in zip(row, stored)
            ]
            assert all(a == b or math.isclose(a, b, rel_tol=1e-14) for a, b in zip(row, texts)), title


def test_every_table_is_the_exports(build, tmp_path):
    run = Run(build, tmp_path, "a2", "--task-time=l1", "--sys-hardware-mem=on", "--msproftx=on")
    assert_tables(build, run.path, run.export)
    process = cairn(build, "sql", run.path, "SELECT 1", "--json")
    assert "simulated" in process.stderr
    assert json.loads(process.stdout)["simulated"] is True


def test_real_captures_give_their_exports(build, export, shared, tmp_path):
    for name in ("a2-matmul", "a2-pytorch"):
        path = next((shared / "captures" / name).rglob("host")).parent
        assert_tables(build, path, export(path, dest=tmp_path / name))


def test_queries_agree_with_ordinary_tables(build, prof):
    """Ours sort and index themselves. Two devices make two pieces."""
    model(Capture(devices=(0, 1)), steps=6).write(prof)
    columns = ["Device_id", "Task ID", "Op Name", "Task Type", "Task Duration(us)", "Context ID", "Block Num"]
    columns = [f'"{column}"' for column in [*columns, "aic_mac_ratio"]]
    chance, queries = random.Random(1), []
    for _ in range(15):
        a, b, c = (chance.choice(columns) for _ in range(3))
        queries += [
            f"SELECT {a}, {b}, count(*), max({c}) FROM op_summary GROUP BY 1, 2",
            f"SELECT DISTINCT {a}, {b} FROM op_summary",
            f"SELECT {a}, {b} FROM op_summary ORDER BY 1, 2 {chance.choice(['', 'DESC'])} LIMIT 25",
            f"SELECT x.{c}, y.{c} FROM op_summary x LEFT JOIN op_summary y ON x.{a} = y.{b}",
            f"SELECT x.{c} FROM op_summary x, op_summary y WHERE x.{a} = y.{a} OR x.{b} = y.{b}",
            f"SELECT {a}, (SELECT count(*) FROM op_summary y WHERE y.{b} = x.{b}) FROM op_summary x",
            f"SELECT {a} FROM op_summary WHERE {b} IN (0, 8.0, 'AI_CORE') ORDER BY 1",
            f"SELECT count(*) FROM op_summary x, op_summary y WHERE x.{a} < y.{a}",
            f"SELECT count(*) FROM op_summary x, op_summary y WHERE x.{a} = lower(y.{a}) COLLATE NOCASE",
        ]
    with closing(sqlite3.connect(":memory:")) as db:
        typed = [
            column + ("" if column in ('"Op Name"', '"Task Type"') else " NUMERIC") for column in columns
        ]
        db.execute(f"CREATE TABLE op_summary ({','.join(typed)})")
        rows = query(build, prof, f"SELECT {','.join(columns)} FROM op_summary")
        db.executemany(f"INSERT INTO op_summary VALUES ({','.join('?' * len(columns))})", rows)
        for sql, rows in zip(queries, results(build, prof, queries)):
            arrange = list if "ORDER BY" in sql else Counter
            assert arrange(rows) == arrange(db.execute(sql).fetchall()), sql


def test_a_long_table_is_joined_by_an_index(build, prof):
    capture = Capture(metrics=None)
    for index in range(9000):
        capture.kernel(f"op{index % 7}")
    capture.write(prof)
    sql = """SELECT s.value, count(*) FROM TASK t JOIN COMPUTE_TASK_INFO c USING (globalTaskId)
             JOIN STRING_IDS s ON s.id = c.name GROUP BY 1"""
    assert dict(query(build, prof, sql)) == Counter(task.name for task in capture.kernels)
    program = query(build, prof, "EXPLAIN " + sql)
    opcodes = [step[1] for step in program]
    assert query(build, prof, "SELECT count(DISTINCT rowid) FROM op_summary") == [(9000,)]
    # VFilter's second register counts the values to look up. Only the outermost table has none.
    lookups = [program[i - 1][2] for i, opcode in enumerate(opcodes) if opcode == "VFilter"]
    assert sorted(lookups) == [0, 1, 1]


def test_text_stays_text(build, prof):
    names = ["=cmd()", 'a,"b"\\c', "\x1b[31mred", "'; DROP TABLE x; --", "矩阵"]
    capture = Capture()
    for name in names:
        capture.kernel(name)
    capture.write(prof)
    sql = 'SELECT "Op Name" FROM op_summary'
    assert query(build, prof, sql) == [(name,) for name in names]
    rows = list(csv.reader(io.StringIO(cairn(build, "sql", "--csv", prof, sql).stdout)))
    assert rows == [["Op Name"], ["'=cmd()"], *([name] for name in names[1:])]
    table = cairn(build, "sql", prof, sql).stdout
    assert "\x1b" not in table
    assert len(table.splitlines()) == 1 + len(names)


@pytest.fixture
def small(prof):
    model(Capture()).write(prof)
    return prof


def test_a_quoted_number_equals_the_number(build, prof):
    capture = Capture()
    for name in ("7", "007", "add"):
        capture.kernel(name)
    capture.write(prof)
    conditions = {
        "op_summary WHERE Device_id = '0'": 3,
        "op_summary WHERE Device_id IN ('0', '5')": 3,
        "op_summary WHERE [Task Duration(us)] > '0'": 3,
        "op_summary WHERE [Op Name] = '7'": 1,
        "db.TASK WHERE deviceId = '0'": 3,
        "(SELECT '0' AS id) CROSS JOIN op_summary ON Device_id = id": 3,
        "op_summary x CROSS JOIN op_summary y ON y.[Op Name] = CAST(x.Device_id + 7 AS INTEGER)": 6,
    }
    counts = results(build, prof, [f"SELECT count(*) FROM {rest}" for rest in conditions])
    assert counts == [[(count,)] for count in conditions.values()]


def test_a_table_shows_a_sum_without_rounding_noise(build, small):
    assert cairn(build, "sql", small, "SELECT 44128.5700000001 a, 1e-7 b").stdout.split()[2:] == [
        "44128.57",
        "1.0e-07",
    ]


def test_values_keep_their_digits(build, small):
    sql = "SELECT 1700000000123456789 a, 1.5 a, NULL b, 1e-7 c, -2.25 d, 1e999 e"
    assert query(build, small, sql) == [(1700000000123456789, 1.5, None, 1e-7, -2.25, float("inf"))]
    assert cairn(build, "sql", small, sql).stdout.split()[6:9] == ["1700000000123456789", "1.5", "-"]
    assert "rounds" in cairn(build, "sql", small, "SELECT 1700000000123456.789").stderr


def test_without_a_query_it_lists_tables(build, export, small):
    listed = {
        row["table"]: row["columns"]
        for row in json.loads(cairn(build, "sql", "--json", small).stdout)["rows"]
    }
    assert listed["op_summary"].split(", ") == list(read_csv(export(small).path("op_summary"))[0])
    assert "db.TASK" in listed
    assert "step_trace" not in listed


def test_a_query_from_a_windows_file(build, small):
    text = "\ufeff-- A comment.\r\nCREATE VIEW v AS SELECT 7 AS n;\r\nSELECT * FROM v;\r\n"
    assert cairn(build, "sql", "--csv", small, "-", input=text).stdout == "n\n7\n"


def test_an_empty_report_says_why(build, prof):
    model(Capture(level=0)).write(prof)
    assert "--task-time=l1" in cairn(build, "sql", prof, "SELECT count(*) FROM op_statistic").stderr


@pytest.mark.parametrize(
    ("words", "status", "cause"),
    [
        (['SELECT sum("Task Duration") FROM op_summary'], 1, "no such column"),
        (["SELECT * FROM absent"], 1, "lists the tables"),
        (["SELEC 1"], 1, "syntax error"),
        (["DELETE FROM op_summary"], 1, "may not be modified"),
        ([" ; "], 2, "empty"),
        (["SELECT", "1"], 2, "in quotes"),
        (["--csv", "--json", "SELECT 1"], 2, "not both"),
    ],
)
def test_refusals(build, small, words, status, cause):
    process = cairn(build, "sql", small, *words, status=status)
    assert cause in process.stderr
    assert not process.stdout
