#!/usr/bin/env bash
# Remakes ../demo.log.gz with the Node 22 that .ci/run installs in $V8PROF_TOOLS; it logs its builtins.
# Node's own sources are left out, and every path is moved under /app.
set -euo pipefail
demo=$(cd "$(dirname "$0")" && pwd)
folder=$(mktemp -d)
trap 'rm -r "$folder"' EXIT
cp "$demo/shop.js" "$folder"
cd "$folder"

"$V8PROF_TOOLS/node-22/bin/node" --prof --log-deopt --log-ic --no-logfile-per-isolate shop.js >/dev/null
FOLDER=$folder perl -ne '
  s/\Q$ENV{FOLDER}\E/\/app/g;
  s/^(shared-library,)\/[^,]*\//$1\/app\/lib\//;
  print unless /^(new|delete),/ || /^script-source,\d+,(?!\/app\/)/
' v8.log | gzip -9n >"$demo/../demo.log.gz"
