#!/usr/bin/env bash
# Renders the manual's pictures into docs/images. With names, it renders only those: an effect's, or `look`.
# ENNEAD names a binary to use; otherwise this checkout is built.
set -euo pipefail
cd "$(dirname "$0")/.."

wanted=" $* "
ennead=(cargo run --release --quiet --)
[[ -z ${ENNEAD:-} ]] || ennead=("$ENNEAD")

is_wanted() { [[ $wanted == "  " || $wanted == *" $1 "* ]]; }

picture() {
  local name=$1 time=$2
  shift 2
  is_wanted "$name" || return 0
  "${ennead[@]}" render "scripts/$name.lua" --time "$time" --size "${size:-800x450}" \
    --out "docs/images/$name.png" "${@/#/--set=}"
  echo "docs/images/$name.png"
}

# The images that the manual's examples read, and then a picture of each example that is followed by one.
looks() {
  local render=("${ennead[@]}" render docs/data/images.lua) folder script
  "${render[@]}" --only cloud --time 1 --size 128x128 --out docs/data/cloud.png
  "${render[@]}" --only checker --time 1 --size 8x8 --out docs/data/checker.png
  "${render[@]}" --only burst --time 1 --size 64x64 --sheet 4x4 --transparent --alpha linear --out docs/data/burst.png

  folder=$(mktemp -d)
  cp -r docs/data "$folder"
  awk -v folder="$folder" '
    /^```lua$/ { block = ""; inside = 1; next }
    /^```$/ { inside = 0 }
    inside { block = block $0 "\n" }
    /^!\[.*images\/look\// { gsub(/.*\/|\.png\)/, ""); printf "%s", block > (folder "/" $0 ".lua") }
  ' README.md docs/*.md
  for script in "$folder"/*.lua; do
    "${ennead[@]}" render "$script" --time 2 --size 480x270 --out "docs/images/look/$(basename "$script" .lua).png"
  done
  "${ennead[@]}" render "$folder/rings.lua" --time 2 --size 720x405 --out docs/images/look/rings.png
  for shutter in 0 1; do
    "${ennead[@]}" render "$folder/meshes.lua" --time 2 --size 320x180 --fps 3 --shutter "$shutter" \
      --out "docs/images/look/shutter$shutter.png"
  done
  rm -r "$folder"
  echo docs/images/look
}

if is_wanted look; then looks; fi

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
picture slash 2.1
picture explosion 0.6
picture lightning 2.1
picture portal 1.3
picture pixel_hit 1.6667
picture plexus 5.5
picture ink 12
picture pulse 2.55
