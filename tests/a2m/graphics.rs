//! Levels, tilemaps, collision, palettes and sprites against the truth files.

use serde_json::{Value, json};

use crate::common::*;
use crate::support::{error_of, stdout_of};

#[test]
fn every_level_is_reproduced() {
    for game in games() {
        for truth in game.all("levels") {
            let chunks: Vec<_> = items(&truth["object_chunks"])
                .iter()
                .map(|chunk| str_of(&chunk["address"]))
                .collect();
            let found = game.json(&format!(
                "level --at {} --chunk {}",
                str_of(&truth["name"]),
                chunks.join(",")
            ));
            assert_has(&found["levels"][0], truth, &["footer"]);
            assert_has(&found["levels"][0], &truth["footer"], &[]);
        }
    }
}

#[test]
fn every_palette_is_reproduced() {
    for game in games() {
        for truth in game.all("palettes") {
            let found = game.json(&format!("palette --at {}", str_of(&truth["address"])));
            assert_has(&found["palettes"][0], truth, &["name", "count"]);
        }
    }
}

#[test]
fn a_palette_is_drawn_with_five_bits_widened_to_eight() {
    let picture = Game::new("moon-llama").picture("palette --at 0x0802F450 --count 20");
    assert_eq!((picture.width, picture.height), (256, 32));
    // Colour 2 is 16094: red 30, green 22 and blue 15.
    assert_eq!(picture.at(40, 8), [247, 181, 123, 255]);
    assert_eq!(picture.at(100, 20), [0; 4]);
}

fn graphics_flags(truth: &Value) -> String {
    let absolute = if truth["absolute"] == true { "--absolute" } else { "" };
    format!(
        "{} --palette {} {absolute}",
        str_of(&truth["tiles_address"]),
        str_of(&truth["palette_address"])
    )
}

#[test]
fn every_tilemap_is_reproduced_with_its_picture() {
    for game in games() {
        for truth in game.all("tilemaps").iter().filter(|map| map["compressed"] == false) {
            let line = format!(
                "tilemap --at {} --tiles {}",
                str_of(&truth["address"]),
                graphics_flags(truth)
            );
            let found = &game.json(&line)["tilemaps"][0];
            let given =
                ["name", "palette_address", "tiles_address", "tile_count", "png", "metatiles"];
            assert_has(found, truth, &given);
            let entry = |e: &Value| json!({ "tile": e[0], "flip_x": e[1] == 1, "flip_y": e[2] == 1, "palette_row": e[3] });
            let metatiles = items(&truth["metatiles"])
                .iter()
                .map(|m| items(m).iter().map(entry).collect::<Value>());
            assert_has(&found["metatiles"], &metatiles.collect(), &[]);
            assert!(game.picture(&line) == Png::of_truth(truth), "{}", truth["png"]);
        }
    }
}

#[test]
fn a_level_says_whether_metatiles_are_absolute() {
    let found = Game::new("moon-llama").json("tilemap --at 0x080395C4 --level cave02");
    assert_eq!(found["tilemaps"][0]["absolute"], true);
}

#[test]
fn a_compressed_tilemap_has_its_header_listed_and_is_not_drawn() {
    for game in games() {
        let truth = game.all("tilemaps").last().unwrap();
        let line = format!("tilemap --at {}", str_of(&truth["address"]));
        let found = &game.json(&line)["tilemaps"][0];
        let start = ["unknown_bytes", "command_count", "unpacked_size"];
        assert_has(found, truth, &[&start[..], &["name", "png"]].concat());
        start.iter().for_each(|key| assert_eq!(found["compression"][key], truth[key]));
        assert!(game.listing(&line).contains("not decodable"));
        assert!(error_of(game.command(&line).args(["-o", "-"])).contains("not decodable"));
    }
}

fn collision_line(truth: &Value) -> String {
    let (map, tiles) = (str_of(&truth["map_address"]), str_of(&truth["tiles_address"]));
    format!("collision --at {map} --tiles {tiles} --size {}x{}", truth["width"], truth["height"])
}

