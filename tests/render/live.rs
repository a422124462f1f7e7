//! A renderer in a host's hands, and one that plays through a cartridge.

use gaxdeck::engine::Call;
use gaxdeck::export::audio::{Format, Recording};
use gaxdeck::files::Overwrite;
use gaxdeck::render::{Length, MixerKind, Rate, RawRenderer, Renderer};

use crate::tape::Tape;
use crate::{for_frames, options, render, rest_of, song, whole_case};

#[test]
fn a_hosts_calls_and_mutes_sound_as_a_cues_do() {
    for mixer in [MixerKind::Exact, MixerKind::Studio] {
        let mut cue = song("gax3/55-fx-own-rate");
        let mut options = for_frames(30);
        options.mixer = mixer;
        options.rate = Rate::Hz(22_050);
        let mut renderer = Renderer::live(&cue, &options).unwrap();
        let plain = rest_of(&mut Renderer::live(&cue, &options).unwrap());
        let mut heard = Vec::new();
        renderer.set_muted_channels(1);
        for _ in 0..10 {
            heard.extend_from_slice(renderer.next_block().unwrap());
        }
        assert!(renderer.call(&Call::Fx { id: 1 }).is_some_and(|voice| voice >= 0));
        heard.extend(rest_of(&mut renderer));

        cue.push(10, Call::Fx { id: 1 });
        options.muted_channels = 1;
        assert!(heard == render(&cue, &options) && heard != plain, "{mixer}");
    }
}

#[test]
fn blocks_are_made_without_allocating() {
    for case in ["gax3/55-fx-own-rate", "gax3/39-reverb-3", "gax2/27-echo-three-taps"] {
        for mixer in [MixerKind::Exact, MixerKind::Studio] {
            let options = options(|it| {
                it.mixer = mixer;
                it.rate = Rate::Hz(44_100);
                it.length = Some(Length::Frames(40));
                it.gain = 4.0;
            });
            let mut renderer = Renderer::live(&whole_case(case), &options).unwrap();
            let longest = renderer.longest_block();
            let counted = allocation_counter::measure(|| {
                while let Some(block) = renderer.next_block() {
                    assert!(block.len() <= longest);
                    renderer.call(&Call::Fx { id: 1 });
                    renderer.set_muted_channels(2);
                }
            });
            assert_eq!(counted.count_total, 0, "{case} {mixer}");
        }
    }
}

#[test]
fn a_cartridge_gets_the_cues_calls_on_time_and_gives_the_bytes() {
    let bytes = (0..=120).flat_map(|frame| [frame; 100]);
    let tape = Tape::new(bytes.clone(), 100);
    let mut cue = song("gax3/48-fx");
    cue.push(3, Call::Fx { id: 1 });
    let mut options = for_frames(100);
    options.muted_channels = 1;
    tape.put_in(&mut options);

    let expected: Vec<_> = bytes.take(100 * 100).map(|byte| f32::from(byte) / 128.0).collect();
    assert_eq!(render(&cue, &options), expected);
    assert_eq!(
        *tape.calls.lock().unwrap(),
        ["0 MusicVolume { channel: Some(0), volume: 0 }", "3 Fx { id: 1 }"]
    );
    let mut renderer = Renderer::new(&cue, &options).unwrap();
    renderer.seek(70);
    assert_eq!(rest_of(&mut renderer), expected[70 * 100..]);
    assert_eq!(RawRenderer::new(&cue, &options).unwrap().next_frame(), Some(&[0; 100][..]));
}

#[test]
fn a_cartridge_that_fails_on_the_way_leaves_no_file() {
    let folder = tempfile::tempdir().unwrap();
    for format in [Format::Wav, Format::S8] {
        let mut recording = Recording::new(song("gax3/48-fx"), for_frames(100));
        recording.format = format;
        Tape::new([0; 500], 100).put_in(&mut recording.options);
        let saved = recording.save(folder.path().join("a"), Overwrite::Refuse, &mut |_| Ok(()));
        assert_eq!(saved.unwrap_err().to_string(), "the recording: the tape ran out");
        assert_eq!(std::fs::read_dir(&folder).unwrap().count(), 0);
    }
}
