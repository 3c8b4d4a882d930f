#!/usr/bin/env bash
# sbatch --time T --ntasks R --cpus-per-task C runscripts/slurm/long.sbatch CHECKPOINT_DIR OPTION...
# Runs hybrid.sbatch, which must lie beside it, until shortly before the job's time limit. If the run has
# not ended by then, it saves a checkpoint, and the job goes back in the queue to resume from it.
#   FRESHET_MARGIN  seconds before the limit at which to stop, for starting up and saving; default: 300
#SBATCH --job-name=freshet
#SBATCH --threads-per-core=1
#SBATCH --requeue
#SBATCH --open-mode=append
set -euo pipefail

say() { echo "long.sbatch: $1" >&2; }
refuse() {
  say "$1"
  exit 2
}
ask() { SLURM_TIME_FORMAT=%s squeue --noheader --jobs="$SLURM_JOB_ID" --format="$1"; }

[ -n "${SLURM_JOB_ID:-}" ] || refuse "submit this script with sbatch"
[[ ${1:--} != -* ]] || refuse "the first argument must be the checkpoint's folder"
folder=$1
shift

# $0 is SLURM's copy of this script. The job's command is the original's path, and then the arguments.
command=$(ask %o)
hybrid=$(dirname "${command%%.sbatch *}")/hybrid.sbatch
[ -f "$hybrid" ] || refuse "there is no $hybrid"

margin=${FRESHET_MARGIN:-300}
[[ $margin =~ ^(0|[1-9][0-9]*)$ ]] || refuse "FRESHET_MARGIN is '$margin', and must be a whole number of seconds"
end=$(ask %e)
[[ $end =~ ^[0-9]+$ ]] || refuse "the job has no time limit; give sbatch --time"
left=$((end - $(date +%s)))
((left > margin)) || refuse "the job has $left seconds left, and FRESHET_MARGIN is $margin; raise --time"

# A run that gets no further leaves the manifest as it is.
manifest() { [ ! -f "$folder/freshet-checkpoint" ] || cksum <"$folder/freshet-checkpoint"; }
before=$(manifest)
bash "$hybrid" --checkpoint "$folder" --resume --max-time "$((left - margin))" "$@" <&0 &
launcher=$!
# SIGUSR1 is passed on, to save and requeue at once. It also cuts `wait` short.
trap 'signalled=1; kill -USR1 "$launcher" || true' USR1
for ((signalled = 1; signalled; )); do
  signalled=0 status=0
  wait "$launcher" || status=$?
done

# scancel stops a run with status 3 too, and scontrol would requeue the cancelled job.
((status == 3)) && [ "$(ask %T)" = RUNNING ] || exit "$status"
if [ "$(manifest)" = "$before" ]; then
  say "the run got no further than its last checkpoint, so the job is not requeued; raise --time"
  exit 3
fi
say "saved a checkpoint in $folder; requeueing job $SLURM_JOB_ID"
scontrol requeue "$SLURM_JOB_ID"
