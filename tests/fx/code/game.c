/* A game's sound code in many shapes, for the table search. build.sh compiles it with one SHAPE_*
   at a time. The driver's functions are placeholders. The bank is that of moon-llama.gba. */

typedef unsigned char u8;
typedef signed char s8;
typedef unsigned short u16;
typedef short s16;
typedef unsigned u32;

#ifdef __clang__
#define APART __attribute__((noinline, weak))
#else
#define APART __attribute__((noipa))
#endif
#define COUNT 60
#define ROWS(R) \
    R(5) R(6) R(7) R(41) R(2) R(2) R(33) R(34) R(35) R(60) R(12) R(13) R(71) R(1) R(19) \
    R(20) R(21) R(48) R(49) R(7) R(55) R(56) R(9) R(10) R(11) R(64) R(65) R(66) R(27) R(28) \
    R(3) R(44) R(45) R(46) R(33) R(15) R(16) R(69) R(70) R(37) R(38) R(23) R(24) R(25) R(52) \
    R(53) R(12) R(30) R(31) R(58) R(59) R(62) R(17) R(42) R(43) R(72) R(50) R(4) R(39) R(67)
#define PRIORITY(n) ((n) % 3 * 100 - 100)
#define VOLUME(n) (128 + (n) % 4 * 32)
#define PLAIN(n) n,
#define WIDE(n) {n, PRIORITY(n), VOLUME(n)},
#define BANK_LAST(n) {VOLUME(n), PRIORITY(n), n},
#define TABLE __attribute__((section(".table")))

struct params { u32 unused[12]; const void *fx, *song; };
struct block { u16 id, voice; int priority, note; u16 volume; };
struct wide { u32 bank; int priority; u32 volume; };
struct narrow { u8 volume; s8 priority; u16 bank; };

volatile int voices[8], started;
int setting;

APART void driver_init(struct params *params) { started = (int)params->fx; }
APART int driver_fx_ex(int id, int voice, int priority, int note) {
    voices[voice & 1] = id, voices[2] = priority, voices[3] = note;
    return voices[4];
}
APART int driver_fx(int id) { voices[0] = id; return voices[4]; }
APART int driver_block(struct block *block) { voices[0] = block->id; return voices[4]; }
APART void driver_volume(int voice, int volume) { voices[voice & 3] = volume; }

#if defined SHAPE_METHOD
struct audio { int ready, next, volume, last[2]; } audio;
TABLE const struct wide table[] = {ROWS(WIDE)};
APART void method(struct audio *self, u32 id, u32 volume) {
    if (self->ready != 1 || !table[id].bank) return;
    int voice = driver_fx_ex(table[id].bank, self->next, table[id].priority, -1);
    if (voice == -1) voice = driver_fx_ex(table[id].bank, self->next ^= 1, table[id].priority, -1);
    if (voice == -1) return;
    driver_volume(voice, table[id].volume * self->volume * volume >> 16);
    self->last[voice] = id;
}
#define play(id) method(&audio, id, 256)

#elif defined SHAPE_ACCESSOR
TABLE const struct narrow table[] = {ROWS(BANK_LAST)};
APART const struct narrow *row(u16 id) { return id < COUNT ? &table[id] : 0; }
APART void play(u16 id) {
    const struct narrow *found = row(id);
    if (found) driver_volume(driver_fx_ex(found->bank, -1, found->priority, -1), found->volume);
}

#elif defined SHAPE_HELPER
TABLE const struct narrow table[] = {ROWS(BANK_LAST)};
APART void start(const struct narrow *row) {
    driver_volume(driver_fx_ex(row->bank, -1, row->priority, -1), row->volume * setting / 256);
}
APART void play(int id) { if (id >= 0 && id < COUNT) start(table + id); }

#elif defined SHAPE_BLOCK
TABLE const struct narrow table[] = {ROWS(BANK_LAST)};
APART void play(u32 id) {
    struct block block;
    block.id = table[id].bank, block.voice = 0xFFFF, block.priority = table[id].priority;
    block.note = -1, block.volume = table[id].volume;
    driver_block(&block);
}

#elif defined SHAPE_FIELD
TABLE const u16 table[] = {ROWS(PLAIN)};
struct audio { int ready; const u16 *numbers; } audio;
APART void construct(struct audio *self, const u16 *numbers) { self->numbers = numbers; }
APART void method(struct audio *self, int id) { driver_fx_ex(self->numbers[id], -1, 0, -1); }
APART void play(int id) { method(&audio, id); }
#define SET_UP construct(&audio, table)

