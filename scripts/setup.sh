# shellcheck shell=bash
# Sourced by the other scripts: finds cargo, and installs the system packages that are missing.

cache=${XDG_CACHE_HOME:-$HOME/.cache}/troupe

say() { printf 'troupe: %s\n' "$*" >&2; }

have() { command -v "$1" >/dev/null; }

need_cargo() {
    have cargo || PATH="${CARGO_HOME:-$HOME/.cargo}/bin:$PATH"
    if ! have cargo; then
        say "cargo was not found. Install Rust with rustup (https://rustup.rs), then run this again."
        exit 1
    fi
}

# packages MANAGER PURPOSE
# To build: a C toolchain. To play: the Vulkan loader, Mesa's drivers (the software one among them),
# the libraries that winit loads at run time, a font for Japanese, Chinese and Korean names, and a
# file dialog for desktops that have none.
# To test: a virtual display, tools that drive it and read pictures and films, Python, tools
# that set limits, and PipeWire with a reader.
# For arm: a linker for aarch64 with its C library, and an emulator.
# For windows: its linker and resource compiler, and what makes the zip.
# For debian: what makes one in a folder, and runs programs in it.
packages() {
    case "$1 $2" in
    "apt-get build") echo gcc libc6-dev ;;
    "apt-get play") echo libvulkan1 mesa-vulkan-drivers libx11-6 libx11-xcb1 \
        libxcursor1 libxi6 libxkbcommon0 libxkbcommon-x11-0 libwayland-client0 fonts-noto-cjk zenity ;;
    "apt-get test") echo xvfb xauth xdotool xclip openbox imagemagick ffmpeg python3-venv \
        util-linux mount pipewire wireplumber dbus gstreamer1.0-tools gstreamer1.0-pipewire ;;
    "apt-get package") echo python3 ;;
    "apt-get arm") echo gcc-aarch64-linux-gnu libc6-dev-arm64-cross qemu-user ;;
    "apt-get windows") echo gcc-mingw-w64-x86-64-win32 zip ;;
    "apt-get debian") echo debootstrap debian-archive-keyring bubblewrap ;;
    "dnf build") echo gcc glibc-devel ;;
    "dnf play") echo vulkan-loader mesa-vulkan-drivers libX11 libX11-xcb \
        libXcursor libXi libxkbcommon libxkbcommon-x11 libwayland-client \
        google-noto-sans-cjk-fonts zenity ;;
    "dnf test") echo xorg-x11-server-Xvfb xorg-x11-xauth xdotool xclip openbox ImageMagick \
        /usr/bin/ffmpeg python3 util-linux pipewire wireplumber pipewire-gstreamer dbus-daemon ;;
    "dnf package") echo python3 ;;
    "dnf windows") echo mingw64-gcc zip ;;
    "dnf debian") echo debootstrap debian-keyring bubblewrap ;;
    "pacman build") echo gcc ;;
    "pacman play") echo vulkan-icd-loader vulkan-swrast libx11 libxcursor libxi \
        libxkbcommon libxkbcommon-x11 wayland noto-fonts-cjk zenity ;;
    "pacman test") echo xorg-server-xvfb xorg-xauth xdotool xclip openbox imagemagick ffmpeg \
        python util-linux pipewire wireplumber gst-plugin-pipewire dbus ;;
    "pacman package") echo python ;;
    "pacman arm") echo aarch64-linux-gnu-gcc qemu-user ;;
    "pacman windows") echo mingw-w64-gcc zip ;;
    "pacman debian") echo debootstrap debian-archive-keyring bubblewrap ;;
    esac
}

# installed MANAGER PACKAGE
installed() {
    case "$1" in
    apt-get) [[ $(dpkg-query -W -f '${Status}' "$2") == *"ok installed"* ]] ;;
    dnf) rpm -q --whatprovides "$2" ;;
    pacman) pacman -T "$2" ;;
    esac >/dev/null 2>&1
}

as_root() {
    if ((EUID == 0)); then "$@"; else sudo "$@"; fi
}

# install_with MANAGER PACKAGE...
install_with() {
    case "$1" in
    apt-get)
        # One unreachable source fails the update, yet the others may have all that is needed.
        as_root apt-get update -qq
        as_root env DEBIAN_FRONTEND=noninteractive \
            apt-get install -qq --no-install-recommends "${@:2}"
        ;;
    dnf) as_root dnf install -y "${@:2}" ;;
    pacman) as_root pacman -S --needed --noconfirm "${@:2}" ;;
    esac >&2
}

# need_packages PURPOSE...
# A failure only warns: the machine may have what it needs under other names.
need_packages() {
    [[ $OSTYPE == linux* ]] || return 0
    local manager purpose package missing=()
    for manager in apt-get dnf pacman ""; do
        have "$manager" && break
    done
    if [[ -z $manager ]]; then
        say "no apt, dnf or pacman here. If something is missing, install your system's" \
            "equivalent of: $(for purpose; do packages apt-get "$purpose"; done | xargs)"
        return 0
    fi
    for purpose; do
        for package in $(packages "$manager" "$purpose"); do
            installed "$manager" "$package" || missing+=("$package")
        done
    done
    ((${#missing[@]})) || return 0
    say "installing ${missing[*]}"
    install_with "$manager" "${missing[@]}" ||
        say "could not install ${missing[*]}. If what follows fails, install them as root."
}

# need_target TARGET [FUNCTION]
# Gets Rust's library for another system. FUNCTION is the last resort, and finds its folder in $sysroot.
need_target() {
    target=$1
    version=$(rustc --version | cut -d ' ' -f 2)
    sysroot=$cache/rust-std-$version-$target
    has_library "$(rustc --print sysroot)" && return
    if ! has_library "$sysroot"; then
        rustup target add "$target" && return
        have micromamba || {
            say "Rust's library for $target is missing; it takes rustup or micromamba to get it."
            exit 1
        }
        say "taking Rust's library for $target from conda-forge instead"
        from_conda "rust-std-$target" || "${2:-false}"
    fi
    # Unlike RUSTFLAGS, this form survives a space in the path.
    export CARGO_ENCODED_RUSTFLAGS=--sysroot=$sysroot
}

has_library() { [[ -d $1/lib/rustlib/$target/lib ]]; }

# conda-forge repackages the Rust project's own releases, so they fit the same compiler.
from_conda() {
    micromamba create --yes --quiet --no-deps --prefix "$sysroot" \
        --override-channels --channel conda-forge "$1=$version"
}
