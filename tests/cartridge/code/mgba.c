/* Runs a cartridge image in mGBA, without a picture, as a GSF player does.
 *
 *   mgba IMAGE FRAMES A B    writes the bytes that each sound queue plays to the files A and B
 *   mgba IMAGE FRAMES        mixes at 48 kHz, and prints the processor seconds that it took
 *
 * cc -O2 mgba.c -o mgba -lmgba */
#include <mgba/flags.h>

#include <mgba/core/blip_buf.h>
#include <mgba/core/core.h>
#include <mgba/core/log.h>
#include <mgba/gba/core.h>
#include <mgba/internal/gba/gba.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { BLOCK = 2048 };

static struct GBA *gba;
static FILE *queues[2];
static void (*overflows[2])(struct mTiming *, void *, uint32_t);

static void say_nothing(struct mLogger *logger, int category, enum mLogLevel level,
                        const char *format, va_list arguments) {}

/* Timer 0 drains queue A, and timer 1 queue B. */
static void note_sample(int index) {
    struct GBAAudioFIFO *queue = index ? &gba->audio.chB : &gba->audio.chA;
    if (queue->internalRemaining) fputc(queue->internalSample & 0xFF, queues[index]);
    else if (queue->fifoRead != queue->fifoWrite) fputc(queue->fifo[queue->fifoRead] & 0xFF, queues[index]);
}

static void overflow_0(struct mTiming *timing, void *context, uint32_t late) {
    note_sample(0);
    overflows[0](timing, context, late);
}

static void overflow_1(struct mTiming *timing, void *context, uint32_t late) {
    note_sample(1);
    overflows[1](timing, context, late);
}

int main(int argc, char **argv) {
    static struct mLogger logger = {.log = say_nothing};
    static short samples[2 * BLOCK];
    if (argc != 3 && argc != 5) return fputs("usage: mgba IMAGE FRAMES [A B]\n", stderr), 2;
    mLogSetDefaultLogger(&logger);
    struct mCore *core = GBACoreCreate();
    core->init(core);
    mCoreInitConfig(core, NULL);
    core->setAudioBufferSize(core, BLOCK);
    for (int side = 0; side < 2; side++)
        blip_set_rates(core->getAudioChannel(core, side), core->frequency(core), 48000);
    if (!mCoreLoadFile(core, argv[1])) return fputs("mGBA cannot load the image\n", stderr), 1;
    core->reset(core);
    gba = core->board;

    for (int index = 0; index < 2 && argc == 5; index++) {
        if (!(queues[index] = fopen(argv[3 + index], "wb"))) return perror(argv[3 + index]), 1;
        overflows[index] = gba->timers[index].event.callback;
        gba->timers[index].event.callback = index ? overflow_1 : overflow_0;
    }
    clock_t start = clock();
    for (long frames = atol(argv[2]); frames > 0; frames--) {
        core->runFrame(core);
        for (int side = 0; side < 2; side++)
            blip_read_samples(core->getAudioChannel(core, side), samples + side, BLOCK, 1);
    }
    if (argc == 3) printf("%f\n", (double)(clock() - start) / CLOCKS_PER_SEC);
}