#[test]
fn the_collision_map_is_reproduced_with_its_picture() {
    for game in games() {
        let truth = &game.truth["a2m"]["collision"];
        let found =
            game.json(&format!("{} --tile-count {}", collision_line(truth), truth["stored_tiles"]));
        let given = ["tilemap", "first_stored_tile", "stored_tiles", "map_address", "png"];
        assert_has(&found["collisions"][0], truth, &given);
        assert!(game.picture(&collision_line(truth)) == Png::of_truth(truth));
    }
}

#[test]
fn a_pixel_is_solid_where_the_true_picture_is_white() {
    let game = Game::new("moon-llama");
    let truth = &game.truth["a2m"]["collision"];
    let picture = Png::of_truth(truth);
    let pixels =
        (0..picture.pixels.len()).step_by(97).map(|at| (at % picture.width, at / picture.width));
    let flags: String = pixels.clone().map(|(x, y)| format!(" --pixel {x},{y}")).collect();
    let expected =
        pixels.map(|(x, y)| json!({ "x": x, "y": y, "solid": picture.at(x, y)[3] != 0 }));
    assert_has(&game.json(&(collision_line(truth) + &flags))["pixels"], &expected.collect(), &[]);
    let outside = error_of(&mut game.command(&(collision_line(truth) + " --pixel 416,0")));
    assert!(outside.contains("outside the map of 416x160"), "{outside}");
}

#[test]
fn a_chart_has_the_legends_colours_and_leaves_the_level_as_it_is_under_air() {
    let game = Game::new("moon-llama");
    let (truth, beach) = (&game.truth["a2m"]["collision"], &game.all("tilemaps")[0]);
    let line = collision_line(truth);
    let legend = &game.json(&line)["collisions"][0]["legend"];
    let chart = game.picture(&format!("{line} --legend"));
    let over = game.picture(&format!(
        "{line} --over {} --over-tiles {}",
        str_of(&beach["address"]),
        graphics_flags(beach)
    ));
    let (mask, level) = (Png::of_truth(truth), Png::of_truth(beach));
    let colour = |line: &Value| {
        [0, 1, 2, 3].map(|channel| line["rgb"][channel].as_u64().unwrap_or(255) as u8)
    };
    for (x, y) in (0..mask.pixels.len()).map(|at| (at % mask.width, at / mask.width)) {
        let value = &truth["cells"][y / 16][x / 16];
        assert_eq!(over.at(x, y) == level.at(x, y), *value == 0, "{x},{y}");
        if mask.at(x, y)[3] != 0 {
            assert_eq!(
                chart.at(x, y),
                colour(items(legend).iter().find(|line| line["value"] == *value).unwrap())
            );
        }
    }
    let key = &chart.pixels[mask.pixels.len()..];
    assert!(items(legend).iter().all(|line| key.contains(&colour(line))));
}

#[test]
fn the_collision_tile_sheet_has_every_solid_pixel() {
    let game = Game::new("moon-llama");
    let truth = &game.truth["a2m"]["collision"];
    let sheet = game.picture(&(collision_line(truth) + " --tile-sheet"));
    for (tile, solid) in items(&truth["solid_pixels"]).iter().enumerate() {
        let cell = sheet.crop([tile % 16 * 17 + 1, tile / 16 * 17 + 1], [16, 16]);
        assert_eq!(cell.pixels.iter().filter(|&&pixel| pixel == [255; 4]).count(), *solid);
    }
}

#[test]
fn every_object_is_reproduced() {
    for game in games() {
        let found = game.json("sprite");
        for (object, truth) in items(&found["objects"]).iter().zip(game.all("objects")) {
            assert_has(object, &truth["header"], &[]);
            assert_has(&object["animations"], &truth["animations"], &["png", "png_origin", "bank"]);
            assert_eq!(object["warnings"], json!([]));
            let parts = |object: &Value| -> Vec<Value> {
                let keyframes =
                    items(&object["animations"]).iter().flat_map(|a| items(&a["keyframes"]));
                keyframes.flat_map(|keyframe| items(&keyframe["subsprites"])).cloned().collect()
            };
            for (part, true_part) in parts(object).iter().zip(parts(truth)) {
                assert_eq!(part["bpp"], truth["bpp"]);
                for flag in ["flip_x", "flip_y", "hidden", "double", "mosaic"] {
                    assert_eq!(part[flag], true_part[flag] == true, "{flag}");
                }
            }
        }
        assert_eq!(items(&found["objects"]).len(), 3);
    }
}

