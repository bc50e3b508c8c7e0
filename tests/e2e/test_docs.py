"""The docs' links lead somewhere, and their commands run. docs/extending.md says which blocks run."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path
from urllib.parse import unquote

import pytest

from synthetic import cluster

ROOT = Path(__file__).resolve().parents[2]
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md")])
BLOCK = re.compile(r"^ *```([^`\n]*)\n(.*?)^ *```$", re.MULTILINE | re.DOTALL)
STATUS = re.compile(r"#.*(?:exits with|退出码为) (\d+)")

# Makes what the blocks take for granted, beside the ranks in job/.
SAMPLES = """
ln -s build/examples/transformer app
echo 'import os; os.execv("./app", ["./app"])' | tee train.py > 'my train.py'
cat > app.c <<END
#include <acl/acl.h>
int main(void) { return aclInit(0) || aclrtSetDevice(0) || aclrtResetDevice(0) || aclFinalize(); }
END
echo '#include <mspti.h>
int main(void) { return msptiActivityFlushAll(0); }' > tool.c
echo 'SELECT count(*) FROM TASK' > query.sql

msprof --output=made ./app --graph --steps 12
mkdir prof && mv made/PROF_* prof
mv prof/*/mindstudio_profiler_output/op_summary_*.csv op_summary.csv
rm -r prof/*/mindstudio_profiler_output prof/*/*.db
cp -r prof before && cp -r prof after

mkdir result && mv "$(build/examples/torch_job --output made --all)" result/worker0_ascend_pt
cairn torch result --dest=made --type=text
mv made/*/ASCEND_PROFILER_OUTPUT/kernel_details.csv .

ASCEND_DUMP_SCENE=aic_err_norm_dump ./app --steps=0 --fault > train.log 2>&1 # exits with 1
rm -r made
"""


def prose(page):
    return BLOCK.sub("", page.read_text(encoding="utf-8"))


def anchors(page):
    """As GitHub makes them of headings."""
    found = []
    for heading in re.findall(r"^#+ +(.*)", prose(page), re.MULTILINE):
        text = re.sub(r"\]\([^)]*\)", "", heading).strip().lower()
        found.append(re.sub(r"[^\w -]", "", text).replace(" ", "-"))
    return {*found, *(f"{name}-{n}" for name in found for n in range(1, found.count(name)))}


def broken_links(page):
    text = re.sub(r"`[^`\n]*`", "", prose(page))
    broken = []
    for link in re.findall(r'(?:\]\(|\bsrc="|\bhref=")(?!\w+:)([^)"\s]+)', text):
        path, _, anchor = unquote(link).partition("#")
        target = page.parent / path if path else page
        if not target.exists() or (anchor and target.suffix == ".md" and anchor not in anchors(target)):
            broken.append(link)
    return broken


def marked_blocks():
    for page in PAGES:
        text = page.read_text(encoding="utf-8")
        for block in BLOCK.finditer(text):
            if block[1].split() == ["sh", "tested"]:
                line = text.count("\n", 0, block.start()) + 1
                yield pytest.param(block[2], id=f"{page.relative_to(ROOT)}:{line}")


@pytest.fixture(scope="module")
def shell(build, sanitized, tmp_path_factory):
    """A function that types commands into bash, on a machine whose CANN and card are the simulator's."""
    tools = tmp_path_factory.mktemp("tools")
    flags = "-fsanitize=address,undefined" * sanitized
    (tools / "cc").write_text(f'#!/bin/sh\nexec {shutil.which(os.environ.get("CC", "cc"))} {flags} "$@"\n')
    (tools / "cc").chmod(0o755)
    (tools / "python3").symlink_to(sys.executable)
    env = {
        "PATH": f"{build}/bin:{tools}:/usr/bin:/bin",
        "LD_LIBRARY_PATH": f"{build}/sim/lib64",
        "LIBRARY_PATH": f"{build}/sim/lib64",
        "ASCEND_HOME_PATH": f"{build}/sim",
        "ASAN_OPTIONS": os.environ["ASAN_OPTIONS"] + ":verify_asan_link_order=0",
        "UBSAN_OPTIONS": os.environ["UBSAN_OPTIONS"],
    }

    def run(commands, home):
        if not (home / "build").exists():
            (home / "build").symlink_to(build)
        script = f"""trap 'echo "line $LINENO exits with $?"' ERR; {commands}"""
        process = subprocess.run(
            ["bash", "-c", script],
            cwd=home,
            env=env | {"HOME": str(home)},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            errors="replace",
            timeout=300,
            check=False,
        )
        lines = enumerate(commands.splitlines(), 1)
        stated = [(str(number), status) for number, line in lines for status in STATUS.findall(line)]
        assert re.findall(r"line (\d+) exits with (\d+)", process.stdout) == stated, commands + process.stdout
        assert process.returncode == 0 or stated, commands + process.stdout

    return run


@pytest.fixture(scope="module")
def samples(shell, tmp_path_factory):
    home = tmp_path_factory.mktemp("samples")
    shell(SAMPLES, home)
    job = cluster.Job(tensor=2, pipeline=1, data=2, cards=2, steps=4, faults=(cluster.SlowKernels(3, 2),))
    cluster.write(job, home / "job")
    return home


@pytest.mark.parametrize("commands", list(marked_blocks()))
def test_commands_run(shell, samples, tmp_path, commands):
    home = shutil.copytree(samples, tmp_path / "home", symlinks=True)
    if commands.startswith("msprof --output=prof "):
        shutil.rmtree(home / "prof")  # The block collects its own.
    shell(commands, home)


@pytest.mark.parametrize("commands", ["cairn stats nowhere\ntrue\n", "true # exits with 1\n", "echo 'open\n"])
def test_a_wrong_command_is_noticed(shell, tmp_path, commands):
    with pytest.raises(AssertionError):
        shell(commands, tmp_path)


def test_the_readmes_have_commands_that_run():
    assert {"README.md", "README.zh.md"} <= {block.id.split(":")[0] for block in marked_blocks()}


def test_links_lead_somewhere():
    assert {str(page.relative_to(ROOT)): links for page in PAGES if (links := broken_links(page))} == {}


def test_a_broken_link_is_noticed(tmp_path):
    page = tmp_path / "page.md"
    page.write_text(
        "# A `b`: 中文\n# C\n# C\n[1](#a-b-中文) [2](page.md#c-1) [3](#c-2) [4](gone.md) `[5](code)`\n"
        '<img src="gone.png"> [6](https://example.org)\n```sh\n# D\n```\n[7](#d)\n',
        encoding="utf-8",
    )
    assert broken_links(page) == ["#c-2", "gone.md", "gone.png", "#d"]
