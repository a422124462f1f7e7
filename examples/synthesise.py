#!/usr/bin/env python3
"""Writes the demo games' WAV files, which are all synthesised. Needs only the standard library."""

import random
import struct
from math import exp, pi, sin, tanh
from pathlib import Path

TAU = 2 * pi
MIDDLE_C = 261.6256
CYCLE = 128  # frames in one cycle of a wave table


def save(path, values, rate):
    """An 8-bit mono file at full level."""
    peak = max(map(abs, values))
    data = bytes(128 + round(127 * value / peak) for value in values)
    body = b"WAVEfmt " + struct.pack("<IHHIIHH", 16, 1, 1, rate, rate, 1, 8)
    body += b"data" + struct.pack("<I", len(data)) + data + b"\0" * (len(data) % 2)
    path = Path(__file__).parent / path
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(b"RIFF" + struct.pack("<I", len(body)) + body)


# Pitched samples: whole cycles of middle C.


def cycle(harmonics, frames=CYCLE, phase=0.0):
    return [
        sum(level * sin(TAU * number * at / frames + phase) for number, level in enumerate(harmonics, 1))
        for at in range(frames)
    ]


def pulse_table():
    """24 cycles from a square to a thin pulse, for a window to sweep through."""
    duties = [0.5 - 0.34 * index / 23 for index in range(24)]
    harmonics = lambda duty: [sin(pi * n * duty) / n * exp(-((n / 11) ** 2)) for n in range(1, 21)]
    return [value for duty in duties for value in cycle(harmonics(duty), phase=pi / 2)], CYCLE


def filter_table():
    """32 cycles of a saw under a resonant filter that closes."""
    gain = lambda ratio: ((1 - ratio**2) ** 2 + (ratio / 2.2) ** 2) ** -0.5
    cutoffs = [14 * (2.4 / 14) ** (index / 31) for index in range(32)]
    harmonics = lambda cutoff: [gain(n / cutoff) / n for n in range(1, 25)]
    return [value for cutoff in cutoffs for value in cycle(harmonics(cutoff))], CYCLE


def struck(voice):
    """64 cycles of 64 frames that mellow, so that the last one can loop."""
    brightness = lambda at: max(0.0, 1 - at / (63 * 64)) ** 2
    return [voice(TAU * at / 64, brightness(at)) for at in range(64 * 64)], 64


def bell(angle, bright):
    return sin(angle + (0.35 + 1.1 * bright) * sin(3 * angle)) + 0.25 * bright * sin(7 * angle)


def harp(angle, bright):
    return sum((0.3 + 0.5 * bright) ** (n - 1) * sin(n * angle) / n**0.5 for n in range(1, 9))


def marimba(angle, bright):
    return sin(angle) + (0.08 + 0.7 * bright) * sin(4 * angle) + 0.3 * bright**3 * sin(10 * angle)


PITCHED = {
    "pulse": pulse_table(),
    "filter": filter_table(),
    "bell": struck(bell),
    "harp": struck(harp),
    "marimba": struck(marimba),
    "flute": (cycle([1, 0.32, 0.16, 0.05, 0.03]), CYCLE),
    "round": (cycle([1, 0.5, 0.28, 0.12, 0.06, 0.03]), CYCLE),
}


# Drums and effects. A sound is a function of the rate, so that two games can store it differently.


def tone(seconds, hertz, decay, edge=0.0):
    """`hertz` is a function of time. `edge` drives the sine towards a square."""

    def render(rate):
        angle, values = 0.0, []
        for at in range(int(seconds * rate)):
            angle += TAU * hertz(at / rate) / rate
            shape = tanh(edge * sin(angle)) / tanh(edge) if edge else sin(angle)
            values.append(shape * exp(-decay * at / rate))
        return values

    return render


def noise(seconds, centre, level, damping=1.0):
    """Noise through a band-pass filter. `centre` and `level` are functions of time."""

    def render(rate):
        source, low, band, values = random.Random(seconds), 0.0, 0.0, []
        for at in range(int(seconds * rate)):
            tuning = 2 * sin(pi * min(centre(at / rate), rate * 0.45) / (4 * rate))
            white = source.uniform(-1, 1)
            for _ in range(4):
                low += tuning * band
                band += tuning * (white - low - damping * band)
            values.append(band * level(at / rate))
        peak = max(map(abs, values))
        return [value / peak for value in values]

    return render


def mix(*parts):
    """Each part is a sound, its gain and its start in seconds."""

    def render(rate):
        tracks = [[0.0] * int(start * rate) + [gain * it for it in sound(rate)] for sound, gain, start in parts]
        return [sum(track[at] for track in tracks if at < len(track)) for at in range(max(map(len, tracks)))]

    return render


def driven(sound, drive):
    """Rounds the peaks off, so that noise is louder at the same level."""
    return lambda rate: [tanh(drive * value) for value in sound(rate)]


def faded(values):
    return [value * min(1, 8 * (1 - at / len(values))) for at, value in enumerate(values)]


def fixed(value):
    return lambda time: value


def glide(start, end, speed):
    return lambda time: end + (start - end) * exp(-speed * time)


def falling(speed):
    return glide(1, 0, speed)


def swell(seconds):
    return lambda time: sin(pi * time / seconds) ** 2


def warble(centre, depth, hertz):
    return lambda time: centre(time) * (1 + depth * sin(TAU * hertz * time))


def run(semitones, step, decay, edge=2.0, ring=0.1):
    """Notes above middle C, one after another."""
    note = lambda semitone: tone(step + ring, fixed(MIDDLE_C * 2 ** (semitone / 12)), decay, edge)
    return mix(*[(note(semitone), 1, index * step) for index, semitone in enumerate(semitones)])


