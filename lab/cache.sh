# shellcheck shell=bash disable=SC2034
# Where the guest's kernel is kept. Sourced after apt.sh.

cache=${LAB_CACHE:-$HOME/.cache/nvmeof-lab}
if [ "$(debian_codename)" = bookworm ]; then
  kernel_package=${LAB_KERNEL:-linux-image-6.12-amd64}
else
  kernel_package=${LAB_KERNEL:-linux-image-amd64}
fi
kernel=$cache/$kernel_package
