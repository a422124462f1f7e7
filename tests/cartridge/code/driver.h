/* A sound driver of our own with GAX's interface. It knows nothing of songs: it plays the tapes
   that a test has put at 0x08090000. With LATE it has the block of 3.05, and else that of 2.01. */

typedef unsigned char u8;
typedef signed char s8;
typedef unsigned short u16;
typedef unsigned u32;

#ifdef __clang__
#define APART __attribute__((noinline, weak))
#else
#define APART __attribute__((noipa))
#endif
#define REG16(offset) (*(volatile u16 *)(0x04000000 + (offset)))
#define REG32(offset) (*(volatile u32 *)(0x04000000 + (offset)))

struct params {
    void *memory;
    u32 memory_len;
    u16 rate;
#ifdef LATE
    u16 fx_rate;
#endif
    u16 filter_depth, flags, fx_channels, volume;
#ifdef LATE
    s8 speed_adjust;
#endif
    u32 unused[6];
    u32 fx_bank, song, report;
    u8 shows_errors;
};

enum kind { SAMPLES, ROUTINES, VOICES };

struct tape {
    /* A song's address, or an effect's number. */
    u32 key;
    /* The driver's parameter. With another, the tape stays silent. */
    u32 fx_channels;
    u32 kind, frames;
    /* Samples in a frame and cycles in a sample, of each stream. */
    u32 len[2], period[2];
    u32 memory_needed;
    const void *data;
};

#define TAPE_COUNT (*(const u32 *)0x08090000)
/* What a minigsf changes: an index into the tapes, and the effect bank. */
#define CHOSEN (*(const volatile u32 *)0x08090004)
#define FX_BANK (*(const u32 *)0x08090008)
#define TAPES ((const struct tape *)0x0809000C)

void driver_new(struct params *params);
void driver_measure(struct params *params);
int driver_init(struct params *params);
void driver_irq(void);
void driver_play(void);
int driver_fx(u32 number);
