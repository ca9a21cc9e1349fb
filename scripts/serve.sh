#!/bin/sh
# Writes the server's address to the given file, and lasts as long as that file does.
set -eu

file=$1
trap 'rm -f "$file"' EXIT
trap exit INT TERM HUP

export -p | grep -E '^export (PG(HOST|PORT|USER|DATABASE)|HLL_PREFIX)=' >"$file"
echo "The server is up. In another shell: . $file && psql"
while [ -e "$file" ]; do
	sleep 1
done
