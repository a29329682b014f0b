#!/usr/bin/env bash
# Sweeps in shards with GNU parallel, merges them, and gates the result. See docs/cluster.md.
#
#   parallel.sh SHARDS BASE CANDIDATE SWEEP-ARGUMENT...
#   PARALLEL='--sshlogin a,b --jobs 1' parallel.sh 8 release new dumps -s new=mlir:build/mlir-translate
#
# DB   the store to merge into (default: spvsweep.db)
# OUT  the folder for the shards (default: a new one); name an earlier one to resume it
set -euo pipefail

# Only the gate may exit with 1, which reads as a regression.
fail() {
    echo "error: $1" >&2
    exit 2
}
trap 'fail "$BASH_COMMAND"' ERR

if (($# < 4)) || [[ ! $1 =~ ^[1-9][0-9]*$ ]]; then
    echo "usage: $0 SHARDS BASE CANDIDATE SWEEP-ARGUMENT..." >&2
    exit 2
fi
declare -ri shards=$1
declare -r base=$2 candidate=$3 db=${DB:-spvsweep.db}
shift 3
program=$(command -v spvsweep) || fail "spvsweep is not on PATH"
command -v parallel >/dev/null || fail "GNU parallel is not on PATH"
out=${OUT:-$(mktemp -d shards.XXXXXX)}
mkdir -p "$out"
echo "the shards go to $out" >&2

# Passed in the environment, because parallel would rewrite the braces of `cmd:tool {in}`.
printf -v SWEEP '%q ' "$program" sweep "$@" --resume
export SWEEP SHARDS=$shards SHARD_FOLDER=$out
sweep_shard() {
    local -r stem=$SHARD_FOLDER/shard-$1
    [[ -e $stem.done ]] && return
    eval "$SWEEP"' --shard "$1/$SHARDS" --db "$stem.db"' >"$stem.log" 2>&1 && touch "$stem.done"
}
export -f sweep_shard

# A failed shard is left for merge to report, so that the store shows an unfinished run.
seq "$shards" | PARALLEL_SHELL=bash parallel --workdir . \
    --env sweep_shard --env SWEEP --env SHARDS --env SHARD_FOLDER sweep_shard ||
    echo "some shards failed: see $out/*.log" >&2

spvsweep merge "$out"/shard-*.db --db "$db" || exit
# Merged shards must not pass for the next sweep's, if that names the same folder.
rm -f "$out"/shard-*.{db,done}
exec spvsweep gate "$base" "$candidate" --db "$db"
