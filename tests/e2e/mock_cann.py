"""A CANN install for tests: the simulator's libraries, a version, and a stand-in for the vendor's msprof."""

import json
import sys

# It is as strict as the real one where we depend on that. Our msprof makes its captures.
VENDOR_MSPROF = """#!{python}
import json, os, pathlib, shutil, subprocess, sys, tempfile

home = pathlib.Path({home!r})
words = sys.argv[1:]
(home / "arguments").write_text(json.dumps(words))
(home / "environment").write_text(json.dumps(dict(os.environ)))
os.environ.pop("CAIRN_VENDOR_MSPROF", None)
if "--export=on" in words:
    sys.exit(subprocess.run([{ours!r}, *words]).returncode)
count = next((i for i, word in enumerate(words) if not word.startswith("--")), len(words))
flags = dict(word[2:].split("=", 1) for word in words[:count])
is_board = "CAIRN_SIM_BOARD" in os.environ
if {{"dest", "strict", "collector"}} & set(flags) or is_board and "python-path" in flags:
    sys.exit("unrecognized option")
output, python = pathlib.Path(flags.pop("output")), flags.pop("python-path", None)
with tempfile.TemporaryDirectory() as scratch:
    switches = [f"--{{name}}={{value}}" for name, value in flags.items()]
    command = [{ours!r}, "--collector=cairn", f"--output={{scratch}}", f"--dest={{scratch}}/unused"]
    command += switches + words[count:] + os.environ.get("MOCK_EXTRA", "").split()
    subprocess.run(command, stdout=subprocess.DEVNULL)
    for made in pathlib.Path(scratch).glob("PROF_*"):
        launchers = {{made.name: os.getpid()}}
        if "MOCK_NEIGHBOUR" in os.environ:
            launchers["PROF_NEIGHBOUR"] = int(os.environ["MOCK_NEIGHBOUR"])
        for name, launcher in launchers.items():
            capture = shutil.copytree(made, output / name)
            (capture / "host/cairn_info.json").unlink()
            settings = json.loads((capture / "host/sample.json").read_text())
            (capture / "host/sample.json").write_text(json.dumps(settings | {{"msprofBinPid": launcher}}))
        if not is_board:
            script = home / "tools/profiler/msprof.py"
            subprocess.run([python or sys.executable, script, output / made.name], check=True)
sys.exit(int(os.environ.get("MOCK_STATUS", 0)))
"""

VENDOR_PARSER = """import pathlib, subprocess, sys
pathlib.Path({home!r}, "exported").touch()
subprocess.run([{ours!r}, "--export=on", "--output=" + sys.argv[1]], check=True)
"""


def write(path, text, mode=0o644):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text.encode())
    path.chmod(mode)
    return path


class MockCann:
    def __init__(self, build, home, version, has_msprof=True):
        self.home = home
        (home / "lib64").mkdir(parents=True)
        (home / "include").symlink_to(build / "sim/include")
        for library in (build / "sim/lib64").glob("*.so"):
            (home / "lib64" / library.name).write_bytes(library.read_bytes())
        (home / "lib64/libcairn_collector.so").symlink_to(build / "lib/cairn/collect/libcairn_collector.so")
        if version:
            write(home / "share/info/runtime/version.info", f"Version={version}\nversion_dir=cann\n")
        self.msprof = home / "tools/profiler/bin/msprof"
        names = {"python": sys.executable, "home": str(home), "ours": str(build / "bin/msprof")}
        if has_msprof:
            write(self.msprof, VENDOR_MSPROF.format(**names), 0o755)
            write(home / "tools/profiler/msprof.py", VENDOR_PARSER.format(**names))
        self.env = {"ASCEND_HOME_PATH": str(home), "LD_LIBRARY_PATH": str(home / "lib64")}

    def seen(self, what):
        """The "arguments" or "environment" of its msprof, or None if that has not run."""
        path = self.home / what
        return json.loads(path.read_text()) if path.exists() else None
