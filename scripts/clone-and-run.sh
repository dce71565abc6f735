#!/bin/sh
# The image's entry point: gives the container a clone of its own, and runs the command there.
set -eu

case "${GREENBRANCH_GIT_URL:?Set it to the URL of the repository to work on}" in
http://*@* | https://*@*)
  # Git would store them in the clone, which a project's own commands can read.
  echo "Move the credentials in GREENBRANCH_GIT_URL to GREENBRANCH_GIT_USER and GREENBRANCH_GIT_TOKEN." >&2
  exit 2
  ;;
esac

if [ -n "${GREENBRANCH_GIT_TOKEN:-}" ]; then
  # The token stays in the environment, which the sandbox withholds, and is offered to this repository only.
  export GIT_CONFIG_COUNT=1
  export GIT_CONFIG_KEY_0="credential.$GREENBRANCH_GIT_URL.helper"
  # shellcheck disable=SC2016 # Git expands it.
  export GIT_CONFIG_VALUE_0='!f() { printf "username=%s\npassword=%s\n" "${GREENBRANCH_GIT_USER:-x-access-token}" "$GREENBRANCH_GIT_TOKEN"; }; f'
fi

export GIT_TERMINAL_PROMPT=0
if [ ! -d repository ]; then
  # A container that is stopped half-way must not take half a clone for a whole one.
  rm -rf repository.partial
  git clone --quiet -- "$GREENBRANCH_GIT_URL" repository.partial
  mv repository.partial repository
fi

cd repository
exec "$@"
