#!/usr/bin/env bash
# Submits a sweep as a Slurm job array, and a job that then merges and gates. See docs/cluster.md.
#
#   slurm.sh SHARDS BASE CANDIDATE SWEEP-ARGUMENT...
#   CPUS=16 SBATCH_TIMELIMIT=4:00:00 slurm.sh 32 release new dumps -s new=mlir:build/mlir-translate
#
# DB    the store to merge into (default: spvsweep.db)
# OUT   the folder for the shards and logs (default: a new one); name an earlier one to resume it
# CPUS  the cores for each shard (default: 1)
#
# It waits for the last job, and exits as that does.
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
out=${OUT:-$(mktemp -d shards.XXXXXX)}
mkdir -p "$out"

# With --resume, a task that is preempted and requeued goes on from where it was.
array=$(sbatch --parsable --job-name spvsweep --array "1-$shards" --cpus-per-task "${CPUS:-1}" \
    --requeue --open-mode append --output "$out/shard-%a.log" \
    /dev/stdin "$program" "$out" "$shards" "$@" <<'JOB'
#!/usr/bin/env bash
set -euo pipefail
declare -r program=$1 stem=$2/shard-$SLURM_ARRAY_TASK_ID shard=$SLURM_ARRAY_TASK_ID/$3
shift 3
[[ -e $stem.done ]] && exit
"$program" sweep "$@" --resume --shard "$shard" --db "$stem.db" --jobs "$SLURM_CPUS_PER_TASK"
touch "$stem.done"
JOB
) || fail "sbatch did not take the array of $shards tasks (MaxArraySize allows 1,000 by default)"
array=${array%%;*}
echo "job array $array writes to $out" >&2

# After any outcome, so that a failed shard gives an unfinished run and not a job that never starts.
rm -f "$out/status" "$out/gate.log"
sbatch --quiet --wait --job-name spvsweep-gate --dependency "afterany:$array" \
    --output "$out/gate.log" /dev/stdin "$program" "$out" "$db" "$base" "$candidate" <<'JOB' || true
#!/usr/bin/env bash
declare -r program=$1 out=$2 db=$3 base=$4 candidate=$5
# Merged shards must not pass for the next sweep's, if that names the same folder.
"$program" merge "$out"/shard-*.db --db "$db" &&
    { rm -f "$out"/shard-*.{db,done} || (exit 2); } &&
    "$program" gate "$base" "$candidate" --db "$db"
declare -ri status=$?
echo "$status" >"$out/status"
exit "$status"
JOB

# sbatch exits with 1 when a job is refused or cancelled, which must not read as a regression.
cat "$out/gate.log" || true
[[ -s $out/status ]] || fail "the job that merges and gates did not finish"
exit "$(<"$out/status")"
