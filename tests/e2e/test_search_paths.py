"""An empty entry in a search path is the working directory, where anybody's library may lie."""

import re
import subprocess


def test_nothing_built_looks_for_libraries_in_the_working_directory(build):
    patterns = "sim/lib64/*.so", "examples/transformer", "lib/**/*.so", "lib/cairn/cairn-mpi"
    files = [path for pattern in patterns for path in build.glob(pattern)]
    listing = subprocess.run(["readelf", "-d", *files], capture_output=True, text=True, check=True).stdout
    paths = re.findall(r"\(R(?:UN)?PATH\).*\[(.*)\]", listing)
    assert paths
    assert not [path for path in paths if "" in path.split(":")]
