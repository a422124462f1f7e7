#!/bin/sh
# Rebuilds programs.zip from game.c and old.s. Each program loads at 0x08000100.
# It needs Debian's gcc-arm-none-eabi and clang; the tests do not.
set -eu
cd "$(dirname "$0")"
work=$(mktemp -d)
trap 'rm -r "$work"' EXIT

link() {
    arm-none-eabi-ld -z noexecstack --no-warn-rwx-segments -T link.ld "$work/o" -o "$work/elf"
    arm-none-eabi-objcopy -O binary "$work/elf" "$work/$1.bin"
}

flags="-mcpu=arm7tdmi -ffreestanding -fno-short-enums -c game.c -o $work/o"
for shape in $(sed -n 's/^#.*if defined SHAPE_//p' game.c); do
    for build in gcc:thumb:0 gcc:thumb:2 gcc:thumb:s gcc:arm:2 clang:thumb:2 clang:arm:s; do
        IFS=: read -r compiler set level <<END
$build
END
        case $compiler in
            gcc) cc="arm-none-eabi-gcc -mthumb-interwork" ;;
            clang) cc="clang --target=armv4t-none-eabi" ;;
        esac
        # For size, gcc would leave a Thumb jump table to a helper in its library.
        [ "$build" != gcc:thumb:s ] || cc="$cc -fno-jump-tables"
        $cc "-m$set" "-O$level" "-DSHAPE_$shape" $flags
        link "$(echo "$shape" | tr A-Z a-z).$compiler-$set-O$level"
    done
done
arm-none-eabi-as -mcpu=arm7tdmi old.s -o "$work/o"
link method.old

rm -f programs.zip
python3 -m zipfile -c programs.zip "$work"/*.bin
