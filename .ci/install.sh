# shellcheck shell=bash
# Installs what the steps of .ci/run need, once. Debian packages need root.

tools=${XDG_CACHE_HOME:-$HOME/.cache}/runfs-ci

# need_debian PACKAGE...
need_debian() {
    local package missing=()
    for package; do
        [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] || missing+=("$package")
    done
    ((${#missing[@]})) || return 0
    echo "installing ${missing[*]}"
    apt-get -o DPkg::Lock::Timeout=300 -qq update
    DEBIAN_FRONTEND=noninteractive apt-get -o DPkg::Lock::Timeout=300 -qq install --no-install-recommends \
        "${missing[@]}" >/dev/null
}

# need_conda NAME makes $tools/NAME from .ci/envs/NAME.txt, and again whenever that file has changed.
need_conda() {
    local spec=.ci/envs/$1.txt prefix=$tools/$1
    if cmp -s "$spec" "$prefix/spec.txt"; then return 0; fi
    echo "installing $spec"
    rm -rf "$prefix"
    micromamba create --yes --quiet --prefix "$prefix" --override-channels --channel conda-forge --file "$spec"
    cp "$spec" "$prefix/spec.txt"
}
