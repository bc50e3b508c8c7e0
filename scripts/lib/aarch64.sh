# shellcheck shell=bash
# The cross-build for aarch64 on Debian. Source it after common.sh.

# Ubuntu keeps its arm64 packages on other servers, which its sources do not name.
can_build_aarch64() { [[ $(uname -m) == x86_64 ]] && grep -qsx ID=debian /etc/os-release; }

# Prints a directory with the arm64 libraries, unpacking them first if need be. apt gets a state of its own
# there: installing them would replace packages of this machine's.
aarch64_sysroot() {
    local packages root
    mapfile -t packages < <(awk '($1 == "build" && $2 ~ /-dev$/) || $2 ~ /cmocka/ { print $2 }' \
        scripts/lib/packages.txt)
    root=$CAIRN_CACHE/aarch64-$(cksum <<<"${packages[*]}" | cut -d ' ' -f 1)
    if [[ ! -d $root ]]; then
        step "Unpacking the arm64 libraries into $root"
        local work=$root.$$ package link
        mkdir -p "$work"/{lists/partial,archives/partial,root}
        : >"$work/status"
        local apt=(apt-get -qq -o APT::Architecture=arm64 -o APT::Architectures=arm64 -o "Dir::State=$work"
            -o "Dir::State::lists=$work/lists" -o "Dir::State::status=$work/status" -o "Dir::Cache=$work")
        quietly "${apt[@]}" update || true
        quietly "${apt[@]}" install -y --download-only --no-install-recommends "${packages[@]}" ||
            die "could not download the arm64 libraries"
        for package in "$work"/archives/*.deb; do dpkg -x "$package" "$work/root" || exit; done
        # Absolute links would lead out of the sysroot.
        find "$work/root" -type l -lname '/*' | while read -r link; do
            ln -sfnr "$work/root$(readlink "$link")" "$link"
        done
        mv -T "$work/root" "$root"
        rm -rf "$work"
    fi >&2
    echo "$root"
}

# configure_aarch64 DIR
configure_aarch64() {
    local sysroot
    sysroot=$(aarch64_sysroot) || exit
    configure "$1" -DCMAKE_TOOLCHAIN_FILE=cmake/aarch64.cmake "-DCMAKE_SYSROOT=$sysroot"
}

# emulate DIR: makes DIR/emulated, which the end-to-end tests take for a build. Its commands start DIR's.
emulate() {
    local into=$1/emulated program
    rm -rf "$into"
    mkdir -p "$into/bin"
    cp "$1/CMakeCache.txt" "$into"
    for program in "$PWD/$1"/bin/*; do
        printf '#!/bin/bash\nexec qemu-aarch64 %q "$@"\n' "$program" >"$into/bin/${program##*/}"
    done
    chmod +x "$into"/bin/*
}
