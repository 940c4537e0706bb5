#!/usr/bin/env bash
# Train with one process per GPU, or with gloo on a CPU: dist_train.sh CONFIG PROCESSES [FLAG...]
# Across machines, set NNODES, NODE_RANK, MASTER_ADDR and PORT as for OpenMMLab's script.
set -euo pipefail
[ $# -ge 2 ] || { echo "usage: $0 CONFIG PROCESSES [FLAG...]" >&2; exit 2; }
exec "${PYTHON:-python}" -m torch.distributed.run \
    --nnodes="${NNODES:-1}" --node-rank="${NODE_RANK:-0}" --nproc-per-node="$2" \
    --master-addr="${MASTER_ADDR:-127.0.0.1}" --master-port="${PORT:-29500}" \
    "$(dirname "$0")/train.py" "$1" --launcher pytorch "${@:3}"
