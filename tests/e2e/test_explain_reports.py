"""Forms that bug reports hold besides the runtime's console block."""

import pytest

from test_explain_logs import KERNEL, WHOLE, block, core, explain, extend, facts, plog

__all__ = ["explain"]

SIGN_OFF = "[ERROR] 2025-07-15-09:43:30 (PID:71, Device:2, RankID:-1) ERR00100 PTA call acl api failed"


def exception_report(code, task=""):
    return [
        "DEVICE[2] PID[71]: ",
        f"EXCEPTION {'TASK' if task else 'STREAM'}:",
        f"  Exception info:TGID=900, model id=65535, stream id=14, stream phase=3{task}",
        "  Message info[0]:slot_id=31",
        f"    Other info[0]:time=2025-07-15-09:43:29.267.860, function=done, line=9, error code={code}",
    ]


@pytest.mark.parametrize(("code", "kind"), [("0x26", "aicore"), ("0x25", "timeout"), ("0x2a", "aicpu")])
@pytest.mark.parametrize(("words", "task"), [("", None), (", task id=57, recently send task id=56", 57)])
def test_exception_report(explain, code, kind, words, task):
    [fault] = explain(exception_report(code, words))
    assert facts(fault)[:6] == (kind, 2, None, None, 14, task)
    assert (fault["pid"], fault["time"]) == (71, "2025-07-15-09:43:29.267.860")


def test_exception_report_and_its_block_are_one_fault(explain):
    [fault] = explain([*exception_report("0x31"), SIGN_OFF, *WHOLE])
    assert facts(fault) == ("aivec", 2, 5, 1, 14, 57, [3, 4], "0x800000", KERNEL, [23, 78])


def test_task_in_a_graph_is_the_kernels(explain):
    real = "Real task exception! device_id=0, stream_id=5, task_id=2, task_type=0 (KERNEL_AICORE)"
    model = (
        "Task exception! device_id=0, stream_id=3, task_id=1, type=13(MODEL_EXECUTE), retCode=0x91, "
        "[the model stream execute failed]"
    )
    [fault] = explain(plog(real, model, core()))
    assert (fault["stream"], fault["task"]) == (5, 2)


def test_sign_off_names_no_call(explain):
    [fault] = explain([SIGN_OFF, *WHOLE])
    assert fault["noticed_by"] is None


def test_status_with_a_later_time_still_blames_the_hardware(explain):
    lines = ["RuntimeError: NPU function error, error code is 507054", SIGN_OFF, *block(core(), extend())]
    [fault] = explain(lines)
    assert (fault["status"], fault["verdict"]) == (507054, "hardware")


def test_headline_that_repeats_a_status_is_not_listed(explain):
    [fault] = explain(
        [
            "EH9999: Inner Error!",
            "        rtDeviceSynchronize execute failed, reason=[aicpu exception]",
            "EH9999: 2025-07-15-09:43:29.435.393  wait for device failed, runtime result = 507018.",
        ]
    )
    assert fault["class"] == "aicpu"


def test_terminal_drops_the_space_in_its_last_column(explain):
    lines = plog("Task run failed, device_id=2, stream_id=14, task_id=57, sqe_type=0", core(), extend())
    width = lines[0].index("task_id")
    [fault] = explain([line[i : i + width].rstrip() for line in lines for i in range(0, len(line), width)])
    assert (fault["stream"], fault["task"]) == (14, 57)


def test_exhausted_resource_is_named(explain):
    [fault] = explain(plog("rtNotifyCreate:ErrCode=207009, desc=[driver error]"))
    assert "run out of notifies" in fault["summary"]


def test_no_break_spaces_of_a_web_page(explain):
    assert explain([f"[rank3]: {line}".replace(" ", "\xa0") for line in WHOLE]) == explain(
        [f"[rank3]: {line}" for line in WHOLE]
    )


def test_exception_report_behind_an_unknown_prefix(explain):
    [fault] = explain([f"trainer-1  | {line}" for line in exception_report("0x26")])
    assert (fault["class"], fault["stream"]) == ("aicore", 14)


@pytest.mark.parametrize("cut", range(1, 6))
def test_one_line_wrapped_within_its_status(explain, cut):
    [fault] = explain(["RuntimeError: synchronize failed, error code:" + "507034"[:cut], "507034"[cut:]])
    assert fault["status"] == 507034
