"""Compiles the programs and libraries that tests run."""

import os
import re
import subprocess

CC = os.environ.get("CC", "cc")


def sanitizers(build):
    """As -fsanitize= takes them. Empty in a plain build."""
    return re.search("CAIRN_SANITIZE:STRING=(.*)", (build / "CMakeCache.txt").read_text())[1]


def cc(*arguments, text=None, compiler=CC):
    """`text` is the source that the argument "-" names."""
    subprocess.run([compiler, *arguments], input=text, text=True, check=True)


def compile_on_simulator(build, source, binary, *flags, compiler=CC):
    """Builds a program as a user would, with the sanitizers of the libraries that it links."""
    lib64 = build / "sim/lib64"
    flags += (f"-I{build}/sim/include", f"-L{lib64}", f"-Wl,-rpath-link,{lib64}", "-pthread")
    flags += (f"-fsanitize={sanitizers(build)}",) * bool(sanitizers(build))
    cc(source, "-o", binary, *flags, compiler=compiler)
    return binary
