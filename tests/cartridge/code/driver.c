#include "driver.h"

#ifdef LATE
#define MAGIC 0x47415833
#else
#define MAGIC 0x47415832
#endif
#define VOICE_COUNT 8

struct state {
    u32 magic;
    struct params *params;
    const struct tape *tape;
    u32 frame, half, has_timers, len[2], period[2];
    void (*mix)(short *, const s8 *, u32, u32, u32);
    u32 mixer[16];
    s8 buffers[];
};

static struct state *state;
static volatile const char *complaint[2];
extern const u32 mix_voice[16];

APART static void complain(const char *function, const char *text) {
    complaint[0] = function;
    complaint[1] = text;
    for (;;) {}
}

APART static const struct tape *find(u32 key) {
    for (u32 index = 0; index < TAPE_COUNT; index++)
        if (TAPES[index].key == key) return &TAPES[index];
    return 0;
}

static s8 *buffer(u32 stream, u32 half) {
    return state->buffers + stream * 2 * state->len[0] + half * state->len[stream];
}

APART void driver_measure(struct params *params) {
    params->memory_len = find(params->song)->memory_needed;
}

APART void driver_new(struct params *params) {
    if (!params) complain("GAX2_NEW", "PARAMS ARG IS NULL");
    for (u32 index = 0; index < sizeof *params; index++) ((volatile u8 *)params)[index] = 0;
    params->rate = params->fx_channels = params->volume = 0xFFFF;
#ifdef LATE
    params->fx_rate = 0xFFFF;
#endif
    params->shows_errors = 1;
}

APART int driver_init(struct params *params) {
    /* Without a song, the first effect gives the rate. */
    const struct tape *tape = find(params->song ? params->song : 1);
    if (!tape) return 0;
#ifndef LATE
    /* The other build writes on, like those of GAX that have no checks. */
    if (params->memory_len < tape->memory_needed) complain("GAX2_INIT", "OUT OF MEMORY");
#endif
    for (u32 index = 0; index < tape->memory_needed / 4; index++)
        ((volatile u32 *)params->memory)[index] = 0;
    /* A real driver reads the songs, so a GSF set gets them. */
    for (u32 at = 0x08000100; at < 0x08009000; at += 4) (void)*(const volatile u32 *)at;
    state = params->memory;
    state->magic = MAGIC;
    state->params = params;
    if (params->song && tape->fx_channels == params->fx_channels) state->tape = tape;
    for (u32 stream = 0; stream < 2; stream++) {
        state->len[stream] = tape->len[stream];
        state->period[stream] = tape->period[stream];
        REG16(0xC6 + 12 * stream) = 0;
        REG32(0xC0 + 12 * stream) = 0x040000A0 + 4 * stream;
    }
    for (u32 index = 0; index < 16; index++) state->mixer[index] = mix_voice[index];
    state->mix = (void *)state->mixer;
    REG16(0x84) = 0x80;
    REG16(0x82) = tape->len[1] ? 0xFB0C : 0x0B04;
    return 1;
}

APART void driver_irq(void) {
    if (!state || state->magic != MAGIC) return;
    for (u32 stream = 0; stream < 2 && state->len[stream]; stream++) {
        if (state->half) {
            REG16(0xC6 + 12 * stream) = 0;
            REG32(0xBC + 12 * stream) = (u32)buffer(stream, 0);
            REG16(0xC6 + 12 * stream) = 0xB660;
            /* An empty queue would read ahead, past the end of the buffer. */
            for (u32 word = 0; word < 6 && !state->has_timers; word++) REG32(0xA0 + 4 * stream) = 0;
            if (!state->has_timers) REG32(0x100 + 4 * stream) = 0x810000 - state->period[stream];
        }
    }
    state->has_timers |= state->half;
}

static void mix_voices(s8 *out);

APART void driver_play(void) {
    const struct tape *tape = state->tape;
    int is_playing = tape && state->frame < tape->frames;
    const s8 *samples = is_playing && tape->kind == SAMPLES ? tape->data : 0;
    if (samples) samples += state->frame * (state->len[0] + state->len[1]);
    for (u32 stream = 0; stream < 2; stream++) {
        u32 *out = (u32 *)buffer(stream, state->half);
        for (u32 index = 0; index < state->len[stream] / 4; index++)
            ((volatile u32 *)out)[index] = samples ? ((const u32 *)samples)[index] : 0;
        if (samples) samples += state->len[stream];
    }
    if (is_playing && tape->kind == ROUTINES)
        ((void (*const *)(s8 *))tape->data)[state->frame](buffer(0, state->half));
    if (is_playing && tape->kind == VOICES) mix_voices(buffer(0, state->half));
    state->frame++;
    state->half ^= 1;
}

APART int driver_fx(u32 number) {
    if (number > 255 && !(state->params->flags & 64))
        complain("GAX_FX", "YOU TRIED TO PLAY A SPEECH FX");
    state->tape = find(number);
    state->frame = 0;
    return 0;
}

/* As much work as a real song: eight voices, each resampled by ARM code in RAM. */
APART static void mix_voices(s8 *out) {
    u32 len = state->len[0];
    short *sums = (short *)buffer(0, 2);
    for (u32 index = 0; index < len; index++) ((volatile short *)sums)[index] = 0;
    for (u32 voice = 0; voice < VOICE_COUNT; voice++) {
        const s8 *sample = (const s8 *)state->tape->data + (state->frame & 255) + 64 * voice;
        state->mix(sums, sample, len, 1000 + 300 * voice, 40 + voice);
    }
    for (u32 index = 0; index < len; index++) out[index] = sums[index] >> 1;
}

__asm__(
    ".pushsection .rodata\n.arm\n.align 2\n"
    "mix_voice: push {r4-r6}\n"
    "   ldr r12, [sp, #12]\n"
    "   mov r4, #0\n"
    "1: asr r5, r4, #11\n"
    "   ldrsb r5, [r1, r5]\n"
    "   mul r5, r12, r5\n"
    "   ldrsh r6, [r0]\n"
    "   add r6, r6, r5, asr #8\n"
    "   strh r6, [r0], #2\n"
    "   add r4, r4, r3\n"
    "   subs r2, r2, #1\n"
    "   bgt 1b\n"
    "   pop {r4-r6}\n"
    "   bx lr\n"
    "   .space 8\n"
    ".thumb\n.popsection\n");
