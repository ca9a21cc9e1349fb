#!/bin/bash
# Installs what is missing of the named groups of Debian or Ubuntu packages, as root or by sudo.
# It creates no PostgreSQL cluster and starts no service.
set -euo pipefail

declare -A groups=(
	[build]="gcc libc6-dev make procps python3-psycopg"
	[test]="clang libclang-rt-dev libcmocka-dev python3-pytest qemu-user redis-server"
	[lint]="black clang-format clang-tidy flake8 mypy shellcheck"
	[plot]="python3-matplotlib"
	[valgrind]="valgrind"
	[aarch64]="gcc-aarch64-linux-gnu libc6-dev-arm64-cross"
	[s390x]="gcc-s390x-linux-gnu libc6-dev-s390x-cross"
)

have_postgresql() {
	local pg_config=${PG_CONFIG:-pg_config}
	command -v "$pg_config" >/dev/null &&
		[[ -x $("$pg_config" --bindir)/postgres && -f $("$pg_config" --pgxs) ]] &&
		[[ -f $("$pg_config" --includedir-server)/postgres.h ]]
} 2>/dev/null

as_root() {
	if ((EUID == 0)); then "$@"; else sudo "$@"; fi
}

apt_install() {
	as_root env DEBIAN_FRONTEND=noninteractive apt-get install -qy --no-install-recommends "$@"
}

# Writes a system file that lasts until this script ends, unless there is one already.
temporary_files=()
write_temporarily() {
	[[ -e $1 ]] && return
	temporary_files+=("$1")
	trap 'as_root rm -f "${temporary_files[@]}"' EXIT
	as_root mkdir -p "$(dirname "$1")"
	printf '%b\n' "$2" | as_root tee "$1" >/dev/null
	as_root chmod 755 "$1"
}

if ! command -v apt-get >/dev/null; then
	echo "There is no apt here: see $0 for the packages to install." >&2
	exit 0
fi

missing=()
for group in "$@"; do
	for package in ${groups[$group]}; do
		status=$(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null || true)
		[[ $status == installed* ]] || missing+=("$package")
	done
done
if ((${#missing[@]} == 0)) && have_postgresql; then
	exit 0
fi

as_root apt-get update -q
write_temporarily /usr/sbin/policy-rc.d '#!/bin/sh\nexit 101'
if ! have_postgresql; then
	major=$(apt-cache depends postgresql | sed -n 's/.*Depends: postgresql-\([0-9]*\)$/\1/p')
	missing+=("postgresql-$major" "postgresql-server-dev-$major")
	write_temporarily /etc/postgresql-common/createcluster.d/hll.conf 'create_main_cluster = false'
fi
apt_install "${missing[@]}"
if [[ " ${missing[*]} " == *" redis-server "* ]]; then
	as_root update-rc.d redis-server disable
fi
