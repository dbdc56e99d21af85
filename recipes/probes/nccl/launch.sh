# Runs in the first container of every NCCL template, which must have sshd,
# Open MPI, and nccl-tests at $ALL_REDUCE_PERF. A peer waits for the leader,
# and the leader starts one rank for each GPU.
set -eu
port=2222
work=$(mktemp -d)
cp /aicr/key "$work/key"
chmod 600 "$work/key"

if [ "$AICR_ROLE" = peer ]; then
  ssh-keygen -y -f "$work/key" >"$work/authorized"
  mkdir -p /run/sshd
  exec /usr/sbin/sshd -D -e -f /dev/null -p "$port" -h "$work/key" \
    -o AuthorizedKeysFile="$work/authorized" -o StrictModes=no \
    -o PasswordAuthentication=no -o KbdInteractiveAuthentication=no
fi

# GKE's device plugin mounts the driver here, where CUDA's images no longer look.
export LD_LIBRARY_PATH="${LD_LIBRARY_PATH:+$LD_LIBRARY_PATH:}/usr/local/nvidia/lib64"

# The -net and -nvls checks read the transport from NCCL's own account.
case $AICR_TRANSPORT in
  net) export NCCL_DEBUG=INFO NCCL_MNNVL_ENABLE=0 NCCL_NVLS_ENABLE=0 ;;
  nvls) export NCCL_DEBUG=INFO NCCL_MNNVL_ENABLE=1 NCCL_NVLS_ENABLE=1 NCCL_CUMEM_ENABLE=1 ;;
  *) export NCCL_DEBUG="${NCCL_DEBUG:-WARN}" ;;
esac

hosts=localhost:$AICR_GPUS_PER_NODE
ranks=$AICR_GPUS_PER_NODE
for peer in $AICR_PEERS; do
  hosts=$hosts,$peer:$AICR_GPUS_PER_NODE
  ranks=$((ranks + AICR_GPUS_PER_NODE))
done

# An SSH session does not get the container's environment.
for name in $(env | grep -oE '^(PATH|LD_[A-Z_]+|(NCCL|FI|CUDA|PMIX)_[A-Za-z0-9_]+)=' | tr -d =); do
  set -- "$@" -x "$name"
done

# Called by its full path, mpirun finds itself in the same place on the peers.
exec "$(command -v mpirun)" --allow-run-as-root -np "$ranks" -H "$hosts" --bind-to none \
  --mca pml ob1 --mca btl tcp,self --mca plm_rsh_no_tree_spawn 1 \
  --mca plm_rsh_args "-p $port -i $work/key -o BatchMode=yes -o StrictHostKeyChecking=no -o UserKnownHostsFile=/dev/null" \
  "$@" "$ALL_REDUCE_PERF" -b 8M -e "${LARGEST_SIZE:-8G}" -f 2 -g 1 -c 1
