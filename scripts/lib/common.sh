# shellcheck shell=bash
# Installing and building, shared by the scripts. Sourcing it moves to the top of the repository.

cd "$(dirname "${BASH_SOURCE[0]}")/../.." || exit 1
export CAIRN_CACHE=${CAIRN_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/cairn}
JOBS=${JOBS:-$(nproc)}

have() { command -v "$1" >/dev/null; }
step() { printf '== %s\n' "$*" >&2; }
die() {
    printf '%s: %s\n' "${0##*/}" "$*" >&2
    exit 1
}

# Prints the comment at the top of the running script.
usage() { sed -n '2,/^[^#]/s/^# \{0,1\}//p' "scripts/${0##*/}"; }

as_root() {
    if [[ $EUID -eq 0 ]]; then
        "$@"
    elif have sudo; then
        sudo "$@"
    else
        echo "Run this as root, then try again: $*" >&2
        return 1
    fi
}

is_installed() {
    if have apt-get; then
        [[ $(dpkg-query -W -f '${db:Status-Status}' "$1" 2>/dev/null) == installed* ]]
    else
        rpm -q --whatprovides "$1" >/dev/null
    fi
}

install_packages() {
    step "Installing $*"
    if have apt-get; then
        # One unreachable source fails the update, yet the others may have all that we need.
        as_root apt-get update -qq || true
        as_root env DEBIAN_FRONTEND=noninteractive apt-get install -qq -y --no-install-recommends "$@"
    else
        as_root dnf install -q -y "$@"
    fi >&2
}

# need_packages GROUP...: installs what is missing from these groups of packages.txt.
need_packages() {
    if ! have apt-get && ! have dnf; then
        echo "Found neither apt nor dnf; assuming that scripts/lib/packages.txt is installed." >&2
        return
    fi
    local group apt dnf package missing=()
    while read -r group apt dnf; do
        [[ " $* " == *" $group "* ]] || continue
        if have apt-get; then package=$apt; else package=$dnf; fi
        [[ $package == - ]] || is_installed "$package" || missing+=("$package")
    done <scripts/lib/packages.txt
    ((${#missing[@]} == 0)) || install_packages "${missing[@]}" || die "could not install ${missing[*]}"
}

# Prints a Python that has pytest. The first on PATH may be a private one without the system's packages.
find_python() {
    local python
    for python in ${PYTHON:+"$PYTHON"} /usr/bin/python3 python3; do
        if "$python" -c 'import importlib.util as u; exit(not u.find_spec("pytest"))' 2>/dev/null; then
            echo "$python"
            return
        fi
    done
    die "found no Python with pytest; name one in PYTHON"
}

install_with_pip() {
    if have apt-get && ! is_installed python3-venv; then install_packages python3-venv; fi
    rm -rf "$1"
    "$(find_python)" -m venv "$1" && "$1/bin/pip" install -q "$2"
}

# linter COMMAND: prints the path of a command of linters.txt, installing it first if need be.
linter() {
    local name apt conda pip
    read -r name apt conda pip < <(grep "^$1 " scripts/lib/linters.txt)
    local prefix=$CAIRN_CACHE/tools/$name
    local private=$prefix/bin/${name%-[0-9]*}
    if ! have "$name" && [[ ! -x $private ]]; then
        step "Getting $name"
        { [[ $apt != - ]] && have apt-get && install_packages "$apt"; } ||
            { have micromamba && micromamba create -q -y -p "$prefix" --override-channels -c conda-forge "$conda"; } ||
            install_with_pip "$prefix" "$pip" ||
            die "could not install $name; put it on PATH"
    fi >&2
    command -v "$name" || echo "$private"
}

# Runs a command, showing its output only if it fails.
quietly() {
    local output
    output=$("$@" 2>&1) || {
        printf '%s\n' "$output" >&2
        return 1
    }
}

# configure DIR [CMAKE_OPTION...]. The variables apply only to a new directory: an old one keeps its choices.
configure() {
    if have ninja; then export CMAKE_GENERATOR=${CMAKE_GENERATOR:-Ninja}; fi
    if have ccache; then export CMAKE_C_COMPILER_LAUNCHER=ccache; fi
    quietly cmake -S . -B "$@"
}

# build DIR TARGET...
build() {
    local command=(cmake --build "$1" --parallel "$JOBS" --target "${@:2}")
    if [[ -t 1 ]]; then "${command[@]}"; else quietly "${command[@]}"; fi
}
