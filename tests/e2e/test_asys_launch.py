"""asys launch: the task's variables, output, signals and status, and its bundle."""

import os
import random
import shlex
import signal
from datetime import datetime, timedelta

import pytest

from fault_site import KERNEL, NOON, Site, fault_lines, files_in, names_under, write

SCREEN, COMMAND = "dfx/log/host/screen.txt", "dfx/log/host/user_cmd"


@pytest.fixture
def site(build, tmp_path):
    return Site(build, tmp_path)


def test_it_bundles_what_the_task_wrote_and_returns_its_status(site):
    site.fault(pid=5)  # An earlier task's.
    site.logs = site.root / "made/log"
    log, dump = site.log(100, NOON, fault_lines(100, NOON), kind="run"), site.dump(site.root / "made")
    site.kernel(site.root / "made/extra-info/ops/0")
    task = (
        'cp -r ../made/log/. "$ASCEND_PROCESS_LOG_PATH"; cp -r ../made/extra-info "$NPU_COLLECT_PATH"; '
        "echo $ASCEND_GLOBAL_LOG_LEVEL $DUMP_GE_GRAPH $ASCEND_SLOG_PRINT_TO_STDOUT; echo oh >&2; exit 7"
    )
    env = {"DUMP_GE_GRAPH": "1", "ASCEND_SLOG_PRINT_TO_STDOUT": "1"}
    files = site.run("launch", "--task", task, status=7, **env)
    assert names_under(files, "dfx/log/host/cann") == {log.name}
    assert names_under(files, "dfx/data-dump") == {dump.name, f"{KERNEL}.o", f"{KERNEL}.json"}
    assert f"dfx/ops/0/{KERNEL}.o" in files
    assert site.stdout.startswith("1 1 0\n") and site.stderr.startswith("oh\n") and KERNEL in site.stdout
    assert sorted(files[SCREEN].splitlines()) == [b"1 1 0", b"oh"]
    assert files[COMMAND].decode() == task
    assert list(site.output.iterdir()) == site.made


def test_a_task_without_logs_gets_no_files_of_a_run_beside_it(site):
    meanwhile = datetime.now() + timedelta(days=2)  # After the start, in any time zone.
    site.fault(pid=5, time=meanwhile)
    site.dump(site.cwd, meanwhile)
    files = site.run("launch", "--task=true")
    assert names_under(files, "dfx/log/host/cann") | names_under(files, "dfx/data-dump") == set()
    assert KERNEL not in site.stdout


def test_other_files_of_the_task_are_kept(site):
    site.run("launch", '--task=echo mine > "$ASCEND_WORK_PATH/profile"')
    (kept,) = site.output.glob("asys_task_*")
    assert files_in(kept) == {"profile": b"mine\n"} and str(kept) in site.stderr


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGINT])
def test_output_streams_and_signals_reach_a_shells_children(site, number):
    write(
        site.cwd / "task.sh", "trap 'echo ending; exit 9' TERM INT; echo ready; while :; do sleep 0.01; done"
    )
    process = site.start("launch", "--task=trap : TERM INT; sh task.sh; exit $?")
    assert process.stdout.readline() == "ready\n"
    process.send_signal(number)
    process.communicate(timeout=60)
    assert process.returncode == 9
    (bundle,) = site.output.iterdir()
    assert b"ending\n" in (bundle / SCREEN).read_bytes()


@pytest.mark.parametrize(("task", "status"), [("kill -KILL $$", 137), ("./no-such-program", 127)])
def test_a_task_that_dies_still_gets_a_bundle(site, task, status):
    assert COMMAND in site.run("launch", f"--task={task}", status=status)


def test_a_process_left_behind_does_not_hold_it_up(site):
    files = site.run("launch", "--task=sleep 600 & echo $!")
    os.kill(int(files[SCREEN]), signal.SIGKILL)


def test_secrets_are_masked_in_the_command_and_the_output(site):
    words = [
        "HF_TOKEN=%",
        "--api-key %",
        "--password='% two'",
        '--Db_Passwd="%"',
        "https://me:%@example.invalid/x",
        "-H 'Authorization: Bearer %'",
        """'{"secret": "%"}'""",
        "-u me:%",
        "DB_PASSWORD_2=%",
        "--secret-id %",
        "sshpass -p %",
        "wandb login --relogin %",
        "hf_%0123456789",
        "--token \\\n %",
    ]
    secrets = " ".join(word.replace("%", f"hidden{i}") for i, word in enumerate(words))
    plain = "--max-tokens 512 --tokenizer=gpt2 -u train.py --password-file=a.txt --use-auth --fast"
    files = site.run("launch", f"--task=echo {secrets} {plain} $WANDB_API_KEY", WANDB_API_KEY="hidden-too")
    assert not [name for name, content in files.items() if b"hidden" in content]
    assert files[COMMAND].count(b"***") == len(words)
    assert plain.encode() in files[COMMAND] and plain.encode() in files[SCREEN]
    assert "hidden0" in site.stdout


@pytest.mark.parametrize(
    "command",
    [
        "mysql -u root -phidden-key db",
        "/usr/bin/mysqldump -h db \\\n -p'hidden word'",
        "redis-cli -p 6379 -a hidden-word",
        "docker login -u me -p hidden-word",
    ],
)
def test_a_password_is_known_by_its_program(site, command):
    plain = "; echo mysql -p database; echo -print -p 8080 -a all"
    files = site.run("launch", f"--task=echo {command}{plain}")
    assert not [name for name, content in files.items() if b"hidden" in content]
    assert files[COMMAND].count(b"***") == 1 and plain.encode() in files[COMMAND]


def test_a_secret_is_masked_wherever_it_lies_in_long_output(site):
    script = "import sys; sys.stdout.write('hidden-word.' * 300000)"
    files = site.run("launch", f"--task=python3 -c {shlex.quote(script)}", MY_SECRET="hidden-word")
    assert files[SCREEN] == b"***********." * 300000
    assert b"hidden" not in files[COMMAND] + files["checklist.txt"]


@pytest.mark.parametrize("seed", range(5))
def test_masking_any_text_only_puts_asterisks_for_pieces_of_it(site, seed):
    pieces = ["token", "--key", "-u", "a", "://", "@", ":", "=", " ", "'", '"', "\\", "Authorization", "é"]
    task = "#" + "".join(random.Random(seed).choices(pieces, k=2000))
    rest = task.encode()
    masked = site.run("launch", f"--task={task}")[COMMAND]
    assert b"***" in masked
    for kept in masked.split(b"*"):
        assert kept in rest
        rest = rest[rest.index(kept) + len(kept) :]


def test_it_needs_a_task(site):
    site.run("launch", status=2)
    assert "--task" in site.stderr
