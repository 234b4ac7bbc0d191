#!/bin/bash
# Usage: sbatch train.sbatch JOB RUN [further arguments of "latticework train"]
#SBATCH --job-name=latticework
#SBATCH --nodes=2
#SBATCH --ntasks-per-node=4
#SBATCH --gres=gpu:4
#SBATCH --cpus-per-task=4
#SBATCH --time=4:00:00
# Five minutes before the limit, this script gets SIGUSR2.
#SBATCH --signal=B:USR2@300
#SBATCH --requeue
#SBATCH --open-mode=append

job=$1 run=$2
shift 2

# In the background, since bash runs no trap while a command is in the foreground.
mpirun -n "$SLURM_NTASKS" --bind-to none \
  latticework train "$job" --out "$run" --resume --threads "$SLURM_CPUS_PER_TASK" "$@" &
ranks=$!

# mpirun passes the signal on, and the ranks save a checkpoint and stop.
out_of_time=
trap 'out_of_time=yes; kill -USR2 $ranks' USR2
wait $ranks
status=$?

if [ "$out_of_time" ]; then
  # The signal cut the first wait short.
  wait $ranks
  status=$?
  if [ $status -ne 0 ]; then scontrol requeue "$SLURM_JOB_ID"; fi
fi
exit $status
