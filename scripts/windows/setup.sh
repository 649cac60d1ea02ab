# shellcheck shell=bash
# Sourced after ../setup.sh: what it takes to build for Windows on Linux, and to run the result.

# MinGW's programs need only the libraries that come with Windows.
windows=x86_64-pc-windows-gnu
windows_packages=(--package troupe --package troupe-worker --package troupe-c --package troupe-launcher)

# A Debian in a folder has a current Wine and the sources of ffmpeg, whatever this system is.
suite=trixie
debian=$cache/debian-$suite

# in_debian [OPTIONS OF BWRAP...] COMMAND...
in_debian() {
    bwrap --bind "$debian" / --dev /dev --bind /dev/shm /dev/shm --proc /proc \
        --ro-bind /etc/resolv.conf /etc/resolv.conf --unshare-user --uid 0 --gid 0 \
        --setenv PATH /usr/sbin:/usr/bin --setenv HOME /root --setenv LANG C.UTF-8 \
        --die-with-parent "$@"
}

# need_debian PACKAGE...
need_debian() {
    need_packages debian
    if [[ ! -f $debian/etc/apt/sources.list.d/sources.list ]]; then
        say "making a Debian in $debian"
        as_root debootstrap --variant=minbase $suite "$debian" >&2
        as_root chown -R "$(id -u):$(id -g)" "$debian"
        # The folder has one user, so apt cannot become another.
        echo 'APT::Sandbox::User "root";' >"$debian/etc/apt/apt.conf.d/one-user"
        sed 's/^deb /deb-src /' "$debian/etc/apt/sources.list" >"$debian/etc/apt/sources.list.d/sources.list"
    fi
    in_debian dpkg --status "$@" >/dev/null 2>&1 && return
    in_debian apt-get update -qq
    in_debian env DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends "$@" >&2
}

need_windows() {
    need_packages build windows
    need_target $windows
    need_debian wine wine64 mesa-vulkan-drivers libvulkan1 libasound2-plugins \
        libxcomposite1 libxcursor1 libxfixes3 libxi6 libxinerama1 libxrandr2 libxrender1
}

# Leaves it in the folder $ffmpeg. It is built again when its script changes.
need_ffmpeg() {
    local script=scripts/windows/build-ffmpeg
    ffmpeg=$cache/ffmpeg-$(cksum <$script | cut -d ' ' -f 1)
    [[ -f $ffmpeg/NOTICE.txt ]] && return
    need_debian gcc libc6-dev gcc-mingw-w64-x86-64-win32 g++-mingw-w64-x86-64-win32 dpkg-dev nasm pkgconf
    rm -rf "$ffmpeg" && mkdir -p "$ffmpeg"
    say "building ffmpeg, which takes some minutes. Its log is $ffmpeg/log"
    in_debian --bind "$ffmpeg" /build --ro-bind $script /build-ffmpeg --chdir /build /build-ffmpeg >"$ffmpeg/log" 2>&1
}

# with_wine COMMAND...
# Runs it in the Debian, which then sees the checkout, what was built and /tmp under their own paths.
with_wine() {
    local folder shared=()
    for folder in /tmp "$PWD" "$(realpath "${CARGO_TARGET_DIR:-target}")"; do
        shared+=(--bind "$folder" "$folder")
    done
    in_debian "${shared[@]}" --setenv WINEDEBUG "${WINEDEBUG:--all}" "$@"
}

# Debian's own `wine` asks for the 32-bit half, which nothing here needs.
in_wine() { with_wine /usr/lib/wine/wine64 "$@"; }