def metal(seconds, partials, decay):
    return mix(*[(tone(seconds, fixed(hertz), decay * (1 + index / 2)), 1 / (1 + index), 0) for index, hertz in enumerate(partials)])


DRUMS = {
    "kick": (mix((tone(0.17, glide(210, 52, 42), 15, 1.6), 1, 0), (noise(0.01, fixed(3000), falling(300)), 0.25, 0)), 15769),
    "snare": (driven(mix((noise(0.19, fixed(3400), falling(19), 1.5), 1, 0), (tone(0.12, glide(290, 180, 60), 30), 0.45, 0)), 2), 15769),
    "tom": (tone(0.22, glide(230, 131, 18), 13, 1.2), 7884),
    "cymbal": (driven(noise(0.55, glide(10000, 7500, 3), falling(4.5), 0.7), 1.8), 26760),
}

EFFECTS = {
    "jump": tone(0.18, glide(240, 980, 9), 9, 3),
    "land": mix((tone(0.1, glide(170, 60, 40), 30), 1, 0), (noise(0.08, fixed(700), falling(45)), 0.6, 0)),
    "coin": run([23, 28], 0.06, 16, ring=0.12),
    "gem": run([24, 28, 31, 36], 0.04, 22, edge=0),
    "hurt": tone(0.22, warble(glide(620, 150, 9), 0.2, 38), 8, 4),
    "explosion": noise(0.5, glide(1300, 90, 9), falling(5), 1.4),
    "cursor": tone(0.04, fixed(1175), 50, 2),
    "confirm": run([14, 21], 0.05, 24),
    "cancel": run([9, 2], 0.06, 24),
    "pause": run([19, 12, 19, 24], 0.05, 30, ring=0.06),
    "step": noise(0.06, glide(1100, 450, 50), falling(55), 0.6),
    "door": mix((noise(0.2, glide(300, 900, 9), swell(0.2), 0.4), 0.6, 0), (tone(0.1, glide(140, 70, 40), 30, 2), 1, 0.18)),
    "switch": mix((metal(0.03, [1900, 2750], 120), 1, 0), (metal(0.04, [1250, 2100], 100), 1, 0.05)),
    "whoosh": noise(0.26, glide(400, 3400, 6), swell(0.26), 0.35),
    "bounce": tone(0.24, warble(glide(130, 420, 10), 0.16, 24), 10),
    "extra-life": run([14, 18, 21, 26, 21, 26], 0.055, 20),
    "splash": mix((noise(0.34, glide(3200, 900, 8), falling(9), 0.9), 1, 0), (tone(0.1, glide(260, 800, 16), 24), 0.5, 0.02)),
    "chime": metal(0.36, [1047, 2094, 2890, 3560], 9),
    "laser": tone(0.15, glide(2600, 280, 20), 12, 2),
    "thruster": noise(0.25, fixed(330), fixed(1), 0.9),
    "alarm": tone(0.25, lambda time: 880 if time < 0.125 else 656, 0, 2),
    "teleport": tone(0.36, warble(glide(300, 2400, 3), 0.25, 30), 5),
    "shield": mix((tone(0.28, fixed(220), 7, 3), 1, 0), (tone(0.28, glide(226, 336, 8), 7, 3), 1, 0)),
    "radio": mix((noise(0.09, fixed(2100), fixed(1), 0.3), 0.6, 0), (tone(0.08, fixed(1480), 6), 1, 0.1)),
    "gull": mix(*[(tone(0.17, warble(glide(1900, 1150, 11), 0.03, 60), 11, 1.5), gain, start) for gain, start in [(1, 0), (0.7, 0.19)]]),
    "bubble": tone(0.09, glide(330, 1700, 12), 26),
    "foghorn": mix((tone(0.25, fixed(112), 0, 4), 1, 0), (tone(0.25, fixed(168), 0, 3), 0.6, 0)),
    "reel": mix(*[(metal(0.02, [2300, 3100], 190), 1, 0.03 * click) for click in range(7)]),
    "match": mix((noise(0.05, fixed(3800), swell(0.05), 0.6), 1, 0), (noise(0.24, glide(1800, 600, 9), falling(10)), 0.6, 0.05)),
    "frog": mix(*[(tone(0.035, glide(520, 330, 60), 60, 2), 1, 0.028 * pulse) for pulse in range(6)]),
}
LOOPED = {"thruster", "alarm", "foghorn"}
SHARED = list(EFFECTS)[:18]

GAMES = {
    "comet-courier": (["pulse", "filter", "bell", "harp", "flute", "round"], SHARED + list(EFFECTS)[18:24]),
    "lantern-bay": (["pulse", "bell", "harp", "marimba", "flute", "round"], SHARED + list(EFFECTS)[24:]),
}
# The second game has these at a lower rate, as a later game often does.
SMALLER = {("lantern-bay", "chime"), ("lantern-bay", "extra-life")}

for game, (pitched, effects) in GAMES.items():
    for name in pitched:
        values, frames = PITCHED[name]
        save(f"{game}/samples/{name}.wav", values, round(MIDDLE_C * frames))
    for name, (sound, rate) in DRUMS.items():
        save(f"{game}/samples/{name}.wav", faded(sound(rate)), rate)
    for name in effects:
        rate = 8000 if (game, name) in SMALLER else 10512
        values = EFFECTS[name](rate)
        save(f"{game}/effects/{name}.wav", values if name in LOOPED else faded(values), rate)
