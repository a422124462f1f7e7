#!/bin/sh
# Rebuilds programs.zip from driver.c and game.c. Each program loads at 0x08080000.
# It needs Debian's gcc-arm-none-eabi and clang; the tests do not.
set -eu
cd "$(dirname "$0")"
work=$(mktemp -d)
trap 'rm -r "$work"' EXIT

flags="-mcpu=arm7tdmi -ffreestanding -fno-short-enums -c"
gcc="arm-none-eabi-gcc -mthumb-interwork"

# build SHAPE BLOCK NAME COMPILER...
build() {
    shape=$1 block=$2 name=$3
    shift 3
    $gcc -mthumb -O1 -fno-toplevel-reorder "-D$block" $flags driver.c -o "$work/driver.o"
    "$@" "-DSHAPE_$shape" "-D$block" $flags game.c -o "$work/game.o"
    arm-none-eabi-ld -z noexecstack --no-warn-rwx-segments -T link.ld "$work/game.o" "$work/driver.o" -o "$work/elf"
    arm-none-eabi-objcopy -O binary "$work/elf" "$work/$(echo "$shape.$block" | tr A-Z a-z).$name.bin"
}

for shape in GLOBAL OBJECT HELPERS MEASURED BRANCH LOOP TWICE OVERWRITTEN EACH; do
    build $shape EARLY gcc-thumb-O0 $gcc -mthumb -O0
    build $shape LATE gcc-thumb-O2 $gcc -mthumb -O2
    build $shape EARLY gcc-arm-O2 $gcc -marm -O2
    build $shape LATE clang-thumb-O2 clang --target=armv4t-none-eabi -mthumb -O2
done
for shape in POLLING HANDLER TIMER; do
    for block in EARLY LATE; do
        build $shape $block gcc-thumb-O2 $gcc -mthumb -O2
    done
done

rm -f programs.zip
python3 -m zipfile -c programs.zip "$work"/*.bin
