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

# need_npm puts the checkers of the viewer's scripts in $tools/npm, and again whenever their lock file has changed.
need_npm() {
    local lock=internal/web/package-lock.json prefix=$tools/npm
    command -v npm >/dev/null || need_debian npm
    if cmp -s "$lock" "$prefix/installed.json"; then return 0; fi
    echo "installing $lock"
    mkdir -p "$prefix"
    cp internal/web/package.json "$lock" "$prefix"
    npm ci --prefix "$prefix" --ignore-scripts --no-audit --no-fund
    cp "$lock" "$prefix/installed.json"
}
