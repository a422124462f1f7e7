//! Builds `.anm` files from text, with the names that the vectors' compiler was given.
//!
//! Statements are separated by `;`, and look like `2: posTime 4 0 1.0 %RANDF 0.0`. A time holds
//! until the next, `$X` and `%X` are variables, and `@3` is the offset of statement 3.

const NAMES: &str = include_str!("../../test_vectors/anm/names.anmm");

fn number_of(name: &str) -> i32 {
    let listed = NAMES.lines().filter_map(|line| line.split_once(' ')).find(|row| row.1 == name);
    listed.map_or(name, |row| row.0).parse().unwrap_or_else(|_| panic!("{name} is not known"))
}

pub(crate) fn instruction(opcode: i16, time: i16, mask: u16, words: &[u32]) -> Vec<u8> {
    let head = [opcode as u16, 8 + 4 * words.len() as u16, time as u16, mask];
    let words = words.iter().flat_map(|word| word.to_le_bytes());
    head.into_iter().flat_map(u16::to_le_bytes).chain(words).collect()
}

pub(crate) fn script(source: &str) -> Vec<u8> {
    let mut time = 0;
    let mut statements = Vec::new();
    for statement in source.split(';') {
        let (label, rest) = statement.split_once(':').unwrap_or(("", statement));
        time = label.trim().parse().unwrap_or(time);
        statements.push((time, rest.split_whitespace().collect::<Vec<_>>()));
    }
    let offset_of =
        |index| statements[..index].iter().map(|(_, words)| 4 + 4 * words.len() as u32).sum();
    let word = |text: &&str| match text.split_at(1) {
        ("$", name) => number_of(name) as u32,
        ("%", name) => (number_of(name) as f32).to_bits(),
        ("@", index) => offset_of(index.parse::<usize>().unwrap()),
        _ if text.contains('.') => text.parse::<f32>().unwrap().to_bits(),
        _ => text.parse::<i32>().unwrap() as u32,
    };
    let encode = |(time, words): &(i16, Vec<&str>)| {
        let arguments = &words[1..];
        let mask = arguments
            .iter()
            .rfold(0, |mask, text| mask << 1 | u16::from(text.starts_with(['$', '%'])));
        let opcode = number_of(words[0]) as i16;
        instruction(opcode, *time, mask, &arguments.iter().map(word).collect::<Vec<_>>())
    };
    statements.iter().flat_map(encode).collect()
}

/// One entry whose texture is a single row, all of which is sprite 0.
pub(crate) fn entry(format: u16, width: u16, pixels: &[u8], scripts: &[Vec<u8>]) -> Vec<u8> {
    let mut file = vec![0; 68 + 8 * scripts.len()];
    let append = |file: &mut Vec<u8>, pointer: usize, bytes: &[u8]| {
        let offset = file.len() as u32;
        patch(file, pointer, offset);
        file.extend(bytes);
    };
    let halves = |values: &[u16]| Vec::from_iter(values.iter().flat_map(|half| half.to_le_bytes()));
    file[..16].copy_from_slice(&halves(&[8, 0, 1, scripts.len() as u16, 0, width, 1, format]));
    file[0x20] = 1;
    append(&mut file, 0x10, b"row.png\0");
    append(&mut file, 64, [0.0, 0.0, 0.0, width.into(), 1.0].map(f32::to_le_bytes).as_flattened());
    for (index, script) in scripts.iter().enumerate() {
        patch(&mut file, 68 + 8 * index, index as u32);
        append(&mut file, 72 + 8 * index, script);
        file.extend([0xFF, 0xFF, 0, 0, 0, 0, 0, 0]);
    }
    append(&mut file, 0x1C, b"THTX");
    file.extend(halves(&[0, format, width, 1, pixels.len() as u16, 0]));
    file.extend(pixels);
    file
}

/// A file with these scripts and a sprite of one white pixel.
pub(crate) fn file(sources: &[&str]) -> Vec<u8> {
    entry(1, 1, &[255; 4], &Vec::from_iter(sources.iter().copied().map(script)))
}

pub(crate) fn patch(file: &mut [u8], offset: usize, value: u32) {
    file[offset..offset + 4].copy_from_slice(&value.to_le_bytes());
}
