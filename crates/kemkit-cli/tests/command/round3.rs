//! Saber and NTRU, which the library leaves off and the command must turn on.

use crate::Folder;

#[test]
fn their_keys_work_in_files_and_exchanges() {
    for name in ["LightSaber", "Saber", "FireSaber", "NTRU-HPS-2048-509"] {
        let folder = Folder::new();
        folder.succeed(&format!("keygen -a {name} -o key"));
        folder.succeed("convert key --form expanded -o expanded");
        let sent = folder.succeed("encaps key.pub -o ct");
        assert_eq!(folder.succeed("decaps key ct"), sent);
        assert_eq!(folder.succeed("decaps expanded ct"), sent);
        let rows = folder.json(&format!("kex --kem {name} --auth all --rounds 1 --json"));
        assert_eq!([&rows[0]["kem"], &rows[0]["static_kem"]], [name; 2]);
    }
}

#[test]
fn one_file_opens_for_each_mkem_saber_recipient() {
    let folder = Folder::new();
    let names = ["a", "b", "c", "d"];
    for (name, set) in names.iter().zip(["LightSaber", "Saber", "Saber", "FireSaber"]) {
        folder.succeed(&format!("keygen -a mKEM-{set} -o {name}"));
    }
    folder.write("team", names.map(|name| folder.read(&format!("{name}.pub"))).concat());
    folder.write("plans", "the plans");
    folder.succeed("encrypt -R team -o plans.age plans");
    for name in names {
        assert_eq!(folder.succeed(&format!("decrypt -i {name} plans.age")), "the plans");
    }
}