#[test]
fn every_keyframe_picture_is_reproduced() {
    let mut compared = 0;
    for game in games() {
        let decoder = decoder(&game.bytes(), "");
        for truth in game.all("objects") {
            let palette = format!("palette = {}", truth["palette_address"]);
            let sprite = decoder.sprite(&source(address_of(&truth["address"]), &palette)).unwrap();
            let keyframes =
                sprite.object().animations.iter().flat_map(|animation| &animation.keyframes);
            let truths = items(&truth["animations"]).iter().flat_map(|a| items(&a["keyframes"]));
            for (keyframe, truth) in
                keyframes.zip(truths).filter(|(_, truth)| truth["png"].is_string())
            {
                let (picture, origin) = sprite.keyframe(keyframe).unwrap();
                assert!(Png::of(&picture) == Png::of_truth(truth), "{}", truth["png"]);
                assert_eq!(json!(origin), truth["png_origin"]);
                compared += 1;
            }
        }
    }
    assert_eq!(compared, 26);
}

#[test]
fn sheets_and_animations_keep_the_object_still_and_the_consoles_time() {
    let game = Game::new("moon-llama");
    let truths = items(&game.all("objects")[2]["animations"][0]["keyframes"]);
    let line = "sprite --at 0x0804347C --palette 0x0802FA50 --animation 0";
    let frames = Png::frames(&stdout_of(game.command(line).args(["--animate", "-o", "-"])));
    let sheet = game.picture(line);
    assert_eq!(frames.len(), truths.len());
    let origin = |truth: &Value, axis: usize| truth["png_origin"][axis].as_i64().unwrap();
    for (index, ((frame, delay), truth)) in frames.iter().zip(truths).enumerate() {
        let corner = [0, 1].map(|axis| {
            (origin(truth, axis) - truths.iter().map(|t| origin(t, axis)).min().unwrap()) as usize
        });
        let expected = Png::of_truth(truth);
        assert!(frame.crop(corner, [expected.width, expected.height]) == expected);
        assert!(sheet.crop([index * frame.width, 0], [frame.width, frame.height]) == *frame);
        assert!(game.picture(&format!("{line} --keyframe {index}")) == expected);
        assert!((delay * 59.7275 - truth["speed"].as_f64().unwrap()).abs() < 1e-3);
    }
}

#[test]
fn all_objects_are_drawn_under_their_profile_names_and_nothing_is_replaced() {
    let folder = tempfile::tempdir().unwrap();
    let (profile, out) = (folder.path().join("game.toml"), folder.path().join("out"));
    let toml = "[[a2m.objects]]\nname = '../fish'\naddress = 0x0804347C\npalette = 0x0802FA50";
    std::fs::write(&profile, toml).unwrap();
    let mut command = Game::new("moon-llama").command("sprite --all --profile");
    command.arg(&profile).arg("-o").arg(&out).assert().success();
    assert_eq!(std::fs::read_dir(&out).unwrap().count(), 3 + 7);
    assert_eq!(Png::frames(&std::fs::read(out.join("_fish-0.png")).unwrap()).len(), 3);
    command.assert().code(1);
    command.arg("--force").assert().success();
}

#[test]
fn fixed_point_has_sixteen_bits_of_fraction_and_a_sign() {
    let values = decoder(&hex("00 80 01 00 00 C0 FF FF"), "").fixed(BASE, 2).unwrap();
    assert_eq!(values.iter().map(|value| value.to_f64()).collect::<Vec<_>>(), [1.5, -0.25]);
    // The word after this text record's first is 00 00 04 00.
    let found = Game::new("moon-llama").json("movement --at 0x08043778");
    assert_eq!(found["values"][0]["value"], 4.0);
    assert_eq!(found["values"][0]["per_second"].as_f64().unwrap().round(), 239.0);
}
