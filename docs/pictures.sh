#!/usr/bin/env bash
# Renders the gallery's pictures into docs/images. With names, it renders only those.
# ENNEAD names a binary to use; otherwise this checkout is built.
set -euo pipefail
cd "$(dirname "$0")/.."

wanted=" $* "

picture() {
  local name=$1 time=$2
  shift 2
  [[ $wanted == "  " || $wanted == *" $name "* ]] || return 0
  local ennead=(cargo run --release --quiet --)
  [[ -z ${ENNEAD:-} ]] || ennead=("$ENNEAD")
  "${ennead[@]}" render "scripts/$name.lua" --time "$time" --size "${size:-800x450}" \
    --out "docs/images/$name.png" "${@/#/--set=}"
  echo "docs/images/$name.png"
}

picture sphere_flow 14 count=3000 trail=2.5 lifetime=14 frequency=0.3 time_scale=0.3 birth_duration=0.1
picture cup 6
picture snow 3 interval=0.03 spread=0.65
picture magic_balls 5.62 balls=13
picture planet 0 resolution=128 winds=3000
picture fireworks 2
picture campfire 0
picture galaxy 0.1
picture nebula 7
picture rain 0
size=720x405 picture bullets 1 # its fine detail makes a large file
picture morph 2.25
picture word 1.9
picture lorenz 0
picture slime 12
picture murmuration 14
picture tank 1.75
picture life 9
picture cloth 4
