/* The ways in which a game or a ripper starts the driver. build.sh compiles one SHAPE_* at a time. */

#include "driver.h"

#define MEMORY ((void *)0x03001000)
#define FIRST_SONG 0x08002000
#define SECOND_SONG 0x08003000

volatile u32 difficulty, events;
struct params params;

APART void elsewhere(void) { events++; }

#define LEND(p) ((p)->memory = MEMORY, (p)->memory_len = 0x2000, (p)->fx_bank = FX_BANK)
#define USUAL(p) (LEND(p), (p)->fx_channels = 3, (p)->rate = 13380, (p)->volume = 200, (p)->flags |= 16)

#if defined SHAPE_GLOBAL
APART void start(u32 song) {
    driver_new(&params);
    USUAL(&params);
    elsewhere();
    params.song = song;
    driver_init(&params);
}

#elif defined SHAPE_OBJECT
struct audio { u32 state[22]; struct params params; } audio;
APART void method(struct audio *self, u32 song) {
    for (u32 voice = 0; voice < events; voice++) elsewhere();
    driver_new(&self->params);
    if (difficulty) self->state[2] = song;
    USUAL(&self->params);
    self->params.song = song;
    if (driver_init(&self->params)) self->state[1] = 1;
}
APART void start(u32 song) { method(&audio, song); }

#elif defined SHAPE_HELPERS
APART void fill(struct params *p) { driver_new(p); USUAL(p); }
APART int go(struct params *p) { elsewhere(); return driver_init(p); }
APART void start(u32 song) {
    fill(&params);
    params.song = song;
    go(&params);
}

#elif defined SHAPE_MEASURED
/* The driver works out its own memory, which leaves that in doubt. */
APART void start(u32 song) {
    driver_new(&params);
    USUAL(&params);
    params.song = song;
    driver_measure(&params);
    driver_init(&params);
}

#elif defined SHAPE_BRANCH
/* The voices are in doubt. */
APART void start(u32 song) {
    u16 voices = difficulty ? 3 : 4;
    driver_new(&params);
    USUAL(&params);
    params.fx_channels = voices;
    params.song = song;
    driver_init(&params);
}

#elif defined SHAPE_LOOP
/* So they are here, although one turn of the loop gives a constant. */
APART void start(u32 song) {
    u16 voices = 1;
    do voices++, elsewhere(); while (events & 1);
    driver_new(&params);
    USUAL(&params);
    params.fx_channels = voices;
    params.song = song;
    driver_init(&params);
}

#elif defined SHAPE_TWICE
/* And here, where two places may start any song. */
APART void start_in_menu(u32 song) {
    driver_new(&params);
    USUAL(&params);
    params.fx_channels = 2;
    params.song = song;
    driver_init(&params);
}
APART void start(u32 song) {
    driver_new(&params);
    USUAL(&params);
    params.song = song;
    driver_init(&params);
}

#elif defined SHAPE_OVERWRITTEN
/* Everything is in doubt. */
APART void load(void *to) { for (u32 at = 0; at < events; at++) ((volatile u8 *)to)[at] = at; }
APART void start(u32 song) {
    driver_new(&params);
    USUAL(&params);
    load(&params);
    params.song = song;
    driver_init(&params);
}

#elif defined SHAPE_EACH
APART void start(u32 song) {
    switch (song) {
    case 0: driver_new(&params); USUAL(&params); params.song = FIRST_SONG; driver_init(&params); elsewhere(); break;
    case 1: driver_new(&params); LEND(&params); params.rate = 21025; params.song = SECOND_SONG; driver_init(&params); break;
    }
}

#else
/* Shapes that play: a minigsf's index chooses among the tapes. */
APART void start(u32 song) {
    driver_new(&params);
    LEND(&params);
    params.fx_channels = 3;
    params.song = song;
    driver_init(&params);
}
#endif

#if defined SHAPE_HANDLER
/* Everything happens in the interrupt, and the game's own title song is started first. */
__attribute__((target("arm"))) APART void handler(void) {
    REG16(0x202) = 1;
    driver_irq();
    driver_play();
}
APART void run(void) {
    start(TAPES[0].key);
    start(TAPES[CHOSEN].key);
    *(void **)0x03007FFC = handler;
    REG16(0x04) = 8, REG16(0x200) = 1, REG16(0x208) = 1;
    for (;;) __asm__ volatile("swi 2" ::: "r0", "r1", "r2", "r3", "memory");
}

#elif defined SHAPE_TIMER
/* A timer that overflows once a frame stands in for the display. */
__attribute__((target("arm"))) APART void handler(void) {
    REG16(0x202) = 0x20;
    *(volatile u16 *)0x03007FF8 |= 0x20;
    driver_irq();
}
APART void run(void) {
    start(TAPES[CHOSEN].key);
    *(void **)0x03007FFC = handler;
    REG32(0x108) = 0xC20000 - 280896 / 64;
    REG16(0x200) = 0x20;
    for (;;) {
        __asm__ volatile("movs r0, #1\nmovs r1, #0x20\nswi 4" ::: "r0", "r1", "r2", "r3", "memory");
        driver_play();
    }
}

#else
/* No interrupts at all. */
APART void run(void) {
    start(TAPES[CHOSEN].key);
    for (;;) {
        while (REG16(0x06) == 160) {}
        while (REG16(0x06) != 160) {}
        driver_irq();
        driver_play();
    }
}
#endif

__attribute__((target("arm"), section(".boot"))) void boot(void) { run(); }
