"""cairn completion, in the shells themselves."""

import re
import shutil
import subprocess

import pytest

from asking import cairn


def shell(name, script, *words):
    process = subprocess.run([name, "-c", script, name, *words], capture_output=True, text=True, check=True)
    assert not process.stderr
    return process.stdout


def in_bash(build, *words):
    asking = 'COMP_WORDS=(cairn "$@"); COMP_CWORD=$#; _cairn; echo "${COMPREPLY[@]}"'
    return shell("bash", cairn(build, "completion", "bash").stdout + asking, *words).split()


@pytest.fixture(scope="module")
def options(build):
    """Of each command, as its help lists them."""
    commands = re.findall(r"^  (\w+) ", cairn(build, "--help").stdout, re.M)
    assert "sql" in commands
    helps = {command: cairn(build, command, "--help").stdout for command in commands}
    return {
        command: set(re.findall(r"^  (?:-\w+, )?(--[\w-]+)", text, re.M)) for command, text in helps.items()
    }


def test_bash_offers_every_command_and_option(build, options):
    assert set(in_bash(build, "")) == {*options, "--help", "--version"}
    for command, flags in options.items():
        assert {word.rstrip("=") for word in in_bash(build, command, "--")} == flags


def test_help_with_a_command_is_that_commands(build, options):
    for command in options:
        assert cairn(build, "help", command).stdout == cairn(build, command, "--help").stdout


def test_bash_leaves_files_to_the_shell(build):
    assert in_bash(build, "sql", "--dev") == ["--device="]
    assert in_bash(build, "completion", "z") == ["zsh"]
    assert in_bash(build, "sql", "") == in_bash(build, "sql", "--", "-") == []


@pytest.mark.skipif(not shutil.which("zsh"), reason="no zsh")
def test_zsh_is_given_every_option(build, options):
    script = 'compdef() { }; _arguments() { print -rl -- "$@" }\n' + cairn(build, "completion", "zsh").stdout
    for command, flags in options.items():
        given = shell("zsh", script + "words=(cairn $1 --); CURRENT=3; _cairn", command)
        assert set(re.findall(r"^(--[\w-]+)=?\[", given, re.M)) == flags


def test_another_shell_is_refused(build):
    assert "bash or zsh" in cairn(build, "completion", "fish", status=2).stderr
