#!/usr/bin/env bash
# sbatch --ntasks R --cpus-per-task C runscripts/slurm/hybrid.sbatch OPTION...
# Runs `freshet run OPTION...` on R ranks, each bound to C cores of its own, and exits with its status.
# Give each node or socket one rank. Its cores go to writers and workers; --writers and --threads say how many.
#   FRESHET           the program; default: build/freshet under the folder that the job was submitted from
#   FRESHET_LAUNCHER  srun (the default) or mpirun
#   FRESHET_MPI       srun's --mpi; default: SLURM_MPI_TYPE, or else pmix
#SBATCH --job-name=freshet
#SBATCH --threads-per-core=1
set -euo pipefail

refuse() {
  echo "hybrid.sbatch: $1" >&2
  exit 2
}

[ -n "${SLURM_JOB_ID:-}" ] || refuse "submit this script with sbatch"
program=${FRESHET:-$SLURM_SUBMIT_DIR/build/freshet}
[ -x "$(command -v "$program")" ] || refuse "there is no program $program; build it, or set FRESHET"
ranks=${SLURM_NTASKS:-$SLURM_JOB_NUM_NODES}
cores=${SLURM_CPUS_PER_TASK:-1}

# These would bind a rank's first thread to one core, and every later thread would inherit that.
unset OMP_PROC_BIND OMP_PLACES GOMP_CPU_AFFINITY

case ${FRESHET_LAUNCHER:-srun} in
  srun)
    # srun 22.05 does not inherit --cpus-per-task. All ranks exit together, also with status 3, which
    # --kill-on-bad-exit could turn into 137; so --wait ends those that outlive a crashed one.
    exec srun --mpi="${FRESHET_MPI:-${SLURM_MPI_TYPE:-pmix}}" --ntasks="$ranks" --cpus-per-task="$cores" \
      --cpu-bind=cores --input=0 --kill-on-bad-exit=0 --wait=30 "$program" run "$@"
    ;;
  mpirun)
    # SLURM ends a job by SIGTERM to all its processes. If mpirun saw that, it would kill the ranks in mid-save.
    exec perl -MPOSIX -e 'sigprocmask(SIG_BLOCK, POSIX::SigSet->new(SIGTERM)); exec @ARGV or die "$ARGV[0]: $!\n"' \
      mpirun -n "$ranks" --map-by "slot:PE=$cores" --bind-to core "$program" run "$@"
    ;;
  *) refuse "FRESHET_LAUNCHER is '$FRESHET_LAUNCHER', and must be srun or mpirun" ;;
esac