#elif defined SHAPE_FROM_ONE
TABLE const u16 table[] = {ROWS(PLAIN)};
APART void play(u32 id) { if (id >= 1 && id <= COUNT) driver_fx_ex(table[id - 1], -1, 0, -1); }

#elif defined SHAPE_SIMPLE
TABLE const u8 table[] = {ROWS(PLAIN)};
APART void play(u8 id) { driver_fx(table[id]); }

#elif defined SHAPE_PACKED
#define PACKED(n) (n | ((n) % 3) << 10),
TABLE const u16 table[] = {ROWS(PACKED)};
APART void play(u32 id) {
    if (id >= COUNT) id = 0;
    driver_fx_ex(table[id] & 0x3FF, -1, table[id] >> 10, -1);
}

#elif defined SHAPE_QUEUE
TABLE const s16 table[] = {ROWS(PLAIN)};
u16 queue[8];
int queued;
APART void play(u32 id) { if (id < COUNT && table[id] >= 0) queue[queued++] = table[id]; }
APART void flush(void) { while (queued) driver_fx_ex(queue[--queued], -1, 0, -1); }
#define SET_UP flush()

#elif defined SHAPE_COPIED
__attribute__((section(".copied"))) struct narrow table[] = {ROWS(BANK_LAST)};
extern char copied_from[], copied_to[];
APART void copy(char *to, const char *from, int len) { while (len--) *(volatile char *)to++ = *from++; }
APART void play(u32 id) { driver_fx_ex(table[id].bank, -1, table[id].priority, -1); }
#define SET_UP copy(copied_to, copied_from, sizeof table)

#elif defined SHAPE_DIRECT
APART void play(u8 id) { if (setting) driver_fx_ex(id, -1, 0, -1); }

#elif defined SHAPE_DIRECT_SIMPLE
#define play driver_fx

#elif defined SHAPE_POINTERS
/* The rows lie in reverse, so that they are no table themselves. */
#define REVERSED(n) [COUNT - 1 - __COUNTER__] = BANK_LAST(n)
#define POINTER(n) &rows[2 * COUNT - 1 - __COUNTER__],
const struct narrow rows[COUNT] = {ROWS(REVERSED)};
TABLE const struct narrow *const table[] = {ROWS(POINTER)};
APART void play(u32 id) {
    const struct narrow *row = table[id];
    if (row) driver_volume(driver_fx_ex(row->bank, -1, row->priority, -1), row->volume);
}

#elif defined SHAPE_SWITCH
#define CALLING(n) case __COUNTER__: driver_fx_ex(n, -1, PRIORITY(n), -1); break;
APART void play(u8 id) { if (setting) switch (id) { ROWS(CALLING) } }

#elif defined SHAPE_CHOOSER
/* The cases count their uses, which keeps a compiler from making an array of them. */
#define RETURNING(n) case __COUNTER__: voices[n & 7] = n; return n;
APART int choose(int id) { switch (id) { ROWS(RETURNING) } return 0; }
APART void start(int number) { if (number) driver_fx_ex(number, -1, 0, -1); }
APART void play(int id) { start(choose(id)); }

#elif defined SHAPE_COMPUTED
/* Neither a table nor direct. */
APART void play(int id) { driver_fx_ex(id * setting ^ 5, -1, 0, -1); }
#endif

/* Bait: bank numbers that go elsewhere, and a short list of sounds for one purpose. */
#define MIRRORED(n) 73 - n,
__attribute__((section(".after"))) const u8 frames[] = {ROWS(MIRRORED)};
const u8 footsteps[] = {9, 14, 10, 22, 31, 11, 40, 18};
APART void draw(int frame) { voices[7] = frame; }
APART void animate(u32 step) { if (step < COUNT && frames[step]) draw(frames[step]); }

#define ON(n, id) if (events & 1 << n) { play(id); voices[6] = n; }
APART void update(u32 events) {
    ON(0, 3) ON(1, 8) ON(2, 12) ON(3, 17) ON(4, 21) ON(5, 25) ON(6, 30) ON(7, 33) ON(8, 38) ON(9, 41)
    ON(10, 44) ON(11, 47) ON(12, 49) ON(13, 2) ON(14, 51) ON(15, 56) ON(16, 5) ON(17, 27) ON(18, 14)
    ON(19, footsteps[events >> 29])
    animate(events >> 20);
}

APART void boot(void) {
    static struct params params;
    params.fx = (const void *)0x08027BB4;
    driver_init(&params);
#ifdef SET_UP
    SET_UP;
#endif
    for (;;) update(voices[5]);
}
