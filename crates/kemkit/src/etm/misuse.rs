//! Misuse of a single-use key must not compile.
//!
//! Each misuse is tested beside a twin that differs in one line and does compile, so that it cannot
//! fail for some other reason.

macro_rules! program {
    ($fence:literal, $line:literal) => {
        concat!(
            "```", $fence, "\n",
            "use kemkit::{any, etm, kex, keyfile, mlkem};\n",
            "type Etm = etm::DecapsulationKey<mlkem::MlKem768, etm::Poly1305>;\n",
            "type MlKem = mlkem::DecapsulationKey<mlkem::MlKem768>;\n",
            "fn f(once: Etm, many: MlKem, any_once: any::EphemeralKey, any_many: any::DecapsulationKey) {\n",
            $line, "\n}\n```\n"
        )
    };
}

macro_rules! misuses {
    ($($name:ident: $code:literal, $good:literal, $bad:literal;)+) => {$(
        #[doc = program!("", $good)]
        #[doc = program!($code, $bad)]
        struct $name;
    )+};
}

misuses! {
    Reuse: "compile_fail,E0382",
        "many.decapsulate(&[]); once.decapsulate(&[]);",
        "once.decapsulate(&[]); once.decapsulate(&[]);";
    ReuseImplicitly: "compile_fail,E0382",
        "many.decapsulate(&[]); once.decapsulate_implicit(&[]);",
        "once.decapsulate_implicit(&[]); once.decapsulate_implicit(&[]);";
    ReuseByName: "compile_fail,E0382",
        "any_many.decapsulate(&[]); any_once.decapsulate(&[]);",
        "any_once.decapsulate(&[]); any_once.decapsulate(&[]);";
    ThroughAReference: "compile_fail,E0507",
        "(&many).decapsulate(&[]);",
        "(&once).decapsulate(&[]);";
    Cloning: "compile_fail,E0599",
        "many.clone();",
        "once.clone();";
    CloningByName: "compile_fail,E0599",
        "any_many.clone();",
        "any_once.clone();";
    Exporting: "compile_fail,E0599",
        "many.seed();",
        "once.seed();";
    Importing: "compile_fail,E0599",
        "MlKem::from_seed(&[0; 64]);",
        "Etm::from_seed(&[0; 64]);";
    MakingOneFromAnMlKemKey: "compile_fail",
        "MlKem::from(many);",
        "Etm::from(many);";
    Storing: "compile_fail,E0308",
        "keyfile::write_private(&any_many, keyfile::Form::Seed);",
        "keyfile::write_private(&any_once, keyfile::Form::Seed);";
    AsALongTermKey: "compile_fail,E0277",
        "kex::Server::new(&[], kex::Auth::Server, Some(any_many.into()), None);",
        "kex::Server::new(&[], kex::Auth::Server, Some(once.into()), None);";
    AsALongTermKeyByName: "compile_fail,E0277",
        "kex::Server::new(&[], kex::Auth::Server, Some(any_many.into()), None);",
        "kex::Server::new(&[], kex::Auth::Server, Some(any_once.into()), None);";
}
