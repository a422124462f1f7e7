//! Modules whose files are not whole.

use gaxdeck::import::{Imported, Target, import};
use gaxdeck::project::PackOptions;

use crate::modules::{Format, Tune};

#[test]
fn a_file_that_is_cut_short_is_refused_unless_it_lacks_only_the_end_of_its_last_sample() {
    let tune = Tune::of("0 | C-4 1 | C-4 2 | C-4 3");
    for format in [Format::Mod, Format::Xm] {
        let whole = tune.file(format);
        let mut outcomes = Vec::new();
        for len in (2400..whole.len()).step_by(200).chain([whole.len()]) {
            let outcome = match import(&whole[..len], "cut", &Target::default()) {
                Ok(imported) if imported.losses.concat().contains("cut short") => "warned",
                Ok(imported) => {
                    let all = import(&whole, "cut", &Target::default()).unwrap();
                    assert!(packed(&imported) == packed(&all), "{format:?} of {len} bytes");
                    "whole"
                }
                Err(_) => "refused",
            };
            outcomes.push(outcome);
        }
        outcomes.dedup();
        assert_eq!(outcomes, ["refused", "warned", "whole"], "{format:?}");
    }
}

fn packed(imported: &Imported) -> Vec<u8> {
    imported.project.pack(&PackOptions::default()).unwrap().image.bytes().to_vec()
}

#[test]
fn a_sample_of_an_absurd_length_is_refused_before_room_is_made_for_it() {
    let mut file = Tune::of("0 | C-4 1").file(Format::It);
    let header = memchr::memmem::find(&file, b"IMPS").unwrap();
    file[header + 0x33] = 0xFF;
    let error = import(&file, "long", &Target::default()).unwrap_err();
    assert!(error.to_string().contains("over the limit of 64 Mi frames"), "{error}");
}
